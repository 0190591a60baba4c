/* Lambdas. Each is a class, with a field for what it captures and its body as `operator()`.
 *
 * Like any body that one is read late, so a default capture goes by the names in it: it takes every
 * variable that one of them stands for here, even if the body turns out to declare its own. */
#include "lang/cuda/parser.h"

typedef struct lambda {
  ir_record *closure;
  ir_list values; /* of its fields */
  enum { BY_NAME_ONLY, BY_COPY, BY_REFERENCE } by_default;
} lambda;

/* ---- Capturing ---- */

static ir_node *copy_of(ir_compiler *c, ir_node *object) {
  if (object->type->kind != IR_ARRAY) return dlg_cu_convert(c, object, object->type);
  ir_node *list = dlg_ir_zero(c, object->at, object->type->bare);
  for (uint64_t i = 0; i < object->type->length; i++) {
    dlg_ir_spend(c, 1);
    ir_node *index = dlg_ir_number(c, object->at, IR_INT, i);
    dlg_ir_append(c, list, copy_of(c, dlg_cu_index(c, object, index)));
  }
  return list;
}

static ir_field *add_field(ir_compiler *c, lambda *l, const dlg_token *name, const ir_type *type,
                           ir_node *value) {
  dlg_ir_push(c, &l->values,
              type->kind == IR_ARRAY ? copy_of(c, value) : dlg_cu_convert(c, value, type));
  return dlg_ir_add_field(c, l->closure, name, name->symbol->text, dlg_cu_complete(c, name, type));
}

static const ir_type *type_for(ir_compiler *c, const ir_node *object, bool is_by_reference) {
  return is_by_reference ? dlg_cu_reference(c, object->type, false) : object->type;
}

static cu_symbol *new_capture(ir_compiler *c, ir_field *field, const ir_type *declared) {
  cu_capture *capture = dlg_ir_alloc(c, sizeof *capture);
  *capture = (cu_capture){field, declared};
  return dlg_cu_bind(c, NULL, NULL, CU_NAMES_CAPTURE, field->at, capture);
}

/* A constant is still one inside, and needs no field. */
static cu_symbol *as_constant(ir_compiler *c, const dlg_token *name, const ir_variable *variable) {
  ir_variable *constant = dlg_ir_new_variable(c, name, variable->name, variable->type, IR_CONSTANT);
  constant->initial = variable->initial;
  return dlg_cu_bind(c, NULL, NULL, CU_NAMES_VARIABLE, name, constant);
}

static cu_symbol *capture(ir_compiler *c, lambda *l, const dlg_token *name, const cu_symbol *symbol,
                          bool may_take, bool is_by_reference);

static cu_symbol *capture_pack(ir_compiler *c, lambda *l, const dlg_token *name,
                               const ir_list *pack, bool is_by_reference) {
  ir_list *own = dlg_ir_alloc(c, sizeof *own);
  for (size_t i = 0; i < pack->count; i++) {
    const cu_symbol *element = capture(c, l, name, pack->items[i], true, is_by_reference);
    if (!element) return NULL;
    dlg_ir_push(c, own, element);
  }
  return dlg_cu_bind(c, NULL, NULL, CU_NAMES_PACK, name, own);
}

/* What the name is to stand for inside, or NULL if it can stay as it is. */
static cu_symbol *capture(ir_compiler *c, lambda *l, const dlg_token *name, const cu_symbol *symbol,
                          bool may_take, bool is_by_reference) {
  if (symbol->kind == CU_NAMES_PACK)
    return may_take ? capture_pack(c, l, name, symbol->pack, is_by_reference) : NULL;
  const ir_type *declared = dlg_cu_declared_type(symbol);
  if (!declared || declared->is_dependent) return NULL;
  if (symbol->kind == CU_NAMES_VARIABLE) {
    const ir_variable *variable = symbol->variable;
    if (variable->storage != IR_AUTOMATIC) return NULL;
    if (variable->initial && !dlg_ir_has_pointers(declared) && declared->qualifiers == IR_CONST)
      return as_constant(c, name, variable);
  }
  if (!may_take) return NULL;
  ir_node *object = dlg_cu_named_object(c, name, symbol);
  return new_capture(c, add_field(c, l, name, type_for(c, object, is_by_reference), object),
                     declared);
}

