/* DLGPU_F16 and DLGPU_BF16 on the CPU, in plain C. */
#ifndef DLG_SMALL_FLOATS_H
#define DLG_SMALL_FLOATS_H

#include <dlgpu/array.h>

static inline bool dlg_is_small_float(dlgpu_type type) {
  return type == DLGPU_F16 || type == DLGPU_BF16;
}

/* A half's bits, moved to their places in a float, lack only the larger bias of its exponent. */
static inline float dlg_widen(uint16_t small, bool is_bfloat) {
  uint32_t sign = (small & 0x8000U) << 16, rest = small & 0x7fffU;
  uint32_t bits = is_bfloat ? (uint32_t)small << 16
                            : sign | ((rest << 13) + (rest >= 0x7c00 ? 0x70000000U : 0x38000000U));
  float value;
  memcpy(&value, &bits, sizeof value);
  if (is_bfloat || rest >= 0x400) return value;
  return (float)rest * (sign ? -0x1p-24F : 0x1p-24F);
}

/* Rounds to the nearest, and a tie to the even one. */
static inline uint16_t dlg_narrow(double value, bool is_bfloat) {
  const int fraction_bits = is_bfloat ? 7 : 10, bias = is_bfloat ? 127 : 15;
  const uint64_t leading_one = (uint64_t)1 << 52, infinity = is_bfloat ? 0x7f80 : 0x7c00;
  if (value != value) return 0x7fff;
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + bias;
  int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
  uint64_t sign = bits >> 48 & 0x8000, digits = leading_one | (bits & (leading_one - 1));
  if (dropped > 53) return (uint16_t)sign;
  digits = (digits + ((uint64_t)1 << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
  /* The leading one, and a carry out of the fraction, each add one to the exponent. */
  uint64_t rest = digits + (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << fraction_bits);
  return (uint16_t)(sign | (rest < infinity ? rest : infinity));
}

#endif
