//: uchar ushort uint ulong slong vec
// These warnings are about what C allows: narrowing in braces, jumping past a declaration, a
// repeated const, unused names and values, and constants that wrap.
#pragma nv_diag_suppress 2361, 2362, 2363, 2364, 546, 83, 177, 550, 174, 68, 69, 61, 186, 111, 191
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long long ulong;
typedef long long slong;
// A namespace of their own keeps argument-dependent lookup from offering our built-in functions
// where a program calls its own function of the same name.
namespace vectors { template <class T, int N> struct vec; }
using vectors::vec;

//: same
// Keeps a parameter out of template argument deduction.
template <class T> struct same_of { typedef T type; };
template <class T> using same = typename same_of<T>::type;

//: when
template <bool, class A, class B> struct when_of { typedef A type; };
template <class A, class B> struct when_of<false, A, B> { typedef B type; };
template <bool C, class A, class B> using when = typename when_of<C, A, B>::type;

//: is_same
template <class A, class B> constexpr bool is_same = false;
template <class A> constexpr bool is_same<A, A> = true;

//: unreferenced
template <class T> struct unreferenced_of { typedef T type; };
template <class T> struct unreferenced_of<T &> { typedef T type; };
template <class T> struct unreferenced_of<T &&> { typedef T type; };
template <class T> using unreferenced = typename unreferenced_of<T>::type;

//: is_real is_signed width
template <class T> constexpr bool is_real = T(0.5) != T(0);
template <class T> constexpr bool is_signed = T(-1) < T(0);
template <class T> constexpr int width = 8 * sizeof(T);

//: signed_like unsigned_like
template <class T> using signed_like =
    when<sizeof(T) == 1, signed char, when<sizeof(T) == 2, short, when<sizeof(T) == 4, int, slong>>>;
template <class T> using unsigned_like =
    when<sizeof(T) == 1, uchar, when<sizeof(T) == 2, ushort, when<sizeof(T) == 4, uint, ulong>>>;

//: highest lowest
template <class T> constexpr T highest = T(~0ULL >> (64 - width<T> + is_signed<T>));
template <class T> constexpr T lowest = T(~highest<T>);

//: shape element lanes lane
// What an argument is made of. C++ has a few integer types that OpenCL lacks.
template <class T> struct shape { typedef T type; enum { count = 1 }; };
template <class T, int N> struct shape<vec<T, N>> { typedef T type; enum { count = N }; };
template <class T> struct shape<T *> : shape<int> {};
template <> struct shape<bool> : shape<int> {};
template <> struct shape<char> : shape<signed char> {};
template <> struct shape<long> : shape<slong> {};
template <> struct shape<unsigned long> : shape<ulong> {};
template <class T> using element = typename shape<T>::type;
template <class... A> constexpr int lanes = 1;
template <class A, class... B> constexpr int lanes<A, B...> =
    shape<A>::count > 1 ? int(shape<A>::count) : lanes<B...>;
// A scalar is the same in every lane.
template <class T> constexpr T lane(T scalar, int) { return scalar; }
template <class T, int N> constexpr T lane(const vec<T, N> &v, int i) { return v.s[i]; }
template <class T, int N> constexpr T *lane(vec<T, N> *v, int i) { return &v->s[i]; }

//: common
// The element type that a built-in function works in: that of its first vector, else the type that
// its scalars share, else that of their sum.
template <class A, class... B> struct common_of { typedef A type; };
template <class A, class B, class... C> struct common_of<A, B, C...>
    : common_of<when<(lanes<A> > 1), A, when<(lanes<B> > 1), B,
                when<is_same<element<A>, element<B>>, A, decltype(element<A>() + element<B>())>>>,
                C...> {};
template <class... A> using common = element<typename common_of<A...>::type>;

//: foremost
template <class... A> struct foremost_of;
template <class A, class... B> struct foremost_of<A, B...> { typedef A type; };
template <class... A> using foremost = typename foremost_of<A...>::type;

//: later
template <int, class T> inline T later(T x) { return x; }

//: enumerator_type enumeration_type enumerator
template <class T, auto V> constexpr bool holds = V < 0 ? is_signed<T> && slong(V) >= lowest<T>
                                                        : ulong(V) <= ulong(highest<T>);
