/* y += alpha * x. Built with T, and with PACKED, the vector of T that has 16 bytes. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PACK (16 / sizeof(T))

/* Each thread has 16 bytes: in one load, where both arrays are aligned for it. */
__kernel void axpy_contiguous(ulong n, T alpha, __global const T *x, __global T *y) {
  const ulong id = get_global_id(0), first = id * PACK;
  if (first + PACK <= n && ((size_t)x | (size_t)y) % 16 == 0) {
    __global PACKED *to = (__global PACKED *)y + id;
    *to = alpha * ((__global const PACKED *)x)[id] + *to;
  } else {
    for (ulong i = first; i < min(n, (ulong)(first + PACK)); i++)
      y[i] = alpha * x[i] + y[i];
  }
}

__kernel void axpy_strided(ulong n, T alpha, __global const T *x, long incx, __global T *y,
                           long incy) {
  const long i = get_global_id(0), from_end = i - (long)(n - 1);
  if ((ulong)i >= n) return;
  __global T *to = y + (incy < 0 ? from_end : i) * incy;
  *to = alpha * x[(incx < 0 ? from_end : i) * incx] + *to;
}
