/* Integer constants: folding them, and running constexpr functions. Floating point is worked out
 * only on the way to an integer or a float, and is held as the bits of a double. */
#include "lang/cuda/front/front.h"

#include <float.h>
#include <math.h>

enum { MAX_CALL_STEPS = 1 << 18, MAX_EVALUATION_DEPTH = 2 * DLG_MAX_NESTING };

typedef enum outcome { NOT_CONSTANT, GOES_ON, BREAKS, CONTINUES, RETURNS } outcome;

typedef struct evaluation {
  cu_compiler *c;
  size_t steps, depth;
  cu_list saved; /* copies of the variables that calls in progress have overwritten */
  uint64_t result;
} evaluation;

static bool compare(const char *op, uint64_t a, uint64_t b, bool is_signed) {
  bool is_less = is_signed ? (int64_t)a < (int64_t)b : a < b;
  if (*op == '=' || *op == '!') return (a == b) == (*op == '=');
  return a == b ? op[1] == '=' : is_less == (*op == '<');
}

static uint64_t shift(bool is_left, const cu_type *type, uint64_t a, uint64_t count) {
  uint64_t fill = !is_left && dlg_cu_is_signed(type) && (int64_t)a < 0 ? UINT64_MAX : 0;
  if (count >= 8 * dlg_cu_size(type)) return fill;
  return is_left ? a << count : ((a ^ fill) >> count) ^ fill;
}

/* `op` may end in the = of an assignment. `type` is that of the operands. */
static bool apply(const char *op, const cu_type *type, uint64_t a, uint64_t b, uint64_t *out) {
  bool is_signed = dlg_cu_is_signed(type);
  if (dlg_is_one_of(*op, "/%") && (!b || (is_signed && b == UINT64_MAX))) {
    *out = *op == '/' ? 0 - a : 0;
    return b;
  }
  switch (*op) {
  case '+': *out = a + b; break;
  case '-': *out = a - b; break;
  case '*': *out = a * b; break;
  case '/': *out = is_signed ? (uint64_t)((int64_t)a / (int64_t)b) : a / b; break;
  case '%': *out = is_signed ? (uint64_t)((int64_t)a % (int64_t)b) : a % b; break;
  case '&': *out = a & b; break;
  case '|': *out = a | b; break;
  case '^': *out = a ^ b; break;
  default:
    *out =
        op[0] == op[1] && *op != '=' ? shift(*op == '<', type, a, b) : compare(op, a, b, is_signed);
  }
  return true;
}

static double real_of(const cu_type *type, uint64_t value) {
  double real;
  memcpy(&real, &value, sizeof real);
  if (dlg_cu_is_floating(type)) return real;
  return dlg_cu_is_signed(type) ? (double)(int64_t)value : (double)value;
}

/* As an integer, only what is far from every edge counts as constant. */
static bool from_real(const cu_type *type, double real, uint64_t *out) {
  const double edge = 0x1p53;
  if (type->kind == CU_FLOAT) real = (float)real;
  memcpy(out, &real, sizeof real);
  if (dlg_cu_is_floating(type)) return true;
  if (!(real > -edge && real < edge)) return false;
  *out = (uint64_t)(int64_t)real;
  return dlg_cu_wrapped(type, *out) == *out && (real > -1 || dlg_cu_is_signed(type));
}

static bool apply_to_reals(const char *op, const cu_type *type, double a, double b, uint64_t *out) {
  /* The host's NaN need not be the device's. */
  if (!__builtin_isfinite(a) || !__builtin_isfinite(b)) return false;
  switch (*op) {
  case '+': return from_real(type, a + b, out);
  case '-': return from_real(type, a - b, out);
  case '*': return from_real(type, a * b, out);
  case '/':
    if (b != 0) return from_real(type, a / b, out);
    return from_real(type,
                     a == 0                             ? NAN
                     : (a < 0) == !__builtin_signbit(b) ? -INFINITY
                                                        : INFINITY,
                     out);
  default: *out = compare(op, a > b, a < b, false); return true;
  }
}

