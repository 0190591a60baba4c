// Atomics, mathematics and intrinsics.
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)
// Gives each thread a row of `out` with these values.
#define PUT(T, ...)                                    \
  const T row[] = {__VA_ARGS__};                       \
  for (int k = 0; k < sizeof row / sizeof *row; k++) out[GLOBAL_ID * (sizeof row / sizeof *row) + k] = row[k]

__global__ void integer_atomics(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID];
  unsigned *bits = (unsigned *)out + 8;
  atomicAdd(out, x);
  atomicSub(out + 1, x >> 8);
  atomicMin(&out[2], x);
  atomicMax(&out[3], x);
  atomicMax(bits, x);
  atomicOr(bits + 1, 1u << (x & 15));
  atomicXor(bits + 2, x);
  atomicAdd(bits + 3, 1);
}

__global__ void atomics_return_what_was_there(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID], *mine = out + 8 * GLOBAL_ID;
  mine[1] = atomicExch(mine, x);
  mine[2] = atomicAnd(mine, 0xffff0);
  mine[3] = atomicCAS(mine, x & 0xfffe0, 7);
  mine[4] = atomicMin((unsigned *)mine, 0x80000000u);
  mine[5] = atomicAdd(mine, -3);
}

// OpenCL's atomic_inc and atomic_dec have no limit at which they wrap.
__global__ void increments_wrap(const unsigned *in, unsigned *out, int n) {
  atomicInc(out, 16);
  atomicDec(out + 1, 100);
  unsigned *mine = out + 4 + 4 * GLOBAL_ID;
  mine[0] = mine[1] = in[GLOBAL_ID] % 8;
  mine[2] = atomicInc(mine, 5);
  mine[3] = atomicDec(mine + 1, 5);
}

__global__ void histogram_in_shared_memory(const unsigned char *in, unsigned *out, int n) {
  __shared__ unsigned bins[64];
  if (threadIdx.x < 64) bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = GLOBAL_ID; i < 8 * n; i += blockDim.x * gridDim.x) atomicAdd(&bins[in[i] / 4], 1);
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(out + threadIdx.x, bins[threadIdx.x]);
}

__global__ void float_atomics(const float *in, float *out, int n) {
  __shared__ float part;
  int i = GLOBAL_ID;
  if (threadIdx.x == 0) part = 0;
  __syncthreads();
  atomicAdd(&part, in[i]);
  atomicAdd(out + 1 + i % 3, 1);
  out[8 + i] = atomicExch(out + 1024 + i, in[i]) + 1;
  out[512 + i] = atomicAdd(out + 1024 + i, 0.5);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(out, part);
}

// A loop that compared floats, not their bits, would never end.
__global__ void float_atomics_meet_nan(const float *in, float *out, int n) {
  atomicAdd(out, threadIdx.x == 3 ? __int_as_float(0x7fc00000) : 1.0f);
  atomicAdd(out + 1, threadIdx.x == 3 ? __int_as_float(0x7f800000) : 1.0f);
}

__global__ void wide_atomics(const double *in, unsigned long long *out, int n) {
  unsigned long long x = __double_as_longlong(in[GLOBAL_ID] / 3);
  atomicAdd(out, x);
  atomicMax(out + 1, x);
  atomicMin((long long *)out + 2, (long long)x);
  atomicAdd((double *)out + 3, in[GLOBAL_ID]);
  atomicCAS(out + 4 + GLOBAL_ID, 0, x);
}

