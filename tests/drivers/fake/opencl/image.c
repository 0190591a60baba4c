/* Images of one layer of floats. They are buffers, and so are samplers, so that a leak shows. */
#include "fake/opencl/driver.h"

cl_mem fake_clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                          const cl_image_desc *shape, void *host, cl_int *error) {
  FAKE_ENTER(&fake_opencl);
  if (fault) return hand_over(NULL, fault, error);
  if (format->image_channel_order != CL_R || format->image_channel_data_type != CL_FLOAT ||
      shape->image_type != CL_MEM_OBJECT_IMAGE2D)
    return hand_over(NULL, CL_IMAGE_FORMAT_NOT_SUPPORTED, error);
  cl_mem image = NULL;
  size_t pitch = shape->image_width * sizeof(float);
  cl_int result = create_buffer(context, flags, pitch * shape->image_height, host, &image);
  if (!result) image->pitch = pitch;
  return hand_over(image, result, error);
}

static cl_int copy_texels(cl_command_queue queue, cl_mem image, const size_t *origin,
                          const size_t *region, side other, bool is_to_image, ordering order) {
  TRY(check(image, FAKE_BUFFER, queue));
  side inside = {image, NULL, (size_t[]){origin[0] * sizeof(float), origin[1], origin[2]},
                 image->pitch};
  return copy(queue, is_to_image ? inside : other, is_to_image ? other : inside,
              (size_t[]){region[0] * sizeof(float), region[1], region[2]}, false, order);
}

cl_int fake_clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks,
                                const size_t *origin, const size_t *region, size_t pitch,
                                size_t layer, const void *from, cl_uint count,
                                const cl_event *after, cl_event *event) {
  ENTER();
  if (blocks || pitch || layer) return FAKE_REFUSE(CL_INVALID_VALUE, "not in the fake");
  return copy_texels(queue, image, origin, region, ON_HOST(from), true,
                     (ordering){count, after, event});
}

cl_int fake_clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocks,
                               const size_t *origin, const size_t *region, size_t pitch,
                               size_t layer, void *to, cl_uint count, const cl_event *after,
                               cl_event *event) {
  ENTER();
  if (blocks || pitch || layer) return FAKE_REFUSE(CL_INVALID_VALUE, "not in the fake");
  return copy_texels(queue, image, origin, region, ON_HOST(to), false,
                     (ordering){count, after, event});
}

cl_int fake_clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem from, cl_mem image,
                                       size_t offset, const size_t *origin, const size_t *region,
                                       cl_uint count, const cl_event *after, cl_event *event) {
  ENTER();
  return copy_texels(queue, image, origin, region, IN_BUFFER(from, offset), true,
                     (ordering){count, after, event});
}

cl_int fake_clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem to,
                                       const size_t *origin, const size_t *region, size_t offset,
                                       cl_uint count, const cl_event *after, cl_event *event) {
  ENTER();
  return copy_texels(queue, image, origin, region, IN_BUFFER(to, offset), false,
                     (ordering){count, after, event});
}

cl_sampler fake_clCreateSampler(cl_context context, cl_bool is_normalized, cl_addressing_mode mode,
                                cl_filter_mode filter, cl_int *error) {
  FAKE_ENTER(&fake_opencl);
  (void)is_normalized, (void)mode, (void)filter;
  cl_mem token = NULL;
  cl_int result = fault ? fault : create_buffer(context, 0, 1, NULL, &token);
  return hand_over(token, result, error);
}

cl_int fake_clReleaseSampler(cl_sampler sampler) {
  FAKE_ENTER(&fake_opencl);
  return release(sampler, FAKE_BUFFER, fault);
}
