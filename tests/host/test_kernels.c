/* What is particular to running kernels on a CPU. */
#include "../suite/fixtures.h"
#include "../suite/host.h"

#include <fenv.h>
#include <math.h>

static dlgpu_kernel *cuda_kernel(const char *text) {
  return kernel_of(build((dlgpu_source){.name = "k.cu", .text = text}), "k");
}

/* Each test is made once for a run of threads, and again for each thread with a volatile place. */
TEST(tests_of_a_threads_place_hold_where_values_wrap) {
  dlgpu_kernel *kernel = cuda_kernel(
      "#define BOTH(bit, test) { unsigned t = threadIdx.x; if (test) *fast |= 1 << bit; } \\\n"
      "  { unsigned t = hidden; if (test) *slow |= 1 << bit; }\n"
      "__global__ void k(int *out, unsigned base, int limit) {\n"
      "  volatile unsigned hidden = threadIdx.x;\n"
      "  int *fast = out + 2 * (threadIdx.y * blockDim.x + threadIdx.x), *slow = fast + 1;\n"
      "  BOTH(0, t + base < (unsigned)limit) BOTH(1, (int)(t + base) >= limit)\n"
      "  BOTH(2, (long)(int)(t + base) < limit) BOTH(3, (size_t)(t + base) > 0xffffffe0u)\n"
      "  BOTH(4, t - base == 7 || t != limit && t > 40) BOTH(5, (t + base) % 32 <= threadIdx.y)\n"
      "  BOTH(6, (t + base) / 64 == base / 64) BOTH(7, (int)(t + base) % 32 < 0)\n"
      "  BOTH(8, (unsigned char)(t + base) < 9) BOTH(9, limit - t > 3)\n"
      "  BOTH(10, ((t + base) ^ 64) < t + base) BOTH(11, (t + base) & 0x160)\n"
      "  BOTH(12, (int)((t + base + blockIdx.x) ^ limit) > (int)(t + base))\n"
      "  BOTH(13, (t + base) - t == base) BOTH(14, (long)(t + base) <= (long)t + limit)\n"
      "}");
  static const uint32_t BASES[] = {0, 1, 37, UINT32_MAX - 50, INT32_MAX - 20, UINT32_MAX};
  enum { WIDTH = 100, HEIGHT = 3, THREADS = WIDTH * HEIGHT };
  for (size_t i = 0; i < 3 * COUNT(BASES); i++) {
    dlgpu_mem out = device_zeros(THREADS * sizeof(int[2]));
    int limit = (int[]){-5, 50, INT32_MAX}[i % 3];
    assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(1, 1, 1, WIDTH, HEIGHT, 1), out, BASES[i / 3],
                           limit));
    const int *got = download(out);
    for (size_t t = 0; t < THREADS; t++)
      assert_int_equal(got[2 * t], got[2 * t + 1]);
  }
}

/* `from` holds 0, 1, 2 and so on, so each read gives its index. */
TEST(an_index_that_wraps_or_flips_bits_finds_its_element) {
  enum { WIDTH = 100, BLOCKS = 3, THREADS = WIDTH * BLOCKS, INDICES = 5, ELEMENTS = 1024 };
  dlgpu_kernel *kernel =
      cuda_kernel("__global__ void k(int *out, const int *from, unsigned back, int mask) {\n"
                  "  unsigned g = blockIdx.x * blockDim.x + threadIdx.x;\n"
                  "  out[g] = from[g ^ 96];\n"
                  "  out[300 + g] = from[(int)g ^ mask];\n"
                  "  out[600 + g] = from[(g - back) % 64];\n"
                  "  out[900 + g] = g >= back ? from[g - back] : -1;\n"
                  "  out[1200 + g] = (from + 512)[(int)(g - back) + 1L];\n"
                  "}");
  int *numbers = host_zeros(ELEMENTS * sizeof(int));
  for (int i = 0; i < ELEMENTS; i++)
    numbers[i] = i;
  dlgpu_mem from = upload(numbers, ELEMENTS * sizeof(int));
  dlgpu_mem out = device_zeros(THREADS * sizeof(int[INDICES]));
  static const int MASKS[] = {0, 1, 12, 64, 0x1a0};
  for (size_t i = 0; i < COUNT(MASKS); i++) {
    int mask = MASKS[i], back = 37 * (int)i;
    assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(BLOCKS, 1, 1, WIDTH, 1, 1), out, from,
                           (unsigned)back, mask));
    const int *got = download(out);
    for (int g = 0; g < THREADS; g++) {
      const int wanted[] = {g ^ 96, g ^ mask, (g - back) & 63, g >= back ? g - back : -1,
                            513 + g - back};
      for (int k = 0; k < INDICES; k++)
        assert_int_equal(got[k * THREADS + g], wanted[k]);
    }
  }
}

