/* Walks a kernel as one lane would run it, with a sum for each integer and pointer, and lists the
 * pairs of accesses that no barrier parts.
 *
 *     for (int i = t; i < n; i += 32)    i is t + 32 * round, and n - i - 1 is natural
 *       s[i] = in[i];                    a store to s + 4 * t + 128 * round
 *     sum = s[0];                        a read of s, which makes a pair with that store */
#include "lang/passes/walk.h"

static void follow(walker *w, ir_node *node);

/* ---- Functions and branches ---- */

const ir_sum *dlg_walk_function(walker *w, const ir_function *f) {
  const ir_function *caller = w->f;
  bool is_in_recursion = w->is_in_recursion;
  construct *in = dlg_walk_enter(w, IR_CALL);
  w->f = f;
  w->is_in_recursion |= f->is_recursive;
  if (f->has_gotos) dlg_walk_start_rounds(w, in);
  follow(w, f->body);
  dlg_walk_jump_to(w, &in->left);
  if (f->has_gotos) dlg_walk_end_rounds(w, in, in->goes_back ? &in->again : &w->now, NULL);
  dlg_walk_leave(w);
  w->changes.count = in->changes;
  w->f = caller;
  w->is_in_recursion = is_in_recursion;
  return in->returns == 1 ? in->result : NULL;
}

/* Follows one way of a branch. Returns the guards at its end, or NULL if it has none. */
static const ir_guard *follow_way(walker *w, ir_node *way, const ir_sum *condition, bool holds) {
  const ir_guard *guards = w->guards;
  w->guards = dlg_assume(w->a, guards, condition, holds);
  follow(w, way);
  const ir_guard *at_end = w->now.is_reached ? w->guards : NULL;
  w->guards = guards;
  return at_end;
}

DLG_NOINLINE static void follow_branch(walker *w, const ir_sum *condition, ir_node *yes,
                                       ir_node *no) {
  if (ir_sum_is_number(condition) && w->inside->kind != IR_SWITCH && !w->f->has_gotos) {
    follow(w, condition->count ? yes : no);
    return;
  }
  size_t changes = w->changes.count;
  past before = w->now;
  const ir_guard *one = follow_way(w, yes, condition, true);
  past after = w->now;
  w->now = before;
  dlg_walk_take_back(w, changes);
  const ir_guard *other = follow_way(w, no, condition, false);
  dlg_walk_merge(w, &w->now, &after);
  dlg_walk_forget_changes(w, changes);
  if (!one != !other) w->guards = one ? one : other;
}

/* ---- Loops ---- */

/* How often a loop's text stores to a variable, and what that held before it. */
typedef struct counter {
  size_t stores;
  const ir_sum *start;
} counter;

static counter **counter_of(walker *w, const construct *loop, const ir_variable *variable) {
  return (counter **)dlg_ir_slot(w->c, loop, variable, 0);
}

static void forget_stored(walker *w, const construct *loop, const ir_node *node) {
  dlg_ir_spend(w->c, 1);
  if (node->type && !node->has_effects) return;
  IR_FOR_CHILDREN (child, node)
    forget_stored(w, loop, *child);
  const ir_variable *variable = node->kind == IR_DECLARE ? node->declare.variable
                                : ir_is_store(node)      ? dlg_walk_tracked_in(w, node->store.place)
                                                         : NULL;
  if (!variable) return;
  counter **count = counter_of(w, loop, variable);
  if (!*count) {
    *count = dlg_ir_alloc(w->c, sizeof **count);
    (*count)->start = dlg_walk_held_by(w, variable);
    dlg_walk_set(w, variable, dlg_any_value(w->a));
  }
  if (node->kind == IR_DECLARE) *known(w, variable, ADDRESS) = NULL;
  (*count)->stores++;
}

/* What it would give here, without running it; or NULL. */
static const ir_sum *foreseen(walker *w, ir_node *node) {
  if (dlg_ir_contains(w->c, node, IR_KIND(IR_ASSIGN) | IR_KIND(IR_POSTFIX))) return NULL;
  bool was_looking_ahead = w->is_looking_ahead;
  w->is_looking_ahead = true;
  const ir_sum *value = dlg_walk_value(w, node);
  w->is_looking_ahead = was_looking_ahead;
  return value;
}

static bool is_true(const ir_sum *condition) {
  return condition && condition->count && ir_sum_is_number(condition);
}

