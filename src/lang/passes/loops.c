/* Makes the kernel a function for a whole block. What scalars.c has split, the block runs itself,
 * and the statements between become loops over its threads.
 *
 *     s[t] = in[t];                      each thread { s[t] = in[t]; }
 *     __syncthreads();                   for (k = 0; k < n; k++)
 *     for (int k = 0; k < n; k++)          each thread { sum += s[k]; }
 *       sum += s[k];
 *
 * Where threads part, those who go another way are switched off: each has a number, `off`, which is
 * 0 or says where it joins the others again. `idle` counts those that are off. order.c has made
 * sure that taking one way after the other keeps the meaning. */
#include "lang/passes/loops.h"

enum { MOST_TESTS = 8 };

/* Where threads that are off come back: after a branch, a loop, one round of it, or a function. */
typedef struct junction {
  struct junction *outer;
  ir_kind jump; /* that leads here, or IR_IF for none */
  unsigned number;
  bool is_awaited;       /* by threads that are off */
  const ir_label *label; /* for when the whole block jumps */
} junction;

typedef struct looper {
  ir_compiler *c;
  ir_function *f;
  ir_node *out;  /* the block's statements */
  ir_node *open; /* the loop over threads that is being filled, or NULL */
  junction *top;
  unsigned junctions, awaited;
  ir_node *off, *idle, *offer, *wanted;
} looper;

static void lower(looper *l, ir_node *node);

ir_node *dlg_block_temporary(ir_compiler *c, ir_function *f, const char *name,
                             const ir_type *type) {
  ir_node *use = dlg_pass_temporary(c, f, f->at, name, type);
  dlg_usage_of(c, use->variable)->is_of_block = true;
  return use;
}

static ir_node *number(looper *l, uint64_t value) {
  return dlg_ir_number(l->c, l->f->at, IR_UINT, value);
}

static ir_node *of_all(ir_compiler *c, ir_node *variable) {
  const ir_type *type = dlg_ir_pointer(c, variable->type->bare);
  return dlg_ir_built_in(c, variable->at, IR_FN_OF_ALL, type, IR_NODES(variable));
}

static ir_node *clear_all(ir_compiler *c, ir_node *variable) {
  ir_node *size = dlg_ir_number(c, variable->at, IR_UINT, dlg_ir_size(variable->type));
  return dlg_ir_action(c, variable->at, IR_FN_CLEAR_ALL, IR_NODES(of_all(c, variable), size));
}

static ir_node *compare(looper *l, ir_operator op, ir_node *left, uint64_t right) {
  return dlg_ir_binary(l->c, op, left, number(l, right));
}

static ir_node *if_any_is_off(looper *l, ir_node *statement) {
  return dlg_ir_if(l->c, compare(l, IR_UNEQUAL, l->idle, 0), statement, NULL);
}

/* ---- Loops over threads ---- */

static ir_node *new_loop(ir_compiler *c, const dlg_token *at) {
  ir_node *loop = dlg_ir_node(c, IR_EACH_THREAD, at, NULL);
  loop->each.is_off = dlg_ir_truth(c, at, false);
  loop->each.run = dlg_whole_rows(c, at);
  loop->each.body = dlg_ir_block(c, at);
  return loop;
}

static ir_node *finish_loop(ir_compiler *c, ir_node *loop) {
  loop->each.is_independent = dlg_is_independent(c, loop->each.body);
  loop->each.may_be_reordered =
      loop->each.is_independent && dlg_may_be_reordered(c, loop->each.body);
  return dlg_ir_finish(c, loop);
}

static void close_loop(looper *l) {
  if (l->open) dlg_ir_append(l->c, l->out, finish_loop(l->c, l->open));
  l->open = NULL;
}

static void open_loop(looper *l, const dlg_token *at) {
  if (l->open) return;
  l->open = new_loop(l->c, at);
  if (!l->awaited) return;
  l->open->each.is_off = dlg_ir_logical(l->c, IR_AND, compare(l, IR_UNEQUAL, l->idle, 0),
                                        compare(l, IR_UNEQUAL, l->off, 0));
}

