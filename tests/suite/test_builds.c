/* Building from source: options, headers in memory, logs and errors. */
#include "fixtures.h"

#define assert_does_not_compile(word, ...) \
  assert_fails(try_build((dlgpu_source){__VA_ARGS__}), DLGPU_ERR_COMPILE, word)

TEST(macro_values_keep_their_spaces_and_quotes) {
  static const char TEXT[] =
      "#ifdef GONE\n#error\n#endif\n"
      "constant char words[] = WORDS;\n"
      "kernel void answer(global int *out) {\n"
      "  out[0] = SUM, out[1] = BARE, out[2] = TWICE(4), out[3] = LETTER;\n"
      "  out[4] = EMPTY sizeof words, out[5] = words[3], out[6] = words[8];\n"
      "}\n";
  dlgpu_source source = {.text = TEXT,
                         .options = LIST("-DSUM=1 + 2", "-DBARE", "-DTWICE(x)=(2 * x)",
                                         "-DLETTER=' '", "-DWORDS=\"a, \\\"b\\\" \\\\ $c\"",
                                         "-DEMPTY=", "-DGONE", "-UGONE")};
  dlgpu_mem out = device_zeros(7 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "answer"), ONE_THREAD, out));
  assert_values(out, int, 3, 1, 8, ' ', sizeof "a, \"b\" \\ $c", '"', ' ');
}

TEST(options_reach_the_compiler_that_they_are_for) {
  skip_unless(!on_simulator(), "a driver that heeds its options");
  dlgpu_source source = {.text = ANSWER_IS("__FAST_RELAXED_MATH__ + sizeof(1.0)"),
                         .options =
                             LIST("--fast-math", "-cl-single-precision-constant", "--restrict")};
  assert_int_equal(answer_of(source), 5);
  source = (dlgpu_source){.text = "#warning never mind\n" ANSWER_IS("2"), .options = LIST("-w")};
  assert_null(strstr(dlgpu_program_log(build(source)), "never mind"));
  source.text = "#warning mind the gap\n" ANSWER_IS("1");
  source.options = LIST("-Werror");
  assert_fails(try_build(source), DLGPU_ERR_COMPILE, "mind the gap");
  assert_int_equal(answer_of((dlgpu_source){.text = "#warning no error\n" ANSWER_IS("3")}), 3);
}

TEST(headers_in_memory_include_each_other) {
  dlgpu_header headers[] = {{"tens.h", "#pragma once\n#include <deep/ones.h>\nenum { TENS = 40 };"},
                            {"deep/ones.h", "#define ONES 2\n"},
                            {"unused.h", "#error\n"},
                            {NULL, NULL}};
  dlgpu_source source = {.text =
                             "#include \"tens.h\"\n#include \"tens.h\"\n" ANSWER_IS("TENS + ONES"),
                         .headers = headers};
  assert_int_equal(answer_of(source), 42);
}

TEST(source_need_not_outlive_the_call) {
  char text[] = ANSWER_IS("N"), option[] = "-DN=42", name[] = "gone.cl";
  dlgpu_program *program =
      build((dlgpu_source){.name = name, .text = text, .options = LIST(option)});
  memset(text, '?', sizeof text - 1);
  memset(option, '?', sizeof option - 1);
  memset(name, '?', sizeof name - 1);
  /* A slice or a global offset makes the library compile the source again. */
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  dlgpu_dims dims = ONE_THREAD;
  dims.offset[0] = 1;
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "answer"), dims, dlgpu_slice(out, 4, 4)));
  assert_values(out, int, 0, 42);
}

TEST(log_holds_warnings_also_from_the_cache) {
  skip_unless(on_cuda() || !device->compute_major, "a driver that forgets an earlier -Werror");
  skip_unless(!on_llvmpipe(), "a driver that keeps the log of a build that succeeds");
  /* An answer of its own: to PoCL's cache, a warning does not make another program. */
  dlgpu_source source = {.name = "warned.cl", .text = "\n#warning mind the gap\n" ANSWER_IS("606")};
  for (int round = 0; round < 2; round++) {
    const char *log = dlgpu_program_log(build(source));
    assert_contains(log, "mind the gap");
    assert_contains(log, "warned.cl");
  }
}

/* Compilers write "file:line" or "file(line)". */
static void assert_error_is_at(const char *file, int line) {
  if (!strstr(dlgpu_last_error(), format("%s(%d)", file, line)))
    assert_contains(dlgpu_last_error(), format("%s:%d:", file, line));
}

TEST(errors_point_into_the_source) {
  assert_does_not_compile("mistake", .name = "my \"best\" kernel.cl", .options = LIST("-DA", "-DB"),
                          .text = "kernel void broken(global int *out) {\n\n"
                                  "  *out = mistake;\n}\n");
  assert_error_is_at("my \"best\" kernel.cl", 3);
}

TEST(errors_keep_their_line_when_a_drivers_functions_are_mended) {
  assert_does_not_compile("mistake", .name = "mended.cl",
                          .text = "kernel void broken(global int *out, float x) {\n"
                                  "  *out = convert_int_sat(x) + mistake;\n}\n");
  assert_error_is_at("mended.cl", 2);
}

TEST(errors_point_into_a_header_and_past_it) {
  dlgpu_header headers[] = {{"helper.h", "\n\nint helper(void) { return INSIDE; }\n"}, {0}};
  dlgpu_source source = {.name = "main.cl",
                         .headers = headers,
                         .options = LIST("-DAFTER=1"),
                         .text = "#include \"helper.h\"\n" ANSWER_IS("AFTER")};
  assert_fails(try_build(source), DLGPU_ERR_COMPILE, "INSIDE");
  assert_error_is_at("helper.h", 3);
  source.options = LIST("-DINSIDE=1");
  assert_fails(try_build(source), DLGPU_ERR_COMPILE, "AFTER");
  assert_error_is_at("main.cl", 2);
}

