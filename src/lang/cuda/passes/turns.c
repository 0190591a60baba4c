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
 * at its start. dlg_take_turns, in support.cl, decides who goes on. */
#include "lang/cuda/passes/passes.h"

/* As in support.cl. */
typedef enum state {
  READY,
  DONE,
  SPINS,
  AT_BARRIER,
  AT_GROUP_BARRIER,
  AT_WARP_BARRIER,
  AT_EXCHANGE,
  AT_MATCH
} state;

/* A pause costs far more than one try. */
enum { TRIES_IN_A_TURN = 16 };

typedef struct weaver {
  cu_compiler *c;
  cu_kernel *k;
  cu_function *f;     /* whose statements are being written out */
  const char *ending; /* the label after them, or NULL in the kernel itself */
  cu_node *waits, *place, *mask, *offer, *wanted, *answer;
  cu_node *cases;
} weaver;

static const char PAUSE[] = "pause";
static const char DISPATCH[] = "dispatch";

static void weave(weaver *w, cu_node *node, cu_node *out);

static cu_node *woven(weaver *w, cu_node *block) {
  cu_node *copy = dlg_cu_childless_copy(w->c, block);
  weave(w, block, copy);
  return copy;
}

static cu_node *number(weaver *w, const dlg_token *at, uint64_t value) {
  return dlg_cu_integer(w->c, at, dlg_cu_basic(w->c, CU_UINT), value);
}

static cu_node *new_word(weaver *w, const char *name) {
  cu_function *entry = w->k->entry;
  return dlg_cu_temporary(w->c, entry, entry->at, name, dlg_cu_basic(w->c, CU_UINT));
}

/* A compiler that can follow these words joins each pause to its resumption, and some then get the
 * loops wrong that they have made. */
static cu_node *new_hidden_word(weaver *w, const char *name) {
  cu_variable *word = new_word(w, name)->variable;
  word->type = dlg_cu_qualified(w->c, word->type, CU_VOLATILE);
  return dlg_cu_use(w->c, w->k->entry->at, word);
}

static void set(weaver *w, const cu_node *word, cu_node *value, cu_node *out) {
  dlg_cu_add(w->c, out, dlg_cu_store(w->c, dlg_cu_use(w->c, value->at, word->variable), value));
}

static cu_node *is(weaver *w, cu_node *value, uint64_t wanted) {
  return dlg_cu_operation(w->c, CU_BINARY, "==", dlg_cu_basic(w->c, CU_BOOL), value,
                          number(w, value->at, wanted));
}

static void pause_as(weaver *w, const dlg_token *at, state waits, cu_node *out) {
  set(w, w->waits, number(w, at, waits), out);
  dlg_cu_add(w->c, out, dlg_cu_jump(w->c, CU_GOTO, at, PAUSE));
}

/* ---- Places to go on from ---- */

/* Of the lanes that name no others, those at the lowest place go first. So places are numbered in
 * the order of the text, which is how a warp's lanes meet again after a branch. */
static cu_node *number_place(weaver *w, cu_node *place) {
  cu_compiler *c = w->c;
  place->value = w->cases->count / 2 + 1;
  const char *label = dlg_cu_format(c, "resume%zu", (size_t)place->value);
  dlg_cu_add(c, w->cases, dlg_cu_make(c, CU_CASE, w->cases->at, NULL, place, NULL));
  dlg_cu_add(c, w->cases, dlg_cu_jump(c, CU_GOTO, w->cases->at, label));
  return dlg_cu_jump(c, CU_LABEL, place->at, label);
}

/* A thread that stays READY goes on at once. */
static void stop_at(weaver *w, const dlg_token *at, state waits, cu_node *out) {
  cu_node *place = number(w, at, 0);
  set(w, w->place, place, out);
  if (waits == READY)
    dlg_cu_add(w->c, out, dlg_cu_jump(w->c, CU_GOTO, at, DISPATCH));
  else
    pause_as(w, at, waits, out);
  dlg_cu_add(w->c, out, number_place(w, place));
}

static cu_node *call_with(weaver *w, const char *name, cu_node *const *args) {
  cu_node *list = dlg_cu_make(w->c, CU_BRACES, (*args)->at, NULL, NULL, NULL);
  for (; *args; args++)
    dlg_cu_add(w->c, list, *args);
  return dlg_cu_call_library(w->c, name, list);
}

/* Blocks cannot take turns, so a wait for one that the device will not start before this one ends
 * must be given up. */
