// Lambdas, packs, functions as a template's arguments, and structured bindings.
#include <type_traits>
#include <utility>

#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)

// ---- Lambdas ----

template <class F> __device__ int twice_over(F f, int x) { return f(f(x)); }

__global__ void captures(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 100, y = 3, row[2][2] = {{1, 2}, {x, 4}};
  int &alias = y;
  auto by_copy = [=] { return x + alias + row[1][0]; };
  auto by_reference = [&](int more) -> long { return x += more + row[1][0]; };
  auto mixed = [&, y]() { return x * y; };
  auto named = [doubled = 2 * x, &same = y](int k = 5) { return doubled + ++same + k; };
  auto counter = [x]() mutable { return ++x; };
  x += 7, y = 9, row[1][0] = 50;
  int first = counter();
  out[GLOBAL_ID] = by_copy() + 3 * first + 5 * counter();
  out[GLOBAL_ID] += by_reference(2);
  out[GLOBAL_ID] += mixed() + named();
  out[GLOBAL_ID] += y + twice_over([n](int v) { return v * 3 % n; }, x & 63);
}

__device__ int level = 11;

__global__ void lambdas_see_what_came_before(const int *in, int *out, int n) {
  constexpr int COUNT = 3;
  const float half = 0.5f;
  auto get = [] {
    int values[COUNT] = {level, COUNT, std::integral_constant<int, COUNT>::value};
    const int &bound = values[1];
    return values[0] + bound + values[2];
  };
  auto scaled = [=](int v) { return (int)(v * half); };
  int level = 1000, kept = 4;
  auto copy = [&] {
    decltype(kept) own = kept;
    return ++own;
  };
  out[GLOBAL_ID] = get() + level + scaled(n) + copy();
  out[GLOBAL_ID] += kept;
}

__global__ void nested_lambdas(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 100, other = 5;
  auto adder = [x](int a) { return [=](int other) { return x + a + other; }; };
  auto outer = [&] {
    auto inner = [&] { x += other; };
    inner(), inner();
  };
  auto add = adder(10);
  outer();
  out[GLOBAL_ID] = add(200) + 1000 * x + [] { return 4; }();
}

struct Scale {
  int factor;
  __device__ int once(int x) const { return x * factor; }
  __device__ int all(int x) {
    auto by_this = [this](int v) { return once(v) + this->factor; };
    auto by_default = [=] { return factor++; };
    auto copied = [*this] { return factor; };
    by_default();
    return by_this(x) + 100 * copied();
  }
};

__global__ void lambdas_in_methods(const int *in, int *out, int n) {
  Scale scale = {3};
  out[GLOBAL_ID] = scale.all(in[GLOBAL_ID] % 100);
  out[GLOBAL_ID] += scale.factor;
}

__global__ void generic_lambdas(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 100;
  auto halve = [](auto v) { return v / 2; };
  auto bump = [](auto &&v, const auto &by) -> decltype(v + by) { return v += by; };
  auto sum = [](auto... all) { return (0 + ... + all); };
  bump(x, 3);
  out[GLOBAL_ID] = halve(x) + (int)(10 * halve(5.0f)) + bump(1, 2) + sum() + sum(x, 2, 'a');
}

__global__ void lambdas_that_wait(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int t = threadIdx.x, x = in[GLOBAL_ID] % 1000;
  auto pass = [&](int from) {
    tile[t] = x;
    __syncthreads();
    x += tile[from];
    __syncthreads();
  };
  auto over_warp = [](int v, auto join) {
    for (int step = 16; step; step /= 2) v = join(v, __shfl_xor_sync(~0u, v, step));
    return v;
  };
  pass(t ^ 1);
  pass(127 - t);
  out[GLOBAL_ID] = over_warp(x, [](int a, int b) { return a > b ? a : b; }) + x;
}

template <class T> __device__ int is_const(T &) { return std::is_const<T>::value; }

__global__ void copies_within_lambdas_are_their_own(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 100, row[3] = {1, 2, x};
  auto counter_from = [=](int start) { return [=](int step) mutable { return start + (x += step); }; };
  auto counter = counter_from(1000);
  auto cell = [&](int i) -> decltype(row[i]) { return row[i]; };
  counter(2), cell(1) = 9;
  out[GLOBAL_ID] = counter(3) + 7 * row[1] + [=] { return [=]() mutable { return is_const(x); }(); }() +
                   2 * [=] { return [&] { return is_const(x); }(); }();
}

