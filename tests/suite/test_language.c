/* OpenCL C means the same on every device. The known answers are in language.cl. */
#include "fixtures.h"

#include <unistd.h>

extern const char known_answers[];

static void check_in_group(const char *name, size_t width, size_t height) {
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(known_answers, name),
                         dlgpu_grid(1, 1, 1, width, height, 1), out, 1, device_zeros(KIB),
                         dlgpu_arg_local(256)));
  const int *result = download(out);
  if (result[0]) fail_msg("the check at language.cl:%d does not hold", result[0]);
  assert_true((size_t)result[1] >= width * height);
}

#define KNOWN_ANSWERS(name, threads)   \
  TEST(name) {                         \
    check_in_group(#name, threads, 1); \
  }

/* Oclgrind itself gets some of this arithmetic wrong. */
#define KNOWN_ARITHMETIC(name)                     \
  TEST(name) {                                     \
    skip_unless(!on_simulator(), "a real device"); \
    check_in_group(#name, 1, 1);                   \
  }

KNOWN_ARITHMETIC(vector_literals)
KNOWN_ANSWERS(swizzles, 1)
KNOWN_ARITHMETIC(shifts)
KNOWN_ARITHMETIC(comparisons)
KNOWN_ANSWERS(layouts, 1)
KNOWN_ARITHMETIC(integers)
KNOWN_ARITHMETIC(conversions)
KNOWN_ANSWERS(loads_and_stores, 1)
KNOWN_ARITHMETIC(mathematics)
KNOWN_ANSWERS(atomics, 64)
KNOWN_ANSWERS(local_memory, 64)
KNOWN_ANSWERS(plain_c, 1)
KNOWN_ANSWERS(jumps, 1)
KNOWN_ANSWERS(functions, 1)

TEST(device_header_folds_blocks_of_any_size) {
  check_in_group("device_header", 1, 1);
  check_in_group("device_header", 15, 3);
  size_t most =
      dlgpu_kernel_describe(shared_kernel(known_answers, "device_header"))->max_block_threads;
  check_in_group("device_header", (most < 1024 ? most : 1024) / 2, 2);
}

/* What can be shown of their translation with no GPU. */
TEST(known_answers_compile_for_cuda) {
  dlgpu_binary *binary;
  skip_without_nvrtc();
  assert_ok(dlgpu_compile(&(dlgpu_source){.name = "language.cl", .text = known_answers},
                          "compute_75", &binary));
  bool has_kernel = dlgpu_binary_lowered_name(binary, "device_header");
  dlgpu_binary_destroy(binary);
  assert_true(has_kernel);
}

static dlgpu_kernel *kernel_from(const char *text, const char *name, const char *option) {
  return kernel_of(build((dlgpu_source){.name = "test.cl", .text = text, .options = LIST(option)}),
                   name);
}

TEST(device_header_names_the_back_end) {
  static const char text[] =
      "#include <dlgpu_device.h>\n"
      "kernel void k(global int *out) {\n"
      "  out[0] = DLGPU_ON_CUDA, out[1] = DLGPU_ON_OPENCL + 2 * DLGPU_ON_HOST;\n"
      "  out[2] = DLGPU_ON_CUDA ? DLGPU_WARP_SIZE == 32 : DLGPU_WARP_SIZE > 0;\n"
      "}";
  dlgpu_mem out = device_zeros(4 * sizeof(int));
  dlgpu_mem slice = dlgpu_slice(out, sizeof(int), 3 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(text, "k"), dlgpu_exactly(1, 1, 1), slice));
  assert_values(out, int, 0, on_cuda(), on_opencl() + 2 * on_host(), 1);
}

static const char POSITIONS[] =
    "size_t y(void) { return get_global_id(1); }\n"
    "kernel void last(global ulong *out, uint axis) {\n"
    "  if (y() + 1 != get_global_offset(1) + get_global_size(1) || get_group_id(2) != 1) return;\n"
    "  out[0] = get_global_id(0), out[1] = y(), out[2] = get_global_id(axis);\n"
    "  out[3] = get_num_groups(1), out[4] = get_group_id(1);\n"
    "}";

TEST(global_offsets_reach_helper_functions) {
  dlgpu_mem out = device_zeros(5 * sizeof(uint64_t));
  dlgpu_dims dims = dlgpu_grid(1, 3, 2, 1, 2, 1);
  memcpy(dims.offset, (size_t[]){7, 100, 20}, sizeof dims.offset);
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(POSITIONS, "last"), dims, out, 2));
  assert_values(out, uint64_t, 7, 105, 21, 3, 2);
}

TEST(a_range_may_be_taller_than_a_cuda_grid) {
  skip_unless(!on_simulator(), "a fast device");
  dlgpu_mem out = device_zeros(5 * sizeof(uint64_t));
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(POSITIONS, "last"), dlgpu_grid(1, 70000, 2, 1, 1, 1),
                         out, 2));
  assert_values(out, uint64_t, 0, 69999, 1, 70000, 69999);
}

TEST(get_work_dim_is_the_rank) {
  dlgpu_kernel *kernel =
      shared_kernel("kernel void k(global int *out) { *out = get_work_dim(); }", "k");
  dlgpu_mem out = device_zeros(sizeof(int));
  dlgpu_dims dims = dlgpu_exactly(1, 1, 1);
  dims.rank = 2;
  assert_ok(DLGPU_LAUNCH(stream, kernel, dims, out));
  assert_values(out, int, 2);
}

