/* The streams of a context, kept so that finding those to wait for costs nothing for the others.
 *
 * Each has a seat, a number from 1 that passes to a later stream once its work is done. Those that
 * may have something to wait for are also on a list, which they join when work is queued and leave
 * when a search finds them idle. */
#ifndef DLG_ROSTER_H
#define DLG_ROSTER_H

#include "core/object/memory.h"

void dlg_roster_init(dlg_roster *roster);
void dlg_roster_release(dlg_roster *roster);
dlgpu_status dlg_roster_add(dlgpu_stream *stream);
void dlg_roster_remove(dlgpu_stream *stream);
/* The rare part of dlg_stream_stamp. */
void dlg_roster_note_work(dlgpu_stream *stream, uint64_t now);
/* Before its native handle is given out: work that we do not see may then come at any time. */
void dlg_stream_expose(dlgpu_stream *stream);

/* Follows the queueing of any work. Yields the time that the work was queued by. */
static inline uint64_t dlg_stream_stamp(dlgpu_stream *stream) {
  uint64_t now = atomic_load(&stream->context->clock);
  if (DLG_UNLIKELY(atomic_load(&stream->worked_at) < now)) dlg_roster_note_work(stream, now);
  return now;
}

/* These hold the stream and no lock during a visit, and return the first failure. The caller keeps
 * the context alive. */
typedef dlgpu_status (*dlg_visit)(dlgpu_stream *stream, void *user);

/* Visits each stream that may still be running some of `work`. For DLG_ALL_WORK that includes those
 * with callbacks to run or managed memory to hand back. */
dlgpu_status dlg_each_stream(dlgpu_context *context, dlg_past work, dlg_visit visit, void *user);
/* The same for the work that was queued on one seat by `time`. */
dlgpu_status dlg_visit_seat(dlgpu_context *context, uint32_t seat, uint64_t time, dlg_visit visit,
                            void *user);
/* Visits the idle ones too. */
void dlg_every_stream(dlgpu_context *context, dlg_visit visit, void *user);

#endif
