/* cuBLAS's calls on vectors. A vector is a matrix of one row, whose leading dimension is its
 * increment, so most of these are products or copies. */
#include "blas.h"

#include <math.h>

static dlgcc_operand row_of(const void *start, dlgpu_type type, int increment) {
  return (dlgcc_operand){start, type, false, increment, 0};
}

static dlgcc_operand column_of(const void *start, dlgpu_type type, int increment) {
  return (dlgcc_operand){start, type, true, increment, 0};
}

static cudaError_t check_increments(int one, int other) {
  return one > 0 && other > 0 ? cudaSuccess : dlgcc_refuse("an increment that is not positive");
}

/* ---- Copies ---- */

static cudaError_t copy_vector(cudaStream_t stream, int n, size_t size, dlgcc_operand from,
                               dlgcc_operand to) {
  if (n <= 0) return cudaSuccess;
  TRY(check_increments((int)from.leading, (int)to.leading));
  if (from.leading == 1 && to.leading == 1)
    return cudaMemcpyAsync((void *)to.start, from.start, (size_t)n * size, cudaMemcpyDefault,
                           stream);
  return cudaMemcpy2DAsync((void *)to.start, (size_t)to.leading * size, from.start,
                           (size_t)from.leading * size, size, (size_t)n, cudaMemcpyDefault, stream);
}

cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void *a, int lda, void *b,
                               int ldb) {
  cudaError_t earlier = cudaPeekAtLastError();
  if (rows < 0 || columns < 0 || size <= 0 || lda <= 0 || ldb <= 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  size_t bytes = (size_t)size;
  return dlgcc_blas_status(cudaMemcpy2D(b, (size_t)ldb * bytes, a, (size_t)lda * bytes,
                                        (size_t)rows * bytes, (size_t)columns, cudaMemcpyDefault),
                           earlier);
}

cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void *a, int lda, void *b,
                               int ldb) {
  return cublasSetMatrix(rows, columns, size, a, lda, b, ldb);
}

cublasStatus_t cublasSetVector(int n, int size, const void *x, int incx, void *y, int incy) {
  return incx == 1 && incy == 1 && n > 0 ? cublasSetMatrix(n, 1, size, x, n, y, n)
                                         : cublasSetMatrix(1, n, size, x, incx, y, incy);
}

cublasStatus_t cublasGetVector(int n, int size, const void *x, int incx, void *y, int incy) {
  return cublasSetVector(n, size, x, incx, y, incy);
}

static cudaError_t swap_by(cudaStream_t stream, int n, dlgcc_operand x, dlgcc_operand y,
                           void *spare) {
  size_t size = dlgpu_type_size(x.type);
  TRY(copy_vector(stream, n, size, x, row_of(spare, x.type, 1)));
  TRY(copy_vector(stream, n, size, y, x));
  return copy_vector(stream, n, size, row_of(spare, x.type, 1), y);
}

static cudaError_t swap(cublasHandle_t handle, int n, dlgcc_operand x, dlgcc_operand y) {
  void *spare;
  if (n <= 0) return cudaSuccess;
  TRY(cudaMallocAsync(&spare, (size_t)n * dlgpu_type_size(x.type), handle->stream));
  cudaError_t error = swap_by(handle->stream, n, x, y, spare), freed = cudaFree(spare);
  return error ? error : freed;
}

/* ---- Arithmetic ---- */

static cudaError_t gemv(cublasHandle_t handle, int m, int n, const void *alpha, dlgcc_operand a,
                        dlgcc_operand x, const void *beta, dlgcc_operand y) {
  /* As rows: y' = x' * a'. */
  dlgcc_product p = {1,     a.is_transposed ? n : m, a.is_transposed ? m : n, 1, .a = x, .b = a,
                     .c = y};
  p.b.is_transposed = !a.is_transposed;
  TRY(check_increments((int)x.leading, (int)y.leading));
  TRY(dlgcc_read_factor(handle, alpha, a.type, &p.alpha));
  TRY(dlgcc_read_factor(handle, beta, a.type, &p.beta));
  return p.k ? dlgcc_multiply(handle, p) : cudaSuccess;
}

static cudaError_t ger(cublasHandle_t handle, dlgcc_product p, const void *alpha) {
  TRY(check_increments((int)p.a.leading, (int)p.b.leading));
  TRY(dlgcc_read_factor(handle, alpha, p.c.type, &p.alpha));
  return dlgcc_multiply(handle, p);
}

static cudaError_t scale(cublasHandle_t handle, int n, const void *alpha, dlgcc_operand x) {
  dlgcc_product p = {1,     n, 0, 1, .a = row_of(NULL, x.type, 1), .b = row_of(NULL, x.type, 1),
                     .c = x};
  if (n <= 0 || x.leading <= 0) return cudaSuccess;
  TRY(dlgcc_read_factor(handle, alpha, x.type, &p.beta));
  return dlgcc_multiply(handle, p);
}

