/* Where the threads of a block may part, and which loops may wait for another thread.
 *
 *     int odd = 0;                      uniform
 *     if (threadIdx.x & 1) odd = 1;     now it differs by lane: the threads met again after the if
 *     if (odd) ...                      so they part here
 *
 * A value is uniform if the threads that compute it together agree on it. A private variable takes
 * on what is stored in it, and also what decides the branches and loops that lie around the store
 * but not around the variable. Memory read at one address is the same for all, as it is in any
 * program without a race, unless the kernel may be racing on purpose: on what is volatile, atomic,
 * or global and written, or anywhere once it has a loop that waits.
 *
 * Everything starts uniform and rises until nothing changes. */
#include "lang/passes/passes.h"

/* A call is followed into its function, so the depths of both add up. */
enum { MAX_DEPTH = 2 * IR_MAX_HEIGHT };

/* What lies around the code at hand: a branch, a loop, one round of it, or a function's body. */
typedef struct construct {
  struct construct *outer;
  ir_node *node;
  ir_kind left_by;     /* the jump that ends here, or IR_IF for none */
  ir_facts *choice;    /* what decides which threads run how much of it */
  size_t depth, loops; /* counting itself */
  uint32_t observations_before;
} construct;

/* C programs use one counter for many loops. So `x = value;` gives x facts of its own until its
 * block ends, whatever x holds elsewhere. */
typedef struct ir_definition {
  struct ir_definition *outer;
  const ir_node *block;
  const construct *inside;
  ir_facts facts;
  ir_facts carried; /* what an inner loop stores, which its next round reads */
} definition;

typedef struct analysis {
  ir_compiler *c;
  ir_routine *routine;
  ir_function *f;
  construct *inside, *body; /* the innermost, and that of `f` */
  uint32_t observations;    /* so far, in the order of the text */
  uint32_t last_retry;      /* the last of them that a compare-and-swap expects to find again */
  size_t depth;
  bool has_changed;
  bool judges_loops; /* once the rest is settled */
} analysis;

static const ir_facts UNIFORM = {IR_UNIFORM, IR_LOW_IS_UNKNOWN, 0};
static const ir_facts VARYING = {IR_BY_LANE, IR_LOW_IS_UNKNOWN, 0};

static ir_facts of_value(analysis *a, ir_node *node);
static void follow(analysis *a, ir_node *node);

static void widen(analysis *a, ir_facts *facts, ir_facts by) {
  ir_facts raised = dlg_facts_either(*facts, by);
  a->has_changed |= raised.variance != facts->variance || raised.low_bits != facts->low_bits ||
                    raised.observed != facts->observed;
  *facts = raised;
}

static void widen_node(analysis *a, ir_node *node, ir_variance variance) {
  a->has_changed |= variance > node->variance;
  if (variance > node->variance) node->variance = variance;
}

/* Something of `size` bytes that lasts from one round of the analysis to the next. */
static void *kept_for(analysis *a, const void *owner, uint64_t purpose, size_t size) {
  void **slot = dlg_ir_slot(a->c, owner, a->routine, purpose);
  if (!*slot) *slot = dlg_ir_alloc(a->c, size);
  return *slot;
}

static void descend(analysis *a, const ir_node *node) {
  dlg_ir_spend(a->c, 1);
  if (++a->depth > MAX_DEPTH)
    dlg_ir_exceed(a->c, node->at, "the depth of operators, statements and calls", MAX_DEPTH);
}

/* ---- Control ---- */

static construct *enter(analysis *a, ir_node *node, ir_kind left_by) {
  construct *in = kept_for(a, node, left_by, sizeof *in + sizeof(ir_facts));
  const construct *outer = a->inside;
  *in = (construct){a->inside,
                    node,
                    left_by,
                    (ir_facts *)(in + 1),
                    outer ? outer->depth + 1 : 1,
                    (outer ? outer->loops : 0) + (left_by == IR_BREAK),
                    a->observations};
  return a->inside = in;
}

static void leave(analysis *a) {
  a->inside = a->inside->outer;
}

static void choose_by(analysis *a, construct *in, ir_facts facts) {
  widen(a, in->choice, (ir_facts){dlg_facts_variance(facts), IR_LOW_IS_UNSET, facts.observed});
}

