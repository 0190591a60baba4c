/* A test of the thread's place, such as `i < n`, has the same answer for whole runs of neighbours.
 * It is then made once for each run, and a loop over those that pass needs no masks.
 *
 *     each thread { if (t < width) work; }      each thread in runs of run_length(t, width)
 *                                                   where t < width { work; }
 *
 * A value rises if each thread's is one more than its neighbour's along x. A run ends where such a
 * value meets what it is compared with, or wraps, so the answer is exact. */
#include "lang/passes/loops.h"

typedef enum trend { IS_LEVEL, RISES, IS_UNKNOWN } trend;

typedef struct runner {
  ir_compiler *c;
  ir_node *length; /* of the run that starts at this thread */
} runner;

static trend trend_of(runner *r, ir_node *node);

static void end_run_at(runner *r, ir_node *value, ir_node *limit) {
  const ir_type *type = r->length->type;
  ir_node *length =
      dlg_ir_built_in(r->c, value->at, IR_FN_RUN_LENGTH, type, IR_NODES(value, limit));
  r->length = r->length->kind == IR_INTEGER
                  ? length
                  : dlg_ir_built_in(r->c, value->at, IR_FN_MIN, type, IR_NODES(r->length, length));
}

static trend trend_of_position(const ir_node *call) {
  ir_built_in which = call->built_in.which;
  if (which == IR_FN_LOCAL_ID || which == IR_FN_GLOBAL_ID) {
    const ir_node *axis = call->built_in.args.items[0];
    return axis->kind != IR_INTEGER ? IS_UNKNOWN : axis->integer ? IS_LEVEL : RISES;
  }
  IR_FOR_CHILDREN (axis, call)
    if ((*axis)->kind != IR_INTEGER) return IS_UNKNOWN;
  return IS_LEVEL;
}

/* Of a value that is never negative, in whichever type. */
static bool is_local_id(const ir_node *node) {
  return node->kind == IR_CAST ? is_local_id(node->source) : ir_is_built_in(node, IR_FN_LOCAL_ID);
}

static trend trend_of_cast(runner *r, ir_node *node) {
  ir_node *source = node->source;
  trend inner = trend_of(r, source);
  if (inner != RISES) return inner;
  if (!dlg_ir_is_integer(node->type) || dlg_ir_size(node->type) < 4) return IS_UNKNOWN;
  bool widens = dlg_ir_size(node->type) > dlg_ir_size(source->type);
  if (widens && !is_local_id(source))
    end_run_at(r, source,
               dlg_ir_integer(r->c, node->at, source->type,
                              dlg_ir_is_signed(source->type) ? INT32_MAX : UINT32_MAX));
  return RISES;
}

/* The power of two by which a value is cut into a rest and a quotient, or 0. */
static uint64_t period_of(const ir_node *node) {
  uint64_t by = node->binary.right->kind == IR_INTEGER ? node->binary.right->integer : 0;
  bool divides = node->binary.op == IR_DIVIDE || node->binary.op == IR_REMAINDER;
  if (divides && dlg_ir_is_signed(node->type) && !is_local_id(node->binary.left)) return 0;
  uint64_t period = divides                                        ? by
                    : node->binary.op == IR_BIT_AND                ? by + 1
                    : node->binary.op == IR_SHIFT_RIGHT && by < 16 ? (uint64_t)1 << by
                                                                   : 0;
  return period >= WARP_LANES && period <= UINT16_MAX && !(period & (period - 1)) ? period : 0;
}

static trend trend_of_part(runner *r, ir_node *node) {
  uint64_t period = period_of(node);
  if (!period) return IS_UNKNOWN;
  ir_node *last = dlg_ir_integer(r->c, node->at, node->type, period - 1);
  end_run_at(r, dlg_ir_binary(r->c, IR_BIT_AND, node->binary.left, last),
             dlg_ir_integer(r->c, node->at, node->type, period));
  return node->binary.op == IR_REMAINDER || node->binary.op == IR_BIT_AND ? RISES : IS_LEVEL;
}

static trend trend_of_operator(runner *r, ir_node *node) {
  ir_node *left = node->binary.left, *right = node->binary.right;
  trend first = trend_of(r, left), second = trend_of(r, right);
  if (first == IS_LEVEL && second == IS_LEVEL) return IS_LEVEL;
  if (first == IS_UNKNOWN || second == IS_UNKNOWN || first == second ||
      !dlg_ir_is_integer(left->type))
    return IS_UNKNOWN;
  if (dlg_ir_operators[node->binary.op].compares) {
    end_run_at(r, first == RISES ? left : right, first == RISES ? right : left);
    return IS_LEVEL;
  }
  if (node->binary.op == IR_ADD || (node->binary.op == IR_SUBTRACT && first == RISES)) return RISES;
  return first == RISES ? trend_of_part(r, node) : IS_UNKNOWN;
}

static trend trend_of(runner *r, ir_node *node) {
  dlg_ir_spend(r->c, 1);
  switch (node->kind) {
  case IR_INTEGER: return IS_LEVEL;
  case IR_VARIABLE:
  case IR_MEMBER:
    return dlg_is_of_block(r->c, node) && !dlg_reads_memory(node) ? IS_LEVEL : IS_UNKNOWN;
  case IR_CAST: return trend_of_cast(r, node);
  case IR_UNARY: return trend_of(r, node->unary.operand) == IS_LEVEL ? IS_LEVEL : IS_UNKNOWN;
  case IR_BINARY:
  case IR_LOGICAL: return trend_of_operator(r, node);
  default: return ir_has_nature(node, IR_POSITION) ? trend_of_position(node) : IS_UNKNOWN;
  }
}

ir_node *dlg_runs_of(ir_compiler *c, ir_node *condition) {
  runner r = {c, dlg_whole_rows(c, condition->at)};
  if (trend_of(&r, condition) != IS_LEVEL) return NULL;
  ir_node *sign =
      dlg_ir_choice(c, r.length->type, condition, dlg_ir_number(c, condition->at, IR_INT, 1),
                    dlg_ir_number(c, condition->at, IR_INT, (uint64_t)-1));
  return dlg_ir_binary(c, IR_MULTIPLY, sign, r.length);
}
