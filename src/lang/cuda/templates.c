/* Templates: their parameters, their arguments, and choosing among specialisations. An
 * instance is the template's tokens, read again in a scope that binds its parameters. */
#include "lang/cuda/parser.h"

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
    at = after && (after <= close || dlg_is(close, ">>")) ? after : dlg_cu_after(c, at);
  }
  return at < close ? at : close;
}

/* It comes last, but for that of a function: `int (*F)(int)` and `int F(int)`. */
static const dlg_token *parameter_name(ir_compiler *c, const dlg_token *start,
                                       const dlg_token *end) {
  if (dlg_is(end - 1, ")")) {
    const dlg_token *open = start;
    while (!dlg_is(open, "("))
      open = dlg_cu_after(c, open);
    end = dlg_cu_after(c, open) < end ? dlg_cu_after(c, open) - 1 : open;
  }
  return end > start + 1 && dlg_is_identifier(end - 1) && !dlg_is(end - 2, "::") ? end - 1 : NULL;
}

const ir_list *dlg_cu_template_parameters(ir_compiler *c, cu_declaration *d) {
  if (d->has_params) return &d->params;
  ir_list all = {0};
  for (const dlg_token *at = d->header + 1; at < d->start - 1;) {
    const dlg_token *end = parameter_end(c, d, at, "=");
    if (all.count == CU_MAX_TEMPLATE_PARAMS)
      dlg_ir_exceed(c, at, "the number of a template's parameters", CU_MAX_TEMPLATE_PARAMS);
    cu_parameter *added = dlg_ir_alloc(c, sizeof *added);
    added->start = at;
    added->name = parameter_name(c, at, end);
    added->is_pack = dlg_is(added->name ? added->name - 1 : end - 1, "...");
    added->is_type =
        (dlg_is(at, "class") || dlg_is(at, "typename")) && end <= at + 2 + added->is_pack;
    added->is_template = dlg_is(at, "template");
    if (added->is_template && added->is_pack) ir_refuse(c, at, "a pack of templates");
    if (dlg_is(end, "=")) added->default_argument = end + 1;
    dlg_ir_push(c, &all, added);
    at = parameter_end(c, d, end, ",") + 1;
  }
  d->params = all;
  d->has_params = true;
  return &d->params;
}

ir_function *dlg_cu_function_named(ir_compiler *c, const cu_name *name) {
  if (name->symbol->kind == CU_NAMES_CALLEE) return name->symbol->callee;
  ir_function *found = NULL;
  for (size_t i = 0; i < name->symbols.count; i++) {
    cu_declaration *d = ((cu_symbol *)name->symbols.items[i])->declaration;
    if (dlg_cu_is_specialization(d) || (d->is_out_of_line && d->home->record)) continue;
    ir_function *f = d->header ? dlg_cu_function_instance(c, d, &name->arguments, NULL, 0)
                               : dlg_cu_signature(c, d, d->scope);
    if (f && f->failure) dlg_ir_throw(c, f->failure);
    bool is_other = f && found && (d->header || !dlg_cu_same_parameters(f, found)) && f != found;
    if (!f || is_other || f->is_method || f->cuda->is_variadic || !d->header == name->has_arguments)
      ir_refuse(c, name->at, "choosing the '%s' that is an argument or is pointed to",
                name->spelling->text);
    found = f;
  }
  if (!found)
    ir_error(c, name->at, "'%s' is specialised, and never declared", name->spelling->text);
  return found;
}

static const ir_type *function_argument(ir_compiler *c, const cu_name *name) {
  return dlg_ir_derived(c, IR_VALUE, dlg_ir_basic(c, IR_VOID),
                        (uintptr_t)dlg_cu_function_named(c, name));
}

ir_node *dlg_cu_function_object(ir_compiler *c, const cu_name *name) {
  cu_name maker = {
      .at = name->at, .spelling = dlg_ir_spelling(c, "__function_object"), .has_arguments = true};
  dlg_ir_push(c, &maker.symbols, dlg_cu_own_symbol(c, c->cuda->global, maker.spelling));
  dlg_ir_push(c, &maker.arguments, function_argument(c, name));
  return dlg_cu_call_named(
      c, &(cu_call){.name = &maker, .args = dlg_cu_arguments(c, name->at, NULL, NULL)});
}

static const ir_type *template_argument(ir_compiler *c, const cu_name *name) {
  return dlg_ir_derived(c, IR_VALUE, dlg_ir_pointer(c, dlg_ir_basic(c, IR_VOID)),
                        (uintptr_t)name->symbol->declaration);
}

static bool is_template_argument(const ir_type *argument) {
  return argument->kind == IR_VALUE && argument->of->kind == IR_POINTER;
}

/* NULL if the argument ahead is neither a function nor a template. */
static const ir_type *read_named_argument(ir_compiler *c) {
  dlg_parse_accept(c, "&");
  if (!dlg_cu_sees_name(c)) return NULL;
  const cu_name *name = dlg_cu_read_name(c, NULL);
  if (name->symbol && name->symbol->kind == CU_NAMES_TEMPLATE) return template_argument(c, name);
  bool is_function = name->symbol && (name->symbol->kind == CU_NAMES_FUNCTION ||
                                      name->symbol->kind == CU_NAMES_CALLEE);
  if (!is_function || dlg_parse_sees(c, "(")) return NULL;
  return function_argument(c, name);
}

