/* A test of the thread's place, such as `i < n`, has the same answer for whole runs of neighbours.
 * It is then made once for each run, and a loop over those that pass needs no masks.
 *
 *     each thread { if (t < width) work; }      each thread in runs of run_length(t, width)
 *                                                   where t < width { work; }
 *
 * A value rises if each thread's is one more than its neighbour's along x. A run ends where such a
 * value meets what it is compared with, wraps, or carries into a mask, so the answer is exact. */
#include "lang/passes/loops.h"

typedef enum trend { IS_LEVEL, RISES, IS_UNKNOWN } trend;

typedef struct runner {
  ir_compiler *c;
  ir_node *length; /* of the run that starts at this thread */
  bool is_hidden;  /* something rises in a way that a compiler would not see */
} runner;

static trend trend_of(runner *r, ir_node *node);

/* Of a value that is never negative, in whichever type. */
static bool is_local_id(const ir_node *node) {
  return node->kind == IR_CAST ? is_local_id(node->source) : ir_is_built_in(node, IR_FN_LOCAL_ID);
}

static void end_run_at(runner *r, ir_node *value, ir_node *limit) {
  const ir_type *type = r->length->type;
  ir_node *length =
      dlg_ir_built_in(r->c, value->at, IR_FN_RUN_LENGTH, type, IR_NODES(value, limit));
  r->length = r->length->kind == IR_INTEGER
                  ? length
                  : dlg_ir_built_in(r->c, value->at, IR_FN_MIN, type, IR_NODES(r->length, length));
}

static void end_run_before_wrap(runner *r, ir_node *value) {
  if (is_local_id(value)) return;
  uint64_t highest = UINT64_MAX >> (64 - 8 * dlg_ir_size(value->type));
  end_run_at(
      r, value,
      dlg_ir_integer(r->c, value->at, value->type->bare, highest >> dlg_ir_is_signed(value->type)));
}

static trend trend_of_position(const ir_node *call) {
  ir_built_in which = call->built_in.which;
  if (which == IR_FN_X_IN_GRID || which == IR_FN_GLOBAL_X || which == IR_FN_X_IN_WARP) return RISES;
  if (which == IR_FN_X_IN_RUN) return IS_UNKNOWN;
  if (which == IR_FN_LOCAL_ID || which == IR_FN_GLOBAL_ID) {
    const ir_node *axis = call->built_in.args.items[0];
    return axis->kind != IR_INTEGER ? IS_UNKNOWN : axis->integer ? IS_LEVEL : RISES;
  }
  IR_FOR_CHILDREN (axis, call)
    if ((*axis)->kind != IR_INTEGER) return IS_UNKNOWN;
  return IS_LEVEL;
}

static trend trend_of_cast(runner *r, ir_node *node) {
  ir_node *source = node->source;
  trend inner = trend_of(r, source);
  if (inner != RISES) return inner;
  if (!dlg_ir_is_integer(node->type) || dlg_ir_size(node->type) < 4) return IS_UNKNOWN;
  if (dlg_ir_size(node->type) > dlg_ir_size(source->type)) end_run_before_wrap(r, source);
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
  bool rises = node->binary.op == IR_REMAINDER || node->binary.op == IR_BIT_AND;
  r->is_hidden |= rises;
  return rises ? RISES : IS_LEVEL;
}

static bool spans_blocks(const ir_node *node) {
  IR_FOR_CHILDREN (child, node)
    if (spans_blocks(*child)) return true;
  return ir_is_built_in(node, IR_FN_GROUP_ID) || ir_is_built_in(node, IR_FN_GLOBAL_ID) ||
         ir_is_built_in(node, IR_FN_X_IN_GRID) || ir_is_built_in(node, IR_FN_GLOBAL_X);
}

/* Below the lowest bit of a mask, ^ changes nothing and & leaves nothing. A mask that is not known
 * may make very short runs, but most that pair the threads of a whole grid do not. */
static trend trend_of_masked(runner *r, ir_node *node) {
  ir_compiler *c = r->c;
  ir_node *mask = node->binary.right;
  bool flips = node->binary.op == IR_BIT_XOR;
  bool is_coarse = mask->kind == IR_INTEGER ? mask->integer % WARP_LANES == 0
                                            : flips && spans_blocks(node->binary.left);
  if (!is_coarse) return IS_UNKNOWN;
  const ir_type *bits = dlg_ir_integer_of_size(c, dlg_ir_size(node->type), false);
  mask = dlg_ir_convert(c, mask, bits);
  ir_node *lowest = dlg_ir_binary(c, IR_BIT_AND, mask, dlg_ir_unary(c, IR_NEGATE, mask));
  ir_node *below = dlg_ir_binary(c, IR_SUBTRACT, lowest, dlg_ir_integer(c, node->at, bits, 1));
  end_run_at(r, dlg_ir_binary(c, IR_BIT_AND, dlg_ir_convert(c, node->binary.left, bits), below),
             lowest);
  r->is_hidden |= flips;
  return flips ? RISES : IS_LEVEL;
}

static trend trend_of_two_rising(runner *r, ir_node *node) {
  if (node->binary.op == IR_SUBTRACT) return IS_LEVEL;
  if (!dlg_ir_operators[node->binary.op].compares) return IS_UNKNOWN;
  end_run_before_wrap(r, node->binary.left);
  end_run_before_wrap(r, node->binary.right);
  return IS_LEVEL;
}

static trend trend_of_operator(runner *r, ir_node *node) {
  ir_node *left = node->binary.left, *right = node->binary.right;
  trend first = trend_of(r, left), second = trend_of(r, right);
  if (first == IS_LEVEL && second == IS_LEVEL) return IS_LEVEL;
  if (first == IS_UNKNOWN || second == IS_UNKNOWN || !dlg_ir_is_integer(left->type))
    return IS_UNKNOWN;
  if (first == second) return trend_of_two_rising(r, node);
  if (dlg_ir_operators[node->binary.op].compares) {
    end_run_at(r, first == RISES ? left : right, first == RISES ? right : left);
    return IS_LEVEL;
  }
  if (node->binary.op == IR_ADD || (node->binary.op == IR_SUBTRACT && first == RISES)) {
    r->is_hidden |= !dlg_ir_is_signed(node->type) && dlg_ir_size(node->type) == sizeof(uint32_t);
    return RISES;
  }
  if (first != RISES) return IS_UNKNOWN;
  bool masks = node->binary.op == IR_BIT_XOR || (node->binary.op == IR_BIT_AND && !period_of(node));
  return masks ? trend_of_masked(r, node) : trend_of_part(r, node);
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
  runner r = {.c = c, .length = dlg_whole_rows(c, condition->at)};
  if (trend_of(&r, condition) != IS_LEVEL) return NULL;
  ir_node *sign =
      dlg_ir_choice(c, r.length->type, condition, dlg_ir_number(c, condition->at, IR_INT, 1),
                    dlg_ir_number(c, condition->at, IR_INT, (uint64_t)-1));
  return dlg_ir_binary(c, IR_MULTIPLY, sign, r.length);
}

ir_node *dlg_hidden_rise_of(ir_compiler *c, ir_node *value) {
  runner r = {.c = c, .length = dlg_whole_rows(c, value->at)};
  if (trend_of(&r, value) != RISES || !r.is_hidden) return NULL;
  end_run_before_wrap(&r, value);
  return r.length;
}
