// The math library and the intrinsics. Those that few programs use are sections of special.cuh and
// intrinsics.cuh.
#define __INFINITY __dlgpu_float(0x7f800000)
#define __NAN __dlgpu_float(0x7fc00000)
#define __AS(name, From, To, row) To name(From) asm(#row);
__AS(__float_as_int, float, int, bits) __AS(__float_as_uint, float, unsigned, bits)
__AS(__int_as_float, int, float, bits) __AS(__uint_as_float, unsigned, float, bits)
__AS(__double_as_longlong, double, long long, bits)
__AS(__longlong_as_double, long long, double, bits)

// Each is there as NAMEf, and as NAME for both types.
#define __SAME(name, F, D) float name##f F asm(#name); float name F asm(#name); double name D asm(#name);
#define __1(name) __SAME(name, (float), (double))
#define __2(name) __SAME(name, (float, float), (double, double))
__1(acos) __1(acosh) __1(asin) __1(asinh) __1(atan) __1(atanh) __1(cbrt) __1(ceil) __1(cos)
__1(cosh) __1(cospi) __1(erf) __1(erfc) __1(exp) __1(exp10) __1(exp2) __1(expm1) __1(fabs)
__1(floor) __1(lgamma) __1(log) __1(log10) __1(log1p) __1(log2) __1(logb) __1(rint) __1(round)
__1(rsqrt) __1(sin) __1(sinh) __1(sinpi) __1(sqrt) __1(tan) __1(tanh) __1(tgamma) __1(trunc)
__2(atan2) __2(copysign) __2(fdim) __2(fmax) __2(fmin) __2(fmod) __2(hypot) __2(nextafter) __2(pow)
__2(remainder)
__SAME(fma, (float, float, float), (double, double, double))
__SAME(ldexp, (float, int), (double, int))
__SAME(frexp, (float, int *), (double, int *))
__SAME(modf, (float, float *), (double, double *))
__SAME(remquo, (float, float, int *), (double, double, int *))

#define __FOR(T, f)                                                                      \
  T nearbyint##f(T) asm("rint");                                                         \
  T scalbn##f(T, int) asm("ldexp");                                                      \
  int ilogb##f(T x) { return x == 0 || x != x ? INT_MIN : __ilogb(x); }                  \
  long lrint##f(T x) { return rint(x); }                                                 \
  long lround##f(T x) { return round(x); }                                               \
  long long llrint##f(T x) { return rint(x); }                                           \
  long long llround##f(T x) { return round(x); }                                         \
  void sincos##f(T x, T *s, T *c) { *s = sin(x); *c = cos(x); }                          \
  void sincospi##f(T x, T *s, T *c) { *s = sinpi(x); *c = cospi(x); }                    \
  T rcbrt##f(T x) { return 1 / cbrt(x); }                                                \
  T rhypot##f(T x, T y) { return 1 / hypot(x, y); }                                      \
  T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }                           \
  T rnorm3d##f(T x, T y, T z) { return 1 / hypot(hypot(x, y), z); }                      \
  T norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); }            \
  T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); }
float nanf(const char *) { return __NAN; }
double nan(const char *) { return __NAN; }
int __ilogb(float) asm("ilogb");
int __ilogb(double) asm("ilogb");
__FOR(float, f) __FOR(float, ) __FOR(double, )
#undef __FOR

#define __FOR(T)                                                             \
  int __isnan(T) asm("isnan"); int __isinf(T) asm("isinf");                  \
  int __finite(T) asm("isfinite"); int __signbit(T) asm("signbit");          \
  bool isnan(T x) { return __isnan(x); } bool isinf(T x) { return __isinf(x); } \
  bool isfinite(T x) { return __finite(x); } bool signbit(T x) { return __signbit(x); } \
  T abs(T) asm("fabs"); T min(T, T) asm("fmin"); T max(T, T) asm("fmax");    \
  T pow(T, int) asm("pown");
__FOR(float) __FOR(double)
#undef __FOR

#define __MIXED(A, B, R) \
  R min(A a, B b) { return min((R)a, (R)b); } R min(B a, A b) { return min((R)a, (R)b); } \
  R max(A a, B b) { return max((R)a, (R)b); } R max(B a, A b) { return max((R)a, (R)b); }
#define __FOR(T)                                                                   \
  T min(T, T) asm("min"); unsigned T min(unsigned T, unsigned T) asm("min");       \
  T max(T, T) asm("max"); unsigned T max(unsigned T, unsigned T) asm("max");       \
  unsigned T __abs(T) asm("abs"); T abs(T x) { return __abs(x); }                             \
  __MIXED(T, unsigned T, unsigned T)
__FOR(int) __FOR(long) __FOR(long long) __MIXED(float, double, double)
#undef __FOR
#undef __MIXED
long labs(long x) { return abs(x); }
long long llabs(long long x) { return abs(x); }
#define __BOTH(name, T, row) T name(T, T) asm(#row);
__BOTH(umin, unsigned, min) __BOTH(umax, unsigned, max) __BOTH(llmin, long long, min)
__BOTH(llmax, long long, max) __BOTH(ullmin, unsigned long long, min)
__BOTH(ullmax, unsigned long long, max)

