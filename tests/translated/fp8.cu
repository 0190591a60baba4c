// Every half and bfloat16, and numbers just beside them, as fp8. The sums are those of NVIDIA's
// headers, run on a CPU.
#include <cuda_fp8.h>

#include "checks.cu"

// Which NaN it is does not count.
__device__ unsigned code(unsigned bits, __nv_fp8_interpretation_t kind) {
  return (bits & 0x7f) > (kind == __NV_E4M3 ? 0x7e : 0x7c) ? 0x7f : bits & 0xff;
}
__device__ unsigned codes(unsigned bits, __nv_fp8_interpretation_t kind) {
  return hashed(code(bits, kind), code(bits >> 8, kind), code(bits >> 16, kind), code(bits >> 24, kind));
}

struct Given {
  __half h;
  __nv_bfloat16 b;
  float x;
  double d;
};

__device__ unsigned by_functions(Given g, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) {
#define CONVERTED(name, ...) codes(__nv_cvt_##name(__VA_ARGS__, saturation, kind), kind)
  return hashed(CONVERTED(halfraw_to_fp8, g.h), CONVERTED(bfloat16raw_to_fp8, g.b), CONVERTED(float_to_fp8, g.x),
                CONVERTED(double_to_fp8, g.d), CONVERTED(halfraw2_to_fp8x2, __half2(g.h, __float2half(1))),
                CONVERTED(bfloat16raw2_to_fp8x2, __nv_bfloat162(g.b, __float2bfloat16(1))),
                CONVERTED(float2_to_fp8x2, make_float2(g.x, 1)), CONVERTED(double2_to_fp8x2, make_double2(1, g.d)));
}

template <class T, class T2, class T4> __device__ unsigned by_classes(Given g, __nv_fp8_interpretation_t kind) {
  __half2 halves(g.h, __float2half(3));
  __nv_bfloat162 bfloats(g.b, __float2bfloat16(3));
  int whole = 3 * (int)THREAD - 70000;
#define MADE(...) codes((__VA_ARGS__).__x, kind)
  return hashed(MADE(T(g.h)), MADE(T(g.b)), MADE(T(g.x)), MADE(T(g.d)), MADE(T(whole)), MADE(T((unsigned long long)whole)),
                MADE(T2(halves)), MADE(T2(bfloats)), MADE(T2(make_double2(g.d, 2))), MADE(T4(make_float4(g.x, 1, 2, -g.x))),
                MADE(T4(halves, __lowhigh2highlow(halves))));
}

template <class T, class T2, class T4> __device__ unsigned widened(__nv_fp8_interpretation_t kind) {
  T one;
  T2 two;
  T4 four;
  one.__x = THREAD, two.__x = THREAD, four.__x = mixed(THREAD);
  float4 floats = (float4)four;
  __half2 halves = __nv_cvt_fp8x2_to_halfraw2(two.__x, kind);
  return hashed(0, (float)one, (double)one, (float)(__half)one, (float)(__nv_bfloat16)one, (bool)one, (signed char)one,
                (unsigned char)one, (short)one, (unsigned short)one, (int)one, (unsigned)one, (long long)one,
                ((float2)two).y, (float)((__half2)two).y, floats.x, floats.w, (float)halves.y,
                (float)__half(__nv_cvt_fp8_to_halfraw(one.__x, kind)));
}

#define E4M3 __nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3
#define E5M2 __nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2

KERNEL(conversions) {
  __half h = __ushort_as_half(THREAD);
  float x = h;
  // Many halves are ties, and these are one step off them.
  int step = x != 0 && x - x == 0 ? (int)(mixed(THREAD) % 3) - 1 : 0;
  Given g = {h, __ushort_as_bfloat16(THREAD), __uint_as_float(__float_as_uint(x) + step),
             __longlong_as_double(__double_as_longlong(x) + step)};
  SUM(0xf5a5cdc9, by_functions(g, __NV_SATFINITE, __NV_E4M3));
  SUM(0x08bf57b4, by_functions(g, __NV_NOSAT, __NV_E4M3));
  SUM(0x65584c64, by_functions(g, __NV_SATFINITE, __NV_E5M2));
  SUM(0x706ceb92, by_functions(g, __NV_NOSAT, __NV_E5M2));
  SUM(0xbab55ace, by_classes<E4M3>(g, __NV_E4M3));
  SUM(0xdd823302, by_classes<E5M2>(g, __NV_E5M2));
  SUM(0x33f5a01f, widened<E4M3>(__NV_E4M3));
  SUM(0xcd37ef78, widened<E5M2>(__NV_E5M2));
}
