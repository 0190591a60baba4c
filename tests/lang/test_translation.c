/* What the translator says of a program. What its output computes is in the behaviour suite. */
#include "support.h"

#include "lang/opencl/forms.h"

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
  assert_string_equal(t.kernels[0].name, "a");
  assert_int_equal(t.kernels[0].param_count, 0);
  assert_memory_equal(t.kernels[0].required_block, ((size_t[]){8, 2, 1}), 3 * sizeof(size_t));
  const dlgpu_param *params = t.kernels[1].params;
  assert_int_equal(t.kernels[1].param_count, 4);
  assert_string_equal(params[0].name, "in");
  assert_string_equal(params[0].type_name, "unsigned int*");
  assert_int_equal(params[0].kind, DLGPU_PARAM_POINTER);
  assert_int_equal(params[1].kind, DLGPU_PARAM_LOCAL);
  assert_int_equal(params[0].alignment, 4);
  assert_int_equal(params[2].kind, DLGPU_PARAM_BYTES);
  assert_int_equal(params[2].size, 16);
  assert_int_equal(params[3].kind, DLGPU_PARAM_LOCAL);
  assert_int_equal(t.kernels[1].hidden_count, 0);
}

TEST(get_work_dim_needs_the_range) {
  dlg_translation t = translation_of("kernel void k(global int *p) { *p = get_work_dim(); }", NULL);
  assert_true(dlg_takes(&t.kernels[0], DLG_HIDDEN_RANGE));
}

TEST(emits_only_what_a_kernel_reaches) {
  const char *text = translation_of("float unused(float x) { return tgamma(x); }\n"
                                    "kernel void k(global float *x) { *x = tanpi(*x); }",
                                    NULL)
                         .text;
  assert_contains(text, "::sinpi(");
  assert_null(strstr(text, "tgamma"));
  assert_null(strstr(text, "dlg_atomic"));
}

TEST(an_overload_leaves_the_built_in_all_its_forms) {
  const char *text =
      translation_of("#define OWN __attribute__((overloadable))\n"
                     "OWN float atom_add(global float *p, float x) { return 0; }\n"
                     "OWN float atom_add(local float *p, float x) { return 1; }\n"
                     "OWN int convert_int(char c) { return 2; }\n"
                     "kernel void k(global long *a, global float *b, local float *c) {\n"
                     "  atom_add(a, 1), atom_add(b, 1), atom_add(c, 1);\n"
                     "  *a = convert_int(*b) + convert_int((char)*a);\n"
                     "}",
                     LIST("--dump-after=parse"))
          .text;
  assert_contains(text, "atomic_add((long*)a, 1), atom_add(b, (float)1), atom_add_2(c, (float)1)");
  assert_contains(text, "(int)(*b) + convert_int((char)(*a))");
}

/* Each form of each row is called, which also reads every section of the library for every type. */
TEST(every_built_in_takes_all_its_forms) {
  dlg_lang_unit unit = {0};
  dlg_lang_start(&unit);
  for (const ir_built_in_info *row = dlg_ir_built_ins; row < dlg_ir_built_ins + IR_BUILT_IN_COUNT;
       row++) {
    cl_forms forms = dlg_cl_forms_of(&unit, row->name);
    dlg_text text = {0};
    dlg_text_add(&text, "kernel void k(global void *p) {");
    for (const cl_form *form = forms.items; form && form < forms.items + forms.count; form++) {
      for (size_t i = 0; i < form->count; i++)
        dlg_text_format(&text, "%s%s%s(global %s%.0u *)p", i ? "" : row->name, i ? ", " : "(",
                        form->params[i].is_pointer ? "" : "*", form->params[i].element,
                        form->params[i].lanes);
      dlg_text_add(&text, ");\n");
    }
    dlg_text_add(&text, "}");
    assert_null(translation_of(dlg_text_finish(&text, &arena), NULL).kernels->refusal);
  }
  dlg_lang_release(&unit);
}

TEST(keeps_lines_and_quotes_file_names) {
  dlg_lang_input input = input_of("\n\nkernel void k(global int *p) {\n#line 90\n*p = 2; }", NULL);
  input.file.name = "a \"b\"\n.cl";
  dlg_translation t;
  assert_int_equal(dlg_opencl_to_cuda(&arena, &input, false, &t), DLGPU_OK);
  assert_contains(t.text, "#line 3 \"a \\\"b\\\"\\012.cl\"\n__forceinline__ void k_f(");
  assert_contains(t.text, "#line 90\n  *p_ = 2;");
}

