/* Sources and headers on disk, as people's editors save them. */
#include "fixtures.h"
#include "host.h"

#include <sys/stat.h>

#define MAIN(newline) "#include \"value.h\"" newline ANSWER_IS("VALUE")
#define HEADER(newline) "#define VALUE 40 + \\" newline "  2"

static void check_saved_as(const char *source, const char *header) {
  const char *folder = new_folder();
  write_text(folder, "value.h", header);
  assert_int_equal(answer_of((dlgpu_source){.name = write_text(folder, "my kernel.cl", source)}),
                   42);
}

TEST(no_final_newline) {
  check_saved_as(MAIN("\n") " // the end", HEADER("\n") " // the end");
}

TEST(byte_order_mark) {
  check_saved_as("\xEF\xBB\xBF" MAIN("\n") "\n", "\xEF\xBB\xBF" HEADER("\n") "\n");
}

TEST(crlf_also_after_a_backslash) {
  check_saved_as("#define UNUSED \\\r\n  oops\r\n" MAIN("\r\n") "\r\n", HEADER("\r\n") "\r\n");
}

TEST(latin_1) {
  check_saved_as("// caf\xE9\n" MAIN("\n") "\n", "/* \xA9 M\xFCller */\n" HEADER("\n") "\n");
}

TEST(text_in_memory_may_come_from_such_files) {
  dlgpu_header headers[] = {{"value.h", "\xEF\xBB\xBF// \xE9\r\n" HEADER("\r\n")}, {0}};
  dlgpu_source source = {.text = "\xEF\xBB\xBF" MAIN("\r\n"), .headers = headers};
  assert_int_equal(answer_of(source), 42);
}

static char *write_utf16(const char *folder, const char *name, const char *latin_1,
                         bool big_endian) {
  size_t size = 2 * strlen(latin_1) + 2;
  char *bytes = host_zeros(size);
  bytes[big_endian] = '\xFF';
  bytes[!big_endian] = '\xFE';
  for (size_t i = 0; latin_1[i]; i++)
    bytes[2 + 2 * i + big_endian] = latin_1[i];
  return write_file(folder, name, bytes, size);
}

TEST(utf_16_in_both_byte_orders) {
  const char *folder = new_folder();
  write_utf16(folder, "value.h", "// caf\xE9\r\n" HEADER("\r\n"), true);
  dlgpu_source source = {.name = write_utf16(folder, "wide.cl", MAIN("\r\n"), false)};
  assert_int_equal(answer_of(source), 42);
}

TEST(utf_16_that_is_damaged_or_has_no_mark_is_refused) {
  const char *folder = new_folder();
  dlgpu_program *program;
  dlgpu_source source = {.name = write_file(folder, "bare.cl", "k\0e\0r\0", 6)};
  assert_invalid(dlgpu_program_build(context, &source, &program), "no byte-order mark");
  source.name = write_file(folder, "cut.cl", "\xFF\xFEk\0e", 5);
  assert_invalid(dlgpu_program_build(context, &source, &program), "cut short");
  source.name = write_file(folder, "half.cl", "\xFF\xFE\0\xD8k\0", 6);
  assert_invalid(dlgpu_program_build(context, &source, &program), "damaged");
}

TEST(upper_case_extension_tells_the_language) {
  /* By its text alone this would be taken for CUDA C++. */
  const char *text = "#define __global__ __kernel\n"
                     "__global__ void answer(__global int *threadIdx) { *threadIdx = 42; }\n";
  assert_int_equal(answer_of((dlgpu_source){.name = write_text(new_folder(), "OLD.CL", text)}), 42);
}

