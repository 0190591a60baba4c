__global__ void k(int *o) {
  __syncwarp();
  o[threadIdx.x] = __ballot_sync(~0u, o[0]);
}
