// Enough of CUDA to run translated integer code on the host, one thread after another.
#include <math.h>
#include <string.h>

#define __global__
#define __constant__
#define __forceinline__ inline

static struct { unsigned x, y, z; } threadIdx, blockIdx, blockDim = {1, 1, 1}, gridDim;

inline int __clz(unsigned x) {
  return x ? __builtin_clz(x) : 32;
}
inline int __clzll(unsigned long long x) {
  return x ? __builtin_clzll(x) : 64;
}
inline int __popc(unsigned x) {
  return __builtin_popcount(x);
}
inline int __popcll(unsigned long long x) {
  return __builtin_popcountll(x);
}
inline int __mulhi(int a, int b) {
  return (long long)a * b >> 32;
}
inline unsigned __umulhi(unsigned a, unsigned b) {
  return (unsigned long long)a * b >> 32;
}
inline long long __mul64hi(long long a, long long b) {
  return (__int128)a * b >> 64;
}
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned count) {
  return ((unsigned long long)high << 32 | low) << (count & 31) >> 32;
}

// Named by the conversions, but never called for integers.
#define ROUNDED(name) double name##_rz(double), name##_ru(double), name##_rd(double)
ROUNDED(__double2float);
ROUNDED(__int2float);
ROUNDED(__uint2float);
ROUNDED(__ll2float);
ROUNDED(__ull2float);
ROUNDED(__ll2double);
ROUNDED(__ull2double);

extern "C" void __cl_run(const unsigned char *in, unsigned long long *out);

extern "C" void run_as_cpp(unsigned threads, const unsigned char *in, unsigned long long *out) {
  for (blockIdx.x = 0; blockIdx.x < threads; blockIdx.x++)
    __cl_run(in, out);
}
