/* An image is a block whose buffer describes it, and so lives and is tracked as memory is. */
#ifndef DLG_CORE_IMAGE_H
#define DLG_CORE_IMAGE_H

#include "core/memory/block.h"

/* What is pinned for an image. No range of it is memory. */
static inline dlgpu_mem dlg_image_block(dlgpu_image image) {
  return (dlgpu_mem){.id = image.id};
}

/* Checks all of a shape but its size, and fills in the view's format. */
dlgpu_status dlg_read_format(const dlgpu_image_shape *shape, dlg_image_view *view);

/* Takes the result of pinning that, and checks that it is an image of the context, or with NULL of
 * any. */
dlgpu_status dlg_check_image(dlgpu_status pinned, dlg_block *const *block,
                             const dlgpu_context *context);

#endif
