/* The grammar of expressions. */
#include "lang/cuda/parser.h"

#include "lang/pp/constant.h"

/* An expression up to the bracket that closes the one just read. */
static ir_node *read_enclosed(ir_compiler *c, const char *close) {
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  ir_node *node = dlg_cu_read_expression(c);
  c->here.in_angles = in_angles;
  dlg_parse_expect(c, close);
  return node;
}

static void *read_element(ir_compiler *c) {
  return dlg_cu_read_assignment(c);
}

void dlg_cu_read_into(ir_compiler *c, ir_node *list) {
  if (!c->here.scope->has_packs) {
    dlg_ir_append(c, list, dlg_cu_read_assignment(c));
    return;
  }
  ir_list items = {0};
  dlg_cu_read_item(c, ",", read_element, &items);
  dlg_ir_append_all(c, list, (ir_nodes){(ir_node **)items.items, items.count});
}

ir_node *dlg_cu_read_arguments(ir_compiler *c) {
  ir_node *args = dlg_cu_arguments(c, dlg_parse_expect(c, "("), NULL, NULL);
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  for (bool has_more = !dlg_parse_sees(c, ")"); has_more; has_more = dlg_parse_accept(c, ","))
    dlg_cu_read_into(c, args);
  c->here.in_angles = in_angles;
  dlg_parse_expect(c, ")");
  return args;
}

ir_node *dlg_cu_named_variable(ir_compiler *c, const dlg_token *at, ir_variable *variable) {
  if (variable->type->is_dependent) ir_error(c, at, "'%s' has no type yet", variable->name);
  ir_variable *reference = dlg_cu_addressed(c, variable);
  if (reference) variable = reference;
  ir_node *use = dlg_ir_use(c, at, variable);
  return variable->type->kind == IR_REFERENCE ? dlg_ir_dereference(c, use) : use;
}

static ir_node *read_callee(ir_compiler *c, const cu_name *name) {
  ir_function *f = name->symbol->callee;
  if (!dlg_parse_sees(c, "(")) return dlg_cu_function_pointer(c, name->at, f);
  cu_call call = {.name = name, .args = dlg_cu_read_arguments(c)};
  if (call.args->given.count != f->params.count)
    dlg_ir_fail(c, IR_MISMATCH, name->at, "'%s' takes %zu arguments", f->name, f->params.count);
  return dlg_cu_invoke(c, &call, f);
}

static ir_node *read_call(ir_compiler *c, const cu_name *name, ir_node *object) {
  if (dlg_parse_sees(c, "<<")) ir_refuse(c, name->at, "launching a kernel from a kernel");
  bool is_argument = dlg_is_listed(name->at[-1].symbol->text, "( , ::") &&
                     (dlg_parse_sees(c, ")") || dlg_parse_sees(c, ","));
  if (is_argument && name->symbol) return dlg_cu_function_object(c, name);
  if (!dlg_parse_sees(c, "("))
    return dlg_cu_function_pointer(c, name->at, dlg_cu_function_named(c, name));
  cu_name all = *name;
  cu_call call = {.name = &all, .object = object, .args = dlg_cu_read_arguments(c)};
  if (!name->qualifier && !(name->symbol && name->symbol->declaration->home->record)) {
    ir_list found = {0};
    dlg_cu_find_by_arguments(c, name->spelling, call.args, &found);
    /* A template may call what is declared after it. */
    for (cu_symbol *s = name->symbol || found.count || !c->here.scope->is_instance
                            ? NULL
                            : dlg_cu_own_symbol(c, c->cuda->global, name->spelling);
         s; s = s->older)
      dlg_ir_push(c, &found, s);
    for (size_t i = 0; i < name->symbols.count && found.count; i++)
      dlg_ir_push(c, &found, name->symbols.items[i]);
    if (found.count) all.symbols = found;
  }
  return dlg_cu_call_named(c, &call);
}

