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

/* Those at the end with a default and no name only turn the template off, and are left out. */
static size_t end_of_needed_parameters(const token_list *list, const declaration *kernel) {
  size_t end = 0;
  for (size_t at = kernel->header + 2; at < kernel->header_end - 1;) {
    parameter p = read_parameter(list, at, kernel->header_end - 1);
    if (p.name || !p.has_default) end = p.end;
    at = p.next;
  }
  return end;
}

/* `checks` gets what the stub must assert of them. */
static two_lists list_template_parameters(token_list *list, const declaration *kernel,
                                          const char **checks) {
  two_lists made = {"", ""};
  size_t end = end_of_needed_parameters(list, kernel);
  for (size_t at = kernel->header + 2, count = 0; at < end; count++) {
    parameter p = read_parameter(list, at, end);
    const char *name = p.name ? list->items[p.name].word->text : scrap_text("dlgpu_t%zu", count);
    give_name(list, &p, name);
    if (is(&list->items[p.first], "auto"))
      *checks =
          scrap_text("%s::dlgpu_cc::check_auto(%s%s); ", *checks, name, p.is_pack ? "..." : "");
    made.declared = joined(made.declared, excerpt(list, p.first, p.end));
    made.passed = joined(made.passed, scrap_text("%s%s", name, p.is_pack ? "..." : ""));
    at = p.next;
  }
  return made;
}

/* Each file has its own instances, which use its own variables. Only a template that is declared
 * more than once, as for an explicit instantiation, may be meant for other files. */
static void keep_to_file(token_list *list, const declaration *kernel) {
  const declarer *of_name = list->items[kernel->name].word->declarers;
  if (of_name && !of_name->next && !kernel->namesakes->declarers->next &&
      !(kernel->flags & (IS_STATIC | IS_EXTERN)))
    list->items[kernel->name].before = " static ";
}

void make_stub(outline *o, const declaration *kernel, const char *unit, const char *tag) {
  token_list *list = &o->tokens;
  const char *self = excerpt(list, start_of_name(o, kernel), kernel->params);
  const char *key = quoted(kernel->device_name), *checks = "";
  if (kernel->header && !is_specialization(kernel)) {
    two_lists of = list_template_parameters(list, kernel, &checks);
    keep_to_file(list, kernel);
    list->items[kernel->first].before =
        scrap_text("template <%s> struct %s; ", *of.declared ? of.declared : "class...", tag);
    self = scrap_text("%s<%s>", self, of.passed);
    key = scrap_text("::dlgpu_cc::key_of<%s<%s>>()", tag, of.passed);
  }
  two_lists params = name_parameters(list, kernel->params);
  drop(list, kernel->body, kernel->end);
  list->items[kernel->body].instead = scrap_text(
      "{ %sstruct dlgpu_stub { static dlgpu_cc_kernel *dlgpu_get() { "
      "static dlgpu_cc_kernel *dlgpu_known = dlgpu_cc_add_kernel(&::%s, %s, "
      "reinterpret_cast<const void *>(static_cast<void (*)(%s)>(%s))); return dlgpu_known; } }; "
      "::dlgpu_cc::launch<dlgpu_stub>(%s); }",
      checks, unit, key, params.declared, self, params.passed);
}

/* The name becomes a constant reference to the shadow, and working that out instantiates what tells
 * the runtime. */
void make_variable_stub(outline *o, const declaration *variable, const char *unit,
                        const char *tag) {
  token_list *list = &o->tokens;
  token *name = &list->items[variable->names[0]];
  for (const declarer *each = name->word->declarers; each; each = each->next) {
    const declaration *other = each->declaration;
    if (variable->flags & IS_EXTERN ||
        (other != variable && !strcmp(other->scope, variable->scope)))
      refuse_at(name,
                "dlgpu cc cannot let the host reach %s, a template that is extern or specialized",
                name->word->text);
  }
  const char *checks = "";
  two_lists of = list_template_parameters(list, variable, &checks);
  const char *shadow = scrap_text("%s_shadow<%s>", tag, of.passed);
  name->instead = scrap_text("%s_shadow", tag);
  list->items[variable->end - 1].after = scrap_text(
      " template <%s> struct %s { static ::dlgpu_cc::variable dlgpu_get() { %sreturn {&::%s, "
      "::dlgpu_cc::key_of<%s>(), %s, %s}; } }; "
      "%s static constexpr auto &%s = ::dlgpu_cc::known_variable<%s<%s>>(%s);",
      of.declared, tag, checks, unit, tag, shadow, variable->flags & IS_MANAGED ? "true" : "false",
      excerpt(list, variable->header, variable->header_end), name->word->text, tag, of.passed,
      shadow);
}

bool has_stub(const outline *host, const declaration *d) {
  return d->device_name || (is_device_variable(d) && d->header && d->name_count &&
                            host->tokens.items[d->names[0]].word->is_reached);
}

const char *tag_of(const char *unit, size_t index) {
  return scrap_text("%s" TAG_MARK "%zu", unit, index);
}
