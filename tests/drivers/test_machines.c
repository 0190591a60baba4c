/* Machines whose libraries are in odd places or damaged, and whose kernel cache is stale or gone.
 */
#include "foreign.h"

#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

static const char WSL[] = "root/usr/lib/wsl/lib/libcuda.so.1";
static const char NIXOS[] = "root/run/opengl-driver/lib/libcuda.so.1";

static const dlgpu_backend_info *cuda(void) {
  return dlgpu_backend_get(DLGPU_BACKEND_CUDA);
}

/* ---- Where the driver is ---- */

static void check_place(const void *place) {
  const char *file = install(fake_path("cuda"), place);
  assert_true(dlgpu_available("cuda"));
  assert_string_equal(cuda()->library_path, file);
  assert_int_equal(remove(file), 0);
}

TEST(a_driver_off_the_library_path_is_found_under_wsl_nixos_and_jetson) {
  use_bare_machine();
  in_child(check_place, WSL);
  in_child(check_place, NIXOS);
  in_child(check_place, "root/usr/lib/aarch64-linux-gnu/tegra/libcuda.so.1");
  in_child(check_place, "root/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1");
  in_child(check_place, "root/usr/local/nvidia/lib64/libcuda.so.1");
}

TEST(jetson_s_gpu_is_integrated_and_needs_nothing_but_the_driver) {
  fake_cuda.devices[0] = (fake_device){
      .name = "Orin", .capability = 87, .is_integrated = true, .lacks_concurrent_managed = true};
  open_device();
  assert_true(dlgpu_context_device(context)->is_integrated);
  assert_true(dlgpu_available("gpu:name=Orin"));
}

TEST(every_place_that_was_tried_is_told_and_compat_is_none_of_them) {
  use_bare_machine();
  const char *compat = install(fake_path("cuda"), "root/usr/local/cuda/compat/libcuda.so.1");
  assert_false(dlgpu_available("cuda"));
  assert_error_says(scratch(WSL));
  assert_error_says(scratch(NIXOS));
  assert_false(is_loaded(compat));
}

static void check_passed_over(const void *row) {
  const int *code = row;
  fake_fail(&fake_cuda, (fake_fault){.call = "cuInit", .code = *code});
  open_device();
  assert_string_equal(cuda()->library_path, scratch(NIXOS));
  assert_string_equal(cuda()->reason, "");
  assert_int_equal(is_loaded(scratch(WSL)), ON_MUSL || *code != CUDA_ERROR_STUB_LIBRARY);
}

TEST(a_stub_or_a_driver_that_does_not_start_gives_way_to_the_next) {
  static const int CODES[] = {34, 100, 803};
  use_bare_machine();
  install(fake_path("cuda"), WSL);
  install(fake_path("cuda"), NIXOS);
  for (size_t i = 0; i < COUNT(CODES); i++)
    in_child(check_passed_over, &CODES[i]);
}

TEST(falling_back_to_a_cpu_shows) {
  const dlgpu_device *device;
  fake_cuda.start_code = 803;
  fake_opencl.devices[0].type = FAKE_CPU;
  assert_false(dlgpu_available("gpu"));
  assert_ok(dlgpu_device_get("auto", 0, &device));
  assert_int_equal(device->type, DLGPU_DEVICE_CPU);
  assert_says(cuda()->reason, "803");
}

TEST(each_card_gets_an_nvrtc_that_knows_it) {
  use_bare_machine();
  setenv("DLGPU_CUDA_LIBRARY", fake_path("cuda"), 1);
  unsetenv("DLGPU_NVRTC_LIBRARY");
  install(fake_path("nvrtc"), "root/usr/local/lib/libnvrtc.so.13");
  const char *older = install(fake_path("nvrtc"), "root/usr/local/lib/libnvrtc.so.12");
  /* The copies share their settings, but each is asked only as it is opened. */
  dlgpu_binary *binary;
  fake_nvrtc.oldest_arch = 75;
  assert_ok(dlgpu_compile(&(dlgpu_source){.name = "a.cu", .text = ""}, "compute_75", &binary));
  dlgpu_binary_destroy(binary);
  assert_false(is_loaded(older));
  fake_nvrtc.oldest_arch = 50;
  fake_cuda.devices[0].capability = 61;
  assert_true(dlgpu_available("cuda:compiler"));
  assert_says(cuda()->compiler_path, "libnvrtc.so.12");
}

