
//: ptx
// The instructions that cuda/ptx.c takes. Each is named by its opcode, with _ for each dot.
void __ptx_nothing() {}
void __ptx_trap() { __dlg_fail("", 0, "the kernel trapped"); }
void __ptx_membar_cta() { __threadfence_block(); }
void __ptx_membar_gl() { __threadfence(); }

uint __ptx_laneid() { return __lane(); }
uint __ptx_lanemask_eq() { return 1U << __lane(); }
uint __ptx_lanemask_lt() { return __ptx_lanemask_eq() - 1; }
uint __ptx_lanemask_le() { return 2 * __ptx_lanemask_eq() - 1; }
uint __ptx_lanemask_gt() { return ~__ptx_lanemask_le(); }
uint __ptx_lanemask_ge() { return ~__ptx_lanemask_lt(); }

#define __MOVES(name, T)                                                              \
  T __ptx_mov_##name(T x) { return x; }                                               \
  T __ptx_ld_##name(const volatile void *p, int i) { return ((const T *)p)[i]; }      \
  T __ptx_ld_##name##_volatile(const volatile void *p, int i) { return ((const volatile T *)p)[i]; } \
  void __ptx_st_##name(const volatile void *p, int i, T x) { ((T *)p)[i] = x; }       \
  void __ptx_st_##name##_volatile(const volatile void *p, int i, T x) { ((volatile T *)p)[i] = x; }
#define __OF_WIDTH(bits, S, U) __MOVES(s##bits, S) __MOVES(u##bits, U) __MOVES(b##bits, U)
__OF_WIDTH(8, signed char, unsigned char) __OF_WIDTH(16, short, ushort) __OF_WIDTH(32, int, uint)
__OF_WIDTH(64, long long, unsigned long long) __MOVES(f32, float) __MOVES(f64, double)

float __flushed(float x) { return fabsf(x) < 0x1p-126f ? copysignf(0, x) : x; }
#define __APPROXIMATE(name, value)                                                    \
  float __ptx_##name##_approx_f32(float x) { return value; }                          \
  float __ptx_##name##_approx_ftz_f32(float x) { return __flushed(__ptx_##name##_approx_f32(__flushed(x))); }
__APPROXIMATE(ex2, exp2f(x)) __APPROXIMATE(lg2, __log2f(x)) __APPROXIMATE(sin, __sinf(x))
__APPROXIMATE(cos, __cosf(x)) __APPROXIMATE(rcp, 1 / x) __APPROXIMATE(sqrt, sqrtf(x))
__APPROXIMATE(rsqrt, rsqrtf(x)) __APPROXIMATE(tanh, tanhf(x))

// Each bit of the table is the answer for one value of the three.
uint __ptx_lop3_b32(uint a, uint b, uint c, uint table) {
  uint all = 0;
#pragma unroll
  for (int i = 0; i < 8; i++)
    if (table >> i & 1) all |= (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
  return all;
}
uint __field_of_bits(uint start, uint length) {
  return start % 256 > 31 ? 0 : (length % 256 > 31 ? ~0U : (1U << length % 256) - 1) << start % 256;
}
uint __ptx_bfe_u32(uint x, uint start, uint length) { return (x & __field_of_bits(start, length)) >> start % 32; }
uint __ptx_bfi_b32(uint part, uint x, uint start, uint length) {
  uint field = __field_of_bits(start, length);
  return (x & ~field) | (part << start % 32 & field);
}
