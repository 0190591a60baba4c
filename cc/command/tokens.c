#include "tokens.h"

#include "command.h"
#include "texts.h"

#include <ctype.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char KEYWORDS[] =
    "auto bool char class const constexpr double enum explicit extern final float friend inline "
    "int long mutable operator register return short signed static struct template thread_local "
    "typedef typename union unsigned using virtual void volatile wchar_t __const__ __constant__ "
    "__device__ "
    "__extension__ __forceinline__ __global__ __grid_constant__ __host__ __inline __inline__ "
    "__int128 __managed__ __noinline__ __restrict __restrict__ __shared__";

/* ---- Words ---- */

static bool is_in_name(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

static int compare_words(const void *a, const void *b) {
  return strcmp(((const word *)a)->text, ((const word *)b)->text);
}

word *word_for(token_list *list, const char *text, size_t length) {
  char *copy = strndup(text, length);
  if (!copy) exit(fail("out of memory"));
  word **known = tfind(&(word){.text = copy}, list->words, compare_words);
  free(copy);
  if (known) return *known;
  word *made = scrap(sizeof *made);
  made->text = memcpy(scrap(length + 1), text, length);
  made->is_name = length && is_in_name(*text) && !isdigit((unsigned char)*text) &&
                  is_in_name(text[length - 1]) && !is_listed(made->text, KEYWORDS);
  if (!tsearch(made, list->words, compare_words)) exit(fail("out of memory"));
  return made;
}

bool is(const token *t, const char *words) {
  return is_listed(t->word->text, words);
}

bool is_pragma(const token *t) {
  return *t->word->text == '#';
}

/* ---- Where a token ends ---- */

static const char *past_quotes(const char *at) {
  char quote = *at++;
  while (*at && *at != quote && *at != '\n')
    at += at[0] == '\\' && at[1] ? 2 : 1;
  return at + (*at == quote);
}

static const char *past_raw_string(const char *quote) {
  int length = (int)strcspn(quote + 1, "(\n");
  const char *closing = scrap_text(")%.*s\"", length, quote + 1), *end = strstr(quote, closing);
  return end ? end + strlen(closing) : quote + 1;
}

static const char *past_number(const char *at) {
  while (is_in_name(*at) || *at == '.' || (*at == '\'' && is_in_name(at[1])))
    at += strchr("eEpP", at[0]) && (at[1] == '+' || at[1] == '-') ? 2 : 1;
  return at;
}

/* Each > is a token of its own, since it may close a template's arguments. */
static const char *past_token(const char *at) {
  static const char *const LONGER[] = {"...", "::", "->", "<<", "<=", ">=", "==", "!=", NULL};
  if (isdigit((unsigned char)at[*at == '.'])) return past_number(at);
  const char *end = at;
  while (is_in_name(*end))
    end++;
  if (*end == '"' && end > at && end[-1] == 'R' && end - at <= 3) return past_raw_string(end);
  if (end > at) return end;
  if (*at == '"' || *at == '\'') return past_quotes(at);
  for (const char *const *each = LONGER; *each; each++)
    if (starts_with(at, *each)) return at + strlen(*each);
  return at + 1;
}

/* ---- Reading ---- */

typedef struct reader {
  token_list list;
  size_t capacity, line;
  word *file;
} reader;

static void add_token(reader *r, const char *start, const char *end) {
  token_list *list = &r->list;
  size_t length = (size_t)(end - start);
  list->items = grow(list->items, list->end, &r->capacity, sizeof *list->items);
  list->items[list->end] = (token){.word = word_for(list, start, length),
                                   .start = start,
                                   .file = r->file->text,
                                   .length = length,
                                   .line = r->line,
                                   .partner = list->end};
  list->end++;
}

/* As in `# 12 "name" 1 3`. GCC also sets the 3 within a program's file, around the expansion of a
 * system's macro, so only a file's first marker tells whose it is. */
static void read_marker(reader *r, const char *at, const char *end) {
  char *name;
  r->line = strtoul(at, &name, 10) - 1;
  const char *flags = past_quotes(++name);
  r->file = word_for(&r->list, name, (size_t)(flags - name));
  if (r->file->is_file) return;
  r->file->is_file = true;
  r->file->is_system_file = memchr(flags, '3', (size_t)(end - flags));
  if (r->file->is_system_file) add_word(&r->list.system_files, r->file->text);
}

static const char *read_directive(reader *r, const char *at) {
  const char *end = at + strcspn(at, "\n");
  if (at[1] == ' ' && isdigit((unsigned char)at[2]))
    read_marker(r, at + 2, end);
  else if (!r->file->is_system_file)
    add_token(r, at, end);
  return end;
}

/* A library such as GLM marks its functions when it sees a CUDA compiler. */
static void unmark(char *at, size_t length) {
  if (!starts_with(at, "__")) return;
  char spelling[32];
  snprintf(spelling, sizeof spelling, "%.*s", (int)length, at);
  if (!is_listed(spelling, "__host__ __device__ __forceinline__")) return;
  char blanked[sizeof spelling];
  snprintf(blanked, sizeof blanked, "%-*s", (int)length, spelling[2] == 'f' ? "inline" : "");
  memcpy(at, blanked, length);
}

/* While a bracket is open, its partner is the one that encloses it. One that is never closed, or
 * that closes nothing, is left for the host's compiler to report. */
static void pair_brackets(token_list *list) {
  size_t open = 0;
  for (size_t at = 1; at <= list->end; at++) {
    if (is(&list->items[at], "( [ {")) {
      list->items[at].partner = open;
      open = at;
    }
    for (bool closes = is(&list->items[at], ") ] }"); open && (closes || at == list->end);) {
      size_t outer = list->items[open].partner;
      list->items[open].partner = closes ? at : open;
      open = outer;
      closes = false;
    }
  }
}

token_list read_tokens(char *text) {
  reader r = {.list.text = text, .list.words = (void **)scrap(sizeof(void *)), .line = 1};
  r.file = word_for(&r.list, "\"\"", 2);
  add_token(&r, text, text);
  char *at = text;
  for (const char *end; *at; at += end - at) {
    bool is_directive = *at == '#' && (at == text || at[-1] == '\n');
    bool is_blank = isspace((unsigned char)*at);
    end = is_directive ? read_directive(&r, at) : is_blank ? at + 1 : past_token(at);
    if (is_directive) continue;
    if (!is_blank && r.file->is_system_file) unmark(at, (size_t)(end - at));
    if (!is_blank && !r.file->is_system_file) add_token(&r, at, end);
    for (const char *c = at; c < end; c++)
      r.line += *c == '\n';
  }
  add_token(&r, at, at);
  r.list.end--;
  pair_brackets(&r.list);
  return r.list;
}

/* ---- Moving about, and editing ---- */

size_t step(const token_list *list, size_t at) {
  return at < list->end ? list->items[at].partner + 1 : at;
}

static size_t past_matching_angle(const token_list *list, size_t at, bool may_nest) {
  size_t depth = 1;
  for (at++; at < list->end && !is(&list->items[at], "; ) ] }"); at = step(list, at)) {
    const token *t = &list->items[at];
    depth += may_nest && is(t, "<") && (t[-1].word->is_name || is(t - 1, "template"));
    if (is(t, ">") && !--depth) return at + 1;
    if (is(t, "{") && is(t - 1, ")")) break;
  }
  return 0;
}

/* In `<int N, bool B = N < 4>` the inner one compares. */
size_t past_angles(const token_list *list, size_t at) {
  size_t end = past_matching_angle(list, at, true);
  return end ? end : past_matching_angle(list, at, false);
}

void drop(token_list *list, size_t first, size_t end) {
  for (; first < end; first++)
    list->items[first].instead = "";
}

void write_token(FILE *out, const token *t) {
  fprintf(out, "%s%s%s", t->before ? t->before : "", t->instead ? t->instead : t->word->text,
          t->after ? t->after : "");
}

const char *excerpt(const token_list *list, size_t first, size_t end) {
  writing w;
  FILE *out = start_writing(&w);
  for (const token *t = &list->items[first]; t < &list->items[end]; t++) {
    if (t > &list->items[first] && t->start != t[-1].start + t[-1].length) fputc(' ', out);
    write_token(out, t);
  }
  return finish_writing(&w);
}

void refuse_at(const token *t, const char *format, ...) {
  va_list values;
  va_start(values, format);
  fprintf(stderr, "%.*s:%zu: error: ", (int)strlen(t->file) - 2, t->file + 1, t->line);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
  va_end(values);
  exit(EXIT_FAILURE);
}
