/* OpenCL C means what it says, whatever dlgpu does to it for a driver's faults or for a slice. */
#include "fixtures.h"

#define SOURCE(...) ((dlgpu_source){.name = "test.cl", __VA_ARGS__})

/* ---- Kernels that a driver would miscompile as they stand ---- */

/* Each thread rotates its own column up by one. PoCL 7.1 reads `first` again after the loop. */
#define ROTATION                                                       \
  "int t = get_global_id(0); int first = a[t]; "                       \
  "for (int i = 0; i < 49; i++) a[i * 64 + t] = a[(i + 1) * 64 + t]; " \
  "a[49 * 64 + t] = first;"

enum { COLUMNS = 64, CELLS = 50 * COLUMNS };

static void check_rotation_at(dlgpu_kernel *kernel, size_t start) {
  int *cells = host_zeros((start + CELLS) * sizeof *cells);
  for (int i = 0; i < CELLS; i++)
    cells[start + (size_t)i] = i;
  dlgpu_mem all = upload(cells, (start + CELLS) * sizeof *cells);
  dlgpu_mem used = dlgpu_slice(all, start * sizeof *cells, CELLS * sizeof *cells);
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(1, 1, 1, COLUMNS, 1, 1), used));
  cells = download(used);
  for (int i = 0; i < CELLS; i++)
    assert_int_equal(cells[i], (i + COLUMNS) % CELLS);
}

static void check_rotation(dlgpu_source source) {
  dlgpu_kernel *kernel = kernel_of(build(source), "rotation");
  check_rotation_at(kernel, 0);
  check_rotation_at(kernel, 1);
}

TEST(a_load_stays_before_a_loop) {
  check_rotation(SOURCE(.text = "kernel void rotation(global int *a) {" ROTATION "}"));
}

TEST(a_load_stays_before_a_barrier) {
  static const char TEXT[] = "kernel void k(global int *out) {\n"
                             "  local int s[64];\n"
                             "  int t = get_local_id(0);\n"
                             "  s[t] = t; barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "  int x = s[63 - t]; barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "  s[t] = 1000; barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "  out[t] = x + s[t ^ 1];\n"
                             "}";
  dlgpu_mem out = device_zeros(64 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(TEXT, "k"), dlgpu_grid(1, 1, 1, 64, 1, 1), out));
  assert_values(out, int, 1063, 1062, 1061);
}

TEST(the_loop_may_be_in_a_function_or_another_kernel) {
  check_rotation(SOURCE(.text = "void turn(global int *a) {" ROTATION "}\n"
                                "kernel void rotation(global int *a) { turn(a); }"));
  check_rotation(SOURCE(.text = "kernel void turn(global int *a);\n"
                                "kernel void rotation(global int *a) { turn(a); }\n"
                                "kernel void turn(global int *a) {" ROTATION "}"));
}

TEST(a_macro_may_make_kernels_and_functions_alike) {
  check_rotation(SOURCE(.text =
                            "#define MAKE(kind, name) kind void name(global int *a) \\\n{" ROTATION
                            "}\nMAKE(kernel, rotation)"));
  check_rotation(SOURCE(.text = "#define MAKE(kind, name) kind void name(global int *a) {" ROTATION
                                "}\n#define SAME(a, b) ((a) == (b))\n"
                                "MAKE(, helper) MAKE(kernel, rotation)\n"
                                "int f(int x) { if (SAME(x, x)) return 1; return 0; }",
                        .options = LIST("-Werror")));
}

TEST(the_kernel_may_be_in_a_header_that_a_macro_names) {
  dlgpu_header headers[] = {{"k.h", "kernel void rotation(global int *a) {" ROTATION "}"}, {0}};
  check_rotation(SOURCE(.text = "#include \"k.h\"", .headers = headers));
  check_rotation(SOURCE(.text =
                            "#ifdef __clang__\n#define H \"k.h\"\n#else\n#define H <k.h>\n#endif\n"
                            "#include H",
                        .headers = headers));
}

