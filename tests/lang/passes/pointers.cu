__global__ void k(int *out, int n) {
  __shared__ int tile[4];
  int *p = tile;
  if (p != nullptr && out != nullptr) out[0] = *p;
}
