/* Buffers, copies and fills. Pinned memory is a buffer that stays mapped; managed memory is one
 * that is mapped whenever it is the host's turn. */
#include "opencl/driver.h"

dlgpu_status dlg_opencl_check_memory(const dlg_driver_context *context, const char *call,
                                     cl_int code) {
  dlgpu_status status = dlg_opencl_check(call, code);
  return code == CL_OUT_OF_RESOURCES && context->device->quirks.lacks_memory_as_resources
             ? DLGPU_ERR_OUT_OF_MEMORY
             : status;
}

/* For a copy to or from the host, which may also wait. */
static dlgpu_status check_transfer(const dlg_driver_context *context, const char *call,
                                   cl_int code) {
  dlgpu_status status = dlg_opencl_check_memory(context, call, code);
  return status == DLGPU_ERR_OUT_OF_MEMORY ? status : dlg_opencl_check_wait(call, code);
}

dlgpu_status dlg_opencl_create_buffer(const dlg_driver_context *context, cl_mem_flags flags,
                                      size_t size, void *host, cl_mem *out) {
  cl_int code;
  *out = dlg_cl.clCreateBuffer(context->handle, CL_MEM_READ_WRITE | flags, size, host, &code);
  return dlg_opencl_check_memory(context, "clCreateBuffer", code);
}

void dlg_opencl_release_buffer(const dlg_driver_context *context, cl_mem mem) {
  atomic_fetch_add(&((dlg_opencl_context *)context->state)->buffers_gone, 1);
  dlg_cl.clReleaseMemObject(mem);
}

static dlgpu_status map(const dlg_driver_context *context, cl_command_queue queue,
                        const dlg_buffer *buffer, cl_bool wait, cl_event *made, void **host) {
  cl_int code;
  *host =
      dlg_cl.clEnqueueMapBuffer(queue, dlg_opencl_mem(buffer->handle), wait,
                                CL_MAP_READ | CL_MAP_WRITE, 0, buffer->size, 0, NULL, made, &code);
  return dlg_opencl_check_memory(context, "clEnqueueMapBuffer", code);
}

static dlgpu_status adopt(const dlg_driver_context *context, const dlg_buffer *buffer) {
  cl_mem mem = dlg_opencl_mem(buffer->handle);
  cl_context owner = NULL;
  size_t size = 0;
  DLG_TRY(CL(clGetMemObjectInfo, mem, CL_MEM_CONTEXT, sizeof owner, &owner, NULL));
  DLG_TRY(CL(clGetMemObjectInfo, mem, CL_MEM_SIZE, sizeof size, &size, NULL));
  if (owner != context->handle) return dlg_invalid("the cl_mem belongs to another context");
  if (buffer->size > size)
    return dlg_invalid("the range is past the end of the cl_mem's %zu bytes", size);
  return CL(clRetainMemObject, mem);
}

/* Pinned and managed memory start with the host. A failure releases the new buffer. */
static dlgpu_status map_if_for_host(const dlg_driver_context *context, dlg_buffer *buffer) {
  if (buffer->kind == DLG_BUFFER_DEVICE) return DLGPU_OK;
  const dlg_opencl_context *state = context->state;
  dlgpu_status status = map(context, state->service, buffer, CL_TRUE, NULL, &buffer->host);
  if (status == DLGPU_OK) return DLGPU_OK;
  dlg_cl.clReleaseMemObject(dlg_opencl_mem(buffer->handle));
  if (buffer->address) dlg_opencl_release_address(context, buffer->address);
  return status;
}

static dlgpu_status create(const dlg_driver_context *context, dlg_buffer *buffer,
                           cl_mem_flags flags, void *pages) {
  cl_mem mem;
  DLG_TRY(dlg_opencl_create_buffer(context, flags, buffer->size, pages, &mem));
  buffer->handle = (uintptr_t)mem;
  return map_if_for_host(context, buffer);
}

/* With memory of our own behind it, every mapping is at the same address. */
static dlgpu_status create_managed(const dlg_driver_context *context, dlg_buffer *buffer) {
  void *pages = dlg_pages_alloc(buffer->size);
  if (!pages) return dlg_no_memory();
  dlgpu_status status = create(context, buffer, CL_MEM_USE_HOST_PTR, pages);
  if (status != DLGPU_OK) dlg_pages_release(pages);
  return status;
}

