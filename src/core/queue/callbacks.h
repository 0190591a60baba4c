/* Stream callbacks. Each stream that has any gets a thread, which waits for an event and then runs
 * the callback. The drivers' own callbacks are not used: they may not call the driver, and some are
 * dropped after an error.
 *
 * Those with a gate behind them have a second thread, since an ordinary one may wait for work that
 * is behind the gate. */
#ifndef DLG_CALLBACKS_H
#define DLG_CALLBACKS_H

#include "core/wait/wait.h"

typedef struct dlg_callback_counts {
  uint64_t of[DLG_CALLBACK_KINDS];
} dlg_callback_counts;

void dlg_callbacks_init(dlgpu_stream *stream);
dlgpu_status dlg_callbacks_add(dlgpu_stream *stream, dlg_callback_kind kind, dlgpu_callback run,
                               void *user);
bool dlg_in_callback(void);
/* Waits until no callback is pending in the whole process, and every thread that was told to end
 * has let go of what it held. Yields a count that grows with both. */
uint64_t dlg_callbacks_await_all(void);
dlg_callback_counts dlg_callbacks_queued(dlgpu_stream *stream);
/* Inside a callback, these two wait only for those with a gate. */
void dlg_callbacks_await(dlgpu_stream *stream, dlg_callback_counts counts);
/* Lets the threads finish what is queued, and end. */
void dlg_callbacks_stop(dlgpu_stream *stream);

/* Waits for the device, and then for the callbacks that were queued before this call. */
dlgpu_status dlg_stream_settle(dlgpu_stream *stream);

#endif