TEST(cublas_may_be_missing_or_have_only_its_versioned_file) {
  dlgpu_function function;
  use_bare_machine();
  install(fake_path("cuda"), WSL);
  assert_status(dlgpu_native_symbol(DLGPU_LIB_CUBLAS, "cublasSgemm_v2", &function),
                DLGPU_ERR_UNAVAILABLE, "cuBLAS is not installed");
  open_device();
  const char *stand_in =
      install(fake_path("nvrtc"), "root/usr/local/cuda-12/lib64/libcublas.so.12");
  assert_ok(dlgpu_native_symbol(DLGPU_LIB_CUBLAS, "nvrtcVersion", &function));
  assert_true(is_loaded(stand_in));
}

/* ---- Damaged files ---- */

static const char *const LIBRARIES[] = {"cuda", "opencl", "nvrtc"};
static const char *const VARIABLES[] = {"DLGPU_CUDA_LIBRARY", "DLGPU_OPENCL_LIBRARY",
                                        "DLGPU_NVRTC_LIBRARY"};

static void overwrite(const char *path, size_t offset, unsigned char byte) {
  FILE *file = fopen(path, "r+b");
  assert_non_null(file);
  assert_success(fseek(file, (long)offset, SEEK_SET));
  fputc(byte, file);
  assert_success(fclose(file));
}

typedef struct damage {
  enum { CUT, CHANGED, PIPE, FOLDER, LOOP } kind;
  size_t at;
  const char *words;
} damage;

static const char *damaged_copy(const char *library, const damage *done, const char *name) {
  const char *path = done->kind <= CHANGED ? install(fake_path(library), name) : scratch(name);
  switch (done->kind) {
  case CUT: assert_success(truncate(path, (off_t)done->at)); break;
  case CHANGED: overwrite(path, done->at, 2 + (done->at == EI_CLASS)); break;
  case PIPE: assert_success(mkfifo(path, S_IRWXU)); break;
  case FOLDER: assert_success(mkdir(path, S_IRWXU)); break;
  case LOOP: assert_success(symlink(path, path)); break;
  }
  return path;
}

static const damage DAMAGES[] = {
    {CUT, 0, ON_MUSL ? "Exec format error" : "too short"},
    {CUT, 100, ON_MUSL ? "Exec format error" : "cannot read"},
    {CUT, 2000, "cut short"},
    {CUT, 8192, "cut short"},
    {CHANGED, 0, "invalid ELF header"},
    {CHANGED, EI_CLASS, "another kind of processor"},
    {CHANGED, offsetof(ElfW(Ehdr), e_machine), "another kind of processor"},
    {PIPE, 0, "no plain file"},
    {FOLDER, 0, "no plain file"},
    {LOOP, 0, "found"},
};

static void check_damage(const void *row) {
  size_t index = *(const size_t *)row, library = index % COUNT(LIBRARIES);
  const damage *done = &DAMAGES[index / COUNT(LIBRARIES)];
  if (ON_MUSL && done->kind == CHANGED && !done->at) return; /* it does not read the magic */
  const char *path = damaged_copy(LIBRARIES[library], done, text_of("damaged-%zu.so", index));
  setenv(VARIABLES[library], path, 1);
  assert_int_equal(dlgpu_device_count("compiler"), 1);
  const char *reason =
      dlgpu_backend_get(library == 1 ? DLGPU_BACKEND_OPENCL : DLGPU_BACKEND_CUDA)->reason;
  assert_says(reason, path);
  if (done->kind != LOOP) assert_says(reason, done->words);
}

TEST(a_damaged_library_is_named_and_the_other_back_end_serves) {
  for (size_t i = 0; i < COUNT(DAMAGES) * COUNT(LIBRARIES); i++)
    in_child(check_damage, &i);
}

