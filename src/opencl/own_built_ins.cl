// For a driver that gets these functions wrong. It goes ahead of the program, whose own overloads
// join ours. Nothing here is static, which OpenCL C 1.1 forbids, and macros are variadic in GNU's
// way, which alone NVIDIA takes.
#define DLGPU_OWN(head) \
  __attribute__((overloadable)) head; __attribute__((overloadable, always_inline)) head
#define DLGPU_VECTORS(EACH, T) EACH(T, 2) EACH(T, 3) EACH(T, 4) EACH(T, 8) EACH(T, 16)

// ---- Integers ----

#define DLGPU_NARROW(T) \
  DLGPU_OWN(T dlgpu_mended_mad_sat(T x, T y, T z)) { return dlgpu_hidden(mad_sat(x, y, z)); }

// The sum has twice the width, and fits if its upper half says no more than its sign.
#define DLGPU_WIDE(T, U, least, most) \
  DLGPU_OWN(U dlgpu_mended_mad_sat(U x, U y, U z)) { \
    return dlgpu_hidden(mul_hi(x, y)) != 0 ? ~(U)0 : dlgpu_hidden(add_sat(x * y, z)); \
  } \
  DLGPU_OWN(T dlgpu_mended_mad_sat(T x, T y, T z)) { \
    U sum = as_##U(x) * as_##U(y) + as_##U(z); \
    T low = as_##T(sum), carry = sum < as_##U(z) ? (T)1 : (T)0; \
    T high = dlgpu_hidden(mul_hi(x, y)) + carry - (z < 0 ? (T)1 : (T)0); \
    return high == (low < 0 ? (T)-1 : (T)0) ? low : high < 0 ? (T)least : (T)most; \
  }

#define DLGPU_MAD_SAT(unused, n) \
  DLGPU_NARROW(char##n) DLGPU_NARROW(uchar##n) DLGPU_NARROW(short##n) DLGPU_NARROW(ushort##n) \
  DLGPU_WIDE(int##n, uint##n, INT_MIN, INT_MAX) DLGPU_WIDE(long##n, ulong##n, LONG_MIN, LONG_MAX)

#ifdef DLGPU_OWN_mad_sat
DLGPU_MAD_SAT(, ) DLGPU_VECTORS(DLGPU_MAD_SAT, )
#undef mad_sat
#define mad_sat(x...) dlgpu_mended_mad_sat(x)
#endif

#define DLGPU_ABS_OF(T, size) \
  DLGPU_OWN(u##T dlgpu_mended_abs(T x)) { return size; } \
  DLGPU_OWN(u##T dlgpu_mended_abs(u##T x)) { return x; }

#define DLGPU_ABS(unused, n) \
  DLGPU_ABS_OF(char##n, abs(x)) DLGPU_ABS_OF(short##n, abs_diff(x, (short##n)0)) \
  DLGPU_ABS_OF(int##n, abs(x)) DLGPU_ABS_OF(long##n, abs(x))

#ifdef DLGPU_OWN_abs
DLGPU_ABS(, ) DLGPU_VECTORS(DLGPU_ABS, )
#define abs(x...) dlgpu_mended_abs(x)
#endif

// Only the low bits of an index count.
#ifdef DLGPU_OWN_shuffle
#define shuffle(x, indices...) (__extension__({ \
  __auto_type dlgpu_from = x; __auto_type dlgpu_indices = (indices); \
  __auto_type dlgpu_last = (__typeof__(dlgpu_indices))(vec_step(dlgpu_from) - 1); \
  dlgpu_hidden(shuffle(dlgpu_from, dlgpu_indices & dlgpu_last)); }))
#endif

// ---- Reals ----

// A NaN gives 1.
#define DLGPU_STEP_OF(E, T) \
  DLGPU_OWN(T dlgpu_mended_step(E edge, T x)) { return x < edge ? (T)0 : (T)1; }
#define DLGPU_STEP_IN(T, n) DLGPU_STEP_OF(T, T##n) DLGPU_STEP_OF(T##n, T##n)
#ifdef DLGPU_OWN_step
#define DLGPU_STEP(T) DLGPU_STEP_OF(T, T) DLGPU_VECTORS(DLGPU_STEP_IN, T)
#else
#define DLGPU_STEP(T)
#endif

// Zeros stay as they are.
#define DLGPU_UNIT_OF(name, T, is_zero) \
  DLGPU_OWN(T dlgpu_mended_##name(T v)) { return is_zero ? v : dlgpu_hidden(name(v)); }
#define DLGPU_UNIT(name, T) \
  DLGPU_UNIT_OF(name, T, v == 0) DLGPU_UNIT_OF(name, T##2, v.x == 0 && v.y == 0) \
  DLGPU_UNIT_OF(name, T##3, v.x == 0 && v.y == 0 && v.z == 0) \
  DLGPU_UNIT_OF(name, T##4, v.x == 0 && v.y == 0 && v.z == 0 && v.w == 0)
#ifdef DLGPU_OWN_normalize
#define DLGPU_NORMALIZE(T) DLGPU_UNIT(normalize, T)
#else
#define DLGPU_NORMALIZE(T)
#endif

DLGPU_STEP(float) DLGPU_NORMALIZE(float)
#if defined(DLGPU_OWN_step) || defined(DLGPU_OWN_normalize)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
DLGPU_STEP(double) DLGPU_NORMALIZE(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
DLGPU_STEP(half) DLGPU_NORMALIZE(half)
#endif
#endif

#ifdef DLGPU_OWN_step
#define step(x...) dlgpu_mended_step(x)
#endif
#ifdef DLGPU_OWN_normalize
#define normalize(x...) dlgpu_mended_normalize(x)
#endif
#ifdef DLGPU_OWN_fast_normalize
DLGPU_UNIT(fast_normalize, float)
#define fast_normalize(x...) dlgpu_mended_fast_normalize(x)
#endif
