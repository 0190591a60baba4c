/* Kernels and their launches. */
#include "cuda/driver.h"

static dlgpu_status read_attribute(CUfunction function, CUfunction_attribute attribute,
                                   size_t *out) {
  int value = 0;
  DLG_TRY(CU(cuFuncGetAttribute, &value, attribute, function));
  *out = (size_t)value;
  return DLGPU_OK;
}

static dlgpu_status open_kernel(const dlgpu_device *device, CUmodule module, const char *entry,
                                dlg_driver_kernel *kernel) {
  CUfunction function = NULL;
  DLG_TRY(CU(cuModuleGetFunction, &function, module, entry));
  kernel->handle = function;
  DLG_TRY(read_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                         &kernel->max_block_threads));
  DLG_TRY(read_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &kernel->shared_bytes));
  DLG_TRY(read_attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &kernel->private_bytes));
  DLG_TRY(read_attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, &kernel->registers));

  /* This only lifts a limit, so doing it once here keeps it out of every launch. */
  if (device->max_shared_bytes > device->default_shared_bytes)
    DLG_TRY(CU(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
               (int)(device->max_shared_bytes - kernel->shared_bytes)));

  /* Larger blocks reach no higher occupancy, and spread small grids over fewer multiprocessors. */
  enum { LARGEST_USEFUL_BLOCK = 256 };
  int grid = 0, block = 0;
  DLG_TRY(
      CU(cuOccupancyMaxPotentialBlockSize, &grid, &block, function, NULL, 0, LARGEST_USEFUL_BLOCK));
  kernel->max_block_threads = dlg_max(kernel->max_block_threads, 1);
  kernel->best_block_threads = dlg_min((size_t)block, LARGEST_USEFUL_BLOCK);
  return DLGPU_OK;
}

dlgpu_status dlg_cuda_kernel_open(const dlg_driver_context *context, void *module,
                                  const char *entry, size_t arg_count, dlg_driver_kernel *kernel) {
  (void)arg_count;
  return IN_CONTEXT(context, open_kernel(&context->device->info, module, entry, kernel));
}

static dlgpu_status read_param_size(CUfunction function, size_t index, size_t *size) {
  size_t offset = 0;
  CUresult result = dlg_cu.cuFuncGetParamInfo(function, index, &offset, size);
  if (result != CUDA_ERROR_INVALID_VALUE)
    return dlg_vendor_check(DLGPU_LIB_CUDA, "cuFuncGetParamInfo", (int)result);
  *size = 0;
  return DLGPU_OK;
}

dlgpu_status dlg_cuda_kernel_param_size(const dlg_driver_context *context,
                                        const dlg_driver_kernel *kernel, size_t index,
                                        size_t *size) {
  if (!dlg_cu.cuFuncGetParamInfo)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                    "drivers before CUDA 12.4 do not tell a kernel's parameters");
  return IN_CONTEXT(context, read_param_size(kernel->handle, index, size));
}

static inline CUresult launch_kernel(CUstream stream, const dlg_launch *launch) {
  const size_t *grid = launch->groups, *block = launch->block;
  return dlg_cu.cuLaunchKernel(launch->kernel->handle, (unsigned)grid[0], (unsigned)grid[1],
                               (unsigned)grid[2], (unsigned)block[0], (unsigned)block[1],
                               (unsigned)block[2], (unsigned)launch->shared_bytes, stream,
                               launch->values, NULL);
}

static DLG_NOINLINE dlgpu_status launch_in_context(const dlg_driver_stream *stream,
                                                   const dlg_launch *launch) {
  return IN_CONTEXT(stream->context, dlg_vendor_check(DLGPU_LIB_CUDA, "cuLaunchKernel",
                                                      (int)launch_kernel(stream->handle, launch)));
}

/* Pushing the context would be half of what we add to a launch. With none current, recent drivers
 * take it from the stream; the others refuse, and are asked again. */
dlgpu_status dlg_cuda_launch(const dlg_driver_stream *stream, const dlg_launch *launch) {
  CUcontext current = NULL;
  if (dlg_cu.cuCtxGetCurrent(&current) != CUDA_SUCCESS ||
      (current != stream->context->handle && (current || stream->is_foreign)))
    return launch_in_context(stream, launch);
  CUresult result = launch_kernel(stream->handle, launch);
  if (!current && (result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_INVALID_HANDLE))
    return launch_in_context(stream, launch);
  return dlg_vendor_check(DLGPU_LIB_CUDA, "cuLaunchKernel", (int)result);
}
