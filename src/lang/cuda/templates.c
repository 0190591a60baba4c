/* Templates: their parameters, deducing their arguments, and choosing among specialisations. An
 * instance is the template's tokens, read again in a scope that binds its parameters. */
#include "lang/cuda/parser.h"

typedef struct parameter {
  const dlg_token *start, *name, *default_argument;
  bool is_type;
} parameter;

/* By parameter; NULL where it is not known yet. */
typedef struct deduction {
  const ir_type **arguments;
  size_t count;
  size_t given; /* so many were stated, and are not deduced */
} deduction;

bool dlg_cu_is_specialization(const cu_declaration *d) {
  return d->header && dlg_is(d->header + 1, ">");
}

bool dlg_cu_is_template(const cu_declaration *d) {
  return d->header && !dlg_cu_is_specialization(d);
}

static const dlg_token *parameter_end(ir_compiler *c, const cu_declaration *d, const dlg_token *at,
                                      const char *also) {
  const dlg_token *close = d->start - 1;
  while (at < close && !dlg_is(at, ",") && !dlg_is(at, also)) {
    const dlg_token *after = dlg_is(at, "<") ? dlg_cu_after_angles(c, at) : NULL;
    if (dlg_is(at, "...")) ir_refuse(c, at, "a variadic template");
    at = after && (after <= close || dlg_is(close, ">>")) ? after : dlg_cu_after(c, at);
  }
  return at < close ? at : close;
}

static const ir_list *parameters_of(ir_compiler *c, cu_declaration *d) {
  if (d->has_params) return &d->params;
  ir_list all = {0};
  for (const dlg_token *at = d->header + 1; at < d->start - 1;) {
    const dlg_token *end = parameter_end(c, d, at, "=");
    if (dlg_is(at, "template")) ir_refuse(c, at, "a template as a template's parameter");
    if (all.count == CU_MAX_TEMPLATE_PARAMS)
      dlg_ir_exceed(c, at, "the number of a template's parameters", CU_MAX_TEMPLATE_PARAMS);
    parameter *added = dlg_ir_alloc(c, sizeof *added);
    added->start = at;
    added->is_type = (dlg_is(at, "class") || dlg_is(at, "typename")) && end <= at + 2;
    if (end > at + 1 && dlg_is_identifier(end - 1) && !dlg_is(end - 2, "::")) added->name = end - 1;
    if (dlg_is(end, "=")) added->default_argument = end + 1;
    dlg_ir_push(c, &all, added);
    at = parameter_end(c, d, end, ",") + 1;
  }
  d->params = all;
  d->has_params = true;
  return &d->params;
}

static const ir_type *read_argument(ir_compiler *c) {
  ir_place start = c->here;
  c->here.in_angles = true;
  const ir_type *argument = dlg_cu_sees_type(c) ? dlg_cu_read_type(c) : NULL;
  if (!argument || dlg_parse_sees(c, "(") || dlg_parse_sees(c, "{")) {
    c->here.at = start.at;
    c->here.is_half_read = false;
    /* As in `enable_if_t<...> * = nullptr`, where the value does not matter. */
    const ir_node *value = dlg_parse_sees(c, "nullptr") ? dlg_ir_truth(c, dlg_parse_take(c), false)
                                                        : dlg_cu_read_constant(c);
    argument = dlg_ir_derived(c, IR_VALUE, value->type, value->integer);
  }
  c->here.in_angles = start.in_angles;
  return argument;
}

ir_list dlg_cu_read_template_arguments(ir_compiler *c) {
  ir_list arguments = {0};
  dlg_parse_expect(c, "<");
  dlg_ir_descend(c);
  for (bool has_more = !dlg_parse_sees(c, ">") && !dlg_parse_sees(c, ">>"); has_more;
       has_more = dlg_parse_accept(c, ","))
    dlg_ir_push(c, &arguments, read_argument(c));
  dlg_ir_ascend(c);
  if (dlg_parse_sees(c, ">>"))
    c->here.is_half_read = true;
  else
    dlg_parse_expect(c, ">");
  return arguments;
}

