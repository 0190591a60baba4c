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
#include "lang/cuda/passes/passes.h"

typedef struct mask {
  struct mask *outer;
  cu_node *flag;
  bool is_live;      /* it may be false by now */
  cu_node_kind jump; /* the kind that ends here, if it leaves... */
  const cu_node *left;
} mask;

typedef struct masker {
  cu_compiler *c;
  cu_kernel *k;
  cu_function *f;
  mask *top;
  unsigned later; /* what syncs may follow, in this function */
  size_t labels;
  const char *label; /* at the end of the run being guarded, once a jump needs it */
} masker;

static void mask_statements(masker *m, const cu_node *from, cu_node *out);

static cu_node *both(cu_compiler *c, cu_node *a, cu_node *b) {
  return dlg_cu_operation(c, CU_LOGICAL, "&&", a->type, a, b);
}

/* Whether the thread is here, and `condition`, unless it is NULL, holds. */
static cu_node *here_and(masker *m, const dlg_token *at, cu_node *condition) {
  if (!m->top->is_live) return condition ? condition : dlg_cu_truth(m->c, at, true);
  return condition ? both(m->c, m->top->flag, condition) : m->top->flag;
}

static cu_node *new_flag(masker *m, const char *name, cu_node *value, cu_node *out) {
  cu_variable *flag = dlg_cu_new_variable(m->c, value->at, name, value->type->bare, CU_AUTOMATIC);
  flag->at = out->at;
  dlg_cu_add(m->c, out, dlg_cu_declare(m->c, flag, value));
  return dlg_cu_use(m->c, out->at, flag);
}

static cu_node *guarded(masker *m, cu_node *statement) {
  if (!m->top->is_live) return statement;
  cu_node *node = dlg_cu_if(m->c, m->top->flag, statement, NULL);
  node->at = statement->at;
  return node;
}

static void mask_under(masker *m, mask *inner, const cu_node *block, cu_node *out) {
  inner->outer = m->top;
  m->top = inner;
  mask_statements(m, block, out);
  m->top = inner->outer;
}

/* ---- Statements without a barrier ---- */

static cu_node *convert_jump(masker *m, cu_node *jump) {
  cu_compiler *c = m->c;
  const mask *last = m->top;
  while (last && (last->jump != jump->kind || last->left != jump->left))
    last = last->outer;
  if (!last) return jump;
  bool is_taken_by_all = !jump->variance && !m->top->is_live;
  if (is_taken_by_all || (jump->kind == CU_RETURN && !m->later)) return jump;
  cu_node *steps = dlg_cu_block(c, jump->at);
  if (jump->count)
    dlg_cu_add(c, steps, dlg_cu_store(c, dlg_cu_use(c, jump->at, m->f->returned), jump->kids[0]));
  for (mask *each = m->top; each != last->outer; each = each->outer) {
    cu_node *flag = dlg_cu_use(c, jump->at, each->flag->variable);
    dlg_cu_add(c, steps, dlg_cu_store(c, flag, dlg_cu_truth(c, jump->at, false)));
    each->is_live = true;
  }
  if (!m->label) m->label = dlg_cu_format(c, "dlg_rejoin%zu", ++m->labels);
  return dlg_cu_add(c, steps, dlg_cu_jump(c, CU_GOTO, jump->at, m->label));
}

static cu_node *convert_jumps(masker *m, cu_node *node) {
  dlg_cu_spend(m->c, 1);
  if (node->kind >= CU_BREAK) return convert_jump(m, node);
  for (size_t i = 0; i < node->count && !node->type; i++)
    node->kids[i] = convert_jumps(m, node->kids[i]);
  return node;
}

/* Its variables are needed after the guard, and must hold something for those who skip it. */
static void declare_ahead(cu_compiler *c, cu_node *run, cu_node *out) {
  size_t kept = 0;
  for (size_t i = 0; i < run->count; i++) {
    cu_node *node = run->kids[i];
    cu_node *value = node->kind == CU_DECLARE && node->count ? node->kids[0] : NULL;
    if (node->kind == CU_DECLARE) {
      cu_variable *variable = node->variable;
      cu_node *place = dlg_cu_use(c, node->at, variable);
      bool is_list = value && value->kind == CU_LIST;
      cu_node *zero = place->type->kind == CU_ARRAY ? NULL : dlg_cu_zero(c, node->at, place->type);
      cu_node *ahead = dlg_cu_declare(c, variable, is_list ? value : zero);
      ahead->at = run->at;
      dlg_cu_add(c, out, ahead);
      node = value && !is_list ? dlg_cu_store(c, place, value) : NULL;
    }
    if (node) run->kids[kept++] = node;
  }
  run->count = kept;
}

