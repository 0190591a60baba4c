__global__ void k(int *out, int n) {
  if (threadIdx.x < n) {
    __syncthreads();
    out[0] = 1;
  } else {
    __syncthreads();
  }
}
