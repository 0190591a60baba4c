/* Makes each thread a state machine, so that the threads of a block can take turns. This is right
 * for any control flow, and its only barriers are those of one plain loop.
 *
 *     if (t < n) {                for (;;) {
 *       __syncthreads();            if (waits == READY) {
 *       out[t] = 1;                   switch (place) { case 1: goto resume1; }
 *     }                               if (t < n) {
 *                                       waits = AT_BARRIER; place = 1; goto pause;
 *                                     resume1:
 *                                       out[t] = 1;
 *                                     }
 *                                     waits = DONE;
 *                                   }
 *                                 pause:
 *                                   if (!dlg_take_turns(&waits, ...)) break;
 *                                 }
 *
 * Functions that wait are written out in the kernel, and whatever must outlast a pause is declared
 * at its start. Who goes on is decided in library/targets/opencl.cl, or host/turns.c. */
#include "base/thread_states.h"
#include "lang/passes/passes.h"

/* A pause costs far more than one try. */
enum { TRIES_IN_A_TURN = 16 };
/* The size of `struct dlg_board`. */
enum { BOARD_WORDS = 2 * 1024 + 1024 / 4 + 3 };

typedef struct weaver {
  ir_compiler *c;
  ir_routine *routine;
  ir_function *f;         /* whose statements are being written out */
  const ir_label *ending; /* the label after them, or NULL in the kernel itself */
  ir_node *waits, *place, *mask, *offer, *wanted, *answer;
  ir_node *cases;
} weaver;

static const ir_label PAUSE = {"pause"}, DISPATCH = {"dispatch"};

static void weave(weaver *w, ir_node *node, ir_node *out);

static ir_node *woven(weaver *w, ir_node *block) {
  ir_node *copy = dlg_ir_emptied(w->c, block);
  weave(w, block, copy);
  return copy;
}

static ir_node *number(weaver *w, const dlg_token *at, uint64_t value) {
  return dlg_ir_integer(w->c, at, dlg_ir_basic(w->c, IR_UINT), value);
}

static ir_node *new_word(weaver *w, const char *name) {
  ir_function *entry = w->routine->entry;
  return dlg_pass_temporary(w->c, entry, entry->at, name, dlg_ir_basic(w->c, IR_UINT));
}

/* A compiler that can follow these words joins each pause to its resumption, and some then get the
 * loops wrong that they have made. */
static ir_node *new_hidden_word(weaver *w, const char *name) {
  ir_variable *word = new_word(w, name)->variable;
  word->type = dlg_ir_qualified(w->c, word->type, IR_VOLATILE);
  return dlg_ir_use(w->c, w->routine->entry->at, word);
}

static void set(weaver *w, const ir_node *word, ir_node *value, ir_node *out) {
  dlg_ir_append(w->c, out, dlg_ir_store(w->c, dlg_ir_use(w->c, value->at, word->variable), value));
}

static ir_node *is(weaver *w, ir_node *value, uint64_t wanted) {
  return dlg_ir_binary(w->c, IR_EQUAL, value, number(w, value->at, wanted));
}

static void pause_as(weaver *w, const dlg_token *at, dlg_thread_state waits, ir_node *out) {
  set(w, w->waits, number(w, at, waits), out);
  dlg_ir_append(w->c, out, dlg_ir_mark(w->c, IR_GOTO, at, &PAUSE));
}

/* ---- Places to go on from ---- */

/* Of the lanes that name no others, those at the lowest place go first. So places are numbered in
 * the order of the text, which is how a warp's lanes meet again after a branch. */
static ir_node *number_place(weaver *w, ir_node *place) {
  ir_compiler *c = w->c;
  place->integer = w->cases->block.statements.count / 2 + 1;
  const ir_label *label =
      dlg_ir_new_label(c, dlg_ir_format(c, "resume%zu", (size_t)place->integer));
  dlg_ir_append(c, w->cases, dlg_ir_case(c, w->cases->at, place));
  dlg_ir_append(c, w->cases, dlg_ir_mark(c, IR_GOTO, w->cases->at, label));
  return dlg_ir_mark(c, IR_LABEL, place->at, label);
}

