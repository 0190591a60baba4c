
//: norms
// The squares are summed after scaling by a power of two, so that they neither overflow nor vanish.
template <class T> T __scaled_norm(int count, const T *p, int &exponent) {
  T most = 0, sum = 0;
  for (int i = 0; i < count; i++) most = fmax(most, fabs(p[i]));
  exponent = most > 0 && isfinite(most) ? ilogb(most) : 0;
  for (int i = 0; i < count; i++) {
    T x = ldexp(p[i], -exponent);
    sum = fma(x, x, sum);
  }
  return isinf(most) ? most : sqrt(sum);
}
#define __NORMS(T, f)                                                                     \
  T norm##f(int count, const T *p) { int exponent; T x = __scaled_norm(count, p, exponent); return ldexp(x, exponent); } \
  T rnorm##f(int count, const T *p) { int exponent; T x = __scaled_norm(count, p, exponent); return ldexp(1 / x, -exponent); }
__NORMS(float, f) __NORMS(double, )

//: error_functions
// The kin of erf, each from the device's own erf and erfc.
template <class T> T __scaled_erfc(T x) {
  if (x > 6) {
    T fraction = x;
    for (int k = 20; k > 0; k--) fraction = x + k * 0.5f / fraction;
    return (T)0.56418958354775628695 / fraction;
  }
  // The rounding of the square would grow in exp, so it is made up for.
  volatile T square = x * x;
  T near = exp((T)square) * erfc(x);
  return isinf(near) ? near : fma(near, fma(x, x, -square), near);
}
// Far to the left the rounding of erfc's argument would grow likewise. There its slope is about
// -2t times its value.
template <class T> T __normal_cdf(T x) {
  const T FACTOR = (T)-0.70710678118654752440;
  T factors_rest;
  if constexpr (sizeof(T) == 4) factors_rest = -1.21016175e-8f;
  else factors_rest = 4.833646656726457e-17;
  volatile T t = x * FACTOR;
  T near = erfc((T)t) / 2;
  return t > 1 && near > 0 ? fma(near, -2 * t * fma(x, factors_rest, fma(x, FACTOR, -t)), near) : near;
}
// Halley's method on erf(x) = e, or where that would lose digits, on erfc(x) = rest.
template <class T> T __inverse_erf(T e, T rest) {
  if (!(rest > 0)) return __dlgpu_float(rest == 0 ? 0x7f800000 : 0x7fc00000);
  T t = sqrt(1.3862944f - 2 * log(rest));
  T x = 2 * e < 1 ? e : 0.70711f * (t - (2.30753f + 0.27061f * t) / (1 + t * (0.99229f + 0.04481f * t)));
  for (int i = 0; i < 4; i++) {
    // Far out, both sides are scaled by exp(x^2), since erfc ends among the denormals.
    bool is_far = x > 6;
    T miss = is_far ? rest * exp(x * x / 2) * exp(x * x / 2) - __scaled_erfc(x) : 2 * e < 1 ? erf(x) - e : rest - erfc(x);
    x -= miss / ((T)1.12837916709551257390 * (is_far ? 1 : exp(-x * x)) + x * miss);
  }
  return x;
}
#define __ERROR_FUNCTIONS(T, f)                                                           \
  T erfcx##f(T x) { return __scaled_erfc(x); }                                            \
  T normcdf##f(T x) { return __normal_cdf(x); }                                           \
  T erfinv##f(T x) { return copysign(__inverse_erf(fabs(x), 1 - fabs(x)), x); }           \
  T erfcinv##f(T y) { return copysign(__inverse_erf(fabs(1 - y), fmin(y, 2 - y)), 1 - y); } \
  T normcdfinv##f(T p) { return erfcinv##f(2 * p) * (T)-1.41421356237309504880; }
__ERROR_FUNCTIONS(float, f) __ERROR_FUNCTIONS(float, ) __ERROR_FUNCTIONS(double, )

