/* Warp-synchronous code: threads that pass values through memory with no barrier, because a warp
 * runs each statement as one. They are made to wait for each other, which is right for any code, so
 * doubt costs only time. A store that is marked gets a barrier before and after it.
 *
 *     s[t] = x;                 s[t] = x;
 *     s[t] += s[t + 1];         warp_barrier(0);
 *                               s[t] += s[t + 1];  // in lockstep
 *
 * Volatile stores to shared memory are always marked, and to global memory in a kernel without a
 * spin lock. Of plain memory, accesses.c lists the pairs that no barrier parts, collisions.c tells
 * whether two lanes meet in one, and the table below says how much doubt is worth a barrier. */
#include "lang/passes/accesses.h"

typedef struct finder {
  ir_compiler *c;
  bool has_lock;   /* a loop of the user's spins on an atomic */
  bool is_checked; /* then all but volatile memory is left to show as a race */
  ir_algebra algebra;
  ir_solver *solver;
  ir_runner runner;
  ir_list blocks; /* that get barriers */
} finder;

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

/* ---- Volatile memory ---- */

static bool is_volatile(const finder *f, const ir_node *place) {
  const ir_region *region = dlg_region_root(place->region);
  if (region->space == IR_LOCAL) return region->uses & IR_IS_USED_AS_VOLATILE;
  return region->space == IR_GLOBAL && (place->type->qualifiers & IR_VOLATILE) && !f->has_lock;
}

static void mark_volatile(finder *f, ir_node *node) {
  dlg_ir_spend(f->c, 1);
  if (node->kind == IR_AGGREGATE) return;
  IR_FOR_CHILDREN (child, node)
    mark_volatile(f, *child);
  if (ir_is_store(node)) node->store.is_in_lockstep = is_volatile(f, node->store.place);
}

/* ---- Which pairs need a barrier ---- */

typedef enum need { NEVER, IF_CLEAR, IN_DOUBT } need;
typedef enum hazard { READ_AFTER_WRITE, WRITE_AFTER_READ, WRITE_AFTER_WRITE } hazard;

/* By what runs the kernel, for global and for shared memory, and by hazard. A barrier costs a CPU
 * little, and its threads are furthest from running in step. */
static const need NEEDS[][2][3] = {
    [IR_ON_WARPS] = {{NEVER, NEVER, NEVER}, {IF_CLEAR, NEVER, NEVER}},
    [IR_ON_ANY_GPU] = {{IF_CLEAR, NEVER, NEVER}, {IN_DOUBT, IF_CLEAR, NEVER}},
    [IR_ON_CPU] = {{IN_DOUBT, IF_CLEAR, IF_CLEAR}, {IN_DOUBT, IN_DOUBT, IN_DOUBT}}};

static hazard hazard_of(const ir_pair *pair) {
  if (!pair->first->writes) return WRITE_AFTER_READ;
  bool reads = !pair->second->writes || pair->second->is_atomic;
  return reads || pair->first->is_atomic ? READ_AFTER_WRITE : WRITE_AFTER_WRITE;
}

/* Not NULL if lanes clearly pass values through it; then every doubt about it counts. */
static void **is_mailbox(const finder *f, const ir_region *memory) {
  return dlg_ir_slot(f->c, f->algebra.key, memory, 0);
}

static void find_mailbox(finder *f, const ir_pair *pair) {
  const ir_access *first = pair->first;
  bool may_matter = NEEDS[f->runner][first->is_shared][READ_AFTER_WRITE] != NEVER;
  if (may_matter && first->store && !pair->second->writes && !*is_mailbox(f, first->memory) &&
      dlg_lanes_clearly_meet(&f->algebra, f->solver, pair))
    *is_mailbox(f, first->memory) = f;
}

/* Updates in place, and loops over global memory, are common and can seldom be proved harmless. */
static bool is_spared(const ir_pair *pair) {
  const ir_access *first = pair->first, *second = pair->second;
  if (!first->is_shared) return ir_is_across_rounds(pair) || dlg_is_own_update(second);
  return second->writes && dlg_is_own_update(first) && dlg_is_own_update(second);
}

/* A plain read before an atomic, or in the round after one, is only a guess that saves work. */
static need need_of(const finder *f, const ir_pair *pair) {
  const ir_access *first = pair->first, *second = pair->second;
  hazard kind = hazard_of(pair);
  if (first == second || (kind == WRITE_AFTER_READ && second->is_atomic) ||
      (first->is_atomic && ir_is_across_rounds(pair)))
    return NEVER;
  if (first->is_shared && first->memory->uses & IR_IS_USED_AS_VOLATILE && !f->has_lock)
    return IN_DOUBT;
  if (f->is_checked) return NEVER;
  if (*is_mailbox(f, first->memory)) return IN_DOUBT;
  need wanted = NEEDS[f->runner][first->is_shared][kind];
  return wanted == IN_DOUBT && is_spared(pair) ? IF_CLEAR : wanted;
}

