/* Memory by its addresses. A pointer is an address inside a known allocation, and so stands for a
 * slice. Where a driver gives no addresses, a range is reserved that nothing maps. */
#include "runtime.h"

#include <sys/mman.h>

typedef enum { DEVICE, MANAGED, VARIABLE, PINNED, MAPPED, REGISTERED } allocation_kind;

typedef struct allocation {
  dlgcc_range range;
  allocation_kind kind;
  bool is_reserved;
  dlgcc_device *device;
  dlgpu_mem mem, for_kernels;
  struct allocation *next, **link; /* all of them, for a reset */
} allocation;

enum { PITCH_ALIGNMENT = 512 };

static void *by_address;
static allocation *all;

/* ---- The table ---- */

static bool is_same(dlgpu_mem a, dlgpu_mem b) {
  return a.id == b.id;
}

static dlgpu_status release(allocation *a) {
  dlgpu_status status = a->kind == VARIABLE ? DLGPU_OK : dlgpu_free(a->mem);
  if (!is_same(a->for_kernels, a->mem)) (void)dlgpu_free(a->for_kernels);
  if (a->is_reserved) munmap((void *)a->range.start, a->range.size + 1);
  free(a);
  return status;
}

/* One byte more is reserved, so that a pointer to the end is not the start of another. */
static cudaError_t enter(allocation wanted, void **pointer) {
  allocation *a = dlgcc_new(sizeof *a);
  *a = wanted;
  if (!a->range.start) {
    void *range = mmap(NULL, a->range.size + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if ((a->is_reserved = range != MAP_FAILED)) a->range.start = (uintptr_t)range;
  }
  dlgcc_lock();
  bool is_entered = a->range.start && dlgcc_range_add(&by_address, &a->range);
  if (is_entered) {
    if ((a->next = all)) all->link = &a->next;
    a->link = &all;
    all = a;
    *pointer = (void *)a->range.start;
  }
  dlgcc_unlock();
  if (is_entered) return cudaSuccess;
  (void)release(a);
  return dlgcc_fail(wanted.kind == REGISTERED ? cudaErrorHostMemoryAlreadyRegistered
                                              : cudaErrorMemoryAllocation);
}

static void take_out(allocation *a) {
  dlgcc_range_remove(&by_address, &a->range);
  if ((*a->link = a->next)) a->next->link = a->link;
}

static cudaError_t free_one_of(void *pointer, allocation_kind first, allocation_kind last) {
  dlgcc_lock();
  allocation *a = dlgcc_range_at(&by_address, (uintptr_t)pointer);
  if (a && (a->range.start != (uintptr_t)pointer || a->kind < first || a->kind > last)) a = NULL;
  if (a) take_out(a);
  dlgcc_unlock();
  if (a) return dlgcc_check(release(a));
  return dlgcc_fail(first == REGISTERED ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue);
}

void dlgcc_free_all(const dlgcc_device *device) {
  for (allocation *a = all, *next; a; a = next) {
    next = a->next;
    if (a->device != device) continue;
    take_out(a);
    (void)release(a);
  }
}

static dlgpu_mem from_offset(dlgpu_mem mem, size_t offset) {
  return mem.id ? dlgpu_slice(mem, offset, mem.size - offset) : mem;
}

dlgcc_place dlgcc_place_of(const void *pointer) {
  static const enum cudaMemoryType TYPES[] = {
      [DEVICE] = cudaMemoryTypeDevice,   [MANAGED] = cudaMemoryTypeManaged,
      [VARIABLE] = cudaMemoryTypeDevice, [PINNED] = cudaMemoryTypeHost,
      [MAPPED] = cudaMemoryTypeManaged,  [REGISTERED] = cudaMemoryTypeHost};
  dlgcc_place place = {.type = cudaMemoryTypeUnregistered};
  uintptr_t address = (uintptr_t)pointer;
  dlgcc_lock();
  const allocation *a = dlgcc_range_at(&by_address, address);
  if (a)
    place = (dlgcc_place){TYPES[a->kind],
                          a->device,
                          from_offset(a->mem, address - a->range.start),
                          from_offset(a->for_kernels, address - a->range.start),
                          a->range.start + a->range.size - address,
                          a->kind == MAPPED};
  dlgcc_unlock();
  return place;
}

/* ---- The device's memory ---- */

static cudaError_t enter_on_device(dlgcc_device *device, allocation_kind kind, dlgpu_mem mem,
                                   void **pointer) {
  uint64_t address;
  dlgpu_status status = dlgpu_mem_address(mem, &address);
  if (status != DLGPU_OK && status != DLGPU_ERR_UNSUPPORTED) {
    cudaError_t error = dlgcc_check(status);
    if (kind != VARIABLE) (void)dlgpu_free(mem);
    return error;
  }
  if (!address) address = (uintptr_t)dlgpu_mem_host(mem);
  return enter(
      (allocation){{address, mem.size}, kind, .device = device, .mem = mem, .for_kernels = mem},
      pointer);
}

cudaError_t dlgcc_adopt(dlgcc_device *device, dlgpu_mem mem, void **pointer) {
  return enter_on_device(device, VARIABLE, mem, pointer);
}

/* Without it, pinned memory on OpenCL is out of a kernel's reach. */
static cudaError_t enter_on_host(allocation a, void **pointer) {
  dlgpu_backend backend = a.device->info->backend;
  if (backend == DLGPU_BACKEND_HOST || (backend == DLGPU_BACKEND_CUDA && a.kind == PINNED))
    (void)dlgpu_mem_wrap(a.device->context, a.range.start, 0, a.range.size, NULL, NULL,
                         &a.for_kernels);
  return enter(a, pointer);
}

/* On the stream's device, and with NULL on the current one. */
static cudaError_t allocate(void **pointer, size_t size, allocation_kind kind,
                            cudaStream_t stream) {
  dlgpu_mem mem;
  TRY(dlgcc_require(pointer));
  *pointer = NULL;
  TRY(dlgcc_stream_of(stream, &stream));
  dlgcc_device *device = stream->device;
  if (!size) return cudaSuccess;
  if (kind == MAPPED && device->info->backend != DLGPU_BACKEND_OPENCL) kind = PINNED;
  dlgpu_status status = kind == DEVICE   ? dlgpu_malloc(device->context, size, &mem)
                        : kind == PINNED ? dlgpu_malloc_pinned(device->context, size, &mem, NULL)
                                         : dlgpu_malloc_managed(device->context, size, &mem, NULL);
  TRY(dlgcc_check(status == DLGPU_ERR_LIMIT ? DLGPU_ERR_OUT_OF_MEMORY : status));
  if (kind != PINNED) return enter_on_device(device, kind, mem, pointer);
  dlgcc_range range = {(uintptr_t)dlgpu_mem_host(mem), size};
  return enter_on_host((allocation){range, kind, .device = device, .mem = mem}, pointer);
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
  return allocate(pointer, size, DEVICE, NULL);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
  TRY(dlgcc_require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost));
  return allocate(pointer, size, MANAGED, NULL);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  size_t size;
  TRY(dlgcc_require(pitch));
  *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  if (*pitch < width || __builtin_mul_overflow(*pitch, height, &size)) size = SIZE_MAX;
  return cudaMalloc(pointer, size);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent) {
  size_t rows;
  TRY(dlgcc_require(pointer && !__builtin_mul_overflow(extent.height, extent.depth, &rows)));
  *pointer = make_cudaPitchedPtr(NULL, 0, extent.width, extent.height);
  return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

static cudaError_t check_not_captured(cudaStream_t stream) {
  TRY(dlgcc_stream_of(stream, &stream));
  if (stream->capture) dlgcc_tell("capturing an allocation is not supported");
  return dlgcc_forbid_capture(stream);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
  TRY(check_not_captured(stream));
  return allocate(pointer, size, DEVICE, stream);
}

/* Programs count on it to wait for the device. */
cudaError_t cudaFree(void *pointer) {
  dlgcc_device *device;
  if (!pointer) return dlgcc_current_device(&device);
  cudaError_t waited = cudaDeviceSynchronize(), freed = free_one_of(pointer, DEVICE, MANAGED);
  return waited ? dlgcc_fail(waited) : freed;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
  TRY(check_not_captured(stream));
  return cudaFree(pointer);
}

/* ---- The host's memory ---- */

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  TRY(dlgcc_require(flags < 2 * cudaHostAllocWriteCombined));
  return allocate(pointer, size, flags & cudaHostAllocMapped ? MAPPED : PINNED, NULL);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
  return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *pointer) {
  if (!pointer) return cudaSuccess;
  cudaError_t waited = cudaDeviceSynchronize(), freed = free_one_of(pointer, PINNED, MAPPED);
  return waited ? dlgcc_fail(waited) : freed;
}

