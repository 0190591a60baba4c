/* What some driver is known to get wrong must be right, or refused, on every one. */
#include "fixtures.h"
#include "host.h"

static bool on_opencl_cpu(void) {
  return on_opencl() && !on_simulator() && device->type == DLGPU_DEVICE_CPU;
}

static void check_private_array(const char *name, const char *text, int length) {
  enum { THREADS = 512 };
  dlgpu_source source = {.name = name, .text = text, .options = LIST(format("-DN=%d", length))};
  dlgpu_kernel *kernel = kernel_of(build(source), "k");
  int *wanted = host_zeros(THREADS * sizeof(int));
  for (int i = 0; i < THREADS; i++)
    wanted[i] = length - 1 - i;
  dlgpu_mem out = device_zeros(THREADS * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_exactly(THREADS, 1, 1), out));
  assert_holds(out, wanted, out.size);
}

#define USE_PRIVATE_ARRAY                          \
  "int a[N];"                                      \
  "for (int i = 0; i < N; i++) a[i] = i + out[t];" \
  "out[t] = a[N - 1 - t - out[t]]; }"

TEST(large_private_arrays_overflow_no_stack) {
  skip_unless(!on_simulator(), "a faster device");
  const char *text = "kernel void k(global int *out) { int t = get_global_id(0);" USE_PRIVATE_ARRAY;
  check_private_array("array.cl", text, 8192);
  /* On a GPU this would reserve gigabytes. */
  if (on_opencl_cpu()) check_private_array("array.cl", text, 100000);
}

TEST(nor_do_they_in_cuda) {
  skip_unless(!on_simulator(), "a faster device");
  check_private_array("array.cu",
                      "__global__ void k(int *out) { int t = blockIdx.x * blockDim.x + "
                      "threadIdx.x;" USE_PRIVATE_ARRAY,
                      8192);
}

static void check_flags(const char *opening, const char *more) {
  enum { THREADS = 64 };
  dlgpu_source source = {
      .name = "flags.cl",
      .text =
          format("%s void k(global uint *out) {"
                 "  uint t = get_global_id(0), a = t * t / 3 + out[t], b = t / 2 + out[t], f[2];"
                 "  f[0] = f[1] = 0; f[a & 1] = 1; barrier(CLK_LOCAL_MEM_FENCE);"
                 "  if (f[1]) { f[0] = f[1] = 0; f[b %% 8 < 6] = 1; if (f[1]) out[t] = 1; } }\n%s",
                 opening, more)};
  uint32_t wanted[THREADS];
  for (uint32_t t = 0; t < THREADS; t++)
    wanted[t] = t * t / 3 % 2 && t / 2 % 8 < 6;
  dlgpu_mem out = device_zeros(sizeof wanted);
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), dlgpu_exactly(THREADS, 1, 1), out));
  assert_holds(out, wanted, sizeof wanted);
}

TEST(a_private_array_keeps_each_store) {
  check_flags("kernel", "");
  check_flags("kernel __attribute__((vec_type_hint(int)))", "");
  check_flags("kernel", "kernel void caller(global uint *out) { k(out); }");
}

TEST(a_function_that_is_not_inlined_knows_its_thread) {
  dlgpu_source source = {
      .name = "calls.cl",
      .text =
          "__attribute__((noinline)) int2 own(int more) { return (int2)(get_local_id(0), more); }"
          "kernel void k(global int *out) { int2 got = own(10); out[get_global_id(0)] = got.x + "
          "got.y; }"};
  dlgpu_mem out = device_zeros(3 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), dlgpu_grid(1, 1, 1, 3, 1, 1), out));
  assert_values(out, int, 10, 11, 12);
}

TEST(a_loop_may_run_a_hundred_thousand_rounds) {
  skip_unless(!on_simulator(), "a faster device");
  dlgpu_source source = {.name = "loop.cl",
                         .text = "kernel void answer(global volatile int *out) { *out = 0;"
                                 "  while (*out < 100000) *out += 1; }"};
  assert_int_equal(answer_of(source), 100000);
}

