/* Chooses how the threads of a block get through a kernel's barriers and warp operations.
 *
 *     if (n > 0) __syncthreads();                        together: nothing need be done
 *     if (t < n) __syncthreads();                        masked: those who skip it are finished
 *     if (t < n) __syncthreads(); else __syncthreads();  in turns: they meet from two places
 *
 * Masking takes one way after the other. That is what a GPU does, unless threads that went
 * different ways wait for each other. So it is chosen only where those who skip a wait can reach no
 * other that might pair with it, and write nothing that the waiting threads go on to read.
 *
 * The code is read backwards, so that what may follow each statement is known. */
#include "lang/passes/passes.h"

enum { PAIRING = IR_SYNCS_BLOCK | IR_SYNCS_NAMED_LANES };

/* Where a jump leads. Both are sets of IR_SYNCS_ bits. */
typedef struct landing {
  unsigned next;    /* the waits that can be met from there */
  unsigned skipped; /* those between here and there */
} landing;

typedef struct reader {
  ir_compiler *c;
  const void *key;
  ir_plan plan;
  const ir_function *f;
  landing after_break, after_continue, after_return;
  size_t clock;   /* counts accesses of memory, from the kernel's end */
  size_t bypass;  /* its time where the innermost way round a barrier ends, or 0 */
  size_t stretch; /* counts the stretches of code between waits */
} reader;

static unsigned read_statement(reader *r, const ir_node *node, unsigned next);

static void require(reader *r, ir_order order) {
  if (order > r->plan.order) r->plan.order = order;
}

/* Some threads go through the waits in `skipped`, while the others go on to those in `next`. */
static void note_parting(reader *r, ir_variance variance, unsigned skipped, unsigned next) {
  r->plan.branches_around_waits |= skipped != 0;
  if (variance == IR_UNIFORM || !skipped) return;
  unsigned paired = skipped & next & PAIRING;
  bool stays_within_warps = paired == IR_SYNCS_NAMED_LANES && variance == IR_BY_WARP;
  r->plan.needs_whole_warps |= stays_within_warps;
  require(r, paired && !stays_within_warps ? IR_IN_TURNS : IR_MASKED);
}

/* ---- Memory ---- */

static void note_access(reader *r, ir_region *region, bool is_write) {
  region = dlg_region_root(region);
  if (region->space != IR_LOCAL && region->space != IR_GLOBAL) return;
  r->clock++;
  if (is_write && !region->last_written) region->last_written = r->clock;
  if (!is_write && region->last_written && region->last_written <= r->bypass)
    require(r, IR_IN_TURNS);
}

static unsigned read_function(reader *r, const ir_function *f, unsigned next) {
  const reader caller = *r;
  r->f = f;
  r->after_return = (landing){next, 0};
  if (f->is_left_apart && (f->syncs & IR_SYNCS_BLOCK)) r->bypass = r->clock;
  next = read_statement(r, f->body, next);
  r->f = caller.f;
  r->after_break = caller.after_break;
  r->after_continue = caller.after_continue;
  r->after_return = caller.after_return;
  r->bypass = caller.bypass;
  return next;
}

static unsigned read_built_in(reader *r, const ir_node *call, unsigned next) {
  if (ir_has_nature(call, IR_ATOMIC)) note_access(r, call->built_in.args.items[0]->target, true);
  /* No thread gets past a barrier of the block while another waits for it in a warp. */
  return ir_has_nature(call, IR_BLOCK_WIDE) ? IR_SYNCS_BLOCK : next | call->syncs;
}

static unsigned read_call(reader *r, const ir_node *call, unsigned next) {
  const ir_function *callee = call->call.function;
  bool is_warp_operation =
      call->syncs && !(call->syncs & IR_SYNCS_BLOCK) && ir_is_in_library(r->c, callee->at);
  return callee->is_plain || is_warp_operation ? next | call->syncs
                                               : read_function(r, callee, next);
}

static unsigned read_expression(reader *r, const ir_node *node, unsigned next, bool is_read) {
  dlg_ir_spend(r->c, 1);
  if (node->kind == IR_AGGREGATE) return next;
  if (ir_is_store(node)) note_access(r, node->store.place->region, true);
  if (node->region && is_read) note_access(r, node->region, false);
  if (node->kind == IR_CALL) next = read_call(r, node, next);
  if (node->kind == IR_BUILT_IN) next = read_built_in(r, node, next);
  bool reads_first = !ir_names_place(node) && !ir_is_plain_store(node);
  ir_nodes operands = dlg_ir_children(node);
  for (size_t i = operands.count; i-- > 0;)
    next = read_expression(r, operands.items[i], next, i > 0 || reads_first);
  return next;
}

/* ---- Statements ---- */

static void pass_over(reader *r, unsigned syncs) {
  r->after_break.skipped |= syncs;
  r->after_continue.skipped |= syncs;
  r->after_return.skipped |= syncs;
}

