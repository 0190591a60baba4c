/* cuBLAS's handles and matrix products, on dlgpu_gemm. */
#include "blas.h"

#include <math.h>
#include <string.h>

/* ---- Statuses and handles ---- */

cublasStatus_t dlgcc_blas_status(cudaError_t error, cudaError_t earlier) {
  dlgcc_note(earlier);
  switch (error) {
  case cudaSuccess: return CUBLAS_STATUS_SUCCESS;
  case cudaErrorNoDevice: return CUBLAS_STATUS_NOT_INITIALIZED;
  case cudaErrorMemoryAllocation: return CUBLAS_STATUS_ALLOC_FAILED;
  case cudaErrorInvalidPitchValue:
  case cudaErrorInvalidValue: return CUBLAS_STATUS_INVALID_VALUE;
  case cudaErrorNotSupported: return CUBLAS_STATUS_NOT_SUPPORTED;
  default: return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

const char *cublasGetStatusName(cublasStatus_t status) {
#define NAME(name, code, meaning) \
  case name: return #name;
  switch (status) { DLGPU_CC_BLAS_STATUSES(NAME) }
  return "unrecognized status";
}

const char *cublasGetStatusString(cublasStatus_t status) {
#define MEANING(name, code, meaning) \
  case name: return meaning;
  switch (status) { DLGPU_CC_BLAS_STATUSES(MEANING) }
  return "unrecognized status";
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
  dlgcc_device *device;
  if (!handle || dlgcc_current_device(&device)) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = dlgcc_new(sizeof **handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  free(handle);
  return CUBLAS_STATUS_SUCCESS;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in them */
#define SETTING(Name, T, field)                                         \
  cublasStatus_t cublasSet##Name(cublasHandle_t handle, T value) {      \
    if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;                  \
    handle->field = value;                                              \
    return CUBLAS_STATUS_SUCCESS;                                       \
  }                                                                     \
  cublasStatus_t cublasGet##Name(cublasHandle_t handle, T *value) {     \
    if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;                  \
    if (value) *value = handle->field;                                  \
    return value ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE; \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

SETTING(Stream, cudaStream_t, stream)
SETTING(PointerMode, cublasPointerMode_t, pointer_mode)
SETTING(MathMode, cublasMath_t, math_mode)

/* ---- Factors ---- */

static double value_of_half(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent     ? ldexp(1024 + fraction, exponent - 25)
                               : ldexp(fraction, -24);
  return bits >> 15 ? -size : size;
}

cudaError_t dlgcc_read_factor(cublasHandle_t handle, const void *factor, dlgpu_type type,
                              double *out) {
  union {
    uint16_t f16;
    float f32;
    double f64;
  } given;
  size_t size = dlgpu_type_size(type);
  TRY(dlgcc_require(factor));
  if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
    TRY(cudaStreamSynchronize(handle->stream));
    TRY(cudaMemcpyAsync(&given, factor, size, cudaMemcpyDefault, handle->stream));
  } else {
    memcpy(&given, factor, size);
  }
  *out = type == DLGPU_F64 ? given.f64 : type == DLGPU_F32 ? given.f32 : value_of_half(given.f16);
  return cudaSuccess;
}

/* ---- Products ---- */

/* Row by row, the same bytes are the transpose. So c' = b' * a' is what dlgpu is asked for. */
static cudaError_t matrix_of(dlgcc_operand given, dlgpu_matrix *out) {
  *out = (dlgpu_matrix){.mem = dlgcc_place_of(given.start).for_kernels,
                        .type = given.type,
                        .transposed = given.is_transposed,
                        .leading = (size_t)given.leading,
                        .batch_stride = (size_t)given.stride};
  if (given.stride < 0) return dlgcc_refuse("a negative stride between matrices");
  return dlgcc_require(given.leading > 0);
}

cudaError_t dlgcc_multiply(cublasHandle_t handle, dlgcc_product p) {
  dlgpu_matrix a, b, c;
  dlgcc_command command;
  TRY(dlgcc_require(p.m >= 0 && p.n >= 0 && p.k >= 0 && p.count >= 0));
  if (!p.m || !p.n || !p.count) return cudaSuccess;
  TRY(matrix_of(p.a, &a));
  TRY(matrix_of(p.b, &b));
  TRY(matrix_of(p.c, &c));
  dlgpu_gemm_shape shape = {(size_t)p.n, (size_t)p.m, (size_t)p.k, (size_t)p.count,
                            .flags = p.allows_tf32 ? DLGPU_GEMM_TF32 : 0};
  TRY(dlgcc_begin(handle->stream, &command));
  return dlgcc_end(command,
                   dlgcc_check_aloud(dlgpu_gemm(command.queue, shape, p.alpha, b, a, p.beta, c)));
}

/* Only these products may round their inputs, and not those that other calls are made of. */
static bool allows_tf32(cublasHandle_t handle, cublasComputeType_t sums) {
  return sums >= CUBLAS_COMPUTE_32F_FAST_16F ||
         (sums == CUBLAS_COMPUTE_32F && handle->math_mode == CUBLAS_TF32_TENSOR_OP_MATH);
}

static cudaError_t multiply_with(cublasHandle_t handle, dlgcc_product p, const void *alpha,
                                 const void *beta, cublasComputeType_t sums) {
  /* In C, an older program's cudaDataType gets here as it is. */
  if (sums < CUBLAS_COMPUTE_16F) return dlgcc_refuse("a cudaDataType for the sums, in C,");
  dlgpu_type of_factors = sums < CUBLAS_COMPUTE_32F ? DLGPU_F16
                          : p.c.type == DLGPU_F64   ? DLGPU_F64
                                                    : DLGPU_F32;
  p.allows_tf32 = allows_tf32(handle, sums);
  if (!p.a.type || !p.b.type || !p.c.type) return dlgcc_refuse("a product of integers");
  TRY(dlgcc_read_factor(handle, alpha, of_factors, &p.alpha));
  TRY(dlgcc_read_factor(handle, beta, of_factors, &p.beta));
  return dlgcc_multiply(handle, p);
}

static dlgpu_type type_of(cudaDataType type) {
  return type == CUDA_R_32F    ? DLGPU_F32
         : type == CUDA_R_64F  ? DLGPU_F64
         : type == CUDA_R_16F  ? DLGPU_F16
         : type == CUDA_R_16BF ? DLGPU_BF16
                               : 0;
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t op_a,
                                          cublasOperation_t op_b, int m, int n, int k,
                                          const void *alpha, const void *a, cudaDataType type_a,
                                          int lda, long long stride_a, const void *b,
                                          cudaDataType type_b, int ldb, long long stride_b,
                                          const void *beta, void *c, cudaDataType type_c, int ldc,
                                          long long stride_c, int count, cublasComputeType_t sums,
                                          cublasGemmAlgo_t algorithm) {
  (void)algorithm;
  dlgcc_product p = {m,
                     n,
                     k,
                     count,
                     .a = {a, type_of(type_a), op_a != CUBLAS_OP_N, lda, stride_a},
                     .b = {b, type_of(type_b), op_b != CUBLAS_OP_N, ldb, stride_b},
                     .c = {c, type_of(type_c), false, ldc, stride_c}};
  BLAS_CALL(handle, multiply_with(handle, p, alpha, beta, sums));
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                            int m, int n, int k, const void *alpha, const void *a,
                            cudaDataType type_a, int lda, const void *b, cudaDataType type_b,
                            int ldb, const void *beta, void *c, cudaDataType type_c, int ldc,
                            cublasComputeType_t sums, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, 0, b,
                                    type_b, ldb, 0, beta, c, type_c, ldc, 0, 1, sums, algorithm);
}

/* Only as a product of two matrices can it have sums of another type than its data. */
cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void *x, cudaDataType type_x,
                           int incx, const void *y, cudaDataType type_y, int incy, void *result,
                           cudaDataType type_of_result, cudaDataType sums) {
  (void)sums;
  dlgcc_operand one = {x, type_of(type_x), false, incx, 0},
                other = {y, type_of(type_y), true, incy, 0};
  BLAS_CALL(handle, dlgcc_dot(handle, n, one, other, result, type_of(type_of_result)));
}

