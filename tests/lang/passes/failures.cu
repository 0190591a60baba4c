__device__ int checked(int x) {
  if (!x) __trap();
  return x;
}
__global__ void k(int *out, int n) {
  out[0] = checked(n) + 1;
}
