/* The CUDA back end with the machine's real NVRTC: what reaches the driver, byte for byte. */
#include "harness.h"

static const char KERNELS[] =
    "struct pair { int key; float value; };\n"
    "enum class mode : short { off, on };\n"
    "__constant__ int table[4] = {1, 2, 3, 4};\n"
    "namespace physics { __device__ double gravity = 9.5; }\n"
    "extern \"C\" __global__ void plain(float *x, long long n, unsigned char b, double d, bool f) "
    "{\n"
    "  *x = table[n] + b + d + f + physics::gravity;\n"
    "}\n"
    "__global__ void mangled(pair p, mode m, double *out) { *out = p.value + (int)m; }\n"
    "namespace physics { __global__ void step(float dt) { gravity += dt; } }\n"
    "template <class T> __global__ void scale(T *x, T by) { *x *= by; }\n"
    "__global__ void __launch_bounds__(128) bounded(int *out) {\n"
    "  __shared__ int tile[256];\n"
    "  tile[threadIdx.x] = *out;\n"
    "  __syncthreads();\n"
    "  *out = tile[*out];\n"
    "}\n";

static dlgpu_program *build_kernels(void) {
  use_real_nvrtc();
  open_device();
  return new_program(
      (dlgpu_source){.name = "kernels.cu",
                     .text = KERNELS,
                     .instances = (const char *[]){"scale<float>", "scale<short>", NULL}});
}

static uint64_t address_of(dlgpu_mem mem) {
  uint64_t address, offset;
  assert_ok(dlgpu_mem_native(mem, &address, &offset));
  return address + offset;
}

#define ONE dlgpu_cover(1, 1, 1)

static void check_plain(dlgpu_kernel *plain) {
  dlgpu_mem x = new_memory(64);
  assert_ok(DLGPU_LAUNCH(stream, plain, ONE, dlgpu_slice(x, 4, 4), -3, 200, 0.5F, true));
  fake_launch launch = finished_launch();
  assert_string_equal(launch.kernel, "plain");
  assert_argument(launch, 0, uint64_t, address_of(x) + 4);
  assert_argument(launch, 1, int64_t, -3);
  assert_argument(launch, 2, uint8_t, 200);
  assert_argument(launch, 3, double, 0.5);
  assert_argument(launch, 4, bool, true);
}

TEST(arguments_are_converted_to_the_parameters_of_an_extern_c_kernel) {
  dlgpu_program *program = build_kernels();
  check_plain(new_kernel(program, "plain"));
  assert_string_equal(dlgpu_program_log(program), "");
}

TEST(wrong_arguments_never_reach_the_driver) {
  dlgpu_kernel *plain = new_kernel(build_kernels(), "plain");
  dlgpu_mem x = new_memory(64);
  const dlgpu_status INVALID = DLGPU_ERR_INVALID;
  assert_status(DLGPU_LAUNCH(stream, plain, ONE, x, 1, 2, 3.0), INVALID, "plain");
  assert_status(DLGPU_LAUNCH(stream, plain, ONE, x, x, 2, 3.0, true), INVALID, "plain");
  assert_status(DLGPU_LAUNCH(stream, plain, ONE, 4096, 1, 2, 3.0, true), INVALID, "plain");
  assert_status(DLGPU_LAUNCH(stream, plain, ONE, x, 1.0, 2, 3.0, true), INVALID, "plain");
  assert_status(DLGPU_LAUNCH(stream, plain, ONE, x, 1, 256, 3.0, true), INVALID, "256");
  assert_status(DLGPU_LAUNCH(stream, plain, ONE, dlgpu_slice(x, 2, 4), 1, 2, 3.0, true), INVALID,
                "plain");
  assert_int_equal(fake_calls(fake, "cuLaunchKernel"), 0);
}

TEST(an_instance_for_halves_is_checked_like_any_other) {
  use_real_nvrtc();
  open_device();
  dlgpu_program *program = new_program(
      (dlgpu_source){.text = "#include <cuda_fp16.h>\n"
                             "template <class T> __global__ void set(T *x, float to) { *x = to; }",
                     .instances = (const char *[]){"set<__half>", NULL}});
  dlgpu_kernel *set = new_kernel(program, "set<__half>");
  dlgpu_array halves = {new_memory(64), DLGPU_F16, 1}, floats = {halves.mem, DLGPU_F32, 1};
  assert_status(DLGPU_LAUNCH(stream, set, ONE, floats, 2), DLGPU_ERR_INVALID, "__half*");
  assert_ok(DLGPU_LAUNCH(stream, set, ONE, halves, 2));
  assert_argument(finished_launch(), 1, float, 2);
}

TEST(a_pointer_to_a_function_is_given_as_its_bytes) {
  use_real_nvrtc();
  open_device();
  dlgpu_kernel *call =
      new_kernel(new_program((dlgpu_source){
                     .text = "__global__ void call(int *x, int (*f)(int)) { *x = f(*x); }"}),
                 "call");
  assert_ok(DLGPU_LAUNCH(stream, call, ONE, new_memory(4), dlgpu_arg_bytes(&(uint64_t){48}, 8)));
  assert_argument(finished_launch(), 1, uint64_t, 48);
}

