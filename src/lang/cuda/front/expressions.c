/* The grammar of expressions. */
#include "lang/cuda/front/front.h"

#include "lang/pp/constant.h"

static cu_node *read_unary(cu_compiler *c);

/* An expression up to the bracket that closes the one just read. */
static cu_node *read_enclosed(cu_compiler *c, const char *close) {
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  cu_node *node = dlg_cu_read_expression(c);
  c->here.in_angles = in_angles;
  dlg_cu_expect(c, close);
  return node;
}

cu_node *dlg_cu_read_arguments(cu_compiler *c) {
  cu_node *args =
      dlg_cu_make(c, CU_BRACES, dlg_cu_expect(c, "("), dlg_cu_basic(c, CU_VOID), NULL, NULL);
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  for (bool has_more = !dlg_cu_sees(c, ")"); has_more; has_more = dlg_cu_accept(c, ","))
    dlg_cu_add(c, args, dlg_cu_read_assignment(c));
  c->here.in_angles = in_angles;
  dlg_cu_expect(c, ")");
  return args;
}

static cu_node *followed(cu_compiler *c, cu_node *node, const cu_type *declared) {
  if (declared->kind != CU_REFERENCE) return node;
  return dlg_cu_dereference(c, node);
}

cu_node *dlg_cu_named_variable(cu_compiler *c, const dlg_token *at, cu_variable *variable) {
  if (variable->type->is_dependent) cu_error(c, at, "'%s' has no type yet", variable->name);
  return followed(c, dlg_cu_use(c, at, variable), variable->type);
}

static cu_node *own_object(cu_compiler *c, const dlg_token *at) {
  const cu_function *f = c->here.function;
  return f && f->self ? dlg_cu_named_variable(c, at, f->self) : NULL;
}

static cu_node *read_call(cu_compiler *c, const cu_name *name, cu_node *object) {
  if (dlg_cu_sees(c, "<<")) cu_refuse(c, name->at, "launching a kernel from a kernel");
  if (!dlg_cu_sees(c, "(")) cu_refuse(c, name->at, "a pointer to a function");
  cu_name all = *name;
  cu_call call = {.name = &all, .object = object, .args = dlg_cu_read_arguments(c)};
  if (!name->qualifier && !(name->symbol && name->symbol->declaration->home->record)) {
    cu_list found = {0};
    dlg_cu_find_by_arguments(c, name->spelling, call.args, &found);
    /* A template may call what is declared after it. */
    for (cu_symbol *s = name->symbol || found.count || !c->here.scope->is_instance
                            ? NULL
                            : dlg_cu_own_symbol(c, c->global, name->spelling);
         s; s = s->older)
      dlg_cu_push(c, &found, s);
    for (size_t i = 0; i < name->symbols.count && found.count; i++)
      dlg_cu_push(c, &found, name->symbols.items[i]);
    if (found.count) all.symbols = found;
  }
  return dlg_cu_call_named(c, &call);
}

static cu_node *named_field(cu_compiler *c, const cu_name *name, cu_node *object) {
  cu_field *field = name->symbol->field;
  cu_node *part = object ? dlg_cu_part_of(c, object, field->owner) : NULL;
  if (!part) cu_refuse(c, name->at, "naming the field '%s' without its object", field->name);
  return followed(c, dlg_cu_field_of(c, part, field), field->type);
}

static cu_node *read_named(cu_compiler *c, const cu_name *name, cu_node *object) {
  const cu_symbol *symbol = name->symbol;
  const char *text = name->spelling->text;
  if (!symbol && dlg_is_listed(text, "__func__ __FUNCTION__") && c->here.function)
    return dlg_cu_string(c, name->at, c->here.function->name);
  if (!symbol && dlg_cu_is_trait(text)) return dlg_cu_read_trait(c, name->at);
  if (!symbol && (name->qualifier || !dlg_cu_sees(c, "(") || dlg_starts_with(text, "__") ||
                  dlg_starts_with(text, "tex") || dlg_starts_with(text, "surf")))
    dlg_cu_undeclared(c, name);
  switch (symbol ? symbol->kind : CU_NAMES_FUNCTION) {
  case CU_NAMES_FUNCTION: return read_call(c, name, object);
  case CU_NAMES_FIELD: return named_field(c, name, object);
  case CU_NAMES_VALUE:
    return dlg_cu_integer(c, name->at, symbol->value->type, symbol->value->value);
  case CU_NAMES_VARIABLE: return dlg_cu_named_variable(c, name->at, symbol->variable);
  default: cu_error(c, name->at, "'%s' is not a value", text);
  }
}