static void check_computed_axis(const char *macros, const char *const *options) {
  dlgpu_source source = {
      .name = "axes.cl",
      .text =
          format("%s\nkernel void k(global int *out) {"
                 "  if (get_group_id(0) != 1 || get_local_id(0) != 1) return;"
                 "  for (int a = 0; a < 3; a++) out[a] = ID(a), out[3 + a] = get_num_groups(a); }",
                 macros),
      .options = options};
  dlgpu_mem out = device_zeros(6 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), dlgpu_grid(2, 1, 1, 3, 1, 1), out));
  assert_values(out, int, 4, 0, 0, 2, 1, 1);
}

TEST(an_axis_may_be_computed) {
  check_computed_axis("#define ID(a) get_global_id(a)", NULL);
  check_computed_axis("#define ID(a) get_##global##_id(a)", NULL);
  check_computed_axis("", LIST("-DID=get_global_id"));
}

TEST(a_branch_may_end_in_a_barrier) {
  dlgpu_source source = {.name = "branch.cl",
                         .text =
                             "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n"
                             "kernel void k(global uint *out, uint n) {"
                             "  local uint tile[4]; uint t = get_local_id(0), value = t; SYNC;"
                             "  if (n > 4) { for (uint r = 0; r < n + 2; r++) { SYNC; value++; } }"
                             "  else { tile[t] = value; SYNC; value += tile[t ^ 1]; SYNC; }"
                             "  out[t] = value; }"};
  dlgpu_kernel *kernel = kernel_of(build(source), "k");
  dlgpu_mem out = device_zeros(4 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(1, 1, 1, 4, 1, 1), out, 5));
  assert_values(out, int, 7, 8, 9, 10);
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(1, 1, 1, 4, 1, 1), out, 0));
  assert_values(out, int, 1, 1, 5, 5);
}

#define FULL_SWITCH                                                   \
  "int own = 0; switch ((t + out[t]) & 3) {"                          \
  "  case 0: own = out[t + 4]; break; case 1: out[t + 4] = 7; break;" \
  "  case 2: own = 10 * t; break; case 3: out[t + 8] = 9; } tile[t] = own + 1;"

static void check_full_switch(const char *name, const char *text) {
  dlgpu_kernel *kernel = kernel_of(build((dlgpu_source){.name = name, .text = text}), "k");
  dlgpu_mem out = device_zeros(12 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(1, 1, 1, 4, 1, 1), out));
  assert_values(out, int, 1, 21, 1, 1, 0, 7, 0, 0, 0, 0, 0, 9);
}

TEST(a_switch_may_have_a_case_for_every_value) {
  check_full_switch("switch.cl", "kernel void k(global int *out) {"
                                 "  local int tile[4]; int t = get_local_id(0);" FULL_SWITCH
                                 "  barrier(CLK_LOCAL_MEM_FENCE); out[t] = tile[3 - t]; }");
  check_full_switch("switch.cu", "__global__ void k(int *out) {"
                                 "  __shared__ int tile[4]; int t = threadIdx.x;" FULL_SWITCH
                                 "  __syncthreads(); out[t] = tile[3 - t]; }");
}

/* Of 64 threads, only the first two have work in the third round. */
static void check_last_round(const char *loop) {
  dlgpu_source source = {.name = "rounds.cl",
                         .text =
                             format("#define ROUND tile[t] = 1; barrier(CLK_LOCAL_MEM_FENCE);"
                                    "  int seen = tile[63 - t]; barrier(CLK_LOCAL_MEM_FENCE);\n"
                                    "kernel void k(global int *out, int n) {"
                                    "  local int tile[64]; int t = get_local_id(0), at = 0; %s }",
                                    loop),
                         .options = LIST("-Werror")};
  dlgpu_mem out = device_zeros(64 * sizeof(int));
  assert_ok(
      DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), dlgpu_grid(1, 1, 1, 64, 1, 1), out, 130));
  assert_values(out, int, 3, 3, 2, 2);
}

TEST(threads_may_leave_after_a_loop_s_last_barrier) {
  check_last_round("for (; at < n; at += 64) { ROUND if (at + t >= n) break; out[t] += seen; }");
  check_last_round("for (; at < n; at += 64) { ROUND if (at + t >= n) return; out[t] += seen; }"
                   "if (t > 1) out[t] = 0;");
  check_last_round("for (; at < n; at += 64) { ROUND if (at + t >= n) break; (void)seen; }"
                   "out[t] = at / 64;");
  check_last_round("while (at < n) { ROUND if (at + t >= n) break; out[t] += seen; at += 64; }");
  check_last_round("do { ROUND if (at + t >= n) break; out[t] += seen; } while ((at += 64) < n);");
}

