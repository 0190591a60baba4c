/* Reading a function's signature, finding its definition, and reading that. */
#include "lang/cuda/parser.h"

static bool is_constructor(const cu_declaration *d) {
  return strcmp(d->spelling->text, CU_CONSTRUCTOR) == 0;
}

static bool is_lambda(const cu_declaration *d) {
  return d->home->record && d->home->record->cuda->is_closure;
}

bool dlg_cu_is_method(const cu_declaration *d) {
  return d->home->record && !(d->flags & CU_IS_STATIC) && !is_constructor(d);
}

ir_variable *dlg_cu_read_parameter(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  cu_specifiers specifiers = dlg_cu_read_specifiers(c, NULL);
  const dlg_token *name = NULL;
  const ir_type *type = dlg_cu_read_declarator(c, &specifiers, &name);
  if (dlg_parse_sees(c, "(")) type = dlg_cu_read_function_pointer(c, type);
  if (type->kind == IR_VOID) dlg_ir_fail(c, IR_MISMATCH, at, "a parameter cannot be void");
  if (type->kind == IR_ARRAY) type = dlg_ir_pointer(c, type->of);
  ir_variable *param =
      dlg_ir_new_variable(c, name ? name : at, name ? name->symbol->text : "", type, IR_AUTOMATIC);
  if (name) dlg_cu_bind(c, c->here.scope, name->symbol, CU_NAMES_VARIABLE, name, param);
  if (dlg_parse_accept(c, "=")) {
    param->default_argument = c->here.at;
    c->here.at = dlg_cu_item_end(c, c->here.at);
  }
  return param;
}

/* Of a lambda's `auto`, the call's argument settles the type. */
static void add_parameter(ir_compiler *c, ir_function *f, ir_variable *param) {
  size_t index = f->params.count - f->is_method;
  if (param->type->is_dependent && index >= f->cuda->given.count)
    ir_refuse(c, param->at, "an 'auto' parameter");
  if (param->type->is_dependent)
    param->type = dlg_cu_deduce_auto(c, param->type, f->cuda->given.items[index]);
  param->names_lanes = ir_is_in_library(c, f->at) && strcmp(param->name, "mask") == 0;
  dlg_ir_push(c, &f->params, param);
}

/* It is read to its end, and then the parser is put back to its dots. */
static void *read_parameter_of_pack(ir_compiler *c) {
  const dlg_token *dots = dlg_cu_find_dots(c, c->here.at, ",");
  ir_variable *param = dlg_cu_read_parameter(c);
  c->here.at = dots;
  return param;
}

/* `auto... rest` takes the arguments that are left. */
static ir_list read_generic_pack(ir_compiler *c, const ir_function *f) {
  const ir_place start = c->here;
  ir_list params = {0};
  for (size_t i = f->params.count - f->is_method; i < f->cuda->given.count; i++) {
    c->here.scope = dlg_cu_new_scope(c, start.scope);
    c->here.scope->has_packs = true;
    dlg_ir_push(c, &params, dlg_cu_read_parameter(c));
    c->here = start;
  }
  return params;
}

static void read_parameter_pack(ir_compiler *c, ir_function *f, const dlg_token *dots) {
  bool is_generic = false;
  for (const dlg_token *at = c->here.at; at < dots; at++)
    is_generic |= dlg_is(at, "auto");
  ir_list params =
      is_generic ? read_generic_pack(c, f) : dlg_cu_expand(c, dots, read_parameter_of_pack);
  ir_list symbols = {0};
  for (size_t i = 0; i < params.count; i++) {
    add_parameter(c, f, params.items[i]);
    dlg_ir_push(c, &symbols, dlg_cu_bind(c, NULL, NULL, CU_NAMES_VARIABLE, dots, params.items[i]));
  }
  c->here.at = dots + 1;
  if (dlg_is_identifier(c->here.at)) dlg_cu_bind_pack(c, c->here.scope, dlg_parse_take(c), symbols);
}

