/* The device memory of a context: freed blocks are kept by size, and handed out again at once,
 * whatever is still queued on them. A block remembers that work, and its next users wait for it on
 * the device (see queue/submit.c), so neither malloc nor free calls the driver. */
#ifndef DLG_POOL_H
#define DLG_POOL_H

#include "core/object/memory.h"

void dlg_pool_init(dlg_pool *pool, const dlgpu_device *device);
dlgpu_status dlg_pool_take(dlgpu_context *context, size_t size, dlgpu_mem *out);
/* Keeps the block, or gives it back to the driver. */
void dlg_pool_give(dlg_block *block);
/* Gives back the oldest blocks until no more than `bytes` are kept. Whether there were any. */
bool dlg_pool_shrink(dlgpu_context *context, uint64_t bytes);
void dlg_pool_set_limit(dlgpu_context *context, uint64_t bytes);
/* When the user's hold on the context goes. */
void dlg_pool_close(dlgpu_context *context);
/* Empties the pools of all contexts on this one's device. Whether that freed anything. */
bool dlg_pools_make_room(const dlgpu_context *context);

/* Any kind of block, straight from and to the driver. Closing waits for the work that uses it. */
dlgpu_status dlg_block_open(dlgpu_context *context, dlg_buffer buffer, dlg_block **out);
void dlg_block_close(dlg_block *block);

#endif
