/* Streams and events. */
#include "fake/cuda/driver.h"

static CUresult queue_of(CUstream stream, fake_queue **out) {
  *out = stream ? (fake_queue *)stream : ((CUcontext)current_context())->null_stream;
  return stream ? check_own(stream, FAKE_QUEUE) : CUDA_SUCCESS;
}

CUresult submit(CUstream stream, const fake_command *command) {
  fake_queue *queue;
  TRY(queue_of(stream, &queue));
  return fake_enqueue(queue, command) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult wait_for(fake_point point) {
  fake_wait(point);
  return device_state();
}

static CUresult ask_about(fake_point point) {
  return fake_poll(point) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult fake_cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
  ENTER_CONTEXT();
  (void)priority;
  if (flags != CU_STREAM_NON_BLOCKING) fake_violation("it would be ordered against other streams");
  *stream = (CUstream)fake_queue_create(current_context());
  return CUDA_SUCCESS;
}

CUresult fake_cuStreamDestroy_v2(CUstream stream) {
  ENTER_RELEASE();
  TRY(check_own(stream, FAKE_QUEUE));
  fake_release(stream);
  return released(fault);
}

CUresult fake_cuStreamGetCtx(CUstream stream, CUcontext *context) {
  ENTER();
  if (!stream) TRY(check_context());
  if (stream && !fake_check(stream, FAKE_QUEUE, NULL)) return CUDA_ERROR_INVALID_HANDLE;
  *context = (CUcontext)(stream ? ((fake_object *)stream)->context : current_context());
  return CUDA_SUCCESS;
}

CUresult fake_cuStreamSynchronize(CUstream stream) {
  ENTER_CONTEXT();
  fake_queue *queue;
  TRY(queue_of(stream, &queue));
  return wait_for(fake_queue_end(queue));
}

CUresult fake_cuStreamQuery(CUstream stream) {
  ENTER_CONTEXT();
  fake_queue *queue;
  TRY(queue_of(stream, &queue));
  return ask_about(fake_queue_end(queue));
}

CUresult fake_cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  ENTER_CONTEXT();
  if (flags) return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
  if (!fake_check(event, FAKE_EVENT, NULL)) return CUDA_ERROR_INVALID_HANDLE;
  return submit(stream, &(fake_command){.after = ((fake_event *)event)->point});
}

typedef void stream_callback(CUstream stream, CUresult result, void *user);

/* It runs under the fakes' lock, so one that calls the driver never returns. */
static void call_back(const fake_command *command, bool is_lost) {
  ((stream_callback *)command->function)(NULL, is_lost ? ILLEGAL_ADDRESS : CUDA_SUCCESS,
                                         command->user);
}

CUresult fake_cuStreamAddCallback(CUstream stream, stream_callback *run, void *user,
                                  unsigned flags) {
  ENTER_CONTEXT();
  if (flags) return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
  return submit(stream,
                &(fake_command){.call = call_back, .function = (void (*)(void))run, .user = user});
}

CUresult fake_cuEventCreate(CUevent *event, unsigned flags) {
  ENTER_CONTEXT();
  fake_event *made = fake_create(current_context(), FAKE_EVENT, sizeof *made);
  made->is_timed = !(flags & CU_EVENT_DISABLE_TIMING);
  *event = (CUevent)made;
  return CUDA_SUCCESS;
}

CUresult fake_cuEventDestroy_v2(CUevent event) {
  ENTER_RELEASE();
  TRY(check_own(event, FAKE_EVENT));
  fake_release(event);
  return released(fault);
}

CUresult fake_cuEventRecord(CUevent event, CUstream stream) {
  ENTER_CONTEXT();
  fake_queue *queue;
  TRY(check_own(event, FAKE_EVENT));
  TRY(queue_of(stream, &queue));
  fake_enqueue(queue, &(fake_command){.action = FAKE_MARK});
  ((fake_event *)event)->point = fake_queue_end(queue);
  return CUDA_SUCCESS;
}

CUresult fake_cuEventQuery(CUevent event) {
  ENTER_CONTEXT();
  TRY(check_own(event, FAKE_EVENT));
  return ask_about(((fake_event *)event)->point);
}

CUresult fake_cuEventSynchronize(CUevent event) {
  ENTER_CONTEXT();
  TRY(check_own(event, FAKE_EVENT));
  return wait_for(((fake_event *)event)->point);
}

/* The clock ticks one microsecond for each command. */
static CUresult time_of(CUevent handle, double *microseconds) {
  TRY(check_own(handle, FAKE_EVENT));
  const fake_event *event = (fake_event *)handle;
  if (!event->is_timed || !event->point.queue) return CUDA_ERROR_INVALID_HANDLE;
  *microseconds = (double)event->point.serial;
  return ask_about(event->point);
}

CUresult fake_cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  ENTER_CONTEXT();
  double from, to;
  TRY(time_of(start, &from));
  TRY(time_of(end, &to));
  *milliseconds = (float)((to - from) / 1000);
  return CUDA_SUCCESS;
}
