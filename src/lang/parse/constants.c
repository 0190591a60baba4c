/* Constants: folding them, and running the constexpr functions that they call. */
#include "lang/parse/parse.h"

enum { MAX_CALL_STEPS = 1 << 18, MAX_EVALUATION_DEPTH = 2 * DLG_MAX_NESTING };

typedef enum outcome { NOT_CONSTANT, GOES_ON, BREAKS, CONTINUES, RETURNS } outcome;

/* What a variable held before a call in progress overwrote it. */
typedef struct saved_value {
  ir_variable *variable;
  bool is_known;
  uint64_t bits;
} saved_value;

typedef struct evaluation {
  ir_compiler *c;
  size_t steps, depth;
  ir_list saved;
  uint64_t result;
} evaluation;

static bool evaluate(evaluation *e, const ir_node *node, uint64_t *out);
static outcome run(evaluation *e, const ir_node *node);

/* ---- Constant objects ---- */

static ir_node *known_part(evaluation *e, const ir_node *node);

static ir_node *known_member(evaluation *e, const ir_node *node, const ir_node *whole,
                             uint64_t index) {
  const ir_node *list = known_part(e, whole);
  if (!list || list->kind != IR_AGGREGATE) return NULL;
  const ir_type *type = list->type;
  if (type->kind == IR_ARRAY ? index >= type->length : index && type->record->is_union) return NULL;
  return index < list->elements.count ? list->elements.items[index]
                                      : dlg_ir_zero(e->c, node->at, node->type);
}

static ir_node *known_element(evaluation *e, const ir_node *node) {
  const ir_node *sum = node->pointer;
  uint64_t index;
  if (sum->kind == IR_MEMBER) return sum->member.field->constant;
  if (!ir_is_binary(sum, IR_ADD) || sum->binary.left->kind != IR_DECAY) return NULL;
  if (!e->depth && sum->binary.right->kind != IR_INTEGER) return NULL;
  if (!evaluate(e, sum->binary.right, &index)) return NULL;
  return known_member(e, node, sum->binary.left->place, index);
}

static ir_node *known_part(evaluation *e, const ir_node *node) {
  if ((node->type->qualifiers & (IR_CONST | IR_VOLATILE)) != IR_CONST) return NULL;
  if (node->kind == IR_MEMBER)
    return known_member(e, node, node->member.object, node->member.field->index);
  if (node->kind == IR_DEREFERENCE) return known_element(e, node);
  if (node->kind != IR_VARIABLE) return NULL;
  ir_node *initial = node->variable->initial;
  bool host_may_set_it =
      node->variable->storage == IR_IN_BUFFER && initial && initial->kind != IR_INTEGER;
  return host_may_set_it ? NULL : initial;
}

ir_node *dlg_parse_known_value(ir_compiler *c, const ir_node *node) {
  return known_part(&(evaluation){.c = c}, node);
}

/* ---- Calls ---- */

static void define(evaluation *e, ir_variable *variable, uint64_t value) {
  saved_value *before = dlg_ir_alloc(e->c, sizeof *before);
  *before = (saved_value){variable, variable->evaluated.is_known, variable->evaluated.bits};
  dlg_ir_push(e->c, &e->saved, before);
  variable->evaluated.is_known = true;
  variable->evaluated.bits = value;
}

static void restore(evaluation *e, size_t count) {
  while (e->saved.count > count) {
    const saved_value *before = e->saved.items[--e->saved.count];
    before->variable->evaluated.is_known = before->is_known;
    before->variable->evaluated.bits = before->bits;
  }
}

/* The body is read on top of this evaluation's stack, which therefore counts as nesting. */
static const ir_function *definition_of(evaluation *e, ir_function *declared) {
  ir_compiler *c = e->c;
  size_t depth = c->depth;
  c->depth += e->depth / 2;
  bool may_read = c->source->constant_function && c->depth < DLG_MAX_NESTING - 8;
  const ir_function *f = may_read ? c->source->constant_function(c, declared) : NULL;
  c->depth = depth;
  return f;
}

