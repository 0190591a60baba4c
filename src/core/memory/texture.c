/* Textures and surfaces. Each is a block that keeps its image or its memory pinned. Kernels use it
 * by a number that we never see, so both blocks are exposed. */
#include "base/alloc.h"
#include "core/memory/image.h"
#include "core/memory/reach.h"

/* What NVIDIA's hardware asks of memory, and so every back end does. */
enum { START_ALIGNMENT = 512, PITCH_ALIGNMENT = 32 };

typedef struct request {
  dlgpu_mem source;               /* the memory, or the image's block */
  const dlgpu_image_shape *shape; /* NULL for an image */
  size_t pitch;
  const dlgpu_sampling *sampling; /* NULL for a surface */
} request;

typedef struct held_texture {
  dlg_texture texture;
  dlg_block *source;
} held_texture;

/* ---- What it is made of ---- */

static void take_format(const dlg_image_view *format, dlg_texture_view *view) {
  view->channels = format->channels;
  view->bits = format->bits;
  view->meaning = format->meaning;
}

static dlgpu_status describe_image(const dlg_block *block, dlg_texture *texture) {
  const dlg_image *image = texture->image = block->buffer.image;
  const dlg_backend *backend = block->context->backend;
  dlg_texture_view *view = &texture->view;
  texture->rank = image->rank;
  take_format(&image->view, view);
  memcpy(view->size, image->view.size, sizeof view->size);
  view->pitch = (size_t)view->size[0] * dlg_texel_bytes(&image->view);
  if (backend->texture_open) return DLGPU_OK;
  view->texels = backend->has_addresses ? image->view.handle : image->texels.address;
  if (view->texels) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                  "on OpenCL, DLGPU_OPTION_ADDRESSES must be set before the image is created");
}

static dlgpu_status check_size(const dlgpu_image_shape *shape) {
  if (shape->depth) return dlg_invalid("a texture of memory has no depth");
  if (!shape->width) return dlg_invalid("the texture's width is 0");
  size_t widest = shape->height ? 1 << 17 : INT32_MAX, highest = 1 << 16;
  if (shape->width <= widest && shape->height <= highest) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_LIMIT, "such a texture is at most %zu texels wide and %zu high", widest,
                  highest);
}

static dlgpu_status check_rows(const request *r, size_t offset, uint64_t row) {
  size_t more_rows = r->shape->height ? r->shape->height - 1 : 0;
  if (offset % START_ALIGNMENT)
    return dlg_invalid("the slice's offset of %zu bytes is not a multiple of %d", offset,
                       START_ALIGNMENT);
  if (r->shape->height && (r->pitch < row || r->pitch % PITCH_ALIGNMENT))
    return dlg_invalid("the pitch of %zu bytes must be a multiple of %d, and hold a row of %llu",
                       r->pitch, PITCH_ALIGNMENT, (unsigned long long)row);
  if (row > r->source.size || (more_rows && r->pitch > (r->source.size - row) / more_rows))
    return dlg_invalid("the texels go past the end of the memory's %llu bytes",
                       (unsigned long long)r->source.size);
  return DLGPU_OK;
}

static dlgpu_status describe_memory(dlg_block *block, const request *r, dlg_texture *texture) {
  dlg_texture_view *view = &texture->view;
  dlg_image_view format;
  DLG_TRY(dlg_read_format(r->shape, &format));
  DLG_TRY(check_size(r->shape));
  uint64_t row = (uint64_t)r->shape->width * dlg_texel_bytes(&format);
  DLG_TRY(check_rows(r, (size_t)r->source.offset, row));
  DLG_TRY(dlg_block_address(block, &view->texels));
  view->texels += r->source.offset;
  if (view->texels % dlg_texel_bytes(&format))
    return dlg_invalid("the memory's address does not suit its texels");
  texture->rank = r->shape->height ? 2 : 1;
  take_format(&format, view);
  view->pitch = r->shape->height ? r->pitch : row;
  view->size[0] = (int32_t)r->shape->width;
  view->size[1] = (int32_t)dlg_max(r->shape->height, 1);
  view->size[2] = 1;
  return DLGPU_OK;
}

/* ---- How it is read ---- */

static dlgpu_status check_sampling(const dlgpu_sampling *sampling) {
  for (size_t i = 0; i < DLG_COUNT(sampling->reserved); i++)
    if (sampling->reserved[i]) return dlg_invalid("the sampling's reserved fields are not zero");
  for (int axis = 0; axis < 3; axis++)
    if (sampling->outside[axis] > DLGPU_SAMPLE_MIRROR)
      return dlg_invalid("%u does not say what lies outside along %c", sampling->outside[axis],
                         "xyz"[axis]);
  unsigned known = DLGPU_SAMPLE_NORMALIZED | DLGPU_SAMPLE_LINEAR | DLGPU_SAMPLE_AS_FLOAT;
  return sampling->flags & ~known ? dlg_invalid("the sampling has unknown flags") : DLGPU_OK;
}

static dlgpu_status take_sampling(const dlgpu_sampling *sampling, dlg_texture *texture) {
  dlg_texture_view *view = &texture->view;
  DLG_TRY(check_sampling(sampling));
  if (sampling->flags & DLGPU_SAMPLE_AS_FLOAT && view->meaning >= DLG_SIGNED && view->bits < 32)
    view->meaning = view->meaning == DLG_SIGNED ? DLG_SNORM : DLG_UNORM;
  if (!texture->image && texture->rank == 1) return DLGPU_OK;
  view->flags = (int32_t)(sampling->flags & (DLGPU_SAMPLE_NORMALIZED | DLGPU_SAMPLE_LINEAR));
  for (unsigned axis = 0; axis < texture->rank; axis++)
    if (sampling->outside[axis] < DLGPU_SAMPLE_REPEAT || view->flags & DLGPU_SAMPLE_NORMALIZED)
      view->outside[axis] = (int32_t)sampling->outside[axis];
  if (view->flags & DLGPU_SAMPLE_LINEAR && view->meaning >= DLG_SIGNED)
    return dlg_invalid("texels that are read as integers cannot be blended");
  return DLGPU_OK;
}

