/* A C compiler must assume that any store may change a kept variable, so it would leave the sum of
 * an inner loop in memory. A thread works on a copy instead.
 *
 *     each thread {                      each thread {
 *       for (...) sum += x[k];             float own = sum; for (...) own += x[k]; sum = own;
 *     }                                  } */
#include "lang/passes/loops.h"

typedef struct copier {
  ir_compiler *c;
  ir_node *loop;
  ir_list variables;
  bool may_end_early;
} copier;

static void **copy_of(copier *x, const ir_variable *variable) {
  return dlg_ir_slot(x->c, x->loop, variable, IR_EACH_THREAD);
}

/* A bool is left out, since one that has no value yet must not be read. */
static bool is_worth_a_copy(copier *x, const ir_variable *variable) {
  const ir_usage *usage = dlg_usage_of(x->c, variable);
  return usage->is_kept && !usage->is_pointed_to && !dlg_ir_is_aggregate(variable->type) &&
         variable->type->kind != IR_BOOL && !(variable->type->qualifiers & IR_VOLATILE);
}

static void find(copier *x, const ir_node *node, bool is_nested) {
  dlg_ir_spend(x->c, 1);
  x->may_end_early |= ir_is_built_in(node, IR_FN_NEXT_THREAD) || node->kind == IR_LABEL;
  ir_variable *variable = is_nested && ir_is_store(node) ? dlg_defined_by(node) : NULL;
  if (variable && is_worth_a_copy(x, variable) && !*copy_of(x, variable)) {
    *copy_of(x, variable) =
        dlg_ir_new_variable(x->c, x->loop->at, variable->name, variable->type, IR_AUTOMATIC);
    dlg_ir_push(x->c, &x->variables, variable);
  }
  IR_FOR_CHILDREN (child, node)
    find(x, *child, is_nested || node->kind == IR_LOOP || node->kind == IR_IF);
}

static ir_node *with_copies(copier *x, ir_node *node) {
  ir_compiler *c = x->c;
  dlg_ir_spend(c, 1);
  if (node->kind == IR_DECLARE && *copy_of(x, node->declare.variable))
    node = node->declare.value ? dlg_ir_initialization(c, node) : dlg_ir_block(c, node->at);
  if (node->kind == IR_VARIABLE && *copy_of(x, node->variable))
    return dlg_ir_use(c, node->at, *copy_of(x, node->variable));
  IR_FOR_CHILDREN (child, node)
    *child = with_copies(x, *child);
  return node;
}

void dlg_work_on_copies(ir_compiler *c, ir_node *loop) {
  copier x = {.c = c, .loop = loop};
  find(&x, loop->each.body, false);
  if (x.may_end_early || !x.variables.count) return;
  ir_node *body = dlg_ir_block(c, loop->at), *ending = dlg_ir_block(c, loop->at);
  for (size_t i = 0; i < x.variables.count; i++) {
    ir_variable *copy = *copy_of(&x, x.variables.items[i]);
    ir_node *kept = dlg_ir_use(c, loop->at, x.variables.items[i]);
    dlg_ir_append(c, body, dlg_ir_declare(c, copy, kept));
    dlg_ir_append(c, ending, dlg_ir_store(c, kept, dlg_ir_use(c, loop->at, copy)));
  }
  loop->each.body = dlg_ir_append_all(c, body, IR_NODES(with_copies(&x, loop->each.body), ending));
}
