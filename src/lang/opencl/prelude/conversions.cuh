//: usual_rounding rte rtz rtp rtn
// The usual rounding is toward zero for an integer result, and to nearest for a real one.
enum rounding { usual_rounding, rte, rtz, rtp, rtn };

//: convert
#define DLG_ROUNDED(conversion, x) \
  (R == rtz ? ::conversion##_rz(x) : R == rtp ? ::conversion##_ru(x) : ::conversion##_rd(x))

template <class To, rounding R, class From> inline To to_real(From x) {
  if constexpr (R == usual_rounding || R == rte || sizeof(From) < sizeof(To) || is_same<From, To>) return To(x);
  else if constexpr (is_real<From>) return DLG_ROUNDED(__double2float, x);
  // Not through 64 bits: NVRTC 11.8 narrows that conversion again, and loses its rounding.
  else if constexpr (sizeof(From) == 4) return is_signed<From> ? DLG_ROUNDED(__int2float, x) : DLG_ROUNDED(__uint2float, x);
  else if constexpr (sizeof(To) == 4) return is_signed<From> ? DLG_ROUNDED(__ll2float, x) : DLG_ROUNDED(__ull2float, x);
  else return is_signed<From> ? DLG_ROUNDED(__ll2double, x) : DLG_ROUNDED(__ull2double, x);
}

template <class To, bool Saturate, rounding R, class From> inline To to_integer(From x) {
  if constexpr (is_real<From>) {
    x = R == rte ? ::rint(x) : R == rtp ? ::ceil(x) : R == rtn ? ::floor(x) : x;
    if (Saturate && x != x) return 0;
    if (Saturate && x <= From(lowest<To>)) return lowest<To>;
    if (Saturate && x >= From(highest<To>)) return highest<To>;
  } else if (Saturate) {
    if (x < 0 ? slong(x) < slong(lowest<To>) : ulong(x) > ulong(highest<To>))
      return x < 0 ? lowest<To> : highest<To>;
  }
  return narrowed<To>(x);
}

template <class To, bool Saturate, rounding R, class From> inline To convert(From from) {
  static_assert(lanes<To> == lanes<From>, "a conversion keeps the number of components");
  typedef element<To> T;
  return each<lanes<To>>([&](int i) {
    if constexpr (is_real<T>) return to_real<T, R, element<From>>(lane(from, i));
    else return to_integer<T, Saturate, R, element<From>>(lane(from, i));
  });
}

//: load store
// Lane by lane, since the address need only suit an element.
template <int N, class T> inline vec<T, N> load(ulong index, const volatile T *from) {
  return each<N>([&](int i) { return ((const T *)from)[index * N + i]; });
}
template <int N, class T> inline void store(same<vec<T, N>> v, ulong index, volatile T *to) {
  for (int i = 0; i < N; i++) ((T *)to)[index * N + i] = v.s[i];
}

//: load_halves
template <int N, int Stride> inline auto load_halves(ulong index, const void *from) {
  return each<N>([&](int i) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(((const ushort *)from)[index * Stride + i]));
    return x;
  });
}

//: store_halves
#define DLG_TO_HALF(mode) \
  if constexpr (sizeof(T) == 4) asm("cvt." mode ".f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); \
  else asm("cvt." mode ".f16.f64 %0, %1;" : "=h"(bits) : "d"(x));
template <rounding R, class T> inline ushort to_half(T x) {
  ushort bits;
  if constexpr (R == rtz) { DLG_TO_HALF("rz") }
  else if constexpr (R == rtp) { DLG_TO_HALF("rp") }
  else if constexpr (R == rtn) { DLG_TO_HALF("rm") }
  else { DLG_TO_HALF("rn") }
  return bits;
}
template <int N, int Stride, rounding R, class V> inline void store_halves(V v, ulong index, void *to) {
  for (int i = 0; i < N; i++) ((ushort *)to)[index * Stride + i] = to_half<R, real<V>>(lane(v, i));
}
