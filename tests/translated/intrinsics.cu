// The integer intrinsics. The sums are those of a CPU: of its own packed instructions, of the
// documented rules, and for __vi..., of the host code in NVIDIA's headers.
#include "checks.cu"

// Its bytes are often at the ends of their ranges.
__device__ unsigned operand(unsigned seed) {
  unsigned noise = mixed(seed), word = mixed(noise);
  return __byte_perm(word, 0xff807f00, noise & 0x7777);
}

#define WIDTHS(name, ...) name##2(__VA_ARGS__), name##4(__VA_ARGS__)
#define SIGNS(name) WIDTHS(name##s, a, b), WIDTHS(name##u, a, b)
#define KINDS(name) name##_s32(a, b, c), name##_u32(a, b, c), name##_s16x2(a, b, c), name##_u16x2(a, b, c), \
                    name##_s32_relu(a, b, c), name##_s16x2_relu(a, b, c)

KERNEL(packed) {
  unsigned a = operand(3 * THREAD), b = operand(3 * THREAD + 1), c = operand(3 * THREAD + 2);
  SUM(0xb8deaba5, WIDTHS(__vadd, a, b), WIDTHS(__vaddss, a, b), WIDTHS(__vaddus, a, b));
  SUM(0xca28fd47, WIDTHS(__vsub, a, b), WIDTHS(__vsubss, a, b), WIDTHS(__vsubus, a, b));
  SUM(0x1d4c323a, WIDTHS(__vabs, a), WIDTHS(__vabsss, a), WIDTHS(__vneg, a), WIDTHS(__vnegss, a));
  SUM(0x819ef94e, SIGNS(__vabsdiff), SIGNS(__vsad));
  SUM(0xe51a17b3, SIGNS(__vavg), WIDTHS(__vhaddu, a, b));
  SUM(0x205b3c72, SIGNS(__vmin), SIGNS(__vmax));
  SUM(0xdbc557b6, WIDTHS(__vcmpeq, a, b), WIDTHS(__vcmpne, a, b), WIDTHS(__vseteq, a, b), WIDTHS(__vsetne, a, b));
  SUM(0x29c0f70a, SIGNS(__vcmplt), SIGNS(__vcmple), SIGNS(__vcmpgt), SIGNS(__vcmpge));
  SUM(0x38191f2d, SIGNS(__vsetlt), SIGNS(__vsetle), SIGNS(__vsetgt), SIGNS(__vsetge));
  SUM(0x29d187b6, KINDS(__vimax3), KINDS(__vimin3));
  SUM(0x3df088c0, KINDS(__viaddmax), KINDS(__viaddmin));
  SUM(0x66ec4fb4, __vimax_s32_relu(a, b), __vimin_s32_relu(a, b), __vimax_s16x2_relu(a, b), __vimin_s16x2_relu(a, b));
  bool is[6];
  unsigned best[] = {(unsigned)__vibmax_s32(a, b, is), __vibmin_u32(a, b, is + 1), __vibmax_u16x2(a, b, is + 2, is + 3),
                     __vibmin_s16x2(a, b, is + 4, is + 5)};
  SUM(0x51294600, best[0], best[1], best[2], best[3], is[0], is[1], is[2], is[3], is[4], is[5]);
}

KERNEL(others) {
  CHECK(__dp4a(make_char4(1, -2, 3, -128), make_char4(5, 6, -7, -128), 100) == 16456);
  CHECK(__dp4a(make_uchar4(1, 2, 3, 255), make_uchar4(5, 6, 7, 255), 100u) == 65163);
  CHECK(__dp2a_lo(0x7ffffffe, 0x0180ff03, 10) == -32763 && __dp2a_hi(0x7ffffffe, 0x0180ff03, 10) == 33033);
  CHECK(__dp2a_lo(0x0002ffffu, 0x0180ff03u, 10u) == 197125 && __dp2a_hi(0x0002ffffu, 0x0180ff03u, 10u) == 8388492);
  CHECK(__dp2a_lo(make_short2(-2, 300), make_char4(3, -1, 9, 7), 1) == -305);
  CHECK(__dp2a_hi(make_ushort2(65535, 2), make_uchar4(3, 1, 255, 7), 1u) == 16711440);
  CHECK(__fns(0xaaaaaaaa, 2, 1) == 3 && __fns(0xaaaaaaaa, 2, -1) == 1 && __fns(0xaaaaaaaa, 3, 3) == 7);
  CHECK(__fns(0xaaaaaaaa, 2, 0) == ~0u && __fns(0xaaaaaaaa, 3, 0) == 3 && __fns(0xaaaaaaaa, 4, -3) == ~0u);
#if defined __DLGPU_TRANSLATOR || __CUDACC_VER_MAJOR__ >= 13
  CHECK(__nv_bswap16(0x1234) == 0x3412 && __nv_bswap64(0x0102030405060708) == 0x0807060504030201);
  CHECK(fabsf(__tanhf(0.5f) - 0.46211716f) < 1e-3f);
#endif
  CHECK(scalblnf(3, 4) == 48 && scalblnf(3, 1L << 40) == INFINITY && scalblnf(3, -(1L << 40)) == 0);
  CHECK(__uni_sync(~0u, THREAD < 32) && !__uni_sync(~0u, THREAD % 2));
  int all_match, none_match;
  unsigned all = __match_all_sync(~0u, THREAD / 32, &all_match), none = __match_all_sync(~0u, THREAD / 16, &none_match);
  CHECK(all == ~0u && all_match && none == 0 && !none_match);
}
