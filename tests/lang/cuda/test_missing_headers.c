/* A header that is not found is passed over only where no kernel can depend on it. */
#include "cuda.h"

#define GONE "#include <gone.h>\n"
#define USES(expression) "\n" KERNEL("*o = " expression ";")

static void assert_blame_the_header(const char *const *sources, const char *header) {
  for (; *sources; sources++) {
    dlgpu_status status = translate(*sources, NULL, &(dlg_translation){0});
    if (status != DLGPU_ERR_COMPILE || !strstr(dlg_cause(), header))
      fail_msg("%s\ngives %s", *sources, status == DLGPU_OK ? "no error" : dlg_cause());
  }
}

static void assert_all_translate(const char *const *sources) {
  for (; *sources; sources++)
    assert_contains(text_of(*sources), "*o_ = 7;");
}

TEST(a_condition_in_device_code_is_an_error) {
  assert_blame_the_header(
      LIST(GONE KERNEL("\n#if A\n*o = 1;\n#else\n*o = 2;\n#endif\n"),
           GONE KERNEL("\n#ifdef A\n*o = 1;\n#endif\n"),
           GONE KERNEL("\n#if 0\n#elif defined(A) || 0\n*o = 1;\n#endif\n*o += 1;"),
           GONE "#define B A\n" KERNEL("\n#if B > 1\n*o = 1;\n#endif\n"),
           GONE "__device__ int g() { return 1\n#if A\n+ 1\n#endif\n; }" USES("g()"),
           GONE "template <class T> __device__ int g() {\n#ifndef A\nreturn 1;\n#endif\n}" USES(
               "g<int>()")),
      "<gone.h>");
}

TEST(so_is_a_macro_that_such_a_condition_decides) {
  assert_blame_the_header(
      LIST(GONE "#ifndef N\n#define N 4\n#endif" USES("N"),
           GONE "#if !defined(N)\n#define N 1\n#endif" USES("N"),
           GONE "#ifdef A\n#define N 1\n#else\n#define N 2\n#endif\n#define M N" USES("M"),
           GONE "#define N 1\n#if A\n#undef N\n#define N 2\n#endif" USES("N"),
           GONE "#if A\n#define B\n#endif\n" KERNEL("\n#ifdef B\n*o = 1;\n#endif\n"),
           GONE "#if A\n#define float double\n#endif" USES("sizeof(float)"),
           GONE "#if A\n#define MORE + 1\n#else\n#define MORE\n#endif" USES("1 MORE"),
           GONE "#ifndef N\n#define N 4\n#endif\n#define MAKE(n) typedef int A; const int b = n;\n"
                "MAKE(N)" USES("b")),
      "<gone.h>");
}

TEST(so_is_a_declaration_that_it_decides) {
  assert_blame_the_header(
      LIST(GONE "#if A\ntypedef double R;\n#else\ntypedef float R;\n#endif" USES("sizeof(R)"),
           GONE "struct S { int a;\n#if A\nint b;\n#endif\n};" USES("sizeof(S)"),
           GONE "struct S {\n#if A\nint b;\n#endif\nvoid host(); int a; };" USES("sizeof(S)"),
           GONE "#ifndef HAS_R\ntypedef float R;\n#define HAS_R\n#endif" USES("sizeof(R)"),
           GONE "enum { X,\n#if A\nY,\n#endif\nZ };" USES("Z"),
           GONE "#if A\n#pragma pack(1)\n#endif\nstruct S { char c; int i; };" USES("sizeof(S)"),
           GONE "__device__ int g(long) { return 1; }\n"
                "#if A\n__device__ int g(int) { return 2; }\n#endif" USES("g(1)"),
           GONE "template <class T> __device__ int g(T) { return 1; }\n"
                "#ifndef A\n__device__ int g(int) { return 2; }\n#endif" USES("g(1)"),
           GONE "template <class T> struct S { static const int v = 1; };\n#if A\n"
                "template <> struct S<int> { static const int v = 2; };\n#endif" USES("S<int>::v")),
      "<gone.h>");
}

#define CLASS "template <class T> struct S { __device__ static int g() { return 1; } };\n"
#define FUNCTION "template <class T> __device__ int g(T) { return 1; }\n"

TEST(a_type_from_it_may_be_any_type) {
  assert_blame_the_header(
      LIST(GONE CLASS "template <> struct S<real> {};" USES("S<int>::g()"),
           GONE CLASS "typedef real R; template <> struct S<R> {};" USES("S<int>::g()"),
           GONE CLASS "template <> __device__ int S<real>::g() { return 2; }" USES("S<int>::g()"),
           GONE FUNCTION "template <> __device__ int g<real>(real) { return 2; }" USES("g(1)"),
           GONE FUNCTION "template <> __device__ int g(real) { return 2; }" USES("g(1)"),
           GONE FUNCTION "__device__ int g(real) { return 2; }" USES("g(1)")),
      "<gone.h>");
}

