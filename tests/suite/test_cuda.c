/* What only CUDA C++ has, on CUDA and translated. */
#include "fixtures.h"
#include "host.h"

static const dlgpu_source LANGUAGE = {
    .name = "language.cu",
    .text =
        "template <class T> __global__ void scale(T *values, T by) { values[threadIdx.x] *= by; }\n"
        "__global__ void answer(int *out) { *out = 42; }\n"
        "extern \"C\" __global__ void plain(int *out, long long wide) { *out = wide >> 32; }\n"
        "__device__ int calls = 10;\n"
        "namespace physics {\n"
        "__constant__ int table[4] = {1, 2, 3, 4};\n"
        "__global__ void look_up(int *out) { *out = table[2] + ++calls; }\n"
        "}\n"
        "enum class Mode : short { off, on };\n"
        "struct Pair { char tag; double value; };\n"
        "__global__ void kinds(double *out, bool flag, Mode mode, size_t size, Pair pair, float3 "
        "v) {\n"
        "  out[0] = flag, out[1] = (int)mode, out[2] = size, out[3] = pair.value, out[4] = v.z;\n"
        "}\n"
        "__global__ void __launch_bounds__(64) reverse(int *values, int n) {\n"
        "  extern __shared__ int held[];\n"
        "  for (int i = threadIdx.x; i < n; i += blockDim.x) held[i] = values[i];\n"
        "  __syncthreads();\n"
        "  for (int i = threadIdx.x; i < n; i += blockDim.x) values[i] = held[n - 1 - i];\n"
        "}\n",
    .instances = (const char *const[]){"scale<float>", "scale<unsigned char>", NULL}};

static const dlgpu_source TOOLKIT = {
    .name = "toolkit.cu",
    .text = "#include <cooperative_groups.h>\n"
            "#include <cuda_fp16.h>\n"
            "__global__ void multiply(__half *out, float a, float b) {\n"
            "  *out = __hmul(__float2half(a), __float2half(b));\n"
            "}\n"
            "__global__ void sum_tiles(int *out) {\n"
            "  auto block = cooperative_groups::this_thread_block();\n"
            "  auto tile = cooperative_groups::tiled_partition<16>(block);\n"
            "  int sum = block.thread_rank();\n"
            "  for (int step = 8; step; step /= 2) sum += tile.shfl_down(sum, step);\n"
            "  if (tile.thread_rank() == 0) out[block.thread_rank() / 16] = sum;\n"
            "}\n"};

/* An NVRTC that was named may be a lone file. */
static void skip_without_toolkit_headers(void) {
  dlgpu_binary *binary;
  skip_without_nvrtc();
  if (!getenv("DLGPU_NVRTC_LIBRARY")) return;
  dlgpu_status status = dlgpu_compile(
      &(dlgpu_source){.name = "a.cu", .text = "#include <cuda_fp16.h>\n"}, "compute_80", &binary);
  dlgpu_binary_destroy(binary);
  skip_unless(status == DLGPU_OK, "the toolkit's headers beside NVRTC");
}

TEST(sources_compile_with_the_headers_beside_nvrtc) {
  skip_without_toolkit_headers();
  const dlgpu_source *sources[] = {&LANGUAGE, &TOOLKIT};
  const char *kernels[] = {"physics::look_up", "sum_tiles"};
  for (size_t i = 0; i < COUNT(sources); i++) {
    dlgpu_binary *binary;
    assert_ok(dlgpu_compile(sources[i], "compute_80", &binary));
    assert_non_null(dlgpu_binary_lowered_name(binary, kernels[i]));
    dlgpu_binary_destroy(binary);
  }
}

TEST(template_instances_have_their_own_signatures) {
  dlgpu_program *program = build(LANGUAGE);
  dlgpu_kernel *of_bytes = kernel_of(program, "scale<unsigned char>"), *absent;
  dlgpu_mem floats = upload((float[]){1, 2}, 8), bytes = upload("\1\2", 2);
  dlgpu_dims two = dlgpu_grid(1, 1, 1, 2, 1, 1);
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "scale<float>"), two, floats, 1.5));
  assert_ok(DLGPU_LAUNCH(stream, of_bytes, two, bytes, 100));
  assert_values(floats, float, 1.5F, 3);
  assert_values(bytes, unsigned char, 100, 200);
  assert_invalid(DLGPU_LAUNCH(stream, of_bytes, two, bytes, 256), "256");
  assert_fails(dlgpu_kernel_create(program, "scale<int>", &absent), DLGPU_ERR_NOT_FOUND,
               "scale<float>");
}

