/* Instances of templates, and the copies of functions. */
#include "cuda.h"

static const char SCALE[] =
    "namespace blas { template <class T, int N = 2> __global__ void scale(T *x) { *x *= N; } }";

TEST(each_instance_is_a_kernel_under_the_name_that_was_given) {
  dlg_translation out;
  assert_int_equal(translate(SCALE, LIST("blas::scale<float>", "&blas::scale< int, 1+2 >"), &out),
                   DLGPU_OK);
  assert_int_equal(out.kernel_count, 2);
  assert_string_equal(out.kernels[1].name, "&blas::scale< int, 1+2 >");
  assert_string_not_equal(out.kernels[0].entry, out.kernels[1].entry);
  assert_contains(out.text, "(__global float *x_) { *x_ *= (float)2; }");
  assert_contains(out.text, "(__global int *x_) { *x_ *= 3; }");
}

TEST(an_instance_of_nothing_is_an_error) {
  static const char *const wrong[] = {"scale<float>", "blas::scale", "blas::scale<1>",
                                      "blas::scale<int> x", "("};
  for (size_t i = 0; i < DLG_COUNT(wrong); i++)
    assert_failure(translate(SCALE, LIST(wrong[i]), &(dlg_translation){0}), DLGPU_ERR_COMPILE,
                   "<instances>");
}

#define DEFAULTED                                                                                 \
  "template <int A, int B = 2> constexpr int g() { return 1; } template <> constexpr int g<1>() " \
  "{ return 2; }"
#define MEMBERS                                                                                  \
  "template <class T> struct S { static const int x = 1; template <int N> static constexpr int " \
  "g() { return 1; } };"
#define UNREADABLE                                                             \
  "template <class T> constexpr int g(T) { return 1; } template <> constexpr " \
  "std::gone<int>::type g<int>(int) { return 2; }"

TEST(a_specialisation_is_for_its_own_arguments_and_is_never_dropped) {
  static pair texts[] = {
      {DEFAULTED KERNEL("*o = 10 * g<1, 2>() + g<1, 3>();"), "= 21;"},
      {MEMBERS "template <> template <> constexpr int S<int>::g<2>() { return 2; }" KERNEL(
           "*o = 100 * S<int>::g<2>() + 10 * S<int>::g<3>() + S<char>::g<2>();"),
       "= 211;"},
      {MEMBERS "template <> template <int N> constexpr int S<int>::g() { return N; }" KERNEL(
           "*o = 10 * S<int>::g<3>() + S<char>::g<3>();"),
       "= 31;"},
      {UNREADABLE KERNEL("*o = g('a');"), "= 1;"}};
  static pair refusals[] = {
      {MEMBERS "template <> const int S<int>::x = 2;" KERNEL("*o = S<int>::x;"), "a static member"},
      {UNREADABLE KERNEL("*o = g(0);"), "'std::gone'"}};
  ASSERT_TEXTS(texts);
  ASSERT_REFUSALS(refusals);
}

TEST(a_function_is_written_once_for_each_set_of_spaces) {
  const char *text = text_of("__device__ int get(int *p) { return *p; }" KERNEL(
      "__shared__ int s; *o = get(o) + get(o + 1) + get(&s) + get(&t);"));
  assert_int_equal(count_of(text, " int get_f"), 3);
  assert_contains(text, "DLG_INLINE int get_f2(__local int *p_)");
}

TEST(shared_variables_belong_to_an_instance_and_not_to_a_call) {
  const char *text =
      text_of("template <int N> __device__ int &cell() { __shared__ int s; return s; }" KERNEL(
          "cell<1>() = cell<1>() + cell<2>();"));
  assert_int_equal(count_of(text, "__local int s_g"), 2);
}

TEST(lists_become_assignments_unless_they_are_constant) {
  static pair cases[] = {
      {KERNEL("int a[3] = {1, 2}; *o = a[t];"), "int a_[3] = {1, 2};"},
      {KERNEL("int a[3] = {n, 2}; *o = a[t];"), "int a_[3] = {0}; a_[0] = n_; a_[1] = 2;"},
      {"const int a[] = {4, 5};" KERNEL("*o = a[t];"), "__constant int a_c[2]"}};
  ASSERT_TEXTS(cases);
}

