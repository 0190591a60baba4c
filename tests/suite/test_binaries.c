/* Compiling with no device, and loading PTX, cubins and fatbins. */
#include "fixtures.h"
#include "host.h"

/* From the folder bundles. */
extern const char recursive_v1[], recursive_source[];
extern const unsigned recursive_v1_size;

static const dlgpu_source SCALE = {
    .name = "scale.cu",
    .text =
        "#warning mind the gap\n"
        "extern \"C\" __global__ void scale(int *values, int by) { values[threadIdx.x] *= by; }\n"
        "template <int N> __global__ void constant(int *out) { *out = N; }\n"
        "__global__ void answer(int *out) { *out = 42; }\n",
    .instances = (const char *const[]){"constant<7>", NULL}};

typedef struct image {
  const char *data;
  size_t size;
} image;

static void destroy_binary(void *binary) {
  dlgpu_binary_destroy(binary);
}

static dlgpu_binary *compile(dlgpu_source source, const char *target) {
  dlgpu_binary *binary;
  assert_ok(dlgpu_compile(&source, target, &binary));
  return at_test_end(destroy_binary, binary);
}

static image compiled(dlgpu_source source, const char *target) {
  image made;
  made.data = dlgpu_binary_data(compile(source, target), &made.size);
  assert_int_equal(made.data[made.size], '\0');
  return made;
}

static int own_architecture(void) {
  return on_cuda() ? 10 * device->compute_major + device->compute_minor : 80;
}

static image ptx(void) {
  return compiled(SCALE, format("compute_%d", own_architecture()));
}

static image cubin(void) {
  return compiled(SCALE, format("sm_%d", own_architecture()));
}

/* A container with one uncompressed member, laid out as NVIDIA's fatbinary tool does. */
static image fatbin_of(image code) {
  bool is_ptx = *code.data != '\177';
  uint32_t padded = ((uint32_t)code.size + 8) / 8 * 8, architecture = (uint32_t)own_architecture();
  const uint32_t container[4] = {0xba55ed50, 0x00100001, 80 + padded};
  const uint32_t entry[20] = {
      0x01010002 - is_ptx, 80,          padded,   [5] = 64, is_ptx ? 0x00070008 : 0x00010008,
      architecture,        [10] = 0x11, [16] = 72};
  size_t size = sizeof container + sizeof entry + padded;
  char *bytes = host_zeros(size);
  memcpy(bytes, container, sizeof container);
  memcpy(bytes + sizeof container, entry, sizeof entry);
  memcpy(bytes + sizeof container + sizeof entry, code.data, code.size);
  return (image){bytes, size};
}

static image fatbin(void) {
  return fatbin_of(cubin());
}

/* The library gets a copy with nothing after it, which is gone when the call returns. */
static dlgpu_status try_load(const char *data, size_t size, dlgpu_program **out) {
  void *copy = malloc(size + !size);
  if (!copy) return DLGPU_ERR_OUT_OF_MEMORY;
  dlgpu_status status = dlgpu_program_load(context, memcpy(copy, data, size), size, out);
  free(copy);
  return status;
}

static dlgpu_kernel *load_kernel(image loaded, const char *name) {
  dlgpu_program *program = NULL;
  assert_ok(try_load(loaded.data, loaded.size, &program));
  dlgpu_kernel *kernel = kernel_of(program, name);
  dlgpu_program_destroy(program);
  return kernel;
}

TEST(opencl_target_has_headers_and_macros_written_in) {
  dlgpu_header headers[] = {{"tens.h", "#define TENS 40\n"}, {0}};
  dlgpu_source source = {.text = "#include \"tens.h\"\n" ANSWER_IS("TENS + ONES"),
                         .options = LIST("-DONES=2"),
                         .headers = headers};
  assert_int_equal(answer_of((dlgpu_source){.text = compiled(source, "opencl").data}), 42);
}