/* There are enough blocks for a worker to take many at once, and a row of them is no power of 2. */
static void check_wide_grid(const char *added, int (*wanted)(int x)) {
  enum { COLUMNS = 203, ROWS = 41, WIDTH = 12, HEIGHT = 2 };
  dlgpu_kernel *kernel = cuda_kernel(format("__global__ void k(int *out, int width) {\n"
                                            "  int x = blockIdx.x * blockDim.x + threadIdx.x, y = "
                                            "blockIdx.y * blockDim.y + threadIdx.y;\n"
                                            "  if (x >= width) return;\n"
                                            "  if (y == 3) return;\n"
                                            "  int sum = y;\n"
                                            "  %s;\n"
                                            "  out[y * width + x] += sum;\n"
                                            "}",
                                            added));
  int width = COLUMNS * WIDTH - 5, count = width * ROWS * HEIGHT;
  dlgpu_mem out = device_zeros((size_t)count * sizeof(int));
  assert_ok(
      DLGPU_LAUNCH(stream, kernel, dlgpu_grid(COLUMNS, ROWS, 1, WIDTH, HEIGHT, 1), out, width));
  const int *got = download(out);
  for (int i = 0; i < count; i++)
    assert_int_equal(got[i], i / width == 3 ? 0 : i / width + wanted(i % width));
}

/* Its flags, which come before its name, are then DLG_JOINS_BLOCKS. */
static bool joins_blocks(const char *index) {
  dlgpu_source source = {
      .name = "k.cu",
      .text = format("__global__ void k(int *out, int n) {\n"
                     "  int x = blockIdx.x * blockDim.x + threadIdx.x, y = threadIdx.y;\n"
                     "  if (x > 0 && x < n) out[%s] = 1;\n}",
                     index)};
  dlgpu_binary *code;
  assert_ok(dlgpu_compile(&source, "host", &code));
  bool joins = strstr(dlgpu_binary_data(code, NULL), ", 8, \"k\");");
  dlgpu_binary_destroy(code);
  return joins;
}

TEST(blocks_are_joined_along_rows_but_not_across_them) {
  assert_true(joins_blocks("y * n + x"));
  assert_false(joins_blocks("x * n + y"));
}

static int place_in_grid(int x) {
  return x;
}

static int place_in_block(int x) {
  return x % 12;
}

TEST(blocks_run_as_one_only_if_the_kernel_cannot_tell) {
  check_wide_grid("sum += x", place_in_grid);
  check_wide_grid("sum += threadIdx.x", place_in_block);
  check_wide_grid("sum += x - 12 * blockIdx.x", place_in_block);
  check_wide_grid("sum += x % blockDim.x", place_in_block);
  check_wide_grid("sum += x % (2436 / gridDim.x)", place_in_block);
}

TEST(a_result_is_that_of_the_round_in_which_its_warp_returned) {
  dlgpu_kernel *kernel =
      cuda_kernel("__device__ int f() {\n"
                  "  for (int round = 0;; round += 100)\n"
                  "    if (round >= threadIdx.x / 32 * 100) {\n"
                  "      __syncwarp();\n"
                  "      return round + threadIdx.x;\n"
                  "    }\n}\n"
                  "__global__ void k(int *out) { out[threadIdx.x / 32] = f() - threadIdx.x; }");
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(1, 1, 1, 64, 1, 1), out));
  assert_values(out, int, 0, 100);
}

