/* An image, as the core, the back ends and translated kernels all see it. */
#ifndef DLG_IMAGE_H
#define DLG_IMAGE_H

#include "base/common.h"

/* What a channel's bits mean. */
enum { DLG_REAL, DLG_UNORM, DLG_SNORM, DLG_SIGNED, DLG_UNSIGNED };

/* CUDA binds a sampler into each texture object. Kernels make all other samplers of these. */
enum {
  DLG_TEXTURE_EDGE,
  DLG_TEXTURE_BORDER,
  DLG_TEXTURE_LINEAR_EDGE,
  DLG_TEXTURE_LINEAR_BORDER,
  DLG_TEXTURE_LINEAR_REPEAT, /* the only one with normalized coordinates */
  DLG_TEXTURES
};

/* A translated kernel's argument. lang/opencl/images.c declares it again, and bundles hold code
 * that was compiled for it, so it never changes. */
typedef struct dlg_image_view {
  uint64_t handle; /* a cl_mem, CUDA's surface object, or the address of the host's texels */
  uint64_t textures[DLG_TEXTURES];
  int32_t size[3];     /* 1 along an axis that it does not have */
  int32_t order, type; /* as OpenCL numbers them */
  int32_t channels, bits, meaning;
} dlg_image_view;

/* What a texture's or a surface's handle points to, where the hardware has none.
 * lang/library/cuda/textures.cuh declares it again, and programs hold code that was compiled for
 * it, so it never changes. */
typedef struct dlg_texture_view {
  uint64_t texels, pitch; /* an address, and the bytes from one row to the next */
  int32_t size[3];        /* 1 along an axis that it does not have */
  int32_t channels, bits, meaning;
  int32_t outside[3], flags; /* as in dlgpu_sampling, less what has no effect */
} dlg_texture_view;

/* A sampler_t is these bits in a translated kernel, as it is for Clang. */
enum { DLG_CLK_NORMALIZED = 1, DLG_CLK_EDGE = 2, DLG_CLK_NEAREST = 0x10, DLG_CLK_LINEAR = 0x20 };

static inline size_t dlg_texel_bytes(const dlg_image_view *view) {
  return (size_t)(view->channels * view->bits / 8);
}

#endif
