/* Buffers, maps, copies and fills. */
#include "fake/opencl/driver.h"

cl_int create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_mem *out) {
  TRY(check(context, FAKE_CONTEXT, NULL));
  if (!size || size > max_allocation(context->object.device)) return CL_INVALID_BUFFER_SIZE;
  if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
    return FAKE_REFUSE(CL_INVALID_HOST_PTR, "the host pointer and the flags disagree");
  cl_mem memory = (cl_mem)fake_buffer_create(&context->object, size, sizeof *memory);
  if (!memory) return CL_OUT_OF_HOST_MEMORY;
  memory->flags = flags;
  memory->buffer.is_pinned = flags & CL_MEM_ALLOC_HOST_PTR;
  if (flags & CL_MEM_USE_HOST_PTR) memory->buffer.mirror = host;
  if (host) memcpy(memory->buffer.bytes, host, size);
  *out = memory;
  if (fake_opencl.commits_late || fake_buffer_commit(&memory->buffer)) return CL_SUCCESS;
  fake_release(memory);
  return CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

cl_mem fake_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                           cl_int *error) {
  FAKE_ENTER(&fake_opencl);
  cl_mem memory = NULL;
  cl_int result = fault ? fault : create_buffer(context, flags, size, host, &memory);
  return hand_over(memory, result, error);
}

cl_int fake_clRetainMemObject(cl_mem memory) {
  ENTER();
  return retain(memory, FAKE_BUFFER);
}

cl_int fake_clReleaseMemObject(cl_mem memory) {
  FAKE_ENTER(&fake_opencl);
  return release(memory, FAKE_BUFFER, fault);
}

cl_int fake_clGetMemObjectInfo(cl_mem memory, cl_mem_info what, size_t capacity, void *value,
                               size_t *size) {
  ENTER();
  reply to = REPLY;
  TRY(check(memory, FAKE_BUFFER, NULL));
  switch (what) {
  case CL_MEM_TYPE: return ANSWER(to, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
  case CL_MEM_FLAGS: return ANSWER(to, cl_mem_flags, memory->flags);
  case CL_MEM_SIZE: return ANSWER(to, size_t, memory->buffer.size);
  case CL_MEM_CONTEXT: return ANSWER(to, cl_context, (cl_context)memory->buffer.object.context);
  default: return CL_INVALID_VALUE;
  }
}

cl_int place_in(cl_command_queue queue, cl_mem memory, size_t offset, fake_place *out) {
  TRY(check(queue, FAKE_QUEUE, NULL));
  if (!memory) return FAKE_REFUSE(CL_INVALID_MEM_OBJECT, "there is no memory to work on");
  TRY(check(memory, FAKE_BUFFER, queue));
  if (offset >= memory->buffer.size) return FAKE_REFUSE(CL_INVALID_VALUE, "past the buffer's end");
  *out = (fake_place){&memory->buffer, memory->buffer.bytes + offset, 0};
  return fake_buffer_commit(&memory->buffer) ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

void *fake_clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks,
                              cl_map_flags flags, size_t offset, size_t size, cl_uint count,
                              const cl_event *after, cl_event *event, cl_int *error) {
  FAKE_ENTER(&fake_opencl);
  (void)flags;
  fake_command command = {.action = FAKE_MAP, .width = size};
  cl_int result = fault ? fault : place_in(queue, memory, offset, &command.to);
  if (!result) result = submit(queue, &command, blocks, (ordering){count, after, event});
  if (result) return hand_over(NULL, result, error);
  unsigned char *mirror = memory->buffer.mirror;
  return hand_over(mirror ? mirror + offset : command.to.bytes, CL_SUCCESS, error);
}

cl_int fake_clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *mapped,
                                    cl_uint count, const cl_event *after, cl_event *event) {
  ENTER();
  fake_command command = {.action = FAKE_UNMAP};
  TRY(place_in(queue, memory, 0, &command.to));
  const fake_buffer *buffer = &memory->buffer;
  command.width = buffer->size;
  if ((uintptr_t)mapped - (uintptr_t)(buffer->mirror ? buffer->mirror : buffer->bytes) >=
      buffer->size)
    return FAKE_REFUSE(CL_INVALID_VALUE, "the pointer did not come from a map of this buffer");
  return submit(queue, &command, false, (ordering){count, after, event});
}

static cl_int place_of(cl_command_queue queue, side end, size_t width, fake_place *out) {
  size_t pitch = end.pitch ? end.pitch : width, offset = end.origin[0] + end.origin[1] * pitch;
  if (end.origin[2]) return FAKE_REFUSE(CL_INVALID_VALUE, "the fake copies one layer of rows");
  if (end.host)
    *out = (fake_place){.bytes = (unsigned char *)end.host + offset};
  else
    TRY(place_in(queue, end.memory, offset, out));
  out->pitch = pitch;
  return CL_SUCCESS;
}

