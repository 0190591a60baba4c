/* Finding an NVRTC and choosing one that suits, with the fake one. */
#include "harness.h"

#include <dlfcn.h>
#include <locale.h>
#include <unistd.h>

static const dlgpu_source SOURCE = {.name = "nothing.cu", .text = ""};

static const dlgpu_backend_info *cuda(void) {
  return dlgpu_backend_get(DLGPU_BACKEND_CUDA);
}

/* CUDA still runs binaries, and says why it cannot build. */
static void check_no_compiler(const char *reason) {
  open_device();
  assert_false(dlgpu_context_device(context)->has_compiler);
  assert_true(cuda()->usable);
  assert_says(cuda()->reason, reason);
  dlgpu_program *program;
  assert_status(dlgpu_program_build(context, &SOURCE, &program), DLGPU_ERR_UNAVAILABLE, reason);
  assert_error_says("DLGPU_NVRTC_LIBRARY");
}

TEST(a_missing_nvrtc_disables_only_building) {
  setenv("DLGPU_NVRTC_LIBRARY", scratch("libnvrtc.so.12"), 1);
  check_no_compiler("not found");
  assert_string_equal(cuda()->compiler_path, "");
  dlgpu_binary *binary;
  assert_status(dlgpu_compile(&SOURCE, "compute_75", &binary), DLGPU_ERR_UNAVAILABLE, "not found");
}

TEST(a_card_too_old_for_nvrtc) {
  fake_nvrtc.oldest_arch = 75;
  fake_cuda.devices[0].capability = 61;
  check_no_compiler("sm_61 is too old");
}

TEST(an_nvrtc_too_new_for_the_driver) {
  fake_nvrtc.version = 13000;
  fake_cuda.version = 12040;
  check_no_compiler("too new for the CUDA 12.4 driver");
}

TEST(an_nvrtc_that_cannot_compile_is_no_compiler) {
  fake_fail(&fake_nvrtc, (fake_fault){.call = "nvrtcCompileProgram", .code = 7, .lasting = true});
  check_no_compiler("NVRTC_ERROR_BUILTIN_OPERATION_FAILURE");
}

TEST(an_nvrtc_that_lacks_a_required_symbol_is_no_compiler) {
  fake_nvrtc.missing_symbols = "nvrtcGetPTX";
  check_no_compiler("nvrtcGetPTX");
}

TEST(the_oldest_nvrtc_works_without_every_optional_symbol) {
  fake_nvrtc.version = 11000;
  fake_nvrtc.oldest_arch = 35;
  fake_nvrtc.missing_symbols = ""
#define REQUIRED(name, ...)
#define OPTIONAL(name, ...) #name " "
#include "nvrtc/symbols.h"
      ;
  open_device();
  new_program(SOURCE);
  assert_int_equal(cuda()->compiler_major, 11);
}

TEST(a_card_newer_than_nvrtc_gets_ptx) {
  fake_cuda.devices[0].capability = 150;
  open_device();
  new_program(SOURCE);
  assert_int_equal(fake_calls(&fake_nvrtc, "nvrtcGetCUBIN"), 0);
}

TEST(ptx_that_is_too_new_gets_a_remedy) {
  static const char PTX[] = ".version 8.8\n.target sm_50\n.address_size 64\n"
                            ".visible .entry nothing()\n{\n\tret;\n}\n";
  fake_cuda.version = 12040;
  open_device();
  dlgpu_program *program;
  assert_status(dlgpu_program_load(context, PTX, sizeof PTX, &program), DLGPU_ERR_UNSUPPORTED,
                "update the driver");
  assert_error_says("12.4");
  assert_int_equal(dlgpu_last_native_error(), 222);
}

TEST(the_locale_is_left_as_found) {
  if (!setlocale(LC_NUMERIC, "C.UTF-8")) skip_test("there is no C.UTF-8 locale");
  const char *before = text_of("%s", setlocale(LC_NUMERIC, NULL));
  open_device();
  new_program(SOURCE);
  assert_string_equal(setlocale(LC_NUMERIC, NULL), before);
}