__device__ void raise_to(float *address, float value) {
  int *bits = (int *)address, seen = 0, assumed;
  do {
    assumed = seen;
    seen = atomicCAS(bits, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
  } while (seen != assumed);
}

__global__ void own_atomic_from_cas(const float *in, float *out, int n) {
  raise_to(out + GLOBAL_ID % 16, in[GLOBAL_ID]);
  __threadfence();
}

__global__ void float_functions(const float *in, float *out, int n) { // grid 1 1 1, block 64 1 1
  float x = in[GLOBAL_ID], y = in[GLOBAL_ID + n] + 0.01f, p = fabsf(x) + 0.25f;
  PUT(float, sqrtf(p), rsqrtf(p), cbrtf(x), rcbrtf(p), expf(x), exp2f(x), exp10f(x), expm1f(x), logf(p),
      log2f(p), log10f(p), log1pf(p), powf(p, y), sinf(x), cosf(x), tanf(x / 4), asinf(x / 4),
      acosf(x / 4), atanf(x), atan2f(x, y), sinhf(x), coshf(x), tanhf(x), asinhf(x), erff(x),
      erfcf(x), hypotf(x, y), sinpif(x), cospif(x), fmaf(x, y, p), normcdff(x), norm3df(x, y, p));
}

__global__ void double_functions(const double *in, double *out, int n) { // grid 1 1 1, block 64 1 1
  double x = in[GLOBAL_ID], y = in[GLOBAL_ID + n] + 0.01, p = fabs(x) + 0.25;
  PUT(double, sqrt(p), rsqrt(p), exp(x), log(p), pow(p, y), sin(x), atan2(x, y), tanh(x), erf(x),
      floor(y), fmod(x, y), fmin(x, y), fma(x, y, p), x / y);
}

// The name tells the precision, and so does C++'s choice among overloads.
__global__ void functions_convert_their_arguments(const float *in, double *out, int n) { // block 32 1 1
  float x = fabsf(in[GLOBAL_ID]) + 1;
  double tiny = 1 + 1e-10;
  PUT(double, fabsf(tiny), floorf(3 - 1e-10), fmaxf(x, 2), sqrt((double)x), fmin(0.1, (double)x),
      max(x, 2.1), min(x, 2.5f), sizeof sqrt(x), sizeof sqrtf(tiny), sizeof max(x, 1.0), x * 0.1,
      (double)(x * 0.1f), pow(tiny, 2), abs(-x), fabsf(-n));
}

__global__ void rounding_functions(const float *in, int *out, int n) {
  float x = floorf(in[GLOBAL_ID] * 4) / 4;
  PUT(int, (int)x, (int)roundf(x), (int)rintf(x), (int)nearbyintf(x), (int)truncf(x), (int)ceilf(x),
      (int)lroundf(x), (int)lrintf(x), (int)llrintf(x), (int)(4 * fmodf(x, 1.5f)),
      (int)(4 * remainderf(x, 1.5f)), (int)copysignf(3, x), (int)fdimf(x, 1), (int)ldexpf(x, 3),
      (int)scalbnf(x, 2));
}

__global__ void results_through_pointers(const float *in, float *out, int n) {
  __shared__ float sines[128];
  float x = in[GLOBAL_ID], whole;
  int exponent;
  out += 6 * GLOBAL_ID;
  sincosf(x, &sines[threadIdx.x], out);
  out[1] = sines[threadIdx.x];
  out[2] = modff(x, &whole);
  out[3] = frexpf(x, &exponent);
  out[4] = whole;
  out[5] = exponent;
}

__global__ void special_values(const float *in, int *out, int n) { // grid 1 1 1, block 5 1 1
  const unsigned patterns[] = {0x7fc00000, 0x7f800000, 0xff800000, 0x80000000, 0x3f800000};
  float x = __uint_as_float(patterns[threadIdx.x] + (n < 0));
  PUT(int, !!isnan(x), !!isinf(x), !!isfinite(x), !!signbit(x), x != x, !(x < 1), fminf(x, 2) == 2,
      min(x, 2.0f) == 2, max(2.0f, x) == 2, min(2.0f, x) == 2, max(x, 2.0f) == 2,
      (int)(8 * __saturatef(x)), (bool)x);
}

__global__ void nan_converts_to_zero(const float *in, int *out, int n) { // not on Oclgrind
  float x = __uint_as_float(threadIdx.x & 1 ? 0x7fc00000 : 0x7f800000) * in[GLOBAL_ID];
  PUT(int, __float2int_rn(x), (int)__float2uint_rz(x));
}

__global__ void fast_functions(const float *in, float *out, int n) { // block 32 1 1
  float x = in[GLOBAL_ID] / 2, p = fabsf(x) + 0.5f, sine, cosine;
  __sincosf(x, &sine, &cosine);
  PUT(float, __expf(x), __logf(p), __log2f(p), __powf(p, x), __sinf(x), __cosf(x), __fdividef(x, p),
      sine, cosine, __saturatef(x), __ldg(in + 1));
}

// OpenCL's division and root need not be, and its compilers may fuse what is written apart.
__global__ void correctly_rounded(const float *in, int *out, int n) {
  float x = in[GLOBAL_ID] + 4.1f, y = in[GLOBAL_ID + n] + 4.3f;
  PUT(int, __float_as_int(x / y), __float_as_int(sqrtf(x)), __float_as_int(__fdiv_rn(x, y)),
      __float_as_int(__fsqrt_rn(y)), __float_as_int(__fadd_rn(__fmul_rn(x, y), -16.0f)),
      __float_as_int(__fmul_rn(x, y) - 16.0f), __float_as_int(__fmaf_rn(x, y, -16.0f)));
}

__global__ void directed_arithmetic(const float *in, int *out, int n) {
  float x = in[GLOBAL_ID] + 0.1f, y = in[GLOBAL_ID + n] + 0.3f;
  PUT(int, __float_as_int(__fadd_rz(x, y)), __float_as_int(__fmul_ru(x, y)), __float_as_int(__fdiv_rd(x, y)));
}

__global__ void conversions_round_and_saturate(const int *in, int *out, int n) {
  int bits = in[GLOBAL_ID];
  float x = bits % 40 / 4.0f, huge = 4.0f * bits;
  PUT(int, __float2int_rn(x), __float2int_rz(x), __float2int_ru(x), __float2int_rd(x),
      __float2int_rz(huge), (int)__float2uint_rn(huge), __double2int_rn(x),
      __float_as_int(__int2float_rn(bits)), __float_as_int(__int2float_rz(bits)),
      __float_as_int(__uint2float_ru(bits)), __float_as_int(__double2float_rd(bits / 3.0)),
      __double2hiint(bits / 7.0), __double2loint(__hiloint2double(0x40000000, bits)));
}

// OpenCL's abs is unsigned, and its min and max want two of a kind.
__global__ void integer_functions(const int *in, long long *out, int n) {
  int a = in[GLOBAL_ID], b = in[GLOBAL_ID + n];
  long long wide = (long long)a * b;
  PUT(long long, abs(a % 100) - 50, -abs(a), llabs(wide) - (1LL << 62), min(a, b), max(a, (unsigned)b),
      min(threadIdx.x, a), max(wide, 5LL), min((unsigned long long)wide, 1ULL << 60), a / 7, a % 7, a >> 3);
}

__global__ void bit_intrinsics(const unsigned *in, int *out, int n) {
  unsigned x = threadIdx.x ? in[GLOBAL_ID] >> threadIdx.x % 32 << blockIdx.x : 0, y = in[GLOBAL_ID + n];
  unsigned long long wide = (unsigned long long)x << threadIdx.x % 33;
  PUT(int, __popc(x), __clz(x), __ffs(x), (int)__brev(x), __popcll(wide), __clzll(wide), __ffsll(wide),
      (int)(__brevll(wide) >> 20), __popc((short)x), __clz((unsigned char)x), __popc(x) - 33 < 0,
      (int)__byte_perm(x, y, y & 0x7777), (int)__funnelshift_l(x, y, threadIdx.x),
      (int)__funnelshift_r(x, y, threadIdx.x));
}

// OpenCL's mul24 is undefined for operands that do not fit.
__global__ void multiplying_intrinsics(const int *in, long long *out, int n) {
  int a = in[GLOBAL_ID], b = in[GLOBAL_ID + n];
  long long wide = (long long)a * b;
  PUT(long long, __mul24(a, b), __umul24(a, b), __mul24(threadIdx.x, -3), __mulhi(a, b), __umulhi(a, b),
      __mul64hi(wide, wide + a), (long long)__umul64hi(wide, ~wide), __sad(a, b, 5), __usad(a, b, 5),
      __hadd(a, b), __rhadd(a, b));
}
