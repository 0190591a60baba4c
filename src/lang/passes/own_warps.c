/* For a device that has CUDA's own warps: their operations become its instructions, after which no
 * thread waits for the block in them.
 *
 *     y = warp_exchange(mask, x, lane);       y = own_exchange(mask, x, lane);
 *     set = warp_match(mask, holds, 1);       set = own_ballot(mask, holds, 1); */
#include "lang/passes/passes.h"

static ir_node *on_own_warp(ir_compiler *c, ir_node *node) {
  (void)c;
  if (ir_is_built_in(node, IR_FN_WARP_BARRIER)) node->built_in.which = IR_FN_OWN_BARRIER;
  if (ir_is_built_in(node, IR_FN_WARP_EXCHANGE)) node->built_in.which = IR_FN_OWN_EXCHANGE;
  /* The library wants either a constant or the lane's own value. */
  if (ir_is_built_in(node, IR_FN_WARP_MATCH))
    node->built_in.which =
        ir_last(node->built_in.args)->kind == IR_INTEGER ? IR_FN_OWN_BALLOT : IR_FN_OWN_MATCH;
  return node;
}

static void run(ir_compiler *c, ir_routine *routine) {
  dlg_pass_replace(c, routine, on_own_warp);
}

const ir_pass dlg_pass_own_warps = {"own_warps", run};
