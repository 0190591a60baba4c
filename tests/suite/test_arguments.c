/* A launch is checked like a C call. */
#include "fixtures.h"

static const char KERNELS[] =
    "typedef float real;\n"
    "typedef ushort index;\n"
    "typedef global real *reals;\n"
    "typedef struct { char tag; long wide; float parts[8]; } record;\n"
    "kernel void integers(global long *out, char c, uchar uc, short s, ushort us, int i, uint ui,\n"
    "                     long l, ulong ul) {\n"
    "  out[0] = c, out[1] = uc, out[2] = s, out[3] = us;\n"
    "  out[4] = i, out[5] = ui, out[6] = l, out[7] = ul;\n"
    "}\n"
    "kernel void aliased(reals out, index at, real value) { out[at] = value; }\n"
    "kernel void composite(global float *out, record r, float4 four, int3 three, uchar2 two) {\n"
    "  out[0] = r.tag, out[1] = r.wide, out[2] = r.parts[7];\n"
    "  out[3] = four.w, out[4] = three.z, out[5] = two.y;\n"
    "}\n"
    "kernel void exchange(global int *values, local char *bytes, local int4 *quads) {\n"
    "  local int fixed[4];\n"
    "  int me = get_local_id(0);\n"
    "  bytes[me] = values[me], quads[me] = (int4)(10 * values[me]), fixed[me] = 100 * values[me];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  values[me] = bytes[3 - me] + quads[3 - me].w + fixed[3 - me];\n"
    "}\n"
    "kernel void gather(global long *out, global const char *bytes, constant short *shorts,\n"
    "                   global const float4 *quads) {\n"
    "  *out = bytes ? *bytes + *shorts + (long)quads->y : -1;\n"
    "}\n"
    "#ifdef cl_khr_fp64\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "kernel void precise(global double *out, double value) { *out = value; }\n"
    "#endif\n";

#define LAUNCH(name, ...) \
  DLGPU_LAUNCH(stream, shared_kernel(KERNELS, name), ONE_THREAD, __VA_ARGS__)

static void check_param(const char *kernel, size_t index, const char *name, dlgpu_param_kind kind,
                        size_t size) {
  const dlgpu_kernel_info *info = dlgpu_kernel_describe(shared_kernel(KERNELS, kernel));
  assert_string_equal(info->name, kernel);
  assert_true(index < info->param_count);
  assert_string_equal(info->params[index]->name, name);
  assert_int_equal(info->params[index]->kind, kind);
  if (size) assert_int_equal(info->params[index]->size, size);
}

TEST(kernels_describe_their_parameters) {
  check_param("integers", 1, "c", DLGPU_PARAM_INT, 1);
  check_param("integers", 8, "ul", DLGPU_PARAM_UINT, 8);
  check_param("aliased", 0, "out", DLGPU_PARAM_POINTER, 0);
  check_param("aliased", 1, "at", DLGPU_PARAM_UINT, 2);
  check_param("aliased", 2, "value", DLGPU_PARAM_FLOAT, 4);
  check_param("composite", 1, "r", DLGPU_PARAM_BYTES, 48);
  check_param("composite", 3, "three", DLGPU_PARAM_BYTES, 16);
  check_param("exchange", 2, "quads", DLGPU_PARAM_LOCAL, 0);
  check_param("gather", 2, "shorts", DLGPU_PARAM_POINTER, 0);

  const dlgpu_kernel_info *gather = dlgpu_kernel_describe(shared_kernel(KERNELS, "gather"));
  assert_int_equal(gather->param_count, 4);
  assert_contains(gather->params[3]->type_name, "float4");
  assert_int_equal(gather->params[3]->alignment, 16);
  assert_in_range(gather->max_block_threads, 1, device->max_block_threads);
  /* PoCL 5 reports 0. */
  size_t fixed = dlgpu_kernel_describe(shared_kernel(KERNELS, "exchange"))->shared_bytes;
  assert_true(fixed >= 16 || (!fixed && device->type == DLGPU_DEVICE_CPU));
}

