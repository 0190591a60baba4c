/* Gives a statement of its own to each call that waits or fails, and to each block within an
 * expression. The order of evaluation is kept, and such a call's arguments are constants or
 * temporaries.
 *
 *     out[i++] = x && __syncthreads_or(y);     if (x) {
 *                                                kept = y;
 *                                                chosen = __syncthreads_or(kept);
 *                                              } else {
 *                                                chosen = false;
 *                                              }
 *                                              out[i++] = chosen; */
#include "lang/passes/passes.h"

typedef struct hoister {
  ir_compiler *c;
  ir_function *f;
  unsigned kinds;
} hoister;

/* ---- Finding what must move ---- */

static bool is_lockstep(const ir_node *node) {
  return ir_is_store(node) && node->store.is_in_lockstep;
}

/* A mask of 0 names no lanes, and stands for those that are there. */
static unsigned kinds_for_mask(const ir_node *mask) {
  return ir_is_integer_of(mask, 0) ? IR_SYNCS_WARP : IR_SYNCS_NAMED_LANES;
}

static unsigned kinds_of_built_in(const ir_node *call) {
  if (ir_is_built_in(call, IR_FN_GROUP_BARRIER)) return IR_SYNCS_BLOCK | IR_SYNCS_NAMED_LANES;
  if (ir_has_nature(call, IR_WARP_WIDE)) return kinds_for_mask(call->built_in.args.items[0]);
  if (ir_has_nature(call, IR_BLOCK_WIDE)) return IR_SYNCS_BLOCK;
  return ir_has_nature(call, IR_FAILS) ? IR_MAY_FAIL : 0;
}

static unsigned kinds_of_call(const ir_node *call) {
  const ir_function *f = call->call.function;
  for (size_t i = 0; i < f->params.count && (f->syncs & IR_SYNCS); i++)
    if (((const ir_variable *)f->params.items[i])->names_lanes)
      return kinds_for_mask(call->call.args.items[i]);
  return f->syncs & ~(unsigned)IR_HOLDS_STATEMENTS;
}

static unsigned own_kinds(const hoister *h, const ir_node *node) {
  switch (node->kind) {
  case IR_CALL: return h->kinds & kinds_of_call(node);
  case IR_BUILT_IN: return h->kinds & kinds_of_built_in(node);
  case IR_EMBEDDED: return h->kinds & IR_HOLDS_STATEMENTS;
  case IR_LOOP: return node->loop.may_wait ? h->kinds & IR_MAY_WAIT : 0;
  case IR_LABEL: return node->mark.may_wait ? h->kinds & IR_MAY_WAIT : 0;
  default: return is_lockstep(node) ? h->kinds & IR_SYNCS_WARP : 0;
  }
}

static unsigned mark(const hoister *h, ir_node *node) {
  dlg_ir_spend(h->c, 1);
  if (node->kind == IR_AGGREGATE && !node->has_effects) return 0;
  unsigned syncs = own_kinds(h, node);
  IR_FOR_CHILDREN (child, node)
    syncs |= mark(h, *child);
  node->syncs = (uint8_t)syncs;
  return syncs;
}

/* ---- Expressions ---- */

static ir_node *lower(hoister *h, ir_node *node, ir_node *block);
static ir_node *lower_block(hoister *h, ir_node *block);

/* Whether every thread can work it out, at any time. */
static bool is_settled(const ir_node *value) {
  if (value->kind == IR_DECAY || value->kind == IR_ADDRESS)
    return value->place->kind == IR_VARIABLE || value->place->kind == IR_STRING;
  return value->kind == IR_INTEGER || value->kind == IR_REAL;
}

/* An array here is a part of a list, whose order C leaves open. */
static ir_node *keep(hoister *h, ir_node *value, ir_node *block) {
  if (is_settled(value) || value->type->kind == IR_ARRAY) return value;
  ir_node *kept = dlg_pass_temporary(h->c, h->f, value->at, "kept", value->type);
  dlg_ir_append(h->c, block, dlg_ir_store(h->c, kept, value));
  return kept;
}

static void add_effects(hoister *h, ir_node *node, ir_node *block) {
  node = lower(h, node, block);
  if (node->has_effects) dlg_ir_append(h->c, block, node);
}

/* What stands for a value of type void. */
static ir_node *nothing(hoister *h, const ir_node *node) {
  return dlg_ir_truth(h->c, node->at, false);
}

