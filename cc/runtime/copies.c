/* Copies and fills. The pointers tell the direction, as they do with CUDA's unified addresses. */
#include "runtime.h"

#include <string.h>

typedef struct {
  void *to;
  const void *from;
  dlgpu_rect rect;
  enum cudaMemcpyKind kind;
  bool is_async;
  dlgcc_place target, source;
} copy;

/* ---- Copies ---- */

static bool is_on(dlgcc_place place, const dlgcc_device *device) {
  return dlgcc_is_on_device(place) && place.device == device;
}

/* Pageable memory is the program's again when the call returns, so only pinned memory is left to
 * the stream. A graph reads either when it is replayed. */
static bool may_return_early(const copy *c, dlgcc_place on_host, cudaStream_t stream) {
  return stream->capture || (c->is_async && on_host.rest.id && on_host.device == stream->device);
}

static cudaError_t copy_on_host(const copy *c, dlgcc_command command) {
  TRY(dlgcc_forbid_capture(command.stream));
  TRY(dlgcc_after_wait(dlgpu_stream_synchronize(command.queue)));
  for (size_t row = 0; row < c->rect.rows; row++)
    memmove((char *)c->to + row * c->rect.dst_pitch,
            (const char *)c->from + row * c->rect.src_pitch, c->rect.width_bytes);
  return cudaSuccess;
}

/* Managed memory is the host's to touch after a blocking copy. */
static cudaError_t copy_within_devices(const copy *c, dlgpu_stream *queue) {
  if (c->to == c->from && c->rect.dst_pitch == c->rect.src_pitch) return cudaSuccess;
  TRY(dlgcc_check_aloud(dlgpu_memcpy2d_dtod(queue, c->target.rest, c->source.rest, c->rect)));
  bool has_managed =
      c->target.type == cudaMemoryTypeManaged || c->source.type == cudaMemoryTypeManaged;
  return has_managed && !c->is_async ? dlgcc_after_wait(dlgpu_stream_synchronize(queue))
                                     : cudaSuccess;
}

static cudaError_t copy_on(const copy *c, dlgcc_command command) {
  bool is_up = dlgcc_is_on_device(c->target), is_down = dlgcc_is_on_device(c->source);
  dlgpu_stream *queue = command.queue;
  if (is_up && is_down) return copy_within_devices(c, queue);
  if (!is_up && !is_down) return copy_on_host(c, command);
  if (may_return_early(c, is_up ? c->source : c->target, command.stream))
    return dlgcc_check(is_up ? dlgpu_memcpy2d_htod_async(queue, c->target.rest, c->from, c->rect)
                             : dlgpu_memcpy2d_dtoh_async(queue, c->to, c->source.rest, c->rect));
  /* The host's side may be a __managed__ variable. */
  TRY(dlgcc_take_back_managed());
  return dlgcc_check(is_up ? dlgpu_memcpy2d_htod(queue, c->target.rest, c->from, c->rect)
                           : dlgpu_memcpy2d_dtoh(queue, c->to, c->source.rest, c->rect));
}

/* Memory of another device than the stream's is copied there, between two waits. */
static cudaError_t copy_elsewhere(copy c, dlgcc_command command, dlgcc_device *owner) {
  TRY(dlgcc_forbid_capture(command.stream));
  TRY(dlgcc_check(dlgpu_stream_synchronize(command.queue)));
  TRY(dlgcc_begin(&owner->legacy, &command));
  TRY(dlgcc_end(command, copy_on(&c, command)));
  return dlgcc_after_wait(dlgpu_stream_synchronize(command.queue));
}

