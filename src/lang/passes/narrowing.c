/* NVIDIA's assembler lets a 16-bit negation of -32768 give +32768. Its compiler makes such a
 * negation of any arithmetic that amounts to one, once it sees that only 16 bits are kept. So
 * arithmetic is hidden from it on its way into 16 bits.
 *
 *     short a = 0 - b;          short a = (short)opaque(0 - b);
 *     a *= c;                   a = (short)opaque(a * c); */
#include "lang/passes/passes.h"

static bool has_16_bits(const ir_type *type) {
  return dlg_ir_is_integer(type) && dlg_ir_size(type) == 2;
}

/* What was read, or compared, holds no negation of its own. */
static bool may_negate(const ir_node *value) {
  while (value->kind == IR_CAST && !has_16_bits(value->type))
    value = value->source;
  return dlg_ir_is_integer(value->type) && dlg_ir_size(value->type) > 2 &&
         value->kind != IR_INTEGER && !dlg_ir_is_lvalue(value);
}

static ir_node *hidden(ir_compiler *c, ir_node *value) {
  return dlg_ir_built_in(c, value->at, IR_FN_OPAQUE, value->type, IR_NODES(value));
}

/* Adding a constant to what was read is no negation, so counters stay as they are. */
static bool may_update_to_negation(const ir_node *node) {
  const ir_node *value = node->store.value;
  if (node->store.op == IR_ADD) return value && may_negate(value);
  return node->store.op == IR_SUBTRACT || node->store.op == IR_MULTIPLY ||
         node->store.op == IR_BIT_XOR || node->store.op == IR_DIVIDE;
}

static ir_node *spelled_out(ir_compiler *c, const ir_node *node) {
  ir_node *steps = dlg_ir_sequence(c, node->at, IR_NO_NODES);
  ir_node *value = node->store.value ? node->store.value : dlg_ir_number(c, node->at, IR_INT, 1);
  if (value->has_effects) value = dlg_ir_hold(c, steps, value);
  ir_node *place = dlg_ir_steady(c, steps, node->store.place);
  ir_node *before = node->kind == IR_POSTFIX ? dlg_ir_hold(c, steps, place) : place;
  ir_node *result = dlg_ir_binary(c, node->store.op, dlg_ir_cast(c, before, value->type), value);
  ir_node *store = dlg_ir_store(c, place, dlg_ir_cast(c, hidden(c, result), place->type));
  if (node->kind != IR_POSTFIX) return dlg_ir_conclude(c, steps, store);
  return dlg_ir_append_all(c, steps, IR_NODES(store, before));
}

static ir_node *guarded(ir_compiler *c, ir_node *node) {
  if (!node->type || !has_16_bits(node->type)) return node;
  if (ir_is_store(node) && may_update_to_negation(node)) return spelled_out(c, node);
  if (node->kind == IR_CAST && dlg_ir_is_integer(node->source->type) &&
      !ir_is_built_in(node->source, IR_FN_OPAQUE) && may_negate(node->source))
    node->source = hidden(c, node->source);
  return node;
}

static void run(ir_compiler *c, ir_routine *routine) {
  dlg_pass_replace(c, routine, guarded);
}

const ir_pass dlg_pass_narrowing = {"narrowing", run};
