/* The grammar of expressions. */
#include "lang/opencl/parser.h"

#include "lang/pp/constant.h"

/* A longer chain of operators is cut by a temporary, so that the tree stays low. */
enum { LONGEST_CHAIN = 128 };

static ir_node *read_unary(ir_compiler *c);

static ir_node *read_enclosed(ir_compiler *c, const char *close) {
  ir_node *node = dlg_cl_read_expression(c);
  dlg_parse_expect(c, close);
  return node;
}

ir_nodes dlg_cl_read_arguments(ir_compiler *c) {
  ir_list args = {0};
  dlg_parse_expect(c, "(");
  for (bool has_more = !dlg_parse_sees(c, ")"); has_more; has_more = dlg_parse_accept(c, ","))
    dlg_ir_push(c, &args, dlg_cl_value(c, dlg_cl_read_assignment(c)));
  dlg_parse_expect(c, ")");
  return (ir_nodes){(ir_node **)args.items, args.count};
}

/* ---- Primary expressions ---- */

/* A character is an int here, and nothing is longer than a long. */
static ir_node *read_literal(ir_compiler *c) {
  ir_node *node = dlg_parse_literal(c);
  const dlg_spelling *spelled = node->at->symbol;
  if (node->kind == IR_REAL && dlg_lower(spelled->text[spelled->length - 1]) == 'h')
    return dlg_cl_to_half(c, node, CL_TO_EVEN);
  ir_type_kind kind = node->type->kind;
  if (kind == IR_CHAR) kind = IR_INT;
  if (kind == IR_LLONG || kind == IR_ULLONG) kind -= IR_LLONG - IR_LONG;
  if (kind == IR_DOUBLE && c->opencl->options.single_constants && !c->opencl->floor) {
    kind = IR_FLOAT;
    node->real.value = dlg_parse_real(c, node->real.digits, kind);
  }
  if (node->kind != IR_STRING) node->type = dlg_ir_basic(c, kind);
  return node;
}

ir_node *dlg_cl_member(ir_compiler *c, ir_node *object, const dlg_token *name) {
  if (cl_lanes(object->type)) return dlg_cl_swizzle(c, object, name);
  for (;;) {
    const ir_record *record =
        object->type->kind == IR_RECORD ? dlg_cl_complete(c, name, object->type)->record : NULL;
    ir_field *field = record ? dlg_cl_find_field(c, record, name->symbol) : NULL;
    if (!field)
      ir_error(c, name, "there is no field or component called '%s' here", name->symbol->text);
    object = dlg_ir_member(c, object, field);
    if (field->name) return object;
  }
}

/* "__builtin_offsetof" "(" type "," name ("." name | "[" constant "]")* ")" */
static ir_node *read_offset(ir_compiler *c, const dlg_token *at) {
  dlg_parse_expect(c, "(");
  const ir_type *type = dlg_cl_read_type(c, NULL);
  uint64_t offset = 0;
  for (const dlg_token *way = dlg_parse_expect(c, ","); !dlg_is(way, ")");
       way = dlg_parse_take(c)) {
    if (dlg_is(way, "[") && type->kind == IR_ARRAY) {
      offset += dlg_cl_read_constant(c)->integer * dlg_ir_size(type = type->of);
      dlg_parse_expect(c, "]");
      continue;
    }
    const ir_node *part =
        dlg_cl_member(c, dlg_ir_held(c, at, type), dlg_parse_expect_identifier(c));
    for (type = part->type; part->kind == IR_MEMBER; part = part->member.object)
      offset += part->member.field->offset;
  }
  return dlg_ir_number(c, at, IR_ULONG, offset);
}

/* "__builtin_astype" "(" assignment "," type ")" */
static ir_node *read_same_bits(ir_compiler *c) {
  dlg_parse_expect(c, "(");
  ir_node *value = dlg_cl_value(c, dlg_cl_read_assignment(c));
  dlg_parse_expect(c, ",");
  const ir_type *type = dlg_cl_read_type(c, NULL);
  dlg_parse_expect(c, ")");
  return dlg_cl_same_bits(c, value, type->bare);
}

static ir_node *read_undeclared(ir_compiler *c, const dlg_token *name) {
  if (dlg_is(name, "__builtin_offsetof")) return read_offset(c, name);
  if (dlg_is(name, "__builtin_astype")) return read_same_bits(c);
  if (dlg_parse_sees(c, "(")) return dlg_cl_read_call(c, name, NULL);
  if (c->here.function && dlg_is_listed(name->symbol->text, "__func__ __FUNCTION__"))
    return dlg_ir_string(c, name, c->here.function->name);
  ir_node *constant = dlg_cl_half_constant(c, name);
  if (!constant) dlg_cl_undeclared(c, name);
  return constant;
}

