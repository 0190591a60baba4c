/* What operators make of sums, and what a condition tells. A result that is no sum of its operands
 * is a symbol, the same one each time.
 *
 *     threadIdx.x % 32          x - 32 * warp, where warp is the symbol for x / 32
 *     if (i < n && lane == 0)   n - i - 1 is natural, and x - 32 * warp is zero */
#include "lang/passes/sums.h"

enum { WARP = 32, WIDEST_SHIFT = 30, DEEPEST_CONDITION = 8 };

ir_symbol *dlg_new_symbol(ir_algebra *a, ir_symbol_kind kind, ir_sources sources) {
  ir_symbol *symbol = dlg_ir_alloc(a->c, sizeof *symbol);
  sources.newest = a->next_number;
  *symbol = (ir_symbol){.number = a->next_number, .kind = kind, .sources = sources};
  a->next_number += 2;
  return symbol;
}

const ir_sum *dlg_any_value(ir_algebra *a) {
  ir_sources unknown = {.axes = ALONG_X, .is_obscure = true};
  return dlg_sum_of(a->c, dlg_new_symbol(a, IR_SOME_VALUE, unknown));
}

/* The one symbol for these keys. It depends on nothing until it is told. */
static ir_symbol *symbol_for(ir_algebra *a, const void *what, uint64_t key) {
  void **slot = dlg_ir_slot(a->c, a->key, what, key);
  if (*slot) return *slot;
  ir_symbol *symbol = *slot = dlg_new_symbol(a, IR_SOME_VALUE, (ir_sources){0});
  symbol->sources.newest = 0;
  return symbol;
}

const ir_sum *dlg_constant_value(ir_algebra *a, int64_t number) {
  const ir_sum *sum = dlg_sum_number(a->c, number);
  if (sum) return sum;
  ir_symbol *large = symbol_for(a, a->key, (uint64_t)number);
  large->sources.is_obscure = true;
  return dlg_sum_of(a->c, large);
}

static ir_symbol *position(ir_algebra *a, ir_built_in which, size_t axis) {
  ir_symbol *symbol = symbol_for(a, &dlg_ir_built_ins[which], axis);
  symbol->is_natural = true;
  symbol->sources.is_obscure = which != IR_FN_LOCAL_ID && which != IR_FN_LOCAL_SIZE;
  return symbol;
}

const ir_sum *dlg_position_value(ir_algebra *a, ir_built_in which, size_t axis) {
  a->asks_for_thread |= which == IR_FN_LOCAL_ID;
  return dlg_sum_of(a->c, position(a, which, axis));
}

static ir_symbol *applied(ir_algebra *a, const void *what, const ir_sum *left,
                          const ir_sum *right) {
  uint64_t key = dlg_sum_hash(left) * 0x9e3779b97f4a7c15U + dlg_sum_hash(right);
  ir_symbol *symbol = symbol_for(a, what, key);
  while (symbol->left &&
         !(dlg_sums_are_equal(symbol->left, left) && dlg_sums_are_equal(symbol->right, right)))
    symbol = symbol_for(a, what, ++key);
  if (symbol->left) return symbol;
  symbol->sources = dlg_sources_of_both(dlg_sources_of(left), dlg_sources_of(right));
  symbol->left = left;
  symbol->right = right;
  return symbol;
}

const ir_sum *dlg_function_value(ir_algebra *a, const void *what, const ir_sum *left,
                                 const ir_sum *right) {
  ir_symbol *symbol = applied(a, what, left, right);
  symbol->sources.is_obscure = true;
  return dlg_sum_of(a->c, symbol);
}

static const ir_sum *operated(ir_algebra *a, ir_operator op, const ir_sum *left,
                              const ir_sum *right) {
  ir_symbol *symbol = applied(a, &dlg_ir_operators[op], left, right);
  symbol->kind = IR_OPERATED;
  symbol->op = op;
  symbol->is_natural = op >= IR_LESS || (dlg_sum_is_natural(left) && dlg_sum_is_natural(right));
  bool is_whole_warps = ir_sum_is_number(right) && dlg_sum_coefficient(right, NULL) % WARP == 0;
  if (op == IR_DIVIDE && is_whole_warps && dlg_sum_symbol(left) == a->thread[0])
    symbol->sources.axes = 0;
  return dlg_sum_of(a->c, symbol);
}

