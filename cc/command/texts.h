/* Small helpers for text. What they give lasts until the command exits. */
#ifndef TEXTS_H
#define TEXTS_H

#include "scraps.h"

#include <stdbool.h>

bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);
/* Whether it is one of these, which are separated by spaces. */
bool is_listed(const char *text, const char *words);

/* As a string literal of C. */
const char *quoted(const char *text);

void add_words(word_list *list, const word_list *more);

/* An array with room for one more than `count`. */
void *grow(void *items, size_t count, size_t *capacity, size_t item_size);

typedef struct {
  FILE *file;
  char *text;
  size_t size;
} writing;

FILE *start_writing(writing *w);
char *finish_writing(writing *w);

#endif
