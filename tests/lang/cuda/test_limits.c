/* Whatever the input, and however little memory there is, the translator returns. */
#include "cuda.h"

#include <limits.h>

/* Touches most of the translator. */
static const char SAMPLE[] =
    "#include <cmath>\nnamespace cg = cooperative_groups; enum E { A, B = 2 };\n"
    "__constant__ float table[20] = {1, 2}; texture<float> lost;\n"
    "template <class T, int N = 2> struct S { T a[N]; __device__ S(T x) : a{x} {}\n"
    "  __device__ T &operator[](int i) { return a[i]; } };\n"
    "constexpr int twice(int x) { return 2 * x; }\n"
    "__global__ void refused() { tex1D(lost, 0); }\n"
    "template <class T> __global__ void k(T *p, int n) { extern __shared__ volatile int s[];\n"
    "  S<T, twice(B)> v(table[n]); if (threadIdx.x > n) return;\n"
    "  for (auto x : v.a) switch (n) { case A: cg::this_thread_block().sync(); default: s[n]++; }\n"
    "  [&](auto... by) { auto [a, b] = make_int2(by...); n += (a + ... + by); }(1, n);\n"
    "  printf(\"%f\", atomicAdd(p, __shfl_sync(~0u, v[1], n << n))); }\n";

static dlgpu_status translate_into(dlg_arena *results, const char *text,
                                   const char *const *instances) {
  dlg_lang_input input = cuda_input(text);
  return dlg_cuda_to_opencl(results, &input, instances, NULL, true, &(dlg_translation){0});
}

static dlgpu_status translate_alone(dlg_arena *results, const char *text) {
  return translate_into(results, text, NULL);
}

static dlgpu_status translate_sample(dlg_arena *results, const char *text) {
  return translate_into(results, text, LIST("k<float>"));
}

#define OPEN "__global__ void k(int x) { "

TEST(nesting_has_a_limit_well_above_real_use) {
  static const char *const cases[][5] = {
      {(OPEN "x = "), "(", "x", ")", "; }"},
      {(OPEN "x = "), "abs(", "x", ")", "; }"},
      {(OPEN "x = "), "- ", "x", "", "; }"},
      {(OPEN "x = "), "(long)", "x", "", "; }"},
      {(OPEN "x = "), "x ? 1 : ", "1", "", "; }"},
      {(OPEN "x = "), "sizeof ", "x", "", "; }"},
      {(OPEN "x = "), "[&] { return ", "x", "; }()", "; }"},
      {OPEN, "x = ", "1", "", "; }"},
      {OPEN, "{", "", "}", "}"},
      {OPEN, "while (threadIdx.x) ", "__syncthreads();", "", "}"},
      {(OPEN "int "), "*", "p", "", "; }"},
      {(OPEN "int a"), "[1]", "", "", "; }"},
      {("template <class T> struct S { T t; };" OPEN), "S<", "int", ">", " s; }"},
      {"", "struct { ", "int a;", "} s;", ""},
      {"", "namespace n {", "", "}", ""}};
  for (size_t i = 0; i < DLG_COUNT(cases); i++) {
    assert_failure(on_small_stack(translate_alone, nested(cases[i], 5000)), DLGPU_ERR_LIMIT,
                   "limit");
    on_small_stack(translate_alone, nested(cases[i], 250));
    assert_int_equal(on_small_stack(translate_alone, nested(cases[i], 60)), DLGPU_OK);
  }
}

TEST(chains_have_a_higher_limit) {
  static const char *const cases[][5] = {
      {(OPEN "x = __syncthreads_or(x)"), " + x", "", "", "; }"},
      {OPEN, "if (threadIdx.x) ; else ", "__syncthreads();", "", "}"}};
  for (size_t i = 0; i < DLG_COUNT(cases); i++) {
    assert_failure(on_small_stack(translate_alone, nested(cases[i], 5000)), DLGPU_ERR_LIMIT,
                   "limit");
    assert_int_equal(on_small_stack(translate_alone, nested(cases[i], i ? 300 : 1000)), DLGPU_OK);
  }
}