TEST(headers_are_found_in_memory_then_beside_then_in_folders) {
  const char *beside = new_folder(), *first = new_folder(), *second = new_folder();
  dlgpu_header headers[] = {{"a.h", "#define A 1000\n"}, {0}};
  write_text(beside, "a.h", "#error memory comes first\n");
  write_text(beside, "b.h", "#define B 200\n");
  write_text(first, "b.h", "#error the including file's folder comes first\n");
  write_text(first, "c.h", "#include \"sub/d.h\"\n#define C 30\n");
  write_text(second, "c.h", "#error the first folder comes first\n");
  assert_int_equal(mkdir(format("%s/sub", second), 0700), 0);
  write_text(second, "sub/d.h", "#include \"e.h\"\n");
  write_text(second, "sub/e.h", "#define E 4\n");
  write_text(beside, "e.h", "#error beside the including file, not beside the main one\n");
  const char *text =
      "#include \"a.h\"\n#include \"b.h\"\n#include <c.h>\n" ANSWER_IS("A + B + C + E");
  dlgpu_source source = {.name = write_text(beside, "main.cl", text),
                         .headers = headers,
                         .options = LIST(format("-I%s", first), format("-I%s", second))};
  assert_int_equal(answer_of(source), 1234);
}

TEST(what_is_not_a_source_file_is_refused) {
  const char *folder = new_folder();
  assert_fails(try_build((dlgpu_source){.name = format("%s/absent.cl", folder)}),
               DLGPU_ERR_NOT_FOUND, "absent.cl");
  assert_fails(try_build((dlgpu_source){.name = folder}), DLGPU_ERR_NOT_FOUND, folder);
  static const char WITH_NUL[] = ANSWER_IS("1") "\n\0 and more";
  assert_invalid(
      try_build((dlgpu_source){.name = write_file(folder, "zero.cl", WITH_NUL, sizeof WITH_NUL)}),
      "NUL");
}

/* The first bytes of a file of this size are a kernel, and the rest is blank lines. */
static char *write_padded(size_t size) {
  static const char TEXT[] = ANSWER_IS("42");
  char *bytes = memset(host_zeros(size), ' ', size);
  memcpy(bytes, TEXT, sizeof TEXT - 1);
  for (size_t at = 4 * KIB; at < size; at += 4 * KIB)
    bytes[at] = '\n';
  return write_file(new_folder(), "large.cl", bytes, size);
}

TEST(size_limit_is_64_mib) {
  dlgpu_binary *binary;
  assert_ok(dlgpu_compile(&(dlgpu_source){.name = write_padded(64 * MIB)}, "opencl", &binary));
  dlgpu_binary_destroy(binary);
  const char *too_large = write_padded(64 * MIB + 1);
  assert_fails(try_build((dlgpu_source){.name = too_large}), DLGPU_ERR_LIMIT, "67108864");
  const char *including = format("#include \"%s\"\n" ANSWER_IS("1"), too_large);
  assert_fails(try_build((dlgpu_source){.text = including}), DLGPU_ERR_LIMIT, "67108864");
}

static dlgpu_source nested_includes(int depth) {
  const char *folder = new_folder();
  for (int i = 1; i < depth; i++)
    write_text(folder, format("%d.h", i), format("#include \"%d.h\"\n", i + 1));
  write_text(folder, format("%d.h", depth), "#define VALUE 42\n");
  return (dlgpu_source){.name =
                            write_text(folder, "deep.cl", "#include \"1.h\"\n" ANSWER_IS("VALUE"))};
}

TEST(include_depth_limit_is_200) {
  assert_int_equal(answer_of(nested_includes(200)), 42);
  assert_fails(try_build(nested_includes(201)), DLGPU_ERR_LIMIT, "200");
}

TEST(header_may_include_itself_only_behind_a_guard) {
  check_saved_as(MAIN("\n"), "#ifndef VALUE\n#define VALUE 42\n#include \"value.h\"\n#endif\n");
  const char *endless = write_text(new_folder(), "self.cl", "#include \"self.cl\"\n");
  assert_fails(try_build((dlgpu_source){.name = endless}), DLGPU_ERR_LIMIT, "self.cl");
}
