#include "core/lifetime/stream.h"

#include "base/alloc.h"
#include "core/launch/graph.h"
#include "core/native/libraries.h"
#include "core/queue/callbacks.h"
#include "core/wait/managed.h"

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
  dlg_callbacks_init(stream);
  dlg_list_init(&stream->held);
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

void dlg_stream_close(dlgpu_stream *stream) {
  dlg_trace_close_track(stream);
  dlg_library_handles_close(stream);
  stream->context->backend->stream_close(&stream->driver);
  dlg_release(stream);
}

static void close_users_stream(dlgpu_stream *stream) {
  dlgpu_context *context = stream->context;
  dlg_stream_close(stream);
  dlg_context_release(context);
}

/* Unlike the default stream, one of the user's holds its context. */
static dlgpu_status open_users_stream(dlgpu_context *context, dlg_driver_stream driver,
                                      bool high_priority, dlgpu_stream **out) {
  DLG_TRY(dlg_stream_open(context, driver, high_priority, out));
  (*out)->close = close_users_stream;
  dlg_context_retain(context);
  return DLGPU_OK;
}

static dlgpu_status create(dlgpu_context *context, uint32_t flags, dlgpu_stream **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_admit(context, DLG_CALL_STREAM));
  if (flags & ~(uint32_t)DLGPU_STREAM_HIGH_PRIORITY)
    return dlg_invalid("0x%x holds unknown flags", (unsigned)flags);
  return open_users_stream(context, (dlg_driver_stream){0}, flags, out);
}

dlgpu_status dlgpu_stream_create(dlgpu_context *context, uint32_t flags, dlgpu_stream **out) {
  return dlg_finish_on(__func__, context, create(context, flags, out));
}

static dlgpu_status wrap_stream(dlgpu_context *context, void *native, dlgpu_stream **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_check_context(context));
  DLG_TRY(dlg_require_driver(context->backend));
  return open_users_stream(context, (dlg_driver_stream){.handle = native, .is_foreign = true},
                           false, out);
}

dlgpu_status dlgpu_stream_wrap(dlgpu_context *context, void *native, dlgpu_stream **out) {
  return dlg_finish_on(__func__, context, wrap_stream(context, native, out));
}

/* Nothing could ever be ordered after the work that is left running on a stream that must go. */
static void lose_track(dlgpu_context *context) {
  atomic_store(&context->has_stray_work, true);
  dlg_context_note(context,
                   dlg_fail_reworded(DLGPU_ERR_DEVICE_LOST,
                                     "%s; a wrapped stream was destroyed without that wait, "
                                     "and the device is lost to this context",
                                     dlg_cause()));
}

static void retire(void *argument) {
  dlgpu_stream *stream = argument;
  bool is_over = true;
  dlg_stream_try_drain(stream, &is_over);
  if (!is_over && !stream->driver.is_foreign) {
    dlg_postpone(stream->context, &stream->postponed, retire, stream);
    return;
  }
  if (!is_over) lose_track(stream->context);
  dlg_managed_pass_to_default(stream);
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
