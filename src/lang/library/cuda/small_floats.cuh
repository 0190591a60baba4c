// What cuda_fp16.h and cuda_bf16.h add. A section is read after the library, and only for a program
// that names something of it; see cuda/includes.c.

//: small_floats
// Both types are stored as bits and computed in float, which rounds + - * / the same. A value that a
// float cannot hold is first rounded to an odd one, after which rounding it again does no harm.
float __odd_float(float x) { return x; }
float __odd_float(double x) {
  float near = x;
  uint bits = __float_as_uint(near);
  if (bits & 1 || !(near < x || near > x)) return near;
  return __uint_as_float(fabs(x) < fabs(near) ? bits - 1 : bits + 1);
}
float __odd_float(unsigned long long x) {
  int lost = max(40 - __clzll(x), 0);
  return (float)((x >> lost | (x >> lost << lost != x)) << lost);
}
float __odd_float(long long x) { return x < 0 ? -__odd_float(0ULL - x) : __odd_float((unsigned long long)x); }
float __odd_float(unsigned long x) { return __odd_float((unsigned long long)x); }
float __odd_float(long x) { return __odd_float((long long)x); }
float __odd_float(unsigned x) { return __odd_float((unsigned long long)x); }
float __odd_float(int x) { return __odd_float((long long)x); }
// The product of two small floats is exact. A zero has an error only where denormals are lost.
float __odd_fma(float a, float b, float c) {
  float sum = fmaf(a, b, c);
  float error = fabsf(c) > fabsf(a * b) ? fmaf(a, b, c - sum) : fmaf(a, b, -sum) + c;
  if (!(fabs(error) > 0) || sum == 0 || __float_as_int(sum) & 1) return sum;
  return __int_as_float(__float_as_int(sum) + ((error < 0) == (sum < 0) ? 1 : -1));
}

// The forms of a conversion that do not round to the nearest step on from that one.
#define __DIRECTED(T, name, From, mode, goes_outward)                                \
  T name##_##mode(From given) {                                                       \
    float x = __odd_float(given);                                                     \
    T near = x;                                                                       \
    float size = fabs((float)near);                                                   \
    near.__bits += (goes_outward) ? (size < fabs(x)) : -(size > fabs(x));             \
    return near;                                                                      \
  }
#define __ROUNDINGS(T, name, From)                                                    \
  T name##_rn(From x) { return __odd_float(x); }                                      \
  __DIRECTED(T, name, From, rz, false) __DIRECTED(T, name, From, ru, x > 0) __DIRECTED(T, name, From, rd, x < 0)