/* `T(x)` and `T{x}` */
static cu_node *read_construction(cu_compiler *c) {
  const cu_type *type = dlg_cu_read_specifiers(c, NULL).type;
  if (dlg_cu_sees(c, "{")) return dlg_cu_cast(c, dlg_cu_read_braces(c), type, false);
  cu_node *args = dlg_cu_read_arguments(c);
  if (args->count == 1) return dlg_cu_cast(c, args->kids[0], type, false);
  if (type->kind == CU_VOID) return dlg_cu_cast(c, dlg_cu_truth(c, args->at, false), type, false);
  return dlg_cu_construct(c, type->bare, args);
}

static cu_node *read_named_cast(cu_compiler *c) {
  const dlg_token *keyword = dlg_cu_take(c);
  cu_list arguments = dlg_cu_read_template_arguments(c);
  const cu_type *type = arguments.count == 1 ? arguments.items[0] : NULL;
  if (!type || type->kind == CU_VALUE) cu_error(c, keyword, "a cast needs a type");
  dlg_cu_expect(c, "(");
  return dlg_cu_cast(c, read_enclosed(c, ")"), type, !dlg_is(keyword, "static_cast"));
}

static cu_node *read_keyword(cu_compiler *c) {
  const dlg_token *at = c->here.at;
  if (dlg_cu_accept(c, "true") || dlg_cu_accept(c, "false"))
    return dlg_cu_truth(c, at, dlg_is(at, "true"));
  if (dlg_cu_accept(c, "nullptr")) return dlg_cu_integer(c, at, dlg_cu_basic(c, CU_NULLPTR), 0);
  if (dlg_is_listed(at->symbol->text, "static_cast reinterpret_cast const_cast"))
    return read_named_cast(c);
  if (dlg_is_listed(at->symbol->text, "new delete throw try typeid dynamic_cast noexcept"))
    cu_refuse(c, at, "'%s'", at->symbol->text);
  cu_node *object = own_object(c, at);
  if (!object || !dlg_cu_accept(c, "this")) dlg_cu_unexpected(c, "an expression");
  return dlg_cu_address(c, object);
}

static cu_node *read_primary(cu_compiler *c) {
  const dlg_token *at = c->here.at;
  if (at->kind == DLG_TOKEN_NUMBER || at->kind == DLG_TOKEN_CHAR || at->kind == DLG_TOKEN_STRING)
    return dlg_cu_read_literal(c);
  if (dlg_cu_sees(c, "[")) cu_refuse(c, at, "a lambda");
  if (dlg_cu_accept(c, "(")) {
    if (dlg_cu_sees(c, "{")) cu_refuse(c, at, "a statement in an expression");
    return read_enclosed(c, ")");
  }
  if (dlg_cu_sees_type(c)) return read_construction(c);
  if (!dlg_cu_is_identifier(at) && !dlg_cu_sees(c, "::") && !dlg_cu_sees(c, "operator"))
    return read_keyword(c);
  const cu_name *name = dlg_cu_read_name(c, NULL);
  bool is_member = name->symbol && (name->symbol->kind == CU_NAMES_FIELD ||
                                    name->symbol->kind == CU_NAMES_FUNCTION);
  return read_named(c, name, is_member ? own_object(c, at) : NULL);
}

/* Whether one of its overloads takes an object; or with false, whether one does not. */
static bool has_method(const cu_name *name, bool takes_object) {
  for (size_t i = 0; i < name->symbols.count; i++) {
    const cu_symbol *symbol = name->symbols.items[i];
    if (symbol->kind == CU_NAMES_FUNCTION && !symbol->declaration->is_out_of_line &&
        dlg_cu_is_method(symbol->declaration) == takes_object)
      return true;
  }
  return false;
}

