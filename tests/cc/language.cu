// The ways in which programs write kernels and launch them, among ordinary C++.
#include "expect.cuh"

#include <cassert>
#include <cfloat>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>
#include <string>
#include <type_traits>
using namespace std;

// The host's things, some with names that kernels use too.
const string name = R"(a "raw" <<<string>>>)";
vector<int> sum;
static struct { int verbose; } options;
static int chosen() { return options.verbose; }
const int step = chosen();

static int *out;
static int result() { return download(out, 1)[0]; }

// ---- Kernels of every kind ----

__global__ void plain(int *to, int value = 7) { int name = value, step = 0; *to = name + step; }
static __global__ void __launch_bounds__(32) local(int *, int *to, const float) { *to = 2; }
extern "C" __global__ void of_c(int *of_c) { *of_c = 3; }
__global__ void kernel(void) {}
namespace outer { namespace inner { __global__ void plain(int *to); } }
__global__ void outer::inner::plain(int *to) { *to = 4; }
namespace { struct hidden { int value; }; __global__ void unnamed(int *to) { *to = 5; } }
__global__ void overloaded(int *to, int) { *to = 10; }
__global__ void overloaded(int *to, float) { *to = 11; }
template <class T> __global__ void overloaded(int *to, T *, T *) { *to = 12; }
__global__ void rows(int (*to)[2], int row) { to[row][1] = 13; }

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
#define DEFINE(value) __global__ void made##value(int *to) { *to = value; }
DEFINE(20)

static int launches_inside() { plain<<<1, 1>>>(out + 1, 30); return 31; }

static void test_kernels() {
  plain<<<1, 1>>>(out);
  EXPECT(result() == 7);
  local<<<dim3(1, 1), dim3(1), 0, 0>>>(NULL, out, 1);
  EXPECT(result() == 2);
  if (out) ::of_c << <1, 1 >> > (out); else kernel<<<1, 1>>>();
  EXPECT(result() == 3);
  outer::inner::plain<<<2 >> 1,
                        1>>>(out);
  EXPECT(result() == 4);
  out ? unnamed<<<1, 1>>>(out) : kernel<<<1, 1>>>();
  EXPECT(result() == 5);
  LAUNCH(overloaded, out, 1);
  EXPECT(result() == 10);
  LAUNCH(overloaded, out, 1.0f);
  EXPECT(result() == 11);
  LAUNCH(overloaded, out, out, out);
  EXPECT(result() == 12);
  rows<<<1, 1>>>((int(*)[2])out, 1);
  EXPECT(download(out, 4)[3] == 13);
  void (*table[])(int *) = {unnamed, made20};
  table[1]<<<1, 1>>>(out);
  EXPECT(result() == 20);
  (*table[0])<<<1, 1>>>(out);
  EXPECT(result() == 5);
  plain<<<1, 1>>>(out, launches_inside());
  EXPECT(holds(out, {31, 30}));
}

// ---- Templates ----

enum class mode { add, multiply };
struct twice { __device__ int operator()(int x) const { return 2 * x; } };
template <class T, int N> struct packed { T values[N]; };
__device__ int negated(int x) { return -x; }

template <class T, int N = 3> __global__ void scaled(int *__restrict__ to, T x) { *to = (int)(x * N); }
template <> __global__ void scaled<char, 3>(int *__restrict__ to, char) { *to = -1; }
namespace outer {
typedef float real;
template <class T> __global__ void special(int *to, T) { *to = 1; }
template <> __global__ void special<real>(int *to, real) { *to = 2; }
}
typedef double real;
template <> __global__ void outer::special(int *to, char) { *to = 3; }
template <class T, class = void, int N = 1> __global__ void late(int *to) { *to = N; }
template __global__ void scaled<long, 9>(int *__restrict__, long);
template <mode M, bool B, unsigned U> __global__ void flagged(int *to) { *to = (int)M + 2 * B + 4 * U; }
template <class F> __global__ void apply(int *to, F f) { *to = f(21); }
template <int (*F)(int)> __global__ void call(int *to) { *to = F(8); }
template <class... T> __global__ void total(int *to, T... values) { *to = (0 + ... + values); }
template <class T, typename std::enable_if<std::is_integral<T>::value, int>::type = 0>
__global__ void integral(int *to, T x) { *to = x; }
template <class T> struct third { __device__ static T of(T x) { return x / 3; } };
template <template <class> class Part> __global__ void part(int *to) { *to = Part<int>::of(51); }
template <class P> __global__ void size_of(int *to, P) { *to = sizeof(P); }

template <class T> struct runner {
  void run(T x) const { scaled<T, sizeof(T)><<<1, 1>>>(out, x); }
};

