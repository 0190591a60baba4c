// Options: --target host
__global__ void k(int *out, unsigned n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i ^ 64] = out[threadIdx.x + n] + out[i];
}
