/* What stands behind a dlgpu_mem.
 *
 * Blocks live in a table and never move or go away, so any id can be looked up safely. An id is a
 * block's index and generation. The generation, whether the block is live, and how many calls have
 * it pinned share one atomic word: a free that races with a launch either comes first, and the
 * launch is refused, or leaves the block for the launch to retire. */
#ifndef DLG_BLOCK_H
#define DLG_BLOCK_H

#include "core/queue/stream.h"

typedef struct dlg_block {
  atomic_uint_least64_t state;
  atomic_uint_least64_t users, used_at; /* as in dlg_past */
  dlg_past previous;                    /* what an earlier owner may still have queued */
  dlgpu_context *context;
  size_t base, size; /* the user's range within the buffer */
  dlg_buffer buffer;
  bool is_poolable;
  bool is_global; /* a program's variable */
  bool needs_hand_over;

  /* In the pool it is on both lists. Pinned and managed memory is on its context's by `by_age`. */
  dlg_link by_size, by_age;
  void (*release)(void *user); /* of foreign memory */
  void *user;
  /* For handing over, under the context's host_lock: the last stream to have had it. */
  uint64_t holder_serial, holder_bit;
  bool is_away;

  uint32_t index, next_vacant;
} dlg_block;

/* The id of a slice that is out of range. */
#define DLG_BAD_SLICE UINT64_MAX

/* A block that is not yet live, all zero but for its context. */
dlgpu_status dlg_block_new(dlgpu_context *context, dlg_block **out);
void dlg_block_delete(dlg_block *block);

/* Makes it live under a new id. A live block holds its context. */
dlgpu_mem dlg_block_publish(dlg_block *block);
uint64_t dlg_block_id(const dlg_block *block);
/* Keeps the block from being retired, and checks that `mem` lies within it. */
dlgpu_status dlg_block_pin(dlgpu_mem mem, dlg_block **out);
void dlg_block_unpin(dlg_block *block);
/* Ends the life of a block that the caller has pinned, and unpins it. Fails if another thread did.
 */
dlgpu_status dlg_block_kill(dlg_block *block);

/* All that may still be using it. */
dlg_past dlg_block_past(const dlg_block *block);
/* From now on, work that we do not see may use it on any stream. */
void dlg_block_expose(dlg_block *block);

static inline bool dlg_is_null(dlgpu_mem mem) {
  return !mem.id && !mem.offset && !mem.size;
}

/* In memory.c: called once a block is dead and nothing has it pinned. */
void dlg_block_retire(dlg_block *block);

#endif
