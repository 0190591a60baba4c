/* Two questions about a loop whose end depends on what other threads write.
 *
 *     do old = seen, seen = atomicCAS(p, old, f(old)); while (seen != old);    only retries
 *     for (int i = 0; i < n && !*stop; i++) sum += x[i];                       works meanwhile
 *     while (!*ready) {}                                                       does nothing else */
#include "lang/passes/passes.h"

/* Whether the condition can be `outcome` only if two values differ that were both observed since.
 */
static bool needs_fresh_difference(const ir_node *condition, bool outcome, uint32_t since) {
  while (condition->kind == IR_CAST && condition->source->type->kind == IR_BOOL)
    condition = condition->source;
  if (condition->kind == IR_UNARY && condition->unary.op == IR_NOT)
    return needs_fresh_difference(condition->unary.operand, !outcome, since);
  if (ir_is_binary(condition, outcome ? IR_AND : IR_OR))
    return needs_fresh_difference(condition->binary.left, outcome, since) ||
           needs_fresh_difference(condition->binary.right, outcome, since);
  return ir_is_binary(condition, outcome ? IR_UNEQUAL : IR_EQUAL) &&
         condition->binary.observed > since;
}

static bool is_exit(const ir_node *statement) {
  if (statement->kind != IR_IF || ir_is_empty(statement->branch.then)) return false;
  ir_kind last = ir_last(statement->branch.then->block.statements)->kind;
  return last == IR_BREAK || last == IR_RETURN;
}

bool dlg_loop_only_retries(ir_compiler *c, const ir_node *loop, uint32_t since) {
  IR_FOR_CHILDREN (statement, loop->loop.body) {
    if (is_exit(*statement) && needs_fresh_difference((*statement)->branch.condition, false, since))
      return true;
    if (dlg_ir_contains(c, *statement, IR_KIND(IR_CONTINUE))) break;
  }
  return needs_fresh_difference(loop->loop.condition, true, since);
}

/* Notes the variables that an exit of `loop` tests. */
static void note_tested(ir_compiler *c, const ir_node *loop, const ir_node *node, bool is_test) {
  dlg_ir_spend(c, 1);
  if (is_test && node->kind == IR_VARIABLE) *dlg_ir_slot(c, loop, node->variable, 0) = c;
  const ir_node *test = node == loop    ? loop->loop.condition
                        : is_exit(node) ? node->branch.condition
                                        : NULL;
  IR_FOR_CHILDREN (child, node)
    note_tested(c, loop, *child, is_test || (test && *child == test));
}

/* Swapping is how a lock is asked for, and adding nothing is how a word is read. */
static bool does_more_than_ask(const ir_node *call) {
  return !ir_is_integer_of(ir_last(call->built_in.args), 0) && !ir_swaps(call);
}

static bool has_work(ir_compiler *c, const ir_node *loop, const ir_node *node) {
  dlg_ir_spend(c, 1);
  if (!node->has_effects) return false;
  if (ir_is_store(node)) {
    const ir_node *place = node->store.place;
    if (ir_space_of(place->region) == IR_GLOBAL) return true;
    bool is_counted = place->kind == IR_VARIABLE && !ir_is_plain_store(node);
    if (is_counted && *dlg_ir_slot(c, loop, place->variable, 0)) return true;
  }
  if (ir_has_nature(node, IR_ATOMIC) && does_more_than_ask(node)) return true;
  const ir_function *callee = node->kind == IR_CALL ? node->call.function : NULL;
  if (callee && !callee->is_plain && has_work(c, loop, callee->body)) return true;
  IR_FOR_CHILDREN (child, node)
    if (has_work(c, loop, *child)) return true;
  return false;
}

bool dlg_loop_works_meanwhile(ir_compiler *c, const ir_node *loop) {
  note_tested(c, loop, loop, false);
  return has_work(c, loop, loop);
}
