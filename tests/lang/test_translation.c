/* What the translator says of a program. What its output computes is in the behaviour suite. */
#include "support.h"

static dlgpu_status translate(const char *text, const char *const *options, dlg_translation *out) {
  dlg_lang_input input = input_of(text, options);
  return dlg_opencl_to_cuda(&arena, &input, false, out);
}

static dlg_translation translation_of(const char *text, const char *const *options) {
  dlg_translation out;
  if (translate(text, options, &out) != DLGPU_OK) fail_msg("%s", dlg_cause());
  return out;
}

static bool has_option(dlg_translation translation, const char *option) {
  for (const char *const *each = translation.options; *each; each++)
    if (strcmp(*each, option) == 0) return true;
  return false;
}

TEST(tells_the_signatures) {
  dlg_translation t =
      translation_of("typedef local float *tile;\n"
                     "__attribute__((reqd_work_group_size(2 * 4, 2, 1))) kernel void a(void);\n"
                     "void kernel a(void) {}\n"
                     "void helper(int x) {}\n"
                     "kernel void b(const global unsigned int *restrict in, tile t, float4 v,\n"
                     "              local int rows[][4]) {}",
                     NULL);
  assert_int_equal(t.kernel_count, 2);
  assert_string_equal(t.kernels[0].signature.name, "a");
  assert_int_equal(t.kernels[0].signature.param_count, 0);
  assert_memory_equal(t.kernels[0].signature.required_block, ((size_t[]){8, 2, 1}),
                      3 * sizeof(size_t));
  const dlgpu_param *params = t.kernels[1].signature.params;
  assert_int_equal(t.kernels[1].signature.param_count, 4);
  assert_string_equal(params[0].name, "in");
  assert_string_equal(params[0].type_name, "unsigned int*");
  assert_int_equal(params[0].kind, DLGPU_PARAM_POINTER);
  assert_int_equal(params[1].kind, DLGPU_PARAM_LOCAL);
  assert_int_equal(params[2].kind, DLGPU_PARAM_UNKNOWN);
  assert_int_equal(params[3].kind, DLGPU_PARAM_LOCAL);
  assert_int_equal(t.kernels[1].signature.hidden_count, 0);
}

TEST(get_work_dim_needs_the_range) {
  dlg_translation t = translation_of("kernel void k(global int *p) { *p = get_work_dim(); }", NULL);
  assert_true(dlg_takes(&t.kernels[0].signature, DLG_HIDDEN_RANGE));
}

TEST(emits_only_the_prelude_that_is_used) {
  const char *text = translation_of("float f(float x) { return tanpi(x); }", NULL).text;
  assert_contains(text, "DLG_REAL(tanpi");
  assert_null(strstr(text, "tgamma"));
  assert_null(strstr(text, "operator+"));
}

TEST(an_overload_leaves_the_built_in_all_its_forms) {
  const char *text =
      translation_of("__attribute__((overloadable)) float atom_add(global float *p, float x);",
                     NULL)
          .text;
  assert_contains(text, "auto atom_add(volatile long long *__0, long long __1)");
}

TEST(keeps_lines_and_quotes_file_names) {
  dlg_lang_input input = input_of("\n\nconstant int a = 1;\n#line 90\nconstant int b = 2;", NULL);
  input.file.name = "a \"b\"\n.cl";
  dlg_translation t;
  assert_int_equal(dlg_opencl_to_cuda(&arena, &input, false, &t), DLGPU_OK);
  assert_contains(t.text, "#line 3 \"a \\\"b\\\"\\012.cl\"\nconst int a");
  assert_contains(t.text, "#line 90\nconst int b");
}

TEST(options_and_pragmas_reach_the_compiler) {
  assert_true(has_option(translation_of("", LIST("-cl-denorms-are-zero")), "--ftz=true"));
  assert_true(has_option(translation_of("", LIST("--fast-math")), "--prec-div=false"));
  assert_true(has_option(translation_of("#pragma OPENCL FP_CONTRACT OFF", NULL), "--fmad=false"));
  assert_true(has_option(translation_of("#pragma clang fp contract(off)", NULL), "--fmad=false"));
  assert_false(has_option(translation_of("", LIST("-cl-mad-enable")), "--fmad=false"));
}

TEST(warnings_are_logged_silenced_or_fatal) {
  static const char text[] = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#warning careful";
  dlg_translation t;
  assert_string_equal(translation_of(text, NULL).log, "test.cl:2: warning: careful\n");
  assert_string_equal(translation_of(text, LIST("-w")).log, "");
  assert_failure(translate(text, LIST("-Werror"), &t), DLGPU_ERR_COMPILE, "careful");
}

