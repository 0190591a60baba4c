/* Reading a function's signature, finding its definition, and reading that. */
#include "lang/cuda/front/front.h"

static bool is_constructor(const cu_declaration *d) {
  return strcmp(d->spelling->text, CU_CONSTRUCTOR) == 0;
}

bool dlg_cu_is_method(const cu_declaration *d) {
  return d->home->record && !(d->flags & CU_IS_STATIC) && !is_constructor(d);
}

cu_variable *dlg_cu_read_parameter(cu_compiler *c) {
  const dlg_token *at = c->here.at;
  cu_specifiers specifiers = dlg_cu_read_specifiers(c, NULL);
  const dlg_token *name = NULL;
  const cu_type *type = dlg_cu_read_declarator(c, &specifiers, &name);
  if (dlg_cu_sees(c, "(")) cu_refuse(c, at, "a pointer to a function");
  if (type->kind == CU_VOID) dlg_cu_fail(c, CU_MISMATCH, at, "a parameter cannot be void");
  if (type->kind == CU_ARRAY) type = dlg_cu_pointer(c, type->of);
  cu_variable *param =
      dlg_cu_new_variable(c, name ? name : at, name ? name->symbol->text : "", type, CU_AUTOMATIC);
  if (name) dlg_cu_bind(c, c->here.scope, name->symbol, CU_NAMES_VARIABLE, name, param);
  if (dlg_cu_accept(c, "=")) {
    param->default_argument = c->here.at;
    c->here.at = dlg_cu_item_end(c, c->here.at);
  }
  return param;
}

static void read_parameters(cu_compiler *c, cu_function *f) {
  dlg_cu_expect(c, "(");
  if (dlg_cu_sees(c, "void") && dlg_is(c->here.at + 1, ")")) dlg_cu_take(c);
  for (bool is_first = true; !dlg_cu_accept(c, ")"); is_first = false) {
    if (!is_first) dlg_cu_expect(c, ",");
    if (cu_is_built_in(c, f->at) && dlg_cu_accept(c, "...")) {
      f->is_variadic = true;
      continue;
    }
    cu_variable *param = dlg_cu_read_parameter(c);
    if (param->type->is_dependent) cu_refuse(c, param->at, "an 'auto' parameter");
    param->function = f;
    dlg_cu_push(c, &f->params, param);
  }
}

static void read_after_parameters(cu_compiler *c, cu_function *f, cu_specifiers *specifiers) {
  unsigned qualifiers = 0;
  for (;;) {
    dlg_cu_read_attributes(c, specifiers);
    if (dlg_cu_flag_of(c->here.at)) {
      qualifiers |= dlg_cu_flag_of(dlg_cu_take(c)) & (CU_CONST | CU_VOLATILE);
    } else if (dlg_cu_accept(c, "noexcept") || dlg_cu_accept(c, "throw")) {
      if (dlg_cu_sees(c, "(")) c->here.at = dlg_cu_after(c, c->here.at);
    } else if (dlg_cu_accept(c, "->")) {
      f->result = dlg_cu_read_type(c);
    } else {
      break;
    }
  }
  if (dlg_cu_sees(c, "&") || dlg_cu_sees(c, "&&") || dlg_cu_sees(c, "requires"))
    cu_refuse(c, c->here.at, "'%s' after a function's parameters", c->here.at->symbol->text);
  if (f->is_method)
    f->self->type = dlg_cu_reference(c, dlg_cu_qualified(c, f->self->type, qualifiers), false);
  if (cu_is_built_in(c, f->at) && dlg_cu_accept(c, "asm")) {
    dlg_cu_take(c);
    f->opencl = dlg_cu_read_literal(c)->text;
  }
  f->is_deleted = dlg_cu_sees(c, "=") && dlg_is(c->here.at + 1, "delete");
  f->rest = c->here.at;
}