/* The memory stays pageable. Copies of it are right, but wait. */
cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  dlgcc_device *device;
  (void)flags;
  TRY(dlgcc_require(pointer && size));
  TRY(dlgcc_current_device(&device));
  return enter_on_host((allocation){{(uintptr_t)pointer, size}, REGISTERED, .device = device},
                       &pointer);
}

cudaError_t cudaHostUnregister(void *pointer) {
  return free_one_of(pointer, REGISTERED, REGISTERED);
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
  dlgcc_place place = dlgcc_place_of(on_host);
  TRY(dlgcc_require(on_device && !flags && place.device && place.type != cudaMemoryTypeDevice));
  *on_device = on_host;
  return place.for_kernels.id
             ? cudaSuccess
             : dlgcc_refuse("on this device, mapping memory that cudaHostAllocMapped did not give");
}

/* ---- Questions and hints ---- */

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                     const void *pointer) {
  TRY(dlgcc_require(attributes));
  if (dlgcc_managed_room(pointer)) {
    *attributes = (struct cudaPointerAttributes){.type = cudaMemoryTypeManaged,
                                                 .devicePointer = (void *)pointer,
                                                 .hostPointer = (void *)pointer};
    return cudaGetDevice(&attributes->device);
  }
  dlgcc_place place = dlgcc_place_of(pointer);
  *attributes = (struct cudaPointerAttributes){
      .type = place.is_mapped ? cudaMemoryTypeHost : place.type,
      .device = place.device ? place.device->number : -2,
      .devicePointer = place.for_kernels.id ? (void *)pointer : NULL,
      .hostPointer = place.type == cudaMemoryTypeDevice ? NULL : (void *)pointer};
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total) {
  dlgcc_device *device;
  uint64_t bytes;
  TRY(dlgcc_current_device(&device));
  TRY(dlgcc_check(dlgpu_memory_query(device->context, DLGPU_MEMORY_DEVICE_FREE, &bytes)));
  if (unused) *unused = bytes;
  if (total) *total = device->info->total_memory;
  return cudaSuccess;
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          int device) {
  (void)advice, (void)device;
  return dlgcc_require(pointer && size);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags) {
  (void)stream, (void)size, (void)flags;
  return dlgcc_require(dlgcc_place_of(pointer).type == cudaMemoryTypeManaged ||
                       dlgcc_managed_room(pointer));
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device,
                                 cudaStream_t stream) {
  (void)device, (void)stream;
  return dlgcc_require(pointer && size);
}
