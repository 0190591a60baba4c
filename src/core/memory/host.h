/* Pinned and managed memory, which the host can touch, and so can name by a plain address. */
#ifndef DLG_HOST_H
#define DLG_HOST_H

#include "core/memory/block.h"

void dlg_host_block_add(dlg_block *block);
void dlg_host_block_remove(dlg_block *block);
/* The id of the block of that kind that holds the address, or 0. */
uint64_t dlg_host_block_around(dlgpu_context *context, dlg_buffer_kind kind, const void *host);
/* Whether the address is in pinned or managed memory, ours or, as far as the driver knows, not. */
bool dlg_is_device_visible(dlgpu_context *context, const void *host);

#endif
