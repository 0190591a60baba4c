/* Drivers whose answers are zero, absurd or unterminated. */
#include "foreign.h"

#include <CL/cl_ext.h>

#define LETTERS 0x4141414141414141
#define DEVICE_INFO(name, given) \
  { .call = "clGetDeviceInfo", .what = (name), .value = (given) }
#define SIZE_OF(function, name, given) \
  { .call = (function), .what = (name), .is_size = true, .value = (given) }
#define ATTRIBUTE(name, given) \
  { .call = "cuDeviceGetAttribute", .what = CU_DEVICE_ATTRIBUTE_##name, .value = (given) }

static void start_lying(const fake_lie *lie) {
  if (!strncmp(lie->call, "cl", 2)) use_opencl();
  (*lie->call == 'n' ? &fake_nvrtc : fake)->lie = *lie;
}

static void check_each(void (*check)(const void *lie), const fake_lie *lies, size_t count) {
  for (size_t i = 0; i < count; i++)
    in_child(check, &lies[i]);
}

static void check_left_out(const void *lie) {
  const dlgpu_device *device;
  start_lying(lie);
  fake->devices[1] = (fake_device){.name = "Sound", .card = 0x33};
  fake->device_count = 2;
  assert_int_equal(dlgpu_device_count(backend), 1);
  assert_ok(dlgpu_device_get(backend, 0, &device));
  assert_string_equal(device->name, "Sound");
}

static void check_reason_names_it(const void *lie) {
  start_lying(lie);
  assert_false(dlgpu_available(backend));
  assert_error_says(fake->devices[0].name);
}

TEST(a_device_that_cannot_work_is_left_out) {
  static const fake_lie LIES[] = {
      ATTRIBUTE(COMPUTE_MODE, CU_COMPUTEMODE_PROHIBITED),
      ATTRIBUTE(MAX_THREADS_PER_BLOCK, 0),
      ATTRIBUTE(MAX_BLOCK_DIM_X + 1, 0),
      ATTRIBUTE(MAX_GRID_DIM_X, UINT64_MAX),
      ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR, 0),
      ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR, INT32_MAX),
      DEVICE_INFO(CL_DEVICE_AVAILABLE, CL_FALSE),
      DEVICE_INFO(CL_DEVICE_GLOBAL_MEM_SIZE, 0),
      DEVICE_INFO(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0),
      DEVICE_INFO(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0),
      DEVICE_INFO(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0),
      DEVICE_INFO(CL_DEVICE_VERSION, LETTERS),
      DEVICE_INFO(CL_DEVICE_VERSION, 0),
  };
  check_each(check_left_out, LIES, COUNT(LIES));
  check_each(check_reason_names_it, LIES, COUNT(LIES));
}

static void check_harmless(const void *lie) {
  start_lying(lie);
  open_device();
  dlgpu_mem words = new_memory(4000);
  assert_ok(queue_fill(stream, words, 40));
  assert_ok(queue_add(stream, words, words, 2));
  assert_int_equal(read_word(stream, words), 42);
  dlgpu_dims cube = dlgpu_exactly(6, 6, 6);
  assert_ok(dlgpu_kernel_fit(add_kernel, &cube));
  assert_in_range(dlgpu_describe(backend, NULL, 0), 100, 10000);
}