/* What decides who gets here, of those who were together at that depth. */
static ir_facts control_since(analysis *a, size_t depth) {
  ir_facts facts = {0};
  dlg_ir_spend(a->c, a->inside->depth / 16);
  for (const construct *in = a->inside; in && in->depth > depth; in = in->outer)
    facts = dlg_facts_either(facts, *in->choice);
  return facts;
}

/* ---- Variables and memory ---- */

/* A variable is taken to lie as far out as its outermost use. A goto may lead anywhere in its
 * function, so there every variable lies outside the body. */
static ir_region *touch(analysis *a, ir_region *region) {
  region = dlg_region_root(region);
  size_t depth = a->f->has_gotos ? a->body->depth - 1 : a->inside->depth;
  if (region->space != IR_PRIVATE || (region->is_touched && region->depth <= depth)) return region;
  a->has_changed |= region->is_touched;
  region->is_touched = true;
  region->depth = depth;
  return region;
}

static void store(analysis *a, ir_region *region, ir_facts value) {
  region = touch(a, region);
  widen(a, &region->facts, dlg_facts_either(value, control_since(a, region->depth)));
  for (definition *d = region->definition; d; d = d->outer) {
    ir_facts stored = dlg_facts_either(value, control_since(a, d->inside->depth));
    d->facts = dlg_facts_either(d->facts, stored);
    if (a->inside->loops > d->inside->loops) widen(a, &d->carried, stored);
  }
}

static void store_in(analysis *a, ir_variable *variable, ir_facts value) {
  store(a, dlg_region_of(a->c, a->routine, variable), dlg_facts_as(variable->type, value));
}

static ir_facts observe(analysis *a) {
  return (ir_facts){IR_BY_LANE, IR_LOW_IS_UNKNOWN, ++a->observations};
}

static ir_facts of_address(analysis *a, ir_node *place) {
  if (place->kind == IR_MEMBER) return of_address(a, place->member.object);
  if (place->kind == IR_DEREFERENCE) return of_value(a, place->pointer);
  if (place->kind == IR_VARIABLE) touch(a, place->region);
  return place->kind == IR_VARIABLE || place->kind == IR_STRING ? UNIFORM : of_value(a, place);
}

static ir_facts of_contents(analysis *a, const ir_node *place) {
  const ir_region *region = touch(a, place->region);
  if (region->space == IR_PRIVATE)
    return region->definition ? region->definition->facts : region->facts;
  if (place->type->qualifiers & IR_VOLATILE) return observe(a);
  unsigned racy = region->space == IR_LOCAL && !a->routine->may_wait ? IR_IS_ATOMIC : IR_IS_WRITTEN;
  return (ir_facts){region->uses & racy ? IR_BY_LANE : IR_UNIFORM, IR_LOW_IS_UNKNOWN,
                    region->facts.observed};
}

DLG_NOINLINE static ir_facts of_load(analysis *a, ir_node *place, ir_facts address) {
  ir_facts contents = of_contents(a, place);
  return place->kind == IR_VARIABLE ? dlg_facts_as(place->type, contents)
                                    : dlg_facts_computed_from(address, contents);
}

DLG_NOINLINE static ir_facts of_store(analysis *a, ir_node *node) {
  ir_node *place = node->store.place;
  ir_facts value = node->store.value ? of_value(a, node->store.value) : UNIFORM;
  ir_facts address = of_address(a, place);
  if (node->kind == IR_POSTFIX)
    value = dlg_facts_blurred(of_load(a, place, address));
  else if (!ir_is_plain_store(node))
    value = dlg_facts_of_operator(node, of_load(a, place, address), value);
  if (place->kind != IR_VARIABLE) value = dlg_facts_computed_from(address, value);
  store(a, place->region, value);
  return value;
}

/* ---- Calls ---- */

/* A counter that only ever goes up gives a new value each time, so asking it is no waiting. */
static ir_facts of_atomic(analysis *a, const ir_node *call, const ir_facts *args) {
  bool is_users_swap =
      ir_is_built_in(call, IR_FN_ATOMIC_CMPXCHG) && !ir_is_in_library(a->c, call->at);
  if (is_users_swap && args[1].observed > a->last_retry) a->last_retry = args[1].observed;
  return dlg_region_root(call->built_in.args.items[0]->target)->uses & IR_IS_MORE_THAN_COUNTED
             ? observe(a)
             : VARYING;
}

