/* What the two files of cuBLAS's calls share. Inside, errors are the runtime's. */
#ifndef DLGCC_BLAS_H
#define DLGCC_BLAS_H

#include "runtime.h"

#include <cublas_v2.h>

#pragma GCC visibility push(hidden)

struct cublasContext {
  cudaStream_t stream;
  cublasPointerMode_t pointer_mode;
  cublasMath_t math_mode;
};

/* A matrix that is stored column by column, or a batch of them. */
typedef struct dlgcc_operand {
  const void *start;
  dlgpu_type type;
  bool is_transposed;
  long long leading, stride;
} dlgcc_operand;

/* c = alpha * a * b + beta * c, where c is m by n. */
typedef struct dlgcc_product {
  int m, n, k, count;
  double alpha, beta;
  dlgcc_operand a, b, c;
  bool allows_tf32;
} dlgcc_product;

cudaError_t dlgcc_multiply(cublasHandle_t handle, dlgcc_product product);

/* `x` is a row, and `y` a transposed one. */
cudaError_t dlgcc_dot(cublasHandle_t handle, int n, dlgcc_operand x, dlgcc_operand y, void *result,
                      dlgpu_type type);

/* A factor, from wherever the pointer mode says. */
cudaError_t dlgcc_read_factor(cublasHandle_t handle, const void *factor, dlgpu_type type,
                              double *out);

/* Runs a call's body. As in cuBLAS, a failure does not become the runtime's last error. */
#define BLAS_CALL(handle, body)                        \
  cudaError_t earlier = cudaPeekAtLastError();         \
  if (!(handle)) return CUBLAS_STATUS_NOT_INITIALIZED; \
  return dlgcc_blas_status(body, earlier)

cublasStatus_t dlgcc_blas_status(cudaError_t error, cudaError_t earlier);

#pragma GCC visibility pop

#endif
