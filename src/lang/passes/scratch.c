/* Gives shared memory to the operations in which threads pass values, for a target that has only
 * barriers. Their last argument says whether the thread takes part, which mask.c may have decided.
 *
 *     y = warp_exchange(mask, x, lane);     y = exchange_in_scratch(lanes, mask, x, lane, true); */
#include "lang/passes/passes.h"

ir_node *dlg_pass_shared_words(ir_compiler *c, ir_routine *routine, const dlg_token *at,
                               const char *name, size_t count) {
  void **slot = dlg_ir_slot(c, routine, dlg_ir_spelling(c, name), count);
  const ir_type *words = dlg_ir_array(c, dlg_ir_basic(c, IR_UINT), count);
  if (!*slot) *slot = dlg_ir_new_variable(c, at, name, words, IR_SHARED);
  return dlg_ir_decay(c, dlg_ir_use(c, at, *slot));
}

void dlg_pass_give_scratch(ir_compiler *c, ir_routine *routine, ir_node *call, ir_node *active) {
  ir_built_in which;
  switch (call->built_in.which) {
  case IR_FN_BLOCK_COUNT: which = IR_FN_COUNT_IN_SCRATCH; break;
  case IR_FN_WARP_EXCHANGE: which = IR_FN_EXCHANGE_IN_SCRATCH; break;
  case IR_FN_WARP_MATCH: which = IR_FN_MATCH_IN_SCRATCH; break;
  default: return;
  }
  ir_node *scratch = which == IR_FN_COUNT_IN_SCRATCH
                         ? dlg_pass_shared_words(c, routine, call->at, "votes", 1)
                         : dlg_pass_shared_words(c, routine, call->at, "lanes", CUDA_BLOCK_THREADS);
  ir_node *given = dlg_ir_built_in(c, call->at, which, call->type, IR_NODES(scratch));
  dlg_ir_append(c, dlg_ir_append_all(c, given, call->built_in.args), active);
  given->syncs = call->syncs;
  *call = *given;
}

static void give_to_all(ir_compiler *c, ir_routine *routine, ir_node *node) {
  dlg_ir_spend(c, 1);
  if (!node->syncs) return;
  IR_FOR_CHILDREN (child, node)
    give_to_all(c, routine, *child);
  if (node->kind == IR_BUILT_IN)
    dlg_pass_give_scratch(c, routine, node, dlg_ir_truth(c, node->at, true));
}

static void run(ir_compiler *c, ir_routine *routine) {
  for (size_t i = 0; i < routine->functions.count; i++)
    give_to_all(c, routine, ((ir_function *)routine->functions.items[i])->body);
}

const ir_pass dlg_pass_scratch = {"scratch", run};
