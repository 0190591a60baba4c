
//: packed
// The intrinsics that take a word as two or four integers, and their kin for one.
template <class Part, class F> unsigned __each_part(unsigned a, unsigned b, F result) {
  const int BITS = 8 * sizeof(Part);
  unsigned word = 0;
  for (int i = 0; i < 32; i += BITS) word |= (result((Part)(a >> i), (Part)(b >> i)) & ((1U << BITS) - 1)) << i;
  return word;
}
template <class Part> int __saturated(int x) {
  const int COUNT = 1 << 8 * sizeof(Part), LEAST = (Part)-1 < 0 ? -COUNT / 2 : 0;
  return min(max(x, LEAST), LEAST + COUNT - 1);
}
#define __PACKED(name, P, result)                                                         \
  unsigned name(unsigned x, unsigned y) {                                                 \
    typedef P Part;                                                                       \
    return __each_part<Part>(x, y, [](int a, int b) -> int { return result; });           \
  }
#define __SIGNED(name, result) __PACKED(name##2, short, result) __PACKED(name##4, signed char, result)
#define __UNSIGNED(name, result) __PACKED(name##2, ushort, result) __PACKED(name##4, unsigned char, result)
#define __EITHER(name, result) __SIGNED(name##s, result) __UNSIGNED(name##u, result)
#define __COMPARING(KIND, name, op) KIND(__vset##name, a op b) KIND(__vcmp##name, -(a op b))
__UNSIGNED(__vadd, a + b) __SIGNED(__vaddss, __saturated<Part>(a + b)) __UNSIGNED(__vaddus, __saturated<Part>(a + b))
__UNSIGNED(__vsub, a - b) __SIGNED(__vsubss, __saturated<Part>(a - b)) __UNSIGNED(__vsubus, __saturated<Part>(a - b))
__EITHER(__vabsdiff, abs(a - b)) __EITHER(__vmin, min(a, b)) __EITHER(__vmax, max(a, b))
__EITHER(__vavg, (a + b + (a + b >= 0)) >> 1) __UNSIGNED(__vhaddu, (a + b) >> 1)
__COMPARING(__UNSIGNED, eq, ==) __COMPARING(__UNSIGNED, ne, !=) __COMPARING(__EITHER, lt, <)
__COMPARING(__EITHER, le, <=) __COMPARING(__EITHER, gt, >) __COMPARING(__EITHER, ge, >=)
unsigned __sum_of_2(unsigned x) { return (x & 0xffff) + (x >> 16); }
unsigned __sum_of_4(unsigned x) { return __dp4a(x, 0x01010101U, 0U); }
#define __DERIVED(n)                                                                      \
  unsigned __vneg##n(unsigned x) { return __vsub##n(0, x); }                              \
  unsigned __vnegss##n(unsigned x) { return __vsubss##n(0, x); }                          \
  unsigned __vabs##n(unsigned x) { return __vabsdiffs##n(x, 0); }                         \
  unsigned __vabsss##n(unsigned x) { return __vmaxs##n(x, __vnegss##n(x)); }              \
  unsigned __vsads##n(unsigned x, unsigned y) { return __sum_of_##n(__vabsdiffs##n(x, y)); } \
  unsigned __vsadu##n(unsigned x, unsigned y) { return __sum_of_##n(__vabsdiffu##n(x, y)); }
__DERIVED(2) __DERIVED(4)

// Those for dynamic programming. A sum wraps before it is compared.
#define __WORD_SUM(a, b) ((uint)a + b)
#define __OF_THREE(name, kind, T, best, sum)                                              \
  T __vi##name##3_##kind(T a, T b, T c) { return best(best(a, b), c); }                   \
  T __viadd##name##_##kind(T a, T b, T c) { return best((T)sum(a, b), c); }
#define __NOT_NEGATIVE(name, kind, T, best, most)                                         \
  T __vi##name##_##kind##_relu(T a, T b) { return most(best(a, b), 0); }                  \
  T __vi##name##3_##kind##_relu(T a, T b, T c) { return most(__vi##name##3_##kind(a, b, c), 0); } \
  T __viadd##name##_##kind##_relu(T a, T b, T c) { return most(__viadd##name##_##kind(a, b, c), 0); }
