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

/* As a rectangle for each z. */
dlgpu_status dlg_host_image_copy(const dlg_driver_stream *stream, const dlg_image_copy *copy) {
  const dlg_image_view *view = &copy->image->view;
  const size_t *start = copy->region.start, *size = copy->region.size;
  size_t texel = dlg_texel_bytes(view), pitch = texel * (size_t)view->size[0];
  for (size_t z = 0; z < size[2]; z++) {
    size_t row = (start[2] + z) * (size_t)view->size[1] + start[1];
    dlg_place inside = {NULL, view->handle, row * pitch + start[0] * texel, pitch};
    dlg_place other = copy->other;
    if (other.host)
      other.host = (char *)other.host + z * size[1] * other.pitch;
    else
      other.offset += z * size[1] * other.pitch;
    dlg_copy rectangle = {copy->is_to_image ? inside : other, copy->is_to_image ? other : inside,
                          other.pitch, size[1]};
    DLG_TRY(dlg_host_copy(stream, &rectangle, false));
  }
  return DLGPU_OK;
}
