/* Lambdas. Each is a class, with a field for what it captures and its body as `operator()`.
 *
 * Like any body that one is read late, so a default capture goes by the names in it: it takes every
 * variable that one of them stands for here, even if the body turns out to declare its own. */
#include "lang/cuda/parser.h"

typedef enum capture_mode { NOT_TAKEN, COPIED, REFERRED_TO } capture_mode;

typedef struct lambda {
  ir_record *closure;
  ir_list values; /* of its fields */
  capture_mode by_default;
  bool may_expand_packs;
} lambda;

/* ---- Capturing ---- */

static ir_field *add_field(ir_compiler *c, lambda *l, const dlg_token *name, const ir_type *type,
                           ir_node *value) {
  dlg_ir_push(c, &l->values, dlg_cu_copy_of(c, value, type));
  ir_field *field =
      dlg_ir_add_field(c, l->closure, name, name->symbol->text, dlg_cu_complete(c, name, type));
  dlg_cu_note_field(c, l->closure, field);
  return field;
}

static cu_symbol *new_capture(ir_compiler *c, cu_capture capture) {
  return dlg_cu_bind(c, NULL, NULL, CU_NAMES_CAPTURE, capture.field->at,
                     memcpy(dlg_ir_alloc(c, sizeof capture), &capture, sizeof capture));
}

/* A stand-in for it that outlasts its function, or NULL if it is no constant. */
static cu_symbol *as_constant(ir_compiler *c, const dlg_token *name, const cu_symbol *symbol) {
  const ir_type *type = dlg_cu_declared_type(symbol);
  ir_node *value = symbol->kind == CU_NAMES_VARIABLE  ? symbol->variable->initial
                   : symbol->kind == CU_NAMES_CAPTURE ? symbol->capture->field->constant
                                                      : NULL;
  const ir_record *record = dlg_ir_element(type)->record;
  if (!value || dlg_ir_has_pointers(type) || type->qualifiers != IR_CONST ||
      dlg_cu_has_lifetime(type) || (record && record->cuda->has_mutable_part))
    return NULL;
  ir_variable *constant = dlg_ir_new_variable(c, name, name->symbol->text, type, IR_CONSTANT);
  constant->initial = value;
  return dlg_cu_bind(c, NULL, NULL, CU_NAMES_VARIABLE, name, constant);
}

static bool may_use_address(ir_compiler *c, const lambda *l, const dlg_token *name,
                            const ir_type *type) {
  return dlg_ir_is_aggregate(type) || *dlg_ir_slot(c, l->closure, name->symbol, IR_ADDRESS);
}

/* What the name is to stand for inside, or NULL if it can stay as it is. A constant is still one
 * there, and needs a field only for its address. */
static cu_symbol *capture_one(ir_compiler *c, lambda *l, const dlg_token *name,
                              const cu_symbol *symbol, capture_mode mode) {
  const ir_type *declared = dlg_cu_declared_type(symbol);
  if (!declared || declared->is_dependent ||
      (symbol->kind == CU_NAMES_VARIABLE && symbol->variable->storage != IR_AUTOMATIC))
    return NULL;
  cu_symbol *constant = as_constant(c, name, symbol);
  if (!mode || (constant && (mode == COPIED || !may_use_address(c, l, name, declared))))
    return constant;
  ir_node *object = dlg_cu_named_object(c, name, symbol);
  /* A copy does not take on the const that a lambda around this one gives its own. */
  const ir_type *type =
      mode == COPIED ? dlg_ir_referred(declared) : dlg_cu_reference(c, object->type, false);
  ir_field *field = add_field(c, l, name, type, object);
  if (constant) field->constant = constant->variable->initial;
  return new_capture(c, (cu_capture){field, declared, constant ? constant : symbol});
}

static ir_list *capture_pack(ir_compiler *c, lambda *l, const dlg_token *name, const ir_list *pack,
                             capture_mode mode) {
  ir_list *own = dlg_ir_alloc(c, sizeof *own);
  for (size_t i = 0; i < pack->count; i++) {
    const cu_symbol *element = capture_one(c, l, name, pack->items[i], mode);
    if (!element) return NULL;
    dlg_ir_push(c, own, element);
  }
  return own;
}

static cu_symbol *bind_inside(ir_compiler *c, const lambda *l, const dlg_token *name,
                              const cu_symbol *inside) {
  return dlg_cu_bind(c, l->closure->cuda->scope, name->symbol, inside->kind, name, inside->any);
}

/* In a pattern a name stands for one element, but the body may yet expand the whole pack. */
static void capture(ir_compiler *c, lambda *l, const dlg_token *name, const cu_symbol *symbol,
                    capture_mode mode) {
  const ir_list *pack = symbol->kind == CU_NAMES_PACK ? symbol->pack
                        : l->may_expand_packs         ? symbol->element_of
                                                      : NULL;
  if (!pack) {
    const cu_symbol *inside = capture_one(c, l, name, symbol, mode);
    if (inside) bind_inside(c, l, name, inside);
    return;
  }
  const ir_list *own = capture_pack(c, l, name, pack, mode);
  if (own && symbol->kind == CU_NAMES_PACK)
    dlg_cu_bind_pack(c, l->closure->cuda->scope, name, *own);
  for (size_t i = 0; own && i < own->count; i++)
    if (((cu_symbol *)pack->items[i])->any == symbol->any)
      bind_inside(c, l, name, own->items[i])->element_of = own;
}

