// For the host. Its threads take turns, and it has a variable.
__device__ unsigned launches = 1;
__global__ void add(unsigned *to, const unsigned *from, unsigned amount, unsigned count) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  while (!*(volatile unsigned *)&launches) {}
  if (i < count) to[i] = from[i] + amount;
}
