// Options: --target host
__global__ void k(int *out, const int *in) {
  __shared__ int s[8];
  s[threadIdx.x] = in[1];
  __syncthreads();
  atomicAdd(out, out == in);
}
