/* The parameters of functions and of templates. */
#include "outline.h"

static size_t step_over_angles(const token_list *list, size_t at) {
  size_t end = is(&list->items[at], "<") ? past_angles(list, at) : 0;
  return end ? end : step(list, at);
}

/* The name is the last word that is not needed to make a type. */
static void find_name(const token_list *list, parameter *p) {
  bool has_type = false;
  size_t at = p->first;
  while (at < p->end && !is(&list->items[at], "[ )")) {
    const token *t = &list->items[at];
    bool is_of_type = is(t - 1, "::") || is(t + 1, ":: <") || is(t, "decltype __attribute__");
    if (t->word->is_name && has_type && !is_of_type) p->name = at;
    has_type |=
        (t->word->is_name && !is(t, "__attribute__")) ||
        is(t, "auto bool char class double float int long short signed typename unsigned void");
    p->is_pack |= is(t, "...");
    at = is(t, "(") && is(t + 1, "* &") ? at + 1 : step_over_angles(list, at);
  }
  p->name_place = at;
}

parameter read_parameter(const token_list *list, size_t first, size_t end) {
  parameter p = {.first = first};
  size_t at = first;
  for (; at < end && !is(&list->items[at], ","); at = step_over_angles(list, at))
    if (is(&list->items[at], "=") && !p.end) p.end = at;
  p.has_default = p.end;
  if (!p.end) p.end = at;
  p.next = at + 1;
  find_name(list, &p);
  return p;
}