TEST(cuda_target_is_text_that_nvrtc_takes) {
  image text = compiled((dlgpu_source){.text = ANSWER_IS("42")}, "cuda");
  assert_int_equal(strlen(text.data), text.size);
  assert_contains(text.data, "__global__");
  assert_contains(compiled(SCALE, "cuda").data, "values[threadIdx.x] *= by");
}

TEST(ptx_and_cubin_come_from_either_language) {
  skip_without_nvrtc();
  assert_contains(ptx().data, format(".target sm_%d", own_architecture()));
  assert_contains(ptx().data, ".entry scale");
  assert_memory_equal(cubin().data, "\177ELF", 4);
  dlgpu_binary *translated = compile((dlgpu_source){.text = ANSWER_IS("42")}, "compute_80");
  size_t size;
  assert_contains(dlgpu_binary_data(translated, &size),
                  format(".entry %s(", dlgpu_binary_lowered_name(translated, "answer")));
}

TEST(binary_has_a_log_and_lowered_names) {
  skip_without_nvrtc();
  dlgpu_binary *binary = compile(SCALE, "compute_80");
  assert_contains(dlgpu_binary_log(binary), "mind the gap");
  assert_string_equal(dlgpu_binary_lowered_name(binary, "constant<7>"), "_Z8constantILi7EEvPi");
  assert_string_equal(dlgpu_binary_lowered_name(binary, "answer"), "_Z6answerPi");
  assert_string_equal(dlgpu_binary_lowered_name(binary, "scale"), "scale");
  assert_null(dlgpu_binary_lowered_name(binary, "constant<8>"));
}

CHILD(compile_to_ptx) {
  assert_contains(ptx().data, ".entry scale");
}

TEST(ptx_needs_no_cuda_driver) {
  skip_unless(!on_cuda(), "OpenCL, for the child's own context");
  skip_without_nvrtc();
  run_child("binaries/compile_to_ptx", LIST(format("DLGPU_CUDA_LIBRARY=%s/absent", new_folder())));
}

TEST(bad_targets_and_sources_are_refused) {
  dlgpu_binary *binary;
  assert_invalid(dlgpu_compile(&SCALE, "vulkan", &binary), "vulkan");
  skip_without_nvrtc();
  assert_fails(dlgpu_compile(&SCALE, "sm_10", &binary), DLGPU_ERR_UNAVAILABLE, "sm_10");
  dlgpu_source broken = {.name = "broken.cu", .text = "\n" CUDA_ANSWER_IS("mistake")};
  assert_fails(dlgpu_compile(&broken, "sm_80", &binary), DLGPU_ERR_COMPILE, "broken.cu(2)");
  assert_null(binary);
}

static void check_loading(image (*make)(void)) {
  skip_without_nvrtc();
  image whole = make();
  if (!on_cuda()) {
    dlgpu_program *program;
    assert_fails(try_load(whole.data, whole.size, &program), DLGPU_ERR_UNSUPPORTED, "CUDA");
    return;
  }
  dlgpu_mem values = upload((int[]){1, 2, 3}, 3 * sizeof(int));
  dlgpu_kernel *scale = load_kernel(whole, "scale");
  assert_ok(DLGPU_LAUNCH(stream, scale, dlgpu_grid(1, 1, 1, 3, 1, 1), values, -5));
  assert_values(values, int, -5, -10, -15);
  assert_int_equal(result_of(load_kernel(whole, "_Z8constantILi7EEvPi")), 7);

  assert_invalid(DLGPU_LAUNCH(stream, scale, ONE_THREAD, values), "argument");
  assert_invalid(DLGPU_LAUNCH(stream, scale, ONE_THREAD, values, values), "scale");
  assert_invalid(DLGPU_LAUNCH(stream, scale, ONE_THREAD, values, dlgpu_arg_bytes("ab", 2)),
                 "bytes");
}

TEST(ptx_loads_on_cuda_alone) {
  check_loading(ptx);
}