static ir_node *is_anyone_on(looper *l) {
  ir_node *all = dlg_ir_built_in(l->c, l->f->at, IR_FN_THREAD_COUNT, l->idle->type, IR_NO_NODES);
  return dlg_ir_binary(l->c, IR_LESS, l->idle, all);
}

/* A statement of the block's, which must not run if no thread would have come to it. */
static void add_for_block(looper *l, ir_node *statement, bool may_be_empty) {
  close_loop(l);
  dlg_ir_append(l->c, l->out,
                may_be_empty ? dlg_ir_if(l->c, is_anyone_on(l), statement, NULL) : statement);
}

/* ---- Leaving and joining ---- */

static void await(looper *l, junction *to) {
  l->awaited += !to->is_awaited;
  to->is_awaited = true;
}

static ir_node *switch_off(looper *l, junction *to, const dlg_token *at) {
  ir_compiler *c = l->c;
  await(l, to);
  return dlg_ir_block_of(c, at,
                         IR_NODES(dlg_ir_store(c, l->off, number(l, to->number)),
                                  dlg_ir_update(c, IR_ADD, l->idle, number(l, 1)),
                                  dlg_ir_action(c, at, IR_FN_NEXT_THREAD, IR_NO_NODES)));
}

static junction *junction_for(const looper *l, ir_kind jump) {
  junction *to = l->top;
  while (to->outer && to->jump != jump)
    to = to->outer;
  return to;
}

/* `caught` has the kinds of jump that end within the statement. */
static ir_node *convert_jumps(looper *l, ir_node *node, uint64_t caught) {
  dlg_ir_spend(l->c, 1);
  if (node->type) return node;
  if (node->kind == IR_BREAK || node->kind == IR_CONTINUE || node->kind == IR_RETURN)
    return IR_KIND(node->kind) & caught ? node
                                        : switch_off(l, junction_for(l, node->kind), node->at);
  if (node->kind == IR_LOOP) caught |= IR_KIND(IR_BREAK) | IR_KIND(IR_CONTINUE);
  if (node->kind == IR_SWITCH) caught |= IR_KIND(IR_BREAK);
  IR_FOR_CHILDREN (child, node)
    *child = convert_jumps(l, *child, caught);
  return dlg_ir_finish(l->c, node);
}

static void add_for_threads(looper *l, ir_node *statement) {
  open_loop(l, statement->at);
  statement = convert_jumps(l, dlg_with_formulas(l->c, statement), 0);
  dlg_ir_append(l->c, l->open->each.body, statement);
}

/* Opens a loop over those threads for which it holds, if they come in runs. */
static bool open_runs(looper *l, ir_node *condition) {
  ir_node *run = dlg_runs_of(l->c, dlg_with_formulas(l->c, condition));
  if (!run) return false;
  close_loop(l);
  open_loop(l, condition->at);
  l->open->each.run = run;
  return true;
}

static void leave_unless(looper *l, ir_node *condition, junction *to) {
  ir_node *leaves = dlg_ir_not(l->c, condition);
  bool is_in_runs = open_runs(l, leaves);
  open_loop(l, condition->at);
  ir_node *leaving = switch_off(l, to, condition->at);
  add_for_threads(l, is_in_runs ? leaving : dlg_ir_if(l->c, leaves, leaving, NULL));
  close_loop(l);
}

static void enter(looper *l, junction *inner, ir_kind jump) {
  *inner = (junction){.outer = l->top, .jump = jump, .number = ++l->junctions};
  l->top = inner;
}

static void place_label(looper *l, junction *here) {
  if (here->label) add_for_block(l, dlg_ir_mark(l->c, IR_LABEL, l->f->at, here->label), false);
}

