/* A stream's data, and the checks that a call on a stream starts with. */
#ifndef DLG_STREAM_H
#define DLG_STREAM_H

#include "core/object/context.h"

/* An entry in the roster's list of busy streams. One without a stream marks how far a search has
 * come. */
typedef struct dlg_busy_entry {
  dlg_link link;
  dlgpu_stream *stream;
} dlg_busy_entry;

/* Those of dlgpu_stream_callback, and those of dlgpu_stream_call. */
typedef enum dlg_callback_kind {
  DLG_FREE_CALL,
  DLG_GATED_CALL,
  DLG_CALLBACK_KINDS
} dlg_callback_kind;

/* A stream's callbacks of one kind, under its lock; see queue/callbacks.h. */
typedef struct dlg_callbacks {
  dlgpu_stream *stream;
  dlg_link waiting;
  uint64_t queued, finished;
  atomic_size_t pending; /* their difference, which is read without the lock */
  dlg_condition changed;
  dlg_thread thread;
  bool is_running;  /* a thread will see what is added to the list */
  bool is_joinable; /* `thread` is ours to join; if not, it ends when the list is empty */
} dlg_callbacks;

/* A stream's row in the trace, under its lock; see diagnostics/trace.h. */
typedef struct dlg_track {
  dlg_link spans; /* those not yet written, oldest first */
  unsigned id;
  void *anchor; /* a finished event, and the host's time of it */
  uint64_t anchor_ns;
} dlg_track;

struct dlgpu_stream {
  dlg_driver_stream driver;
  dlgpu_context *context;
  struct dlg_recording *recording;   /* set for a recorder, which has no driver stream */
  uint64_t own_bit;                  /* its seat's bit in a set of streams, or 0 if that has none */
  atomic_uint_least64_t worked_at;   /* the clock when work was last queued; see wait/roster.c */
  atomic_uint_least64_t finished_at; /* all that was queued before this tick is done */
  uint32_t seat;                     /* its number in the context; see wait/roster.h */
  dlg_busy_entry busy;
  atomic_size_t holds;
  void (*close)(dlgpu_stream *stream); /* called when the last hold has gone */
  dlg_postponed postponed;
  /* The managed blocks that it must hand back to the host, and their number. Both change under the
   * context's host_lock. */
  dlg_link held;
  atomic_size_t held_count;
  _Atomic(void *) library_handles[3]; /* see native/libraries.c */

  dlg_mutex lock; /* for the rest */
  dlg_callbacks callbacks[DLG_CALLBACK_KINDS];
  dlg_track track;
};

/* The default stream never gets here with its last hold: that one is the context's. */
static inline void dlg_stream_release(dlgpu_stream *stream) {
  if (atomic_fetch_sub(&stream->holds, 1) == 1) stream->close(stream);
}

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
