/* The rules of the tree. A pass or a parser that breaks one is caught here, in the tests and under
 * --dump-after, before some compiler makes a wrong program of it. */
#include "lang/ir/tree.h"

typedef struct verifier {
  ir_compiler *c;
  const char *after;
  const ir_function *f;
  size_t loops, switches;
  ir_list gotos;
  const void *labels; /* the key under which those of this walk are noted */
} verifier;

static void require(const verifier *v, bool holds, const ir_node *node, const char *rule) {
  if (holds) return;
  dlg_lang_error(&v->c->unit, node->at,
                 "a fault in dlgpu: after '%s', the tree of '%s' breaks the rule that %s", v->after,
                 v->f->name, rule);
  dlg_ir_check(v->c);
}

/* Qualifiers of the object itself do not count, and a reference is a pointer. */
static bool are_same(const ir_type *a, const ir_type *b) {
  if (dlg_ir_is_pointer(a) && dlg_ir_is_pointer(b)) return a->of == b->of;
  return a->bare == b->bare;
}

static bool is_bool(const ir_node *node) {
  return node->type && node->type->kind == IR_BOOL;
}

static bool is_scalar(const ir_type *type) {
  return dlg_ir_is_arithmetic(type) || type->kind == IR_POINTER || type->kind == IR_NULLPTR;
}

/* ---- Expressions ---- */

static void verify_binary(const verifier *v, const ir_node *node) {
  const ir_type *left = node->binary.left->type;
  const ir_type *right = node->binary.right->type;
  ir_operator op = node->binary.op;
  bool takes_any_integer =
      ir_is_shift(op) || (left->kind == IR_POINTER && right->kind != IR_POINTER);
  require(v,
          is_scalar(left) && (takes_any_integer ? dlg_ir_is_integer(right) : are_same(left, right)),
          node, "an operator's operands are scalars of one type");
  if (dlg_ir_operators[op].compares || node->kind == IR_LOGICAL)
    require(v, is_bool(node), node, "a test is a bool");
  else if (right->kind != IR_POINTER)
    require(v, are_same(node->type, left) && dlg_ir_size(left) >= 4, node,
            "arithmetic is done in its promoted type");
}

static void verify_store(const verifier *v, const ir_node *node) {
  require(v, dlg_ir_is_lvalue(node->store.place), node, "a store is to an lvalue");
  if (ir_is_plain_store(node))
    require(v, are_same(node->store.place->type, node->store.value->type), node,
            "what is stored has the type of its place");
}

static void verify_call(const verifier *v, const ir_node *node) {
  const ir_function *callee = node->call.function;
  require(v, callee->body, node, "what is called has a body");
  require(v, callee->params.count == node->call.args.count, node,
          "a call has an argument for each parameter");
  for (size_t i = 0; i < callee->params.count; i++)
    require(v,
            are_same(((const ir_variable *)callee->params.items[i])->type,
                     node->call.args.items[i]->type),
            node, "an argument has the type of its parameter");
}

static void verify_aggregate(const verifier *v, const ir_node *node) {
  const ir_record *record = node->type->record;
  size_t room = record ? dlg_min(record->fields.count, record->is_union ? 1 : SIZE_MAX)
                       : (size_t)node->type->length;
  require(v, dlg_ir_is_aggregate(node->type) && node->elements.count <= room, node,
          "a list fits its type");
  for (size_t i = 0; i < node->elements.count; i++) {
    const ir_type *type =
        record ? ((const ir_field *)record->fields.items[i])->type : node->type->of;
    require(v, are_same(type, node->elements.items[i]->type), node,
            "an element has the type of its place");
  }
}

