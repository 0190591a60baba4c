__global__ void k(int *out) {
  __shared__ int s[64];
  int sum = out[threadIdx.x];
  s[threadIdx.x] = sum;
  __syncthreads();
  out[threadIdx.x] = sum + s[0];
}
