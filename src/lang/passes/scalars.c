/* Decides what the block does as a whole, outside the loops over its threads. A statement is split
 * if the block runs it, with loops over the threads inside; and a variable is the block's if it is
 * uniform and only such statements store to it.
 *
 *     float sum = 0;                     each thread's
 *     for (int k = 0; k < n; k++)        split, and k is the block's
 *       sum += x[k] * y[t];
 *
 * What waits must be split. Other loops and tests of bounds are split so that the innermost loop is
 * one over threads, which a compiler can make into vectors. That pays only where most threads take
 * part. A loop in which each thread strides along by the same amount gets a counter for the block:
 *
 *     for (int i = t; i < n; i += 32)    int first = t; for (int k = 0; first + k < n; k += 32) */
#include "lang/passes/loops.h"

enum { LONGEST_UNROLLED = 32, LARGEST_UNROLLED = 2000, MOST_KEPT_BYTES = 256 };

typedef struct planner {
  ir_compiler *c;
  const void *key;
  size_t aggregate_bytes; /* of a thread's arrays and structs */
  ir_list variables;
  bool has_changed;
} planner;

ir_usage *dlg_usage_of(ir_compiler *c, const ir_variable *variable) {
  void **slot = dlg_ir_slot(c, variable, &dlg_pass_scalars, 0);
  if (!*slot) *slot = dlg_ir_alloc(c, sizeof(ir_usage));
  return *slot;
}

ir_variable *dlg_defined_by(const ir_node *statement) {
  bool stores = ir_is_store(statement) && statement->store.place->kind == IR_VARIABLE;
  ir_variable *variable = statement->kind == IR_DECLARE ? statement->declare.variable
                          : stores                      ? statement->store.place->variable
                                                        : NULL;
  return variable && ir_is_private(variable) ? variable : NULL;
}

/* ---- Questions about a piece of code ---- */

enum { ASKS_FOR_THREAD = 1, SHOWS_ORDER = 2, IS_KNOWN = 4 };

static unsigned traits_of(ir_compiler *c, const ir_node *node);

static unsigned traits_of_function(ir_compiler *c, const ir_function *f) {
  void **slot = dlg_ir_slot(c, f, &dlg_pass_scalars, 0);
  if (!*slot) *slot = (void *)(uintptr_t)(traits_of(c, f->body) | IS_KNOWN);
  return (unsigned)(uintptr_t)*slot;
}

/* A private array that stays in memory would be shared by the lanes of a vector. */
static unsigned own_traits(ir_compiler *c, const ir_node *node) {
  if (node->type && node->type->qualifiers & IR_VOLATILE) return SHOWS_ORDER;
  if (node->kind == IR_CALL) return traits_of_function(c, node->call.function);
  if (node->kind == IR_VARIABLE && ir_is_private(node->variable))
    return dlg_ir_size(node->type) > LARGEST_ON_STACK ? SHOWS_ORDER : 0;
  if (node->kind == IR_ADDRESS || node->kind == IR_DECAY) {
    const ir_variable *variable = ir_variable_behind(node->place);
    return variable && ir_is_private(variable) ? SHOWS_ORDER : 0;
  }
  if (node->kind != IR_BUILT_IN) return node->kind == IR_LABEL ? SHOWS_ORDER : 0;
  if (ir_is_built_in(node, IR_FN_LOCAL_ID) || ir_is_built_in(node, IR_FN_GLOBAL_ID))
    return ASKS_FOR_THREAD;
  bool is_quiet = ir_has_nature(node, IR_PURE) || ir_has_nature(node, IR_POSITION) ||
                  ir_is_built_in(node, IR_FN_NEXT_THREAD) || ir_is_collective(node);
  return is_quiet ? 0 : SHOWS_ORDER;
}

static unsigned traits_of(ir_compiler *c, const ir_node *node) {
  dlg_ir_spend(c, 1);
  unsigned traits = own_traits(c, node);
  IR_FOR_CHILDREN (child, node)
    traits |= traits_of(c, *child);
  return traits;
}

