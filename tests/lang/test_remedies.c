/* What becomes of OpenCL C for a driver with faults. The behaviour suite runs it on drivers. */
#include "support.h"

#include <stdio.h>

#define LOOP "for (;;) {}"

static const char *remedied(const char *text) {
  dlg_lang_input input = input_of(text, NULL);
  input.quirks.starts_with_decoy = true;
  const char *out;
  if (dlg_opencl_for_driver(&arena, &input, NULL, DLG_AS_WRITTEN, &out, NULL))
    fail_msg("%s", dlg_cause());
  return out;
}

TEST(the_text_stays_as_it_was_written) {
  assert_contains(remedied("#define K(name) kernel void name() \\\n{ /* { */ " LOOP " }\n"
                           "#warning stays\nK(a) K(b)\nvoid f() { " LOOP " }"),
                  "#define K(name) kernel void name() \\\n{dlgpu_decoy(); /* { */ " LOOP " }\n"
                  "#warning stays\nK(a) K(b)\nvoid f() { " LOOP " }");
}

TEST(a_brace_with_another_use_is_not_changed_at_its_source) {
  const char *text = remedied("#define F(kind, name) kind void name() { " LOOP " }\n"
                              "F(, f) F(kernel, k)");
  assert_contains(text, "f() { for");
  assert_contains(text, "k() {dlgpu_decoy(); for");
  text = remedied("#define K(body) constant char text[] = #body; kernel void k() body\n"
                  "K({ " LOOP " })");
  assert_contains(text, "\"{ " LOOP " }\"");
  assert_contains(text, "{dlgpu_decoy(); for");
}

TEST(only_a_kernel_that_is_proved_straight_goes_without) {
  static const char *const STRAIGHT[] = {
      "kernel void k(global float *y) { y[get_global_id(0)] += (float)(min(1, 2)); }",
      "int f(int x) { return x; } kernel void k(global int *y) { if (*y) *y = f(1); }"};
  static const char *const DOUBTFUL[] = {"kernel void k() { a: goto a; }",
                                         "kernel void k() { (barrier)(1); }",
                                         "kernel void k(global float *y) { *y = sin(*y); }",
                                         "void f(void); kernel void k() { f(); } void f(void) {}",
                                         "int min(int a, int b) { " LOOP
                                         " } kernel void k() { min(1, 2); }",
                                         "kernel void k(void); void k(void) { " LOOP " }",
                                         "kernel void (k)(void) { " LOOP " }",
                                         "kernel void k(a) int a; { " LOOP " }",
                                         "kernel void k() <% " LOOP " %>"};
  for (size_t i = 0; i < DLG_COUNT(STRAIGHT); i++)
    assert_string_equal(remedied(STRAIGHT[i]), STRAIGHT[i]);
  for (size_t i = 0; i < DLG_COUNT(DOUBTFUL); i++)
    assert_contains(remedied(DOUBTFUL[i]), "{dlgpu_decoy();");
}

TEST(what_must_come_first_in_a_body_still_does) {
  assert_contains(
      remedied("kernel void k() {\n#pragma OPENCL FP_CONTRACT OFF\n#pragma unroll\n" LOOP "}"),
      "OFF\ndlgpu_decoy();\n#line 3\n#pragma unroll");
  assert_contains(remedied("kernel void k() { __label__ a; a: goto a; }"), "a;dlgpu_decoy();");
}

static const char *with_meetings(const char *body) {
  static char text[1000];
  snprintf(text, sizeof text, "void w(void) { barrier(1); } kernel void k() { %s }", body);
  dlg_lang_input input = input_of(text, NULL);
  input.quirks.needs_meetings = true;
  const char *out;
  if (dlg_opencl_for_driver(&arena, &input, NULL, DLG_AS_WRITTEN, &out, NULL))
    fail_msg("%s", dlg_cause());
  return strstr(out, "kernel void k");
}

TEST(threads_meet_where_a_branch_or_a_round_with_a_barrier_ends) {
  static const char *const PAIRS[][2] = {
      {"if (u) { w(); a; }", "a; dlgpu_meet();}"},
      {"if (u) a; else w();", "else{ w();dlgpu_meet();}"},
      {"if (u) { w(); a; return; }", "a; dlgpu_meet();return;"},
      {"if (u) return; w(); a;", "a; dlgpu_meet();}"},
      {"for (;;) { w(); a; }", "(;;dlgpu_meet())"},
      {"while (u) { w(); a; }", "for (;u;dlgpu_meet())"},
      {"do { w(); a; } while (u);", "while (dlgpu_meet(),u)"},
      {"for (;; i++) { if (u) continue; barrier(1); }", "i++,dlgpu_meet())"},
      {"for (;;) { w(); if (t) break; }", "if (t) {dlgpu_leaves = 1; continue;}"},
      {"for (;;) { if (u) break; w(); switch (t) { case 1: break; } }", "case 1: break;"}};
  for (size_t i = 0; i < DLG_COUNT(PAIRS); i++)
    assert_contains(with_meetings(PAIRS[i][0]), PAIRS[i][1]);
}

