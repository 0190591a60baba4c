#include "lang/cuda/tree.h"

cu_node *dlg_cu_add(cu_compiler *c, cu_node *parent, cu_node *kid) {
  if (parent->count >= DLG_COUNT(parent->first_kids)) {
    parent->kids = dlg_lang_grow(&c->unit, parent->kids, parent->count, sizeof kid);
    dlg_cu_check(c);
  }
  parent->kids[parent->count++] = kid;
  parent->syncs |= kid->syncs;
  if (kid->height >= parent->height) parent->height = (uint16_t)(kid->height + 1);
  if (parent->height > CU_MAX_HEIGHT)
    dlg_cu_exceed(c, parent->at, "the depth of operators and statements", CU_MAX_HEIGHT);
  return parent;
}

cu_node *dlg_cu_make(cu_compiler *c, cu_node_kind kind, const dlg_token *at, const cu_type *type,
                     cu_node *first, cu_node *second) {
  dlg_cu_spend(c, 1);
  cu_node *node = dlg_cu_alloc(c, sizeof *node);
  node->kind = kind;
  node->at = at;
  node->type = type;
  node->kids = node->first_kids;
  if (first) dlg_cu_add(c, node, first);
  return second ? dlg_cu_add(c, node, second) : node;
}

cu_node *dlg_cu_childless_copy(cu_compiler *c, const cu_node *node) {
  cu_node *copy = dlg_cu_make(c, node->kind, node->at, NULL, NULL, NULL);
  *copy = *node;
  copy->kids = copy->first_kids;
  copy->count = copy->height = copy->syncs = 0;
  return copy;
}

cu_node *dlg_cu_block(cu_compiler *c, const dlg_token *at) {
  return dlg_cu_make(c, CU_BLOCK, at, NULL, NULL, NULL);
}

cu_node *dlg_cu_integer(cu_compiler *c, const dlg_token *at, const cu_type *type, uint64_t value) {
  cu_node *node = dlg_cu_make(c, CU_INTEGER, at, type->bare, NULL, NULL);
  node->value = dlg_cu_wrapped(type, value);
  return node;
}

cu_node *dlg_cu_truth(cu_compiler *c, const dlg_token *at, bool value) {
  return dlg_cu_integer(c, at, dlg_cu_basic(c, CU_BOOL), value);
}

cu_node *dlg_cu_zero(cu_compiler *c, const dlg_token *at, const cu_type *type) {
  if (dlg_cu_is_aggregate(type)) return dlg_cu_make(c, CU_LIST, at, type->bare, NULL, NULL);
  if (!dlg_cu_is_floating(type)) return dlg_cu_integer(c, at, type, 0);
  cu_node *zero = dlg_cu_make(c, CU_REAL, at, type->bare, NULL, NULL);
  zero->text = "0.0";
  return zero;
}

cu_node *dlg_cu_operation(cu_compiler *c, cu_node_kind kind, const char *op, const cu_type *type,
                          cu_node *first, cu_node *second) {
  cu_node *node = dlg_cu_make(c, kind, first->at, type->bare, first, second);
  node->text = op;
  return node;
}

cu_node *dlg_cu_not(cu_compiler *c, cu_node *condition) {
  return dlg_cu_operation(c, CU_UNARY, "!", condition->type, condition, NULL);
}

cu_node *dlg_cu_store(cu_compiler *c, cu_node *place, cu_node *value) {
  return dlg_cu_operation(c, CU_ASSIGN, "=", place->type, place, value);
}

cu_node *dlg_cu_dereference(cu_compiler *c, cu_node *pointer) {
  if (pointer->kind == CU_ADDRESS && pointer->kids[0]->type == pointer->type->of)
    return pointer->kids[0];
  return dlg_cu_make(c, CU_DEREFERENCE, pointer->at, pointer->type->of, pointer, NULL);
}

cu_node *dlg_cu_field_of(cu_compiler *c, cu_node *object, cu_field *field) {
  unsigned inherited = object->type->qualifiers & (field->is_mutable ? CU_VOLATILE : ~0U);
  const cu_type *type = field->type->kind == CU_REFERENCE
                            ? dlg_cu_pointer(c, field->type->of)
                            : dlg_cu_qualified(c, field->type, inherited);
  cu_node *node = dlg_cu_make(c, CU_MEMBER, object->at, type, object, NULL);
  node->field = field;
  return node;
}

