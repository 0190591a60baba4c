// An fma of floats in whole numbers, for a driver whose own loses denormals. It goes ahead of the
// program. Nothing here is static, which OpenCL C 1.1 forbids.
#define DLGPU_FMA(T) \
  __attribute__((overloadable)) T dlgpu_mended_fma(T a, T b, T c); \
  __attribute__((overloadable)) T dlgpu_mended_fma(T a, T b, T c)

// The size of a finite float, as a whole number times two to the power of `scale`.
ulong dlgpu_digits(float x, int *scale);
ulong dlgpu_digits(float x, int *scale) {
  int exponent = as_int(x) >> 23 & 0xFF;
  *scale = max(exponent, 1) - 150;
  return (as_uint(x) & 0x7FFFFF) | (exponent ? 0x800000 : 0);
}

// Moves the highest bit of a number that is not 0 to that place.
ulong dlgpu_raised(ulong digits, int *scale, int place);
ulong dlgpu_raised(ulong digits, int *scale, int place) {
  int shift = (int)clz(digits) - 63 + place;
  *scale -= shift;
  return digits << shift;
}

// The bits of the nearest float, or of the even one.
uint dlgpu_rounded(ulong digits, int scale);
uint dlgpu_rounded(ulong digits, int scale) {
  digits = dlgpu_raised(digits, &scale, 62);
  int exponent = scale + 62 + 127, dropped = 39 + max(1 - exponent, 0);
  if (dropped > 63) return 0;
  if (exponent > 254) return 0x7F800000;
  ulong kept = (digits + (1UL << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
  return ((uint)max(exponent - 1, 0) << 23) + (uint)kept;
}

DLGPU_FMA(float) {
  if (!isfinite(a) || !isfinite(b) || a == 0 || b == 0) return a * b + c;
  if (!isfinite(c)) return c;
  if (c == 0) return a * b;
  int p_scale, q_scale;
  ulong p = dlgpu_digits(a, &p_scale) * dlgpu_digits(b, &q_scale);
  p_scale += q_scale;
  p = dlgpu_raised(p, &p_scale, 61);
  ulong q = dlgpu_raised(dlgpu_digits(c, &q_scale), &q_scale, 61);
  bool c_leads = q_scale > p_scale || (q_scale == p_scale && q > p);
  ulong large = c_leads ? q : p, small = c_leads ? p : q;
  uint shift = min(abs(p_scale - q_scale), 63U);
  // Of what is shifted out, rounding need only know that there was some.
  small = small >> shift | (small >> shift << shift != small);
  uint p_sign = (as_uint(a) ^ as_uint(b)) & 0x80000000, c_sign = as_uint(c) & 0x80000000;
  ulong sum = p_sign == c_sign ? large + small : large - small;
  if (!sum) return 0;
  return as_float((c_leads ? c_sign : p_sign) | dlgpu_rounded(sum, max(p_scale, q_scale)));
}

#define DLGPU_IN_TWO(T, low, high) \
  DLGPU_FMA(T) { \
    return (T)(dlgpu_mended_fma(a.low, b.low, c.low), dlgpu_mended_fma(a.high, b.high, c.high)); \
  }
DLGPU_IN_TWO(float2, x, y)
DLGPU_IN_TWO(float3, xy, z)
DLGPU_IN_TWO(float4, lo, hi)
DLGPU_IN_TWO(float8, lo, hi)
DLGPU_IN_TWO(float16, lo, hi)

#define DLGPU_AS_IT_IS(T) DLGPU_FMA(T) { return fma(a, b, c); }
#define DLGPU_ALL_AS_THEY_ARE(T) DLGPU_AS_IT_IS(T) DLGPU_AS_IT_IS(T##2) DLGPU_AS_IT_IS(T##3) \
  DLGPU_AS_IT_IS(T##4) DLGPU_AS_IT_IS(T##8) DLGPU_AS_IT_IS(T##16)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
DLGPU_ALL_AS_THEY_ARE(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
DLGPU_ALL_AS_THEY_ARE(half)
#endif

#define fma(...) dlgpu_mended_fma(__VA_ARGS__)
