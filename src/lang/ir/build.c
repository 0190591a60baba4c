#include "lang/ir/build.h"

/* ---- Any kind ---- */

ir_node *dlg_ir_node(ir_compiler *c, ir_kind kind, const dlg_token *at, const ir_type *type) {
  dlg_ir_spend(c, 1);
  ir_node *node = dlg_ir_alloc(c, sizeof *node);
  node->kind = kind;
  node->at = at;
  node->type = type;
  return node;
}

static void inherit(ir_compiler *c, ir_node *parent, const ir_node *child) {
  parent->syncs |= child->syncs;
  parent->has_effects |= child->has_effects;
  if (child->height >= parent->height) parent->height = (uint16_t)(child->height + 1);
  if (parent->height > IR_MAX_HEIGHT)
    dlg_ir_exceed(c, parent->at, "the depth of operators and statements", IR_MAX_HEIGHT);
}

static bool has_own_effects(const ir_node *node) {
  if (node->kind == IR_BUILT_IN)
    return !ir_has_nature(node, IR_PURE) && !ir_has_nature(node, IR_POSITION);
  return ir_is_store(node) || node->kind == IR_CALL || node->kind == IR_EMBEDDED ||
         node->kind == IR_ASSEMBLY;
}

ir_node *dlg_ir_finish(ir_compiler *c, ir_node *node) {
  node->height = node->syncs = 0;
  node->has_effects = has_own_effects(node);
  IR_FOR_CHILDREN (child, node)
    inherit(c, node, *child);
  return node;
}

ir_node *dlg_ir_append(ir_compiler *c, ir_node *parent, ir_node *child) {
  ir_nodes *list = &parent->many;
  ir_node **items = dlg_lang_grow(&c->unit, list->items, list->count, sizeof child);
  dlg_ir_check(c);
  items[list->count++] = child;
  list->items = items;
  if (parent->kind == IR_SEQUENCE) parent->type = child->type;
  inherit(c, parent, child);
  return parent;
}

ir_node *dlg_ir_append_all(ir_compiler *c, ir_node *parent, ir_nodes children) {
  for (size_t i = 0; i < children.count; i++)
    dlg_ir_append(c, parent, children.items[i]);
  return parent;
}

ir_node *dlg_ir_copy(ir_compiler *c, const ir_node *node) {
  ir_node *copy = dlg_ir_node(c, node->kind, node->at, NULL);
  *copy = *node;
  ir_nodes children = dlg_ir_children(node);
  if (children.items == node->few) return copy;
  copy->many = IR_NO_NODES;
  dlg_ir_append_all(c, copy, children);
  copy->type = node->type;
  return copy;
}

ir_node *dlg_ir_emptied(ir_compiler *c, const ir_node *block) {
  ir_node *copy = dlg_ir_block(c, block->at);
  copy->block.close = block->block.close;
  return copy;
}

/* ---- Values ---- */

ir_node *dlg_ir_integer(ir_compiler *c, const dlg_token *at, const ir_type *type, uint64_t value) {
  ir_node *node = dlg_ir_node(c, IR_INTEGER, at, type->bare);
  node->integer = dlg_ir_wrapped(type, value);
  return node;
}

ir_node *dlg_ir_number(ir_compiler *c, const dlg_token *at, ir_type_kind kind, uint64_t value) {
  return dlg_ir_integer(c, at, dlg_ir_basic(c, kind), value);
}

ir_node *dlg_ir_truth(ir_compiler *c, const dlg_token *at, bool value) {
  return dlg_ir_number(c, at, IR_BOOL, value);
}

ir_node *dlg_ir_real(ir_compiler *c, const dlg_token *at, const ir_type *type, double value) {
  ir_node *node = dlg_ir_node(c, IR_REAL, at, type->bare);
  node->real.value = value;
  return node;
}

ir_node *dlg_ir_zero(ir_compiler *c, const dlg_token *at, const ir_type *type) {
  if (dlg_ir_is_aggregate(type)) return dlg_ir_node(c, IR_AGGREGATE, at, type->bare);
  return dlg_ir_is_floating(type) ? dlg_ir_real(c, at, type, 0) : dlg_ir_integer(c, at, type, 0);
}