static void verify_expression(const verifier *v, const ir_node *node) {
  switch (node->kind) {
  case IR_MEMBER:
    require(v, node->member.object->type->record == node->member.field->owner, node,
            "a member belongs to its object");
    break;
  case IR_DEREFERENCE:
    require(v, node->pointer->type->kind == IR_POINTER, node, "only a pointer is followed");
    break;
  case IR_ADDRESS:
  case IR_DECAY:
    require(v, dlg_ir_is_lvalue(node->place), node, "only an lvalue has an address");
    break;
  case IR_UNARY:
    require(v, (node->unary.op == IR_NOT) == is_bool(node->unary.operand), node,
            "only ! takes a bool, and it takes nothing else");
    break;
  case IR_BINARY:
  case IR_LOGICAL: verify_binary(v, node); break;
  case IR_ASSIGN:
  case IR_POSTFIX: verify_store(v, node); break;
  case IR_CHOICE:
    require(v,
            is_bool(node->choice.condition) && are_same(node->type, node->choice.yes->type) &&
                are_same(node->type, node->choice.no->type),
            node, "a choice is by a bool, between values of its type");
    break;
  case IR_SEQUENCE:
    require(v, node->sequence.count && are_same(node->type, ir_last(node->sequence)->type), node,
            "a sequence has the type of its last step");
    break;
  case IR_CALL: verify_call(v, node); break;
  case IR_AGGREGATE: verify_aggregate(v, node); break;
  default: require(v, node->kind < IR_BRACES, node, "a parser's own nodes end in it");
  }
}

/* ---- Statements ---- */

static void verify_statement(verifier *v, const ir_node *node) {
  switch (node->kind) {
  case IR_DECLARE:
    require(v,
            !node->declare.value ||
                are_same(node->declare.variable->type, node->declare.value->type),
            node, "a variable's value has its type");
    break;
  case IR_IF:
    require(v,
            is_bool(node->branch.condition) && node->branch.then->kind == IR_BLOCK &&
                node->branch.otherwise->kind == IR_BLOCK,
            node, "an if has a bool and two blocks");
    break;
  case IR_LOOP:
    require(v,
            is_bool(node->loop.condition) && node->loop.body->kind == IR_BLOCK &&
                node->loop.step->type,
            node, "a loop has a bool, a block and a step");
    break;
  case IR_CASE:
    require(v, v->switches && (!node->case_value || node->case_value->kind == IR_INTEGER), node,
            "a case is a constant in a switch");
    break;
  case IR_BREAK: require(v, v->loops || v->switches, node, "a break has something to leave"); break;
  case IR_CONTINUE: require(v, v->loops, node, "a continue is in a loop"); break;
  case IR_LABEL: *dlg_ir_slot(v->c, v->labels, node->mark.label, 0) = v; break;
  case IR_GOTO: dlg_ir_push(v->c, &v->gotos, node); break;
  case IR_RETURN:
    require(v,
            node->jump.value ? are_same(v->f->result, node->jump.value->type)
                             : v->f->result->kind == IR_VOID,
            node, "what is returned has the type of the result");
    break;
  default: break;
  }
}

static void verify(verifier *v, const ir_node *node) {
  require(v, (node->kind < IR_BLOCK) == (node->type != NULL), node, "only expressions have types");
  v->loops += node->kind == IR_LOOP;
  v->switches += node->kind == IR_SWITCH;
  IR_FOR_CHILDREN (child, node) {
    require(v, (*child)->type || !node->type || node->kind == IR_EMBEDDED, node,
            "an operand is an expression");
    require(v, (*child)->kind != IR_DECLARE || node->kind == IR_BLOCK, node,
            "a declaration stands in a block");
    verify(v, *child);
  }
  v->loops -= node->kind == IR_LOOP;
  v->switches -= node->kind == IR_SWITCH;
  if (node->type)
    verify_expression(v, node);
  else
    verify_statement(v, node);
}

void dlg_ir_verify(ir_compiler *c, const ir_routine *routine, const char *after) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    verifier v = {.c = c, .after = after, .f = routine->functions.items[i]};
    v.labels = dlg_ir_new_key(c);
    verify(&v, v.f->body);
    for (size_t k = 0; k < v.gotos.count; k++) {
      const ir_node *jump = v.gotos.items[k];
      require(&v, *dlg_ir_slot(c, v.labels, jump->mark.label, 0), jump, "a goto has its label");
    }
  }
}
