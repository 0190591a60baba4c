/* Addresses on OpenCL, where a buffer has one only if it was asked for, and the driver must be told
 * of every buffer that a kernel may reach through a stored pointer.
 *
 * Kernels hand addresses on unseen, so the context's reach holds all buffers that have one. A
 * buffer leaves it, and then all work is waited for, before it is closed. */
#ifndef DLG_REACH_H
#define DLG_REACH_H

#include "core/memory/block.h"

/* DLGPU_OPTION_ADDRESSES. */
dlgpu_status dlg_reach_set(dlgpu_context *context, bool is_on);
/* The same while the context's first program is being built. False if it cannot be set. */
bool dlg_reach_set_for_first_program(dlgpu_context *context);
void dlg_reach_release(dlgpu_context *context);

/* Opens any buffer that kernels may use. It must stay where it is until dlg_reach_remove. */
dlgpu_status dlg_reach_open(dlgpu_context *context, dlg_buffer *buffer);
/* The same for the buffer of an image, which is closed by the second. */
dlgpu_status dlg_reach_open_image(dlgpu_context *context, dlg_buffer *buffer);
void dlg_reach_close_image(dlgpu_context *context, const dlg_image *image);
/* Takes any buffer, also a second time. */
void dlg_reach_remove(dlgpu_context *context, dlg_buffer *buffer);

/* What dlgpu_mem_address does for the start of a pinned block. */
dlgpu_status dlg_block_address(dlg_block *block, uint64_t *address);

#endif