static void rejoin(looper *l, junction *here) {
  ir_compiler *c = l->c;
  place_label(l, here);
  if (!here->is_awaited) return;
  ir_node *loop = new_loop(c, l->f->at);
  ir_node *wake = dlg_ir_block_of(c, loop->at,
                                  IR_NODES(dlg_ir_store(c, l->off, number(l, 0)),
                                           dlg_ir_update(c, IR_SUBTRACT, l->idle, number(l, 1))));
  dlg_ir_append(c, loop->each.body,
                dlg_ir_if(c, compare(l, IR_EQUAL, l->off, here->number), wake, NULL));
  add_for_block(l, if_any_is_off(l, finish_loop(c, loop)), false);
  l->awaited--;
}

static void leave(looper *l) {
  rejoin(l, l->top);
  l->top = l->top->outer;
}

static void lower_jump(looper *l, ir_node *node) {
  if (node->variance || l->f->has_gotos) {
    add_for_threads(l, node);
    return;
  }
  junction *to = junction_for(l, node->kind);
  if (!to->label) to->label = dlg_ir_new_label(l->c, "junction");
  add_for_block(l, dlg_ir_mark(l->c, IR_GOTO, node->at, to->label), l->awaited);
}

/* ---- Branches and loops ---- */

/* Until the result is given to `pop`, statements go into a new block. */
static ir_node *push(looper *l, const dlg_token *at) {
  close_loop(l);
  ir_node *outer = l->out;
  l->out = dlg_ir_block(l->c, at);
  return outer;
}

static ir_node *pop(looper *l, ir_node *outer) {
  close_loop(l);
  ir_node *inner = l->out;
  l->out = outer;
  return inner;
}

static ir_node *lowered(looper *l, ir_node *node) {
  ir_node *outer = push(l, node->at);
  lower(l, node);
  return pop(l, outer);
}

static bool is_decided_by_block(looper *l, const ir_node *node, const ir_node *condition) {
  return !node->variance && dlg_is_of_block(l->c, condition);
}

static void lower_side(looper *l, ir_node *condition, ir_node *side) {
  junction after;
  if (ir_is_empty(side)) return;
  enter(l, &after, IR_IF);
  leave_unless(l, condition, &after);
  add_for_block(l, lowered(l, side), true);
  leave(l);
}

static void lower_if(looper *l, ir_node *node) {
  ir_compiler *c = l->c;
  ir_node *condition = node->branch.condition;
  if (is_decided_by_block(l, node, condition)) {
    bool may_be_empty = l->awaited;
    ir_node *then = lowered(l, node->branch.then);
    add_for_block(l, dlg_ir_if(c, condition, then, lowered(l, node->branch.otherwise)),
                  may_be_empty);
    return;
  }
  if (!ir_is_empty(node->branch.otherwise)) {
    condition = dlg_pass_temporary(c, l->f, node->at, "taken", condition->type);
    add_for_threads(l, dlg_ir_store(c, condition, node->branch.condition));
  }
  bool runs_then_first = node->branch.otherwise->syncs & IR_SYNCS;
  if (runs_then_first) lower_side(l, condition, node->branch.then);
  lower_side(l, dlg_ir_not(c, condition), node->branch.otherwise);
  if (!runs_then_first) lower_side(l, condition, node->branch.then);
}

/* A branch with nothing in it to split gets a loop of its own, if only some runs take it. */
static bool lower_in_runs(looper *l, ir_node *node) {
  bool is_whole = node->kind == IR_IF && node->syncs & IR_MAY_GO_IN_RUNS;
  if (!is_whole || !open_runs(l, node->branch.condition)) return false;
  add_for_threads(l, node->branch.then);
  close_loop(l);
  return true;
}

static void break_unless(looper *l, ir_node *condition) {
  add_for_block(l, dlg_ir_break_if(l->c, dlg_ir_not(l->c, condition)), false);
}