static void test_templates() {
  scaled<<<1, 1>>>(out, 1.5f);
  EXPECT(result() == 4);
  scaled<double, (8 > 1) * 8><<<1, 1>>>(out, 1.5f);
  EXPECT(result() == 12);
  scaled<<<1, 1>>>(out, 'a');
  EXPECT(result() == -1);
  outer::special<<<1, 1>>>(out, 1.0f);
  outer::special<<<1, 1>>>(out + 1, 'a');
  outer::special<<<1, 1>>>(out + 2, real());
  late<int, void, 4><<<1, 1>>>(out + 3);
  EXPECT(holds(out, {2, 3, 1, 4}));
  runner<unsigned short>().run(50);
  EXPECT(result() == 100);
  flagged<mode::multiply, true, 5><<<1, 1>>>(out);
  EXPECT(result() == 23);
  apply<<<1, 1>>>(out, twice());
  EXPECT(result() == 42);
  call<negated><<<1, 1>>>(out);
  EXPECT(result() == -8);
  total<<<1, 1>>>(out, 1, (char)2, 3L);
  EXPECT(result() == 6);
  integral<<<1, 1>>>(out, 9u);
  EXPECT(result() == 9);
  part<third><<<1, 1>>>(out);
  EXPECT(result() == 17);
  size_of<packed<packed<float2, 2>, 3>><<<1, 1>>>(out, {});
  EXPECT(result() == 48);
  size_of<<<1, 1>>>(out, hidden());
  EXPECT(result() == 4);
}

// ---- What both sides share ----

struct __align__(16) shape {
  float width, height;
  __host__ __device__ shape(float w = 0, float h = 0) : width{w}, height(h) {}
  __host__ __device__ __forceinline__ float area() const { return width * height; }
  __device__ explicit shape(const int *from) : width(__ldg(from)), height(0) {}
  __device__ float at_thread() const;
  string describe() const { return to_string(width); }
};
__device__ float shape::at_thread() const { return __fmul_rn(area(), threadIdx.x + 1); }
__host__ __device__ inline shape operator+(shape a, shape b) { return {a.width + b.width, max(a.height, b.height)}; }

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return __popc(3);
#else
  return 1;
#endif
}

constexpr int square(int x) { return x * x; }
const int SIZE = square(3);
#pragma pack(push, 1)
struct tight { char tag; int value; };
#pragma pack(pop)

__global__ void shared_things(int *to, shape s, tight t, __half h, __nv_bfloat16 b) {
  extern __shared__ int room[];
  assert(to != NULL);
#pragma unroll
  for (int i = 0; i < SIZE; i++) room[i] = i;
  to[0] = (s + s).at_thread() + room[((int2){SIZE, 0}).x - 1];
  to[1] = side() + t.value + offsetof(tight, value);
  to[2] = 4 * __half2float(h) + __bfloat162float(b);
  to[3] = (DBL_MAX > FLT_MAX) + 2 * (INFINITY == CUDART_INF_F) + 4 * isnan(NAN) + 8 * (M_PI > 3);
}

static void test_sharing() {
  shape s(2, 3);
  shared_things<<<1, 1, SIZE * sizeof(int)>>>(out, s, {'t', 100}, __float2half(2.25f), 300.5f);
  EXPECT(holds(out, {20, 103, 309, 15}));
  EXPECT(side() == 1 && (s + s).area() == 12 && s.describe()[0] == '2' && alignof(shape) == 16);
  EXPECT(name.size() == 20 && sum.empty() && !step && rsqrtf(4) == 0.5f);
}

// ---- What the device must not lose with the host's code ----

struct record { char tag; int value; } __attribute__((packed));
struct wide { char tag; } __align__(16);
struct animal { int legs; virtual ~animal() {} virtual void show() { puts(name.c_str()); } };
template <class T> __device__ int kind(T) { return 1; }
template <> int kind<float>(float) { return 2; }
template <class T> struct box { struct lid { __device__ int kind() { return 1; } }; };
template <> int box<char>::lid::kind() { return 3; }
__host__ __device__ int declared(int x = 4);
int declared(int y) { return y; }
int declared(float) { return (int)name.size(); }
struct answer { int value; __device__ answer &operator+=(answer) { return *this; } };
__device__ auto trailing() -> answer { return {5}; }
constexpr int ROUNDS = 2;
const int seed = time(nullptr);

__global__ void kept(int *to, const record *records, const animal *pet) {
  int seed = CLOCKS_PER_SEC;
#pragma unroll ROUNDS
  for (int i = 0; i < 2; i++) to[i] = records[i].value + !seed;
  to[2] = pet->legs + sizeof(wide);
  to[3] = 1000 * kind(1.0f) + 100 * box<char>::lid().kind() + 10 * declared() + trailing().value;
}

static void test_what_is_kept() {
  vector<animal> pets(1);
  pets[0].legs = 4;
  kept<<<1, 1>>>(out, upload<record>({{'a', 6}, {'b', 7}}), upload(pets));
  EXPECT(holds(out, {6, 7, 20, 2345}) && declared(1.0f) == 20 && seed);
}

