/* Images and samplers. */
#include "opencl/driver.h"

dlgpu_status dlg_opencl_image_open(const dlg_driver_context *context, dlg_image *image) {
  static const cl_mem_object_type TYPES[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                             CL_MEM_OBJECT_IMAGE3D};
  cl_image_format format = {(cl_channel_order)image->view.order, (cl_channel_type)image->view.type};
  cl_image_desc shape = {.image_type = TYPES[image->rank - 1],
                         .image_width = image->shape.width,
                         .image_height = image->shape.height,
                         .image_depth = image->shape.depth};
  bool is_garbled = context->device->quirks.lacks_narrow_halves && image->view.channels < 4 &&
                    image->view.type == CL_HALF_FLOAT;
  cl_int code = CL_IMAGE_FORMAT_NOT_SUPPORTED;
  if (!is_garbled)
    image->view.handle = (uintptr_t)dlg_cl.clCreateImage(context->handle, CL_MEM_READ_WRITE,
                                                         &format, &shape, NULL, &code);
  if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED || code == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR ||
      (code == CL_INVALID_OPERATION && context->device->quirks.misnames_missing_formats))
    return dlg_fail_native(DLGPU_ERR_UNSUPPORTED, code,
                           "this driver has no images with these channels of this type");
  return dlg_opencl_check_memory(context, "clCreateImage", code);
}

void dlg_opencl_image_close(const dlg_driver_context *context, const dlg_image *image) {
  dlg_opencl_release_buffer(context, dlg_opencl_mem(image->view.handle));
}

static dlgpu_status queue_copy(const dlg_driver_stream *stream, const dlg_image_copy *copy) {
  cl_mem image = dlg_opencl_mem(copy->image->view.handle);
  cl_mem buffer = dlg_opencl_mem(copy->other.buffer);
  const size_t *start = copy->region.start, *size = copy->region.size;
  void *host = copy->other.host;
  cl_event made = NULL;
  if (host && copy->is_to_image)
    return QUEUE(dlg_opencl_check_memory, clEnqueueWriteImage, image, CL_FALSE, start, size, 0, 0,
                 host);
  if (host)
    return QUEUE(dlg_opencl_check_memory, clEnqueueReadImage, image, CL_FALSE, start, size, 0, 0,
                 host);
  if (copy->is_to_image)
    return QUEUE(dlg_opencl_check_memory, clEnqueueCopyBufferToImage, buffer, image,
                 copy->other.offset, start, size);
  return QUEUE(dlg_opencl_check_memory, clEnqueueCopyImageToBuffer, image, buffer, start, size,
               copy->other.offset);
}

static dlgpu_status copy_by_detour(const dlg_driver_stream *stream, const dlg_image_copy *copy) {
  size_t bytes = dlg_image_copy_bytes(copy);
  cl_mem between;
  cl_event made = NULL;
  DLG_TRY(dlg_opencl_create_buffer(stream->context, 0, bytes, NULL, &between));
  dlg_image_copy first = *copy;
  first.other = (dlg_place){.buffer = (uintptr_t)between};
  dlgpu_status status = queue_copy(stream, &first);
  if (status == DLGPU_OK)
    status = QUEUE(dlg_opencl_check_memory, clEnqueueCopyBuffer, between,
                   dlg_opencl_mem(copy->other.buffer), 0, copy->other.offset, bytes);
  dlg_cl.clReleaseMemObject(between); /* the queued commands keep it */
  return status;
}

dlgpu_status dlg_opencl_image_copy(const dlg_driver_stream *stream, const dlg_image_copy *copy) {
  if (copy->image->texels.address) return dlg_copy_texels(stream, copy, copy->image->texels.handle);
  bool needs_detour = stream->context->device->quirks.copies_texels_by_detour &&
                      !copy->is_to_image && copy->other.offset;
  return dlg_opencl_queued(stream, (needs_detour ? copy_by_detour : queue_copy)(stream, copy));
}

static bool is_argument(const dlg_launch *launch, const dlg_image *image) {
  for (size_t i = 0; image->view.handle && i < launch->count; i++)
    if (launch->values[i] && launch->sizes[i] == sizeof image->view.handle &&
        !memcmp(launch->values[i], &image->view.handle, sizeof image->view.handle))
      return true;
  return false;
}

dlgpu_status dlg_opencl_pass_texels(const dlg_driver_stream *stream, const dlg_launch *launch,
                                    bool is_to_images) {
  const dlg_link *all = &stream->context->reach.images;
  for (dlg_link *link = all->next; link != all; link = link->next) {
    const dlg_image *image = DLG_ITEM(link, dlg_image, in_reach);
    const int32_t *size = image->view.size;
    dlg_image_copy whole = {image,
                            {.size = {(size_t)size[0], (size_t)size[1], (size_t)size[2]}},
                            {.buffer = image->texels.handle},
                            is_to_images};
    if (is_argument(launch, image)) DLG_TRY(dlg_opencl_queued(stream, queue_copy(stream, &whole)));
  }
  return DLGPU_OK;
}

static dlgpu_status create_sampler(const dlg_driver_context *context, unsigned flags,
                                   cl_sampler *out) {
  static const cl_addressing_mode MODES[] = {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                             CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT};
  cl_int code;
  *out = dlg_cl.clCreateSampler(
      context->handle, (flags & DLGPU_SAMPLE_NORMALIZED) != 0, MODES[flags % DLG_COUNT(MODES)],
      flags & DLGPU_SAMPLE_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code);
  return dlg_opencl_check("clCreateSampler", code);
}

dlgpu_status dlg_opencl_sampler(const dlg_driver_context *context, unsigned flags,
                                uint64_t *handle) {
  dlg_opencl_context *state = context->state;
  dlg_lock(&state->lock);
  cl_sampler *kept = &state->samplers[flags];
  dlgpu_status status = *kept ? DLGPU_OK : create_sampler(context, flags, kept);
  *handle = (uintptr_t)*kept;
  dlg_unlock(&state->lock);
  return status;
}

void dlg_opencl_release_samplers(const dlg_opencl_context *state) {
  for (size_t i = 0; i < DLG_SAMPLERS; i++)
    if (state->samplers[i]) dlg_cl.clReleaseSampler(state->samplers[i]);
}