cl_int copy(cl_command_queue queue, side to, side from, const size_t *region, bool blocks,
            ordering order) {
  if (!region[1] || region[2] != 1) return FAKE_REFUSE(CL_INVALID_VALUE, "not one layer of rows");
  fake_command command = {.action = FAKE_COPY, .width = region[0], .rows = region[1]};
  TRY(place_of(queue, to, command.width, &command.to));
  TRY(place_of(queue, from, command.width, &command.from));
  if (to.memory == from.memory && command.to.bytes < command.from.bytes + command.width &&
      command.from.bytes < command.to.bytes + command.width)
    return FAKE_REFUSE(CL_MEM_COPY_OVERLAP, "the two ranges overlap");
  return submit(queue, &command, blocks, order);
}

#define ONE_ROW(size) ((size_t[]){size, 1, 1})

cl_int fake_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset,
                                 size_t size, const void *from, cl_uint count,
                                 const cl_event *after, cl_event *event) {
  ENTER();
  return copy(queue, IN_BUFFER(to, offset), ON_HOST(from), ONE_ROW(size), blocks,
              (ordering){count, after, event});
}

cl_int fake_clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset,
                                size_t size, void *to, cl_uint count, const cl_event *after,
                                cl_event *event) {
  ENTER();
  return copy(queue, ON_HOST(to), IN_BUFFER(from, offset), ONE_ROW(size), blocks,
              (ordering){count, after, event});
}

cl_int fake_clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                size_t to_offset, size_t size, cl_uint count, const cl_event *after,
                                cl_event *event) {
  ENTER();
  return copy(queue, IN_BUFFER(to, to_offset), IN_BUFFER(from, from_offset), ONE_ROW(size), false,
              (ordering){count, after, event});
}

cl_int fake_clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem to, cl_bool blocks,
                                     const size_t *to_origin, const size_t *from_origin,
                                     const size_t *region, size_t to_pitch, size_t to_layer,
                                     size_t from_pitch, size_t from_layer, const void *from,
                                     cl_uint count, const cl_event *after, cl_event *event) {
  ENTER();
  (void)to_layer, (void)from_layer;
  return copy(queue, (side){to, NULL, to_origin, to_pitch},
              (side){NULL, from, from_origin, from_pitch}, region, blocks,
              (ordering){count, after, event});
}

cl_int fake_clEnqueueReadBufferRect(cl_command_queue queue, cl_mem from, cl_bool blocks,
                                    const size_t *from_origin, const size_t *to_origin,
                                    const size_t *region, size_t from_pitch, size_t from_layer,
                                    size_t to_pitch, size_t to_layer, void *to, cl_uint count,
                                    const cl_event *after, cl_event *event) {
  ENTER();
  (void)to_layer, (void)from_layer;
  return copy(queue, (side){NULL, to, to_origin, to_pitch},
              (side){from, NULL, from_origin, from_pitch}, region, blocks,
              (ordering){count, after, event});
}

cl_int fake_clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                                    const size_t *from_origin, const size_t *to_origin,
                                    const size_t *region, size_t from_pitch, size_t from_layer,
                                    size_t to_pitch, size_t to_layer, cl_uint count,
                                    const cl_event *after, cl_event *event) {
  ENTER();
  (void)to_layer, (void)from_layer;
  if (to == from && to_pitch != from_pitch)
    return FAKE_REFUSE(CL_INVALID_VALUE, "within one buffer the pitches must be equal");
  return copy(queue, (side){to, NULL, to_origin, to_pitch},
              (side){from, NULL, from_origin, from_pitch}, region, false,
              (ordering){count, after, event});
}

cl_int fake_clEnqueueFillBuffer(cl_command_queue queue, cl_mem to, const void *pattern, size_t unit,
                                size_t offset, size_t size, cl_uint count, const cl_event *after,
                                cl_event *event) {
  ENTER();
  fake_command command = {.action = FAKE_FILL, .width = size, .pattern_size = unit};
  if (!unit || unit & (unit - 1) || unit > sizeof command.pattern || offset % unit || size % unit)
    return FAKE_REFUSE(CL_INVALID_VALUE, "the fill is misaligned or misshapen");
  memcpy(command.pattern, pattern, unit);
  TRY(place_in(queue, to, offset, &command.to));
  return submit(queue, &command, false, (ordering){count, after, event});
}
