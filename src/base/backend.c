#include "base/backend.h"

#include "base/error.h"

#include <string.h>

dlgpu_status dlg_require_driver(const dlg_backend *backend) {
  if (!backend->is_own_driver) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "the host has no driver, and so no native objects");
}

char *dlg_format_uuid(dlg_arena *arena, const unsigned char bytes[16]) {
  /* Several cards may give all zeros, and would be taken for one. */
  if (!memcmp(bytes, (const char[16]){0}, 16)) return dlg_arena_string(arena, "");
  dlg_text text = {0};
  for (int i = 0; i < 16; i++)
    dlg_text_format(&text, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", bytes[i]);
  return dlg_text_finish(&text, arena);
}

char *dlg_format_pci_address(dlg_arena *arena, unsigned domain, unsigned bus, unsigned device) {
  return dlg_arena_format(arena, "%04x:%02x:%02x.0", domain, bus, device);
}

/* As a rectangle for each z. */
dlgpu_status dlg_copy_texels(const dlg_driver_stream *stream, const dlg_image_copy *copy,
                             uint64_t buffer) {
  const dlg_image_view *view = &copy->image->view;
  const size_t *start = copy->region.start, *size = copy->region.size;
  size_t texel = dlg_texel_bytes(view), pitch = texel * (size_t)view->size[0];
  for (size_t z = 0; z < size[2]; z++) {
    size_t row = (start[2] + z) * (size_t)view->size[1] + start[1];
    dlg_place inside = {NULL, buffer, row * pitch + start[0] * texel, pitch};
    dlg_place other = copy->other;
    if (other.host)
      other.host = (char *)other.host + z * size[1] * other.pitch;
    else
      other.offset += z * size[1] * other.pitch;
    dlg_copy rectangle = {copy->is_to_image ? inside : other, copy->is_to_image ? other : inside,
                          other.pitch, size[1]};
    DLG_TRY(stream->context->device->backend->copy(stream, &rectangle, false));
  }
  return DLGPU_OK;
}
