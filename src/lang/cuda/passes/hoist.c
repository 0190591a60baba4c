/* Gives a statement of its own to each call that waits or fails, keeping the order of evaluation.
 *
 *     out[i++] = x && __syncthreads_or(y);     if (x) { kept = y; chosen = __syncthreads_or(kept);
 * } else chosen = false; out[i++] = chosen; */
#include "lang/cuda/passes/passes.h"

typedef struct hoister {
  cu_compiler *c;
  cu_function *f;
  unsigned kinds;
} hoister;

static bool is_lockstep(const cu_node *node) {
  return (node->kind == CU_ASSIGN || node->kind == CU_POSTFIX) && node->value;
}

/* The library passes a warp operation's lanes down in a parameter of this name; 0 names none. */
static bool takes_mask(const cu_compiler *c, const cu_function *f, size_t *index) {
  for (*index = 0; *index < f->params.count && cu_is_built_in(c, f->at); ++*index)
    if (strcmp(((cu_variable *)f->params.items[*index])->name, "mask") == 0) return true;
  return false;
}

static unsigned kinds_of_call(const cu_compiler *c, const cu_node *call) {
  if (cu_calls(call, "dlg_fail")) return CU_MAY_FAIL;
  if (cu_calls(call, "dlg_block_")) return CU_SYNCS_BLOCK;
  if (cu_calls(call, "dlg_warp_group")) return CU_SYNCS_BLOCK | CU_SYNCS_NAMED_LANES;
  size_t index;
  bool is_in_warp = cu_calls(call, "dlg_warp_") || (call->function->syncs & CU_SYNCS);
  if (!is_in_warp || !takes_mask(c, call->function, &index)) return call->function->syncs;
  const cu_node *mask = call->kids[index];
  return mask->kind == CU_INTEGER && !mask->value ? CU_SYNCS_WARP : CU_SYNCS_NAMED_LANES;
}

static unsigned own_kinds(const hoister *h, const cu_node *node) {
  unsigned kinds = node->kind == CU_CALL ? kinds_of_call(h->c, node)
                   : is_lockstep(node)   ? CU_SYNCS_WARP
                   : node->may_wait      ? CU_MAY_WAIT
                                         : 0;
  return kinds & h->kinds;
}

static unsigned mark(const hoister *h, cu_node *node) {
  dlg_cu_spend(h->c, 1);
  if (node->kind == CU_LIST) return 0;
  unsigned syncs = own_kinds(h, node);
  for (size_t i = 0; i < node->count; i++)
    syncs |= mark(h, node->kids[i]);
  node->syncs = (uint8_t)syncs;
  return syncs;
}

static cu_node *lower(hoister *h, cu_node *node, cu_node *block);

/* Whether every thread can work it out, at any time. */
static bool is_settled(const cu_node *value) {
  if (value->kind == CU_DECAY || value->kind == CU_ADDRESS)
    return value->kids[0]->kind == CU_VARIABLE;
  return value->kind == CU_INTEGER || value->kind == CU_REAL;
}

static cu_node *keep(hoister *h, cu_node *value, cu_node *block) {
  if (is_settled(value)) return value;
  cu_node *kept = dlg_cu_temporary(h->c, h->f, value->at, "kept", value->type);
  dlg_cu_add(h->c, block, dlg_cu_store(h->c, kept, value));
  return kept;
}

static void add_effects(hoister *h, cu_node *node, cu_node *block) {
  node = lower(h, node, block);
  if (dlg_cu_has_effects(h->c, node)) dlg_cu_add(h->c, block, node);
}

static cu_node *nothing(hoister *h, const cu_node *node) {
  return dlg_cu_truth(h->c, node->at, false);
}

/* A branch of &&, || or ?:, which leaves its value in `result` unless that is NULL. */
static cu_node *lower_branch(hoister *h, cu_node *node, cu_node *result) {
  cu_node *block = dlg_cu_block(h->c, node->at);
  if (result)
    dlg_cu_add(h->c, block, dlg_cu_store(h->c, result, lower(h, node, block)));
  else
    add_effects(h, node, block);
  return block;
}

static cu_node *lower_choice(hoister *h, cu_node *node, cu_node *block) {
  cu_compiler *c = h->c;
  cu_node *condition = lower(h, node->kids[0], block);
  cu_node *result = node->type->kind == CU_VOID
                        ? NULL
                        : dlg_cu_temporary(c, h->f, node->at, "chosen", node->type);
  cu_node *yes =
      dlg_cu_is_op(node, CU_LOGICAL, "||") ? dlg_cu_truth(c, node->at, true) : node->kids[1];
  cu_node *no =
      dlg_cu_is_op(node, CU_LOGICAL, "&&") ? nothing(h, node) : node->kids[node->count - 1];
  yes = lower_branch(h, yes, result);
  dlg_cu_add(c, block, dlg_cu_if(c, condition, yes, lower_branch(h, no, result)));
  return result ? result : nothing(h, node);
}

static cu_node *warp_barrier(hoister *h, const dlg_token *at) {
  cu_node *no_mask = dlg_cu_zero(h->c, at, dlg_cu_basic(h->c, CU_UINT));
  cu_node *call = dlg_cu_call_library(h->c, "__warp_barrier",
                                      dlg_cu_make(h->c, CU_BRACES, at, NULL, no_mask, NULL));
  mark(h, call);
  return call;
}

