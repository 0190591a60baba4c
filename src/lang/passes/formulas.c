/* A variable that lives from one loop over threads to the next is kept in an array, and a compiler
 * then no longer knows that `x[i]` is next to the neighbour's. So one that depends only on the
 * thread's place is worked out again wherever it is used.
 *
 *     int i = base + threadIdx.x;        copy = base;
 *     __syncthreads();                   __syncthreads();
 *     out[i] = 1;                        out[(int)(copy + threadIdx.x)] = 1; */
#include "lang/passes/loops.h"

enum { LARGEST_FORMULA = 64 };

/* What a function without parameters returns, if that is all it does. */
static ir_node *formula_of_call(const ir_node *call) {
  const ir_function *f = call->call.function;
  const ir_node *only = dlg_ir_unwrapped(f->body);
  return !f->params.count && !f->temporaries.count && only->kind == IR_RETURN ? only->jump.value
                                                                              : NULL;
}

ir_node *dlg_with_formulas(ir_compiler *c, ir_node *node) {
  dlg_ir_spend(c, 1);
  ir_node *formula = NULL;
  if (node->kind == IR_VARIABLE && ir_is_private(node->variable))
    formula = dlg_usage_of(c, node->variable)->formula;
  if (node->kind == IR_CALL) formula = formula_of_call(node);
  if (formula) return dlg_with_formulas(c, formula);
  if (!dlg_ir_children(node).count) return node;
  node = dlg_ir_copy(c, node);
  IR_FOR_CHILDREN (child, node)
    *child = dlg_with_formulas(c, *child);
  return dlg_ir_finish(c, node);
}

/* Its copy is made even if no thread comes there, and a call might then never end. */
static bool is_steady(ir_compiler *c, const ir_node *node) {
  return dlg_is_of_block(c, node) && !dlg_reads_memory(node) &&
         !dlg_ir_contains(c, node, IR_KIND(IR_CALL));
}

/* How many nodes it has, or too many if it can be no formula. */
static size_t cost_of(ir_compiler *c, const ir_node *node) {
  if (is_steady(c, node)) return 1;
  bool divides = ir_is_binary(node, IR_DIVIDE) || ir_is_binary(node, IR_REMAINDER);
  bool is_cheap = (node->kind >= IR_CAST && node->kind <= IR_LOGICAL) || node->kind == IR_CHOICE ||
                  ir_has_nature(node, IR_POSITION);
  if (!is_cheap || (divides && node->binary.right->kind != IR_INTEGER)) return LARGEST_FORMULA + 1;
  size_t cost = 1;
  IR_FOR_CHILDREN (child, node)
    if (cost <= LARGEST_FORMULA) cost += cost_of(c, *child);
  return cost;
}

/* The block's variables may change while the formula is still in use. */
static ir_node *with_copies(ir_compiler *c, ir_function *f, ir_node *node, ir_node *out) {
  if (!dlg_ir_contains(c, node, IR_KIND(IR_VARIABLE))) return node;
  if (is_steady(c, node)) {
    ir_node *copy = dlg_block_temporary(c, f, "copy", node->type);
    dlg_ir_append(c, out, dlg_ir_store(c, copy, node));
    return copy;
  }
  IR_FOR_CHILDREN (child, node)
    *child = with_copies(c, f, *child, out);
  return node;
}

bool dlg_make_formula(ir_compiler *c, ir_function *f, const ir_node *statement, ir_node *out) {
  const ir_variable *variable = dlg_defined_by(statement);
  if (!variable || f->has_gotos) return false;
  bool declares = statement->kind == IR_DECLARE;
  ir_usage *usage = dlg_usage_of(c, variable);
  ir_node *value = declares ? statement->declare.value : statement->store.value;
  if (!value || usage->stores != 1 || usage->is_pointed_to || usage->is_of_block ||
      (!declares && !ir_is_plain_store(statement)) || dlg_ir_is_aggregate(variable->type) ||
      variable->type->qualifiers & IR_VOLATILE)
    return false;
  value = dlg_with_formulas(c, value);
  if (cost_of(c, value) > LARGEST_FORMULA) return false;
  usage->formula = with_copies(c, f, value, out);
  return true;
}