bool dlg_is_independent(ir_compiler *c, const ir_node *node) {
  return !(traits_of(c, node) & SHOWS_ORDER);
}

static bool may_be_of_block(ir_compiler *c, const ir_node *node) {
  switch (node->kind) {
  case IR_VARIABLE:
    return !ir_is_private(node->variable) || dlg_usage_of(c, node->variable)->is_of_block;
  case IR_DEREFERENCE: return node->region && ir_space_of(node->region) != IR_PRIVATE;
  case IR_CALL: return node->call.function->is_plain;
  case IR_BUILT_IN: return !ir_is_collective(node);
  case IR_ASSIGN:
  case IR_POSTFIX:
  case IR_AGGREGATE: return false;
  default: return true;
  }
}

bool dlg_is_of_block(ir_compiler *c, const ir_node *value) {
  dlg_ir_spend(c, 1);
  if (!may_be_of_block(c, value) || own_traits(c, value) & ~(unsigned)IS_KNOWN) return false;
  IR_FOR_CHILDREN (child, value)
    if (!dlg_is_of_block(c, *child)) return false;
  return true;
}

static bool reads(const ir_node *node, bool is_read) {
  bool is_memory =
      node->kind == IR_DEREFERENCE || (node->kind == IR_VARIABLE && !ir_is_private(node->variable));
  if (is_memory && is_read) return true;
  bool reads_children = node->kind == IR_MEMBER ? is_read : !ir_names_place(node);
  IR_FOR_CHILDREN (child, node)
    if (reads(*child, reads_children)) return true;
  return false;
}

bool dlg_reads_memory(const ir_node *value) {
  return reads(value, true);
}

/* ---- Counting stores, and giving strides a counter ---- */

static ir_usage *note_variable(planner *p, ir_variable *variable) {
  if (dlg_ir_is_first(p->c, p->key, variable)) {
    dlg_ir_push(p->c, &p->variables, variable);
    if (dlg_ir_is_aggregate(variable->type)) p->aggregate_bytes += dlg_ir_size(variable->type);
  }
  return dlg_usage_of(p->c, variable);
}

/* Whether it is never negative, in a program that does not overflow. */
static bool is_natural(ir_compiler *c, const ir_node *value) {
  dlg_ir_spend(c, 1);
  if (value->kind == IR_INTEGER) return value->integer <= INT32_MAX;
  if (value->kind == IR_CAST) return dlg_ir_size(value->type) >= 4 && is_natural(c, value->source);
  if (value->kind == IR_VARIABLE)
    return dlg_usage_of(c, value->variable)->starts_natural &&
           dlg_usage_of(c, value->variable)->stores == 1 &&
           !dlg_usage_of(c, value->variable)->is_pointed_to;
  if (value->kind == IR_CALL && !value->call.args.count) {
    const ir_node *only = dlg_ir_unwrapped(value->call.function->body);
    return only->kind == IR_RETURN && is_natural(c, only->jump.value);
  }
  if (value->kind != IR_BINARY) return ir_has_nature(value, IR_POSITION);
  return value->binary.op != IR_SUBTRACT && is_natural(c, value->binary.left) &&
         is_natural(c, value->binary.right);
}

static void count_stores(planner *p, const ir_node *node) {
  dlg_ir_spend(p->c, 1);
  IR_FOR_CHILDREN (child, node)
    count_stores(p, *child);
  bool points = node->kind == IR_ADDRESS || node->kind == IR_DECAY;
  ir_variable *variable = node->kind == IR_DECLARE ? node->declare.variable
                          : ir_is_store(node)      ? ir_variable_behind(node->store.place)
                          : points                 ? ir_variable_behind(node->place)
                                                   : NULL;
  if (!variable || !ir_is_private(variable)) return;
  ir_usage *usage = note_variable(p, variable);
  usage->is_pointed_to |= points;
  usage->stores += !points;
}

