/* Questions about a kernel, and hints for it. */
#include "runtime.h"

typedef struct {
  dlgcc_device *device;
  dlgpu_kernel *kernel;
  const dlgpu_kernel_info *info;
} function;

static cudaError_t find(const void *stub, function *out) {
  dlgpu_cc_kernel *known;
  TRY(dlgcc_kernel_of_stub(stub, &known));
  TRY(dlgcc_current_device(&out->device));
  TRY(dlgcc_open_kernel(known, out->device, &out->kernel));
  out->info = dlgpu_kernel_describe(out->kernel);
  return cudaSuccess;
}

static size_t room_for_shared(const function *f) {
  return f->device->info->max_shared_bytes - f->info->shared_bytes;
}

static int most_threads_of(const function *f) {
  return f->info->max_block_threads < 1024 ? (int)f->info->max_block_threads : 1024;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
  function f;
  int major, minor;
  TRY(dlgcc_require(attributes));
  TRY(find(kernel, &f));
  TRY(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, f.device->number));
  TRY(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, f.device->number));
  *attributes = (struct cudaFuncAttributes){.sharedSizeBytes = f.info->shared_bytes,
                                            .localSizeBytes = f.info->private_bytes,
                                            .maxThreadsPerBlock = most_threads_of(&f),
                                            .numRegs = (int)f.info->registers,
                                            .ptxVersion = 10 * major + minor,
                                            .binaryVersion = 10 * major + minor,
                                            .maxDynamicSharedSizeBytes = (int)room_for_shared(&f)};
  return cudaSuccess;
}

/* A launch gets as much shared memory as it asks for, with no leave needed. */
cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value) {
  function f;
  TRY(find(kernel, &f));
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
    return dlgcc_require(value >= 0 && (size_t)value <= room_for_shared(&f));
  return dlgcc_require(attribute == cudaFuncAttributePreferredSharedMemoryCarveout &&
                       value >= cudaSharedmemCarveoutDefault &&
                       value <= cudaSharedmemCarveoutMaxShared);
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache preference) {
  dlgpu_cc_kernel *known;
  TRY(dlgcc_kernel_of_stub(kernel, &known));
  return cudaDeviceSetCacheConfig(preference);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig preference) {
  dlgpu_cc_kernel *known;
  TRY(dlgcc_kernel_of_stub(kernel, &known));
  return cudaDeviceSetSharedMemConfig(preference);
}

static cudaError_t ask_driver(const function *f, int block_size, size_t shared_bytes, int *blocks) {
  typedef int occupancy(int *, void *, int, size_t);
  dlgpu_function ask;
  TRY(dlgcc_enter_driver(f->device, "cuOccupancyMaxActiveBlocksPerMultiprocessor", &ask));
  int code = ((occupancy *)ask)(blocks, dlgpu_kernel_native(f->kernel), block_size, shared_bytes);
  return dlgcc_leave_driver(f->device, code);
}

/* Programs let that many blocks wait for each other, and no other device promises more than one. */
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int block_size, size_t shared_bytes) {
  function f;
  TRY(dlgcc_require(blocks && block_size > 0));
  TRY(find(kernel, &f));
  int fits = block_size <= most_threads_of(&f) && shared_bytes <= room_for_shared(&f);
  *blocks = 0;
  if (fits && f.device->info->backend == DLGPU_BACKEND_CUDA)
    TRY(ask_driver(&f, block_size, shared_bytes, blocks));
  if (!*blocks) *blocks = fits; /* the driver counts only the shared memory asked for so far */
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const void *kernel,
                                               size_t shared_bytes, int most_threads) {
  function f;
  dlgpu_dims dims = dlgpu_cover(1 << 30, 1, 1);
  TRY(dlgcc_require(grid_size && block_size && most_threads >= 0));
  TRY(find(kernel, &f));
  dims.shared_bytes = shared_bytes;
  dims.max_block = (size_t)(most_threads && most_threads < 1024 ? most_threads : 1024);
  TRY(dlgcc_check(dlgpu_kernel_fit(f.kernel, &dims)));
  *block_size = (int)dims.block[0];
  TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(grid_size, kernel, *block_size, shared_bytes));
  *grid_size *= (int)f.device->info->compute_units;
  return cudaSuccess;
}