static void bind_inside(ir_compiler *c, const lambda *l, const dlg_token *name,
                        const cu_symbol *inside) {
  if (inside)
    dlg_cu_bind(c, l->closure->cuda->scope, name->symbol, inside->kind, name, inside->any);
}

static const cu_symbol *meaning_of(ir_compiler *c, const dlg_token *name) {
  ir_list found = {0};
  if (!name->symbol->tag) dlg_cu_find(c, name->symbol, &found);
  return found.count ? found.items[0] : NULL;
}

static void capture_object(ir_compiler *c, lambda *l, const dlg_token *at, bool is_by_reference) {
  ir_node *object = dlg_cu_own_object(c, at);
  if (object && !l->closure->cuda->captured_object)
    l->closure->cuda->captured_object =
        add_field(c, l, at, type_for(c, object, is_by_reference), object);
}

/* `x = value` and `&x = value` */
static void read_own_variable(ir_compiler *c, lambda *l, const dlg_token *name,
                              bool is_by_reference) {
  dlg_parse_accept(c, "=");
  ir_node *value = dlg_cu_read_assignment(c);
  if (value->kind == IR_BRACES && value->given.count == 1) value = value->given.items[0];
  const ir_type *pattern = dlg_cu_auto(c);
  const ir_type *type =
      dlg_cu_deduce_auto(c, is_by_reference ? dlg_cu_reference(c, pattern, false) : pattern, value);
  bind_inside(c, l, name, new_capture(c, add_field(c, l, name, type, value), type));
}

static void read_capture(ir_compiler *c, lambda *l) {
  if (dlg_parse_accept(c, "=")) {
    l->by_default = BY_COPY;
  } else if (dlg_parse_sees(c, "&") && !dlg_is_identifier(c->here.at + 1)) {
    dlg_parse_take(c);
    l->by_default = BY_REFERENCE;
  } else if (dlg_parse_sees(c, "this") || dlg_parse_sees(c, "*")) {
    bool is_copied = dlg_parse_accept(c, "*");
    capture_object(c, l, dlg_parse_expect(c, "this"), !is_copied);
  } else {
    bool is_by_reference = dlg_parse_accept(c, "&");
    const dlg_token *name = dlg_parse_expect_identifier(c);
    dlg_parse_accept(c, "...");
    if (!dlg_parse_sees(c, ",") && !dlg_parse_sees(c, "]")) {
      read_own_variable(c, l, name, is_by_reference);
      return;
    }
    const cu_symbol *symbol = meaning_of(c, name);
    if (!symbol) dlg_cu_undeclared(c, &(cu_name){.at = name, .spelling = name->symbol});
    bind_inside(c, l, name, capture(c, l, name, symbol, true, is_by_reference));
  }
}

static bool needs_object(const cu_symbol *symbol) {
  return symbol->kind == CU_NAMES_FIELD ||
         (symbol->kind == CU_NAMES_FUNCTION && dlg_cu_is_method(symbol->declaration));
}

/* False for what a lambda around this one could have captured, and has not. */
static bool is_within_reach(ir_compiler *c, const dlg_token *name) {
  const cu_scope *scope = c->here.scope;
  while (scope->outer && !scope->record && !dlg_cu_own_symbol(c, scope, name->symbol))
    scope = scope->outer;
  return dlg_cu_own_symbol(c, scope, name->symbol);
}

static void capture_what_is_named(ir_compiler *c, lambda *l, const dlg_token *end) {
  for (const dlg_token *at = c->here.at; at < end; at++) {
    dlg_ir_spend(c, 1);
    bool is_qualified = dlg_is(at - 1, "::");
    if (l->by_default && (dlg_is(at, "this") || is_qualified)) capture_object(c, l, at, true);
    if (!dlg_is_identifier(at) || is_qualified || dlg_is(at - 1, ".") || dlg_is(at - 1, "->") ||
        dlg_cu_own_symbol(c, l->closure->cuda->scope, at->symbol))
      continue;
    const cu_symbol *symbol = meaning_of(c, at);
    if (!symbol) continue;
    if (l->by_default && needs_object(symbol)) capture_object(c, l, at, true);
    bool may_take = l->by_default && is_within_reach(c, at);
    bind_inside(c, l, at, capture(c, l, at, symbol, may_take, l->by_default == BY_REFERENCE));
  }
}