template <auto V> using enumerator_type = when<holds<int, V>, int, element<decltype(+V)>>;
template <auto... V> using enumeration_type =
    when<((V < 0) || ...), when<(holds<int, V> && ...), int, slong>,
         when<(holds<uint, V> && ...), uint, ulong>>;
template <class E, auto V> constexpr when<holds<int, V>, int, E> enumerator() { return V; }

//: half
// For storage only.
struct half { ushort bits; };

//: pointer any_pointer
// Converts to any pointer, as a pointer does in C.
struct any_pointer {
  const volatile void *address;
  template <class T> constexpr operator T *() const { return (T *)address; }
};
constexpr any_pointer pointer(const volatile void *address) { return {address}; }
constexpr any_pointer pointer(ulong address) { return {address ? (void *)address : nullptr}; }

//: local_at
// The __local parameters of a kernel share CUDA's one dynamic block.
extern __shared__ __align__(128) uchar local_block[];
inline any_pointer local_at(uint offset) { return {local_block + offset}; }

//: value
template <class T> constexpr T value(same<T> made) { return made; }

//: read_volatile write_volatile
// C++ does not copy a volatile struct, so this does, in the widest pieces that it is aligned for.
template <class T> inline void copy_volatile(volatile T &to, const volatile T &from) {
  typedef unsigned_like<char[alignof(T) < 8 ? alignof(T) : 8]> piece;
  asm volatile("" ::: "memory");
  for (uint i = 0; i < sizeof(T) / sizeof(piece); i++)
    ((volatile piece *)&to)[i] = ((const volatile piece *)&from)[i];
  asm volatile("" ::: "memory");
}
template <class T> inline T read_volatile(const volatile T &from) {
  T copy{};
  copy_volatile(copy, from);
  return copy;
}
template <class T> inline T write_volatile(volatile T &to, same<T> from) {
  copy_volatile(to, from);
  return from;
}

//: made_by
template <class F> struct maker {
  F fill;
  template <class T> operator T() const { T made{}; fill(made); return made; }
};
template <class F> inline maker<F> made_by(F fill) { return {fill}; }

//: unnarrowed
// NVIDIA's assembler lets a 16-bit negation of -32768 give +32768, and the compiler makes one of any
// arithmetic that amounts to it, once it sees that only 16 bits are kept. This hides that from it.
inline int hidden_int(int x) {
  asm("" : "+r"(x));
  return x;
}
inline slong hidden_long(slong x) {
  asm("" : "+l"(x));
  return x;
}
template <class T> constexpr auto unnarrowed(T x) {
  typedef decltype(+x) Wide;
  if constexpr (is_real<Wide>) return x;
// An older NVRTC may lack this test, and has an assembler of its own.
#if defined __CUDACC_VER_MAJOR__ && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1108
  else if constexpr (!is_real<Wide>) return Wide(x);
#else
  else if (__builtin_is_constant_evaluated()) return Wide(x);
#endif
  else if constexpr (sizeof(T) == 8) return Wide(hidden_long(x));
  else return Wide(hidden_int(x));
}

//: narrowed
template <class T, class Wide> constexpr T narrowed(Wide x) {
  if constexpr (sizeof(T) == 2) return T(unnarrowed(x));
  else return T(x);
}

//: shift_left shift_right shift_left_in_place shift_right_in_place
template <class A, class B> constexpr auto shift_left(A a, B count) {
  return decltype(+a)((a + 0U) << (count & (8 * sizeof(+a) - 1)));
}
template <class A, class B> constexpr auto shift_right(A a, B count) {
  return a >> (count & (8 * sizeof(+a) - 1));
}
template <class A, class B> inline auto shift_left_in_place(A &a, B count) {
  return a = shift_left(a, count);
}
template <class A, class B> inline auto shift_right_in_place(A &a, B count) {
  return a = shift_right(a, count);
}

//: as
template <class To, class From> inline To as(From from) {
  static_assert(sizeof(To) == sizeof(From), "as_type needs two types of the same size");
  union { From from; To to; } both = {from};
  return both.to;
}
