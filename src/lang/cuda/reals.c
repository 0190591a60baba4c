/* Doubles that end as floats. Where a float gives the very same result it takes their place, so
 * that `(float)(2 * M_PI)` and `x < 0.1` run on a device that has no doubles. */
#include "lang/cuda/parser.h"

#include <float.h>

typedef union float_bits {
  float real;
  uint32_t bits;
} float_bits;

/* The fewest digits that give it back. */
static const char *spell(ir_compiler *c, float magnitude) {
  for (int places = 1;; places++) {
    const char *local = dlg_ir_format(c, "%.*e", places, (double)magnitude);
    const char *exponent = strrchr(local, 'e');
    const char *text = dlg_ir_format(c, "%c.%.*s%s", local[0], places, exponent - places,
                                     strcmp(exponent, "e+00") == 0 ? "" : exponent);
    if (places + 1 == FLT_DECIMAL_DIG || dlg_parse_real(c, text, IR_FLOAT) == magnitude)
      return text;
  }
}

/* `source` is what it was worked out from. A literal keeps its digits if they give the same. */
static ir_node *constant(ir_compiler *c, const ir_node *source, float_bits value) {
  const dlg_token *at = source->at;
  const ir_type *type = dlg_ir_basic(c, IR_FLOAT);
  float magnitude = (float_bits){.bits = value.bits & INT32_MAX}.real;
  if (!(magnitude <= FLT_MAX))
    return dlg_ir_built_in(c, at, IR_FN_BITS, type,
                           IR_NODES(dlg_ir_number(c, at, IR_UINT, value.bits)));
  ir_node *node = dlg_ir_real(c, at, type, magnitude);
  if (source->kind == IR_UNARY) source = source->unary.operand;
  const char *digits = source->kind == IR_REAL ? source->real.digits : NULL;
  bool keeps_digits = digits && dlg_parse_real(c, digits, IR_FLOAT) == magnitude;
  node->real.digits = keeps_digits ? digits : spell(c, magnitude);
  return value.bits > INT32_MAX ? dlg_ir_unary(c, IR_NEGATE, node) : node;
}

/* False if it must be exact and is not. */
static bool round_to_float(double value, cu_rounding rounding, float_bits *out) {
  out->real = (float)value;
  if (out->real == value || value != value || rounding == CU_TO_NEAREST) return true;
  bool is_above = out->real > value;
  bool moves = rounding == CU_TO_ODD ? !(out->bits & 1) : is_above == (rounding == CU_DOWNWARD);
  if (moves) out->bits = is_above == (value > 0) ? out->bits - 1 : out->bits + 1;
  return rounding != CU_EXACTLY;
}

static bool is_exact_in_float(const ir_type *type) {
  return type->kind == IR_FLOAT || (dlg_ir_is_integer(type) && dlg_ir_size(type) < 4);
}

static ir_node *narrowed_choice(ir_compiler *c, const ir_node *node, cu_rounding rounding) {
  ir_node *yes = dlg_cu_narrowed(c, node->choice.yes, rounding);
  ir_node *no = yes ? dlg_cu_narrowed(c, node->choice.no, rounding) : NULL;
  return no ? dlg_ir_choice(c, yes->type, node->choice.condition, yes, no) : NULL;
}

/* A double has so many more digits that one operation on floats rounds alike through it. These
 * functions are not fused with their neighbours, and are slower than the device's doubles. */
static ir_node *narrowed_operation(ir_compiler *c, const ir_node *node) {
  const char *function = ir_is_binary(node, IR_ADD)        ? "__fadd_rn"
                         : ir_is_binary(node, IR_SUBTRACT) ? "__fsub_rn"
                         : ir_is_binary(node, IR_MULTIPLY) ? "__fmul_rn"
                                                           : NULL;
  ir_node *left = function ? dlg_cu_narrowed(c, node->binary.left, CU_EXACTLY) : NULL;
  ir_node *right = left ? dlg_cu_narrowed(c, node->binary.right, CU_EXACTLY) : NULL;
  return right ? dlg_cu_call_library(c, function, dlg_cu_arguments(c, node->at, left, right))
               : NULL;
}

ir_node *dlg_cu_narrowed(ir_compiler *c, ir_node *node, cu_rounding rounding) {
  double value;
  float_bits rounded;
  if (dlg_parse_constant_real(c, node, &value))
    return round_to_float(value, rounding, &rounded) ? constant(c, node, rounded) : NULL;
  if (node->kind == IR_CAST && is_exact_in_float(node->source->type))
    return dlg_ir_cast(c, node->source, dlg_ir_basic(c, IR_FLOAT));
  if (node->kind == IR_CHOICE) return narrowed_choice(c, node, rounding);
  return c->lacks_doubles && rounding == CU_TO_NEAREST ? narrowed_operation(c, node) : NULL;
}

/* For a float x, `x < k` is `x < k rounded up`, and `x <= k` is `x <= k rounded down`. */
void dlg_cu_narrow_comparison(ir_compiler *c, ir_operator op, ir_node **left, ir_node **right) {
  bool is_upward = op == IR_LESS || op == IR_AT_LEAST;
  ir_node *first = dlg_cu_narrowed(c, *left, CU_EXACTLY);
  ir_node *second = dlg_cu_narrowed(c, *right, CU_EXACTLY);
  if (!ir_is_equality(op) && first && !second)
    second = dlg_cu_narrowed(c, *right, is_upward ? CU_UPWARD : CU_DOWNWARD);
  else if (!ir_is_equality(op) && second && !first)
    first = dlg_cu_narrowed(c, *left, is_upward ? CU_DOWNWARD : CU_UPWARD);
  if (!first || !second) return;
  *left = first;
  *right = second;
}