static cu_node *read_member(cu_compiler *c, const dlg_token *op, cu_node *object) {
  if (dlg_is(op, "->")) {
    cu_node *call =
        dlg_cu_overloaded(c, op, "->", dlg_cu_make(c, CU_BRACES, op, NULL, object, NULL));
    object = dlg_cu_value(c, call ? call : object);
    if (object->type->kind != CU_POINTER) cu_error(c, op, "-> needs a pointer");
    object = dlg_cu_dereference(c, object);
  }
  if (object->type->kind != CU_RECORD)
    dlg_cu_fail(c, CU_MISMATCH, op, "'%s' has no members", dlg_cu_type_name(c, object->type));
  const cu_name *name = dlg_cu_read_name(c, dlg_cu_complete(c, op, object->type)->record->scope);
  cu_node *node = read_named(c, name, object);
  bool is_static = name->symbol->kind != CU_NAMES_FIELD && !has_method(name, true);
  if (has_method(name, true) && has_method(name, false) && dlg_cu_has_effects(c, object))
    cu_refuse(c, op, "calling, on this object, overloads of which only some are static");
  if (!is_static || !dlg_cu_has_effects(c, object)) return node;
  return dlg_cu_make(c, CU_SEQUENCE, op, node->type, object, node);
}

static cu_node *read_object_call(cu_compiler *c, cu_node *object) {
  if (object->type->kind != CU_RECORD)
    cu_error(c, c->here.at, "'%s' cannot be called", dlg_cu_type_name(c, object->type));
  const cu_name *name = dlg_cu_member_name(c, c->here.at, object->type, "operator(");
  return dlg_cu_call_named(
      c, &(cu_call){.name = name, .object = object, .args = dlg_cu_read_arguments(c)});
}

static cu_node *read_postfix(cu_compiler *c, cu_node *node) {
  for (;;) {
    const dlg_token *at = c->here.at;
    if (dlg_cu_accept(c, "["))
      node = dlg_cu_index(c, node, read_enclosed(c, "]"));
    else if (dlg_cu_accept(c, ".") || dlg_cu_accept(c, "->"))
      node = read_member(c, at, node);
    else if (dlg_cu_accept(c, "++") || dlg_cu_accept(c, "--"))
      node = dlg_cu_step(c, at, node, true);
    else if (dlg_cu_sees(c, "("))
      node = read_object_call(c, node);
    else
      return node;
  }
}

/* `(T)`, read; or NULL, with nothing read. */
static const cu_type *read_bracketed_type(cu_compiler *c) {
  cu_place start = c->here;
  if (!dlg_cu_accept(c, "(")) return NULL;
  c->here.in_angles = false;
  const cu_type *type = dlg_cu_sees_type(c) ? dlg_cu_read_type(c) : NULL;
  c->here.in_angles = start.in_angles;
  if (type && dlg_cu_accept(c, ")")) return type;
  c->here = start;
  return NULL;
}

static cu_node *read_measure(cu_compiler *c) {
  const dlg_token *keyword = dlg_cu_take(c);
  const cu_type *type = read_bracketed_type(c);
  if (!type) {
    if (!dlg_is(keyword, "sizeof")) cu_refuse(c, keyword, "the alignment of an expression");
    dlg_cu_descend(c);
    type = read_unary(c)->type;
    dlg_cu_ascend(c);
  }
  type = dlg_cu_complete(c, keyword, dlg_cu_referred(type));
  return dlg_cu_integer(c, keyword, dlg_cu_basic(c, CU_ULONG),
                        dlg_is(keyword, "sizeof") ? dlg_cu_size(type) : dlg_cu_alignment(type));
}

const cu_type *dlg_cu_read_typeof(cu_compiler *c) {
  bool is_decltype = dlg_is(dlg_cu_take(c), "decltype");
  const dlg_token *open = c->here.at;
  const cu_type *type = read_bracketed_type(c);
  if (type && type->is_dependent) cu_refuse(c, open, "decltype(auto)");
  if (type) return type;
  dlg_cu_expect(c, "(");
  const cu_node *node = read_enclosed(c, ")");
  if (!is_decltype) return node->type;
  /* A plain name has the type that it was declared with. */
  const cu_node *named = node->kind == CU_DEREFERENCE ? node->kids[0] : node;
  const cu_type *declared = named->kind == CU_VARIABLE ? named->variable->type
                            : named->kind == CU_MEMBER ? named->field->type
                                                       : NULL;
  if (declared && dlg_cu_is_identifier(c->here.at - 2) &&
      (named == node || declared->kind == CU_REFERENCE))
    return declared;
  return dlg_cu_designates(node) ? dlg_cu_reference(c, node->type, false) : node->type;
}

