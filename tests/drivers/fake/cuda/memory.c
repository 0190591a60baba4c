/* Allocations, copies and fills. */
#include "fake/cuda/driver.h"

#include <search.h>

/* Past any address of the host's. Addresses are not reused, so that a stale one is noticed. */
#define FIRST_DEVICE_ADDRESS 0xd000000000000000

static CUdeviceptr next_address = FIRST_DEVICE_ADDRESS;
static void *by_address;

static int compare_ranges(const void *left, const void *right) {
  const allocation *a = left, *b = right;
  if (a->address + a->buffer.size <= b->address) return -1;
  return b->address + b->buffer.size <= a->address;
}

static allocation *allocation_at(CUdeviceptr address) {
  allocation key = {.address = address, .buffer.size = 1};
  allocation **found = tfind(&key, &by_address, compare_ranges);
  return found ? *found : NULL;
}

fake_place place_at(CUdeviceptr address) {
  allocation *memory = allocation_at(address);
  if (!memory) return (fake_place){0};
  return (fake_place){&memory->buffer, memory->buffer.bytes + (address - memory->address), 0};
}

typedef enum memory_kind { ON_DEVICE, MANAGED, PINNED } memory_kind;

static allocation *allocate(size_t size, memory_kind kind) {
  enum { GAP = 512 };
  if (size > fake_device_memory(&fake_cuda, current_context()->device) && kind != PINNED)
    return NULL;
  allocation *memory = (allocation *)fake_buffer_create(current_context(), size, sizeof *memory);
  if (!memory) return NULL;
  memory->buffer.is_pinned = kind == PINNED;
  if (!fake_buffer_commit(&memory->buffer)) {
    fake_release(memory);
    return NULL;
  }
  memory->address = kind == ON_DEVICE ? next_address : (uintptr_t)memory->buffer.bytes;
  next_address += (size / GAP + 2) * GAP;
  if (!tsearch(memory, &by_address, compare_ranges)) abort();
  return memory;
}

allocation *allocate_on_device(size_t size) {
  return allocate(size, ON_DEVICE);
}

void free_allocation(allocation *memory) {
  if (memory->buffer.object.uses) fake_violation("queued work still uses the memory");
  tdelete(memory, &by_address, compare_ranges);
  fake_release(memory);
}

static CUresult allocate_for_caller(CUdeviceptr *pointer, size_t size, memory_kind kind) {
  if (!size) return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the size is 0");
  const allocation *memory = allocate(size, kind);
  if (!memory) return CUDA_ERROR_OUT_OF_MEMORY;
  *pointer = memory->address;
  return CUDA_SUCCESS;
}

static CUresult free_for_caller(CUdeviceptr pointer, bool is_pinned) {
  allocation *memory = allocation_at(pointer);
  if (!memory || memory->address != pointer || memory->is_variable ||
      memory->buffer.is_pinned != is_pinned)
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "%llx is not for this call to free", pointer);
  TRY(check_own(memory, FAKE_BUFFER));
  free_allocation(memory);
  return CUDA_SUCCESS;
}

CUresult fake_cuMemAlloc_v2(CUdeviceptr *pointer, size_t size) {
  ENTER_CONTEXT();
  return allocate_for_caller(pointer, size, ON_DEVICE);
}

CUresult fake_cuMemAllocManaged(CUdeviceptr *pointer, size_t size, unsigned flags) {
  ENTER_CONTEXT();
  if (flags != CU_MEM_ATTACH_GLOBAL) return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "bad flags");
  if (fake_cuda.devices[current_context()->device].lacks_concurrent_managed)
    fake_violation("on this device the host would fault on it while any kernel runs");
  return allocate_for_caller(pointer, size, MANAGED);
}

CUresult fake_cuMemFree_v2(CUdeviceptr pointer) {
  ENTER_RELEASE();
  TRY(free_for_caller(pointer, false));
  return released(fault);
}

CUresult fake_cuMemHostAlloc(void **host, size_t size, unsigned flags) {
  ENTER_CONTEXT();
  (void)flags;
  CUdeviceptr pointer;
  TRY(allocate_for_caller(&pointer, size, PINNED));
  *host = (void *)(uintptr_t)pointer;
  return CUDA_SUCCESS;
}

CUresult fake_cuMemHostGetDevicePointer_v2(CUdeviceptr *pointer, void *host, unsigned flags) {
  ENTER_CONTEXT();
  const allocation *memory = allocation_at((uintptr_t)host);
  if (flags || !memory || !memory->buffer.is_pinned) return CUDA_ERROR_INVALID_VALUE;
  *pointer = (uintptr_t)host;
  return CUDA_SUCCESS;
}

CUresult fake_cuMemFreeHost(void *host) {
  ENTER_RELEASE();
  TRY(free_for_caller((uintptr_t)host, true));
  return released(fault);
}

CUresult fake_cuMemGetInfo_v2(size_t *available, size_t *total) {
  ENTER_CONTEXT();
  size_t device = current_context()->device;
  *total = fake_device_memory(&fake_cuda, device);
  *available = *total - fake_cuda.state->memory_used[device];
  return CUDA_SUCCESS;
}