/* ---- Where it goes ---- */

/* The barriers that one block gets. */
typedef struct waits {
  bool *is_before; /* each statement */
  size_t first_time, last_time;
} waits;

static waits **waits_in(const finder *f, const ir_node *block) {
  return (waits **)dlg_ir_slot(f->c, f->algebra.key, block, 0);
}

static void wait_at(finder *f, ir_node *block, size_t index, size_t time) {
  waits **in = waits_in(f, block);
  if (!*in) {
    *in = dlg_ir_alloc(f->c, sizeof **in);
    **in = (waits){dlg_ir_alloc(f->c, block->block.statements.count), time, time};
    dlg_ir_push(f->c, &f->blocks, block);
  }
  (*in)->is_before[index] = true;
  (*in)->first_time = dlg_min((*in)->first_time, time);
  (*in)->last_time = dlg_max((*in)->last_time, time);
}

/* The statement of `body` in which the access lies, or NULL. */
static const ir_spot *spot_in(const ir_access *access, const ir_node *body) {
  const ir_spot *spot = access->spot;
  while (spot && spot->block != body)
    spot = spot->outer;
  return spot;
}

/* The outermost statement that holds the second but starts after the first, or NULL. */
static const ir_spot *spot_between(const ir_pair *pair) {
  const ir_spot *found = NULL;
  for (const ir_spot *s = pair->second->spot; s && s->time >= pair->first->time; s = s->outer)
    found = s;
  return found;
}

static bool is_marked(const ir_access *access) {
  return access->address && access->store && access->store->store.is_in_lockstep;
}

static bool is_parted(const finder *f, const ir_pair *pair) {
  if (is_marked(pair->first) || is_marked(pair->second)) return true;
  if (ir_is_across_rounds(pair)) {
    const waits *in = spot_in(pair->second, pair->body) ? *waits_in(f, pair->body) : NULL;
    return in && (in->first_time < pair->second->time || in->last_time >= pair->first->time);
  }
  const ir_spot *between = spot_between(pair);
  const waits *in = between ? *waits_in(f, between->block) : NULL;
  return in && in->last_time >= pair->first->time && in->last_time < pair->second->time;
}

static void part(finder *f, const ir_pair *pair) {
  bool is_across = ir_is_across_rounds(pair);
  const ir_spot *spot = is_across ? spot_in(pair->second, pair->body) : spot_between(pair);
  ir_node *store = pair->second->store ? pair->second->store : pair->first->store;
  if (spot)
    wait_at(f, spot->block, spot->index, spot->time);
  else if (store)
    store->store.is_in_lockstep = true;
}

static void add_barriers(const finder *f, ir_node *block) {
  ir_compiler *c = f->c;
  ir_node *whole = dlg_ir_emptied(c, block);
  for (size_t i = 0; i < block->block.statements.count; i++) {
    ir_node *statement = block->block.statements.items[i];
    if ((*waits_in(f, block))->is_before[i]) {
      ir_node *no_mask = dlg_ir_number(c, statement->at, IR_UINT, 0);
      dlg_ir_append(c, whole,
                    dlg_ir_action(c, statement->at, IR_FN_WARP_BARRIER, IR_NODES(no_mask)));
    }
    dlg_ir_append(c, whole, statement);
  }
  *block = *whole;
}

/* Where lanes wait for a lock, they do not count on being in step. */
static void keep_plain_memory_in_step(finder *f, ir_routine *routine) {
  f->algebra = dlg_new_algebra(f->c);
  f->solver = dlg_new_solver(f->c);
  f->runner = f->has_lock ? IR_ON_WARPS : routine->runner;
  ir_list pairs = dlg_find_pairs(&f->algebra, routine);
  for (size_t i = 0; i < pairs.count && !f->is_checked; i++)
    find_mailbox(f, pairs.items[i]);
  for (size_t i = 0; i < pairs.count; i++) {
    const ir_pair *pair = pairs.items[i];
    need wanted = need_of(f, pair);
    if (wanted == NEVER || is_parted(f, pair)) continue;
    if (wanted == IF_CLEAR ? dlg_lanes_clearly_meet(&f->algebra, f->solver, pair)
                           : dlg_lanes_may_meet(&f->algebra, f->solver, pair))
      part(f, pair);
  }
  for (size_t i = 0; i < f->blocks.count; i++)
    add_barriers(f, f->blocks.items[i]);
}

static void run(ir_compiler *c, ir_routine *routine) {
  finder f = {.c = c, .is_checked = routine->is_checked};
  for (size_t i = 0; i < routine->functions.count; i++)
    find_lock(&f, ((ir_function *)routine->functions.items[i])->body);
  for (size_t i = 0; i < routine->functions.count; i++)
    mark_volatile(&f, ((ir_function *)routine->functions.items[i])->body);
  c->site = routine->entry->site;
  keep_plain_memory_in_step(&f, routine);
}

const ir_pass dlg_pass_lockstep = {"lockstep", run};