/* The arguments of a warp's operation are the mask, a value, and the lane or the
 * value that is wanted. */
static ir_facts of_warp_operation(const ir_node *call, const ir_facts *args, ir_facts all) {
  if (call->type->kind == IR_VOID) return UNIFORM;
  bool is_shared =
      dlg_facts_variance(args[2]) <= IR_BY_WARP ||
      (ir_is_built_in(call, IR_FN_WARP_EXCHANGE) && dlg_facts_variance(args[1]) <= IR_BY_WARP);
  /* Lanes that name different sets get different answers. */
  is_shared &= dlg_facts_variance(args[0]) <= IR_BY_WARP;
  return (ir_facts){is_shared ? IR_BY_WARP : IR_BY_LANE, IR_LOW_IS_UNKNOWN, all.observed};
}

static ir_facts of_built_in(analysis *a, const ir_node *call, const ir_facts *args, ir_facts all) {
  switch (dlg_ir_built_ins[call->built_in.which].nature) {
  case IR_POSITION: return dlg_facts_of_position(call, all);
  case IR_BLOCK_WIDE: return (ir_facts){IR_UNIFORM, IR_LOW_IS_UNKNOWN, all.observed};
  case IR_WARP_WIDE: return of_warp_operation(call, args, all);
  case IR_AMONG_LANES: return (ir_facts){IR_BY_LANE, IR_LOW_IS_UNKNOWN, all.observed};
  case IR_ATOMIC: return of_atomic(a, call, args);
  default:
    IR_FOR_CHILDREN (arg, call)
      if ((*arg)->target) store(a, (*arg)->target, all);
    return ir_has_nature(call, IR_PRINTS) ? VARYING : all;
  }
}

static void follow_function(analysis *a, ir_function *f, const ir_facts *args) {
  ir_function *caller = a->f;
  construct *callers_body = a->body;
  a->f = f;
  a->body = enter(a, f->body, IR_RETURN);
  if (f->has_gotos) choose_by(a, a->body, VARYING);
  for (size_t i = 0; i < f->params.count; i++)
    store_in(a, f->params.items[i], args ? args[i] : UNIFORM);
  follow(a, f->body);
  f->is_left_apart = a->body->choice->variance;
  leave(a);
  a->body = callers_body;
  a->f = caller;
}

/* A plain function serves many calls, and was analysed for uniform arguments. */
static ir_facts of_plain_call(ir_facts result, ir_facts args) {
  args.low_bits = args.variance == IR_BY_LANE ? IR_LOW_IS_UNKNOWN : IR_LOW_IS_UNSET;
  return dlg_facts_either(result, args);
}

DLG_NOINLINE static ir_facts of_call(analysis *a, const ir_node *call) {
  ir_nodes given = dlg_ir_children(call);
  ir_facts *args = kept_for(a, call, IR_CALL, (given.count + 1) * sizeof *args);
  ir_facts all = UNIFORM;
  for (size_t i = 0; i < given.count; i++)
    all = dlg_facts_computed_from(all, args[i] = of_value(a, given.items[i]));
  if (call->kind == IR_BUILT_IN) return of_built_in(a, call, args, all);
  ir_function *callee = call->call.function;
  ir_region *result = dlg_region_of(a->c, a->routine, callee->returned);
  if (callee->is_plain) return of_plain_call(result->facts, all);
  touch(a, result);
  follow_function(a, callee, args);
  return result->facts;
}

/* ---- Expressions ---- */

DLG_NOINLINE static ir_facts of_choice(analysis *a, ir_node *node) {
  ir_nodes parts = dlg_ir_children(node);
  ir_facts facts = of_value(a, parts.items[0]);
  choose_by(a, enter(a, node, IR_IF), facts);
  for (size_t i = 1; i < parts.count; i++)
    facts = dlg_facts_computed_from(facts, of_value(a, parts.items[i]));
  leave(a);
  return facts;
}

static ir_facts of_binary(analysis *a, ir_node *node) {
  ir_facts left = of_value(a, node->binary.left);
  ir_facts right = of_value(a, node->binary.right);
  if (ir_is_equality(node->binary.op))
    node->binary.observed = left.observed < right.observed ? left.observed : right.observed;
  return dlg_facts_of_operator(node, left, right);
}

