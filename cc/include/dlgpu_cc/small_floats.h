/* Floats of 16 and 8 bits on the host, where programs mostly convert them. */
#ifndef DLGPU_CC_SMALL_FLOATS_H
#define DLGPU_CC_SMALL_FLOATS_H

#include <cmath>
#include <cuda_runtime.h>
#include <type_traits>

namespace dlgpu_cc {

/* Without infinities, only the pattern of all ones is not a number. */
template <int Exponent, int Fraction, bool HasInfinity = true> struct float_format {
  enum : int {
    SIGN = 1 << (Exponent + Fraction),
    ONE_STEP = 1 << Fraction,
    LEAST_EXPONENT = 2 - (1 << (Exponent - 1)),
    NOT_A_NUMBER = SIGN - 1,
    TOO_LARGE = HasInfinity ? SIGN - ONE_STEP : NOT_A_NUMBER
  };

  /* To the nearest, and of two to the even one. */
  static int encode(double value, bool saturates = false) {
    if (std::isnan(value)) return NOT_A_NUMBER;
    double size = std::fmin(std::fabs(value), 1e300);
    int exponent = size < std::ldexp(1.0, LEAST_EXPONENT) ? int(LEAST_EXPONENT) : std::ilogb(size);
    double steps = std::ldexp(size, Fraction - exponent);
    int bits = (exponent - LEAST_EXPONENT) * ONE_STEP + int(steps - std::remainder(steps, 1.0));
    if (bits >= TOO_LARGE) bits = TOO_LARGE - saturates;
    return bits | (std::signbit(value) && bits != NOT_A_NUMBER ? SIGN : 0);
  }

  static float decode(int bits) {
    int size = bits % SIGN, exponent = size < ONE_STEP ? 0 : size / ONE_STEP - 1;
    float value = size < TOO_LARGE                   ? std::ldexp(float(size - exponent * ONE_STEP),
                                                                  exponent + LEAST_EXPONENT - Fraction)
                  : size == TOO_LARGE && HasInfinity ? INFINITY
                                                     : NAN;
    return bits & SIGN ? -value : value;
  }
};

template <class T> using if_number = typename std::enable_if<std::is_arithmetic<T>::value>::type;
template <class T> using if_small_float = typename T::small_float;

/* clang-format off */
#define DLGPU_CC_OPERATOR(op)                                                                    \
  template <class T> dlgpu_cc::if_small_float<T> operator op(T a, T b) {                         \
    return double(float(a)) op float(b);                                                         \
  }                                                                                              \
  template <class T, class U> dlgpu_cc::if_small_float<T> &operator op##=(T &a, U b) {           \
    return a = a op T(b);                                                                        \
  }

#define DLGPU_CC_ARITHMETIC(T, T2, op, name, name_for_pairs)                                     \
  inline T name(T a, T b) { return a op b; }                                                     \
  inline T2 name_for_pairs(T2 a, T2 b) { return {a.x op b.x, a.y op b.y}; }                      \
  template <class = void> T2 operator op(T2 a, T2 b) { return name_for_pairs(a, b); }

/* `T` and its pair `T2`, whose conversions are named by `word`. */
#define DLGPU_CC_SMALL_FLOAT(T, T2, word, exponent, fraction)                                    \
  struct T##_raw { unsigned short x; };                                                          \
  struct T {                                                                                     \
    typedef T small_float;                                                                       \
    typedef dlgpu_cc::float_format<exponent, fraction> format;                                   \
    unsigned short bits;                                                                         \
    T() = default;                                                                               \
    T(T##_raw raw) : bits(raw.x) {}                                                              \
    template <class N, class = dlgpu_cc::if_number<N>>                                           \
    T(N value) : bits((unsigned short)format::encode(double(value))) {}                          \
    operator float() const { return format::decode(bits); }                                      \
    operator T##_raw() const { return {bits}; }                                                  \
    T operator-() const { return -float(*this); }                                                \
  };                                                                                             \
  struct alignas(4) T2 {                                                                         \
    T x, y;                                                                                      \
    T2() = default;                                                                              \
    T2(T low, T high) : x(low), y(high) {}                                                       \
  };                                                                                             \
  inline T __float2##word(float value) { return value; }                                         \
  inline T __float2##word##_rn(float value) { return value; }                                    \
  inline T __double2##word(double value) { return value; }                                       \
  inline T __int2##word##_rn(int value) { return value; }                                        \
  inline float __##word##2float(T value) { return value; }                                       \
  inline T __ushort_as_##word(unsigned short bits) { return T##_raw{bits}; }                     \
  inline unsigned short __##word##_as_ushort(T value) { return value.bits; }                     \
  inline T2 make_##word##2(T low, T high) { return {low, high}; }                                \
  inline T2 __halves2##word##2(T low, T high) { return {low, high}; }                            \
  inline T2 __floats2##word##2_rn(float low, float high) { return {low, high}; }                 \
  inline T2 __float2##word##2_rn(float value) { return {value, value}; }                         \
  inline T2 __float22##word##2_rn(float2 pair) { return {pair.x, pair.y}; }                      \
  inline float2 __##word##22float2(T2 pair) { return {pair.x, pair.y}; }                         \
  inline float __low2float(T2 pair) { return pair.x; }                                           \
  inline float __high2float(T2 pair) { return pair.y; }                                          \
  inline T __low2##word(T2 pair) { return pair.x; }                                              \
  inline T __high2##word(T2 pair) { return pair.y; }                                             \
  inline T __hneg(T a) { return -a; }                                                            \
  inline T __habs(T a) { return std::fabs(float(a)); }                                           \
  inline T __hmin(T a, T b) { return std::fmin(float(a), float(b)); }                            \
  inline T __hmax(T a, T b) { return std::fmax(float(a), float(b)); }                            \
  DLGPU_CC_ARITHMETIC(T, T2, +, __hadd, __hadd2)                                                 \
  DLGPU_CC_ARITHMETIC(T, T2, -, __hsub, __hsub2)                                                 \
  DLGPU_CC_ARITHMETIC(T, T2, *, __hmul, __hmul2)                                                 \
  DLGPU_CC_ARITHMETIC(T, T2, /, __hdiv, __h2div)
/* clang-format on */

} // namespace dlgpu_cc

DLGPU_CC_OPERATOR(+)
DLGPU_CC_OPERATOR(-)
DLGPU_CC_OPERATOR(*)
DLGPU_CC_OPERATOR(/)

#endif
