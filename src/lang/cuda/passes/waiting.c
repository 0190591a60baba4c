/* Two questions about a loop whose end depends on what other threads write.
 *
 *     do old = seen, seen = atomicCAS(p, old, f(old)); while (seen != old);    only retries
 *     for (int i = 0; i < n && !*stop; i++) sum += x[i];                       works meanwhile
 *     while (!*ready) {}                                                       does nothing else */
#include "lang/cuda/passes/passes.h"

/* Whether the condition can be `outcome` only if two values differ that were both observed since.
 */
static bool needs_fresh_difference(const cu_node *condition, bool outcome, uint32_t since) {
  while (condition->kind == CU_CAST && condition->kids[0]->type->kind == CU_BOOL)
    condition = condition->kids[0];
  if (dlg_cu_is_op(condition, CU_UNARY, "!"))
    return needs_fresh_difference(condition->kids[0], !outcome, since);
  if (dlg_cu_is_op(condition, CU_LOGICAL, outcome ? "&&" : "||"))
    return needs_fresh_difference(condition->kids[0], outcome, since) ||
           needs_fresh_difference(condition->kids[1], outcome, since);
  return dlg_cu_is_op(condition, CU_BINARY, outcome ? "!=" : "==") && condition->observed > since;
}

static bool is_exit(const cu_node *statement) {
  if (statement->kind != CU_IF || !statement->kids[1]->count) return false;
  cu_node_kind last = statement->kids[1]->kids[statement->kids[1]->count - 1]->kind;
  return last == CU_BREAK || last == CU_RETURN;
}

bool dlg_cu_only_retries(cu_compiler *c, const cu_node *loop, uint32_t since) {
  const cu_node *body = loop->kids[1];
  for (size_t i = 0; i < body->count; i++) {
    const cu_node *statement = body->kids[i];
    if (is_exit(statement) && needs_fresh_difference(statement->kids[0], false, since)) return true;
    if (dlg_cu_contains(c, statement, CU_CONTINUE, CU_CONTINUE)) break;
  }
  return needs_fresh_difference(loop->kids[0], true, since);
}

/* Notes the variables that an exit of `loop` tests. */
static void note_tested(cu_compiler *c, const cu_node *loop, const cu_node *node, bool is_test) {
  dlg_cu_spend(c, 1);
  if (is_test && node->kind == CU_VARIABLE) *dlg_cu_slot(c, loop, node->variable, 0) = c;
  for (size_t i = 0; i < node->count; i++)
    note_tested(c, loop, node->kids[i], is_test || (i == 0 && (node == loop || is_exit(node))));
}

/* Swapping is how a lock is asked for, and adding nothing is how a word is read. */
static bool does_more_than_ask(const cu_node *call) {
  const cu_node *operand = call->kids[call->count - 1];
  bool is_zero = operand->kind == CU_INTEGER && !operand->value;
  return !is_zero && !strstr(call->function->opencl, "xchg");
}

static bool has_work(cu_compiler *c, const cu_node *loop, const cu_node *node) {
  dlg_cu_spend(c, 1);
  if (node->kind == CU_ASSIGN || node->kind == CU_POSTFIX) {
    const cu_node *place = node->kids[0];
    if (dlg_cu_root(place->region)->space == CU_GLOBAL) return true;
    bool is_counted = place->kind == CU_VARIABLE && !dlg_cu_is_op(node, CU_ASSIGN, "=");
    if (is_counted && *dlg_cu_slot(c, loop, place->variable, 0)) return true;
  }
  if (cu_calls(node, "atom") && does_more_than_ask(node)) return true;
  const cu_function *callee = node->kind == CU_CALL ? node->function : NULL;
  if (callee && !callee->opencl && !callee->is_plain && has_work(c, loop, callee->body))
    return true;
  for (size_t i = 0; i < node->count && node->kind != CU_LIST; i++)
    if (has_work(c, loop, node->kids[i])) return true;
  return false;
}

bool dlg_cu_works_meanwhile(cu_compiler *c, const cu_node *loop) {
  note_tested(c, loop, loop, false);
  return has_work(c, loop, loop);
}
