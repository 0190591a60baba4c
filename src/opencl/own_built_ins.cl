// For a driver that gets mad_sat, step or shuffle wrong. It goes ahead of the program.
#define DLGPU_MAD_SAT(T) \
  __attribute__((overloadable)) T dlgpu_mad_sat(T x, T y, T z); \
  __attribute__((overloadable)) T dlgpu_mad_sat(T x, T y, T z)

#define DLGPU_NARROW(T) DLGPU_MAD_SAT(T) { return mad_sat(x, y, z); }

// The sum has twice the width, and fits if its upper half says no more than its sign.
#define DLGPU_WIDE(T, U, least, most) \
  DLGPU_MAD_SAT(U) { \
    return mul_hi(x, y) != 0 ? ~(U)0 : add_sat(x * y, z); \
  } \
  DLGPU_MAD_SAT(T) { \
    U sum = as_##U(x) * as_##U(y) + as_##U(z); \
    T low = as_##T(sum), carry = sum < as_##U(z) ? (T)1 : (T)0; \
    T high = mul_hi(x, y) + carry - (z < 0 ? (T)1 : (T)0); \
    return high == (low < 0 ? (T)-1 : (T)0) ? low : high < 0 ? (T)least : (T)most; \
  }

#define DLGPU_WIDTH(n) \
  DLGPU_NARROW(char##n) DLGPU_NARROW(uchar##n) DLGPU_NARROW(short##n) DLGPU_NARROW(ushort##n) \
  DLGPU_WIDE(int##n, uint##n, INT_MIN, INT_MAX) DLGPU_WIDE(long##n, ulong##n, LONG_MIN, LONG_MAX)

#ifdef DLGPU_OWN_MAD_SAT
DLGPU_WIDTH() DLGPU_WIDTH(2) DLGPU_WIDTH(3) DLGPU_WIDTH(4) DLGPU_WIDTH(8) DLGPU_WIDTH(16)
#undef mad_sat
#define mad_sat dlgpu_mad_sat
#endif

// A NaN gives 1.
#ifdef DLGPU_OWN_STEP
#define step(edge, ...) (__extension__({ \
  __auto_type dlgpu_edge = edge; __auto_type dlgpu_x = (__VA_ARGS__); \
  typedef __typeof__(step(dlgpu_edge, dlgpu_x)) dlgpu_real; \
  (dlgpu_real)dlgpu_x < (dlgpu_real)dlgpu_edge ? (dlgpu_real)0 : (dlgpu_real)1; }))
#endif

// Only the low bits of an index count.
#ifdef DLGPU_OWN_SHUFFLE
#define shuffle(x, ...) (__extension__({ \
  __auto_type dlgpu_from = x; __auto_type dlgpu_indices = (__VA_ARGS__); \
  shuffle(dlgpu_from, dlgpu_indices & (__typeof__(dlgpu_indices))(vec_step(dlgpu_from) - 1)); }))
#endif
