/* Warp-synchronous code: threads that pass values through memory with no barrier, because a warp
 * runs each statement as one. A store marked here gets a barrier before and after it, which keeps
 * the whole block in step. That is right for any code, so doubt costs only time.
 *
 * Marked are volatile stores to shared memory, and to global memory in a kernel without a spin
 * lock; and plain stores to shared memory that is read again with no barrier between, where the
 * code looks meant for one warp: under `if (x < 32)`, in a loop that halves or doubles its stride,
 * or where `s[i]` is followed by `s[i + 16]` or by a fence. */
#include "lang/cuda/passes/passes.h"

enum { WARP = 32, REMEMBERED_STORES = 8 };

typedef struct finder {
  cu_compiler *c;
  cu_node *stores[REMEMBERED_STORES]; /* the last ones to shared memory since a barrier */
  size_t store_count;
  bool passes_values;       /* one of them was read by a neighbour */
  const cu_region *counted; /* shared memory that an atomic has changed since then */
  bool has_lock;            /* a loop of the user's spins on an atomic */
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
  return dlg_is_listed(condition->text, "< <=") && bound >= 2 && bound <= WARP;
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

static bool takes_lock(const cu_node *node) {
  return node->kind == CU_CALL && (dlg_starts_with(node->function->name, "atomicCAS") ||
                                   dlg_starts_with(node->function->name, "atomicExch"));
}

static bool reads_shared_flag(const cu_node *node) {
  return node->region && (node->type->qualifiers & CU_VOLATILE) &&
         dlg_cu_root(node->region)->space == CU_LOCAL;
}

static void find_lock(finder *f, const cu_node *node) {
  dlg_cu_spend(f->c, 1);
  if (node->kind == CU_LOOP && !cu_is_built_in(f->c, node->at) &&
      has_node(f->c, node->kids[0], takes_lock))
    f->has_lock = true;
  for (size_t i = 0; i < node->count && !node->type; i++)
    find_lock(f, node->kids[i]);
}

static const cu_node *index_of(const cu_node *element) {
  bool is_indexed =
      element->kind == CU_DEREFERENCE && dlg_cu_is_op(element->kids[0], CU_BINARY, "+");
  return is_indexed && is_shared_element(element) ? element->kids[0]->kids[1] : NULL;
}

/* Whether `read` is a few elements away from `written`. */
static bool is_neighbour(cu_compiler *c, const cu_node *read, const cu_node *written) {
  const cu_node *index = index_of(read);
  if (index->kind != CU_BINARY || !dlg_is_listed(index->text, "+ - ^") ||
      !dlg_cu_are_alike(c, read->kids[0]->kids[0], written->kids[0]->kids[0]))
    return false;
  size_t constant = index->kids[1]->kind == CU_INTEGER;
  return index->kids[constant]->kind == CU_INTEGER && index->kids[constant]->value - 1 < WARP &&
         dlg_cu_are_alike(c, index->kids[!constant], index_of(written));
}

static void forget_stores(finder *f) {
  memset((void *)f->stores, 0, sizeof f->stores);
  f->store_count = 0;
  f->passes_values = false;
  f->counted = NULL;
}

static void follow_neighbours(finder *f, cu_node *node) {
  bool is_fence = cu_calls(node, "dlg_fence") && !f->has_lock;
  if (node->kind == CU_CALL && dlg_starts_with(node->function->name, "atomic") && node->count &&
      node->kids[0]->target)
    f->counted = dlg_cu_root(node->kids[0]->target);
  else if (node->kind == CU_CALL && (cu_calls(node, "dlg_block") || cu_calls(node, "dlg_warp") ||
                                     (!node->function->opencl && !node->function->is_plain)))
    forget_stores(f);
  for (size_t i = 0; (is_fence || index_of(node)) && i < REMEMBERED_STORES && f->stores[i]; i++) {
    if (!is_fence && !is_neighbour(f->c, node, f->stores[i]->kids[0])) continue;
    f->stores[i]->value = true;
    f->passes_values = true;
  }
  if (is_store(node) && index_of(node->kids[0]))
    f->stores[f->store_count++ % REMEMBERED_STORES] = node;
}

static void find(finder *f, cu_node *node, bool in_warp) {
  cu_compiler *c = f->c;
  dlg_cu_spend(c, 1);
  in_warp = in_warp || is_meant_for_one_warp(c, node);
  size_t first = dlg_cu_is_op(node, CU_ASSIGN, "=") && index_of(node->kids[0]);
  for (size_t i = first; i < node->count && node->kind != CU_LIST; i++) {
    const cu_node *kid = node->kids[i];
    if (node->kind != CU_ADDRESS && node->kind != CU_DECAY && reads_shared_flag(kid) &&
        dlg_cu_root(kid->region) == f->counted && !f->has_lock)
      cu_refuse(c, kid->at,
                "reading volatile shared memory after an atomic, with no barrier between,");
    find(f, node->kids[i], in_warp);
  }
  if (first) find(f, node->kids[0]->kids[0], in_warp);
  follow_neighbours(f, node);
  if (node->kind == CU_CALL && !node->function->opencl) node->function->is_in_warp |= in_warp;
  if (!is_store(node)) return;
  const cu_node *place = node->kids[0];
  const cu_region *region = dlg_cu_root(place->region);
  bool is_volatile = place->type->qualifiers & CU_VOLATILE;
  node->value = region->space == CU_LOCAL
                    ? (region->uses & CU_IS_USED_AS_VOLATILE) || in_warp || f->passes_values
                    : region->space == CU_GLOBAL && is_volatile && !f->has_lock;
}

void dlg_cu_find_lockstep(cu_compiler *c, cu_kernel *k) {
  finder f = {.c = c};
  for (size_t i = 0; i < k->functions.count; i++)
    find_lock(&f, ((cu_function *)k->functions.items[i])->body);
  for (size_t i = k->functions.count; i-- > 0;) {
    cu_function *function = k->functions.items[i];
    c->site = function->site;
    forget_stores(&f);
    find(&f, function->body, function->is_in_warp);
  }
}