/* Each thread of three blocks must leave a 1. `zero` is 0, and `scratch` has 4 zeros for each. */
static void check_each_thread(const char *functions, const char *body) {
  enum { BLOCK = 128, THREADS = 3 * BLOCK };
  dlgpu_kernel *kernel =
      cuda_kernel(format("%s\n__global__ void k(int *out, int *scratch, int zero) {\n"
                         "  int t = threadIdx.x, g = blockIdx.x * blockDim.x + t;\n%s\n}",
                         functions, body));
  dlgpu_mem out = device_zeros(THREADS * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(3, 1, 1, BLOCK, 1, 1), out,
                         device_zeros(4 * out.size), 0));
  const int *got = download(out);
  for (size_t i = 0; i < THREADS; i++)
    assert_int_equal(got[i], 1);
}

TEST(a_threads_own_accesses_keep_their_order) {
  check_each_thread("",
                    "int *a = scratch; a[2 * g] = g + 10; a[2 * g + zero] += 5; a[2 * g + 1] = 3;"
                    "__syncthreads(); out[g] = a[2 * g] == g + 15;");
  check_each_thread("", "int2 *a = (int2 *)scratch, *b = a + zero; a[g].x = g; a[g].y = b[g].x + 1;"
                        "__syncthreads(); out[g] = a[g].y == g + 1;");
}

TEST(operands_are_worked_out_in_the_order_of_cpp) {
  check_each_thread("__device__ int next(int &s) { return ++s; }\n"
                    "struct P { int x, y; __device__ P(int a, int b) : x(a), y(b) {} };",
                    "int s = zero, *own = scratch + 4 * g; P p{next(s), next(s)};"
                    "int shifted = next(s) << next(s); s = 0; own[next(s)] = next(s); s /= next(s);"
                    "out[g] = p.x == 1 && shifted == 48 && own[2] == 1 && s == 1;");
}

TEST(a_call_that_no_thread_comes_to_is_not_made) {
  check_each_thread(
      "__device__ int zeros(int m) { int k = 0; while (!(m & 1)) m >>= 1, k++; return k; }",
      "out[g] = 1; if (t >= zero) return; int i = t + zeros(zero); out[i] = 2;");
}

TEST(a_stride_may_cross_more_than_half_of_an_int) {
  check_each_thread("", "int rounds = 0;"
                        "for (int i = -2000000000 + t; i < 1900000000; i += 100000000) rounds++;"
                        "out[g] = rounds == 39;");
}

TEST(each_thread_has_its_own_variables_wherever_they_lie) {
  check_each_thread(
      "struct Huge { int x, more[2000]; };",
      "Huge own; own.x = g + scratch[g]; scratch[g + 1000] = 1; out[g] = own.x == g;");
  check_each_thread("", "__shared__ int *all[128]; int own = g; all[t] = &own;"
                        "__syncthreads(); out[g] = *all[t] == g;");
}

TEST(first_values_outlast_a_barrier) {
  const char *text =
      "kernel void k(global int *out, int n) {\n"
      "  int t = get_local_id(0), few[3] = {t, n}, many[2000] = {n, t}, table[2000] = {4, 5};\n"
      "  table[t] += 10;\n"
      "  barrier(CLK_LOCAL_MEM_FENCE);\n"
      "  out[t] = few[t] + few[t + 1] + many[t] + many[1999 - t] + table[1];\n"
      "}";
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(text, "k"), dlgpu_grid(1, 1, 1, 2, 1, 1), out, 100));
  assert_values(out, int, 205, 116);
}

TEST(a_private_array_may_be_larger_than_a_stack) {
  dlgpu_kernel *kernel =
      cuda_kernel("__global__ void k(int *out, int n) {\n"
                  "  int own[1 << 22];\n"
                  "  for (int i = 0; i < 1 << 22; i++) own[i] = i + threadIdx.x;\n"
                  "  __syncthreads();\n"
                  "  out[threadIdx.x] = own[n];\n}");
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(1, 1, 1, 2, 1, 1), out, 4000000));
  assert_values(out, int, 4000000, 4000001);
}