dlgpu_status dlg_opencl_buffer_open(const dlg_driver_context *context, dlg_buffer *buffer) {
  if (buffer->wants_address) DLG_TRY(dlg_opencl_create_with_address(context, buffer));
  if (buffer->wants_address && buffer->handle) return map_if_for_host(context, buffer);
  switch (buffer->kind) {
  case DLG_BUFFER_FOREIGN: return adopt(context, buffer);
  case DLG_BUFFER_MANAGED: return create_managed(context, buffer);
  case DLG_BUFFER_PINNED: return create(context, buffer, CL_MEM_ALLOC_HOST_PTR, NULL);
  default: return create(context, buffer, 0, NULL);
  }
}

/* Whether the driver is done with the host's side. */
static bool unmap_for_good(const dlg_driver_context *context, const dlg_buffer *buffer) {
  cl_command_queue service = ((dlg_opencl_context *)context->state)->service;
  dlg_cl.clEnqueueUnmapMemObject(service, dlg_opencl_mem(buffer->handle), buffer->host, 0, NULL,
                                 NULL);
  for (int tries = 0; tries < 2; tries++)
    if (dlg_opencl_finish(context, service) == CL_SUCCESS) return true;
  return false;
}

/* Their contents are dead, so they can be chained through their first word, which shows a leak
 * checker that they are kept on purpose. */
static void keep_pages(void *pages) {
  static _Atomic(void *) kept;
  *(void **)pages = atomic_exchange(&kept, pages);
}

void dlg_opencl_buffer_close(const dlg_driver_context *context, const dlg_buffer *buffer) {
  bool is_unmapped = !buffer->host || unmap_for_good(context, buffer);
  dlg_opencl_release_buffer(context, dlg_opencl_mem(buffer->handle));
  /* The unmapping reads the pages. */
  if (buffer->wants_address && buffer->address) {
    if (is_unmapped) dlg_opencl_release_address(context, buffer->address);
  } else if (buffer->kind == DLG_BUFFER_MANAGED) {
    (is_unmapped ? dlg_pages_release : keep_pages)(buffer->host);
  }
}

dlgpu_status dlg_opencl_buffer_hand_over(const dlg_driver_stream *stream, const dlg_buffer *buffer,
                                         bool to_host) {
  void *host;
  cl_event made = NULL;
  if (!to_host)
    return dlg_opencl_queued(stream, QUEUE(dlg_opencl_check_memory, clEnqueueUnmapMemObject,
                                           dlg_opencl_mem(buffer->handle), buffer->host));
  dlgpu_status status = map(stream->context, stream->handle, buffer, CL_FALSE,
                            dlg_opencl_watch_slot(stream, &made), &host);
  return dlg_opencl_queued(stream, dlg_opencl_watch_command(stream, status, &made));
}

static dlgpu_status copy_row(const dlg_driver_stream *stream, const dlg_copy *copy, size_t row,
                             cl_bool wait) {
  const dlg_place *to = &copy->to, *from = &copy->from;
  cl_mem target = dlg_opencl_mem(to->buffer), origin = dlg_opencl_mem(from->buffer);
  cl_event made = NULL;
  if (from->host)
    return QUEUE(check_transfer, clEnqueueWriteBuffer, target, wait, to->offset, copy->width,
                 from->host);
  if (to->host)
    return QUEUE(check_transfer, clEnqueueReadBuffer, origin, wait, from->offset, copy->width,
                 to->host);
  return QUEUE(dlg_opencl_check_memory, clEnqueueCopyBuffer, origin, target,
               from->offset + row * from->pitch, to->offset + row * to->pitch, copy->width);
}

static dlgpu_status copy_rectangle(const dlg_driver_stream *stream, const dlg_copy *copy,
                                   cl_bool wait) {
  const dlg_place *to = &copy->to, *from = &copy->from;
  cl_mem target = dlg_opencl_mem(to->buffer), origin = dlg_opencl_mem(from->buffer);
  cl_event made = NULL;
  const size_t to_corner[3] = {to->offset % to->pitch, to->offset / to->pitch, 0};
  const size_t from_corner[3] = {from->offset % from->pitch, from->offset / from->pitch, 0};
  const size_t region[3] = {copy->width, copy->rows, 1};
  if (from->host)
    return QUEUE(check_transfer, clEnqueueWriteBufferRect, target, wait, to_corner, from_corner,
                 region, to->pitch, 0, from->pitch, 0, from->host);
  if (to->host)
    return QUEUE(check_transfer, clEnqueueReadBufferRect, origin, wait, from_corner, to_corner,
                 region, from->pitch, 0, to->pitch, 0, to->host);
  if (origin != target || to->pitch == from->pitch)
    return QUEUE(dlg_opencl_check_memory, clEnqueueCopyBufferRect, origin, target, from_corner,
                 to_corner, region, from->pitch, 0, to->pitch, 0);
  /* Within one buffer, OpenCL allows only one pitch. */
  for (size_t row = 0; row < copy->rows; row++)
    DLG_TRY(copy_row(stream, copy, row, CL_FALSE));
  return DLGPU_OK;
}

