//: vector_operators
// A vector converts from a scalar but never to one, so that a mistake cannot compile.
namespace vectors {

// Some components of a vector, as the target of an assignment.
template <class T, class Stored, int... I> struct components {
  typedef vec<T, sizeof...(I)> vector;
  Stored *s;
  vector read() const { return vector(s[I]...); }
  vector operator=(vector v) const {
    int i = 0;
    ((s[I] = v.s[i++]), ...);
    return v;
  }
};

#define DLG_EACH(Result, expression) \
  { Result r{}; for (int i = 0; i < N; i++) r.s[i] = narrowed<element<Result>>(expression); return r; }
#define DLG_ARITHMETIC(op) \
  friend constexpr vec operator op(vec a, vec b) DLG_EACH(vec, a.s[i] op b.s[i])
#define DLG_COMPARISON(op) \
  friend constexpr mask operator op(vec a, vec b) DLG_EACH(mask, -(a.s[i] op b.s[i]))

template <class T, int N> struct alignas(sizeof(T) * (N == 3 ? 4 : N)) vec {
  typedef vec vector;
  typedef vec<signed_like<T>, N> mask;
  // Lanes wrap where C's integers would overflow.
  typedef when<is_real<T>, T, when<sizeof(T) == 8, ulong, uint>> wide;
  T s[N == 3 ? 4 : N];

  vec() = default;
  constexpr vec(T scalar) : s{} { for (int i = 0; i < N; i++) s[i] = scalar; }
  template <class A, class B, class... C> constexpr vec(A a, B b, C... c) : s{} {
    int i = put(put(0, a), b);
    ((i = put(i, c)), ...);
    static_assert(lanes<A> + lanes<B> + (0 + ... + lanes<C>) == N, "wrong number of components");
  }
  template <class A> constexpr int put(int at, A part) {
    for (int i = 0; i < lanes<A>; i++) s[at++] = T(lane(part, i));
    return at;
  }

  // As templates, these leave the type trivial to copy.
  template <int = 0> vec(const volatile vec &v) : s{} { for (int i = 0; i < N; i++) s[i] = v.s[i]; }
  template <int = 0> vec operator=(vec v) volatile {
    for (int i = 0; i < N; i++) s[i] = v.s[i];
    return v;
  }

  constexpr vec read() const { return *this; }
  vec read() const volatile { return *this; }
  template <int... I> constexpr vec<T, sizeof...(I)> pick() const { return {s[I]...}; }
  template <int... I> vec<T, sizeof...(I)> pick() const volatile { return {s[I]...}; }
  template <int... I> components<T, T, I...> part() { return {s}; }
  template <int... I> components<T, volatile T, I...> part() volatile { return {s}; }

  friend constexpr vec operator+(vec a, vec b) DLG_EACH(vec, wide(a.s[i]) + wide(b.s[i]))
  friend constexpr vec operator-(vec a, vec b) DLG_EACH(vec, wide(a.s[i]) - wide(b.s[i]))
  friend constexpr vec operator*(vec a, vec b) DLG_EACH(vec, wide(a.s[i]) * wide(b.s[i]))
  DLG_ARITHMETIC(/) DLG_ARITHMETIC(%) DLG_ARITHMETIC(&) DLG_ARITHMETIC(|) DLG_ARITHMETIC(^)
  DLG_COMPARISON(==) DLG_COMPARISON(!=) DLG_COMPARISON(<) DLG_COMPARISON(>)
  DLG_COMPARISON(<=) DLG_COMPARISON(>=) DLG_COMPARISON(&&) DLG_COMPARISON(||)
  friend constexpr vec operator+(vec a) { return a; }
  friend constexpr vec operator-(vec a) DLG_EACH(vec, -wide(a.s[i]))
  friend constexpr vec operator~(vec a) DLG_EACH(vec, ~a.s[i])
  friend constexpr mask operator!(vec a) DLG_EACH(mask, -!a.s[i])
  template <class B> friend constexpr vec operator<<(vec a, B b)
    DLG_EACH(vec, wide(a.s[i]) << (lane(b, i) & (width<T> - 1)))
  template <class B> friend constexpr vec operator>>(vec a, B b)
    DLG_EACH(vec, a.s[i] >> (lane(b, i) & (width<T> - 1)))
};

// The target is a vector, a volatile one, or some components.
template <class L> using vector_of = typename unreferenced<L>::vector;
#define DLG_UPDATE(op) \
  template <class L, class B> inline vector_of<L> operator op##=(L &&a, B b) { return a = a.read() op b; }
#define DLG_STEP(op) \
  template <class L> inline vector_of<L> operator op##op(L &&a) { return a op##= 1; } \
  template <class L> inline vector_of<L> operator op##op(L &&a, int) { \
    vector_of<L> old = a.read(); \
    a = old op 1; \
    return old; \
  }
 DLG_UPDATE(+) DLG_UPDATE(-) DLG_UPDATE(*) DLG_UPDATE(/) DLG_UPDATE(%) DLG_UPDATE(&)
 DLG_UPDATE(|) DLG_UPDATE(^) DLG_UPDATE(<<) DLG_UPDATE(>>) DLG_STEP(+) DLG_STEP(-)

}

