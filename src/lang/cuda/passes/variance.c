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
#include "lang/cuda/passes/passes.h"

/* A call is followed into its function, so the depths of both add up. */
enum { MAX_DEPTH = 2 * CU_MAX_HEIGHT };

/* What lies around the code at hand: a branch, a loop, one round of it, or a function's body. */
typedef struct construct {
  struct construct *outer;
  cu_node *node;
  cu_node_kind left_by; /* the jump that ends here, or CU_IF for none */
  cu_facts *choice;     /* what decides which threads run how much of it */
  size_t depth, loops;  /* counting itself */
  uint32_t observations_before;
} construct;

/* C programs use one counter for many loops. So `x = value;` gives x facts of its own until its
 * block ends, whatever x holds elsewhere. */
typedef struct cu_definition {
  struct cu_definition *outer;
  const cu_node *block;
  const construct *inside;
  cu_facts facts;
  cu_facts carried; /* what an inner loop stores, which its next round reads */
} definition;

typedef struct analysis {
  cu_compiler *c;
  cu_kernel *k;
  cu_function *f;
  construct *inside, *body; /* the innermost, and that of `f` */
  uint32_t observations;    /* so far, in the order of the text */
  uint32_t last_retry;      /* the last of them that a compare-and-swap expects to find again */
  size_t depth;
  bool has_changed;
} analysis;

static const cu_facts UNIFORM = {CU_UNIFORM, CU_LOW_IS_UNKNOWN, 0};
static const cu_facts VARYING = {CU_BY_LANE, CU_LOW_IS_UNKNOWN, 0};

static cu_facts of_value(analysis *a, cu_node *node);
static void follow(analysis *a, cu_node *node);

static void widen(analysis *a, cu_facts *facts, cu_facts by) {
  cu_facts raised = dlg_cu_either(*facts, by);
  a->has_changed |= raised.variance != facts->variance || raised.low_bits != facts->low_bits ||
                    raised.observed != facts->observed;
  *facts = raised;
}

static void widen_node(analysis *a, cu_node *node, cu_variance variance) {
  a->has_changed |= variance > node->variance;
  if (variance > node->variance) node->variance = (uint8_t)variance;
}

/* Something of `size` bytes that lasts from one round of the analysis to the next. */
static void *kept_for(analysis *a, const void *owner, uint64_t purpose, size_t size) {
  void **slot = dlg_cu_slot(a->c, owner, a->k, purpose);
  if (!*slot) *slot = dlg_cu_alloc(a->c, size);
  return *slot;
}

static void descend(analysis *a, const cu_node *node) {
  dlg_cu_spend(a->c, 1);
  if (++a->depth > MAX_DEPTH)
    dlg_cu_exceed(a->c, node->at, "the depth of operators, statements and calls", MAX_DEPTH);
}

/* ---- Control ---- */

static construct *enter(analysis *a, cu_node *node, cu_node_kind left_by) {
  construct *in = kept_for(a, node, left_by, sizeof *in + sizeof(cu_facts));
  const construct *outer = a->inside;
  *in = (construct){a->inside,
                    node,
                    left_by,
                    (cu_facts *)(in + 1),
                    outer ? outer->depth + 1 : 1,
                    (outer ? outer->loops : 0) + (left_by == CU_BREAK),
                    a->observations};
  return a->inside = in;
}

static void leave(analysis *a) {
  a->inside = a->inside->outer;
}

static void choose_by(analysis *a, construct *in, cu_facts facts) {
  widen(a, in->choice, (cu_facts){dlg_cu_variance_of(facts), CU_LOW_IS_UNSET, facts.observed});
}

/* What decides who gets here, of those who were together at that depth. */
static cu_facts control_since(analysis *a, size_t depth) {
  cu_facts facts = {0};
  dlg_cu_spend(a->c, a->inside->depth / 16);
  for (const construct *in = a->inside; in && in->depth > depth; in = in->outer)
    facts = dlg_cu_either(facts, *in->choice);
  return facts;
}

