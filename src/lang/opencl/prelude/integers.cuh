//: DLG_NUMBER
#define DLG_NUMBER(name, params, ...) DLG_LANEWISE(name, common, T, params, __VA_ARGS__)

//: DLG_INTEGER integer
template <class... A> struct integer_of {
  typedef common<A...> type;
  static_assert(!is_real<type>, "this built-in function takes integers");
};
template <class... A> using integer = typename integer_of<A...>::type;
#define DLG_INTEGER(name, params, ...) DLG_LANEWISE(name, integer, T, params, narrowed<T>(__VA_ARGS__))

//: lesser greater
template <class T> inline T lesser(T x, T y) {
  if constexpr (is_real<T>) return ::fmin(x, y);
  else return y < x ? y : x;
}
template <class T> inline T greater(T x, T y) {
  if constexpr (is_real<T>) return ::fmax(x, y);
  else return x < y ? y : x;
}

DLG_NUMBER(min, (T x, T y), lesser(x, y))
DLG_NUMBER(max, (T x, T y), greater(x, y))
DLG_NUMBER(clamp, (T x, T low, T high), lesser(greater(x, low), high))

//: pick_bits
template <class T> inline T pick_bits(T a, T b, T c) {
  typedef unsigned_like<T> U;
  return as<T>(U((as<U>(a) & ~as<U>(c)) | (as<U>(b) & as<U>(c))));
}
DLG_NUMBER(bitselect, (T a, T b, T c), pick_bits(a, b, c))

//: gap
template <class T, class U = unsigned_like<T>> inline U gap(T x, T y) {
  return narrowed<U>(x < y ? U(y) - U(x) : U(x) - U(y));
}
DLG_LANEWISE(abs, integer, unsigned_like<T>, (T x), gap(x, T(0)))
DLG_LANEWISE(abs_diff, integer, unsigned_like<T>, (T x, T y), gap(x, y))

DLG_INTEGER(add_sat, (T x, T y),
            y > 0 ? (x > highest<T> - y ? highest<T> : x + y) : (x < lowest<T> - y ? lowest<T> : x + y))
DLG_INTEGER(sub_sat, (T x, T y),
            y > 0 ? (x < lowest<T> + y ? lowest<T> : x - y) : (x > highest<T> + y ? highest<T> : x - y))
DLG_INTEGER(hadd, (T x, T y), (x >> 1) + (y >> 1) + (x & y & 1))
DLG_INTEGER(rhadd, (T x, T y), (x >> 1) + (y >> 1) + ((x | y) & 1))
DLG_INTEGER(clz, (T x),
            sizeof(T) == 8 ? ::__clzll(x) : ::__clz(unsigned_like<T>(x)) - (32 - width<T>))
DLG_INTEGER(popcount, (T x), sizeof(T) == 8 ? ::__popcll(x) : ::__popc(unsigned_like<T>(x)))

//: rotated
template <class U> inline U rotated(U x, uint n) {
  if constexpr (sizeof(U) == 4) return ::__funnelshift_l(x, x, n);
  else return x << (n & (width<U> - 1)) | x >> (-n & (width<U> - 1));
}
DLG_INTEGER(rotate, (T x, T n), rotated<unsigned_like<T>>(x, n))

//: high_product
template <class T> inline T high_product(T x, T y) {
  if constexpr (sizeof(T) == 8) return is_signed<T> ? ::__mul64hi(x, y) : ::__umul64hi(x, y);
  else if constexpr (sizeof(T) == 4) return is_signed<T> ? ::__mulhi(x, y) : ::__umulhi(x, y);
  else return uint(x) * uint(y) >> width<T>;
}
DLG_INTEGER(mul_hi, (T x, T y), high_product(x, y))
DLG_INTEGER(mad_hi, (T x, T y, T z), unsigned_like<T>(high_product(x, y)) + unsigned_like<T>(z))

//: saturated_mad
// Adds in twice the width, and sees whether the upper half says more than the sign.
template <class T> inline T saturated_mad(T x, T y, T z) {
  typedef unsigned_like<T> U;
  U low = U(ulong(x) * ulong(y) + ulong(z));
  T high = T(U(high_product(x, y)) + U(low < U(z)) - U(z < 0));
  return high == T(T(low) < 0 ? -1 : 0) ? T(low) : high < 0 ? lowest<T> : highest<T>;
}
DLG_INTEGER(mad_sat, (T x, T y, T z), saturated_mad(x, y, z))

//: word
// These take only int and uint. A whole product is the faster one on every CUDA device.
template <class... A> using word = when<(is_same<element<A>, uint> || ...), uint, int>;
DLG_LANEWISE(mul24, word, T, (T x, T y), uint(x) * uint(y))
DLG_LANEWISE(mad24, word, T, (T x, T y, T z), uint(x) * uint(y) + uint(z))

//: first_of doubled
template <class... A> using first_of = integer<foremost<A...>>;
template <class T, class W = when<sizeof(T) == 1, short, when<sizeof(T) == 2, int, slong>>>
using doubled = when<is_signed<T>, W, unsigned_like<W>>;
DLG_LANEWISE(upsample, first_of, doubled<T>, (T high, unsigned_like<T> low),
             unsigned_like<doubled<T>>(high) << width<T> | low)