static ir_node *named_field(ir_compiler *c, const cu_name *name, ir_node *object) {
  ir_field *field = name->symbol->field;
  ir_node *part = object ? dlg_cu_part_of(c, object, field->owner) : NULL;
  if (!part) ir_refuse(c, name->at, "naming the field '%s' without its object", field->name);
  return dlg_cu_field_of(c, part, field);
}

static ir_node *read_named(ir_compiler *c, const cu_name *name, ir_node *object) {
  const cu_symbol *symbol = name->symbol;
  const char *text = name->spelling->text;
  if (!symbol && dlg_is_listed(text, "__func__ __FUNCTION__") && c->here.function)
    return dlg_ir_string(c, name->at, c->here.function->name);
  if (!symbol && dlg_cu_is_trait(text)) return dlg_cu_read_trait(c, name->at);
  if (!symbol && (name->qualifier || !dlg_parse_sees(c, "(") || dlg_starts_with(text, "__") ||
                  dlg_starts_with(text, "tex") || dlg_starts_with(text, "surf")))
    dlg_cu_undeclared(c, name);
  switch (symbol ? symbol->kind : CU_NAMES_FUNCTION) {
  case CU_NAMES_FUNCTION: return read_call(c, name, object);
  case CU_NAMES_FIELD: return named_field(c, name, object);
  case CU_NAMES_VALUE:
    return dlg_ir_integer(c, name->at, symbol->value->type, symbol->value->integer);
  case CU_NAMES_CALLEE: return read_callee(c, name);
  case CU_NAMES_VARIABLE:
  case CU_NAMES_CAPTURE:
  case CU_NAMES_PART: return dlg_cu_named_object(c, name->at, symbol);
  default: ir_error(c, name->at, "'%s' is not a value", text);
  }
}

/* `T(x)` and `T{x}` */
static ir_node *read_construction(ir_compiler *c) {
  const ir_type *type = dlg_cu_read_specifiers(c, NULL).type;
  if (dlg_parse_sees(c, "{")) return dlg_cu_cast(c, dlg_cu_read_braces(c), type, false);
  ir_node *args = dlg_cu_read_arguments(c);
  if (args->given.count == 1) return dlg_cu_cast(c, args->given.items[0], type, false);
  if (type->kind == IR_VOID) return dlg_cu_cast(c, dlg_ir_truth(c, args->at, false), type, false);
  return dlg_cu_construct(c, type->bare, args);
}

static ir_node *read_named_cast(ir_compiler *c) {
  const dlg_token *keyword = dlg_parse_take(c);
  ir_list arguments = dlg_cu_read_template_arguments(c);
  const ir_type *type = arguments.count == 1 ? arguments.items[0] : NULL;
  if (!type || type->kind == IR_VALUE) ir_error(c, keyword, "a cast needs a type");
  dlg_parse_expect(c, "(");
  return dlg_cu_cast(c, read_enclosed(c, ")"), type, !dlg_is(keyword, "static_cast"));
}

static ir_node *read_keyword(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  if (dlg_parse_accept(c, "true") || dlg_parse_accept(c, "false"))
    return dlg_ir_truth(c, at, dlg_is(at, "true"));
  if (dlg_parse_accept(c, "nullptr")) return dlg_ir_integer(c, at, dlg_ir_basic(c, IR_NULLPTR), 0);
  if (dlg_is_listed(at->symbol->text, "static_cast reinterpret_cast const_cast"))
    return read_named_cast(c);
  if (dlg_is_listed(at->symbol->text, "new delete throw try typeid dynamic_cast noexcept"))
    ir_refuse(c, at, "'%s'", at->symbol->text);
  ir_node *object = dlg_cu_own_object(c, at);
  if (!object || !dlg_parse_accept(c, "this")) dlg_parse_unexpected(c, "an expression");
  return dlg_ir_address(c, object);
}

