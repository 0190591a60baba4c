#include "base/text.h"

#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

static bool reserve(dlg_text *text, size_t more) {
  if (text->failed) return false;
  if (more < text->capacity - text->length) return true;
  size_t capacity = dlg_max(2 * text->capacity, text->length + more + 64);
  char *data = more < SIZE_MAX / 4 ? dlg_resize(text->data, capacity) : NULL;
  text->failed = !data;
  if (!data) return false;
  text->data = data;
  text->capacity = capacity;
  return true;
}

void dlg_text_append(dlg_text *text, const void *bytes, size_t length) {
  if (!reserve(text, length)) return;
  if (length) memcpy(text->data + text->length, bytes, length);
  text->length += length;
  text->data[text->length] = '\0';
}

void dlg_text_add(dlg_text *text, const char *string) {
  dlg_text_append(text, string, strlen(string));
}

void dlg_text_vformat(dlg_text *text, const char *format, va_list args) {
  va_list measured;
  va_copy(measured, args);
  int length = vsnprintf(NULL, 0, format, measured);
  va_end(measured);
  if (length < 0) text->failed = true;
  if (!reserve(text, (size_t)length)) return;
  vsnprintf(text->data + text->length, (size_t)length + 1, format, args);
  text->length += (size_t)length;
}

void dlg_text_format(dlg_text *text, const char *format, ...) {
  va_list args;
  va_start(args, format);
  dlg_text_vformat(text, format, args);
  va_end(args);
}

void dlg_text_quote(dlg_text *text, const char *string) {
  dlg_text_add(text, "\"");
  for (const char *c = string; *c; c++) {
    /* A question mark is escaped because two of them can open a trigraph. */
    if (*c == '"' || *c == '\\' || *c == '?')
      dlg_text_format(text, "\\%c", *c);
    else if ((unsigned char)*c < ' ')
      dlg_text_format(text, "\\%03o", (unsigned)*c);
    else
      dlg_text_append(text, c, 1);
  }
  dlg_text_add(text, "\"");
}

DLG_NOINLINE const char *dlg_text_get(const dlg_text *text) {
  return text->data ? text->data : "";
}

char *dlg_text_finish(dlg_text *text, dlg_arena *arena) {
  char *copy = text->failed ? NULL : dlg_arena_copy(arena, text->data, text->length);
  dlg_text_release(text);
  return copy;
}

size_t dlg_text_deliver(dlg_text *text, char *out, size_t capacity) {
  size_t length = text->length;
  if (out && capacity) snprintf(out, capacity, "%s", dlg_text_get(text));
  dlg_text_release(text);
  return length;
}

void dlg_text_release(dlg_text *text) {
  dlg_release(text->data);
  *text = (dlg_text){0};
}

bool dlg_starts_with(const char *string, const char *prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

char dlg_lower(char c) {
  return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

bool dlg_is_word_char(char c) {
  return (dlg_lower(c) >= 'a' && dlg_lower(c) <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

size_t dlg_word_length(const char *text) {
  size_t length = 0;
  while (dlg_is_word_char(text[length]))
    length++;
  return length;
}

bool dlg_same_ignoring_case(const char *a, const char *b) {
  for (; dlg_lower(*a) == dlg_lower(*b); a++, b++)
    if (!*a) return true;
  return false;
}

bool dlg_is_listed(const char *word, const char *words) {
  size_t length = strlen(word);
  for (const char *at = length ? strstr(words, word) : NULL; at; at = strstr(at + 1, word))
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) return true;
  return false;
}