TEST(structs_are_assigned_as_in_cxx) {
  static pair cases[] = {
      {KERNEL("int2 a[2]; a[n++] = make_int2(n, 7);"),
       "held_ = make_int2_f(n_, 7), a_[n_++] = held_;"},
      {"struct S { int x; template <class T> __device__ void operator=(T &&) { x = 8; } };" KERNEL(
           "S a, b; a = b;"),
       "x_ = 8;"}};
  ASSERT_TEXTS(cases);
}

TEST(what_cannot_be_copied_is_refused) {
  static pair cases[] = {
      {"__device__ int g(int x) { return x ? g(x - 1) : 0; }" KERNEL("*o = g(n);"),
       "the recursion of 'g'"},
      {"__device__ int g(int);" KERNEL("*o = g(n);"), "'g', which is not defined here"}};
  ASSERT_REFUSALS(cases);
}

TEST(a_pointer_that_a_list_leaves_out_may_be_null) {
  static pair cases[] = {
      {"struct S { int *p; };" KERNEL("__shared__ int s; S a = {}; if (n) a.p = &s; *o = !a.p;"),
       "dlg_widen(&s_"},
      {KERNEL("__shared__ int s; int *a[9] = {&s}; *o = !a[n];"), "dlg_widen(&s_"}};
  ASSERT_TEXTS(cases);
}

TEST(lookups_that_cxx_may_settle_otherwise_are_refused) {
  static pair cases[] = {
      {"struct S { int x; __device__ S(int x) : x(x) {} template <class T> __device__ S(T &) : "
       "x(9) {} };" KERNEL("S a(1); S b(a); *o = b.x;"),
       "may copy"},
      {"struct S { friend __device__ int g(S, int) { return 1; } }; struct T { __device__ operator "
       "S() { return {}; } }; __device__ int g(S, long) { return 2; }" KERNEL("*o = g(T(), 1);"),
       "a friend"},
      {"template <class T> __device__ int g(T) { return 1; } template <> __device__ int g(int *) { "
       "return 3; } template <class T> __device__ int g(T *) { return 2; }" KERNEL("*o = g(o);"),
       "overloaded templates"},
      {KERNEL("alignas(32) int z; *o = __alignof__(z);"), "alignment of an expression"}};
  ASSERT_REFUSALS(cases);
  dlg_translation made;
  assert_int_not_equal(
      translate("#pragma pack(push, a, 1)\n#pragma pack(pop, a)\n" KERNEL("*o = 1;"), NULL, &made),
      DLGPU_OK);
  assert_non_null(strstr(dlg_cause(), "pops to a name"));
}

TEST(a_template_argument_brings_its_namespace) {
  static pair cases[] = {
      {"namespace a { struct S {}; } template <class T> struct W {}; namespace a { __device__ int "
       "g(W<S>, int) { return 22; } } __device__ int g(W<a::S>, long) { return 33; }" KERNEL(
           "*o = g(W<a::S>(), 1);"),
       "22"}};
  ASSERT_TEXTS(cases);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_instance_is_a_kernel_under_the_name_that_was_given),
      cmocka_unit_test(an_instance_of_nothing_is_an_error),
      cmocka_unit_test(lookups_that_cxx_may_settle_otherwise_are_refused),
      cmocka_unit_test(a_template_argument_brings_its_namespace),
      cmocka_unit_test(a_specialisation_is_for_its_own_arguments_and_is_never_dropped),
      cmocka_unit_test(a_function_is_written_once_for_each_set_of_spaces),
      cmocka_unit_test(shared_variables_belong_to_an_instance_and_not_to_a_call),
      cmocka_unit_test(lists_become_assignments_unless_they_are_constant),
      cmocka_unit_test(a_pointer_that_a_list_leaves_out_may_be_null),
      cmocka_unit_test(structs_are_assigned_as_in_cxx),
      cmocka_unit_test(what_cannot_be_copied_is_refused)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