TEST(a_kernel_s_name_may_have_300_letters) {
  char *name = memset(host_zeros(301), 'k', 300);
  dlgpu_source source = {.name = "long.cl",
                         .text = format("kernel void %s(global int *out) { *out = 7; }", name)};
  /* The second comes from the cache. */
  for (int round = 0; round < 2; round++) {
    dlgpu_kernel *kernel = kernel_of(build(source), name);
    assert_string_equal(dlgpu_kernel_describe(kernel)->name, name);
    assert_int_equal(result_of(kernel), 7);
  }
}

#define LANE_FUNCTION                                \
  "static inline int lane(void) { int id; /* ) */\n" \
  "  __asm__ volatile(\"mov.u32 %0, %%laneid;\"\n : \"=r\"(id)); return id; }\n"

TEST(inline_ptx_is_refused_on_a_cpu_where_it_is_used) {
  skip_unless(on_opencl_cpu(), "an OpenCL driver for the CPU");
  assert_fails(try_build((dlgpu_source){.name = "a.cl", .text = LANE_FUNCTION ANSWER_IS("lane()")}),
               DLGPU_ERR_COMPILE, "the program has inline");
  const char *unused = LANE_FUNCTION "#ifdef __NV_CL_C_VERSION\n"
                                     "void wait(void) { asm(\"bar.sync 0;\"); }\n"
                                     "#endif\n"
                                     "int asm(int x) { return x; }\n" ANSWER_IS("asm(__LINE__)");
  assert_int_equal(answer_of((dlgpu_source){.name = "b.cl", .text = unused}), 8);
}

TEST(a_new_sampler_is_not_taken_for_an_old_one) {
  /* Oclgrind deletes an image as if it were a buffer, which ends a run under a sanitizer. */
  skip_unless(on_opencl() && !on_simulator(), "a real OpenCL driver");
  enum { IMAGE_SUPPORT = 0x1016, CLAMP_TO_EDGE = 0x1131, CLAMP = 0x1132, NEAREST = 0x1140 };
  enum { RGBA = 0x10B5, SIGNED_INT32 = 0x10D9, READ_A_COPY = 0x24 };
  uint32_t has_images = 0;
  assert_ok(dlgpu_device_attribute(device, IMAGE_SUPPORT, &has_images, sizeof has_images));
  skip_unless(has_images, "images");
  typedef void *image_maker(void *, uint64_t, const uint32_t *, size_t, size_t, size_t, void *,
                            int *);
  typedef void *sampler_maker(void *, uint32_t, uint32_t, uint32_t, int *);
  void *owner = dlgpu_context_native(context);
  dlgpu_source source = {
      .name = "sample.cl",
      .text = "kernel void k(global int *out, read_only image2d_t image, sampler_t sampler) {"
              "  *out = read_imagei(image, sampler, (int2)(5, 0)).x; }"};
  dlgpu_kernel *kernel = kernel_of(build(source), "k");
  dlgpu_mem out = device_zeros(sizeof(int));
  for (int round = 1; round <= 6; round++) {
    void *image = ((image_maker *)native(DLGPU_LIB_OPENCL, "clCreateImage2D"))(
        owner, READ_A_COPY, (uint32_t[]){RGBA, SIGNED_INT32}, 1, 1, 0, (int[4]){round}, NULL);
    void *sampler = ((sampler_maker *)native(DLGPU_LIB_OPENCL, "clCreateSampler"))(
        owner, false, round % 2 ? CLAMP_TO_EDGE : CLAMP, NEAREST, NULL);
    assert_true(image && sampler);
    assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, out, dlgpu_arg_bytes(&image, sizeof image),
                           dlgpu_arg_bytes(&sampler, sizeof sampler)));
    assert_values(out, int, round % 2 ? round : 0);
    CALL_NATIVE(DLGPU_LIB_OPENCL, "clReleaseSampler", (void *), sampler);
    CALL_NATIVE(DLGPU_LIB_OPENCL, "clReleaseMemObject", (void *), image);
  }
}

/* ---- Structs and stand-ins ---- */