TEST(they_do_not_where_some_may_stay_away) {
  static const char *const BODIES[] = {"w(); if (t) a;",
                                       "if (t) { if (0) barrier(1); a; }",
                                       "if (t) { u && w(); }",
                                       "while (t) { if (0) barrier(1); }",
                                       "if (u) { w(); if (t) return; a; }",
                                       "if (u) { w(); late: a; }",
                                       "if (t) return; if (0) barrier(1);",
                                       "for (;;) { a; barrier(1); }",
                                       "if (u) { w(); a }"};
  for (size_t i = 0; i < DLG_COUNT(BODIES); i++)
    if (strstr(with_meetings(BODIES[i]), "dlgpu_")) fail_msg("%s", with_meetings(BODIES[i]));
}

static size_t private_bytes_of(const char *text) {
  dlg_lang_input input = input_of(text, NULL);
  dlg_private_needs needs = {0};
  assert_int_equal(dlg_opencl_private_needs(&arena, &input, NULL, &needs), DLGPU_OK);
  return needs.count ? needs.items[needs.count - 1].bytes : 0;
}

TEST(private_arrays_are_counted) {
  assert_int_equal(private_bytes_of("#define N 50\nkernel void k() { float4 a[N * 2][2], b = c; }"),
                   3216);
  assert_int_equal(
      private_bytes_of("typedef struct { unsigned char c[300]; } big; void f() { big a[2]; }"
                       "kernel void k() { f(); f(); { const big b; } unsigned u[2]; }"),
      908);
  assert_int_equal(
      private_bytes_of("kernel void k() { local int a[999]; int b = a[998]; a[997] = 1; }"), 0);
  assert_int_equal(private_bytes_of("kernel void k() { int a[999]; "), 0);
}

TEST(only_the_formats_of_printf_are_lengthened) {
  dlg_lang_input input =
      input_of("f(\"%f\"); printf(\"%%e %d %-5.\\\n2\" \"f %lg %v2hlf\", \"%f\");", NULL);
  input.quirks.prints_doubles_with_l = true;
  const char *text;
  assert_int_equal(dlg_opencl_for_driver(&arena, &input, NULL, DLG_AS_WRITTEN, &text, NULL),
                   DLGPU_OK);
  assert_contains(text, "f(\"%f\"); printf(\"%%e %d %-5.\\\n2\" \"lf %lg %v2hlf\", \"%f\");");
}

TEST(text_that_cannot_be_read_does_not_build) {
  assert_contains(remedied("#include_next <a.h>\nkernel void k() {}"),
                  "kernel void k() {}\n\n#line 1 \"<dlgpu>\"\n#error dlgpu must read this program");
}

static dlg_rewrite_notes notes;

static const char *with_stand_ins(const char *text) {
  dlg_lang_input input = input_of(text, NULL);
  input.quirks = (dlg_quirks){.needs_meetings = true, .needs_stand_ins = true};
  const char *out;
  assert_int_equal(dlg_opencl_for_driver(&arena, &input, NULL, DLG_AS_WRITTEN, &out, &notes),
                   DLGPU_OK);
  return out;
}

TEST(only_a_kernel_with_a_barrier_in_a_branch_gets_a_stand_in) {
  const char *text = with_stand_ins("kernel void a(int n) { barrier(1); }\n"
                                    "kernel void b(int n) { if (n) barrier(1); }\n"
                                    "kernel void c(image2d_t i, int n) { if (n) barrier(1); }");
  assert_contains(text, "a(int n) { barrier(1); }");
  assert_contains(text, "b_f(n, dlgpu_own_dlg_board_g); return; if (n)");
  assert_contains(text, ", i); return; if (n)");
}

TEST(its_calls_on_images_name_the_kernel_s_own) {
  assert_contains(with_stand_ins("int f(image1d_t i, sampler_t s) { barrier(1);\n"
                                 "  return read_imagei(i, s, 0).x; }\n"
                                 "kernel void k(int n, image1d_t a) { if (n) f(a, 16 | 4); }"),
                  "read_imagei(dlgpu_own_dlg_handle1, 20");
}

#define INNER "for (int j = 0; j < n; j++) barrier(1);"

TEST(so_does_one_with_many_loops_in_a_loop) {
  assert_null(strstr(with_stand_ins("kernel void k(int n) { for (;;) {" INNER INNER "} }"), "k_f"));
  assert_contains(with_stand_ins("void f(int n) {" INNER INNER INNER "}\n"
                                 "kernel void k(int n) { for (;;) { f(n); f(n); } }"),
                  "k_f(n");
}

/* Our parser takes no such built-in. */
static bool is_refused(const char *body) {
  static char text[1000];
  snprintf(text, sizeof text,
           "void w(void) { barrier(1); } void late(int u);\n"
           "kernel void k(int u) { __builtin_bswap32(u);\n%s }\n"
           "void later(int u); void late(int u) { later(u); } void later(int u) { if (u) w(); }\n"
           "kernel void readable(int u) { while (u) late(u); }",
           body);
  with_stand_ins(text);
  assert_in_range(notes.refusals.count, 0, 1);
  return notes.refusals.count;
}