// ---- Variables ----

__constant__ int weights[3] = {1, 2, 3}, bias;
namespace outer { static __device__ int counter = 5; }
__device__ __managed__ int shared_count = 1;
__managed__ int shared_list[2];

__global__ void use_variables(int *to, int *also) {
  *to = weights[2] + bias + outer::counter++;
  shared_count *= 10;
  *also = shared_list[0] + 1;
}

static void test_variables() {
  int value = 100;
  size_t size;
  void *address;
  OK(cudaMemcpyToSymbol(bias, &value, sizeof value));
  shared_count = 4;
  shared_list[0] = 6;
  use_variables<<<1, 1>>>(out, &shared_list[1]);
  OK(cudaDeviceSynchronize());
  EXPECT(shared_count == 40 && shared_list[1] == 7 && result() == 108);
  shared_count++;
  OK(cudaMemcpyToSymbol(weights, &value, sizeof value, 2 * sizeof(int)));
  use_variables<<<1, 1>>>(out, out + 1);
  EXPECT(result() == 206 && shared_count == 410);
  OK(cudaMemset(shared_list, 0, sizeof shared_list));
  OK(cudaMemcpy(&shared_count, shared_list, sizeof(int), cudaMemcpyDeviceToDevice));
  OK(cudaDeviceSynchronize());
  EXPECT(shared_count == 0);
  OK(cudaMemcpyFromSymbol(&value, outer::counter, sizeof value));
  OK(cudaGetSymbolSize(&size, weights));
  OK(cudaGetSymbolAddress(&address, weights));
  EXPECT(value == 7 && size == 12 && holds((int *)address, {1, 2, 100}));
  FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(weights, &value, sizeof value, 12));
  FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(value, &value, sizeof value));

  cudaPointerAttributes of;
  EXPECT(!cudaPointerGetAttributes(&of, &shared_list[1]) && of.type == cudaMemoryTypeManaged);
  shared_count = 1;
  use_variables<<<1, 1>>>(out, out + 1);
  OK(cudaLaunchHostFunc(0, [](void *) { shared_count += 2; }, nullptr));
  use_variables<<<1, 1>>>(out, out + 1);
  OK(cudaDeviceSynchronize());
  EXPECT(shared_count == 120);
}

template <class T, int N = 2> __constant__ T taps[N] = {1, 2};
namespace outer { template <class T> __device__ T total; }

template <class T> __global__ void use_templates(int *to) {
  *to = outer::total<T> += taps<T>[0] * taps<T>[1] + taps<T, 3>[1];
}

template <class T> static T with_taps(T first) {
  const T given[] = {first, 3};
  T sum;
  OK(cudaMemcpyToSymbol(taps<T>, given, sizeof taps<T>));
  use_templates<T><<<1, 1>>>(out);
  OK(cudaMemcpyFromSymbol(&sum, outer::total<T>, sizeof sum));
  return sum;
}

static void test_variable_templates() {
  EXPECT(with_taps(2) == 8 && with_taps(0.5f) == 3.5f && with_taps(1) == 13 && result() == 13);
}

// ---- Statements in expressions ----

#define LARGER(a, b) ({ __typeof__(a) first = (a), second = (b); first > second ? first : second; })

__global__ void with_statements(int *to) {
  int n = 3;
  ({ if (n) n++; else n--; });
  *to = LARGER(n++, LARGER(1, 2));
  *to += ({ int sum = 0; for (int i = 0; i < n; i++) { sum += i; } sum; });
}

static void test_statement_expressions() {
  with_statements<<<1, 1>>>(out);
  EXPECT(result() == 14);
}

// ---- Pointers ----

struct span { int *first; int count; };
__global__ void around(int *middle, const int *end) { middle[-1] = end - middle; }
__global__ void follow(span s, int **list) { s.first[s.count - 1] = *list[1]; }
__global__ void corner(cudaPitchedPtr block, cudaExtent size) { ((char *)block.ptr)[block.pitch] = size.depth; }

static void test_pointers() {
  int *values = upload<int>({1, 2, 3, 4}), **list = upload<int *>({nullptr, values + 2});
  around<<<1, 1>>>(values + 1, values + 4);
  EXPECT(holds(values, {3, 2, 3, 4}));
  follow<<<1, 1>>>({values, 2}, list);
  EXPECT(holds(values, {3, 3, 3, 4}));
  corner<<<1, 1>>>(make_cudaPitchedPtr(values, 8, 8, 2), make_cudaExtent(8, 2, 1));
  EXPECT(holds(values, {3, 3, 1, 4}));
}

int main() {
  out = upload(vector<int>(4));
  test_kernels();
  test_templates();
  test_sharing();
  test_what_is_kept();
  test_variables();
  test_variable_templates();
  test_statement_expressions();
  test_pointers();
  return verdict();
}