TEST(a_macro_from_it_may_make_a_device_function) {
  assert_blame_the_header(
      LIST(GONE FUNCTION "DEVICE int g(int) { return 2; }" USES("g(1)"),
           GONE FUNCTION
           "#ifndef DEVICE\n#define DEVICE\n#endif\nDEVICE int g(int) { return 2; }" USES("g(1)"),
           GONE "struct S { int x; DEVICE S() : x(1) {} };\n" KERNEL("S s; *o = s.x;")),
      "<gone.h>");
}

TEST(it_may_be_a_part_of_device_code) {
  assert_blame_the_header(LIST(KERNEL("\n" GONE), "enum {\n" GONE "COUNT };" USES("COUNT"),
                               "struct S { int a;\n" GONE "};" USES("sizeof(S)")),
                          "<gone.h> was not found");
}

TEST(a_well_known_header_casts_doubt_only_on_its_own_macros) {
  assert_blame_the_header(LIST("#include <mpi.h>\n" KERNEL("\n#if MPI_VERSION\n*o = 1;\n#endif\n")),
                          "<mpi.h>");
  assert_all_translate(LIST(
      "#include <mpi.h>\n#include <omp.h>\n#include <sys/time.h>\n#include <helper_cuda.h>\n"
      "#include <cuda_runtime.h>\n#include <iostream>\n#include <complex>\n#include \"pthread.h\"\n"
      "#ifndef N\n#define N 7\n#endif\n" KERNEL("*o = N;\n#ifdef DEBUG\n*o = 1;\n#endif\n")));
}

TEST(what_cannot_depend_on_it_translates) {
  assert_all_translate(LIST(
      "#ifndef N\n#define N 7\n#endif\n" GONE USES("N"),
      GONE "#ifndef GUARD_H\n#define GUARD_H\n#define N 7\n#endif\n"
           "#ifndef GUARD_H\n#define GUARD_H\n#define N 8\n#endif" USES("N"),
      GONE "#ifndef GUARD_H\n#define GUARD_H 1\nconst int seven = 7;\n#endif" USES("seven"),
      GONE
      "#if defined _WIN32 || __CUDA_ARCH__ < 300 || !defined M_PI\n#else\n#define N 7\n#endif" USES(
          "N"),
      GONE "#undef A\n#if A\n#else\n#define N 7\n#endif" USES("N"),
      GONE "#ifndef N\n#define N 4\n#endif\n#undef N\n#define N 7" USES("N"),
      GONE "#ifdef A\nvoid log(const char *);\n#endif" USES("7"),
      GONE
      "int main() {\n#ifdef A\ng(1);\n#endif\n}\nconstexpr int g(int) { return 7; }" USES("g(1)"),
      GONE
      "struct S { static const int v = 7; void host() {\n#if A\ng();\n#endif\n} };" USES("S::v"),
      GONE
      "#if 0\n#if A\n#endif\n#endif\n#if !__has_include(<gone.h>)\n#define N 7\n#endif" USES("N"),
      "#if !__has_include(<gone.h>) && !A\n#define N 7\n#endif" USES("N"),
      GONE "constexpr int g(int) { return 7; } __device__ int g(real);" USES("g(1)")));
}

TEST(it_costs_only_the_kernels_that_depend_on_it) {
  dlg_translation out;
  const char *source = GONE "#ifndef N\n#define N 4\n#endif\n"
                            "__global__ void unsure(int *o) { *o = N; }" USES("7");
  assert_int_equal(translate(source, NULL, &out), DLGPU_OK);
  assert_contains(out.kernels[0].refusal, "test.cu:2: error: device code depends on the macro 'N'");
  assert_null(out.kernels[1].refusal);
}

TEST(an_option_settles_the_macro) {
  dlg_translation out;
  dlg_lang_input input = cuda_input(GONE "#if A || B\n#else\n#define N 7\n#endif" USES("N"));
  input.options = LIST("-DA=0", "-UB");
  assert_int_equal(dlg_cuda_to_opencl(&arena, &input, NULL, NULL, false, &out), DLGPU_OK);
  assert_contains(out.text, "*o_ = 7;");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_condition_in_device_code_is_an_error),
      cmocka_unit_test(so_is_a_macro_that_such_a_condition_decides),
      cmocka_unit_test(so_is_a_declaration_that_it_decides),
      cmocka_unit_test(a_type_from_it_may_be_any_type),
      cmocka_unit_test(a_macro_from_it_may_make_a_device_function),
      cmocka_unit_test(it_may_be_a_part_of_device_code),
      cmocka_unit_test(a_well_known_header_casts_doubt_only_on_its_own_macros),
      cmocka_unit_test(what_cannot_depend_on_it_translates),
      cmocka_unit_test(it_costs_only_the_kernels_that_depend_on_it),
      cmocka_unit_test(an_option_settles_the_macro)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