const ir_type *dlg_cu_read_template_argument(ir_compiler *c) {
  ir_place start = c->here;
  c->here.in_angles = true;
  const ir_type *argument = dlg_cu_sees_type(c) ? dlg_cu_read_type(c) : read_named_argument(c);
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

static void *read_argument(ir_compiler *c) {
  return (void *)dlg_cu_read_template_argument(c);
}

ir_list dlg_cu_read_template_arguments(ir_compiler *c) {
  ir_list arguments = {0};
  dlg_parse_expect(c, "<");
  dlg_ir_descend(c);
  for (bool has_more = !dlg_parse_sees(c, ">") && !dlg_parse_sees(c, ">>"); has_more;
       has_more = dlg_parse_accept(c, ","))
    dlg_cu_read_item(c, ", > >>", read_argument, &arguments);
  dlg_ir_ascend(c);
  if (dlg_parse_sees(c, ">>"))
    c->here.is_half_read = true;
  else
    dlg_parse_expect(c, ">");
  return arguments;
}

static const ir_type *integer_type_for(ir_compiler *c, const cu_parameter *p,
                                       const ir_type *given) {
  c->here.at = p->start;
  cu_specifiers specifiers = dlg_cu_read_specifiers(c, NULL);
  const ir_type *type = dlg_cu_read_pointers(c, specifiers.type, &specifiers)->bare;
  if (type->is_dependent || type->kind == IR_POINTER) type = given;
  if (!dlg_ir_is_integer(type) || dlg_parse_sees(c, "("))
    ir_refuse(c, p->start, "a template parameter of this type");
  return type;
}

/* What the parameter's name is to stand for, or NULL if the argument is of the wrong sort. That
 * becomes what the parameter takes it as. */
static const cu_symbol *symbol_for(ir_compiler *c, const cu_parameter *p,
                                   const ir_type **argument) {
  const ir_type *given = *argument;
  if (given->kind != IR_PLACEHOLDER && p->is_type == (given->kind == IR_VALUE)) return NULL;
  if (given->kind != IR_PLACEHOLDER && p->is_template != is_template_argument(given)) return NULL;
  if (given->kind != IR_VALUE) return dlg_cu_bind(c, NULL, NULL, CU_NAMES_TYPE, p->name, given);
  if (p->is_template || given->of->kind == IR_VOID)
    return dlg_cu_bind(c, NULL, NULL, p->is_template ? CU_NAMES_TEMPLATE : CU_NAMES_CALLEE, p->name,
                       (void *)(uintptr_t)given->constant);
  const ir_type *type = integer_type_for(c, p, given->of);
  *argument = dlg_ir_derived(c, IR_VALUE, type, dlg_ir_wrapped(type, given->constant));
  return dlg_cu_bind(c, NULL, NULL, CU_NAMES_VALUE, p->name,
                     dlg_ir_integer(c, p->start, type, given->constant));
}

/* These two return the argument as the parameter takes it, or NULL. */
static const ir_type *bind_one(ir_compiler *c, const cu_parameter *p, const ir_type *argument) {
  cu_scope *scope = c->here.scope;
  if (!argument && p->default_argument) {
    dlg_cu_go(c, p->default_argument, scope);
    argument = dlg_cu_read_template_argument(c);
    c->here.is_half_read = false;
  }
  const cu_symbol *symbol = argument ? symbol_for(c, p, &argument) : NULL;
  if (symbol && p->name) dlg_cu_bind(c, scope, p->name->symbol, symbol->kind, p->name, symbol->any);
  return symbol ? argument : NULL;
}

static const ir_type *bind_pack(ir_compiler *c, const cu_parameter *p, ir_list elements) {
  ir_list symbols = {0};
  for (size_t i = 0; i < elements.count; i++) {
    const cu_symbol *symbol =
        elements.items[i] ? symbol_for(c, p, (const ir_type **)&elements.items[i]) : NULL;
    if (!symbol) return NULL;
    dlg_ir_push(c, &symbols, symbol);
  }
  if (p->name) dlg_cu_bind_pack(c, c->here.scope, p->name, symbols);
  return dlg_cu_pack(c, elements);
}

/* One that has been deduced is one argument, or NULL; one that was written is all that are left. */
static ir_list take_pack(ir_compiler *c, const ir_list *arguments, size_t *next) {
  if (*next >= arguments->count) return (ir_list){0};
  const ir_type *first = arguments->items[*next];
  size_t count = !first || first->kind == IR_PACK ? 1 : arguments->count - *next;
  ir_list taken = {arguments->items + *next, first ? count : 0};
  *next += count;
  return dlg_cu_unpacked(c, &taken);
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
  const ir_list *params = dlg_cu_template_parameters(c, origin);
  cu_scope *scope = dlg_cu_new_scope(c, origin->scope);
  scope->is_instance = true;
  ir_place place = dlg_cu_go(c, origin->header, scope);
  ir_list bound = {0};
  size_t next = 0;
  dlg_ir_descend(c);
  for (size_t i = 0; i < params->count; i++) {
    const cu_parameter *p = params->items[i];
    const ir_type *argument =
        p->is_pack ? bind_pack(c, p, take_pack(c, arguments, &next))
                   : bind_one(c, p, next < arguments->count ? arguments->items[next++] : NULL);
    if (!argument) break;
    dlg_ir_push(c, &bound, argument);
  }
  dlg_ir_ascend(c);
  c->here = place;
  if (bound.count < params->count || next < arguments->count) return NULL;
  *arguments = bound;
  void **slot = instance_slot(c, origin, &bound, FOR_SCOPE);
  return *slot ? *slot : (*slot = scope);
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
  binding b = {.origin = origin};
  if (!dlg_cu_deduce_from_call(c, origin, given, (ir_nodes){(ir_node **)args, count}, &b.arguments))
    return NULL;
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
  if (!dlg_cu_deduce_from_instance(c, b->origin, wanted, &b->arguments)) return;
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
    record->cuda->own_arguments = b.arguments;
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
