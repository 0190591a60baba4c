__global__ void k(int *out, int n) {
  out[threadIdx.x] = __syncthreads_count(n);
}
