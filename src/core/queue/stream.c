#include "core/queue/stream.h"

#include "base/alloc.h"
#include "core/launch/graph.h"
#include "core/memory/managed.h"
#include "core/native/libraries.h"

dlgpu_status dlg_stream_open(dlgpu_context *context, dlg_driver_stream driver, bool high_priority,
                             dlgpu_stream **out) {
  dlgpu_stream *stream = dlg_alloc(sizeof *stream);
  if (!stream) return dlg_no_memory();
  stream->driver = driver;
  stream->driver.context = &context->driver;
  stream->context = context;
  dlgpu_status status = context->backend->stream_open(&stream->driver, high_priority);
  if (status != DLGPU_OK) {
    dlg_release(stream);
    return status;
  }
  atomic_init(&stream->holds, 1);
  /* Whatever an earlier owner of its seat queued is done. */
  atomic_init(&stream->finished_at, dlg_wait_begins(stream));
  dlg_mutex_init(&stream->lock);
  dlg_callbacks_init(&stream->callbacks);
  dlg_list_init(&stream->borrowed);
  dlg_trace_open_track(stream);
  status = dlg_roster_add(stream);
  if (status != DLGPU_OK) {
    dlg_stream_close(stream);
    return status;
  }
  if (driver.is_foreign) dlg_stream_expose(stream);
  *out = stream;
  return DLGPU_OK;
}

dlgpu_status dlg_stream_add(dlgpu_context *context, dlg_driver_stream driver, bool high_priority,
                            dlgpu_stream **out) {
  DLG_TRY(dlg_stream_open(context, driver, high_priority, out));
  dlg_context_retain(context);
  return DLGPU_OK;
}

void dlg_stream_close(dlgpu_stream *stream) {
  dlg_trace_close_track(stream);
  dlg_library_handles_close(stream);
  stream->context->backend->stream_close(&stream->driver);
  dlg_release(stream);
}

/* The default stream never gets here with its last hold: that one is the context's. */
void dlg_stream_release(dlgpu_stream *stream) {
  if (atomic_fetch_sub(&stream->holds, 1) != 1) return;
  dlgpu_context *context = stream->context;
  dlg_stream_close(stream);
  dlg_context_release(context);
}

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

dlgpu_status dlg_stream_outwait(dlgpu_stream *stream, bool *is_over) {
  dlgpu_context *context = stream->context;
  /* The wait goes ahead regardless: callers free memory on the strength of it. */
  dlgpu_status returned = dlg_managed_return(stream), last = DLGPU_OK;
  uint64_t tick = dlg_wait_begins(stream);
  bool slept = atomic_load(&context->sleeps) && finish_asleep(stream) == DLGPU_OK;
  dlgpu_status status = slept ? DLGPU_OK : finish(&stream->driver, &last);
  if (last == DLGPU_OK)
    dlg_wait_ended(stream, tick);
  else if (is_over && last != DLGPU_ERR_DEVICE_LOST && !atomic_load(&context->is_lost))
    *is_over = false;
  return status == DLGPU_OK ? returned : dlg_context_note(context, status);
}

dlgpu_status dlg_stream_settle(dlgpu_stream *stream) {
  uint64_t callbacks = dlg_callbacks_queued(stream);
  dlgpu_status status = dlg_stream_drain(stream);
  dlg_callbacks_await(stream, callbacks);
  return status;
}

static dlgpu_status drain(dlgpu_stream *stream, void *unused) {
  (void)unused;
  return dlg_stream_drain(stream);
}

dlgpu_status dlg_wait_for(dlgpu_context *context, dlg_past work) {
  return dlg_each_stream(context, work, drain, NULL);
}

static dlgpu_status outwait(dlgpu_stream *stream, void *is_over) {
  return dlg_stream_outwait(stream, is_over);
}

bool dlg_wait_to_release(dlgpu_context *context, dlg_past work) {
  bool is_over = true;
  dlg_each_stream(context, work, outwait, &is_over);
  return is_over && !atomic_load(&context->has_stray_work);
}

dlgpu_status dlg_stream_mark(dlgpu_stream *stream, unsigned flags, void **event) {
  DLG_TRY(dlg_managed_return(stream));
  dlgpu_status status = stream->context->backend->event_record(&stream->driver, flags, event);
  dlg_stream_stamp(stream);
  return status;
}

static dlgpu_status create(dlgpu_context *context, uint32_t flags, dlgpu_stream **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_admit(context, DLG_CALL_STREAM));
  if (flags & ~(uint32_t)DLGPU_STREAM_HIGH_PRIORITY)
    return dlg_invalid("0x%x holds unknown flags", (unsigned)flags);
  return dlg_stream_add(context, (dlg_driver_stream){0}, flags, out);
}

dlgpu_status dlgpu_stream_create(dlgpu_context *context, uint32_t flags, dlgpu_stream **out) {
  return dlg_finish_on(__func__, context, create(context, flags, out));
}

/* Nothing could ever be ordered after the work that is left running on a stream that must go. */
static void lose_track(dlgpu_context *context) {
  atomic_store(&context->has_stray_work, true);
  dlg_context_note(context, dlg_fail_native(DLGPU_ERR_DEVICE_LOST, dlg_cause_native(),
                                            "%s; a wrapped stream was destroyed without that wait, "
                                            "and the device is lost to this context",
                                            dlg_cause()));
}

static void retire(void *argument) {
  dlgpu_stream *stream = argument;
  bool is_over = true;
  dlg_stream_outwait(stream, &is_over);
  if (!is_over && !stream->driver.is_foreign) {
    dlg_postpone(stream->context, &stream->postponed, retire, stream);
    return;
  }
  if (!is_over) lose_track(stream->context);
  dlg_managed_bequeath(stream);
  dlg_roster_remove(stream);
  /* Its owner may destroy a foreign stream next, so other threads must have let go of it. */
  while (stream->driver.is_foreign && !dlg_in_callback() && atomic_load(&stream->holds) > 1)
    dlg_thread_yield();
  dlg_stream_release(stream);
}

void dlgpu_stream_destroy(dlgpu_stream *stream) {
  if (!stream || dlg_forked() || stream == stream->context->stream) return;
  if (stream->recording) {
    dlg_graph_abandon(stream);
    return;
  }
  /* Callbacks may queue more work, so the device is waited for last. */
  dlg_callbacks_stop(stream);
  retire(stream);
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
  DLG_TRY(dlg_managed_return(stream));
  return stream->context->backend->stream_query(&stream->driver, idle);
}

dlgpu_status dlgpu_stream_query(dlgpu_stream *stream, bool *idle) {
  return dlg_finish_on_stream(__func__, stream, query(stream, idle));
}