/* The lists of a batch's matrices lie on the device. */
static cudaError_t fetch_pointers(cublasHandle_t handle, const void *const lists[3], size_t count,
                                  void **out) {
  for (size_t i = 0; i < 3; i++)
    TRY(cudaMemcpyAsync(out + i * count, lists[i], count * sizeof *out, cudaMemcpyDefault,
                        handle->stream));
  return cudaStreamSynchronize(handle->stream);
}

static cudaError_t multiply_each(cublasHandle_t handle, dlgcc_product p, const void *alpha,
                                 const void *beta, cublasComputeType_t sums) {
  size_t count = (size_t)p.count;
  TRY(dlgcc_require(p.count >= 0));
  void **starts = calloc(3 * count + 1, sizeof *starts);
  if (!starts) return cudaErrorMemoryAllocation;
  cudaError_t error =
      fetch_pointers(handle, (const void *[]){p.a.start, p.b.start, p.c.start}, count, starts);
  p.count = 1;
  for (size_t i = 0; i < count && error == cudaSuccess; i++) {
    p.a.start = starts[i];
    p.b.start = starts[count + i];
    p.c.start = starts[2 * count + i];
    error = multiply_with(handle, p, alpha, beta, sums);
  }
  free(starts);
  return error;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in them */
#define PRODUCTS(S, T, data, sums)                                                                 \
  cublasStatus_t cublas##S##gemmStridedBatched(                                                    \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,  \
      const T *alpha, const T *a, int lda, long long stride_a, const T *b, int ldb,                \
      long long stride_b, const T *beta, T *c, int ldc, long long stride_c, int count) {           \
    return cublasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, data, lda, stride_a,  \
                                      b, data, ldb, stride_b, beta, c, data, ldc, stride_c, count, \
                                      sums, CUBLAS_GEMM_DEFAULT);                                  \
  }                                                                                                \
  cublasStatus_t cublas##S##gemm(                                                                  \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,  \
      const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta, T *c, int ldc) {    \
    return cublas##S##gemmStridedBatched(handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, \
                                         beta, c, ldc, 0, 1);                                      \
  }                                                                                                \
  cublasStatus_t cublas##S##gemmBatched(                                                           \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,  \
      const T *alpha, const T *const *a, int lda, const T *const *b, int ldb, const T *beta,       \
      T *const *c, int ldc, int count) {                                                           \
    dlgcc_product p = {m,                                                                          \
                       n,                                                                          \
                       k,                                                                          \
                       count,                                                                      \
                       .a = {a, type_of(data), op_a != CUBLAS_OP_N, lda, 0},                       \
                       .b = {b, type_of(data), op_b != CUBLAS_OP_N, ldb, 0},                       \
                       .c = {c, type_of(data), false, ldc, 0}};                                    \
    BLAS_CALL(handle, multiply_each(handle, p, alpha, beta, sums));                                \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

PRODUCTS(H, __half, CUDA_R_16F, CUBLAS_COMPUTE_16F)
PRODUCTS(S, float, CUDA_R_32F, CUBLAS_COMPUTE_32F)
PRODUCTS(D, double, CUDA_R_64F, CUBLAS_COMPUTE_64F)
