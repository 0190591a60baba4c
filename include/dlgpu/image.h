/* Images, which a kernel in OpenCL C takes as image1d_t, image2d_t or image3d_t.
 *
 * As with memory, misuse is DLGPU_ERR_INVALID: an image that was destroyed, or that belongs to
 * another context. */
#ifndef DLGPU_IMAGE_H
#define DLGPU_IMAGE_H

#include "memory.h"

/* Passed by value. All zero is no image. */
typedef struct dlgpu_image {
  uint64_t id;
} dlgpu_image;

/* A texel's channels, in the order in which they are stored. */
typedef enum dlgpu_channels {
  DLGPU_CHANNELS_R = 1,
  DLGPU_CHANNELS_RG,
  DLGPU_CHANNELS_RGBA,
  DLGPU_CHANNELS_BGRA /* of 8 bits each */
} dlgpu_channels;

/* The type of each. A kernel sees a UNORM as a float from 0 to 1, and an SNORM from -1 to 1. */
typedef enum dlgpu_texel_type {
  DLGPU_TEXEL_UNORM8 = 16,
  DLGPU_TEXEL_UNORM16,
  DLGPU_TEXEL_SNORM8,
  DLGPU_TEXEL_SNORM16,
  DLGPU_TEXEL_UINT8,
  DLGPU_TEXEL_UINT16,
  DLGPU_TEXEL_UINT32,
  DLGPU_TEXEL_INT8,
  DLGPU_TEXEL_INT16,
  DLGPU_TEXEL_INT32,
  DLGPU_TEXEL_HALF,
  DLGPU_TEXEL_FLOAT
} dlgpu_texel_type;

typedef struct dlgpu_image_shape {
  size_t width, height, depth; /* in texels; 0 for an axis that the image does not have */
  dlgpu_channels channels;
  dlgpu_texel_type type;
  uint64_t reserved[4]; /* must be zero */
} dlgpu_image_shape;

/* A box of texels. Along an axis that the image does not have, it starts at 0, and its size is 0
 * or 1. */
typedef struct dlgpu_region {
  size_t start[3], size[3];
} dlgpu_region;

/* For dlgpu_arg_sampler: one of the first four, with any of the last two. */
enum {
  DLGPU_SAMPLE_EDGE = 0,   /* outside the image lies its nearest texel */
  DLGPU_SAMPLE_BORDER = 1, /* or zero, with an alpha of 1 if the image has none */
  DLGPU_SAMPLE_REPEAT = 2, /* this and the next need normalized coordinates */
  DLGPU_SAMPLE_MIRROR = 3,
  DLGPU_SAMPLE_NORMALIZED = 4, /* coordinates go from 0 to 1 */
  DLGPU_SAMPLE_LINEAR = 8      /* neighbouring texels are blended */
};

/* The contents are undefined. Fails with DLGPU_ERR_LIMIT past the device's max_image or
 * max_allocation, and with DLGPU_ERR_UNSUPPORTED if an OpenCL driver lacks the format. */
DLGPU_API dlgpu_status dlgpu_image_create(dlgpu_context *context, dlgpu_image_shape shape,
                                          dlgpu_image *out);

/* Waits for the queued work that uses it. */
DLGPU_API dlgpu_status dlgpu_image_destroy(dlgpu_image image);

/* What it was created with. */
DLGPU_API dlgpu_status dlgpu_image_query(dlgpu_image image, dlgpu_image_shape *shape);

/* Copies of a region, or with NULL of the whole image. On the other side, its texels follow each
 * other with no gap, row by row, and `size` says how many bytes that is. These two return with the
 * copy complete. */
DLGPU_API dlgpu_status dlgpu_image_from_host(dlgpu_stream *stream, dlgpu_image dst,
                                             const dlgpu_region *region, const void *src,
                                             size_t size);
DLGPU_API dlgpu_status dlgpu_image_to_host(dlgpu_stream *stream, void *dst, size_t size,
                                           dlgpu_image src, const dlgpu_region *region);

/* These only queue the copy. The memory may be of any kind, and longer than the region; a slice's
 * offset must be a whole number of texels. */
DLGPU_API dlgpu_status dlgpu_image_from_mem(dlgpu_stream *stream, dlgpu_image dst,
                                            const dlgpu_region *region, dlgpu_mem src);
DLGPU_API dlgpu_status dlgpu_image_to_mem(dlgpu_stream *stream, dlgpu_mem dst, dlgpu_image src,
                                          const dlgpu_region *region);

#endif
