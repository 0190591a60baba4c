/* Writes a thread's place in terms that let a C compiler see that neighbours use neighbouring
 * memory. Unsigned arithmetic may wrap, so it would not. This holds only in a grid of fewer than
 * 2^31 threads along x; a launch of more takes the program's variant, which goes without this pass.
 *
 *     i = blockIdx.x * blockDim.x + threadIdx.x;       i = (unsigned)x_in_grid();
 *     lane = threadIdx.x % 32;                         lane = (unsigned)x_in_warp(); */
#include "lang/passes/loops.h"

static const ir_node *without_casts(const ir_node *node) {
  while (node->kind == IR_CAST && dlg_ir_is_integer(node->type) && dlg_ir_size(node->type) >= 4)
    node = node->source;
  return node;
}

static bool is_along_x(const ir_node *node, ir_built_in which) {
  node = without_casts(node);
  return ir_is_built_in(node, which) &&
         ir_is_integer_of(without_casts(node->built_in.args.items[0]), 0);
}

static bool is_start_of_block(const ir_node *node) {
  node = without_casts(node);
  if (!ir_is_binary(node, IR_MULTIPLY)) return false;
  const ir_node *a = node->binary.left, *b = node->binary.right;
  return (is_along_x(a, IR_FN_GROUP_ID) && is_along_x(b, IR_FN_LOCAL_SIZE)) ||
         (is_along_x(b, IR_FN_GROUP_ID) && is_along_x(a, IR_FN_LOCAL_SIZE));
}

/* IR_BUILT_IN_COUNT if it is none of those that we know. */
static ir_built_in place_named_by(const ir_node *node) {
  if (ir_is_built_in(node, IR_FN_GLOBAL_ID) && is_along_x(node, IR_FN_GLOBAL_ID))
    return IR_FN_GLOBAL_X;
  if (node->kind != IR_BINARY) return IR_BUILT_IN_COUNT;
  const ir_node *a = node->binary.left, *b = node->binary.right;
  ir_operator op = node->binary.op;
  if (op == IR_ADD && is_along_x(b, IR_FN_LOCAL_ID) && is_start_of_block(a)) return IR_FN_X_IN_GRID;
  if (!is_along_x(a, IR_FN_LOCAL_ID)) return IR_BUILT_IN_COUNT;
  if (op == IR_ADD && is_start_of_block(b)) return IR_FN_X_IN_GRID;
  uint64_t by = without_casts(b)->kind == IR_INTEGER ? without_casts(b)->integer : 0;
  if ((op == IR_REMAINDER && by == 32) || (op == IR_BIT_AND && by == 31)) return IR_FN_X_IN_WARP;
  if ((op == IR_DIVIDE && by == 32) || (op == IR_SHIFT_RIGHT && by == 5)) return IR_FN_WARP_IN_ROW;
  return IR_BUILT_IN_COUNT;
}

static ir_node *simplified(ir_compiler *c, ir_node *node) {
  ir_built_in which = place_named_by(node);
  if (which == IR_BUILT_IN_COUNT) return node;
  return dlg_ir_convert(
      c, dlg_ir_built_in(c, node->at, which, dlg_ir_basic(c, IR_INT), IR_NO_NODES), node->type);
}

static void run(ir_compiler *c, ir_routine *routine) {
  dlg_pass_replace(c, routine, simplified);
}

const ir_pass dlg_pass_indices = {"indices", run};