ir_algebra dlg_new_algebra(ir_compiler *c) {
  ir_algebra a = {.c = c, .key = dlg_ir_new_key(c), .next_number = 2};
  for (size_t axis = 0; axis < 3; axis++) {
    a.thread[axis] = position(&a, IR_FN_LOCAL_ID, axis);
    a.thread[axis]->kind = IR_THREAD_INDEX;
    a.thread[axis]->sources.axes = 1U << axis;
    a.thread[axis]->right = dlg_position_value(&a, IR_FN_LOCAL_SIZE, axis);
  }
  a.warp =
      dlg_sum_symbol(operated(&a, IR_DIVIDE, dlg_sum_of(c, a.thread[0]), dlg_sum_number(c, WARP)));
  return a;
}

/* ---- Operators ---- */

static const ir_sum *quotient(ir_algebra *a, const ir_sum *left, const ir_sum *right) {
  int64_t by = ir_sum_is_number(right) ? dlg_sum_coefficient(right, NULL) : 0;
  int64_t common = by;
  for (size_t i = 0; i < left->count; i++)
    common = dlg_common_divisor(common, left->terms[i].times);
  if (by > 0 && common == by) return dlg_sum_shrunk(a->c, left, by);
  if (by > 0 && ir_sum_is_number(left) && dlg_sum_is_natural(left))
    return dlg_sum_number(a->c, dlg_sum_coefficient(left, NULL) / by);
  return by < 0 ? NULL : operated(a, IR_DIVIDE, left, right);
}

static const ir_sum *rounded_down(ir_algebra *a, const ir_sum *left, const ir_sum *right) {
  return dlg_sum_product(a->c, quotient(a, left, right), right);
}

static const ir_sum *power_of_two(ir_algebra *a, const ir_sum *exponent) {
  int64_t number = dlg_sum_coefficient(exponent, NULL);
  if (ir_sum_is_number(exponent) && number >= 0 && number <= WIDEST_SHIFT)
    return dlg_sum_number(a->c, (int64_t)1 << number);
  const ir_sum *power = operated(a, IR_SHIFT_LEFT, dlg_sum_number(a->c, 1), exponent);
  dlg_sum_symbol(power)->is_natural = true;
  return power;
}

static const ir_sum *masked(ir_algebra *a, const ir_sum *left, const ir_sum *right) {
  if (!ir_sum_is_number(right)) return NULL;
  int64_t mask = dlg_sum_coefficient(right, NULL), low = mask < 0 ? ~mask : mask;
  if (low & (low + 1) || low >= LARGEST_COEFFICIENT) return NULL;
  const ir_sum *high = rounded_down(a, left, dlg_sum_number(a->c, low + 1));
  return mask < 0 ? high : dlg_sum_add(a->c, left, -1, high);
}

/* NULL unless the answer is known. */
static const ir_sum *compared(ir_algebra *a, ir_operator op, const ir_sum *left,
                              const ir_sum *right) {
  if (!ir_sum_is_number(left) || !ir_sum_is_number(right)) return NULL;
  int64_t gap = dlg_sum_coefficient(left, NULL) - dlg_sum_coefficient(right, NULL);
  bool if_less = op == IR_LESS || op == IR_AT_MOST || op == IR_UNEQUAL;
  bool if_more = op == IR_GREATER || op == IR_AT_LEAST || op == IR_UNEQUAL;
  bool if_equal = op == IR_AT_MOST || op == IR_AT_LEAST || op == IR_EQUAL;
  return dlg_sum_number(a->c, gap < 0 ? if_less : gap > 0 ? if_more : if_equal);
}

