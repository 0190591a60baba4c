/* The words of PTX, for the two files that read it. */
#ifndef DLG_PTX_TOKENS_H
#define DLG_PTX_TOKENS_H

#include "base/text.h"

#include <string.h>

typedef struct token {
  const char *text;
  size_t length;
} token;

static inline const char *skip_blanks(const char *at) {
  for (;;) {
    at += strspn(at, " \t\r\n");
    const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    if (end)
      at = end + 2;
    else if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
      at += at[1] == '/' ? strcspn(at, "\n") : strlen(at);
    else
      return at;
  }
}

/* A word, a directive with its dot, a string, or one other character. Empty at the end. */
static inline token next_token(const char **at) {
  const char *start = skip_blanks(*at), *end = start + (*start != '\0');
  if (*start == '"') {
    end += strcspn(end, "\"\n");
    end += *end == '"';
  } else if (dlg_is_word_char(*start) || *start == '.' || *start == '$' || *start == '%') {
    while (dlg_is_word_char(*end) || *end == '$')
      end++;
  }
  *at = end;
  return (token){start, (size_t)(end - start)};
}

static inline bool is(token word, const char *text) {
  return word.length == strlen(text) && !memcmp(word.text, text, word.length);
}

#endif
