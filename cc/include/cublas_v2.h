/* The calls of cuBLAS that `dlgpu cc` has: those for real numbers that programs commonly use.
 * Matrices are stored column by column. */
#ifndef DLGPU_CC_CUBLAS_H
#define DLGPU_CC_CUBLAS_H

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_runtime.h>

#define CUBLAS_API_H_

#define DLGPU_CC_BLAS_STATUSES(X)                                                \
  X(CUBLAS_STATUS_SUCCESS, 0, "success")                                         \
  X(CUBLAS_STATUS_NOT_INITIALIZED, 1, "there is no handle, or no device")        \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3, "out of memory")                              \
  X(CUBLAS_STATUS_INVALID_VALUE, 7, "invalid argument")                          \
  X(CUBLAS_STATUS_ARCH_MISMATCH, 8, "the device lacks a feature")                \
  X(CUBLAS_STATUS_MAPPING_ERROR, 11, "the device's memory could not be reached") \
  X(CUBLAS_STATUS_EXECUTION_FAILED, 13, "the device failed")                     \
  X(CUBLAS_STATUS_INTERNAL_ERROR, 14, "internal error")                          \
  X(CUBLAS_STATUS_NOT_SUPPORTED, 15, "not supported")                            \
  X(CUBLAS_STATUS_LICENSE_ERROR, 16, "a licence is lacking")
typedef enum { DLGPU_CC_BLAS_STATUSES(DLGPU_CC_ERROR) } cublasStatus_t;

typedef struct cublasContext *cublasHandle_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef cudaDataType cublasDataType_t;

typedef enum {
  CUBLAS_DEFAULT_MATH,
  CUBLAS_TENSOR_OP_MATH,
  CUBLAS_PEDANTIC_MATH,
  CUBLAS_TF32_TENSOR_OP_MATH
} cublasMath_t;

typedef enum {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC,
  CUBLAS_COMPUTE_64F,
  CUBLAS_COMPUTE_64F_PEDANTIC,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;

typedef enum {
  CUBLAS_GEMM_DFALT = -1,
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99
} cublasGemmAlgo_t;

#ifdef __cplusplus
extern "C" {
#else
typedef struct __half __half;
#endif

cublasStatus_t cublasCreate(cublasHandle_t *handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t value);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *value);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t value);
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *value);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t value);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *value);
const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);

cublasStatus_t cublasSetVector(int n, int size, const void *x, int incx, void *y, int incy);
cublasStatus_t cublasGetVector(int n, int size, const void *x, int incx, void *y, int incy);
cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void *a, int lda, void *b,
                               int ldb);
cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void *a, int lda, void *b,
                               int ldb);

/* Each of these macros is given the names of a type and the type, such as S, s and float. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in them */
#define DLGPU_CC_BLAS_PRODUCTS(S, T)                                                              \
  cublasStatus_t cublas##S##gemm(                                                                 \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, \
      const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta, T *c, int ldc);    \
  cublasStatus_t cublas##S##gemmStridedBatched(                                                   \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, \
      const T *alpha, const T *a, int lda, long long stride_a, const T *b, int ldb,               \
      long long stride_b, const T *beta, T *c, int ldc, long long stride_c, int count);           \
  cublasStatus_t cublas##S##gemmBatched(                                                          \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, \
      const T *alpha, const T *const *a, int lda, const T *const *b, int ldb, const T *beta,      \
      T *const *c, int ldc, int count);

#define DLGPU_CC_BLAS_VECTORS(S, s, T)                                                             \
  cublasStatus_t cublas##S##gemv(cublasHandle_t handle, cublasOperation_t op, int m, int n,        \
                                 const T *alpha, const T *a, int lda, const T *x, int incx,        \
                                 const T *beta, T *y, int incy);                                   \
  cublasStatus_t cublas##S##geam(cublasHandle_t handle, cublasOperation_t op_a,                    \
                                 cublasOperation_t op_b, int m, int n, const T *alpha, const T *a, \
                                 int lda, const T *beta, const T *b, int ldb, T *c, int ldc);      \
  cublasStatus_t cublas##S##ger(cublasHandle_t handle, int m, int n, const T *alpha, const T *x,   \
                                int incx, const T *y, int incy, T *a, int lda);                    \
  cublasStatus_t cublas##S##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x,         \
                                 int incx, T *y, int incy);                                        \
  cublasStatus_t cublas##S##scal(cublasHandle_t handle, int n, const T *alpha, T *x, int incx);    \
  cublasStatus_t cublas##S##copy(cublasHandle_t handle, int n, const T *x, int incx, T *y,         \
                                 int incy);                                                        \
  cublasStatus_t cublas##S##swap(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy);    \
  cublasStatus_t cublas##S##dot(cublasHandle_t handle, int n, const T *x, int incx, const T *y,    \
                                int incy, T *result);                                              \
  cublasStatus_t cublas##S##nrm2(cublasHandle_t handle, int n, const T *x, int incx, T *result);   \
  cublasStatus_t cublas##S##asum(cublasHandle_t handle, int n, const T *x, int incx, T *result);   \
  cublasStatus_t cublasI##s##amax(cublasHandle_t handle, int n, const T *x, int incx,              \
                                  int *result);                                                    \
  cublasStatus_t cublasI##s##amin(cublasHandle_t handle, int n, const T *x, int incx, int *result);
/* NOLINTEND(bugprone-macro-parentheses) */

DLGPU_CC_BLAS_PRODUCTS(H, __half)
DLGPU_CC_BLAS_PRODUCTS(S, float)
DLGPU_CC_BLAS_PRODUCTS(D, double)
DLGPU_CC_BLAS_VECTORS(S, s, float)
DLGPU_CC_BLAS_VECTORS(D, d, double)

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                            int m, int n, int k, const void *alpha, const void *a,
                            cudaDataType type_a, int lda, const void *b, cudaDataType type_b,
                            int ldb, const void *beta, void *c, cudaDataType type_c, int ldc,
                            cublasComputeType_t sums, cublasGemmAlgo_t algorithm);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t op_a,
                                          cublasOperation_t op_b, int m, int n, int k,
                                          const void *alpha, const void *a, cudaDataType type_a,
                                          int lda, long long stride_a, const void *b,
                                          cudaDataType type_b, int ldb, long long stride_b,
                                          const void *beta, void *c, cudaDataType type_c, int ldc,
                                          long long stride_c, int count, cublasComputeType_t sums,
                                          cublasGemmAlgo_t algorithm);
cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void *x, cudaDataType type_x,
                           int incx, const void *y, cudaDataType type_y, int incy, void *result,
                           cudaDataType type_of_result, cudaDataType sums);

#ifdef __cplusplus
}

/* Older programs give the type of the sums as that of data. */
inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a,
                                   cublasOperation_t op_b, int m, int n, int k, const void *alpha,
                                   const void *a, cudaDataType type_a, int lda, const void *b,
                                   cudaDataType type_b, int ldb, const void *beta, void *c,
                                   cudaDataType type_c, int ldc, cudaDataType sums,
                                   cublasGemmAlgo_t algorithm) {
  return cublasGemmEx(handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, b, type_b, ldb, beta, c,
                      type_c, ldc,
                      sums == CUDA_R_16F   ? CUBLAS_COMPUTE_16F
                      : sums == CUDA_R_64F ? CUBLAS_COMPUTE_64F
                                           : CUBLAS_COMPUTE_32F,
                      algorithm);
}
#endif

#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy

#endif
