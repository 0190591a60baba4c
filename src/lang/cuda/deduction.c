/* Deducing a template's arguments, and which of two templates is the more specialised. Its
 * parameters are read as patterns, with placeholders, and those are held against the types given.
 */
#include "lang/cuda/parser.h"

/* The placeholder of a pack has this added to its number. */
enum { OF_PACK = 2 * CU_MAX_TEMPLATE_PARAMS };

/* By parameter; NULL where it is not known yet. */
typedef struct deduction {
  const ir_type **arguments;
  size_t count;
  size_t given;   /* so many were stated, and are not deduced */
  ir_list stated; /* the first elements of the pack that follows those */
} deduction;

static bool agree(const ir_type *a, const ir_type *b) {
  return a == b || (a->kind == IR_VALUE && b->kind == IR_VALUE && a->constant == b->constant);
}

static ir_list rest_of(ir_list list, size_t first) {
  return first < list.count ? (ir_list){list.items + first, list.count - first} : (ir_list){0};
}

static bool settle(deduction *d, uint64_t index, const ir_type *argument) {
  if (index < d->given || index >= d->count) return true;
  if (!d->arguments[index]) d->arguments[index] = argument;
  return agree(d->arguments[index], argument);
}

static bool deduce(ir_compiler *c, deduction *d, const ir_type *pattern, const ir_type *type);

/* A bit for each parameter that the pattern names, or only for the packs that it leaves to expand.
 */
static uint64_t parameters_in(ir_compiler *c, const ir_type *pattern, bool only_packs) {
  uint64_t found = 0;
  for (; pattern && pattern->is_dependent; pattern = pattern->of) {
    dlg_ir_spend(c, 1);
    bool is_length = pattern->kind == IR_ARRAY && pattern->length >= IR_DEPENDENT_LENGTH;
    uint64_t number = pattern->key - (is_length ? IR_DEPENDENT_LENGTH : 0);
    if ((is_length || pattern->kind == IR_PLACEHOLDER) && (number >= OF_PACK || !only_packs))
      found |= (uint64_t)1 << number % CU_MAX_TEMPLATE_PARAMS;
    if (!pattern->record) continue;
    const ir_list *own = &pattern->record->cuda->arguments;
    ir_list arguments = only_packs ? *own : dlg_cu_unpacked(c, own);
    dlg_ir_descend(c);
    for (size_t i = 0; i < arguments.count; i++)
      found |= parameters_in(c, arguments.items[i], only_packs);
    dlg_ir_ascend(c);
  }
  return found;
}

static uint64_t packs_in(ir_compiler *c, const ir_type *pattern) {
  return parameters_in(c, pattern, true);
}

typedef bool (*matcher)(ir_compiler *c, deduction *d, const ir_type *pattern, const void *item);

/* Each item gives every pack of the pattern one more element. */
static bool deduce_packs(ir_compiler *c, deduction *d, const ir_type *pattern, ir_list items,
                         matcher match) {
  uint64_t packs = packs_in(c, pattern);
  struct {
    const ir_type *before;
    ir_list elements;
  } *each = dlg_ir_alloc(c, (d->count + 1) * sizeof *each);
  for (size_t p = d->given; p < d->count; p++)
    each[p].before = d->arguments[p];
  for (size_t i = 0; i < items.count; i++) {
    for (size_t p = d->given; p < d->count; p++)
      if (packs >> p & 1) d->arguments[p] = NULL;
    deduction one = *d;
    if (i < d->stated.count && packs >> d->given & 1)
      one.arguments[one.given++] = d->stated.items[i], one.stated.count = 0;
    if (!match(c, &one, pattern, items.items[i])) return false;
    for (size_t p = d->given; p < d->count; p++)
      if (packs >> p & 1 && d->arguments[p]) dlg_ir_push(c, &each[p].elements, d->arguments[p]);
  }
  for (size_t p = d->given; p < d->count; p++) {
    if (!(packs >> p & 1)) continue;
    d->arguments[p] = each[p].before;
    if (!settle(d, p, dlg_cu_pack(c, each[p].elements))) return false;
  }
  return true;
}

static bool match_argument(ir_compiler *c, deduction *d, const ir_type *pattern, const void *item) {
  const ir_type *type = item;
  if (!pattern || !type) return true;
  if (!pattern->is_dependent) return agree(pattern, type);
  return !(pattern->qualifiers & ~type->qualifiers) && deduce(c, d, pattern, type);
}