/* A branch of &&, || or ?:, which leaves its value in `result` unless that is NULL. */
static ir_node *lower_branch(hoister *h, ir_node *node, ir_node *result) {
  ir_node *block = dlg_ir_block(h->c, node->at);
  if (result)
    dlg_ir_append(h->c, block, dlg_ir_store(h->c, result, lower(h, node, block)));
  else
    add_effects(h, node, block);
  return block;
}

static ir_node *lower_choice(hoister *h, const ir_node *node, ir_node *block) {
  ir_compiler *c = h->c;
  ir_node *condition = lower(h, node->choice.condition, block);
  ir_node *result = node->type->kind == IR_VOID
                        ? NULL
                        : dlg_pass_temporary(c, h->f, node->at, "chosen", node->type);
  ir_node *yes = lower_branch(h, node->choice.yes, result);
  dlg_ir_append(c, block, dlg_ir_if(c, condition, yes, lower_branch(h, node->choice.no, result)));
  return result ? result : nothing(h, node);
}

static ir_node *as_choice(ir_compiler *c, const ir_node *logical) {
  bool is_or = logical->binary.op == IR_OR;
  ir_node *right = logical->binary.right;
  ir_node *known = dlg_ir_truth(c, logical->at, is_or);
  return dlg_ir_choice(c, logical->type, logical->binary.left, is_or ? known : right,
                       is_or ? right : known);
}

static ir_node *warp_barrier(hoister *h, const dlg_token *at) {
  ir_node *no_mask = dlg_ir_number(h->c, at, IR_UINT, 0);
  ir_node *call = dlg_ir_action(h->c, at, IR_FN_WARP_BARRIER, IR_NODES(no_mask));
  mark(h, call);
  return call;
}

/* All threads read before any writes, and all have written before any goes on. */
static ir_node *lower_lockstep(hoister *h, const ir_node *node, ir_node *block) {
  ir_compiler *c = h->c;
  ir_node *value = node->store.value ? keep(h, lower(h, node->store.value, block), block) : NULL;
  ir_node *place =
      dlg_ir_dereference(c, keep(h, dlg_ir_address(c, lower(h, node->store.place, block)), block));
  ir_node *result = value;
  if (!ir_is_plain_store(node)) {
    ir_node *before = keep(h, place, block);
    ir_node *after = keep(h, before, block);
    dlg_ir_append(c, block, dlg_ir_update(c, node->store.op, after, value));
    result = value ? after : before;
    value = after;
  }
  ir_node *barrier = warp_barrier(h, node->at);
  dlg_ir_append_all(c, block,
                    IR_NODES(barrier, dlg_ir_store(c, place, value), warp_barrier(h, node->at)));
  return result;
}

/* Operands are worked out from the left, but an assignment's from the right. */
static ir_node *lower_operands(hoister *h, const ir_node *node, ir_node *block, bool keeps_all) {
  ir_node *copy = dlg_ir_copy(h->c, node);
  if (node->kind == IR_ASSIGN) {
    copy->store.value = lower(h, node->store.value, block);
    if (node->store.place->syncs) copy->store.value = keep(h, copy->store.value, block);
    copy->store.place = lower(h, node->store.place, block);
    return dlg_ir_finish(h->c, copy);
  }
  ir_nodes operands = dlg_ir_children(copy);
  size_t last = 0;
  for (size_t i = 0; i < operands.count; i++)
    if (operands.items[i]->syncs) last = i;
  for (size_t i = 0; i < operands.count; i++) {
    ir_node *operand = lower(h, operands.items[i], block);
    operands.items[i] = keeps_all || i < last ? keep(h, operand, block) : operand;
  }
  return dlg_ir_finish(h->c, copy);
}

static ir_node *lower_sequence(hoister *h, ir_nodes steps, ir_node *block) {
  for (size_t i = 0; i + 1 < steps.count; i++)
    add_effects(h, steps.items[i], block);
  return lower(h, ir_last(steps), block);
}

/* Adds to `block` all that must move, and returns what is left to work out after it. */
static ir_node *lower(hoister *h, ir_node *node, ir_node *block) {
  if (!node->syncs) return node;
  if (is_lockstep(node)) return lower_lockstep(h, node, block);
  if (node->kind == IR_SEQUENCE) return lower_sequence(h, node->sequence, block);
  if (node->kind == IR_LOGICAL && node->binary.right->syncs)
    return lower_choice(h, as_choice(h->c, node), block);
  if (node->kind == IR_CHOICE && (node->choice.yes->syncs || node->choice.no->syncs))
    return lower_choice(h, node, block);
  if (node->kind == IR_EMBEDDED) {
    dlg_ir_append(h->c, block, lower_block(h, node->embedded));
    return nothing(h, node);
  }
  unsigned own = own_kinds(h, node);
  node = lower_operands(h, node, block, own);
  if (!own) return node;
  node->syncs = (uint8_t)own;
  if (node->type->kind != IR_VOID) return keep(h, node, block);
  dlg_ir_append(h->c, block, node);
  return nothing(h, node);
}