static dlgpu_status queue_copy(const dlg_driver_stream *stream, const dlg_copy *copy, bool wait) {
  return copy->rows > 1 ? copy_rectangle(stream, copy, wait) : copy_row(stream, copy, 0, wait);
}

static dlgpu_status read_and_wait(const dlg_driver_stream *stream, const dlg_copy *copy) {
  dlg_opencl_stream *state = stream->state;
  uint64_t before = dlg_opencl_count(state), end;
  DLG_TRY(dlg_opencl_watch_begin(stream, &end));
  dlgpu_status status = queue_copy(stream, copy, true);
  if (status != DLGPU_OK) dlg_opencl_queued(stream, status);
  DLG_TRY(dlg_opencl_watch_end(stream, end, status));
  atomic_store(&state->finished, before);
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_copy(const dlg_driver_stream *stream, const dlg_copy *copy, bool wait) {
  /* Another thread has just found that out, and this one would not learn when the copy ends. */
  if (atomic_load(&((dlg_opencl_context *)stream->context->state)->watches.is_lost))
    return dlg_opencl_watch_end(stream, 0, dlg_fail(DLGPU_ERR_DEVICE_LOST, "the device is lost"));
  if (wait && copy->to.host) return read_and_wait(stream, copy);
  DLG_TRY(dlg_opencl_queued(stream, queue_copy(stream, copy, wait)));
  /* In OpenCL 1.2 a blocking write promises only that the host's memory is free again. */
  if (wait) return dlg_opencl_stream_finish(stream);
  /* The host is about to do something else, which this is meant to overlap. A flush that fails is
   * made again by the wait. */
  if (copy->to.host || copy->from.host) dlg_cl.clFlush(stream->handle);
  return DLGPU_OK;
}

static dlgpu_status fill_near(const dlg_driver_stream *stream, cl_mem mem, const dlg_fill *fill,
                              size_t offset, size_t size) {
  cl_event made = NULL;
  return QUEUE(dlg_opencl_check_memory, clEnqueueFillBuffer, mem, fill->pattern, fill->pattern_size,
               offset, size);
}

static dlgpu_status spread(const dlg_driver_stream *stream, cl_mem seed, size_t seed_size,
                           const dlg_fill *fill) {
  cl_mem target = dlg_opencl_mem(fill->to.buffer);
  size_t start = fill->to.offset;
  cl_event made = NULL;
  DLG_TRY(fill_near(stream, seed, fill, 0, seed_size));
  DLG_TRY(QUEUE(dlg_opencl_check_memory, clEnqueueCopyBuffer, seed, target, 0, start, seed_size));
  for (size_t done = seed_size; done < fill->size; done *= 2)
    DLG_TRY(QUEUE(dlg_opencl_check_memory, clEnqueueCopyBuffer, target, target, start, start + done,
                  dlg_min(done, fill->size - done)));
  return DLGPU_OK;
}

/* Fills a far place by copying from a small buffer. */
static dlgpu_status fill_far(const dlg_driver_stream *stream, const dlg_fill *fill) {
  size_t seed_size = dlg_min(fill->size, 1 << 20);
  cl_mem seed;
  DLG_TRY(dlg_opencl_create_buffer(stream->context, 0, seed_size, NULL, &seed));
  dlgpu_status status = spread(stream, seed, seed_size, fill);
  dlg_cl.clReleaseMemObject(seed); /* the queued commands keep it */
  return status;
}

dlgpu_status dlg_opencl_fill(const dlg_driver_stream *stream, const dlg_fill *fill) {
  bool is_far = fill->to.offset + fill->size > 1 << 30 &&
                stream->context->device->quirks.fills_far_by_copying;
  return dlg_opencl_queued(stream, is_far ? fill_far(stream, fill)
                                          : fill_near(stream, dlg_opencl_mem(fill->to.buffer), fill,
                                                      fill->to.offset, fill->size));
}
