#include "core/wait/wait.h"

#include "core/wait/managed.h"

static dlgpu_status finish_asleep(dlgpu_stream *stream) {
  const dlgpu_context *context = stream->context;
  void *event;
  DLG_TRY(context->backend->event_record(&stream->driver, DLG_EVENT_SLEEPS, &event));
  dlgpu_status status = context->backend->event_finish(&context->driver, event);
  context->backend->event_close(&context->driver, event);
  return status;
}

/* A wait that fails may have left the work running, so there is a second. The failure stands: the
 * driver may have dropped a command, and tells that only once. */
static dlgpu_status finish(const dlg_driver_stream *stream, dlgpu_status *last) {
  const dlg_backend *backend = stream->context->device->backend;
  dlgpu_status first = backend->stream_finish(stream);
  *last =
      first == DLGPU_OK || first == DLGPU_ERR_DEVICE_LOST ? first : backend->stream_finish(stream);
  return *last == DLGPU_ERR_DEVICE_LOST ? *last : first;
}

dlgpu_status dlg_driver_stream_finish(const dlg_driver_stream *stream) {
  return finish(stream, &(dlgpu_status){DLGPU_OK});
}

dlgpu_status dlg_stream_try_drain(dlgpu_stream *stream, bool *is_over) {
  dlgpu_context *context = stream->context;
  /* The wait goes ahead regardless: callers free memory on the strength of it. */
  dlgpu_status handed_back = dlg_managed_hand_back(stream), last = DLGPU_OK;
  uint64_t tick = dlg_wait_begins(stream);
  bool slept = atomic_load(&context->sleeps) && finish_asleep(stream) == DLGPU_OK;
  dlgpu_status status = slept ? DLGPU_OK : finish(&stream->driver, &last);
  if (last == DLGPU_OK)
    dlg_wait_ended(stream, tick);
  else if (is_over && last != DLGPU_ERR_DEVICE_LOST && !atomic_load(&context->is_lost))
    *is_over = false;
  return status == DLGPU_OK ? handed_back : dlg_context_note(context, status);
}

static dlgpu_status drain(dlgpu_stream *stream, void *unused) {
  (void)unused;
  return dlg_stream_drain(stream);
}

dlgpu_status dlg_wait_for(dlgpu_context *context, dlg_past work) {
  return dlg_each_stream(context, work, drain, NULL);
}

static dlgpu_status try_drain(dlgpu_stream *stream, void *is_over) {
  return dlg_stream_try_drain(stream, is_over);
}

bool dlg_wait_to_release(dlgpu_context *context, dlg_past work) {
  bool is_over = true;
  dlg_each_stream(context, work, try_drain, &is_over);
  return is_over && !atomic_load(&context->has_stray_work);
}

dlgpu_status dlg_stream_mark(dlgpu_stream *stream, unsigned flags, void **event) {
  DLG_TRY(dlg_managed_hand_back(stream));
  dlgpu_status status = stream->context->backend->event_record(&stream->driver, flags, event);
  dlg_stream_stamp(stream);
  return status;
}

static bool runs_in_process(const dlgpu_context *context) {
  return dlg_info(context)->type == DLGPU_DEVICE_CPU;
}

static void finish_work(dlgpu_context *context, void *unused) {
  (void)unused;
  if (runs_in_process(context)) dlg_wait_for(context, DLG_ALL_WORK);
}

static void finish_all_work(void) {
  dlg_each_context(finish_work, NULL);
}

void dlg_context_guard_exit(const dlgpu_context *context) {
  if (runs_in_process(context)) dlg_at_exit(finish_all_work);
}

dlgpu_status dlg_inject(dlgpu_context *context, dlg_call_kind kind) {
  dlgpu_status status = dlg_faults_count(kind);
  /* A lost device runs nothing more, so the caller may now free what queued copies use. */
  if (status != DLGPU_OK && dlg_context_note(context, status) == DLGPU_ERR_DEVICE_LOST)
    dlg_wait_for(context, DLG_ALL_WORK);
  return status;
}

dlgpu_status dlg_admit(dlgpu_context *context, dlg_call_kind kind) {
  DLG_TRY(dlg_check_context(context));
  return dlg_inject(context, kind);
}
