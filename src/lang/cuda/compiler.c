#include "lang/cuda/compiler.h"

typedef struct cu_entry {
  const void *first, *second;
  uint64_t third;
  void *value;
  struct cu_entry *next;
} entry;

static bool completes(cu_compiler *c, void (*work)(cu_compiler *c, void *data), void *data) {
  jmp_buf handler;
  c->handler = &handler;
  if (setjmp(handler)) return false;
  work(c, data);
  c->handler = NULL;
  return true;
}

const cu_failure *dlg_cu_try(cu_compiler *c, void (*work)(cu_compiler *c, void *data), void *data) {
  jmp_buf *outer = c->handler;
  cu_place place = c->here;
  size_t depth = c->depth;
  size_t links = c->links;
  bool is_done = completes(c, work, data);
  c->handler = outer;
  if (is_done) return NULL;
  if (outer) dlg_cu_check(c);
  c->here = place;
  c->depth = depth;
  c->links = links;
  return c->failure;
}

void dlg_cu_throw(cu_compiler *c, const cu_failure *failure) {
  c->failure = failure;
  longjmp(*c->handler, 1);
}

void dlg_cu_check(cu_compiler *c) {
  if (c->unit.status != DLGPU_OK) dlg_cu_throw(c, NULL);
}

static const dlg_token *blamed(const cu_compiler *c, const dlg_token *at) {
  return c->site && (!at || cu_is_built_in(c, at)) ? c->site : at;
}

static const char *vformat(cu_compiler *c, const char *format, va_list args) DLG_PRINTF(2, 0);
static const char *vformat(cu_compiler *c, const char *format, va_list args) {
  dlg_text text = {0};
  dlg_text_vformat(&text, format, args);
  c->steps += text.length / 8;
  return dlg_lang_keep(&c->unit, &text);
}

const char *dlg_cu_format(cu_compiler *c, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *text = vformat(c, format, args);
  va_end(args);
  dlg_cu_check(c);
  dlg_cu_spend(c, 1);
  return text;
}

void dlg_cu_fail(cu_compiler *c, cu_blame blame, const dlg_token *at, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *words = vformat(c, format, args);
  va_end(args);
  at = blamed(c, at);
  cu_failure *failure = dlg_cu_alloc(c, sizeof *failure);
  failure->blame = blame;
  failure->message = dlg_cu_format(
      c, blame == CU_REFUSAL ? "%s:%u: %s is not supported on OpenCL" : "%s:%u: error: %s",
      at->file, (unsigned)at->line, words);
  dlg_cu_throw(c, failure);
}

void dlg_cu_abandon(cu_compiler *c, const cu_failure *failure) {
  dlg_lang_fail(&c->unit, failure->blame == CU_REFUSAL ? DLGPU_ERR_UNSUPPORTED : DLGPU_ERR_COMPILE,
                NULL, "%s", failure->message);
  dlg_cu_throw(c, NULL);
}

void dlg_cu_exceed(cu_compiler *c, const dlg_token *at, const char *what, size_t limit) {
  dlg_lang_fail(&c->unit, DLGPU_ERR_LIMIT, blamed(c, at), "%s is past the limit of %zu", what,
                limit);
  dlg_cu_throw(c, NULL);
}

void dlg_cu_spend(cu_compiler *c, size_t steps) {
  c->steps += steps;
  if (c->steps > c->step_limit)
    dlg_cu_exceed(c, c->here.at, "the number of steps that translating takes", c->step_limit);
}

void dlg_cu_descend(cu_compiler *c) {
  if (++c->depth > DLG_MAX_NESTING) dlg_cu_exceed(c, c->here.at, "the nesting", DLG_MAX_NESTING);
}

void dlg_cu_ascend(cu_compiler *c) {
  c->depth--;
}

void *dlg_cu_alloc(cu_compiler *c, size_t size) {
  void *block = dlg_lang_alloc(&c->unit, 1, size);
  dlg_cu_check(c);
  c->steps += size / 16;
  return block;
}

void dlg_cu_push(cu_compiler *c, cu_list *list, const void *item) {
  void **items = dlg_lang_grow(&c->unit, list->items, list->count, sizeof *items);
  dlg_cu_check(c);
  dlg_cu_spend(c, 1);
  items[list->count++] = (void *)item;
  list->items = items;
}

dlg_spelling *dlg_cu_spelling(cu_compiler *c, const char *text) {
  dlg_spelling *spelling = dlg_spelling_of(&c->unit, text);
  dlg_cu_check(c);
  return spelling;
}

static entry **bucket_of(const cu_compiler *c, const entry *key) {
  const uint64_t golden = 0x9e3779b97f4a7c15U;
  uint64_t hash = (((uintptr_t)key->first * golden + (uintptr_t)key->second) * golden) ^ key->third;
  hash = (hash ^ hash >> 32) * golden;
  return &c->table[(hash >> 32) & (c->table_size - 1)];
}

static void file_entry(cu_compiler *c, entry *added) {
  entry **bucket = bucket_of(c, added);
  added->next = *bucket;
  *bucket = added;
}

static void enlarge_table(cu_compiler *c) {
  entry **old = c->table;
  size_t old_size = c->table_size;
  size_t size = dlg_max(2048, 4 * old_size);
  c->table = dlg_cu_alloc(c, size * sizeof *old);
  c->table_size = size;
  for (size_t i = 0; i < old_size; i++) {
    for (entry *moved = old[i], *next; moved; moved = next) {
      next = moved->next;
      file_entry(c, moved);
    }
  }
}

void **dlg_cu_slot(cu_compiler *c, const void *first, const void *second, uint64_t third) {
  if (c->entry_count >= c->table_size) enlarge_table(c);
  entry key = {.first = first, .second = second, .third = third};
  for (entry *found = *bucket_of(c, &key); found; found = found->next)
    if (found->first == first && found->second == second && found->third == third)
      return &found->value;
  entry *added = dlg_cu_alloc(c, sizeof *added);
  *added = key;
  file_entry(c, added);
  c->entry_count++;
  return &added->value;
}
