/* What is known of one value across the threads of a block, and how operators carry that on. */
#include "lang/passes/passes.h"

enum { WARP = 32, WARP_BITS = 5 };

ir_variance dlg_facts_variance(ir_facts facts) {
  return facts.low_bits == IR_LOW_IS_LANE ? IR_BY_LANE : facts.variance;
}

ir_facts dlg_facts_blurred(ir_facts facts) {
  return (ir_facts){dlg_facts_variance(facts), IR_LOW_IS_UNKNOWN, facts.observed};
}

ir_facts dlg_facts_either(ir_facts a, ir_facts b) {
  if (a.low_bits && b.low_bits && a.low_bits != b.low_bits) {
    a = dlg_facts_blurred(a);
    b = dlg_facts_blurred(b);
  }
  return (ir_facts){a.variance > b.variance ? a.variance : b.variance,
                    a.low_bits ? a.low_bits : b.low_bits,
                    a.observed > b.observed ? a.observed : b.observed};
}

ir_facts dlg_facts_computed_from(ir_facts a, ir_facts b) {
  return dlg_facts_either(dlg_facts_blurred(a), dlg_facts_blurred(b));
}

static bool holds_an_index(const ir_type *type) {
  return dlg_ir_is_integer(type) && dlg_ir_size(type) >= sizeof(uint32_t);
}

ir_facts dlg_facts_as(const ir_type *type, ir_facts facts) {
  return holds_an_index(type) && facts.low_bits ? facts : dlg_facts_blurred(facts);
}

ir_facts dlg_facts_of_integer(const ir_node *node) {
  bool is_whole_warps = node->integer % WARP == 0 && node->integer <= INT32_MAX;
  return dlg_facts_as(node->type,
                      (ir_facts){.low_bits = is_whole_warps ? IR_LOW_IS_ZERO : IR_LOW_IS_UNKNOWN});
}

/* The result depends only on what lies above the operands' low bits. */
static ir_facts of_high_bits(ir_facts a, ir_facts b, ir_low_bits low_bits) {
  a.low_bits = b.low_bits = low_bits;
  return dlg_facts_either(a, b);
}

/* Whether `thread's index OP right` gives the same for all the lanes of a warp. */
static bool forgets_lane(ir_operator op, const ir_node *right, ir_facts facts) {
  if (op == IR_DIVIDE || op == IR_LESS || op == IR_AT_LEAST)
    return facts.low_bits == IR_LOW_IS_ZERO;
  if (right->kind != IR_INTEGER) return false;
  if (op == IR_AT_MOST || op == IR_GREATER) return right->integer % WARP == WARP - 1;
  if (op == IR_BIT_AND) return right->integer % WARP == 0;
  return op == IR_SHIFT_RIGHT && right->integer >= WARP_BITS;
}

ir_facts dlg_facts_of_operator(const ir_node *node, ir_facts left, ir_facts right) {
  ir_operator op = node->kind == IR_ASSIGN ? node->store.op : node->binary.op;
  bool is_left_zero = left.low_bits == IR_LOW_IS_ZERO;
  bool is_right_zero = right.low_bits == IR_LOW_IS_ZERO;
  ir_facts result = dlg_facts_computed_from(left, right);
  if (op == IR_ADD && (is_left_zero || is_right_zero))
    result = of_high_bits(left, right, is_left_zero ? right.low_bits : left.low_bits);
  else if (op == IR_MULTIPLY && (is_left_zero || is_right_zero) && !dlg_ir_is_signed(node->type))
    result.low_bits = IR_LOW_IS_ZERO;
  else if (left.low_bits == IR_LOW_IS_LANE &&
           forgets_lane(op, ir_last(dlg_ir_children(node)), right))
    result = of_high_bits(left, dlg_facts_blurred(right), IR_LOW_IS_UNKNOWN);
  return dlg_facts_as(node->type, result);
}

ir_facts dlg_facts_of_position(const ir_node *call, ir_facts axis) {
  const ir_facts varying = {IR_BY_LANE, IR_LOW_IS_UNKNOWN, 0};
  const ir_node *given = call->built_in.args.count ? call->built_in.args.items[0] : NULL;
  bool is_constant = given && given->kind == IR_INTEGER;
  bool is_x = is_constant && given->integer == 0;
  switch (call->built_in.which) {
  case IR_FN_GLOBAL_ID: return dlg_facts_computed_from(axis, varying);
  case IR_FN_LOCAL_ID:
    if (!is_constant) return dlg_facts_computed_from(axis, varying);
    return (ir_facts){IR_BY_WARP, is_x ? IR_LOW_IS_LANE : IR_LOW_IS_UNKNOWN, 0};
  case IR_FN_LOCAL_SIZE: return is_x ? (ir_facts){IR_UNIFORM, IR_LOW_IS_ZERO, 0} : axis;
  default: return axis;
  }
}