TEST(integers_convert_up_to_their_limits) {
  dlgpu_mem out = device_zeros(8 * sizeof(int64_t));
  assert_ok(LAUNCH("integers", out, INT8_MIN, 0, INT16_MIN, 0, INT32_MIN, 0, INT64_MIN, 0));
  assert_values(out, int64_t, INT8_MIN, 0, INT16_MIN, 0, INT32_MIN, 0, INT64_MIN, 0);
  assert_ok(LAUNCH("integers", out, 127U, 255, 32767U, 65535, (size_t)INT32_MAX,
                   (int64_t)UINT32_MAX, (uint64_t)INT64_MAX, UINT64_MAX));
  assert_values(out, int64_t, 127, 255, 32767, 65535, INT32_MAX, UINT32_MAX, INT64_MAX, -1);
}

/* Launches "integers" with zeros, but for one argument. */
static dlgpu_status try_argument(size_t index, dlgpu_arg value) {
  dlgpu_arg args[9] = {dlgpu_arg_mem(device_zeros(8 * sizeof(int64_t)))};
  for (size_t i = 1; i < COUNT(args); i++)
    args[i] = dlgpu_arg_int(0);
  args[index] = value;
  return dlgpu_launch(stream, shared_kernel(KERNELS, "integers"), ONE_THREAD, args, COUNT(args));
}

TEST(integers_out_of_range_are_refused) {
  for (size_t i = 0; i < 3; i++) {
    long long half = 1LL << ((8 << i) - 1);
    assert_invalid(try_argument(1 + 2 * i, dlgpu_arg_int(half)), format("%lld", half));
    assert_invalid(try_argument(1 + 2 * i, dlgpu_arg_int(-half - 1)), format("%lld", -half - 1));
    assert_invalid(try_argument(2 + 2 * i, dlgpu_arg_int(2 * half)), format("%lld", 2 * half));
    assert_invalid(try_argument(2 + 2 * i, dlgpu_arg_int(-1)), "-1");
  }
  assert_invalid(try_argument(7, dlgpu_arg_uint(1ULL << 63)), "9223372036854775808");
  assert_invalid(try_argument(8, dlgpu_arg_int(-1)), "-1");
}

TEST(wrong_kinds_are_refused) {
  assert_invalid(try_argument(5, dlgpu_arg_float(2)), "float");
  assert_invalid(try_argument(8, dlgpu_arg_mem(device_zeros(8))), "memory");
  assert_invalid(try_argument(5, dlgpu_arg_local(4)), "local");
  assert_invalid(try_argument(0, dlgpu_arg_int(0)), "integer");
  assert_invalid(try_argument(0, dlgpu_arg_local(64)), "local");
  assert_invalid(try_argument(0, dlgpu_arg_bytes("1234567", 8)), "bytes");
  assert_invalid(try_argument(5, dlgpu_arg_bytes("1234567", 8)), "bytes");
  assert_invalid(try_argument(5, dlgpu_arg_bytes(NULL, 4)), NULL);
  assert_invalid(try_argument(5, (dlgpu_arg){0}), "no value");
}

TEST(error_names_kernel_parameter_expected_and_given) {
  dlgpu_mem mem = device_zeros(sizeof(int));
  dlgpu_kernel *add = shared_kernel(COMMON_KERNELS, "add"); /* NVRTC keeps no parameter's name */
  assert_invalid(DLGPU_LAUNCH(stream, add, ONE_THREAD, 1, mem, 2.5), "add");
  assert_contains(dlgpu_last_error(), "amount");
  assert_contains(dlgpu_last_error(), "int");
  assert_contains(dlgpu_last_error(), "2.5");
  assert_values(mem, int, 0);
}

TEST(wrong_count_is_refused) {
  dlgpu_mem out = device_zeros(sizeof(float));
  assert_invalid(LAUNCH("aliased", out, 0), "expected 3");
  assert_invalid(LAUNCH("aliased", out, 0, 1, 2), "expected 3");
  assert_values(out, float, 0);
}