/* ---- Variables and memory ---- */

/* A variable is taken to lie as far out as its outermost use. A goto may lead anywhere in its
 * function, so there every variable lies outside the body. */
static cu_region *touch(analysis *a, cu_region *region) {
  region = dlg_cu_root(region);
  size_t depth = a->f->gotos.count ? a->body->depth - 1 : a->inside->depth;
  if (region->space != CU_PRIVATE || (region->is_touched && region->depth <= depth)) return region;
  a->has_changed |= region->is_touched;
  region->is_touched = true;
  region->depth = depth;
  return region;
}

static void store(analysis *a, cu_region *region, cu_facts value) {
  region = touch(a, region);
  widen(a, &region->facts, dlg_cu_either(value, control_since(a, region->depth)));
  for (definition *d = region->definition; d; d = d->outer) {
    cu_facts stored = dlg_cu_either(value, control_since(a, d->inside->depth));
    d->facts = dlg_cu_either(d->facts, stored);
    if (a->inside->loops > d->inside->loops) widen(a, &d->carried, stored);
  }
}

static void store_in(analysis *a, cu_variable *variable, cu_facts value) {
  store(a, dlg_cu_region_of(a->c, a->k, variable), dlg_cu_facts_as(variable->type, value));
}

static cu_facts observe(analysis *a) {
  return (cu_facts){CU_BY_LANE, CU_LOW_IS_UNKNOWN, ++a->observations};
}

static cu_facts of_address(analysis *a, cu_node *place) {
  if (place->kind == CU_MEMBER) return of_address(a, place->kids[0]);
  if (place->kind == CU_DEREFERENCE) return of_value(a, place->kids[0]);
  if (place->kind == CU_VARIABLE) touch(a, place->region);
  return place->kind == CU_VARIABLE || place->kind == CU_STRING ? UNIFORM : of_value(a, place);
}

static cu_facts of_contents(analysis *a, const cu_node *place) {
  const cu_region *region = touch(a, place->region);
  if (region->space == CU_PRIVATE)
    return region->definition ? region->definition->facts : region->facts;
  if (place->type->qualifiers & CU_VOLATILE) return observe(a);
  unsigned racy = region->space == CU_LOCAL && !a->k->may_wait ? CU_IS_ATOMIC : CU_IS_WRITTEN;
  return (cu_facts){region->uses & racy ? CU_BY_LANE : CU_UNIFORM, CU_LOW_IS_UNKNOWN,
                    region->facts.observed};
}

static cu_facts of_load(analysis *a, cu_node *place, cu_facts address) {
  cu_facts contents = of_contents(a, place);
  return place->kind == CU_VARIABLE ? dlg_cu_facts_as(place->type, contents)
                                    : dlg_cu_computed_from(address, contents);
}

static cu_facts of_store(analysis *a, cu_node *node) {
  cu_node *place = node->kids[0];
  cu_facts value = node->count > 1 ? of_value(a, node->kids[1]) : UNIFORM;
  cu_facts address = of_address(a, place);
  if (node->kind == CU_POSTFIX)
    value = dlg_cu_blurred(of_load(a, place, address));
  else if (!dlg_cu_is_op(node, CU_ASSIGN, "="))
    value = dlg_cu_facts_of_operator(node, of_load(a, place, address), value);
  if (place->kind != CU_VARIABLE) value = dlg_cu_computed_from(address, value);
  store(a, place->region, value);
  return value;
}

/* ---- Calls ---- */

/* A counter that only ever goes up gives a new value each time, so asking it is no waiting. */
static cu_facts of_atomic(analysis *a, const cu_node *call, const cu_facts *args) {
  bool is_users_swap = strstr(call->function->opencl, "cmpxchg") && !cu_is_built_in(a->c, call->at);
  if (is_users_swap && args[1].observed > a->last_retry) a->last_retry = args[1].observed;
  return dlg_cu_root(call->kids[0]->target)->uses & CU_IS_MORE_THAN_COUNTED ? observe(a) : VARYING;
}

