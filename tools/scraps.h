/* Text and lists that last until the command exits. When memory runs out, it does so at once. */
#ifndef SCRAPS_H
#define SCRAPS_H

#include <stdio.h>

#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_LIKE(text, first) __attribute__((format(__MINGW_PRINTF_FORMAT, text, first)))
#else
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#endif

/* All zero. */
void *scrap(size_t size);
PRINTF_LIKE(1, 2) char *scrap_text(const char *format, ...);

/* Starts as all zero; from the first word on, `words` ends in NULL. */
typedef struct {
  const char **words;
  size_t count;
} word_list;

void add_word(word_list *list, const char *word);

/* The end of some output, which may be endless. Starts as all zero. */
typedef struct {
  char *bytes; /* NULL, or followed by a NUL */
  size_t size;
} capture;

void capture_add(capture *into, const char *bytes, size_t size);

#endif
