/* What needs no double translates for a device that has none. */
#include "cuda.h"

#include "lang/pp/preprocess.h"

#include <stdio.h>
#include <stdlib.h>

extern const char dlg_cuda_library[];

static dlg_translation translated(const char *source) {
  dlg_translation out;
  dlg_lang_input input = cuda_input(source);
  if (dlg_cuda_to_opencl(&arena, &input, NULL, LIST("cl_khr_byte_addressable_store"), false, &out))
    fail_msg("%s\n%s", source, dlg_cause());
  return out;
}

static const char *text_without_doubles(const char *source) {
  dlg_translation out = translated(source);
  for (size_t i = 0; i < out.kernel_count; i++)
    if (out.kernels[i].refusal) fail_msg("%s: %s", out.kernels[i].name, out.kernels[i].refusal);
  return out.text;
}

static pair NARROWED[] = {
    {KERNEL("float y = -1.0; *f = y;"), "y_ = -1.0f;"},
    {KERNEL("*f = (float)(2 * M_PI);"), "= 6.2831855f;"},
    {KERNEL("*f = 1.0 / 3;"), "= 3.3333334e-01f;"},
    {KERNEL("*f = 0.1 + 0.2 - 0.3;"), "= 5.551115e-17f;"},
    {KERNEL("*f = 1e300 / 1e299;"), "= 1.0e+01f;"},
    {KERNEL("*f = 0x1.8p1;"), "= 0x1.8p1f;"},
    /* It is rounded to a double first, which is a tie. */
    {KERNEL("*f = 1.00000005960464477539062500001;"), "= 1.0f;"},
    {KERNEL("*f = -HUGE_VAL;"), "= as_float(4286578688U);"},
    {KERNEL("*f = n ? 1.0 : -0.0;"), "? 1.0f : -0.0f;"},
    {KERNEL("*o = 2.5 * 3;"), "= 7;"},
    {KERNEL("const double half = 0.5; *f = half * 3;"), "= 1.5f;"},
    {"constexpr double twice(double x) { return 2 * x; }" KERNEL("*f = twice(0.75);"), "= 1.5f;"},
    {"__constant__ float table[] = {-0.5, 1.0 / 4};" KERNEL("*f = table[n];"), "2.5e-01f"},
    {KERNEL("*f = sqrtf(2.0 * 2);"), "sqrt(4.0f)"},
    {KERNEL("*f = -1.0 / 0.0;"), "= as_float(4286578688U);"},
    {KERNEL("*f = 1 / sqrt(2 * M_PI);"), "= 3.989423e-01f;"},
    {KERNEL("*o = sqrt(2.0) == M_SQRT2 && sqrt(0.5) == M_SQRT1_2 && sqrt(1e300) == 1e150 &&"
            "     sqrt(9.0) == 3 && sqrt(4 - 0x1p-51) == 2 - 0x1p-52 ? 7 : 8;"),
     "= 7;"},
    {KERNEL("f[1] = 1.0 - *f; *f *= 0.5;"), "fmul_rn"},
    {KERNEL("*o = *f < 0.1;"), "< 0.1f"},
    {KERNEL("*o = *f <= 0.1;"), "<= 9.9999994e-02f"},
    {KERNEL("*o = -0.1 < *f;"), "-0.1f <"},
    {KERNEL("*o = *f == 0.5;"), "== 0.5f"},
    {KERNEL("half h = 1.00048828125 + 1e-12; *f = h;"), "1.0004884f"},
    {KERNEL("printf(\"%f %lf\", *f, 0.5);"), "printf(\"%f %f\", *f_, 0.5f)"}};

TEST(constants_that_end_as_floats_are_worked_out) {
  assert_pairs(text_without_doubles, NARROWED, DLG_COUNT(NARROWED));
}

TEST(what_a_float_would_change_is_refused) {
  for (const char *const *source = LIST(KERNEL("*f = *f * 0.1;"), KERNEL("*f = *f * 0.5 + 1;"),
                                        KERNEL("*o = n < 0.5;"), KERNEL("printf(\"%f\", 0.1);"));
       *source; source++)
    assert_contains(translated(*source).kernels[0].refusal, "'double'");
}

