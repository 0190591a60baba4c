// Prints what must be the same with our headers and with NVIDIA's. It uses no device. The test adds
// a SHOW for each constant that ours name.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <cublas_v2.h>
#include <cuda_fp8.h>
#include <curand_kernel.h>

#define SHOW(value) printf("%s %lld\n", #value, (long long)(value));
#define SHOW_TYPE(T) SHOW(sizeof(T)) SHOW(alignof(T))
#define SHOW_VECTORS(V) SHOW_TYPE(V##1) SHOW_TYPE(V##2) SHOW_TYPE(V##3)

// Every value of 13 significant bits, from far below the least to far above the greatest.
template <class F> void show_sum(const char *name, int most_exponent, F convert) {
  unsigned long long sum = 0;
  for (int exponent = -most_exponent; exponent <= most_exponent; exponent++)
    for (int digits = -8191; digits < 8192; digits++)
      sum = sum * 31 + convert(std::ldexp((float)digits, exponent - 12));
  printf("%s %llx\n", name, sum);
}

template <class T> unsigned there_and_back(float value) {
  unsigned bits;
  value = (float)T(value);
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

int main() {
#include "constants.inc"
  SHOW_VECTORS(char) SHOW_VECTORS(ushort) SHOW_VECTORS(int) SHOW_VECTORS(ulonglong) SHOW_VECTORS(double)
  SHOW_TYPE(uchar4) SHOW_TYPE(short4) SHOW_TYPE(float4) SHOW_TYPE(dim3) SHOW_TYPE(cuDoubleComplex)
  SHOW_TYPE(half) SHOW_TYPE(half2) SHOW_TYPE(nv_bfloat162) SHOW_TYPE(__nv_fp8_e4m3)
  SHOW_TYPE(curandState) SHOW_TYPE(curandStatePhilox4_32_10_t)
  show_sum("half", 30, there_and_back<half>);
  show_sum("bfloat16", 140, there_and_back<nv_bfloat16>);
  show_sum("e4m3", 20, there_and_back<__nv_fp8_e4m3>);
  show_sum("e5m2", 20, there_and_back<__nv_fp8_e5m2>);
}
