/* Stream callbacks. Each stream that has any gets a thread, which waits for an event and then runs
 * the callback. The drivers' own callbacks are not used: they may not call the driver, and some are
 * dropped after an error. */
#ifndef DLG_CALLBACKS_H
#define DLG_CALLBACKS_H

#include "core/wait/wait.h"

void dlg_callbacks_init(dlg_callbacks *callbacks);
dlgpu_status dlg_callbacks_add(dlgpu_stream *stream, dlgpu_callback run, void *user);
bool dlg_in_callback(void);
/* Waits until no callback is pending in the whole process, and every thread that was told to end
 * has let go of what it held. Yields a count that grows with both. */
uint64_t dlg_callbacks_await_all(void);
uint64_t dlg_callbacks_queued(dlgpu_stream *stream);
/* Inside a callback, neither of these waits. */
void dlg_callbacks_await(dlgpu_stream *stream, uint64_t count);
/* Lets the thread finish what is queued, and end. */
void dlg_callbacks_stop(dlgpu_stream *stream);

/* Waits for the device, and then for the callbacks that were queued before this call. */
dlgpu_status dlg_stream_settle(dlgpu_stream *stream);

#endif
