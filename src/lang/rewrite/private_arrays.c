/* Finds how much private memory the arrays of each kernel take, for a driver that does not say.
 * It counts only what is plain to see, so the truth may be more. */
#include "lang/pp/constant.h"
#include "lang/rewrite/outline.h"

#include <stdlib.h>

/* More than any stack holds, and small enough to multiply. */
#define PLENTY ((size_t)1 << 31)

/* The bytes of a function's arrays, or of a typedef. */
static size_t *bytes_of(cl_outline *o, const dlg_token *name, size_t *none) {
  dlg_spelling *mark = dlg_cl_note_on(o, "[]", name);
  if (!mark->tag) mark->tag = dlg_lang_alloc(&o->unit, 1, sizeof(size_t));
  return mark->tag ? mark->tag : none;
}

static size_t known_bytes(cl_outline *o, const dlg_token *name) {
  return dlg_is_identifier(name) ? *bytes_of(o, name, &(size_t){0}) : 0;
}

static size_t size_of_type(cl_outline *o, const dlg_token *token) {
  static const char *const BY_SIZE[] = {"char uchar bool", "short ushort half",
                                        "int uint float signed unsigned",
                                        "long ulong double size_t"};
  const char *text = token->symbol->text;
  size_t length = strcspn(text, "0123456789"), lanes = strtoul(text + length, NULL, 10);
  const char *scalar = dlg_intern(&o->unit, text, length)->text;
  for (size_t i = 0; i < DLG_COUNT(BY_SIZE) && lanes <= 16; i++)
    if (dlg_is_listed(scalar, BY_SIZE[i])) return dlg_max(lanes, 1) << i;
  return known_bytes(o, token);
}

static size_t length_in(cl_outline *o, size_t open) {
  size_t close = o->partner[open];
  for (size_t at = open + 1; at < close; at++)
    if (o->tokens[at].kind == DLG_TOKEN_NAME) return 1;
  int64_t length = close > open + 1 ? dlg_evaluate(&o->unit, &o->tokens[open], &o->tokens[open + 1],
                                                   close - open - 1)
                                    : 1;
  return length < 1 ? 1 : dlg_min((size_t)length, PLENTY);
}

/* Of the names that the statement at `at` declares, if it is a declaration of private ones. */
static size_t declared_bytes(cl_outline *o, size_t at, size_t end) {
  while (dlg_is_listed(o->tokens[at].symbol->text, "const volatile private __private typedef"))
    at++;
  if (dlg_is_listed(o->tokens[at].symbol->text, "signed unsigned"))
    at += cl_word_of(&o->tokens[at + 1]) == CL_WORD_BASIC_TYPE;
  size_t element = size_of_type(o, &o->tokens[at]), total = 0;
  if (!element || !dlg_is_identifier(&o->tokens[at + 1])) return 0;
  for (at++; at < end && !dlg_is(&o->tokens[at], ";"); at = dlg_cl_step(o, at)) {
    const dlg_token *before = &o->tokens[at - 1];
    if (!dlg_is_identifier(before + 1) || (total && !dlg_is(before, ","))) continue;
    size_t bytes = element;
    for (size_t open = at + 1; dlg_is(&o->tokens[open], "["); open = o->partner[open] + 1)
      bytes = dlg_min(bytes * length_in(o, open), PLENTY);
    total = dlg_min(total + bytes, PLENTY);
  }
  return total;
}

/* Of the functions that are called, only the largest counts, since their memory may be shared. */
static size_t bytes_between(cl_outline *o, size_t first, size_t end) {
  size_t own = 0, called = 0;
  for (size_t at = first; at < end; at++) {
    const dlg_token *token = &o->tokens[at];
    if (dlg_is(token + 1, "(")) called = dlg_max(called, known_bytes(o, token));
    if (at == first || dlg_is_listed(token[-1].symbol->text, "{ } ;"))
      own = dlg_min(own + declared_bytes(o, at, end), PLENTY);
  }
  return dlg_min(own + called, PLENTY);
}

static void note_typedef(cl_outline *o, const cl_declaration *read) {
  size_t name = read->first;
  for (size_t at = read->first; at < read->end; at = dlg_cl_step(o, at))
    if (dlg_is_identifier(&o->tokens[at])) name = at;
  *bytes_of(o, &o->tokens[name], &(size_t){0}) = bytes_between(o, read->first, read->end);
}

static void note_function(cl_outline *o, const cl_declaration *read, dlg_arena *arena,
                          dlg_private_needs *out) {
  const dlg_token *name = &o->tokens[read->params - 1];
  size_t bytes = bytes_between(o, read->body + 1, o->partner[read->body]);
  *bytes_of(o, name, &(size_t){0}) = bytes;
  if (!read->is_kernel || bytes < DLG_NOTABLE_PRIVATE_BYTES) return;
  dlg_private_need *items = dlg_arena_grow(arena, out->items, out->count, sizeof *items);
  const char *kernel = dlg_arena_string(arena, name->symbol->text);
  if (!items || !kernel) {
    dlg_lang_no_memory(&o->unit);
    return;
  }
  items[out->count++] = (dlg_private_need){kernel, bytes};
  out->items = items;
}

void dlg_cl_find_private_needs(cl_outline *o, dlg_arena *arena, dlg_private_needs *out) {
  for (size_t i = 0; i < o->declaration_count && o->unit.status == DLGPU_OK; i++) {
    const cl_declaration *read = &o->declarations[i];
    if (read->is_typedef)
      note_typedef(o, read);
    else if (read->body && read->params)
      note_function(o, read, arena, out);
  }
}