static void read_parameters(ir_compiler *c, ir_function *f) {
  dlg_parse_expect(c, "(");
  if (dlg_parse_sees(c, "void") && dlg_is(c->here.at + 1, ")")) dlg_parse_take(c);
  for (bool is_first = true; !dlg_parse_accept(c, ")"); is_first = false) {
    if (!is_first) dlg_parse_expect(c, ",");
    if (dlg_parse_accept(c, "...")) {
      if (!ir_is_in_library(c, f->at))
        ir_refuse(c, f->at, "a function with C's variable arguments");
      f->cuda->is_variadic = true;
      continue;
    }
    bool may_be_pack = c->here.scope->has_packs || f->cuda->declaration->is_generic;
    const dlg_token *dots = may_be_pack ? dlg_cu_find_dots(c, c->here.at, ", =") : NULL;
    if (dots)
      read_parameter_pack(c, f, dots);
    else
      add_parameter(c, f, dlg_cu_read_parameter(c));
  }
}

static void read_after_parameters(ir_compiler *c, ir_function *f, cu_specifiers *specifiers) {
  unsigned flags = 0;
  for (;;) {
    dlg_cu_read_attributes(c, specifiers);
    if (dlg_cu_flag_of(c->here.at)) {
      flags |= dlg_cu_flag_of(dlg_parse_take(c));
    } else if (dlg_parse_accept(c, "noexcept") || dlg_parse_accept(c, "throw")) {
      if (dlg_parse_sees(c, "(")) c->here.at = dlg_cu_after(c, c->here.at);
    } else if (dlg_parse_accept(c, "->")) {
      f->result = dlg_cu_read_type(c);
    } else {
      break;
    }
  }
  if (dlg_parse_sees(c, "&") || dlg_parse_sees(c, "&&") || dlg_parse_sees(c, "requires"))
    ir_refuse(c, c->here.at, "'%s' after a function's parameters", c->here.at->symbol->text);
  unsigned qualifiers = flags & (IR_CONST | IR_VOLATILE);
  if (is_lambda(f->cuda->declaration) && !(flags & CU_IS_MUTABLE)) qualifiers = IR_CONST;
  if (f->is_method)
    f->self->type = dlg_cu_reference(c, dlg_ir_qualified(c, f->self->type, qualifiers), false);
  if (ir_is_in_library(c, f->at) && dlg_parse_accept(c, "asm")) {
    dlg_parse_take(c);
    const char *name = dlg_parse_literal(c)->string;
    f->cuda->built_in = dlg_ir_built_in_named(name);
    if (!f->cuda->built_in) ir_error(c, f->at, "the library names no built-in with '%s'", name);
  }
  f->cuda->is_deleted = dlg_parse_sees(c, "=") && dlg_is(c->here.at + 1, "delete");
  f->cuda->rest = c->here.at;
}

static void read_signature(ir_compiler *c, void *data) {
  ir_function *f = data;
  const cu_declaration *d = f->cuda->declaration;
  const ir_record *record = d->home->record;
  /* These come first, since they tell whose failure any other is. */
  if (dlg_cu_is_specialization(d) && dlg_is_identifier(d->name) && dlg_is(d->name + 1, "<")) {
    c->here.at = d->name + 1;
    f->cuda->arguments = dlg_cu_read_template_arguments(c);
    dlg_cu_go(c, d->start, f->cuda->scope);
  }
  cu_specifiers specifiers =
      is_lambda(d) ? (cu_specifiers){0} : dlg_cu_read_specifiers(c, d->qualified);
  if (is_lambda(d)) {
    f->result = dlg_cu_auto(c);
  } else if (strcmp(d->spelling->text, CU_CONVERSION) == 0) {
    c->here.at = d->name + 1;
    f->result = dlg_cu_read_pointers(c, dlg_cu_read_specifiers(c, NULL).type, &specifiers);
  } else if (f->is_constructor) {
    f->result = record->type;
  } else if (strcmp(d->spelling->text, CU_DESTRUCTOR) == 0) {
    f->result = dlg_ir_basic(c, IR_VOID);
  } else {
    if (!specifiers.type) dlg_parse_unexpected(c, "a type");
    f->result = dlg_cu_read_pointers(c, specifiers.type, &specifiers);
    if (c->here.at != d->qualified) dlg_parse_unexpected(c, "the function's name");
  }
  if (f->is_method || f->is_constructor)
    f->self = dlg_ir_new_variable(c, f->at, "self", record->type, IR_AUTOMATIC);
  if (f->is_method) dlg_ir_push(c, &f->params, f->self);
  if (d->open) c->here.at = d->open;
  if (d->open) read_parameters(c, f);
  read_after_parameters(c, f, &specifiers);
  f->cuda->max_threads = specifiers.max_threads;
}