static ir_node *read_primary(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  if (at->kind == DLG_TOKEN_NUMBER || at->kind == DLG_TOKEN_CHAR || at->kind == DLG_TOKEN_STRING)
    return dlg_parse_literal(c);
  if (dlg_parse_sees(c, "[")) return dlg_cu_read_lambda(c);
  if (dlg_parse_accept(c, "(")) {
    if (dlg_parse_sees(c, "{")) return dlg_cu_read_embedded(c);
    return read_enclosed(c, ")");
  }
  if (dlg_cu_sees_type(c)) return read_construction(c);
  if (!dlg_cu_sees_name(c) && !dlg_parse_sees(c, "operator")) return read_keyword(c);
  const cu_name *name = dlg_cu_read_name(c, NULL);
  bool is_member = name->symbol && (name->symbol->kind == CU_NAMES_FIELD ||
                                    name->symbol->kind == CU_NAMES_FUNCTION);
  return read_named(c, name, is_member ? dlg_cu_own_object(c, at) : NULL);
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

static ir_node *read_member(ir_compiler *c, const dlg_token *op, ir_node *object) {
  if (dlg_is(op, "->")) {
    ir_node *call = dlg_cu_overloaded(c, op, "->", dlg_cu_arguments(c, op, object, NULL));
    object = dlg_cu_value(c, call ? call : object);
    if (object->type->kind != IR_POINTER) ir_error(c, op, "-> needs a pointer");
    object = dlg_ir_dereference(c, object);
  }
  if (object->type->kind != IR_RECORD)
    dlg_ir_fail(c, IR_MISMATCH, op, "'%s' has no members", dlg_ir_type_name(c, object->type));
  /* One that will be destroyed must be made exactly once, whatever becomes of its member. */
  if (dlg_cu_needs_destruction(object->type) && dlg_cu_is_new_object(object))
    object = dlg_cu_referent(c, dlg_ir_address(c, object), dlg_cu_reference(c, object->type, true));
  const cu_name *name =
      dlg_cu_read_name(c, dlg_cu_complete(c, op, object->type)->record->cuda->scope);
  ir_node *node = read_named(c, name, object);
  bool is_static = name->symbol->kind != CU_NAMES_FIELD && !has_method(name, true);
  if (has_method(name, true) && has_method(name, false) && object->has_effects)
    ir_refuse(c, op, "calling, on this object, overloads of which only some are static");
  if (!is_static || !object->has_effects) return node;
  return dlg_ir_sequence(c, op, IR_NODES(object, node));
}

static ir_node *read_object_call(ir_compiler *c, ir_node *object) {
  if (dlg_cu_points_to_function(object->type))
    return dlg_cu_call_through(c, object, dlg_cu_read_arguments(c));
  if (object->type->kind != IR_RECORD)
    ir_error(c, c->here.at, "'%s' cannot be called", dlg_ir_type_name(c, object->type));
  const cu_name *name = dlg_cu_member_name(c, c->here.at, object->type, "operator(");
  return dlg_cu_call_named(
      c, &(cu_call){.name = name, .object = object, .args = dlg_cu_read_arguments(c)});
}

static ir_node *read_postfix(ir_compiler *c, ir_node *node) {
  for (;;) {
    const dlg_token *at = c->here.at;
    if (dlg_parse_accept(c, "["))
      node = dlg_cu_index(c, node, read_enclosed(c, "]"));
    else if (dlg_parse_accept(c, ".") || dlg_parse_accept(c, "->"))
      node = read_member(c, at, node);
    else if (dlg_parse_accept(c, "++") || dlg_parse_accept(c, "--"))
      node = dlg_cu_step(c, at, node, true);
    else if (dlg_parse_sees(c, "("))
      node = read_object_call(c, node);
    else
      return node;
  }
}

/* `(T)`, read; or NULL, with nothing read. */
static const ir_type *read_bracketed_type(ir_compiler *c) {
  ir_place start = c->here;
  if (!dlg_parse_accept(c, "(")) return NULL;
  c->here.in_angles = false;
  const ir_type *type = dlg_cu_sees_type(c) ? dlg_cu_read_type(c) : NULL;
  c->here.in_angles = start.in_angles;
  if (type && dlg_parse_accept(c, ")")) return type;
  c->here = start;
  return NULL;
}

static ir_node *read_measure(ir_compiler *c) {
  const dlg_token *keyword = dlg_parse_take(c);
  if (dlg_parse_accept(c, "...")) return dlg_cu_read_pack_size(c);
  const ir_type *type = dlg_cu_sees_fold(c) ? NULL : read_bracketed_type(c);
  if (!type) {
    if (!dlg_is(keyword, "sizeof")) ir_refuse(c, keyword, "the alignment of an expression");
    dlg_ir_descend(c);
    type = dlg_cu_read_unary(c)->type;
    dlg_ir_ascend(c);
  }
  type = dlg_cu_complete(c, keyword, dlg_ir_referred(type));
  return dlg_ir_integer(c, keyword, dlg_ir_basic(c, IR_ULONG),
                        dlg_is(keyword, "sizeof") ? dlg_ir_size(type) : dlg_ir_alignment(type));
}

const ir_type *dlg_cu_read_typeof(ir_compiler *c) {
  bool is_decltype = dlg_is(dlg_parse_take(c), "decltype");
  const dlg_token *open = c->here.at;
  const ir_type *type = read_bracketed_type(c);
  if (type && type->is_dependent) ir_refuse(c, open, "decltype(auto)");
  if (type) return type;
  dlg_parse_expect(c, "(");
  if (is_decltype && dlg_is_identifier(open + 1) && dlg_is(open + 2, ")")) {
    const cu_symbol *symbol = dlg_cu_read_name(c, NULL)->symbol;
    type = symbol ? dlg_cu_declared_type(symbol) : NULL;
    c->here.at = type && !type->is_dependent ? open + 3 : open + 1;
    if (type && !type->is_dependent) return type;
  }
  const ir_node *node = read_enclosed(c, ")");
  if (!is_decltype) return node->type;
  /* A plain name has the type that it was declared with. */
  const ir_node *named = node->kind == IR_DEREFERENCE ? node->pointer : node;
  const ir_type *declared = named->kind == IR_VARIABLE ? named->variable->type
                            : named->kind == IR_MEMBER ? named->member.field->type
                                                       : NULL;
  if (declared && dlg_is_identifier(c->here.at - 2) &&
      (named == node || declared->kind == IR_REFERENCE))
    return declared;
  return dlg_ir_designates(node) ? dlg_cu_reference(c, node->type, !dlg_cu_is_lvalue(node))
                                 : node->type;
}

ir_node *dlg_cu_read_unary(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  const char *text = at->symbol->text;
  if (at->symbol->word == CU_WORD_OTHER && (dlg_is(at, "sizeof") || strstr(text, "alignof")))
    return read_measure(c);
  const dlg_token *dots = dlg_cu_sees_fold(c);
  if (dots) return read_postfix(c, dlg_cu_read_fold(c, dots));
  const ir_type *type = read_bracketed_type(c);
  if (type && dlg_parse_sees(c, "{"))
    return read_postfix(c, dlg_cu_cast(c, dlg_cu_read_braces(c), type, false));
  if (!type && (at->kind != DLG_TOKEN_PUNCT || !dlg_is_listed(text, "+ - ! ~ * & ++ --")))
    return read_postfix(c, read_primary(c));
  if (!type) dlg_parse_take(c);
  dlg_ir_descend(c);
  ir_node *operand = dlg_cu_read_unary(c);
  dlg_ir_ascend(c);
  if (type) return dlg_cu_cast(c, operand, type, false);
  return text[1] ? dlg_cu_step(c, at, operand, false) : dlg_cu_unary(c, at, operand);
}

static ir_node *read_binary(ir_compiler *c, int loosest) {
  ir_node *left = dlg_cu_read_unary(c);
  for (int level; (level = dlg_precedence(c->here.at)) >= loosest;) {
    if (c->here.in_angles && (dlg_parse_sees(c, ">") || dlg_parse_sees(c, ">>"))) break;
    ir_operator op =
        c->here.is_half_read ? IR_GREATER : dlg_ir_binary_operator(c->here.at->symbol->text);
    const dlg_token *at = dlg_parse_take(c);
    dlg_ir_descend(c);
    ir_node *right = read_binary(c, level + 1);
    dlg_ir_ascend(c);
    left = dlg_cu_binary(c, at, op, left, right);
  }
  return left;
}

static ir_node *read_choice(ir_compiler *c, ir_node *(*read_last)(ir_compiler *c)) {
  ir_node *condition = read_binary(c, 1);
  if (!dlg_parse_accept(c, "?")) return condition;
  if (dlg_parse_sees(c, ":")) ir_refuse(c, c->here.at, "?: without its middle");
  ir_node *yes = read_enclosed(c, ":");
  return dlg_cu_choose(c, condition, yes, read_last(c));
}

static ir_node *read_conditional(ir_compiler *c) {
  dlg_ir_descend(c);
  ir_node *node = read_choice(c, read_conditional);
  dlg_ir_ascend(c);
  return node;
}

ir_node *dlg_cu_require_constant(ir_compiler *c, ir_node *node) {
  node = dlg_cu_scalar(c, node);
  if (!dlg_ir_is_integer(node->type))
    ir_refuse(c, node->at, "a constant that is no integer, here,");
  node = dlg_parse_fold_whole(c, node);
  if (node->kind == IR_INTEGER) return node;
  if (dlg_ir_contains(c, node, IR_KIND(IR_REAL) | IR_KIND(IR_CALL) | IR_KIND(IR_BUILT_IN)))
    ir_refuse(c, node->at, "a constant that takes classes, the math library or this much work");
  ir_error(c, node->at, "this must be a constant");
}

ir_node *dlg_cu_read_constant(ir_compiler *c) {
  return dlg_cu_require_constant(c, read_conditional(c));
}

bool dlg_cu_assigns(const dlg_token *token) {
  return dlg_is_listed(token->symbol->text, "= += -= *= /= %= &= |= ^= <<= >>=");
}

ir_node *dlg_cu_read_assignment(ir_compiler *c) {
  dlg_ir_descend(c);
  ir_node *node =
      dlg_parse_sees(c, "{") ? dlg_cu_read_braces(c) : read_choice(c, dlg_cu_read_assignment);
  const dlg_token *at = c->here.at;
  if (node->kind != IR_BRACES && dlg_cu_assigns(at)) {
    dlg_parse_take(c);
    node = dlg_cu_assign(c, at, node, dlg_cu_read_assignment(c));
  }
  dlg_ir_ascend(c);
  return node;
}

ir_node *dlg_cu_read_expression(ir_compiler *c) {
  ir_node *last = dlg_cu_read_assignment(c);
  if (last->kind == IR_BRACES) dlg_cu_value(c, last);
  if (!dlg_parse_sees(c, ",")) return last;
  if (c->cuda->overloads_comma && last->type->record)
    ir_refuse(c, c->here.at, "a comma in a program that overloads it");
  ir_node *sequence = dlg_ir_sequence(c, last->at, IR_NO_NODES);
  for (; dlg_parse_accept(c, ","); last = dlg_cu_read_assignment(c))
    dlg_ir_append(c, sequence, dlg_cu_value(c, last));
  if (last->kind == IR_BRACES || last->type->kind == IR_ARRAY) last = dlg_cu_value(c, last);
  return dlg_ir_append(c, sequence, last);
}