static bool call(evaluation *e, const ir_node *node, uint64_t *out) {
  if (!node->call.function->may_be_constant) return false;
  ir_nodes args = node->call.args;
  size_t first = node->call.function->is_method;
  uint64_t *values = dlg_ir_alloc(e->c, (args.count + 1) * sizeof *values);
  for (size_t i = first; i < args.count; i++)
    if (!evaluate(e, args.items[i], &values[i])) return false;
  if (first && args.items[0]->has_effects) return false;
  const ir_function *f = definition_of(e, node->call.function);
  if (!f || !f->body) return false;
  size_t saved = e->saved.count;
  for (size_t i = first; i < args.count; i++)
    define(e, f->params.items[i], values[i]);
  bool returns = run(e, f->body) == RETURNS;
  restore(e, saved);
  *out = e->result;
  return returns;
}

/* ---- Expressions ---- */

static bool assign(evaluation *e, const ir_node *node, uint64_t *out) {
  const ir_node *place = node->store.place;
  const ir_node *operand = node->store.value;
  if (place->kind != IR_VARIABLE || !place->variable->evaluated.is_known) return false;
  uint64_t value = 1;
  if (operand ? !evaluate(e, operand, &value) : dlg_ir_is_floating(node->type)) return false;
  uint64_t before = place->variable->evaluated.bits;
  const ir_type *type =
      operand && !ir_is_shift(node->store.op) ? operand->type : dlg_ir_promoted(e->c, node->type);
  uint64_t left;
  if (node->store.op != IR_SET && !(dlg_parse_convert(node->type, type, before, &left) &&
                                    dlg_parse_apply(node->store.op, type, left, value, &value)))
    return false;
  if (!dlg_parse_convert(type, node->type, value, &value)) return false;
  place->variable->evaluated.bits = value;
  *out = node->kind == IR_POSTFIX ? before : value;
  return true;
}

static bool evaluate_operator(evaluation *e, const ir_node *node, uint64_t *out) {
  ir_nodes operands = dlg_ir_children(node);
  uint64_t second;
  if (!operands.count || !evaluate(e, operands.items[0], out)) return false;
  const ir_type *type = operands.items[0]->type;
  switch (node->kind) {
  case IR_CAST: return dlg_parse_convert(type, node->type, *out, out);
  case IR_UNARY: return dlg_parse_apply(node->unary.op, type, *out, 0, out);
  case IR_BINARY:
    if (type->kind == IR_POINTER && !dlg_ir_operators[node->binary.op].compares) return false;
    return evaluate(e, node->binary.right, &second) &&
           dlg_parse_apply(node->binary.op, type, *out, second, out);
  case IR_LOGICAL:
    return (*out != 0) == (node->binary.op == IR_OR) || evaluate(e, node->binary.right, out);
  case IR_CHOICE: return evaluate(e, *out ? node->choice.yes : node->choice.no, out);
  case IR_BUILT_IN: return dlg_parse_apply_built_in(node, *out, out);
  default:
    return operands.count == 1 || (operands.count == 2 && evaluate(e, ir_last(operands), out));
  }
}

static bool evaluate_place(evaluation *e, const ir_node *node, uint64_t *out) {
  if (node->kind == IR_VARIABLE && node->variable->evaluated.is_known && e->saved.count) {
    *out = node->variable->evaluated.bits;
    return true;
  }
  const ir_node *known = known_part(e, node);
  return known && evaluate(e, known, out);
}

static bool evaluate_by_kind(evaluation *e, const ir_node *node, uint64_t *out) {
  *out = 0;
  if (node->kind != IR_INTEGER && !dlg_ir_is_arithmetic(node->type)) return false;
  switch (node->kind) {
  case IR_INTEGER: *out = node->integer; return true;
  case IR_REAL: *out = dlg_parse_from_real(node->real.value); return true;
  case IR_CALL: return call(e, node, out);
  case IR_ASSIGN:
  case IR_POSTFIX: return e->saved.count && assign(e, node, out);
  case IR_VARIABLE:
  case IR_MEMBER:
  case IR_DEREFERENCE: return evaluate_place(e, node, out);
  default: return evaluate_operator(e, node, out);
  }
}

