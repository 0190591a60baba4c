// Options: --target host
__global__ void k(volatile int *flag) {
  if (threadIdx.x) *flag = 1;
  while (!*flag) {}
}
