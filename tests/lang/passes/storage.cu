// Options: --target host
__global__ void k(int *out, int n) {
  __shared__ int s[64];
  int sum = s[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  for (int i = 0; i < 4; i++) sum += s[i];
  out[threadIdx.x] = sum;
}