static void check_failures(const char *const (*cases)[2], size_t count, dlgpu_status wanted) {
  for (size_t i = 0; i < count; i++) {
    dlg_translation t;
    assert_failure(translate(dlg_arena_format(&arena, "\n%s", cases[i][0]), NULL, &t), wanted,
                   cases[i][1]);
    assert_true(dlg_starts_with(dlg_cause(), "test.cl:2: error: "));
    assert_null(t.text);
  }
}

TEST(refuses_by_name_and_line) {
  static const char *const cases[][2] = {
      {"kernel void k(read_only image2d_t picture) {}", "'image2d_t' belongs to images"},
      {"constant sampler_t s = 0;", "'sampler_t' belongs to images"},
      {"void f() { sampler_t s; }", "'sampler_t' belongs to images"},
      {"void f(global half *p) { p[0] = p[1]; }", "half arithmetic"},
      {"void f() { half h; }", "half arithmetic"},
      {"void f(global half4 *p) {}", "half arithmetic"},
      {"void f(global half *p) { vload2(0, p); }", "half arithmetic"},
      {"float f() { return 1.0h; }", "half arithmetic"},
      {"int f(int x) { return work_group_reduce_add(x); }", "belongs to OpenCL 2"},
      {"void f(generic int *p) {}", "belongs to OpenCL 2"},
      {"global int counter;", "OpenCL 2"},
      {"uint f(uint x) { return amd_bfe(x, 1, 2); }", "vendor extensions"},
      {"int f() { return ({ 1; }); }", "statement expression"},
      {"void f() { int *p = (int[]){1}; }", "compound literal"},
      {"struct s { int a[2]; }; constant struct s v = {.a[1] = 1};", "designator"},
      {"typedef int v __attribute__((ext_vector_type(4)));", "ext_vector_type"},
      {"struct e {}; int f() { return sizeof(struct e); }", "empty struct"},
      {"struct e {}; struct s { struct e e; int n; };", "empty struct"},
      {"struct s { int2 v; }; void f(bool b) { struct s a[] = {b}; }", "a bool in a list"},
      {"enum e *p(void); enum e { A = 1L << 40 };", "using an enum before"},
      {"__attribute__((overloadable)) int convert_int(char c); int f() { return convert_int(1.f); "
       "}",
       "between the built-in convert_int and an overload"},
      {"constant int a[] = {[~0u >> 31] = 1};", "a designator with more"},
      {"void f(constant char *format) { printf(format); }", "printf"}};
  check_failures(cases, DLG_COUNT(cases), DLGPU_ERR_UNSUPPORTED);
  dlg_translation t;
  assert_failure(translate("#include \"broken.h\"", NULL, &t), DLGPU_ERR_UNSUPPORTED, "broken.h:3");
  assert_failure(translate("", LIST("-cl-std=CL2.0"), &t), DLGPU_ERR_UNSUPPORTED, "CL2.0");
}

TEST(reports_mistakes_by_line) {
  static const char *const cases[][2] = {
      {"int f() { return threadIdx.x; }", "'threadIdx' is not declared"},
      {"int f() { return pointer(1); }", "'pointer' is not declared"},
      {"void f(flaot x) {}", "'flaot' is not declared"},
      {"void f() { int x = 1\n}", "expected ';'"},
      {"void f() {", "the program ends"},
      {"float f(float2 v) { return v.z; }", "no component 'z'"},
      {"void f(float2 v) { v.xx = v; }", "assigned to twice"},
      {"float4 f() { return (float4)(1, 2); }", "4 components, but is given 2"},
      {"void g(int x); void f() { g(); }", "takes 1 arguments"},
      {"void f() { printf(\"%v4f\", 1.0f); }", "no argument that fits"},
      {"kernel int k() { return 0; }", "must return void"},
      {"kernel void k() { local int x = 0; }", "cannot be initialised"}};
  check_failures(cases, DLG_COUNT(cases), DLGPU_ERR_COMPILE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tells_the_signatures),
      cmocka_unit_test(get_work_dim_needs_the_range),
      cmocka_unit_test(emits_only_the_prelude_that_is_used),
      cmocka_unit_test(an_overload_leaves_the_built_in_all_its_forms),
      cmocka_unit_test(keeps_lines_and_quotes_file_names),
      cmocka_unit_test(options_and_pragmas_reach_the_compiler),
      cmocka_unit_test(warnings_are_logged_silenced_or_fatal),
      cmocka_unit_test(refuses_by_name_and_line),
      cmocka_unit_test(reports_mistakes_by_line)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