TEST(one_that_can_have_none_is_refused_if_its_barriers_are_nested) {
  static const char *const NESTED[] = {"for (;;) if (u) barrier(1);",
                                       "if (u) u++; else do w(); while (u);",
                                       "while (u) { switch (u) { case 1: default: w(); } }",
                                       "for (;;) for (;;) { w(); if (u) break; }",
                                       "if (u) { if (u > 1) return; w(); }",
                                       "for (;;) for (;;) w(); if (u) w();",
                                       "while (u) u ? w() : (void)0;",
                                       "__attribute__((opencl_unroll_hint)) for (;;) late(u);"};
  static const char *const PLAIN[] = {"if (u) w(); else w();",
                                      "late(u);",
                                      "for (;;) { w(); if (u) break; }",
                                      "if (u) return; w();",
                                      "if (u) return; else w();",
                                      "for (;;) for (;;) { w(); if (u) u++; } return;",
                                      "for (;;) for (;;) { w(); while (u) break; }",
                                      "for (;;) for (;;) { switch (u) { case 1: break; } w(); }",
                                      "for (;;) if (u) if (u) u++; w();"};
  for (size_t i = 0; i < DLG_COUNT(PLAIN); i++)
    if (is_refused(PLAIN[i])) fail_msg("%s", PLAIN[i]);
  for (size_t i = 0; i < DLG_COUNT(NESTED); i++)
    if (!is_refused(NESTED[i])) fail_msg("%s", NESTED[i]);
  assert_string_equal(notes.refusals.items[0].name, "k");
  assert_contains(notes.refusals.items[0].refusal, ":3: this driver miscompiles");
  assert_contains(notes.refusals.items[0].refusal, ":2: '__builtin_bswap32'");
}

TEST(so_it_is_in_a_program_that_cannot_be_read) {
  assert_contains(with_stand_ins("kernel void k(int u) { for (;;) if (u) barrier(1); } own_t x;"),
                  "{return; for");
  assert_int_equal(notes.refusals.count, 1);
}

TEST(every_failed_allocation_is_reported) {
  dlg_lang_input input =
      input_of("#define Q(a) #a\n#define T(a) Q(a)\n#pragma push_macro(\"Q\")\n#if A(1)\n#endif\n"
               "kernel void k() \\\n{ " LOOP " T(name); printf(\"%f\", 1.0); }\n"
               "kernel void branches(global int *p) { if (*p) barrier(1); }\n"
               "kernel void nests(global int *p) { while (*p) if (amd_pack(1)) barrier(1); }\n"
               "void f() { for (;;) { barrier(1); break; } }\n"
               "__attribute__((overloadable)) int sin(int x);",
               NULL);
  input.quirks = (dlg_quirks){.starts_with_decoy = true,
                              .needs_stand_ins = true,
                              .needs_meetings = true,
                              .prints_doubles_with_l = true,
                              .redeclares_built_ins = true};
  bool met_failure = true;
  for (long nth = 1; met_failure; nth++) {
    dlg_arena results = {0};
    const char *text;
    allocations_until_failure = nth;
    dlgpu_status status =
        dlg_opencl_for_driver(&results, &input, LIST(DLG_HOLDS "defined B", DLG_EXPANDS "C 1"),
                              DLG_AS_WRITTEN, &text, &notes);
    met_failure = allocations_until_failure == 0;
    allocations_until_failure = 0;
    dlg_arena_release(&results);
    assert_int_equal(status, met_failure ? DLGPU_ERR_OUT_OF_MEMORY : DLGPU_OK);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_text_stays_as_it_was_written),
      cmocka_unit_test(a_brace_with_another_use_is_not_changed_at_its_source),
      cmocka_unit_test(only_a_kernel_that_is_proved_straight_goes_without),
      cmocka_unit_test(what_must_come_first_in_a_body_still_does),
      cmocka_unit_test(threads_meet_where_a_branch_or_a_round_with_a_barrier_ends),
      cmocka_unit_test(they_do_not_where_some_may_stay_away),
      cmocka_unit_test(private_arrays_are_counted),
      cmocka_unit_test(only_the_formats_of_printf_are_lengthened),
      cmocka_unit_test(text_that_cannot_be_read_does_not_build),
      cmocka_unit_test(only_a_kernel_with_a_barrier_in_a_branch_gets_a_stand_in),
      cmocka_unit_test(its_calls_on_images_name_the_kernel_s_own),
      cmocka_unit_test(so_does_one_with_many_loops_in_a_loop),
      cmocka_unit_test(one_that_can_have_none_is_refused_if_its_barriers_are_nested),
      cmocka_unit_test(so_it_is_in_a_program_that_cannot_be_read),
      cmocka_unit_test(every_failed_allocation_is_reported)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
