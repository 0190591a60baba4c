/* The tree's operators and conversions, worked out on the host. */
#include "lang/parse/parse.h"

#include <float.h>
#include <math.h>

double dlg_parse_as_real(uint64_t value) {
  double real;
  memcpy(&real, &value, sizeof real);
  return real;
}

uint64_t dlg_parse_from_real(double real) {
  uint64_t value;
  memcpy(&value, &real, sizeof value);
  return value;
}

static uint64_t rounded_to(const ir_type *type, double real) {
  return dlg_parse_from_real(type->kind == IR_FLOAT ? (float)real : real);
}

static bool compare(ir_operator op, bool is_less, bool is_greater) {
  switch (op) {
  case IR_LESS: return is_less;
  case IR_GREATER: return is_greater;
  case IR_AT_MOST: return !is_greater;
  case IR_AT_LEAST: return !is_less;
  default: return (is_less || is_greater) == (op == IR_UNEQUAL);
  }
}

/* C leaves a division by zero to the host, which may trap. */
static double quotient(double a, double b) {
  if (b != 0) return a / b;
  if (a == 0) return NAN;
  return (a < 0) == !__builtin_signbit(b) ? -INFINITY : INFINITY;
}

static bool apply_to_reals(ir_operator op, const ir_type *type, double a, double b, uint64_t *out) {
  /* The host's NaN need not be the device's. */
  bool is_number = op >= IR_PLUS || (!__builtin_isnan(a) && !__builtin_isnan(b));
  if (!is_number) return false;
  switch (op) {
  case IR_ADD: *out = rounded_to(type, a + b); break;
  case IR_SUBTRACT: *out = rounded_to(type, a - b); break;
  case IR_MULTIPLY: *out = rounded_to(type, a * b); break;
  case IR_DIVIDE: *out = rounded_to(type, quotient(a, b)); break;
  case IR_PLUS: *out = rounded_to(type, a); break;
  case IR_NEGATE: *out = rounded_to(type, -a); break;
  default: *out = compare(op, a < b, b < a); return true;
  }
  return op >= IR_PLUS || !__builtin_isnan(dlg_parse_as_real(*out)) || (a == 0 && b == 0);
}

static uint64_t shift(ir_operator op, const ir_type *type, uint64_t a, uint64_t count) {
  uint64_t fill = op == IR_SHIFT_RIGHT && dlg_ir_is_signed(type) && (int64_t)a < 0 ? UINT64_MAX : 0;
  if (count >= 8 * dlg_ir_size(type)) return fill;
  return op == IR_SHIFT_LEFT ? a << count : ((a ^ fill) >> count) ^ fill;
}

/* `b` is not zero. */
static uint64_t divide(ir_operator op, bool is_signed, uint64_t a, uint64_t b) {
  if (!is_signed) return op == IR_DIVIDE ? a / b : a % b;
  if (b == UINT64_MAX) return op == IR_DIVIDE ? 0 - a : 0;
  return (uint64_t)(op == IR_DIVIDE ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b);
}

bool dlg_parse_apply(ir_operator op, const ir_type *type, uint64_t a, uint64_t b, uint64_t *out) {
  if (dlg_ir_is_floating(type))
    return apply_to_reals(op, type, dlg_parse_as_real(a), dlg_parse_as_real(b), out);
  bool is_signed = dlg_ir_is_signed(type);
  uint64_t bias = (uint64_t)is_signed << 63;
  switch (op) {
  case IR_ADD: *out = a + b; break;
  case IR_SUBTRACT: *out = a - b; break;
  case IR_MULTIPLY: *out = a * b; break;
  case IR_DIVIDE:
  case IR_REMAINDER: *out = b ? divide(op, is_signed, a, b) : 0; return b;
  case IR_BIT_AND: *out = a & b; break;
  case IR_BIT_OR: *out = a | b; break;
  case IR_BIT_XOR: *out = a ^ b; break;
  case IR_SHIFT_LEFT:
  case IR_SHIFT_RIGHT: *out = shift(op, type, a, b); break;
  case IR_PLUS: *out = a; break;
  case IR_NEGATE: *out = 0 - a; break;
  case IR_NOT: *out = !a; break;
  case IR_COMPLEMENT: *out = ~a; break;
  default: *out = compare(op, (a ^ bias) < (b ^ bias), (b ^ bias) < (a ^ bias));
  }
  return true;
}

/* Devices differ on a number that the type does not hold, so that is no constant. */
static bool to_integer(const ir_type *to, double real, uint64_t *out) {
  bool is_signed = dlg_ir_is_signed(to);
  if (!(is_signed ? real >= -0x1p63 && real < 0x1p63 : real > -1 && real < 0x1p64)) return false;
  *out = is_signed ? (uint64_t)(int64_t)real : (uint64_t)real;
  return dlg_ir_wrapped(to, *out) == *out;
}

bool dlg_parse_convert(const ir_type *from, const ir_type *to, uint64_t value, uint64_t *out) {
  if (dlg_ir_is_floating(from)) {
    if (!dlg_ir_is_floating(to)) return to_integer(to, dlg_parse_as_real(value), out);
    *out = rounded_to(to, dlg_parse_as_real(value));
  } else if (to->kind == IR_FLOAT) {
    *out = dlg_parse_from_real(dlg_ir_is_signed(from) ? (float)(int64_t)value : (float)value);
  } else if (to->kind == IR_DOUBLE) {
    *out = dlg_parse_from_real(dlg_ir_is_signed(from) ? (double)(int64_t)value : (double)value);
  } else {
    *out = dlg_ir_wrapped(to, value);
  }
  return true;
}

/* Of a positive, normal number. It goes a bit at a time, since the library does not link libm. No
 * root lies halfway between two doubles. */
static uint64_t square_root(uint64_t bits) {
  const uint64_t one = (uint64_t)1 << (DBL_MANT_DIG - 1);
  uint64_t exponent = bits / one + DBL_MAX_EXP - 1;
  uint64_t rest = (bits % one + one) << (exponent % 2 + 1);
  uint64_t root = 0;
  for (uint64_t bit = 2 * one; bit; bit /= 2, rest *= 2) {
    if (rest < 2 * root + bit) continue;
    rest -= 2 * root + bit;
    root += bit;
  }
  return (exponent / 2 - 1) * one + (root + 1) / 2;
}

/* A double is held as its own bits already. */
static uint64_t same_bits(const ir_type *from, const ir_type *to, uint64_t value) {
  union {
    float real;
    uint32_t bits;
  } word = {.bits = (uint32_t)value};
  if (from->kind == IR_FLOAT) word.real = (float)dlg_parse_as_real(value);
  if (to->kind == IR_FLOAT) return dlg_parse_from_real(word.real);
  return from->kind == IR_FLOAT ? word.bits : value;
}

bool dlg_parse_apply_built_in(const ir_node *call, uint64_t argument, uint64_t *out) {
  const ir_type *from = call->built_in.args.items[0]->type;
  double real = dlg_parse_as_real(argument);
  if (ir_is_built_in(call, IR_FN_BITS)) {
    *out = same_bits(from, call->type, argument);
    return from->kind != IR_FLOAT || real == real;
  }
  if (!ir_is_built_in(call, IR_FN_SQRT) || from->kind != IR_DOUBLE) return false;
  if (!(real >= DBL_MIN && real <= DBL_MAX)) return false;
  *out = square_root(argument);
  return true;
}