static ir_facts of_cast(analysis *a, ir_node *node) {
  ir_facts facts = of_value(a, node->source);
  /* Each thread's private memory may lie elsewhere. */
  bool shows_address = node->source->target && !node->target;
  return shows_address ? dlg_facts_computed_from(facts, VARYING) : facts;
}

/* A long chain of operators stacks this frame up, so the cases with large frames stay calls. */
static ir_facts of_expression(analysis *a, ir_node *node) {
  ir_facts facts = UNIFORM;
  switch (node->kind) {
  case IR_INTEGER: return dlg_facts_of_integer(node);
  case IR_VARIABLE:
  case IR_MEMBER:
  case IR_DEREFERENCE: return of_load(a, node, of_address(a, node));
  case IR_ADDRESS:
  case IR_DECAY: return of_address(a, node->place);
  case IR_CAST: return of_cast(a, node);
  case IR_UNARY: return dlg_facts_blurred(of_value(a, node->unary.operand));
  case IR_BINARY: return of_binary(a, node);
  case IR_LOGICAL:
  case IR_CHOICE: return of_choice(a, node);
  case IR_ASSIGN:
  case IR_POSTFIX: return of_store(a, node);
  case IR_CALL:
  case IR_BUILT_IN: return of_call(a, node);
  case IR_SEQUENCE:
    IR_FOR_CHILDREN (step, node)
      facts = of_value(a, *step);
    return facts;
  default: return UNIFORM;
  }
}

static ir_facts of_value(analysis *a, ir_node *node) {
  descend(a, node);
  ir_facts facts = dlg_facts_as(node->type, of_expression(a, node));
  a->depth--;
  return facts;
}

/* ---- Loops that wait ---- */

static void note_waiting(analysis *a, bool *may_wait) {
  if (a->routine->is_free_to_hang) return;
  a->has_changed |= !*may_wait;
  *may_wait = a->routine->may_wait = true;
}

static void judge_loop(analysis *a, const construct *loop) {
  const ir_facts *escapes = kept_for(a, loop->node, IR_RETURN, sizeof *escapes);
  uint32_t observed = dlg_facts_either(*loop->choice, *escapes).observed;
  uint32_t since = loop->observations_before;
  if (a->observations == since || observed <= since || ir_is_in_library(a->c, loop->node->at))
    return;
  if (loop->node->loop.may_wait ||
      (a->last_retry > since && dlg_loop_only_retries(a->c, loop->node, since)))
    return;
  note_waiting(a, &loop->node->loop.may_wait);
  loop->node->loop.works_meanwhile = dlg_loop_works_meanwhile(a->c, loop->node);
}

/* ---- Statements ---- */

static void follow_branch(analysis *a, ir_node *node) {
  ir_nodes parts = dlg_ir_children(node);
  ir_facts condition = of_value(a, parts.items[0]);
  widen_node(a, node, dlg_facts_variance(condition));
  choose_by(a, enter(a, node, node->kind == IR_SWITCH ? IR_BREAK : IR_IF), condition);
  for (size_t i = 1; i < parts.count; i++)
    follow(a, parts.items[i]);
  leave(a);
}

static void follow_loop(analysis *a, ir_node *node) {
  construct *loop = enter(a, node, IR_BREAK);
  if (!node->loop.tests_last) choose_by(a, loop, of_value(a, node->loop.condition));
  enter(a, node, IR_CONTINUE);
  follow(a, node->loop.body);
  leave(a);
  follow(a, node->loop.step);
  if (node->loop.tests_last) choose_by(a, loop, of_value(a, node->loop.condition));
  widen_node(a, node, loop->choice->variance);
  if (a->judges_loops) judge_loop(a, loop);
  leave(a);
}

