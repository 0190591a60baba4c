/* Arithmetic that some driver is known to get wrong must be right on every one. */
#include "fixtures.h"
#include "host.h"

#include <math.h>

/* Each must hold where `one`, `zero` and `inf` are not known until the kernel runs. */
static void check_facts(const char *name, const char *opening, const char *const *facts) {
  char *text = format("%s float one = 1 + *out, zero = one - 1, inf = one / zero; int wrong = 0;"
                      "  float known = 3; for (int i = 0; i < 3; i++) known -= 1;",
                      opening);
  for (size_t i = 0; facts[i]; i++)
    text = format("%s\nwrong |= !(%s) << %zu;", text, facts[i], i);
  dlgpu_source source = {.name = name, .text = format("%s *out = wrong; }", text)};
  /* The second comes from the cache. */
  for (int round = 0; round < 2; round++) {
    dlgpu_mem out = device_zeros(sizeof(int));
    assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), dlgpu_exactly(1, 1, 1), out));
    assert_values(out, int, 0);
  }
}

#define FACTS_OF_ZEROS                                                                          \
  "signbit(-0.0f * one)", "isnan(0.0f * inf)", "isnan(inf * 0)", "!signbit(-zero + 0.0f)",      \
      "!signbit(0.0f - zero)", "isnan(0.0f / zero)", "one / 0.0f == inf", "isnan(known * inf)", \
      "!signbit(known + -zero)", "signbit(known / -one)"

TEST(a_constant_zero_is_still_a_float) {
  check_facts("zero.cl", "kernel void k(global int *out) {",
              LIST(FACTS_OF_ZEROS, "isnan(mad(known, inf, one))",
                   "all(isnan((float3)(0) * (float3)(inf)))", "isnan(((float2)(inf) * 0).y)",
                   "isnan(dot((float2)(0, 1), (float2)(inf, one)))"));
}

TEST(so_it_is_in_cuda) {
  check_facts("zero.cu", "__global__ void k(int *out) {", LIST(FACTS_OF_ZEROS));
}

static bool keeps_denormals(void) {
  enum { SINGLE_FP_CONFIG = 0x101B, DENORMALS = 1 };
  uint64_t config = DENORMALS;
  if (on_opencl())
    assert_ok(dlgpu_device_attribute(device, SINGLE_FP_CONFIG, &config, sizeof config));
  return config & DENORMALS || on_llvmpipe();
}

/* Few digits make for ties and for sums of zero, and the exponents reach both ends. */
static float awkward_float(uint64_t *state) {
  static const uint32_t EXPONENTS[] = {0, 0, 1, 2, 40, 52, 63, 103, 126, 127, 127, 128, 190, 254};
  static const uint32_t DIGITS[] = {0, 1, 0x400001, 0x700000, 0x7FF800, 0x7FFFFF, 0x7FFFFF};
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  uint32_t high = (uint32_t)(*state >> 32), low = (uint32_t)(*state >> 9);
  uint32_t bits = (high & 0x80000000) | EXPONENTS[high % COUNT(EXPONENTS)] << 23 |
                  (low & DIGITS[(high >> 8) % COUNT(DIGITS)]);
  float value;
  memcpy(&value, &bits, sizeof value);
  return (high >> 16) % 64 ? value : copysignf(INFINITY, value);
}

TEST(fma_rounds_once_down_to_the_denormals) {
  enum { CASES = 3 * 4096 };
  skip_unless(keeps_denormals() && !on_simulator(), "a fast device that keeps denormals");
  dlgpu_source source = {.name = "fma.cl",
                         .text =
                             "kernel void k(global float *a, global float *b, global float *c) {"
                             "  size_t i = get_global_id(0);"
                             "  vstore3(fma(vload3(i, a), vload3(i, b), vload3(i, c)), i, c); }"};
  const size_t size = CASES * sizeof(float);
  float *a = host_zeros(size), *b = host_zeros(size), *c = host_zeros(size);
  uint64_t state = 1;
  for (size_t i = 0; i < CASES; i++) {
    a[i] = awkward_float(&state), b[i] = awkward_float(&state);
    c[i] = i % 4 ? awkward_float(&state) : -a[i] * b[i];
  }
  dlgpu_mem sums = upload(c, size);
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), dlgpu_exactly(CASES / 3, 1, 1),
                         upload(a, size), upload(b, size), sums));
  const float *got = download(sums);
  for (size_t i = 0; i < CASES; i++) {
    float wanted = fmaf(a[i], b[i], c[i]);
    if (isnan(wanted) ? !isnan(got[i]) : got[i] != wanted || !signbit(got[i]) != !signbit(wanted))
      fail_msg("fma(%a, %a, %a) is %a, not %a", a[i], b[i], c[i], got[i], wanted);
  }
}