/* A thread that stays DLG_READY goes on at once. */
static void stop_at(weaver *w, const dlg_token *at, dlg_thread_state waits, ir_node *out) {
  ir_node *place = number(w, at, 0);
  set(w, w->place, place, out);
  if (waits == DLG_READY)
    dlg_ir_append(w->c, out, dlg_ir_mark(w->c, IR_GOTO, at, &DISPATCH));
  else
    pause_as(w, at, waits, out);
  dlg_ir_append(w->c, out, number_place(w, place));
}

static ir_node *ask(weaver *w, ir_built_in question, ir_nodes args) {
  return dlg_ir_built_in(w->c, args.items[0]->at, question, dlg_ir_basic(w->c, IR_BOOL), args);
}

/* Blocks cannot take turns, so a wait for one that the device will not start before this one ends
 * must be given up. */
static void give_up_in_the_end(weaver *w, const dlg_token *at, ir_node *idle, ir_node *out) {
  ir_compiler *c = w->c;
  ir_node *give_up = dlg_ir_block(c, at);
  dlg_ir_append(
      c, give_up,
      dlg_pass_report(c, w->routine, at,
                      "this loop waits for another thread, and has been given up: that thread "
                      "has ended, or is in a block that the device cannot run meanwhile"));
  pause_as(w, at, DLG_DONE, give_up);
  ir_node *spinners = dlg_ir_address(c, new_word(w, "spinners"));
  ir_node *is_in_vain =
      ask(w, IR_FN_WAITS_IN_VAIN, IR_NODES(dlg_ir_address(c, idle), spinners, w->answer));
  dlg_ir_append(c, out, dlg_ir_if(c, is_in_vain, give_up, NULL));
}

static void let_others_run(weaver *w, const ir_node *head, ir_node *idle, ir_node *out) {
  ir_compiler *c = w->c;
  const dlg_token *at = head->at;
  ir_node *turn = dlg_ir_block(c, at);
  stop_at(w, at, DLG_SPINS, turn);
  if (head->kind != IR_LOOP || !head->loop.works_meanwhile) give_up_in_the_end(w, at, idle, turn);
  ir_node *tries = new_word(w, "tries");
  ir_node *count = dlg_ir_update(c, IR_ADD, tries, number(w, at, 1));
  ir_node *rest = dlg_ir_binary(c, IR_REMAINDER, count, number(w, at, TRIES_IN_A_TURN));
  dlg_ir_append(c, out, dlg_ir_if(c, is(w, rest, 0), turn, NULL));
}

/* Every way round a loop leads through the dispatch, or resuming would enter the loop in its
 * middle, which some compilers cannot take. */
static void start_round(weaver *w, const ir_node *head, ir_node *idle, ir_node *out) {
  if (idle) let_others_run(w, head, idle, out);
  if (head->syncs & IR_SYNCS_WARP) set(w, w->mask, number(w, head->at, 0), out);
  stop_at(w, head->at, head->syncs & IR_SYNCS_WARP ? DLG_AT_WARP_BARRIER : DLG_READY, out);
}

static void weave_loop(weaver *w, const ir_node *node, ir_node *out) {
  ir_compiler *c = w->c;
  ir_node *idle = node->loop.may_wait ? new_word(w, "idle") : NULL;
  if (idle) set(w, idle, number(w, node->at, 0), out);
  /* The head is numbered last, so that no lane starts a round while another is in the one before.
   */
  const ir_node *statements = woven(w, node->loop.body);
  ir_node *loop = dlg_ir_copy(c, node);
  loop->loop.body = dlg_ir_emptied(c, statements);
  start_round(w, node, idle, loop->loop.body);
  dlg_ir_append_all(c, loop->loop.body, statements->block.statements);
  loop->loop.unroll = 0;
  dlg_ir_append(c, out, dlg_ir_finish(c, loop));
}

/* ---- Calls ---- */

static dlg_thread_state state_during(ir_compiler *c, const ir_node *call) {
  switch (call->built_in.which) {
  case IR_FN_BARRIER:
  case IR_FN_BLOCK_COUNT: return DLG_AT_BARRIER;
  case IR_FN_GROUP_BARRIER: return DLG_AT_GROUP_BARRIER;
  case IR_FN_WARP_BARRIER: return DLG_AT_WARP_BARRIER;
  case IR_FN_WARP_EXCHANGE: return DLG_AT_EXCHANGE;
  case IR_FN_WARP_MATCH: return DLG_AT_MATCH;
  default: ir_refuse(c, call->at, "'%s'", dlg_ir_built_ins[call->built_in.which].name);
  }
}

