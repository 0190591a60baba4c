/* Memory that the host can touch.
 *
 * On some back ends managed memory is with the host or with the device, never both. It is lent when
 * a command needs it, and returned when the host may next learn that the stream has got that far.
 */
#ifndef DLG_MANAGED_H
#define DLG_MANAGED_H

#include "core/memory/block.h"

void dlg_host_block_add(dlg_block *block);
void dlg_host_block_remove(dlg_block *block);
/* The id of the block of that kind that holds the address, or 0. */
uint64_t dlg_host_block_around(dlgpu_context *context, dlg_buffer_kind kind, const void *host);
/* Whether the address is in pinned or managed memory, ours or, as far as the driver knows, not. */
bool dlg_is_device_visible(dlgpu_context *context, const void *host);

/* Lends those of the blocks that need it. On success nothing is returned until dlg_managed_lent,
 * which the caller calls once its command is queued and stamped. */
dlgpu_status dlg_managed_lend(dlgpu_stream *stream, dlg_block *const *blocks, size_t count);
void dlg_managed_lent(dlgpu_stream *stream);
/* Queues the return of all that this stream was the last to use. */
dlgpu_status dlg_managed_return(dlgpu_stream *stream);
/* What a stream that has ended failed to return becomes the default stream's to return. */
void dlg_managed_bequeath(dlgpu_stream *stream);

#endif
