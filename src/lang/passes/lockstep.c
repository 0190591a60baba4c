/* Warp-synchronous code: threads that pass values through memory with no barrier, because a warp
 * runs each statement as one. A store marked here gets a barrier before and after it, which keeps
 * the whole block in step. That is right for any code, so doubt costs only time.
 *
 *     if (t < 32) s[t] += s[t + 32];        if (t < 32) s[t] += s[t + 32];  // in lockstep
 *
 * Marked are volatile stores to shared memory, and to global memory in a kernel without a spin
 * lock; and plain stores to shared memory that is read again with no barrier between, where the
 * code looks meant for one warp: under `if (x < 32)`, in a loop that halves or doubles its stride,
 * or where `s[i]` is followed by `s[i + 16]` or by a fence. */
#include "lang/passes/passes.h"

enum { WARP = 32, REMEMBERED_STORES = 8 };

typedef struct finder {
  ir_compiler *c;
  ir_node *stores[REMEMBERED_STORES]; /* the last ones to shared memory since a barrier */
  size_t store_count;
  bool passes_values;       /* one of them was read by a neighbour */
  const ir_region *counted; /* shared memory that an atomic has changed since then */
  bool only_volatile;       /* in checked mode, anything else is left to show as a race */
  bool has_lock;            /* a loop of the user's spins on an atomic */
} finder;

typedef struct traffic {
  bool has_store, has_read, reads_after_store, has_barrier;
} traffic;

static bool is_shared_element(const ir_node *node) {
  return node->region && node->kind != IR_VARIABLE && ir_space_of(node->region) == IR_LOCAL &&
         !dlg_ir_is_aggregate(node->type);
}

/* The function that a node calls, if that may touch memory. */
static ir_function *busy_callee(const ir_node *node) {
  return node->kind == IR_CALL && !node->call.function->is_plain ? node->call.function : NULL;
}

/* ---- Code that looks meant for one warp ---- */

static void watch(ir_compiler *c, const ir_node *node, traffic *t, size_t depth) {
  dlg_ir_spend(c, 1);
  IR_FOR_CHILDREN (child, node)
    if (!ir_is_store(node) || child != &node->store.place) watch(c, *child, t, depth);
  if (is_shared_element(node)) t->has_read = true, t->reads_after_store |= t->has_store;
  if (ir_is_store(node)) t->has_store |= is_shared_element(node->store.place);
  t->has_barrier |= ir_is_collective(node);
  if (busy_callee(node) && depth < 2) watch(c, node->call.function->body, t, depth + 1);
}

static bool picks_one_warp(const ir_node *condition) {
  if (ir_is_binary(condition, IR_AND))
    return picks_one_warp(condition->binary.left) || picks_one_warp(condition->binary.right);
  bool is_inclusive = ir_is_binary(condition, IR_AT_MOST);
  if (!is_inclusive && !ir_is_binary(condition, IR_LESS)) return false;
  const ir_node *limit = condition->binary.right;
  return limit->kind == IR_INTEGER && limit->integer + is_inclusive >= 2 &&
         limit->integer + is_inclusive <= WARP;
}

static bool scales_stride(const ir_node *step) {
  if (ir_is_plain_store(step)) step = step->store.value;
  if (step->kind != IR_ASSIGN && step->kind != IR_BINARY) return false;
  ir_operator op = step->kind == IR_ASSIGN ? step->store.op : step->binary.op;
  return ir_is_shift(op) || op == IR_MULTIPLY || op == IR_DIVIDE;
}

static bool is_meant_for_one_warp(ir_compiler *c, const ir_node *node) {
  bool is_loop = node->kind == IR_LOOP && scales_stride(node->loop.step);
  if (!is_loop && !(node->kind == IR_IF && picks_one_warp(node->branch.condition))) return false;
  traffic t = {0};
  watch(c, is_loop ? node->loop.body : node->branch.then, &t, 0);
  return !t.has_barrier && (is_loop ? t.has_store && t.has_read : t.reads_after_store);
}

/* ---- Locks ---- */

static bool has_swap(ir_compiler *c, const ir_node *node) {
  dlg_ir_spend(c, 1);
  IR_FOR_CHILDREN (child, node)
    if (has_swap(c, *child)) return true;
  return ir_swaps(node);
}

static void find_lock(finder *f, const ir_node *node) {
  dlg_ir_spend(f->c, 1);
  if (node->type) return;
  if (node->kind == IR_LOOP && !ir_is_in_library(f->c, node->at) &&
      has_swap(f->c, node->loop.condition))
    f->has_lock = true;
  IR_FOR_CHILDREN (child, node)
    find_lock(f, *child);
}

/* ---- Stores that a neighbour reads ---- */

