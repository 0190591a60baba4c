__global__ void k(float *out, int n) {
  __shared__ float tile[4];
  float *p = n ? tile : out;
  tile[0] = p[1];
  atomicExch(p, 2.0f);
}