static ir_node *read_named(ir_compiler *c, const dlg_token *name) {
  const cl_binding *binding = dlg_cl_find(c, name);
  if (!binding) return read_undeclared(c, name);
  if (binding->role == CL_ENUMERATOR)
    return dlg_ir_integer(c, name, binding->value->type, binding->value->integer);
  if (binding->role == CL_TYPEDEF) ir_error(c, name, "'%s' is not a value", name->symbol->text);
  if (binding->role == CL_FUNCTIONS) {
    if (!dlg_parse_sees(c, "(")) ir_refuse(c, name, "a pointer to a function");
    return dlg_cl_read_call(c, name, binding->functions);
  }
  ir_node *use = dlg_ir_use(c, name, binding->variable);
  if (use->variable->storage == IR_CONSTANT && !use->variable->initial)
    dlg_ir_push(c, &c->opencl->early_uses, use);
  return use;
}

/* primary: literal | name arguments? | "(" expression ")" | "(" block ")" */
static ir_node *read_primary(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  if (dlg_is_identifier(at)) return read_named(c, dlg_parse_take(c));
  if (at->kind == DLG_TOKEN_NUMBER || at->kind == DLG_TOKEN_CHAR || at->kind == DLG_TOKEN_STRING)
    return read_literal(c);
  if (cl_word_of(at) == CL_WORD_TRUTH)
    return dlg_ir_truth(c, at, dlg_is(dlg_parse_take(c), "true"));
  if (dlg_parse_sees(c, "^")) ir_refuse(c, at, "a block (OpenCL 2)");
  if (!dlg_parse_accept(c, "(")) dlg_parse_unexpected(c, "an expression");
  /* `(min)(a, b)` keeps a macro away. */
  if (dlg_is_identifier(at + 1) && dlg_is(at + 2, ")") && dlg_is(at + 3, "(")) {
    c->here.at = at + 3;
    return read_named(c, at + 1);
  }
  ir_node *node = dlg_parse_sees(c, "{") ? dlg_cl_read_embedded(c) : dlg_cl_read_expression(c);
  dlg_parse_expect(c, ")");
  return node;
}

static ir_node *pointed_to(ir_compiler *c, const dlg_token *arrow, ir_node *pointer) {
  pointer = dlg_cl_value(c, pointer);
  if (pointer->type->kind != IR_POINTER) ir_error(c, arrow, "-> needs a pointer");
  return dlg_ir_dereference(c, pointer);
}

/* postfix: "[" expression "]" | ("." | "->") name | "++" | "--" */
static ir_node *read_postfix(ir_compiler *c, ir_node *node) {
  for (const dlg_token *at; (at = c->here.at)->kind == DLG_TOKEN_PUNCT;) {
    if (dlg_parse_accept(c, "["))
      node = dlg_cl_index(c, node, read_enclosed(c, "]"));
    else if (dlg_parse_accept(c, "."))
      node = dlg_cl_member(c, node, dlg_parse_expect_identifier(c));
    else if (dlg_parse_accept(c, "->"))
      node = dlg_cl_member(c, pointed_to(c, at, node), dlg_parse_expect_identifier(c));
    else if (dlg_parse_accept(c, "++") || dlg_parse_accept(c, "--"))
      node = dlg_cl_increment(c, at, node, true);
    else
      break;
  }
  return node;
}

/* ---- Casts and unary operators ---- */

static bool sees_bracketed_type(ir_compiler *c) {
  const dlg_token *first = c->here.at + 1;
  return dlg_parse_sees(c, "(") && !dlg_is(first, "__extension__") && dlg_cl_starts_type(c, first);
}

static const ir_type *read_bracketed_type(ir_compiler *c, size_t *alignment) {
  dlg_parse_take(c);
  const ir_type *type = dlg_cl_read_type(c, alignment);
  dlg_parse_expect(c, ")");
  return type;
}

static ir_node *read_operand(ir_compiler *c) {
  dlg_ir_descend(c);
  ir_node *operand = read_unary(c);
  dlg_ir_ascend(c);
  return operand;
}

/* cast: "(" type ")" (unary | initializer postfix* | arguments postfix*) */
static ir_node *read_cast(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  const ir_type *type = read_bracketed_type(c, NULL);
  if (dlg_parse_sees(c, "{")) return read_postfix(c, dlg_cl_read_compound_literal(c, type));
  if (cl_lanes(type) && dlg_parse_sees(c, "(") && !sees_bracketed_type(c) &&
      !dlg_is(c->here.at + 1, "{"))
    return read_postfix(c, dlg_cl_vector_of(c, at, type->bare, dlg_cl_read_arguments(c), false));
  return dlg_cl_cast(c, read_operand(c), type);
}

static size_t alignment_of(const ir_node *node) {
  if (node->kind == IR_MEMBER) return node->member.field->alignment;
  return dlg_max(dlg_ir_alignment(node->type),
                 node->kind == IR_VARIABLE ? node->variable->alignment : 0);
}