/* ---- Where it is looked for ---- */

static void forget_every_place(void) {
  static const char *const VARIABLES[] = {"DLGPU_NVRTC_LIBRARY", "CUDA_HOME", "CUDA_PATH",
                                          "CONDA_PREFIX", "VIRTUAL_ENV"};
  for (size_t i = 0; i < COUNT(VARIABLES); i++)
    unsetenv(VARIABLES[i]);
}

static void check_chosen(const char *path) {
  assert_true(dlgpu_available("cuda:compiler"));
  assert_says(cuda()->compiler_path, path);
}

typedef struct layout {
  const char *variable, *prefix, *file;
} layout;

static void check_layout(const void *row) {
  const layout *given = row;
  const char *path = text_of("%s/%s", given->prefix, given->file);
  install(fake_path("nvrtc"), path);
  setenv(given->variable, scratch(given->prefix), 1);
  check_chosen(path);
}

TEST(nvrtc_is_found_in_toolkit_conda_and_pip_layouts) {
  static const layout ROWS[] = {
      {"CUDA_HOME", "toolkit", "lib64/libnvrtc.so.12"},
      {"CUDA_PATH", "a toolkit [*]", "targets/x86_64-linux/lib/libnvrtc.so.11.2"},
      {"CONDA_PREFIX", "conda", "lib/libnvrtc.so.12"},
      {"CONDA_PREFIX", "conda-pip", "lib/python3.9/site-packages/nvidia/cu13/lib/libnvrtc.so.13"},
      {"VIRTUAL_ENV", "pip", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"},
  };
  forget_every_place();
  for (size_t i = 0; i < COUNT(ROWS); i++)
    in_child(check_layout, &ROWS[i]);
}

static const char *folder_holding(void (*function)(void)) {
  union {
    void (*function)(void);
    void *address;
  } symbol = {function};
  Dl_info found;
  assert_int_not_equal(dladdr(symbol.address, &found), 0);
  return text_of("%.*s", (int)(strrchr(found.dli_fname, '/') - found.dli_fname), found.dli_fname);
}

TEST(nvrtc_is_found_beside_the_program) {
  if (!is_restarted()) {
    forget_every_place();
    install(fake_path("nvrtc"), "app/libnvrtc.so.12");
    const char *cmocka = folder_holding((void (*)(void))print_message);
    setenv("LD_LIBRARY_PATH", text_of("%s:%s", built("fake"), cmocka), 1);
    restart(install("/proc/self/exe", "app/drivers"));
  }
  check_chosen("app/libnvrtc.so.12");
}

TEST(a_broken_nvrtc_is_passed_over) {
  forget_every_place();
  install(fake_path("opencl"), "first/lib/libnvrtc.so.13");
  install(fake_path("nvrtc"), "second/lib/libnvrtc.so.12");
  setenv("CUDA_HOME", scratch("first"), 1);
  setenv("CONDA_PREFIX", scratch("second"), 1);
  check_chosen("second/lib/libnvrtc.so.12");
}

TEST(the_builtins_beside_nvrtc_are_loaded_for_it) {
  const char *builtins = install(fake_path("opencl"), "lib/libnvrtc-builtins.so.12.4");
  setenv("DLGPU_NVRTC_LIBRARY", install(fake_path("nvrtc"), "lib/libnvrtc.so.12"), 1);
  check_chosen("lib/libnvrtc.so.12");
  assert_true(is_loaded(builtins));
}

TEST(the_working_directory_is_never_searched) {
  forget_every_place();
  const char *planted[] = {install(fake_path("nvrtc"), "here/libnvrtc.so.13"),
                           install(fake_path("nvrtc"), "here/lib/libnvrtc.so.13")};
  assert_int_equal(chdir(scratch("here")), 0);
  setenv("CUDA_HOME", ".", 1);
  assert_true(dlgpu_available("cuda"));
  assert_true(cuda()->usable);
  assert_int_equal(fake_calls(&fake_nvrtc, NULL), 0);
  assert_false(is_loaded(planted[0]) || is_loaded(planted[1]));
}
