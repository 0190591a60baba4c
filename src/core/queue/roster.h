/* The streams of a context, kept so that finding those to wait for costs nothing for the others.
 *
 * Each has a seat, a number from 1 that passes to a later stream once its work is done. Those that
 * may have something to wait for are also on a list, which they join when work is queued and leave
 * when a search finds them idle. */
#ifndef DLG_ROSTER_H
#define DLG_ROSTER_H

#include "base/list.h"
#include "core/queue/crowd.h"

/* Some queued work, told without a single driver call: it is on these streams, and was queued
 * while the context's clock showed at most this time. */
typedef struct dlg_past {
  uint64_t streams, time;
  dlg_crowd *crowd;
} dlg_past;

#define DLG_ALL_WORK ((dlg_past){UINT64_MAX, UINT64_MAX, NULL})
/* In a set of streams, the first 63 seats have a bit each. The last bit says that there may be
 * more, in a crowd. */
#define DLG_CROWD_BIT ((uint64_t)1 << 63)

/* On the list of busy streams. One without a stream marks how far a search has come. */
typedef struct dlg_busy_entry {
  dlg_link link;
  dlgpu_stream *stream;
} dlg_busy_entry;

typedef struct dlg_roster {
  dlg_mutex lock; /* no other is taken under it */
  struct dlg_seat *seats;
  uint32_t capacity, last_seat, first_vacant;
  uint64_t bits_taken;
  dlg_link busy;
} dlg_roster;

void dlg_roster_init(dlg_roster *roster);
void dlg_roster_release(dlg_roster *roster);
dlgpu_status dlg_roster_add(dlgpu_stream *stream);
void dlg_roster_remove(dlgpu_stream *stream);
/* The rare part of dlg_stream_stamp. */
void dlg_roster_note_work(dlgpu_stream *stream, uint64_t now);
/* Before its native handle is given out: work that we do not see may then come at any time. */
void dlg_stream_expose(dlgpu_stream *stream);

/* These hold the stream and no lock during a visit, and return the first failure. The caller keeps
 * the context alive. */
typedef dlgpu_status (*dlg_visit)(dlgpu_stream *stream, void *user);

/* Visits each stream that may still be running some of `work`. For DLG_ALL_WORK that includes those
 * with callbacks to run or managed memory to return. */
dlgpu_status dlg_each_stream(dlgpu_context *context, dlg_past work, dlg_visit visit, void *user);
/* The same for the work that was queued on one seat by `time`. */
dlgpu_status dlg_visit_seat(dlgpu_context *context, uint32_t seat, uint64_t time, dlg_visit visit,
                            void *user);
/* Visits the idle ones too. */
void dlg_every_stream(dlgpu_context *context, dlg_visit visit, void *user);

#endif