ir_node *dlg_ir_string(ir_compiler *c, const dlg_token *at, const char *text) {
  return dlg_ir_bytes(c, at, text, strlen(text));
}

ir_node *dlg_ir_bytes(ir_compiler *c, const dlg_token *at, const char *text, size_t length) {
  const ir_type *letter = dlg_ir_qualified(c, dlg_ir_basic(c, IR_CHAR), IR_CONST);
  ir_node *node = dlg_ir_node(c, IR_STRING, at, dlg_ir_array(c, letter, length + 1));
  node->string = text;
  return node;
}

/* ---- Places ---- */

ir_variable *dlg_ir_new_variable(ir_compiler *c, const dlg_token *at, const char *name,
                                 const ir_type *type, ir_storage storage) {
  ir_variable *variable = dlg_ir_alloc(c, sizeof *variable);
  *variable =
      (ir_variable){.at = at, .name = name, .type = type, .storage = storage, .original = variable};
  return variable;
}

ir_node *dlg_ir_use(ir_compiler *c, const dlg_token *at, ir_variable *variable) {
  const ir_type *type = variable->type;
  if (type->kind == IR_REFERENCE) type = dlg_ir_pointer(c, type->of);
  ir_node *node = dlg_ir_node(c, IR_VARIABLE, at, type);
  node->variable = variable;
  return node;
}

ir_node *dlg_ir_held(ir_compiler *c, const dlg_token *at, const ir_type *type) {
  return dlg_ir_use(c, at, dlg_ir_new_variable(c, at, "held", type->bare, IR_TEMPORARY));
}

