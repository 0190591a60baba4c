/* matmul [SELECTOR]
 *
 * Multiplies two matrices through cuBLAS on CUDA and through CLBlast on OpenCL. It links neither,
 * and needs neither's headers: it declares the one function that it calls, and asks dlgpu for it.
 * Any other function of theirs is reached in the same way. For a product alone, call dlgpu_gemm.
 */
#include "example.h"

/* C, M by N, is A, M by K, times B, K by N. All are stored row by row. */
enum { M = 120, N = 100, K = 80, A_LENGTH = M * K, B_LENGTH = K * N, C_LENGTH = M * N };

/* A CUDA address, or a cl_mem and an offset into it. */
typedef struct {
  void *handle;
  size_t first;
} native_matrix;

static native_matrix expose(dlgpu_array matrix) {
  uint64_t handle, offset;
  check(dlgpu_mem_native(matrix.mem, &handle, &offset));
  return (native_matrix){(void *)(uintptr_t)handle, (size_t)offset / sizeof(float)};
}

typedef int (*cublas_sgemm)(void *cublas, int transpose_a, int transpose_b, int m, int n, int k,
                            const float *alpha, const float *a, int lda, const float *b, int ldb,
                            const float *beta, float *c, int ldc);

static void multiply_by_cublas(dlgpu_stream *stream, native_matrix a, native_matrix b,
                               native_matrix c) {
  enum { AS_IS = 0 };
  const float alpha = 1, beta = 0;
  dlgpu_function sgemm;
  void *cublas;
  check(dlgpu_native_symbol(DLGPU_LIB_CUBLAS, "cublasSgemm_v2", &sgemm));
  check(dlgpu_native_handle(stream, DLGPU_LIB_CUBLAS, &cublas));

  /* cuBLAS reads column by column and so sees each matrix transposed: ask it for B times A. */
  check(dlgpu_context_push(dlgpu_stream_context(stream)));
  int result = ((cublas_sgemm)sgemm)(cublas, AS_IS, AS_IS, N, M, K, &alpha, b.handle, N, a.handle,
                                     K, &beta, c.handle, N);
  check(dlgpu_context_pop(dlgpu_stream_context(stream)));
  check(dlgpu_native_check(DLGPU_LIB_CUBLAS, result));
}

typedef int (*clblast_sgemm)(int layout, int transpose_a, int transpose_b, size_t m, size_t n,
                             size_t k, float alpha, void *a, size_t a_first, size_t lda, void *b,
                             size_t b_first, size_t ldb, float beta, void *c, size_t c_first,
                             size_t ldc, void **queue, void **event);

static void multiply_by_clblast(dlgpu_stream *stream, native_matrix a, native_matrix b,
                                native_matrix c) {
  enum { ROW_MAJOR = 101, AS_IS = 111 };
  dlgpu_function sgemm;
  check(dlgpu_native_symbol(DLGPU_LIB_CLBLAST, "CLBlastSgemm", &sgemm));

  void *queue = dlgpu_stream_native(stream);
  int result = ((clblast_sgemm)sgemm)(ROW_MAJOR, AS_IS, AS_IS, M, N, K, 1, a.handle, a.first, K,
                                      b.handle, b.first, N, 0, c.handle, c.first, N, &queue, NULL);
  check(dlgpu_native_check(DLGPU_LIB_CLBLAST, result));
}

/* Small whole numbers, so that the product is exact in any order of adding. */
static void fill(float *values, int length, int period) {
  for (int i = 0; i < length; i++)
    values[i] = (float)(i % period - 5);
}

static int count_wrong(const float *a, const float *b, const float *c) {
  int wrong = 0;
  for (int row = 0; row < M; row++)
    for (int column = 0; column < N; column++) {
      float expected = 0;
      for (int i = 0; i < K; i++)
        expected += a[row * K + i] * b[i * N + column];
      wrong += c[row * N + column] != expected;
    }
  return wrong;
}

int main(int argc, char **argv) {
  static float host_a[A_LENGTH], host_b[B_LENGTH], host_c[C_LENGTH];
  fill(host_a, A_LENGTH, 13);
  fill(host_b, B_LENGTH, 17);

  dlgpu_context *context = open_device(argc, argv, "auto");
  dlgpu_stream *stream = dlgpu_context_stream(context);
  dlgpu_array a, b, c;
  check(dlgpu_array_from_host(stream, DLGPU_F32, host_a, A_LENGTH, &a));
  check(dlgpu_array_from_host(stream, DLGPU_F32, host_b, B_LENGTH, &b));
  check(dlgpu_array_zeros(stream, DLGPU_F32, C_LENGTH, &c));

  /* Both libraries queue on our stream, so the download follows their work. */
  bool on_cuda = dlgpu_context_device(context)->backend == DLGPU_BACKEND_CUDA;
  (on_cuda ? multiply_by_cublas : multiply_by_clblast)(stream, expose(a), expose(b), expose(c));
  check(dlgpu_array_to_host(stream, host_c, c));

  int wrong = count_wrong(host_a, host_b, host_c);
  printf("%s multiplied %d x %d by %d x %d; %d elements are wrong\n",
         on_cuda ? "cuBLAS" : "CLBlast", M, K, K, N, wrong);

  dlgpu_free(a.mem);
  dlgpu_free(b.mem);
  dlgpu_free(c.mem);
  dlgpu_context_destroy(context);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
