/* Makes NVRTC lay a class out as the host's compiler does, or else fail.
 *
 *     struct a { ... } __attribute__((packed));      struct __attribute__((packed)) a { ... };
 *     struct b { int x __align__(2); };              struct b { int x alignas(2); };
 *
 * It heeds a class's attributes only before the brace. It also lets the last `aligned` decide, even
 * if that lowers the alignment. Of several alignas it takes the greatest, and one that is too low
 * is an error. */
#include "sides.h"
#include "texts.h"

#include <stdlib.h>
#include <string.h>

static bool is_attribute(const token *t) {
  return is(t, "__attribute__ __align__ __builtin_align__ alignas") && is(t + 1, "(");
}

static size_t past_attributes(const token_list *list, size_t at) {
  while (is_attribute(&list->items[at]))
    at = step(list, at + 1);
  return at;
}

/* By an attribute in the range, but not by one within its brackets. */
static bool is_packed(const token_list *list, size_t at, size_t end) {
  for (; at < end; at = step(list, at))
    for (size_t k = at; is_attribute(&list->items[at]) && k < step(list, at + 1); k++)
      if (is(&list->items[k], "packed __packed__") && !list->items[k].instead) return true;
  return false;
}

static void add_after(token *t, const char *text) {
  if (*text) t->after = scrap_text("%s %s ", t->after ? t->after : "", text);
}

/* `#pragma pack` limits a field's alignment, which only `aligned` can say to NVRTC. */
static const char *take_alignment(token_list *list, size_t at, long packing) {
  size_t end = step(list, at + 1);
  const char *value = excerpt(list, at + 1, end);
  long number = end == at + 4 ? strtol(list->items[at + 2].word->text, NULL, 0) : 0;
  if (packing && !number)
    refuse_at(&list->items[at],
              "under #pragma pack, dlgpu cc takes only a number for an alignment");
  drop(list, at, end);
  if (packing && number >= packing) return scrap_text("__attribute__((aligned(%ld))) ", packing);
  return scrap_text("alignas%s ", value);
}

/* Gives what stands for the alignments among the attributes in a row at `at`. */
static const char *take_alignments(token_list *list, size_t at, long packing) {
  const char *taken = "";
  for (size_t end = past_attributes(list, at); at < end;) {
    const token *t = &list->items[at];
    if (is(t, "aligned __aligned__ __align__ __builtin_align__ alignas") && is(t + 1, "(") &&
        !t->instead)
      taken = scrap_text("%s%s", taken, take_alignment(list, at, packing));
    at = is(t, "__attribute__") ? at + 3 : is(t + 1, "(") ? step(list, at + 1) : at + 1;
  }
  return taken;
}

/* The field's name, if these attributes end its declarator; else 0. */
static size_t name_before(const token_list *list, size_t first, size_t attributes) {
  size_t name = 0;
  for (size_t at = first; at < attributes; at = step(list, at))
    if (!is(&list->items[at], "[")) name = list->items[at].word->is_name ? at : 0;
  return is(&list->items[past_attributes(list, attributes)], ", ; = {") ? name : 0;
}

/* An alignas follows a name, or comes before the whole declaration. */
static void move_alignments(token_list *list, size_t first, size_t attributes, long packing) {
  size_t name = name_before(list, first, attributes);
  const char *taken = take_alignments(list, attributes, packing);
  token *start = &list->items[first];
  if (name)
    add_after(&list->items[name], taken);
  else if (*taken)
    start->instead = scrap_text("%s%s", taken, start->instead ? start->instead : start->word->text);
}

static void edit_member(token_list *list, size_t first, size_t end, long packing) {
  if (is(&list->items[first], "typedef using static") || is_packed(list, first, end)) return;
  for (size_t at = first; at < end;) {
    size_t past = past_attributes(list, at);
    bool is_of_type = is(&list->items[at - 1], "struct class union enum") ||
                      (at > first && is(&list->items[at - 1], "}"));
    if (past > at && !is_of_type) move_alignments(list, first, at, packing);
    at = step(list, past);
  }
}

static bool ends_member(const token *t) {
  return is(t, ";") || is_pragma(t) || (is(t, ":") && is(t - 1, "public protected private")) ||
         (is(t, "{") && is(t - 1, ") } const noexcept override"));
}

static void edit_members(token_list *list, size_t brace, long packing) {
  for (size_t first = brace + 1, at = first; at < list->items[brace].partner; at = step(list, at)) {
    if (!ends_member(&list->items[at])) continue;
    edit_member(list, first, at, packing);
    first = step(list, at);
  }
}

/* Of the class or the enumeration that the keyword at `at` defines, or 0. */
static size_t brace_after(const token_list *list, size_t at) {
  at = past_attributes(list, at + 1);
  for (bool wants_name = true; wants_name || is(&list->items[at], ":: final");) {
    wants_name = is(&list->items[at], "::");
    at += list->items[at].word->is_name || is(&list->items[at], ":: final");
    if (is(&list->items[at], "<") && past_angles(list, at)) at = past_angles(list, at);
  }
  if (is(&list->items[at], ":"))
    while (at < list->end && !is(&list->items[at], "{ ; ) }"))
      at = step(list, at);
  return is(&list->items[at], "{") ? at : 0;
}

static size_t end_of_type(const token_list *list, size_t brace) {
  size_t end = step(list, brace);
  while (is_attribute(&list->items[end]) && !is(&list->items[end], "alignas"))
    end = step(list, end + 1);
  return end;
}

/* Of several, GCC takes the last and Clang the greatest. */
static void align_class(token_list *list, size_t keyword, size_t late) {
  const char *early = take_alignments(list, keyword + 1, 0);
  const char *all = scrap_text("%s%s", early, take_alignments(list, late, 0));
  if (strstr(all, ") alignas("))
    refuse_at(&list->items[keyword],
              "dlgpu cc takes only one alignment for a class, since compilers differ on several");
  add_after(&list->items[keyword], all);
}

/* The members of a packed class agree as they are. */
static void edit_type(token_list *list, size_t keyword, long packing) {
  size_t brace = brace_after(list, keyword);
  if (!brace) return;
  size_t late = step(list, brace), end = end_of_type(list, brace);
  token *head = &list->items[keyword];
  bool is_enum = is(head, "enum") || is(head - 1, "enum");
  if (!is_enum && !is_packed(list, keyword, end)) {
    align_class(list, keyword, late);
    edit_members(list, brace, packing);
  }
  add_after(head, excerpt(list, late, end));
  drop(list, late, end);
}

/* What `#pragma pack` has pushed, and on top what holds now. */
typedef struct {
  long *values;
  size_t top, capacity;
} packings;

static void heed_pragma(packings *p, const char *text) {
  if (strstr(text, "pop")) p->top -= p->top > 0;
  if (strstr(text, "push")) {
    p->values = grow(p->values, ++p->top, &p->capacity, sizeof *p->values);
    p->values[p->top] = p->values[p->top - 1];
  }
  const char *number = strpbrk(text, "0123456789");
  if (number || !(strstr(text, "pop") || strstr(text, "push")))
    p->values[p->top] = number ? strtol(number, NULL, 10) : 0;
}

void keep_hosts_layouts(token_list *list) {
  packings p = {0};
  p.values = grow(NULL, 0, &p.capacity, sizeof *p.values);
  p.values[0] = 0;
  for (size_t at = 1; at < list->end; at++) {
    const token *t = &list->items[at];
    if (starts_with(t->word->text, "#pragma pack")) heed_pragma(&p, t->word->text);
    if (is(t, "struct class union enum") && !t->instead) edit_type(list, at, p.values[p.top]);
  }
}
