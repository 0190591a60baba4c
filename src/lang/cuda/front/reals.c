/* Doubles that end as floats. Where a float gives the very same result it takes their place, so
 * that `(float)(2 * M_PI)` and `x < 0.1` run on a device that has no doubles. */
#include "lang/cuda/front/front.h"

#include <float.h>
#include <stdlib.h>

/* strtod reads the caller's locale, but only for the point; so that goes into the exponent. */
static double parse(cu_compiler *c, const char *text, bool is_float) {
  bool is_hex = dlg_lower(text[1]) == 'x';
  size_t whole = strcspn(text, is_hex ? ".pP" : ".eE");
  const char *fraction = text + whole + (text[whole] == '.');
  size_t places = strcspn(fraction, is_hex ? "pP" : "eE");
  long long exponent = fraction[places] ? strtoll(fraction + places + 1, NULL, 10) : 0;
  if (llabs(exponent / 2) > INT32_MAX) exponent = exponent < 0 ? INT32_MIN : INT32_MAX;
  exponent -= (long long)places * (is_hex ? 4 : 1);
  const char *plain = dlg_cu_format(c, "%.*s%.*s%c%lld", (int)whole, text, (int)places, fraction,
                                    is_hex ? 'p' : 'e', exponent);
  return is_float ? strtof(plain, NULL) : strtod(plain, NULL);
}

double dlg_cu_real_value(cu_compiler *c, const cu_node *literal) {
  return parse(c, literal->text, literal->type->kind == CU_FLOAT);
}

static uint32_t bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

