/* As much of cuBLAS as a stream's handle and dlgpu_gemm need. Its handles count as the fake CUDA's
 * kernels. */
#include "fake/common/common.h"

enum { CUDA_OUT_OF_MEMORY = 2, ALLOC_FAILED = 3, INTERNAL_ERROR = 14 };

static int result_of(int fault) {
  return !fault ? 0 : fault == CUDA_OUT_OF_MEMORY ? ALLOC_FAILED : INTERNAL_ERROR;
}

static int fake_cublasCreate_v2(void **handle) {
  FAKE_ENTER(&fake_cuda);
  if (!fault) *handle = fake_keep(1);
  fake_cuda.state->live[FAKE_KERNEL] += !fault;
  return result_of(fault);
}

static int fake_cublasSetStream_v2(void *handle, void *stream) {
  FAKE_ENTER(&fake_cuda);
  (void)handle, (void)stream;
  return result_of(fault);
}

static int fake_cublasDestroy_v2(void *handle) {
  FAKE_ENTER(&fake_cuda);
  fake_cuda.state->live[FAKE_KERNEL] -= handle != NULL;
  return result_of(fault);
}

static int fake_cublasSetMathMode(void *handle, int mode) {
  FAKE_ENTER(&fake_cuda);
  (void)handle, (void)mode;
  return result_of(fault);
}

/* cuBLAS stores column by column. */
static float element(const float *matrix, int is_transposed, int leading, int row, int column) {
  return is_transposed ? matrix[row * leading + column] : matrix[column * leading + row];
}

/* It computes at once, and only with floats in managed memory. */
static int fake_cublasGemmStridedBatchedEx(void *handle, int a_transposed, int b_transposed, int m,
                                           int n, int k, const float *alpha, const float *a,
                                           int a_type, int lda, long long a_stride, const float *b,
                                           int b_type, int ldb, long long b_stride,
                                           const float *beta, float *c, int c_type, int ldc,
                                           long long c_stride, int batch, int compute, int how) {
  enum { COMPUTE_32F = 68, INVALID_VALUE = 7 };
  FAKE_ENTER(&fake_cuda);
  if (!handle || a_type || b_type || c_type || compute != COMPUTE_32F || how != -1 ||
      lda < (a_transposed ? k : m) || ldb < (b_transposed ? n : k) || ldc < m)
    return FAKE_REFUSE(INVALID_VALUE, "an argument is wrong");
  for (int at = 0; !fault && at < batch * m * n; at++) {
    int row = at % m, column = at / m % n, matrix = at / m / n;
    float sum = 0, *result = &c[matrix * c_stride + (long long)column * ldc + row];
    for (int i = 0; i < k; i++)
      sum += element(a + matrix * a_stride, a_transposed, lda, row, i) *
             element(b + matrix * b_stride, b_transposed, ldb, i, column);
    *result = *alpha * sum + *beta * *result;
  }
  return result_of(fault);
}

FAKE_EXPORT(&fake_cuda, cublasSetMathMode)
FAKE_EXPORT(&fake_cuda, cublasGemmStridedBatchedEx)
FAKE_EXPORT(&fake_cuda, cublasCreate_v2)
FAKE_EXPORT(&fake_cuda, cublasSetStream_v2)
FAKE_EXPORT(&fake_cuda, cublasDestroy_v2)
