// Built-in functions of OpenCL C that are written in terms of simpler ones, so that a target needs
// only those. ir/built_in_list.h has their types, and sections.h explains the sections.
//
// A section is read anew for each type that it is called with, and is not preprocessed. It is for one
// lane, unless its row says that it takes whole vectors. These names are defined for it:
//
//   T           the type of a lane            G         T, or the vector of it
//   U, S        unsigned and signed, like T   R         the type of a lane of the result
//   N           the number of lanes of G      BITS      the width of T
//   IS_REAL     whether T is float or double  HIGHEST, LOWEST   the ends of R, if that is an integer
//   IS_RELAXED  whether fast math is on

//: min
T min(T x, T y) { if (IS_REAL) return fmin(x, y); else return y < x ? y : x; }

//: max
T max(T x, T y) { if (IS_REAL) return fmax(x, y); else return x < y ? y : x; }

//: clamp
T clamp(T x, T low, T high) { return min(max(x, low), high); }

//: select
// The parser has turned a vector's mask into 0 or 1.
T select(T no, T yes, S is_yes) { return is_yes ? yes : no; }

//: bitselect
T bitselect(T a, T b, T c) {
  U mask = __builtin_astype(c, U);
  return __builtin_astype((U)((__builtin_astype(a, U) & ~mask) | (__builtin_astype(b, U) & mask)), T);
}

//: abs
U abs(T x) { return x < 0 ? (U)0 - (U)x : (U)x; }

//: abs_diff
U abs_diff(T x, T y) { return x < y ? (U)y - (U)x : (U)x - (U)y; }

//: add_sat
T add_sat(T x, T y) {
  return y > 0 ? (x > HIGHEST - y ? HIGHEST : x + y) : (x < LOWEST - y ? LOWEST : x + y);
}

//: sub_sat
T sub_sat(T x, T y) {
  return y > 0 ? (x < LOWEST + y ? LOWEST : x - y) : (x > HIGHEST + y ? HIGHEST : x - y);
}

//: hadd
T hadd(T x, T y) { return (x >> 1) + (y >> 1) + (x & y & 1); }

//: rhadd
T rhadd(T x, T y) { return (x >> 1) + (y >> 1) + ((x | y) & 1); }

//: mad_hi
T mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; }

//: mad_sat
// Adds in twice the width, and sees whether the upper half says more than the sign.
T mad_sat(T x, T y, T z) {
  U low = (ulong)x * (ulong)y + (ulong)z;
  T high = (U)mul_hi(x, y) + (U)(low < (U)z) - (U)(z < 0);
  return high == (T)((T)low < 0 ? -1 : 0) ? (T)low : high < 0 ? LOWEST : HIGHEST;
}

//: mul24
// A whole product is the faster one on every CUDA device.
T mul24(T x, T y) { return (uint)x * (uint)y; }

//: mad24
T mad24(T x, T y, T z) { return (uint)x * (uint)y + (uint)z; }

//: upsample
R upsample(T high, U low) { return (ulong)high << BITS | low; }

//: saturate
// This stands behind convert_TYPE_sat.
R saturate(T x) {
  if (IS_REAL) return x != x ? 0 : x <= (T)LOWEST ? LOWEST : x >= (T)HIGHEST ? HIGHEST : (R)x;
  else if (x < 0) return (long)x < (long)LOWEST ? LOWEST : (R)x;
  else return (ulong)x > (ulong)HIGHEST ? HIGHEST : (R)x;
}

//: any
int any(G mask) {
  int found = 0;
  for (int i = 0; i < N; i++) found |= ((T *)&mask)[i] < 0;
  return found;
}

//: all
int all(G mask) { return !any((G)~mask); }

//: clz_of_clang
int clz_of_clang(T x) { return clz(x); }

//: ctz_of_clang
int ctz_of_clang(T x) { return popcount((x & -x) - 1); }

//: ffs_of_clang
int ffs_of_clang(T x) { return BITS - clz(x & -x); }

//: popcount_of_clang
int popcount_of_clang(T x) { return popcount(x); }

//: acospi
T acospi(T x) { return acos(x) / (T)3.14159265358979323846; }

//: asinpi
T asinpi(T x) { return asin(x) / (T)3.14159265358979323846; }

//: atanpi
T atanpi(T x) { return atan(x) / (T)3.14159265358979323846; }

//: atan2pi
T atan2pi(T y, T x) { return atan2(y, x) / (T)3.14159265358979323846; }

//: tanpi
T tanpi(T x) { return sinpi(x) / fabs(cospi(x)) * (cospi(x) < 0 ? -1 : 1); }

//: degrees
T degrees(T x) { return (T)(180 / 3.14159265358979323846) * x; }

//: radians
T radians(T x) { return (T)(3.14159265358979323846 / 180) * x; }

//: mad
T mad(T a, T b, T c) { return a * b + c; }

//: maxmag
T maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }

//: minmag
T minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }

//: mix
T mix(T x, T y, T a) { return x + (y - x) * a; }

//: step
T step(T edge, T x) { return x < edge ? 0 : 1; }

//: smoothstep
T smoothstep(T low, T high, T x) {
  T t = clamp((x - low) / (high - low), (T)0, (T)1);
  return t * t * (3 - 2 * t);
}

//: sign
T sign(T x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0; }

//: nan
R nan(T code) {
  if (BITS == 16) return as_half((ushort)(code | 0x7e00));
  else if (BITS == 32) return as_float((uint)code | 0x7fc00000);
  else return as_double((ulong)code | 0x7ff8UL << 48);
}

