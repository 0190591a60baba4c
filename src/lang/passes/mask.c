/* In CUDA a thread may return, or skip a barrier, while the others wait; in OpenCL all must come.
 * So where threads part around a barrier, all go every way, and a flag says who is really there.
 * The statements between barriers run under that flag, a jump clears it, and a loop goes round
 * until no thread's is set. Code in which the threads stay together is left as it is.
 *
 *     if (t >= n) return;     bool active = true;
 *     __syncthreads();        if (t >= n) active = false;
 *     out[t] = 1;             __syncthreads();
 *                             if (active) out[t] = 1;
 *
 * order.c has made sure that this keeps the meaning, and that no goto or switch is in the way. */
#include "lang/passes/passes.h"

typedef struct mask {
  struct mask *outer;
  ir_node *flag;
  bool is_live; /* it may be false by now */
  ir_kind jump; /* the kind that ends here, if it leaves... */
  const ir_node *leaves;
} mask;

typedef struct masker {
  ir_compiler *c;
  ir_routine *routine;
  ir_function *f;
  mask *top;
  unsigned later; /* what syncs may follow, in this function */
  size_t labels;
  const ir_label *label; /* at the end of the run being guarded, once a jump needs it */
} masker;

static void mask_statements(masker *m, const ir_node *from, ir_node *out);

static ir_node *both(ir_compiler *c, ir_node *a, ir_node *b) {
  return dlg_ir_binary(c, IR_AND, a, b);
}

/* Whether the thread is here, and `condition`, unless it is NULL, holds. */
static ir_node *here_and(masker *m, const dlg_token *at, ir_node *condition) {
  if (!m->top->is_live) return condition ? condition : dlg_ir_truth(m->c, at, true);
  return condition ? both(m->c, m->top->flag, condition) : m->top->flag;
}

static ir_node *new_flag(masker *m, const char *name, ir_node *value, ir_node *out) {
  ir_variable *flag = dlg_ir_new_variable(m->c, value->at, name, value->type->bare, IR_AUTOMATIC);
  flag->at = out->at;
  dlg_ir_append(m->c, out, dlg_ir_declare(m->c, flag, value));
  return dlg_ir_use(m->c, out->at, flag);
}

static ir_node *guarded(masker *m, ir_node *statement) {
  if (!m->top->is_live) return statement;
  ir_node *node = dlg_ir_if(m->c, m->top->flag, statement, NULL);
  node->at = statement->at;
  return node;
}

static void mask_under(masker *m, mask *inner, const ir_node *block, ir_node *out) {
  inner->outer = m->top;
  m->top = inner;
  mask_statements(m, block, out);
  m->top = inner->outer;
}

/* ---- Statements without a barrier ---- */

static ir_node *convert_jump(masker *m, ir_node *jump) {
  ir_compiler *c = m->c;
  const mask *last = m->top;
  while (last && (last->jump != jump->kind || last->leaves != jump->jump.leaves))
    last = last->outer;
  if (!last) return jump;
  bool is_taken_by_all = !jump->variance && !m->top->is_live;
  if (is_taken_by_all || (jump->kind == IR_RETURN && !m->later)) return jump;
  ir_node *steps = dlg_ir_block(c, jump->at);
  if (jump->jump.value)
    dlg_ir_append(c, steps,
                  dlg_ir_store(c, dlg_ir_use(c, jump->at, m->f->returned), jump->jump.value));
  for (mask *each = m->top; each != last->outer; each = each->outer) {
    ir_node *flag = dlg_ir_use(c, jump->at, each->flag->variable);
    dlg_ir_append(c, steps, dlg_ir_store(c, flag, dlg_ir_truth(c, jump->at, false)));
    each->is_live = true;
  }
  if (!m->label) m->label = dlg_ir_new_label(c, dlg_ir_format(c, "dlg_rejoin%zu", ++m->labels));
  return dlg_ir_append(c, steps, dlg_ir_mark(c, IR_GOTO, jump->at, m->label));
}

static ir_node *convert_jumps(masker *m, ir_node *node) {
  dlg_ir_spend(m->c, 1);
  if (node->type) return node;
  if (node->kind == IR_BREAK || node->kind == IR_CONTINUE || node->kind == IR_RETURN)
    return convert_jump(m, node);
  IR_FOR_CHILDREN (child, node)
    *child = convert_jumps(m, *child);
  return node;
}

