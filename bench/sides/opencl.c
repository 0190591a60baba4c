/* The OpenCL driver, called as plain code calls it. */
#include "sides/side.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { MAX_LISTED = 64 };

static struct {
#define REQUIRED(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#include "opencl/symbols.h"
#undef REQUIRED
} cl;

static void load(void) {
  if (cl.clGetPlatformIDs) return;
#define REQUIRED(name) find_native(DLGPU_LIB_OPENCL, #name, &cl.name);
#include "opencl/symbols.h"
}

static void check(cl_int result) {
  if (result != CL_SUCCESS) must(dlgpu_native_check(DLGPU_LIB_OPENCL, result));
}

/* A cl_kernel holds its arguments, so this side has its own, made from dlgpu's program. */
static void open_side(struct side *side, dlgpu_program *program) {
  load();
  cl_int result;
  side->queue = dlgpu_stream_native(side->stream);
  side->kernel = cl.clCreateKernel(dlgpu_program_native(program), KERNEL_NAME, &result);
  check(result);
}

static void close_side(struct side *side) {
  check(cl.clReleaseKernel(side->kernel));
}

static void allocate(struct side *side, size_t size, union buffer *out) {
  cl_int result;
  out->handle = cl.clCreateBuffer(dlgpu_context_native(side->context), CL_MEM_READ_WRITE, size,
                                  NULL, &result);
  check(result);
}

static void release(struct side *side, const union buffer *buffer) {
  (void)side;
  check(cl.clReleaseMemObject(buffer->handle));
}

static void wait_for(struct side *side) {
  check(cl.clFinish(side->queue));
}

/* In OpenCL 1.2 a blocking write may return before the data has arrived. */
static void upload(struct side *side, const union buffer *to, const void *from, size_t size) {
  check(cl.clEnqueueWriteBuffer(side->queue, to->handle, CL_TRUE, 0, size, from, 0, NULL, NULL));
  wait_for(side);
}

static void download(struct side *side, void *to, const union buffer *from, size_t size) {
  check(cl.clEnqueueReadBuffer(side->queue, from->handle, CL_TRUE, 0, size, to, 0, NULL, NULL));
}

static void launch(struct side *side, struct call *call) {
  size_t threads = call->length, block = BLOCK;
  check(cl.clSetKernelArg(side->kernel, 0, sizeof call->length, &call->length));
  check(cl.clSetKernelArg(side->kernel, 1, sizeof call->step, &call->step));
  check(cl.clSetKernelArg(side->kernel, 2, sizeof(cl_mem), &call->values.handle));
  check(cl.clSetKernelArg(side->kernel, 3, sizeof(cl_mem), &call->scratch.handle));
  check(cl.clEnqueueNDRangeKernel(side->queue, side->kernel, 1, NULL, &threads, &block, 0, NULL,
                                  NULL));
}

const struct api RAW_OPENCL = {.name = "raw OpenCL", REQUIRED_CALLS};

static int position_on(cl_platform_id platform, cl_device_id device) {
  cl_device_id devices[MAX_LISTED];
  cl_uint count = 0;
  cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &count);
  for (int i = 0; i < (int)count && i < MAX_LISTED; i++)
    if (devices[i] == device) return i;
  return -1;
}

void raw_opencl_position(const dlgpu_device *device, int *platform, int *index) {
  load();
  cl_platform_id platforms[MAX_LISTED];
  cl_uint count;
  check(cl.clGetPlatformIDs(MAX_LISTED, platforms, &count));
  for (*platform = 0; *platform < (int)count && *platform < MAX_LISTED; ++*platform) {
    *index = position_on(platforms[*platform], dlgpu_device_native(device));
    if (*index >= 0) return;
  }
  fail("no OpenCL platform lists %s", device->name);
}
