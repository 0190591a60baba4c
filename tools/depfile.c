#include "depfile.h"

#include "scraps.h"

#include <string.h>

/* Make takes a '=' in the output, or in the first word after the colon, for an assignment. It does
 * not see one that a function gives, nor one after another word. The word here is one that Make
 * expands to nothing and Ninja reads as blank space. */
static const char HIDDEN_SIGN[] = "$(strip =)", EMPTY_WORD[] = "$^ ";

static bool has_escape_before_syntax(const char *path) {
  return strstr(path, "\\#") || strstr(path, "\\:");
}

static bool make_can_name(const char *path, bool is_output) {
  char last = path[strlen(path) - 1];
  bool is_archive_member = last == ')' && strchr(path, '(');
  bool is_home = path[0] == '~' && (!path[1] || path[1] == '/');
  return !is_archive_member && !is_home && !has_escape_before_syntax(path) &&
         last != (is_output ? '&' : ' ');
}

bool fits_in_depfile(const char *path, bool is_output, depfile_reader reader) {
  char last = path[strlen(path) - 1];
  if (strpbrk(path, "\t\n\r;|") || last == '\\') return false;
  if (reader != FOR_NINJA && !make_can_name(path, is_output)) return false;
  return reader == FOR_MAKE || is_output || last != ':';
}

static char *write_text(char *out, const char *text) {
  while (*text)
    *out++ = *text++;
  return out;
}

static char *write_path(char *out, const char *path, const char *escaped) {
  size_t backslashes = 0;
  for (const char *c = path; *c; c++) {
    bool is_drive = *c == ':' && c == path + 1 && (c[1] == '/' || c[1] == '\\');
    bool is_escaped = strchr(escaped, *c) && !is_drive;
    if (is_escaped && *c == '=') {
      out = write_text(out, HIDDEN_SIGN);
    } else {
      /* Backslashes stand for themselves, except before what is escaped. */
      for (size_t i = 0; is_escaped && !strchr("#:", *c) && i < backslashes; i++)
        *out++ = '\\';
      if (is_escaped) *out++ = '\\';
      if (*c == '$') *out++ = '$';
      *out++ = *c;
    }
    backslashes = *c == '\\' ? backslashes + 1 : 0;
  }
  return out;
}

static char *write_source(char *out, const char *path, bool is_first, depfile_reader reader) {
  const char *sign = reader == FOR_BOTH ? strchr(path, '=') : NULL;
  *out++ = ' ';
  if (sign && is_first) out = write_text(out, EMPTY_WORD);
  /* A path that starts with "=" or "+=" would assign to the word before it. */
  if (sign && sign - path < 2 && *path != '/') out = write_text(out, "./");
  return write_path(out, path, reader == FOR_MAKE ? " #:=*?[" : " #:");
}

/* The output is spelt for Make unless the rule is for Ninja alone. With `deps = gcc` Ninja does not
 * read that name, and without it Ninja rebuilds if it does not know the name. */
const char *make_depfile(const char *output, const dlgpu_binary *binary, depfile_reader reader) {
  static const char *const ESCAPED_IN_OUTPUT[] = {
      [FOR_BOTH] = " #:=%", [FOR_MAKE] = " #:=%*?[", [FOR_NINJA] = " #:"};
  size_t characters = strlen(output) + 1;
  for (size_t i = 0; dlgpu_binary_file(binary, i); i++)
    characters += 1 + strlen(dlgpu_binary_file(binary, i));
  char *text = scrap(characters * sizeof HIDDEN_SIGN); /* nothing grows by more than that */
  char *out = write_path(text, output, ESCAPED_IN_OUTPUT[reader]);
  *out++ = ':';
  for (size_t i = 0; dlgpu_binary_file(binary, i); i++)
    out = write_source(out, dlgpu_binary_file(binary, i), i == 0, reader);
  *out = '\n';
  return text;
}