static const ir_sum *as_sum(ir_algebra *a, ir_operator op, const ir_sum *left,
                            const ir_sum *right) {
  const ir_sum *answer = op >= IR_LESS && op <= IR_UNEQUAL ? compared(a, op, left, right) : NULL;
  if (answer) return answer;
  switch (op) {
  case IR_ADD: return dlg_sum_add(a->c, left, 1, right);
  case IR_SUBTRACT: return dlg_sum_add(a->c, left, -1, right);
  case IR_MULTIPLY: return dlg_sum_product(a->c, left, right);
  case IR_DIVIDE: return quotient(a, left, right);
  case IR_REMAINDER: return dlg_sum_add(a->c, left, -1, rounded_down(a, left, right));
  case IR_SHIFT_LEFT: return dlg_sum_product(a->c, left, power_of_two(a, right));
  case IR_SHIFT_RIGHT: return quotient(a, left, power_of_two(a, right));
  case IR_BIT_AND: return masked(a, left, right);
  default: return operated(a, op, left, right);
  }
}

const ir_sum *dlg_operator_value(ir_algebra *a, ir_operator op, const ir_sum *left,
                                 const ir_sum *right) {
  const ir_sum *sum = as_sum(a, op, left, right);
  return sum ? sum : dlg_function_value(a, &dlg_ir_operators[op].name, left, right);
}

const ir_sum *dlg_as_own_array(ir_algebra *a, const ir_sum *pointer) {
  size_t objects = 0;
  for (size_t i = 0; i < pointer->count; i++) {
    IR_FOR_FACTORS (factor, pointer->terms[i]) {
      const ir_sources *sources = &(*factor)->sources;
      if (sources->axes || sources->newest || !sources->is_obscure) return pointer;
      objects += (*factor)->kind == IR_OBJECT && (*factor)->space == IR_LOCAL;
    }
  }
  size_t offsets = pointer->count - objects - (dlg_sum_coefficient(pointer, NULL) != 0);
  if (objects != 1 || !offsets) return pointer;
  ir_symbol *array = applied(a, a->warp, pointer, pointer);
  array->kind = IR_OBJECT;
  array->space = IR_LOCAL;
  return dlg_sum_of(a->c, array);
}

/* ---- Conditions ---- */

const ir_guard *dlg_guarded(ir_algebra *a, const ir_guard *outer, ir_claim claim,
                            const ir_sum *sum) {
  ir_guard *guard = dlg_ir_alloc(a->c, sizeof *guard);
  *guard = (ir_guard){outer, sum ? claim : IR_DECIDES, sum ? sum : dlg_any_value(a)};
  return guard;
}

/* `less + by <= more` */
static const ir_guard *assume_order(ir_algebra *a, const ir_guard *outer, const ir_sum *less,
                                    int by, const ir_sum *more) {
  return dlg_guarded(a, outer, IR_IS_NATURAL,
                     dlg_sum_plus(a->c, dlg_sum_add(a->c, more, -1, less), -by));
}

static const ir_guard *assume(ir_algebra *a, const ir_guard *outer, const ir_sum *condition,
                              bool holds, size_t depth) {
  const ir_symbol *test = dlg_sum_symbol(condition);
  if (!test || test->kind != IR_OPERATED || test->op < IR_LESS || depth == DEEPEST_CONDITION) {
    if (!holds) return dlg_guarded(a, outer, IR_IS_ZERO, condition);
    if (!dlg_sum_is_natural(condition)) return dlg_guarded(a, outer, IR_DECIDES, condition);
    return dlg_guarded(a, outer, IR_IS_NATURAL, dlg_sum_plus(a->c, condition, -1));
  }
  const ir_sum *left = test->left, *right = test->right;
  if (ir_is_equality(test->op)) {
    const ir_sum *difference = dlg_operator_value(a, IR_SUBTRACT, left, right);
    return assume(a, outer, difference, holds == (test->op == IR_UNEQUAL), depth + 1);
  }
  if (test->op == (holds ? IR_AND : IR_OR))
    return assume(a, assume(a, outer, left, holds, depth + 1), right, holds, depth + 1);
  if (test->op >= IR_AND) return dlg_guarded(a, outer, IR_DECIDES, condition);
  bool is_strict = holds == (test->op == IR_LESS || test->op == IR_GREATER);
  bool rises = holds == (test->op == IR_LESS || test->op == IR_AT_MOST);
  return assume_order(a, outer, rises ? left : right, is_strict, rises ? right : left);
}

const ir_guard *dlg_assume(ir_algebra *a, const ir_guard *outer, const ir_sum *condition,
                           bool holds) {
  return assume(a, outer, condition, holds, 0);
}