TEST(typedefs_are_seen_through_and_floats_round) {
  dlgpu_mem out = device_zeros(4 * sizeof(float));
  assert_ok(LAUNCH("aliased", out, 0, 0.1));
  assert_ok(LAUNCH("aliased", out, 1, -3));
  assert_ok(LAUNCH("aliased", out, 2, 1U << 31));
  assert_ok(LAUNCH("aliased", out, 3, dlgpu_arg_bytes(&(float){7}, sizeof(float))));
  assert_invalid(LAUNCH("aliased", out, 65536, 1), "65536");
  assert_invalid(LAUNCH("aliased", out, 1.0F, 1), "float");
  assert_values(out, float, 0.1F, -3, 0x1p31F, 7);
}

TEST(doubles_arrive_whole) {
  skip_unless(device->has_fp64, "double precision");
  dlgpu_mem out = device_zeros(sizeof(double));
  assert_ok(LAUNCH("precise", out, 0.1));
  assert_values(out, double, 0.1);
}

TEST(structs_and_vectors_go_as_bytes) {
  struct {
    int8_t tag;
    int64_t wide;
    float parts[8];
  } host = {1, 2, {[7] = -1}};
  float quad[] = {0, 0, 0, 4};
  dlgpu_arg large = dlgpu_arg_bytes(&host, sizeof host), four = dlgpu_arg_bytes(quad, sizeof quad);
  dlgpu_arg three = dlgpu_arg_bytes((int[4]){0, 0, 5}, 16), two = dlgpu_arg_bytes("\0\6", 2);
  quad[3] = -1;      /* too late: a small value was copied at once */
  host.parts[7] = 3; /* in time: a large one is copied at the launch */
  dlgpu_mem out = device_zeros(6 * sizeof(float));
  keep_busy(stream);
  assert_ok(LAUNCH("composite", out, large, four, three, two));
  memset(&host, 0, sizeof host);
  assert_values(out, float, 1, 2, 3, 4, 5, 6);

  assert_invalid(LAUNCH("composite", out, dlgpu_arg_bytes(&host, 44), four, three, two), "48");
  assert_invalid(LAUNCH("composite", out, large, four, dlgpu_arg_bytes(quad, 12), two), "three");
  assert_invalid(LAUNCH("composite", out, large, 1.0F, three, two), "four");
  assert_invalid(LAUNCH("composite", out, large, four, three, (short)1), "two");
}

TEST(local_pointers_get_aligned_memory_of_their_own) {
  dlgpu_kernel *exchange = shared_kernel(KERNELS, "exchange");
  dlgpu_dims four = dlgpu_grid(1, 1, 1, 4, 1, 1);
  dlgpu_mem values = upload((int[]){1, 2, 3, 4}, 16);
  dlgpu_arg bytes = dlgpu_arg_local(5), quads = dlgpu_arg_local(64);
  assert_ok(DLGPU_LAUNCH(stream, exchange, four, values, bytes, quads));
  assert_invalid(DLGPU_LAUNCH(stream, exchange, four, values, bytes, 64), "quads");
  assert_invalid(DLGPU_LAUNCH(stream, exchange, four, values, bytes, values), "quads");
  assert_fails(DLGPU_LAUNCH(stream, exchange, four, values, dlgpu_arg_local(SIZE_MAX - 31), quads),
               DLGPU_ERR_LIMIT, "shared");
  assert_values(values, int, 444, 333, 222, 111);
}

TEST(null_memory_is_a_null_pointer) {
  dlgpu_mem out = device_zeros(sizeof(int64_t));
  assert_ok(LAUNCH("gather", out, NO_MEMORY, NO_MEMORY, NO_MEMORY));
  assert_values(out, int64_t, -1);
}

TEST(slices_start_at_any_element) {
  enum { LENGTH = 140 };
  char bytes[LENGTH];
  short shorts[LENGTH];
  float quads[LENGTH][4] = {{0}};
  int64_t wanted[LENGTH];
  for (int i = 0; i < LENGTH; i++) {
    bytes[i] = (char)(i % 100);
    shorts[i] = (short)(100 * i);
    quads[i][1] = 100000.0F * (float)i;
    wanted[i] = i % 100 + 100100 * i;
  }
  dlgpu_mem out = device_zeros(sizeof wanted), of_bytes = upload(bytes, sizeof bytes);
  dlgpu_mem of_shorts = upload(shorts, sizeof shorts), of_quads = upload(quads, sizeof quads);
  for (size_t i = 0; i < LENGTH; i++)
    assert_ok(LAUNCH("gather", dlgpu_slice(out, 8 * i, 8), dlgpu_slice(of_bytes, i, 1),
                     dlgpu_slice(of_shorts, 2 * i, 2), dlgpu_slice(of_quads, 16 * i, 16)));
  assert_holds(out, wanted, sizeof wanted);
}

