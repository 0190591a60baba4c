#include "lang/pp/in_place.h"

#include "lang/pp/lexer.h"

#include <stdlib.h>

typedef struct change {
  size_t start, length; /* in the text with its lines joined */
  const char *text;
} change;

typedef struct changes {
  change *items;
  size_t count;
} changes;

/* Notes the new text in the symbol of each edited token, and lists each symbol once. */
static bool list_changes(dlg_rewrite *rewrite, changes *out) {
  const dlg_preprocessed *program = rewrite->program;
  size_t text_length = strlen(program->text);
  for (size_t i = 0; i < program->tokens.count; i++) {
    if (!rewrite->edits[i]) continue;
    dlg_spelling *symbol = program->tokens.items[i].symbol;
    size_t start = (uintptr_t)symbol->origin - (uintptr_t)program->text;
    if (!symbol->origin || start >= text_length) return false;
    if (symbol->meaning) continue;
    change *items = dlg_lang_grow(rewrite->unit, out->items, out->count, sizeof *items);
    if (!items) return false;
    items[out->count++] = (change){start, symbol->length, dlg_excerpt(rewrite, i, i + 1)};
    out->items = items;
    symbol->meaning = dlg_spelling_of(rewrite->unit, items[out->count - 1].text);
  }
  return true;
}

static bool copies_agree(dlg_rewrite *rewrite) {
  for (size_t i = 0; i < rewrite->program->tokens.count; i++) {
    const dlg_spelling *symbol = rewrite->program->tokens.items[i].symbol;
    const dlg_spelling *changed = symbol->origin ? symbol->meaning : NULL;
    if (changed && strcmp(changed->text, dlg_excerpt(rewrite, i, i + 1)) != 0) return false;
  }
  return true;
}

static int by_start(const void *left, const void *right) {
  const change *a = left;
  const change *b = right;
  return (a->start > b->start) - (a->start < b->start);
}

static const char *past(const char *source, size_t characters) {
  while (characters--)
    dlg_take_source_char(&source);
  return source;
}

bool dlg_rewrite_in_place(dlg_rewrite *rewrite, const char *source, dlg_text *out) {
  changes all = {0};
  if (!list_changes(rewrite, &all) || !copies_agree(rewrite)) return false;
  if (all.count) qsort(all.items, all.count, sizeof *all.items, by_start);
  size_t done = 0;
  for (size_t i = 0; i < all.count; i++) {
    const change *next = &all.items[i];
    const char *start = past(source, next->start - done);
    const char *end = past(start, next->length);
    dlg_text_append(out, source, (size_t)(start - source));
    for (source = start; source < end; source++)
      if (*source == '\n') dlg_text_add(out, "\\\n");
    dlg_text_add(out, next->text);
    done = next->start + next->length;
  }
  dlg_text_add(out, source);
  return true;
}
