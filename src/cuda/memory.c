/* Buffers, copies and fills. */
#include "cuda/driver.h"

#include <string.h>

static dlgpu_status allocate_pinned(dlg_buffer *buffer, CUdeviceptr *pointer) {
  DLG_TRY(CU(cuMemHostAlloc, &buffer->host, buffer->size,
             CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
  dlgpu_status status = CU(cuMemHostGetDevicePointer_v2, pointer, buffer->host, 0);
  if (status != DLGPU_OK) dlg_cu.cuMemFreeHost(buffer->host);
  return status;
}

/* Without concurrent access the host loses all managed memory while any kernel runs, so mapped
 * pinned memory stands in for it. */
static bool lives_on_host(const dlg_driver_context *context, const dlg_buffer *buffer) {
  if (buffer->kind != DLG_BUFFER_MANAGED) return buffer->kind == DLG_BUFFER_PINNED;
  return !dlg_cuda_attribute(dlg_cuda_device(context->device),
                             CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
}

static dlgpu_status allocate(const dlg_driver_context *context, dlg_buffer *buffer,
                             CUdeviceptr *pointer) {
  if (buffer->kind == DLG_BUFFER_DEVICE) return CU(cuMemAlloc_v2, pointer, buffer->size);
  buffer->is_mapped_host = lives_on_host(context, buffer);
  if (buffer->is_mapped_host) return allocate_pinned(buffer, pointer);
  DLG_TRY(CU(cuMemAllocManaged, pointer, buffer->size, CU_MEM_ATTACH_GLOBAL));
  buffer->host = (void *)(uintptr_t)*pointer;
  return DLGPU_OK;
}

dlgpu_status dlg_cuda_buffer_open(const dlg_driver_context *context, dlg_buffer *buffer) {
  if (buffer->kind == DLG_BUFFER_FOREIGN) return DLGPU_OK;
  CUdeviceptr pointer = 0;
  DLG_TRY(IN_CONTEXT(context, allocate(context, buffer, &pointer)));
  buffer->handle = pointer;
  return DLGPU_OK;
}

/* Nobody will ask a second time to release something, so this does. */
bool dlg_cuda_enter_to_release(const dlg_driver_context *context) {
  for (int tries = 0; tries < 2; tries++)
    if (dlg_cu.cuCtxPushCurrent_v2(context->handle) == CUDA_SUCCESS) return true;
  return false;
}

void dlg_cuda_buffer_close(const dlg_driver_context *context, const dlg_buffer *buffer) {
  if (buffer->kind == DLG_BUFFER_FOREIGN) return;
  RELEASE_IN_CONTEXT(context, buffer->is_mapped_host ? dlg_cu.cuMemFreeHost(buffer->host)
                                                     : dlg_cu.cuMemFree_v2(buffer->handle));
}

dlgpu_status dlg_cuda_memory_available(const dlg_driver_context *context, uint64_t *bytes) {
  size_t available = 0, total = 0;
  DLG_TRY(IN_CONTEXT(context, CU(cuMemGetInfo_v2, &available, &total)));
  *bytes = available;
  return DLGPU_OK;
}

bool dlg_cuda_is_pinned(const dlg_driver_context *context, const void *host) {
  /* Unlike its singular twin, this call takes ordinary memory for an answer, not an error. */
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void *value = &type;
  return IN_CONTEXT(context, CU(cuPointerGetAttributes, 1, &attribute, &value, (uintptr_t)host)) ==
             DLGPU_OK &&
         type != 0;
}

static CUdeviceptr address(const dlg_place *place) {
  return place->buffer + place->offset;
}

CUDA_MEMCPY3D dlg_cuda_describe_copy(const dlg_copy *copy) {
  return (CUDA_MEMCPY3D){
      .srcMemoryType = copy->from.host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
      .srcHost = copy->from.host,
      .srcDevice = address(&copy->from),
      .srcPitch = copy->from.pitch,
      .srcHeight = copy->rows,
      .dstMemoryType = copy->to.host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
      .dstHost = copy->to.host,
      .dstDevice = address(&copy->to),
      .dstPitch = copy->to.pitch,
      .dstHeight = copy->rows,
      .WidthInBytes = copy->width,
      .Height = copy->rows,
      .Depth = 1,
  };
}

static DLG_NOINLINE dlgpu_status queue_rectangle(CUstream stream, const dlg_copy *copy) {
  CUDA_MEMCPY3D rectangle = dlg_cuda_describe_copy(copy);
  return CU(cuMemcpy3DAsync_v2, &rectangle, stream);
}

static dlgpu_status queue_copy(CUstream stream, const dlg_copy *copy) {
  const dlg_place *to = &copy->to, *from = &copy->from;
  if (copy->rows > 1) return queue_rectangle(stream, copy);
  if (from->host) return CU(cuMemcpyHtoDAsync_v2, address(to), from->host, copy->width, stream);
  if (to->host) return CU(cuMemcpyDtoHAsync_v2, to->host, address(from), copy->width, stream);
  return CU(cuMemcpyDtoDAsync_v2, address(to), address(from), copy->width, stream);
}

/* The driver's own blocking copies run on the null stream, and may return before the data lands. */
static dlgpu_status run_copy(CUstream stream, const dlg_copy *copy, bool wait) {
  DLG_TRY(queue_copy(stream, copy));
  return wait ? CU(cuStreamSynchronize, stream) : DLGPU_OK;
}

dlgpu_status dlg_cuda_copy(const dlg_driver_stream *stream, const dlg_copy *copy, bool wait) {
  return IN_CONTEXT(stream->context, run_copy(stream->handle, copy, wait));
}

unsigned dlg_cuda_fill_value(const dlg_fill *fill) {
  unsigned value = 0; /* CUDA runs on little-endian hosts only */
  memcpy(&value, fill->pattern, fill->pattern_size);
  return value;
}

static dlgpu_status queue_fill(CUstream stream, const dlg_fill *fill) {
  CUdeviceptr to = address(&fill->to);
  unsigned value = dlg_cuda_fill_value(fill);
  switch (fill->pattern_size) {
  case 1: return CU(cuMemsetD8Async, to, (unsigned char)value, fill->size, stream);
  case 2: return CU(cuMemsetD16Async, to, (unsigned short)value, fill->size / 2, stream);
  default: return CU(cuMemsetD32Async, to, value, fill->size / 4, stream);
  }
}

dlgpu_status dlg_cuda_fill(const dlg_driver_stream *stream, const dlg_fill *fill) {
  return IN_CONTEXT(stream->context, queue_fill(stream->handle, fill));
}
