#include "lang/ir/compiler.h"

typedef struct ir_entry {
  const void *first, *second;
  uint64_t third;
  void *value;
  struct ir_entry *next;
} entry;

static bool completes(ir_compiler *c, void (*work)(ir_compiler *c, void *data), void *data) {
  jmp_buf handler;
  c->handler = &handler;
  if (setjmp(handler)) return false;
  work(c, data);
  c->handler = NULL;
  return true;
}

const ir_failure *dlg_ir_try(ir_compiler *c, void (*work)(ir_compiler *c, void *data), void *data) {
  jmp_buf *outer = c->handler;
  ir_place place = c->here;
  size_t depth = c->depth;
  bool is_done = completes(c, work, data);
  c->handler = outer;
  if (is_done) return NULL;
  if (outer) dlg_ir_check(c);
  c->here = place;
  c->depth = depth;
  return c->failure;
}

void dlg_ir_throw(ir_compiler *c, const ir_failure *failure) {
  c->failure = failure;
  longjmp(*c->handler, 1);
}

void dlg_ir_check(ir_compiler *c) {
  if (c->unit.status != DLGPU_OK) dlg_ir_throw(c, NULL);
}

static const dlg_token *blamed(const ir_compiler *c, const dlg_token *at) {
  return c->site && (!at || ir_is_in_library(c, at)) ? c->site : at;
}

const char *dlg_ir_keep(ir_compiler *c, dlg_text *text) {
  size_t length = text->length;
  const char *kept = dlg_lang_keep(&c->unit, text);
  dlg_ir_check(c);
  dlg_ir_spend(c, 1 + length / 8);
  return kept;
}

const char *dlg_ir_format(ir_compiler *c, const char *format, ...) {
  dlg_text text = {0};
  va_list args;
  va_start(args, format);
  dlg_text_vformat(&text, format, args);
  va_end(args);
  return dlg_ir_keep(c, &text);
}

void dlg_ir_fail(ir_compiler *c, ir_blame blame, const dlg_token *at, const char *format, ...) {
  dlg_text text = {0};
  va_list args;
  va_start(args, format);
  dlg_text_vformat(&text, format, args);
  va_end(args);
  const char *words = dlg_ir_keep(c, &text);
  at = blamed(c, at);
  ir_failure *failure = dlg_ir_alloc(c, sizeof *failure);
  failure->blame = blame;
  failure->at = at;
  failure->message =
      blame == IR_REFUSAL
          ? dlg_ir_format(c, "%s:%u: %s is not supported on %s", at->file, (unsigned)at->line,
                          words, c->target)
          : dlg_ir_format(c, "%s:%u: error: %s", at->file, (unsigned)at->line, words);
  dlg_ir_throw(c, failure);
}

void dlg_ir_report(ir_compiler *c, const ir_failure *failure) {
  dlg_lang_fail(&c->unit, failure->blame == IR_REFUSAL ? DLGPU_ERR_UNSUPPORTED : DLGPU_ERR_COMPILE,
                NULL, "%s", failure->message);
}

void dlg_ir_abandon(ir_compiler *c, const ir_failure *failure) {
  dlg_ir_report(c, failure);
  dlg_ir_throw(c, NULL);
}

void dlg_ir_exceed(ir_compiler *c, const dlg_token *at, const char *what, size_t limit) {
  dlg_lang_fail(&c->unit, DLGPU_ERR_LIMIT, blamed(c, at), "%s is past the limit of %zu", what,
                limit);
  dlg_ir_throw(c, NULL);
}

void dlg_ir_descend(ir_compiler *c) {
  if (++c->depth > DLG_MAX_NESTING) dlg_ir_exceed(c, c->here.at, "the nesting", DLG_MAX_NESTING);
}

void dlg_ir_ascend(ir_compiler *c) {
  c->depth--;
}

void *dlg_ir_alloc(ir_compiler *c, size_t size) {
  void *block = dlg_lang_alloc(&c->unit, 1, size);
  dlg_ir_check(c);
  c->steps += size / 16;
  return block;
}

void dlg_ir_push(ir_compiler *c, ir_list *list, const void *item) {
  void **items = dlg_lang_grow(&c->unit, list->items, list->count, sizeof *items);
  dlg_ir_check(c);
  dlg_ir_spend(c, 1);
  items[list->count++] = (void *)item;
  list->items = items;
}

dlg_spelling *dlg_ir_spelling(ir_compiler *c, const char *text) {
  dlg_spelling *spelling = dlg_spelling_of(&c->unit, text);
  dlg_ir_check(c);
  return spelling;
}

static entry **bucket_of(const ir_compiler *c, const entry *key) {
  const uint64_t golden = 0x9e3779b97f4a7c15U;
  uint64_t hash = (((uintptr_t)key->first * golden + (uintptr_t)key->second) * golden) ^ key->third;
  hash = (hash ^ hash >> 32) * golden;
  return &c->table[(hash >> 32) & (c->table_size - 1)];
}

static void file_entry(ir_compiler *c, entry *added) {
  entry **bucket = bucket_of(c, added);
  added->next = *bucket;
  *bucket = added;
}

static void enlarge_table(ir_compiler *c) {
  entry **old = c->table;
  size_t old_size = c->table_size;
  size_t size = dlg_max(2048, 4 * old_size);
  c->table = dlg_ir_alloc(c, size * sizeof *old);
  c->table_size = size;
  for (size_t i = 0; i < old_size; i++) {
    for (entry *moved = old[i], *next; moved; moved = next) {
      next = moved->next;
      file_entry(c, moved);
    }
  }
}

void **dlg_ir_slot(ir_compiler *c, const void *first, const void *second, uint64_t third) {
  if (c->entry_count >= c->table_size) enlarge_table(c);
  entry key = {.first = first, .second = second, .third = third};
  for (entry *found = *bucket_of(c, &key); found; found = found->next)
    if (found->first == first && found->second == second && found->third == third)
      return &found->value;
  entry *added = dlg_ir_alloc(c, sizeof *added);
  *added = key;
  file_entry(c, added);
  c->entry_count++;
  return &added->value;
}

const void *dlg_ir_new_key(ir_compiler *c) {
  return dlg_ir_alloc(c, 1);
}

bool dlg_ir_is_first(ir_compiler *c, const void *owner, const void *item) {
  void **slot = dlg_ir_slot(c, owner, item, UINT64_MAX);
  bool is_first = !*slot;
  *slot = c;
  return is_first;
}
