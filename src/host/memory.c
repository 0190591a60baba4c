/* Memory. Every kind is the process's own, and a handle is its address. */
#include "host/driver.h"

dlgpu_status dlg_host_buffer_open(const dlg_driver_context *context, dlg_buffer *buffer) {
  (void)context;
  if (buffer->kind == DLG_BUFFER_FOREIGN) return DLGPU_OK;
  void *memory = dlg_pages_alloc(buffer->size);
  if (!memory)
    return dlg_fail(DLGPU_ERR_OUT_OF_MEMORY, "out of host memory, for %zu bytes", buffer->size);
  buffer->handle = (uintptr_t)memory;
  buffer->host = buffer->kind == DLG_BUFFER_DEVICE ? NULL : memory;
  return DLGPU_OK;
}

void dlg_host_buffer_close(const dlg_driver_context *context, const dlg_buffer *buffer) {
  (void)context;
  if (buffer->kind != DLG_BUFFER_FOREIGN) dlg_pages_release((void *)(uintptr_t)buffer->handle);
}

static char *address_of(dlg_place place) {
  return place.host ? place.host : (char *)(uintptr_t)(place.buffer + place.offset);
}

void dlg_host_run_copy(const dlg_copy *copy) {
  for (size_t row = 0; row < copy->rows; row++)
    memmove(address_of(copy->to) + row * copy->to.pitch,
            address_of(copy->from) + row * copy->from.pitch, copy->width);
}

/* The pattern is doubled up to a piece that stays in the cache, and that is copied along. */
void dlg_host_run_fill(const dlg_fill *fill) {
  enum { PIECE = 16 << 10 };
  char *to = address_of(fill->to);
  if (!memcmp(fill->pattern, fill->pattern + 1, fill->pattern_size - 1)) {
    memset(to, fill->pattern[0], fill->size);
    return;
  }
  memcpy(to, fill->pattern, fill->pattern_size);
  for (size_t done = fill->pattern_size, step; done < fill->size; done += step) {
    step = dlg_min(dlg_min(done, PIECE), fill->size - done);
    memcpy(to + done, to, step);
  }
}