static void mask_run(masker *m, cu_node *run, cu_node *out) {
  cu_compiler *c = m->c;
  cu_node *guard = m->top->is_live ? m->top->flag : NULL;
  m->label = NULL;
  convert_jumps(m, run);
  if (!guard && !m->label) {
    for (size_t i = 0; i < run->count; i++)
      dlg_cu_add(c, out, run->kids[i]);
    return;
  }
  declare_ahead(c, run, out);
  if (m->label)
    dlg_cu_add(c, run, dlg_cu_jump(c, CU_LABEL, run->kids[run->count - 1]->at, m->label));
  if (run->count)
    dlg_cu_add(c, out,
               guard ? dlg_cu_if(c, dlg_cu_use(c, run->at, guard->variable), run, NULL) : run);
}

/* ---- Statements with one ---- */

static void mask_call(masker *m, cu_node *statement, cu_node *out) {
  cu_node *call = statement->kind == CU_CALL ? statement : statement->kids[1];
  cu_function *callee = call->function;
  /* An operation that gives a value is told, in its last argument, whether the thread takes part.
   */
  if (callee->opencl && call->type->kind != CU_VOID)
    call->kids[call->count - 1] = here_and(m, call->at, NULL);
  if (!callee->opencl && m->top->is_live) {
    dlg_cu_add(m->c, call, m->top->flag);
    callee->is_masked = true;
    dlg_cu_push(
        m->c, &callee->params,
        dlg_cu_new_variable(m->c, callee->at, "active", dlg_cu_basic(m->c, CU_BOOL), CU_AUTOMATIC));
  }
  dlg_cu_add(m->c, out, statement);
}

static void mask_if(masker *m, const cu_node *node, cu_node *out) {
  cu_compiler *c = m->c;
  bool parts = m->top->is_live || node->variance;
  cu_node *whole = dlg_cu_block(c, node->at);
  cu_node *arms[2] = {dlg_cu_childless_copy(c, node->kids[1]),
                      dlg_cu_childless_copy(c, node->kids[2])};
  mask masks[2] = {{.is_live = true}, {.is_live = true}};
  if (parts) {
    masks[0].flag = new_flag(m, "taken", here_and(m, node->at, node->kids[0]), whole);
    if (node->kids[2]->count)
      masks[1].flag =
          new_flag(m, "other", here_and(m, node->at, dlg_cu_not(c, masks[0].flag)), whole);
  }
  unsigned later = m->later;
  size_t first = parts ? dlg_cu_first_side(node) - 1 : 0;
  for (size_t turn = 0; turn < 2; turn++) {
    size_t i = turn ^ first;
    const cu_node *arm = node->kids[1 + i];
    m->later = later | (turn ? 0 : node->kids[2 - i]->syncs);
    if (parts)
      mask_under(m, &masks[i], arm, arms[i]);
    else
      mask_statements(m, arm, arms[i]);
    if (parts && arms[i]->count) dlg_cu_add(c, whole, arms[i]);
  }
  dlg_cu_add(c, out, parts ? whole : dlg_cu_if(c, node->kids[0], arms[0], arms[1]));
}

/* A block with a flag of its own, which is declared only if it comes to be needed. */
static cu_node *mask_scope(masker *m, const cu_node *block, mask *own) {
  cu_compiler *c = m->c;
  cu_node *scope = dlg_cu_childless_copy(c, block);
  cu_node *statements = dlg_cu_childless_copy(c, block);
  own->is_live = m->top->is_live;
  own->flag = new_flag(m, "active", here_and(m, block->at, NULL), scope);
  mask_under(m, own, block, statements);
  for (size_t i = 0; own->is_live && i < statements->count; i++)
    dlg_cu_add(c, scope, statements->kids[i]);
  return own->is_live ? scope : statements;
}

