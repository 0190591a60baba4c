/* A device's limits and hints. Only NVIDIA's driver heeds the limits; elsewhere they are just
 * remembered. */
#include "runtime.h"

static cudaError_t device_with(enum cudaLimit limit, dlgcc_device **out) {
  if (limit > cudaLimitMallocHeapSize) return dlgcc_fail(cudaErrorUnsupportedLimit);
  return dlgcc_current_device(out);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
  dlgcc_device *device;
  dlgpu_function set;
  TRY(device_with(limit, &device));
  device->limits[limit] = value;
  if (device->info->backend != DLGPU_BACKEND_CUDA) return cudaSuccess;
  TRY(dlgcc_enter_driver(device, "cuCtxSetLimit", &set));
  return dlgcc_leave_driver(device, ((int (*)(int, size_t))set)((int)limit, value));
}

/* The driver may have rounded what was set. */
cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
  dlgcc_device *device;
  dlgpu_function get;
  TRY(dlgcc_require(value));
  TRY(device_with(limit, &device));
  *value = device->limits[limit];
  if (device->info->backend != DLGPU_BACKEND_CUDA) return cudaSuccess;
  TRY(dlgcc_enter_driver(device, "cuCtxGetLimit", &get));
  return dlgcc_leave_driver(device, ((int (*)(size_t *, int))get)(value, (int)limit));
}

/* ---- Hints, which no device need heed ---- */

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
  return dlgcc_require(preference <= cudaFuncCachePreferEqual);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig preference) {
  return dlgcc_require(preference <= cudaSharedMemBankSizeEightByte);
}

/* A pool is its device, and serves only to be told how much freed memory to keep. */
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
  dlgcc_device *asked;
  TRY(dlgcc_require(pool));
  TRY(dlgcc_device_at(device, &asked));
  *pool = (cudaMemPool_t)asked;
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void *value) {
  return dlgcc_require(pool && attribute == cudaMemPoolAttrReleaseThreshold && value);
}