/* Gives a variable its value at the head of the loop, if `store` changes it once in each round. */
static void find_counter(walker *w, const construct *loop, ir_symbol *round, const ir_node *store) {
  const ir_variable *variable =
      ir_is_store(store) ? dlg_walk_tracked_in(w, store->store.place) : NULL;
  const counter *count = variable ? *counter_of(w, loop, variable) : NULL;
  if (!count || count->stores != 1) return;
  const ir_sum *self =
      dlg_sum_of(w->c, dlg_new_symbol(w->a, IR_STRIDE, (ir_sources){.is_obscure = true}));
  *known(w, variable, VALUE) = self;
  const ir_sum *given = store->store.value ? foreseen(w, store->store.value) : number(w, 1);
  const ir_sum *next = or_any(w, dlg_walk_updated(w, store, self, given));
  const ir_sum *step = operate(w, IR_SUBTRACT, next, self);
  if (dlg_sources_of(step).newest < loop->since)
    self = operate(w, IR_ADD, count->start, operate(w, IR_MULTIPLY, step, dlg_sum_of(w->c, round)));
  else if (dlg_sources_of(next).axes || dlg_sources_of(count->start).axes)
    self = dlg_any_value(w->a);
  *known(w, variable, VALUE) = self;
}

static void find_counters(walker *w, const construct *loop, ir_symbol *round, const ir_node *node) {
  if (node->kind != IR_BLOCK && node->kind != IR_SEQUENCE) {
    find_counter(w, loop, round, node);
    return;
  }
  IR_FOR_CHILDREN (each, node)
    find_counters(w, loop, round, *each);
}

static void follow_test(walker *w, construct *loop, ir_node *condition, bool may_fail) {
  const ir_sum *holds = dlg_walk_value(w, condition);
  if (may_fail && !is_true(holds)) dlg_walk_merge(w, &loop->left, &w->now);
  if (!holds->count && condition->kind == IR_INTEGER) w->now = (past){0};
  w->guards = dlg_assume(w->a, w->guards, holds, true);
}

DLG_NOINLINE static void follow_loop(walker *w, ir_node *node) {
  construct *loop = dlg_walk_enter(w, IR_LOOP);
  ir_symbol *round = dlg_new_symbol(w->a, IR_ROUND, (ir_sources){0});
  round->is_natural = true;
  bool has_first_round = !node->loop.tests_last && is_true(foreseen(w, node->loop.condition));
  forget_stored(w, loop, node);
  find_counters(w, loop, round, node->loop.step);
  if (!dlg_ir_contains(w->c, node->loop.body, IR_KIND(IR_CONTINUE)))
    find_counters(w, loop, round, node->loop.body);
  dlg_walk_start_rounds(w, loop);
  if (!node->loop.tests_last) follow_test(w, loop, node->loop.condition, !has_first_round);
  const ir_guard *guards = w->guards;
  size_t changes = w->changes.count;
  follow(w, node->loop.body);
  if (loop->again.is_reached) dlg_walk_forget_changes(w, changes);
  dlg_walk_merge(w, &w->now, &loop->again);
  w->guards = guards;
  follow(w, node->loop.step);
  if (node->loop.tests_last) follow_test(w, loop, node->loop.condition, true);
  if (has_first_round && node->loop.condition->kind != IR_INTEGER)
    dlg_walk_merge(w, &loop->left, &w->now);
  dlg_walk_end_rounds(w, loop, &w->now, node->loop.body);
  dlg_walk_forget_changes(w, loop->changes);
  dlg_walk_leave(w);
}

/* ---- Other statements ---- */

static construct *innermost(const walker *w, uint64_t kinds) {
  construct *in = w->inside;
  while (!(IR_KIND(in->kind) & kinds))
    in = in->outer;
  return in;
}

DLG_NOINLINE static void follow_switch(walker *w, const ir_node *node) {
  const ir_sum *value = dlg_walk_value(w, node->selection.value);
  construct *in = dlg_walk_enter(w, IR_SWITCH);
  in->result = value;
  dlg_walk_jump_to(w, &in->left);
  follow(w, node->selection.body);
  dlg_walk_jump_to(w, &in->left);
  dlg_walk_forget_changes(w, in->changes);
  dlg_walk_leave(w);
}