TEST(instance_that_names_nothing_does_not_compile) {
  dlgpu_source source = {.text = LANGUAGE.text, .instances = LIST("absent<float>")};
  assert_fails(try_build(source), DLGPU_ERR_COMPILE, "absent");
}

TEST(kernels_are_found_by_source_name_or_symbol) {
  dlgpu_program *program = build(LANGUAGE);
  assert_int_equal(result_of(kernel_of(program, "answer")), 42);
  const char *symbol = dlgpu_kernel_describe(kernel_of(program, "answer"))->symbol;
  if (on_cuda()) assert_string_equal(symbol, "_Z6answerPi");
  assert_int_equal(result_of(kernel_of(program, symbol)), 42);
  assert_int_equal(result_of(kernel_of(program, "physics::look_up")), 14);
}

TEST(pointer_is_told_from_a_long_long) {
  dlgpu_kernel *plain = kernel_of(build(LANGUAGE), "plain");
  dlgpu_mem out = device_zeros(sizeof(int));
  assert_invalid(DLGPU_LAUNCH(stream, plain, ONE_THREAD, out, out), "plain");
  assert_invalid(DLGPU_LAUNCH(stream, plain, ONE_THREAD, 1, 1), "plain");
  assert_ok(DLGPU_LAUNCH(stream, plain, ONE_THREAD, out, 7LL << 32));
  assert_values(out, int, 7);
}

TEST(parameters_of_cpp_types) {
  skip_unless(device->has_fp64, "a device with doubles");
  dlgpu_kernel *kinds = kernel_of(build(LANGUAGE), "kinds");
  struct {
    char tag;
    double value;
  } host_pair = {'x', 2.5};
  dlgpu_arg pair = dlgpu_arg_bytes(&host_pair, sizeof host_pair);
  dlgpu_arg vector = dlgpu_arg_bytes((float[]){1, 2, 3}, 12);
  dlgpu_mem out = device_zeros(5 * sizeof(double));
  assert_ok(DLGPU_LAUNCH(stream, kinds, ONE_THREAD, out, true, 1, 1ULL << 40, pair, vector));
  assert_values(out, double, 1, 1, 0x1p40, 2.5, 3);
  assert_int_equal(dlgpu_kernel_describe(kinds)->params[1]->kind, DLGPU_PARAM_BOOL);
  assert_invalid(DLGPU_LAUNCH(stream, kinds, ONE_THREAD, out, true, 1, -1, pair, vector), "-1");
}

static dlgpu_mem global(dlgpu_program *program, const char *name) {
  dlgpu_mem mem;
  assert_ok(dlgpu_program_global(program, name, &mem));
  return mem;
}

TEST(globals_are_memory) {
  dlgpu_program *program = build(LANGUAGE);
  dlgpu_mem table = global(program, "physics::table"), calls = global(program, "calls");
  assert_int_equal(table.size, 4 * sizeof(int));
  assert_values(table, int, 1, 2, 3, 4);
  assert_ok(dlgpu_memcpy_htod(stream, dlgpu_slice(table, 8, 4), &(int){100}, 4));
  queue_add(stream, calls, 10);
  assert_int_equal(result_of(kernel_of(program, "physics::look_up")), 121);
  assert_values(calls, int, 21);
  assert_values(global(build(LANGUAGE), "calls"), int, 10);
  assert_invalid(dlgpu_free(calls), "program");
}

TEST(global_is_stale_once_program_and_kernels_are_gone) {
  dlgpu_program *program;
  dlgpu_kernel *kernel;
  assert_ok(dlgpu_program_build(context, &LANGUAGE, &program));
  assert_ok(dlgpu_kernel_create(program, "answer", &kernel));
  dlgpu_mem calls = global(program, "calls");
  dlgpu_program_destroy(program);
  assert_values(calls, int, 10);
  dlgpu_kernel_destroy(kernel);
  assert_invalid(dlgpu_memset(stream, calls, 0, sizeof(int)), "memory");
}

TEST(missing_global_is_named) {
  skip_without_faults();
  dlgpu_mem mem;
  dlgpu_program *program = build(LANGUAGE), *opencl = build((dlgpu_source){.text = COMMON_KERNELS});
  assert_fails(dlgpu_program_global(program, "absent", &mem), DLGPU_ERR_NOT_FOUND, "absent");
  assert_fails(dlgpu_program_global(opencl, "absent", &mem), DLGPU_ERR_UNSUPPORTED, "absent");
}