/* The arguments go into these words in turn, but an operation of the block has no mask. */
static void weave_wait(weaver *w, const ir_node *call, ir_node *out) {
  dlg_thread_state waits = state_during(w->c, call);
  const ir_node *words[] = {w->mask, w->offer, w->wanted};
  const ir_node **word = waits == DLG_AT_BARRIER ? words + 1 : words;
  IR_FOR_CHILDREN (arg, call)
    set(w, *word++, dlg_ir_convert(w->c, *arg, w->mask->type), out);
  stop_at(w, call->at, waits, out);
}

static void keep_for_whole_kernel(weaver *w, ir_variable *variable) {
  dlg_ir_push(w->c, &w->routine->entry->temporaries, variable);
}

static void write_out(weaver *w, const ir_node *call, ir_node *out) {
  ir_compiler *c = w->c;
  ir_function *caller = w->f;
  const ir_label *callers_ending = w->ending;
  ir_function *f = w->f = call->call.function;
  w->ending = dlg_ir_new_label(c, dlg_ir_format(c, "%s_ends", f->name));
  for (size_t i = 0; i < f->temporaries.count; i++)
    keep_for_whole_kernel(w, f->temporaries.items[i]);
  if (f->result->kind != IR_VOID) keep_for_whole_kernel(w, f->returned);
  for (size_t i = 0; i < f->params.count; i++) {
    keep_for_whole_kernel(w, f->params.items[i]);
    dlg_ir_append(
        c, out,
        dlg_ir_store(c, dlg_ir_use(c, call->at, f->params.items[i]), call->call.args.items[i]));
  }
  weave(w, f->body, out);
  dlg_ir_append(c, out, dlg_ir_mark(c, IR_LABEL, call->at, w->ending));
  w->f = caller;
  w->ending = callers_ending;
}

static void weave_call(weaver *w, ir_node *statement, ir_node *out) {
  const ir_node *call = ir_hoisted_call(statement);
  if (call->kind == IR_BUILT_IN)
    weave_wait(w, call, out);
  else
    write_out(w, call, out);
  if (statement == call) return;
  ir_variable *source =
      call->kind == IR_BUILT_IN ? w->answer->variable : call->call.function->returned;
  ir_node *result = dlg_ir_convert(w->c, dlg_ir_use(w->c, call->at, source), call->type);
  dlg_ir_append(w->c, out, dlg_ir_store(w->c, statement->store.place, result));
}

/* ---- Statements ---- */

static void weave_return(weaver *w, const ir_node *node, ir_node *out) {
  ir_compiler *c = w->c;
  if (node->jump.value)
    dlg_ir_append(c, out,
                  dlg_ir_store(c, dlg_ir_use(c, node->at, w->f->returned), node->jump.value));
  if (w->ending)
    dlg_ir_append(c, out, dlg_ir_mark(c, IR_GOTO, node->at, w->ending));
  else
    pause_as(w, node->at, DLG_DONE, out);
}

/* Two copies of a function that are written out have the same labels. */
static void weave_label_or_goto(weaver *w, const ir_node *node, ir_node *out) {
  void **label = dlg_ir_slot(w->c, w->f, node->mark.label, IR_LABEL);
  if (!*label) *label = dlg_ir_new_label(w->c, node->mark.label->name);
  dlg_ir_append(w->c, out, dlg_ir_mark(w->c, node->kind, node->at, *label));
}

static void weave_declaration(weaver *w, const ir_node *node, ir_node *out) {
  keep_for_whole_kernel(w, node->declare.variable);
  if (node->declare.value) dlg_ir_append(w->c, out, dlg_ir_initialization(w->c, node));
}

/* A block's variables stay its own unless a thread can pause in it. */
static void weave_block(weaver *w, const ir_node *block, ir_node *out) {
  IR_FOR_CHILDREN (statement, block) {
    ir_node *node = *statement;
    if (node->kind == IR_DECLARE && block->syncs)
      weave_declaration(w, node, out);
    else if (node->kind == IR_BLOCK)
      dlg_ir_append(w->c, out, woven(w, node));
    else
      weave(w, node, out);
    if (node->kind == IR_LABEL && block->syncs)
      start_round(w, node, node->mark.may_wait ? new_word(w, "idle") : NULL, out);
  }
}