static void read_signature(cu_compiler *c, void *data) {
  cu_function *f = data;
  const cu_declaration *d = f->declaration;
  const cu_record *record = d->home->record;
  /* These come first, since they tell whose failure any other is. */
  if (dlg_cu_is_specialization(d) && dlg_cu_is_identifier(d->name) && dlg_is(d->name + 1, "<")) {
    c->here.at = d->name + 1;
    f->arguments = dlg_cu_read_template_arguments(c);
    dlg_cu_go(c, d->start, f->scope);
  }
  cu_specifiers specifiers = dlg_cu_read_specifiers(c, d->qualified);
  if (strcmp(d->spelling->text, CU_CONVERSION) == 0) {
    c->here.at = d->name + 1;
    f->result = dlg_cu_read_pointers(c, dlg_cu_read_specifiers(c, NULL).type, &specifiers);
  } else if (f->is_constructor) {
    f->result = record->type;
  } else {
    if (!specifiers.type) dlg_cu_unexpected(c, "a type");
    f->result = dlg_cu_read_pointers(c, specifiers.type, &specifiers);
    if (c->here.at != d->qualified) dlg_cu_unexpected(c, "the function's name");
  }
  if (f->is_method || f->is_constructor) {
    f->self = dlg_cu_new_variable(c, f->at, "self", record->type, CU_AUTOMATIC);
    f->self->function = f;
  }
  if (f->is_method) dlg_cu_push(c, &f->params, f->self);
  c->here.at = d->open;
  read_parameters(c, f);
  read_after_parameters(c, f, &specifiers);
  f->max_threads = specifiers.max_threads;
}

static cu_function *signature_as(cu_compiler *c, cu_declaration *d, cu_scope *scope,
                                 bool is_method) {
  void **slot = dlg_cu_slot(c, d, scope, is_method);
  cu_function *f = *slot;
  if (f && !f->rest && !f->failure) cu_refuse(c, d->name, "a signature that depends on itself");
  if (f) return f;
  f = *slot = dlg_cu_alloc(c, sizeof *f);
  *f = (cu_function){.at = d->name,
                     .name = is_constructor(d) ? d->name->symbol->text : d->spelling->text,
                     .declaration = d,
                     .scope = dlg_cu_new_scope(c, scope),
                     .is_method = is_method,
                     .is_constructor = is_constructor(d) && d->home->record};
  cu_place place = dlg_cu_go(c, d->start, f->scope);
  f->failure = dlg_cu_try(c, read_signature, f);
  c->here = place;
  return f;
}

cu_function *dlg_cu_signature(cu_compiler *c, cu_declaration *d, cu_scope *scope) {
  return signature_as(c, d, scope, dlg_cu_is_method(d));
}

bool dlg_cu_same_parameters(const cu_function *a, const cu_function *b) {
  if (a->failure || b->failure || a->params.count != b->params.count) return false;
  for (size_t i = 0; i < a->params.count; i++) {
    const cu_variable *own = a->params.items[i];
    const cu_variable *other = b->params.items[i];
    if (own->type->bare != other->type->bare) return false;
  }
  return strcmp(a->name, CU_CONVERSION) != 0 || a->result == b->result;
}

static bool starts_with(const cu_list *all, const cu_list *first) {
  for (size_t i = 0; i < first->count; i++) {
    const cu_type *own = i < all->count ? all->items[i] : NULL;
    const cu_type *other = first->items[i];
    bool are_values = own && own->kind == CU_VALUE && other->kind == CU_VALUE;
    if (are_values ? own->count != other->count : own != other) return false;
  }
  return true;
}

/* Whether the arguments that a specialisation leaves out default to others than those of `f`. */
static bool is_for_another(cu_compiler *c, const cu_function *f, const cu_function *special) {
  if (special->arguments.count == f->arguments.count) return false;
  cu_list args = {0};
  for (size_t i = f->is_method; i < special->params.count; i++) {
    const cu_variable *param = special->params.items[i];
    cu_node_kind kind =
        param->type->kind == CU_REFERENCE && !param->type->count ? CU_VARIABLE : CU_CALL;
    dlg_cu_push(c, &args,
                dlg_cu_make(c, kind, param->at, dlg_cu_referred(param->type), NULL, NULL));
  }
  const cu_function *meant = dlg_cu_function_instance(c, f->declaration, &special->arguments,
                                                      (cu_node **)args.items, args.count);
  return meant && meant != f && dlg_cu_same_parameters(meant, f) && meant->result == f->result;
}