struct Tally {
  mutable int count;
};

__global__ void captured_constants_keep_their_address(const int *in, int *out, int n) {
  constexpr int TABLE[] = {2, 3, 5}, LIMIT = 4;
  const int *last = TABLE + 2, *limit = &LIMIT;
  const Tally tally = {1};
  auto look = [&] {
    char sized[TABLE[2] + LIMIT];
    tally.count++;
    return (last - TABLE) + 10 * (limit == &LIMIT) + 100 * sizeof sized +
           [=] { return TABLE[n % 3]; }();
  };
  look();
  out[GLOBAL_ID] = look();
  out[GLOBAL_ID] += 10000 * tally.count;
}

// ---- Packs ----

template <class... T> __device__ int from_the_right(T... x) { return (x - ...); }
template <class... T> __device__ int from_the_left(const T &...x) { return (... - x); }
template <class... T> __device__ int digits(T... x) {
  int number = 0;
  ((number = number * 10 + x), ...);
  return number + (1000 - ... - x) + (x - ... - 2000) + (... && x) + 2 * (x || ...);
}

__global__ void folds(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 10;
  out[GLOBAL_ID] = from_the_right(x, 20, 300) + 3 * from_the_left(x, 20, (short)300) +
                   7 * digits(1, x, 3) + 11 * digits();
}

template <class T> __device__ T largest(T only) { return only; }
template <class T, class... Rest> __device__ T largest(T first, Rest... rest) {
  T other = largest(rest...);
  return first > other ? first : other;
}
template <class... T> __device__ int which(T...) { return 1; }
template <class T, class... U> __device__ int which(T *, U...) { return 2; }
template <class T> __device__ int which(T *) { return 3; }
template <class R, class... T> __device__ R weighted(T... x) {
  const R values[] = {0, (R)(x * sizeof(T) + sizeof...(x) + largest(x...))...};
  R sum = 0;
  for (R value : values) sum = sum * 2 + value;
  return sum;
}

__global__ void packs_of_parameters(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 100;
  out[GLOBAL_ID] = largest(x, 7, 40, 2) + 100 * which() + 1000 * which(in, 1) + 10000 * which(in) +
                   weighted<long>(x, (char)3) + weighted<int, short, short>(1, 2);
}

template <class... T> struct Tuple {};
template <class H, class... T> struct Tuple<H, T...> {
  H head;
  Tuple<T...> tail;
  __device__ Tuple(H h, T... t) : head(h), tail{t...} {}
};
template <size_t I, class H, class... T> __device__ auto &get(Tuple<H, T...> &tuple) {
  if constexpr (I == 0) return tuple.head;
  else return get<I - 1>(tuple.tail);
}
template <class F, class... T, size_t... I>
__device__ int spread(F f, Tuple<T...> &tuple, std::index_sequence<I...>) {
  return f(get<I>(tuple)...);
}
template <int... N> struct Product {
  static constexpr int VALUE = (1 * ... * N);
};
template <class T, class = void> struct HasHead : std::false_type {};
template <class T> struct HasHead<T, std::void_t<decltype(std::declval<T>().head)>> : std::true_type {};

__global__ void packs_of_classes(const int *in, int *out, int n) {
  Tuple<int, char, float> tuple(in[GLOBAL_ID] % 100, 'a', 2.5f);
  get<2>(tuple) *= 2;
  out[GLOBAL_ID] = spread([](int a, int b, float c) { return a + 2 * b + (int)c; }, tuple,
                          std::make_index_sequence<3>()) +
                   1000 * Product<2, 3, 7>::VALUE + Product<>::VALUE + sizeof tuple +
                   std::make_integer_sequence<int, 300>::size() +
                   10 * HasHead<Tuple<int>>::value + 20 * HasHead<Tuple<>>::value +
                   40 * std::conjunction_v<std::true_type, std::is_integral<int>> +
                   sizeof(std::common_type_t<char, short, float, long>);
}