TEST(an_ambiguous_name_costs_other_kernels_no_check) {
  use_real_nvrtc();
  open_device();
  dlgpu_program *program = new_program((dlgpu_source){
      .text = "__global__ void exp(float *values, int n) { values[n] = 1; }\n"
              "__global__ void wide(long long value, long long *out) { *out = value; }\n"});
  dlgpu_mem out = new_memory(8);
  assert_status(DLGPU_LAUNCH(stream, new_kernel(program, "wide"), dlgpu_cover(1, 1, 1), out, out),
                DLGPU_ERR_INVALID, "integer");
}

TEST(a_mangled_kernel_is_found_by_its_source_name) {
  typedef struct pair {
    int key;
    float value;
  } pair;
  dlgpu_program *program = build_kernels();
  dlgpu_kernel *mangled = new_kernel(program, "mangled");
  const dlgpu_param *const *params = dlgpu_kernel_describe(mangled)->params;
  assert_int_equal(params[0]->kind, DLGPU_PARAM_BYTES);
  assert_int_equal(params[1]->kind, DLGPU_PARAM_INT);
  assert_int_equal(params[2]->alignment, sizeof(double));
  dlgpu_arg value = dlgpu_arg_bytes(&(pair){7, 1.5F}, sizeof(pair));
  assert_ok(DLGPU_LAUNCH(stream, mangled, ONE, value, 1, (dlgpu_mem){0}));
  fake_launch launch = finished_launch();
  assert_string_equal(launch.kernel, "_Z7mangled4pair4modePd");
  assert_argument(launch, 0, pair, 7, 1.5F);
  assert_argument(launch, 1, int16_t, 1);
  assert_argument(launch, 2, uint64_t, 0);

  assert_ok(DLGPU_LAUNCH(stream, new_kernel(program, "physics::step"), ONE, 2));
  launch = finished_launch();
  assert_argument(launch, 0, float, 2.0F);
  assert_status(dlgpu_kernel_create(program, "absent", &mangled), DLGPU_ERR_NOT_FOUND, "bounded");
}

TEST(each_instance_of_a_template_has_its_own_signature) {
  dlgpu_program *program = build_kernels();
  dlgpu_kernel *shorts = new_kernel(program, "scale<short>");
  dlgpu_mem x = new_memory(64);
  assert_ok(DLGPU_LAUNCH(stream, new_kernel(program, "scale<float>"), ONE, x, 3));
  fake_launch launch = finished_launch();
  assert_argument(launch, 1, float, 3.0F);
  assert_ok(DLGPU_LAUNCH(stream, shorts, ONE, x, 3));
  launch = finished_launch();
  assert_argument(launch, 1, int16_t, 3);
  assert_status(DLGPU_LAUNCH(stream, shorts, ONE, x, 3.0), DLGPU_ERR_INVALID, "scale<short>");
}

TEST(variables_are_found_by_name) {
  dlgpu_program *program = build_kernels();
  dlgpu_mem table, gravity;
  int numbers[4];
  assert_ok(dlgpu_program_global(program, "table", &table));
  assert_ok(dlgpu_memcpy_dtoh(stream, numbers, table, sizeof numbers));
  assert_memory_equal(numbers, ((int[]){1, 2, 3, 4}), sizeof numbers);
  assert_ok(dlgpu_program_global(program, "physics::gravity", &gravity));
  assert_int_equal(gravity.size, sizeof(double));
  assert_ok(queue_fill(stream, gravity, 0));
  assert_status(dlgpu_free(table), DLGPU_ERR_INVALID, "");
  assert_status(dlgpu_program_global(program, "absent", &table), DLGPU_ERR_NOT_FOUND, "absent");
}

TEST(a_kernel_s_own_limits_hold) {
  dlgpu_kernel *bounded = new_kernel(build_kernels(), "bounded");
  dlgpu_mem out = new_memory(4);
  assert_int_equal(dlgpu_kernel_describe(bounded)->shared_bytes, 1024);
  assert_ok(DLGPU_LAUNCH(stream, bounded, dlgpu_cover(100000, 1, 1), out));
  assert_in_range(finished_launch().block[0], 32, 128);
  assert_status(DLGPU_LAUNCH(stream, bounded, dlgpu_grid(1, 1, 1, 129, 1, 1), out), DLGPU_ERR_LIMIT,
                "128");
  dlgpu_dims dims = ONE;
  dims.shared_bytes = FAKE_OPT_IN_SHARED_BYTES - 1024;
  assert_ok(DLGPU_LAUNCH(stream, bounded, dims, out));
  dims.shared_bytes++;
  assert_status(DLGPU_LAUNCH(stream, bounded, dims, out), DLGPU_ERR_LIMIT, "shared");
}

