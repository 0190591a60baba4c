/* Creating and destroying images. */
#include "core/memory/image.h"

#include "base/alloc.h"

static const struct {
  int32_t code, count;
} CHANNELS[] = {[DLGPU_CHANNELS_R] = {0x10B0, 1},
                [DLGPU_CHANNELS_RG] = {0x10B2, 2},
                [DLGPU_CHANNELS_RGBA] = {0x10B5, 4},
                [DLGPU_CHANNELS_BGRA] = {0x10B6, 4}};

static const struct {
  int32_t code, bits, meaning;
} TYPES[] = {[DLGPU_TEXEL_SNORM8] = {0x10D0, 8, DLG_SNORM},
             [DLGPU_TEXEL_SNORM16] = {0x10D1, 16, DLG_SNORM},
             [DLGPU_TEXEL_UNORM8] = {0x10D2, 8, DLG_UNORM},
             [DLGPU_TEXEL_UNORM16] = {0x10D3, 16, DLG_UNORM},
             [DLGPU_TEXEL_INT8] = {0x10D7, 8, DLG_SIGNED},
             [DLGPU_TEXEL_INT16] = {0x10D8, 16, DLG_SIGNED},
             [DLGPU_TEXEL_INT32] = {0x10D9, 32, DLG_SIGNED},
             [DLGPU_TEXEL_UINT8] = {0x10DA, 8, DLG_UNSIGNED},
             [DLGPU_TEXEL_UINT16] = {0x10DB, 16, DLG_UNSIGNED},
             [DLGPU_TEXEL_UINT32] = {0x10DC, 32, DLG_UNSIGNED},
             [DLGPU_TEXEL_HALF] = {0x10DD, 16, DLG_REAL},
             [DLGPU_TEXEL_FLOAT] = {0x10DE, 32, DLG_REAL}};

dlgpu_status dlg_read_format(const dlgpu_image_shape *shape, dlg_image_view *view) {
  for (size_t i = 0; i < DLG_COUNT(shape->reserved); i++)
    if (shape->reserved[i]) return dlg_invalid("the shape's reserved fields are not zero");
  if (!shape->channels || (size_t)shape->channels >= DLG_COUNT(CHANNELS))
    return dlg_invalid("%d is not a dlgpu_channels", (int)shape->channels);
  if ((size_t)shape->type >= DLG_COUNT(TYPES) || !TYPES[shape->type].bits)
    return dlg_invalid("%d is not a dlgpu_texel_type", (int)shape->type);
  view->order = CHANNELS[shape->channels].code;
  view->channels = CHANNELS[shape->channels].count;
  view->type = TYPES[shape->type].code;
  view->bits = TYPES[shape->type].bits;
  view->meaning = TYPES[shape->type].meaning;
  if (shape->channels == DLGPU_CHANNELS_BGRA && view->bits != 8)
    return dlg_invalid("the channels of BGRA have 8 bits, not %d", (int)view->bits);
  return DLGPU_OK;
}

static dlgpu_status read_size(const dlgpu_device *device, dlg_image *image, size_t *bytes) {
  static const char *const AXES[] = {"width", "height", "depth"};
  const size_t sizes[] = {image->shape.width, image->shape.height, image->shape.depth};
  image->rank = sizes[2] ? 3 : sizes[1] ? 2 : 1;
  const size_t *limits = device->max_image[image->rank - 1];
  if (!*limits) return dlg_fail(DLGPU_ERR_UNSUPPORTED, "this device has no such images");
  *bytes = dlg_texel_bytes(&image->view);
  image->view.size[1] = image->view.size[2] = 1;
  for (unsigned axis = 0; axis < image->rank; axis++) {
    size_t limit = dlg_min(limits[axis], INT32_MAX);
    if (!sizes[axis]) return dlg_invalid("the image's %s is 0", AXES[axis]);
    if (sizes[axis] > limit)
      return dlg_fail(DLGPU_ERR_LIMIT, "a %s of %zu is more than this device's limit of %zu",
                      AXES[axis], sizes[axis], limit);
    if (sizes[axis] > device->max_allocation / *bytes)
      return dlg_fail(DLGPU_ERR_LIMIT,
                      "the image is larger than the largest allocation of this device, %llu bytes",
                      (unsigned long long)device->max_allocation);
    *bytes *= sizes[axis];
    image->view.size[axis] = (int32_t)sizes[axis];
  }
  return DLGPU_OK;
}

static dlgpu_status open_block(dlgpu_context *context, dlg_image *image, dlg_block **out) {
  dlg_buffer buffer = {.kind = DLG_BUFFER_IMAGE, .image = image};
  DLG_TRY(dlg_read_format(&image->shape, &image->view));
  DLG_TRY(read_size(dlg_info(context), image, &buffer.size));
  dlgpu_status status = dlg_block_open(context, buffer, out);
  if (status == DLGPU_ERR_OUT_OF_MEMORY && dlg_pools_make_room(context))
    status = dlg_block_open(context, buffer, out);
  return status;
}

static dlgpu_status create(dlgpu_context *context, const dlgpu_image_shape *shape,
                           dlgpu_image *out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_admit(context, DLG_CALL_MALLOC));
  dlg_image *image = dlg_alloc(sizeof *image);
  if (!image) return dlg_no_memory();
  image->shape = *shape;
  dlg_block *block = NULL;
  dlgpu_status status = open_block(context, image, &block);
  if (status != DLGPU_OK) {
    dlg_release(image);
    return status;
  }
  block->release = dlg_release;
  block->user = image;
  dlgpu_mem whole;
  dlg_block_publish(block, 0, &whole);
  out->id = whole.id;
  return DLGPU_OK;
}

dlgpu_status dlgpu_image_create(dlgpu_context *context, dlgpu_image_shape shape, dlgpu_image *out) {
  return dlg_finish_on(__func__, context, create(context, &shape, out));
}

dlgpu_status dlg_check_image(dlgpu_status pinned, dlg_block *const *block,
                             const dlgpu_context *context) {
  if (pinned != DLGPU_OK || (*block)->buffer.kind != DLG_BUFFER_IMAGE)
    return dlg_invalid("the image has been destroyed, or was never created");
  if (context && (*block)->context != context)
    return dlg_invalid("the image belongs to another context");
  return DLGPU_OK;
}

static dlgpu_status query(dlgpu_image image, dlgpu_image_shape *shape) {
  DLG_TRY(DLG_OUTPUT(shape));
  DLG_TRY(dlg_check_process());
  dlg_block *block;
  dlgpu_status pinned = dlg_block_pin(dlg_image_block(image), &block);
  dlgpu_status status = dlg_check_image(pinned, &block, NULL);
  if (status == DLGPU_OK) *shape = block->buffer.image->shape;
  if (pinned == DLGPU_OK) dlg_block_unpin(block);
  return status;
}

dlgpu_status dlgpu_image_query(dlgpu_image image, dlgpu_image_shape *shape) {
  return dlg_finish(__func__, query(image, shape));
}

static dlgpu_status destroy(dlgpu_image image) {
  if (!image.id || dlg_forked()) return DLGPU_OK;
  DLG_TRY(query(image, &(dlgpu_image_shape){0}));
  return dlg_block_kill(image.id);
}

dlgpu_status dlgpu_image_destroy(dlgpu_image image) {
  return dlg_finish(__func__, destroy(image));
}
