/* CUDA C++ rounds, prints and approximates as CUDA documents it, on every device. */
#include "fixtures.h"
#include "host.h"

#include <math.h>

enum { SAMPLES = 1024 };

static void skip_without_doubles(void) {
  skip_unless(device->has_fp64, "a device with doubles");
}

/* Runs `out[i] = expression` for each of the inputs, which it sees as x. */
static void *mapped(const char *from, const char *to, const char *expression, const void *inputs,
                    size_t input_size, const char *option) {
  dlgpu_source source = {.name = "numbers.cu",
                         .text =
                             format("%s__global__ void map(%s *out, const %s *in) {\n"
                                    "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                    "  %s x = in[i];\n  out[i] = %s;\n}",
                                    strstr(expression, "half") ? "#include <cuda_fp16.h>\n" : "",
                                    to, from, from, expression),
                         .options = LIST(option)};
  dlgpu_mem out = device_zeros(SAMPLES * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "map"),
                         dlgpu_grid(SAMPLES / 32, 1, 1, 32, 1, 1), out,
                         upload(inputs, SAMPLES * input_size)));
  return download(out);
}

static double half_value(int bits) {
  return bits < 1024 ? ldexp(bits, -24) : ldexp(1024 + bits % 1024, bits / 1024 - 25);
}

TEST(a_double_is_rounded_once_to_half) {
  skip_without_doubles();
  double inputs[SAMPLES];
  int wanted[SAMPLES];
  /* Just below, on and just above the points halfway between halves, up to the one to infinity. */
  for (int i = 0; i < SAMPLES; i++) {
    int below = 0x7bff - i / 6 * 185, side = i % 3 - 1, is_negative = i % 6 > 2;
    double halfway = (half_value(below) + half_value(below + 1)) / 2;
    inputs[i] = halfway * (1 + side * 0x1p-40) * (is_negative ? -1 : 1);
    wanted[i] = (below + (side ? side > 0 : below & 1)) | is_negative << 15;
  }
  for (const char *const *way = LIST("__half(x)", "__double2half(x)"); *way; way++)
    assert_memory_equal(
        mapped("double", "int", format("__half_as_ushort(%s)", *way), inputs, sizeof *inputs, NULL),
        wanted, sizeof wanted);
}

TEST(constants_and_integers_are_rounded_once_to_half) {
  long long inputs[SAMPLES] = {2049, 2051, 65519, 65520, 1LL << 40, -2051};
  const int *got = mapped("long long", "int",
                          "__half_as_ushort(i < 6 ? __half(x) : __half(1.00048828125 + 1e-12))",
                          inputs, sizeof *inputs, NULL);
  const int wanted[] = {0x6800, 0x6802, 0x7bff, 0x7c00, 0x7c00, 0xe802, 0x3c01};
  assert_memory_equal(got, wanted, sizeof wanted);
}

TEST(frsqrt_rn_is_correctly_rounded) {
  float inputs[SAMPLES] = {1, 4, 0x1.fffffep1F, 0x1p-126F, 0x1.fffffep127F, 0, INFINITY};
  uint32_t state = 1;
  for (size_t i = 7; i < SAMPLES; i++)
    inputs[i] = ldexpf(1 + (float)(next_random(&state) % (1 << 23)) * 0x1p-23F, (int)i % 200 - 100);
  const float *got = mapped("float", "float", "__frsqrt_rn(x)", inputs, sizeof *inputs, NULL);
  for (size_t i = 0; i < SAMPLES; i++)
    if (got[i] != (float)(1 / sqrtl(inputs[i]))) fail_msg("%a gives %a", inputs[i], got[i]);
}

static double three_over(double x) {
  return 3 / x;
}

static double ten_to(double x) {
  return pow(10, x);
}

/* CUDA's bound is so many ulp, with more for each unit of |x|, or else an absolute error. */
typedef struct bound {
  const char *fast, *usual;
  double (*exact)(double);
  double first, last, ulp, ulp_per_unit, absolute;
} bound;

