// Kernels as people write them for a GPU. loops.c has each again, as one would write it for a CPU.
#define KERNEL(name) \
  extern "C" __global__ void name(const float *a, const float *b, float *out, int n)

KERNEL(saxpy) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2.5f * a[i] + b[i];
}

KERNEL(sigmoid) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1 / (1 + expf(-a[i]));
}

KERNEL(gelu) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = a[i];
  out[i] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

KERNEL(stencil) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1) {
    int i = y * n + x;
    out[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
  }
}

KERNEL(nbody) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = a[i], y = a[n + i], z = a[2 * n + i], fx = 0, fy = 0, fz = 0;
  for (int j = 0; j < n; j++) {
    float dx = a[j] - x, dy = a[n + j] - y, dz = a[2 * n + j] - z;
    float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.1f);
    float pull = b[j] * inverse * inverse * inverse;
    fx += dx * pull, fy += dy * pull, fz += dz * pull;
  }
  out[i] = fx, out[n + i] = fy, out[2 * n + i] = fz;
}

KERNEL(sort_step) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, other = i ^ 64;
  if (i >= n || other < i) return;
  float low = fminf(a[i], a[other]), high = fmaxf(a[i], a[other]);
  bool rises = (i & 1024) == 0;
  out[i] = rises ? low : high;
  out[other] = rises ? high : low;
}

KERNEL(transpose) {
  __shared__ float tile[32][33];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = a[(y + j) * n + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[(y + j) * n + x] = tile[threadIdx.x][threadIdx.y + j];
}

KERNEL(matmul) {
  __shared__ float left[16][16], right[16][16];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * 16 + ty, column = blockIdx.x * 16 + tx;
  float sum = 0;
  for (int tile = 0; tile < n; tile += 16) {
    left[ty][tx] = a[row * n + tile + tx];
    right[ty][tx] = b[(tile + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += left[ty][k] * right[k][tx];
    __syncthreads();
  }
  out[row * n + column] = sum;
}

KERNEL(histogram) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[(int)(b[i] * 255)], 1u);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], (float)bins[threadIdx.x]);
}

KERNEL(reduction) {
  __shared__ float sums[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  sums[t] = i < n ? b[i] : 0;
  __syncthreads();
  for (int width = blockDim.x / 2; width > 0; width /= 2) {
    if (t < width) sums[t] += sums[t + width];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

__device__ float warp_sum(float x) {
  for (int step = 16; step > 0; step /= 2) x += __shfl_xor_sync(~0u, x, step);
  return x;
}

__device__ float warp_max(float x) {
  for (int step = 16; step > 0; step /= 2) x = fmaxf(x, __shfl_xor_sync(~0u, x, step));
  return x;
}

// A warp has a row of n.
KERNEL(softmax) {
  int lane = threadIdx.x % 32, row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
  const float *from = a + row * n;
  float *to = out + row * n, most = -INFINITY, sum = 0;
  for (int i = lane; i < n; i += 32) most = fmaxf(most, from[i]);
  most = warp_max(most);
  for (int i = lane; i < n; i += 32) sum += to[i] = expf(from[i] - most);
  float scale = 1 / warp_sum(sum);
  for (int i = lane; i < n; i += 32) to[i] *= scale;
}

KERNEL(layer_norm) {
  int lane = threadIdx.x % 32, row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
  const float *from = a + row * n;
  float sum = 0, squares = 0;
  for (int i = lane; i < n; i += 32) sum += from[i];
  float mean = warp_sum(sum) / n;
  for (int i = lane; i < n; i += 32) squares += (from[i] - mean) * (from[i] - mean);
  float scale = rsqrtf(warp_sum(squares) / n + 1e-5f);
  for (int i = lane; i < n; i += 32) out[row * n + i] = (from[i] - mean) * scale * b[i];
}

// Each block has the running sums of its own 256.
KERNEL(scan) {
  __shared__ float totals[8];
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  float x = b[i];
  for (int step = 1; step < 32; step *= 2) {
    float before = __shfl_up_sync(~0u, x, step);
    if (lane >= step) x += before;
  }
  if (lane == 31) totals[warp] = x;
  __syncthreads();
  for (int w = 0; w < warp; w++) x += totals[w];
  out[i] = x;
}

KERNEL(nothing) {}