TEST(a_struct_may_be_assigned_in_a_loop) {
  dlgpu_source source = {
      .name = "turn.cl",
      .text = "kernel void answer(global int *out) {"
              "  struct { uint x, y, z, w; } a = {get_local_id(0), 1, 2, 3}, b;"
              "  for (int i = 0; i < 10; i++) {"
              "    b.x = a.y * 3 + a.x; b.y = a.z ^ a.x; b.z = a.w + 7; b.w = a.x * 5; a = b; }"
              "  *out = a.x; }"};
  assert_int_equal(answer_of(source), 12879);
}

TEST(a_copy_of_a_struct_has_what_is_overwritten_later) {
  static const char *const BODIES[] = {"a.x = 5; b = a; a.x = 9;",
                                       "a.x = 5, b = a, a.x = 9;",
                                       "a.x = 5; pair c = a; a.x = 9; b.x = c.x;",
                                       "a.x = 5; b.x = first(a); a.x = 9;",
                                       "a.x = 5; if (sizeof a) b = read(&a); else b = a; a.x = 9;",
                                       "a.x = 5; switch (1) { case 1: b = a; } a.x = 9;",
                                       "for (int i = 0; i < 2; b = i++ ? b : a) a.x = 5 + 4 * i;",
                                       "a.x = 5; do b = 1 + 1 ? a : b; while (0); a.x = 9;",
                                       "g->x = 5; b = *g; g->x = 9; a = *g;"};
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  char *text = format("typedef struct { int x, y; } pair;\n"
                      "int first(pair p) { return p.x; }\n"
                      "pair read(pair *p) { return *p; }\n"
                      "kernel void answer(global int *out) { int right = 0;"
                      "  global pair *g = (global pair *)out;");
  for (size_t i = 0; i < COUNT(BODIES); i++)
    text = format("%s\n{ pair a = {0, 0}, b = {0, 0}; %s right |= (b.x == 5 && a.x == 9) << %zu; }",
                  text, BODIES[i], i);
  dlgpu_program *program =
      build((dlgpu_source){.name = "copy.cl", .text = format("%s *out = right; }", text)});
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "answer"), dlgpu_exactly(1, 1, 1), out));
  assert_values(out, int, (1 << COUNT(BODIES)) - 1, 0);
}

static void pass_every_kind_of_argument(const char *standard) {
  enum { THREADS = 8 };
  dlgpu_source source = {
      .name = "branch.cl",
      .options = LIST("-Werror", standard),
      .text =
          "typedef struct { char tag; int2 pair; } record;\n"
          "constant int TABLE[] = {100, 200};\n"
          "kernel void k(global int *out, constant int *in, local int *extra, record r, int4 v,"
          "              uchar n) {\n"
          "  local int fixed[8], total;\n"
          "  int t = get_local_id(0);\n"
          "  fixed[t] = t, extra[t] = 10 * t, total = *in;\n"
          "  if (n) { barrier(CLK_LOCAL_MEM_FENCE); out[t] = fixed[7 - t] + extra[(t + 1) % 8]; }\n"
          "  out[t] += total + TABLE[t & 1] + r.tag + r.pair.y + (v.wzyx << n).x;\n"
          "}\n"};
  dlgpu_kernel *kernel = kernel_of(build(source), "k");
  dlgpu_mem whole = device_zeros((THREADS + 1) * sizeof(int)), in = device_zeros(sizeof(int));
  int wanted[THREADS];
  for (int t = 0; t < THREADS; t++)
    wanted[t] = 7 - t + 10 * ((t + 1) % 8) + 100 * (1 + t % 2) + 3 + 5000 + 80000;
  for (size_t offset = 0; offset <= sizeof(int); offset += sizeof(int)) {
    dlgpu_mem out = dlgpu_slice(whole, offset, sizeof wanted);
    assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(1, 1, 1, THREADS, 1, 1), out, in,
                           dlgpu_arg_local(sizeof wanted),
                           dlgpu_arg_bytes((int[]){3, 0, 0, 5000}, 16),
                           dlgpu_arg_bytes((int[]){0, 0, 0, 40000}, 16), 1));
    assert_holds(out, wanted, sizeof wanted);
  }
}

TEST(a_kernel_with_a_barrier_in_a_branch_takes_any_argument) {
  pass_every_kind_of_argument("-cl-std=CL1.2");
  pass_every_kind_of_argument("-cl-std=CL1.1");
}

