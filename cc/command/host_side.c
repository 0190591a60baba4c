/* What the host's compiler gets of a .cu file. Every token stays on its line. */
#include "sides.h"
#include "texts.h"

#include <string.h>

static bool is_device_function(const declaration *d) {
  return d->kind == FUNCTION && (d->flags & (IS_DEVICE | IS_HOST | IS_CONSTEXPR)) == IS_DEVICE;
}

/* ---- Functions of the device ---- */

static void reach(token_list *list, size_t first, size_t end) {
  for (; first < end; first++)
    list->items[first].word->is_reached = true;
}

static void reach_from_host(outline *o) {
  size_t at = 1;
  for (const declaration *d = o->declarations; d; d = d->next) {
    bool is_template = is_device_variable(d) && d->header;
    if (!is_device_function(d) && !d->device_name && !is_template) continue;
    reach(&o->tokens, at, d->device_name ? d->body : d->first);
    at = d->end;
  }
  reach(&o->tokens, at, o->tokens.end);
}

static bool makes_or_ends_object(const outline *o, const declaration *function) {
  return o->tokens.items[function->name].word->is_class;
}

static size_t start_of_initializers(const token_list *list, const declaration *function) {
  size_t at = function->params;
  while (at < function->body && !is(&list->items[at], ":"))
    at = step(list, at);
  return at;
}

/* As a system's header, it draws no warning for the parameters that it no longer uses. */
static void silence(token_list *list, const declaration *d) {
  token *first = &list->items[d->first], *last = &list->items[d->end - 1];
  first->before = scrap_text("\n# %zu %s 3\n", first->line, first->file);
  last->after = scrap_text("\n# %zu %s\n", last->line, last->file);
}

/* The host may name one, as a template's argument, and members bear on a class's layout. So those
 * lose only their bodies. A constructor with initialisers is left a mere declaration. */
static void take_out_function(outline *o, const declaration *d) {
  token_list *list = &o->tokens;
  const word *name = list->items[d->name].word;
  if (!d->owner && !class_of(o, d) && !(name->is_name && name->is_reached)) {
    drop(list, d->first, d->end);
  } else if (d->body && start_of_initializers(list, d) < d->body) {
    drop(list, d->owner ? start_of_initializers(list, d) : d->first, d->end);
    list->items[d->body].instead = ";";
  } else if (d->body) {
    drop(list, d->body, d->end);
    list->items[d->body].instead =
        makes_or_ends_object(o, d) ? "{}" : "{ dlgpu_cc_called_device_function(__func__); }";
    silence(list, d);
  }
}

/* ---- Variables of the device ---- */

static bool is_ever_extern(const word *name) {
  for (const declarer *each = name->declarers; each; each = each->next)
    if (each->declaration->flags & IS_EXTERN) return true;
  return false;
}

/* It stays as a shadow, whose address names it to the runtime. Another file may have its own. */
static void register_variables(token_list *list, const declaration *d, const char *unit) {
  if (d->header || d->flags & IS_EXTERN || !d->name_count) return;
  if (!(d->flags & IS_STATIC) && !is_ever_extern(list->items[d->names[0]].word))
    list->items[d->first].before = "static ";
  writing w;
  FILE *out = start_writing(&w);
  for (size_t i = 0; i < d->name_count; i++) {
    const char *name = list->items[d->names[i]].word->text;
    fprintf(out, " static const ::dlgpu_cc::variable dlgpu_variable%zu(&::%s, \"%s%s\", %s, %s);",
            d->names[i], unit, d->scope, name, name, d->flags & IS_MANAGED ? "true" : "false");
  }
  list->items[d->end - 1].after = finish_writing(&w);
}

/* ---- CUDA's own words ---- */

/* With it, GCC takes a stub's type for another than that of its parameters. */
static void drop_restrict(token_list *list, const declaration *kernel) {
  for (size_t at = kernel->params; at < list->items[kernel->params].partner; at++)
    if (is(&list->items[at], "__restrict__ __restrict")) drop(list, at, at + 1);
}

static void translate_word(token_list *list, size_t at) {
  token *t = &list->items[at];
  if (is(t, "__device__") && is(t - 1, "]") && is(t + 1, "( { mutable ->"))
    refuse_at(t, "dlgpu cc does not take a __device__ lambda in the host's code; use a struct "
                 "with an operator()");
  if (is(t, "__global__ __device__ __host__ __constant__ __managed__ __shared__ __grid_constant__"))
    t->instead = "";
  if (is(t, "__noinline__") && !is(t - 1, "( ,")) t->instead = "";
  if (is(t, "__forceinline__"))
    t->instead = is(t - 1, "inline") || is(t + 1, "inline") ? "" : "inline";
  if (is(t, "__launch_bounds__ __maxnreg__")) drop(list, at, step(list, at + 1));
  if (is(t, "__align__ __builtin_align__") && is(t + 1, "(")) {
    t->instead = "__attribute__((aligned";
    list->items[t[1].partner].after = "))";
  }
  const char *text = t->word->text;
  if (starts_with(text, "#pragma unroll") || starts_with(text, "#pragma nounroll") ||
      starts_with(text, "#pragma nv_") || starts_with(text, "#pragma hd_"))
    t->instead = "";
}

/* ---- The whole file ---- */

/* What stands between the tokens has the system's headers, and the marks of lines. */
static char *print(const token_list *list, const char *unit) {
  writing w;
  FILE *out = start_writing(&w);
  const char *done = strchr(list->text, '\n') + 1; /* the first line names the file */
  fprintf(out, "%.*sextern \"C\" const struct dlgpu_cc_unit %s;\n", (int)(done - list->text),
          list->text, unit);
  for (const token *t = list->items + 1; t <= list->items + list->end; t++) {
    fwrite(done, 1, (size_t)(t->start - done), out);
    write_token(out, t);
    /* Later tokens keep their columns, for the compiler's messages. */
    if (t->instead && !*t->instead && !t->before) fprintf(out, "%*s", (int)t->length, "");
    done = t->start + t->length;
  }
  return finish_writing(&w);
}

char *host_side(outline *o, const char *unit) {
  token_list *list = &o->tokens;
  size_t stub_count = 0;
  reach_from_host(o);
  for (const declaration *d = o->declarations; d; d = d->next) {
    if (d->flags & IS_KERNEL && d->params) drop_restrict(list, d);
    if (d->device_name) make_stub(o, d, unit, tag_of(unit, stub_count++));
    if (!d->device_name && has_stub(o, d))
      make_variable_stub(o, d, unit, tag_of(unit, stub_count++));
    if (is_device_function(d)) take_out_function(o, d);
    if (is_device_variable(d)) register_variables(list, d, unit);
    if (d->kind == VARIABLES && d->flags & IS_SHARED) drop(list, d->first, d->end);
  }
  for (size_t at = 1; at < list->end; at++)
    if (!list->items[at].instead) translate_word(list, at);
  rewrite_launches(o);
  return print(list, unit);
}