/* c = factor * term + kept * c, as a batch of columns that are each multiplied by `one`. */
static cudaError_t add_term(cublasHandle_t handle, dlgcc_product p, dlgcc_operand term,
                            double factor, double kept, dlgcc_operand one) {
  if (term.start == p.c.start) {
    TRY(dlgcc_require(factor == 0 || (!term.is_transposed && term.leading == p.c.leading)));
    one.leading = p.c.leading; /* it is not read */
    return dlgcc_multiply(handle, (dlgcc_product){p.m, p.n, 0, 1, .beta = factor + kept, .a = one,
                                                  .b = one, .c = p.c});
  }
  term.stride = term.is_transposed ? 1 : term.leading;
  p.c.stride = p.c.leading;
  return dlgcc_multiply(
      handle, (dlgcc_product){p.m, 1, factor != 0, p.n, factor, kept, term, one, .c = p.c});
}

/* A term that is also the result must come first. */
static cudaError_t add_terms(cublasHandle_t handle, dlgcc_product p, dlgcc_operand one) {
  if (p.a.start == p.c.start && p.b.start == p.c.start)
    return add_term(handle, p, p.a, p.alpha + p.beta, 0, one);
  bool is_b_first = p.b.start == p.c.start;
  TRY(add_term(handle, p, is_b_first ? p.b : p.a, is_b_first ? p.beta : p.alpha, 0, one));
  double factor = is_b_first ? p.alpha : p.beta;
  return factor != 0 ? add_term(handle, p, is_b_first ? p.a : p.b, factor, 1, one) : cudaSuccess;
}

static cudaError_t geam(cublasHandle_t handle, dlgcc_product p, const void *alpha, const void *beta,
                        const void *one) {
  void *spare;
  size_t size = dlgpu_type_size(p.c.type);
  TRY(dlgcc_read_factor(handle, alpha, p.c.type, &p.alpha));
  TRY(dlgcc_read_factor(handle, beta, p.c.type, &p.beta));
  TRY(cudaMallocAsync(&spare, size, handle->stream));
  cudaError_t error = cudaMemcpyAsync(spare, one, size, cudaMemcpyDefault, handle->stream);
  if (error == cudaSuccess) error = add_terms(handle, p, row_of(spare, p.c.type, 1));
  cudaError_t freed = cudaFree(spare);
  return error ? error : freed;
}

static dlgpu_array array_of(dlgcc_operand x) {
  dlgpu_mem mem = dlgcc_place_of(x.start).for_kernels;
  return (dlgpu_array){mem, x.type, mem.size / dlgpu_type_size(x.type)};
}

static cudaError_t axpy(cublasHandle_t handle, int n, const void *alpha, dlgcc_operand x,
                        dlgcc_operand y) {
  double factor;
  dlgcc_command command;
  if (n <= 0) return cudaSuccess;
  TRY(dlgcc_read_factor(handle, alpha, x.type, &factor));
  TRY(dlgcc_begin(handle->stream, &command));
  return dlgcc_end(command,
                   dlgcc_check(dlgpu_array_axpy(command.queue, (size_t)n, factor, array_of(x),
                                                x.leading, array_of(y), y.leading)));
}

/* ---- Calls with one number as their result ---- */

static cudaError_t deliver(cublasHandle_t handle, void *result, const void *value, size_t size) {
  TRY(cudaMemcpyAsync(result, value, size, cudaMemcpyDefault, handle->stream));
  return cudaStreamSynchronize(handle->stream);
}

cudaError_t dlgcc_dot(cublasHandle_t handle, int n, dlgcc_operand x, dlgcc_operand y, void *result,
                      dlgpu_type type) {
  dlgcc_product p = {1,          1,      n < 0 ? 0 : n, 1,
                     .alpha = 1, .a = x, .b = y,        .c = row_of(result, type, 1)};
  void *spare;
  TRY(check_increments((int)x.leading, (int)y.leading));
  if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) return dlgcc_multiply(handle, p);
  TRY(cudaMallocAsync(&spare, sizeof(double), handle->stream));
  p.c.start = spare;
  cudaError_t error = dlgcc_multiply(handle, p);
  if (error == cudaSuccess) error = deliver(handle, result, spare, dlgpu_type_size(type));
  cudaError_t freed = cudaFree(spare);
  return error ? error : freed;
}

typedef enum { NORM, SUM_OF_SIZES, PLACE_OF_GREATEST, PLACE_OF_LEAST } summary;

/* A long double holds the square of any double. */
static long double summarize(summary wanted, const void *values, dlgpu_type type, int n) {
  long double sum = 0, best = 0;
  int place = 0;
  for (int i = 0; i < n; i++) {
    long double size =
        fabsl(type == DLGPU_F32 ? ((const float *)values)[i] : ((const double *)values)[i]);
    sum += wanted == NORM ? size * size : size;
    if (place && !(wanted == PLACE_OF_LEAST ? size < best : size > best)) continue;
    best = size;
    place = i + 1;
  }
  return wanted == NORM ? sqrtl(sum) : wanted == SUM_OF_SIZES ? sum : place;
}

