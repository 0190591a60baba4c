/* CUDA's texture and surface objects, for kernels in CUDA C++ on every back end. On OpenCL they
 * need DLGPU_OPTION_ADDRESSES, and without it making one is DLGPU_ERR_UNSUPPORTED. */
#ifndef DLGPU_TEXTURE_H
#define DLGPU_TEXTURE_H

#include "image.h"

/* Passed by value. All zero is no texture. `handle` is the cudaTextureObject_t or the
 * cudaSurfaceObject_t: any kernel of the context may be given it as a number, in a struct or in
 * memory, and must not use it once the texture is destroyed. */
typedef struct dlgpu_texture {
  uint64_t id, handle;
} dlgpu_texture;

/* Integers of 8 or 16 bits are read as a UNORM or an SNORM is: cudaReadModeNormalizedFloat. */
enum { DLGPU_SAMPLE_AS_FLOAT = 16 };

/* All zero reads the nearest texel as it is, and stops at the edge. */
typedef struct dlgpu_sampling {
  /* For each axis DLGPU_SAMPLE_EDGE, _BORDER, _REPEAT or _MIRROR. As in CUDA, the border is zero in
   * every channel, and the last two stop at the edge unless coordinates are normalized. */
  unsigned outside[3];
  unsigned flags;       /* any of DLGPU_SAMPLE_NORMALIZED, _LINEAR and _AS_FLOAT */
  uint64_t reserved[4]; /* must be zero */
} dlgpu_sampling;

/* For tex1D, tex2D or tex3D. Channels come in the order in which they are stored, and only floats
 * can be blended. The texture keeps the image alive. */
DLGPU_API dlgpu_status dlgpu_texture_of_image(dlgpu_image image, dlgpu_sampling sampling,
                                              dlgpu_texture *out);

/* With a height of 0, for tex1Dfetch, which reads zero outside and heeds only _AS_FLOAT. Otherwise
 * for tex2D, with rows that lie `pitch` bytes apart. The pitch must be a multiple of 32, and a
 * slice's offset one of 512. The texture keeps the memory alive, and takes its address as
 * dlgpu_mem_address does. */
DLGPU_API dlgpu_status dlgpu_texture_of_mem(dlgpu_mem mem, dlgpu_image_shape shape, size_t pitch,
                                            dlgpu_sampling sampling, dlgpu_texture *out);

/* For surf1Dread, surf2Dwrite and their kin. It keeps the image alive. */
DLGPU_API dlgpu_status dlgpu_surface_of_image(dlgpu_image image, dlgpu_texture *out);

/* Destroys a texture or a surface, after waiting for all of the context's streams. */
DLGPU_API dlgpu_status dlgpu_texture_destroy(dlgpu_texture texture);

#endif