/* The argument as the parameter takes it, or NULL if it is of the wrong sort. */
static const ir_type *bind_one(ir_compiler *c, const parameter *p, const ir_type *argument) {
  cu_symbol_kind kind = CU_NAMES_TYPE;
  const void *meaning = argument;
  if (argument->kind != IR_PLACEHOLDER && p->is_type == (argument->kind == IR_VALUE)) return NULL;
  if (argument->kind == IR_VALUE) {
    c->here.at = p->start;
    cu_specifiers specifiers = dlg_cu_read_specifiers(c, NULL);
    const ir_type *type = dlg_cu_read_pointers(c, specifiers.type, &specifiers)->bare;
    if (type->is_dependent || type->kind == IR_POINTER) type = argument->of;
    if (!dlg_ir_is_integer(type)) ir_refuse(c, p->start, "a template parameter of this type");
    meaning = dlg_ir_integer(c, p->start, type, argument->constant);
    argument = dlg_ir_derived(c, IR_VALUE, type, dlg_ir_wrapped(type, argument->constant));
    kind = CU_NAMES_VALUE;
  }
  if (p->name) dlg_cu_bind(c, c->here.scope, p->name->symbol, kind, p->name, meaning);
  return argument;
}

/* The same arguments give the same key. */
static void **instance_slot(ir_compiler *c, const cu_declaration *d, const ir_list *arguments,
                            uint64_t purpose) {
  const void *key = d;
  for (size_t i = 0; i < arguments->count; i++)
    key = dlg_ir_slot(c, key, arguments->items[i], 0);
  return dlg_ir_slot(c, key, NULL, purpose);
}

enum { FOR_SCOPE = 2, FOR_SYMBOL };

cu_scope *dlg_cu_bind_arguments(ir_compiler *c, cu_declaration *origin, ir_list *arguments) {
  const ir_list *params = parameters_of(c, origin);
  if (arguments->count > params->count) return NULL;
  cu_scope *scope = dlg_cu_new_scope(c, origin->scope);
  scope->is_instance = true;
  ir_place place = dlg_cu_go(c, origin->header, scope);
  ir_list bound = {0};
  dlg_ir_descend(c);
  for (size_t i = 0; i < params->count; i++) {
    const parameter *p = params->items[i];
    const ir_type *argument = i < arguments->count ? arguments->items[i] : NULL;
    if (!argument && p->default_argument) {
      dlg_cu_go(c, p->default_argument, scope);
      argument = read_argument(c);
      c->here.is_half_read = false;
    }
    if (!argument || !(argument = bind_one(c, p, argument))) break;
    dlg_ir_push(c, &bound, argument);
  }
  dlg_ir_ascend(c);
  c->here = place;
  if (bound.count < params->count) return NULL;
  *arguments = bound;
  void **slot = instance_slot(c, origin, &bound, FOR_SCOPE);
  return *slot ? *slot : (*slot = scope);
}

/* ---- Deduction ---- */

static bool agree(const ir_type *a, const ir_type *b) {
  return a == b || (a->kind == IR_VALUE && b->kind == IR_VALUE && a->constant == b->constant);
}

static bool settle(deduction *d, uint64_t index, const ir_type *argument) {
  if (index < d->given || index >= d->count) return true;
  if (!d->arguments[index]) d->arguments[index] = argument;
  return agree(d->arguments[index], argument);
}

static bool deduce(ir_compiler *c, deduction *d, const ir_type *pattern, const ir_type *type);