static bool is_stride(ir_compiler *c, const ir_node *start, const ir_node *loop) {
  if (start->kind != IR_DECLARE || !start->declare.value || loop->kind != IR_LOOP) return false;
  const ir_variable *index = start->declare.variable;
  const ir_usage *usage = dlg_usage_of(c, index);
  const ir_node *step = loop->loop.step;
  return loop->variance && index && dlg_defined_by(step) == index && step->kind == IR_ASSIGN &&
         step->store.op == IR_ADD && usage->stores == 2 && !usage->is_pointed_to &&
         dlg_ir_is_integer(index->type) && dlg_ir_size(index->type) >= 4 &&
         dlg_ir_is_integer(step->store.value->type) && !(index->type->qualifiers & IR_VOLATILE);
}

/* From a negative start the counter may pass the largest int, so then it wraps. A compiler no
 * longer sees that neighbours use neighbouring memory, but memory is still used in order. */
static void add_counter(planner *p, ir_node *block) {
  ir_compiler *c = p->c;
  ir_node *start = block->block.statements.items[0], *loop = block->block.statements.items[1];
  ir_variable *index = start->declare.variable;
  const ir_type *type = is_natural(c, start->declare.value)
                            ? index->type->bare
                            : dlg_ir_integer_of_size(c, dlg_ir_size(index->type), false);
  ir_variable *first = dlg_ir_new_variable(c, index->at, "first", type, IR_AUTOMATIC);
  ir_variable *counter = dlg_ir_new_variable(c, index->at, "counter", type, IR_AUTOMATIC);
  ir_node *count = dlg_ir_use(c, loop->at, counter);
  note_variable(p, first)->stores = 1;
  *note_variable(p, counter) = (ir_usage){.stores = 2, .counts_rounds = true};
  dlg_usage_of(c, index)->formula = dlg_ir_convert(
      c, dlg_ir_binary(c, IR_ADD, dlg_ir_use(c, loop->at, first), count), index->type->bare);
  loop->loop.step =
      dlg_ir_update(c, IR_ADD, count, dlg_ir_convert(c, loop->loop.step->store.value, type));
  ir_node *declarations[] = {
      dlg_ir_declare(c, first, dlg_ir_convert(c, start->declare.value, type)),
      dlg_ir_declare(c, counter, dlg_ir_zero(c, index->at, type))};
  *block = *dlg_ir_block_of(c, block->at, IR_NODES(declarations[0], declarations[1], loop));
}

static void count_strides(planner *p, ir_node *node) {
  ir_variable *defined = dlg_defined_by(node);
  if (defined &&
      (node->kind == IR_DECLARE ? node->declare.value != NULL
                                : ir_is_plain_store(node) && defined->storage == IR_TEMPORARY))
    dlg_usage_of(p->c, defined)->starts_natural =
        is_natural(p->c, node->kind == IR_DECLARE ? node->declare.value : node->store.value);
  if (node->type) return;
  IR_FOR_CHILDREN (child, node)
    count_strides(p, *child);
  if (node->kind != IR_BLOCK || node->block.is_function || node->block.statements.count != 2)
    return;
  if (is_stride(p->c, node->block.statements.items[0], node->block.statements.items[1]))
    add_counter(p, node);
}

/* ---- Which statements are split ---- */

typedef struct tally {
  size_t tests, constants;
} tally;

static bool tally_comparisons(const ir_node *node, tally *t) {
  if (node->kind == IR_LOGICAL)
    return tally_comparisons(node->binary.left, t) && tally_comparisons(node->binary.right, t);
  if (node->kind != IR_BINARY || node->binary.op < IR_LESS || node->binary.op > IR_AT_LEAST)
    return false;
  t->tests++;
  t->constants += node->binary.left->kind == IR_INTEGER || node->binary.right->kind == IR_INTEGER;
  return dlg_ir_is_integer(node->binary.left->type);
}

/* As in `i < n`, which most threads of most blocks pass; and unlike `t == 0` or `t < 32`. */
static bool tests_bounds(const ir_node *branch) {
  tally t = {0};
  return tally_comparisons(branch->branch.condition, &t) && t.constants < t.tests &&
         ir_is_empty(branch->branch.otherwise);
}

