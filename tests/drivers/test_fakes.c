/* The fakes themselves, without dlgpu: each mistake that they promise to catch is made once. */
#include "foreign.h"

static CUstream streams[2];
static CUdeviceptr word;

static void start_cuda(void) {
  CUcontext primary;
  assert_success(CUDA(cuInit)(0));
  assert_success(CUDA(cuDevicePrimaryCtxRetain)(&primary, 0));
  assert_success(CUDA(cuCtxPushCurrent_v2)(primary));
  for (size_t i = 0; i < COUNT(streams); i++)
    assert_success(CUDA(cuStreamCreateWithPriority)(&streams[i], CU_STREAM_NON_BLOCKING, 0));
  assert_success(CUDA(cuMemAlloc_v2)(&word, sizeof(uint32_t)));
}

static void stop_cuda(void) {
  for (size_t i = 0; i < COUNT(streams); i++) {
    assert_success(CUDA(cuStreamSynchronize)(streams[i]));
    assert_success(CUDA(cuStreamDestroy_v2)(streams[i]));
  }
  if (word) assert_success(CUDA(cuMemFree_v2)(word));
  assert_success(CUDA(cuDevicePrimaryCtxRelease_v2)(0));
}

static uint32_t read_on(CUstream reader) {
  uint32_t value = 0;
  assert_success(CUDA(cuMemcpyDtoHAsync_v2)(&value, word, sizeof value, reader));
  assert_int_equal(value, 0);
  assert_success(CUDA(cuStreamSynchronize)(reader));
  return value;
}

TEST(a_missing_dependency_gives_wrong_data_and_a_violation) {
  start_cuda();
  assert_success(CUDA(cuMemsetD32Async)(word, 7, 1, streams[0]));
  assert_int_not_equal(read_on(streams[1]), 7);
  assert_violation("overtook");
  stop_cuda();
}

TEST(a_wait_runs_what_it_needs_and_no_more) {
  start_cuda();
  CUevent filled;
  assert_success(CUDA(cuEventCreate)(&filled, 0));
  assert_success(CUDA(cuMemsetD32Async)(word, 7, 1, streams[0]));
  assert_success(CUDA(cuEventRecord)(filled, streams[0]));
  assert_success(CUDA(cuStreamWaitEvent)(streams[1], filled, 0));
  assert_success(CUDA(cuEventRecord)(filled, streams[0]));
  assert_int_equal(read_on(streams[1]), 7);
  assert_int_equal(CUDA(cuEventQuery)(filled), CUDA_ERROR_NOT_READY);
  assert_success(CUDA(cuEventDestroy_v2)(filled));
  stop_cuda();
}

TEST(an_early_free_and_a_range_past_the_end_are_violations) {
  start_cuda();
  assert_int_equal(CUDA(cuMemsetD32Async)(word, 7, 2, streams[0]), CUDA_ERROR_INVALID_VALUE);
  assert_violation("pass the end");
  assert_success(CUDA(cuMemsetD32Async)(word, 7, 1, streams[0]));
  assert_success(CUDA(cuMemFree_v2)(word));
  assert_violation("still uses");
  word = 0;
  stop_cuda();
}

TEST(a_handle_needs_its_own_context_current) {
  fake_cuda.device_count = 2;
  start_cuda();
  CUcontext first, second;
  assert_success(CUDA(cuCtxPopCurrent_v2)(&first));
  assert_int_not_equal(CUDA(cuStreamQuery)(streams[0]), 0);
  assert_violation("no context is current");
  assert_success(CUDA(cuDevicePrimaryCtxRetain)(&second, 1));
  assert_success(CUDA(cuCtxPushCurrent_v2)(second));
  assert_int_not_equal(CUDA(cuStreamQuery)(streams[0]), 0);
  assert_violation("another context");
  assert_success(CUDA(cuDevicePrimaryCtxRelease_v2)(1));
  assert_success(CUDA(cuCtxPushCurrent_v2)(first));
  stop_cuda();
}

TEST(calls_fail_once_or_from_then_on) {
  int version;
  fake_fail(&fake_cuda, (fake_fault){.skip = 1, .code = 999});
  assert_success(CUDA(cuInit)(0));
  assert_int_equal(CUDA(cuDriverGetVersion)(&version), 999);
  assert_success(CUDA(cuDriverGetVersion)(&version));
  fake_fail(&fake_cuda, (fake_fault){.call = "cuInit", .code = 4, .lasting = true});
  assert_int_equal(CUDA(cuInit)(0), 4);
  assert_success(CUDA(cuDriverGetVersion)(&version));
  assert_int_equal(CUDA(cuInit)(0), 4);
  assert_int_equal(fake_faults_met(&fake_cuda), 2);
  assert_int_equal(fake_calls(&fake_cuda, "cuInit"), 3);
}

TEST(opencl_runs_nothing_that_was_not_flushed) {
  cl_platform_id platform;
  cl_device_id device;
  assert_success(OPENCL(clGetPlatformIDs)(1, &platform, NULL));
  assert_success(OPENCL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context owner = OPENCL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue first = OPENCL(clCreateCommandQueue)(owner, device, 0, NULL);
  cl_command_queue second = OPENCL(clCreateCommandQueue)(owner, device, 0, NULL);
  cl_event marker;
  assert_success(OPENCL(clEnqueueMarkerWithWaitList)(first, 0, NULL, &marker));
  for (int poll = 0; poll < 20; poll++) {
    cl_int progress;
    assert_success(OPENCL(clGetEventInfo)(marker, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                          sizeof progress, &progress, NULL));
    assert_int_equal(progress, CL_QUEUED);
  }
  assert_success(OPENCL(clEnqueueBarrierWithWaitList)(second, 1, &marker, NULL));
  assert_success(OPENCL(clFinish)(second));
  assert_violation("not flushed");

  assert_int_equal(fake_live(&fake_opencl, FAKE_EVENT), 1);
  assert_success(OPENCL(clReleaseEvent)(marker));
  assert_int_equal(OPENCL(clReleaseEvent)(marker), CL_INVALID_EVENT);
  assert_violation("released");
  assert_success(OPENCL(clReleaseCommandQueue)(first));
  assert_success(OPENCL(clReleaseCommandQueue)(second));
  assert_success(OPENCL(clReleaseContext)(owner));
}
