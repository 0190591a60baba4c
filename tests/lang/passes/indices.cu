// Options: --target host
__global__ void k(int *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x % 32; }
