/* What a kernel says about one of its parameters. */
#ifndef DLGPU_PARAM_H
#define DLGPU_PARAM_H

#include "status.h"

typedef enum dlgpu_param_kind {
  DLGPU_PARAM_UNKNOWN, /* a foreign binary tells only the size, or not even that */
  DLGPU_PARAM_POINTER, /* takes a dlgpu_mem */
  DLGPU_PARAM_LOCAL,   /* a __local pointer: takes dlgpu_arg_local() */
  DLGPU_PARAM_INT,
  DLGPU_PARAM_UINT,
  DLGPU_PARAM_FLOAT,
  DLGPU_PARAM_BOOL,
  DLGPU_PARAM_BYTES,   /* a struct or a vector: takes dlgpu_arg_bytes() */
  DLGPU_PARAM_IMAGE1D, /* these three take a dlgpu_image with as many axes */
  DLGPU_PARAM_IMAGE2D,
  DLGPU_PARAM_IMAGE3D,
  DLGPU_PARAM_SAMPLER /* takes dlgpu_arg_sampler() */
} dlgpu_param_kind;

/* Owned by the library, read-only; grows at its end. */
typedef struct dlgpu_param {
  const char *name;      /* "" where the compiler does not tell */
  const char *type_name; /* likewise */
  dlgpu_param_kind kind;
  size_t size;      /* of a value, in bytes; 0 if unknown */
  size_t alignment; /* of what a pointer points to; 0 if unknown */
} dlgpu_param;

#endif