TEST(two_slices_of_one_allocation) {
  dlgpu_mem mem = upload((int[]){1, 2, 3, 4, 5}, 20);
  assert_ok(DLGPU_LAUNCH(stream, common_kernel("copy"), dlgpu_cover(2, 1, 1), 2,
                         dlgpu_slice(mem, 12, 8), dlgpu_slice(mem, 4, 8)));
  assert_values(mem, int, 1, 2, 3, 2, 3);
}

TEST(misaligned_slices_are_refused) {
  dlgpu_mem mem = device_zeros(64);
  assert_invalid(LAUNCH("gather", mem, mem, dlgpu_slice(mem, 1, 2), mem), "align");
  assert_invalid(LAUNCH("gather", mem, mem, mem, dlgpu_slice(mem, 4, 16)), "align");
  assert_invalid(LAUNCH("aliased", dlgpu_slice(mem, 2, 4), 0, 0), "align");
}

TEST(kernel_of_another_context_is_refused) {
  dlgpu_stream *foreign = dlgpu_context_stream(new_context());
  assert_invalid(DLGPU_LAUNCH(foreign, common_kernel("spin"), ONE_THREAD, 0, NO_MEMORY), "context");
}

TEST(type_names_may_start_like_an_image) {
  dlgpu_source source = {
      .text = "typedef int image_t, image_size;\n"
              "kernel void put(global image_t *out, image_size value) { *out = value; }\n"};
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  assert_ok(
      DLGPU_LAUNCH(stream, kernel_of(build(source), "put"), ONE_THREAD, dlgpu_slice(out, 4, 4), 3));
  assert_values(out, int, 0, 3);
}

TEST(memory_is_not_an_image) {
  skip_unless(on_opencl(), "OpenCL");
  dlgpu_source source = {.text = "kernel void width(global int *out, read_only image2d_t image) { "
                                 "*out = get_image_width(image); }\n"};
  dlgpu_mem out = device_zeros(sizeof(int));
  assert_invalid(DLGPU_LAUNCH(stream, kernel_of(build(source), "width"), ONE_THREAD, out, out),
                 "image2d_t");
}

/* A launch that repeats takes a shorter way through the library. */
TEST(repeated_launches_are_checked_like_the_first) {
  dlgpu_mem out = device_zeros(8 * sizeof(int64_t));
  for (int round = 0; round < 3; round++) {
    assert_ok(LAUNCH("integers", out, 127, 255, 32767, 65535, INT32_MAX, UINT32_MAX, INT64_MAX, 1));
    assert_values(out, int64_t, 127, 255, 32767, 65535, INT32_MAX, UINT32_MAX, INT64_MAX, 1);
    assert_invalid(LAUNCH("integers", out, 128, 0, 0, 0, 0, 0, 0, 0), "range");
    assert_invalid(LAUNCH("integers", out, 0, 256, 0, 0, 0, 0, 0, 0), "range");
    assert_invalid(LAUNCH("integers", out, 0, 0, 0, 0, (int64_t)INT32_MAX + 1, 0, 0, 0), "range");
    assert_invalid(LAUNCH("integers", out, 0, 0, 0, 0, 0, 0, (uint64_t)INT64_MAX + 1, 0), "range");
    assert_invalid(LAUNCH("integers", out, 0, 0, 0, 0, 0, 0, 0, -1), "range");
    assert_invalid(LAUNCH("integers", out, 0, 0, 0, 0, 1.0, 0, 0, 0), "float");
    assert_invalid(LAUNCH("integers", dlgpu_slice(out, 4, 8), 0, 0, 0, 0, 0, 0, 0, 0), "align");
    assert_invalid(LAUNCH("integers", freed_memory(64), 0, 0, 0, 0, 0, 0, 0, 0), "freed");
  }
}