static ir_function *new_function(ir_compiler *c, cu_declaration *d, cu_scope *scope,
                                 bool is_method) {
  const char *name = is_constructor(d) ? d->name->symbol->text : d->spelling->text;
  ir_function *f = dlg_ir_alloc(c, sizeof *f);
  *f = (ir_function){.at = d->name,
                     .name = name,
                     .is_method = is_method,
                     .is_constructor = is_constructor(d) && d->home->record,
                     .is_atomic = dlg_starts_with(name, "atomic"),
                     .swaps = dlg_cu_matches(name, "atomicCAS* atomicExch*"),
                     .may_be_constant = d->flags & CU_IS_CONSTEXPR,
                     .cuda = dlg_ir_alloc(c, sizeof *f->cuda)};
  *f->cuda = (cu_function){.declaration = d, .scope = dlg_cu_new_scope(c, scope)};
  return f;
}

static ir_function *with_signature(ir_compiler *c, ir_function *f) {
  ir_place place = dlg_cu_go(c, f->cuda->declaration->start, f->cuda->scope);
  f->failure = dlg_ir_try(c, read_signature, f);
  c->here = place;
  return f;
}

static ir_function *signature_as(ir_compiler *c, cu_declaration *d, cu_scope *scope,
                                 bool is_method) {
  void **slot = dlg_ir_slot(c, d, scope, is_method);
  ir_function *f = *slot;
  if (f && !f->cuda->rest && !f->failure)
    ir_refuse(c, d->name, "a signature that depends on itself");
  if (f) return f;
  return with_signature(c, *slot = new_function(c, d, scope, is_method));
}

/* Calls that come to the same types share one function, and so its static variables. */
ir_function *dlg_cu_generic_signature(ir_compiler *c, cu_declaration *d, ir_nodes args) {
  ir_function *f = new_function(c, d, d->scope, true);
  f->cuda->given = args;
  if (with_signature(c, f)->failure) return f->failure->blame == IR_MISMATCH ? NULL : f;
  void **slot = dlg_ir_slot(c, d, NULL, 0);
  for (size_t i = 0; i < f->params.count; i++)
    slot = dlg_ir_slot(c, slot, ((ir_variable *)f->params.items[i])->type, 0);
  return *slot ? *slot : (*slot = f);
}

ir_function *dlg_cu_signature(ir_compiler *c, cu_declaration *d, cu_scope *scope) {
  return signature_as(c, d, scope, dlg_cu_is_method(d));
}

bool dlg_cu_same_parameters(const ir_function *a, const ir_function *b) {
  if (a->failure || b->failure || a->params.count != b->params.count) return false;
  for (size_t i = 0; i < a->params.count; i++) {
    const ir_variable *own = a->params.items[i];
    const ir_variable *other = b->params.items[i];
    if (own->type->bare != other->type->bare) return false;
  }
  return strcmp(a->name, CU_CONVERSION) != 0 || a->result == b->result;
}

static bool starts_with(ir_compiler *c, const ir_list *arguments, const ir_list *stated) {
  const ir_list all = dlg_cu_unpacked(c, arguments), first = dlg_cu_unpacked(c, stated);
  for (size_t i = 0; i < first.count; i++) {
    const ir_type *own = i < all.count ? all.items[i] : NULL;
    const ir_type *other = first.items[i];
    bool are_values = own && own->kind == IR_VALUE && other->kind == IR_VALUE;
    if (are_values ? own->constant != other->constant : own != other) return false;
  }
  return true;
}

