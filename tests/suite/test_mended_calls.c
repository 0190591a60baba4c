/* A built-in function that some driver gets wrong must be right however it is called, and whatever
 * else the program does with its name. */
#include "fixtures.h"
#include "host.h"

/* Intel's runtime needs about this much in the branch to go wrong. */
static const char DEAD_BRANCH[] =
    "uint inside(uint a, uint d, uint w, global uint *s) { uint t = get_local_id(0), f = 0;"
    "  if (min(t + w, t + w) %% 4 == 0 || !(t + w & 2)) f = 1;"
    "  if (f) { f = 0; if (min(s[1], d) > t + w) f = 1;"
    "    if (f) { if (s[1] %% 4 == 0 || !(t + w & 2)) return a + (a >> 7); }"
    "    if (d %% 5 < 3 && (s[1] + (a >> 7)) %% 4 != 1) return a + (a >> 7); }"
    "  return a ^ a >> 7 ^ d + t; }\n"
    "kernel void k(global uint *in, global uint *out) { uint i = get_global_id(0);"
    "  uint u = in[get_group_id(0)], w = in[i / 32 + 8], a = in[i], c = in[i + 1], d = in[i + 2];"
    "  if (%s) c ^= inside(c - (a ^ i + w), d, w, in + i);"
    "  out[i] = c; }";

static void check_dead_branch(const char *opening, const char *never) {
  enum { THREADS = 64 };
  const unsigned char *bytes = noise((THREADS + 2) * sizeof(uint32_t), 1);
  dlgpu_mem in = upload(bytes, (THREADS + 2) * sizeof(uint32_t));
  dlgpu_source source = {.name = "dead.cl",
                         .text = format("%s\n%s", opening, format(DEAD_BRANCH, never))};
  dlgpu_mem out = device_zeros(THREADS * sizeof(uint32_t));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), dlgpu_grid(1, 1, 1, THREADS, 1, 1),
                         in, out));
  assert_holds(out, bytes + sizeof(uint32_t), THREADS * sizeof(uint32_t));
}

TEST(a_built_in_function_may_rule_out_a_branch) {
  static const char *const NEVER[] = {"min(u, w) > u",
                                      "clamp(w, 3u, 9u) > 9",
                                      "fabs((float)(int)w) < 0",
                                      "convert_int((uchar)w) > 255",
                                      "fma((float)w, 0, 0) > 1",
                                      "convert_float_rte((int)(w & 7)) < 0",
                                      "convert_int_sat((uchar)w) > 255",
                                      "distance((float)w, 1.0f) < 0",
                                      "vload2(w & 1, ZEROS).x"};
  for (size_t i = 0; i < COUNT(NEVER); i++)
    check_dead_branch("constant uint ZEROS[4] = {0};", NEVER[i]);
}

TEST(so_it_may_where_no_macro_can_stand_for_it) {
  static const char *const OPENINGS[] = {
      "#ifdef NOWHERE\n#define min(a, b) a\n#endif",
      "#ifdef NOWHERE\nint min(int a, int b) { return a; }\n#endif",
      "#ifndef max\n#define max(a, b) a\n#endif",
      "__attribute__((overloadable)) int min(int a, int b, int c) { return a; }",
      "__attribute__((overloadable)) uint min(uint a, int b) { return a < b ? a : b; }",
      "float2 braced(float2 x) { return mad((float2){1, 2}, x, x); }"};
  for (size_t i = 0; i < COUNT(OPENINGS); i++)
    check_dead_branch(OPENINGS[i], "min(u, w) > u");
  if (!on_opencl()) return;
  check_dead_branch("#define APPLY(f, a, b) (f)(a, b)", "APPLY(min, u, w) > u");
  if (on_pocl()) return;
  check_dead_branch("#undef min", "min(u, w) > u");
  check_dead_branch("#define min(a, b) min((uint)(a), b)", "min(u, w) > u");
  check_dead_branch("", "(min)(u, w) > u");
}

TEST(its_result_keeps_every_bit) {
  skip_unless(!on_simulator(), "a device that does not compute floats as doubles");
  assert_true(
      answer_of((dlgpu_source){.name = "bits.cl",
                               .text = "kernel void answer(global volatile int *out) { *out = "
                                       "0x7F800001; float x = as_float(*out);"
                                       "  *out = as_int(select(0.0f, x, *out)) == *out; }"}));
}

TEST(zeros_are_normalized_to_zeros) {
  dlgpu_source source = {.name = "normalize.cl",
                         .text = "kernel void k(global float *out) {"
                                 "  out[0] = normalize((float3)(out[0], 0, 0)).x;"
                                 "  out[1] = round(normalize((float2)(out[1] - 1e-30f, 0)).x); }"};
  dlgpu_mem out = device_zeros(2 * sizeof(float));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), ONE_THREAD, out));
  assert_values(out, float, 0, -1);
}

static int answer_in(const char *text) {
  return answer_of((dlgpu_source){.name = "mended.cl", .text = text});
}

