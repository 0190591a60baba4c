/* Launching kernels. A launch is checked like a C call: the count and the kinds of its arguments
 * are held against the kernel's parameters. Integers convert if they are in range, floats round,
 * and a float never becomes an integer. */
#ifndef DLGPU_LAUNCH_H
#define DLGPU_LAUNCH_H

#include "image.h"
#include "program.h"

/* Start from one of the three makers below, then set what else is needed. */
typedef struct dlgpu_dims {
  size_t threads[3];    /* in all; any 0 launches nothing */
  size_t block[3];      /* all 0: the library picks, by occupancy; otherwise a 0 means 1 */
  size_t offset[3];     /* OpenCL C's global offset */
  size_t shared_bytes;  /* CUDA C++'s extern __shared__; OpenCL C has dlgpu_arg_local instead */
  size_t max_block;     /* a cap on the threads of a block that the library picks */
  uint32_t rank, flags; /* set by the makers; rank is get_work_dim(), and may be raised to 3 */
  uint64_t reserved[4]; /* must be zero */
} dlgpu_dims;

/* At least this many threads, rounded up to whole blocks: the kernel checks its bounds. */
DLGPU_INLINE dlgpu_dims dlgpu_cover(size_t x, size_t y, size_t z);
/* Exactly this many, in blocks that divide it, as with OpenCL's NULL local size. */
DLGPU_INLINE dlgpu_dims dlgpu_exactly(size_t x, size_t y, size_t z);
/* CUDA's <<<grid, block>>>. In all three makers, an axis that is not used is 1, not 0. */
DLGPU_INLINE dlgpu_dims dlgpu_grid(size_t gx, size_t gy, size_t gz, size_t bx, size_t by,
                                   size_t bz);

/* Fills in the block, and the rounded threads, that a launch would use; fails as it would, and
 * then leaves `dims` alone. */
DLGPU_API dlgpu_status dlgpu_kernel_fit(dlgpu_kernel *kernel, dlgpu_dims *dims);

/* The type of an array's elements. */
typedef enum dlgpu_type {
  DLGPU_I8 = 1,
  DLGPU_U8,
  DLGPU_I16,
  DLGPU_U16,
  DLGPU_I32,
  DLGPU_U32,
  DLGPU_I64,
  DLGPU_U64,
  DLGPU_F32,
  DLGPU_F64,
  DLGPU_F16, /* IEEE 754's half */
  DLGPU_BF16 /* bfloat16: the upper half of a float */
} dlgpu_type;

/* Memory whose elements have a type. array.h has the calls for it. */
typedef struct dlgpu_array {
  dlgpu_mem mem;
  dlgpu_type type;
  size_t length;
} dlgpu_array;

/* Made only by the functions below. */
typedef struct dlgpu_arg {
  uint32_t kind, size;
  uint64_t value[3];
} dlgpu_arg;

/* Numbers, converted to the parameter's type at the launch. */
DLGPU_INLINE dlgpu_arg dlgpu_arg_int(int64_t value);
DLGPU_INLINE dlgpu_arg dlgpu_arg_uint(uint64_t value);
DLGPU_INLINE dlgpu_arg dlgpu_arg_float(double value);
/* Any slice whose offset suits the element's alignment. The null dlgpu_mem is a NULL pointer. */
DLGPU_INLINE dlgpu_arg dlgpu_arg_mem(dlgpu_mem mem);
/* The same, for a kernel that also uses what lies before the slice in its allocation. Only checked
 * mode tells the two apart. */
DLGPU_API dlgpu_arg dlgpu_arg_inside(dlgpu_mem slice);
/* As dlgpu_arg_mem, but a pointer to numbers, or to vectors of them, takes only an array of that
 * type. One to anything else takes any. */
DLGPU_INLINE dlgpu_arg dlgpu_arg_array(dlgpu_array array);
/* A struct, a vector or a scalar's exact bytes. Up to 24 are copied now, more at the launch. */
DLGPU_API dlgpu_arg dlgpu_arg_bytes(const void *value, size_t size);
/* The size of the memory behind a __local pointer. */
DLGPU_INLINE dlgpu_arg dlgpu_arg_local(size_t size);
/* An image; and a sampler, which is made of the DLGPU_SAMPLE_ flags. */
DLGPU_INLINE dlgpu_arg dlgpu_arg_image(dlgpu_image image);
DLGPU_INLINE dlgpu_arg dlgpu_arg_sampler(unsigned flags);

/* Queues the kernel. Fails with DLGPU_ERR_INVALID for wrong arguments, and DLGPU_ERR_LIMIT for a
 * block, grid or shared size that the kernel cannot have on this device. The first launch of a
 * kind may compile a variant of the program, and fail as a build does: for a slice on OpenCL, for a
 * global offset or a very tall range on CUDA. A global offset for CUDA C++ is
 * DLGPU_ERR_UNSUPPORTED. On PoCL before version 6, it first waits for a kernel of the same name
 * that another context has queued. */
DLGPU_API dlgpu_status dlgpu_launch(dlgpu_stream *stream, dlgpu_kernel *kernel, dlgpu_dims dims,
                                    const dlgpu_arg *args, size_t count);
/* The same, a little faster, since `dims` is not copied. Its messages name dlgpu_launch. */
DLGPU_API dlgpu_status dlgpu_launch_over(dlgpu_stream *stream, dlgpu_kernel *kernel,
                                         const dlgpu_dims *dims, const dlgpu_arg *args,
                                         size_t count);

/* DLGPU_LAUNCH(stream, kernel, dims, arguments...) wraps each argument by its type, and yields the
 * status of dlgpu_launch:
 *
 *     DLGPU_LAUNCH(stream, saxpy, dlgpu_cover(n, 1, 1), n, 2.0f, x, y);
 *
 * It takes 0 to 32 arguments, each evaluated once: integers, floats, dlgpu_array, dlgpu_mem,
 * dlgpu_image, dlgpu_arg, NULL and nullptr. A host pointer does not compile. In C++ NULL is an
 * integer, so there a pointer also takes any other 0 of its type. DLGPU_ARG(value) wraps one. */

#include "launch_inline.h"

#endif