// Intrinsics of floating point.
#define __FAST(name) __AS(__##name##f, float, float, fast_##name)
__FAST(sin) __FAST(cos) __FAST(tan) __FAST(exp) __FAST(exp10) __FAST(log) __FAST(log2) __FAST(log10)
__BOTH(__powf, float, powr) __BOTH(__fdividef, float, fast_divide)
float fdividef(float a, float b) { return a / b; }
void __sincosf(float x, float *s, float *c) { *s = __sinf(x); *c = __cosf(x); }
float __saturatef(float x) { return fmin(fmax(x, 0.0f), 1.0f); }
// For x = m / 2^23 in [1, 4), the result is y / 2^24 with the least y for which the point halfway to
// the next is too large, that is (2y + 1)^2 m >= 2^73.
ulong __high_product(ulong, ulong) asm("mul_hi");
float __frsqrt_rn(float x) {
  if (!(x > 0 && x < __INFINITY)) return rsqrt(x);
  int exponent = ilogb(x) & ~1;
  x = ldexp(x, -exponent);
  ulong m = (uint)(x * 0x1p23f), y = (uint)(rsqrt(x) * 0x1p24f) - 8;
  while (__high_product((2 * y + 1) * (2 * y + 1), m) < 1 << 9) y++;
  return ldexp((float)(uint)y, -24 - exponent / 2);
}
// These must not be fused with their neighbours. NVIDIA's assembler sees through a volatile, but
// leaves an fma alone.
#define __FOR(T, f)                                                               \
  T __##f##add_rn(T a, T b) { volatile T one = 1; return fma(a, (T)one, b); }     \
  T __##f##sub_rn(T a, T b) { return __##f##add_rn(a, -b); }                      \
  T __##f##mul_rn(T a, T b) { volatile T zero = -0.0f; return fma(a, b, (T)zero); } \
  T __##f##div_rn(T a, T b) { return a / b; }                              \
  T __##f##rcp_rn(T x) { return 1 / x; }                                   \
  T __##f##sqrt_rn(T) asm("sqrt");
__FOR(float, f) __FOR(double, d)
#undef __FOR
float __fmaf_rn(float, float, float) asm("fma");
float __fmaf_ieee_rn(float, float, float) asm("fma");
double __fma_rn(double, double, double) asm("fma");

#define __TO_REAL(name, From, To)                                                             \
  To name##_rn(From) asm("real_rte"); To name##_rz(From) asm("real_rtz"); \
  To name##_ru(From) asm("real_rtp"); To name##_rd(From) asm("real_rtn");
#define __TO_INTEGER(name, From, To)                                        \
  To name##_rn(From x) { return rint(x); } To name##_rz(From x) { return x; } \
  To name##_ru(From x) { return ceil(x); } To name##_rd(From x) { return floor(x); }
#define __FOR(i, I)                                                      \
  __TO_REAL(__##i##2float, I, float) __TO_REAL(__##i##2double, I, double) \
  __TO_INTEGER(__float2##i, float, I) __TO_INTEGER(__double2##i, double, I)
__FOR(int, int) __FOR(uint, unsigned) __FOR(ll, long long) __FOR(ull, unsigned long long)
__TO_REAL(__double2float, double, float)
int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
int __double2loint(double x) { return __double_as_longlong(x); }
double __hiloint2double(int high, int low) { return __longlong_as_double((ulong)high << 32 | (uint)low); }

// Intrinsics of integers.
__AS(__clz, int, int, clz) __AS(__clz64, long long, long long, clz)
__AS(__ones, unsigned, unsigned, popcount) __AS(__ones64, ulong, ulong, popcount)
__BOTH(__mulhi, int, mul_hi) __BOTH(__umulhi, unsigned, mul_hi) __BOTH(__mul64hi, long long, mul_hi)
__BOTH(__umul64hi, unsigned long long, mul_hi) __BOTH(__hadd, int, hadd) __BOTH(__rhadd, int, rhadd)
__BOTH(__uhadd, unsigned, hadd) __BOTH(__urhadd, unsigned, rhadd)
int __popc(unsigned x) { return __ones(x); }
int __popcll(unsigned long long x) { return __ones64(x); }
int __clzll(long long x) { return __clz64(x); }
int __ffs(int x) { return 32 - __clz(x & (0U - x)); }
int __ffsll(long long x) { return 64 - __clzll(x & (0UL - x)); }
int __mul24(int a, int b) { return (uint)((int)((uint)a << 8) >> 8) * ((int)((uint)b << 8) >> 8); }
unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
unsigned __sad(int a, int b, unsigned c) { return (uint)max(a, b) - min(a, b) + c; }
unsigned __usad(unsigned a, unsigned b, unsigned c) { return max(a, b) - min(a, b) + c; }
unsigned __brev(unsigned x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
  return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
}
unsigned long long __brevll(unsigned long long x) { return (ulong)__brev(x) << 32 | __brev(x >> 32); }
unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
  for (int i = 0; i < 4; i++)
    result |= (((ulong)high << 32 | low) >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
  return result;
}
unsigned __funnelshift_lc(uint low, uint high, uint n) { return ((ulong)high << 32 | low) << min(n, 32U) >> 32; }
unsigned __funnelshift_rc(uint low, uint high, uint n) { return ((ulong)high << 32 | low) >> min(n, 32U); }
unsigned __funnelshift_l(uint low, uint high, uint n) { return __funnelshift_lc(low, high, n & 31); }
unsigned __funnelshift_r(uint low, uint high, uint n) { return __funnelshift_rc(low, high, n & 31); }
int __dp4a(int a, int b, int sum) {
  for (int i = 0; i < 32; i += 8) sum = (uint)sum + (int8_t)(a >> i) * (int8_t)(b >> i);
  return sum;
}
unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int i = 0; i < 32; i += 8) sum += (a >> i & 255) * (b >> i & 255);
  return sum;
}

#undef __1
#undef __2
#undef __AS
#undef __BOTH
#undef __FAST
#undef __FOR
#undef __INFINITY
#undef __NAN
#undef __SAME
#undef __TO_INTEGER
#undef __TO_REAL

