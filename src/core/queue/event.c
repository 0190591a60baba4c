#include "base/alloc.h"
#include "core/queue/submit.h"

struct dlgpu_event {
  dlgpu_context *context;
  void *handle;
  bool is_timed, is_foreign;
};

/* On failure the handle is closed, unless it is foreign. */
static dlgpu_status publish(dlgpu_event event, dlgpu_event **out) {
  *out = dlg_alloc(sizeof **out);
  if (!*out) {
    if (!event.is_foreign)
      event.context->backend->event_close(&event.context->driver, event.handle);
    return dlg_no_memory();
  }
  **out = event;
  dlg_context_retain(event.context);
  return DLGPU_OK;
}

static dlgpu_status record(dlgpu_stream *stream, uint32_t flags, dlgpu_event **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_check_stream(stream));
  DLG_TRY(dlg_inject(stream->context, DLG_CALL_EVENT));
  if (flags & ~(uint32_t)DLGPU_EVENT_UNTIMED)
    return dlg_invalid("0x%x holds unknown flags", (unsigned)flags);
  dlgpu_event event = {.context = stream->context, .is_timed = !flags};
  unsigned sleeps = atomic_load(&stream->context->sleeps) ? DLG_EVENT_SLEEPS : 0;
  DLG_TRY(dlg_stream_mark(stream, (event.is_timed ? DLG_EVENT_TIMED : 0) | sleeps, &event.handle));
  return publish(event, out);
}

dlgpu_status dlgpu_event_record(dlgpu_stream *stream, uint32_t flags, dlgpu_event **out) {
  return dlg_finish_work(__func__, stream, record(stream, flags, out));
}

static dlgpu_status wrap(dlgpu_context *context, void *native, dlgpu_event **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_check_context(context));
  DLG_TRY(dlg_require_driver(context->backend));
  if (!native) return dlg_invalid("the native event is NULL");
  if (context->backend->event_adopt)
    DLG_TRY(context->backend->event_adopt(&context->driver, native));
  return publish((dlgpu_event){context, native, .is_timed = true, .is_foreign = true}, out);
}

dlgpu_status dlgpu_event_wrap(dlgpu_context *context, void *native, dlgpu_event **out) {
  return dlg_finish_on(__func__, context, wrap(context, native, out));
}

void *dlgpu_event_native(const dlgpu_event *event) {
  return event ? dlg_native(event->context->backend, event->handle) : NULL;
}

void dlgpu_event_destroy(dlgpu_event *event) {
  if (!event || dlg_forked()) return;
  if (!event->is_foreign)
    event->context->backend->event_close(&event->context->driver, event->handle);
  dlg_context_release(event->context);
  dlg_release(event);
}

static dlgpu_status synchronize(const dlgpu_event *event) {
  if (!event) return dlg_check_process();
  dlgpu_context *context = event->context;
  DLG_TRY(dlg_check_context(context));
  return dlg_context_note(context, context->backend->event_finish(&context->driver, event->handle));
}

dlgpu_status dlgpu_event_synchronize(dlgpu_event *event) {
  dlgpu_status status = synchronize(event);
  if (status == DLGPU_OK && event) status = dlg_inject(event->context, DLG_CALL_SYNCHRONIZE);
  return dlg_finish(__func__, status);
}

static dlgpu_status query(const dlgpu_event *event, bool *done) {
  DLG_TRY(DLG_OUTPUT(done));
  DLG_TRY(dlg_check_process());
  *done = !event;
  if (!event) return DLGPU_OK;
  dlgpu_context *context = event->context;
  DLG_TRY(dlg_check_context(context));
  return dlg_context_note(context,
                          context->backend->event_query(&context->driver, event->handle, done));
}

dlgpu_status dlgpu_event_query(dlgpu_event *event, bool *done) {
  return dlg_finish(__func__, query(event, done));
}

static dlgpu_status elapsed(const dlgpu_event *start, const dlgpu_event *end,
                            double *milliseconds) {
  DLG_TRY(DLG_OUTPUT(milliseconds));
  if (!start || !end) return dlg_invalid("an event is NULL");
  if (!start->is_timed || !end->is_timed)
    return dlg_invalid("an event was recorded untimed, with DLGPU_EVENT_UNTIMED");
  if (start->context != end->context) return dlg_invalid("the events belong to different contexts");
  DLG_TRY(synchronize(start));
  DLG_TRY(synchronize(end));
  dlgpu_context *context = end->context;
  return dlg_context_note(context, context->backend->event_elapsed(&context->driver, start->handle,
                                                                   end->handle, milliseconds));
}

dlgpu_status dlgpu_event_elapsed(dlgpu_event *start, dlgpu_event *end, double *milliseconds) {
  return dlg_finish(__func__, elapsed(start, end, milliseconds));
}

static dlgpu_status make_wait(dlgpu_stream *stream, const dlgpu_event *event) {
  DLG_TRY(dlg_check_stream(stream));
  if (!event) return DLGPU_OK;
  dlgpu_context *context = stream->context;
  bool can_wait = event->context == context || (event->context->backend == context->backend &&
                                                context->backend->events_cross_contexts);
  if (!can_wait) return synchronize(event);
  DLG_TRY(dlg_check_context(event->context));
  dlgpu_status status = context->backend->stream_wait(&stream->driver, event->handle);
  dlg_stream_stamp(stream);
  return dlg_context_note(context, status);
}

dlgpu_status dlgpu_stream_wait(dlgpu_stream *stream, dlgpu_event *event) {
  return dlg_finish_noted(__func__, stream, make_wait(stream, event));
}
