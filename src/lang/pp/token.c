#include "lang/pp/token.h"

#include "base/alloc.h"
#include "base/error.h"

enum { MAX_WARNINGS = 100 };

void dlg_lang_start(dlg_lang_unit *unit) {
  *unit = (dlg_lang_unit){.nothing = {.text = ""}};
}

void dlg_lang_release(dlg_lang_unit *unit) {
  dlg_arena_release(&unit->arena);
  dlg_text_release(&unit->log);
  dlg_release(unit->buckets);
}

void dlg_lang_no_memory(dlg_lang_unit *unit) {
  if (unit->status == DLGPU_OK) unit->status = dlg_no_memory();
}

void dlg_lang_fail(dlg_lang_unit *unit, dlgpu_status status, const dlg_token *at,
                   const char *format, ...) {
  if (unit->status != DLGPU_OK) return;
  dlg_text message = {0};
  if (at) dlg_text_format(&message, "%s:%u: error: ", at->file, (unsigned)at->line);
  va_list args;
  va_start(args, format);
  dlg_text_vformat(&message, format, args);
  va_end(args);
  unit->status = message.failed ? dlg_no_memory() : dlg_fail(status, "%s", dlg_text_get(&message));
  dlg_text_release(&message);
}

void dlg_lang_warn(dlg_lang_unit *unit, const dlg_token *at, const char *format, ...) {
  if (++unit->warning_count > MAX_WARNINGS) return;
  dlg_text_format(&unit->log, "%s:%u: warning: ", at->file, (unsigned)at->line);
  va_list args;
  va_start(args, format);
  dlg_text_vformat(&unit->log, format, args);
  va_end(args);
  dlg_text_add(&unit->log, "\n");
}

static void *checked(dlg_lang_unit *unit, void *block) {
  if (!block) dlg_lang_no_memory(unit);
  if (unit->arena.total > DLG_MAX_WORKING_BYTES)
    dlg_lang_fail(unit, DLGPU_ERR_LIMIT, NULL, "translating needs more than %d MiB of memory",
                  DLG_MAX_WORKING_BYTES >> 20);
  return block;
}

void *dlg_lang_alloc(dlg_lang_unit *unit, size_t count, size_t size) {
  return checked(unit, dlg_arena_array(&unit->arena, count, size));
}

void *dlg_lang_grow(dlg_lang_unit *unit, void *items, size_t count, size_t size) {
  return checked(unit, dlg_arena_grow(&unit->arena, items, count, size));
}

const char *dlg_lang_keep(dlg_lang_unit *unit, dlg_text *text) {
  if (unit->status != DLGPU_OK) dlg_text_release(text);
  const char *kept = checked(unit, dlg_text_finish(text, &unit->arena));
  return kept ? kept : "";
}

const char *dlg_lang_format(dlg_lang_unit *unit, const char *format, ...) {
  dlg_text text = {0};
  va_list args;
  va_start(args, format);
  dlg_text_vformat(&text, format, args);
  va_end(args);
  return dlg_lang_keep(unit, &text);
}

static uint32_t hash_of(const char *text, size_t length) {
  uint32_t hash = 2166136261U; /* FNV-1a */
  for (size_t i = 0; i < length; i++)
    hash = (hash ^ (unsigned char)text[i]) * 16777619U;
  return hash ^ (hash >> 15);
}

static void file_symbol(dlg_spelling **buckets, size_t bucket_count, dlg_spelling *symbol) {
  dlg_spelling **bucket = &buckets[symbol->hash & (bucket_count - 1)];
  symbol->next = *bucket;
  *bucket = symbol;
}

static bool add_buckets(dlg_lang_unit *unit) {
  size_t count = dlg_max(2048, 4 * unit->bucket_count);
  dlg_spelling **buckets = checked(unit, dlg_alloc(count * sizeof *buckets));
  if (!buckets) return false;
  for (size_t i = 0; i < unit->bucket_count; i++) {
    for (dlg_spelling *symbol = unit->buckets[i], *next; symbol; symbol = next) {
      next = symbol->next;
      file_symbol(buckets, count, symbol);
    }
  }
  dlg_release(unit->buckets);
  unit->buckets = buckets;
  unit->bucket_count = count;
  return true;
}

dlg_spelling *dlg_intern(dlg_lang_unit *unit, const char *text, size_t length) {
  if (unit->symbol_count >= unit->bucket_count && !add_buckets(unit)) return &unit->nothing;
  uint32_t hash = hash_of(text, length);
  dlg_spelling *symbol = unit->buckets[hash & (unit->bucket_count - 1)];
  for (; symbol; symbol = symbol->next)
    if (symbol->hash == hash && symbol->length == length && memcmp(symbol->text, text, length) == 0)
      return symbol;
  symbol = dlg_lang_alloc(unit, 1, sizeof *symbol + length + 1);
  if (!symbol) return &unit->nothing;
  symbol->text = memcpy(symbol + 1, text, length);
  symbol->hash = hash;
  symbol->length = (uint32_t)length;
  file_symbol(unit->buckets, unit->bucket_count, symbol);
  unit->symbol_count++;
  return symbol;
}

dlg_spelling *dlg_spelling_of(dlg_lang_unit *unit, const char *text) {
  return dlg_intern(unit, text, strlen(text));
}

void dlg_mark_words(dlg_lang_unit *unit, const char *const *words, size_t count) {
  for (size_t word = 0; word < count; word++) {
    for (const char *at = words[word]; *at; at += strspn(at, " ")) {
      size_t length = strcspn(at, " ");
      dlg_spelling *symbol = dlg_intern(unit, at, length);
      if (unit->status == DLGPU_OK) symbol->word = (int)word;
      at += length;
    }
  }
}

dlg_token dlg_respell(dlg_lang_unit *unit, dlg_token at, dlg_token_kind kind, const char *text) {
  at.symbol = dlg_spelling_of(unit, text);
  at.kind = kind & 7U;
  at.painted = at.was_expanded = false;
  return at;
}

dlg_token dlg_end_token(dlg_lang_unit *unit) {
  return (dlg_token){.symbol = &unit->nothing, .file = "", .starts_line = true};
}

static bool enlarge(dlg_lang_unit *unit, dlg_tokens *list, const dlg_token *at) {
  size_t more = dlg_max(list->capacity, 8);
  if (list->count >= DLG_MAX_TOKENS || unit->token_room + more > (size_t)2 * DLG_MAX_TOKENS)
    dlg_lang_fail(unit, DLGPU_ERR_LIMIT, at, "the program expands to more than %d tokens",
                  DLG_MAX_TOKENS);
  if (unit->status != DLGPU_OK) return false;
  dlg_token *items =
      checked(unit, dlg_resize(list->items, (list->capacity + more) * sizeof *items));
  if (!items) return false;
  list->items = items;
  list->capacity += more;
  unit->token_room += more;
  return true;
}

void dlg_tokens_add(dlg_lang_unit *unit, dlg_tokens *list, dlg_token token) {
  if (list->count < list->capacity || enlarge(unit, list, &token))
    list->items[list->count++] = token;
}

void dlg_tokens_release(dlg_lang_unit *unit, dlg_tokens *list) {
  unit->token_room -= list->capacity;
  dlg_release(list->items);
  *list = (dlg_tokens){0};
}

void dlg_tokens_spell(const dlg_token *tokens, size_t count, dlg_text *out) {
  for (size_t i = 0; i < count && !out->failed; i++) {
    if (i > 0 && tokens[i].spaced) dlg_text_add(out, " ");
    dlg_text_append(out, tokens[i].symbol->text, tokens[i].symbol->length);
  }
}