static bool evaluate(evaluation *e, const cu_node *node, uint64_t *out);

static cu_node *known_part(evaluation *e, const cu_node *node);

static cu_node *known_member(evaluation *e, const cu_node *node, const cu_node *whole,
                             uint64_t index) {
  const cu_node *list = known_part(e, whole);
  if (!list || list->kind != CU_LIST) return NULL;
  const cu_type *type = list->type;
  if (type->kind == CU_ARRAY ? index >= type->count : index && type->record->is_union) return NULL;
  return index < list->count ? list->kids[index] : dlg_cu_zero(e->c, node->at, node->type);
}

static cu_node *known_part(evaluation *e, const cu_node *node) {
  if ((node->type->qualifiers & (CU_CONST | CU_VOLATILE)) != CU_CONST) return NULL;
  if (node->kind == CU_VARIABLE) {
    const cu_variable *variable = node->variable;
    bool is_settable = variable->storage == CU_IN_BUFFER && variable->initial &&
                       variable->initial->kind != CU_INTEGER;
    return is_settable ? NULL : variable->initial;
  }
  if (node->kind == CU_MEMBER) return known_member(e, node, node->kids[0], node->field->index);
  const cu_node *sum = node->kind == CU_DEREFERENCE ? node->kids[0] : NULL;
  uint64_t index;
  if (!sum || !dlg_cu_is_op(sum, CU_BINARY, "+") || sum->kids[0]->kind != CU_DECAY) return NULL;
  if ((!e->depth && sum->kids[1]->kind != CU_INTEGER) || !evaluate(e, sum->kids[1], &index))
    return NULL;
  return known_member(e, node, sum->kids[0]->kids[0], index);
}

cu_node *dlg_cu_known_value(cu_compiler *c, const cu_node *node) {
  return known_part(&(evaluation){.c = c}, node);
}

static void define(evaluation *e, cu_variable *variable, uint64_t value) {
  cu_variable *before = dlg_cu_alloc(e->c, sizeof *before);
  *before = *variable;
  before->copy = variable;
  dlg_cu_push(e->c, &e->saved, before);
  variable->value = value;
  variable->has_value = true;
}

static void restore(evaluation *e, size_t count) {
  while (e->saved.count > count) {
    const cu_variable *before = e->saved.items[--e->saved.count];
    before->copy->value = before->value;
    before->copy->has_value = before->has_value;
  }
}

static outcome run(evaluation *e, const cu_node *node);

static void read_definition(cu_compiler *c, void *data) {
  dlg_cu_definition(c, data);
}

/* Only those whose result is the same on every device. */
static bool call_built_in(evaluation *e, const cu_node *node, uint64_t *out) {
  const cu_function *f = node->function;
  bool is_root = strcmp(f->opencl, "sqrt") == 0 && node->type->kind == CU_DOUBLE;
  if ((!is_root && strcmp(f->name, CU_FLOAT_FROM_BITS) != 0) || !evaluate(e, node->kids[0], out))
    return false;
  if (!is_root) return from_real(node->type, dlg_cu_float_of((uint32_t)*out), out);
  double real = real_of(node->type, *out);
  return real >= DBL_MIN && real <= DBL_MAX && from_real(node->type, dlg_cu_square_root(real), out);
}

static bool call(evaluation *e, const cu_node *node, uint64_t *out) {
  cu_function *f = node->function;
  if (f->opencl) return call_built_in(e, node, out);
  if (!f->declaration || !(f->declaration->flags & CU_IS_CONSTEXPR)) return false;
  uint64_t *args = dlg_cu_alloc(e->c, (node->count + 1) * sizeof *args);
  for (size_t i = f->is_method; i < node->count; i++)
    if (!evaluate(e, node->kids[i], &args[i])) return false;
  if (f->is_method && dlg_cu_has_effects(e->c, node->kids[0])) return false;
  /* The body is read on top of this evaluation's stack. */
  size_t depth = e->c->depth;
  e->c->depth += e->depth / 2;
  bool is_read = e->c->depth < DLG_MAX_NESTING - 8 && !dlg_cu_try(e->c, read_definition, f);
  e->c->depth = depth;
  f = f->definition;
  if (!is_read || !f || !f->body) return false;
  size_t saved = e->saved.count;
  for (size_t i = f->is_method; i < node->count; i++)
    define(e, f->params.items[i], args[i]);
  bool returns = run(e, f->body) == RETURNS;
  restore(e, saved);
  *out = e->result;
  return returns;
}