TEST(a_kernel_may_have_a_name_that_cuda_has_taken) {
  static const char text[] = "kernel void sinf(global int *out) { out[0] = 1; }\n"
                             "kernel void and(global int *out) { out[1] = 2; }";
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(text, "sinf"), dlgpu_exactly(1, 1, 1), out));
  assert_ok(DLGPU_LAUNCH(stream, shared_kernel(text, "and"), dlgpu_exactly(1, 1, 1), out));
  assert_values(out, int, 1, 2);
}

TEST(options_change_constants_and_macros) {
  skip_unless(!on_simulator(), "a device that obeys -cl-single-precision-constant");
  static const char text[] = "kernel void k(global int *out, float two) {\n"
                             "  out[0] = sizeof(1.0), out[1] = rint(pow(-two, two));\n"
                             "#ifdef __FAST_RELAXED_MATH__\n"
                             "  out[2] = 1;\n"
                             "#endif\n"
                             "}";
  dlgpu_mem out = device_zeros(3 * sizeof(int));
  dlgpu_dims one = dlgpu_exactly(1, 1, 1);
  assert_ok(DLGPU_LAUNCH(stream, kernel_from(text, "k", "-cl-single-precision-constant"), one, out,
                         2.0F));
  assert_values(out, int, 4, 4, 0);
  assert_ok(DLGPU_LAUNCH(stream, kernel_from(text, "k", "-cl-fast-relaxed-math"), one, out, 2.0F));
  assert_values(out, int, device->has_fp64 ? 8 : 4, 4, 1);
}

TEST(denormals_are_flushed_only_on_request) {
  skip_unless(on_cuda(), "CUDA, since OpenCL leaves this to the driver");
  static const char text[] =
      "kernel void k(global int *out, float x) { *out = as_int(x * FLT_MIN); }";
  dlgpu_mem out = device_zeros(sizeof(int));
  dlgpu_dims one = dlgpu_exactly(1, 1, 1);
  assert_ok(DLGPU_LAUNCH(stream, kernel_from(text, "k", NULL), one, out, 0.5F));
  assert_values(out, int, 0x400000);
  assert_ok(DLGPU_LAUNCH(stream, kernel_from(text, "k", "-cl-denorms-are-zero"), one, out, 0.5F));
  assert_values(out, int, 0);
}

TEST(every_kind_of_pointer_parameter_takes_a_slice) {
  static const char text[] =
      "typedef global int *ints;\n"
      "typedef global int *const fixed;\n"
      "#define KERNEL(name) kernel __attribute__((reqd_work_group_size(2, 1, 1))) void name\n"
      "KERNEL(inner)(global int *, int);\n"
      "KERNEL(outer)(global int *const restrict out, const ints a, fixed b, local int *l,\n"
      "              constant int *c, global const int d[], global int e[][2]) {\n"
      "  if (get_local_id(0) == 0) inner(out, *a + *b + *c + d[0] + e[1][0]);\n"
      "}\n"
      "KERNEL(inner)(global int *to, int value) { *to = value; }";
  dlgpu_mem in = upload((int[]){0, 1, 10, 100, 1000, 0, 0, 10000}, 8 * sizeof(int));
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  dlgpu_kernel *kernel = shared_kernel(text, "outer");
  assert_int_equal(dlgpu_kernel_describe(kernel)->required_block[0], 2);
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_exactly(2, 1, 1), dlgpu_slice(out, 4, 4),
                         dlgpu_slice(in, 4, 4), dlgpu_slice(in, 8, 4), dlgpu_arg_local(4),
                         dlgpu_slice(in, 12, 4), dlgpu_slice(in, 16, 4), dlgpu_slice(in, 20, 12)));
  assert_values(out, int, 0, 11111);
}

/* Launches a kernel with the int 1, and returns what it prints. */
static const char *printed_by(dlgpu_kernel *kernel) {
#ifdef _WIN32
  skip_unless(false, "a driver that prints through this program's C library");
#endif
  FILE *captured = tmpfile();
  assert_non_null(captured);
  fflush(stdout);
  int terminal = dup(STDOUT_FILENO);
  dup2(fileno(captured), STDOUT_FILENO);
  dlgpu_status status = DLGPU_LAUNCH(stream, kernel, dlgpu_exactly(1, 1, 1), 1);
  if (status == DLGPU_OK) status = dlgpu_stream_synchronize(stream);
  fflush(stdout);
  dup2(terminal, STDOUT_FILENO);
  close(terminal);
  char line[128] = "";
  ssize_t length = pread(fileno(captured), line, sizeof line - 1, 0);
  fclose(captured);
  assert_ok(status);
  assert_true(length > 0);
  return format("%s", line);
}

TEST(printf_takes_vectors) {
  skip_unless(on_cuda() || !on_gpu(),
              "another driver than NVIDIA's OpenCL, which drops a character");
  static const char text[] =
      "kernel void k(int one) {\n"
      "  printf(\"%.1v2hlf|%v4hhx|%ld|%s|%5d%%\\n\", (float2)(one, 2.5f), (uchar4)(255, 1, 2, 3),\n"
      "         (long)one << 30, \"text\", -one);\n"
      "}";
  assert_string_equal(printed_by(shared_kernel(text, "k")),
                      "1.0,2.5|ff,1,2,3|1073741824|text|   -1%\n");
}

TEST(printf_keeps_all_of_a_double) {
  skip_unless(device->has_fp64, "doubles");
  static const char text[] =
      "#define REAL \"g\"\n"
      "kernel void k(int one) {\n"
      "  printf(\"%f %e %.17\" REAL \" %%f %.1f\\n\", 16777216.0 + one, 1e300, 0.1, 0.5f * one);\n"
      "}";
  assert_string_equal(printed_by(kernel_from(text, "k", "-Werror")),
                      "16777217.000000 1.000000e+300 0.10000000000000001 %f 0.5\n");
}
