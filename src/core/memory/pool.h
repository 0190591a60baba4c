/* The device memory of a context: freed blocks are kept by size, and handed out again at once,
 * whatever is still queued on them. A block remembers that work, and its next users wait for it on
 * the device (see submit.c), so neither malloc nor free calls the driver. */
#ifndef DLG_POOL_H
#define DLG_POOL_H

#include "base/backend.h"
#include "base/list.h"

/* One for all up to 256 bytes, then eight to each doubling: at most an eighth is wasted. */
enum { DLG_SIZE_CLASSES = 1 + (64 - 8) * 8 };

typedef struct dlg_pool {
  dlg_spin_lock lock;
  /* While the user holds the context, its blocks need not: they are only counted, and take their
   * holds when the pool is closed. That saves an atomic operation in each malloc and free. */
  bool is_closed;
  size_t live_blocks;
  uint64_t limit, in_use, peak, pooled;
  dlg_link by_age; /* oldest first, as is each class */
  dlg_link by_size[DLG_SIZE_CLASSES];
} dlg_pool;

struct dlg_block;

void dlg_pool_init(dlg_pool *pool, const dlgpu_device *device);
dlgpu_status dlg_pool_take(dlgpu_context *context, size_t size, dlgpu_mem *out);
/* Keeps the block, or gives it back to the driver. */
void dlg_pool_give(struct dlg_block *block);
/* Gives back the oldest blocks until no more than `bytes` are kept. Whether there were any. */
bool dlg_pool_shrink(dlgpu_context *context, uint64_t bytes);
void dlg_pool_set_limit(dlgpu_context *context, uint64_t bytes);
/* When the user's hold on the context goes. */
void dlg_pool_close(dlgpu_context *context);
/* Empties the pools of all contexts on this one's device. Whether that freed anything. */
bool dlg_pools_make_room(const dlgpu_context *context);

/* Any kind of block, straight from and to the driver. Closing waits for the work that uses it. */
dlgpu_status dlg_block_open(dlgpu_context *context, dlg_buffer buffer, struct dlg_block **out);
void dlg_block_close(struct dlg_block *block);

#endif
