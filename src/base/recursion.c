#include "base/recursion.h"

#include "base/ptx_tokens.h"

#include <stdlib.h>

static const char NEVER_SLEEP[] = "{ .reg .u32 dlg_n; .reg .pred dlg_p; mov.u32 dlg_n, %ntid.x; "
                                  "setp.eq.u32 dlg_p, dlg_n, 0; @dlg_p nanosleep.u32 0; }";

typedef struct function {
  token name;
  const char *body;
  enum { UNSEEN, ENTERED, LEFT } state;
  bool needs_guard;
} function;

typedef struct functions {
  function *items;
  size_t count;
} functions;

static int by_name(const void *one, const void *other) {
  const token *a = one, *b = other;
  if (a->length != b->length) return a->length < b->length ? -1 : 1;
  return memcmp(a->text, b->text, a->length);
}

static int by_place(const void *one, const void *other) {
  const function *a = one, *b = other;
  return (a->body > b->body) - (a->body < b->body);
}

/* Reads from after ".func". The name is the first word outside parentheses that is no directive,
 * and a prototype has no body. */
static function read_function(const char **at) {
  function found = {0};
  long depth = 0;
  token word = next_token(at);
  for (; word.length && !is(word, "{") && !is(word, ";"); word = next_token(at)) {
    if (!depth && !found.name.text && !strchr("(.", *word.text)) found.name = word;
    depth += is(word, "(") - is(word, ")");
  }
  if (found.name.text && is(word, "{")) found.body = *at;
  return found;
}

static dlgpu_status list_functions(dlg_arena *arena, const char *at, functions *out) {
  for (token word = next_token(&at); word.length; word = next_token(&at)) {
    function found = is(word, ".func") ? read_function(&at) : (function){0};
    if (!found.body) continue;
    out->items = dlg_arena_grow(arena, out->items, out->count, sizeof found);
    if (!out->items) return dlg_no_memory();
    out->items[out->count++] = found;
  }
  return DLGPU_OK;
}

/* To name a function counts as calling it. A call through a pointer needs no guard. */
static void find_circles(const functions *all, function *caller, size_t chain) {
  caller->needs_guard |= caller->state == ENTERED || chain > DLG_LONGEST_CHAIN;
  if (caller->state != UNSEEN || chain > DLG_LONGEST_CHAIN) return;
  caller->state = ENTERED;
  const char *at = caller->body;
  for (long depth = 1; depth && *at;) {
    token word = next_token(&at);
    depth += is(word, "{") - is(word, "}");
    function *callee = bsearch(&word, all->items, all->count, sizeof *callee, by_name);
    if (callee) find_circles(all, callee, chain + 1);
  }
  caller->state = LEFT;
}

static const char *text_after(const char *at, const char *directive) {
  token word = next_token(&at);
  while (word.length && !is(word, directive))
    word = next_token(&at);
  return skip_blanks(at);
}

/* That came with Volta, and with PTX 6.2. */
static bool can_sleep(const char *ptx) {
  enum { VOLTA = 70 };
  char *dot;
  long major = strtol(text_after(ptx, ".version"), &dot, 10);
  bool is_known = major > 6 || (major == 6 && *dot == '.' && strtol(dot + 1, NULL, 10) >= 2);
  const char *target = text_after(ptx, ".target");
  return is_known && dlg_starts_with(target, "sm_") && strtol(target + 3, NULL, 10) >= VOLTA;
}

static dlgpu_status add_guards(dlg_arena *arena, const char *rest, const functions *all,
                               const char **out) {
  dlg_text text = {0};
  for (const function *each = all->items; each < all->items + all->count; each++) {
    if (!each->needs_guard) continue;
    dlg_text_append(&text, rest, (size_t)(each->body - rest));
    dlg_text_add(&text, NEVER_SLEEP);
    rest = each->body;
  }
  dlg_text_add(&text, rest);
  *out = dlg_text_finish(&text, arena);
  return *out ? DLGPU_OK : dlg_no_memory();
}

static dlgpu_status mark_circles(dlg_arena *arena, const char *ptx, functions *all, bool *has_any) {
  *has_any = false;
  if (strstr(ptx, ".func")) DLG_TRY(list_functions(arena, ptx, all));
  if (all->count) qsort(all->items, all->count, sizeof *all->items, by_name);
  for (size_t i = 0; i < all->count; i++) {
    find_circles(all, &all->items[i], 0);
    *has_any |= all->items[i].needs_guard;
  }
  return DLGPU_OK;
}

dlgpu_status dlg_ptx_recurses(dlg_arena *arena, const char *ptx, bool *out) {
  return mark_circles(arena, ptx, &(functions){0}, out);
}

dlgpu_status dlg_ptx_guard(dlg_arena *arena, const char *ptx, const char **out) {
  functions all = {0};
  bool recurses;
  DLG_TRY(mark_circles(arena, ptx, &all, &recurses));
  *out = recurses ? NULL : ptx;
  if (!recurses || !can_sleep(ptx)) return DLGPU_OK;
  qsort(all.items, all.count, sizeof *all.items, by_place);
  return add_guards(arena, ptx, &all, out);
}