static cu_node *as_block(cu_compiler *c, const dlg_token *at, cu_node *statement) {
  if (statement && statement->kind == CU_BLOCK) return statement;
  return dlg_cu_make(c, CU_BLOCK, at, NULL, statement, NULL);
}

cu_node *dlg_cu_if(cu_compiler *c, cu_node *condition, cu_node *then, cu_node *otherwise) {
  const dlg_token *at = condition->at;
  cu_node *node = dlg_cu_make(c, CU_IF, at, NULL, condition, as_block(c, at, then));
  return dlg_cu_add(c, node, as_block(c, at, otherwise));
}

cu_node *dlg_cu_forever(cu_compiler *c, cu_node *body) {
  cu_node *loop = dlg_cu_make(c, CU_LOOP, body->at, NULL, dlg_cu_truth(c, body->at, true), body);
  return dlg_cu_add(c, loop, dlg_cu_zero(c, body->at, dlg_cu_basic(c, CU_INT)));
}

cu_node *dlg_cu_jump(cu_compiler *c, cu_node_kind kind, const dlg_token *at, const char *label) {
  cu_node *node = dlg_cu_make(c, kind, at, NULL, NULL, NULL);
  node->text = label;
  return node;
}

cu_variable *dlg_cu_new_variable(cu_compiler *c, const dlg_token *at, const char *name,
                                 const cu_type *type, cu_storage storage) {
  cu_variable *variable = dlg_cu_alloc(c, sizeof *variable);
  *variable =
      (cu_variable){.at = at, .name = name, .type = type, .storage = storage, .original = variable};
  return variable;
}

cu_node *dlg_cu_use(cu_compiler *c, const dlg_token *at, cu_variable *variable) {
  const cu_type *type = variable->type;
  if (type->kind == CU_REFERENCE) type = dlg_cu_pointer(c, type->of);
  cu_node *node = dlg_cu_make(c, CU_VARIABLE, at, type, NULL, NULL);
  node->variable = variable;
  return node;
}

cu_node *dlg_cu_declare(cu_compiler *c, cu_variable *variable, cu_node *value) {
  cu_node *node = dlg_cu_make(c, CU_DECLARE, variable->at, NULL, value, NULL);
  node->variable = variable;
  return node;
}

bool dlg_cu_is_lvalue(const cu_node *node) {
  while (node->kind == CU_MEMBER)
    node = node->kids[0];
  return node->kind == CU_VARIABLE || node->kind == CU_DEREFERENCE || node->kind == CU_STRING;
}

bool dlg_cu_is_op(const cu_node *node, cu_node_kind kind, const char *op) {
  return node->kind == kind && strcmp(node->text, op) == 0;
}

bool dlg_cu_are_alike(cu_compiler *c, const cu_node *a, const cu_node *b) {
  dlg_cu_spend(c, 1);
  if (a->kind != b->kind || a->count != b->count || a->value != b->value ||
      (a->text && strcmp(a->text, b->text) != 0))
    return false;
  for (size_t i = 0; i < a->count; i++)
    if (!dlg_cu_are_alike(c, a->kids[i], b->kids[i])) return false;
  return true;
}

bool dlg_cu_is_literal(cu_compiler *c, const cu_node *node) {
  dlg_cu_spend(c, 1);
  if (node->kind == CU_INTEGER || node->kind == CU_REAL) return true;
  bool is_arithmetic =
      node->kind >= CU_CAST && node->kind <= CU_BINARY && dlg_cu_is_floating(node->type);
  if (node->kind != CU_LIST && !is_arithmetic) return false;
  for (size_t i = 0; i < node->count; i++)
    if (!dlg_cu_is_literal(c, node->kids[i])) return false;
  return true;
}

bool dlg_cu_contains(cu_compiler *c, const cu_node *node, cu_node_kind first, cu_node_kind last) {
  dlg_cu_spend(c, 1);
  if (node->kind >= first && node->kind <= last) return true;
  for (size_t i = 0; i < node->count; i++)
    if (dlg_cu_contains(c, node->kids[i], first, last)) return true;
  return false;
}

bool dlg_cu_has_effects(cu_compiler *c, const cu_node *node) {
  return dlg_cu_contains(c, node, CU_ASSIGN, CU_POSTFIX) ||
         dlg_cu_contains(c, node, CU_CALL, CU_CALL);
}
