// The four kernels of translation.cl, in the idioms of CUDA.
#define TILE 16

extern "C" __global__ void saxpy(int n, const float *a, const float *b, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2.0f * a[i] + b[i];
}

extern "C" __global__ void matmul(int n, const float *a, const float *b, float *out) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  out[row * n + column] = sum;
}

extern "C" __global__ void reduction(int n, const float *a, const float *b, float *out) {
  __shared__ float sums[256];
  int me = threadIdx.x;
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
  sums[me] = sum;
  for (int step = blockDim.x / 2; step > 0; step >>= 1) {
    __syncthreads();
    if (me < step) sums[me] += sums[me + step];
  }
  if (me == 0) out[blockIdx.x] = sums[0];
}

extern "C" __global__ void stencil(int n, const float *a, const float *b, float *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
  int i = y * n + x;
  out[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n] - b[i]);
}
