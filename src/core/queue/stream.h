#ifndef DLG_STREAM_H
#define DLG_STREAM_H

#include "core/context.h"
#include "core/queue/callbacks.h"
#include "core/queue/trace.h"

struct dlgpu_stream {
  dlg_driver_stream driver;
  dlgpu_context *context;
  dlgpu_graph *recording;            /* set for a recorder, which has no driver stream */
  uint64_t own_bit;                  /* its seat's bit in a set of streams, or 0 if that has none */
  atomic_uint_least64_t worked_at;   /* the clock when work was last queued; see roster.c */
  atomic_uint_least64_t finished_at; /* all that was queued before this tick is done */
  uint32_t seat;
  dlg_busy_entry busy;
  atomic_size_t holds;
  dlg_postponed postponed;
  /* The managed blocks that it must return, and their number; changed under the host_lock. */
  dlg_link borrowed;
  atomic_size_t blocks_away;
  _Atomic(void *) library_handles[2]; /* cuBLAS's and cuDNN's */

  dlg_mutex lock; /* for the rest */
  dlg_callbacks callbacks;
  dlg_track track;
};

/* The stream does not hold its context. `driver` is zero, or a foreign stream. */
dlgpu_status dlg_stream_open(dlgpu_context *context, dlg_driver_stream driver, bool high_priority,
                             dlgpu_stream **out);
/* The same for a user's stream, which does. */
dlgpu_status dlg_stream_add(dlgpu_context *context, dlg_driver_stream driver, bool high_priority,
                            dlgpu_stream **out);
void dlg_stream_close(dlgpu_stream *stream);
void dlg_stream_release(dlgpu_stream *stream);

/* Follows the queueing of any work. Yields the time that the work was queued by. */
static inline uint64_t dlg_stream_stamp(dlgpu_stream *stream) {
  uint64_t now = atomic_load(&stream->context->clock);
  if (__builtin_expect(atomic_load(&stream->worked_at) < now, 0)) dlg_roster_note_work(stream, now);
  return now;
}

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
dlgpu_status dlg_stream_outwait(dlgpu_stream *stream, bool *is_over);

static inline dlgpu_status dlg_stream_drain(dlgpu_stream *stream) {
  return dlg_stream_outwait(stream, NULL);
}

/* Waits for the device and the callbacks. */
dlgpu_status dlg_stream_settle(dlgpu_stream *stream);
/* The host waits for `work`. */
dlgpu_status dlg_wait_for(dlgpu_context *context, dlg_past work);
/* The same, and whether what the work uses may now be released. If not, see postponed.h. */
bool dlg_wait_to_release(dlgpu_context *context, dlg_past work);
/* The stream's later work waits for `work`, whose crowd no longer grows. The caller stamps it. */
dlgpu_status dlg_stream_follow(dlgpu_stream *stream, dlg_past work);
/* The same for all that has been queued on one seat. */
dlgpu_status dlg_stream_follow_seat(dlgpu_stream *stream, uint32_t seat);
/* Records an event that the user will learn of, so that it also covers managed memory's return. */
dlgpu_status dlg_stream_mark(dlgpu_stream *stream, unsigned flags, void **event);

/* What a call that queues work starts with. */
static inline dlgpu_status dlg_check_queue(const dlgpu_stream *stream) {
  DLG_TRY(dlg_check_process());
  return stream ? dlg_check_context(stream->context) : dlg_invalid("the stream is NULL");
}

/* And one that needs a real stream. */
static inline dlgpu_status dlg_check_stream(const dlgpu_stream *stream) {
  if (stream && stream->recording)
    return dlg_invalid("a graph's recorder takes only launches, fills and asynchronous copies, "
                       "such as dlgpu_memcpy_htod_async");
  return dlg_check_queue(stream);
}

static inline dlgpu_status dlg_finish_on_stream(const char *call, const dlgpu_stream *stream,
                                                dlgpu_status status) {
  return dlg_finish_on(call, stream ? stream->context : NULL, status);
}

#endif
