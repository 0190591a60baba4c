__global__ void k(float *o) {
  o[1] = atomicAdd(o, 2.0f);
}
