/* Images. Their texels lie in memory with no gap, row by row. */
#include "host/driver.h"

dlgpu_status dlg_host_image_open(const dlg_driver_context *context, dlg_image *image) {
  const int32_t *size = image->view.size;
  dlg_buffer texels = {.size = dlg_texel_bytes(&image->view) * (size_t)size[0] * (size_t)size[1] *
                               (size_t)size[2]};
  DLG_TRY(dlg_host_buffer_open(context, &texels));
  image->view.handle = texels.handle;
  return DLGPU_OK;
}

void dlg_host_image_close(const dlg_driver_context *context, const dlg_image *image) {
  dlg_host_buffer_close(context, &(dlg_buffer){.handle = image->view.handle});
}

dlgpu_status dlg_host_image_copy(const dlg_driver_stream *stream, const dlg_image_copy *copy) {
  return dlg_copy_texels(stream, copy, copy->image->view.handle);
}