//: unaligned
// A vector in a packed struct, which may be at any address.
namespace vectors {
template <class T> struct __attribute__((packed)) loose_lane {
  T x;
  operator T() const { return x; }
  void operator=(T y) { x = y; }
};
template <class T, int N> struct __attribute__((packed)) loose {
  typedef vec<T, N> vector;
  vector whole;
  vector read() const { vector v{}; for (int i = 0; i < N; i++) v.s[i] = whole.s[i]; return v; }
  vector operator=(vector v) { whole = v; return v; }
  template <int... I> vec<T, sizeof...(I)> pick() const { return {T(whole.s[I])...}; }
  template <int... I> components<T, loose_lane<T>, I...> part() { return {(loose_lane<T> *)this}; }
};
}
template <class T, int N> inline vectors::loose<T, N> &unaligned(const vec<T, N> &v) {
  return *(vectors::loose<T, N> *)&v;
}

//: literal
template <class V, class... A> constexpr typename V::vector literal(A... parts) {
  return typename V::vector(parts...);
}

//: each
// The values of f(0) to f(N - 1), as a vector or, for one, as a scalar.
template <int N, class F> inline auto each(F f) {
  if constexpr (N == 1) {
    return f(0);
  } else {
    vec<decltype(f(0)), N> r{};
#pragma unroll
    for (int i = 0; i < N; i++) r.s[i] = f(i);
    return r;
  }
}

//: DLG_LANEWISE
// Defines a built-in function for scalars and vectors from what it does to one lane. `Element`
// chooses that lane's type T from the types of the arguments.
#define DLG_LANEWISE(name, Element, Result, params, ...) \
  template <class T> inline Result name##_lane params { return __VA_ARGS__; } \
  template <class... A> inline auto name(A... a) { \
    if constexpr (lanes<A...> == 1) return name##_lane<Element<A...>>(a...); \
    else return each<lanes<A...>>([&](int i) { return name##_lane<Element<A...>>(lane(a, i)...); }); \
  }

//: top_bit
template <class T> constexpr bool top_bit(T x) { return signed_like<T>(x) < 0; }

//: choose
// c ? a : b, where c is a vector.
template <class C, class A, class B> inline auto choose(C c, A a, B b) {
  typedef common<A, B> T;
  return each<lanes<C>>([&](int i) { return top_bit(c.s[i]) ? T(lane(a, i)) : T(lane(b, i)); });
}

//@ select
template <class A, class B, class C> inline auto select(A a, B b, C c) {
  if constexpr (lanes<C> > 1) return choose(c, b, a);
  else return c ? common<A, B>(b) : common<A, B>(a);
}

//@ any all
template <class C> inline int any(C c) {
  int found = 0;
  for (int i = 0; i < lanes<C>; i++) found |= top_bit(lane(c, i));
  return found;
}
template <class C> inline int all(C c) { return !any(~c); }

//@ shuffle shuffle2
template <class T, int M, class I, int N> inline vec<T, N> shuffle(vec<T, M> x, vec<I, N> mask) {
  return each<N>([&](int i) { return x.s[mask.s[i] & (M - 1)]; });
}
template <class T, int M, class I, int N>
inline vec<T, N> shuffle2(vec<T, M> x, vec<T, M> y, vec<I, N> mask) {
  return each<N>([&](int i) { return (mask.s[i] & M ? y : x).s[mask.s[i] & (M - 1)]; });
}
