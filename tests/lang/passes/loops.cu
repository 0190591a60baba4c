// Options: --target host
__global__ void k(int *out, int n) {
  __shared__ int s[64];
  int t = threadIdx.x;
  s[t] = out[t];
  for (int width = n; width; width /= 2) {
    __syncthreads();
    if (t < width) s[t] += s[t + width];
  }
  if (s[t] < 0) return;
  out[t] = __shfl_sync(~0u, s[t], 0);
}