/* ---- Statements ---- */

/* With the test and the step inside the body, `continue` still reaches them. */
static void lower_loop_head(hoister *h, const ir_node *node, ir_node *block) {
  ir_compiler *c = h->c;
  const dlg_token *at = node->at;
  ir_node *again = dlg_pass_temporary(c, h->f, at, "again", dlg_ir_basic(c, IR_BOOL));
  ir_node *body = dlg_ir_block(c, at);
  ir_node *later = lower_branch(h, node->loop.step, NULL);
  ir_node *test = node->loop.tests_last ? later : dlg_ir_block(c, at);
  ir_node *ends = dlg_ir_not(c, lower(h, node->loop.condition, test));
  dlg_ir_append(c, test, dlg_ir_if(c, ends, dlg_ir_node(c, IR_BREAK, at, NULL), NULL));
  dlg_ir_append(c, body, dlg_ir_if(c, again, later, NULL));
  if (!node->loop.tests_last) dlg_ir_append(c, body, test);
  dlg_ir_append(c, block, dlg_ir_store(c, again, dlg_ir_truth(c, at, false)));
  ir_node *lowered = dlg_ir_loop(c, at, dlg_ir_truth(c, at, true),
                                 dlg_ir_append(c, body, lower_block(h, node->loop.body)),
                                 dlg_ir_store(c, again, dlg_ir_truth(c, at, true)));
  lowered->loop.may_wait = node->loop.may_wait;
  lowered->loop.works_meanwhile = node->loop.works_meanwhile;
  dlg_ir_append(c, block, lowered);
}

static void lower_statement(hoister *h, ir_node *node, ir_node *block) {
  if (!node->syncs || node->kind == IR_BLOCK) {
    dlg_ir_append(h->c, block, lower_block(h, node));
  } else if (node->type) {
    add_effects(h, node, block);
  } else if (node->kind == IR_LOOP && (node->loop.condition->syncs || node->loop.step->syncs)) {
    lower_loop_head(h, node, block);
  } else {
    ir_node *copy = dlg_ir_copy(h->c, node);
    IR_FOR_CHILDREN (part, copy)
      *part = (*part)->type ? lower(h, *part, block) : lower_block(h, *part);
    dlg_ir_append(h->c, block, dlg_ir_finish(h->c, copy));
  }
}

static ir_node *lower_block(hoister *h, ir_node *block) {
  if (!block->syncs) return block;
  ir_node *copy = dlg_ir_emptied(h->c, block);
  IR_FOR_CHILDREN (statement, block)
    lower_statement(h, *statement, copy);
  return copy;
}

void dlg_pass_hoist_kinds(ir_compiler *c, ir_routine *routine, unsigned kinds) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    ir_function *f = routine->functions.items[i];
    hoister h = {c, f, kinds};
    c->site = f->site;
    f->syncs = mark(&h, f->body);
    if (f->is_recursive && f->syncs & (IR_SYNCS | IR_MAY_WAIT))
      ir_refuse(c, f->at, "waiting for other threads in the recursive function '%s'", f->name);
    f->body = lower_block(&h, f->body);
    if (f->syncs) f->syncs = mark(&h, f->body);
  }
}

static void hoist_syncs(ir_compiler *c, ir_routine *routine) {
  dlg_pass_hoist_kinds(c, routine, IR_SYNCS);
}

static void hoist_waiting(ir_compiler *c, ir_routine *routine) {
  if (routine->may_wait) dlg_pass_hoist_kinds(c, routine, IR_SYNCS | IR_MAY_WAIT);
}

static void hoist_statements(ir_compiler *c, ir_routine *routine) {
  dlg_pass_hoist_kinds(c, routine, IR_HOLDS_STATEMENTS);
}

const ir_pass dlg_pass_hoist = {"hoist", hoist_syncs};
const ir_pass dlg_pass_hoist_waiting = {"hoist-waiting", hoist_waiting};
const ir_pass dlg_pass_hoist_statements = {"hoist-statements", hoist_statements};
