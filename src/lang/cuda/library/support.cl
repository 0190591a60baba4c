/* Translated from CUDA C++ by dlgpu. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
/* PoCL loses track of a kernel's __local array in a function that is left standing. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define DLG_INLINE static __attribute__((always_inline))
#else
#define DLG_INLINE static
#endif
#define DLG_THREAD \
  (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define DLG_THREADS (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2))

//: What follows is copied out one function at a time, where a program needs it. Every thread of the
// block calls a dlg_block_ or a dlg_warp_ function, and the last argument says whether it takes part.

//: dlg_block_count
DLG_INLINE int dlg_block_count(__local uint *votes, uchar holds, uchar active) {
  if (DLG_THREAD == 0) *votes = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (active && holds) atomic_inc(votes);
  barrier(CLK_LOCAL_MEM_FENCE);
  int count = *votes;
  barrier(CLK_LOCAL_MEM_FENCE);
  return count;
}

//: dlg_warp_exchange
DLG_INLINE uint dlg_warp_exchange(__local uint *lanes, uint value, uint lane, uchar active) {
  lanes[DLG_THREAD] = active ? value : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint source = (DLG_THREAD & ~31u) | (lane & 31);
  value = source < DLG_THREADS ? lanes[source] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

//: dlg_warp_match
// The lanes that hold `wanted`.
DLG_INLINE uint dlg_warp_match(__local uint *lanes, uint value, uint wanted, uchar active) {
  lanes[DLG_THREAD] = active ? value : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint first = DLG_THREAD & ~31u, found = 0;
  for (uint lane = 0; lane < 32; lane++)
    if (first + lane < DLG_THREADS && lanes[first + lane] == wanted) found |= 1u << lane;
  barrier(CLK_LOCAL_MEM_FENCE);
  return found;
}

//: dlg_fence
// NVIDIA's mem_fence orders memory only for the block.
DLG_INLINE void dlg_fence(void) {
#ifdef cl_nv_pragma_unroll
  __asm__ volatile("membar.gl;" ::: "memory");
#else
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

//: dlg_from_half
DLG_INLINE float dlg_from_half(ushort bits) {
  return vload_half(0, (const half *)&bits);
}

//: dlg_to_half
DLG_INLINE ushort dlg_to_half(float x) {
  ushort bits __attribute__((aligned(2)));
  vstore_half_rte(x, 0, (half *)&bits);
  return bits;
}

//: dlg_fast_sin
// CUDA bounds the error of its fast intrinsics. OpenCL does not bound that of its native_ functions,
// but NVIDIA's are the same instructions.
DLG_INLINE float dlg_fast_sin(float x) {
#ifdef cl_nv_pragma_unroll
  return native_sin(x);
#else
  return sin(x);
#endif
}

//: dlg_fast_cos
DLG_INLINE float dlg_fast_cos(float x) {
#ifdef cl_nv_pragma_unroll
  return native_cos(x);
#else
  return cos(x);
#endif
}

//: dlg_fast_tan
DLG_INLINE float dlg_fast_tan(float x) {
#ifdef cl_nv_pragma_unroll
  return native_tan(x);
#else
  return tan(x);
#endif
}

//: dlg_fast_exp
DLG_INLINE float dlg_fast_exp(float x) {
#ifdef cl_nv_pragma_unroll
  return native_exp(x);
#else
  return exp(x);
#endif
}

//: dlg_fast_exp10
DLG_INLINE float dlg_fast_exp10(float x) {
#ifdef cl_nv_pragma_unroll
  return native_exp10(x);
#else
  return exp10(x);
#endif
}

//: dlg_fast_log
DLG_INLINE float dlg_fast_log(float x) {
#ifdef cl_nv_pragma_unroll
  return native_log(x);
#else
  return log(x);
#endif
}

//: dlg_fast_log2
DLG_INLINE float dlg_fast_log2(float x) {
#ifdef cl_nv_pragma_unroll
  return native_log2(x);
#else
  return log2(x);
#endif
}

//: dlg_fast_log10
DLG_INLINE float dlg_fast_log10(float x) {
#ifdef cl_nv_pragma_unroll
  return native_log10(x);
#else
  return log10(x);
#endif
}

//: dlg_fast_divide
// CUDA takes the reciprocal of a very large divisor for zero.
DLG_INLINE float dlg_fast_divide(float x, float y) {
#ifdef cl_nv_pragma_unroll
  return native_divide(x, y);
#else
  return fabs(y) > 0x1p126f ? x * copysign(0.0f, y) : x / y;
#endif
}