/* Whether the arguments that a specialisation leaves out default to others than those of `f`. */
static bool is_for_another(ir_compiler *c, const ir_function *f, const ir_function *special) {
  if (special->cuda->arguments.count == f->cuda->arguments.count) return false;
  ir_list args = {0};
  for (size_t i = f->is_method; i < special->params.count; i++) {
    const ir_variable *param = special->params.items[i];
    ir_kind kind =
        param->type->kind == IR_REFERENCE && !param->type->is_rvalue ? IR_VARIABLE : IR_CALL;
    dlg_ir_push(c, &args, dlg_ir_node(c, kind, param->at, dlg_ir_referred(param->type)));
  }
  const ir_function *meant = dlg_cu_function_instance(
      c, f->cuda->declaration, &special->cuda->arguments, (ir_node **)args.items, args.count);
  return meant && meant != f && dlg_cu_same_parameters(meant, f) && meant->result == f->result;
}

/* `d` as the definition of `f`, or NULL if it is another function's. */
static ir_function *as_definition(ir_compiler *c, ir_function *f, cu_declaration *d) {
  cu_declaration *own = f->cuda->declaration;
  if (d == own) return f;
  if (!d->header != !own->header) return NULL;
  cu_scope *scope = d->scope;
  if (dlg_cu_is_template(d)) {
    if (dlg_cu_is_more_specialized(c, d, own) || dlg_cu_is_more_specialized(c, own, d)) return NULL;
    ir_list arguments = f->cuda->arguments;
    scope = dlg_cu_bind_arguments(c, d, &arguments);
  }
  ir_function *other = scope ? signature_as(c, d, scope, f->is_method) : NULL;
  if (other && other->failure &&
      (other->cuda->arguments.count ? starts_with(c, &f->cuda->arguments, &other->cuda->arguments)
                                    : other->failure->is_doubt))
    dlg_ir_throw(c, other->failure);
  if (!other || !dlg_cu_same_parameters(f, other)) return NULL;
  if (d->header && other->result != f->result && !f->result->is_dependent) return NULL;
  if (!dlg_cu_is_specialization(d)) return other;
  return starts_with(c, &f->cuda->arguments, &other->cuda->arguments) &&
                 !is_for_another(c, f, other)
             ? other
             : NULL;
}

/* The scope of a member's first header, if that is for this instance of its class; or NULL. */
static cu_scope *class_scope_of(ir_compiler *c, const cu_declaration *member,
                                const ir_record *record) {
  cu_declaration *head = dlg_ir_alloc(c, sizeof *head);
  *head = (cu_declaration){.header = member->outer_header ? member->outer_header : member->header,
                           .start = member->outer_header ? member->header - 1 : member->start,
                           .scope = record->cuda->scope};
  ir_list arguments = record->cuda->own_arguments;
  cu_scope *scope = dlg_cu_bind_arguments(c, head, &arguments);
  if (!scope || !dlg_is(member->qualified + 1, "<")) return NULL;
  ir_place place = dlg_cu_go(c, member->qualified + 1, scope);
  arguments = dlg_cu_read_template_arguments(c);
  c->here = place;
  return starts_with(c, &record->cuda->arguments, &arguments) ? scope : NULL;
}

/* `template <class T> void A<T>::f() {}`, which may have a second header of its own. */
static ir_function *outside_definition(ir_compiler *c, ir_function *f, const ir_record *record) {
  const cu_declaration *own = f->cuda->declaration;
  const ir_list *members = &record->cuda->origin->outside_members;
  for (size_t i = 0; i < members->count; i++) {
    const cu_declaration *member = members->items[i];
    dlg_ir_spend(c, 1);
    if (member->spelling != own->spelling || !member->has_body ||
        !member->outer_header != !own->header)
      continue;
    cu_declaration *d = dlg_ir_alloc(c, sizeof *d);
    *d = *member;
    d->home = record->cuda->scope;
    d->scope = class_scope_of(c, member, record);
    if (!own->header) d->header = NULL;
    ir_function *other = d->scope ? as_definition(c, f, d) : NULL;
    if (other) return other;
  }
  return NULL;
}

