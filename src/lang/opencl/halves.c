/* Half precision. A half is a struct of its bits, and is worked out in float, which rounds its
 * + - * / and sqrt the same.
 *
 *     h = a * b + 1;       h = narrow(widen(narrow(widen(a) * widen(b))) + 1.0f); */
#include "lang/opencl/parser.h"

#include <math.h>

enum { SIGN = 0x8000, INFINITE = 0x7c00, NOT_A_NUMBER = 0x7e00, STEPS = 1024 };

const ir_type *dlg_cl_half(ir_compiler *c) {
  if (c->opencl->half) return c->opencl->half;
  ir_record *record = dlg_ir_new_record(c, IR_RECORD, c->here.at, "half");
  record->is_half = record->is_complete = true;
  dlg_ir_add_field(c, record, record->at, "bits", dlg_ir_basic(c, IR_USHORT));
  dlg_ir_lay_out(c, record);
  return c->opencl->half = record->type;
}

/* ---- Constants ---- */

static uint64_t bits_of(double value) {
  if (value != value) return NOT_A_NUMBER;
  if (dlg_parse_from_real(value) >> 63) return SIGN | bits_of(-value);
  if (value >= 65520) return INFINITE;
  uint64_t bits = 0;
  for (value *= 0x1p24; value >= 2 * STEPS; bits += STEPS)
    value /= 2;
  uint64_t whole = (uint64_t)value;
  double rest = value - (double)whole;
  return bits + whole + (rest > 0.5 || (rest == 0.5 && whole % 2));
}

static double value_of(uint64_t bits) {
  if (bits & SIGN) return -value_of(bits - SIGN);
  if (bits >= INFINITE) return bits == INFINITE ? INFINITY : NAN;
  uint64_t steps = bits < STEPS ? bits : (STEPS + bits % STEPS) << (bits / STEPS - 1);
  return (double)steps * 0x1p-24;
}

/* They are no macros, so that a program without the extension may have its own of these names. */
ir_node *dlg_cl_half_constant(ir_compiler *c, const dlg_token *name) {
  static const struct {
    const char *name;
    int value;
  } COUNTS[] = {{"HALF_DIG", 3},      {"HALF_MANT_DIG", 11},   {"HALF_MAX_10_EXP", 4},
                {"HALF_MAX_EXP", 16}, {"HALF_MIN_10_EXP", -4}, {"HALF_MIN_EXP", -13},
                {"HALF_RADIX", 2}};
  static const struct {
    const char *name;
    double value;
  } HALVES[] = {{"HALF_MAX", 65504},       {"HALF_MIN", 0x1p-14},
                {"HALF_EPSILON", 0x1p-10}, {"M_E_H", M_E},
                {"M_LOG2E_H", M_LOG2E},    {"M_LOG10E_H", M_LOG10E},
                {"M_LN2_H", M_LN2},        {"M_LN10_H", M_LN10},
                {"M_PI_H", M_PI},          {"M_PI_2_H", M_PI_2},
                {"M_PI_4_H", M_PI_4},      {"M_1_PI_H", M_1_PI},
                {"M_2_PI_H", M_2_PI},      {"M_2_SQRTPI_H", M_2_SQRTPI},
                {"M_SQRT2_H", M_SQRT2},    {"M_SQRT1_2_H", M_SQRT1_2}};
  for (size_t i = 0; i < DLG_COUNT(COUNTS); i++)
    if (dlg_is(name, COUNTS[i].name))
      return dlg_ir_number(c, name, IR_INT, (uint64_t)COUNTS[i].value);
  for (size_t i = 0; i < DLG_COUNT(HALVES); i++)
    if (dlg_is(name, HALVES[i].name))
      return dlg_cl_to_half(c, dlg_ir_real(c, name, dlg_ir_basic(c, IR_DOUBLE), HALVES[i].value),
                            CL_TO_EVEN);
  return NULL;
}

/* ---- Conversions ---- */

static ir_node *make_wide(ir_compiler *c, const cl_recipe *recipe, ir_nodes lanes) {
  const ir_type *real = dlg_ir_basic(c, IR_FLOAT);
  ir_node *half = lanes.items[0], *known = dlg_parse_known_value(c, half);
  if (known) half = known;
  if (half->kind == IR_AGGREGATE && dlg_ir_is_literal(c, half))
    return dlg_ir_real(c, recipe->at, real,
                       value_of(half->elements.count ? half->elements.items[0]->integer : 0));
  ir_node *bits = dlg_ir_member(c, half, half->type->record->fields.items[0]);
  return dlg_ir_built_in(c, recipe->at, IR_FN_FROM_HALF, real, IR_NODES(bits));
}

