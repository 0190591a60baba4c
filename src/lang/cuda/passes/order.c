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
#include "lang/cuda/passes/passes.h"

enum { PAIRING = CU_SYNCS_BLOCK | CU_SYNCS_NAMED_LANES };

/* Where a jump leads. Both are sets of CU_SYNCS_ bits. */
typedef struct landing {
  unsigned next;    /* the waits that can be met from there */
  unsigned skipped; /* those between here and there */
} landing;

typedef struct reader {
  cu_compiler *c;
  cu_plan plan;
  const cu_function *f;
  landing after_break, after_continue, after_return;
  size_t clock;    /* counts accesses of memory, from the kernel's end */
  size_t bypass;   /* its time where the innermost way round a barrier ends, or 0 */
  size_t stretch;  /* counts the stretches of code between waits */
  bool has_switch; /* with a wait inside */
} reader;

static unsigned read_statement(reader *r, const cu_node *node, unsigned next);

static void require(reader *r, cu_order order) {
  if (order > r->plan.order) r->plan.order = order;
}

/* Some threads go through the waits in `skipped`, while the others go on to those in `next`. */
static void note_parting(reader *r, cu_variance variance, unsigned skipped, unsigned next) {
  r->plan.branches_around_waits |= skipped != 0;
  if (variance == CU_UNIFORM || !skipped) return;
  unsigned paired = skipped & next & PAIRING;
  bool stays_within_warps = paired == CU_SYNCS_NAMED_LANES && variance == CU_BY_WARP;
  r->plan.needs_whole_warps |= stays_within_warps;
  require(r, paired && !stays_within_warps ? CU_IN_TURNS : CU_MASKED);
}

/* ---- Memory ---- */

static void note_access(reader *r, cu_region *region, bool is_write) {
  region = dlg_cu_root(region);
  if (region->space != CU_LOCAL && region->space != CU_GLOBAL) return;
  r->clock++;
  if (is_write && !region->last_written) region->last_written = r->clock;
  if (!is_write && region->last_written && region->last_written <= r->bypass)
    require(r, CU_IN_TURNS);
}

static unsigned read_function(reader *r, const cu_function *f, unsigned next) {
  const reader caller = *r;
  r->f = f;
  r->after_return = (landing){next, 0};
  if (f->is_left_apart && (f->syncs & CU_SYNCS_BLOCK)) r->bypass = r->clock;
  next = read_statement(r, f->body, next);
  r->f = caller.f;
  r->after_break = caller.after_break;
  r->after_continue = caller.after_continue;
  r->after_return = caller.after_return;
  r->bypass = caller.bypass;
  return next;
}

static unsigned read_call(reader *r, const cu_node *call, unsigned next) {
  const cu_function *callee = call->function;
  if (cu_calls(call, "atom")) note_access(r, call->kids[0]->target, true);
  /* No thread gets past a barrier of the block while another waits for it in a warp. */
  if (cu_calls(call, "dlg_block_")) return CU_SYNCS_BLOCK;
  bool is_warp_operation =
      call->syncs && !(call->syncs & CU_SYNCS_BLOCK) && cu_is_built_in(r->c, callee->at);
  if (callee->opencl || callee->is_plain || is_warp_operation) return next | call->syncs;
  return read_function(r, callee, next);
}

static unsigned read_expression(reader *r, const cu_node *node, unsigned next, bool is_read) {
  dlg_cu_spend(r->c, 1);
  if (node->kind == CU_LIST) return next;
  bool is_store = node->kind == CU_ASSIGN || node->kind == CU_POSTFIX;
  if (is_store) note_access(r, node->kids[0]->region, true);
  if (node->region && is_read) note_access(r, node->region, false);
  if (node->kind == CU_CALL) next = read_call(r, node, next);
  bool names_place = node->kind == CU_MEMBER || node->kind == CU_ADDRESS ||
                     node->kind == CU_DECAY || dlg_cu_is_op(node, CU_ASSIGN, "=");
  for (size_t i = node->count; i-- > 0;)
    next = read_expression(r, node->kids[i], next, i > 0 || !names_place);
  return next;
}

/* ---- Statements ---- */

static void pass_over(reader *r, unsigned syncs) {
  r->after_break.skipped |= syncs;
  r->after_continue.skipped |= syncs;
  r->after_return.skipped |= syncs;
}

