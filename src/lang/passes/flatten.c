/* Writes the functions that wait out in the kernel, so that all its barriers are in one body. A
 * parameter that a thread changes becomes a variable of that thread's.
 *
 *     int meet(int x) { __syncthreads(); return x; }      { int x = kept;
 *     y = meet(kept);                                       { __syncthreads(); y = x; } } */
#include "lang/passes/loops.h"

typedef struct flattener {
  ir_compiler *c;
  ir_function *kernel, *f;
  ir_node *result; /* where `f` leaves its value, or NULL */
} flattener;

static ir_node *flatten(flattener *x, ir_node *node);

static ir_node *store_result(flattener *x, const ir_node *jump) {
  ir_node *value = jump->jump.value;
  return x->result ? dlg_ir_store(x->c, x->result, value) : value;
}

static ir_node *flatten_return(flattener *x, ir_node *node) {
  if (!node->jump.value) return node;
  /* Threads may store it in different rounds of a loop, so it is never taken for stored once. */
  if (x->result) dlg_usage_of(x->c, ir_variable_behind(x->result))->stores++;
  ir_node *jump = dlg_ir_return(x->c, node->at, NULL);
  jump->variance = node->variance;
  return dlg_ir_block_of(x->c, node->at, IR_NODES(store_result(x, node), jump));
}

static ir_node *flatten_body(flattener *x) {
  const ir_node *body = x->f->body;
  ir_node *out = dlg_ir_emptied(x->c, body);
  IR_FOR_CHILDREN (statement, body) {
    bool is_last = *statement == ir_last(body->block.statements);
    if (!is_last || (*statement)->kind != IR_RETURN)
      dlg_ir_append(x->c, out, flatten(x, *statement));
    else if ((*statement)->jump.value)
      dlg_ir_append(x->c, out, store_result(x, *statement));
  }
  out->block.is_function = true;
  return out;
}

static ir_node *write_out(flattener *caller, const ir_node *statement, const ir_node *call) {
  ir_compiler *c = caller->c;
  ir_function *f = call->call.function, *kernel = caller->kernel;
  flattener x = {c, kernel, f, statement == call ? NULL : statement->store.place};
  ir_node *whole = dlg_ir_block(c, call->at);
  for (size_t i = 0; i < f->params.count; i++)
    dlg_ir_append(c, whole, dlg_ir_declare(c, f->params.items[i], call->call.args.items[i]));
  for (size_t i = 0; i < f->temporaries.count; i++)
    dlg_ir_push(c, &kernel->temporaries, f->temporaries.items[i]);
  kernel->has_gotos |= f->has_gotos;
  dlg_ir_descend(c);
  dlg_ir_append(c, whole, flatten_body(&x));
  dlg_ir_ascend(c);
  return whole;
}

/* Two copies of a function have the same labels. */
static ir_node *own_label(flattener *x, const ir_node *node) {
  void **label = dlg_ir_slot(x->c, x->f, node->mark.label, IR_LABEL);
  if (!*label) *label = dlg_ir_new_label(x->c, node->mark.label->name);
  return dlg_ir_mark(x->c, node->kind, node->at, *label);
}

/* Commas between statements would hide each from the passes that follow. */
static ir_node *as_statements(flattener *x, const ir_node *sequence) {
  ir_node *block = dlg_ir_block(x->c, sequence->at);
  IR_FOR_CHILDREN (step, sequence)
    dlg_ir_append(x->c, block, flatten(x, *step));
  return block;
}

static ir_node *flatten(flattener *x, ir_node *node) {
  dlg_ir_spend(x->c, 1);
  if (node->kind == IR_RETURN) return flatten_return(x, node);
  if (node->kind == IR_LABEL || node->kind == IR_GOTO) return own_label(x, node);
  if (node->kind == IR_SEQUENCE) return as_statements(x, node);
  if (node->type) {
    const ir_node *call = ir_hoisted_call(node);
    return node->syncs && call->kind == IR_CALL ? write_out(x, node, call) : node;
  }
  IR_FOR_CHILDREN (child, node)
    if (node->kind == IR_BLOCK || (*child)->kind == IR_BLOCK) *child = flatten(x, *child);
  return dlg_ir_finish(x->c, node);
}

static void copy_changed_parameters(ir_compiler *c, ir_routine *routine, ir_node *out) {
  ir_function *f = routine->entry;
  for (size_t i = 0; i < f->params.count; i++) {
    ir_variable *own = f->params.items[i];
    if (!(dlg_region_of(c, routine, own)->uses & IR_IS_WRITTEN)) continue;
    f->params.items[i] = dlg_ir_new_variable(c, own->at, own->name, own->type, IR_AUTOMATIC);
    dlg_ir_append(c, out, dlg_ir_declare(c, own, dlg_ir_use(c, own->at, f->params.items[i])));
  }
}

static void run(ir_compiler *c, ir_routine *routine) {
  ir_function *f = routine->entry;
  ir_node *body = dlg_ir_block(c, f->at);
  c->site = f->site;
  copy_changed_parameters(c, routine, body);
  if (!routine->takes_turns) f->body = flatten_body(&(flattener){c, f, f, NULL});
  f->body = dlg_ir_append(c, body, f->body);
  dlg_pass_drop_waiting(routine);
}

const ir_pass dlg_pass_flatten = {"flatten", run};
