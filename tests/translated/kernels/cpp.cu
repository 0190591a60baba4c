// The C++ that kernels use.
#include <cooperative_groups.h>
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)
namespace cg = cooperative_groups;

// Case: halved<int>(const int *in, int *out, int n)
// Case: halved<float>(const float *in, float *out, int n)
// Case: halved<unsigned char>(const unsigned char *in, unsigned char *out, int n)
template <class T> __global__ void halved(const T *in, T *out, int n) {
  out[GLOBAL_ID] = in[GLOBAL_ID] / T(2) + static_cast<T>(sizeof(T)) + T();
}

// Case: block_sums<float, 128, true>(const float *in, float *out, int n)
// Case: block_sums<double, 2 * 16>(const double *in, double *out, int n) block 32 1 1
template <typename T, unsigned SIZE, bool SQUARES = false> __global__ void block_sums(const T *in, T *out, int n) {
  __shared__ T sums[SIZE];
  T x = in[GLOBAL_ID];
  sums[threadIdx.x] = SQUARES ? x * x : x;
  for (unsigned step = SIZE / 2; step > 0; step >>= 1) {
    __syncthreads();
    if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

template <class T> __device__ T twice(T x) { return x + x; }
template <> __device__ short twice<short>(short x) { return -x; }
__device__ long long twice(long long x) { return 3 * x; }
template <class To, class From> __device__ To narrowed(const From *p) { return (To)*p; }
template <class T, int COUNT> __device__ int length_of(T (&)[COUNT]) { return COUNT; }
template <int POWER> __device__ int raised(int x) { return x * raised<POWER - 1>(x); }
template <> __device__ int raised<0>(int) { return 1; }

__global__ void templates_deduce_and_specialise(const int *in, long long *out, int n) {
  int x = in[GLOBAL_ID] % 200, five[5] = {};
  out += 8 * GLOBAL_ID;
  out[0] = twice((unsigned char)x);
  out[1] = twice((short)x);
  out[2] = twice((long long)x);
  out[3] = twice<long long>(x);
  out[4] = twice(x / 8.0f) + twice<int>(2.9f);
  out[5] = narrowed<signed char>(in + GLOBAL_ID);
  out[6] = length_of(five);
  out[7] = raised<3>(x) + raised<(4 > 2)>(x);
}

template <int TAG> __device__ int *own_array() {
  __shared__ int array[128];
  return array;
}

__global__ void each_instance_has_its_shared_array(const int *in, int *out, int n) {
  own_array<0>()[threadIdx.x] = in[GLOBAL_ID];
  own_array<1>()[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[GLOBAL_ID] = own_array<1 - 1>()[threadIdx.x ^ 1] ^ own_array<1>()[threadIdx.x ^ 2];
}

enum Plain { PLAIN };
__device__ int kind(int) { return 1; }
__device__ int kind(unsigned) { return 2; }
__device__ int kind(float) { return 3; }
__device__ int kind(double) { return 4; }
__device__ int kind(long long) { return 5; }
__device__ int kind(bool) { return 6; }
__device__ int kind(char) { return 7; }
__device__ int kind(int *) { return 8; }
__device__ int kind(const int *) { return 9; }
__device__ int kind(long) { return 10; }
__device__ int kind(float2, int extra = 11) { return extra; }

__global__ void overloads_follow_cpp(const int *in, int *out, int n) { // grid 1 1 1, block 1 1 1
  short s = n;
  signed char c = n;
  const int kinds[] = {kind(s),        kind(c),          kind('c'),    kind(n < 1),  kind(!n),
                       kind(n && n),   kind(threadIdx.x), kind(n * 1.f), kind(1.f * 1.), kind(1LL + 1u),
                       kind(1L),       kind(out),        kind(in),     kind(&n),     kind(PLAIN),
                       kind(in - in),  kind(+'c'),       kind(n ? 1 : 2.f), kind(true | false), kind(warpSize),
                       kind(abs(n)),   kind(__popc(n)),  kind(make_float2(0, 0)), kind(float2(), 12)};
  for (int k = 0; k < length_of(kinds); k++) out[k] = kinds[k];
}

template <class T> __device__ void exchange(T &a, T &b) {
  T held = a;
  a = b;
  b = held;
}
__device__ int &smaller(int &a, int &b) { return a < b ? a : b; }
__device__ void skip(const int *&cursor) { cursor += 2; }

__global__ void references_in_every_space(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int i = GLOBAL_ID, a = in[i] >> 1, b = in[i + n] >> 1, k = 0;
  int &slot = tile[threadIdx.x], &result = out[4 * i + k++];
  slot = i;
  exchange(a, slot);
  exchange(slot, result);
  smaller(a, b) += 7;
  skip(in);
  out[4 * i + k] = a;
  out[4 * i + 2] = b;
  out[4 * i + 3] = slot + *in;
}

__device__ int after_writing(const int &seen, int *written) {
  *written += 1;
  return seen;
}
__device__ float as_float(const float &x) { return x / 2; }

// A const reference is no copy, unless it takes a conversion.
__global__ void const_references_alias(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 100;
  const int &same = x, &temporary = x + 1;
  const long long &converted = x;
  int seen = after_writing(x, &x);
  out[GLOBAL_ID] = seen + 3 * same + 5 * temporary + 7 * converted + as_float(x) + as_float(3);
}

__global__ void casts_of_every_kind(const float *in, int *out, int n) {
  float x = in[GLOBAL_ID];
  out += 6 * GLOBAL_ID;
  out[0] = static_cast<int>(x * 10) + int(x) + unsigned(n) / 7 + bool(x);
  out[1] = reinterpret_cast<const int &>(in[GLOBAL_ID]);
  out[2] = *const_cast<float *>(in) * 64;
  out[3] = *static_cast<const int *>(static_cast<const void *>(in + 1));
  out[4] = float(n) / 7 * int{3};
  reinterpret_cast<float &>(out[5]) = x;
}

template <class A, class B> __device__ auto product(A a, B b) -> decltype(a * b) { return a * b; }
__device__ auto third(int x) { return x / 3.0; }

__global__ void auto_and_decltype(const int *in, double *out, int n) {
  auto i = GLOBAL_ID;
  const auto *p = in + i;
  auto copy = *p;
  auto &result = out[i];
  auto below = i - 1000;
  decltype(copy) rest = 7.9;
  using Real = decltype(product(1, 1.0f));
  copy %= 10;
  result = below + product(copy, 0.5f) + third(copy) + rest + sizeof(Real);
}

constexpr int TILE = 4;
constexpr float HALF = 1 / 2.0f;
__host__ __device__ constexpr int log_of(int x) { return x < 2 ? 0 : 1 + log_of(x / 2); }
__host__ __device__ constexpr int padded(int x) { return x + x / TILE; }
static_assert(padded(8) == 10, "a constant");

__global__ void constant_expressions(const int *in, float *out, int n) {
  constexpr int BITS = log_of(TILE * 8);
  const int COUNT = padded(TILE) + BITS;
  __shared__ char tile[padded(128)];
  int values[COUNT];
  for (int k = 0; k < COUNT; k++) values[k] = in[k] % 9;
  out[GLOBAL_ID] = values[GLOBAL_ID % COUNT] * HALF + sizeof tile + padded(n) + raised<BITS - 3>(n % 7);
}

template <class T> __device__ int described(T x) {
  if constexpr (sizeof(T) == 8)
    return x.y;
  else
    return x;
}

__global__ void if_constexpr(const int *in, int *out, int n) {
  out[GLOBAL_ID] = described(in[GLOBAL_ID]) ^ described(make_int2(1, n));
}

__device__ int which() { return 1; }
namespace outer {
__constant__ int value = 20;
__device__ int which() { return 2; }
struct Thing {
  int x;
};
__device__ int opened(Thing thing) { return thing.x; }
namespace inner {
__constant__ int value = 30;
__device__ int ask() { return which() * 1000 + ::which() * 100 + value + outer::value; }
// Case: outer::inner::in_a_namespace(const int *in, int *out, int n)
  __global__ void in_a_namespace(const int *in, int *out, int n) { out[GLOBAL_ID] = ask(); }
} // namespace inner
} // namespace outer
namespace {
__device__ int outer_which() { return 3; }
} // namespace

__global__ void names_are_looked_up(const int *in, int *out, int n) {
  namespace deep = outer::inner;
  using outer::value;
  using namespace deep;
  out[GLOBAL_ID] = ask() + 10000 * which() + opened(outer::Thing{n}) + outer_which() * deep::value + value;
}

__device__ int from_the_next(cg::thread_block block, int *tile, int x) {
  tile[block.thread_rank()] = x;
  cg::sync(block);
  return tile[(block.thread_rank() + 1) % block.size()];
}

__global__ void thread_block_group(const int *in, int *out, int n) { // grid 2 2 1, block 8 4 2
  __shared__ int tile[64];
  cg::thread_block block = cg::this_thread_block();
  const auto &same = block;
  int i = (block.group_index().y * 2 + block.group_index().x) * same.num_threads() + block.thread_rank();
  int x = from_the_next(block, tile, in[i]);
  block.sync();
  tile[block.thread_rank()] = block.thread_index().y + 10 * block.group_dim().z;
  cg::this_thread_block().sync();
  out[i] = x ^ tile[63 - block.thread_rank()];
}

// The rest is more C++ than has to be translated.

__device__ float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y - b.y); }
__device__ void operator*=(float2 &a, float by) { a.x *= by; }

__global__ void operators_on_vectors(const float2 *in, float2 *out, int n) {
  float2 sum = in[GLOBAL_ID] + in[n];
  sum *= 3;
  out[GLOBAL_ID] = sum;
}

struct Counter {
  int count;
  __device__ Counter(int start) : count(start + 1) {}
  __device__ int next() { return count++; }
};

__global__ void constructors_and_methods(const int *in, int *out, int n) {
  Counter counter(n), other = 5;
  counter.next();
  out[GLOBAL_ID] = counter.next() + other.count;
}

struct Defaults {
  int a = 4, b = 5;
};

__global__ void default_member_values(const int *in, int *out, int n) {
  Defaults plain, partly = {1}, several[2];
  out[GLOBAL_ID] = plain.a + 10 * partly.b + 100 * several[1].b;
}

struct Guard {
  int *target;
  __device__ ~Guard() { *target += 1; }
};

__global__ void destructors(const int *in, int *out, int n) {
  Guard guard = {out + GLOBAL_ID};
  out[GLOBAL_ID] = 5;
}

struct Odd {
  int x;
  __device__ Odd &operator=(const Odd &other) { return x = other.x | 1, *this; }
};

__global__ void own_assignment(const Odd *in, Odd *out, int n) {
  out[GLOBAL_ID] = in[GLOBAL_ID];
}

struct Odds {
  Odd both[2];
};

__global__ void assignment_of_members(const Odds *in, Odds *out, int n) { // refused when translated
  out[GLOBAL_ID] = in[GLOBAL_ID];
}

template <class T> struct Parent {
  __device__ int which() { return 5; }
};
template <class T> struct Child : Parent<T> {
  __device__ int ask() { return 10 * which() + this->which(); }
};

__global__ void dependent_base_hides_nothing(const int *in, int *out, int n) {
  out[GLOBAL_ID] = Child<int>().ask();
}

struct Base {
  int first;
};
struct Derived : Base {
  int second;
};
template <class T, int COUNT> struct Several {
  static constexpr int SIZE = COUNT;
  T values[COUNT];
};

__global__ void base_classes(const Derived *in, int *out, int n) {
  out[GLOBAL_ID] = in[GLOBAL_ID].second;
}

__global__ void class_templates(const int *in, int *out, int n) {
  Several<short, 3> several = {{1, 2, 3}};
  out[GLOBAL_ID] = several.values[GLOBAL_ID % several.SIZE] + sizeof several;
}

__global__ void lambdas(const int *in, int *out, int n) {
  int sum = 0;
  auto add = [&sum, n](int x) { sum += x + n; };
  n = 0;
  add(in[GLOBAL_ID] >> 1);
  out[GLOBAL_ID] = sum;
}

__global__ void range_for(const int *in, int *out, int n) {
  int values[] = {1, n, 3};
  for (int &value : values) value *= 2;
  for (auto value : values) out[GLOBAL_ID] += value;
}

struct OfVoid {
  int x;
  __device__ OfVoid(void) : x(3) {}
};
struct OfDefault {
  int x;
  __device__ OfDefault(int x = -1) : x(x) {}
};

__global__ void default_constructors(const int *in, int *out, int n) {
  OfVoid a;
  OfDefault b[2];
  out[GLOBAL_ID] = 10 * a.x + b[n & 1].x;
}
