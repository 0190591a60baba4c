__global__ void k(int *out, int n) {
  int odd = 0, same = n;
  if (threadIdx.x & 1) odd = 1;
  if (odd) __syncthreads();
  if (same) __syncthreads();
}
