/* C lets a jump pass the initialisation of a variable, and C++ does not. So in a block that has a
 * label, a variable is declared first, and then given its value.
 *
 *     if (n) goto done;            if (n) goto done;
 *     int2 v = f();                int2 v; v = f();
 *     done: ;                      done: ; */
#include "lang/passes/passes.h"

static void split_all(ir_compiler *c, ir_node *block) {
  ir_node *split = dlg_ir_emptied(c, block);
  IR_FOR_CHILDREN (statement, block) {
    ir_node *node = *statement;
    if (node->kind != IR_DECLARE || !node->declare.value) {
      dlg_ir_append(c, split, node);
      continue;
    }
    dlg_ir_append(c, split, dlg_ir_declare(c, node->declare.variable, NULL));
    dlg_ir_append(c, split, dlg_ir_initialization(c, node));
  }
  *block = *split;
}

/* Returns whether a jump from outside the statement may lead into it. */
static bool visit(ir_compiler *c, ir_node *node, bool has_gotos) {
  dlg_ir_spend(c, 1);
  if (node->type) return false;
  bool has_label = node->kind == IR_LABEL || node->kind == IR_CASE;
  IR_FOR_CHILDREN (child, node)
    has_label |= visit(c, *child, has_gotos);
  if (has_label && node->kind == IR_BLOCK) split_all(c, node);
  return has_label && (has_gotos || node->kind != IR_SWITCH);
}

static void run(ir_compiler *c, ir_routine *routine) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    const ir_function *f = routine->functions.items[i];
    visit(c, f->body, f->has_gotos);
  }
}

const ir_pass dlg_pass_split_declarations = {"split-declarations", run};