/* `d` as the definition of `f`, or NULL if it is another function's. */
static cu_function *as_definition(cu_compiler *c, cu_function *f, cu_declaration *d) {
  cu_declaration *own = f->declaration;
  if (d == own) return f;
  if (!d->header != !own->header) return NULL;
  cu_scope *scope = d->scope;
  if (dlg_cu_is_template(d)) {
    if (dlg_cu_is_more_specialized(c, d, own) || dlg_cu_is_more_specialized(c, own, d)) return NULL;
    cu_list arguments = f->arguments;
    scope = dlg_cu_bind_arguments(c, d, &arguments);
  }
  cu_function *other = scope ? signature_as(c, d, scope, f->is_method) : NULL;
  if (other && other->failure &&
      (other->arguments.count ? starts_with(&f->arguments, &other->arguments)
                              : other->failure->is_doubt))
    dlg_cu_throw(c, other->failure);
  if (!other || !dlg_cu_same_parameters(f, other)) return NULL;
  if (d->header && other->result != f->result && !f->result->is_dependent) return NULL;
  if (!dlg_cu_is_specialization(d)) return other;
  return starts_with(&f->arguments, &other->arguments) && !is_for_another(c, f, other) ? other
                                                                                       : NULL;
}

/* `template <class T> void A<T>::f() {}` */
static cu_function *outside_definition(cu_compiler *c, cu_function *f, const cu_record *record) {
  const cu_list *members = &record->origin->outside_members;
  for (size_t i = 0; i < members->count && !f->declaration->header; i++) {
    const cu_declaration *member = members->items[i];
    dlg_cu_spend(c, 1);
    if (member->spelling != f->declaration->spelling || !member->has_body) continue;
    cu_declaration *d = dlg_cu_alloc(c, sizeof *d);
    *d = *member;
    d->home = d->scope = record->scope;
    cu_list arguments = record->arguments;
    cu_scope *scope = dlg_cu_bind_arguments(c, d, &arguments);
    if (!scope) continue;
    cu_place place = dlg_cu_go(c, d->qualified + 1, scope);
    bool is_own = dlg_cu_sees(c, "<");
    if (is_own) arguments = dlg_cu_read_template_arguments(c);
    c->here = place;
    cu_function *other = signature_as(c, d, scope, f->is_method);
    if (is_own && starts_with(&record->arguments, &arguments) && dlg_cu_same_parameters(f, other))
      return other;
  }
  return NULL;
}

/* Where one template covers another's uses, a specialisation may fit both, and belongs to one. */
static void check_sole_template(cu_compiler *c, cu_declaration *own,
                                const cu_declaration *special) {
  for (cu_symbol *s = dlg_cu_own_symbol(c, own->home, own->spelling); s; s = s->older) {
    dlg_cu_spend(c, 1);
    if (s->kind != CU_NAMES_FUNCTION || !dlg_cu_is_template(s->declaration)) continue;
    if (dlg_cu_is_more_specialized(c, s->declaration, own) ||
        dlg_cu_is_more_specialized(c, own, s->declaration))
      cu_refuse(c, special->name, "a specialisation of overloaded templates");
  }
}

static cu_function *find_definition(cu_compiler *c, cu_function *f) {
  const cu_declaration *own = f->declaration;
  if (own->has_body && !own->header && !own->scope->is_instance) return f;
  cu_function *found = NULL;
  for (cu_symbol *s = dlg_cu_own_symbol(c, own->home, own->spelling); s; s = s->older) {
    dlg_cu_spend(c, 1);
    if (s->kind != CU_NAMES_FUNCTION || s->declaration->home != own->home) continue;
    cu_declaration *d = s->declaration;
    bool overrides =
        dlg_cu_is_specialization(d) || (d->is_out_of_line && (!d->header || d->home->is_instance));
    if (!overrides && (found || (own->has_body && d != own))) continue;
    cu_function *other = d->has_body || cu_is_built_in(c, d->name) ? as_definition(c, f, d) : NULL;
    if (other && dlg_cu_is_specialization(d) && dlg_cu_is_template(own))
      check_sole_template(c, f->declaration, d);
    if (other && overrides) return other;
    if (other) found = other;
  }
  const cu_record *record = own->home->record;
  return found || !record || !record->origin ? found : outside_definition(c, f, record);
}

/* ---- Bodies ---- */

