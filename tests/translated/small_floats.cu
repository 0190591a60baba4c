// Each line is worked out for every value `a` of the type, with others in `b` and `c`, and summed up.
// It starts with the sums that an H200 gives with NVIDIA's own headers, for half and for bfloat16.
// BFLOAT says which type this is.
#if BFLOAT
#include <cuda_bf16.h>
typedef __nv_bfloat16 T;
typedef __nv_bfloat162 T2;
#define NAMED(before, after) before##bfloat16##after
#else
#include <cuda_fp16.h>
typedef __half T;
typedef __half2 T2;
#define NAMED(before, after) before##half##after
#endif

__device__ unsigned mixed(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3bu;
  return x ^ x >> 15;
}
__device__ T of_bits(unsigned bits) { return NAMED(__ushort_as_, )((unsigned short)bits); }
__device__ unsigned bits_of(T x) { return NAMED(__, _as_ushort)(x); }

// Which NaN it is does not count.
__device__ unsigned digest(T x) { return __hisnan(x) ? 0x7fff : bits_of(x); }
__device__ unsigned digest(T2 v) { return digest(v.x) + 77777 * digest(v.y); }
__device__ unsigned digest(float x) { return x != x ? 1 : __float_as_uint(x); }
template <class I> __device__ unsigned digest(I x) { return x + 3 * ((unsigned long long)x >> 32); }
template <class A, class... R> __device__ unsigned all(A first, R... rest) {
  unsigned sum = digest(first);
  ((sum = mixed(sum) + digest(rest)), ...);
  return sum;
}

// A function that CUDA only approximates must be within a step of the float's.
__device__ bool is_off(T x, float exact) {
  int step = (int)digest(x) - (int)digest(T(exact));
  return step < -1 || step > 1;
}

#define FROM(i, x) NAMED(__##i##2, _rn)(x), NAMED(__##i##2, _rz)(x), NAMED(__##i##2, _ru)(x), NAMED(__##i##2, _rd)(x)
#define TO(i) NAMED(__, 2##i##_rn)(a), NAMED(__, 2##i##_rz)(a), NAMED(__, 2##i##_ru)(a), NAMED(__, 2##i##_rd)(a)
#define TEST(name) __h##name(a, b), __h##name##u(a, b), __h##name##2(u, v), __hb##name##u2(u, v), __h##name##2_mask(u, v)
#define SUM(of_half, of_bfloat, ...) \
  if (i == 0) expected[__LINE__] = BFLOAT ? of_bfloat : of_half; \
  atomicAdd(&sums[__LINE__], mixed(all(__VA_ARGS__) + mixed(i)));

extern "C" __global__ void sum_up(unsigned *sums, unsigned *expected) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, noise = mixed(i), more = mixed(noise);
  // Often `b` is near `a` or its negative, and `c` near their product.
  T a = of_bits(i), b = of_bits(more & 1 ? noise : i ^ (noise & (more & 2 ? 0x8000 : 0x81ff)));
  T c = of_bits(more & 4 ? noise >> 16 : bits_of(__hmul_rn(a, b)) ^ (noise >> 16 & 0x83ff)), d = a;
  T2 u(a, c), v(b, more & 8 ? c : a), w = u;
  float x = a, fine = __uint_as_float(__float_as_uint(x) ^ (more & 16 ? noise & 0xffff : noise & 0x9001));
  if (x != x) fine = x;
  long long wide = (long long)((unsigned long long)noise << 32 | (more & 32 ? more : 1)) >> (more >> 26);
  SUM(0xe9bb36d4, 0x0f28c895, x, T(fine), FROM(float, fine))
  SUM(0x5b1fec64, 0x1e8472da, FROM(short, (short)i), FROM(ushort, (unsigned short)i))
  SUM(0x8905d093, 0x828f221a, FROM(int, (int)wide), FROM(uint, (unsigned)wide), T((int)wide))
  SUM(0x964f5b58, 0xfd4e72de, FROM(ll, wide), FROM(ull, (unsigned long long)wide), T(wide))
  SUM(0x56f43c4e, 0xf57b2fc2, TO(short), TO(ushort), NAMED(__, 2char_rz)(a), NAMED(__, 2uchar_rz)(a))
  SUM(0x2fbe155c, 0xd3cd6df0, TO(int), TO(uint))
  SUM(0xbee516e5, 0x9efbbc99, TO(ll), TO(ull))
  SUM(0x6582f10a, 0xd376ff8e, (bool)a, (signed char)a, (unsigned char)a, (short)a, (int)a, (unsigned)a, (long long)a)
  SUM(0xedcd6fe9, 0x9a1a9f6b, a + b, a - b, a * b, __hadd2_rn(u, v), __hsub2_rn(u, v), __hmul2_rn(u, v))
  SUM(0x8a7738b7, 0xf1140595, __hadd_sat(a, b), __hsub_sat(a, b), __hmul2_sat(u, v))
  SUM(0x0ab76261, 0xc802035e, __hfma(a, b, c), __hfma2(u, v, w))
  SUM(0xaf5a1323, 0x3d309edf, __hfma_sat(a, b, c), __hfma_relu(a, b, c))
  SUM(0x14551a18, 0xdbf5bcd0, __hcmadd(u, v, w))
  SUM(0x4becdad2, 0xd0f5c392, -a, +a, __habs(a), -u, __habs2(u))
  d++, --w, w += v;
  SUM(0xde9f0945, 0xa386c599, d, w)
  SUM(0x93962c6a, 0xe042b104, __hmin(a, b), __hmax(a, b), __hmin2_nan(u, v), __hmax2_nan(u, v), __hmax(a, -a))
  SUM(0xf16bd0e7, 0x87876947, TEST(eq), TEST(ne), TEST(lt), TEST(le), TEST(gt), TEST(ge))
  SUM(0x1870cf64, 0xdc714ebe, a == b, a != b, a < b, a >= b, u == v, u != v, u <= v, u > v, __hisinf(a), __hisnan2(u))
  SUM(0x679fe392, 0x56ecf549, hceil(a), hfloor(a), hrint(a), h2trunc(u))
  SUM(0xb0015be5, 0x60b79baa, NAMED(__lows2, 2)(u, v), NAMED(__highs2, 2)(u, v), __lowhigh2highlow(u), __high2float(u))
  SUM(0x5c83f5ac, 0xca6661c3, __shfl_xor_sync(~0u, a, 5), __shfl_down_sync(~0u, u, 3))
  SUM(0x25323274, 0x25323274, is_off(a / b, x / (float)b), is_off(hrcp(a), 1 / x))
  SUM(0x25323274, 0x25323274, is_off(hsqrt(a), sqrtf(x)), is_off(hrsqrt(a), rsqrtf(x)), is_off(htanh(a), tanhf(x)))
  SUM(0x25323274, 0x25323274, is_off(hexp(a), expf(x)), is_off(hexp2(a), exp2f(x)), is_off(hexp10(a), exp10f(x)))
  SUM(0x25323274, 0x25323274, is_off(hlog(a), logf(x)), is_off(hlog2(a), log2f(x)), is_off(hlog10(a), log10f(x)))
  SUM(0x25323274, 0x25323274, is_off(hsin(a), sinf(x)), is_off(hcos(a), cosf(x)))
}

extern "C" __global__ void add_up(T2 *sum) { atomicAdd(sum, T2(T(1.0f), T(-2.0f))); }
