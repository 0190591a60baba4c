/* Streams and events. */
#include "base/alloc.h"
#include "opencl/driver.h"

dlgpu_status dlg_opencl_work_failed(const char *call, cl_int code) {
  dlg_opencl_check(call, code);
  return dlg_fail_native(DLGPU_ERR_DEVICE_LOST, code,
                         "%s; queued work has failed, and the device is lost to this context",
                         dlg_cause());
}

dlgpu_status dlg_opencl_check_wait(const char *call, cl_int code) {
  /* OpenCL has no code for a kernel's fault. These are the ones that drivers use. */
  bool is_fault = code == CL_OUT_OF_RESOURCES || code == CL_INVALID_COMMAND_QUEUE ||
                  code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return is_fault ? dlg_opencl_work_failed(call, code) : dlg_opencl_check(call, code);
}

cl_int dlg_opencl_finish(const dlg_driver_context *context, cl_command_queue queue) {
  if (!context->device->quirks.finishes_by_marker) return dlg_cl.clFinish(queue);
  cl_event marker = NULL;
  cl_int code = dlg_cl.clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker);
  if (code != CL_SUCCESS) return code;
  code = dlg_cl.clWaitForEvents(1, &marker);
  dlg_cl.clReleaseEvent(marker);
  return code;
}

void dlg_opencl_finish_anyhow(const dlg_driver_stream *stream) {
  if (dlg_opencl_finish(stream->context, stream->handle) != CL_SUCCESS)
    dlg_opencl_finish(stream->context, stream->handle);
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
  return dlg_opencl_check("clCreateCommandQueue", code);
}

static dlgpu_status make_state(dlg_driver_stream *stream) {
  dlg_opencl_stream *state = stream->state = dlg_alloc(sizeof *state);
  if (!state) return dlg_no_memory();
  dlg_mutex_init(&state->lock);
  atomic_init(&state->queued, stream->is_foreign); /* it may be busy already */
  DLG_TRY(dlg_opencl_create_buffer(stream->context, 0, sizeof(cl_uint), NULL, &state->scratch));
  return dlg_opencl_watch_open(stream);
}

dlgpu_status dlg_opencl_stream_open(dlg_driver_stream *stream, bool high_priority) {
  (void)high_priority; /* OpenCL 1.2 has no priorities */
  DLG_TRY(stream->is_foreign ? adopt_queue(stream) : create_queue(stream));
  dlgpu_status status = make_state(stream);
  if (status != DLGPU_OK) dlg_opencl_stream_close(stream);
  return status;
}

void dlg_opencl_stream_close(dlg_driver_stream *stream) {
  dlg_opencl_stream *state = stream->state;
  if (state) dlg_opencl_watch_close(stream);
  if (state && state->marker) dlg_cl.clReleaseEvent(state->marker);
  if (state && state->scratch) dlg_cl.clReleaseMemObject(state->scratch);
  dlg_cl.clReleaseCommandQueue(stream->handle);
  dlg_release(state);
}

dlgpu_status dlg_opencl_stream_finish(const dlg_driver_stream *stream) {
  dlg_opencl_stream *state = stream->state;
  uint64_t before = dlg_opencl_count(state), end;
  /* The wait goes ahead regardless: callers free memory on the strength of it. */
  dlgpu_status begun = dlg_opencl_watch_begin(stream, &end);
  cl_int code = dlg_opencl_finish(stream->context, stream->handle);
  dlgpu_status waited = dlg_opencl_check_wait("clFinish", code);
  DLG_TRY(dlg_opencl_watch_end(stream, end, waited == DLGPU_OK ? begun : waited));
  atomic_store(&state->finished, before);
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_stream_wait(const dlg_driver_stream *stream, void *event) {
  return dlg_opencl_queued(stream, dlg_opencl_watch_follow(stream, event));
}

/* Under the stream's lock. It follows what was queued at the count `before`. */
static dlgpu_status renew_marker(const dlg_driver_stream *stream, bool is_timed, uint64_t before,
                                 uint64_t end) {
  dlg_opencl_stream *state = stream->state;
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
  state->marked_end = end;
  return DLGPU_OK;
}

static dlgpu_status ask_event(cl_event event, bool *done) {
  cl_int state = CL_QUEUED;
  DLG_TRY(CL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  *done = state == CL_COMPLETE;
  /* Only a wait, here an instant one, makes sure that the host sees what the commands wrote. */
  if (*done) return CL_WAIT(clWaitForEvents, 1, &event);
  return state < 0 ? dlg_opencl_work_failed("a queued command", state) : DLGPU_OK;
}

dlgpu_status dlg_opencl_stream_query(const dlg_driver_stream *stream, bool *idle) {
  dlg_opencl_stream *state = stream->state;
  uint64_t queued = dlg_opencl_count(state), end;
  *idle = atomic_load(&state->finished) >= queued;
  if (*idle) return DLGPU_OK;
  DLG_TRY(dlg_opencl_watch_begin(stream, &end));
  dlg_lock(&state->lock);
  dlgpu_status status =
      state->marked < queued ? renew_marker(stream, false, queued, end) : DLGPU_OK;
  if (status == DLGPU_OK) status = ask_event(state->marker, idle);
  end = state->marked_end;
  dlg_unlock(&state->lock);
  return *idle || status != DLGPU_OK ? dlg_opencl_watch_end(stream, end, status) : DLGPU_OK;
}

dlgpu_status dlg_opencl_event_record(const dlg_driver_stream *stream, unsigned flags,
                                     void **event) {
  dlg_opencl_stream *state = stream->state;
  uint64_t before = dlg_opencl_count(state), end;
  DLG_TRY(dlg_opencl_watch_begin(stream, &end));
  dlg_lock(&state->lock);
  dlgpu_status status = renew_marker(stream, flags & DLG_EVENT_TIMED, before, end);
  if (status == DLGPU_OK) status = dlg_opencl_watch_mark(stream, state->marker, end);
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
  cl_event awaited = event;
  return dlg_opencl_watch_event_end(context, event, CL_WAIT(clWaitForEvents, 1, &awaited));
}

dlgpu_status dlg_opencl_event_query(const dlg_driver_context *context, void *event, bool *done) {
  *done = false;
  dlgpu_status status = ask_event(event, done);
  return *done || status != DLGPU_OK ? dlg_opencl_watch_event_end(context, event, status)
                                     : DLGPU_OK;
}

dlgpu_status dlg_opencl_event_elapsed(const dlg_driver_context *context, void *start, void *end,
                                      double *milliseconds) {
  const dlg_device *device = context->device;
  if (device->quirks.has_no_clock)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED, "version %s of the driver of %s does not time events",
                    device->info.driver_version, device->info.name);
  cl_ulong from = 0, to = 0;
  DLG_TRY(CL(clGetEventProfilingInfo, start, CL_PROFILING_COMMAND_END, sizeof from, &from, NULL));
  DLG_TRY(CL(clGetEventProfilingInfo, end, CL_PROFILING_COMMAND_END, sizeof to, &to, NULL));
  *milliseconds = (double)(cl_long)(to - from) / (device->quirks.converts_ticks ? 24e3 : 1e6);
  return DLGPU_OK;
}
