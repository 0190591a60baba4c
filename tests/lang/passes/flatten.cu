// Options: --target host
__device__ int meet(int x) {
  __syncthreads();
  return x;
}
__global__ void k(int *out, int n) {
  n += threadIdx.x;
  *out = meet(n);
}