TEST(as_many_blocks_as_are_promised_can_wait_for_each_other) {
  enum { RESIDENT = 256 };
  dlgpu_kernel *kernel = cuda_kernel("__global__ void k(int *count) {\n"
                                     "  atomicAdd(count, 1);\n"
                                     "  while (atomicAdd(count, 0) < gridDim.x) {}\n"
                                     "  atomicAdd(count + 1, 1);\n}");
  dlgpu_mem count = device_zeros(2 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(RESIDENT, 1, 1, 1, 1, 1), count));
  assert_values(count, int, RESIDENT, RESIDENT);
}

TEST(pointers_may_be_stored_in_memory) {
  dlgpu_kernel *kernel = cuda_kernel(
      "struct Node { Node *next; long x; };\n"
      "__global__ void k(Node *nodes, int *out, int links) {\n"
      "  if (links) nodes[0] = {nodes + 2, 1}, nodes[2] = {nodes + 1, 2}, nodes[1].x = 3;\n"
      "  else for (Node *at = nodes; at; at = at->next) *out = *out * 10 + at->x;\n}");
  dlgpu_mem nodes = device_zeros(48), out = device_zeros(sizeof(int));
  for (int links = 1; links >= 0; links--)
    assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, nodes, out, links));
  assert_values(out, int, 123);
}

/* The values are an NVIDIA H100's. */
TEST(dividing_by_zero_raises_no_signal) {
  dlgpu_kernel *kernel = cuda_kernel(
      "__global__ void k(int *out, int zero, int lowest) {\n"
      "  out[0] = 7 / zero, out[1] = 7 % zero, out[2] = 7u / zero, out[3] = 7u % zero;\n"
      "  out[4] = lowest / (zero - 1), out[5] = lowest % (zero - 1);\n}");
  dlgpu_mem out = device_zeros(6 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, out, 0, INT32_MIN));
  assert_values(out, int, -1, 7, -1, 7, INT32_MIN, 0);
}

CHILD(rounding_upward) {
  dlgpu_kernel *kernel = cuda_kernel("__global__ void k(float *x) { *x += 1; }");
  dlgpu_mem x = upload(&(float){1e-20F}, sizeof(float));
  assert_int_equal(fesetround(FE_UPWARD), 0);
  for (int i = 0; i < 8; i++) {
    dlgpu_stream *fresh = new_stream(context);
    assert_ok(dlgpu_memcpy_htod(fresh, x, &(float){1e-20F}, sizeof(float)));
    assert_ok(DLGPU_LAUNCH(fresh, kernel, ONE_THREAD, x));
    assert_ok(dlgpu_stream_synchronize(fresh));
    assert_values(x, float, 1);
  }
  assert_int_equal(fegetround(), FE_UPWARD);
}

TEST(the_programs_way_of_rounding_is_not_the_kernels) {
  run_child("kernels/rounding_upward", NULL);
}

/* ---- The functions that we write ourselves, so that they become vectors ---- */

static double error_in_ulps(float got, double exact) {
  if (isnan(exact) || isinf((float)exact))
    return isnan(exact) ? !isnan(got) * 1e9 : (got != (float)exact) * 1e9;
  double ulp = ldexp(1, (int)fmax(logb(exact), -126) - 23);
  return isnan(got) ? 1e9 : fabs(got - exact) / ulp;
}