//: bessel
// Bessel functions, from their power series and, far out, from Hankel's expansions. The terms of a
// series cancel, so it is summed with twice the digits of a double. Floats are worked out as doubles.
namespace __bessel {
constexpr double FAR = 20, PI = 3.14159265358979323846;

struct precise { double high, low; }; // their sum
precise exact_sum(double a, double b) {
  double sum = a + b, share = sum - a;
  return {sum, (a - (sum - share)) + (b - share)};
}
precise operator+(precise a, precise b) {
  precise sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + a.low + b.low);
}
precise operator*(precise a, precise b) {
  double product = __dmul_rn(a.high, b.high);
  return exact_sum(product, fma(a.high, b.high, -product) + a.high * b.low + a.low * b.high);
}
precise operator*(precise a, double b) { return a * precise{b, 0}; }
precise operator/(precise a, precise b) {
  double first = a.high / b.high;
  return exact_sum(first, (a + b * -first).high / b.high);
}
precise operator/(precise a, double b) { return a / precise{b, 0}; }

// log(x / 2) plus Euler's constant, by the series of atanh.
precise logarithm(double x) {
  const precise EULER = {0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfabp-58}, LN2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
  int exponent = ilogb(x * 1.4142);
  double near_one = ldexp(x, -exponent);
  precise t = exact_sum(near_one, -1) / exact_sum(near_one, 1), power = t * 2, sum = EULER + LN2 * (exponent - 1);
  for (int k = 1; fabs(power.high) > 1e-32; k += 2, power = power * t * t) sum = sum + power / k;
  return sum;
}

// The sum over k of (sign x^2 / 4)^k / (k! (k + n)!), for an order n of 0 or 1. To make Y of it, each
// term is weighted with the logarithm, less the mean of the harmonic numbers of k and k + n.
template <bool IS_WEIGHTED> precise series(int n, double x, int sign) {
  precise ratio = precise{x, 0} * x * (0.25 * sign), term = {1, 0}, sum = {0, 0}, weight = {1, 0};
  if (IS_WEIGHTED) weight = logarithm(x) + precise{-0.5 * n, 0};
  for (int k = 1; fabs(term.high) > 1e-34; k++) {
    sum = sum + (IS_WEIGHTED ? term * weight : term);
    term = term * ratio / (k * (k + n));
    if (IS_WEIGHTED) weight = weight + precise{-0.5 * n - k, 0} / (k * (k + n));
  }
  return n ? sum * (x / 2) : sum;
}

// The even and the odd terms of Hankel's expansion. For J and Y each has alternating signs.
double2 hankel(int n, double x, int sign) {
  double even = 1, odd = 1;
  for (int k = 36; k > 0; k -= 2) {
    auto ratio = [=](int i) { return (4 * n - (2 * i - 1) * (2 * i - 1)) / (8.0 * i) / x; };
    even = 1 + sign * ratio(k - 1) * ratio(k) * even;
    odd = 1 + sign * ratio(k) * ratio(k + 1) * odd;
  }
  return {even, odd * (4 * n - 1) / 8 / x};
}

// J is that of `quarters` = n, and Y lags a quarter of a turn behind it.
double wave(int n, double x, int quarters) {
  if (isinf(x)) return 0;
  double2 sums = hankel(n, x, -1);
  double along = cos(x) + sin(x), across = sin(x) - cos(x);
  double value = quarters == 1 ? sums.x * across + sums.y * along : sums.x * along - sums.y * across;
  return (quarters == 2 ? -value : value) / (sqrt(PI) * sqrt(x));
}

// These three are for an order of 0 or 1, and but for Y, for no negative x.
double first_kind(int n, double x) { return x < FAR ? series<false>(n, x, -1).high : wave(n, x, n); }
double second_kind(int n, double x) {
  if (!(x > 0)) return log(x);
  if (x >= FAR) return wave(n, x, n + 1);
  if (n && x < 1e-30) return -2 / PI / x;
  return (series<true>(n, x, -1) + precise{(double)-n, 0} / x).high * (2 / PI);
}
double modified(int n, double x) {
  if (x < FAR) return series<false>(n, x, 1).high;
  if (x > 720) return exp(x);
  double2 sums = hankel(n, x, 1);
  // exp(x) overflows before the result does.
  return x < 700 ? exp(x) * (sums.x - sums.y) / sqrt(2 * PI * x) : exp(x / 2) * (sums.x - sums.y) / sqrt(2 * PI * x) * exp(x / 2);
}

