/* DLGPU_LAUNCH, in C and in C++. */
#include "fixtures.h"
#include "launch_cases.h"

static const char KERNELS[] =
    "#define FIVE(f, x) f(x##0) f(x##1) f(x##2) f(x##3) f(x##4)\n"
    "#define FIFTEEN(f, x) FIVE(f, x##0) FIVE(f, x##1) FIVE(f, x##2)\n"
    "#define INT(name) , int name\n"
    "#define FLOAT(name) , float name\n"
    "#define STORE(name) *out++ = name;\n"
    "kernel void none(void) {}\n"
    "kernel void most(global int *out FIFTEEN(INT, a) FIFTEEN(INT, b), int last) {\n"
    "  FIFTEEN(STORE, a) FIFTEEN(STORE, b) STORE(last)\n"
    "}\n"
    "kernel void nulls(global int *out, global int *a, global float *b) {\n"
    "  out[0] = 7, out[1] = !a, out[2] = !b;\n"
    "}\n"
    "typedef float real;\n"
    "typedef struct { int id; } item;\n"
    "kernel void typed(global const real *a, global uint4 *b, global char *c, global half *d,\n"
    "                  global item *e) {}\n"
    "kernel void types(global float *out FIFTEEN(FLOAT, a), int last) {\n"
    "  FIFTEEN(STORE, a) STORE(last)\n"
    "}\n";

typedef dlgpu_status launcher(launch_case, dlgpu_stream *, dlgpu_kernel *, dlgpu_mem, int *);

static dlgpu_mem run_case(launcher *launch, launch_case which, const char *name, int operands) {
  int evaluations[MOST_EVALUATIONS] = {0};
  dlgpu_mem out = device_zeros(31 * sizeof(int));
  assert_ok(launch(which, stream, shared_kernel(KERNELS, name), out, evaluations));
  for (int i = 0; i < operands; i++)
    assert_int_equal(evaluations[i], 1);
  return out;
}

static void check_launcher(launcher *launch) {
  run_case(launch, NO_ARGUMENTS, "none", 3);
  const int *numbers = download(run_case(launch, MOST_ARGUMENTS, "most", MOST_EVALUATIONS));
  for (int i = 0; i < 31; i++)
    assert_int_equal(numbers[i], i + 1);
  assert_values(run_case(launch, EVERY_TYPE, "types", 0), float, 1, 2, -3, 204, -5, 60006, -7, 8,
                -9, 10, -11, 12, 13.5F, 14.25F, EVERY_TYPE, 16);
  assert_values(run_case(launch, POINTERS, "nulls", 0), int, 7, 1, 1);
  assert_invalid(launch(EVERY_TYPE, stream, shared_kernel(KERNELS, "none"), NO_MEMORY, NULL), "17");
}

TEST(in_c) {
  check_launcher(launch_case_on);
}

TEST(in_cpp) {
  check_launcher(launch_from_cpp);
}

/* Each parameter takes the first of its types, and not the second. The last takes any real one. */
static void check_elements(dlgpu_kernel *kernel) {
  static const dlgpu_type RIGHT[] = {DLGPU_F32, DLGPU_U32, DLGPU_U8, DLGPU_F16, DLGPU_F64};
  static const dlgpu_type WRONG[] = {DLGPU_F64, DLGPU_I32, DLGPU_U16, DLGPU_BF16, (dlgpu_type)99};
  dlgpu_array a[COUNT(RIGHT)];
  dlgpu_mem mem = device_zeros(64);
  for (size_t wrong = 0; wrong <= COUNT(RIGHT); wrong++) {
    for (size_t i = 0; i < COUNT(RIGHT); i++)
      a[i] = (dlgpu_array){mem, i == wrong ? WRONG[i] : RIGHT[i], 8};
    dlgpu_status status = DLGPU_LAUNCH(stream, kernel, ONE_THREAD, a[0], a[1], a[2], a[3], a[4]);
    if (wrong < COUNT(RIGHT))
      assert_invalid(status, format("parameter %zu", wrong));
    else
      assert_ok(status);
    if (!wrong) assert_contains(dlgpu_last_error(), "float*, given an array of float64");
  }
  assert_invalid(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, 0L, mem, mem, mem, mem), "integer 0");
}

TEST(an_arrays_type_is_held_against_opencl_c) {
  check_elements(shared_kernel(KERNELS, "typed"));
}

TEST(an_arrays_type_is_held_against_cuda) {
  static const char TYPED[] =
      "#include <cuda_fp16.h>\n"
      "typedef float real;\n"
      "struct item { int id; };\n"
      "__global__ void typed(const real *a, uint4 *b, char *c, __half *d, item *e) {}\n";
  check_elements(shared_kernel(TYPED, "typed"));
}