static void give_up_in_the_end(weaver *w, const dlg_token *at, cu_node *idle, cu_node *out) {
  cu_compiler *c = w->c;
  cu_node *give_up = dlg_cu_block(c, at);
  dlg_cu_add(c, give_up,
             dlg_cu_report(c, w->k, at,
                           "this loop waits for another thread, and has been given up: that thread "
                           "has ended, or is in a block that the device cannot run meanwhile"));
  pause_as(w, at, DONE, give_up);
  cu_node *args[] = {dlg_cu_address(c, idle), dlg_cu_address(c, new_word(w, "spinners")), w->answer,
                     NULL};
  dlg_cu_add(c, out, dlg_cu_if(c, call_with(w, "__waits_in_vain", args), give_up, NULL));
}

static void let_others_run(weaver *w, const cu_node *head, cu_node *idle, cu_node *out) {
  cu_compiler *c = w->c;
  const dlg_token *at = head->at;
  cu_node *turn = dlg_cu_block(c, at);
  stop_at(w, at, SPINS, turn);
  if (!head->works_meanwhile) give_up_in_the_end(w, at, idle, turn);
  cu_node *tries = new_word(w, "tries");
  cu_node *count = dlg_cu_operation(c, CU_ASSIGN, "+=", tries->type, tries, number(w, at, 1));
  cu_node *rest =
      dlg_cu_operation(c, CU_BINARY, "%", tries->type, count, number(w, at, TRIES_IN_A_TURN));
  dlg_cu_add(c, out, dlg_cu_if(c, is(w, rest, 0), turn, NULL));
}

/* Every way round a loop leads through the dispatch, or resuming would enter the loop in its
 * middle, which some compilers cannot take. */
static void start_round(weaver *w, const cu_node *head, cu_node *idle, cu_node *out) {
  if (idle) let_others_run(w, head, idle, out);
  if (head->syncs & CU_SYNCS_WARP) set(w, w->mask, number(w, head->at, 0), out);
  stop_at(w, head->at, head->syncs & CU_SYNCS_WARP ? AT_WARP_BARRIER : READY, out);
}

static void weave_loop(weaver *w, const cu_node *node, cu_node *out) {
  cu_compiler *c = w->c;
  cu_node *idle = node->may_wait ? new_word(w, "idle") : NULL;
  if (idle) set(w, idle, number(w, node->at, 0), out);
  /* The head is numbered last, so that no lane starts a round while another is in the one before.
   */
  cu_node *statements = woven(w, node->kids[1]);
  cu_node *body = dlg_cu_childless_copy(c, node->kids[1]);
  start_round(w, node, idle, body);
  for (size_t i = 0; i < statements->count; i++)
    dlg_cu_add(c, body, statements->kids[i]);
  cu_node *loop = dlg_cu_add(c, dlg_cu_childless_copy(c, node), node->kids[0]);
  loop->text = NULL; /* it cannot be unrolled */
  dlg_cu_add(c, out, dlg_cu_add(c, dlg_cu_add(c, loop, body), node->kids[2]));
}

/* ---- Calls ---- */

static void weave_wait(weaver *w, const cu_node *call, cu_node *out) {
  state waits = cu_calls(call, "dlg_block_")          ? AT_BARRIER
                : cu_calls(call, "dlg_warp_group")    ? AT_GROUP_BARRIER
                : cu_calls(call, "dlg_warp_exchange") ? AT_EXCHANGE
                : cu_calls(call, "dlg_warp_match")    ? AT_MATCH
                                                      : AT_WARP_BARRIER;
  const cu_node *words[] = {w->mask, w->offer, w->wanted};
  const cu_node **word = waits == AT_BARRIER ? words + 1 : words;
  /* An operation that gives a value has a scratch array first and a flag last, for masking. */
  size_t skipped = call->type->kind != CU_VOID;
  for (size_t i = skipped; i + skipped < call->count; i++)
    set(w, *word++, dlg_cu_coerce(w->c, call->kids[i], w->mask->type), out);
  stop_at(w, call->at, waits, out);
}

static void keep_for_whole_kernel(weaver *w, cu_variable *variable) {
  dlg_cu_push(w->c, &w->k->entry->temporaries, variable);
}

