// Pointers to functions, and recursion.
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)

typedef int (*Step)(int);
using Fold = void (*)(int &, const int *);

__device__ int negated(int x);
__device__ int twice(int x) { return 2 * x; }
template <int N> __device__ int plus(int x) { return x + N; }
struct Tools {
  static __device__ int halved(int x) { return x / 2; }
};
__device__ Step steps[] = {twice, &negated, plus<3>, plus<4>, Tools::halved};
__device__ int (*first_step)(int) = negated;
__device__ int negated(int x) { return -x; }

__global__ void tables_of_functions(const short *in, int *out, int n) {
  int i = GLOBAL_ID;
  Step step = steps[i % 5];
  out[i] = (*step)(in[i]) + first_step(i) + 100 * (step == negated) + 1000 * (first_step != step);
}

__device__ int apply(int (*f)(int), int g(int), int x) { return f ? f(g(x)) : g(x); }
template <class F> __device__ int apply_any(F f, int x) { return apply(f, f, f(x)); }
template <class T> __device__ T apply_to(T (*f)(T), T x) { return f(x); }
template <Step F> __device__ Step itself() { return F; }

__global__ void functions_as_values(const short *in, int *out, int n) {
  int i = GLOBAL_ID;
  auto chosen = i & 1 ? twice : plus<9>;
  Step none = nullptr;
  if (i % 3 == 0) chosen = itself<negated>();
  out[i] = apply(none, chosen, in[i]) + apply(twice, (Step)negated, i) + apply_any(twice, i) +
           apply_any(&negated, n) + apply_to(chosen, 5) + !none + (none == 0) + sizeof none;
}

__device__ void add(int &sum, const int *x) { sum += *x >> 8; }
__device__ void take_neighbours(int &sum, const int *x) {
  __shared__ int all[128];
  all[threadIdx.x] = *x >> 8;
  __syncthreads();
  sum = all[threadIdx.x ^ 1];
}
__device__ int &larger(int &a, int &b) { return a < b ? b : a; }
struct Plan {
  Fold folds[2];
  int &(*pick)(int &, int &);
};

__global__ void pointers_in_a_struct(const int *in, int *out, int n) {
  Plan plan = {{take_neighbours, add}, larger};
  int sum = 0, other = threadIdx.x;
  for (Fold fold : plan.folds) fold(sum, in + GLOBAL_ID);
  plan.pick(sum, other)++;
  out[GLOBAL_ID] = sum ^ other;
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ bool is_odd(unsigned n);
__device__ bool is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
__device__ bool is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

__global__ void recursion(const int *in, int *out, int n) { // refused on OpenCL
  __shared__ int all[128];
  all[threadIdx.x] = fibonacci(threadIdx.x % 12);
  __syncthreads();
  out[GLOBAL_ID] = all[127 - threadIdx.x] + 1000 * is_even(in[GLOBAL_ID] & 7);
}

struct Link {
  const Link *outer;
  int value;
  __device__ int sum() const { return value + (outer ? outer->sum() : 0); }
};

__device__ void descend(const Link *outer, int depth, int *total) {
  Link own = {outer, depth + (int)threadIdx.x % 32};
  if (depth) descend(&own, depth - 1, total);
  *total += own.sum();
}

__global__ void each_call_has_its_variables(const int *in, int *out, int n) { // refused on OpenCL
  descend(nullptr, GLOBAL_ID % 4, out + GLOBAL_ID);
}