/* The arguments of a warp's operation are the scratch array, the mask, a value, and the lane or the
 * value that is wanted. */
static cu_facts of_warp_operation(const cu_node *call, const cu_facts *args, cu_facts all) {
  if (call->type->kind == CU_VOID) return UNIFORM;
  bool is_shared =
      dlg_cu_variance_of(args[3]) <= CU_BY_WARP ||
      (cu_calls(call, "dlg_warp_exchange") && dlg_cu_variance_of(args[2]) <= CU_BY_WARP);
  /* Lanes that name different sets get different answers. */
  is_shared &= dlg_cu_variance_of(args[1]) <= CU_BY_WARP;
  return (cu_facts){is_shared ? CU_BY_WARP : CU_BY_LANE, CU_LOW_IS_UNKNOWN, all.observed};
}

static cu_facts of_built_in(analysis *a, const cu_node *call, const cu_facts *args, cu_facts all) {
  if (cu_calls(call, "get_")) return dlg_cu_facts_of_index(call);
  if (cu_calls(call, "dlg_block_")) return (cu_facts){CU_UNIFORM, CU_LOW_IS_UNKNOWN, all.observed};
  if (cu_calls(call, "dlg_warp_")) return of_warp_operation(call, args, all);
  if (cu_calls(call, "atom")) return of_atomic(a, call, args);
  for (size_t i = 0; i < call->count; i++)
    if (call->kids[i]->target) store(a, call->kids[i]->target, all);
  return cu_calls(call, "printf") ? VARYING : all;
}

static void follow_function(analysis *a, cu_function *f, const cu_facts *args) {
  cu_function *caller = a->f;
  construct *callers_body = a->body;
  a->f = f;
  a->body = enter(a, f->body, CU_RETURN);
  if (f->gotos.count) choose_by(a, a->body, VARYING);
  for (size_t i = 0; i < f->params.count; i++)
    store_in(a, f->params.items[i], args ? args[i] : UNIFORM);
  follow(a, f->body);
  f->is_left_apart = a->body->choice->variance;
  leave(a);
  a->body = callers_body;
  a->f = caller;
}

/* A plain function serves many calls, and was analysed for uniform arguments. */
static cu_facts of_plain_call(cu_facts result, cu_facts args) {
  args.low_bits = args.variance == CU_BY_LANE ? CU_LOW_IS_UNKNOWN : CU_LOW_IS_UNSET;
  return dlg_cu_either(result, args);
}

static cu_facts of_call(analysis *a, const cu_node *call) {
  cu_function *callee = call->function;
  cu_facts *args = kept_for(a, call, CU_CALL, (call->count + 1) * sizeof *args);
  cu_facts all = UNIFORM;
  for (size_t i = 0; i < call->count; i++)
    all = dlg_cu_computed_from(all, args[i] = of_value(a, call->kids[i]));
  if (callee->opencl) return of_built_in(a, call, args, all);
  cu_region *result = dlg_cu_region_of(a->c, a->k, callee->returned);
  if (callee->is_plain) return of_plain_call(result->facts, all);
  touch(a, result);
  follow_function(a, callee, args);
  return result->facts;
}

/* ---- Expressions ---- */

static cu_facts of_choice(analysis *a, cu_node *node) {
  cu_facts facts = of_value(a, node->kids[0]);
  choose_by(a, enter(a, node, CU_IF), facts);
  for (size_t i = 1; i < node->count; i++)
    facts = dlg_cu_computed_from(facts, of_value(a, node->kids[i]));
  leave(a);
  return facts;
}

static cu_facts of_binary(analysis *a, cu_node *node) {
  cu_facts left = of_value(a, node->kids[0]);
  cu_facts right = of_value(a, node->kids[1]);
  if (dlg_is_listed(node->text, "== !="))
    node->observed = left.observed < right.observed ? left.observed : right.observed;
  return dlg_cu_facts_of_operator(node, left, right);
}

