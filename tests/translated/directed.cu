// Arithmetic with directed rounding. The sums are those of a CPU in each rounding mode.
#include "checks.cu"

// The bits of a number with `FRACTION` bits of fraction. Often it has few digits or nearly all, and
// its exponent is at an end of the range or in the middle.
template <int WIDTH, int FRACTION> __device__ unsigned long long operand(unsigned seed) {
  unsigned long long how = mixed(seed), digits = (unsigned long long)mixed(how) << 32 | mixed(how + 1);
  unsigned long long most = (1 << (WIDTH - FRACTION - 1)) - 1, near = (how >> 8) % (how & 64 ? 2 : 70);
  if (how & 1) digits <<= how >> 16 & 63;
  if (how % 16 == 3) digits = ~digits;
  unsigned long long exponents[] = {near, most - near, most / 2 + near, most / 2 - near, most / 2, how >> 20 & most, most / 4, 0};
  return how >> 7 << (WIDTH - 1) | exponents[how >> 4 & 3 | how >> 29 & 4] << FRACTION | (digits & ((1ull << FRACTION) - 1));
}

#define MODES(name, ...) name##_rz(__VA_ARGS__), name##_ru(__VA_ARGS__), name##_rd(__VA_ARGS__)

KERNEL(floats) {
  float a = __uint_as_float(operand<32, 23>(3 * THREAD)), b = __uint_as_float(operand<32, 23>(3 * THREAD + 1)),
        c = __uint_as_float(operand<32, 23>(3 * THREAD + 2));
  SUM(0x9edc7eb7, MODES(__fadd, a, b), MODES(__fsub, a, b), MODES(__fsub, a, a));
  SUM(0x481b37af, MODES(__fmul, a, b));
  SUM(0x3c27d4f9, MODES(__fmaf, a, b, c), MODES(__fmaf_ieee, a, b, -__fmul_ru(a, b)));
  SUM(0xc1d41774, MODES(__fdiv, a, b), MODES(__frcp, a));
  SUM(0x01d46a9d, MODES(__fsqrt, a));
}

KERNEL(doubles) {
  double a = __longlong_as_double(operand<64, 52>(3 * THREAD)), b = __longlong_as_double(operand<64, 52>(3 * THREAD + 1)),
         c = __longlong_as_double(operand<64, 52>(3 * THREAD + 2));
  SUM(0x7ee9d75e, MODES(__dadd, a, b), MODES(__dsub, a, b), MODES(__dsub, a, a));
  SUM(0xc4776638, MODES(__dmul, a, b));
  SUM(0xf5629b88, MODES(__fma, a, b, c), MODES(__fma, a, b, -__dmul_ru(a, b)));
  SUM(0x5827b791, MODES(__ddiv, a, b), MODES(__drcp, a));
  SUM(0xb0e01aca, MODES(__dsqrt, a));
}
