/* The text of the offsets variant. The behaviour suite runs it on drivers. */
#include "support.h"

static const char *with_offsets(const char *text, const char *const *options) {
  dlg_lang_input input = input_of(text, options);
  const char *out;
  if (dlg_opencl_for_driver(&arena, &input, LIST("cl_khr_fp64=1", "__OPENCL_VERSION__=300"),
                            DLG_WITH_OFFSETS, &out, NULL))
    fail_msg("%s", dlg_cause());
  return out;
}

TEST(only_buffers_get_offsets) {
  const char *text =
      with_offsets("kernel void k(local int *l, read_only image2d_t i, int n, constant half4 *c,"
                   " global struct s *g) {}",
                   NULL);
  assert_contains(text, "*g, ulong __dlgpu_offset0, ulong __dlgpu_offset1) {");
  assert_contains(text, "c = (__constant void *)((__constant char *)c + __dlgpu_offset0);");
  assert_contains(text, "g = (__global void *)((__global char *)g + __dlgpu_offset1);");
}

TEST(typedefs_carry_their_address_space) {
  const char *text =
      with_offsets("typedef local int cell, *cells; typedef struct { int *p; } plain;"
                   "typedef float row[4];\n"
                   "kernel void k(cell *a, cells b, plain c, const global row d) {}",
                   NULL);
  assert_contains(text, "plain c, const global row d, ulong __dlgpu_offset0) { d = ");
}

TEST(helpers_and_attributes_are_left_alone) {
  const char *text =
      with_offsets("void f(global int *p) {}\n"
                   "kernel void k(global int *p) __attribute__((vec_type_hint(int))) { f(p); }",
                   NULL);
  assert_contains(text, "void f(global int *p) {}");
  assert_contains(text, "__dlgpu_offset0) __attribute__((vec_type_hint(int))) { p = ");
  assert_contains(text, " f(p); }");
}

TEST(assumed_macros_decide_and_are_guarded) {
  const char *text =
      with_offsets("#if defined(cl_khr_fp64) && __OPENCL_VERSION__ >= N\nint a = FLT_MAX;\n#endif\n"
                   "#ifdef VENDOR\nint b;\n#endif",
                   LIST("-DN=200"));
  assert_contains(text, "#if !(defined cl_khr_fp64 && __OPENCL_VERSION__ >= 200)\n#error");
  assert_contains(text, "#if (defined VENDOR)\n#error");
  assert_contains(text, "int a = FLT_MAX;");
  assert_null(strstr(text, "int b"));
}

TEST(the_programs_own_macros_need_no_guard) {
  const char *text = with_offsets("#if defined(A) && !B\nint A;\n#endif", LIST("-DA=A", "-UB"));
  assert_null(strstr(text, "#error"));
  assert_contains(text, "#undef A");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(only_buffers_get_offsets),
                                     cmocka_unit_test(typedefs_carry_their_address_space),
                                     cmocka_unit_test(helpers_and_attributes_are_left_alone),
                                     cmocka_unit_test(assumed_macros_decide_and_are_guarded),
                                     cmocka_unit_test(the_programs_own_macros_need_no_guard)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