/* ---- Its block ---- */

/* On a stream of its own, so that it waits for none of the user's work. */
static dlgpu_status upload_view(dlgpu_context *context, uint64_t buffer, dlg_texture_view *view) {
  dlg_driver_stream stream = {.context = &context->driver};
  dlg_copy copy = {.to = {.buffer = buffer, .pitch = sizeof *view},
                   .from = {.host = view, .pitch = sizeof *view},
                   .width = sizeof *view,
                   .rows = 1};
  DLG_TRY(context->backend->stream_open(&stream, false));
  dlgpu_status status = context->backend->copy(&stream, &copy, true);
  if (status != DLGPU_OK) dlg_driver_stream_finish(&stream);
  context->backend->stream_close(&stream);
  return status;
}

static dlgpu_status open_in_memory(dlgpu_context *context, dlg_texture *texture, dlg_block **out) {
  DLG_TRY(dlg_block_open(context, (dlg_buffer){.size = sizeof texture->view}, out));
  dlg_buffer *buffer = &(*out)->buffer;
  buffer->kind = DLG_BUFFER_TEXTURE;
  texture->handle = context->backend->has_addresses ? buffer->handle : buffer->address;
  dlgpu_status status = upload_view(context, buffer->handle, &texture->view);
  if (status != DLGPU_OK) dlg_block_close(*out);
  return status;
}

static dlgpu_status open_in_driver(dlgpu_context *context, dlg_texture *texture, dlg_block **out) {
  DLG_TRY(dlg_block_new(context, out));
  (*out)->buffer.kind = DLG_BUFFER_TEXTURE;
  dlgpu_status status = context->backend->texture_open(&context->driver, texture);
  if (status != DLGPU_OK) dlg_block_delete(*out);
  return status;
}

static void release_texture(void *argument) {
  held_texture *held = argument;
  const dlgpu_context *context = held->source->context;
  if (context->backend->texture_close)
    context->backend->texture_close(&context->driver, &held->texture);
  dlg_block_unpin(held->source);
  dlg_release(held);
}

static dlgpu_status open_texture(const request *r, held_texture *held, dlgpu_texture *out) {
  dlgpu_context *context = held->source->context;
  dlg_texture *texture = &held->texture;
  DLG_TRY(dlg_admit(context, DLG_CALL_MALLOC));
  texture->is_surface = !r->sampling;
  DLG_TRY(r->shape ? describe_memory(held->source, r, texture)
                   : describe_image(held->source, texture));
  if (r->sampling) DLG_TRY(take_sampling(r->sampling, texture));
  dlg_block *block;
  DLG_TRY(
      (context->backend->texture_open ? open_in_driver : open_in_memory)(context, texture, &block));
  dlg_block_expose(held->source);
  dlg_block_expose(block);
  block->release = release_texture;
  block->user = held;
  out->handle = texture->handle;
  dlgpu_mem whole;
  dlg_block_publish(block, 0, &whole);
  out->id = whole.id;
  return DLGPU_OK;
}

static dlgpu_status create(const request *r, dlgpu_texture *out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_check_process());
  held_texture *held = dlg_alloc(sizeof *held);
  if (!held) return dlg_no_memory();
  dlgpu_status pinned = dlg_block_pin(r->source, &held->source);
  dlgpu_status status = r->shape ? pinned : dlg_check_image(pinned, &held->source, NULL);
  if (status == DLGPU_OK) {
    dlgpu_context *context = held->source->context;
    status = open_texture(r, held, out);
    if (status == DLGPU_OK) return DLGPU_OK;
    status = dlg_context_note(context, status);
  }
  if (pinned == DLGPU_OK) dlg_block_unpin(held->source);
  dlg_release(held);
  return status;
}

dlgpu_status dlgpu_texture_of_image(dlgpu_image image, dlgpu_sampling sampling,
                                    dlgpu_texture *out) {
  return dlg_finish(__func__, create(&(request){dlg_image_block(image), NULL, 0, &sampling}, out));
}

dlgpu_status dlgpu_texture_of_mem(dlgpu_mem mem, dlgpu_image_shape shape, size_t pitch,
                                  dlgpu_sampling sampling, dlgpu_texture *out) {
  return dlg_finish(__func__, create(&(request){mem, &shape, pitch, &sampling}, out));
}

dlgpu_status dlgpu_surface_of_image(dlgpu_image image, dlgpu_texture *out) {
  return dlg_finish(__func__, create(&(request){dlg_image_block(image), NULL, 0, NULL}, out));
}

static dlgpu_status destroy(dlgpu_texture texture) {
  if (!texture.id || dlg_forked()) return DLGPU_OK;
  dlg_block *block;
  bool is_texture = false;
  if (dlg_block_pin((dlgpu_mem){.id = texture.id}, &block) == DLGPU_OK) {
    is_texture = block->buffer.kind == DLG_BUFFER_TEXTURE;
    dlg_block_unpin(block);
  }
  return is_texture ? dlg_block_kill(texture.id)
                    : dlg_invalid("the texture has been destroyed, or was never made");
}

dlgpu_status dlgpu_texture_destroy(dlgpu_texture texture) {
  return dlg_finish(__func__, destroy(texture));
}
