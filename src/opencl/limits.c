/* How large a kernel's blocks may be. */
#include "opencl/driver.h"

enum { USUAL_BLOCK = 256, ALWAYS_FITS_STACK = 256 << 10, SMALLEST_USUAL_STACK = 1 << 20 };

static void CL_CALLBACK measure_stack(void *argument) {
  dlg_opencl_context *state;
  memcpy(&state, argument, sizeof state);
  atomic_store(&state->stack_bytes, dlg_thread_stack_bytes());
}

/* We ask for large stacks as the driver starts, but the program may have started it before us. */
static dlgpu_status find_stack(const dlg_driver_context *context, size_t *bytes) {
  dlg_opencl_context *state = context->state;
  if ((*bytes = atomic_load(&state->stack_bytes))) return DLGPU_OK;
  cl_int code = dlg_cl.clEnqueueNativeKernel(state->service, measure_stack, &state, sizeof state, 0,
                                             NULL, NULL, 0, NULL, NULL);
  *bytes = SMALLEST_USUAL_STACK;
  if (code == CL_INVALID_OPERATION) return DLGPU_OK; /* it runs no functions of ours */
  DLG_TRY(dlg_opencl_check("clEnqueueNativeKernel", code));
  code = dlg_opencl_finish(context, state->service);
  if (code != CL_SUCCESS) dlg_opencl_finish(context, state->service);
  *bytes = atomic_load(&state->stack_bytes);
  return dlg_opencl_check("clFinish", code);
}

/* One of the driver's threads runs a whole block, with all its private memory on the stack. */
static dlgpu_status fit_stack(const dlg_driver_context *context, size_t private_bytes,
                              size_t *threads) {
  if (!context->device->quirks.blocks_must_fit_stack ||
      private_bytes <= ALWAYS_FITS_STACK / *threads)
    return DLGPU_OK;
  size_t stack;
  DLG_TRY(find_stack(context, &stack));
  size_t usable = stack - stack / 16;
  while (*threads && private_bytes > usable / *threads)
    *threads /= 2;
  if (*threads) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_LIMIT,
                  "each thread needs %zu bytes of private memory, and the driver's stack has %zu",
                  private_bytes, stack);
}

dlgpu_status dlg_opencl_read_limits(const dlg_driver_context *context, dlg_driver_kernel *kernel) {
  const dlg_device *device = context->device;
  cl_kernel handle = kernel->handle;
  cl_ulong shared = 0, private_bytes = 0;
  size_t threads = 0;
  DLG_TRY(CL(clGetKernelWorkGroupInfo, handle, device->handle, CL_KERNEL_WORK_GROUP_SIZE,
             sizeof threads, &threads, NULL));
  DLG_TRY(CL(clGetKernelWorkGroupInfo, handle, device->handle, CL_KERNEL_LOCAL_MEM_SIZE,
             sizeof shared, &shared, NULL));
  dlg_cl.clGetKernelWorkGroupInfo(handle, device->handle, CL_KERNEL_PRIVATE_MEM_SIZE,
                                  sizeof private_bytes, &private_bytes, NULL);
  threads = dlg_max(1, dlg_min(threads, device->info.max_block_threads));
  /* The figure of such a driver is a constant, so only the core's counts. */
  DLG_TRY(fit_stack(context, kernel->private_bytes, &threads));
  kernel->shared_bytes = (size_t)shared;
  kernel->private_bytes = dlg_max(kernel->private_bytes, (size_t)private_bytes);
  kernel->best_block_threads = dlg_min(threads, USUAL_BLOCK);
  kernel->max_block_threads =
      device->quirks.ignores_kernel_limit ? device->info.max_block_threads : threads;
  return DLGPU_OK;
}
