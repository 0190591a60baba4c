/* Waiting for the work on streams: the host waits, or one stream waits for others on the device. */
#ifndef DLG_WAIT_H
#define DLG_WAIT_H

#include "core/diagnostics/fault.h"
#include "core/diagnostics/trace.h"
#include "core/wait/roster.h"

/* Around any wait for all of a stream's work: the tick to start with, and what success means. */
static inline uint64_t dlg_wait_begins(dlgpu_stream *stream) {
  return atomic_fetch_add(&stream->context->clock, 1) + 1;
}

static inline void dlg_wait_ended(dlgpu_stream *stream, uint64_t tick) {
  atomic_store_explicit(&stream->finished_at, tick, memory_order_release);
  if (stream->context->is_traced) dlg_trace_collect(stream);
}

/* Waits for the device, with no bookkeeping. */
dlgpu_status dlg_driver_stream_finish(const dlg_driver_stream *stream);
/* Waits for the device. If the driver refuses to, and has not lost the device, the work may still
 * be running: then this clears `is_over`, which may be NULL. */
dlgpu_status dlg_stream_try_drain(dlgpu_stream *stream, bool *is_over);

static inline dlgpu_status dlg_stream_drain(dlgpu_stream *stream) {
  return dlg_stream_try_drain(stream, NULL);
}

/* The host waits for `work`. */
dlgpu_status dlg_wait_for(dlgpu_context *context, dlg_past work);
/* The same, and whether what the work uses may now be released. If not, see object/postponed.h. */
bool dlg_wait_to_release(dlgpu_context *context, dlg_past work);
/* The stream's later work waits for `work`, whose crowd no longer grows. The caller stamps it. */
dlgpu_status dlg_stream_follow(dlgpu_stream *stream, dlg_past work);
/* The same for all that has been queued on one seat. */
dlgpu_status dlg_stream_follow_seat(dlgpu_stream *stream, uint32_t seat);
/* Records an event that the user will learn of, after handing managed memory back to the host. */
dlgpu_status dlg_stream_mark(dlgpu_stream *stream, unsigned flags, void **event);

/* Makes exit() wait for the context's work, if its device is the CPU. Such a driver compiles a
 * kernel on a thread of its own when it is due, and crashes once its compiler's globals are gone.
 */
void dlg_context_guard_exit(const dlgpu_context *context);

/* Fails the call if DLGPU_FAULT says so. An injected loss of the device behaves as a real one, and
 * so waits for the queued work. */
dlgpu_status dlg_inject(dlgpu_context *context, dlg_call_kind kind);
/* What a call starts with, if DLGPU_FAULT can name it: dlg_check_context, and then that. */
dlgpu_status dlg_admit(dlgpu_context *context, dlg_call_kind kind);

#endif
