__device__ void clear(int *p) { *p = 0; }
__device__ int plain(int x) { return x + 1; }
__global__ void k(int *out, int n) {
  __shared__ int tile[4];
  int pair[2] = {plain(n), plain(2)};
  clear(tile);
  clear(out + pair[1]);
}