TEST(a_nan_saturates_to_zero) {
  dlgpu_source source = {
      .name = "nan.cl",
      .text = "#define TO(type) convert_##type##_sat\n"
              "kernel void answer(global int *out) { float nan = NAN * get_global_size(0);"
              "  long2 pair = convert_long2_sat_rte((float2)(nan, 2.5f));"
              "  *out = !convert_int_sat(nan) + 2 * !convert_int_sat(NAN) + 4 * !TO(short)(nan) +"
              "         8 * (pair.x == 0 && pair.y == 2) + "
              "16 * (convert_uchar2_sat((char2)(-1, 3)).x == 0); }"};
  assert_int_equal(answer_of(source), 31);
}

TEST(abs_of_the_least_short_has_sixteen_bits) {
  dlgpu_source source = {
      .name = "abs.cl",
      .options = LIST("-Werror"),
      .text = "kernel void answer(global int *out) { short x = SHRT_MIN * get_global_size(0);"
              "  *out = (short)abs(x) + (short)abs((short2)(x)).y + abs(x) + abs(x + 1); }"};
  assert_int_equal(answer_of(source), -1);
}

/* On PoCL before 6 such a kernel runs as a stand-in, which must be handed all that it takes. */

static void check_answer(const char *body) {
  const char *text = format(
      "kernel void answer(global volatile int *out) { *out = 0; int zero = *out; %s }", body);
  assert_int_equal(answer_of((dlgpu_source){.name = "vectors.cl", .text = text}), 1);
}

TEST(mad_sat_saturates_in_vectors) {
  check_answer(
      "int2 x = (int2)(INT_MAX, INT_MIN) + zero; uint4 u = UINT_MAX + zero; long l = LONG_MAX + "
      "zero;"
      "*out = all(mad_sat(x, (int2)2, x) == x) && all(mad_sat(u, (uint4)1, u) == u) &&"
      "  mad_sat(l, 1L, 1L) == l && mad_sat(l, 2L, -l) == l && mad_sat(-l, l, l) == LONG_MIN &&"
      "  all(mad_sat((int3)(zero - 3), (int3)5, (int3)-1) == -16) &&"
      "  mad_sat((uchar)(zero + 99), (uchar)3, (uchar)1) == 255;");
}

TEST(step_gives_1_for_a_nan) {
  check_answer("float4 x = (float4)(NAN, 1, 2, 3) + zero;"
               "*out = all(step(2, x) == (float4)(1, 0, 1, 1)) && step(x, (float4)2).x == 1;");
}

TEST(shuffle_heeds_only_the_low_bits_of_an_index) {
  skip_unless(device->has_fp64, "doubles");
  check_answer(
      "ulong4 indices = (ulong4)(0x7FF3, 0x1002, 0xFFFFFFFFD, 4) + zero;"
      "*out = all(shuffle((double4)(1, 2, 3, 4) + zero, indices) == (double4)(4, 3, 2, 1));");
}

TEST(an_aligned_store_of_three_halves_leaves_the_fourth) {
  dlgpu_source source = {
      .name = "three.cl",
      .text = "kernel void k(global half *out, float x) {"
              "  vstorea_half3((float3)x, 0, out); vstorea_half3_rtz((float3)-x, 1, out); }"};
  dlgpu_mem out = upload((uint16_t[]){[3] = 7, [7] = 9}, 8 * sizeof(uint16_t));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), ONE_THREAD, out, 1));
  assert_values(out, uint16_t, 0x3C00, 0x3C00, 0x3C00, 7, 0xBC00, 0xBC00, 0xBC00, 9);
}