static void weave_parts(weaver *w, const ir_node *node, ir_node *out) {
  ir_node *copy = dlg_ir_copy(w->c, node);
  IR_FOR_CHILDREN (part, copy)
    if ((*part)->kind == IR_BLOCK) *part = woven(w, *part);
  dlg_ir_append(w->c, out, dlg_ir_finish(w->c, copy));
}

static void weave(weaver *w, ir_node *node, ir_node *out) {
  dlg_ir_spend(w->c, 1);
  if (node->kind == IR_BLOCK)
    weave_block(w, node, out);
  else if (node->kind == IR_LOOP && node->syncs)
    weave_loop(w, node, out);
  else if (node->kind == IR_IF || node->kind == IR_LOOP || node->kind == IR_SWITCH)
    weave_parts(w, node, out);
  else if (node->kind == IR_LABEL || node->kind == IR_GOTO)
    weave_label_or_goto(w, node, out);
  else if (node->kind == IR_RETURN)
    weave_return(w, node, out);
  else if (node->syncs)
    weave_call(w, node, out);
  else
    dlg_ir_append(w->c, out, node);
}

/* ---- The loop around it all ---- */

static ir_node *one_turn(weaver *w) {
  ir_compiler *c = w->c;
  const dlg_token *at = w->f->at;
  ir_node *statements = woven(w, w->f->body);
  ir_node *turn = dlg_ir_block(c, at);
  if (w->routine->failure) {
    ir_node *stop = dlg_ir_block(c, at);
    pause_as(w, at, DLG_DONE, stop);
    ir_node *record = dlg_ir_decay(c, dlg_pass_failure_record(c, w->routine, at));
    ir_node *has_failed = ask(w, IR_FN_HAS_FAILED, IR_NODES(record));
    dlg_ir_append(c, turn, dlg_ir_if(c, has_failed, stop, NULL));
  }
  dlg_ir_append(c, turn, dlg_ir_mark(c, IR_LABEL, at, &DISPATCH));
  dlg_ir_append(c, turn, dlg_ir_switch(c, at, w->place, w->cases));
  dlg_ir_append(c, turn, statements);
  set(w, w->waits, number(w, at, DLG_DONE), turn);
  return dlg_ir_if(c, is(w, w->waits, DLG_READY), turn, NULL);
}

static ir_node *take_turns(weaver *w) {
  ir_compiler *c = w->c;
  const dlg_token *at = w->f->at;
  ir_node *board = dlg_pass_shared_words(c, w->routine, at, "board", BOARD_WORDS);
  ir_node *held_back = dlg_ir_address(c, new_word(w, "held_back"));
  ir_node *goes_on = ask(w, IR_FN_TAKE_TURNS,
                         IR_NODES(board, dlg_ir_address(c, w->waits), dlg_ir_address(c, w->answer),
                                  held_back, w->place, w->mask, w->offer, w->wanted));
  return dlg_ir_break_if(c, dlg_ir_not(c, goes_on));
}

static void run(ir_compiler *c, ir_routine *routine) {
  ir_function *f = routine->entry;
  weaver w = {.c = c, .routine = routine, .f = f, .cases = dlg_ir_block(c, f->at)};
  w.waits = new_hidden_word(&w, "waits");
  w.place = new_hidden_word(&w, "place");
  w.mask = new_word(&w, "mask");
  w.offer = new_word(&w, "offer");
  w.wanted = new_word(&w, "wanted");
  w.answer = new_word(&w, "answer");
  c->site = f->site;
  ir_node *round = dlg_ir_block_of(c, f->at, IR_NODES(one_turn(&w)));
  dlg_ir_append(c, round, dlg_ir_mark(c, IR_LABEL, f->at, &PAUSE));
  dlg_ir_append(c, round, take_turns(&w));
  f->body = dlg_ir_block_of(c, f->at, IR_NODES(dlg_ir_forever(c, round)));
  dlg_pass_drop_waiting(routine);
  routine->takes_turns = true;
}

const ir_pass dlg_pass_turns = {"turns", run};
