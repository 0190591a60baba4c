/* The data of one allocation. memory/block.h finds it from a dlgpu_mem. */
#ifndef DLG_MEMORY_H
#define DLG_MEMORY_H

#include "core/object/crowd.h"
#include "core/object/stream.h"

/* Names some queued work without a single driver call: it is on these streams, and was queued
 * while the context's clock showed at most this time. */
typedef struct dlg_past {
  uint64_t streams, time;
  dlg_crowd *crowd;
} dlg_past;

#define DLG_ALL_WORK ((dlg_past){UINT64_MAX, UINT64_MAX, NULL})
/* In a set of streams, the first 63 seats have a bit each. The last bit says that there may be
 * more, in a crowd. */
#define DLG_CROWD_BIT ((uint64_t)1 << 63)

typedef struct dlg_block {
  atomic_uint_least64_t state;
  /* dlgpu_free reads these two without a pin. */
  atomic_size_t size;
  atomic_bool is_global; /* a program's variable */

  /* Which streams have used it since it was allocated, and when last; as in dlg_past. */
  atomic_uint_least64_t users, used_at;
  _Atomic(dlg_crowd *) crowd;
  dlg_past previous; /* what an earlier owner may still have queued */
  dlgpu_context *context;
  size_t base; /* where the user's range starts in the buffer */
  dlg_buffer buffer;
  struct dlg_block *lower,
      *higher;           /* see memory/addresses.h; near the buffer, which a search reads */
  dlg_link *pooled_with; /* its size class, if it may be pooled */

  bool needs_hand_over;     /* see wait/managed.h */
  dlg_spin_lock crowd_lock; /* for adding to it */

  /* In the pool it is on both lists. Managed memory is on its holder's list by `by_age`. */
  dlg_link by_size, by_age;
  void (*release)(void *user); /* of foreign memory, or of an image's description */
  void *user;
  /* Under the context's host_lock. */
  dlgpu_stream *holder; /* the stream that last used it, or NULL while the host has it */
  uint32_t last_holder; /* the seat of the last stream that held it, or 0 */

  dlg_postponed postponed;
  uint32_t index, next_vacant;
} dlg_block;

#endif
