#include "kernels.hh"

#include <cstdio>
#include <cuda_runtime.h>

int main() {
  int values[] = {1, 2, 3}, *on_device;
  cudaMalloc(&on_device, sizeof values);
  cudaMemcpy(on_device, values, sizeof values, cudaMemcpyHostToDevice);
  scale(on_device, 3);
  cudaMemcpy(values, on_device, sizeof values, cudaMemcpyDeviceToHost);
  printf("%d %d %d\n", values[0], values[1], values[2]);
  return cudaFree(on_device);
}