static cu_node *anyone(masker *m, const dlg_token *at, cu_node *flag) {
  cu_compiler *c = m->c;
  cu_node *word = dlg_cu_library_variable(c, m->k, at, "__votes");
  cu_node *args = dlg_cu_make(c, CU_BRACES, at, NULL, word, flag);
  return dlg_cu_call_library(c, "__block_count", args);
}

static void mask_loop(masker *m, const cu_node *node, cu_node *out) {
  cu_compiler *c = m->c;
  const dlg_token *at = node->at;
  mask round = {.jump = CU_CONTINUE, .left = node};
  m->later |= node->syncs;
  if (!m->top->is_live && !node->variance && !node->is_left_apart) {
    cu_node *loop = dlg_cu_add(c, dlg_cu_childless_copy(c, node), node->kids[0]);
    dlg_cu_add(
        c, out,
        dlg_cu_add(c, dlg_cu_add(c, loop, mask_scope(m, node->kids[1], &round)), node->kids[2]));
    return;
  }
  cu_node *whole = dlg_cu_block(c, at);
  cu_node *body = dlg_cu_block(c, at);
  mask looping = {m->top, new_flag(m, "looping", here_and(m, at, NULL), whole), true, CU_BREAK,
                  node};
  m->top = &looping;
  cu_node *test = dlg_cu_store(c, looping.flag, both(c, looping.flag, node->kids[0]));
  if (!node->value) dlg_cu_add(c, body, test);
  cu_node *is_over = dlg_cu_not(c, dlg_cu_condition(c, anyone(m, at, looping.flag)));
  dlg_cu_add(c, body, dlg_cu_if(c, is_over, dlg_cu_make(c, CU_BREAK, at, NULL, NULL, NULL), NULL));
  dlg_cu_add(c, body, mask_scope(m, node->kids[1], &round));
  if (node->value) dlg_cu_add(c, body, test);
  if (node->kids[2]->kind != CU_INTEGER) dlg_cu_add(c, body, guarded(m, node->kids[2]));
  m->top = looping.outer;
  dlg_cu_add(c, out, dlg_cu_add(c, whole, dlg_cu_forever(c, body)));
}

static void mask_statement(masker *m, cu_node *node, cu_node *out) {
  switch (node->kind) {
  case CU_IF: mask_if(m, node, out); break;
  case CU_LOOP: mask_loop(m, node, out); break;
  case CU_BLOCK: {
    cu_node *block = dlg_cu_childless_copy(m->c, node);
    mask_statements(m, node, block);
    dlg_cu_add(m->c, out, block);
    break;
  }
  default: mask_call(m, node, out);
  }
}

static void mask_statements(masker *m, const cu_node *from, cu_node *out) {
  size_t end = from->count;
  unsigned later = m->later;
  uint8_t *following = dlg_cu_alloc(m->c, end + 1);
  for (size_t i = end; i-- > 0;)
    following[i] = following[i + 1] | from->kids[i]->syncs;
  for (size_t i = 0; i < end;) {
    cu_node *run = dlg_cu_block(m->c, from->kids[i]->at);
    for (; i < end && !from->kids[i]->syncs; i++)
      dlg_cu_add(m->c, run, from->kids[i]);
    m->later = later | following[i + !run->count];
    if (run->count)
      mask_run(m, run, out);
    else
      mask_statement(m, from->kids[i++], out);
  }
  m->later = later;
}

static void mask_function(cu_compiler *c, cu_kernel *k, cu_function *f) {
  mask caller = {.is_live = f->is_masked};
  mask own = {.jump = CU_RETURN};
  if (f->is_masked) caller.flag = dlg_cu_use(c, f->at, f->params.items[f->params.count - 1]);
  c->site = f->site;
  f->body = mask_scope(&(masker){.c = c, .k = k, .f = f, .top = &caller}, f->body, &own);
  if (!own.is_live || f->result->kind == CU_VOID) return;
  dlg_cu_push(c, &f->temporaries, f->returned);
  const dlg_token *end = f->body->close && f->body->close > f->at ? f->body->close : f->at;
  dlg_cu_add(c, f->body,
             dlg_cu_make(c, CU_RETURN, end, NULL, dlg_cu_use(c, end, f->returned), NULL));
}

void dlg_cu_mask(cu_compiler *c, cu_kernel *k) {
  for (size_t i = k->functions.count; i-- > 0;) {
    cu_function *f = k->functions.items[i];
    if (f->syncs) mask_function(c, k, f);
  }
}