static cudaError_t check_copy(const copy *c) {
  if (c->kind > cudaMemcpyDefault) return dlgcc_fail(cudaErrorInvalidMemcpyDirection);
  if (c->rect.dst_pitch < c->rect.width_bytes || c->rect.src_pitch < c->rect.width_bytes)
    return dlgcc_fail(cudaErrorInvalidPitchValue);
  if (!c->rect.width_bytes || !c->rect.rows) return cudaSuccess;
  bool is_to_device = c->kind == cudaMemcpyHostToDevice || c->kind == cudaMemcpyDeviceToDevice;
  bool is_from_device = c->kind == cudaMemcpyDeviceToHost || c->kind == cudaMemcpyDeviceToDevice;
  TRY(dlgcc_require(c->to && (!is_to_device || c->target.device || dlgcc_managed_room(c->to))));
  return dlgcc_require(c->from &&
                       (!is_from_device || c->source.device || dlgcc_managed_room(c->from)));
}

static cudaError_t run_copy(copy c, cudaStream_t stream) {
  dlgcc_command command;
  c.target = dlgcc_place_of(c.to);
  c.source = dlgcc_place_of(c.from);
  TRY(check_copy(&c));
  TRY(dlgcc_begin(stream, &command));
  if (!c.rect.width_bytes || !c.rect.rows) return cudaSuccess;
  dlgcc_device *own = command.stream->device;
  dlgcc_place on_device = dlgcc_is_on_device(c.target) ? c.target : c.source;
  if (dlgcc_is_on_device(on_device) && !is_on(c.target, own) && !is_on(c.source, own))
    return copy_elsewhere(c, command, on_device.device);
  return dlgcc_end(command, copy_on(&c, command));
}

static dlgpu_rect rect_of(size_t width, size_t height, size_t to_pitch, size_t from_pitch) {
  return (dlgpu_rect){
      .width_bytes = width, .rows = height, .dst_pitch = to_pitch, .src_pitch = from_pitch};
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind) {
  return run_copy(
      (copy){to, from, rect_of(width, height, to_pitch, from_pitch), kind, .is_async = false},
      NULL);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return run_copy(
      (copy){to, from, rect_of(width, height, to_pitch, from_pitch), kind, .is_async = true},
      stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream) {
  dlgcc_device *device;
  TRY(dlgcc_device_at(to_device, &device));
  TRY(dlgcc_device_at(from_device, &device));
  return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                           size_t size) {
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, size, NULL);
}

static char *layer_of(struct cudaPitchedPtr block, struct cudaPos first, size_t z) {
  return (char *)block.ptr + ((first.z + z) * block.ysize + first.y) * block.pitch + first.x;
}

/* Otherwise its rows or its layers would run into the next ones. */
static bool holds_box(struct cudaPitchedPtr block, struct cudaPos first, struct cudaExtent box) {
  bool has_layers = box.depth > 1 || first.z, has_rows = has_layers || box.height > 1 || first.y;
  return (!has_rows || first.x + box.width <= block.pitch) &&
         (!has_layers || first.y + box.height <= block.ysize);
}

static cudaError_t copy_layers(const struct cudaMemcpy3DParms *p, bool is_async,
                               cudaStream_t stream) {
  TRY(dlgcc_require(p && !(p->srcArray && p->srcPtr.ptr) && !(p->dstArray && p->dstPtr.ptr)));
  if (p->kind > cudaMemcpyDefault) return dlgcc_fail(cudaErrorInvalidMemcpyDirection);
  if (!p->extent.width || !p->extent.height || !p->extent.depth) return cudaSuccess;
  if (p->srcArray || p->dstArray) return dlgcc_copy_with_array(p, stream);
  if (p->extent.width > p->srcPtr.pitch || p->extent.width > p->dstPtr.pitch)
    return dlgcc_fail(cudaErrorInvalidPitchValue);
  TRY(dlgcc_require(holds_box(p->srcPtr, p->srcPos, p->extent) &&
                    holds_box(p->dstPtr, p->dstPos, p->extent)));
  dlgpu_rect rect = rect_of(p->extent.width, p->extent.height, p->dstPtr.pitch, p->srcPtr.pitch);
  for (size_t z = 0; z < p->extent.depth; z++)
    TRY(run_copy((copy){layer_of(p->dstPtr, p->dstPos, z), layer_of(p->srcPtr, p->srcPos, z), rect,
                        p->kind, .is_async = is_async},
                 stream));
  return cudaSuccess;
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *parameters) {
  return copy_layers(parameters, false, NULL);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *parameters, cudaStream_t stream) {
  return copy_layers(parameters, true, stream);
}

