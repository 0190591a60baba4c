/* Cubins that NVIDIA's assembler has made for a warp that is whole after recursion. They come from
 * the machine's NVRTC, called directly, since dlgpu makes none such. */
#include "harness.h"

#include "nvrtc/types.h"

#include <dlfcn.h>

extern const char recursive_v1[];
extern const unsigned recursive_v1_size;

static struct {
#define REQUIRED(name, ...) nvrtcResult (*(name))(__VA_ARGS__);
#define OPTIONAL REQUIRED
#include "nvrtc/symbols.h"
#undef REQUIRED
} nvrtc;

typedef struct file {
  char *data;
  size_t size;
} file;

static char *room_for(size_t size) {
  return text_of("%*s", (int)size, "");
}

static void find_function(const char *name, void *slot) {
  dlgpu_function function;
  if (dlgpu_native_symbol(DLGPU_LIB_NVRTC, name, &function) != DLGPU_OK)
    skip_test(dlgpu_last_error());
  memcpy(slot, &function, sizeof function);
}

static void open_card(int arch) {
  use_real_nvrtc();
#define REQUIRED(name, ...) find_function(#name, &nvrtc.name);
#include "nvrtc/symbols.h"
  fake->devices[0].capability = arch;
  fake->version = 99000;
  open_device();
}

static const char *source_with(const char *body) {
  return text_of(
      "__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
      "__device__ __noinline__ int pong(int n);\n"
      "__device__ __noinline__ int ping(int n) { return n < 2 ? n : pong(n - 1) + pong(n - 2); }\n"
      "__device__ __noinline__ int pong(int n) { return n < 2 ? n : ping(n - 1) * ping(n - 2); }\n"
      "__device__ __noinline__ int flat(int n) { return n < 2 ? n : 1000 / n; }\n"
      "__device__ __noinline__ int swapped(int n) { return __shfl_xor_sync(~0u, n, 1); }\n"
      "extern \"C\" __global__ void k(int *p, int n) {\n"
      "  __shared__ int all[64];\n"
      "  int t = threadIdx.x;\n"
      "  %s\n"
      "}\n",
      body);
}

static file assemble(const char *body, const char *option) {
  enum { INVALID_OPTION = 5 };
  const char *options[] = {text_of("-arch=sm_%d", fake->devices[0].capability), option};
  nvrtcProgram made;
  file cubin = {0};
  assert_false(nvrtc.nvrtcCreateProgram(&made, source_with(body), "k.cu", 0, NULL, NULL));
  nvrtcResult result = nvrtc.nvrtcCompileProgram(made, option ? 2 : 1, options);
  if ((int)result == INVALID_OPTION && !option) skip_test("this NVRTC does not know the card");
  assert_false(result || nvrtc.nvrtcGetCUBINSize(made, &cubin.size));
  cubin.data = room_for(cubin.size);
  assert_false(nvrtc.nvrtcGetCUBIN(made, cubin.data) || nvrtc.nvrtcDestroyProgram(&made));
  return cubin;
}

static dlgpu_status load(const void *data, size_t size) {
  dlgpu_program *program;
  dlgpu_status status = dlgpu_program_load(context, data, size, &program);
  dlgpu_program_destroy(program);
  return status;
}

static const char *const UNSOUND[] = {
    "all[t] = fib(t); __syncthreads(); p[t] = all[t ^ 33];",
    "all[t] = fib(t); __syncwarp(); p[t] = all[t ^ 1];",
    "p[t] = __shfl_xor_sync(~0u, ping(t), 1);",
    "if (n == 7) while (true); p[t] = swapped(fib(t));",
    "p[t] = __ballot_sync(~0u, fib(t) & 1);",
    "_Pragma(\"unroll 1\") while (p[n]--) { __syncthreads(); all[t] = fib(all[t ^ 33]); }",
    "int s = 0; _Pragma(\"unroll 1\") for (int i = 0; i < n; i++) s += p[i] * fib(t); p[t] = s;"};

static void check_card(int arch) {
  static const char *const SOUND[] = {
      "p[t] = fib(t);", "all[t] = flat(p[t]); __syncthreads(); p[t] = fib(all[t ^ 33]);",
      "all[t] = flat(t); __syncthreads(); p[t] = all[t ^ 33];"};
  open_card(arch);
  for (size_t i = 0; i < COUNT(UNSOUND); i++) {
    file cubin = assemble(UNSOUND[i], NULL);
    assert_status(load(cubin.data, cubin.size), DLGPU_ERR_UNSUPPORTED, "the kernel k recurses");
  }
  for (size_t i = 0; i < COUNT(SOUND); i++) {
    file cubin = assemble(SOUND[i], NULL);
    assert_ok(load(cubin.data, cubin.size));
  }
}

TEST(a_cubin_for_ampere_is_refused_if_it_trusts_the_warp) {
  check_card(80);
}

/* From here on, an instruction has its target in two pieces. */
TEST(a_cubin_for_hopper_is_refused_if_it_trusts_the_warp) {
  check_card(90);
}