/* measure: ("sizeof" | "_Alignof" | "vec_step") ("(" type ")" | unary) */
static ir_node *read_measure(ir_compiler *c) {
  const dlg_token *keyword = dlg_parse_take(c);
  bool is_type = sees_bracketed_type(c) && !dlg_is(dlg_cl_after(c, c->here.at), "{");
  const ir_node *operand = is_type ? NULL : read_operand(c);
  size_t alignment = operand ? alignment_of(operand) : 0;
  const ir_type *type =
      operand ? dlg_cl_complete(c, keyword, operand->type) : read_bracketed_type(c, &alignment);
  const ir_record *record = dlg_ir_element(type)->record;
  if (record && !record->fields.count) ir_refuse(c, keyword, "the size of an empty struct");
  if (cl_word_of(keyword) == CL_WORD_VEC_STEP)
    return dlg_ir_number(c, keyword, IR_INT, cl_lanes(type) ? type->record->fields.count : 1);
  return dlg_ir_number(c, keyword, IR_ULONG,
                       cl_word_of(keyword) == CL_WORD_SIZEOF ? dlg_ir_size(type) : alignment);
}

static bool is_prefix(const dlg_token *token) {
  const char *text = token->symbol->text;
  return token->kind == DLG_TOKEN_PUNCT &&
         (text[1] ? dlg_is(token, "++") || dlg_is(token, "--") : dlg_is_one_of(*text, "+-!~*&"));
}

/* unary: measure | cast | operator unary | primary postfix* */
static ir_node *read_unary(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  if (dlg_parse_accept(c, "__extension__")) return read_operand(c);
  if (cl_word_of(at) >= CL_WORD_SIZEOF && cl_word_of(at) <= CL_WORD_VEC_STEP)
    return read_measure(c);
  if (sees_bracketed_type(c)) return read_cast(c);
  if (!is_prefix(at)) return read_postfix(c, read_primary(c));
  dlg_parse_take(c);
  ir_node *operand = read_operand(c);
  return at->symbol->text[1] ? dlg_cl_increment(c, at, operand, false)
                             : dlg_cl_unary(c, at, operand);
}

/* ---- Binary operators, down to the comma ---- */

static ir_node *read_binary(ir_compiler *c, int loosest) {
  ir_node *left = read_unary(c);
  ir_node *steps = NULL;
  size_t length = 0;
  for (int level; (level = dlg_precedence(c->here.at)) >= loosest;) {
    const dlg_token *at = dlg_parse_take(c);
    if (++length % LONGEST_CHAIN == 0 && left->height && !c->opencl->is_in_constant) {
      if (!steps) steps = dlg_ir_sequence(c, left->at, IR_NO_NODES);
      left = dlg_ir_hold(c, steps, left);
    }
    dlg_ir_descend(c);
    ir_node *right = read_binary(c, level + 1);
    dlg_ir_ascend(c);
    left = dlg_cl_binary(c, at, dlg_ir_binary_operator(at->symbol->text), left, right);
  }
  return steps ? dlg_ir_append(c, steps, left) : left;
}

static ir_node *read_conditional(ir_compiler *c);

/* `a ?: b` works `a` out once. */
static ir_node *read_alternative(ir_compiler *c, ir_node *first) {
  ir_node *steps = dlg_ir_sequence(c, first->at, IR_NO_NODES);
  first = dlg_cl_value(c, first);
  if (first->kind != IR_INTEGER) first = dlg_ir_hold(c, steps, first);
  return dlg_ir_conclude(c, steps, dlg_cl_choose(c, first, first, read_conditional(c)));
}

/* conditional: binary ("?" expression? ":" conditional)? */
static ir_node *read_conditional(ir_compiler *c) {
  dlg_ir_descend(c);
  ir_node *node = read_binary(c, 1);
  if (dlg_parse_accept(c, "?")) {
    ir_node *yes = dlg_parse_accept(c, ":") ? NULL : read_enclosed(c, ":");
    node = yes ? dlg_cl_choose(c, node, yes, read_conditional(c)) : read_alternative(c, node);
  }
  dlg_ir_ascend(c);
  return node;
}

ir_node *dlg_cl_read_constant(ir_compiler *c) {
  ir_node *node = dlg_parse_fold_whole(c, dlg_cl_value(c, read_conditional(c)));
  if (node->kind != IR_INTEGER || !dlg_ir_is_integer(node->type))
    ir_error(c, node->at, "this must be a constant integer");
  return node;
}

static bool is_assignment(const dlg_token *token) {
  return token->kind == DLG_TOKEN_PUNCT && token->symbol->text[token->symbol->length - 1] == '=' &&
         !dlg_precedence(token);
}

/* assignment: conditional (assignment-operator assignment)? */
ir_node *dlg_cl_read_assignment(ir_compiler *c) {
  ir_node *node = read_conditional(c);
  if (!is_assignment(c->here.at)) return node;
  const dlg_token *at = dlg_parse_take(c);
  dlg_ir_descend(c);
  ir_node *value = dlg_cl_read_assignment(c);
  dlg_ir_ascend(c);
  return dlg_cl_assign(c, at, dlg_ir_binary_operator(at->symbol->text), node, value);
}

ir_node *dlg_cl_read_expression(ir_compiler *c) {
  ir_node *first = dlg_cl_read_assignment(c);
  if (!dlg_parse_sees(c, ",")) return first;
  ir_node *steps = dlg_ir_sequence(c, first->at, IR_NODES(dlg_cl_value(c, first)));
  while (dlg_parse_accept(c, ","))
    dlg_ir_append(c, steps, dlg_cl_value(c, dlg_cl_read_assignment(c)));
  return steps;
}