//: powr
T powr(T x, T y) {
  if (x < 0 || x != x || y != y || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y)))
    return __builtin_nanf("");
  return pow(fabs(x), y);
}

//: half_powr
T half_powr(T x, T y) { return powr(x, y); }

//: pown
T pown(T x, int n) {
  T size = pow(fabs(x), (T)n);
  // A float holds only the upper bits of a large n. The rest matter only where x is near 1.
  T rest = (T)(n - (long)(T)n) * (fabs(x) - 1);
  if (fabs(rest) < 1 && size < __builtin_inff()) size += size * rest;
  return n & 1 ? copysign(size, x) : size;
}

//: rootn
T rootn(T value, int n) {
  double x = value;
  if (n == 0 || (x < 0 && !(n & 1))) return __builtin_nanf("");
  double size = pow(fabs(x), 1.0 / n);
  // One Newton step makes up for the rounding of 1 / n.
  double excess = BITS == 64 ? pow(size, (double)n) / fabs(x) - 1 : 1;
  if (fabs(excess) < 1e-9) size -= size * excess / n;
  return n & 1 ? copysign(size, x) : size;
}

//: fract
T fract(T x, T *whole) {
  T below = floor(x);
  *whole = below;
  if (isinf(x) || x == 0) return copysign((T)0, x);
  return x != x ? x : fmin(x - below, (T)(BITS == 32 ? 0x1.fffffep-1 : 0x1.fffffffffffffp-1));
}

//: sincos
T sincos(T x, T *cosine) {
  *cosine = cos(x);
  return sin(x);
}

//: lgamma_r
T lgamma_r(T x, int *sign) {
  *sign = x > 0 ? 1 : x == floor(x) || x != x ? 0 : fmod(floor(x), (T)2) ? -1 : 1;
  return lgamma(x);
}

//: remquo
// OpenCL wants seven bits of the quotient, and C's remquo gives three.
T remquo(T x, T y, int *quotient) {
  T size = fabs(y);
  T reduced = fmod(fabs(x), 128 * size);
  T count = rint(reduced / size - remainder(reduced, size) / size);
  int bits = count == count ? (int)count & 127 : 0;
  *quotient = (x < 0) != (y < 0) ? -bits : bits;
  return remainder(x, y);
}

//: isequal
int isequal(T x, T y) { return x == y; }

//: isnotequal
int isnotequal(T x, T y) { return x != y; }

//: isgreater
int isgreater(T x, T y) { return x > y; }

//: isgreaterequal
int isgreaterequal(T x, T y) { return x >= y; }

//: isless
int isless(T x, T y) { return x < y; }

//: islessequal
int islessequal(T x, T y) { return x <= y; }

//: islessgreater
int islessgreater(T x, T y) { return x < y || x > y; }

//: isordered
int isordered(T x, T y) { return x == x && y == y; }

//: isunordered
int isunordered(T x, T y) { return x != x || y != y; }

//: isfinite
int isfinite(T x) { return fabs(x) < __builtin_inff(); }

//: isinf
int isinf(T x) { return fabs(x) == __builtin_inff(); }

//: isnan
int isnan(T x) { return x != x; }

//: isnormal
int isnormal(T x) { return isfinite(x) && fabs(x) >= (T)(BITS == 32 ? 0x1p-126 : 0x1p-1022); }

//: signbit
int signbit(T x) { return __builtin_astype(x, S) < 0; }

//: dot
T dot(G a, G b) {
  T *x = (T *)&a, *y = (T *)&b;
  T sum = x[0] * y[0];
  if (N > 1) sum += x[1] * y[1];
  if (N > 2) sum += x[2] * y[2];
  if (N > 3) sum += x[3] * y[3];
  return sum;
}

//: cross
G cross(G a, G b) { return (G){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

//: squares
// Where a sum of squares has overflowed or lost bits, a power of two brings it into range.
bool is_safe(T square) {
  return IS_RELAXED || (square >= (T)(BITS == 32 ? 0x1p-96 : 0x1p-992) && square < __builtin_inff());
}
T rescaling(T square) {
  if (BITS == 32) return square < 1 ? 0x1p100f : 0x1p-70f;
  else return square < 1 ? 0x1p600 : 0x1p-600;
}

//: length
//+ squares
T length(G v) {
  T square = dot(v, v);
  if (is_safe(square)) return sqrt(square);
  T scale = rescaling(square);
  return sqrt(dot(v * scale, v * scale)) * (1 / scale);
}

//: distance
T distance(G a, G b) { return length(a - b); }

//: normalize
//+ squares
G normalize(G v) {
  T square = dot(v, v);
  if (!is_safe(square)) {
    v *= rescaling(square);
    // Beside an infinite component, the finite ones count for nothing.
    if (dot(v, v) == __builtin_inff()) v = copysign(isinf(v) ? (G)1 : (G)0, v);
    square = dot(v, v);
  }
  return square == 0 ? v : v * rsqrt(square);
}

//: fast_length
T fast_length(G v) { return native_sqrt(dot(v, v)); }

//: fast_distance
T fast_distance(G a, G b) { return fast_length(a - b); }

//: fast_normalize
G fast_normalize(G v) {
  T square = dot(v, v);
  return square == 0 ? v : v * rsqrt(square);
}

//: copy_together
// This stands behind the asynchronous copies: the work-items share the elements out.
int copy_together(G *to, ulong to_step, const G *from, ulong from_step, ulong count) {
  uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  uint place = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  for (ulong i = place; i < count; i += size) to[i * to_step] = from[i * from_step];
  return 1;
}