static void write_out(weaver *w, const cu_node *call, cu_node *out) {
  cu_compiler *c = w->c;
  cu_function *caller = w->f;
  const char *callers_ending = w->ending;
  cu_function *f = w->f = call->function;
  w->ending = dlg_cu_format(c, "%s_ends", f->name);
  for (size_t i = 0; i < f->temporaries.count; i++)
    keep_for_whole_kernel(w, f->temporaries.items[i]);
  if (f->result->kind != CU_VOID) keep_for_whole_kernel(w, f->returned);
  for (size_t i = 0; i < f->params.count; i++) {
    keep_for_whole_kernel(w, f->params.items[i]);
    dlg_cu_add(c, out, dlg_cu_store(c, dlg_cu_use(c, call->at, f->params.items[i]), call->kids[i]));
  }
  weave(w, f->body, out);
  dlg_cu_add(c, out, dlg_cu_jump(c, CU_LABEL, call->at, w->ending));
  w->f = caller;
  w->ending = callers_ending;
}

static void weave_call(weaver *w, cu_node *statement, cu_node *out) {
  const cu_node *call = statement->kind == CU_CALL ? statement : statement->kids[1];
  cu_function *callee = call->function;
  if (callee->opencl)
    weave_wait(w, call, out);
  else
    write_out(w, call, out);
  if (statement == call) return;
  cu_node *result =
      dlg_cu_use(w->c, call->at, callee->opencl ? w->answer->variable : callee->returned);
  dlg_cu_add(w->c, out, dlg_cu_store(w->c, statement->kids[0], result));
}

/* ---- Statements ---- */

static void weave_return(weaver *w, const cu_node *node, cu_node *out) {
  cu_compiler *c = w->c;
  if (node->count)
    dlg_cu_add(c, out, dlg_cu_store(c, dlg_cu_use(c, node->at, w->f->returned), node->kids[0]));
  if (w->ending)
    dlg_cu_add(c, out, dlg_cu_jump(c, CU_GOTO, node->at, w->ending));
  else
    pause_as(w, node->at, DONE, out);
}

/* Two functions that are written out may have labels of one name. */
static void weave_label_or_goto(weaver *w, const cu_node *node, cu_node *out) {
  void **name = dlg_cu_slot(w->c, w, node->text, (uintptr_t)w->f);
  if (!*name) *name = (void *)dlg_cu_format(w->c, "%s", node->text);
  dlg_cu_add(w->c, out, dlg_cu_jump(w->c, node->kind, node->at, *name));
}

/* An array cannot be assigned, so a list is copied from a variable that it initialises. */
static void assign_list(weaver *w, const cu_node *node, cu_node *out) {
  cu_compiler *c = w->c;
  const cu_type *type = node->variable->type;
  const cu_type *bytes = dlg_cu_pointer(c, dlg_cu_basic(c, CU_VOID));
  cu_variable *initial = dlg_cu_new_variable(c, node->at, "initial", type, CU_AUTOMATIC);
  cu_variable *ends[] = {node->variable, initial};
  cu_node *args = dlg_cu_make(c, CU_BRACES, node->at, NULL, NULL, NULL);
  for (size_t i = 0; i < DLG_COUNT(ends); i++) {
    cu_node *address = dlg_cu_address(c, dlg_cu_use(c, node->at, ends[i]));
    dlg_cu_add(c, args, dlg_cu_make(c, CU_CAST, node->at, bytes, address, NULL));
  }
  dlg_cu_add(c, args, number(w, node->at, dlg_cu_size(type)));
  dlg_cu_add(c, out,
             dlg_cu_make(c, CU_BLOCK, node->at, NULL, dlg_cu_declare(c, initial, node->kids[0]),
                         dlg_cu_call_library(c, "__copy_private", args)));
}

static void weave_declaration(weaver *w, const cu_node *node, cu_node *out) {
  keep_for_whole_kernel(w, node->variable);
  if (!node->count) return;
  if (node->kids[0]->kind == CU_LIST)
    assign_list(w, node, out);
  else
    dlg_cu_add(w->c, out,
               dlg_cu_store(w->c, dlg_cu_use(w->c, node->at, node->variable), node->kids[0]));
}

/* A block's variables stay its own unless a thread can pause in it. */
static void weave_block(weaver *w, const cu_node *block, cu_node *out) {
  for (size_t i = 0; i < block->count; i++) {
    cu_node *node = block->kids[i];
    if (node->kind == CU_DECLARE && block->syncs)
      weave_declaration(w, node, out);
    else if (node->kind == CU_BLOCK)
      dlg_cu_add(w->c, out, woven(w, node));
    else
      weave(w, node, out);
    if (node->kind == CU_LABEL && block->syncs)
      start_round(w, node, node->may_wait ? new_word(w, "idle") : NULL, out);
  }
}