static void lower_test(looper *l, const ir_node *loop, junction *after) {
  ir_node *condition = loop->loop.condition;
  bool is_of_block = dlg_is_of_block(l->c, condition);
  if (!is_of_block) leave_unless(l, condition, after);
  if (l->awaited) break_unless(l, is_anyone_on(l));
  if (is_of_block) break_unless(l, condition);
}

static void lower_loop(looper *l, ir_node *node) {
  const uint64_t leaving = IR_KIND(IR_BREAK) | IR_KIND(IR_RETURN);
  junction after, round;
  ir_node *outer = push(l, node->at);
  enter(l, &after, IR_BREAK);
  /* Those who leave in one round are off from the start of the next. */
  if (!dlg_is_of_block(l->c, node->loop.condition) || dlg_ir_contains(l->c, node, leaving))
    await(l, &after);
  if (!node->loop.tests_last) lower_test(l, node, &after);
  enter(l, &round, IR_CONTINUE);
  lower(l, node->loop.body);
  leave(l);
  if (node->loop.tests_last) lower_test(l, node, &after);
  if (node->loop.step->kind != IR_INTEGER) lower(l, node->loop.step);
  add_for_block(l, dlg_ir_forever(l->c, pop(l, outer)), false);
  leave(l);
}

/* ---- Threads that meet ---- */

static void lower_count(looper *l, const ir_node *statement, const ir_node *call) {
  ir_compiler *c = l->c;
  ir_node *votes = dlg_block_temporary(c, l->f, "votes", call->type);
  dlg_ir_append(c, l->out, dlg_ir_store(c, votes, dlg_ir_zero(c, call->at, votes->type)));
  add_for_threads(l, dlg_ir_update(c, IR_ADD, votes,
                                   dlg_ir_convert(c, call->built_in.args.items[0], votes->type)));
  close_loop(l);
  if (statement != call) lower(l, dlg_ir_store(c, statement->store.place, votes));
}

/* The block turns what each thread wants into its answer. A thread that is off offers zero. */
static void lower_exchange(looper *l, const ir_node *statement, const ir_node *call) {
  ir_compiler *c = l->c;
  ir_node *const *args = call->built_in.args.items;
  if (!l->offer) {
    l->offer = dlg_pass_temporary(c, l->f, call->at, "offer", call->type);
    l->wanted = dlg_pass_temporary(c, l->f, call->at, "wanted", call->type);
  }
  if (l->awaited) add_for_block(l, if_any_is_off(l, clear_all(c, l->offer)), false);
  add_for_threads(l, dlg_ir_store(c, l->offer, args[1]));
  add_for_threads(l, dlg_ir_store(c, l->wanted, args[2]));
  bool matches = ir_is_built_in(call, IR_FN_WARP_MATCH);
  ir_node *meeting = dlg_ir_action(c, call->at, matches ? IR_FN_MATCH_ALL : IR_FN_EXCHANGE_ALL,
                                   IR_NODES(of_all(c, l->wanted), of_all(c, l->offer)));
  add_for_block(l, matches ? dlg_ir_append(c, meeting, of_all(c, l->off)) : meeting, false);
  ir_node *answer = l->wanted;
  if (matches)
    answer = dlg_ir_choice(c, call->type, compare(l, IR_EQUAL, args[0], 0), answer,
                           dlg_ir_binary(c, IR_BIT_AND, answer, args[0]));
  if (statement != call) add_for_threads(l, dlg_ir_store(c, statement->store.place, answer));
}

static void lower_meeting(looper *l, ir_node *statement) {
  const ir_node *call = ir_hoisted_call(statement);
  if (ir_is_built_in(call, IR_FN_BLOCK_COUNT))
    lower_count(l, statement, call);
  else if (call->type->kind != IR_VOID)
    lower_exchange(l, statement, call);
  else
    close_loop(l);
}

/* ---- Any statement ---- */

