// Half arithmetic with known answers. Each kernel stores the last line that did not hold.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CHECK(holds) if (!(holds)) *failed_line = __LINE__
// No compiler can fold what depends on this.
#define ONE ((half)get_global_size(0))
#define BITS(x) as_ushort((half)(x))

typedef struct { char tag; half3 point; half weight; } sample;
constant half STEPS[] = {0.1h, -2, 1e-7f, 65519.0f, 1.5h * 3, -HALF_MAX};
constant half2 PAIR = (half2)(1, 0.5h);

__attribute__((overloadable)) int width_of(float x) { return 4; }
__attribute__((overloadable)) int width_of(half x) { return 2; }
half twice(half x) { return x + x; }

kernel void operators(global int *failed_line) {
  half one = ONE, big = 2048 * one, x = one;
  CHECK(big + one == big && big + 3 == 2052 && big + 1.0f == 2049.0f && (big + one) + one == big);
  CHECK(sizeof(one + 1) == 2 && sizeof(one + 1.0f) == 4 && sizeof(one > 0 ? one : 1) == 2);
  CHECK(BITS(one / 3) == 0x3555 && BITS(-(one - 1)) == 0x8000 && isinf(big * big) && !(one - one));
  x += 0.25f, x *= 4, x++, --x;
  CHECK(x-- == 5 && x == 4 && twice(x) == 8 && (int)(x + 0.75h) == 4 && (x > 3 ? x : 9) == 4);
  CHECK(width_of(one) == 2 && width_of(one * 1.0f) == 4);
  int i = get_global_id(0);
  CHECK(BITS(STEPS[i]) == 0x2e66 && STEPS[i + 1] == -2 && BITS(STEPS[i + 2]) == 2);
  CHECK(STEPS[i + 3] == HALF_MAX && STEPS[i + 4] == 4.5f && STEPS[i + 5] == -65504 && PAIR.y == 0.5f);
  sample s = {1, {one, 2, 3}, 0.5f};
  CHECK(sizeof s == 24 && s.point.z * s.weight == 1.5h);
}

kernel void vectors(global int *failed_line) {
  half4 v = (half4)(ONE, 2, (half2)(3, -4)), w = v * 2 + v.wzyx;
  CHECK(all(w == (half4)(-2, 7, 8, -7)) && sizeof(v < w) == 8 && (v < w).y == -1 && (!v).x == 0);
  w.xz = -v.yy, w.w += 1;
  CHECK(all((v > 1 ? w : v) == (half4)(1, 7, -2, -4)) && w.w == -6);
  CHECK(all(convert_int4(v) == (int4)(1, 2, 3, -4)) && as_uint2(v).x == 0x40003c00);
  half row[4];
  vstore4(v, 0, row);
  CHECK(row[3] == -4 && vload2(1, row).x == 3 && vload_half(1, row) == 2);
  CHECK(shuffle(v, (ushort2)(3, 0)).x == -4 && dot(v, v) == 30 && length(v.zw) == 5);
}

kernel void functions(global int *failed_line) {
  half one = ONE, whole;
  float above = 1 + 0x1p-12f * one;
  CHECK(BITS(convert_half(above)) == 0x3c00 && BITS(convert_half_rtp(above)) == 0x3c01);
  CHECK(convert_half_rtz(70000 * (int)one) == HALF_MAX && convert_uchar_sat(300 * one) == 255);
  CHECK(sizeof sqrt(one) == 2 && sqrt(9 * one) == 3 && fmax((half2)(one, 3), 2 * one).x == 2);
  CHECK(BITS(fma(as_half((ushort)0x3c01) * one, 1.5h, -0x1p-24h)) == 0x3e01);
  CHECK(BITS(fract(-0x1p-14h * one, &whole)) == 0x3bff && whole == -1);
  CHECK(modf(2.5h * one, &whole) == 0.5h && whole == 2 && sincos(one - 1, &whole) == 0 && whole == 1);
  CHECK(BITS(nextafter(one, 0.0h)) == 0x3bff && BITS(nextafter(one - 1, -one)) == 0x8001);
  CHECK(isnormal(HALF_MIN * one) && !isnormal(HALF_MIN / 2 * one) && isnan((half2)(one, NAN)).y == -1);
  CHECK(select(one, 2 * one, (short)1) == 2 && bitselect(one, -one, -0.0h) == -1);
  CHECK(BITS(-nan((ushort)1)) >> 15 && signbit(copysign(nan((ushort)1), -one)) && fabs(-one) == 1);
  CHECK(M_PI_H == 3.140625f && HALF_MIN_EXP == -13);
  int exponent;
  CHECK(frexp(12 * one, &exponent) == 0.75h && exponent == 4 && ldexp(one, -24) == 0x1p-24h);
}
