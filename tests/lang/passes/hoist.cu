__global__ void k(int *out, int n) {
  int i = 0;
  out[i++] = n && __syncthreads_or(out[1]);
}