/* Whether the block can set its variable ahead of the open loop, which then need not end. */
static bool goes_ahead(ir_compiler *c, const ir_node *node) {
  bool is_new = node->kind == IR_DECLARE || dlg_usage_of(c, dlg_defined_by(node))->stores == 1;
  return is_new && !dlg_reads_memory(node) && !dlg_ir_contains(c, node, IR_KIND(IR_CALL));
}

static void lower_simple(looper *l, ir_node *node) {
  ir_compiler *c = l->c;
  ir_variable *variable = dlg_defined_by(node);
  if (!variable || !dlg_usage_of(c, variable)->is_of_block) {
    if (!dlg_make_formula(c, l->f, node, l->out)) add_for_threads(l, node);
    return;
  }
  bool is_ahead = goes_ahead(c, node);
  if (node->kind == IR_DECLARE) {
    dlg_ir_push(c, &l->f->temporaries, variable);
    if (!node->declare.value) return;
    node = dlg_ir_initialization(c, node);
  }
  if (is_ahead)
    dlg_ir_append(c, l->out, node);
  else
    add_for_block(l, node, l->awaited);
}

/* Whether it goes into the open loop as a whole, and every thread comes to its end. */
static bool fits_open_loop(ir_compiler *c, const ir_node *node) {
  dlg_ir_spend(c, 1);
  if (node->kind == IR_BLOCK || node->kind == IR_SEQUENCE) {
    IR_FOR_CHILDREN (each, node)
      if (!fits_open_loop(c, *each)) return false;
    return true;
  }
  const ir_variable *variable = dlg_defined_by(node);
  if (variable && dlg_usage_of(c, variable)->is_of_block && !goes_ahead(c, node)) return false;
  return !node->syncs && !dlg_ir_contains(c, node, IR_KIND(IR_RETURN));
}

static bool only_returns(const ir_node *node) {
  return node->kind == IR_IF && node->variance && ir_is_empty(node->branch.otherwise) &&
         dlg_ir_unwrapped(node->branch.then)->kind == IR_RETURN;
}

/* Where a function ends in `if (i >= n) return;` and plain work, that work is done by the runs that
 * stay, and nobody is switched off. Returns whether it has done so with these last statements. */
static bool lower_ending_in_runs(looper *l, ir_nodes last) {
  ir_compiler *c = l->c;
  ir_node *stays = dlg_ir_truth(c, l->f->at, true);
  size_t tests = 0;
  for (; tests < dlg_min(last.count, MOST_TESTS) && only_returns(last.items[tests]); tests++)
    stays = dlg_ir_logical(c, IR_AND, stays, dlg_ir_not(c, last.items[tests]->branch.condition));
  if (!tests || l->f->has_gotos) return false;
  for (size_t i = tests; i < last.count; i++)
    if (!fits_open_loop(c, last.items[i])) return false;
  if (!open_runs(l, stays)) return false;
  for (size_t i = tests; i < last.count; i++)
    lower(l, last.items[i]);
  close_loop(l);
  return true;
}

static void lower_block(looper *l, const ir_node *node) {
  junction end;
  bool is_function = node->kind == IR_BLOCK && node->block.is_function;
  if (is_function) enter(l, &end, IR_RETURN);
  for (ir_nodes rest = dlg_ir_children(node); rest.count; rest.items++, rest.count--) {
    if (is_function && lower_ending_in_runs(l, rest)) break;
    lower(l, rest.items[0]);
  }
  /* Nobody comes back from the kernel's own return. */
  if (is_function && !end.outer->outer) end.is_awaited = false;
  if (is_function) leave(l);
}

static void lower(looper *l, ir_node *node) {
  dlg_ir_spend(l->c, 1);
  if (lower_in_runs(l, node)) return;
  if (node->kind == IR_BLOCK || node->kind == IR_SEQUENCE)
    lower_block(l, node);
  else if (node->kind == IR_BREAK || node->kind == IR_CONTINUE || node->kind == IR_RETURN)
    lower_jump(l, node);
  else if (!(node->syncs & IR_IS_SPLIT))
    lower_simple(l, node);
  else if (node->kind == IR_IF)
    lower_if(l, node);
  else if (node->kind == IR_LOOP)
    lower_loop(l, node);
  else
    lower_meeting(l, node);
  if (node->kind == IR_IF && node->syncs & IR_ENDS_LOOP) close_loop(l);
}