static bool assign(evaluation *e, const cu_node *node, uint64_t *out) {
  cu_variable *variable = node->kids[0]->kind == CU_VARIABLE ? node->kids[0]->variable : NULL;
  uint64_t value = 1;
  const cu_node *last = node->kids[node->count - 1];
  if (!variable || !variable->has_value || (node->count > 1 && !evaluate(e, last, &value)))
    return false;
  uint64_t before = variable->value;
  if (dlg_cu_is_floating(node->type)) {
    if (node->kind == CU_POSTFIX ||
        (*node->text != '=' && !apply_to_reals(node->text, last->type, real_of(node->type, before),
                                               real_of(last->type, value), &value)))
      return false;
    return from_real(node->type, real_of(last->type, value), out) && (variable->value = *out, true);
  }
  const cu_type *type =
      dlg_is_one_of(*node->text, "<>") ? dlg_cu_promoted(e->c, node->type) : last->type;
  if (*node->text != '=' && !apply(node->text, type, dlg_cu_wrapped(type, before), value, &value))
    return false;
  variable->value = dlg_cu_wrapped(node->type, value);
  *out = node->kind == CU_POSTFIX ? before : variable->value;
  return true;
}

static bool evaluate_operator(evaluation *e, const cu_node *node, uint64_t *out) {
  uint64_t first;
  uint64_t second;
  if (!evaluate(e, node->kids[0], &first)) return false;
  *out = first;
  const cu_type *type = node->kids[0]->type;
  if (node->kind <= CU_BINARY && (dlg_cu_is_floating(type) || dlg_cu_is_floating(node->type))) {
    double real = real_of(type, first);
    /* A long integer would be rounded twice on its way to a float. */
    if (node->type->kind == CU_FLOAT && !dlg_cu_is_floating(type) &&
        (real > 0x1p53 || real < -0x1p53))
      return false;
    if (node->kind != CU_BINARY)
      return from_real(node->type, dlg_cu_is_op(node, CU_UNARY, "-") ? -real : real, out);
    return evaluate(e, node->kids[1], &second) &&
           apply_to_reals(node->text, type, real, real_of(type, second), out);
  }
  switch (node->kind) {
  case CU_UNARY:
    if (*node->text != '+')
      *out = *node->text == '-' ? 0 - first : *node->text == '~' ? ~first : !first;
    return true;
  case CU_BINARY:
    return evaluate(e, node->kids[1], &second) &&
           apply(node->text, node->kids[0]->type, first, second, out);
  case CU_LOGICAL: return (first != 0) == (*node->text == '|') || evaluate(e, node->kids[1], out);
  case CU_CHOICE: return evaluate(e, node->kids[first ? 1 : 2], out);
  default: return node->count == 1 || (node->count == 2 && evaluate(e, node->kids[1], out));
  }
}

static bool evaluate_by_kind(evaluation *e, const cu_node *node, uint64_t *out) {
  *out = node->kind == CU_INTEGER ? node->value : 0;
  if (node->kind == CU_INTEGER) return true;
  if (node->kind == CU_REAL) return from_real(node->type, dlg_cu_real_value(e->c, node), out);
  if (!dlg_cu_is_arithmetic(node->type)) return false;
  if (node->kind == CU_VARIABLE && node->variable->has_value && e->saved.count) {
    *out = node->variable->value;
    return true;
  }
  if (node->kind == CU_CALL) return call(e, node, out);
  if (node->kind == CU_ASSIGN || node->kind == CU_POSTFIX)
    return e->saved.count && assign(e, node, out);
  if (node->kind >= CU_CAST && node->kind <= CU_SEQUENCE) return evaluate_operator(e, node, out);
  const cu_node *known = known_part(e, node);
  return known && evaluate(e, known, out);
}

