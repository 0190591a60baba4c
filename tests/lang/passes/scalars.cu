// Options: --target host
__global__ void k(float *out, const float *in, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 32) sum += in[i];
  out[threadIdx.x] = sum;
}