static cu_facts of_cast(analysis *a, cu_node *node) {
  cu_facts facts = of_value(a, node->kids[0]);
  /* Each thread's private memory may lie elsewhere. */
  bool shows_address = node->kids[0]->target && !node->target;
  return shows_address ? dlg_cu_computed_from(facts, VARYING) : facts;
}

static cu_facts of_expression(analysis *a, cu_node *node) {
  cu_facts facts = UNIFORM;
  switch (node->kind) {
  case CU_INTEGER: return dlg_cu_facts_of_integer(node);
  case CU_VARIABLE:
  case CU_MEMBER:
  case CU_DEREFERENCE: return of_load(a, node, of_address(a, node));
  case CU_ADDRESS:
  case CU_DECAY: return of_address(a, node->kids[0]);
  case CU_CAST: return of_cast(a, node);
  case CU_UNARY: return dlg_cu_blurred(of_value(a, node->kids[0]));
  case CU_BINARY: return of_binary(a, node);
  case CU_LOGICAL:
  case CU_CHOICE: return of_choice(a, node);
  case CU_ASSIGN:
  case CU_POSTFIX: return of_store(a, node);
  case CU_CALL: return of_call(a, node);
  case CU_SEQUENCE:
    for (size_t i = 0; i < node->count; i++)
      facts = of_value(a, node->kids[i]);
    return facts;
  default: return UNIFORM;
  }
}

static cu_facts of_value(analysis *a, cu_node *node) {
  descend(a, node);
  cu_facts facts = dlg_cu_facts_as(node->type, of_expression(a, node));
  a->depth--;
  return facts;
}

/* ---- Loops that wait ---- */

static void note_waiting(analysis *a, cu_node *node) {
  a->has_changed |= !node->may_wait;
  node->may_wait = a->k->may_wait = true;
}

static void judge_loop(analysis *a, const construct *loop) {
  const cu_facts *escapes = kept_for(a, loop->node, CU_RETURN, sizeof *escapes);
  uint32_t observed = dlg_cu_either(*loop->choice, *escapes).observed;
  uint32_t since = loop->observations_before;
  if (a->observations == since || observed <= since || cu_is_built_in(a->c, loop->node->at)) return;
  if (loop->node->may_wait ||
      (a->last_retry > since && dlg_cu_only_retries(a->c, loop->node, since)))
    return;
  note_waiting(a, loop->node);
  loop->node->works_meanwhile = dlg_cu_works_meanwhile(a->c, loop->node);
}

/* ---- Statements ---- */

static void follow_branch(analysis *a, cu_node *node) {
  cu_facts condition = of_value(a, node->kids[0]);
  widen_node(a, node, dlg_cu_variance_of(condition));
  choose_by(a, enter(a, node, node->kind == CU_SWITCH ? CU_BREAK : CU_IF), condition);
  for (size_t i = 1; i < node->count; i++)
    follow(a, node->kids[i]);
  leave(a);
}

static void follow_loop(analysis *a, cu_node *node) {
  construct *loop = enter(a, node, CU_BREAK);
  if (!node->value) choose_by(a, loop, of_value(a, node->kids[0]));
  enter(a, node, CU_CONTINUE);
  follow(a, node->kids[1]);
  leave(a);
  follow(a, node->kids[2]);
  if (node->value) choose_by(a, loop, of_value(a, node->kids[0]));
  widen_node(a, node, loop->choice->variance);
  if (a->k->is_settled) judge_loop(a, loop);
  leave(a);
}

static void follow_jump(analysis *a, cu_node *node) {
  if (node->count) store_in(a, a->f->returned, of_value(a, node->kids[0]));
  cu_node_kind kind = node->kind == CU_GOTO ? CU_RETURN : node->kind;
  construct *target = a->inside;
  while (target->left_by != kind)
    target = target->outer;
  cu_facts control = control_since(a, a->f->gotos.count ? a->body->depth - 1 : target->depth);
  widen_node(a, node, control.variance);
  choose_by(a, target, control);
  if (node->kind == CU_BREAK || node->kind == CU_CONTINUE) node->left = target->node;
  for (construct *in = a->inside; in != target; in = in->outer) {
    if (in->left_by != CU_BREAK) continue;
    in->node->is_left_apart |= control.variance != CU_UNIFORM;
    widen(a, kept_for(a, in->node, CU_RETURN, sizeof control), control);
  }
}