static void weave_parts(weaver *w, const cu_node *node, cu_node *out) {
  cu_node *copy = dlg_cu_childless_copy(w->c, node);
  for (size_t i = 0; i < node->count; i++) {
    cu_node *part = node->kids[i];
    dlg_cu_add(w->c, copy, part->kind == CU_BLOCK ? woven(w, part) : part);
  }
  dlg_cu_add(w->c, out, copy);
}

static void weave(weaver *w, cu_node *node, cu_node *out) {
  dlg_cu_spend(w->c, 1);
  if (node->kind == CU_BLOCK)
    weave_block(w, node, out);
  else if (node->kind == CU_LOOP && node->syncs)
    weave_loop(w, node, out);
  else if (node->kind >= CU_IF && node->kind <= CU_SWITCH)
    weave_parts(w, node, out);
  else if (node->kind == CU_LABEL || node->kind == CU_GOTO)
    weave_label_or_goto(w, node, out);
  else if (node->kind == CU_RETURN)
    weave_return(w, node, out);
  else if (node->syncs)
    weave_call(w, node, out);
  else
    dlg_cu_add(w->c, out, node);
}

/* ---- The loop around it all ---- */

static cu_node *one_turn(weaver *w) {
  cu_compiler *c = w->c;
  const dlg_token *at = w->f->at;
  cu_node *statements = woven(w, w->f->body);
  cu_node *turn = dlg_cu_block(c, at);
  if (w->k->failure) {
    cu_node *stop = dlg_cu_block(c, at);
    pause_as(w, at, DONE, stop);
    cu_node *has_failed =
        call_with(w, "__has_failed", (cu_node *[]){dlg_cu_failure_record(c, w->k, at), NULL});
    dlg_cu_add(c, turn, dlg_cu_if(c, has_failed, stop, NULL));
  }
  dlg_cu_add(c, turn, dlg_cu_jump(c, CU_LABEL, at, DISPATCH));
  dlg_cu_add(c, turn, dlg_cu_make(c, CU_SWITCH, at, NULL, w->place, w->cases));
  dlg_cu_add(c, turn, statements);
  set(w, w->waits, number(w, at, DONE), turn);
  return dlg_cu_if(c, is(w, w->waits, READY), turn, NULL);
}

static cu_node *take_turns(weaver *w) {
  cu_compiler *c = w->c;
  const dlg_token *at = w->f->at;
  cu_node *args[] = {dlg_cu_library_variable(c, w->k, at, "__board"),
                     dlg_cu_address(c, w->waits),
                     dlg_cu_address(c, w->answer),
                     dlg_cu_address(c, new_word(w, "held_back")),
                     w->place,
                     w->mask,
                     w->offer,
                     w->wanted,
                     NULL};
  cu_node *is_over = dlg_cu_not(c, call_with(w, "__take_turns", args));
  return dlg_cu_if(c, is_over, dlg_cu_make(c, CU_BREAK, at, NULL, NULL, NULL), NULL);
}

static void drop_written_out(cu_kernel *k) {
  size_t kept = 0;
  for (size_t i = 0; i < k->functions.count; i++) {
    cu_function *f = k->functions.items[i];
    if (!f->syncs || f == k->entry) k->functions.items[kept++] = f;
  }
  k->functions.count = kept;
}

void dlg_cu_weave_turns(cu_compiler *c, cu_kernel *k) {
  cu_function *f = k->entry;
  weaver w = {.c = c, .k = k, .f = f, .cases = dlg_cu_block(c, f->at)};
  w.waits = new_hidden_word(&w, "waits");
  w.place = new_hidden_word(&w, "place");
  w.mask = new_word(&w, "mask");
  w.offer = new_word(&w, "offer");
  w.wanted = new_word(&w, "wanted");
  w.answer = new_word(&w, "answer");
  c->site = f->site;
  cu_node *round =
      dlg_cu_make(c, CU_BLOCK, f->at, NULL, one_turn(&w), dlg_cu_jump(c, CU_LABEL, f->at, PAUSE));
  dlg_cu_add(c, round, take_turns(&w));
  f->body = dlg_cu_make(c, CU_BLOCK, f->at, NULL, dlg_cu_forever(c, round), NULL);
  drop_written_out(k);
  k->takes_turns = true;
}
