/* Moving managed memory between the host and the device.
 *
 * On OpenCL, a block of managed memory belongs either to the host or to the device, never to both.
 * Before a command uses it, its stream hands it to the device, and becomes its holder. The holder
 * hands it back before anything that tells the user how far the stream has got: a wait, a query, an
 * event or a callback. */
#ifndef DLG_MANAGED_H
#define DLG_MANAGED_H

#include "core/object/memory.h"

/* Hands to the device those of the blocks that need it, and for work that follows addresses all
 * that have one. On success this keeps the context's host_lock, so that no block goes back before
 * its command is queued. The caller queues the command, stamps the stream, and then calls
 * dlg_managed_end_use. */
dlgpu_status dlg_managed_begin_use(dlgpu_stream *stream, dlg_block *const *blocks, size_t count,
                                   bool follows_addresses);
void dlg_managed_end_use(dlgpu_stream *stream);

/* Queues handing back to the host every block that the stream holds. */
dlgpu_status dlg_managed_hand_back(dlgpu_stream *stream);
/* For a stream that is being destroyed: the default stream takes over what it still holds. */
void dlg_managed_pass_to_default(dlgpu_stream *stream);
/* For a block that is being freed, under the host_lock: no stream holds it any longer. */
void dlg_managed_forget(dlg_block *block);

#endif