TEST(other_nonsense_does_no_harm) {
  static const fake_lie LIES[] = {
      {.call = "cuDeviceGetName", .value = LETTERS},
      {.call = "cuDeviceGetName", .value = 0},
      {.call = "cuDriverGetVersion", .value = 0},
      {.call = "cuDriverGetVersion", .value = INT32_MAX},
      {.call = "cuDriverGetVersion", .value = UINT64_MAX},
      {.call = "cuFuncGetAttribute", .what = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
      {.call = "cuOccupancyMaxPotentialBlockSize", .value = 0},
      {.call = "cuOccupancyMaxPotentialBlockSize", .value = UINT64_MAX},
      ATTRIBUTE(WARP_SIZE, 0),
      ATTRIBUTE(MULTIPROCESSOR_COUNT, 0),
      DEVICE_INFO(CL_DEVICE_NAME, LETTERS),
      DEVICE_INFO(CL_DEVICE_EXTENSIONS, LETTERS),
      DEVICE_INFO(CL_DEVICE_TYPE, 0),
      DEVICE_INFO(CL_DEVICE_MAX_COMPUTE_UNITS, 0),
      DEVICE_INFO(CL_DEVICE_GLOBAL_MEM_SIZE, UINT64_MAX),
      DEVICE_INFO(CL_DEVICE_MAX_WORK_ITEM_SIZES, UINT64_MAX),
      SIZE_OF("clGetDeviceInfo", CL_DEVICE_NAME, SIZE_MAX),
      SIZE_OF("clGetDeviceInfo", CL_DEVICE_NAME, 0),
      SIZE_OF("clGetDeviceInfo", CL_DEVICE_EXTENSIONS, SIZE_MAX / 4),
      {.call = "clGetPlatformInfo", .what = CL_PLATFORM_NAME, .value = LETTERS},
      {.call = "clGetPlatformIDs", .value = UINT64_MAX},
      {.call = "clGetDeviceIDs", .value = UINT64_MAX},
      {.call = "clGetKernelWorkGroupInfo", .what = CL_KERNEL_WORK_GROUP_SIZE, .value = 0},
      {.call = "clGetKernelWorkGroupInfo", .what = CL_KERNEL_WORK_GROUP_SIZE, .value = UINT64_MAX},
      {.call = "clGetProgramInfo", .what = CL_PROGRAM_BINARY_SIZES, .value = UINT64_MAX},
      SIZE_OF("clGetProgramBuildInfo", CL_PROGRAM_BUILD_LOG, SIZE_MAX),
      SIZE_OF("clGetKernelArgInfo", CL_KERNEL_ARG_NAME, SIZE_MAX),
  };
  setenv("DLGPU_CACHE_DIR", install(fake_path("cuda"), "no-folder"), 1); /* so that each builds */
  check_each(check_harmless, LIES, COUNT(LIES));
}

static void check_build_fails(const void *lie) {
  dlgpu_program *program;
  start_lying(lie);
  assert_ok(dlgpu_context_create(backend, &context));
  dlgpu_source source = {.name = "known.cl", .text = KNOWN_KERNELS_OPENCL};
  assert_status(dlgpu_program_build(context, &source, &program), DLGPU_ERR_DRIVER, "absurd");
}

TEST(an_absurd_size_fails_the_build) {
  static const fake_lie LIES[] = {
      SIZE_OF("clGetProgramInfo", CL_PROGRAM_KERNEL_NAMES, SIZE_MAX),
      {.call = "clGetKernelInfo", .what = CL_KERNEL_NUM_ARGS, .value = UINT64_MAX},
  };
  check_each(check_build_fails, LIES, COUNT(LIES));
}

static void check_no_compiler(const void *lie) {
  start_lying(lie);
  assert_true(dlgpu_available("cuda"));
  assert_false(dlgpu_available("cuda:compiler"));
  assert_error_says("absurd");
}

TEST(an_nvrtc_that_talks_nonsense_is_no_compiler) {
  static const fake_lie LIES[] = {
      {.call = "nvrtcVersion", .value = 0},
      {.call = "nvrtcVersion", .value = INT32_MAX},
      {.call = "nvrtcGetNumSupportedArchs", .value = 0},
      {.call = "nvrtcGetNumSupportedArchs", .value = INT32_MAX},
      {.call = "nvrtcGetProgramLogSize", .value = UINT64_MAX},
  };
  check_each(check_no_compiler, LIES, COUNT(LIES));
}

TEST(a_negative_count_is_no_device) {
  fake_cuda.lie = (fake_lie){.call = "cuDeviceGetCount", .value = UINT64_MAX};
  assert_false(dlgpu_available("cuda"));
  assert_error_says("no NVIDIA GPU");
}

TEST(of_a_huge_count_the_real_devices_remain) {
  fake_cuda.lie = (fake_lie){.call = "cuDeviceGetCount", .value = INT32_MAX};
  assert_int_equal(dlgpu_device_count("cuda"), 1);
  assert_violation("there is no device 1");
}

TEST(cards_whose_uuid_is_all_zeros_are_not_taken_for_one) {
  fake_cuda.devices[0].card = 0;
  fake_cuda.devices[1] = fake_cuda.devices[0];
  fake_cuda.device_count = 2;
  assert_int_equal(dlgpu_device_count("gpu"), 3);
}
