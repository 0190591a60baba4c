/* Buffers, copies and fills. Pinned memory is a buffer that stays mapped; managed memory is one
 * that is mapped whenever it is the host's turn. */
#include "opencl/driver.h"

static dlgpu_status map(cl_command_queue queue, const dlg_buffer *buffer, cl_bool wait,
                        void **host) {
  cl_int code;
  *host =
      dlg_cl.clEnqueueMapBuffer(queue, dlg_opencl_mem(buffer->handle), wait,
                                CL_MAP_READ | CL_MAP_WRITE, 0, buffer->size, 0, NULL, NULL, &code);
  return dlg_opencl_check(dlg_cl_names.clEnqueueMapBuffer, code);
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

static dlgpu_status create(const dlg_driver_context *context, dlg_buffer *buffer,
                           cl_mem_flags flags, void *pages) {
  cl_int code;
  cl_mem mem =
      dlg_cl.clCreateBuffer(context->handle, CL_MEM_READ_WRITE | flags, buffer->size, pages, &code);
  buffer->handle = (uintptr_t)mem;
  DLG_TRY(dlg_opencl_check(dlg_cl_names.clCreateBuffer, code));
  if (buffer->kind == DLG_BUFFER_DEVICE) return DLGPU_OK;
  const dlg_opencl_context *state = context->state;
  dlgpu_status status = map(state->service, buffer, CL_TRUE, &buffer->host);
  if (status != DLGPU_OK) dlg_cl.clReleaseMemObject(mem);
  return status;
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
  switch (buffer->kind) {
  case DLG_BUFFER_FOREIGN: return adopt(context, buffer);
  case DLG_BUFFER_MANAGED: return create_managed(context, buffer);
  case DLG_BUFFER_PINNED: return create(context, buffer, CL_MEM_ALLOC_HOST_PTR, NULL);
  default: return create(context, buffer, 0, NULL);
  }
}

void dlg_opencl_buffer_close(const dlg_driver_context *context, const dlg_buffer *buffer) {
  dlg_opencl_context *state = context->state;
  cl_mem mem = dlg_opencl_mem(buffer->handle);
  if (buffer->host) {
    dlg_cl.clEnqueueUnmapMemObject(state->service, mem, buffer->host, 0, NULL, NULL);
    /* The unmapping reads the pages that are freed below. */
    if (dlg_cl.clFinish(state->service) != CL_SUCCESS) dlg_cl.clFinish(state->service);
  }
  atomic_fetch_add(&state->buffers_gone, 1);
  dlg_cl.clReleaseMemObject(mem);
  if (buffer->kind == DLG_BUFFER_MANAGED) dlg_pages_release(buffer->host);
}

dlgpu_status dlg_opencl_buffer_hand_over(const dlg_driver_stream *stream, const dlg_buffer *buffer,
                                         bool to_host) {
  void *host;
  if (to_host) return dlg_opencl_queued(stream, map(stream->handle, buffer, CL_FALSE, &host));
  return dlg_opencl_queued(stream, CL(clEnqueueUnmapMemObject, stream->handle,
                                      dlg_opencl_mem(buffer->handle), buffer->host, 0, NULL, NULL));
}

static dlgpu_status copy_row(cl_command_queue queue, const dlg_copy *copy, size_t row,
                             cl_bool wait) {
  const dlg_place *to = &copy->to, *from = &copy->from;
  cl_mem target = dlg_opencl_mem(to->buffer), origin = dlg_opencl_mem(from->buffer);
  if (from->host)
    return CL_WAIT(clEnqueueWriteBuffer, queue, target, wait, to->offset, copy->width, from->host,
                   0, NULL, NULL);
  if (to->host)
    return CL_WAIT(clEnqueueReadBuffer, queue, origin, wait, from->offset, copy->width, to->host, 0,
                   NULL, NULL);
  return CL(clEnqueueCopyBuffer, queue, origin, target, from->offset + row * from->pitch,
            to->offset + row * to->pitch, copy->width, 0, NULL, NULL);
}

static dlgpu_status copy_rectangle(cl_command_queue queue, const dlg_copy *copy, cl_bool wait) {
  const dlg_place *to = &copy->to, *from = &copy->from;
  cl_mem target = dlg_opencl_mem(to->buffer), origin = dlg_opencl_mem(from->buffer);
  const size_t to_corner[3] = {to->offset % to->pitch, to->offset / to->pitch, 0};
  const size_t from_corner[3] = {from->offset % from->pitch, from->offset / from->pitch, 0};
  const size_t region[3] = {copy->width, copy->rows, 1};
  if (from->host)
    return CL_WAIT(clEnqueueWriteBufferRect, queue, target, wait, to_corner, from_corner, region,
                   to->pitch, 0, from->pitch, 0, from->host, 0, NULL, NULL);
  if (to->host)
    return CL_WAIT(clEnqueueReadBufferRect, queue, origin, wait, from_corner, to_corner, region,
                   from->pitch, 0, to->pitch, 0, to->host, 0, NULL, NULL);
  if (origin != target || to->pitch == from->pitch)
    return CL(clEnqueueCopyBufferRect, queue, origin, target, from_corner, to_corner, region,
              from->pitch, 0, to->pitch, 0, 0, NULL, NULL);
  /* Within one buffer, OpenCL allows only one pitch. */
  for (size_t row = 0; row < copy->rows; row++)
    DLG_TRY(copy_row(queue, copy, row, CL_FALSE));
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_copy(const dlg_driver_stream *stream, const dlg_copy *copy, bool wait) {
  dlg_opencl_stream *state = stream->state;
  cl_command_queue queue = stream->handle;
  uint64_t before = dlg_opencl_count(state);
  dlgpu_status status =
      copy->rows > 1 ? copy_rectangle(queue, copy, wait) : copy_row(queue, copy, 0, wait);
  if (!wait || status != DLGPU_OK) {
    /* The host is about to do something else, which this is meant to overlap. A flush that fails is
     * made again by the wait. */
    if (status == DLGPU_OK && (copy->to.host || copy->from.host)) dlg_cl.clFlush(queue);
    return dlg_opencl_queued(stream, status);
  }
  /* In OpenCL 1.2 a blocking write promises only that the host's memory is free again. */
  if (!copy->to.host) return dlg_opencl_stream_finish(stream);
  atomic_store(&state->finished, before);
  return DLGPU_OK;
}

static dlgpu_status fill_near(cl_command_queue queue, cl_mem mem, const dlg_fill *fill,
                              size_t offset, size_t size) {
  return CL(clEnqueueFillBuffer, queue, mem, fill->pattern, fill->pattern_size, offset, size, 0,
            NULL, NULL);
}

static dlgpu_status spread(cl_command_queue queue, cl_mem seed, size_t seed_size,
                           const dlg_fill *fill) {
  cl_mem target = dlg_opencl_mem(fill->to.buffer);
  size_t start = fill->to.offset;
  DLG_TRY(fill_near(queue, seed, fill, 0, seed_size));
  DLG_TRY(CL(clEnqueueCopyBuffer, queue, seed, target, 0, start, seed_size, 0, NULL, NULL));
  for (size_t done = seed_size; done < fill->size; done *= 2)
    DLG_TRY(CL(clEnqueueCopyBuffer, queue, target, target, start, start + done,
               dlg_min(done, fill->size - done), 0, NULL, NULL));
  return DLGPU_OK;
}

/* NVIDIA's fill faults 2 GiB into a buffer, so far places are filled by copying from a small one.
 */
static dlgpu_status fill_far(const dlg_driver_stream *stream, const dlg_fill *fill) {
  size_t seed_size = dlg_min(fill->size, 1 << 20);
  cl_int code;
  cl_mem seed =
      dlg_cl.clCreateBuffer(stream->context->handle, CL_MEM_READ_WRITE, seed_size, NULL, &code);
  DLG_TRY(dlg_opencl_check(dlg_cl_names.clCreateBuffer, code));
  dlgpu_status status = spread(stream->handle, seed, seed_size, fill);
  dlg_cl.clReleaseMemObject(seed); /* the queued commands keep it */
  return status;
}

dlgpu_status dlg_opencl_fill(const dlg_driver_stream *stream, const dlg_fill *fill) {
  bool is_far = fill->to.offset + fill->size > 1 << 30;
  return dlg_opencl_queued(stream, is_far
                                       ? fill_far(stream, fill)
                                       : fill_near(stream->handle, dlg_opencl_mem(fill->to.buffer),
                                                   fill, fill->to.offset, fill->size));
}