ir_node *dlg_cl_widened(ir_compiler *c, ir_node *value) {
  static const char NAME[] = "widen";
  if (!cl_is_half(value->type)) return value;
  return dlg_cl_lanewise(c, &(cl_recipe){value->at, NAME, NULL, make_wide, NULL}, IR_NODES(value));
}

/* An integer that a float cannot hold is too large for a half either way. */
ir_node *dlg_cl_to_half(ir_compiler *c, ir_node *scalar, cl_rounding rounding) {
  const ir_type *bits = dlg_ir_basic(c, IR_USHORT);
  rounding %= CL_AS_USUAL;
  if (!dlg_ir_is_floating(scalar->type))
    scalar = dlg_cl_convert(c, scalar, dlg_ir_basic(c, IR_FLOAT));
  double known;
  bool is_known = rounding == CL_TO_EVEN &&
                  (scalar->kind == IR_REAL || c->opencl->is_in_constant) &&
                  dlg_parse_constant_real(c, scalar, &known);
  return dlg_ir_append(
      c, dlg_ir_zero(c, scalar->at, dlg_cl_half(c)),
      is_known ? dlg_ir_integer(c, scalar->at, bits, bits_of(known))
               : dlg_ir_built_in(c, scalar->at, IR_FN_HALF_RTE + rounding, bits, IR_NODES(scalar)));
}

static ir_node *make_narrow(ir_compiler *c, const cl_recipe *recipe, ir_nodes lanes) {
  (void)recipe;
  return dlg_ir_is_floating(lanes.items[0]->type)
             ? dlg_cl_to_half(c, lanes.items[0], CL_TO_EVEN)
             : dlg_ir_convert(c, lanes.items[0], dlg_ir_basic(c, IR_SHORT));
}

ir_node *dlg_cl_narrowed(ir_compiler *c, ir_node *result) {
  static const char NAME[] = "narrow";
  if (!cl_lanes(result->type) && !dlg_ir_is_floating(result->type)) return result;
  return dlg_cl_lanewise(c, &(cl_recipe){result->at, NAME, NULL, make_narrow, NULL},
                         IR_NODES(result));
}

const ir_type *dlg_cl_common(ir_compiler *c, const ir_type *a, const ir_type *b) {
  if (!cl_is_half(a) && !cl_is_half(b)) return dlg_ir_common(c, a, b);
  return (dlg_ir_is_floating(a) ? a : dlg_ir_is_floating(b) ? b : dlg_cl_half(c))->bare;
}

/* ---- Operators ---- */

static void check_operator(ir_compiler *c, const dlg_token *at, ir_operator op,
                           const ir_node *first, const ir_node *second) {
  if (!dlg_ir_suits(op, dlg_ir_basic(c, IR_FLOAT)))
    dlg_parse_bad_operands(c, IR_MISTAKE, at, dlg_ir_operators[op].spelling, first, second);
}

/* A sign is changed in the bits, which keeps those of a NaN. */
ir_node *dlg_cl_half_unary(ir_compiler *c, const dlg_token *token, ir_node *operand) {
  ir_operator op = dlg_ir_unary_operator(token->symbol->text);
  check_operator(c, token, op, operand, NULL);
  if (op == IR_NOT || c->opencl->is_in_constant)
    return dlg_cl_narrowed(c, dlg_cl_unary(c, token, dlg_cl_widened(c, operand)));
  const ir_type *bits = dlg_cl_vector(c, dlg_ir_basic(c, IR_USHORT), cl_lanes(operand->type));
  ir_node *sign = dlg_ir_number(c, token, IR_USHORT, op == IR_NEGATE ? SIGN : 0);
  ir_node *flipped = dlg_cl_binary(c, token, IR_BIT_XOR, dlg_cl_same_bits(c, operand, bits), sign);
  return dlg_cl_same_bits(c, dlg_cl_convert(c, flipped, bits), operand->type->bare);
}

ir_node *dlg_cl_half_binary(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *left,
                            ir_node *right) {
  check_operator(c, at, op, left, right);
  const ir_type *type = cl_lanes(left->type)    ? left->type
                        : cl_lanes(right->type) ? right->type
                                                : dlg_cl_common(c, left->type, right->type);
  left = dlg_cl_widened(c, dlg_cl_convert(c, left, type));
  right = dlg_cl_widened(c, dlg_cl_convert(c, right, type));
  ir_node *result = dlg_cl_binary(c, at, op, left, right);
  return cl_is_half(type) ? dlg_cl_narrowed(c, result) : result;
}
