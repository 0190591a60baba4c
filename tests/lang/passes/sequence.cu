// Options: --target host
__device__ int next(int *i) { return ++*i; }
__global__ void k(int *out, int i) { out[next(&i)] = next(&i); }
