/* Waiting for a stream, and asking whether it is idle. */
#include "core/queue/callbacks.h"
#include "core/wait/managed.h"

dlgpu_status dlg_stream_settle(dlgpu_stream *stream) {
  dlg_callback_counts callbacks = dlg_callbacks_queued(stream);
  dlgpu_status status = dlg_stream_drain(stream);
  dlg_callbacks_await(stream, callbacks);
  return status;
}

dlgpu_context *dlgpu_stream_context(const dlgpu_stream *stream) {
  return stream ? stream->context : NULL;
}

static dlgpu_status synchronize(dlgpu_stream *stream) {
  /* On a lost device the callbacks are still waited for. */
  dlgpu_status status = dlg_check_stream(stream);
  if (status != DLGPU_OK && status != DLGPU_ERR_DEVICE_LOST) return status;
  status = dlg_stream_settle(stream);
  DLG_TRY(dlg_admit(stream->context, DLG_CALL_SYNCHRONIZE));
  return status;
}

dlgpu_status dlgpu_stream_synchronize(dlgpu_stream *stream) {
  return dlg_finish_on_stream(__func__, stream, synchronize(stream));
}

static dlgpu_status query(dlgpu_stream *stream, bool *idle) {
  DLG_TRY(DLG_OUTPUT(idle));
  DLG_TRY(dlg_check_stream(stream));
  DLG_TRY(dlg_managed_hand_back(stream));
  return stream->context->backend->stream_query(&stream->driver, idle);
}

dlgpu_status dlgpu_stream_query(dlgpu_stream *stream, bool *idle) {
  return dlg_finish_on_stream(__func__, stream, query(stream, idle));
}