/* All threads read before any writes, and all have written before any goes on. */
static cu_node *lower_lockstep(hoister *h, const cu_node *node, cu_node *block) {
  cu_compiler *c = h->c;
  cu_node *value = node->count > 1 ? keep(h, lower(h, node->kids[1], block), block) : NULL;
  cu_node *place =
      dlg_cu_dereference(c, keep(h, dlg_cu_address(c, lower(h, node->kids[0], block)), block));
  cu_node *result = value;
  if (!dlg_cu_is_op(node, CU_ASSIGN, "=")) {
    cu_node *before = keep(h, place, block);
    cu_node *after = keep(h, before, block);
    dlg_cu_add(c, block, dlg_cu_operation(c, node->kind, node->text, node->type, after, value));
    result = value ? after : before;
    value = after;
  }
  dlg_cu_add(c, block, warp_barrier(h, node->at));
  dlg_cu_add(c, block, dlg_cu_store(c, place, value));
  dlg_cu_add(c, block, warp_barrier(h, node->at));
  return result;
}

/* Operands are worked out from the left, but an assignment's from the right. */
static cu_node *lower_operands(hoister *h, cu_node *node, cu_node *block, bool keeps_all) {
  cu_node *copy = dlg_cu_childless_copy(h->c, node);
  if (node->kind == CU_ASSIGN) {
    cu_node *value = lower(h, node->kids[1], block);
    if (node->kids[0]->syncs) value = keep(h, value, block);
    return dlg_cu_add(h->c, dlg_cu_add(h->c, copy, lower(h, node->kids[0], block)), value);
  }
  size_t last = 0;
  for (size_t i = 0; i < node->count; i++)
    if (node->kids[i]->syncs) last = i;
  for (size_t i = 0; i < node->count; i++) {
    cu_node *operand = lower(h, node->kids[i], block);
    bool is_text = operand->kind == CU_DECAY && operand->kids[0]->kind == CU_STRING;
    dlg_cu_add(h->c, copy, (keeps_all || i < last) && !is_text ? keep(h, operand, block) : operand);
  }
  return copy;
}

/* Adds to `block` all that waits, and returns what is left to work out after it. */
static cu_node *lower(hoister *h, cu_node *node, cu_node *block) {
  if (!node->syncs) return node;
  if (is_lockstep(node)) return lower_lockstep(h, node, block);
  if (node->kind == CU_SEQUENCE) {
    for (size_t i = 0; i + 1 < node->count; i++)
      add_effects(h, node->kids[i], block);
    return lower(h, node->kids[node->count - 1], block);
  }
  if ((node->kind == CU_LOGICAL || node->kind == CU_CHOICE) &&
      (node->kids[1]->syncs || node->kids[node->count - 1]->syncs))
    return lower_choice(h, node, block);
  unsigned own = own_kinds(h, node);
  node = lower_operands(h, node, block, own);
  if (!own) return node;
  node->syncs = (uint8_t)own;
  if (node->type->kind != CU_VOID) return keep(h, node, block);
  dlg_cu_add(h->c, block, node);
  return nothing(h, node);
}

static cu_node *lower_block(hoister *h, cu_node *block);

/* With the test and the step inside the body, `continue` still reaches them. */
static void lower_loop_head(hoister *h, const cu_node *loop, cu_node *block) {
  cu_compiler *c = h->c;
  const dlg_token *at = loop->at;
  cu_node *again = dlg_cu_temporary(c, h->f, at, "again", dlg_cu_basic(c, CU_BOOL));
  cu_node *body = dlg_cu_block(c, at);
  cu_node *later = lower_branch(h, loop->kids[2], NULL);
  cu_node *test = loop->value ? later : dlg_cu_block(c, at);
  cu_node *ends = dlg_cu_not(c, lower(h, loop->kids[0], test));
  dlg_cu_add(c, test, dlg_cu_if(c, ends, dlg_cu_make(c, CU_BREAK, at, NULL, NULL, NULL), NULL));
  dlg_cu_add(c, body, dlg_cu_if(c, again, later, NULL));
  if (!loop->value) dlg_cu_add(c, body, test);
  dlg_cu_add(c, body, dlg_cu_store(c, again, dlg_cu_truth(c, at, true)));
  dlg_cu_add(c, block, dlg_cu_store(c, again, dlg_cu_truth(c, at, false)));
  cu_node *lowered = dlg_cu_forever(c, dlg_cu_add(c, body, lower_block(h, loop->kids[1])));
  lowered->may_wait = loop->may_wait;
  lowered->works_meanwhile = loop->works_meanwhile;
  dlg_cu_add(c, block, lowered);
}

static void lower_statement(hoister *h, cu_node *node, cu_node *block) {
  if (!node->syncs || node->kind == CU_BLOCK) {
    dlg_cu_add(h->c, block, lower_block(h, node));
  } else if (node->type) {
    add_effects(h, node, block);
  } else if (node->kind == CU_LOOP && (node->kids[0]->syncs || node->kids[2]->syncs)) {
    lower_loop_head(h, node, block);
  } else {
    cu_node *copy = dlg_cu_childless_copy(h->c, node);
    for (size_t i = 0; i < node->count; i++)
      dlg_cu_add(h->c, copy, i ? lower_block(h, node->kids[i]) : lower(h, node->kids[0], block));
    dlg_cu_add(h->c, block, copy);
  }
}

static cu_node *lower_block(hoister *h, cu_node *block) {
  if (!block->syncs) return block;
  cu_node *copy = dlg_cu_childless_copy(h->c, block);
  for (size_t i = 0; i < block->count; i++)
    lower_statement(h, block->kids[i], copy);
  return copy;
}

void dlg_cu_hoist(cu_compiler *c, cu_kernel *k, unsigned kinds) {
  for (size_t i = 0; i < k->functions.count; i++) {
    cu_function *f = k->functions.items[i];
    hoister h = {c, f, kinds};
    c->site = f->site;
    f->syncs = mark(&h, f->body);
    f->body = lower_block(&h, f->body);
    if (f->syncs) mark(&h, f->body);
  }
}