/* Appends a value of the parameter's type, and returns the comma or bracket after it. */
static const dlg_token *add_argument(dlg_text *out, const dlg_token *first) {
  const dlg_token *end = first;
  while (!dlg_is(end, ",") && !dlg_is(end, ")"))
    end++;
  bool is_named = end > first + 1 && !dlg_is_listed(end[-1].symbol->text, "long char short *");
  dlg_text_add(out, dlg_is(end - 1 - is_named, "*") ? "(" : "*(");
  dlg_tokens_spell(first, (size_t)(end - first) - is_named, out);
  dlg_text_add(out, dlg_is(end - 1 - is_named, "*") ? ")p" : "*)p");
  return end;
}

/* If the declaration is of a function of floats or halves, appends a kernel that calls it. */
static bool add_caller(dlg_text *out, const dlg_token *start, size_t number) {
  const dlg_token *open = NULL, *at = start;
  bool has_float = false;
  for (; !dlg_is(at, ")"); at++) {
    if (dlg_is_listed(at->symbol->text, "double double1 double2 double3 double4 template struct "
                                        "operator namespace = ; {") ||
        at->kind == DLG_TOKEN_END)
      return false;
    has_float |= dlg_is_listed(at->symbol->text, "float half half2");
    if (dlg_is(at, "(")) open = at;
  }
  if (!has_float || !open) return false;
  const char *name = open[-1].symbol->text;
  dlg_text_format(out, "__global__ void calls_%s_%zu(char *p) { %s(", name, number, name);
  for (at = open; !dlg_is(at, ")");) {
    at = add_argument(out, at + 1);
    dlg_text_add(out, at->symbol->text);
  }
  dlg_text_add(out, "; }\n");
  return true;
}

static const char *callers_of_all_float_functions(void) {
  dlg_lang_unit unit;
  dlg_lang_start(&unit);
  unit.is_cxx = true;
  dlg_lang_input input = cuda_input(dlg_cuda_library);
  dlg_preprocessed library;
  assert_int_equal(
      dlg_preprocess(&unit, &(dlg_pp_setup){.input = &input, .predefined = ""}, &library),
      DLGPU_OK);
  dlg_text text = {0};
  size_t count = 0, depth = 0;
  for (const dlg_token *at = library.tokens.items; at->kind != DLG_TOKEN_END; at++) {
    depth += (size_t)dlg_is(at, "{") - dlg_is(at, "}");
    if (!depth && (dlg_is(at, ";") || dlg_is(at, "}"))) count += add_caller(&text, at + 1, count);
  }
  assert_true(count > 200);
  dlg_tokens_release(&unit, &library.tokens);
  dlg_lang_release(&unit);
  return dlg_text_finish(&text, &arena);
}

TEST(every_float_function_translates) {
  assert_contains(text_without_doubles(callers_of_all_float_functions()), "frsqrt_rn");
}

static void assert_clang_takes(const char *text) {
  /* NOLINTNEXTLINE(cert-env33-c): the command is a constant. */
  FILE *clang = popen("clang -x cl -cl-std=CL1.2 -target spir64 -fsyntax-only "
                      "-Xclang -finclude-default-header -Xclang -cl-ext=-cl_khr_fp64 "
                      "-Wno-unused-value -Wno-format -Werror -",
                      "w");
  assert_non_null(clang);
  assert_true(fputs(text, clang) >= 0);
  assert_int_equal(pclose(clang), 0);
}

TEST(clang_finds_no_double_in_them) {
  /* NOLINTNEXTLINE(cert-env33-c) */
  if (system("clang --version >/dev/null 2>&1") != 0) skip();
  assert_clang_takes(text_without_doubles(callers_of_all_float_functions()));
  for (size_t i = 0; i < DLG_COUNT(NARROWED); i++)
    assert_clang_takes(text_without_doubles(NARROWED[i][0]));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(constants_that_end_as_floats_are_worked_out),
                                     cmocka_unit_test(what_a_float_would_change_is_refused),
                                     cmocka_unit_test(every_float_function_translates),
                                     cmocka_unit_test(clang_finds_no_double_in_them)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