static const cu_symbol *meaning_of(ir_compiler *c, const dlg_token *name) {
  ir_list found = {0};
  if (!name->symbol->tag) dlg_cu_find(c, name->symbol, &found);
  return found.count ? found.items[0] : NULL;
}

static void capture_object(ir_compiler *c, lambda *l, const dlg_token *at, bool is_by_reference) {
  ir_node *object = dlg_cu_own_object(c, at);
  if (!object || l->closure->cuda->captured_object) return;
  const ir_type *type = is_by_reference ? dlg_cu_reference(c, object->type, false) : object->type;
  l->closure->cuda->captured_object = add_field(c, l, at, type, object);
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
  const cu_symbol *stand_in =
      dlg_cu_bind(c, NULL, NULL, CU_NAMES_VARIABLE, name,
                  dlg_ir_new_variable(c, name, name->symbol->text, type, IR_AUTOMATIC));
  ir_field *field = add_field(c, l, name, type, value);
  bind_inside(c, l, name, new_capture(c, (cu_capture){field, type, stand_in}));
}

static void read_capture(ir_compiler *c, lambda *l) {
  if (dlg_parse_accept(c, "=")) {
    l->by_default = COPIED;
  } else if (dlg_parse_sees(c, "&") && !dlg_is_identifier(c->here.at + 1)) {
    dlg_parse_take(c);
    l->by_default = REFERRED_TO;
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
    capture(c, l, name, symbol, is_by_reference ? REFERRED_TO : COPIED);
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
    size_t before = l->values.count;
    capture(c, l, at, symbol, is_within_reach(c, at) ? l->by_default : NOT_TAKEN);
    /* The name may turn out to mean something else, and then this copy would be one too many. */
    for (size_t i = before; i < l->values.count; i++)
      if (dlg_cu_has_lifetime(((ir_node *)l->values.items[i])->type))
        ir_refuse(c, at,
                  "leaving it to [=] to copy '%s', which has a destructor or a copy constructor,",
                  at->symbol->text);
  }
}

/* ---- The whole lambda ---- */

static cu_declaration *outline_call_operator(ir_compiler *c, const ir_record *closure) {
  cu_declaration *d = dlg_ir_alloc(c, sizeof *d);
  cu_scope *scope = closure->cuda->scope;
  const dlg_token *at = dlg_cu_after(c, closure->at);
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

/* Notes what decides how much must be captured. */
static void survey_body(ir_compiler *c, lambda *l, const cu_declaration *d) {
  for (const dlg_token *at = d->start; at < d->end; at++) {
    dlg_ir_spend(c, 1);
    l->may_expand_packs |= dlg_is(at, "...");
    if (dlg_is(at, "&")) *dlg_ir_slot(c, l->closure, at[1].symbol, IR_ADDRESS) = l->closure;
  }
}

ir_node *dlg_cu_read_lambda(ir_compiler *c) {
  const dlg_token *at = dlg_parse_expect(c, "[");
  lambda l = {.closure = dlg_cu_new_record(c, IR_RECORD, at, "lambda")};
  cu_record *own = l.closure->cuda;
  own->scope = dlg_cu_new_scope(c, c->here.scope);
  own->scope->record = l.closure;
  own->is_started = own->is_closure = true;
  cu_declaration *d = outline_call_operator(c, l.closure);
  survey_body(c, &l, d);
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  for (bool has_more = !dlg_parse_sees(c, "]"); has_more; has_more = dlg_parse_accept(c, ","))
    read_capture(c, &l);
  c->here.in_angles = in_angles;
  dlg_parse_expect(c, "]");
  capture_what_is_named(c, &l, d->end);
  dlg_cu_bind(c, own->scope, d->spelling, CU_NAMES_FUNCTION, at, d);
  dlg_ir_lay_out(c, l.closure);
  l.closure->is_complete = true;
  c->here.at = d->end;
  return dlg_ir_append_all(c, dlg_ir_zero(c, at, l.closure->type),
                           (ir_nodes){(ir_node **)l.values.items, l.values.count});
}

/* ---- Within its body ---- */

ir_node *dlg_cu_own_object(ir_compiler *c, const dlg_token *at) {
  const ir_function *f = c->here.function;
  if (!f || !f->self) return NULL;
  const cu_record *own = dlg_ir_referred(f->self->type)->record->cuda;
  ir_node *self = dlg_cu_named_variable(c, at, f->self);
  if (!own->is_closure) return self;
  return own->captured_object ? dlg_cu_field_of(c, self, own->captured_object) : NULL;
}

ir_node *dlg_cu_named_object(ir_compiler *c, const dlg_token *at, const cu_symbol *symbol) {
  const ir_function *f = c->here.function;
  for (; symbol->kind == CU_NAMES_CAPTURE; symbol = symbol->capture->elsewhere) {
    ir_field *field = symbol->capture->field;
    if (f && f->self && dlg_ir_referred(f->self->type)->record == field->owner)
      return dlg_cu_field_of(c, dlg_cu_named_variable(c, at, f->self), field);
  }
  if (symbol->kind == CU_NAMES_VARIABLE) return dlg_cu_named_variable(c, at, symbol->variable);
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