/* Where the constructor's list initialises `field`, or with NULL, calls another constructor. */
static const dlg_token *initializer_of(cu_compiler *c, const cu_function *f,
                                       const cu_field *field) {
  const cu_record *record = f->result->record;
  const dlg_token *found = NULL;
  c->here.at = f->rest;
  for (bool has_more = dlg_cu_accept(c, ":"); has_more; has_more = dlg_cu_accept(c, ",")) {
    const cu_name *name = dlg_cu_read_name(c, dlg_is(c->here.at + 1, "::") ? NULL : record->scope);
    if (!name->symbol) {
      c->here.at = name->at;
      name = dlg_cu_read_name(c, NULL);
    }
    const cu_symbol *symbol = name->symbol;
    if (!symbol) dlg_cu_undeclared(c, name);
    if (symbol->kind == CU_NAMES_FIELD && symbol->field->owner != record)
      cu_refuse(c, name->at, "initialising a member of an anonymous struct or union");
    const cu_type *type = symbol->kind == CU_NAMES_TYPE ? symbol->type->bare : NULL;
    if (field ? symbol->any == field || (!field->name && type == field->type) : type == f->result)
      found = c->here.at;
    c->here.at = dlg_cu_after(c, c->here.at);
  }
  return found;
}

static cu_node *read_member_value(cu_compiler *c, const dlg_token *at, const cu_type *type) {
  c->here.at = at;
  if (dlg_cu_sees(c, "{")) return dlg_cu_initial_value(c, type, dlg_cu_read_braces(c));
  return dlg_cu_construct(c, type, dlg_cu_read_arguments(c));
}

/* A constructor makes the object in a variable of its own, and returns it. */
static cu_node *read_construction(cu_compiler *c, cu_function *f) {
  const cu_record *record = dlg_cu_complete(c, f->at, f->result)->record;
  const dlg_token *delegation = initializer_of(c, f, NULL);
  const dlg_token *start = c->here.at;
  cu_node *body = dlg_cu_block(c, f->at);
  dlg_cu_add(c, body,
             dlg_cu_declare(c, f->self,
                            delegation ? read_member_value(c, delegation, f->result)
                                       : dlg_cu_zero(c, f->at, f->result)));
  for (size_t i = 0; i < record->fields.count && !delegation; i++) {
    cu_field *field = record->fields.items[i];
    const dlg_token *at = initializer_of(c, f, field);
    cu_node *value =
        at ? read_member_value(c, at, field->type) : dlg_cu_field_default(c, f->at, field, false);
    if (value)
      dlg_cu_add(c, body,
                 dlg_cu_store(c, dlg_cu_field_of(c, dlg_cu_use(c, f->at, f->self), field), value));
  }
  c->here.at = start;
  if (!dlg_cu_sees(c, "=")) dlg_cu_add(c, body, dlg_cu_read_block(c));
  return dlg_cu_add(c, body,
                    dlg_cu_make(c, CU_RETURN, f->at, NULL, dlg_cu_use(c, f->at, f->self), NULL));
}

static void read_body(cu_compiler *c, void *data) {
  cu_function *f = data;
  c->here.function = f;
  for (size_t i = 0; i < f->params.count; i++) {
    const cu_variable *param = f->params.items[i];
    dlg_cu_complete(c, param->at, param->type);
  }
  if (f->result->kind == CU_RECORD) dlg_cu_complete(c, f->at, f->result);
  cu_node *body = f->is_constructor ? read_construction(c, f) : dlg_cu_read_block(c);
  if (f->result == dlg_cu_auto(c)) f->result = dlg_cu_basic(c, CU_VOID);
  if (f->result->is_dependent) cu_error(c, f->at, "the result's type cannot be deduced");
  for (size_t i = 0; i < f->gotos.count; i++) {
    const dlg_token *label = f->gotos.items[i];
    if (!*dlg_cu_slot(c, f, label->symbol, 0))
      cu_error(c, label, "there is no label '%s'", label->symbol->text);
  }
  f->body = body;
}

cu_function *dlg_cu_definition(cu_compiler *c, cu_function *function) {
  bool is_defaulted = function->is_constructor && dlg_is(function->rest, "=");
  if (!function->definition)
    function->definition =
        function->opencl || is_defaulted ? function : find_definition(c, function);
  cu_function *f = function->definition;
  if (!f || f->opencl || f->body || f->is_being_read) return f;
  if (!f->failure) {
    dlg_cu_descend(c);
    f->is_being_read = true;
    cu_place place = dlg_cu_go(c, f->rest, f->scope);
    f->failure = dlg_cu_try(c, read_body, f);
    c->here = place;
    f->is_being_read = false;
    dlg_cu_ascend(c);
  }
  if (f->failure) dlg_cu_throw(c, f->failure);
  return f;
}