static bool deduce_all(ir_compiler *c, deduction *d, const ir_list *patterns,
                       const ir_list *types) {
  dlg_ir_descend(c);
  bool fits = patterns->count == types->count;
  for (size_t i = 0; fits && i < patterns->count; i++) {
    const ir_type *pattern = patterns->items[i];
    const ir_type *type = types->items[i];
    if (!pattern || !type) continue;
    fits = pattern->is_dependent
               ? !(pattern->qualifiers & ~type->qualifiers) && deduce(c, d, pattern, type)
               : agree(pattern, type);
  }
  dlg_ir_ascend(c);
  return fits;
}

static const ir_type *without(ir_compiler *c, const ir_type *type, unsigned qualifiers) {
  return dlg_ir_qualified(c, type->bare, type->qualifiers & ~qualifiers);
}

static bool deduce_length(ir_compiler *c, deduction *d, uint64_t pattern, uint64_t length) {
  if (pattern < IR_DEPENDENT_LENGTH) return pattern == length;
  return settle(d, pattern - IR_DEPENDENT_LENGTH,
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
  return type &&
         deduce_all(c, d, &pattern->record->cuda->arguments, &type->record->cuda->arguments);
}

static bool deduce_from_value(ir_compiler *c, deduction *d, const ir_type *pattern,
                              const ir_node *value) {
  const ir_type *type = value->type;
  if (value->kind == IR_BRACES) return true;
  if (pattern->kind != IR_REFERENCE)
    return deduce(c, d, pattern, type->kind == IR_ARRAY ? dlg_ir_pointer(c, type->of) : type->bare);
  bool forwards =
      pattern->is_rvalue && pattern->of->kind == IR_PLACEHOLDER && !pattern->of->qualifiers;
  return deduce(c, d, pattern->of,
                forwards && dlg_ir_designates(value) ? dlg_cu_reference(c, type, false) : type);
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
  if (!deduce_from_value(c, &(deduction){&argument, 1, 0}, pattern, value) || !argument)
    ir_error(c, value->at, "'auto' cannot be deduced from this");
  return substitute(c, pattern, argument);
}

static deduction start_deduction(ir_compiler *c, cu_declaration *origin) {
  size_t count = parameters_of(c, origin)->count;
  return (deduction){dlg_ir_alloc(c, (count + 1) * sizeof(ir_type *)), count, 0};
}

static ir_list deduced(const deduction *d) {
  return (ir_list){(void **)d->arguments, d->count};
}

static cu_scope *placeholder_scope(ir_compiler *c, cu_declaration *d) {
  const ir_list *params = parameters_of(c, d);
  cu_scope *scope = dlg_cu_new_scope(c, d->scope);
  for (size_t i = 0; i < params->count; i++) {
    const dlg_token *name = ((parameter *)params->items[i])->name;
    if (name)
      dlg_cu_bind(c, scope, name->symbol, CU_NAMES_TYPE, name,
                  dlg_ir_derived(c, IR_PLACEHOLDER, NULL, i));
  }
  return scope;
}

static void read_parameter_pattern(ir_compiler *c, void *data) {
  *(const ir_type **)data = dlg_cu_read_parameter(c)->type->bare;
}

static void read_argument_pattern(ir_compiler *c, void *data) {
  *(const ir_type **)data = read_argument(c);
}

/* A function template's parameters, or a specialisation's arguments. */
static const ir_list *patterns_of(ir_compiler *c, cu_declaration *d) {
  if (d->has_patterns) return &d->patterns;
  const dlg_token *open = d->open ? d->open : d->name + 1;
  const dlg_token *end = d->open ? dlg_cu_after(c, open) : dlg_cu_after_angles(c, open);
  cu_scope *scope = placeholder_scope(c, d);
  ir_place place = c->here;
  d->has_patterns = true;
  for (const dlg_token *at = open + 1; end && at < end - 1; at = dlg_cu_item_end(c, at) + 1) {
    const ir_type *pattern = NULL;
    dlg_cu_go(c, at, scope);
    dlg_ir_try(c, d->open ? read_parameter_pattern : read_argument_pattern, (void *)&pattern);
    dlg_ir_push(c, &d->patterns, pattern);
  }
  c->here = place;
  return &d->patterns;
}

/* Whether every use that fits `a` fits `b` too. */
static bool is_covered(ir_compiler *c, cu_declaration *a, cu_declaration *b) {
  const ir_list *own = patterns_of(c, a);
  const ir_list *other = patterns_of(c, b);
  deduction d = start_deduction(c, b);
  for (size_t i = 0; i < dlg_min(own->count, other->count); i++) {
    const ir_type *type = own->items[i];
    const ir_type *pattern = other->items[i];
    if (!type || !pattern) continue;
    if (a->open) type = dlg_ir_referred(type)->bare, pattern = dlg_ir_referred(pattern)->bare;
    if (pattern->is_dependent ? !deduce(c, &d, pattern, type) : type->is_dependent) return false;
    for (; pattern && type; pattern = pattern->of, type = type->of)
      if (pattern->qualifiers & ~type->qualifiers) return false;
  }
  return true;
}

bool dlg_cu_is_more_specialized(ir_compiler *c, cu_declaration *a, cu_declaration *b) {
  return is_covered(c, a, b) && !is_covered(c, b, a);
}

/* ---- Instances ---- */

typedef struct binding {
  cu_declaration *origin;
  ir_list arguments;
  cu_scope *scope;
  const ir_record *record;
} binding;

static void try_binding(ir_compiler *c, void *data) {
  binding *b = data;
  b->scope = dlg_cu_bind_arguments(c, b->origin, &b->arguments);
}

ir_function *dlg_cu_function_instance(ir_compiler *c, cu_declaration *origin, const ir_list *given,
                                      ir_node *const *args, size_t count) {
  deduction d = start_deduction(c, origin);
  const ir_list *patterns = patterns_of(c, origin);
  if (given->count > d.count || count > patterns->count) return NULL;
  for (; d.given < given->count; d.given++)
    d.arguments[d.given] = given->items[d.given];
  for (size_t i = 0; i < count; i++) {
    const ir_type *pattern = patterns->items[i];
    /* With stated arguments a parameter may be reached by a conversion instead. */
    if (pattern && !deduce_from_value(c, &d, pattern, args[i]) && d.given < d.count) return NULL;
  }
  binding b = {.origin = origin, .arguments = deduced(&d)};
  const ir_failure *failure = dlg_ir_try(c, try_binding, &b);
  if (failure && failure->blame != IR_MISMATCH) dlg_ir_throw(c, failure);
  ir_function *instance = b.scope ? dlg_cu_signature(c, origin, b.scope) : NULL;
  if (!instance || (instance->failure && instance->failure->blame == IR_MISMATCH)) return NULL;
  instance->cuda->arguments = b.arguments;
  return instance;
}

/* Leaves a scope in the binding only if the specialisation is for the record's arguments. */
static void try_specialization(ir_compiler *c, void *data) {
  binding *b = data;
  const ir_list *wanted = &b->record->cuda->arguments;
  const ir_list *patterns = patterns_of(c, b->origin);
  deduction d = start_deduction(c, b->origin);
  if (!deduce_all(c, &d, patterns,
                  &(ir_list){wanted->items, dlg_min(wanted->count, patterns->count)}))
    return;
  b->arguments = deduced(&d);
  cu_scope *scope = dlg_cu_bind_arguments(c, b->origin, &b->arguments);
  if (!scope) return;
  dlg_cu_go(c, b->origin->name + 1, scope);
  ir_list own = dlg_cu_read_template_arguments(c);
  if (dlg_cu_bind_arguments(c, b->record->cuda->origin, &own) ==
      instance_slot(c, b->record->cuda->origin, wanted, FOR_SCOPE)[0])
    b->scope = scope;
}

static binding choose_specialization(ir_compiler *c, const ir_record *record) {
  binding best = {0};
  ir_place place = c->here;
  for (size_t i = 0; i < record->cuda->origin->specializations.count; i++) {
    binding b = {.origin = record->cuda->origin->specializations.items[i], .record = record};
    const ir_failure *failure = dlg_ir_try(c, try_specialization, &b);
    c->here = place;
    /* A full specialisation for a type that we refuse is not for this one. */
    if (failure &&
        (failure->is_doubt || (failure->blame != IR_MISMATCH && dlg_cu_is_template(b.origin))))
      dlg_ir_throw(c, failure);
    if (!b.scope || (b.origin->start->symbol->word == CU_WORD_RECORD && !b.origin->has_body))
      continue;
    if (dlg_cu_is_specialization(b.origin)) return b;
    if (!best.scope || dlg_cu_is_more_specialized(c, b.origin, best.origin))
      best = b;
    else if (!dlg_cu_is_more_specialized(c, best.origin, b.origin))
      ir_refuse(c, b.origin->name, "choosing between these specialisations");
  }
  if (best.scope) return best;
  best.origin =
      record->cuda->origin->definition ? record->cuda->origin->definition : record->cuda->origin;
  best.arguments = record->cuda->arguments;
  best.scope = dlg_cu_bind_arguments(c, best.origin, &best.arguments);
  return best;
}

void dlg_cu_instantiate_record(ir_compiler *c, ir_record *record) {
  if (record->type->is_dependent) return;
  if (record->cuda->origin->doubt) dlg_ir_throw(c, record->cuda->origin->doubt);
  dlg_ir_descend(c);
  binding b = choose_specialization(c, record);
  if (b.scope && b.origin->has_body) {
    ir_place place = dlg_cu_go(c, b.origin->start + 1, b.scope);
    cu_specifiers attributes = {0};
    dlg_cu_read_attributes(c, &attributes);
    record->is_union = dlg_is(b.origin->start, "union");
    c->here.at = b.origin->name + 1;
    if (dlg_parse_sees(c, "<")) dlg_cu_read_template_arguments(c);
    dlg_cu_define_record(c, record, attributes);
    c->here = place;
  }
  dlg_ir_ascend(c);
}

static const cu_symbol *new_instance(ir_compiler *c, cu_declaration *origin, cu_scope *scope,
                                     const ir_list *arguments) {
  const dlg_token *name = origin->name;
  if (origin->start->symbol->word == CU_WORD_RECORD) {
    ir_record *record = dlg_cu_new_record(c, IR_RECORD, name, name->symbol->text);
    record->cuda->origin = origin;
    record->cuda->arguments = *arguments;
    for (size_t i = 0; i < arguments->count; i++)
      ((ir_type *)record->type)->is_dependent |= ((ir_type *)arguments->items[i])->is_dependent;
    return dlg_cu_bind(c, NULL, NULL, CU_NAMES_TYPE, name, record->type);
  }
  if (origin->specializations.count) ir_refuse(c, name, "specialising a variable template");
  cu_scope *own = dlg_cu_new_scope(c, scope);
  ir_place place = dlg_cu_go(c, origin->start, own);
  dlg_ir_descend(c);
  if (!dlg_cu_read_special_declaration(c)) dlg_cu_read_simple_declaration(c, NULL);
  dlg_ir_ascend(c);
  c->here = place;
  const cu_symbol *symbol = dlg_cu_own_symbol(c, own, name->symbol);
  if (!symbol) ir_refuse(c, name, "this kind of template");
  return symbol;
}

const cu_symbol *dlg_cu_instance(ir_compiler *c, cu_declaration *origin, const cu_name *name) {
  ir_list arguments = name->arguments;
  cu_scope *scope = dlg_cu_bind_arguments(c, origin, &arguments);
  if (!scope) ir_error(c, name->at, "these are not the arguments of '%s'", name->spelling->text);
  void **slot = instance_slot(c, origin, &arguments, FOR_SYMBOL);
  if (!*slot) *slot = (void *)new_instance(c, origin, scope, &arguments);
  return *slot;
}