#define __TELLING(name, s, T, order)                                                      \
  T __vib##name##_##s##32(T a, T b, bool *is_first) { *is_first = name(a, b) == a; return name(a, b); } \
  unsigned __vib##name##_##s##16x2(unsigned a, unsigned b, bool *high_is_first, bool *low_is_first) { \
    *high_is_first = __vset##order##s##2(a, b) >> 16;                                     \
    *low_is_first = __vset##order##s##2(a, b) & 1;                                        \
    return __v##name##s##2(a, b);                                                         \
  }
#define __EXTREMES(name, order)                                                           \
  __OF_THREE(name, s32, int, name, __WORD_SUM) __OF_THREE(name, s16x2, unsigned, __v##name##s2, __vadd2) \
  __OF_THREE(name, u32, unsigned, name, __WORD_SUM) __OF_THREE(name, u16x2, unsigned, __v##name##u2, __vadd2) \
  __NOT_NEGATIVE(name, s32, int, name, max) __NOT_NEGATIVE(name, s16x2, unsigned, __v##name##s2, __vmaxs2) \
  __TELLING(name, s, int, order) __TELLING(name, u, unsigned, order)
__EXTREMES(min, le) __EXTREMES(max, ge)

//: dot_products
// math.cuh has __dp4a of words.
#define __DOT_PRODUCTS(T, Pair, Bytes, Half, Byte)                                        \
  T __dp4a(Bytes a, Bytes b, T sum) { return (uint)sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; } \
  T __dp2a_lo(Pair a, Bytes b, T sum) { return (uint)sum + a.x * b.x + a.y * b.y; }       \
  T __dp2a_hi(Pair a, Bytes b, T sum) { return (uint)sum + a.x * b.z + a.y * b.w; }       \
  T __dp2a_lo(T a, T b, T sum) { return (uint)sum + (Half)a * (Byte)b + (Half)(a >> 16) * (Byte)(b >> 8); } \
  T __dp2a_hi(T a, T b, T sum) { return __dp2a_lo(a, b >> 16, sum); }
__DOT_PRODUCTS(int, short2, char4, short, signed char)
__DOT_PRODUCTS(unsigned, ushort2, uchar4, ushort, unsigned char)

//: seldom_used
unsigned __fns(unsigned bits, unsigned base, int offset) {
  if (offset == 0) return bits >> base & 1 ? base : ~0U;
  int step = offset > 0 ? 1 : -1;
  for (unsigned place = base; place < 32; place += step)
    if (bits >> place & 1 && (offset -= step) == 0) return place;
  return ~0U;
}
unsigned __nv_bswap32(unsigned x) { return __byte_perm(x, 0, 0x0123); }
ushort __nv_bswap16(ushort x) { return __nv_bswap32(x) >> 16; }
unsigned long long __nv_bswap64(unsigned long long x) { return (ulong)__nv_bswap32(x) << 32 | __nv_bswap32(x >> 32); }
int __isnanf(float x) { return __isnan(x); }
int __isinff(float x) { return __isinf(x); }
int __finitef(float x) { return __finite(x); }
int __signbitf(float x) { return __signbit(x); }
float __tanhf(float x) { return tanh(x); }
double fdivide(double a, double b) { return a / b; }
float scalblnf(float x, long n) { return ldexp(x, (int)min(max(n, -9999L), 9999L)); }
float scalbln(float x, long n) { return scalblnf(x, n); }
double scalbln(double x, long n) { return ldexp(x, (int)min(max(n, -9999L), 9999L)); }
int __uni_sync(unsigned mask, int holds) { return __all_sync(mask, holds) | !__any_sync(mask, holds); }
template <class T> unsigned __match_all_sync(unsigned mask, T x, int *all_match) {
  unsigned alike = __match_any_sync(mask, x);
  *all_match = alike == __ballot_sync(mask, 1);
  return *all_match ? mask : 0;
}

//: short_atomics
// Only whole words can be swapped, so this swaps the one around `p` and keeps its other half.
ushort atomicCAS(ushort *p, ushort wanted, ushort x) {
  int is_upper = (size_t)p >> 1 & 1, shift = 16 * is_upper;
  for (uint other = 0;;) {
    uint guess = other | (uint)wanted << shift;
    uint seen = atomicCAS((uint *)(p - is_upper), guess, other | (uint)x << shift);
    if (seen == guess || (ushort)(seen >> shift) != wanted) return seen >> shift;
    other = seen & ~(0xffffU << shift);
  }
}

//: directed
// Arithmetic that rounds toward zero, up or down. OpenCL has no such modes, so it is worked out in
// integers: exact on any device, and many times slower than rounding to the nearest.
namespace __directed {
enum mode { rz, ru, rd };

template <class T> struct format {
  static constexpr int SIGN = 8 * sizeof(T) - 1, FRACTION = sizeof(T) == 4 ? 23 : 52;
  static constexpr int LEAST = sizeof(T) == 4 ? -149 : -1074; // the exponent of the least denormal
  static constexpr ulong INFINITE = (1UL << SIGN) - (1UL << FRACTION);
};
ulong bits_of(float x) { return __float_as_uint(x); }
ulong bits_of(double x) { return __double_as_longlong(x); }
template <class T> T from_bits(ulong bits) {
  if constexpr (sizeof(T) == 4) return __uint_as_float(bits);
  else return __longlong_as_double(bits);
}
template <class T> ulong magnitude(T x) { return bits_of(x) & ~(1UL << format<T>::SIGN); }
// A comparison might take a denormal for zero.
template <class T> bool is_zero(T x) { return magnitude(x) == 0; }
template <class T> bool is_ordinary(T x) { return !is_zero(x) && isfinite(x); }
// Beside a zero, an infinity or a NaN, only the sign of an ordinary number counts.
template <class T> T stand_in(T x) { return is_ordinary(x) ? copysign((T)1, x) : x; }

// It stands for digits * 2^exponent. Where digits were lost, the last one that is kept is set.
struct number { bool is_negative; int exponent; ulong digits; };

// The first digit comes to bit 62.
template <class T> number unpacked(T x) {
  typedef format<T> F;
  int scale = max((int)(magnitude(x) >> F::FRACTION) - 1, 0);
  ulong digits = magnitude(x) - ((ulong)scale << F::FRACTION);
  int shift = __clzll(digits) - 1;
  return {signbit(x), F::LEAST + scale - shift, digits << shift};
}

// It must have more digits than the type. A carry runs on into the exponent, and so to infinity.
template <class T> T rounded(number x, mode how) {
  typedef format<T> F;
  int lost = max(63 - __clzll(x.digits) - F::FRACTION, F::LEAST - x.exponent);
  ulong scale = x.exponent + lost - F::LEAST, kept = lost < 64 ? x.digits >> lost : 0;
  bool is_exact = lost < 64 && kept << lost == x.digits;
  ulong bits = (min(scale, F::INFINITE >> F::FRACTION) << F::FRACTION) + kept;
  if (bits >= F::INFINITE) bits = F::INFINITE - 1, is_exact = false;
  if (!is_exact && how == (x.is_negative ? rd : ru)) bits++;
  return from_bits<T>(bits | (ulong)x.is_negative << F::SIGN);
}

// 128 bits, in two's complement.
struct wide { ulong high, low; };
wide operator+(wide a, wide b) { return {a.high + b.high + (a.low + b.low < a.low), a.low + b.low}; }
wide negated_if(bool is_negative, wide x) { return is_negative ? wide{~x.high, ~x.low} + wide{0, 1} : x; }
wide shifted_right(wide x, int n) {
  if (n >= 128) return {0, (x.high | x.low) != 0};
  if (n >= 64) x = {0, x.high | (x.low != 0)}, n -= 64;
  return n ? wide{x.high >> n, x.high << (64 - n) | x.low >> n | (x.low << (64 - n) != 0)} : x;
}

// Where terms cancel, the zero is negative only when rounding down.
template <class T> T zero_sum(bool is_negative, bool other_is_negative, mode how) {
  return from_bits<T>((ulong)(is_negative == other_is_negative ? is_negative : how == rd) << format<T>::SIGN);
}

template <class T> T fused(T a, T b, T c, mode how) {
  if (!isfinite(a) || !isfinite(b)) return stand_in(a) * stand_in(b) + c;
  if (!isfinite(c)) return c;
  bool is_negative = signbit(a) != signbit(b);
  if (is_zero(a) || is_zero(b)) return is_zero(c) ? zero_sum<T>(is_negative, signbit(c), how) : c;
  number x = unpacked(a), y = unpacked(b);
  int exponent = x.exponent + y.exponent;
  wide sum = {__umul64hi(x.digits, y.digits), x.digits * y.digits};
  if (!is_zero(c)) {
    number z = unpacked(c);
    int gap = z.exponent - 62 - exponent;
    wide addend = shifted_right({z.digits >> 2, 0}, max(-gap, 0));
    sum = shifted_right(sum, max(gap, 0)) + negated_if(z.is_negative != is_negative, addend);
    exponent += max(gap, 0);
    is_negative ^= sum.high >> 63;
    sum = negated_if(sum.high >> 63, sum);
  }
  if (!sum.high && !sum.low) return zero_sum<T>(false, true, how);
  int excess = sum.high ? 64 - __clzll(sum.high) : -__clzll(sum.low);
  return rounded<T>({is_negative, exponent + excess, excess > 0 ? shifted_right(sum, excess).low : sum.low << -excess}, how);
}

template <class T> T quotient(T a, T b, mode how) {
  if (!is_ordinary(a) || !is_ordinary(b)) return stand_in(a) / stand_in(b);
  const int STEPS = format<T>::FRACTION + 3;
  number x = unpacked(a), y = unpacked(b);
  ulong rest = x.digits, digits = 0;
  for (int i = 0; i < STEPS; i++) {
    bool fits = rest >= y.digits;
    digits = 2 * digits + fits;
    rest = 2 * (fits ? rest - y.digits : rest);
  }
  return rounded<T>({x.is_negative != y.is_negative, x.exponent - y.exponent - STEPS + 1, digits | (rest != 0)}, how);
}

// Each step brings down two digits, as in working out a root by hand.
template <class T> T root(T a, mode how) {
  if (!is_ordinary(a) || signbit(a)) return sqrt(stand_in(a));
  const int STEPS = format<T>::FRACTION + 3;
  number x = unpacked(a);
  ulong waiting = x.digits << (x.exponent & 1), rest = 0, digits = 0;
  for (int i = 0; i < STEPS; i++, waiting <<= 2) {
    rest = rest << 2 | waiting >> 62;
    bool fits = rest > 4 * digits;
    if (fits) rest -= 4 * digits + 1;
    digits = 2 * digits + fits;
  }
  return rounded<T>({false, (x.exponent >> 1) + 32 - STEPS, digits | (rest != 0)}, how);
}
}

#define __ARITHMETIC_IN(T, f, fma, how)                                                   \
  T fma##_##how(T a, T b, T c) { return __directed::fused(a, b, c, __directed::how); }    \
  T __##f##add_##how(T a, T b) { return fma##_##how(a, 1, b); }                           \
  T __##f##sub_##how(T a, T b) { return fma##_##how(a, 1, -b); }                          \
  T __##f##mul_##how(T a, T b) { return fma##_##how(a, b, __directed::how == __directed::rd ? 0.0f : -0.0f); } \
  T __##f##div_##how(T a, T b) { return __directed::quotient(a, b, __directed::how); }    \
  T __##f##rcp_##how(T x) { return __##f##div_##how(1, x); }                              \
  T __##f##sqrt_##how(T x) { return __directed::root(x, __directed::how); }
#define __ROUNDING(how)                                                                   \
  __ARITHMETIC_IN(float, f, __fmaf, how) __ARITHMETIC_IN(double, d, __fma, how)           \
  float __fmaf_ieee_##how(float a, float b, float c) { return __fmaf_##how(a, b, c); }
__ROUNDING(rz) __ROUNDING(ru) __ROUNDING(rd)

//: clocks
// Only the host has this section and the next.
long long clock64() asm("clock");
clock_t clock() { return (int)clock64(); }

//: heap
size_t __allocate(size_t) asm("allocate");
void __release(size_t) asm("release");
void *malloc(size_t size) { return (void *)__allocate(size); }
void free(void *memory) { __release((size_t)memory); }

//: places
// See cuda/places.c.
template <class T> const T &__place_of_min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> const T &__place_of_max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> const T &__place_of_clamp(const T &x, const T &low, const T &high) { return x < low ? low : high < x ? high : x; }