/* Where one template covers another's uses, a specialisation may fit both, and belongs to one. */
static void check_sole_template(ir_compiler *c, cu_declaration *own,
                                const cu_declaration *special) {
  for (cu_symbol *s = dlg_cu_own_symbol(c, own->home, own->spelling); s; s = s->older) {
    dlg_ir_spend(c, 1);
    if (s->kind != CU_NAMES_FUNCTION || !dlg_cu_is_template(s->declaration)) continue;
    if (dlg_cu_is_more_specialized(c, s->declaration, own) ||
        dlg_cu_is_more_specialized(c, own, s->declaration))
      ir_refuse(c, special->name, "a specialisation of overloaded templates");
  }
}

static ir_function *find_definition(ir_compiler *c, ir_function *f) {
  const cu_declaration *own = f->cuda->declaration;
  if (own->has_body && !own->header && !own->scope->is_instance) return f;
  ir_function *found = NULL;
  for (cu_symbol *s = dlg_cu_own_symbol(c, own->home, own->spelling); s; s = s->older) {
    dlg_ir_spend(c, 1);
    if (s->kind != CU_NAMES_FUNCTION || s->declaration->home != own->home) continue;
    cu_declaration *d = s->declaration;
    bool overrides =
        dlg_cu_is_specialization(d) || (d->is_out_of_line && (!d->header || d->home->is_instance));
    if (!overrides && (found || (own->has_body && d != own))) continue;
    ir_function *other =
        d->has_body || ir_is_in_library(c, d->name) ? as_definition(c, f, d) : NULL;
    if (other && dlg_cu_is_specialization(d) && dlg_cu_is_template(own))
      check_sole_template(c, f->cuda->declaration, d);
    if (other && overrides) return other;
    if (other) found = other;
  }
  const ir_record *record = own->home->record;
  return found || !record || !record->cuda->origin ? found : outside_definition(c, f, record);
}

/* ---- Bodies ---- */

/* Where the constructor's list initialises `field`, or with NULL, calls another constructor. */
static const dlg_token *initializer_of(ir_compiler *c, const ir_function *f,
                                       const ir_field *field) {
  const ir_record *record = f->result->record;
  const dlg_token *found = NULL;
  c->here.at = f->cuda->rest;
  for (bool has_more = dlg_parse_accept(c, ":"); has_more; has_more = dlg_parse_accept(c, ",")) {
    const cu_name *name =
        dlg_cu_read_name(c, dlg_is(c->here.at + 1, "::") ? NULL : record->cuda->scope);
    if (!name->symbol) {
      c->here.at = name->at;
      name = dlg_cu_read_name(c, NULL);
    }
    const cu_symbol *symbol = name->symbol;
    if (!symbol) dlg_cu_undeclared(c, name);
    if (symbol->kind == CU_NAMES_FIELD && symbol->field->owner != record)
      ir_refuse(c, name->at, "initialising a member of an anonymous struct or union");
    const ir_type *type = symbol->kind == CU_NAMES_TYPE ? symbol->type->bare : NULL;
    if (field ? symbol->any == field || (!field->name && type == field->type) : type == f->result)
      found = c->here.at;
    c->here.at = dlg_cu_after(c, c->here.at);
  }
  return found;
}

static ir_node *read_member_value(ir_compiler *c, const dlg_token *at, const ir_type *type) {
  c->here.at = at;
  if (dlg_parse_sees(c, "{")) return dlg_cu_initial_value(c, type, dlg_cu_read_braces(c));
  return dlg_cu_construct(c, type, dlg_cu_read_arguments(c));
}

static void initialize_bits(ir_compiler *c, const ir_function *f, const ir_list *fields,
                            ir_node *body) {
  for (size_t i = 0; i < fields->count; i++) {
    const ir_field *field = fields->items[i];
    const dlg_token *at = field->name ? initializer_of(c, f, field) : NULL;
    if (!at) continue;
    ir_node *place = dlg_cu_bit_field_of(c, dlg_ir_use(c, at, f->self), field);
    ir_node *value = read_member_value(c, at, field->type);
    dlg_ir_append(c, body, dlg_cu_assign_bits(c, at, IR_SET, place, value, false));
  }
}