static void check_bound(const bound *b, const char *expression, const char *option) {
  float inputs[SAMPLES];
  for (size_t i = 0; i < SAMPLES; i++)
    inputs[i] = (float)(b->first + (b->last - b->first) * (double)i / SAMPLES);
  const float *got = mapped("float", "float", expression, inputs, sizeof *inputs, option);
  for (size_t i = 0; i < SAMPLES; i++) {
    double exact = b->exact(inputs[i]);
    /* The ulp are counted from the correctly rounded result. */
    double ulp = b->ulp + floor(b->ulp_per_unit * fabsf(inputs[i])) + 0.5;
    if (!(fabs(got[i] - exact) <= (b->ulp > 0 ? ldexp(ulp, ilogb(exact) - 23) : b->absolute)))
      fail_msg("%s of %a is %a, and not %a", expression, inputs[i], got[i], exact);
  }
}

static const bound BOUNDS[] = {{"__expf(x)", "expf(x)", exp, -10, 10, 2, 1.173, 0},
                               {"__exp10f(x)", "exp10f(x)", ten_to, -5, 5, 2, 2.97, 0},
                               {"__fdividef(3, x)", "3 / x", three_over, 0.01, 100, 2, 0, 0},
                               {"__sinf(x)", "sinf(x)", sin, -3.14, 3.14, 0, 0, 3.6e-7},
                               {"__cosf(x)", "cosf(x)", cos, -3.14, 3.14, 0, 0, 4.2e-7},
                               {"__logf(x)", "logf(x)", log, 0.5, 2, 0, 0, 3.6e-7},
                               {"__log2f(x)", "log2f(x)", log2, 0.5, 2, 0, 0, 2.4e-7},
                               {"__log10f(x)", "log10f(x)", log10, 3, 1000, 3, 0, 0}};

TEST(fast_intrinsics_keep_cudas_bounds) {
  for (size_t i = 0; i < COUNT(BOUNDS); i++)
    check_bound(&BOUNDS[i], BOUNDS[i].fast, NULL);
}

TEST(fast_math_keeps_them_too) {
  for (size_t i = 0; i < COUNT(BOUNDS); i++)
    check_bound(&BOUNDS[i], BOUNDS[i].usual, "--fast-math");
}

static void print(const char *arguments) {
  const char *text = format("#include <inttypes.h>\n__global__ void answer(int *out) {\n"
                            "  int n = *out;\n  printf(%s);\n}",
                            arguments);
  assert_int_equal(answer_of((dlgpu_source){.name = "print.cu", .text = text}), 0);
}

static void assert_prints(const char *name, const char *text) {
#ifdef _WIN32
  skip_unless(false, "a driver that prints through this program's C library");
#endif
  child started = start_child(name, NULL);
  finish_child(started);
  assert_contains(read_file(started.output, NULL), text);
}

CHILD(print_doubles) {
  print("\"<%lf %f %le %.17g %.17lg>\\n\", n + 16777217.0, n + 16777217.0, 1e300, 0.1, 0.1");
}

TEST(printf_keeps_a_doubles_digits) {
  skip_without_doubles();
  assert_prints("numbers/print_doubles", "<16777217.000000 16777217.000000 1.000000e+300 "
                                         "0.10000000000000001 0.10000000000000001>");
}

CHILD(print_others) {
  print("\"<%hd %hu %lld %\" PRIu64 \" %llx %c %lf %.10f>\\n\", n - 2, n + 65535, n - (1LL << 40), "
        "UINT64_MAX, 1ULL << 63, n + 'a', n + 1.5f, n + 0.1f");
}

TEST(printf_reads_cs_lengths) {
  assert_prints("numbers/print_others", "<-2 65535 -1099511627776 18446744073709551615 "
                                        "8000000000000000 a 1.500000 0.1000000015>");
}

CHILD(print_what_cuda_cannot) {
  print(
      "\"<%zu %hhu %hhd %hd %*d %.*f>\\n\", sizeof n, n + 257, n + 255, n + 65537, 4, n, 2, 0.5f");
}

TEST(printf_takes_more_of_c_when_translated) {
  skip_unless(!on_cuda(), "OpenCL, since CUDA's printf knows fewer forms");
  assert_prints("numbers/print_what_cuda_cannot", "<4 1 -1 1    0 0.50>");
}
