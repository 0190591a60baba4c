/* A set of the seats of streams that have no bit of their own. It only grows, and is read without
 * a lock. NULL is the empty one. */
#ifndef DLG_CROWD_H
#define DLG_CROWD_H

#include "base/backend.h"

typedef struct dlg_crowd {
  struct dlg_crowd *outgrown; /* kept, because a reader may still be in it */
  /* Once no more will join: an event that comes after all their work, or that this is known to be
   * done. Either spares each later stream from following them one by one. */
  _Atomic(void *) gate;
  atomic_bool is_done;
  uint32_t count, capacity;
  atomic_uint_least32_t seats[]; /* a hash table, where 0 is vacant */
} dlg_crowd;

bool dlg_crowd_has(const dlg_crowd *crowd, uint32_t seat);
/* One thread at a time. */
dlgpu_status dlg_crowd_add(_Atomic(dlg_crowd *) *crowd, uint32_t seat);
void dlg_crowd_release(const dlg_driver_context *context, dlg_crowd *crowd);

#endif