TEST(compiled_opencl_c_keeps_its_kernel_names) {
  skip_unless(on_cuda(), "CUDA");
  image made;
  made.data =
      dlgpu_binary_data(compile((dlgpu_source){.text = ANSWER_IS("42")}, device->arch), &made.size);
  assert_int_equal(result_of(load_kernel(made, "answer")), 42);
}

/* Each launch has its own answers, since shared memory still holds those of the one before. */
static void check_meeting(image form) {
  static const int FIBONACCI[] = {89, 55, 34, 21, 13, 8, 5, 3, 2, 1, 1, 0};
  static int rounds = 1;
  dlgpu_mem out = device_zeros(sizeof FIBONACCI);
  assert_ok(DLGPU_LAUNCH(stream, load_kernel(form, "meet"), dlgpu_grid(1, 1, 1, 12, 1, 1), out,
                         ++rounds));
  const int *sums = download(out);
  for (size_t i = 0; i < COUNT(FIBONACCI); i++)
    assert_int_equal(sums[i], rounds * FIBONACCI[i]);
}

TEST(a_warp_meets_again_after_recursion_in_a_stored_bundle) {
  skip_unless(on_cuda(), "CUDA");
  check_meeting((image){recursive_v1, recursive_v1_size});
}

TEST(a_warp_meets_again_after_recursion_in_each_kind_of_binary) {
  skip_unless(on_cuda(), "CUDA");
  skip_without_nvrtc();
  dlgpu_source source = {.name = "recursive.cu", .text = recursive_source};
  check_meeting(compiled(source, format("compute_%d", own_architecture())));
  check_meeting(compiled(source, device->arch));
  source.options = LIST("-Xptxas=-O3");
  check_meeting(compiled(source, device->arch));
}

TEST(a_warp_meets_again_after_recursion_in_the_ptx_of_a_fatbin) {
  skip_unless(on_cuda(), "CUDA");
  skip_without_nvrtc();
  skip_without_faults(); /* the driver tells the number of parameters by failing for the next */
  dlgpu_source source = {.name = "recursive.cu", .text = recursive_source};
  check_meeting(fatbin_of(compiled(source, format("compute_%d", own_architecture()))));
}

TEST(cubin_loads_on_cuda_alone) {
  check_loading(cubin);
}

TEST(fatbin_loads_on_cuda_alone) {
  check_loading(fatbin);
}

TEST(truncated_binaries_are_refused) {
  skip_without_nvrtc();
  dlgpu_program *program;
  image binaries[] = {cubin(), fatbin()};
  for (size_t i = 0; i < COUNT(binaries); i++) {
    for (size_t size = 0; size < binaries[i].size; size += size < 100 ? 1 : 61)
      assert_invalid(try_load(binaries[i].data, size, &program), NULL);
    assert_invalid(try_load(binaries[i].data, binaries[i].size - 1, &program), "cut short");
  }
  image text = ptx();
  size_t inside_a_kernel = (size_t)(strstr(text.data, "ret;") - text.data);
  assert_invalid(try_load(text.data, inside_a_kernel, &program), "cut short");
}

TEST(other_data_is_refused) {
  dlgpu_program *program;
  assert_invalid(try_load((char *)noise(500, 1), 500, &program), "cubin");
  assert_invalid(try_load(COMMON_KERNELS, strlen(COMMON_KERNELS), &program), "PTX");
}

TEST(binary_for_another_card_or_a_later_driver_is_unsupported) {
  skip_unless(on_cuda(), "CUDA");
  skip_without_faults();
  dlgpu_program *program;
  image other = compiled(SCALE, device->compute_major == 8 ? "sm_75" : "sm_80");
  assert_fails(try_load(other.data, other.size, &program), DLGPU_ERR_UNSUPPORTED, "sm_");
  const char *future = ".version 99.0\n.target sm_75\n.address_size 64\n.entry idle() { ret; }\n";
  assert_fails(try_load(future, strlen(future), &program), DLGPU_ERR_UNSUPPORTED, "driver");
  assert_int_not_equal(dlgpu_last_native_error(), 0);
}
