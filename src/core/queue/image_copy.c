/* Copies between a region of an image and texels that lie in a row. */
#include "core/memory/image.h"
#include "core/queue/submit.h"

typedef struct request {
  dlgpu_image image;
  const dlgpu_region *region;
  bool is_to_image;
  const dlgpu_mem *mem; /* or NULL, for the next two */
  const void *host;
  size_t size;
} request;

static dlgpu_status take_region(const dlgpu_region *given, dlg_image_copy *copy) {
  const int32_t *whole = copy->image->view.size;
  for (unsigned axis = 0; axis < 3; axis++) {
    size_t limit = (size_t)whole[axis], start = given ? given->start[axis] : 0;
    size_t size = given ? given->size[axis] : limit;
    if (!size && axis >= copy->image->rank) size = 1;
    if (start > limit || size > limit - start)
      return dlg_invalid("along %c, %zu texels from %zu on go past the image's %zu", "xyz"[axis],
                         size, start, limit);
    copy->region.start[axis] = start;
    copy->region.size[axis] = size;
  }
  return DLGPU_OK;
}

static dlgpu_status locate_on_host(const request *r, dlg_image_copy *copy) {
  size_t bytes = dlg_image_copy_bytes(copy);
  if (r->size != bytes) return dlg_invalid("the texels are %zu bytes, not %zu", bytes, r->size);
  copy->other.host = (void *)r->host;
  return r->host || !bytes ? DLGPU_OK : dlg_invalid("the host pointer is NULL");
}

static dlgpu_status locate_in_memory(const dlgpu_stream *stream, dlgpu_mem mem, dlg_uses *uses,
                                     dlg_image_copy *copy) {
  size_t bytes = dlg_image_copy_bytes(copy), texel = dlg_texel_bytes(&copy->image->view);
  if (dlg_is_null(mem) && !bytes) return DLGPU_OK;
  dlg_block *block;
  DLG_TRY(dlg_uses_add(uses, mem, &block));
  size_t offset = block->base + (size_t)mem.offset;
  if (block->context != stream->context)
    return dlg_invalid("the memory belongs to another context than the stream");
  if (bytes > mem.size)
    return dlg_invalid("%zu bytes go past the end of the memory's %llu", bytes,
                       (unsigned long long)mem.size);
  if (offset % texel)
    return dlg_invalid("the slice's offset of %zu bytes is within a texel of %zu", offset, texel);
  copy->other = block->buffer.kind == DLG_BUFFER_PINNED
                    ? (dlg_place){.host = (char *)block->buffer.host + offset}
                    : (dlg_place){.buffer = block->buffer.handle, .offset = offset};
  return DLGPU_OK;
}

static dlgpu_status check_and_submit(dlgpu_stream *stream, const request *r, dlg_uses *uses) {
  dlg_block *block;
  DLG_TRY(dlg_check_image(dlg_uses_add(uses, dlg_image_block(r->image), &block), &block,
                          stream->context));
  dlg_command command = {
      .kind = DLG_IMAGE_COPY,
      .image_copy = {.image = block->buffer.image, .is_to_image = r->is_to_image}};
  dlg_image_copy *copy = &command.image_copy;
  DLG_TRY(take_region(r->region, copy));
  DLG_TRY(r->mem ? locate_in_memory(stream, *r->mem, uses, copy) : locate_on_host(r, copy));
  if (!dlg_image_copy_bytes(copy)) return DLGPU_OK;
  copy->other.pitch = copy->region.size[0] * dlg_texel_bytes(&copy->image->view);
  dlgpu_status status =
      dlg_submit(stream, &command, uses, r->is_to_image ? "copy to image" : "copy from image");
  if (r->mem) return status;
  /* Even after a failure, a part of the copy may be using the host's memory. */
  dlgpu_status drained = dlg_stream_drain(stream);
  return status == DLGPU_OK ? drained : status;
}

static dlgpu_status copy(dlgpu_stream *stream, request r) {
  DLG_TRY(r.mem ? dlg_check_queue(stream) : dlg_check_stream(stream));
  DLG_TRY(dlg_inject(stream->context, DLG_CALL_COPY));
  dlg_block *blocks[2];
  dlg_uses uses = {.blocks = blocks};
  dlgpu_status status = check_and_submit(stream, &r, &uses);
  dlg_uses_release(&uses);
  return status;
}

dlgpu_status dlgpu_image_from_host(dlgpu_stream *stream, dlgpu_image dst,
                                   const dlgpu_region *region, const void *src, size_t size) {
  return dlg_finish_work(__func__, stream,
                         copy(stream, (request){dst, region, true, NULL, src, size}));
}

dlgpu_status dlgpu_image_to_host(dlgpu_stream *stream, void *dst, size_t size, dlgpu_image src,
                                 const dlgpu_region *region) {
  return dlg_finish_work(__func__, stream,
                         copy(stream, (request){src, region, false, NULL, dst, size}));
}

dlgpu_status dlgpu_image_from_mem(dlgpu_stream *stream, dlgpu_image dst, const dlgpu_region *region,
                                  dlgpu_mem src) {
  return dlg_finish_work(__func__, stream,
                         copy(stream, (request){dst, region, true, &src, NULL, 0}));
}

dlgpu_status dlgpu_image_to_mem(dlgpu_stream *stream, dlgpu_mem dst, dlgpu_image src,
                                const dlgpu_region *region) {
  return dlg_finish_work(__func__, stream,
                         copy(stream, (request){src, region, false, &dst, NULL, 0}));
}