static void run(ir_compiler *c, ir_routine *routine) {
  ir_function *f = routine->entry;
  const ir_type *word = dlg_ir_basic(c, IR_UINT);
  junction outside = {0};
  looper l = {.c = c, .f = f, .out = dlg_ir_block(c, f->at), .top = &outside};
  l.off = dlg_pass_temporary(c, f, f->at, "off", word);
  l.idle = dlg_block_temporary(c, f, "idle", word);
  ir_node *statements = lowered(&l, f->body);
  /* A block leaves every thread on, so only a worker's first finds anything else there. */
  ir_node *first = dlg_ir_block_of(c, f->at, IR_NODES(clear_all(c, l.off)));
  if (l.offer) dlg_ir_append(c, first, clear_all(c, l.offer));
  ir_node *is_first =
      dlg_ir_built_in(c, f->at, IR_FN_IS_FIRST_BLOCK, dlg_ir_basic(c, IR_BOOL), IR_NO_NODES);
  dlg_ir_append(c, l.out, dlg_ir_if(c, is_first, first, NULL));
  dlg_ir_append_all(c, l.out, statements->block.statements);
  f->body = dlg_ir_append(c, l.out, if_any_is_off(&l, clear_all(c, l.off)));
}

const ir_pass dlg_pass_loops = {"loops", run};

/* ---- The same for a kernel that turns.c has made into state machines ---- */

/* Its call to take turns is the block's, and is given every thread's words. */
static ir_node *take_turns_as_block(ir_compiler *c, const ir_node *call) {
  ir_node *all = dlg_ir_built_in(c, call->at, IR_FN_TAKE_TURNS, call->type, IR_NO_NODES);
  for (size_t i = 1; i < call->built_in.args.count; i++) {
    ir_node *word = call->built_in.args.items[i];
    dlg_ir_append(c, all, of_all(c, word->kind == IR_ADDRESS ? word->place : word));
  }
  return all;
}

static void run_in_turns(ir_compiler *c, ir_routine *routine) {
  ir_function *f = routine->entry;
  ir_node *out = dlg_ir_block(c, f->at), *start = new_loop(c, f->at), *turn = new_loop(c, f->at);
  for (size_t i = 0; i < f->params.count; i++)
    dlg_usage_of(c, f->params.items[i])->is_of_block = true;
  for (size_t i = 0; i < f->temporaries.count; i++) {
    ir_node *use = dlg_ir_use(c, f->at, f->temporaries.items[i]);
    dlg_usage_of(c, use->variable)->is_kept = true;
    if (!dlg_ir_is_aggregate(use->type)) dlg_ir_append(c, out, clear_all(c, use));
  }
  /* flatten.c has put the copies of parameters ahead of the loop. */
  ir_nodes first = f->body->block.statements;
  ir_nodes round = dlg_ir_unwrapped(first.items[--first.count])->loop.body->block.statements;
  const ir_node *ending = round.items[--round.count];
  dlg_ir_append_all(c, start->each.body, first);
  dlg_ir_append_all(c, turn->each.body, round);
  ir_node *goes_on = take_turns_as_block(c, ending->branch.condition->unary.operand);
  ir_node *body = dlg_ir_block_of(
      c, f->at, IR_NODES(dlg_ir_finish(c, turn), dlg_ir_break_if(c, dlg_ir_not(c, goes_on))));
  f->body = dlg_ir_append_all(c, out, IR_NODES(dlg_ir_finish(c, start), dlg_ir_forever(c, body)));
}

const ir_pass dlg_pass_loop_in_turns = {"loop-in-turns", run_in_turns};
