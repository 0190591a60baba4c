/* Warp-synchronous code: threads that pass values through memory with no barrier, because a warp
 * runs each statement as one. A store marked here gets a barrier before and after it, which keeps
 * the whole block in step. That is right for any code that does not spin, so doubt costs only time.
 *
 * Marked are volatile stores to shared memory, and to global memory in a kernel without atomics;
 * and plain stores to shared memory that is read again with no barrier between, where the code
 * looks meant for one warp: under `if (x < 32)`, or in a loop that halves or doubles its stride. */
#include "lang/cuda/passes/passes.h"

typedef struct finder {
  cu_compiler *c;
  bool has_atomics, has_lockstep;
  const dlg_token *lock; /* a loop of the user's that spins on an atomic */
} finder;

typedef struct traffic {
  bool has_store, has_read, reads_after_store, has_barrier;
} traffic;

static bool is_store(const cu_node *node) {
  return node->kind == CU_ASSIGN || node->kind == CU_POSTFIX;
}

static bool is_shared_element(const cu_node *node) {
  return node->region && node->kind != CU_VARIABLE &&
         dlg_cu_root(node->region)->space == CU_LOCAL && !dlg_cu_is_aggregate(node->type);
}

static void watch(cu_compiler *c, const cu_node *node, traffic *t, size_t depth) {
  dlg_cu_spend(c, 1);
  for (size_t i = is_store(node); i < node->count; i++)
    watch(c, node->kids[i], t, depth);
  if (is_shared_element(node)) t->has_read = true, t->reads_after_store |= t->has_store;
  if (is_store(node)) t->has_store |= is_shared_element(node->kids[0]);
  t->has_barrier |= cu_calls(node, "dlg_block_") || cu_calls(node, "dlg_warp_");
  if (node->kind == CU_CALL && !node->function->opencl && !node->function->is_plain && depth < 2)
    watch(c, node->function->body, t, depth + 1);
}

static bool picks_one_warp(const cu_node *condition) {
  if (dlg_cu_is_op(condition, CU_LOGICAL, "&&"))
    return picks_one_warp(condition->kids[0]) || picks_one_warp(condition->kids[1]);
  if (condition->kind != CU_BINARY || condition->kids[1]->kind != CU_INTEGER) return false;
  uint64_t bound = condition->kids[1]->value + (condition->text[1] == '=');
  return dlg_is_listed(condition->text, "< <=") && bound >= 2 && bound <= 32;
}

static bool scales_stride(const cu_node *step) {
  if (dlg_cu_is_op(step, CU_ASSIGN, "=")) step = step->kids[1];
  return (step->kind == CU_ASSIGN || step->kind == CU_BINARY) && dlg_is_one_of(*step->text, "<>*/");
}

static bool is_meant_for_one_warp(cu_compiler *c, const cu_node *node) {
  bool is_loop = node->kind == CU_LOOP && scales_stride(node->kids[2]);
  if (!is_loop && !(node->kind == CU_IF && picks_one_warp(node->kids[0]))) return false;
  traffic t = {0};
  watch(c, node->kids[1], &t, 0);
  return !t.has_barrier && (is_loop ? t.has_store && t.has_read : t.reads_after_store);
}

static bool has_node(cu_compiler *c, const cu_node *node, bool (*is_it)(const cu_node *node)) {
  dlg_cu_spend(c, 1);
  for (size_t i = 0; i < node->count; i++)
    if (has_node(c, node->kids[i], is_it)) return true;
  return is_it(node);
}

static bool is_atomic(const cu_node *node) {
  return cu_calls(node, "atom");
}

static bool takes_lock(const cu_node *node) {
  return node->kind == CU_CALL && (dlg_starts_with(node->function->name, "atomicCAS") ||
                                   dlg_starts_with(node->function->name, "atomicExch"));
}

static bool reads_shared_flag(const cu_node *node) {
  return node->region && (node->type->qualifiers & CU_VOLATILE) &&
         dlg_cu_root(node->region)->space == CU_LOCAL;
}

static void find(finder *f, cu_node *node, bool in_warp) {
  cu_compiler *c = f->c;
  dlg_cu_spend(c, 1);
  in_warp = in_warp || is_meant_for_one_warp(c, node);
  for (size_t i = 0; i < node->count && node->kind != CU_LIST; i++)
    find(f, node->kids[i], in_warp);
  if (node->kind == CU_CALL && !node->function->opencl) node->function->is_in_warp |= in_warp;
  if (node->kind == CU_LOOP && !cu_is_built_in(c, node->at)) {
    if (has_node(c, node->kids[0], takes_lock)) f->lock = node->at;
    if (has_node(c, node->kids[0], reads_shared_flag) && !dlg_cu_has_effects(c, node))
      cu_refuse(c, node->at, "spinning until another thread of the block writes");
  }
  if (!is_store(node)) return;
  const cu_node *place = node->kids[0];
  const cu_region *region = dlg_cu_root(place->region);
  bool is_volatile = place->type->qualifiers & CU_VOLATILE;
  node->value = region->space == CU_LOCAL
                    ? is_volatile || in_warp
                    : region->space == CU_GLOBAL && is_volatile && !f->has_atomics;
  f->has_lockstep |= node->value != 0;
}

void dlg_cu_find_lockstep(cu_compiler *c, cu_kernel *k) {
  finder f = {.c = c};
  for (size_t i = 0; i < k->functions.count; i++)
    f.has_atomics |= has_node(c, ((cu_function *)k->functions.items[i])->body, is_atomic);
  for (size_t i = k->functions.count; i-- > 0;) {
    cu_function *function = k->functions.items[i];
    c->site = function->site;
    find(&f, function->body, function->is_in_warp);
  }
  if (f.lock && f.has_lockstep) cu_refuse(c, f.lock, "a spin lock beside volatile shared memory");
}