/* The bounds are those that CUDA documents. */
TEST(math_functions_are_as_exact_as_cudas) {
  enum { SAMPLES = 1 << 20, STEP = 4093 };
  static const struct {
    double (*exact)(double), most_ulps;
  } FUNCTIONS[] = {{exp, 2}, {exp2, 2}, {tanh, 2}, {log, 1}};
  dlgpu_kernel *kernel = cuda_kernel("__global__ void k(const float *in, float4 *out) {\n"
                                     "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                     "  float x = in[i];\n"
                                     "  out[i] = {expf(x), exp2f(x), tanhf(x), logf(x)};\n}");
  float *inputs = host_zeros(SAMPLES * sizeof *inputs);
  for (uint32_t i = 0; i < SAMPLES; i++)
    memcpy(&inputs[i], &(uint32_t){i * STEP}, sizeof *inputs);
  memcpy(inputs + 1, (float[]){-0.0F, 1, INFINITY, -INFINITY, NAN}, 5 * sizeof *inputs);
  dlgpu_mem out = device_zeros(SAMPLES * COUNT(FUNCTIONS) * sizeof(float));
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_exactly(SAMPLES, 1, 1),
                         upload(inputs, SAMPLES * sizeof *inputs), out));
  const float *got = download(out);
  for (size_t i = 0; i < SAMPLES; i++)
    for (size_t f = 0; f < COUNT(FUNCTIONS); f++, got++)
      if (error_in_ulps(*got, FUNCTIONS[f].exact(inputs[i])) > FUNCTIONS[f].most_ulps)
        fail_msg("function %zu gives %a for %a", f, *got, inputs[i]);
}

TEST(recursion_goes_deep_and_ends_before_the_stack_does) {
  dlgpu_context *own = new_context();
  dlgpu_stream *on = dlgpu_context_stream(own);
  const char *text = "__device__ int depth(int n, int *seen) {\n"
                     "  int room[1500];\n"
                     "  room[*seen] = n;\n"
                     "  return n ? depth(n - 1, seen) + (room[*seen] == n) : 0;\n"
                     "}\n"
                     "__global__ void k(int *p, int n) { p[1] = depth(n, p); }";
  dlgpu_kernel *kernel =
      kernel_of(build_in(own, (dlgpu_source){.name = "k.cu", .text = text}), "k");
  dlgpu_mem mem = allocate(own, 2 * sizeof(int));
  int got[2];
  assert_ok(dlgpu_memset(on, mem, 0, sizeof got));
  assert_ok(DLGPU_LAUNCH(on, kernel, ONE_THREAD, mem, 100));
  assert_ok(dlgpu_memcpy_dtoh(on, got, mem, sizeof got));
  assert_int_equal(got[1], 100);
  assert_ok(DLGPU_LAUNCH(on, kernel, ONE_THREAD, mem, -1));
  assert_fails(dlgpu_stream_synchronize(on), DLGPU_ERR_DEVICE_LOST,
               "k.cu:4: the recursion is too deep");
}

TEST(recursion_that_waits_or_is_too_large_is_refused) {
  static const char *const CASES[][2] = {{"__syncthreads();", "waiting for other threads"},
                                         {"int room[20000]; room[n] = n;", "64 KiB"}};
  for (size_t i = 0; i < COUNT(CASES); i++) {
    char *text = format("__device__ void f(int n) { %s if (n) f(n - 1); }\n"
                        "__global__ void k(int n) { f(n); }",
                        CASES[i][0]);
    assert_fails(try_build((dlgpu_source){.name = "k.cu", .text = text}), DLGPU_ERR_UNSUPPORTED,
                 CASES[i][1]);
  }
}

TEST(inline_assembly_in_opencl_c_refuses_only_its_kernel) {
  const char *text = "kernel void uses(global int *p) { asm(\"\" : \"+r\"(*p)); }\n" ANSWER_IS("3");
  dlgpu_source source = {.name = "k.cl", .text = text};
  dlgpu_kernel *kernel;
  assert_fails(dlgpu_kernel_create(build(source), "uses", &kernel), DLGPU_ERR_UNSUPPORTED,
               "k.cl:1: inline assembly");
  assert_int_equal(answer_of(source), 3);
}

TEST(threads_have_a_heap_and_a_clock) {
  check_each_thread(
      "#include <cstdlib>\n#include <ctime>",
      "long long start = clock64(); int *own = (int *)std::malloc(4 * (t + 1));"
      "own[t] = g; __syncthreads(); clock_t first = clock();"
      "while (clock64() == start || std::clock() == first) {}"
      "out[g] = own[t + zero] == g && (size_t)own % 16 == 0; free(own); free(nullptr);");
}
