// cuBLAS's calls, on small whole numbers, whose results are exact.
#include "expect.cuh"

#include <cublas_v2.h>
using std::vector;

#define BLAS(...) EXPECT((__VA_ARGS__) == CUBLAS_STATUS_SUCCESS)

static cublasHandle_t handle;
static const float ZERO = 0, ONE = 1, TWO = 2;

static vector<float> numbers(int count, int seed) {
  vector<float> made(count);
  for (int i = 0; i < count; i++) made[i] = (i * 7 + seed) % 11 - 5;
  return made;
}

static void test_gemm(bool turns_a, bool turns_b) {
  const int M = 3, N = 4, K = 5, LEADING = 6, STRIDE = 32;
  vector<float> a = numbers(2 * STRIDE, 1), b = numbers(2 * STRIDE, 2), c = numbers(2 * STRIDE, 3);
  float *on_a = upload(a), *on_b = upload(b), *on_c = upload(c);
  for (int at = 0; at < 2 * STRIDE; at += STRIDE)
    for (int i = 0; i < M * N * K; i++) {
      int m = i % M, n = i / M % N, k = i / M / N;
      c[at + m + n * LEADING] += 2 * a[at + (turns_a ? k + m * LEADING : m + k * LEADING)] *
                                 b[at + (turns_b ? n + k * LEADING : k + n * LEADING)];
    }
  BLAS(cublasSgemmStridedBatched(handle, turns_a ? CUBLAS_OP_T : CUBLAS_OP_N,
                                 turns_b ? CUBLAS_OP_T : CUBLAS_OP_N, M, N, K, &TWO, on_a, LEADING, STRIDE,
                                 on_b, LEADING, STRIDE, &ONE, on_c, LEADING, STRIDE, 2));
  EXPECT(holds(on_c, c));
}

static void test_other_products() {
  float *a = upload<float>({1, 2, 3, 4, 5, 6}), *x = upload<float>({1, 0, 2, 0, 3}), *y = upload<float>({1, 1, 1});
  BLAS(cublasSgemv(handle, CUBLAS_OP_N, 2, 3, &ONE, a, 2, x, 2, &TWO, y, 2));
  EXPECT(holds(y, {24, 1, 30}));
  BLAS(cublasSgemv(handle, CUBLAS_OP_T, 2, 3, &ONE, a, 2, x, 2, &ZERO, y, 1));
  EXPECT(holds(y, {5, 11, 17}));
  BLAS(cublasSger(handle, 2, 3, &ONE, x, 2, y, 1, a, 2));
  EXPECT(holds(a, {6, 12, 14, 26, 22, 40}));
  BLAS(cublasSgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &ONE, upload<const float *>({a, a + 1}), 1,
                          upload<const float *>({x + 2, x + 4}), 1, &ZERO, upload<float *>({y + 2, y}), 1, 2));
  EXPECT(holds(y, {36, 11, 12}));
  float *sum = upload(vector<float>(6, 1));
  BLAS(cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, 3, 2, &ONE, a, 2, &TWO, sum, 3, sum, 3));
  EXPECT(holds(sum, {8, 16, 24, 14, 28, 42}));
  BLAS(cublasSgeam(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, &TWO, a, 2, &ZERO, nullptr, 2, sum, 3));
  EXPECT(holds(sum, {12, 24, 24, 28, 52, 42}));
  EXPECT(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, -1, 1, 1, &ONE, a, 1, x, 1, &ONE, y, 1) ==
         CUBLAS_STATUS_INVALID_VALUE);

  __half *h = upload<__half>({1.0f, 2.0f, 3.0f, 4.0f}), *product = upload<__half>({0.0f}), half = 0.5f, none = 0.0f;
  BLAS(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 2, &ONE, h, CUDA_R_16F, 2, h + 2, CUDA_R_16F, 2, &ZERO,
                    y, CUDA_R_32F, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  BLAS(cublasHgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 2, &half, h, 2, h + 2, 2, &none, product, 1));
  EXPECT(holds(y, {11}) && __half2float(download(product, 1)[0]) == 5.5f);
}

// TF32 would round the last bit away.
static void test_what_tf32_leaves_alone() {
  const int N = 64;
  vector<float> fine(N * N, 1 + 0x1p-20f), unit(N * N);
  for (int i = 0; i < N; i++) unit[i * N + i] = 1;
  float *a = upload(fine), *b = upload(unit), *c = upload(unit);
  BLAS(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
  BLAS(cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, N, N, &ONE, a, N, &ZERO, b, N, c, N));
  EXPECT(holds(c, fine));
  BLAS(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &ONE, a, CUDA_R_32F, N, b, CUDA_R_32F, N, &ZERO, c,
                    CUDA_R_32F, N, CUBLAS_COMPUTE_32F_PEDANTIC, CUBLAS_GEMM_DEFAULT));
  EXPECT(holds(c, fine));
  BLAS(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
}

static void test_vectors() {
  double *x = upload<double>({3, 9, -4, 9}), *y = upload<double>({1, 2}), result, minus = -1;
  int place;
  EXPECT(!cublasDnrm2(handle, 2, x, 2, &result) && result == 5);
  EXPECT(!cublasDasum(handle, 3, x, 1, &result) && result == 16);
  EXPECT(!cublasDdot(handle, 2, x, 2, y, 1, &result) && result == -5);
  EXPECT(!cublasIdamax(handle, 4, x, 1, &place) && place == 2);
  EXPECT(!cublasIdamin(handle, 3, x + 1, 1, &place) && place == 2);
  BLAS(cublasDaxpy(handle, 2, &minus, x, 2, y, 1));
  BLAS(cublasDscal(handle, 2, &minus, x + 1, 2));
  EXPECT(holds(x, {3, -9, -4, -9}) && holds(y, {-2, 6}));
  BLAS(cublasDswap(handle, 2, x, 2, y, 1));
  BLAS(cublasDcopy(handle, 2, y, 1, x + 1, 2));
  EXPECT(holds(x, {-2, 3, 6, -4}) && holds(y, {3, -4}));

  BLAS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  BLAS(cublasDdot(handle, 2, y, 1, y, 1, x));
  BLAS(cublasDscal(handle, 2, x, y, 1));
  double back[2];
  BLAS(cublasGetVector(2, sizeof(double), y, 1, back, 1));
  EXPECT(back[0] == 75 && back[1] == -100);
}

int main() {
  BLAS(cublasCreate(&handle));
  for (int turns = 0; turns < 4; turns++) test_gemm(turns & 1, turns & 2);
  test_other_products();
  test_what_tf32_leaves_alone();
  test_vectors();
  BLAS(cublasDestroy(handle));
  return verdict();
}