TEST(extern_shared_memory_up_to_the_limit) {
  dlgpu_kernel *reverse = kernel_of(build(LANGUAGE), "reverse");
  assert_int_equal(dlgpu_kernel_describe(reverse)->max_block_threads, 64);
  dlgpu_dims dims = dlgpu_grid(1, 1, 1, 64, 1, 1);
  /* NVIDIA's OpenCL keeps a byte for itself. */
  size_t most = device->max_shared_bytes - (dlgpu_kernel_describe(reverse)->shared_bytes ? 128 : 0);
  const size_t sizes[] = {KIB, most, most < 48 * KIB ? most : 48 * KIB};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    size_t n = sizes[i] / sizeof(int);
    const int *before = (int *)noise(sizes[i], 1);
    dlgpu_mem values = upload(before, sizes[i]);
    dims.shared_bytes = sizes[i];
    assert_ok(DLGPU_LAUNCH(stream, reverse, dims, values, n));
    const int *after = download(values);
    for (size_t at = 0; at < n; at++)
      assert_int_equal(after[at], before[n - 1 - at]);
  }
  dims.shared_bytes = device->max_shared_bytes + 1;
  assert_fails(dlgpu_kernel_fit(reverse, &dims), DLGPU_ERR_LIMIT, "shared");
}

TEST(global_offset_is_refused) {
  dlgpu_kernel *answer = kernel_of(build(LANGUAGE), "answer");
  dlgpu_dims dims = ONE_THREAD;
  dims.offset[0] = 1;
  assert_fails(DLGPU_LAUNCH(stream, answer, dims, device_zeros(4)), DLGPU_ERR_UNSUPPORTED,
               "offset");
}

TEST(half_precision_and_cooperative_groups) {
  skip_without_toolkit_headers();
  skip_unless(on_cuda(), "CUDA");
  dlgpu_program *program = build(TOOLKIT);
  dlgpu_mem half = device_zeros(2), sums = device_zeros(2 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "multiply"), ONE_THREAD, half, 1.5, 2));
  assert_values(half, uint16_t, 0x4200);
  assert_ok(
      DLGPU_LAUNCH(stream, kernel_of(program, "sum_tiles"), dlgpu_grid(1, 1, 1, 32, 1, 1), sums));
  assert_values(sums, int, 120, 376);
}

TEST(file_with_options_and_headers) {
  const char *folder = new_folder(), *includes = new_folder();
  dlgpu_header headers[] = {{"ones.h", "#define ONES 2"}, {0}};
  write_text(includes, "tens.h", "\xEF\xBB\xBF#define TENS \\\r\n 40");
  const char *text = "\xEF\xBB\xBF#include <tens.h>\r\n#include \"ones.h\"\r\n// caf\xE9\r\n"
                     "static_assert(__cplusplus == 201402L, \"\");\r\n" CUDA_ANSWER_IS(
                         "TENS + ONES + sizeof WORDS");
  dlgpu_source source = {.name = write_text(folder, "MY KERNEL.CU", text),
                         .headers = headers,
                         .options = LIST(format("-I%s", includes), "-DWORDS=\"a, \\\"b\\\"\"",
                                         "--fast-math", "-std=c++14")};
  assert_int_equal(answer_of(source), 42 + sizeof "a, \"b\"");
  source.options = LIST("--no-such-option");
  assert_int_not_equal(try_build(source), DLGPU_OK);
  assert_contains(dlgpu_last_error(), "--no-such-option");
}

TEST(ambiguous_name_costs_other_kernels_no_check) {
  skip_unless(on_cuda(), "CUDA");
  dlgpu_program *program = build((dlgpu_source){
      .text = "__global__ void exp(float *values, int n) { values[n] = 1; }\n"
              "__global__ void wide(long long value, long long *out) { *out = value; }\n"});
  dlgpu_mem out = device_zeros(8);
  assert_invalid(DLGPU_LAUNCH(stream, kernel_of(program, "wide"), ONE_THREAD, out, out), "integer");
}

TEST(kernel_may_be_used_before_it_is_defined) {
  assert_int_equal(
      answer_of((dlgpu_source){
          .text = "__global__ void answer(int *out);\n"
                  "__global__ void address(void **out) { *out = (void *)answer; }\n" CUDA_ANSWER_IS(
                      "42")}),
      42);
}

TEST(kernels_of_a_cubin_have_their_source_names) {
  skip_unless(on_cuda(), "CUDA");
  dlgpu_binary *binary;
  dlgpu_program *program;
  size_t size;
  assert_ok(dlgpu_compile(&(dlgpu_source){.text = CUDA_ANSWER_IS("42")}, device->arch, &binary));
  const void *cubin = dlgpu_binary_data(binary, &size);
  assert_ok(dlgpu_program_load(context, cubin, size, &program));
  dlgpu_binary_destroy(binary);
  dlgpu_kernel *kernel = kernel_of(program, "answer");
  dlgpu_program_destroy(program);
  assert_int_equal(result_of(kernel), 42);
}
