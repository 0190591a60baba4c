//: real DLG_REAL
// CUDA's functions are within OpenCL's error bounds, and agree with C99 at the edges.
template <class... A> using real = when<is_same<common<A...>, double>, double, float>;
#define DLG_REAL(name, params, ...) DLG_LANEWISE(name, real, T, params, __VA_ARGS__)

//: DLG_SCALED
// The second argument is an int, whatever it was given as.
template <class... A> using real_of_first = real<foremost<A...>>;
#define DLG_SCALED(name, ...) DLG_LANEWISE(name, real_of_first, T, (T x, int n), __VA_ARGS__)

//: DLG_UNARY
#define DLG_UNARY(name) DLG_REAL(name, (T x), ::name(x))
//: DLG_BINARY
#define DLG_BINARY(name) DLG_REAL(name, (T x, T y), ::name(x, y))
//: DLG_RELAXED
// Under fast math, a float goes to the hardware's approximation.
#define DLG_RELAXED(name) \
  DLG_REAL(name, (T x), relaxed && sizeof(T) == 4 ? T(::__##name##f(x)) : ::name(x))
//: pi
constexpr double pi = 3.14159265358979323846;
//: infinity not_a_number
// Through variables, because in an expression NVRTC leaves these divisions to the device.
constexpr float infinite_float = 1.0f / 0.0f, undefined_float = -(0.0f / 0.0f);
constexpr float infinity() { return infinite_float; }
constexpr float not_a_number() { return undefined_float; }
//@ __builtin_inff __builtin_nanf
constexpr float __builtin_inff() { return infinity(); }
constexpr float __builtin_nanf(const char *) { return not_a_number(); }

DLG_UNARY(acos)
DLG_UNARY(acosh)
DLG_UNARY(asin)
DLG_UNARY(asinh)
DLG_UNARY(atan)
DLG_UNARY(atanh)
DLG_UNARY(cbrt)
DLG_UNARY(ceil)
DLG_UNARY(cosh)
DLG_UNARY(cospi)
DLG_UNARY(erf)
DLG_UNARY(erfc)
DLG_UNARY(exp2)
DLG_UNARY(expm1)
DLG_UNARY(fabs)
DLG_UNARY(floor)
DLG_UNARY(lgamma)
DLG_UNARY(log1p)
DLG_UNARY(logb)
DLG_UNARY(rint)
DLG_UNARY(round)
DLG_UNARY(rsqrt)
DLG_UNARY(sinh)
DLG_UNARY(sinpi)
DLG_UNARY(sqrt)
DLG_UNARY(tan)
DLG_UNARY(tanh)
DLG_UNARY(tgamma)
DLG_UNARY(trunc)
DLG_RELAXED(cos)
DLG_RELAXED(exp)
DLG_RELAXED(exp10)
DLG_RELAXED(log)
DLG_RELAXED(log10)
DLG_RELAXED(log2)
DLG_RELAXED(sin)
DLG_BINARY(atan2)
DLG_BINARY(copysign)
DLG_BINARY(fdim)
DLG_BINARY(fmax)
DLG_BINARY(fmin)
DLG_BINARY(fmod)
DLG_BINARY(hypot)
DLG_BINARY(nextafter)
DLG_BINARY(pow)
DLG_BINARY(remainder)
DLG_REAL(acospi, (T x), ::acos(x) / T(pi))
DLG_REAL(asinpi, (T x), ::asin(x) / T(pi))
DLG_REAL(atanpi, (T x), ::atan(x) / T(pi))
DLG_REAL(atan2pi, (T y, T x), ::atan2(y, x) / T(pi))
DLG_REAL(tanpi, (T x), ::sinpi(x) / ::fabs(::cospi(x)) * (::cospi(x) < 0 ? -1 : 1))
DLG_REAL(fma, (T a, T b, T c), ::fma(a, b, c))
DLG_REAL(mad, (T a, T b, T c), a * b + c)
DLG_SCALED(ldexp, ::ldexp(x, n))
DLG_REAL(maxmag, (T x, T y), ::fabs(x) > ::fabs(y) ? x : ::fabs(y) > ::fabs(x) ? y : ::fmax(x, y))
DLG_REAL(minmag, (T x, T y), ::fabs(x) < ::fabs(y) ? x : ::fabs(y) < ::fabs(x) ? y : ::fmin(x, y))
DLG_LANEWISE(ilogb, real, int, (T x), x != x ? 0x7fffffff : ::ilogb(x))

//: coded_nan
inline float coded_nan(uint code) { return ::__uint_as_float(code | 0x7fc00000); }
inline double coded_nan(ulong code) { return ::__longlong_as_double(code | 0x7ff8ULL << 48); }
DLG_LANEWISE(nan, integer, auto, (T code), coded_nan(unsigned_like<T>(code)))

DLG_REAL(powr, (T x, T y),
         x < 0 || x != x || y != y || (y == 0 && (x == 0 || ::isinf(x))) || (x == 1 && ::isinf(y))
             ? not_a_number() : ::pow(::fabs(x), y))

//: whole_power
template <class T> inline T whole_power(T x, int n) {
  T size = ::pow(::fabs(x), T(n));
  // A float holds only the upper bits of a large n. The rest matter only where x is near 1.
  T rest = T(n - slong(T(n))) * (::fabs(x) - 1);
  if (::fabs(rest) < 1 && size < infinity()) size += size * rest;
  return n & 1 ? ::copysign(size, x) : size;
}
DLG_SCALED(pown, whole_power(x, n))

//: whole_root
inline double whole_root(double x, int n, bool refine) {
  if (n == 0 || (x < 0 && !(n & 1))) return not_a_number();
  double size = ::pow(::fabs(x), 1.0 / n);
  // One Newton step makes up for the rounding of 1 / n.
  double excess = refine ? ::pow(size, double(n)) / ::fabs(x) - 1 : 1;
  if (::fabs(excess) < 1e-9) size -= size * excess / n;
  return n & 1 ? ::copysign(size, x) : size;
}
DLG_SCALED(rootn, whole_root(x, n, sizeof(T) == 8))

//: fraction
template <class T> inline T fraction(T x, T *whole) {
  T below = ::floor(x);
  *whole = below;
  if (::isinf(x) || x == 0) return ::copysign(T(0), x);
  return x != x ? x : ::fmin(x - below, T(sizeof(T) == 4 ? 0x1.fffffep-1 : 0x1.fffffffffffffp-1));
}
DLG_REAL(fract, (T x, T *whole), fraction(x, whole))
DLG_REAL(modf, (T x, T *whole), ::modf(x, whole))
DLG_REAL(frexp, (T x, int *exponent), ::frexp(x, exponent))
DLG_REAL(sincos, (T x, T *cosine), *cosine = cos(x), sin(x))
DLG_REAL(lgamma_r, (T x, int *sign),
         *sign = x > 0 ? 1 : x == ::floor(x) || x != x ? 0 : ::fmod(::floor(x), T(2)) ? -1 : 1,
         ::lgamma(x))

//: rest_and_quotient
// OpenCL wants seven bits of the quotient, and CUDA's remquo gives three.
template <class T> inline T rest_and_quotient(T x, T y, int *quotient) {
  T step = ::fabs(y);
  T reduced = ::fmod(::fabs(x), 128 * step);
  T count = ::rint(reduced / step - ::remainder(reduced, step) / step);
  int bits = count == count ? int(count) & 127 : 0;
  *quotient = (x < 0) != (y < 0) ? -bits : bits;
  return ::remainder(x, y);
}
DLG_REAL(remquo, (T x, T y, int *quotient), rest_and_quotient(x, y, quotient))

//: DLG_FLOAT
template <class...> using only_float = float;
#define DLG_FLOAT(name, params, ...) DLG_LANEWISE(name, only_float, T, params, __VA_ARGS__)
//: rough_root
inline float rough_root(float x) {
  asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
  return x;
}
DLG_FLOAT(native_cos, (T x), ::__cosf(x))
DLG_FLOAT(native_divide, (T x, T y), ::__fdividef(x, y))
DLG_FLOAT(native_exp, (T x), ::__expf(x))
DLG_FLOAT(native_exp2, (T x), ::exp2f(x))
DLG_FLOAT(native_exp10, (T x), ::__exp10f(x))
DLG_FLOAT(native_log, (T x), ::__logf(x))
DLG_FLOAT(native_log2, (T x), ::__log2f(x))
DLG_FLOAT(native_log10, (T x), ::__log10f(x))
DLG_FLOAT(native_powr, (T x, T y), ::__powf(x, y))
DLG_FLOAT(native_recip, (T x), ::__fdividef(1, x))
DLG_FLOAT(native_rsqrt, (T x), ::rsqrtf(x))
DLG_FLOAT(native_sin, (T x), ::__sinf(x))
DLG_FLOAT(native_sqrt, (T x), rough_root(x))
DLG_FLOAT(native_tan, (T x), ::__tanf(x))
// The half_ functions have error bounds over a range where the approximations above have none.
DLG_FLOAT(half_cos, (T x), ::cosf(x))
DLG_FLOAT(half_divide, (T x, T y), x / y)
DLG_FLOAT(half_exp, (T x), ::expf(x))
DLG_FLOAT(half_exp2, (T x), ::exp2f(x))
DLG_FLOAT(half_exp10, (T x), ::exp10f(x))
DLG_FLOAT(half_log, (T x), ::logf(x))
DLG_FLOAT(half_log2, (T x), ::log2f(x))
DLG_FLOAT(half_log10, (T x), ::log10f(x))
DLG_FLOAT(half_powr, (T x, T y), powr(x, y))
DLG_FLOAT(half_recip, (T x), 1 / x)
DLG_FLOAT(half_rsqrt, (T x), ::rsqrtf(x))
DLG_FLOAT(half_sin, (T x), ::sinf(x))
DLG_FLOAT(half_sqrt, (T x), rough_root(x))
DLG_FLOAT(half_tan, (T x), ::tanf(x))

DLG_REAL(degrees, (T x), T(180 / pi) * x)
DLG_REAL(radians, (T x), T(pi / 180) * x)
DLG_REAL(mix, (T x, T y, T a), x + (y - x) * a)
DLG_REAL(step, (T edge, T x), x < edge ? 0 : 1)
DLG_REAL(sign, (T x), x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)
//: hermite
template <class T> inline T hermite(T t) { return t * t * (3 - 2 * t); }
DLG_REAL(smoothstep, (T low, T high, T x), hermite(clamp((x - low) / (high - low), T(0), T(1))))

//: DLG_TEST
// True is 1 in a scalar, and all ones in a lane as wide as the operand's.
#define DLG_TEST(name, params, ...) \
  DLG_LANEWISE(name##_bit, real, signed_like<T>, params, bool(__VA_ARGS__)) \
  template <class... A> inline auto name(A... a) { \
    if constexpr (lanes<A...> == 1) return int(name##_bit(a...)); \
    else return -name##_bit(a...); \
  }
//: least_normal
template <class T> constexpr T least_normal = T(sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022);
DLG_TEST(isequal, (T x, T y), x == y)
DLG_TEST(isnotequal, (T x, T y), x != y)
DLG_TEST(isgreater, (T x, T y), x > y)
DLG_TEST(isgreaterequal, (T x, T y), x >= y)
DLG_TEST(isless, (T x, T y), x < y)
DLG_TEST(islessequal, (T x, T y), x <= y)
DLG_TEST(islessgreater, (T x, T y), x < y || x > y)
DLG_TEST(isordered, (T x, T y), x == x && y == y)
DLG_TEST(isunordered, (T x, T y), x != x || y != y)
DLG_TEST(isfinite, (T x), ::isfinite(x))
DLG_TEST(isinf, (T x), ::isinf(x))
DLG_TEST(isnan, (T x), x != x)
DLG_TEST(isnormal, (T x), ::isfinite(x) && ::fabs(x) >= least_normal<T>)
DLG_TEST(signbit, (T x), as<signed_like<T>>(x) < 0)

//@ dot
template <class A, class B> inline auto dot(A a, B b) {
  typedef real<A, B> T;
  T sum = T(lane(a, 0)) * T(lane(b, 0));
  for (int i = 1; i < lanes<A, B>; i++) sum += T(lane(a, i)) * T(lane(b, i));
  return sum;
}

//@ cross
template <class T, int N> inline vec<T, N> cross(vec<T, N> a, vec<T, N> b) {
  static_assert(N == 3 || N == 4, "cross takes vectors of 3 or 4");
  vec<T, N> r{};
  r.s[0] = a.s[1] * b.s[2] - a.s[2] * b.s[1];
  r.s[1] = a.s[2] * b.s[0] - a.s[0] * b.s[2];
  r.s[2] = a.s[0] * b.s[1] - a.s[1] * b.s[0];
  return r;
}

//: is_safe_square rescaling
// Where a sum of squares has overflowed or lost bits, a power of two brings it into range.
template <class T> inline bool is_safe_square(T square) {
  return relaxed || (square >= least_normal<T> * T(0x1p30) && square < infinity());
}
template <class T> inline T rescaling(T square) {
  if (sizeof(T) == 4) return square < 1 ? 0x1p100 : 0x1p-70;
  return square < 1 ? 0x1p600 : 0x1p-600;
}

//@ length distance
template <class V> inline auto length(V v) {
  auto square = dot(v, v);
  if (is_safe_square(square)) return ::sqrt(square);
  auto scale = rescaling(square);
  return ::sqrt(dot(v * scale, v * scale)) * (1 / scale);
}
template <class A, class B> inline auto distance(A a, B b) { return length(a - b); }

//@ normalize
template <class V> inline V normalize(V v) {
  typedef real<V> T;
  T square = dot(v, v);
  if (!is_safe_square(square)) {
    v *= rescaling(square);
    // Beside an infinite component, the finite ones count for nothing.
    if (dot(v, v) == infinity())
      v = each<lanes<V>>([&](int i) { return ::copysign(T(::isinf(lane(v, i)) ? 1 : 0), lane(v, i)); });
    square = dot(v, v);
  }
  return square == 0 ? v : v * ::rsqrt(square);
}

//@ fast_length fast_distance fast_normalize
template <class V> inline float fast_length(V v) { return rough_root(dot(v, v)); }
template <class A, class B> inline float fast_distance(A a, B b) { return fast_length(a - b); }
template <class V> inline V fast_normalize(V v) {
  float square = dot(v, v);
  return square == 0 ? v : v * ::rsqrtf(square);
}
