/* Steps through OpenCL C that has not been preprocessed, past its comments and literals. */
#ifndef DLG_OPENCL_TOKENS_H
#define DLG_OPENCL_TOKENS_H

#include "base/text.h"

#include <string.h>

/* Past one word, literal, comment or other character. */
static inline const char *dlg_opencl_skip_token(const char *at) {
  if (dlg_is_word_char(*at)) return at + dlg_word_length(at);
  if (dlg_starts_with(at, "//")) return at + strcspn(at, "\n");
  if (dlg_starts_with(at, "/*")) {
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
  }
  if (*at != '"' && *at != '\'') return at + 1;
  char quote = *at++;
  while (*at && *at != quote && *at != '\n')
    at += *at == '\\' && at[1] ? 2 : 1;
  return at + (*at == quote);
}

static inline bool dlg_opencl_is_name(const char *at, const char *name) {
  return dlg_word_length(at) == strlen(name) && dlg_starts_with(at, name);
}

/* The first token from `at` on that is the name, or NULL. */
static inline const char *dlg_opencl_find_name(const char *at, const char *name) {
  while (*at && !dlg_opencl_is_name(at, name))
    at = dlg_opencl_skip_token(at);
  return *at ? at : NULL;
}

static inline const char *dlg_opencl_skip_blanks(const char *at) {
  while ((*at && strchr(" \t\r\n\\", *at)) || dlg_starts_with(at, "/*") ||
         dlg_starts_with(at, "//"))
    at = dlg_opencl_skip_token(at);
  return at;
}

/* Past the parenthesis that closes the one at `at`, or NULL if a semicolon or a brace comes first.
 */
static inline const char *dlg_opencl_skip_parentheses(const char *at) {
  for (size_t depth = 0; *at && !strchr(";{}", *at); at = dlg_opencl_skip_token(at)) {
    depth += *at == '(';
    if (*at == ')' && --depth == 0) return at + 1;
  }
  return NULL;
}

#endif