// From orders 0 and 1 to n. That is stable for Y, and for J up to the order x.
double upward(int n, double x, double before, double value) {
  for (int k = 1; k < n && !isinf(value); k++) {
    double next = 2.0 * k / x * value - before;
    before = value, value = next;
  }
  return n ? value : before;
}
// Beyond the order x, J has no zeros, and each order's ratio to the one before is a continued fraction.
double of_order(int n, double x) {
  int stable = fmin(x, (double)n);
  double value = upward(stable, x, first_kind(0, x), first_kind(1, x)), ratio = 0;
  if (stable == n) return value;
  for (long k = n + 20L + (long)(10 * cbrt(x)); k > stable; k--) {
    ratio = x / (2 * k - x * ratio);
    if (k <= n) value *= ratio;
  }
  return value;
}
}

double j0(double x) { return __bessel::first_kind(0, fabs(x)); }
double j1(double x) { return copysign(1.0, x) * __bessel::first_kind(1, fabs(x)); }
double y0(double x) { return __bessel::second_kind(0, x); }
double y1(double x) { return __bessel::second_kind(1, x); }
double jn(int n, double x) { return n < 0 ? nan("") : (n & 1 ? copysign(1.0, x) : 1) * __bessel::of_order(n, fabs(x)); }
double yn(int n, double x) { return n < 0 ? nan("") : __bessel::upward(n, x, y0(x), y1(x)); }
double cyl_bessel_i0(double x) { return __bessel::modified(0, fabs(x)); }
double cyl_bessel_i1(double x) { return copysign(__bessel::modified(1, fabs(x)), x); }
#define __IN_FLOAT(name) float name##f(float x) { return name((double)x); } float name(float x) { return name##f(x); }
#define __OF_ORDER(name) float name##f(int n, float x) { return name(n, (double)x); } float name(int n, float x) { return name##f(n, x); }
__IN_FLOAT(j0) __IN_FLOAT(j1) __IN_FLOAT(y0) __IN_FLOAT(y1) __OF_ORDER(jn) __OF_ORDER(yn)
__IN_FLOAT(cyl_bessel_i0) __IN_FLOAT(cyl_bessel_i1)

//: complex
// What cuComplex.h adds.
#define __COMPLEX(Z, T, f)                                                                \
  typedef T##2 Z;                                                                         \
  Z make_##Z(T real, T imaginary) { return {real, imaginary}; }                           \
  T cuCreal##f(Z z) { return z.x; }                                                       \
  T cuCimag##f(Z z) { return z.y; }                                                       \
  T cuCabs##f(Z z) { return hypot(z.x, z.y); }                                            \
  Z cuConj##f(Z z) { return {z.x, -z.y}; }                                                \
  Z cuCadd##f(Z a, Z b) { return {a.x + b.x, a.y + b.y}; }                                \
  Z cuCsub##f(Z a, Z b) { return {a.x - b.x, a.y - b.y}; }                                \
  Z cuCmul##f(Z a, Z b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }        \
  Z cuCfma##f(Z a, Z b, Z c) { return {c.x + a.x * b.x - a.y * b.y, c.y + a.x * b.y + a.y * b.x}; } \
  Z cuCdiv##f(Z a, Z b) {                                                                 \
    T size = fabs(b.x) + fabs(b.y); /* dividing by it keeps the squares in range */       \
    Z unit = {b.x / size, b.y / size}, product = cuCmul##f({a.x / size, a.y / size}, cuConj##f(unit)); \
    T square = unit.x * unit.x + unit.y * unit.y;                                         \
    return {product.x / square, product.y / square};                                      \
  }
__COMPLEX(cuFloatComplex, float, f) __COMPLEX(cuDoubleComplex, double, )
typedef float2 cuComplex;
float2 make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
double2 cuComplexFloatToDouble(float2 z) { return {z.x, z.y}; }
float2 cuComplexDoubleToFloat(double2 z) { return {(float)z.x, (float)z.y}; }
