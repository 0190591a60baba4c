__global__ void k(int *out, int n) {
  __shared__ int tile[4], spare[4];
  int own = 0;
  int *either = n ? tile : spare, *mine = &own;
  out[0] = *either + *mine;
}
