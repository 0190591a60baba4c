/* Whatever the input, and however little memory there is, the translators return. */
#include "support.h"

enum { FAR_TOO_MANY = 5000 };

/* Touches most of the translator. */
static const char SAMPLE[] =
    "#define PAIR(a, ...) a##2 \\\n __VA_ARGS__\n"
    "#if defined(PAIR) && 1 << 2\n"
    "typedef enum { A, B = 2 } e;\n"
    "#endif\n"
    "struct s { struct t { int a[2]; } t; union { float f; e i; }; } __attribute__((packed));\n"
    "constant char name[] = \"n\" __FILE__;\n"
    "kernel void refused(image2d_array_t stack) {}\n"
    "__attribute__((overloadable)) int twice(int n) { return abs(n) * 2; }\n"
    "__attribute__((overloadable)) float twice(float x);\n"
    "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(global int (*p)[2], local void "
    "*l) {\n"
    "  PAIR(float, v) = (float2)(1, 'a'); struct s x = {.t = {{1}}}; int *q = l;\n"
    "  _Pragma(\"unroll\") for (int i = 0; i < sizeof x; i++) v.yx += v < 1 ? sin(v).x : *q << "
    "B;\n"
    "  switch (x.i) { case A: printf(\"%v2f\", v); default: p[get_work_dim()][0] = "
    "convert_int_rte(v.x); }\n"
    "  switch (({ int t[] = {[0 ... 1] = 2}; t[1] ?: 1; })) { case 1 ... 3: goto end; }\n"
    "  short h = -twice(*q); vstore2(normalize(v), h, (local float *)l); end: asm(\"\" : "
    "\"+r\"(*q));\n"
    "}\n";

static dlgpu_status translate(dlg_arena *results, const char *text) {
  dlg_lang_input input = input_of(text, NULL);
  return dlg_opencl_to_cuda(results, &input, false, &(dlg_translation){0});
}

static void assert_limit(const char *text, const char *part) {
  assert_failure(on_small_stack(translate, text), DLGPU_ERR_LIMIT, part);
}

TEST(nesting_has_a_limit_well_above_real_use) {
  static const char *const cases[][5] = {
      {"int f() { return ", "(", "1", ")", "; }"},
      {"int f() { return ", "1 || 1 && 1 + (", "1", ")", "; }"},
      {"int f() { return ", "abs(", "1", ")", "; }"},
      {"int f() { return ", "- ", "1", "", "; }"},
      {"int f() { return ", "(int2)(", "1", ").x", "; }"},
      {"int f() { return ", "1 ? 1 : ", "1", "", "; }"},
      {"void f(int x) { ", "x = ", "1", "", "; }"},
      {"void f() ", "{", "", "}", ""},
      {"void f() { ", "for (;;) ", ";", "", "}"},
      {"void f() { int ", "(*", "p", ")", "; }"},
      {"void f() { int a", "[1]", "", "", "; }"},
      {"void f(", "int (", "int", ")", ");"},
      {"constant int a = ", "{", "1", "}", ";"},
      {"", "struct { ", "int a;", "} s;", ""},
      {"constant int a = ", "sizeof(int __attribute__((aligned(", "4", "))))", ";"},
      {"int f() { return ", "({ ", "1", "; })", "; }"},
      {"int f(int x) { return ", "x ?: ", "1", "", "; }"},
      {"kernel void k(global float2 *v) { *v = ", "normalize(", "*v", ")", "; }"},
      {"#if ", "(", "1", ")", "\n#endif"},
      {"#define F(x) x\n", "F(", ";", ")", ""}};
  for (size_t i = 0; i < DLG_COUNT(cases); i++) {
    assert_limit(nested(cases[i], FAR_TOO_MANY),
                 cases[i][0][0] == '#' ? "more than" : "past the limit of 256");
    assert_int_not_equal(on_small_stack(translate, nested(cases[i], 60)), DLGPU_ERR_LIMIT);
  }
}

TEST(chains_do_not_count_as_nesting) {
  static const char *const cases[][5] = {
      {"kernel void k(global int *p, int x) { *p = ", "x << x + ", "1", "", "; }"},
      {"kernel void k(global int *p, int x) { *p = ", "x && ", "1", "", "; }"},
      {"kernel void k(global float4 *p) { *p = ", "*p + ", "1", "", "; }"},
      {"kernel void k(int x) { ", "x++, ", "x", "", "; }"},
      {"kernel void k(int x) { ", "if (x) ; else ", ";", "", "}"},
      {"kernel void k(int x) { switch (x) { ", "case 1: ", ";", "", "} }"},
      {"", "#if 1\n", "", "#endif\n", ""}};
  for (size_t i = 0; i < DLG_COUNT(cases); i++)
    assert_int_equal(on_small_stack(translate, nested(cases[i], FAR_TOO_MANY)), DLGPU_OK);
}

TEST(endless_includes_and_expansions_end) {
  assert_limit("#include \"self.h\"", "#include nests");
  assert_limit(nested((const char *[]){"", "#include \"once.h\"\n", "", "", ""}, 70000),
               "#include lines");
  assert_limit(nested((const char *[]){"#define F(x) x x\n", "F(", ";", ")", ""}, 60), "more than");
  assert_limit(
      nested((const char *[]){"#define G(x) x##x\n#define F(x) G(x)\n", "F(", "a", ")", ""}, 60),
      "steps");
}

TEST(a_program_cut_short_anywhere_is_an_error_at_worst) {
  for (size_t length = 0; length <= strlen(SAMPLE); length++) {
    dlg_lang_input input = input_of(dlg_arena_copy(&arena, SAMPLE, length), NULL);
    dlg_translation translation;
    const char *text;
    dlgpu_status status = dlg_opencl_to_cuda(&arena, &input, false, &translation);
    assert_true(status == DLGPU_OK || status == DLGPU_ERR_COMPILE ||
                status == DLGPU_ERR_UNSUPPORTED);
    status = dlg_opencl_for_driver(&arena, &input, NULL, DLG_WITH_OFFSETS, &text, NULL);
    assert_true(status == DLGPU_OK || status == DLGPU_ERR_COMPILE ||
                status == DLGPU_ERR_UNSUPPORTED);
  }
}

static dlgpu_status translate_sample(dlg_arena *results, bool to_cuda) {
  dlg_lang_input input = input_of(SAMPLE, LIST("-DN=1"));
  dlg_translation translation;
  const char *text;
  return to_cuda ? dlg_opencl_to_cuda(results, &input, false, &translation)
                 : dlg_opencl_for_driver(results, &input, NULL, DLG_WITH_OFFSETS, &text, NULL);
}

TEST(every_failed_allocation_is_reported) {
  for (int to_cuda = 0; to_cuda < 2; to_cuda++) {
    bool met_failure = true;
    for (long nth = 1; met_failure; nth++) {
      dlg_arena results = {0};
      allocations_until_failure = nth;
      dlgpu_status status = translate_sample(&results, to_cuda);
      met_failure = allocations_until_failure == 0;
      allocations_until_failure = 0;
      dlg_arena_release(&results);
      if (status != (met_failure ? DLGPU_ERR_OUT_OF_MEMORY : DLGPU_OK))
        fail_msg("allocation %ld: %s; %s", nth, dlgpu_status_name(status), dlg_cause());
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nesting_has_a_limit_well_above_real_use),
      cmocka_unit_test(chains_do_not_count_as_nesting),
      cmocka_unit_test(endless_includes_and_expansions_end),
      cmocka_unit_test(a_program_cut_short_anywhere_is_an_error_at_worst),
      cmocka_unit_test(every_failed_allocation_is_reported)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