TEST(long_log_arrives_whole) {
  assert_does_not_compile("the last word", .text = format("#error %09000d the last word\n", 1),
                          .language = DLGPU_LANGUAGE_OPENCL);
}

TEST(missing_header_is_named) {
  assert_does_not_compile("absent.h", .text = "#include \"absent.h\"\n" ANSWER_IS("1"));
}

TEST(missing_kernel_lists_those_that_exist) {
  dlgpu_kernel *kernel;
  dlgpu_program *program = build((dlgpu_source){.text = COMMON_KERNELS});
  assert_fails(dlgpu_kernel_create(program, "subtract", &kernel), DLGPU_ERR_NOT_FOUND, "subtract");
  assert_null(kernel);
  assert_contains(dlgpu_last_error(), "spin");
  assert_contains(dlgpu_last_error(), "copy");
}

TEST(own_language_is_preferred) {
  dlgpu_source opencl = {.text = ANSWER_IS("1")}, cuda = {.text = CUDA_ANSWER_IS("2")};
  dlgpu_source opencl_first = opencl, cuda_first = cuda;
  opencl_first.alternative = &cuda;
  cuda_first.alternative = &opencl;
  assert_int_equal(answer_of(opencl_first), on_cuda() ? 2 : 1);
  assert_int_equal(answer_of(cuda_first), on_cuda() ? 2 : 1);
}

TEST(language_is_told_by_field_then_name_then_text) {
  const char *misleading = "/* no __global__ or threadIdx here */\n" ANSWER_IS("1");
  assert_int_equal(answer_of((dlgpu_source){.text = misleading}), 1);
  dlgpu_source named = {.name = "wrong.cu", .text = misleading};
  assert_int_not_equal(try_build(named), DLGPU_OK);
  named.language = DLGPU_LANGUAGE_OPENCL;
  assert_int_equal(answer_of(named), 1);
}

TEST(cuda_builds_on_every_device) {
  assert_int_equal(answer_of((dlgpu_source){.text = CUDA_ANSWER_IS("2")}), 2);
}

TEST(malformed_requests_are_refused) {
  const char *text = ANSWER_IS("1");
  dlgpu_header textless[] = {{"empty.h", NULL}, {0}};
  assert_invalid(try_build((dlgpu_source){0}), "name");
  assert_invalid(try_build((dlgpu_source){.text = text, .reserved[3] = &text}), "reserved");
  assert_invalid(try_build((dlgpu_source){.text = text, .language = (dlgpu_language)9}),
                 "language");
  assert_invalid(try_build((dlgpu_source){.text = text, .headers = textless}), "empty.h");
  assert_invalid(try_build((dlgpu_source){.text = text, .options = LIST("-D")}), "-D");
}

TEST(two_options_in_one_string_are_refused) {
  assert_invalid(try_build((dlgpu_source){.text = ANSWER_IS("N"), .options = LIST("-DN=4 -DM=5")}),
                 "one option");
}

TEST(guarded_headers_do_not_multiply) {
  enum { HEADERS = 40 };
  dlgpu_header headers[HEADERS + 1] = {{0}};
  const char *earlier = "";
  for (int i = 0; i < HEADERS; i++) {
    headers[i].name = format("h%d.h", i);
    headers[i].text =
        format("#ifndef H%d\n#define H%d\n%senum { V%d = %d };\n#endif\n", i, i, earlier, i, i);
    earlier = format("%s#include \"h%d.h\"\n", earlier, i);
  }
  assert_int_equal(answer_of((dlgpu_source){.text = format("%s%s", earlier, ANSWER_IS("V3 + V39")),
                                            .headers = headers}),
                   42);
}

TEST(header_may_include_itself_as_a_template) {
  dlgpu_header headers[] = {{"self.h", "#ifndef T\n#define T int\n#include \"self.h\"\n#else\nT "
                                       "value(void) { return 42; }\n#endif\n"},
                            {0}};
  assert_int_equal(answer_of((dlgpu_source){.text = "#include \"self.h\"\n" ANSWER_IS("value()"),
                                            .headers = headers}),
                   42);
}

TEST(slices_see_the_macros_of_the_driver) {
  dlgpu_source source = {
      .text = "#if defined __clang__ && __clang_major__ > 2\n#define VALUE 1\n"
              "#elif defined __NV_CL_C_VERSION && __NV_CL_C_VERSION >= 100\n#define VALUE 2\n"
              "#else\n#define VALUE 3\n#endif\n" ANSWER_IS("VALUE")};
  dlgpu_kernel *kernel = kernel_of(build(source), "answer");
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, dlgpu_slice(out, sizeof(int), sizeof(int))));
  assert_values(out, int, 0, result_of(kernel));
}

TEST(warp_size_is_that_of_the_device) {
  assert_int_equal(
      answer_of((dlgpu_source){.text = "#include <dlgpu_device.h>\n" ANSWER_IS("DLGPU_WARP_SIZE")}),
      device->warp_size);
}

TEST(portable_header_does_not_make_a_source_cuda) {
  dlgpu_header headers[] = {
      {"both.h", "#ifdef __CUDACC__\n__device__\n#endif\nint value(void) { return 42; }\n"}, {0}};
  assert_int_equal(answer_of((dlgpu_source){.name = "kernels.ocl",
                                            .text = "#include \"both.h\"\n" ANSWER_IS("value()"),
                                            .headers = headers}),
                   42);
}