static bool deduce_all(ir_compiler *c, deduction *d, ir_list patterns, ir_list types,
                       bool ends_in_pack) {
  size_t fixed = patterns.count - ends_in_pack;
  bool fits = ends_in_pack ? types.count >= fixed : types.count == fixed;
  dlg_ir_descend(c);
  for (size_t i = 0; fits && i < fixed; i++)
    fits = !packs_in(c, types.items[i]) && match_argument(c, d, patterns.items[i], types.items[i]);
  if (fits && ends_in_pack)
    fits = deduce_packs(c, d, patterns.items[fixed], rest_of(types, fixed), match_argument);
  dlg_ir_ascend(c);
  return fits;
}

static const ir_type *without(ir_compiler *c, const ir_type *type, unsigned qualifiers) {
  return dlg_ir_qualified(c, type->bare, type->qualifiers & ~qualifiers);
}

static bool deduce_length(ir_compiler *c, deduction *d, uint64_t pattern, uint64_t length) {
  if (pattern < IR_DEPENDENT_LENGTH) return pattern == length;
  return settle(d, (pattern - IR_DEPENDENT_LENGTH) % CU_MAX_TEMPLATE_PARAMS,
                dlg_ir_derived(c, IR_VALUE, dlg_ir_basic(c, IR_ULONG), length));
}

/* What does not depend on the parameters is left for the caller to check. */
static bool deduce(ir_compiler *c, deduction *d, const ir_type *pattern, const ir_type *type) {
  dlg_ir_spend(c, 1);
  if (!pattern->is_dependent) return true;
  if (pattern->kind == IR_PLACEHOLDER)
    return settle(d, pattern->parameter % CU_MAX_TEMPLATE_PARAMS,
                  without(c, type, pattern->qualifiers));
  if (pattern->kind != type->kind) return false;
  if (pattern->kind == IR_ARRAY && !deduce_length(c, d, pattern->length, type->length))
    return false;
  if (pattern->kind != IR_RECORD) return deduce(c, d, pattern->of, type->of);
  while (type && type->record->cuda->origin != pattern->record->cuda->origin)
    type = type->record->base;
  if (!type) return false;
  ir_list patterns = dlg_cu_unpacked(c, &pattern->record->cuda->arguments);
  return deduce_all(c, d, patterns, dlg_cu_unpacked(c, &type->record->cuda->arguments),
                    patterns.count && packs_in(c, patterns.items[patterns.count - 1]));
}

static bool deduce_from_value(ir_compiler *c, deduction *d, const ir_type *pattern,
                              const void *item) {
  const ir_node *value = item;
  const ir_type *type = value->type;
  if (!pattern || value->kind == IR_BRACES) return true;
  /* A parameter whose type was stated in full may be reached by a conversion. */
  if (d->given == d->count || !(parameters_in(c, pattern, false) >> d->given)) return true;
  if (pattern->kind != IR_REFERENCE)
    return deduce(c, d, pattern, type->kind == IR_ARRAY ? dlg_ir_pointer(c, type->of) : type->bare);
  bool forwards =
      pattern->is_rvalue && pattern->of->kind == IR_PLACEHOLDER && !pattern->of->qualifiers;
  return deduce(c, d, pattern->of,
                forwards && dlg_cu_is_lvalue(value) ? dlg_cu_reference(c, type, false) : type);
}

static const ir_type *substitute(ir_compiler *c, const ir_type *pattern, const ir_type *argument) {
  if (pattern->kind == IR_REFERENCE)
    return dlg_cu_reference(c, substitute(c, pattern->of, argument), pattern->is_rvalue);
  const ir_type *type =
      pattern->of
          ? dlg_ir_derived(c, pattern->kind, substitute(c, pattern->of, argument), pattern->key)
          : argument;
  return dlg_ir_qualified(c, type, pattern->qualifiers);
}

const ir_type *dlg_cu_deduce_auto(ir_compiler *c, const ir_type *pattern, ir_node *value) {
  const ir_type *argument = NULL;
  if (!deduce_from_value(c, &(deduction){.arguments = &argument, .count = 1}, pattern, value) ||
      !argument)
    ir_error(c, value->at, "'auto' cannot be deduced from this");
  return substitute(c, pattern, argument);
}

