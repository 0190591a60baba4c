/* Stream callbacks. Each stream that has any gets a thread, which waits for an event and then runs
 * the callback. The drivers' own callbacks are not used: they may not call the driver, and some are
 * dropped after an error. */
#ifndef DLG_CALLBACKS_H
#define DLG_CALLBACKS_H

#include "base/list.h"
#include "base/os.h"

#include <dlgpu/stream.h>

/* Under its stream's lock. */
typedef struct dlg_callbacks {
  dlg_link waiting;
  uint64_t queued, finished;
  atomic_size_t pending; /* their difference, which is read without the lock */
  dlg_condition changed;
  dlg_thread thread;
  bool is_running;  /* a thread will see what is added to the list */
  bool is_joinable; /* `thread` is ours to join; if not, it ends when the list is empty */
} dlg_callbacks;

void dlg_callbacks_init(dlg_callbacks *callbacks);
bool dlg_in_callback(void);
/* Waits until no callback is pending in the whole process, and every thread that was told to end
 * has let go of what it held. Yields a count that grows with both. */
uint64_t dlg_callbacks_await_all(void);
uint64_t dlg_callbacks_queued(dlgpu_stream *stream);
/* Inside a callback, neither of these waits. */
void dlg_callbacks_await(dlgpu_stream *stream, uint64_t count);
/* Lets the thread finish what is queued, and end. */
void dlg_callbacks_stop(dlgpu_stream *stream);

#endif