TEST(keeps_the_hints_that_cuda_has) {
  const char *text = translation_of("__attribute__((noinline)) int f(int x) { return x; }\n"
                                    "kernel void k(global int *restrict p) {\n"
                                    "  #pragma unroll 16 / 4\n"
                                    "  for (int i = 0; i < 8; i++) p[i] = f(i);\n"
                                    "  __attribute__((opencl_unroll_hint(3))) while (*p) --*p;\n"
                                    "}",
                                    NULL)
                         .text;
  for (const char *const *hint =
           LIST("__noinline__", "__restrict__", "#pragma unroll 4", "#pragma unroll 3");
       *hint; hint++)
    assert_contains(text, *hint);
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

/* Each case is what comes before the kernel `k`, its statements, and a part of its refusal. */
TEST(a_refusal_costs_only_the_kernels_that_reach_it) {
  static const char *const cases[][3] = {
      {"void f(read_only image2d_array_t stack) {}", "f(0);", "'image2d_array_t' belongs to"},
      {"void f(read_write image2d_t picture) {}", "f(0);", "'read_write' belongs to OpenCL 2"},
      {"constant queue_t s = 0;", "s;", "'queue_t' belongs to OpenCL 2"},
      {"void f() { queue_t s; } void g() { f(); }", "g();", "'queue_t' belongs to OpenCL 2"},
      {"void f(); void g() { f(); } void f() { queue_t q; }", "g();", "OpenCL 2"},
      {"typedef queue_t line; void f(global line *p) {}", "f(0);", "OpenCL 2"},
      {"", "1.0l;", "long double"},
      {"", "work_group_reduce_add(1);", "belongs to OpenCL 2"},
      {"void f(generic int *p) {}", "f(0);", "belongs to OpenCL 2"},
      {"global int counter;", "counter++;", "OpenCL 2"},
      {"", "amd_bfe(1, 1, 2);", "vendor extensions"},
      {"typedef int v __attribute__((ext_vector_type(5)));", "v x;", "ext_vector_type"},
      {"struct e {};", "sizeof(struct e);", "empty struct"},
      {"struct e {}; struct s { struct e e; int n; };", "struct s x;", "empty struct"},
      {"struct s { int n : 3; };", "struct s x;", "a bit-field"},
      {"enum e *p(void); enum e { A = 1L << 40 };", "A;", "using an enum before"},
      {"union u { int a; float b; }; constant union u x = {.b = 1};", "x;", "later member"},
      {"void f(constant char *format) { printf(format); }", "f(0);", "printf"}};
  for (size_t i = 0; i < DLG_COUNT(cases); i++) {
    dlg_translation t = translation_of(
        dlg_arena_format(&arena, "\n%s kernel void k() { %s }\nkernel void other() {}", cases[i][0],
                         cases[i][1]),
        NULL);
    assert_int_equal(t.kernel_count, 2);
    assert_non_null(t.kernels[0].refusal);
    assert_true(dlg_starts_with(t.kernels[0].refusal, "test.cl:2: "));
    assert_contains(t.kernels[0].refusal, cases[i][2]);
    assert_null(t.kernels[1].refusal);
  }
}

TEST(a_kernel_is_refused_by_name_whatever_its_parameters) {
  dlg_translation t =
      translation_of("kernel __attribute__((vec_type_hint(int))) void k(image2d_array_t p) {}\n"
                     "#include \"broken.h\"\nkernel void l() { picture; }",
                     NULL);
  assert_string_equal(t.kernels[0].name, "k");
  assert_contains(t.kernels[0].refusal, "test.cl:1: 'image2d_array_t' belongs to");
  assert_contains(t.kernels[1].refusal, "broken.h:3");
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
      {"kernel void k() { local int x = 0; }", "cannot be initialised"},
      {"void g(); kernel void k() { g(); }", "'g' is called, but not defined"},
      {"extern constant int n; int f() { return n; }", "'n' is used, but not defined"},
      {"void f(const int x) { x = 1; }", "cannot be assigned to"},
      {"void f(int4 a, float4 b) { a + b; }", "there is no operator +"},
      {"void f(float4 a) { dot(a, a.xy); }", "no one overload of 'dot' takes (float4, float2)"},
      {"void f(int n) { int a[n]; }", "must be a constant"},
      {"void f() { goto nowhere; }", "there is no label"},
      {"_Static_assert(sizeof(long) == 4, \"narrow\");", "static assertion failed: narrow"}};
  for (size_t i = 0; i < DLG_COUNT(cases); i++) {
    dlg_translation t;
    assert_failure(translate(dlg_arena_format(&arena, "\n%s", cases[i][0]), NULL, &t),
                   DLGPU_ERR_COMPILE, cases[i][1]);
    assert_true(dlg_starts_with(dlg_cause(), "test.cl:2: error: "));
    assert_null(t.text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tells_the_signatures),
      cmocka_unit_test(get_work_dim_needs_the_range),
      cmocka_unit_test(emits_only_what_a_kernel_reaches),
      cmocka_unit_test(every_built_in_takes_all_its_forms),
      cmocka_unit_test(keeps_the_hints_that_cuda_has),
      cmocka_unit_test(an_overload_leaves_the_built_in_all_its_forms),
      cmocka_unit_test(keeps_lines_and_quotes_file_names),
      cmocka_unit_test(options_and_pragmas_reach_the_compiler),
      cmocka_unit_test(warnings_are_logged_silenced_or_fatal),
      cmocka_unit_test(a_refusal_costs_only_the_kernels_that_reach_it),
      cmocka_unit_test(a_kernel_is_refused_by_name_whatever_its_parameters),
      cmocka_unit_test(reports_mistakes_by_line)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