TEST(a_card_newer_than_nvrtc_runs_its_ptx) {
  fake_cuda.version = 99000;
  fake_cuda.devices[0].capability = 250;
  check_plain(new_kernel(build_kernels(), "plain"));
}

TEST(signatures_come_back_from_the_cache) {
  build_kernels();
  close_device();
  check_plain(new_kernel(build_kernels(), "plain"));
  uint64_t hits;
  assert_ok(dlgpu_cache_query(DLGPU_CACHE_HITS, &hits));
  assert_true(hits > 0);
}

TEST(an_error_gives_the_log_and_leaves_the_context_usable) {
  use_real_nvrtc();
  open_device();
  dlgpu_source source = {.name = "bad.cu", .text = "\n__global__ void bad(int *x) { *x = oops; }"};
  dlgpu_program *program;
  assert_status(dlgpu_program_build(context, &source, &program), DLGPU_ERR_COMPILE, "bad.cu(2)");
  assert_error_says("oops");
  assert_null(strstr(dlgpu_last_error(), "probe"));
  source.options = (const char *[]){"-Doops=1", NULL};
  new_kernel(new_program(source), "bad");
}

static dlgpu_binary *compile_kernels(const char *target) {
  dlgpu_source source = {
      .name = "kernels.cu", .text = KERNELS, .instances = (const char *[]){"scale<float>", NULL}};
  dlgpu_binary *binary;
  assert_ok(dlgpu_compile(&source, target, &binary));
  return binary;
}

TEST(compiling_to_ptx_needs_no_driver) {
  use_real_nvrtc();
  dlgpu_binary *binary = compile_kernels("compute_80");
  size_t size;
  const char *ptx = dlgpu_binary_data(binary, &size);
  assert_int_equal(size, strlen(ptx));
  assert_says(ptx, ".target sm_80");
  assert_string_equal(dlgpu_binary_lowered_name(binary, "scale<float>"), "_Z5scaleIfEvPT_S0_");
  assert_says(ptx, ".entry _Z5scaleIfEvPT_S0_");
  assert_false(is_loaded(fake_path("cuda")) || is_loaded("libcuda.so.1"));
  dlgpu_binary_destroy(binary);
}

static dlgpu_status load(const char *target, size_t missing_bytes, dlgpu_program **out) {
  dlgpu_binary *binary = compile_kernels(target);
  size_t size;
  const void *data = dlgpu_binary_data(binary, &size);
  dlgpu_status status = dlgpu_program_load(context, data, size - missing_bytes, out);
  dlgpu_binary_destroy(binary);
  return status;
}

TEST(a_foreign_binary_is_checked_by_its_sizes) {
  use_real_nvrtc();
  open_device();
  dlgpu_program *program;
  assert_status(load("sm_90", 0, &program), DLGPU_ERR_UNSUPPORTED, "sm_80");
  assert_status(load("sm_80", 100, &program), DLGPU_ERR_INVALID, "");
  assert_ok(load("sm_80", 0, &program));
  dlgpu_kernel *scale = new_kernel(program, "_Z5scaleIfEvPT_S0_");
  dlgpu_program_destroy(program);
  dlgpu_mem x = new_memory(64);
  dlgpu_arg too_wide = dlgpu_arg_bytes(&(double){2}, sizeof(double));
  assert_status(DLGPU_LAUNCH(stream, scale, ONE, x, too_wide), DLGPU_ERR_INVALID, "");
  assert_status(DLGPU_LAUNCH(stream, scale, ONE, x), DLGPU_ERR_INVALID, "");
  assert_ok(DLGPU_LAUNCH(stream, scale, ONE, x, 2.0F));
  fake_launch launch = finished_launch();
  assert_argument(launch, 1, float, 2.0F);
}

TEST(opencl_c_is_translated_and_keeps_its_signature) {
  static const char TEXT[] = "kernel void gather(global float *out, local float *tile, short n) {\n"
                             "  tile[get_local_id(0)] = n;\n"
                             "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "  out[get_global_id(0)] = tile[0];\n"
                             "}\n";
  use_real_nvrtc();
  open_device();
  dlgpu_kernel *gather =
      new_kernel(new_program((dlgpu_source){.name = "gather.cl", .text = TEXT}), "gather");
  dlgpu_mem out = new_memory(1024);
  dlgpu_dims dims = dlgpu_exactly(64, 1, 1);
  assert_status(DLGPU_LAUNCH(stream, gather, dims, out, out, 5), DLGPU_ERR_INVALID, "tile");
  for (dims.offset[0] = 0; dims.offset[0] <= 64; dims.offset[0] += 64) {
    assert_ok(DLGPU_LAUNCH(stream, gather, dims, out, dlgpu_arg_local(256), 5));
    fake_launch launch = finished_launch();
    assert_argument(launch, 0, uint64_t, address_of(out));
    assert_argument(launch, 2, int16_t, 5);
    assert_int_equal(launch.threads[0], 64);
    assert_true(launch.shared_bytes >= 256);
  }
}
