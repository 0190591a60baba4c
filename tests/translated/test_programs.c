/* All that surrounds a CUDA kernel works on OpenCL as on CUDA, where these tests also run. */
#include "../suite/fixtures.h"
#include "../suite/host.h"

static const dlgpu_source PROGRAM = {
    .name = "program.cu",
    .text =
        "__device__ char odd = 1;\n"
        "__constant__ double factors[2] = {0.5, 8};\n"
        "__device__ unsigned launches;\n"
        "namespace physics { __constant__ float3 pull = {0, 0, -10}; }\n"
        "__device__ int unused[3] = {7};\n"
        /* This has all that a translation passes behind the parameters. */
        "template <class T> __global__ void __launch_bounds__(64) flip(T *to, const T *from) {\n"
        "  extern __shared__ double held[];\n"
        "  held[threadIdx.x] = from[threadIdx.x] * factors[odd] + physics::pull.z;\n"
        "  __syncthreads();\n"
        "  to[threadIdx.x] = held[blockDim.x - 1 - threadIdx.x];\n"
        "  if (threadIdx.x == 0) launches++;\n"
        "}\n"
        "__global__ void answer(int *out) { *out = launches; }\n"
        "enum class Mode : short { off, on };\n"
        "struct Mixed { bool flag; float3 v; long long wide; };\n"
        "extern \"C\" __global__ void kinds(double *out, bool flag, Mode mode, size_t size,\n"
        "    char c, Mixed mixed, float3 v, int4 four, const int *maybe, float) {\n"
        "  out[0] = flag, out[1] = (int)mode, out[2] = size, out[3] = c;\n"
        "  out[4] = mixed.flag + mixed.v.z + mixed.wide, out[5] = v.z + four.w;\n"
        "  out[6] = maybe ? *maybe : -1;\n"
        "}\n",
    .instances = (const char *const[]){"flip<float>", "flip< short int >", NULL}};

static dlgpu_mem global(dlgpu_program *program, const char *name) {
  dlgpu_mem mem;
  assert_ok(dlgpu_program_global(program, name, &mem));
  return mem;
}

static dlgpu_dims two_threads(void) {
  dlgpu_dims dims = dlgpu_grid(1, 1, 1, 2, 1, 1);
  dims.shared_bytes = 2 * sizeof(double);
  return dims;
}

static dlgpu_mem flipped(dlgpu_program *program) {
  dlgpu_mem to = device_zeros(8), from = upload((float[]){1, 2}, 8);
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "flip<float>"), two_threads(), to, from));
  return to;
}

/* The program must be fresh. */
static void check_program(dlgpu_program *program) {
  assert_values(global(program, "unused"), int, 7, 0, 0);
  assert_values(flipped(program), float, 6, -2);
  assert_values(global(program, "launches"), unsigned, 1);
}

TEST(variables_are_memory_of_their_program) {
  skip_unless(device->has_fp64, "double precision");
  dlgpu_program *program = build(PROGRAM);
  dlgpu_mem factors = global(program, "factors"), pull = global(program, "physics::pull"), absent;
  assert_int_equal(pull.size, 12);
  assert_values(factors, double, 0.5, 8);
  assert_ok(dlgpu_memcpy_htod(stream, dlgpu_slice(factors, 8, 8), &(double){100}, 8));
  assert_ok(dlgpu_memset(stream, pull, 0, pull.size));
  assert_values(flipped(program), float, 200, 100);
  assert_ok(dlgpu_memset(stream, global(program, "odd"), 0, 1));
  assert_values(flipped(program), float, 1, 0.5F);
  check_program(build(PROGRAM));
  assert_int_equal(result_of(kernel_of(program, "answer")), 2);
  assert_invalid(dlgpu_memset(stream, pull, 0, pull.size + 1), "12");
  assert_invalid(dlgpu_free(pull), "program");
  assert_fails(dlgpu_program_global(program, "absent", &absent), DLGPU_ERR_NOT_FOUND, "absent");
}

TEST(variables_are_ready_on_every_stream_and_may_be_arguments) {
  skip_unless(device->has_fp64, "double precision");
  dlgpu_program *program = build(PROGRAM);
  dlgpu_stream *other = new_stream(context);
  dlgpu_mem pull = global(program, "physics::pull"), to = device_zeros(8);
  assert_ok(DLGPU_LAUNCH(other, kernel_of(program, "flip<float>"), two_threads(), to,
                         dlgpu_slice(pull, 4, 8)));
  assert_ok(dlgpu_stream_synchronize(other));
  assert_values(to, float, -90, -10);
}