/* Its variables are needed after the guard, and must hold something for those who skip it. */
static ir_node *declare_ahead(ir_compiler *c, const ir_node *run, ir_node *out) {
  ir_node *rest = dlg_ir_emptied(c, run);
  IR_FOR_CHILDREN (statement, run) {
    ir_node *node = *statement;
    if (node->kind != IR_DECLARE) {
      dlg_ir_append(c, rest, node);
      continue;
    }
    ir_node *value = node->declare.value;
    ir_node *place = dlg_ir_use(c, node->at, node->declare.variable);
    bool is_list = value && value->kind == IR_AGGREGATE;
    ir_node *zero = place->type->kind == IR_ARRAY ? NULL : dlg_ir_zero(c, node->at, place->type);
    ir_node *ahead = dlg_ir_declare(c, place->variable, is_list ? value : zero);
    ahead->at = run->at;
    dlg_ir_append(c, out, ahead);
    if (value && !is_list) dlg_ir_append(c, rest, dlg_ir_store(c, place, value));
  }
  return rest;
}

static void mask_run(masker *m, ir_node *run, ir_node *out) {
  ir_compiler *c = m->c;
  ir_node *guard = m->top->is_live ? m->top->flag : NULL;
  m->label = NULL;
  convert_jumps(m, run);
  if (!guard && !m->label) {
    dlg_ir_append_all(c, out, run->block.statements);
    return;
  }
  run = declare_ahead(c, run, out);
  if (m->label)
    dlg_ir_append(c, run, dlg_ir_mark(c, IR_LABEL, ir_last(run->block.statements)->at, m->label));
  if (!ir_is_empty(run))
    dlg_ir_append(c, out,
                  guard ? dlg_ir_if(c, dlg_ir_use(c, run->at, guard->variable), run, NULL) : run);
}

/* ---- Statements with one ---- */

static void mask_call(masker *m, ir_node *statement, ir_node *out) {
  ir_compiler *c = m->c;
  ir_node *call = ir_hoisted_call(statement);
  if (call->kind == IR_BUILT_IN) {
    dlg_pass_give_scratch(c, m->routine, call, here_and(m, call->at, NULL));
  } else if (m->top->is_live) {
    ir_function *callee = call->call.function;
    dlg_ir_append(c, call, m->top->flag);
    callee->is_masked = true;
    dlg_ir_push(
        c, &callee->params,
        dlg_ir_new_variable(c, callee->at, "active", dlg_ir_basic(c, IR_BOOL), IR_AUTOMATIC));
  }
  dlg_ir_append(c, out, statement);
}

/* `flag` is NULL if the threads stay together, and `later` is what syncs may follow. */
static ir_node *mask_side(masker *m, const ir_node *side, ir_node *flag, unsigned later) {
  ir_node *masked = dlg_ir_emptied(m->c, side);
  m->later = later;
  if (flag)
    mask_under(m, &(mask){.flag = flag, .is_live = true}, side, masked);
  else
    mask_statements(m, side, masked);
  return masked;
}

/* Every thread goes both ways, one after the other. */
static ir_node *mask_both_sides(masker *m, const ir_node *node) {
  ir_compiler *c = m->c;
  ir_node *whole = dlg_ir_block(c, node->at);
  const ir_node *sides[] = {node->branch.then, node->branch.otherwise};
  ir_node *flags[] = {new_flag(m, "taken", here_and(m, node->at, node->branch.condition), whole),
                      NULL};
  if (!ir_is_empty(sides[1]))
    flags[1] = new_flag(m, "other", here_and(m, node->at, dlg_ir_not(c, flags[0])), whole);
  unsigned later = m->later;
  size_t first = !ir_runs_then_first(node);
  for (size_t turn = 0, i = first; turn < 2; turn++, i = !i) {
    ir_node *masked = mask_side(m, sides[i], flags[i], later | (turn ? 0 : sides[!i]->syncs));
    if (!ir_is_empty(masked)) dlg_ir_append(c, whole, masked);
  }
  return whole;
}

static ir_node *mask_if(masker *m, const ir_node *node) {
  if (m->top->is_live || node->variance) return mask_both_sides(m, node);
  unsigned later = m->later;
  ir_node *then = mask_side(m, node->branch.then, NULL, later | node->branch.otherwise->syncs);
  return dlg_ir_if(m->c, node->branch.condition, then,
                   mask_side(m, node->branch.otherwise, NULL, later));
}

/* A block with a flag of its own, which is declared only if it comes to be needed. */
static ir_node *mask_scope(masker *m, const ir_node *block, mask *own) {
  ir_compiler *c = m->c;
  ir_node *scope = dlg_ir_emptied(c, block);
  ir_node *statements = dlg_ir_emptied(c, block);
  own->is_live = m->top->is_live;
  own->flag = new_flag(m, "active", here_and(m, block->at, NULL), scope);
  mask_under(m, own, block, statements);
  return own->is_live ? dlg_ir_append_all(c, scope, statements->block.statements) : statements;
}