static bool enter(evaluation *e) {
  dlg_cu_spend(e->c, 1);
  return ++e->depth < MAX_EVALUATION_DEPTH && ++e->steps < MAX_CALL_STEPS;
}

static bool evaluate(evaluation *e, const cu_node *node, uint64_t *out) {
  bool is_constant = enter(e) && evaluate_by_kind(e, node, out);
  e->depth--;
  if (is_constant && !dlg_cu_is_floating(node->type)) *out = dlg_cu_wrapped(node->type, *out);
  return is_constant;
}

static outcome run_loop(evaluation *e, const cu_node *loop) {
  uint64_t holds = 1;
  for (bool tests = !loop->value;; tests = true) {
    if (tests && !evaluate(e, loop->kids[0], &holds)) return NOT_CONSTANT;
    outcome body = holds ? run(e, loop->kids[1]) : BREAKS;
    if (body == BREAKS) return GOES_ON;
    if (body == NOT_CONSTANT || body == RETURNS) return body;
    if (!evaluate(e, loop->kids[2], &holds)) return NOT_CONSTANT;
  }
}

static outcome run_by_kind(evaluation *e, const cu_node *node) {
  uint64_t value = 0;
  outcome result = GOES_ON;
  if (node->type) return evaluate(e, node, &value) ? GOES_ON : NOT_CONSTANT;
  if (node->kind == CU_LOOP) return run_loop(e, node);
  if (node->kind != CU_BLOCK && node->count && !evaluate(e, node->kids[0], &value))
    return NOT_CONSTANT;
  switch (node->kind) {
  case CU_BLOCK:
    for (size_t i = 0; i < node->count && result == GOES_ON; i++)
      result = run(e, node->kids[i]);
    return result;
  case CU_DECLARE: define(e, node->variable, value); return GOES_ON;
  case CU_IF: return run(e, node->kids[value ? 1 : 2]);
  case CU_BREAK: return BREAKS;
  case CU_CONTINUE: return CONTINUES;
  case CU_RETURN: e->result = value; return RETURNS;
  default: return NOT_CONSTANT;
  }
}

static outcome run(evaluation *e, const cu_node *node) {
  outcome result = enter(e) ? run_by_kind(e, node) : NOT_CONSTANT;
  e->depth--;
  return result;
}

cu_node *dlg_cu_fold_whole(cu_compiler *c, cu_node *node) {
  uint64_t value;
  if (!dlg_cu_is_integer(node->type) || !evaluate(&(evaluation){.c = c}, node, &value)) return node;
  return dlg_cu_integer(c, node->at, node->type, value);
}

bool dlg_cu_constant_real(cu_compiler *c, const cu_node *node, double *out) {
  uint64_t value;
  if (!evaluate(&(evaluation){.c = c}, node, &value)) return false;
  *out = real_of(node->type, value);
  return true;
}

cu_node *dlg_cu_fold(cu_compiler *c, cu_node *node) {
  for (size_t i = node->kind == CU_CALL && node->function->is_method; i < node->count; i++)
    if (node->kids[i]->kind != CU_INTEGER) return node;
  return dlg_cu_fold_whole(c, node);
}

cu_node *dlg_cu_require_constant(cu_compiler *c, cu_node *node) {
  node = dlg_cu_scalar(c, node);
  if (!dlg_cu_is_integer(node->type))
    cu_refuse(c, node->at, "a constant that is no integer, here,");
  node = dlg_cu_fold_whole(c, node);
  if (node->kind == CU_INTEGER) return node;
  if (dlg_cu_contains(c, node, CU_REAL, CU_REAL) || dlg_cu_contains(c, node, CU_CALL, CU_CALL))
    cu_refuse(c, node->at, "a constant that takes classes, the math library or this much work");
  cu_error(c, node->at, "this must be a constant");
}