TEST(slices_share_the_variables_of_whole_buffers) {
  skip_unless(device->has_fp64, "double precision");
  dlgpu_program *program = build(PROGRAM);
  dlgpu_kernel *flip = kernel_of(program, "flip< short int >");
  dlgpu_mem all = upload((short[]){1, 2, 3, 4, 5, 6}, 12);
  check_program(program);
  assert_ok(
      DLGPU_LAUNCH(stream, flip, two_threads(), dlgpu_slice(all, 6, 4), dlgpu_slice(all, 2, 4)));
  assert_values(all, short, 1, 2, 3, 14, 6, 6);
  assert_values(global(program, "launches"), unsigned, 2);
}

TEST(kernels_are_described_as_they_were_written) {
  skip_unless(device->has_fp64, "double precision");
  dlgpu_program *program = build(PROGRAM);
  dlgpu_kernel *flip = kernel_of(program, "flip<float>"), *absent;
  assert_int_equal(dlgpu_kernel_describe(flip)->param_count, 2);
  assert_int_equal(dlgpu_kernel_describe(flip)->max_block_threads, 64);
  assert_fails(dlgpu_kernel_create(program, "flip<int>", &absent), DLGPU_ERR_NOT_FOUND,
               "flip<float>");
  assert_null(strstr(dlgpu_last_error(), "dlg_"));
  dlgpu_dims dims = dlgpu_grid(1, 1, 1, 65, 1, 1);
  assert_fails(dlgpu_kernel_fit(flip, &dims), DLGPU_ERR_LIMIT, "64");
  dims = two_threads();
  dims.shared_bytes = device->max_shared_bytes + 1;
  assert_fails(dlgpu_kernel_fit(flip, &dims), DLGPU_ERR_LIMIT, "shared");
  dlgpu_source source = {
      .name = "program.cu", .text = PROGRAM.text, .instances = LIST("absent<int>")};
  assert_fails(try_build(source), DLGPU_ERR_COMPILE, "absent");
}

/* NVRTC gives such a kernel no name but its symbol. */
TEST(explicit_instantiations_are_kernels) {
  skip_unless(!on_cuda(), "a translation");
  const char *text =
      "template <class T> struct Box { T value; };\n"
      "template <class T, int N = 1> __global__ void size(int *out) { *out = N * sizeof(T); }\n"
      "template __global__ void size<short>(int *);\n"
      "template __global__ void size<unsigned int, 3>(int *out);\n"
      "template __global__ void size<Box<double>>(int *);\n"
      "template __global__ void size<long double>(int *);\n"
      "extern template __global__ void size<char>(int *);\n"
      "namespace lib {\n"
      "template <int N, class T> __global__ void put(T out) { *out = -1; }\n"
      "template <int N, class T> __global__ void put(T *out) { *out = N; }\n"
      "template __global__ void put<5>(int *);\n"
      "template <class T = char> __global__ void seven(T *out) { *out = 7; }\n"
      "}\n"
      "template __global__ void lib::seven(int *);\n";
  dlgpu_program *program =
      build((dlgpu_source){.name = "sizes.cu", .text = text, .instances = LIST("size< short >")});
  assert_int_equal(result_of(kernel_of(program, "size<short>")), 2);
  assert_int_equal(result_of(kernel_of(program, "size<unsigned int, 3>")), 12);
  assert_int_equal(result_of(kernel_of(program, "size<Box<double>>")), 8);
  assert_int_equal(result_of(kernel_of(program, "lib::put<5, int>")), 5);
  assert_int_equal(result_of(kernel_of(program, "lib::seven<int>")), 7);
  dlgpu_kernel *kernel;
  assert_fails(dlgpu_kernel_create(program, "size<long double>", &kernel), DLGPU_ERR_UNSUPPORTED,
               "sizes.cu:6:");
  assert_fails(dlgpu_kernel_create(program, "size<char>", &kernel), DLGPU_ERR_NOT_FOUND,
               "size<unsigned int, 3>");
}

