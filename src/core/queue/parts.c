#include "core/queue/parts.h"

static dlg_place part_of(dlg_place place, size_t x, size_t y, const dlg_copy *part) {
  size_t skipped = y * place.pitch + x;
  if (place.host)
    place.host = (char *)place.host + skipped;
  else
    place.offset += skipped;
  if (part->rows == 1) place.pitch = part->width;
  return place;
}

static dlgpu_status copy_in_parts(dlgpu_stream *stream, const dlg_copy *whole, const dlg_uses *uses,
                                  const char *name) {
  bool are_rows_far = dlg_max(whole->to.pitch, whole->from.pitch) > DLG_LARGEST_SIDE;
  size_t rows = are_rows_far ? 1 : DLG_LARGEST_SIDE;
  for (size_t y = 0; y < whole->rows; y += rows)
    for (size_t x = 0; x < whole->width; x += DLG_LARGEST_SIDE) {
      dlg_command part = {.kind = DLG_COPY};
      part.copy.width = dlg_min(DLG_LARGEST_SIDE, whole->width - x);
      part.copy.rows = dlg_min(rows, whole->rows - y);
      part.copy.to = part_of(whole->to, x, y, &part.copy);
      part.copy.from = part_of(whole->from, x, y, &part.copy);
      DLG_TRY(dlg_submit(stream, &part, uses, name));
    }
  return DLGPU_OK;
}

static dlgpu_status fill_in_parts(dlgpu_stream *stream, const dlg_fill *whole, const dlg_uses *uses,
                                  const char *name) {
  for (size_t done = 0; done < whole->size; done += DLG_LARGEST_SIDE) {
    dlg_command part = {.kind = DLG_FILL, .fill = *whole};
    part.fill.to.offset += done;
    part.fill.size = dlg_min(DLG_LARGEST_SIDE, whole->size - done);
    DLG_TRY(dlg_submit(stream, &part, uses, name));
  }
  return DLGPU_OK;
}

dlgpu_status dlg_submit_in_parts(dlgpu_stream *stream, const dlg_command *whole,
                                 const dlg_uses *uses, const char *name) {
  return whole->kind == DLG_FILL ? fill_in_parts(stream, &whole->fill, uses, name)
                                 : copy_in_parts(stream, &whole->copy, uses, name);
}
