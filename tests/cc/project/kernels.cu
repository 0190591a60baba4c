#include "kernels.hh"

template <class T> static __global__ void scale_each(T *values, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= FACTOR;
}

void scale(int *on_device, int count) { scale_each<<<(count + 63) / 64, 64>>>(on_device, count); }
