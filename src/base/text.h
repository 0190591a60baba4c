/* A growing run of bytes that always ends in NUL. A zeroed one is empty and ready. Running out of
 * memory is remembered, so a caller appends freely and checks once, at the end. */
#ifndef DLG_TEXT_H
#define DLG_TEXT_H

#include "base/arena.h"

#include <stdarg.h>

typedef struct dlg_text {
  char *data;
  size_t length, capacity;
  bool failed;
} dlg_text;

void dlg_text_append(dlg_text *text, const void *bytes, size_t length);
void dlg_text_add(dlg_text *text, const char *string);
void dlg_text_format(dlg_text *text, const char *format, ...) DLG_PRINTF(2, 3);
void dlg_text_vformat(dlg_text *text, const char *format, va_list args) DLG_PRINTF(2, 0);
/* Appends `string` as a C string literal, quotes included. */
void dlg_text_quote(dlg_text *text, const char *string);
/* What has been appended so far; never NULL. */
const char *dlg_text_get(const dlg_text *text);
/* Moves the text into the arena and releases it. NULL if memory ran out, now or earlier. */
char *dlg_text_finish(dlg_text *text, dlg_arena *arena);
/* Copies the text out as snprintf would, releases it, and returns its whole length. */
size_t dlg_text_deliver(dlg_text *text, char *out, size_t capacity);
void dlg_text_release(dlg_text *text);

bool dlg_starts_with(const char *string, const char *prefix);
/* Whether `word` is among `words`, which are separated by spaces. */
bool dlg_is_listed(const char *word, const char *words);
/* These know ASCII only, whatever the caller's locale. */
char dlg_lower(char c);
bool dlg_is_word_char(char c);
/* Of the run of word characters that `text` starts with. */
size_t dlg_word_length(const char *text);
bool dlg_same_ignoring_case(const char *a, const char *b);

#endif