// `whole` makes an integer of the float `x`, which is one already.
#define __WHOLE(T, name, I, mode, round, whole) I name##_##mode(T given) { float x = round((float)given); return whole; }
#define __INTEGER(T, n, i, I, whole)                                                  \
  __ROUNDINGS(T, __##i##2##n, I)                                                      \
  __WHOLE(T, __##n##2##i, I, rn, rintf, whole) __WHOLE(T, __##n##2##i, I, rz, truncf, whole) \
  __WHOLE(T, __##n##2##i, I, ru, ceilf, whole) __WHOLE(T, __##n##2##i, I, rd, floorf, whole)
#define __WITHIN(low, high) min(max((int)x, low), high)
#define __WIDE(I) x != x ? (I)(1ULL << 63) : (I)x

#define __FROM(T, From, encode) T(From x) : __bits(encode(__odd_float(x))) {}
#define __TO(I, whole) explicit operator I() const { float x = *this; return whole; }
#define __TYPES(T, T2, encode, decode)                                                \
  struct alignas(2) T##_raw { ushort x; };                                            \
  struct alignas(4) T2##_raw { ushort x, y; };                                        \
  struct T {                                                                          \
    ushort __bits;                                                                    \
    T() = default;                                                                    \
    T(T##_raw raw) : __bits(raw.x) {}                                                 \
    __FROM(T, float, encode) __FROM(T, double, encode) __FROM(T, int, encode)         \
    __FROM(T, unsigned, encode) __FROM(T, long, encode) __FROM(T, unsigned long, encode) \
    __FROM(T, long long, encode) __FROM(T, unsigned long long, encode)                \
    operator T##_raw() const { return {__bits}; }                                     \
    operator float() const { return decode(__bits); }                                 \
    __TO(bool, x != 0) __TO(char, __WITHIN(-128, 127)) __TO(signed char, __WITHIN(-128, 127)) \
    __TO(unsigned char, __WITHIN(0, 255)) __TO(short, __WITHIN(-32768, 32767))        \
    __TO(unsigned short, __WITHIN(0, 65535)) __TO(int, x) __TO(unsigned, x)           \
    __TO(long, __WIDE(long)) __TO(unsigned long, __WIDE(unsigned long))               \
    __TO(long long, __WIDE(long long)) __TO(unsigned long long, __WIDE(unsigned long long)) \
  };                                                                                  \
  struct alignas(4) T2 {                                                              \
    T x, y;                                                                           \
    T2() = default;                                                                   \
    T2(T2##_raw raw) : x(T##_raw{raw.x}), y(T##_raw{raw.y}) {}                        \
    operator T2##_raw() const { return {x.__bits, y.__bits}; }                        \
    T2(T x, T y) : x(x), y(y) {}                                                      \
  };

// `n` is what the names of functions call the type.
#define __CONVERSIONS(T, T2, n)                                                       \
  T __float2##n(float x) { return x; }                                                \
  T __double2##n(double x) { return x; }                                              \
  float __##n##2float(T x) { return x; }                                              \
  __ROUNDINGS(T, __float2##n, float)                                                  \
  __INTEGER(T, n, short, short, __WITHIN(-32768, 32767))                              \
  __INTEGER(T, n, ushort, ushort, __WITHIN(0, 65535))                                 \
  __INTEGER(T, n, int, int, x) __INTEGER(T, n, uint, unsigned, x)                     \
  __INTEGER(T, n, ll, long long, __WIDE(long long))                                   \
  __INTEGER(T, n, ull, unsigned long long, __WIDE(unsigned long long))                \
  signed char __##n##2char_rz(T x) { return (signed char)x; }                         \
  unsigned char __##n##2uchar_rz(T x) { return (unsigned char)x; }                    \
  short __##n##_as_short(T x) { return x.__bits; }                                    \
  ushort __##n##_as_ushort(T x) { return x.__bits; }                                  \
  T __ushort_as_##n(ushort bits) { return T##_raw{bits}; }                            \
  T __short_as_##n(short bits) { return __ushort_as_##n(bits); }                      \
  T2 make_##n##2(T x, T y) { return {x, y}; }                                         \
  T2 __halves2##n##2(T x, T y) { return {x, y}; }                                     \
  T2 __##n##2##n##2(T x) { return {x, x}; }                                           \
  T2 __floats2##n##2_rn(float x, float y) { return {x, y}; }                          \
  T2 __float2##n##2_rn(float x) { return {x, x}; }                                    \
  T2 __float22##n##2_rn(float2 v) { return {v.x, v.y}; }                              \
  float2 __##n##22float2(T2 v) { return {v.x, v.y}; }                                 \
  float __low2float(T2 v) { return v.x; }                                             \
  float __high2float(T2 v) { return v.y; }                                            \
  T __low2##n(T2 v) { return v.x; }                                                   \
  T __high2##n(T2 v) { return v.y; }                                                  \
  T2 __low2##n##2(T2 v) { return {v.x, v.x}; }                                        \
  T2 __high2##n##2(T2 v) { return {v.y, v.y}; }                                       \
  T2 __lows2##n##2(T2 a, T2 b) { return {a.x, b.x}; }                                 \
  T2 __highs2##n##2(T2 a, T2 b) { return {a.y, b.y}; }                                \
  T2 __lowhigh2highlow(T2 v) { return {v.y, v.x}; }

// These define a function by its `value` in floats, and its kin for pairs.
#define __OF_1(T, T2, one, two, value)                                                \
  T one(T given) { float a = given; return value; }                                   \
  T2 two(T2 a) { return {one(a.x), one(a.y)}; }
#define __OF_2(T, T2, one, two, value)                                                \
  T one(T first, T second) { float a = first, b = second; return value; }             \
  T2 two(T2 a, T2 b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define __FUSED(T, T2, suffix, value)                                                 \
  T __hfma##suffix(T a, T b, T c) { float sum = __odd_fma(a, b, c); return value; }   \
  T2 __hfma2##suffix(T2 a, T2 b, T2 c) { return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)}; }
#define __OPERATOR(V, op, function)                                                   \
  V operator op(V a, V b) { return function(a, b); }                                  \
  V &operator op##=(V &a, V b) { return a = function(a, b); }
#define __UNIT(x) ((x) > 0 ? fminf(x, 1) : 0.0f)
#define __EXACT(T, T2, name, op)                                                      \
  __OF_2(T, T2, __h##name, __h##name##2, a op b)                                      \
  __OF_2(T, T2, __h##name##_rn, __h##name##2_rn, a op b)                              \
  __OF_2(T, T2, __h##name##_sat, __h##name##2_sat, __UNIT(a op b))                    \
  __OPERATOR(T, op, __h##name) __OPERATOR(T2, op, __h##name##2)
#define __STEPS(V, one)                                                               \
  V operator+(V x) { return x; }                                                      \
  V &operator++(V &x) { return x += one; }                                            \
  V &operator--(V &x) { return x -= one; }                                            \
  V operator++(V &x, int) { V before = x; ++x; return before; }                       \
  V operator--(V &x, int) { V before = x; --x; return before; }
// Of two zeros, the one with a sign is the less.
#define __LESS(a, b) (a < b || (a == b && __float_as_int(a) < __float_as_int(b)))
#define __EXTREME(T, T2, name, takes_b)                                               \
  __OF_2(T, T2, __h##name, __h##name##2, a != a || takes_b ? b : a)                   \
  __OF_2(T, T2, __h##name##_nan, __h##name##2_nan, b != b || takes_b ? b : a)
#define __MATH(T, T2, name, value) __OF_1(T, T2, h##name, h2##name, value)
#define __ARITHMETIC(T, T2)                                                           \
  __EXACT(T, T2, add, +) __EXACT(T, T2, sub, -) __EXACT(T, T2, mul, *)                \
  __OF_2(T, T2, __hdiv, __h2div, a / b) __OPERATOR(T, /, __hdiv) __OPERATOR(T2, /, __h2div) \
  __FUSED(T, T2, , sum) __FUSED(T, T2, _sat, __UNIT(sum)) __FUSED(T, T2, _relu, sum <= 0 ? 0.0f : sum) \
  __OF_1(T, T2, __hneg, __hneg2, -a) __OF_1(T, T2, __habs, __habs2, fabsf(a))         \
  T operator-(T x) { return __hneg(x); }                                              \
  T2 operator-(T2 x) { return __hneg2(x); }                                           \
  __STEPS(T, T(1.0f)) __STEPS(T2, T2(1.0f, 1.0f))                                     \
  T2 __hcmadd(T2 a, T2 b, T2 c) {                                                     \
    return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))}; \
  }                                                                                   \
  __EXTREME(T, T2, min, __LESS(b, a)) __EXTREME(T, T2, max, __LESS(a, b))             \
  __MATH(T, T2, ceil, ceilf(a)) __MATH(T, T2, floor, floorf(a)) __MATH(T, T2, rint, rintf(a)) \
  __MATH(T, T2, trunc, truncf(a)) __MATH(T, T2, sqrt, sqrtf(a)) __MATH(T, T2, rsqrt, rsqrtf(a)) \
  __MATH(T, T2, rcp, 1 / a) __MATH(T, T2, sin, sinf(a)) __MATH(T, T2, cos, cosf(a))   \
  __MATH(T, T2, exp, expf(a)) __MATH(T, T2, exp2, exp2f(a)) __MATH(T, T2, exp10, exp10f(a)) \
  __MATH(T, T2, log, logf(a)) __MATH(T, T2, log2, log2f(a)) __MATH(T, T2, log10, log10f(a)) \
  __MATH(T, T2, tanh, tanhf(a)) __MATH(T, T2, tanh_approx, tanhf(a))

#define __TEST(T, T2, name, holds)                                                    \
  bool __h##name(T first, T second) { float a = first, b = second; return holds; }    \
  T2 __h##name##2(T2 a, T2 b) { return {(float)__h##name(a.x, b.x), (float)__h##name(a.y, b.y)}; } \
  bool __hb##name##2(T2 a, T2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
  unsigned __h##name##2_mask(T2 a, T2 b) { return 0xffffU * __h##name(a.x, b.x) | 0xffff0000U * __h##name(a.y, b.y); }
// With a `u` it also holds if either is not a number.
#define __ORDER(T, T2, name, holds, op, of_operator)                                  \
  __TEST(T, T2, name, holds) __TEST(T, T2, name##u, holds || a != a || b != b)        \
  bool operator op(T a, T b) { return __h##of_operator(a, b); }                       \
  bool operator op(T2 a, T2 b) { return __hb##of_operator##2(a, b); }
#define __COMPARISONS(T, T2)                                                          \
  __ORDER(T, T2, eq, a == b, ==, eq) __ORDER(T, T2, ne, a < b || a > b, !=, neu)      \
  __ORDER(T, T2, lt, a < b, <, lt) __ORDER(T, T2, le, a <= b, <=, le)                 \
  __ORDER(T, T2, gt, a > b, >, gt) __ORDER(T, T2, ge, a >= b, >=, ge)                 \
  bool __hisnan(T x) { return __hneu(x, x); }                                         \
  T2 __hisnan2(T2 x) { return __hneu2(x, x); }                                        \
  int __hisinf(T x) { return !isinf((float)x) ? 0 : (float)x < 0 ? -1 : 1; }

#define __AMONG_THREADS(T, T2)                                                        \
  uint __word_of(T2 v) { return v.x.__bits | (uint)v.y.__bits << 16; }                \
  T2 __pair_like(T2, uint word) { return {T##_raw{(ushort)word}, T##_raw{(ushort)(word >> 16)}}; } \
  T __from_lane(unsigned mask, T x, unsigned lane) { return T##_raw{(ushort)__from_lane(mask, (uint)x.__bits, lane)}; } \
  T2 __from_lane(unsigned mask, T2 v, unsigned lane) { return __pair_like(v, __from_lane(mask, __word_of(v), lane)); } \
  T atomicAdd(T *p, T x) {                                                            \
    T old = 0.0f;                                                                     \
    for (ushort seen; (seen = atomicCAS(&p->__bits, old.__bits, (old + x).__bits)) != old.__bits;) old.__bits = seen; \
    return old;                                                                       \
  }                                                                                   \
  T2 atomicAdd(T2 *p, T2 x) {                                                         \
    uint old = 0;                                                                     \
    for (uint seen; (seen = atomicCAS((uint *)p, old, __word_of(__pair_like(x, old) + x))) != old;) old = seen; \
    return __pair_like(x, old);                                                       \
  }

#define __SMALL_FLOAT(T, T2, n, encode, decode) \
  __TYPES(T, T2, encode, decode) __CONVERSIONS(T, T2, n) __ARITHMETIC(T, T2) __COMPARISONS(T, T2) __AMONG_THREADS(T, T2)

//: half
float __from_half(ushort) asm("from_half");
ushort __to_half(float) asm("half_rte");
ushort __half_bits(float x) { return x != x ? 0x7fff : __to_half(x); }
__SMALL_FLOAT(__half, __half2, half, __half_bits, __from_half)
typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

//: bfloat16
// It is the upper half of a float.
float __from_bfloat16(ushort bits) { return __uint_as_float((uint)bits << 16); }
ushort __bfloat16_bits(float x) {
  uint bits = __float_as_uint(x);
  return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
__SMALL_FLOAT(__nv_bfloat16, __nv_bfloat162, bfloat16, __bfloat16_bits, __from_bfloat16)
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

//: fp8
// What cuda_fp8.h adds. E5M2 is the upper byte of a half. E4M3 has no infinity, and one NaN of each sign.
typedef unsigned char __nv_fp8_storage_t;
typedef ushort __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

unsigned char __fp8_bits(float x, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) {
  uint bits = __float_as_uint(x) & 0x7fffffff, digits = (bits & 0x7fffff) | 0x800000;
  if (bits > 0x7f800000) return 0x7f;
  int fraction = kind == __NV_E4M3 ? 3 : 2, above_denormals = (int)(bits >> 23) - (kind == __NV_E4M3 ? 121 : 113);
  int lost = min(23 - fraction + max(-above_denormals, 0), 25);
  uint nearest = (digits + (1 << (lost - 1)) - 1 + (digits >> lost & 1)) >> lost;
  // What follows the greatest number is the NaN of the one kind, and the infinity of the other.
  uint most = (kind == __NV_E4M3 ? 0x7e : 0x7b) + (saturation == __NV_NOSAT);
  return min(nearest + (max(above_denormals, 0) << fraction), most) | __float_as_uint(x) >> 31 << 7;
}
float __from_fp8(unsigned char bits, __nv_fp8_interpretation_t kind) {
  if (kind == __NV_E5M2) return __from_half(bits << 8);
  return (bits & 0x7f) == 0x7f ? nanf("") : 256 * __from_half((bits & 0x80) << 8 | (bits & 0x7f) << 7);
}
__half_raw __nv_cvt_fp8_to_halfraw(unsigned char bits, __nv_fp8_interpretation_t kind) { return {__half_bits(__from_fp8(bits, kind))}; }
__half2_raw __nv_cvt_fp8x2_to_halfraw2(ushort bits, __nv_fp8_interpretation_t kind) {
  return {__nv_cvt_fp8_to_halfraw(bits, kind).x, __nv_cvt_fp8_to_halfraw(bits >> 8, kind).x};
}
// `widen` makes a float of a part, which is the whole of a number but only the bits of a raw one.
#define __TO_FP8(name, T, part, T2, widen)                                                \
  unsigned char __nv_cvt_##name##_to_fp8(T given, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) { \
    return __fp8_bits(widen(part), saturation, kind);                                     \
  }                                                                                       \
  ushort __nv_cvt_##name##2_to_fp8x2(T2 v, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) { \
    return __fp8_bits(widen(v.x), saturation, kind) | __fp8_bits(widen(v.y), saturation, kind) << 8; \
  }
__TO_FP8(float, float, given, float2, ) __TO_FP8(double, double, given, double2, __odd_float)
__TO_FP8(halfraw, __half_raw, given.x, __half2_raw, __from_half)
__TO_FP8(bfloat16raw, __nv_bfloat16_raw, given.x, __nv_bfloat162_raw, __from_bfloat16)

// The classes saturate. A half holds every value of theirs, so they become integers as it does.
#define __FP8_FROM(T, From, widen) explicit T(From x) : __x(__part(widen(x), 0)) {}
#define __FP8_WHOLE(T, I) __FP8_FROM(T, I, (float)) explicit operator I() const { return (I)__half(__value(0)); }
#define __FP8_PAIR(T, From, widen) explicit T(From v) : __x(__part(widen(v.x), 0) | __part(widen(v.y), 1)) {}
#define __FP8_FOUR(T, widen, parameters, a, b, c, d)                                      \
  explicit T parameters : __x(__part(widen(a), 0) | __part(widen(b), 1) |   \
                              __part(widen(c), 2) | __part(widen(d), 3)) {}
#define __FP8_PARTS(T, Storage, kind)                                                     \
  Storage __x;                                                                            \
  T() = default;                                                                          \
  static uint __part(float x, int place) { return (uint)__fp8_bits(x, __NV_SATFINITE, kind) << 8 * place; } \
  float __value(int place) const { return __from_fp8(__x >> 8 * place, kind); }
#define __FP8(T, T2, T4, kind)                                                            \
  struct T {                                                                              \
    __FP8_PARTS(T, unsigned char, kind)                                                   \
    __FP8_FROM(T, float, ) __FP8_FROM(T, double, __odd_float)                             \
    __FP8_FROM(T, __half, (float)) __FP8_FROM(T, __nv_bfloat16, (float))                  \
    __FP8_WHOLE(T, short) __FP8_WHOLE(T, unsigned short) __FP8_WHOLE(T, int) __FP8_WHOLE(T, unsigned) \
    __FP8_WHOLE(T, long) __FP8_WHOLE(T, unsigned long) __FP8_WHOLE(T, long long) __FP8_WHOLE(T, unsigned long long) \
    explicit operator bool() const { return __x & 0x7f; }                                 \
    explicit operator char() const { return (char)__half(__value(0)); }                   \
    explicit operator signed char() const { return (signed char)__half(__value(0)); }     \
    explicit operator unsigned char() const { return (unsigned char)__half(__value(0)); } \
    explicit operator float() const { return __value(0); }                                \
    explicit operator double() const { return __value(0); }                               \
    explicit operator __half() const { return __value(0); }                               \
    explicit operator __nv_bfloat16() const { return __value(0); }                        \
  };                                                                                      \
  struct T2 {                                                                             \
    __FP8_PARTS(T2, ushort, kind)                                                         \
    __FP8_PAIR(T2, float2, ) __FP8_PAIR(T2, double2, __odd_float)                         \
    __FP8_PAIR(T2, __half2, (float)) __FP8_PAIR(T2, __nv_bfloat162, (float))              \
    explicit operator float2() const { return {__value(0), __value(1)}; }                 \
    explicit operator __half2() const { return {__value(0), __value(1)}; }                \
  };                                                                                      \
  struct T4 {                                                                             \
    __FP8_PARTS(T4, unsigned, kind)                                                       \
    __FP8_FOUR(T4, , (float4 v), v.x, v.y, v.z, v.w) __FP8_FOUR(T4, __odd_float, (double4 v), v.x, v.y, v.z, v.w) \
    __FP8_FOUR(T4, (float), (__half2 low, __half2 high), low.x, low.y, high.x, high.y)    \
    __FP8_FOUR(T4, (float), (__nv_bfloat162 low, __nv_bfloat162 high), low.x, low.y, high.x, high.y) \
    explicit operator float4() const { return {__value(0), __value(1), __value(2), __value(3)}; } \
  };
__FP8(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
__FP8(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)