TEST(arguments_are_checked_and_arrive_whole) {
  skip_unless(device->has_fp64, "double precision");
  dlgpu_kernel *kinds = kernel_of(build(PROGRAM), "kinds");
  struct {
    bool flag;
    float v[3];
    int64_t wide;
  } host_mixed = {true, {0, 0, 20}, 300};
  dlgpu_arg mixed = dlgpu_arg_bytes(&host_mixed, sizeof host_mixed);
  dlgpu_arg three = dlgpu_arg_bytes((float[]){1, 2, 3}, 12);
  dlgpu_arg four = dlgpu_arg_bytes((int[]){1, 2, 3, 40}, 16);
  dlgpu_mem out = device_zeros(8 * sizeof(double));
#define KINDS(...) DLGPU_LAUNCH(stream, kinds, ONE_THREAD, __VA_ARGS__)
  assert_ok(KINDS(out, true, 1, 1ULL << 40, 'x', mixed, three, four, NO_MEMORY, 0));
  assert_values(out, double, 1, 1, 0x1p40, 'x', 321, 43, -1);
  assert_ok(KINDS(dlgpu_slice(out, 8, 56), false, 0, 2, 3, mixed, three, four, NO_MEMORY, 0));
  assert_values(out, double, 1, 0, 0, 2, 3, 321, 43, -1);
  assert_invalid(KINDS(out, true, 1, 1, 'x', mixed, three, four, NO_MEMORY), "10");
  assert_invalid(KINDS(out, true, 1, -1, 'x', mixed, three, four, NO_MEMORY, 0), "-1");
  assert_invalid(KINDS(out, true, 1, 0.5, 'x', mixed, three, four, NO_MEMORY, 0), "kinds");
  assert_invalid(KINDS(out, true, 1, out, 'x', mixed, three, four, NO_MEMORY, 0), "kinds");
  assert_invalid(KINDS(out, true, 1, 1, 'x', mixed, four, four, NO_MEMORY, 0), "12");
  assert_invalid(KINDS(dlgpu_slice(out, 4, 56), 1, 1, 1, 1, mixed, three, four, out, 0), "align");
}

TEST(second_build_comes_whole_from_the_cache) {
  skip_unless(device->has_fp64, "double precision");
  uint64_t before, after;
  check_program(build(PROGRAM));
  assert_ok(dlgpu_cache_query(DLGPU_CACHE_HITS, &before));
  check_program(build(PROGRAM));
  assert_ok(dlgpu_cache_query(DLGPU_CACHE_HITS, &after));
  assert_true(after > before);
}

static dlgpu_program *loaded(dlgpu_binary *bundle) {
  dlgpu_program *program;
  size_t size;
  const void *data = dlgpu_binary_data(bundle, &size);
  dlgpu_status status = dlgpu_program_load(context, data, size, &program);
  dlgpu_binary_destroy(bundle);
  assert_ok(status);
  return program;
}

TEST(bundles_hold_all_of_it) {
  skip_unless(device->has_fp64, "double precision");
  dlgpu_binary *compiled, *exported;
  assert_ok(dlgpu_compile(&PROGRAM, "bundle", &compiled));
  assert_ok(dlgpu_program_export(build(PROGRAM), &exported));
  dlgpu_program *programs[] = {loaded(compiled), loaded(exported)};
  for (size_t i = 0; i < COUNT(programs); i++) {
    check_program(programs[i]);
    dlgpu_program_destroy(programs[i]);
  }
}

TEST(cache_tells_options_headers_and_instances_apart) {
  const char *folder = new_folder();
  const char *text = "#include \"value.h\"\n"
                     "template <int N> __global__ void get(int *out) { *out = N + VALUE + MORE; }";
  dlgpu_source source = {.name = write_text(folder, "get.cu", text)};
  for (int step = 0; step < 4; step++) {
    const char *instance = step < 1 ? "get<0>" : "get<1>";
    source.instances = LIST(instance);
    source.options = LIST(step < 2 ? "-DMORE=0" : "-DMORE=1");
    write_text(folder, "value.h", step < 3 ? "#define VALUE 0\n" : "#define VALUE 1\n");
    assert_int_equal(result_of(kernel_of(build(source), instance)), step);
  }
}

CHILD(print) {
  const char *text =
      "__global__ void answer(int *out) {\n"
      "  printf(\"<%d %u %lld %llu %5.2f %g %s %c %04x %% %ld>\\n\", -1, threadIdx.x,\n"
      "         -(1LL << 40), ~0ULL, 1.5f, 0.25, \"text\", 'c', 255, (long)*out);\n"
      "}";
  assert_int_equal(answer_of((dlgpu_source){.name = "print.cu", .text = text}), 0);
}

