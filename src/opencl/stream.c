/* Streams and events. */
#include "base/alloc.h"
#include "opencl/driver.h"

dlgpu_status dlg_opencl_check_wait(const char *call, cl_int code) {
  dlgpu_status status = dlg_opencl_check(call, code);
  /* OpenCL has no code for a kernel's fault. These are the ones that drivers use. */
  if (code != CL_OUT_OF_RESOURCES && code != CL_INVALID_COMMAND_QUEUE &&
      code != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    return status;
  return dlg_fail_native(DLGPU_ERR_DEVICE_LOST, code,
                         "%s; queued work has failed, and the device is lost to this context",
                         dlg_cause());
}

static dlgpu_status adopt_queue(const dlg_driver_stream *stream) {
  cl_command_queue queue = stream->handle;
  cl_context owner = NULL;
  cl_device_id device = NULL;
  cl_command_queue_properties properties = 0;
  if (!queue) return dlg_invalid("the cl_command_queue is NULL");
  DLG_TRY(CL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof owner, &owner, NULL));
  DLG_TRY(CL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL));
  DLG_TRY(
      CL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
  if (owner != stream->context->handle || device != stream->context->device->handle)
    return dlg_invalid("the queue belongs to another context or device");
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    return dlg_invalid("the queue is out of order, and a stream must be in order");
  return CL(clRetainCommandQueue, queue);
}

static dlgpu_status create_queue(dlg_driver_stream *stream) {
  const dlg_driver_context *context = stream->context;
  cl_int code;
  stream->handle = dlg_cl.clCreateCommandQueue(context->handle, context->device->handle,
                                               CL_QUEUE_PROFILING_ENABLE, &code);
  return dlg_opencl_check(dlg_cl_names.clCreateCommandQueue, code);
}

dlgpu_status dlg_opencl_stream_open(dlg_driver_stream *stream, bool high_priority) {
  (void)high_priority; /* OpenCL 1.2 has no priorities */
  DLG_TRY(stream->is_foreign ? adopt_queue(stream) : create_queue(stream));
  dlg_opencl_stream *state = stream->state = dlg_alloc(sizeof *state);
  bool is_allocated = state;
  cl_int code = CL_OUT_OF_HOST_MEMORY;
  if (is_allocated) {
    dlg_mutex_init(&state->lock);
    atomic_init(&state->queued, stream->is_foreign); /* it may be busy already */
    state->scratch = dlg_cl.clCreateBuffer(stream->context->handle, CL_MEM_READ_WRITE,
                                           sizeof(cl_uint), NULL, &code);
  }
  if (code != CL_SUCCESS) dlg_opencl_stream_close(stream);
  return is_allocated ? dlg_opencl_check(dlg_cl_names.clCreateBuffer, code) : dlg_no_memory();
}

void dlg_opencl_stream_close(dlg_driver_stream *stream) {
  dlg_opencl_stream *state = stream->state;
  if (state && state->marker) dlg_cl.clReleaseEvent(state->marker);
  if (state && state->scratch) dlg_cl.clReleaseMemObject(state->scratch);
  dlg_cl.clReleaseCommandQueue(stream->handle);
  dlg_release(state);
}

dlgpu_status dlg_opencl_stream_finish(const dlg_driver_stream *stream) {
  dlg_opencl_stream *state = stream->state;
  uint64_t before = dlg_opencl_count(state);
  DLG_TRY(CL_WAIT(clFinish, stream->handle));
  atomic_store(&state->finished, before);
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_stream_wait(const dlg_driver_stream *stream, void *event) {
  cl_event after = event;
  return dlg_opencl_queued(stream,
                           CL(clEnqueueBarrierWithWaitList, stream->handle, 1, &after, NULL));
}

/* Under the stream's lock. */
static dlgpu_status renew_marker(const dlg_driver_stream *stream, bool is_timed) {
  dlg_opencl_stream *state = stream->state;
  uint64_t before = dlg_opencl_count(state);
  cl_event made = NULL;
  const cl_uint zero = 0;
  /* Some drivers stamp a marker before the work ahead of it is done; a real command is right. */
  if (is_timed)
    DLG_TRY(CL(clEnqueueFillBuffer, stream->handle, state->scratch, &zero, sizeof zero, 0,
               sizeof zero, 0, NULL, &made));
  else
    DLG_TRY(CL(clEnqueueMarkerWithWaitList, stream->handle, 0, NULL, &made));
  if (state->marker) dlg_cl.clReleaseEvent(state->marker);
  state->marker = made;
  state->marked = 0;
  DLG_TRY(CL_WAIT(clFlush, stream->handle));
  state->marked = before;
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_stream_query(const dlg_driver_stream *stream, bool *idle) {
  dlg_opencl_stream *state = stream->state;
  uint64_t queued = dlg_opencl_count(state);
  *idle = atomic_load(&state->finished) >= queued;
  if (*idle) return DLGPU_OK;
  dlg_lock(&state->lock);
  dlgpu_status status = state->marked < queued ? renew_marker(stream, false) : DLGPU_OK;
  if (status == DLGPU_OK) status = dlg_opencl_event_query(stream->context, state->marker, idle);
  dlg_unlock(&state->lock);
  return status;
}

dlgpu_status dlg_opencl_event_record(const dlg_driver_stream *stream, unsigned flags,
                                     void **event) {
  dlg_opencl_stream *state = stream->state;
  dlg_lock(&state->lock);
  dlgpu_status status = renew_marker(stream, flags & DLG_EVENT_TIMED);
  if (status == DLGPU_OK) status = CL(clRetainEvent, state->marker);
  if (status == DLGPU_OK) *event = state->marker;
  dlg_unlock(&state->lock);
  return status;
}

dlgpu_status dlg_opencl_event_adopt(const dlg_driver_context *context, void *event) {
  cl_context owner = NULL;
  cl_command_queue queue = NULL;
  DLG_TRY(CL(clGetEventInfo, event, CL_EVENT_CONTEXT, sizeof owner, &owner, NULL));
  if (owner != context->handle) return dlg_invalid("the event belongs to another context");
  DLG_TRY(CL(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL));
  return queue ? CL(clFlush, queue) : DLGPU_OK;
}

void dlg_opencl_event_close(const dlg_driver_context *context, void *event) {
  (void)context;
  dlg_cl.clReleaseEvent(event);
}

dlgpu_status dlg_opencl_event_finish(const dlg_driver_context *context, void *event) {
  (void)context;
  cl_event awaited = event;
  return CL_WAIT(clWaitForEvents, 1, &awaited);
}

dlgpu_status dlg_opencl_event_query(const dlg_driver_context *context, void *event, bool *done) {
  cl_int state = CL_QUEUED;
  DLG_TRY(CL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  *done = state == CL_COMPLETE;
  /* Only a wait, here an instant one, makes sure that the host sees what the commands wrote. */
  if (*done) return dlg_opencl_event_finish(context, event);
  return state < 0 ? dlg_opencl_check_wait("a queued command", state) : DLGPU_OK;
}

dlgpu_status dlg_opencl_event_elapsed(const dlg_driver_context *context, void *start, void *end,
                                      double *milliseconds) {
  (void)context;
  cl_ulong from = 0, to = 0;
  DLG_TRY(CL(clGetEventProfilingInfo, start, CL_PROFILING_COMMAND_END, sizeof from, &from, NULL));
  DLG_TRY(CL(clGetEventProfilingInfo, end, CL_PROFILING_COMMAND_END, sizeof to, &to, NULL));
  *milliseconds = (double)(cl_long)(to - from) / 1e6;
  return DLGPU_OK;
}
