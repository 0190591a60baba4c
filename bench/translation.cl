/* Four kernels in OpenCL C. translation.cu has the same four as they are written for CUDA. */
#define TILE 16

kernel void saxpy(int n, global const float *a, global const float *b, global float *out) {
  int i = get_global_id(0);
  if (i < n) out[i] = 2.0f * a[i] + b[i];
}

kernel void matmul(int n, global const float *a, global const float *b, global float *out) {
  local float left[TILE][TILE], right[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * n + column] = sum;
}

kernel void reduction(int n, global const float *a, global const float *b, global float *out) {
  local float sums[256];
  int me = get_local_id(0);
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += a[i] * b[i];
  sums[me] = sum;
  for (int step = get_local_size(0) / 2; step > 0; step >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < step) sums[me] += sums[me + step];
  }
  if (me == 0) out[get_group_id(0)] = sums[0];
}

kernel void stencil(int n, global const float *a, global const float *b, global float *out) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
  int i = y * n + x;
  out[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n] - b[i]);
}