TEST(printf_prints_as_c_does) {
  child started = start_child("programs/print", NULL);
  finish_child(started);
  assert_contains(read_file(started.output, NULL),
                  "<-1 0 -1099511627776 18446744073709551615  1.50 0.25 text c 00ff % 0>");
}

/* NVRTC takes neither host code nor the host's headers. */
TEST(host_code_and_usual_headers_are_passed_over) {
  skip_unless(!on_cuda(), "OpenCL");
  const char *text =
      "#include <cuda_runtime.h>\n#include \"device_launch_parameters.h\"\n#include <stdio.h>\n"
      "#include <stdint.h>\n#include <float.h>\n#include <limits.h>\n#include <cmath>\n"
      "#include <vector>\n#include <iostream>\n#include <sys/time.h>\n"
      "using namespace std;\n"
      "static vector<vector<float>> table{{1}, {2}};\n"
      "class Timer { timeval t; public: Timer() : t{} {} ~Timer() { cout << '}' << endl; } };\n"
      "__global__ void answer(int32_t *out);\n"
      "int main() try {\n"
      "  auto go = [&](int *p) { answer<<<dim3(1), 1>>>(p); };\n"
      "  puts(R\"(\" } __global__ void quoted() {)\");\n"
      "} catch (...) {}\n"
      "__global__ void answer(int32_t *out) {\n"
      "  *out = (uint8_t)258 + sizeof(int64_t) + (FLT_MAX > INT_MAX) + int(10 * M_PI);\n"
      "}\n";
  assert_int_equal(answer_of((dlgpu_source){.name = "whole.cu", .text = text}), 42);
}

TEST(file_as_an_editor_saved_it) {
  const char *folder = new_folder();
  write_text(folder, "value.cuh",
             "\xEF\xBB\xBF#pragma once\r\n#define VALUE 40 + \\\r\n 2 // \xA9");
  const char *text = "\xEF\xBB\xBF// caf\xE9\r\n#include \"value.cuh\"\r\n" CUDA_ANSWER_IS("VALUE");
  assert_int_equal(
      answer_of((dlgpu_source){.name = write_text(folder, "My K\xC3\xA9rnel's.CU", text)}), 42);
}

TEST(compiled_text_is_opencl_c_that_stands_alone) {
  dlgpu_binary *binary;
  size_t size;
  dlgpu_source source = {.name = "a \"quoted\\\" name.cu",
                         .text = "#include \"value.h\"\n" CUDA_ANSWER_IS("VALUE + threadIdx.x"),
                         .headers = (dlgpu_header[]){{"value.h", "#define VALUE 42"}, {0}}};
  skip_unless(!on_cuda(), "OpenCL");
  assert_ok(dlgpu_compile(&source, "opencl", &binary));
  char *text = format("%s", (const char *)dlgpu_binary_data(binary, &size));
  char *symbol = format("%s", dlgpu_binary_lowered_name(binary, "answer"));
  dlgpu_binary_destroy(binary);
  assert_contains(text, "#line");
  assert_int_equal(
      result_of(kernel_of(build((dlgpu_source){.name = "a.cl", .text = text}), symbol)), 42);
}

TEST(min_max_and_clamp_give_references) {
  const char *text =
      "#include <algorithm>\n"
      "#include <cstdint>\n"
      "struct Three { std::int32_t x[3]; };\n"
      "__device__ const int &least(int *x) { return std::min(x[0], std::min(x[1], x[2])); }\n"
      "__global__ void k(int *out, Three *in, int a, int b) {\n"
      "  int high = 3;\n"
      "  const int &low = std::min(a, b);\n"
      "  auto &held = std::clamp(b, a, high);\n"
      "  a += 10, b += 20, high += 30;\n"
      "  out[0] = low, out[1] = held, out[2] = &least(in->x) - in->x;\n"
      "  out[3] = &std::max(a, b) == &b, out[4] = std::max(in->x[0], a);\n"
      "}\n";
  dlgpu_kernel *kernel = kernel_of(build((dlgpu_source){.name = "mine.cu", .text = text}), "k");
  dlgpu_mem out = device_zeros(5 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, out, upload((int[]){70, 9, 8}, 12), 1, 5));
  assert_values(out, int, 11, 33, 2, 1, 70);
}