static deduction start_deduction(ir_compiler *c, cu_declaration *origin) {
  size_t count = dlg_cu_template_parameters(c, origin)->count;
  return (deduction){.arguments = dlg_ir_alloc(c, (count + 1) * sizeof(ir_type *)), .count = count};
}

static ir_list deduced(const deduction *d) {
  return (ir_list){(void **)d->arguments, d->count};
}

static cu_scope *placeholder_scope(ir_compiler *c, cu_declaration *d) {
  const ir_list *params = dlg_cu_template_parameters(c, d);
  cu_scope *scope = dlg_cu_new_scope(c, d->scope);
  for (size_t i = 0; i < params->count; i++) {
    const cu_parameter *p = params->items[i];
    if (!p->name) continue;
    cu_symbol *symbol =
        dlg_cu_bind(c, scope, p->name->symbol, CU_NAMES_TYPE, p->name,
                    dlg_ir_derived(c, IR_PLACEHOLDER, NULL, p->is_pack ? OF_PACK + i : i));
    if (!p->is_pack) continue;
    /* The pack is its own one element, whether or not it is expanded. */
    ir_list *pack = dlg_ir_alloc(c, sizeof *pack);
    dlg_ir_push(c, pack, symbol);
    symbol->element_of = pack;
    scope->has_packs = true;
  }
  return scope;
}

static void read_parameter_pattern(ir_compiler *c, void *data) {
  *(const ir_type **)data = dlg_cu_read_parameter(c)->type->bare;
}

static void read_argument_pattern(ir_compiler *c, void *data) {
  *(const ir_type **)data = dlg_cu_read_template_argument(c);
}

/* It is NULL if it cannot be read. The parser is left at the pattern's dots. */
static void *read_element_pattern(ir_compiler *c) {
  const dlg_token *dots = dlg_cu_find_dots(c, c->here.at, ",");
  const ir_type *pattern = NULL;
  dlg_ir_try(c, read_parameter_pattern, (void *)&pattern);
  c->here.at = dots;
  return (void *)pattern;
}

/* The pack of a class around the template has its length already, and nothing to deduce. */
static bool expands_outer_pack(ir_compiler *c, const dlg_token *dots) {
  for (const dlg_token *at = c->here.at; at < dots; at++) {
    const cu_symbol *own = dlg_cu_own_symbol(c, c->here.scope, at->symbol);
    if (own && own->element_of) return false;
  }
  return c->here.at < dots;
}

/* As in `F<T>`, where F is a parameter. There is no placeholder for such a type. */
static bool applies_parameter(const cu_declaration *d, const dlg_token *at) {
  for (size_t i = 0; dlg_is(at + 1, "<") && i < d->params.count; i++) {
    const cu_parameter *p = d->params.items[i];
    if (p->is_template && p->name && p->name->symbol == at->symbol) return true;
  }
  return false;
}

/* A function template's parameters, or a specialisation's arguments. */
static const ir_list *patterns_of(ir_compiler *c, cu_declaration *d) {
  if (d->has_patterns) return &d->patterns;
  const dlg_token *open = d->open ? d->open : d->name + 1;
  const dlg_token *end = d->open ? dlg_cu_after(c, open) : dlg_cu_after_angles(c, open);
  for (const dlg_token *at = open + 1; end && at + 2 < end; at++)
    if (dlg_is(at, "(") && dlg_is_listed(at[1].symbol->text, "& && *") && dlg_is(at + 2, "..."))
      ir_refuse(c, at, "declaring a pack within brackets");
  cu_scope *scope = placeholder_scope(c, d);
  for (const dlg_token *at = open + 1; end && at < end; at++)
    if (applies_parameter(d, at))
      ir_refuse(c, at, "deducing from an instance of a template's parameter");
  ir_place place = c->here;
  d->has_patterns = true;
  for (const dlg_token *at = open + 1; end && at < end - 1; at = dlg_cu_item_end(c, at) + 1) {
    const ir_type *pattern = NULL;
    d->has_inner_pack |= d->ends_in_pack;
    const dlg_token *dots =
        scope->has_packs ? dlg_cu_find_dots(c, at, d->open ? ", =" : ", > >>") : NULL;
    dlg_cu_go(c, at, scope);
    d->ends_in_pack = dots && !(d->open && expands_outer_pack(c, dots));
    if (dots && !d->ends_in_pack) {
      ir_list each = dlg_cu_expand(c, dots, read_element_pattern);
      for (size_t i = 0; i < each.count; i++)
        dlg_ir_push(c, &d->patterns, each.items[i]);
      continue;
    }
    dlg_ir_try(c, d->open ? read_parameter_pattern : read_argument_pattern, (void *)&pattern);
    dlg_ir_push(c, &d->patterns, pattern);
  }
  c->here = place;
  return &d->patterns;
}

