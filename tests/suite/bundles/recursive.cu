// Each lane recurses to its own depth, in a loop that all lanes share and before a barrier.
__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

extern "C" __global__ void meet(int *out, int rounds) {
  __shared__ int all[12];
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < rounds; i++) sum += fib(threadIdx.x);
  all[threadIdx.x] = sum;
  __syncthreads();
  out[threadIdx.x] = all[11 - threadIdx.x];
}
