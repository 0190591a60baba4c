/* For fast math: some functions of floats become the hardware's approximations.
 *
 *     y = sin(x) + pow(x, 2.0f);        y = fast_sin(x) + pow(x, 2.0f); */
#include "lang/passes/passes.h"

static ir_node *relaxed(ir_compiler *c, ir_node *node) {
  static const ir_built_in FASTER[][2] = {
      {IR_FN_SIN, IR_FN_FAST_SIN},     {IR_FN_COS, IR_FN_FAST_COS}, {IR_FN_EXP, IR_FN_FAST_EXP},
      {IR_FN_EXP10, IR_FN_FAST_EXP10}, {IR_FN_LOG, IR_FN_FAST_LOG}, {IR_FN_LOG2, IR_FN_FAST_LOG2},
      {IR_FN_LOG10, IR_FN_FAST_LOG10}};
  (void)c;
  if (node->kind != IR_BUILT_IN || node->type->kind != IR_FLOAT) return node;
  for (size_t i = 0; i < DLG_COUNT(FASTER); i++)
    if (node->built_in.which == FASTER[i][0]) node->built_in.which = FASTER[i][1];
  return node;
}

static void run(ir_compiler *c, ir_routine *routine) {
  dlg_pass_replace(c, routine, relaxed);
}

const ir_pass dlg_pass_relax = {"relax", run};
