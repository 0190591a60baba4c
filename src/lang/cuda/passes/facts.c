/* What is known of one value across the threads of a block, and how operators carry that on. */
#include "lang/cuda/passes/passes.h"

enum { WARP = 32, WARP_BITS = 5 };

cu_variance dlg_cu_variance_of(cu_facts facts) {
  return facts.low_bits == CU_LOW_IS_LANE ? CU_BY_LANE : facts.variance;
}

cu_facts dlg_cu_blurred(cu_facts facts) {
  return (cu_facts){dlg_cu_variance_of(facts), CU_LOW_IS_UNKNOWN, facts.observed};
}

cu_facts dlg_cu_either(cu_facts a, cu_facts b) {
  if (a.low_bits && b.low_bits && a.low_bits != b.low_bits) {
    a = dlg_cu_blurred(a);
    b = dlg_cu_blurred(b);
  }
  return (cu_facts){a.variance > b.variance ? a.variance : b.variance,
                    a.low_bits ? a.low_bits : b.low_bits,
                    a.observed > b.observed ? a.observed : b.observed};
}

cu_facts dlg_cu_computed_from(cu_facts a, cu_facts b) {
  return dlg_cu_either(dlg_cu_blurred(a), dlg_cu_blurred(b));
}

static bool holds_an_index(const cu_type *type) {
  return dlg_cu_is_integer(type) && dlg_cu_size(type) >= sizeof(uint32_t);
}

cu_facts dlg_cu_facts_as(const cu_type *type, cu_facts facts) {
  return holds_an_index(type) && facts.low_bits ? facts : dlg_cu_blurred(facts);
}

cu_facts dlg_cu_facts_of_integer(const cu_node *node) {
  bool is_whole_warps = node->value % WARP == 0 && node->value <= INT32_MAX;
  return dlg_cu_facts_as(
      node->type, (cu_facts){.low_bits = is_whole_warps ? CU_LOW_IS_ZERO : CU_LOW_IS_UNKNOWN});
}

/* The result depends only on what lies above the operands' low bits. */
static cu_facts of_high_bits(cu_facts a, cu_facts b, cu_low_bits low_bits) {
  a.low_bits = b.low_bits = low_bits;
  return dlg_cu_either(a, b);
}

/* Whether `thread's index OP right` gives the same for all the lanes of a warp. */
static bool forgets_lane(const char *op, const cu_node *right, cu_facts facts) {
  if (dlg_is_listed(op, "/ /= < >=")) return facts.low_bits == CU_LOW_IS_ZERO;
  if (right->kind != CU_INTEGER) return false;
  if (dlg_is_listed(op, "<= >")) return right->value % WARP == WARP - 1;
  if (dlg_is_listed(op, "& &=")) return right->value % WARP == 0;
  return dlg_is_listed(op, ">> >>=") && right->value >= WARP_BITS;
}

cu_facts dlg_cu_facts_of_operator(const cu_node *node, cu_facts left, cu_facts right) {
  bool is_left_zero = left.low_bits == CU_LOW_IS_ZERO;
  bool is_right_zero = right.low_bits == CU_LOW_IS_ZERO;
  cu_facts result = dlg_cu_computed_from(left, right);
  if (dlg_is_listed(node->text, "+ +=") && (is_left_zero || is_right_zero))
    result = of_high_bits(left, right, is_left_zero ? right.low_bits : left.low_bits);
  else if (dlg_is_listed(node->text, "* *=") && (is_left_zero || is_right_zero) &&
           !dlg_cu_is_signed(node->type))
    result.low_bits = CU_LOW_IS_ZERO;
  else if (left.low_bits == CU_LOW_IS_LANE && forgets_lane(node->text, node->kids[1], right))
    result = of_high_bits(left, dlg_cu_blurred(right), CU_LOW_IS_UNKNOWN);
  return dlg_cu_facts_as(node->type, result);
}

cu_facts dlg_cu_facts_of_index(const cu_node *call) {
  bool is_x = call->kids[0]->kind == CU_INTEGER && call->kids[0]->value == 0;
  if (cu_calls(call, "get_local_id"))
    return (cu_facts){CU_BY_WARP, is_x ? CU_LOW_IS_LANE : CU_LOW_IS_UNKNOWN, 0};
  bool is_row = is_x && cu_calls(call, "get_local_size");
  return (cu_facts){CU_UNIFORM, is_row ? CU_LOW_IS_ZERO : CU_LOW_IS_UNKNOWN, 0};
}