TEST(the_driver_may_choose_the_kernel) {
  check_rotation(SOURCE(.text = "#if defined __clang__ && __has_attribute(packed)\n"
                                "kernel void rotation(global int *a) {" ROTATION "}\n#else\n"
                                "kernel void rotation(global int *a) {" ROTATION "}\n#endif"));
}

TEST(a_kernel_may_open_with_a_pragma_and_take_any_name) {
  check_rotation(SOURCE(.text = "kernel void rotation(global int *a) {\n"
                                "#pragma OPENCL FP_CONTRACT OFF\n" ROTATION "}"));
  check_rotation(SOURCE(.text = "#define volatile 3\nkernel void rotation(global int *barrier) {\n"
                                "  global int *a = barrier;" ROTATION "}"));
}

TEST(other_versions_of_the_language_build) {
  static const char *const STANDARDS[] = {"-cl-std=CL1.1", "-cl-std=CL2.0", "-cl-std=CL3.0",
                                          "-cl-std=CLC++"};
  for (size_t i = 0; i < COUNT(STANDARDS); i++) {
    if (try_build(SOURCE(.text = ANSWER_IS("1"), .options = LIST(STANDARDS[i]))) != DLGPU_OK)
      continue;
    check_rotation(SOURCE(.text = "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
                                  "kernel void rotation(global int *a) {" ROTATION "}\n"
                                  "#ifdef __cplusplus\n}\n#endif",
                          .options = LIST(STANDARDS[i])));
  }
}

TEST(mistakes_keep_their_messages) {
  assert_fails(
      try_build(SOURCE(.text = "kernel void k(global int *a) {" ROTATION "\n\nmistake; }")),
      DLGPU_ERR_COMPILE, "mistake");
  assert_true(strstr(dlgpu_last_error(), "test.cl:3") || strstr(dlgpu_last_error(), "test.cl(3)"));
  assert_fails(try_build(SOURCE(.text = "\nkernel void k(global int *a) {" ROTATION)),
               DLGPU_ERR_COMPILE, "test.cl");
}

TEST(an_overload_adds_to_a_built_in_function) {
  static const char TEXT[] =
      "__attribute__((overloadable)) float4 fmax(float4 a, int b) { return (float4)(777.f); }\n"
      "__attribute__((overloadable)) long min(long a, short b) { return 555; }\n"
      "kernel void k(global int *out, uchar two) {\n"
      "  out[0] = fmax((float4)(two), 2.5f).x * 10, out[1] = min(two, (uchar)3);\n"
      "  out[2] = fmax((float4)(two), 2).x, out[3] = min(1L, (short)two);\n"
      "}";
  dlgpu_mem out = device_zeros(4 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(TEXT, "k"), ONE_THREAD, out, 2));
  assert_values(out, int, 25, 2, 777, 555);
}

/* ---- A slice builds the same program as the whole buffer ---- */

/* Gives the answer, which must be the same through a slice. */
static int steady_answer(dlgpu_source source) {
  dlgpu_kernel *kernel = kernel_of(build(source), "answer");
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, dlgpu_slice(out, sizeof(int), sizeof(int))));
  int whole = result_of(kernel);
  assert_values(out, int, 0, whole);
  return whole;
}

TEST(an_attribute_that_works_is_said_to) {
  static const char TEXT[] =
      "#if defined(__has_attribute) && __has_attribute(packed)\n"
      "#define PACKED __attribute__((packed))\n#else\n#define PACKED\n#endif\n"
      "typedef struct PACKED { char tag; int value; } record;\n" ANSWER_IS("sizeof(record)");
  assert_int_equal(steady_answer(SOURCE(.text = TEXT)), 5);
}

TEST(feature_tests_are_the_compilers) {
  static const char *const CONDITIONS[] = {
      "__has_builtin(__builtin_expect)",
      "!__has_builtin(__builtin_nothing) && !__has_attribute(nothing)",
      "__has_extension(c_static_assert)",
      "__has_feature(attribute_overloadable)",
      "__has_include(<dlgpu_device.h>) && !__has_include(\"absent.h\")",
      "INT_MIN < 0 && INT_MAX >> 30 && FLT_MIN_EXP == -125"};
  const char *text = "enum { ALL = 0\n";
  for (size_t i = 0; i < COUNT(CONDITIONS); i++)
    text = format("%s#if %s\n| 1 << %zu\n#endif\n", text, CONDITIONS[i], i);
  assert_int_equal(steady_answer(SOURCE(.text = format("%s};\n%s", text, ANSWER_IS("ALL")))),
                   (1 << COUNT(CONDITIONS)) - 1);
}

