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
  assert_invalid(launch(EVERY_TYPE, stream, shared_kernel(KERNELS, "none"), NO_MEMORY, NULL), "17");
}

TEST(in_c) {
  check_launcher(launch_case_on);
}

TEST(in_cpp) {
  check_launcher(launch_from_cpp);
}
