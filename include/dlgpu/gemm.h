/* Matrix products. Matrices are stored row by row; for column-major ones, set `transposed` in all
 * three. */
#ifndef DLGPU_GEMM_H
#define DLGPU_GEMM_H

#include "array.h"

/* A matrix, or a batch of them. The memory may be any slice that is aligned for one element. */
typedef struct dlgpu_matrix {
  dlgpu_mem mem;
  dlgpu_type type;
  bool transposed;      /* what is stored is its transpose */
  size_t leading;       /* elements from one stored row to the next; 0: no gap */
  size_t batch_stride;  /* elements from one matrix to the next; 0: the same matrix for all */
  uint64_t reserved[2]; /* must be zero */
} dlgpu_matrix;

enum {
  DLGPU_GEMM_TF32 = 1,   /* inputs of DLGPU_F32 may be rounded to TF32, with its 10-bit fraction */
  DLGPU_GEMM_OWN = 2,    /* only dlgpu's own kernel, so that no other library is loaded */
  DLGPU_GEMM_LIBRARY = 4 /* only cuBLAS, CLBlast or OpenBLAS; it fails where that cannot be used */
};

/* Each a is m by k, each b is k by n, and each c is m by n. Any of the three sizes may be 0. */
typedef struct dlgpu_gemm_shape {
  size_t m, n, k;
  size_t batch;         /* how many products; 0 means 1 */
  uint32_t flags;       /* made of the DLGPU_GEMM_ flags */
  uint64_t reserved[2]; /* must be zero */
} dlgpu_gemm_shape;

/* Queues c = alpha * a * b + beta * c. If beta is 0, c is not read; if alpha is 0, a and b are not.
 * All three are of DLGPU_F32, or all of DLGPU_F64. Or a and b are both of DLGPU_F16 or DLGPU_BF16,
 * sums are floats, and c is of their type or of DLGPU_F32.
 *
 * A matrix that goes past the end of its memory, a c that starts where a or b does, and a batch in
 * which the c overlap are DLGPU_ERR_INVALID. No other element of c may be one of a or b either; as
 * in BLAS, that is not checked. DLGPU_F64 is DLGPU_ERR_UNSUPPORTED on a device without it.
 *
 * It needs no compiler on CUDA and the host. On a graph's recorder it is one launch of dlgpu's own
 * kernel, whose arguments are not for dlgpu_graph_set_arg. */
DLGPU_API dlgpu_status dlgpu_gemm(dlgpu_stream *stream, dlgpu_gemm_shape shape, double alpha,
                                  dlgpu_matrix a, dlgpu_matrix b, double beta, dlgpu_matrix c);

#endif