TEST(a_driver_cut_short_on_the_library_path_gives_way_to_the_next) {
  use_bare_machine();
  assert_success(remove(scratch("lib/libcuda.so.1")));
  const char *cut = damaged_copy("cuda", &DAMAGES[3], "lib/libcuda.so.1");
  in_child(check_place, WSL);
  assert_false(dlgpu_available("cuda"));
  assert_error_says(text_of("%s is cut short", cut));
}

TEST(an_nvrtc_whose_builtins_are_cut_short_is_not_run) {
  damaged_copy("opencl", &DAMAGES[3], "lib/libnvrtc-builtins.so.12.4");
  setenv("DLGPU_NVRTC_LIBRARY", install(fake_path("nvrtc"), "lib/libnvrtc.so.12"), 1);
  assert_says(cuda()->reason, "libnvrtc-builtins.so.12.4");
  assert_int_equal(fake_calls(&fake_nvrtc, "nvrtcCompileProgram"), 0);
}

TEST(a_library_that_needs_a_missing_one_names_it) {
  static char bytes[4 * MIB];
  const char *path = install(fake_path("nvrtc"), "libnvrtc.so.12");
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  const char *needed = memmem(bytes, fread(bytes, 1, sizeof bytes, file), "libfake-common", 14);
  fclose(file);
  assert_non_null(needed);
  overwrite(path, (size_t)(needed - bytes) + strlen("lib"), 'l');
  setenv("DLGPU_NVRTC_LIBRARY", path, 1);
  assert_says(cuda()->reason, "liblake-common");
}

TEST(none_leaves_a_library_out) {
  setenv("DLGPU_NVRTC_LIBRARY", "none", 1);
  setenv("DLGPU_OPENCL_LIBRARY", "none", 1);
  assert_int_equal(dlgpu_device_count("auto"), 1);
  assert_false(dlgpu_available("compiler"));
  assert_error_says("DLGPU_NVRTC_LIBRARY=none leaves it out");
  assert_error_says("DLGPU_OPENCL_LIBRARY=none leaves it out");
}

/* ---- The kernel cache ---- */

static uint64_t hits_of_a_build(void) {
  uint64_t hits;
  assert_ok(dlgpu_context_create(backend, &context));
  new_program(ON_CUDA ? (dlgpu_source){.name = "a.cu", .text = ""}
                      : (dlgpu_source){.name = "a.cl", .text = KNOWN_KERNELS_OPENCL});
  assert_ok(dlgpu_cache_query(DLGPU_CACHE_HITS, &hits));
  return hits;
}

static void check_hits(const void *expected) {
  assert_int_equal(hits_of_a_build(), expected != NULL);
}

static void check_miss_and_then_hit(void) {
  in_child(check_hits, NULL);
  in_child(check_hits, "one");
}

TEST_EACH_DRIVER(an_update_or_another_card_makes_the_cache_stale) {
  check_miss_and_then_hit();
  fake->version += 10;
  check_miss_and_then_hit();
  fake->devices[0].name = "Another";
  check_miss_and_then_hit();
  if (ON_CUDA) {
    fake_nvrtc.version += 10;
  } else {
    fake->lie = (fake_lie){.call = "clGetDeviceInfo", .what = CL_DRIVER_VERSION, .value = '2'};
    check_miss_and_then_hit();
    fake->lie = (fake_lie){.call = "clGetPlatformInfo", .what = CL_PLATFORM_VERSION, .value = '2'};
  }
  check_miss_and_then_hit();
}

static void check_home(const void *home) {
  uint64_t entries;
  if (home) setenv("HOME", home, 1);
  assert_int_equal(hits_of_a_build(), 0);
  assert_ok(dlgpu_cache_query(DLGPU_CACHE_ENTRIES, &entries));
  assert_int_equal(entries, 0);
  assert_ok(dlgpu_cache_clear());
}

TEST_EACH_DRIVER(without_a_usable_home_building_still_works) {
  unsetenv("DLGPU_CACHE_DIR");
  unsetenv("XDG_CACHE_HOME");
  unsetenv("HOME");
  in_child(check_home, NULL);
  in_child(check_home, "");
  in_child(check_home, install(fake_path("cuda"), "a-file"));
  in_child(check_home, text_of("%s/%05000d", scratch("long"), 0));
}