/* The `i` of `s[i]` in shared memory, or NULL. */
static const ir_node *index_of(const ir_node *element) {
  bool is_indexed = element->kind == IR_DEREFERENCE && ir_is_binary(element->pointer, IR_ADD);
  return is_indexed && is_shared_element(element) ? element->pointer->binary.right : NULL;
}

/* Whether `read` is a few elements away from `written`. */
static bool is_neighbour(ir_compiler *c, const ir_node *read, const ir_node *written) {
  const ir_node *index = index_of(read);
  if (!ir_is_binary(index, IR_ADD) && !ir_is_binary(index, IR_SUBTRACT) &&
      !ir_is_binary(index, IR_BIT_XOR))
    return false;
  if (!dlg_ir_are_alike(c, read->pointer->binary.left, written->pointer->binary.left)) return false;
  bool is_on_right = index->binary.right->kind == IR_INTEGER;
  const ir_node *distance = is_on_right ? index->binary.right : index->binary.left;
  const ir_node *base = is_on_right ? index->binary.left : index->binary.right;
  return distance->kind == IR_INTEGER && distance->integer - 1 < WARP &&
         dlg_ir_are_alike(c, base, index_of(written));
}

static void forget_stores(finder *f) {
  *f = (finder){.c = f->c, .only_volatile = f->only_volatile, .has_lock = f->has_lock};
}

/* What an atomic operation works on, or NULL for any other node. */
static ir_region *atomic_target(const ir_node *node) {
  bool is_atomic =
      ir_has_nature(node, IR_ATOMIC) || (node->kind == IR_CALL && node->call.function->is_atomic);
  ir_nodes args = dlg_ir_children(node);
  return is_atomic && args.count ? args.items[0]->target : NULL;
}

static void follow_neighbours(finder *f, ir_node *node) {
  bool is_fence = ir_has_nature(node, IR_FENCE) && !f->has_lock;
  if (atomic_target(node))
    f->counted = dlg_region_root(atomic_target(node));
  else if (ir_is_collective(node) || busy_callee(node))
    forget_stores(f);
  for (size_t i = 0; (is_fence || index_of(node)) && i < REMEMBERED_STORES && f->stores[i]; i++) {
    if (!is_fence && !is_neighbour(f->c, node, f->stores[i]->store.place)) continue;
    f->stores[i]->store.is_in_lockstep = true;
    f->passes_values = true;
  }
  if (ir_is_store(node) && index_of(node->store.place))
    f->stores[f->store_count++ % REMEMBERED_STORES] = node;
}

/* ---- The walk ---- */

static void check_read(const finder *f, const ir_node *node) {
  if (f->counted && node->region && (node->type->qualifiers & IR_VOLATILE) && !f->has_lock &&
      dlg_region_root(node->region) == f->counted && f->counted->space == IR_LOCAL)
    ir_refuse(f->c, node->at,
              "reading volatile shared memory after an atomic, with no barrier between,");
}

static bool is_in_lockstep(const finder *f, const ir_node *place, bool in_warp) {
  const ir_region *region = dlg_region_root(place->region);
  if (region->space == IR_LOCAL)
    return (region->uses & IR_IS_USED_AS_VOLATILE) || in_warp || f->passes_values;
  return region->space == IR_GLOBAL && (place->type->qualifiers & IR_VOLATILE) && !f->has_lock;
}

static void find(finder *f, ir_node *node, bool in_warp) {
  dlg_ir_spend(f->c, 1);
  if (node->kind == IR_AGGREGATE) return;
  in_warp = in_warp || (!f->only_volatile && is_meant_for_one_warp(f->c, node));
  /* The element that a plain store writes is not read, and its address comes after the value. */
  bool writes_element = ir_is_plain_store(node) && index_of(node->store.place);
  IR_FOR_CHILDREN (child, node) {
    if (writes_element && child == &node->store.place) continue;
    if (node->kind != IR_ADDRESS && node->kind != IR_DECAY) check_read(f, *child);
    find(f, *child, in_warp);
  }
  if (writes_element) find(f, node->store.place->pointer, in_warp);
  if (!f->only_volatile) follow_neighbours(f, node);
  if (node->kind == IR_CALL) node->call.function->is_in_warp |= in_warp;
  if (ir_is_store(node)) node->store.is_in_lockstep = is_in_lockstep(f, node->store.place, in_warp);
}

static void run(ir_compiler *c, ir_routine *routine) {
  finder f = {.c = c, .only_volatile = routine->is_checked};
  for (size_t i = 0; i < routine->functions.count; i++)
    find_lock(&f, ((ir_function *)routine->functions.items[i])->body);
  for (size_t i = routine->functions.count; i-- > 0;) {
    ir_function *function = routine->functions.items[i];
    c->site = function->site;
    forget_stores(&f);
    find(&f, function->body, function->is_in_warp);
  }
}

const ir_pass dlg_pass_lockstep = {"lockstep", run};
