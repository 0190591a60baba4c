#include "texts.h"

#include "command.h"

#include <stdlib.h>
#include <string.h>

bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

bool ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

bool is_listed(const char *text, const char *words) {
  size_t length = strlen(text);
  for (size_t each; (each = strcspn(words, " ")); words += each + (words[each] == ' '))
    if (each == length && memcmp(words, text, length) == 0) return true;
  return false;
}

const char *quoted(const char *text) {
  writing w;
  FILE *out = start_writing(&w);
  fputc('"', out);
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    fprintf(out, *c < ' ' || strchr("\"\\?", *c) ? "\\%03o" : "%c", *c);
  fputc('"', out);
  return finish_writing(&w);
}

void add_words(word_list *list, const word_list *more) {
  for (size_t i = 0; i < more->count; i++)
    add_word(list, more->words[i]);
}

void *grow(void *items, size_t count, size_t *capacity, size_t item_size) {
  if (count < *capacity) return items;
  *capacity = 2 * count + 4;
  void *larger = scrap(*capacity * item_size);
  return count ? memcpy(larger, items, count * item_size) : larger;
}

FILE *start_writing(writing *w) {
  if (!(w->file = open_memstream(&w->text, &w->size))) exit(fail("out of memory"));
  return w->file;
}

char *finish_writing(writing *w) {
  if (ferror(w->file) | fclose(w->file)) exit(fail("out of memory"));
  char *kept = memcpy(scrap(w->size + 1), w->text, w->size);
  free(w->text);
  return kept;
}