template <class T> __device__ int kind_of(T &&) { return std::is_lvalue_reference<T>::value ? 1 : 2; }
template <class... T> __device__ int kinds_of(T &&...x) {
  auto later = [&] { return (0 + ... + kind_of(std::forward<T>(x))); };
  return later() + 10 * [x...] { return (0 + ... + x); }();
}
__device__ int take(int &&x) { return x + 1; }
__device__ int take(int &x) { return x + 2; }

__global__ void forwarding(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 100;
  out[GLOBAL_ID] = kinds_of(x, 5, std::move(x)) + 10000 * take(std::move(x));
}

struct Cells {
  int row[2];
};

__global__ void lvalues_and_rvalues(const int *in, int *out, int n) {
  int x = 0, y = 0;
  Cells cells = {};
  [](auto &&copy) { copy++; }(true ? x : 0);
  [](auto &&copy) { copy++; }(n ? x : std::move(y));
  out[GLOBAL_ID] = take(x) + 4 * take(n ? x : y) + 16 * take(n ? std::move(x) : std::move(y)) +
                   64 * take(cells.row[0]);
}

template <class... T> __device__ int number(T... digit) {
  int all = 0;
  return ((all = all * 10 + digit), ...), all;
}
template <class... T, size_t... I> __device__ int for_each_index(std::index_sequence<I...>, T &&...x) {
  int sum = 0;
  ([&] { sum = sum * 7 + number(I, std::forward<T>(x)...); }(), ...);
  ([=, &sum] { sum = sum * 3 + x + sizeof...(x) + number(x...); }(), ...);
  return sum + number((I + (x * ...))...) + (number((x + 1)...) + ... + x);
}

__global__ void expansions_within_patterns(const int *in, int *out, int n) {
  out[GLOBAL_ID] = for_each_index(std::make_index_sequence<2>(), 3, in[GLOBAL_ID] & 3) +
                   for_each_index(std::make_index_sequence<3>(), 2, 1);
}

template <class... T> __device__ int sizes(T... x) { return number(sizeof x...); }
template <class T, class... U> __device__ int after_pointer(T *, U... x) { return sizes(x...); }
template <class... T> struct Caller {
  template <class U> static __device__ int which(U, T...) { return 1; }
  template <class U, class... V> static __device__ int which(U, V...) { return 2; }
  template <class... U> static __device__ int both(T... x, U... y) { return sizes(x..., y...); }
};

__global__ void packs_that_are_partly_known(const int *in, int *out, int n) {
  typedef Caller<int, char> Two;
  out[GLOBAL_ID] = sizes<long>(1, 'a') + 100 * after_pointer<int, short>(nullptr, 1, 2) +
                   10000 * number(Two::which(1, 2, 'a'), Two::which(1, 2, 3), Two::both(1, 2, 3L));
}

template <int I, int N, class F> __device__ void for_each_constant(F f) {
  if constexpr (I < N) f(std::integral_constant<int, I>{}), for_each_constant<I + 1, N>(f);
}
template <class... T> __device__ int count(T... x) { return 10 * sizeof...(T) + sizeof...(x); }
template <class... T> __device__ int nested(T... x) {
  return count(count(x...) + x...) + ((x + count(x, x...)) + ...);
}
template <class... T, class = std::enable_if_t<(std::is_integral<T>::value && ...)>>
__device__ int sort_of(T...) { return 1; }
template <class... T, std::enable_if_t<!(std::is_integral<T>::value && ...), int> = 0>
__device__ int sort_of(T...) { return 2; }
template <class... T> struct Tag { static constexpr int N = 0; };
template <> struct Tag<> { static constexpr int N = 1; };
template <class T> struct Tag<T> { static constexpr int N = 2; };
template <class T, class... U> struct Tag<T *, U...> { static constexpr int N = 3; };
template <int... N> __device__ int ordered() { return (N < ...) + 2 * (... > N); }

__global__ void packs_in_patterns(const int *in, int *out, int n) {
  int sum = 0;
  for_each_constant<0, 4>([&](auto i) {
    char row[decltype(i)::value + 1];
    typename decltype(i)::value_type value = i;
    sum += sizeof row * value;
  });
  out[GLOBAL_ID] = sum + 100 * nested(1, 2, 3) + sort_of(1, 2) + 3 * sort_of(1, 2.0f) +
                   5 * Tag<>::N + 7 * Tag<int>::N + 11 * Tag<int *, int>::N + Tag<int, int>::N +
                   13 * ordered<1, 5>() + 17 * ordered<3, 2>();
}