/* The arguments that a call states go to the parameters in order, and a pack takes all the rest. */
static bool take_given(ir_compiler *c, deduction *d, const ir_list *params, const ir_list *given) {
  for (; d->given < given->count; d->given++) {
    if (d->given == d->count) return false;
    if (((cu_parameter *)params->items[d->given])->is_pack) {
      ir_list rest = rest_of(*given, d->given);
      d->stated = dlg_cu_unpacked(c, &rest);
      break;
    }
    d->arguments[d->given] = given->items[d->given];
  }
  return true;
}

/* The call's arguments can add to a pack that was stated, but cannot shorten it. */
static void keep_stated(ir_compiler *c, deduction *d) {
  if (!d->stated.count) return;
  const ir_list found = {(void **)d->arguments + d->given, 1};
  if (dlg_cu_unpacked(c, &found).count <= d->stated.count)
    d->arguments[d->given] = dlg_cu_pack(c, d->stated);
}

bool dlg_cu_deduce_from_call(ir_compiler *c, cu_declaration *origin, const ir_list *given,
                             ir_nodes args, ir_list *out) {
  deduction d = start_deduction(c, origin);
  const ir_list *patterns = patterns_of(c, origin);
  if (origin->has_inner_pack) ir_refuse(c, origin->name, "a pack that is not the last parameter");
  size_t fixed = patterns->count - origin->ends_in_pack;
  *out = deduced(&d);
  if (!take_given(c, &d, &origin->params, given) || (args.count > fixed && !origin->ends_in_pack))
    return false;
  for (size_t i = 0; i < dlg_min(args.count, fixed); i++)
    if (!deduce_from_value(c, &d, patterns->items[i], args.items[i])) return false;
  ir_list rest = rest_of((ir_list){(void **)args.items, args.count}, fixed);
  if (origin->ends_in_pack && !deduce_packs(c, &d, patterns->items[fixed], rest, deduce_from_value))
    return false;
  keep_stated(c, &d);
  return true;
}

/* It may leave out arguments that have defaults; the caller checks those. */
bool dlg_cu_deduce_from_instance(ir_compiler *c, cu_declaration *specialization,
                                 const ir_list *arguments, ir_list *out) {
  deduction d = start_deduction(c, specialization);
  const ir_list *patterns = patterns_of(c, specialization);
  ir_list types = dlg_cu_unpacked(c, arguments);
  if (!specialization->ends_in_pack) types.count = dlg_min(types.count, patterns->count);
  *out = deduced(&d);
  return deduce_all(c, &d, *patterns, types, specialization->ends_in_pack);
}

static bool is_pack_at(const cu_declaration *d, size_t index) {
  return d->ends_in_pack && index + 1 == d->patterns.count;
}

/* Whether every use that fits `a` fits `b` too. */
static bool is_covered(ir_compiler *c, cu_declaration *a, cu_declaration *b) {
  const ir_list *own = patterns_of(c, a);
  const ir_list *other = patterns_of(c, b);
  deduction d = start_deduction(c, b);
  for (size_t i = 0; i < dlg_min(own->count, other->count); i++) {
    const ir_type *type = own->items[i];
    const ir_type *pattern = other->items[i];
    if (is_pack_at(a, i) && !is_pack_at(b, i)) return false;
    if (!type || !pattern) continue;
    if (a->open) type = dlg_ir_referred(type)->bare, pattern = dlg_ir_referred(pattern)->bare;
    if (pattern->is_dependent ? !deduce(c, &d, pattern, type) : type->is_dependent) return false;
    for (; pattern && type; pattern = pattern->of, type = type->of)
      if (pattern->qualifiers & ~type->qualifiers) return false;
  }
  return true;
}

bool dlg_cu_is_more_specialized(ir_compiler *c, cu_declaration *a, cu_declaration *b) {
  return is_covered(c, a, b) && (!is_covered(c, b, a) || (b->ends_in_pack && !a->ends_in_pack));
}