ir_node *dlg_ir_member(ir_compiler *c, ir_node *object, ir_field *field) {
  unsigned inherited = object->type->qualifiers & (field->is_mutable ? IR_VOLATILE : ~0U);
  const ir_type *type = field->type->kind == IR_REFERENCE
                            ? dlg_ir_pointer(c, field->type->of)
                            : dlg_ir_qualified(c, field->type, inherited);
  ir_node *node = dlg_ir_node(c, IR_MEMBER, object->at, type);
  node->member.object = object;
  node->member.field = field;
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_dereference(ir_compiler *c, ir_node *pointer) {
  if (pointer->kind == IR_ADDRESS && pointer->place->type == pointer->type->of)
    return pointer->place;
  ir_node *node = dlg_ir_node(c, IR_DEREFERENCE, pointer->at, pointer->type->of);
  node->pointer = pointer;
  return dlg_ir_finish(c, node);
}

static ir_node *pointer_into(ir_compiler *c, ir_kind kind, ir_node *place, const ir_type *to) {
  ir_node *node = dlg_ir_node(c, kind, place->at, dlg_ir_pointer(c, to));
  node->place = place;
  return dlg_ir_finish(c, node);
}

/* `&(a, b)` is `(a, &b)`, and so on for whatever else designates an object. */
static ir_node *address_of_compound(ir_compiler *c, ir_node *node) {
  if (node->kind == IR_MEMBER) {
    ir_node *object = dlg_ir_dereference(c, dlg_ir_address(c, node->member.object));
    return dlg_ir_address(c, dlg_ir_member(c, object, node->member.field));
  }
  if (node->kind == IR_ASSIGN) {
    if (node->store.place->has_effects) ir_refuse(c, node->at, "a reference to this assignment");
    return dlg_ir_sequence(c, node->at, IR_NODES(node, dlg_ir_address(c, node->store.place)));
  }
  ir_node *address = dlg_ir_copy(c, node);
  address->type = dlg_ir_pointer(c, node->type);
  ir_nodes parts = dlg_ir_children(address);
  for (size_t i = node->kind == IR_CHOICE ? 1 : parts.count - 1; i < parts.count; i++)
    parts.items[i] = dlg_ir_convert(c, dlg_ir_address(c, parts.items[i]), address->type);
  return dlg_ir_finish(c, address);
}

ir_node *dlg_ir_address_of_copy(ir_compiler *c, ir_node *value) {
  ir_node *held = dlg_ir_held(c, value->at, value->type);
  return dlg_ir_sequence(c, value->at,
                         IR_NODES(dlg_ir_store(c, held, value), dlg_ir_address(c, held)));
}

ir_node *dlg_ir_address(ir_compiler *c, ir_node *node) {
  if (node->kind == IR_DEREFERENCE)
    return dlg_ir_convert(c, node->pointer, dlg_ir_pointer(c, node->type));
  if (dlg_ir_is_lvalue(node)) return pointer_into(c, IR_ADDRESS, node, node->type);
  if (dlg_ir_designates(node) || node->kind == IR_MEMBER) return address_of_compound(c, node);
  return dlg_ir_address_of_copy(c, node);
}

ir_node *dlg_ir_decay(ir_compiler *c, ir_node *array) {
  const ir_type *element = array->type->of;
  if (!dlg_ir_is_lvalue(array)) array = dlg_ir_dereference(c, dlg_ir_address(c, array));
  return pointer_into(c, IR_DECAY, array, element);
}

ir_node *dlg_ir_subscript(ir_compiler *c, ir_node *pointer, ir_node *index) {
  return dlg_ir_dereference(c, dlg_ir_binary(c, IR_ADD, pointer, index));
}

/* ---- Operations ---- */

ir_node *dlg_ir_cast(ir_compiler *c, ir_node *source, const ir_type *to) {
  ir_node *node = dlg_ir_node(c, IR_CAST, source->at, to->bare);
  node->source = source;
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_convert(ir_compiler *c, ir_node *value, const ir_type *to) {
  if (value->type->bare == to->bare) return value;
  if (value->kind == IR_INTEGER && !dlg_ir_is_floating(to))
    return dlg_ir_integer(c, value->at, to, value->integer);
  if (to->kind == IR_BOOL)
    return dlg_ir_binary(c, IR_UNEQUAL, value, dlg_ir_zero(c, value->at, value->type));
  if (value->type->kind == IR_NULLPTR) return dlg_ir_zero(c, value->at, to);
  return dlg_ir_cast(c, value, to);
}

ir_node *dlg_ir_unary(ir_compiler *c, ir_operator op, ir_node *operand) {
  ir_node *node = dlg_ir_node(c, IR_UNARY, operand->at, operand->type->bare);
  node->unary.operand = operand;
  node->unary.op = op;
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_not(ir_compiler *c, ir_node *condition) {
  return dlg_ir_unary(c, IR_NOT, condition);
}

ir_node *dlg_ir_binary(ir_compiler *c, ir_operator op, ir_node *left, ir_node *right) {
  const ir_type *type = dlg_ir_operators[op].compares     ? dlg_ir_basic(c, IR_BOOL)
                        : right->type->kind == IR_POINTER ? dlg_ir_basic(c, IR_LONG)
                                                          : left->type->bare;
  ir_kind kind = op == IR_AND || op == IR_OR ? IR_LOGICAL : IR_BINARY;
  ir_node *node = dlg_ir_node(c, kind, left->at, type);
  node->binary.left = left;
  node->binary.right = right;
  node->binary.op = op;
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_logical(ir_compiler *c, ir_operator op, ir_node *left, ir_node *right) {
  if (left->kind != IR_INTEGER) return dlg_ir_binary(c, op, left, right);
  return (left->integer != 0) == (op == IR_OR) ? left : right;
}

ir_node *dlg_ir_update(ir_compiler *c, ir_operator op, ir_node *place, ir_node *value) {
  ir_node *node = dlg_ir_node(c, value ? IR_ASSIGN : IR_POSTFIX, place->at, place->type->bare);
  node->store.place = place;
  node->store.value = value;
  node->store.op = op;
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_store(ir_compiler *c, ir_node *place, ir_node *value) {
  return dlg_ir_update(c, IR_SET, place, value);
}

ir_node *dlg_ir_choice(ir_compiler *c, const ir_type *type, ir_node *condition, ir_node *yes,
                       ir_node *no) {
  ir_node *node = dlg_ir_node(c, IR_CHOICE, condition->at, type);
  node->choice.condition = condition;
  node->choice.yes = yes;
  node->choice.no = no;
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_sequence(ir_compiler *c, const dlg_token *at, ir_nodes steps) {
  return dlg_ir_append_all(c, dlg_ir_node(c, IR_SEQUENCE, at, NULL), steps);
}

ir_node *dlg_ir_conclude(ir_compiler *c, ir_node *sequence, ir_node *result) {
  return sequence->sequence.count ? dlg_ir_append(c, sequence, result) : result;
}

ir_node *dlg_ir_hold(ir_compiler *c, ir_node *sequence, ir_node *value) {
  ir_node *held = dlg_ir_held(c, value->at, value->type);
  dlg_ir_append(c, sequence, dlg_ir_store(c, held, value));
  return held;
}

/* A member is reached through its object, since a pointer would forget that it is packed. */
ir_node *dlg_ir_steady(ir_compiler *c, ir_node *sequence, ir_node *place) {
  if (!place->has_effects) return place;
  if (place->kind == IR_MEMBER)
    return dlg_ir_member(c, dlg_ir_steady(c, sequence, place->member.object), place->member.field);
  return dlg_ir_dereference(c, dlg_ir_hold(c, sequence, dlg_ir_address(c, place)));
}

ir_node *dlg_ir_call(ir_compiler *c, const dlg_token *at, ir_function *function,
                     const ir_type *type) {
  ir_node *node = dlg_ir_node(c, IR_CALL, at, type);
  node->call.function = function;
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_built_in(ir_compiler *c, const dlg_token *at, ir_built_in which,
                         const ir_type *type, ir_nodes args) {
  ir_node *node = dlg_ir_node(c, IR_BUILT_IN, at, type->bare);
  node->built_in.which = which;
  return dlg_ir_append_all(c, dlg_ir_finish(c, node), args);
}

ir_node *dlg_ir_action(ir_compiler *c, const dlg_token *at, ir_built_in which, ir_nodes args) {
  return dlg_ir_built_in(c, at, which, dlg_ir_basic(c, IR_VOID), args);
}

ir_node *dlg_ir_failure(ir_compiler *c, const dlg_token *at, const char *what) {
  ir_node *no_file = dlg_ir_decay(c, dlg_ir_string(c, at, ""));
  ir_node *text = dlg_ir_decay(c, dlg_ir_string(c, at, what));
  return dlg_ir_action(
      c, at, IR_FN_FAIL,
      IR_NODES(no_file, dlg_ir_number(c, at, IR_INT, 0), text, dlg_ir_truth(c, at, false)));
}

/* ---- Statements ---- */

ir_node *dlg_ir_block(ir_compiler *c, const dlg_token *at) {
  return dlg_ir_node(c, IR_BLOCK, at, NULL);
}

ir_node *dlg_ir_block_of(ir_compiler *c, const dlg_token *at, ir_nodes statements) {
  return dlg_ir_append_all(c, dlg_ir_block(c, at), statements);
}

ir_node *dlg_ir_declare(ir_compiler *c, ir_variable *variable, ir_node *value) {
  ir_node *node = dlg_ir_node(c, IR_DECLARE, variable->at, NULL);
  node->declare.value = value;
  node->declare.variable = variable;
  return dlg_ir_finish(c, node);
}

/* An array cannot be assigned, so a list is copied from a variable that it initialises. */
ir_node *dlg_ir_initialization(ir_compiler *c, const ir_node *declaration) {
  const dlg_token *at = declaration->at;
  ir_node *place = dlg_ir_use(c, at, declaration->declare.variable);
  ir_node *value = declaration->declare.value;
  if (value->kind != IR_AGGREGATE) return dlg_ir_store(c, place, value);
  ir_variable *initial = dlg_ir_new_variable(c, at, "initial", place->type, IR_AUTOMATIC);
  const ir_type *bytes = dlg_ir_pointer(c, dlg_ir_basic(c, IR_VOID));
  ir_node *to = dlg_ir_cast(c, dlg_ir_address(c, place), bytes);
  ir_node *from = dlg_ir_cast(c, dlg_ir_address(c, dlg_ir_use(c, at, initial)), bytes);
  ir_node *size = dlg_ir_number(c, at, IR_UINT, dlg_ir_size(place->type));
  ir_node *copy = dlg_ir_action(c, at, IR_FN_COPY_PRIVATE, IR_NODES(to, from, size));
  return dlg_ir_block_of(c, at, IR_NODES(dlg_ir_declare(c, initial, value), copy));
}

void dlg_ir_store_each(ir_compiler *c, ir_node *into, ir_node *place, ir_node *value,
                       bool is_zeroed) {
  if (value->kind != IR_AGGREGATE) {
    dlg_ir_append(c, into, dlg_ir_store(c, place, value));
    return;
  }
  const ir_record *record = value->type->record;
  ir_nodes given = value->elements;
  size_t count = record ? dlg_min(record->fields.count, record->is_union ? 1 : SIZE_MAX)
                        : (size_t)value->type->length;
  /* One null pointer is enough for the passes to see that there are some. */
  if (is_zeroed && !record) count = dlg_min(count, given.count + 1);
  for (size_t i = 0; i < count; i++) {
    ir_node *part = record ? dlg_ir_member(c, place, record->fields.items[i])
                           : dlg_ir_subscript(c, dlg_ir_decay(c, place),
                                              dlg_ir_number(c, place->at, IR_INT, i));
    if (i < given.count)
      dlg_ir_store_each(c, into, part, given.items[i], is_zeroed);
    else if (!is_zeroed || dlg_ir_has_pointers(part->type))
      dlg_ir_store_each(c, into, part, dlg_ir_zero(c, value->at, part->type), is_zeroed);
  }
}

static ir_node *as_block(ir_compiler *c, const dlg_token *at, ir_node *statement) {
  if (!statement) return dlg_ir_block(c, at);
  return statement->kind == IR_BLOCK ? statement : dlg_ir_block_of(c, at, IR_NODES(statement));
}

ir_node *dlg_ir_if(ir_compiler *c, ir_node *condition, ir_node *then, ir_node *otherwise) {
  ir_node *node = dlg_ir_node(c, IR_IF, condition->at, NULL);
  node->branch.condition = condition;
  node->branch.then = as_block(c, condition->at, then);
  node->branch.otherwise = as_block(c, condition->at, otherwise);
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_loop(ir_compiler *c, const dlg_token *at, ir_node *condition, ir_node *body,
                     ir_node *step) {
  ir_node *node = dlg_ir_node(c, IR_LOOP, at, NULL);
  node->loop.condition = condition;
  node->loop.body = as_block(c, at, body);
  node->loop.step = step ? step : dlg_ir_number(c, at, IR_INT, 0);
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_forever(ir_compiler *c, ir_node *body) {
  return dlg_ir_loop(c, body->at, dlg_ir_truth(c, body->at, true), body, NULL);
}

ir_node *dlg_ir_break_if(ir_compiler *c, ir_node *condition) {
  return dlg_ir_if(c, condition, dlg_ir_node(c, IR_BREAK, condition->at, NULL), NULL);
}

ir_node *dlg_ir_switch(ir_compiler *c, const dlg_token *at, ir_node *value, ir_node *body) {
  ir_node *node = dlg_ir_node(c, IR_SWITCH, at, NULL);
  node->selection.value = value;
  node->selection.body = body;
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_case(ir_compiler *c, const dlg_token *at, ir_node *value) {
  ir_node *node = dlg_ir_node(c, IR_CASE, at, NULL);
  node->case_value = value;
  return dlg_ir_finish(c, node);
}

ir_node *dlg_ir_return(ir_compiler *c, const dlg_token *at, ir_node *value) {
  ir_node *node = dlg_ir_node(c, IR_RETURN, at, NULL);
  node->jump.value = value;
  return dlg_ir_finish(c, node);
}

ir_label *dlg_ir_new_label(ir_compiler *c, const char *name) {
  ir_label *label = dlg_ir_alloc(c, sizeof *label);
  label->name = name;
  return label;
}

ir_node *dlg_ir_mark(ir_compiler *c, ir_kind kind, const dlg_token *at, const ir_label *label) {
  ir_node *node = dlg_ir_node(c, kind, at, NULL);
  node->mark.label = label;
  return node;
}
