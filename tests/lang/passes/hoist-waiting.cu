__device__ int await(volatile int *ready) {
  while (!*ready) {}
  return *ready;
}
__global__ void k(int *out, int n) {
  out[1] = await(out) + n;
}