static bool is_short(const ir_node *loop) {
  const ir_node *test = loop->loop.condition;
  return test->kind == IR_BINARY && test->binary.right->kind == IR_INTEGER &&
         (test->binary.op == IR_LESS || test->binary.op == IR_AT_MOST) &&
         test->binary.right->integer <= LONGEST_UNROLLED;
}

/* About how many nodes there are once the loops in it are unrolled. A call brings its body. */
static size_t unrolled_size(ir_compiler *c, const ir_node *node) {
  enum { USUAL_FUNCTION = 20 };
  size_t size = node->kind == IR_CALL ? USUAL_FUNCTION : 1;
  dlg_ir_spend(c, 1);
  IR_FOR_CHILDREN (child, node)
    size += unrolled_size(c, *child);
  bool is_unrolled = node->kind == IR_LOOP && node->loop.unroll && is_short(node);
  return is_unrolled ? size * dlg_max(node->loop.condition->binary.right->integer, 1) : size;
}

/* Nested loops that are all unrolled can keep a C compiler busy for minutes. */
static void choose_unrolling(ir_compiler *c, ir_node *loop) {
  loop->loop.unroll = is_short(loop) ? LONGEST_UNROLLED + 1 : 0;
  if (loop->loop.unroll && unrolled_size(c, loop) > LARGEST_UNROLLED) loop->loop.unroll = 0;
}

static bool has_counter(ir_compiler *c, const ir_node *loop) {
  const ir_variable *counter = dlg_defined_by(loop->loop.step);
  return counter && dlg_usage_of(c, counter)->counts_rounds &&
         dlg_usage_of(c, counter)->is_of_block;
}

static bool mark(ir_compiler *c, ir_node *node, bool is_dense);

/* Each of these returns whether threads may jump out of the statement. */
static bool mark_if(ir_compiler *c, ir_node *node, bool is_dense) {
  bool is_of_block = !node->variance && dlg_is_of_block(c, node->branch.condition);
  bool stays_dense = is_dense && (!node->variance || tests_bounds(node));
  bool jumps = mark(c, node->branch.then, stays_dense);
  jumps |= mark(c, node->branch.otherwise, stays_dense);
  node->syncs |= (node->branch.then->syncs | node->branch.otherwise->syncs) & IR_IS_SPLIT;
  bool has_work = jumps || dlg_ir_contains(c, node->branch.then, IR_KIND(IR_DEREFERENCE));
  if (is_dense && has_work && !is_of_block && !node->syncs && ir_is_empty(node->branch.otherwise))
    node->syncs |= IR_MAY_GO_IN_RUNS;
  if (stays_dense && jumps)
    node->syncs |= is_of_block ? IR_IS_SPLIT : IR_ENDS_LOOP;
  else if (stays_dense && has_work && (is_of_block || tests_bounds(node)) &&
           dlg_is_independent(c, node))
    node->syncs |= IR_IS_SPLIT;
  return jumps;
}

static bool mark_loop(ir_compiler *c, ir_node *node, bool is_dense) {
  is_dense &= !node->variance || has_counter(c, node);
  mark(c, node->loop.body, is_dense && (!is_short(node) || node->syncs & IR_SYNCS));
  choose_unrolling(c, node);
  node->syncs |= node->loop.body->syncs & IR_IS_SPLIT;
  /* Threads that stride along take their rounds together, so that memory is read in order. */
  if (is_dense && !is_short(node) && (has_counter(c, node) || dlg_is_independent(c, node)))
    node->syncs |= IR_IS_SPLIT;
  return dlg_ir_contains(c, node, IR_KIND(IR_RETURN));
}

static bool mark_block(ir_compiler *c, ir_node *node, bool is_dense) {
  bool jumps = false;
  IR_FOR_CHILDREN (statement, node) {
    const ir_node *each = *statement;
    bool leaves = mark(c, *statement, is_dense);
    is_dense &= !leaves || (each->kind == IR_IF && (!each->variance || tests_bounds(each)));
    jumps |= leaves;
    node->syncs |= each->syncs & IR_IS_SPLIT;
  }
  return jumps && !node->block.is_function;
}