static void follow_case(walker *w) {
  const construct *in = innermost(w, IR_KIND(IR_SWITCH));
  dlg_walk_merge(w, &w->now, &in->entered);
  dlg_walk_forget_changes(w, in->changes);
  w->guards = dlg_guarded(w->a, in->guards, IR_DECIDES, in->result);
}

/* Any goto of a function is taken to lead to any of its labels. */
static void follow_mark(walker *w, const ir_node *node) {
  construct *in = innermost(w, IR_KIND(IR_CALL));
  void **is_behind = dlg_ir_slot(w->c, in, node->mark.label, 0);
  if (node->kind == IR_GOTO) {
    in->goes_back |= *is_behind != NULL;
    dlg_walk_jump_to(w, &in->again);
    return;
  }
  *is_behind = in;
  dlg_walk_merge(w, &w->now, &in->again);
  w->now.heads |= in->head;
  w->now.is_reached = true;
  w->guards = dlg_guarded(w->a, in->guards, IR_DECIDES, NULL);
}

static void follow_return(walker *w, const ir_node *node) {
  construct *in = innermost(w, IR_KIND(IR_CALL));
  if (node->jump.value) in->result = dlg_walk_value(w, node->jump.value);
  /* Lanes may leave a loop in different rounds. */
  in->returns += w->inside == in ? 1 : 2;
  dlg_walk_jump_to(w, &in->left);
}

static void follow_declaration(walker *w, const ir_node *node) {
  const ir_variable *variable = node->declare.variable;
  const ir_sum *value = node->declare.value ? dlg_walk_value(w, node->declare.value) : NULL;
  bool is_pointer = value && variable->type->kind == IR_POINTER;
  dlg_walk_declare(w, variable, is_pointer ? dlg_as_own_array(w->a, value) : value);
}

static void follow_block(walker *w, ir_node *block) {
  const ir_spot *outer = w->spot;
  for (size_t i = 0; i < block->block.statements.count; i++) {
    ir_spot *spot = dlg_ir_alloc(w->c, sizeof *spot);
    *spot = (ir_spot){outer, block, i, w->time};
    if (!w->is_in_recursion) w->spot = spot;
    follow(w, block->block.statements.items[i]);
  }
  w->spot = outer;
}

static void follow(walker *w, ir_node *node) {
  if (node->type) {
    dlg_walk_value(w, node);
    return;
  }
  descend(w, node);
  switch (node->kind) {
  case IR_BLOCK: follow_block(w, node); break;
  case IR_DECLARE: follow_declaration(w, node); break;
  case IR_IF:
    follow_branch(w, dlg_walk_value(w, node->branch.condition), node->branch.then,
                  node->branch.otherwise);
    break;
  case IR_LOOP: follow_loop(w, node); break;
  case IR_SWITCH: follow_switch(w, node); break;
  case IR_CASE: follow_case(w); break;
  case IR_LABEL:
  case IR_GOTO: follow_mark(w, node); break;
  case IR_BREAK:
    dlg_walk_jump_to(w, &innermost(w, IR_KIND(IR_LOOP) | IR_KIND(IR_SWITCH))->left);
    break;
  case IR_CONTINUE: dlg_walk_jump_to(w, &innermost(w, IR_KIND(IR_LOOP))->again); break;
  case IR_RETURN: follow_return(w, node); break;
  default: dlg_walk_of_parts(w, node);
  }
  w->depth--;
}

/* Two arguments are taken to be two buffers. */
ir_list dlg_find_pairs(ir_algebra *a, ir_routine *routine) {
  walker w = {.a = a, .c = a->c, .f = routine->entry, .now.is_reached = true};
  for (size_t i = 0; i < w.f->params.count; i++) {
    const ir_variable *param = w.f->params.items[i];
    ir_symbol *given = dlg_new_symbol(a, IR_SOME_VALUE, (ir_sources){.is_obscure = true});
    given->sources.newest = 0;
    dlg_walk_declare(&w, param,
                     param->type->kind == IR_POINTER ? dlg_walk_new_object(&w, IR_GLOBAL)
                                                     : dlg_sum_of(w.c, given));
    if (param->region && !(dlg_region_root(param->region)->uses & IR_IS_WRITTEN))
      *known(&w, param, ADDRESS) = dlg_walk_new_object(&w, IR_READ_ONLY);
  }
  dlg_walk_function(&w, routine->entry);
  return w.pairs;
}
