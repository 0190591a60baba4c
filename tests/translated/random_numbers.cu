// cuRAND. The sums and the numbers are those of NVIDIA's headers, run on a CPU.
#include <curand_kernel.h>

#include "checks.cu"

static_assert(sizeof(curandState) == 48 && sizeof(curandStatePhilox4_32_10_t) == 64, "the host allocates these");

// It has any number of bits, and is sometimes all ones.
__device__ unsigned long long any_size(unsigned seed) {
  unsigned long long all = (unsigned long long)mixed(seed) << 32 | mixed(~seed);
  return seed % 11 == 0 ? ~0ull : all >> mixed(all) % 64;
}

template <class State> __device__ unsigned drawn(State *state) {
  unsigned sum = 0;
  for (int i = 0; i < 5; i++) sum = hashed(sum, curand(state));
  return hashed(sum, curand_uniform(state));
}

KERNEL(bits) {
  unsigned long long seed = any_size(3 * THREAD), subsequence = any_size(3 * THREAD + 1), offset = any_size(3 * THREAD + 2);
  curandState xorwow;
  curand_init(seed, THREAD ? subsequence : 0, THREAD % 4 ? offset : 0, &xorwow);
  SUM(0x0855bac6, drawn(&xorwow));
  skipahead(subsequence, &xorwow);
  skipahead_sequence(THREAD, &xorwow);
  SUM(0xef98abcc, drawn(&xorwow));
  curandStatePhilox4_32_10_t philox;
  curand_init(seed, subsequence, offset, &philox);
  SUM(0x7c52a3d9, drawn(&philox));
  for (int i = 0; i < 4; i++) skipahead(~0ull - THREAD, &philox);
  skipahead_sequence(offset, &philox);
  uint4 words = curand4(&philox);
  float4 uniform = curand_uniform4(&philox);
  SUM(0x62e925e0, words.x, words.y, words.z, words.w, uniform.x, uniform.y, uniform.z, uniform.w, drawn(&philox));
}

// CUDA's normal floats rest on its fast sine. Each number is weighted by its place.
#define NEAR(known, tolerance, ...) CHECK(fabs(weighted(__VA_ARGS__) - known) < tolerance)
template <class... T> __device__ double weighted(T... values) {
  double sum = 0;
  ((sum = 0.75 * sum + values), ...);
  return sum;
}

// The kinds are mixed so that a spare number is now used, and now dropped.
template <class State> __device__ double normal_floats(State *state) {
  double sum = 0;
  for (int i = 0; i < 7; i++) sum = weighted(sum, i < 3 || i == 6 ? curand_normal(state) : curand_log_normal(state, 0.5f, 0.25f));
  float2 normal = curand_normal2(state), log_normal = curand_log_normal2(state, 0.5f, 0.25f);
  return weighted(sum, normal.x, normal.y, log_normal.x, log_normal.y);
}
template <class State> __device__ double normal_doubles(State *state) {
  double sum = 0;
  for (int i = 0; i < 7; i++) sum = weighted(sum, i < 3 || i == 6 ? curand_normal_double(state) : curand_log_normal_double(state, 0.5, 0.25));
  double2 normal = curand_normal2_double(state), log_normal = curand_log_normal2_double(state, 0.5, 0.25);
  return weighted(sum, normal.x, normal.y, log_normal.x, log_normal.y);
}
template <class V> __device__ double of_four(V v) { return weighted(v.x, v.y, v.z, v.w); }

KERNEL(distributions) {
  curandState xorwow;
  curand_init(1234, 0, 0, &xorwow);
  SUM(0x0c8cc910, curand_uniform_double(&xorwow));
  NEAR(2.586042, 1e-4, normal_floats(&xorwow));
  NEAR(2.751150050843901, 1e-12, normal_doubles(&xorwow));
  curandStatePhilox4_32_10_t philox;
  curand_init(1234, 5, 6, &philox);
  SUM(0xc3271749, curand_uniform_double(&philox));
  SUM(0xead4d92b, curand_uniform2_double(&philox).y);
  NEAR(3.080046, 1e-4, normal_floats(&philox));
  NEAR(2.95343451954011, 1e-12, normal_doubles(&philox));
  NEAR(0.550946, 1e-4, of_four(curand_normal4(&philox)));
  NEAR(4.163679, 1e-4, of_four(curand_log_normal4(&philox, 0.5f, 0.25f)));
  NEAR(1.944897040983071, 1e-12, of_four(curand_uniform4_double(&philox)));
  NEAR(1.604206364785369, 1e-12, of_four(curand_normal4_double(&philox)));
  NEAR(5.617941739747308, 1e-12, of_four(curand_log_normal4_double(&philox, 0.5, 0.25)));
}
