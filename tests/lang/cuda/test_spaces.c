/* Inferring address spaces. */
#include "cuda.h"

TEST(a_pointer_takes_the_space_of_what_it_is_given) {
  static pair cases[] = {
      {KERNEL("int *p = o + 1; *p = 0;"), "__global int *p_"},
      {KERNEL("__shared__ int s[4]; int *p = 0; p = s; *p = 0;"),
       "__local int *p_ = (__local int *)0"},
      {KERNEL("int &r = t; r++;"), " int *r_ = &t_"},
      {KERNEL("int *rows[2] = {o, o + n}, **p = rows; **p = 0;"), "__global int **p_"},
      {KERNEL("__shared__ int *p; p = o;"), "__global int *__local p_g"},
      {"__constant__ int a[2];" KERNEL("const int *p = n ? a : o; *o = *p;"), "__global int *p_"},
      {"struct S { int *a, *b; };" KERNEL("extern __shared__ int s[]; S x = {o, s}; *x.a = *x.b;"),
       "__global int *a_;\n  __local int *b_;"},
      {KERNEL("*(int *)(((size_t)o + 15) & ~15UL) = 1;"), "(__global char *)o_ +"},
      {KERNEL("*o = *(int *)f;"), "(__global dlg_any_int *)f_"}};
  ASSERT_TEXTS(cases);
}

TEST(what_has_no_one_space_is_refused) {
  static pair cases[] = {
      {KERNEL("int s[4];\n *(n ? s : o) = 1;"),
       "test.cu:2: a pointer that may point to private or to global"},
      {"__global__ void k(int **rows) {}", "a pointer stored in device memory"},
      {"struct S { int *p; }; __global__ void k(S s) {}",
       "a pointer stored in a kernel's argument"},
      {"struct S { int *p; }; __global__ void k(S *s) { *s->p = 1; }",
       "a pointer stored in device memory"},
      {"__device__ int *saved;" KERNEL("saved = o;"), "a pointer stored in device memory"},
      {KERNEL("*(int *)(long)n = 1;"), "making a pointer from an integer"},
      {KERNEL("memcpy(&f, o, 8);"), "reading stored pointers as another type"},
      {KERNEL("extern __shared__ int *raw[]; raw[0] = o; *o = *(int *)raw;"),
       "reading stored pointers as another type"},
      {KERNEL("extern __shared__ int *raw[]; *(long *)raw = 8; *o = *raw[0];"),
       "reading stored pointers as another type"},
      {"union U { int *p; long x; };" KERNEL("U u; u.x = n; *u.p = 1;"),
       "a union that holds a pointer"},
      {KERNEL("\natomicAdd(&t, 1);"), "test.cu:2: an atomic operation outside"}};
  ASSERT_REFUSALS(cases);
}

TEST(variables_lie_in_one_buffer) {
  dlg_translation out;
  assert_int_equal(translate("__constant__ char c = 1; namespace a { __device__ double d[3]; } "
                             "__global__ void none() {}" KERNEL("*f = a::d[t];"),
                             NULL, &out),
                   DLGPU_OK);
  assert_int_equal(out.variable_count, 2);
  assert_string_equal(out.variables[1].name, "a::d");
  assert_int_equal(out.variables[1].size, 24);
  assert_int_equal(out.variable_bytes, out.variables[1].offset + 24);
  assert_false(dlg_takes(&out.kernels[0], DLG_HIDDEN_VARIABLES));
  assert_true(dlg_takes(&out.kernels[1], DLG_HIDDEN_VARIABLES));
  assert_contains(out.text, "void " DLG_VARIABLES_KERNEL "(__global char *dlg_variables)");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_pointer_takes_the_space_of_what_it_is_given),
      cmocka_unit_test(what_has_no_one_space_is_refused),
      cmocka_unit_test(variables_lie_in_one_buffer)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