static ir_node *anyone(masker *m, const dlg_token *at, ir_node *flag) {
  ir_compiler *c = m->c;
  ir_node *count =
      dlg_ir_built_in(c, at, IR_FN_BLOCK_COUNT, dlg_ir_basic(c, IR_INT), IR_NODES(flag));
  dlg_pass_give_scratch(c, m->routine, count, dlg_ir_truth(c, at, true));
  return dlg_ir_convert(c, count, flag->type);
}

static void mask_loop(masker *m, const ir_node *node, ir_node *out) {
  ir_compiler *c = m->c;
  const dlg_token *at = node->at;
  mask round = {.jump = IR_CONTINUE, .leaves = node};
  m->later |= node->syncs;
  if (!m->top->is_live && !node->variance && !node->loop.is_left_apart) {
    ir_node *loop = dlg_ir_copy(c, node);
    loop->loop.body = mask_scope(m, node->loop.body, &round);
    dlg_ir_append(c, out, dlg_ir_finish(c, loop));
    return;
  }
  ir_node *whole = dlg_ir_block(c, at);
  ir_node *body = dlg_ir_block(c, at);
  mask looping = {m->top, new_flag(m, "looping", here_and(m, at, NULL), whole), true, IR_BREAK,
                  node};
  m->top = &looping;
  ir_node *test = dlg_ir_store(c, looping.flag, both(c, looping.flag, node->loop.condition));
  if (!node->loop.tests_last) dlg_ir_append(c, body, test);
  ir_node *is_over = dlg_ir_not(c, anyone(m, at, looping.flag));
  dlg_ir_append(c, body, dlg_ir_break_if(c, is_over));
  dlg_ir_append(c, body, mask_scope(m, node->loop.body, &round));
  if (node->loop.tests_last) dlg_ir_append(c, body, test);
  if (node->loop.step->kind != IR_INTEGER) dlg_ir_append(c, body, guarded(m, node->loop.step));
  m->top = looping.outer;
  dlg_ir_append(c, out, dlg_ir_append(c, whole, dlg_ir_forever(c, body)));
}

static void mask_statement(masker *m, ir_node *node, ir_node *out) {
  switch (node->kind) {
  case IR_IF: dlg_ir_append(m->c, out, mask_if(m, node)); break;
  case IR_LOOP: mask_loop(m, node, out); break;
  case IR_BLOCK: {
    ir_node *block = dlg_ir_emptied(m->c, node);
    mask_statements(m, node, block);
    dlg_ir_append(m->c, out, block);
    break;
  }
  default: mask_call(m, node, out);
  }
}

static void mask_statements(masker *m, const ir_node *from, ir_node *out) {
  ir_node *const *statements = from->block.statements.items;
  size_t end = from->block.statements.count;
  unsigned later = m->later;
  uint8_t *following = dlg_ir_alloc(m->c, end + 1);
  for (size_t i = end; i-- > 0;)
    following[i] = following[i + 1] | statements[i]->syncs;
  for (size_t i = 0; i < end;) {
    ir_node *run = dlg_ir_block(m->c, statements[i]->at);
    for (; i < end && !statements[i]->syncs; i++)
      dlg_ir_append(m->c, run, statements[i]);
    m->later = later | following[i + ir_is_empty(run)];
    if (!ir_is_empty(run))
      mask_run(m, run, out);
    else
      mask_statement(m, statements[i++], out);
  }
  m->later = later;
}

static void mask_function(ir_compiler *c, ir_routine *routine, ir_function *f) {
  mask caller = {.is_live = f->is_masked};
  mask own = {.jump = IR_RETURN};
  if (f->is_masked) caller.flag = dlg_ir_use(c, f->at, f->params.items[f->params.count - 1]);
  c->site = f->site;
  f->body =
      mask_scope(&(masker){.c = c, .routine = routine, .f = f, .top = &caller}, f->body, &own);
  if (!own.is_live || f->result->kind == IR_VOID) return;
  dlg_ir_push(c, &f->temporaries, f->returned);
  const dlg_token *end =
      f->body->block.close && f->body->block.close > f->at ? f->body->block.close : f->at;
  dlg_ir_append(c, f->body, dlg_ir_return(c, end, dlg_ir_use(c, end, f->returned)));
}

static void mask_routine(ir_compiler *c, ir_routine *routine) {
  for (size_t i = routine->functions.count; i-- > 0;) {
    ir_function *f = routine->functions.items[i];
    if (f->syncs) mask_function(c, routine, f);
  }
}

const ir_pass dlg_pass_mask = {"mask", mask_routine};