TEST(the_remedy_in_the_message_works_and_our_own_cubins_have_it) {
  open_card(80);
  file cubin = assemble(UNSOUND[0], NULL);
  assert_status(load(cubin.data, cubin.size), DLGPU_ERR_UNSUPPORTED, "-Xptxas=--cloning=no");
  cubin = assemble(UNSOUND[0], "-Xptxas=--cloning=no");
  assert_ok(load(cubin.data, cubin.size));

  dlgpu_binary *binary;
  dlgpu_source source = {.text = source_with(UNSOUND[0]),
                         .options = (const char *[]){"-Xptxas=-O3", NULL}};
  assert_ok(dlgpu_compile(&source, "sm_80", &binary));
  const void *data = dlgpu_binary_data(binary, &cubin.size);
  assert_ok(load(data, cubin.size));
  dlgpu_binary_destroy(binary);
}

static file with_header(uint64_t kind_and_header, file content) {
  const uint64_t header[] = {kind_and_header, content.size};
  file whole = {.size = sizeof header + content.size};
  whole.data = room_for(whole.size);
  memcpy(whole.data, header, sizeof header);
  memcpy(whole.data + sizeof header, content.data, content.size);
  return whole;
}

static dlgpu_status load_fatbin(file first, file second) {
  file both = {room_for(first.size + second.size), first.size + second.size};
  memcpy(both.data, first.data, first.size);
  memcpy(both.data + first.size, second.data, second.size);
  file fatbin = with_header(0x00100001BA55ED50, both);
  return load(fatbin.data, fatbin.size);
}

static file ptx_member(void) {
  return with_header(16ULL << 32 | 1,
                     (file){(char *)KNOWN_KERNELS_PTX, strlen(KNOWN_KERNELS_PTX) + 1});
}

TEST(a_fatbin_falls_back_on_its_ptx_which_is_linked) {
  open_card(80);
  const uint64_t of_cubin = 16ULL << 32 | 2;
  file ptx = ptx_member();
  file unsound = with_header(of_cubin, assemble(UNSOUND[0], NULL));
  assert_status(load_fatbin(unsound, unsound), DLGPU_ERR_UNSUPPORTED, "recurses");
  assert_ok(load_fatbin(with_header(of_cubin, assemble("*p = n;", NULL)), ptx));
  assert_int_equal(fake_calls(fake, "cuLinkComplete"), 0);
  assert_ok(load_fatbin(unsound, ptx));
  assert_int_equal(fake_calls(fake, "cuLinkComplete"), 1);
}

static void find_packer(const char *library, const char *name, void *slot) {
  void *opened = dlopen(library, RTLD_NOW);
  if (!opened) skip_test(dlerror());
  memcpy(slot, &(void *){dlsym(opened, name)}, sizeof(void *));
}

static file packed_member(file plain, bool is_zstd) {
  size_t (*zstd)(void *to, size_t capacity, const void *from, size_t size, int level);
  int (*lz4)(const char *from, char *to, int size, int capacity);
  find_packer("libzstd.so.1", "ZSTD_compress", (void *)&zstd);
  find_packer("liblz4.so.1", "LZ4_compress_default", (void *)&lz4);
  uint32_t header[16] = {
      2, sizeof header, [7] = 80, [10] = is_zstd ? 0x8000 : 0x2000, [14] = (uint32_t)plain.size};
  char *member = room_for(sizeof header + plain.size), *to = member + sizeof header;
  header[2] = header[4] = is_zstd ? (uint32_t)zstd(to, plain.size, plain.data, plain.size, 1)
                                  : (uint32_t)lz4(plain.data, to, (int)plain.size, (int)plain.size);
  return (file){memcpy(member, header, sizeof header), sizeof header + header[2]};
}

TEST(a_compressed_cubin_is_read_too) {
  open_card(80);
  file plain = assemble(UNSOUND[0], NULL);
  assert_status(load_fatbin(packed_member(plain, true), packed_member(plain, false)),
                DLGPU_ERR_UNSUPPORTED, "recurses");
  assert_int_equal(fake_calls(fake, "cuModuleLoadDataEx"), 1); /* that of open_device */
}

TEST(one_that_cannot_be_unpacked_is_not_run) {
  open_card(80);
  file cubin = packed_member(assemble("*p = n;", NULL), true);
  cubin.data[64] ^= 1; /* the first byte of zstd's mark */
  assert_status(load_fatbin(cubin, cubin), DLGPU_ERR_UNSUPPORTED, "without -compress-all");
  assert_ok(load_fatbin(cubin, ptx_member()));
  assert_int_equal(fake_calls(fake, "cuLinkComplete"), 1);
}

/* Its PTX is too old for a guard. */
TEST(a_stored_bundle_falls_back_on_its_ptx_which_is_linked) {
  setenv("DLGPU_NVRTC_LIBRARY", "none", 1);
  open_device();
  assert_ok(load(recursive_v1, recursive_v1_size));
  assert_int_equal(fake_calls(fake, "cuLinkComplete"), 1);
}