/* ---- Fills ---- */

/* The first row is filled, and the filled part is doubled by copies. */
static dlgpu_status fill_rows(dlgpu_stream *queue, dlgpu_mem mem, int byte, dlgpu_rect rect) {
  size_t rows = rect.rows, pitch = rect.dst_pitch;
  if (pitch == rect.width_bytes) return dlgpu_memset(queue, mem, byte, pitch * rows);
  dlgpu_status status = dlgpu_memset(queue, mem, byte, rect.width_bytes);
  for (size_t done = 1; status == DLGPU_OK && done < rows; done += rect.rows) {
    rect.rows = done < rows - done ? done : rows - done;
    status = dlgpu_memcpy2d_dtod(queue, dlgpu_slice(mem, done * pitch, mem.size - done * pitch),
                                 mem, rect);
  }
  return status;
}

static cudaError_t fill_on_host(char *to, int byte, dlgpu_rect rect, cudaStream_t stream) {
  TRY(cudaStreamSynchronize(stream));
  for (size_t row = 0; row < rect.rows; row++)
    memset(to + row * rect.dst_pitch, byte, rect.width_bytes);
  return cudaSuccess;
}

/* Memory of another device than the stream's is filled there, between two waits. */
static cudaError_t fill_elsewhere(dlgcc_place place, int byte, dlgpu_rect rect,
                                  cudaStream_t stream) {
  dlgcc_command command;
  TRY(cudaStreamSynchronize(stream));
  TRY(dlgcc_begin(&place.device->legacy, &command));
  TRY(dlgcc_end(command, dlgcc_check(fill_rows(command.queue, place.rest, byte, rect))));
  return cudaStreamSynchronize(command.stream);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
  dlgcc_command command;
  dlgcc_place place = dlgcc_place_of(to);
  dlgpu_rect rect = rect_of(width, height, pitch, pitch);
  TRY(dlgcc_begin(stream, &command));
  if (!width || !height) return cudaSuccess;
  size_t room = place.device ? place.room : dlgcc_managed_room(to);
  TRY(dlgcc_require(width <= pitch && width <= room && height - 1 <= (room - width) / pitch));
  if (!dlgcc_is_on_device(place)) return fill_on_host(to, byte, rect, stream);
  if (place.device != command.stream->device) return fill_elsewhere(place, byte, rect, stream);
  return dlgcc_end(command, dlgcc_check(fill_rows(command.queue, place.rest, byte, rect)));
}

/* It waits only for memory that the host can see. */
cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height) {
  TRY(cudaMemset2DAsync(to, pitch, byte, width, height, NULL));
  return dlgcc_place_of(to).type == cudaMemoryTypeManaged ? cudaStreamSynchronize(NULL)
                                                          : cudaSuccess;
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int byte, struct cudaExtent extent) {
  if (extent.height == 1 && extent.depth == 1) return cudaMemset(to.ptr, byte, extent.width);
  TRY(dlgcc_require(extent.depth < 2 || extent.height <= to.ysize));
  for (size_t z = 0; z < extent.depth; z++)
    TRY(cudaMemset2D(layer_of(to, make_cudaPos(0, 0, 0), z), to.pitch, byte, extent.width,
                     extent.height));
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream) {
  return cudaMemset2DAsync(to, size, byte, size, 1, stream);
}

cudaError_t cudaMemset(void *to, int byte, size_t size) {
  return cudaMemset2D(to, size, byte, size, 1);
}