TEST(conditions_that_only_the_driver_can_decide_may_nest_deeply) {
  static const char *const CONDITIONS[] = {
      "defined __clang__",     "__clang_major__ > 2",   "defined __is_identifier",
      "__is_identifier(name)", "!__is_identifier(int)", "__INT_MAX__ > 5",
      "__LONG_MAX__ >> 40",    "__FLT_MIN_EXP__ < 0",   "__has_warning(\"-Wformat\")"};
  const char *text = "enum { DEPTH = 0\n", *end = "";
  for (size_t i = 0; i < COUNT(CONDITIONS); i++) {
    text = format("%s#if %s\n+ 1\n", text, CONDITIONS[i]);
    end = format("%s#endif\n", end);
  }
  steady_answer(SOURCE(.text = format("%s%s};\n%s", text, end, ANSWER_IS("DEPTH"))));
}

TEST(a_branch_for_another_compiler_may_hold_anything) {
  skip_unless(answer_of(SOURCE(.text = "#ifndef __clang__\n#define __clang__ 0\n#endif\n" ANSWER_IS(
                                   "__clang__"))),
              "a driver that is built on clang");
  assert_int_equal(steady_answer(SOURCE(.text = "#ifndef __clang__\n#if OTHER(1)\n#endif\n"
                                                "#error clang only\n#endif\n" ANSWER_IS("7"))),
                   7);
}

TEST(macros_are_pushed_and_popped) {
  static const char TEXT[] =
      "#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define N 20\nenum { INNER = N };\n"
      "_Pragma(\"pop_macro(\\\"N\\\")\")\n"
      "#pragma push_macro(\"CHAR_BIT\")\n#undef CHAR_BIT\n#define CHAR_BIT 300\n"
      "enum { OWN = CHAR_BIT };\n#pragma pop_macro(\"CHAR_BIT\")\n" ANSWER_IS(
          "N + INNER + OWN + CHAR_BIT * 1000");
  assert_int_equal(steady_answer(SOURCE(.text = TEXT)), 8321);
}

TEST(predefined_macros_are_pasted_and_quoted) {
  static const char TEXT[] =
      "#define GLUE(a, b) a##b\n#define JOIN(a, b) GLUE(a, b)\n"
      "#define QUOTE(a) #a\n#define TEXT(a) QUOTE(a)\n"
      "#define BITS_8 100\n#define BITS_CHAR_BIT 200\n"
      "int JOIN(own_, min)(void) { return JOIN(BITS_, CHAR_BIT); }\n" ANSWER_IS(
          "JOIN(own_, min)() + sizeof TEXT(CL_VERSION_1_2)");
  assert_int_equal(steady_answer(SOURCE(.text = TEXT)), 104);
}

TEST(lines_files_and_counts_are_the_compilers) {
  static const char TEXT[] = "#define LINE_AFTER(a) (__LINE__ * 10 + (a))\n"
                             "enum { A = LINE_AFTER(\n__LINE__\n), B = __COUNTER__ };\n" ANSWER_IS(
                                 "A * 100 + sizeof __FILE__ * 10 + __COUNTER__ - B");
  assert_int_equal(steady_answer(SOURCE(.text = TEXT)), 4381);
}

TEST(has_include_sees_headers_in_memory) {
  static const char TEXT[] = "#define tune absent\n#if __has_include(<tune.h>)\n#include <tune.h>\n"
                             "#else\n#define VALUE 1\n#endif\n" ANSWER_IS("VALUE");
  dlgpu_header headers[] = {{"tune.h", "#define VALUE 2"}, {0}};
  assert_int_equal(steady_answer(SOURCE(.text = TEXT)), 1);
  assert_int_equal(steady_answer(SOURCE(.text = TEXT, .headers = headers)), 2);
}
