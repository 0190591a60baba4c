// CUDA's vector types and built-in functions on the host, as its manuals define them.
#include <fenv.h>

// One line for each function reads best in a table like this one.
// clang-format off
#define VECTORS(name, T)                                                               \
  struct name##1 { T x; };                                                             \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                   \
  struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; };        \
  inline name##1 make_##name##1(T x) { return {x}; }                                   \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                           \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                   \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#define ALL_VECTORS(name, T) struct name##3 { T x, y, z; }; VECTORS(name, T)
VECTORS(uint, unsigned)
ALL_VECTORS(char, signed char) ALL_VECTORS(uchar, unsigned char)
ALL_VECTORS(short, short) ALL_VECTORS(ushort, unsigned short)
ALL_VECTORS(int, int) ALL_VECTORS(float, float) ALL_VECTORS(double, double)
ALL_VECTORS(longlong, long long) ALL_VECTORS(ulonglong, unsigned long long)

// Fibers are never interrupted, so every update is atomic.
#define ATOMIC(name, result) \
  template <class T> T atomic##name(T *p, decltype(T()) x) { T old = *p; *p = result; return old; }
ATOMIC(Add, old + x) ATOMIC(Sub, old - x) ATOMIC(Exch, x)
ATOMIC(Min, x < old ? x : old) ATOMIC(Max, x > old ? x : old)
ATOMIC(And, old & x) ATOMIC(Or, old | x) ATOMIC(Xor, old ^ x)
ATOMIC(Inc, old >= x ? 0 : old + 1) ATOMIC(Dec, old == 0 || old > x ? x : old - 1)
template <class T> T atomicCAS(T *p, decltype(T()) wanted, decltype(T()) x) {
  return atomicExch(p, *p == wanted ? x : *p);
}

template <class A, class B> auto min(A a, B b) { decltype(a + b) x = a, y = b; return x < y || y != y ? x : y; }
template <class A, class B> auto max(A a, B b) { decltype(a + b) x = a, y = b; return x > y || y != y ? x : y; }
template <class T> T __ldg(const T *p) { return *p; }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned long long __brevll(unsigned long long x) {
  unsigned long long reversed = 0;
  for (int bit = 0; bit < 64; bit++) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
inline unsigned __sad(int a, int b, unsigned c) { return llabs((long long)a - b) + c; }
inline unsigned __usad(unsigned a, unsigned b, unsigned c) { return llabs((long long)a - b) + c; }
inline int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
inline int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
inline unsigned long long joined(unsigned low, unsigned high) { return (unsigned long long)high << 32 | low; }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return joined(low, high) << (by & 31) >> 32; }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return joined(low, high) >> (by & 31); }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= (joined(low, high) >> 8 * (choice >> 4 * i & 7) & 255) << 8 * i;
  return result;
}

#define SAME_BITS(name, From, To) inline To name(From x) { To y; memcpy(&y, &x, sizeof y); return y; }
SAME_BITS(__float_as_int, float, int) SAME_BITS(__int_as_float, int, float)
SAME_BITS(__float_as_uint, float, unsigned) SAME_BITS(__uint_as_float, unsigned, float)
SAME_BITS(__double_as_longlong, double, long long) SAME_BITS(__longlong_as_double, long long, double)
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double(joined(low, high)); }

#define ROUNDED(T, name, mode, parameters, result) \
  inline T name parameters { fesetround(mode); volatile T y = result; fesetround(FE_TONEAREST); return y; }
#define ROUNDINGS(T, name, ...)                                                                       \
  ROUNDED(T, name##_rn, FE_TONEAREST, __VA_ARGS__) ROUNDED(T, name##_rz, FE_TOWARDZERO, __VA_ARGS__) \
  ROUNDED(T, name##_ru, FE_UPWARD, __VA_ARGS__) ROUNDED(T, name##_rd, FE_DOWNWARD, __VA_ARGS__)
ROUNDINGS(int, __float2int, (float x), x != x ? 0 : fmin(fmax(rint((double)x), -0x1p31), 0x1p31 - 1))
ROUNDINGS(unsigned, __float2uint, (float x), fmin(fmax(rint((double)x), 0.0), 0x1p32 - 1))
ROUNDINGS(int, __double2int, (double x), fmin(fmax(rint(x), -0x1p31), 0x1p31 - 1))
ROUNDINGS(float, __int2float, (int x), x) ROUNDINGS(float, __uint2float, (unsigned x), x)
ROUNDINGS(float, __double2float, (double x), x)
ROUNDINGS(float, __fadd, (float a, float b), a + b) ROUNDINGS(float, __fmul, (float a, float b), a * b)
ROUNDINGS(float, __fdiv, (float a, float b), a / b) ROUNDINGS(float, __fsqrt, (float x), sqrtf(x))
ROUNDINGS(float, __fmaf, (float a, float b, float c), fmaf(a, b, c))

// The C library has some of these names already.
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __sincosf sincosf
#define sinpif(x) ((float)sin(M_PI * (float)(x)))
#define cospif(x) ((float)cos(M_PI * (float)(x)))
#define rsqrtf(x) (1 / sqrtf(x))
#define rsqrt(x) (1 / sqrt(x))
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline float rcbrtf(float x) { return 1 / cbrtf(x); }
inline float normcdff(float x) { return erfc(-x / M_SQRT2) / 2; }
inline float norm3df(float x, float y, float z) { return sqrtf(x * x + y * y + z * z); }

// For finite values only.
struct __half { unsigned short bits; };
inline float __half2float(__half h) {
  int exponent = h.bits >> 10 & 31, fraction = h.bits & 1023;
  return ldexpf(exponent ? 1024 + fraction : 2 * fraction, exponent - 25) * (h.bits >> 15 ? -1 : 1);
}
inline __half __float2half(float x) {
  int exponent = max(ilogbf(x), -14), steps = rintf(ldexpf(fabsf(x), 10 - exponent));
  return {(unsigned short)((signbit(x) ? 0x8000 : 0) + ((exponent + 14) << 10) + steps)};
}
inline __half __hmul(__half a, __half b) { return __float2half(__half2float(a) * __half2float(b)); }
// clang-format on