/* ---- The whole lambda ---- */

static cu_declaration *outline_call_operator(ir_compiler *c, const ir_record *closure) {
  cu_declaration *d = dlg_ir_alloc(c, sizeof *d);
  cu_scope *scope = closure->cuda->scope;
  const dlg_token *at = c->here.at;
  if (dlg_is(at, "<")) ir_refuse(c, at, "a lambda with a list of template parameters");
  *d = (cu_declaration){.start = at,
                        .name = closure->at,
                        .spelling = dlg_ir_spelling(c, "operator("),
                        .scope = scope,
                        .home = scope,
                        .flags = CU_IS_DEVICE | CU_IS_CONSTEXPR,
                        .has_body = true};
  while (dlg_cu_flag_of(at))
    at++;
  if (dlg_is(at, "(")) d->open = at;
  for (; !dlg_is(at, "{"); at = dlg_cu_after(c, at))
    if (dlg_is(at, ";") || at->kind == DLG_TOKEN_END) ir_error(c, at, "a lambda needs a body");
  d->end = dlg_cu_after(c, at);
  for (at = d->open; at && at < dlg_cu_after(c, d->open); at++)
    d->is_generic |= dlg_is(at, "auto");
  return d;
}

ir_node *dlg_cu_read_lambda(ir_compiler *c) {
  const dlg_token *at = dlg_parse_expect(c, "[");
  lambda l = {.closure = dlg_cu_new_record(c, IR_RECORD, at, "lambda")};
  cu_record *own = l.closure->cuda;
  own->scope = dlg_cu_new_scope(c, c->here.scope);
  own->scope->record = l.closure;
  own->is_started = own->is_closure = true;
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  for (bool has_more = !dlg_parse_sees(c, "]"); has_more; has_more = dlg_parse_accept(c, ","))
    read_capture(c, &l);
  c->here.in_angles = in_angles;
  dlg_parse_expect(c, "]");
  cu_declaration *d = outline_call_operator(c, l.closure);
  capture_what_is_named(c, &l, d->end);
  dlg_cu_bind(c, own->scope, d->spelling, CU_NAMES_FUNCTION, at, d);
  dlg_ir_lay_out(c, l.closure);
  l.closure->is_complete = true;
  c->here.at = d->end;
  return dlg_ir_append_all(c, dlg_ir_zero(c, at, l.closure->type),
                           (ir_nodes){(ir_node **)l.values.items, l.values.count});
}

/* ---- Within its body ---- */

static ir_node *field_of_self(ir_compiler *c, const dlg_token *at, ir_field *field) {
  const ir_function *f = c->here.function;
  if (!f || !f->self || dlg_ir_referred(f->self->type)->record != field->owner)
    ir_refuse(c, at, "naming '%s' here, outside the lambda that has captured it,", field->name);
  ir_node *node = dlg_ir_member(c, dlg_cu_named_variable(c, at, f->self), field);
  return field->type->kind == IR_REFERENCE ? dlg_ir_dereference(c, node) : node;
}

ir_node *dlg_cu_own_object(ir_compiler *c, const dlg_token *at) {
  const ir_function *f = c->here.function;
  if (!f || !f->self) return NULL;
  const cu_record *own = dlg_ir_referred(f->self->type)->record->cuda;
  if (!own->is_closure) return dlg_cu_named_variable(c, at, f->self);
  return own->captured_object ? field_of_self(c, at, own->captured_object) : NULL;
}

ir_node *dlg_cu_named_object(ir_compiler *c, const dlg_token *at, const cu_symbol *symbol) {
  if (symbol->kind == CU_NAMES_VARIABLE) return dlg_cu_named_variable(c, at, symbol->variable);
  if (symbol->kind == CU_NAMES_CAPTURE) return field_of_self(c, at, symbol->capture->field);
  return dlg_ir_copy(c, symbol->part);
}

const ir_type *dlg_cu_declared_type(const cu_symbol *symbol) {
  switch (symbol->kind) {
  case CU_NAMES_VARIABLE: return symbol->variable->type;
  case CU_NAMES_CAPTURE: return symbol->capture->declared;
  case CU_NAMES_PART: return symbol->part->type;
  default: return NULL;
  }
}
