/* Fills. */
#include "core/queue/parts.h"

/* For a pattern wider than the back end takes: write it once, in pieces, then keep doubling it. */
static dlgpu_status fill_by_doubling(dlgpu_stream *stream, const dlg_fill *fill,
                                     const dlg_uses *uses) {
  size_t step = stream->context->backend->widest_fill;
  for (size_t done = 0; done < fill->pattern_size; done += step) {
    dlg_command piece = {.kind = DLG_FILL,
                         .fill = {.to = fill->to, .size = step, .pattern_size = step}};
    piece.fill.to.offset += done;
    memcpy(piece.fill.pattern, fill->pattern + done, step);
    DLG_TRY(dlg_submit(stream, &piece, uses, "fill"));
  }
  for (size_t done = fill->pattern_size; done < fill->size; done *= 2) {
    size_t size = dlg_min(done, fill->size - done);
    dlg_command twice = {.kind = DLG_COPY, .copy = {fill->to, fill->to, size, 1}};
    twice.copy.to.offset += done;
    twice.copy.to.pitch = twice.copy.from.pitch = size;
    DLG_TRY(dlg_submit_transfer(stream, &twice, uses, "fill"));
  }
  return DLGPU_OK;
}

static dlgpu_status submit(dlgpu_stream *stream, dlg_command *command, const dlg_uses *uses) {
  dlg_fill *fill = &command->fill;
  size_t widest = stream->context->backend->widest_fill;
  while (fill->pattern_size > widest &&
         !memcmp(fill->pattern, fill->pattern + fill->pattern_size / 2, fill->pattern_size / 2))
    fill->pattern_size /= 2;
  return fill->pattern_size > widest ? fill_by_doubling(stream, fill, uses)
                                     : dlg_submit_transfer(stream, command, uses, "fill");
}

static dlgpu_status check_and_fill(dlgpu_stream *stream, dlgpu_mem dst, dlg_command *command,
                                   dlg_uses *uses) {
  dlg_fill *fill = &command->fill;
  dlg_block *block;
  DLG_TRY(dlg_uses_add(uses, dst, &block));
  if (block->context != stream->context)
    return dlg_invalid("the memory belongs to another context than the stream");
  if (block->buffer.kind == DLG_BUFFER_PINNED)
    return dlg_invalid("pinned memory is host memory; write to it directly");
  if (fill->size > dst.size)
    return dlg_invalid("%zu bytes go past the end of the memory's %llu", fill->size,
                       (unsigned long long)dst.size);
  fill->to =
      (dlg_place){.buffer = block->buffer.handle, .offset = block->base + (size_t)dst.offset};
  if (!fill->size) return DLGPU_OK;
  if (fill->to.offset % fill->pattern_size || fill->size % fill->pattern_size)
    return dlg_invalid(
        "the offset (%zu) and the size (%zu) must be multiples of the pattern's %zu bytes",
        fill->to.offset, fill->size, fill->pattern_size);
  return submit(stream, command, uses);
}

static dlgpu_status fill_memory(dlgpu_stream *stream, dlgpu_mem dst, size_t size,
                                const void *pattern, size_t pattern_size) {
  DLG_TRY(dlg_check_queue(stream));
  DLG_TRY(dlg_inject(stream->context, DLG_CALL_FILL));
  dlg_command command = {.kind = DLG_FILL, .fill = {.size = size, .pattern_size = pattern_size}};
  if (!pattern) return dlg_invalid("the pattern is NULL");
  if (!pattern_size || pattern_size > sizeof command.fill.pattern ||
      (pattern_size & (pattern_size - 1)))
    return dlg_invalid("a pattern has 1, 2, 4, 8 or 16 bytes, not %zu", pattern_size);
  if (dlg_is_null(dst) && !size) return DLGPU_OK;
  memcpy(command.fill.pattern, pattern, pattern_size);
  dlg_block *block;
  dlg_uses uses = {.blocks = &block};
  dlgpu_status status = check_and_fill(stream, dst, &command, &uses);
  dlg_uses_release(&uses);
  return status;
}

dlgpu_status dlgpu_memset(dlgpu_stream *stream, dlgpu_mem dst, int byte, size_t size) {
  const unsigned char pattern = (unsigned char)byte;
  return dlg_finish_work(__func__, stream, fill_memory(stream, dst, size, &pattern, 1));
}

dlgpu_status dlgpu_fill(dlgpu_stream *stream, dlgpu_mem dst, const void *pattern,
                        size_t pattern_size) {
  return dlg_finish_work(__func__, stream,
                         fill_memory(stream, dst, (size_t)dst.size, pattern, pattern_size));
}
