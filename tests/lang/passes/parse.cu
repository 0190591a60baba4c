template <class T> __device__ T twice(T x) { return x + x; }
__global__ void k(int *out, int n) {
  short narrow = n;
  out[0] = twice(narrow) * 0.5f;
}
