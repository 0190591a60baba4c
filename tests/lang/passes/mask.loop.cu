__global__ void k(int *out, int n) {
  for (int i = threadIdx.x; i < n; i += 32) {
    out[i] = 1;
    __syncthreads();
  }
}
