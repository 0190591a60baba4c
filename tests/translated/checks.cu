// For kernels that check themselves. Each line has a place in `sums` and in `expected`, and the two
// must end up equal.
#define KERNEL(name) extern "C" __global__ void name(unsigned *sums, unsigned *expected)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// Counts the threads that come here, and those for which it holds.
#define CHECK(...) (atomicAdd(&expected[__LINE__], 1u), atomicAdd(&sums[__LINE__], (unsigned)(bool)(__VA_ARGS__)))
// Adds up a hash of the values of all threads, which must come to `known`.
#define SUM(known, ...) \
  (atomicAdd(&expected[__LINE__], THREAD ? 0u : known), atomicAdd(&sums[__LINE__], mixed(hashed(THREAD, __VA_ARGS__))))

__device__ unsigned mixed(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3bu + 0x9e3779b9u;
  x = (x ^ x >> 15) * 0x2c1b3c6du;
  return x ^ x >> 14;
}

// Which NaN it is does not count.
template <class I> __device__ unsigned digest(I x) { return (unsigned)x + 3 * (unsigned)((unsigned long long)x >> 32); }
__device__ unsigned digest(float x) { return x != x ? 1 : __float_as_uint(x); }
__device__ unsigned digest(double x) { return x != x ? 1 : digest(__double_as_longlong(x)); }
template <class... T> __device__ unsigned hashed(unsigned sum, T... values) {
  ((sum = mixed(sum) + digest(values)), ...);
  return sum;
}
