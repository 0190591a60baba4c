/* Instances of templates, and the copies of functions. */
#include "cuda.h"

static const char SCALE[] =
    "namespace blas { template <class T, int N = 2> __global__ void scale(T *x) { *x *= N; } }";

TEST(each_instance_is_a_kernel_under_the_name_that_was_given) {
  dlg_cl_translation out;
  assert_int_equal(translate(SCALE, LIST("blas::scale<float>", "&blas::scale< int, 1+2 >"), &out),
                   DLGPU_OK);
  assert_int_equal(out.kernel_count, 2);
  assert_string_equal(out.kernels[1].signature.name, "&blas::scale< int, 1+2 >");
  assert_string_not_equal(out.kernels[0].signature.entry, out.kernels[1].signature.entry);
  assert_contains(out.text, "(__global float *x_) { *x_ *= (float)2; }");
  assert_contains(out.text, "(__global int *x_) { *x_ *= 3; }");
}

TEST(an_instance_of_nothing_is_an_error) {
  static const char *const wrong[] = {"scale<float>", "blas::scale", "blas::scale<1>",
                                      "blas::scale<int> x", "("};
  for (size_t i = 0; i < DLG_COUNT(wrong); i++)
    assert_failure(translate(SCALE, LIST(wrong[i]), &(dlg_cl_translation){0}), DLGPU_ERR_COMPILE,
                   "<instances>");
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

TEST(what_cannot_be_copied_is_refused) {
  static pair cases[] = {
      {"__device__ int g(int x) { return x ? g(x - 1) : 0; }" KERNEL("*o = g(n);"),
       "the recursion of 'g'"},
      {"__device__ int g(int);" KERNEL("*o = g(n);"), "'g', which is not defined here"}};
  ASSERT_REFUSALS(cases);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_instance_is_a_kernel_under_the_name_that_was_given),
      cmocka_unit_test(an_instance_of_nothing_is_an_error),
      cmocka_unit_test(a_function_is_written_once_for_each_set_of_spaces),
      cmocka_unit_test(shared_variables_belong_to_an_instance_and_not_to_a_call),
      cmocka_unit_test(lists_become_assignments_unless_they_are_constant),
      cmocka_unit_test(what_cannot_be_copied_is_refused)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