TEST(endless_templates_and_constants_end) {
  static pair cases[] = {
      {"template <int N> struct S { enum { v = S<N + 1>::v }; };" OPEN "x = S<0>::v; }", "nesting"},
      {"template <int N> __device__ void g() { g<N + 1>(); }" OPEN "g<0>(); }", "nesting"},
      {"template <int N> __device__ auto g() { return g<N + 1>(); }" OPEN "g<0>(); }", "nesting"},
      {"template <class... T> __device__ auto g(T... t) { return g(t..., t...); }" OPEN "g(1); }",
       "steps"},
      {"template <class... T> struct S : S<int, T...> {};" OPEN "S<> s; }", "nesting"},
      {"template <int N> __device__ void g(int *p) { g<N - 1>(p); g<N - 1>(p); }"
       "template <> __device__ void g<0>(int *) {}" OPEN "g<60>(&x); }",
       "steps"}};
  for (size_t i = 0; i < DLG_COUNT(cases); i++)
    assert_failure(on_small_stack(translate_alone, cases[i][0]), DLGPU_ERR_LIMIT, cases[i][1]);
  assert_contains(refusal_of("constexpr int g() { for (;;) {} }" OPEN "int a[g()]; }"),
                  "this much work");
  assert_contains(refusal_of("constexpr int g(int x) { return g(x); }" OPEN "int a[g(1)]; }"),
                  "this much work");
}

/* If every two of them were compared, this would run out of steps. */
TEST(many_accesses_to_one_array_cost_no_more_than_their_number) {
  dlg_arena texts = {0};
  dlg_text text = {0};
  dlg_text_add(&text, "__global__ void k(int *in, int n) { __shared__ int s[99];");
  for (int i = 0; i < 2000; i++)
    dlg_text_format(&text, "for (int j = threadIdx.x; j < n; j += 32) s[j] += in[j + %d];", i);
  dlg_text_add(&text, "}");
  assert_int_equal(translate_alone(&texts, dlg_text_finish(&text, &texts)), DLGPU_OK);
  dlg_arena_release(&texts);
}

TEST(a_program_with_a_byte_missing_is_an_error_at_worst) {
  for (size_t gap = 0; gap < strlen(SAMPLE); gap += 3) {
    dlg_arena results = {0};
    dlgpu_status status = translate_sample(
        &results, dlg_arena_format(&results, "%.*s%s", (int)gap, SAMPLE, SAMPLE + gap + 1));
    dlg_arena_release(&results);
    assert_true(status == DLGPU_OK || status == DLGPU_ERR_COMPILE);
  }
}

TEST(every_failed_allocation_is_reported) {
  /* Each of the last hundred, and a sample of the rest. */
  dlg_arena results = {0};
  allocations_until_failure = LONG_MAX;
  assert_int_equal(translate_sample(&results, SAMPLE), DLGPU_OK);
  long count = LONG_MAX - allocations_until_failure;
  for (long nth = count; nth > 0; nth -= count - nth < 100 ? 1 : count / 200 + 1) {
    dlg_arena_release(&results);
    allocations_until_failure = nth;
    assert_int_equal(translate_sample(&results, SAMPLE), DLGPU_ERR_OUT_OF_MEMORY);
  }
  dlg_arena_release(&results);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nesting_has_a_limit_well_above_real_use),
      cmocka_unit_test(chains_have_a_higher_limit),
      cmocka_unit_test(endless_templates_and_constants_end),
      cmocka_unit_test(many_accesses_to_one_array_cost_no_more_than_their_number),
      cmocka_unit_test(a_program_with_a_byte_missing_is_an_error_at_worst),
      cmocka_unit_test(every_failed_allocation_is_reported)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