/* Any label may be the head of a loop. */
static void follow_label(analysis *a, cu_node *node) {
  if (a->body->choice->observed > a->observations) note_waiting(a, node);
}

static cu_region *defined_by(analysis *a, const cu_node *node) {
  bool declares = node->kind == CU_DECLARE && node->count;
  if (!declares && !(dlg_cu_is_op(node, CU_ASSIGN, "=") && node->kids[0]->kind == CU_VARIABLE))
    return NULL;
  cu_region *region =
      dlg_cu_region_of(a->c, a->k, declares ? node->variable : node->kids[0]->variable);
  return region->space == CU_PRIVATE && !(region->uses & CU_IS_POINTED_TO) ? region : NULL;
}

static void define(analysis *a, const cu_node *block, const cu_node *node, cu_region *region) {
  cu_facts value = of_value(a, node->kids[node->count - 1]);
  if (region->definition && region->definition->block == block)
    region->definition = region->definition->outer;
  store(a, region, value);
  definition *d = kept_for(a, node, CU_DECLARE, sizeof *d);
  *d = (definition){region->definition, block, a->inside, dlg_cu_either(value, d->carried),
                    d->carried};
  region->definition = d;
}

static void follow_block(analysis *a, const cu_node *block) {
  bool runs_in_order = !a->f->gotos.count;
  for (const construct *in = a->inside; in != a->body; in = in->outer)
    runs_in_order &= in->node->kind != CU_SWITCH;
  dlg_cu_spend(a->c, a->inside->depth / 16);
  for (size_t i = 0; i < block->count; i++) {
    cu_region *region = runs_in_order ? defined_by(a, block->kids[i]) : NULL;
    if (region)
      define(a, block, block->kids[i], region);
    else
      follow(a, block->kids[i]);
  }
  for (size_t i = 0; i < block->count; i++) {
    cu_region *region = defined_by(a, block->kids[i]);
    if (region && region->definition && region->definition->block == block)
      region->definition = region->definition->outer;
  }
}

static void follow_declaration(analysis *a, const cu_node *node) {
  if (node->count)
    store_in(a, node->variable, of_value(a, node->kids[0]));
  else
    touch(a, dlg_cu_region_of(a->c, a->k, node->variable));
}

static void follow(analysis *a, cu_node *node) {
  descend(a, node);
  switch (node->kind) {
  case CU_BLOCK: follow_block(a, node); break;
  case CU_DECLARE: follow_declaration(a, node); break;
  case CU_IF:
  case CU_SWITCH: follow_branch(a, node); break;
  case CU_LOOP: follow_loop(a, node); break;
  case CU_CASE: break;
  case CU_LABEL: follow_label(a, node); break;
  case CU_GOTO:
  case CU_BREAK:
  case CU_CONTINUE:
  case CU_RETURN: follow_jump(a, node); break;
  default: of_value(a, node);
  }
  a->depth--;
}

static void settle(cu_compiler *c, cu_kernel *k, cu_function *f) {
  cu_region *result = dlg_cu_region_of(c, k, f->returned);
  result->is_touched = true;
  for (bool has_changed = true; has_changed;) {
    analysis a = {.c = c, .k = k};
    follow_function(&a, f, NULL);
    has_changed = a.has_changed;
  }
}

void dlg_cu_find_variance(cu_compiler *c, cu_kernel *k) {
  for (size_t i = 0; i < k->functions.count; i++) {
    cu_function *f = k->functions.items[i];
    if (f->is_plain || f == k->entry) settle(c, k, f);
  }
  /* Only now is it known which loops merely retry. */
  k->is_settled = true;
  if (!k->entry->is_plain) settle(c, k, k->entry);
}
