/* Streams and events. */
#include "cuda/driver.h"

static dlgpu_status check_foreign_stream(const dlg_driver_stream *stream) {
  enum { PER_THREAD_STREAM = 2 };
  if ((uintptr_t)stream->handle == PER_THREAD_STREAM)
    return dlg_fail(
        DLGPU_ERR_UNSUPPORTED,
        "the per-thread stream is another one on each thread, so no order could be kept on it");
  CUcontext owner = NULL;
  DLG_TRY(CU(cuStreamGetCtx, stream->handle, &owner));
  return owner == stream->context->handle ? DLGPU_OK
                                          : dlg_invalid("the stream belongs to another context");
}

dlgpu_status dlg_cuda_stream_open(dlg_driver_stream *stream, bool high_priority) {
  if (stream->is_foreign) return IN_CONTEXT(stream->context, check_foreign_stream(stream));
  enum { HIGHEST = -100 }; /* lower is higher, and the driver clamps it */
  CUstream handle = NULL;
  DLG_TRY(IN_CONTEXT(stream->context, CU(cuStreamCreateWithPriority, &handle,
                                         CU_STREAM_NON_BLOCKING, high_priority ? HIGHEST : 0)));
  stream->handle = handle;
  return DLGPU_OK;
}

void dlg_cuda_stream_close(dlg_driver_stream *stream) {
  if (!stream->is_foreign)
    RELEASE_IN_CONTEXT(stream->context, dlg_cu.cuStreamDestroy_v2(stream->handle));
}

dlgpu_status dlg_cuda_stream_finish(const dlg_driver_stream *stream) {
  return IN_CONTEXT(stream->context, CU(cuStreamSynchronize, stream->handle));
}

static dlgpu_status check_query(const char *call, CUresult result, bool *done) {
  *done = result == CUDA_SUCCESS;
  return result == CUDA_ERROR_NOT_READY ? DLGPU_OK
                                        : dlg_vendor_check(DLGPU_LIB_CUDA, call, (int)result);
}

dlgpu_status dlg_cuda_stream_query(const dlg_driver_stream *stream, bool *idle) {
  return IN_CONTEXT(stream->context,
                    check_query("cuStreamQuery", dlg_cu.cuStreamQuery(stream->handle), idle));
}

dlgpu_status dlg_cuda_stream_wait(const dlg_driver_stream *stream, void *event) {
  return IN_CONTEXT(stream->context, CU(cuStreamWaitEvent, stream->handle, event, 0));
}

static dlgpu_status record(CUstream stream, unsigned flags, void **out) {
  CUevent event = NULL;
  DLG_TRY(CU(cuEventCreate, &event,
             (flags & DLG_EVENT_TIMED ? 0 : CU_EVENT_DISABLE_TIMING) |
                 (flags & DLG_EVENT_SLEEPS ? CU_EVENT_BLOCKING_SYNC : 0)));
  dlgpu_status status = CU(cuEventRecord, event, stream);
  if (status == DLGPU_OK)
    *out = event;
  else
    dlg_cu.cuEventDestroy_v2(event);
  return status;
}

dlgpu_status dlg_cuda_event_record(const dlg_driver_stream *stream, unsigned flags, void **event) {
  return IN_CONTEXT(stream->context, record(stream->handle, flags, event));
}

void dlg_cuda_event_close(const dlg_driver_context *context, void *event) {
  RELEASE_IN_CONTEXT(context, dlg_cu.cuEventDestroy_v2(event));
}

dlgpu_status dlg_cuda_event_finish(const dlg_driver_context *context, void *event) {
  return IN_CONTEXT(context, CU(cuEventSynchronize, event));
}

dlgpu_status dlg_cuda_event_query(const dlg_driver_context *context, void *event, bool *done) {
  return IN_CONTEXT(context, check_query("cuEventQuery", dlg_cu.cuEventQuery(event), done));
}

dlgpu_status dlg_cuda_event_elapsed(const dlg_driver_context *context, void *start, void *end,
                                    double *milliseconds) {
  float elapsed = 0;
  dlgpu_status status = IN_CONTEXT(context, CU(cuEventElapsedTime, &elapsed, start, end));
  *milliseconds = elapsed;
  if (status == DLGPU_OK || dlg_cause_native() != CUDA_ERROR_INVALID_HANDLE) return status;
  return dlg_fail_native(DLGPU_ERR_INVALID, CUDA_ERROR_INVALID_HANDLE,
                         "a wrapped event is untimed, or was never recorded");
}