TEST(so_they_are_however_the_call_is_written) {
  assert_true(
      answer_in("// We normalize (the vector) {\n"
                "#define UNIT normalize\n"
                "kernel void answer(global volatile int *out) { *out = 0;"
                "  constant float4 none = 0; float2 zeros = *out;"
                "  *out = UNIT((float2){*out, 0}).x == 0 && normalize(none).w == 0 &&"
                "    normalize(normalize(zeros)).y == 0 && fast_normalize(zeros).x == 0; }"));
}

TEST(a_program_may_take_the_name_of_a_function_that_is_mended) {
  skip_unless(on_opencl(), "an OpenCL driver");
  assert_int_equal(
      answer_in("#define OWN(name) __attribute__((overloadable)) "
                "int name(int a, int b) { return a + b; }\n"
                "OWN(normalize) OWN(distance)\n" ANSWER_IS("normalize(distance(1, 2), 4)")),
      7);
}

TEST(the_other_remedies_stay_if_it_does) {
  static const char OVERLOADS[] =
      "#define OWN(f) __attribute__((overloadable)) int f(int a, int b, int c) { return a; }\n"
      "OWN(normalize) OWN(step) OWN(abs) OWN(min)";
  static const char *const OPENINGS[] = {
      "#ifdef NOWHERE\n#define normalize(v) v\n#define step(a, b) a\n#endif",
      "#ifdef NOWHERE\nfloat2 normalize(float2 v) { return v; }\n#endif",
      OVERLOADS,
      "__attribute__((overloadable)) float2 step(int edge, float2 x) { return 7; }",
      "#define SAME(f) f\nfloat2 unit(float2 v) { return SAME(normalize)(v); }",
      "float2 braced(float2 x) { return mad((float2){1, 2}, x, x); }"};
  skip_unless(on_opencl(), "an OpenCL driver");
  for (size_t i = 0; i < COUNT(OPENINGS); i++)
    assert_int_equal(
        answer_in(format(
            "%s\nkernel void answer(global volatile int *out) { *out = 0; float2 zeros = *out;"
            "  *out = (normalize(zeros).x == 0) + 2 * (step((float2){1, 2}, zeros + NAN).y == 1) +"
            "    4 * !convert_uint2_sat((float2)(*out + NAN, 1)).x +"
            "    8 * ((short)abs((short2){SHRT_MIN + *out, 1}).x < 0); }",
            OPENINGS[i])),
        15);
}

TEST(a_program_s_own_macro_is_the_one_that_counts) {
  skip_unless(!on_pocl(), "a driver whose built-in functions are no macros");
  assert_int_equal(answer_in("#ifndef sign\n#define sign(x) 5\n#endif\n"
                             "#define step(a, b) 2\n" ANSWER_IS("sign(0.0f) + step(1.0f, 0.0f)")),
                   7);
  assert_int_equal(answer_in("#define step(a) 3\n" ANSWER_IS("step(0)") "\n#undef step"), 3);
}

TEST(no_header_is_left_for_the_driver_alone_to_read) {
  skip_unless(on_opencl(), "an OpenCL driver");
  const char *folder = new_folder();
  write_text(folder, "plain.h", "#undef normalize\n");
  dlgpu_source source = {.name = "unseen.cl",
                         .text = "#include_next <plain.h>\n" ANSWER_IS("1"),
                         .options = LIST("-I", folder)};
  assert_fails(try_build(source), DLGPU_ERR_COMPILE, "include_next");
}

TEST(a_call_that_cannot_be_mended_is_right_or_refused) {
  dlgpu_source source = {.name = "apart.cl",
                         .text = "kernel void answer(global volatile int *out) { *out = 0;"
                                 "  *out = (normalize)((float2)(*out)).x == 0; }"};
  dlgpu_status status = try_build(source);
  if (status == DLGPU_OK)
    assert_int_equal(answer_of(source), 1);
  else
    assert_fails(status, DLGPU_ERR_UNSUPPORTED, "normalize is called in parentheses");
}

TEST(a_kernel_and_its_parameters_may_be_named_like_built_in_functions) {
  static const char *const NAMES[] = {"step", "rotate", "fma", "normalize"};
  for (size_t i = 0; i < COUNT(NAMES); i++) {
    dlgpu_source source = {
        .name = "named.cl",
        .text = format("kernel void %s(global int *out, int length) {"
                       "  if (length) barrier(CLK_LOCAL_MEM_FENCE); *out = length; }",
                       NAMES[i])};
    dlgpu_kernel *kernel = kernel_of(build(source), NAMES[i]);
    assert_string_equal(dlgpu_kernel_describe(kernel)->name, NAMES[i]);
    assert_string_equal(dlgpu_kernel_describe(kernel)->params[1]->name, "length");
    dlgpu_mem out = device_zeros(2 * sizeof(int));
    assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, out, 3));
    assert_ok(
        DLGPU_LAUNCH(stream, kernel, ONE_THREAD, dlgpu_slice(out, sizeof(int), sizeof(int)), 4));
    assert_values(out, int, 3, 4);
  }
}

TEST(a_remedy_leaves_halves_as_the_driver_has_them) {
  const char *text = "kernel void answer(global int *out) { half %s = 1; *out = %s; }";
  skip_unless(try_build((dlgpu_source){.name = "a.cl", .text = format(text, "x", "x")}) == DLGPU_OK,
              "halves with no pragma");
  assert_int_equal(answer_in(format(text, "step", "step")), 1);
}
