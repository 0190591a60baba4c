/* Usage: test_preprocessor [FILE]...
 * Each file, which must include nothing, is also compared token for token with `clang -E`. */
#include "support.h"

#include "base/os.h"
#include "lang/pp/preprocess.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char **files;

/* The tokens with a space after each, and then the directives that are passed on. */
static dlgpu_status preprocess(const char *text, const char *const *options, const char **out) {
  dlg_lang_input input = input_of(text, options);
  dlg_lang_unit unit;
  dlg_preprocessed program;
  dlg_text spelled = {0};
  dlg_lang_start(&unit);
  dlgpu_status status = dlg_preprocess(
      &unit, &(dlg_pp_setup){.input = &input, .predefined = "", .is_like_clang = true}, &program);
  for (size_t i = 0; i + 1 < program.tokens.count; i++)
    dlg_text_format(&spelled, "%s ", program.tokens.items[i].symbol->text);
  for (size_t i = 0; i < program.directive_count; i++)
    dlg_text_format(&spelled, "[%zu %s]", program.directives[i].before, program.directives[i].text);
  *out = dlg_text_finish(&spelled, &arena);
  dlg_tokens_release(&unit, &program.tokens);
  dlg_lang_release(&unit);
  return status;
}

static const char *tokens_of(const char *text, const char *const *options) {
  const char *spelled;
  if (preprocess(text, options, &spelled) != DLGPU_OK) fail_msg("%s", dlg_cause());
  return spelled;
}

static const char *read_file(const char *path) {
  dlg_text text = {0};
  assert_int_equal(dlg_file_read(path, SIZE_MAX, &text), DLGPU_OK);
  return dlg_text_finish(&text, &arena);
}

/* NULL if there is no clang. */
static const char *output_of_clang(char *path) {
  char output[] = P_tmpdir "/dlgpu-clang-XXXXXX";
  close(mkstemp(output));
  char *command[] = {"clang",    "-E", "-P",   "-w", "-undef", "-xc",
                     "-std=c99", "-o", output, path, NULL};
  pid_t child;
  int status = 0;
  bool ran = posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0;
  if (ran) waitpid(child, &status, 0);
  const char *text = ran && status == 0 ? read_file(output) : NULL;
  unlink(output);
  assert_int_equal(status, 0);
  return text;
}

TEST(gives_the_tokens_that_clang_does) {
  if (!*files) skip();
  for (char **path = files; *path; path++) {
    const char *theirs = output_of_clang(*path);
    if (!theirs) skip();
    /* What is left has no macros, so this only splits it into tokens. */
    theirs = tokens_of(theirs, NULL);
    const char *ours = tokens_of(read_file(*path), NULL);
    size_t same = 0;
    while (ours[same] && ours[same] == theirs[same])
      same++;
    size_t from = same - dlg_min(same, 40);
    if (ours[same] != theirs[same])
      fail_msg("%s\nours:  %.100s\nclang: %.100s", *path, ours + from, theirs + from);
  }
}

TEST(options_define_and_undefine_in_order) {
  assert_string_equal(
      tokens_of("A B C F(2) E", LIST("-DA", "-DB=x y", "-DC", "-UC", "-DF(x)=x+1", "-DE=", "-w")),
      "1 x y C 2 + 1 ");
}

TEST(an_option_cannot_hold_a_second_directive) {
  assert_string_equal(tokens_of("A B", LIST("-DA=1\n#define B 2")), "1 B ");
}

TEST(includes_by_name_and_by_macro) {
  assert_string_equal(
      tokens_of("#define H <once.h>\n#include H\n#include \"once.h\"\n__FILE__", NULL),
      "once \"once.h\" \"test.cl\" ");
}

TEST(pragmas_keep_their_place_and_unroll_expands) {
  assert_string_equal(tokens_of("#define N 4\n#define P(x) _Pragma(#x)\na\n#pragma unroll N\nb "
                                "P(unroll (N)) c\n#pragma other N",
                                NULL),
                      "a b c [1 #pragma unroll 4][2 #pragma unroll ( 4 )][3 #pragma other N]");
}

TEST(takes_any_bytes_in_comments_and_no_last_newline) {
  assert_string_equal(tokens_of("a /* \xe9 ' */ // \xc3\xa9 \"\n\"\xe9\" \\ \nb", NULL),
                      "a \"\xe9\" b ");
}

TEST(mistakes_are_named_with_their_line) {
  static const char *const cases[][2] = {
      {"\n#include <missing.h>", "test.cl:2: error: cannot find the header 'missing.h'"},
      {"a \\\n b\n#error no  good", "test.cl:3: error: #error no good"},
      {"\n/* open", "test.cl:2: error: this comment is never closed"},
      {"#if 1\n", "test.cl:1: error: #if without #endif"},
      {"#endif", "#endif without #if"},
      {"#if 0\n#else\n#elif 1\n#endif", "#elif after #else"},
      {"#if\n#endif", "incomplete"},
      {"#if 1.5\n#endif", "'1.5' cannot stand here"},
      {"#if 1 / 0\n#endif", "division by zero"},
      {"#if defined(\n#endif", "'defined' needs"},
      {"#define F(a, a)", "malformed"},
      {"#define F(a) #b", "'#' is not followed"},
      {"#define F(a) a ##", "either end"},
      {"#define F(a) a\nF(1, 2)", "test.cl:2: error: macro 'F' takes 1 arguments, but is given 2"},
      {"#define F(a) a\nF(1", "never end"},
      {"#define F(a) a ## +\nF(x)", "does not give one token"},
      {"#frobnicate", "not a directive"},
      {"#line 7 \"x.cl\"\n\"open", "x.cl:7: error: stray or unclosed \"open"}};
  for (size_t i = 0; i < DLG_COUNT(cases); i++) {
    const char *ignored;
    assert_failure(preprocess(cases[i][0], NULL, &ignored), DLGPU_ERR_COMPILE, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  (void)argc;
  files = argv + 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gives_the_tokens_that_clang_does),
      cmocka_unit_test(options_define_and_undefine_in_order),
      cmocka_unit_test(an_option_cannot_hold_a_second_directive),
      cmocka_unit_test(includes_by_name_and_by_macro),
      cmocka_unit_test(pragmas_keep_their_place_and_unroll_expands),
      cmocka_unit_test(takes_any_bytes_in_comments_and_no_last_newline),
      cmocka_unit_test(mistakes_are_named_with_their_line)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
