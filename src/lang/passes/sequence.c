/* C++17 works out a shift, a subscript and a list in braces from the left, and an assignment from
 * the right. GPUs' compilers take a call's arguments from the left too. C promises none of that, so
 * where one operand may change what another sees, the earlier ones are held first.
 *
 *     out[next(&i)] = next(&i);          held = next(&i), out[next(&i)] = held; */
#include "lang/passes/loops.h"

typedef struct sequencer {
  ir_compiler *c;
  ir_function *f;
} sequencer;

static bool writes_by_itself(const ir_node *node) {
  if (node->kind == IR_CALL) return !node->call.function->is_plain;
  return ir_is_store(node) || ir_has_nature(node, IR_ATOMIC) || ir_has_nature(node, IR_PRINTS) ||
         ir_is_built_in(node, IR_FN_MODF) || ir_is_built_in(node, IR_FN_FREXP);
}

static bool is_fixed(const ir_node *node) {
  if (node->kind == IR_ADDRESS || node->kind == IR_DECAY)
    return !dlg_ir_children(node->place).count;
  return node->kind == IR_INTEGER || node->kind == IR_REAL || node->kind == IR_AGGREGATE ||
         dlg_ir_string_behind(node);
}

static ir_node *held(sequencer *s, ir_node *steps, ir_node *value) {
  if (is_fixed(value)) return value;
  ir_node *copy = dlg_pass_temporary(s->c, s->f, value->at, "held", value->type);
  dlg_ir_append(s->c, steps, dlg_ir_store(s->c, copy, value));
  return copy;
}

static ir_node *in_order(sequencer *s, ir_node *node) {
  ir_node *steps = dlg_ir_sequence(s->c, node->at, IR_NO_NODES);
  ir_nodes operands = dlg_ir_children(node);
  bool is_binary =
      node->kind == IR_BINARY && (ir_is_shift(node->binary.op) || node->type->kind == IR_POINTER);
  if (node->kind == IR_ASSIGN &&
      !(ir_is_plain_store(node) && ir_variable_behind(node->store.place)))
    node->store.value = held(s, steps, node->store.value);
  for (size_t i = 0; i + 1 < operands.count; i++)
    if (is_binary || node->kind == IR_CALL || node->kind == IR_BUILT_IN)
      operands.items[i] = held(s, steps, operands.items[i]);
  return dlg_ir_conclude(s->c, steps, node);
}

/* Returns whether it writes. */
static bool visit(sequencer *s, ir_node **node) {
  dlg_ir_spend(s->c, 1);
  bool operand_writes = false, writes = writes_by_itself(*node);
  IR_FOR_CHILDREN (child, *node)
    operand_writes |= visit(s, child);
  if (operand_writes && (*node)->type) *node = in_order(s, *node);
  return writes || operand_writes;
}

static void run(ir_compiler *c, ir_routine *routine) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    sequencer s = {c, routine->functions.items[i]};
    visit(&s, &s.f->body);
  }
}

const ir_pass dlg_pass_sequence = {"sequence", run};