static cu_node *read_unary(cu_compiler *c) {
  const dlg_token *at = c->here.at;
  const char *text = at->symbol->text;
  if (at->symbol->word == CU_WORD_OTHER && (dlg_is(at, "sizeof") || strstr(text, "alignof")))
    return read_measure(c);
  const cu_type *type = read_bracketed_type(c);
  if (type && dlg_cu_sees(c, "{"))
    return read_postfix(c, dlg_cu_cast(c, dlg_cu_read_braces(c), type, false));
  if (!type && (at->kind != DLG_TOKEN_PUNCT || !dlg_is_listed(text, "+ - ! ~ * & ++ --")))
    return read_postfix(c, read_primary(c));
  if (!type) dlg_cu_take(c);
  dlg_cu_descend(c);
  cu_node *operand = read_unary(c);
  dlg_cu_ascend(c);
  if (type) return dlg_cu_cast(c, operand, type, false);
  return text[1] ? dlg_cu_step(c, at, operand, false) : dlg_cu_unary(c, at, operand);
}

static cu_node *read_binary(cu_compiler *c, int loosest) {
  cu_node *left = read_unary(c);
  for (int level; (level = dlg_precedence(c->here.at)) >= loosest;) {
    if (c->here.in_angles && (dlg_cu_sees(c, ">") || dlg_cu_sees(c, ">>"))) break;
    const char *op = c->here.is_half_read ? ">" : c->here.at->symbol->text;
    const dlg_token *at = dlg_cu_take(c);
    dlg_cu_descend(c);
    cu_node *right = read_binary(c, level + 1);
    dlg_cu_ascend(c);
    left = dlg_cu_binary(c, at, op, left, right);
  }
  return left;
}

static cu_node *read_choice(cu_compiler *c, cu_node *(*read_last)(cu_compiler *c)) {
  cu_node *condition = read_binary(c, 1);
  if (!dlg_cu_accept(c, "?")) return condition;
  if (dlg_cu_sees(c, ":")) cu_refuse(c, c->here.at, "?: without its middle");
  cu_node *yes = read_enclosed(c, ":");
  return dlg_cu_choose(c, condition, yes, read_last(c));
}

static cu_node *read_conditional(cu_compiler *c) {
  dlg_cu_descend(c);
  cu_node *node = read_choice(c, read_conditional);
  dlg_cu_ascend(c);
  return node;
}

cu_node *dlg_cu_read_constant(cu_compiler *c) {
  return dlg_cu_require_constant(c, read_conditional(c));
}

cu_node *dlg_cu_read_assignment(cu_compiler *c) {
  dlg_cu_descend(c);
  cu_node *node =
      dlg_cu_sees(c, "{") ? dlg_cu_read_braces(c) : read_choice(c, dlg_cu_read_assignment);
  const dlg_token *at = c->here.at;
  if (node->kind != CU_BRACES &&
      dlg_is_listed(at->symbol->text, "= += -= *= /= %= &= |= ^= <<= >>=")) {
    dlg_cu_take(c);
    node = dlg_cu_assign(c, at, at->symbol->text, node, dlg_cu_read_assignment(c));
  }
  dlg_cu_ascend(c);
  return node;
}

cu_node *dlg_cu_read_expression(cu_compiler *c) {
  cu_node *last = dlg_cu_read_assignment(c);
  if (last->kind == CU_BRACES) dlg_cu_value(c, last);
  if (!dlg_cu_sees(c, ",")) return last;
  if (c->overloads_comma && last->type->record)
    cu_refuse(c, c->here.at, "a comma in a program that overloads it");
  cu_node *sequence = dlg_cu_make(c, CU_SEQUENCE, last->at, NULL, NULL, NULL);
  for (; dlg_cu_accept(c, ","); last = dlg_cu_read_assignment(c))
    dlg_cu_add(c, sequence, dlg_cu_value(c, last));
  if (last->kind == CU_BRACES || last->type->kind == CU_ARRAY) last = dlg_cu_value(c, last);
  sequence->type = last->type;
  return dlg_cu_add(c, sequence, last);
}