/* These are seldom in a hot loop, so the vector is brought to the host. */
static cudaError_t sum_up(cublasHandle_t handle, summary wanted, int n, dlgcc_operand x,
                          void *result) {
  size_t size = dlgpu_type_size(x.type);
  if (n < 0 || x.leading <= 0) n = 0;
  void *values = calloc((size_t)n + 1, size);
  if (!values) return cudaErrorMemoryAllocation;
  cudaError_t error = copy_vector(handle->stream, n, size, x, row_of(values, x.type, 1));
  long double found = summarize(wanted, values, x.type, n);
  free(values);
  TRY(error);
  if (wanted >= PLACE_OF_GREATEST) return deliver(handle, result, &(int){(int)found}, sizeof(int));
  return x.type == DLGPU_F32 ? deliver(handle, result, &(float){(float)found}, size)
                             : deliver(handle, result, &(double){(double)found}, size);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in them */
#define SUMMARY(name, T, R, type, wanted)                                              \
  cublasStatus_t name(cublasHandle_t handle, int n, const T *x, int incx, R *result) { \
    BLAS_CALL(handle, sum_up(handle, wanted, n, row_of(x, type, incx), result));       \
  }

#define VECTORS(S, s, T, type)                                                                     \
  cublasStatus_t cublas##S##gemv(cublasHandle_t handle, cublasOperation_t op, int m, int n,        \
                                 const T *alpha, const T *a, int lda, const T *x, int incx,        \
                                 const T *beta, T *y, int incy) {                                  \
    dlgcc_operand matrix = {a, type, op != CUBLAS_OP_N, lda, 0};                                   \
    BLAS_CALL(handle, gemv(handle, m, n, alpha, matrix, row_of(x, type, incx), beta,               \
                           row_of(y, type, incy)));                                                \
  }                                                                                                \
  cublasStatus_t cublas##S##geam(cublasHandle_t handle, cublasOperation_t op_a,                    \
                                 cublasOperation_t op_b, int m, int n, const T *alpha, const T *a, \
                                 int lda, const T *beta, const T *b, int ldb, T *c, int ldc) {     \
    dlgcc_product p = {m, n, .a = {a, type, op_a != CUBLAS_OP_N, lda, 0},                          \
                       .b = {b, type, op_b != CUBLAS_OP_N, ldb, 0}, .c = row_of(c, type, ldc)};    \
    BLAS_CALL(handle, geam(handle, p, alpha, beta, &(T){1}));                                      \
  }                                                                                                \
  cublasStatus_t cublas##S##ger(cublasHandle_t handle, int m, int n, const T *alpha, const T *x,   \
                                int incx, const T *y, int incy, T *a, int lda) {                   \
    dlgcc_product p = {m,                                                                          \
                       n,                                                                          \
                       1,                                                                          \
                       1,                                                                          \
                       .beta = 1,                                                                  \
                       .a = column_of(x, type, incx),                                              \
                       .b = row_of(y, type, incy),                                                 \
                       .c = row_of(a, type, lda)};                                                 \
    BLAS_CALL(handle, ger(handle, p, alpha));                                                      \
  }                                                                                                \
  cublasStatus_t cublas##S##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x,         \
                                 int incx, T *y, int incy) {                                       \
    BLAS_CALL(handle, axpy(handle, n, alpha, row_of(x, type, incx), row_of(y, type, incy)));       \
  }                                                                                                \
  cublasStatus_t cublas##S##scal(cublasHandle_t handle, int n, const T *alpha, T *x, int incx) {   \
    BLAS_CALL(handle, scale(handle, n, alpha, row_of(x, type, incx)));                             \
  }                                                                                                \
  cublasStatus_t cublas##S##copy(cublasHandle_t handle, int n, const T *x, int incx, T *y,         \
                                 int incy) {                                                       \
    BLAS_CALL(handle, copy_vector(handle->stream, n, sizeof(T), row_of(x, type, incx),             \
                                  row_of(y, type, incy)));                                         \
  }                                                                                                \
  cublasStatus_t cublas##S##swap(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy) {   \
    BLAS_CALL(handle, swap(handle, n, row_of(x, type, incx), row_of(y, type, incy)));              \
  }                                                                                                \
  cublasStatus_t cublas##S##dot(cublasHandle_t handle, int n, const T *x, int incx, const T *y,    \
                                int incy, T *result) {                                             \
    BLAS_CALL(handle, dlgcc_dot(handle, n, row_of(x, type, incx), column_of(y, type, incy),        \
                                result, type));                                                    \
  }                                                                                                \
  SUMMARY(cublas##S##nrm2, T, T, type, NORM)                                                       \
  SUMMARY(cublas##S##asum, T, T, type, SUM_OF_SIZES)                                               \
  SUMMARY(cublasI##s##amax, T, int, type, PLACE_OF_GREATEST)                                       \
  SUMMARY(cublasI##s##amin, T, int, type, PLACE_OF_LEAST)
/* NOLINTEND(bugprone-macro-parentheses) */

VECTORS(S, s, float, DLGPU_F32)
VECTORS(D, d, double, DLGPU_F64)