static bool enter(evaluation *e) {
  dlg_ir_spend(e->c, 1);
  return ++e->depth < MAX_EVALUATION_DEPTH && ++e->steps < MAX_CALL_STEPS;
}

static bool evaluate(evaluation *e, const ir_node *node, uint64_t *out) {
  bool is_constant = enter(e) && evaluate_by_kind(e, node, out);
  e->depth--;
  if (is_constant && !dlg_ir_is_floating(node->type)) *out = dlg_ir_wrapped(node->type, *out);
  return is_constant;
}

/* ---- Statements ---- */

static outcome run_loop(evaluation *e, const ir_node *node) {
  uint64_t holds = 1;
  for (bool tests = !node->loop.tests_last;; tests = true) {
    if (tests && !evaluate(e, node->loop.condition, &holds)) return NOT_CONSTANT;
    outcome body = holds ? run(e, node->loop.body) : BREAKS;
    if (body == BREAKS) return GOES_ON;
    if (body == NOT_CONSTANT || body == RETURNS) return body;
    if (!evaluate(e, node->loop.step, &holds)) return NOT_CONSTANT;
  }
}

static outcome run_block(evaluation *e, ir_nodes statements) {
  outcome result = GOES_ON;
  for (size_t i = 0; i < statements.count && result == GOES_ON; i++)
    result = run(e, statements.items[i]);
  return result;
}

static outcome run_by_kind(evaluation *e, const ir_node *node) {
  uint64_t value = 0;
  switch (node->kind) {
  case IR_BLOCK: return run_block(e, node->block.statements);
  case IR_LOOP: return run_loop(e, node);
  case IR_DECLARE:
    if (node->declare.value && !evaluate(e, node->declare.value, &value)) return NOT_CONSTANT;
    define(e, node->declare.variable, value);
    return GOES_ON;
  case IR_IF:
    if (!evaluate(e, node->branch.condition, &value)) return NOT_CONSTANT;
    return run(e, value ? node->branch.then : node->branch.otherwise);
  case IR_BREAK: return BREAKS;
  case IR_CONTINUE: return CONTINUES;
  case IR_RETURN:
    if (node->jump.value && !evaluate(e, node->jump.value, &value)) return NOT_CONSTANT;
    e->result = value;
    return RETURNS;
  default: return node->type && evaluate(e, node, &value) ? GOES_ON : NOT_CONSTANT;
  }
}

static outcome run(evaluation *e, const ir_node *node) {
  outcome result = enter(e) ? run_by_kind(e, node) : NOT_CONSTANT;
  e->depth--;
  return result;
}

/* ---- What the parsers ask ---- */

ir_node *dlg_parse_fold_whole(ir_compiler *c, ir_node *node) {
  uint64_t value;
  if (!dlg_ir_is_integer(node->type) || !evaluate(&(evaluation){.c = c}, node, &value)) return node;
  return dlg_ir_integer(c, node->at, node->type, value);
}

bool dlg_parse_constant_real(ir_compiler *c, const ir_node *node, double *out) {
  uint64_t value;
  if (!evaluate(&(evaluation){.c = c}, node, &value)) return false;
  dlg_parse_convert(node->type, dlg_ir_basic(c, IR_DOUBLE), value, &value);
  *out = dlg_parse_as_real(value);
  return true;
}

ir_node *dlg_parse_fold(ir_compiler *c, ir_node *node) {
  ir_nodes operands = dlg_ir_children(node);
  for (size_t i = node->kind == IR_CALL && node->call.function->is_method; i < operands.count; i++)
    if (operands.items[i]->kind != IR_INTEGER) return node;
  return dlg_parse_fold_whole(c, node);
}