CUresult fake_cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                     CUdeviceptr pointer) {
  ENTER();
  const allocation *memory = allocation_at(pointer);
  for (unsigned i = 0; i < count; i++) {
    if (attributes[i] != CU_POINTER_ATTRIBUTE_MEMORY_TYPE) return CUDA_ERROR_INVALID_VALUE;
    unsigned *type = values[i];
    *type = 0;
    if (memory) *type = memory->buffer.is_pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  }
  return CUDA_SUCCESS;
}

static CUresult device_place(CUdeviceptr address, fake_place *out) {
  *out = place_at(address);
  if (out->buffer) return CUDA_SUCCESS;
  return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "%llx is in no allocation", address);
}

static CUresult host_place(const void *host, fake_place *out) {
  if (!host || (uintptr_t)host >= FIRST_DEVICE_ADDRESS)
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "%p is no address of the host's", host);
  *out = place_at((uintptr_t)host);
  out->bytes = (unsigned char *)host;
  return CUDA_SUCCESS;
}

static CUresult place_of(CUmemorytype type, const void *host, CUdeviceptr device, fake_place *out) {
  return type == CU_MEMORYTYPE_HOST ? host_place(host, out) : device_place(device, out);
}

CUresult check_rectangle(size_t width, size_t height, size_t pitch) {
  if (pitch > INT32_MAX || height > INT32_MAX)
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "a pitch or a side is past the device's limit");
  if (pitch < width) return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "a pitch is less than the width");
  return CUDA_SUCCESS;
}

/* An array is copied as the memory that it lies in. */
static CUDA_MEMCPY3D without_arrays(CUDA_MEMCPY3D copy) {
  if (copy.srcMemoryType == CU_MEMORYTYPE_ARRAY)
    copy.srcDevice = copy.srcArray->memory->address, copy.srcPitch = copy.srcArray->pitch;
  if (copy.dstMemoryType == CU_MEMORYTYPE_ARRAY)
    copy.dstDevice = copy.dstArray->memory->address, copy.dstPitch = copy.dstArray->pitch;
  return copy;
}

CUresult describe_copy(const CUDA_MEMCPY3D *given, fake_command *out) {
  const CUDA_MEMCPY3D plain = without_arrays(*given), *copy = &plain;
  if (copy->Depth != 1 || !copy->Height || copy->srcZ || copy->dstZ)
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the fake copies one layer of rows");
  TRY(check_rectangle(copy->WidthInBytes, copy->Height, copy->srcPitch));
  TRY(check_rectangle(copy->WidthInBytes, copy->Height, copy->dstPitch));
  *out = (fake_command){.action = FAKE_COPY, .width = copy->WidthInBytes, .rows = copy->Height};
  TRY(place_of(copy->dstMemoryType, copy->dstHost, copy->dstDevice, &out->to));
  TRY(place_of(copy->srcMemoryType, copy->srcHost, copy->srcDevice, &out->from));
  out->to.pitch = copy->dstPitch;
  out->to.bytes += copy->dstY * copy->dstPitch + copy->dstXInBytes;
  out->from.pitch = copy->srcPitch;
  out->from.bytes += copy->srcY * copy->srcPitch + copy->srcXInBytes;
  return CUDA_SUCCESS;
}

CUresult fake_cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream) {
  ENTER_CONTEXT();
  fake_command command;
  TRY(describe_copy(copy, &command));
  return submit(stream, &command);
}

CUresult fake_cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
  ENTER_CONTEXT();
  fake_command command = {.action = FAKE_COPY, .width = size};
  TRY(device_place(to, &command.to));
  TRY(host_place(from, &command.from));
  return submit(stream, &command);
}

CUresult fake_cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream) {
  ENTER_CONTEXT();
  fake_command command = {.action = FAKE_COPY, .width = size};
  TRY(host_place(to, &command.to));
  TRY(device_place(from, &command.from));
  return submit(stream, &command);
}

CUresult fake_cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  ENTER_CONTEXT();
  fake_command command = {.action = FAKE_COPY, .width = size};
  TRY(device_place(to, &command.to));
  TRY(device_place(from, &command.from));
  if (to < from + size && from < to + size) fake_violation("the two ranges overlap");
  return submit(stream, &command);
}

CUresult describe_fill(const CUDA_MEMSET_NODE_PARAMS *fill, fake_command *out) {
  size_t unit = fill->elementSize;
  if ((unit != 1 && unit != 2 && unit != 4) || fill->dst % unit || !fill->height)
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the fill is misaligned or misshapen");
  *out = (fake_command){
      .action = FAKE_FILL, .width = fill->width * unit, .rows = fill->height, .pattern_size = unit};
  memcpy(out->pattern, &fill->value, unit);
  TRY(device_place(fill->dst, &out->to));
  out->to.pitch = fill->pitch;
  return CUDA_SUCCESS;
}

static CUresult fill(CUdeviceptr to, unsigned value, unsigned unit, size_t count, CUstream stream) {
  fake_command command;
  TRY(describe_fill(&(CUDA_MEMSET_NODE_PARAMS){to, 0, value, unit, count, 1}, &command));
  return submit(stream, &command);
}

CUresult fake_cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  ENTER_CONTEXT();
  return fill(to, value, sizeof value, count, stream);
}

CUresult fake_cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count,
                               CUstream stream) {
  ENTER_CONTEXT();
  return fill(to, value, sizeof value, count, stream);
}

CUresult fake_cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  ENTER_CONTEXT();
  return fill(to, value, sizeof value, count, stream);
}