float dlg_cu_float_of(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* A bit at a time, since the library does not link libm. No root lies halfway between doubles. */
double dlg_cu_square_root(double value) {
  const uint64_t one = (uint64_t)1 << (DBL_MANT_DIG - 1);
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  uint64_t exponent = bits / one + DBL_MAX_EXP - 1;
  uint64_t rest = (bits % one + one) << (exponent % 2 + 1);
  uint64_t root = 0;
  for (uint64_t bit = 2 * one; bit; bit /= 2, rest *= 2) {
    if (rest < 2 * root + bit) continue;
    rest -= 2 * root + bit;
    root += bit;
  }
  bits = (exponent / 2 - 1) * one + (root + 1) / 2;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* The fewest digits that give it back. */
static const char *spell(cu_compiler *c, float magnitude) {
  const char *text = NULL;
  for (int places = 1; !text || (places < FLT_DECIMAL_DIG && parse(c, text, true) != magnitude);
       places++) {
    const char *local = dlg_cu_format(c, "%.*e", places, (double)magnitude);
    const char *exponent = strrchr(local, 'e');
    text = dlg_cu_format(c, "%c.%.*s%s", local[0], places, exponent - places,
                         strcmp(exponent, "e+00") == 0 ? "" : exponent);
  }
  return text;
}

/* `source` is what it was worked out from. A literal keeps its digits if they give the same. */
static cu_node *constant(cu_compiler *c, const cu_node *source, float value) {
  const dlg_token *at = source->at;
  const cu_type *type = dlg_cu_basic(c, CU_FLOAT);
  uint32_t bits = bits_of(value);
  float magnitude = dlg_cu_float_of(bits & INT32_MAX);
  if (!(magnitude <= FLT_MAX)) {
    cu_node *pattern = dlg_cu_integer(c, at, dlg_cu_basic(c, CU_UINT), bits);
    return dlg_cu_call_library(c, CU_FLOAT_FROM_BITS,
                               dlg_cu_make(c, CU_BRACES, at, NULL, pattern, NULL));
  }
  cu_node *node = dlg_cu_make(c, CU_REAL, at, type, NULL, NULL);
  if (source->kind == CU_UNARY) source = source->kids[0];
  bool keeps_digits = source->kind == CU_REAL && parse(c, source->text, true) == magnitude;
  node->text = keeps_digits ? source->text : spell(c, magnitude);
  return bits > INT32_MAX ? dlg_cu_operation(c, CU_UNARY, "-", type, node, NULL) : node;
}

/* False if it must be exact and is not. */
static bool round_to_float(double value, cu_rounding rounding, float *out) {
  *out = (float)value;
  if (*out == value || value != value || rounding == CU_TO_NEAREST) return true;
  uint32_t bits = bits_of(*out);
  bool is_above = *out > value;
  bool moves = rounding == CU_TO_ODD ? !(bits & 1) : is_above == (rounding == CU_DOWNWARD);
  if (moves) *out = dlg_cu_float_of(is_above == (value > 0) ? bits - 1 : bits + 1);
  return rounding != CU_EXACTLY;
}

static bool is_exact_in_float(const cu_type *type) {
  return type->kind == CU_FLOAT || (dlg_cu_is_integer(type) && dlg_cu_size(type) < 4);
}

static cu_node *narrowed_choice(cu_compiler *c, const cu_node *node, cu_rounding rounding) {
  cu_node *yes = dlg_cu_narrowed(c, node->kids[1], rounding);
  cu_node *no = yes ? dlg_cu_narrowed(c, node->kids[2], rounding) : NULL;
  if (!no) return NULL;
  return dlg_cu_add(c, dlg_cu_make(c, CU_CHOICE, node->at, yes->type, node->kids[0], yes), no);
}

/* A double has so many more digits that one operation on floats rounds alike through it. These
 * functions are not fused with their neighbours, and are slower than the device's doubles. */
static cu_node *narrowed_operation(cu_compiler *c, const cu_node *node) {
  static const char *const functions[][2] = {
      {"+", "__fadd_rn"}, {"-", "__fsub_rn"}, {"*", "__fmul_rn"}};
  for (size_t i = 0; i < DLG_COUNT(functions); i++) {
    if (!dlg_cu_is_op(node, CU_BINARY, functions[i][0])) continue;
    cu_node *left = dlg_cu_narrowed(c, node->kids[0], CU_EXACTLY);
    cu_node *right = left ? dlg_cu_narrowed(c, node->kids[1], CU_EXACTLY) : NULL;
    if (right)
      return dlg_cu_call_library(c, functions[i][1],
                                 dlg_cu_make(c, CU_BRACES, node->at, NULL, left, right));
  }
  return NULL;
}

cu_node *dlg_cu_narrowed(cu_compiler *c, cu_node *node, cu_rounding rounding) {
  double value;
  float rounded;
  if (dlg_cu_constant_real(c, node, &value))
    return round_to_float(value, rounding, &rounded) ? constant(c, node, rounded) : NULL;
  if (node->kind == CU_CAST && is_exact_in_float(node->kids[0]->type)) {
    const cu_type *type = dlg_cu_basic(c, CU_FLOAT);
    return dlg_cu_make(c, CU_CAST, node->at, type, node->kids[0], NULL);
  }
  if (node->kind == CU_CHOICE) return narrowed_choice(c, node, rounding);
  return c->lacks_doubles && rounding == CU_TO_NEAREST ? narrowed_operation(c, node) : NULL;
}

/* For a float x, `x < k` is `x < k rounded up`, and `x <= k` is `x <= k rounded down`. */
void dlg_cu_narrow_comparison(cu_compiler *c, const char *op, cu_node **left, cu_node **right) {
  bool is_upward = dlg_is_listed(op, "< >=");
  bool is_ordering = dlg_is_one_of(*op, "<>");
  cu_node *first = dlg_cu_narrowed(c, *left, CU_EXACTLY);
  cu_node *second = dlg_cu_narrowed(c, *right, CU_EXACTLY);
  if (is_ordering && first && !second)
    second = dlg_cu_narrowed(c, *right, is_upward ? CU_UPWARD : CU_DOWNWARD);
  else if (is_ordering && second && !first)
    first = dlg_cu_narrowed(c, *left, is_upward ? CU_DOWNWARD : CU_UPWARD);
  if (!first || !second) return;
  *left = first;
  *right = second;
}