static void follow_jump(analysis *a, ir_node *node) {
  if (node->kind == IR_RETURN && node->jump.value)
    store_in(a, a->f->returned, of_value(a, node->jump.value));
  ir_kind kind = node->kind == IR_GOTO ? IR_RETURN : node->kind;
  construct *target = a->inside;
  while (target->left_by != kind)
    target = target->outer;
  ir_facts control = control_since(a, a->f->has_gotos ? a->body->depth - 1 : target->depth);
  widen_node(a, node, control.variance);
  choose_by(a, target, control);
  if (node->kind == IR_BREAK || node->kind == IR_CONTINUE) node->jump.leaves = target->node;
  for (construct *in = a->inside; in != target; in = in->outer) {
    if (in->left_by != IR_BREAK) continue;
    if (in->node->kind == IR_LOOP) in->node->loop.is_left_apart |= control.variance != IR_UNIFORM;
    widen(a, kept_for(a, in->node, IR_RETURN, sizeof control), control);
  }
}

/* Any label may be the head of a loop. */
static void follow_label(analysis *a, ir_node *node) {
  if (a->body->choice->observed > a->observations) note_waiting(a, &node->mark.may_wait);
}

static ir_region *defined_by(analysis *a, const ir_node *node) {
  bool declares = node->kind == IR_DECLARE && node->declare.value;
  if (!declares && !(ir_is_plain_store(node) && node->store.place->kind == IR_VARIABLE))
    return NULL;
  ir_variable *variable = declares ? node->declare.variable : node->store.place->variable;
  ir_region *region = dlg_region_of(a->c, a->routine, variable);
  return region->space == IR_PRIVATE && !(region->uses & IR_IS_POINTED_TO) ? region : NULL;
}

static void define(analysis *a, const ir_node *block, const ir_node *node, ir_region *region) {
  ir_facts value = of_value(a, ir_last(dlg_ir_children(node)));
  if (region->definition && region->definition->block == block)
    region->definition = region->definition->outer;
  store(a, region, value);
  definition *d = kept_for(a, node, IR_DECLARE, sizeof *d);
  *d = (definition){region->definition, block, a->inside, dlg_facts_either(value, d->carried),
                    d->carried};
  region->definition = d;
}

static void follow_block(analysis *a, const ir_node *block) {
  bool runs_in_order = !a->f->has_gotos;
  for (const construct *in = a->inside; in != a->body; in = in->outer)
    runs_in_order &= in->node->kind != IR_SWITCH;
  dlg_ir_spend(a->c, a->inside->depth / 16);
  IR_FOR_CHILDREN (statement, block) {
    ir_region *region = runs_in_order ? defined_by(a, *statement) : NULL;
    if (region)
      define(a, block, *statement, region);
    else
      follow(a, *statement);
  }
  IR_FOR_CHILDREN (statement, block) {
    ir_region *region = defined_by(a, *statement);
    if (region && region->definition && region->definition->block == block)
      region->definition = region->definition->outer;
  }
}

static void follow_declaration(analysis *a, const ir_node *node) {
  if (node->declare.value)
    store_in(a, node->declare.variable, of_value(a, node->declare.value));
  else
    touch(a, dlg_region_of(a->c, a->routine, node->declare.variable));
}

static void follow(analysis *a, ir_node *node) {
  descend(a, node);
  switch (node->kind) {
  case IR_BLOCK: follow_block(a, node); break;
  case IR_DECLARE: follow_declaration(a, node); break;
  case IR_IF:
  case IR_SWITCH: follow_branch(a, node); break;
  case IR_LOOP: follow_loop(a, node); break;
  case IR_CASE: break;
  case IR_LABEL: follow_label(a, node); break;
  case IR_GOTO:
  case IR_BREAK:
  case IR_CONTINUE:
  case IR_RETURN: follow_jump(a, node); break;
  default: of_value(a, node);
  }
  a->depth--;
}

static void settle(ir_compiler *c, ir_routine *routine, ir_function *f, bool judges_loops) {
  ir_region *result = dlg_region_of(c, routine, f->returned);
  result->is_touched = true;
  for (bool has_changed = true; has_changed;) {
    analysis a = {.c = c, .routine = routine, .judges_loops = judges_loops};
    follow_function(&a, f, NULL);
    has_changed = a.has_changed;
  }
}

static void run(ir_compiler *c, ir_routine *routine) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    ir_function *f = routine->functions.items[i];
    if (f->is_plain || f == routine->entry) settle(c, routine, f, false);
  }
  /* Only now is it known which loops merely retry. */
  if (!routine->entry->is_plain) settle(c, routine, routine->entry, true);
}

const ir_pass dlg_pass_variance = {"variance", run};