// ---- Functions as a template's arguments ----

__device__ int add(int a, int b);
__device__ int add(int a, int b) { return a + b; }
template <class T> __device__ T multiply(T a, T b) { return a * b; }
struct Operations {
  static __device__ int subtract(int a, int b) { return a - b; }
};
typedef int (*operation)(int, int);

template <int (*F)(int, int)> __device__ int apply(int x) { return F(x, 3.9f); }
template <operation F> __device__ int hand_on(int x) { return apply<F>(x) + 1; }
template <float F(float)> struct Mapper {
  __device__ int operator()(int x) { return F(x); }
};

__global__ void functions_as_arguments(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 100;
  out[GLOBAL_ID] = apply<add>(x) + 3 * apply<multiply<int>>(x) +
                   5 * hand_on<&Operations::subtract>(x) + 7 * Mapper<fabsf>()(-x);
}

// ---- Structured bindings ----

struct Range {
  int low;
  short high;
};
__device__ Range around(int x) { return {x - 1, (short)(x + 1)}; }

__global__ void structured_bindings(const int *in, int *out, int n) {
  Range ranges[] = {around(in[GLOBAL_ID] % 100), {5, 6}};
  auto [low, high] = ranges[0];
  auto &[first, second] = ranges;
  const auto &[from, to] = around(n);
  low += 1000, second.high = 9;
  decltype(high) copy = high;
  copy++;
  for (auto &[a, b] : ranges) a += b;
  out[GLOBAL_ID] = low + high + copy + first.low + 3 * ranges[1].low + from * to;
}

__global__ void bindings_copy_an_array(const int *in, int *out, int n) {
  int rows[2][2] = {{in[GLOBAL_ID] % 100, 2}, {3, 4}}, next = 0, sum = 0;
  auto [a, b] = rows[next++];
  for (auto [c, d] : rows) sum += ++c * d;
  rows[0][1] = 50;
  out[GLOBAL_ID] = a + b + 100 * next + 1000 * sum + rows[1][0];
}

// ---- Names ----

enum side { left, right };
template <class T> struct Box {
  T value;
  template <class U> __device__ void add(U more);
};
template <class T> template <class U> __device__ void Box<T>::add(U more) { value += more; }
template <int N, class T> struct Row {
  T value;
  __device__ void grow();
};
template <class T> struct Row<1, T> {
  T value;
  __device__ void grow();
};
template <int N, class T> __device__ void Row<N, T>::grow() { value += N; }
template <class T> __device__ void Row<1, T>::grow() { value += value; }
typedef size_t (*host_callback)(void *user);

__global__ void names_are_found(const int *in, int *out, int n) {
  size_t side = 100;
  Box<int> box{n};
  Row<1, int> one{40};
  Row<2, int> two{40};
  box.add(2.5f), one.grow(), two.grow();
  out[GLOBAL_ID] = side * side::right + box.value + 3 * one.value + 7 * two.value;
}

// ---- Templates as arguments ----

template <class T> struct Sum { __device__ static T of(T a, T b) { return a + b; } };
template <class T> struct Most { __device__ static T of(T a, T b) { return a > b ? a : b; } };
template <> struct Most<float> { __device__ static float of(float a, float b) { return 2 * b; } };
template <class T> using Total = Sum<T>;
template <template <class> class Op, class T> __device__ T once(T a, T b) { return Op<T>::of(a, b); }
template <template <typename> class Op, class T> __device__ T again(T a) { return once<Op>(a, once<Op, T>(a, 7)); }
template <class T, template <class> class Op = Sum> struct Folder {
  Op<T> op;
  __device__ T fold(T a) const { return op.of(a, 5); }
};
template <class T> struct Folder<T, Total> { __device__ T fold(T a) const { return Total<T>::of(a, 5); } };
template <template <class> class Op> __device__ int folded(Folder<int, Op> f, int a) { return f.fold(a); }

__global__ void templates_are_arguments(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 100;
  out[GLOBAL_ID] = again<Sum>(x) + 3 * again<Most>(x) + 5 * (int)again<Most>(1.0f) + 7 * once<Total>(x, n) +
                   11 * Folder<int>().fold(x) + 13 * folded(Folder<int, Most>(), x) + Folder<int, Total>().fold(x);
}