/* Images and samplers reach the stand-in's calls as parameters and as constants, through functions
 * that wait and functions that do not. */
static const char IMAGES_IN_BRANCHES[] =
    "constant sampler_t EDGE = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n"
    "uint at(read_only image2d_t from, sampler_t how, int x) {"
    "  return read_imageui(from, how, (int2)(x, 0)).x; }\n"
    "uint swapped(local uint *tile, read_only image2d_t from, sampler_t how, int t) {"
    "  tile[t] = at(from, how, t - 1); barrier(CLK_LOCAL_MEM_FENCE);"
    "  uint other = tile[t ^ 1]; barrier(CLK_LOCAL_MEM_FENCE); return other; }\n"
    "kernel void k(read_only image2d_t a, int n, sampler_t given, read_only image2d_t b,"
    "              write_only image2d_t out) {\n"
    "  const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n"
    "  local uint tile[2]; int t = get_local_id(0); uint4 sum = 0;\n"
    "  for (int i = 0; i < n; i++)\n"
    "    if (i == 1) sum.x += swapped(tile, a, EDGE, t), sum.y += swapped(tile, b, given, t);\n"
    "    else if (i) sum.z += swapped(tile, b, border, t) + get_image_dim(a).x;\n"
    "  sum.w = read_imageui(b, (int2)(t, 0)).y + at(a, border, t);\n"
    "  write_imageui(out, (int2)(t, 0), sum);\n"
    "}\n";

TEST(it_may_take_images_and_samplers) {
  const dlgpu_image_shape shape = {2, 1, 0, DLGPU_CHANNELS_RGBA, DLGPU_TEXEL_UINT8, {0}};
  dlgpu_image a = new_image(shape), b = new_image(shape), out = new_image(shape);
  uint8_t got[8];
  assert_ok(dlgpu_image_from_host(stream, a, NULL, (uint8_t[8]){1, 2, 3, 4, 5, 6, 7, 8}, 8));
  assert_ok(dlgpu_image_from_host(stream, b, NULL, (uint8_t[8]){10, 20, 30, 40, 50, 60}, 8));
  dlgpu_source source = {.name = "images.cl", .text = IMAGES_IN_BRANCHES};
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), dlgpu_grid(1, 1, 1, 2, 1, 1), a, 3,
                         dlgpu_arg_sampler(DLGPU_SAMPLE_BORDER), b, out));
  assert_ok(dlgpu_image_to_host(stream, got, sizeof got, out, NULL));
  assert_memory_equal(got, ((uint8_t[]){1, 10, 12, 21, 1, 0, 2, 65}), sizeof got);
}

/* No stand-in can be made of a kernel with this built-in. */
#define UNREADABLE(name, statement)                                       \
  "kernel void " name "(global int *out) { int n = get_global_size(0);\n" \
  "  *out = __builtin_bswap32(0);" statement " }\n"
#define COUNTING "{ barrier(CLK_LOCAL_MEM_FENCE); ++*out; }"
#define NESTED UNREADABLE("nested", "for (int i = 0; i < 6 * n; i++) if (i % 2)" COUNTING)

TEST(nested_barriers_are_right_or_refused_by_name) {
  skip_unless_on_pocl();
  dlgpu_source both = {.name = "deep.cl",
                       .text = NESTED UNREADABLE("plain", "for (int i = 0; i < n; i++)" COUNTING)};
  /* The second comes from the cache. */
  for (int round = 0; round < 2; round++) {
    dlgpu_program *program = build(both);
    assert_int_equal(result_of(kernel_of(program, "plain")), 1);
    if (strtol(device->driver_version, NULL, 10) >= 6) {
      assert_int_equal(result_of(kernel_of(program, "nested")), 3);
      continue;
    }
    assert_fails(dlgpu_kernel_create(program, "nested", &(dlgpu_kernel *){NULL}),
                 DLGPU_ERR_UNSUPPORTED, "deep.cl:2: this driver miscompiles some barriers");
    assert_fails(try_build((dlgpu_source){.name = "deep.cl", .text = NESTED}),
                 DLGPU_ERR_UNSUPPORTED, "__builtin_bswap32");
  }
  assert_fails(try_build((dlgpu_source){.name = "deep.cl", .text = NESTED "int f() { mistake; }"}),
               DLGPU_ERR_COMPILE, "mistake");
}