static unsigned read_block(reader *r, const ir_node *block, unsigned next) {
  const landing before[] = {r->after_break, r->after_continue, r->after_return};
  for (size_t i = block->block.statements.count; i-- > 0;) {
    const ir_node *statement = block->block.statements.items[i];
    r->stretch += statement->syncs != 0;
    next = read_statement(r, statement, next);
    r->stretch += statement->syncs != 0;
    pass_over(r, statement->syncs);
  }
  r->after_break = before[0];
  r->after_continue = before[1];
  r->after_return = before[2];
  return next;
}

/* Reads the body of a branch or a loop that only some threads may enter. */
static unsigned read_way(reader *r, const ir_node *body, unsigned next, bool parts) {
  size_t bypass = r->bypass;
  if (parts && (body->syncs & IR_SYNCS_BLOCK)) r->bypass = r->clock;
  next = read_statement(r, body, next);
  r->bypass = bypass;
  return next;
}

static unsigned read_if(reader *r, const ir_node *node, unsigned next) {
  const ir_node *then = node->branch.then;
  const ir_node *otherwise = node->branch.otherwise;
  const ir_node *first = ir_runs_then_first(node) ? then : otherwise;
  const ir_node *second = ir_runs_then_first(node) ? otherwise : then;
  unsigned second_meets = read_way(r, second, next, node->variance);
  r->stretch += node->syncs != 0;
  unsigned first_meets = read_way(r, first, next, node->variance);
  note_parting(r, node->variance, first->syncs, second_meets);
  note_parting(r, node->variance, second->syncs, first_meets);
  return read_expression(r, node->branch.condition, first_meets | second_meets, true);
}

static unsigned read_loop(reader *r, const ir_node *node, unsigned next) {
  const landing before[] = {r->after_break, r->after_continue, r->after_return};
  unsigned again = next | node->syncs | r->after_return.next;
  if (node->variance) note_parting(r, node->variance, node->syncs, next);
  r->after_break = (landing){next, node->syncs};
  r->after_continue = (landing){again, 0};
  r->after_return.skipped |= node->syncs;
  read_expression(r, node->loop.step, 0, true);
  again |= read_way(r, node->loop.body, again, node->variance);
  r->after_break = before[0];
  r->after_continue = before[1];
  r->after_return = before[2];
  return read_expression(r, node->loop.condition, again, true);
}

static unsigned read_switch(reader *r, const ir_node *node, unsigned next) {
  landing after_break = r->after_break;
  r->plan.has_switch |= node->syncs != 0;
  note_parting(r, node->variance, node->syncs, next);
  r->after_break = (landing){next, 0};
  read_statement(r, node->selection.body, next);
  r->after_break = after_break;
  /* Any case may be the first, and may leave in any way. */
  next |= node->syncs | r->after_continue.next | r->after_return.next;
  return read_expression(r, node->selection.value, next, true);
}

static unsigned read_jump(reader *r, const ir_node *node, unsigned next) {
  const landing *to = node->kind == IR_BREAK      ? &r->after_break
                      : node->kind == IR_CONTINUE ? &r->after_continue
                                                  : &r->after_return;
  note_parting(r, node->variance, to->skipped, to->next);
  r->plan.branches_around_waits |= node->kind != IR_RETURN && node->jump.leaves->syncs;
  /* The others would go on with whatever the thread that failed has left undone. */
  if (node->jump.is_failure && node->variance && to->skipped) require(r, IR_IN_TURNS);
  /* A goto may lead past this jump. */
  next = to->next | (r->f->has_gotos ? next : 0);
  return node->jump.value ? read_expression(r, node->jump.value, next, true) : next;
}

/* Masking keeps a goto only if no wait lies between it and its label. */
static void read_label_or_goto(reader *r, const ir_node *node) {
  void **stretch = dlg_ir_slot(r->c, r->key, node->mark.label, (uintptr_t)r->f);
  void *here = (void *)(uintptr_t)(r->stretch + 1);
  if (*stretch && *stretch != here) require(r, IR_IN_TURNS);
  *stretch = here;
}

static unsigned read_statement(reader *r, const ir_node *node, unsigned next) {
  dlg_ir_spend(r->c, 1);
  switch (node->kind) {
  case IR_BLOCK: return read_block(r, node, next);
  case IR_IF: return read_if(r, node, next);
  case IR_LOOP: return read_loop(r, node, next);
  case IR_SWITCH: return read_switch(r, node, next);
  case IR_CASE: return next;
  case IR_LABEL:
  case IR_GOTO: read_label_or_goto(r, node); return next;
  case IR_BREAK:
  case IR_CONTINUE:
  case IR_RETURN: return read_jump(r, node, next);
  default: return read_expression(r, node, next, true);
  }
}

ir_plan dlg_choose_order(ir_compiler *c, const ir_routine *routine) {
  reader r = {.c = c, .key = dlg_ir_new_key(c)};
  if (routine->entry->syncs) read_function(&r, routine->entry, 0);
  if (r.plan.has_switch && r.plan.order == IR_MASKED) require(&r, IR_IN_TURNS);
  return r.plan;
}