static unsigned read_block(reader *r, const cu_node *block, unsigned next) {
  const landing before[] = {r->after_break, r->after_continue, r->after_return};
  for (size_t i = block->count; i-- > 0;) {
    const cu_node *statement = block->kids[i];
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
static unsigned read_way(reader *r, const cu_node *body, unsigned next, bool parts) {
  size_t bypass = r->bypass;
  if (parts && (body->syncs & CU_SYNCS_BLOCK)) r->bypass = r->clock;
  next = read_statement(r, body, next);
  r->bypass = bypass;
  return next;
}

static unsigned read_if(reader *r, const cu_node *node, unsigned next) {
  size_t first = dlg_cu_first_side(node);
  const cu_node *sides[] = {node->kids[first], node->kids[3 - first]};
  unsigned second_meets = read_way(r, sides[1], next, node->variance);
  r->stretch += node->syncs != 0;
  unsigned first_meets = read_way(r, sides[0], next, node->variance);
  note_parting(r, node->variance, sides[0]->syncs, second_meets);
  note_parting(r, node->variance, sides[1]->syncs, first_meets);
  return read_expression(r, node->kids[0], first_meets | second_meets, true);
}

static unsigned read_loop(reader *r, const cu_node *node, unsigned next) {
  const landing before[] = {r->after_break, r->after_continue, r->after_return};
  unsigned again = next | node->syncs | r->after_return.next;
  if (node->variance) note_parting(r, node->variance, node->syncs, next);
  r->after_break = (landing){next, node->syncs};
  r->after_continue = (landing){again, 0};
  r->after_return.skipped |= node->syncs;
  read_expression(r, node->kids[2], 0, true);
  again |= read_way(r, node->kids[1], again, node->variance);
  r->after_break = before[0];
  r->after_continue = before[1];
  r->after_return = before[2];
  return read_expression(r, node->kids[0], again, true);
}

static unsigned read_switch(reader *r, const cu_node *node, unsigned next) {
  landing after_break = r->after_break;
  r->has_switch |= node->syncs != 0;
  note_parting(r, node->variance, node->syncs, next);
  r->after_break = (landing){next, 0};
  read_statement(r, node->kids[1], next);
  r->after_break = after_break;
  /* Any case may be the first, and may leave in any way. */
  next |= node->syncs | r->after_continue.next | r->after_return.next;
  return read_expression(r, node->kids[0], next, true);
}

static unsigned read_jump(reader *r, const cu_node *node, unsigned next) {
  const landing *to = node->kind == CU_BREAK      ? &r->after_break
                      : node->kind == CU_CONTINUE ? &r->after_continue
                                                  : &r->after_return;
  note_parting(r, node->variance, to->skipped, to->next);
  r->plan.branches_around_waits |= node->kind != CU_RETURN && node->left->syncs;
  /* The others would go on with whatever the thread that failed has left undone. */
  if (node->is_failure && node->variance && to->skipped) require(r, CU_IN_TURNS);
  /* A goto may lead past this jump. */
  next = to->next | (r->f->gotos.count ? next : 0);
  return node->count ? read_expression(r, node->kids[0], next, true) : next;
}

/* Masking keeps a goto only if no wait lies between it and its label. */
static void read_label_or_goto(reader *r, const cu_node *node) {
  void **stretch = dlg_cu_slot(r->c, r, node->text, (uintptr_t)r->f);
  void *here = (void *)(uintptr_t)(r->stretch + 1);
  if (*stretch && *stretch != here) require(r, CU_IN_TURNS);
  *stretch = here;
}

static unsigned read_statement(reader *r, const cu_node *node, unsigned next) {
  dlg_cu_spend(r->c, 1);
  switch (node->kind) {
  case CU_BLOCK: return read_block(r, node, next);
  case CU_IF: return read_if(r, node, next);
  case CU_LOOP: return read_loop(r, node, next);
  case CU_SWITCH: return read_switch(r, node, next);
  case CU_CASE: return next;
  case CU_LABEL:
  case CU_GOTO: read_label_or_goto(r, node); return next;
  case CU_BREAK:
  case CU_CONTINUE:
  case CU_RETURN: return read_jump(r, node, next);
  default: return read_expression(r, node, next, true);
  }
}

cu_plan dlg_cu_choose_order(cu_compiler *c, const cu_kernel *k) {
  reader r = {.c = c};
  if (k->entry->syncs) read_function(&r, k->entry, 0);
  if (r.has_switch && r.plan.order == CU_MASKED) require(&r, CU_IN_TURNS);
  return r.plan;
}
