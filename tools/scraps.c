#include "scraps.h"

#include "command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAPTURE_BYTES = 1 << 20 };

/* Each is linked to the one before, so that a leak checker finds them all in use. */
typedef union header {
  union header *previous;
  max_align_t alignment;
} header;

void *scrap(size_t size) {
  static header *volatile latest;
  header *block = calloc(1, sizeof *block + size);
  if (!block) exit(fail("out of memory"));
  block->previous = latest;
  latest = block;
  return block + 1;
}

char *scrap_text(const char *format, ...) {
  if (!format) return scrap(1); /* never so; under UBSan, GCC wants to be told */
  va_list values;
  va_start(values, format);
  int length = vsnprintf(NULL, 0, format, values);
  va_end(values);
  size_t size = (length > 0 ? (size_t)length : 0) + 1;
  char *text = scrap(size);
  va_start(values, format);
  vsnprintf(text, size, format, values);
  va_end(values);
  return text;
}

void add_word(word_list *list, const char *word) {
  const char **words = scrap((list->count + 2) * sizeof *words);
  if (list->count) memcpy(words, list->words, list->count * sizeof *words);
  words[list->count++] = word;
  list->words = words;
}

void capture_add(capture *into, const char *bytes, size_t size) {
  if (!into->bytes) into->bytes = scrap(CAPTURE_BYTES + 1);
  for (size_t i = 0; i < size; i++) {
    if (into->size == CAPTURE_BYTES) {
      into->size /= 2;
      memcpy(into->bytes, into->bytes + into->size, into->size);
    }
    into->bytes[into->size++] = bytes[i];
  }
  into->bytes[into->size] = '\0';
}