/* A constructor makes the object in a variable of its own, and returns it. */
static ir_node *read_construction(ir_compiler *c, ir_function *f) {
  const ir_record *record = dlg_cu_complete(c, f->at, f->result)->record;
  const dlg_token *delegation = initializer_of(c, f, NULL);
  const dlg_token *start = c->here.at;
  ir_node *body = dlg_ir_block(c, f->at);
  dlg_ir_append(c, body,
                dlg_ir_declare(c, f->self,
                               delegation ? read_member_value(c, delegation, f->result)
                                          : dlg_ir_zero(c, f->at, f->result)));
  for (size_t i = 0; i < record->fields.count && !delegation; i++) {
    ir_field *field = record->fields.items[i];
    if (dlg_cu_bit_fields_in(field)) initialize_bits(c, f, dlg_cu_bit_fields_in(field), body);
    const dlg_token *at = initializer_of(c, f, field);
    ir_node *value =
        at ? read_member_value(c, at, field->type) : dlg_cu_field_default(c, f->at, field, false);
    if (value)
      dlg_ir_append(c, body,
                    dlg_ir_store(c, dlg_ir_member(c, dlg_ir_use(c, f->at, f->self), field), value));
  }
  c->here.at = start;
  if (!dlg_parse_sees(c, "=")) dlg_ir_append(c, body, dlg_cu_read_block(c));
  return dlg_ir_append(c, body, dlg_ir_return(c, f->at, dlg_ir_use(c, f->at, f->self)));
}

ir_variable *dlg_cu_addressed(ir_compiler *c, const ir_variable *param) {
  return dlg_cu_needs_destruction(param->type) ? *dlg_ir_slot(c, param, NULL, IR_ADDRESS) : NULL;
}

static void take_by_address(ir_compiler *c, ir_function *f, const ir_variable *param) {
  if (f->cuda->declaration->flags & CU_IS_KERNEL)
    ir_refuse(c, param->at, "a kernel's parameter that has a destructor");
  *dlg_ir_slot(c, param, NULL, IR_ADDRESS) = dlg_ir_new_variable(
      c, param->at, param->name, dlg_cu_reference(c, param->type, false), IR_AUTOMATIC);
  if (dlg_ir_is_first(c, &c->cuda->with_addressed, f)) dlg_ir_push(c, &c->cuda->with_addressed, f);
}

static void read_body(ir_compiler *c, void *data) {
  ir_function *f = data;
  c->here.function = f;
  c->here.jumps = dlg_ir_alloc(c, sizeof *c->here.jumps);
  for (size_t i = 0; i < f->params.count; i++) {
    const ir_variable *param = f->params.items[i];
    if (dlg_cu_needs_destruction(dlg_cu_complete(c, param->at, param->type)))
      take_by_address(c, f, param);
  }
  if (f->result->kind == IR_RECORD) dlg_cu_complete(c, f->at, f->result);
  ir_node *body = f->is_constructor ? read_construction(c, f) : dlg_cu_read_block(c);
  if (f->result == dlg_cu_auto(c)) f->result = dlg_ir_basic(c, IR_VOID);
  if (f->result->is_dependent) ir_error(c, f->at, "the result's type cannot be deduced");
  dlg_parse_check_gotos(c);
  f->body = dlg_cu_add_destructors(c, f, body);
}

ir_function *dlg_cu_definition(ir_compiler *c, ir_function *function) {
  bool is_defaulted = function->is_constructor && dlg_is(function->cuda->rest, "=");
  if (!function->cuda->definition)
    function->cuda->definition =
        function->cuda->built_in || is_defaulted ? function : find_definition(c, function);
  ir_function *f = function->cuda->definition;
  if (!f || f->cuda->built_in || f->body || f->cuda->is_being_read) return f;
  if (!f->failure) {
    dlg_ir_descend(c);
    f->cuda->is_being_read = true;
    ir_place place = dlg_cu_go(c, f->cuda->rest, f->cuda->scope);
    f->failure = dlg_ir_try(c, read_body, f);
    c->here = place;
    f->cuda->is_being_read = false;
    dlg_ir_ascend(c);
  }
  if (f->failure) dlg_ir_throw(c, f->failure);
  return f;
}