/* `is_dense` says that most threads get here, and that nothing around it forbids splitting. */
static bool mark(ir_compiler *c, ir_node *node, bool is_dense) {
  dlg_ir_spend(c, 1);
  node->syncs &= IR_SYNCS;
  if (node->syncs) node->syncs |= IR_IS_SPLIT;
  switch (node->kind) {
  case IR_BLOCK: return mark_block(c, node, is_dense);
  case IR_IF: return mark_if(c, node, is_dense);
  case IR_LOOP: return mark_loop(c, node, is_dense);
  case IR_SWITCH: return mark(c, node->selection.body, false);
  default: return node->kind == IR_BREAK || node->kind == IR_CONTINUE || node->kind == IR_RETURN;
  }
}

/* ---- Which variables are the block's ---- */

static void demote(planner *p, const ir_variable *variable) {
  ir_usage *usage = dlg_usage_of(p->c, variable);
  p->has_changed |= usage->is_of_block;
  usage->is_of_block = false;
}

static void demote_stored(planner *p, const ir_node *node) {
  dlg_ir_spend(p->c, 1);
  if (dlg_defined_by(node)) demote(p, dlg_defined_by(node));
  IR_FOR_CHILDREN (child, node)
    demote_stored(p, *child);
}

/* The block comes to this statement as a whole. */
static void check_stores(planner *p, const ir_node *node) {
  if (dlg_defined_by(node)) {
    const ir_node *value = node->kind == IR_DECLARE ? node->declare.value : node->store.value;
    bool is_count = value && ir_is_built_in(value, IR_FN_BLOCK_COUNT);
    if (value && !is_count && !dlg_is_of_block(p->c, value)) demote_stored(p, node);
  } else if (node->kind == IR_BLOCK || node->kind == IR_SEQUENCE) {
    IR_FOR_CHILDREN (each, node)
      check_stores(p, *each);
  } else if (node->type || (node->syncs & (IR_IS_SPLIT | IR_MAY_GO_IN_RUNS)) != IR_IS_SPLIT) {
    demote_stored(p, node);
  } else {
    ir_nodes parts = dlg_ir_children(node);
    demote_stored(p, parts.items[0]);
    for (size_t i = 1; i < parts.count; i++)
      check_stores(p, parts.items[i]);
  }
}

static bool is_candidate(ir_compiler *c, const ir_variable *variable) {
  const ir_usage *usage = dlg_usage_of(c, variable);
  const ir_region *region = variable->region ? dlg_region_root(variable->region) : NULL;
  bool is_uniform = region && region->space == IR_PRIVATE && !dlg_facts_variance(region->facts);
  return (is_uniform || usage->counts_rounds) && !usage->is_pointed_to && !usage->formula &&
         !dlg_ir_is_aggregate(variable->type) && !(variable->type->qualifiers & IR_VOLATILE);
}

/* A goto needs its label in the same loop over threads, so with one nothing is split at will. */
static void run(ir_compiler *c, ir_routine *routine) {
  ir_function *f = routine->entry;
  planner p = {.c = c, .key = dlg_ir_new_key(c), .has_changed = true};
  count_stores(&p, f->body);
  bool is_free = !f->has_gotos && p.aggregate_bytes <= MOST_KEPT_BYTES;
  if (is_free) count_strides(&p, f->body);
  for (size_t i = 0; i < p.variables.count; i++)
    dlg_usage_of(c, p.variables.items[i])->is_of_block =
        !f->has_gotos && is_candidate(c, p.variables.items[i]);
  for (size_t i = 0; i < f->params.count; i++)
    dlg_usage_of(c, f->params.items[i])->is_of_block = true;
  while (p.has_changed) {
    p.has_changed = false;
    mark(c, f->body, is_free);
    check_stores(&p, f->body);
  }
}

const ir_pass dlg_pass_scalars = {"scalars", run};
