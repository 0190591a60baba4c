/* A kernel, as the host's compiler sees it.
 *
 *     template <class T>             template <class T> struct TAG;
 *     __global__ void k(T *x) {      template <class T> void k(T *dlgpu_0) {
 *       ...                            struct dlgpu_stub { ... };
 *     }                                dlgpu_cc::launch<dlgpu_stub>(dlgpu_0); }
 *
 * So the host's compiler deduces, chooses overloads and converts arguments. The struct tells the
 * runtime the stub's address and the kernel's name; for a template, that is how the compiler spells
 * TAG<T>. */
#include "sides.h"
#include "texts.h"

#include <string.h>

/* Of a function or of a template. */
typedef struct {
  size_t first, end; /* without its default */
  size_t name;       /* or 0 */
  size_t name_place; /* the token that a name would go before */
  size_t next;
  bool is_pack, has_default;
} parameter;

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

static parameter read_parameter(const token_list *list, size_t first, size_t end) {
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

static void give_name(token_list *list, const parameter *p, const char *name) {
  if (p->name)
    list->items[p->name].instead = name;
  else
    list->items[p->name_place - 1].after = scrap_text(" %s", name);
}

static const char *joined(const char *list, const char *item) {
  return scrap_text("%s%s%s", list, *list ? ", " : "", item);
}

typedef struct {
  const char *declared, *passed;
} two_lists;

/* Each gets a name of ours, since it may have none, or the kernel's own. */
static two_lists name_parameters(token_list *list, size_t open) {
  two_lists made = {"", ""};
  size_t close = list->items[open].partner;
  if (close == open + 2 && is(&list->items[open + 1], "void")) return made;
  for (size_t at = open + 1, count = 0; at < close; count++) {
    parameter p = read_parameter(list, at, close);
    const char *name = scrap_text("dlgpu_%zu", count), *dots = p.is_pack ? "..." : "";
    give_name(list, &p, name);
    made.declared = joined(made.declared, scrap_text("decltype(%s)%s", name, dots));
    made.passed = joined(made.passed, scrap_text("%s%s", name, dots));
    at = p.next;
  }
  return made;
}

/* One with a default and no name only turns the template off, and is left to that default. */
static two_lists list_template_parameters(token_list *list, const declaration *kernel) {
  two_lists made = {"", ""};
  for (size_t at = kernel->header + 2, count = 0; at < kernel->header_end - 1; count++) {
    parameter p = read_parameter(list, at, kernel->header_end - 1);
    if (!p.name && p.has_default) break;
    const char *name = p.name ? list->items[p.name].word->text : scrap_text("dlgpu_t%zu", count);
    give_name(list, &p, name);
    made.declared = joined(made.declared, excerpt(list, p.first, p.end));
    made.passed = joined(made.passed, scrap_text("%s%s", name, p.is_pack ? "..." : ""));
    at = p.next;
  }
  return made;
}

void make_stub(outline *o, const declaration *kernel, const char *unit, const char *tag) {
  token_list *list = &o->tokens;
  const char *self = excerpt(list, start_of_name(o, kernel), kernel->params);
  const char *key = quoted(kernel->device_name);
  if (kernel->header && !is_specialization(kernel)) {
    two_lists of = list_template_parameters(list, kernel);
    list->items[kernel->first].before =
        scrap_text("template <%s> struct %s; ", *of.declared ? of.declared : "class...", tag);
    self = scrap_text("%s<%s>", self, of.passed);
    key = scrap_text("::dlgpu_cc::key_of<%s<%s>>()", tag, of.passed);
  }
  two_lists params = name_parameters(list, kernel->params);
  drop(list, kernel->body, kernel->end);
  list->items[kernel->body].instead = scrap_text(
      "{ struct dlgpu_stub { static dlgpu_cc_kernel *dlgpu_get() { static dlgpu_cc_kernel "
      "*dlgpu_known = "
      "dlgpu_cc_add_kernel(&::%s, %s, reinterpret_cast<const void *>(static_cast<void (*)(%s)>(%s"
      "))); return dlgpu_known; } }; ::dlgpu_cc::launch<dlgpu_stub>(%s); }",
      unit, key, params.declared, self, params.passed);
}

const char *tag_of(const char *unit, size_t index) {
  return scrap_text("%s_kernel%zu", unit, index);
}
