/* <dlgpu_device.h>: what OpenCL C 1.2 lacks, for kernels on any back end. */
#ifndef DLGPU_DEVICE_HEADER
#define DLGPU_DEVICE_HEADER

/* The sum, least or greatest of `value` over the work-group, returned to every work-item. All of
 * them must make the call, as with a barrier. T is int, uint, long, ulong, float or double, and
 * `scratch` is a `__local T[DLGPU_BLOCK_SCRATCH]` that is used for nothing else. */
#define dlgpu_block_sum(T, value, scratch) DLGPU_FOLD_(sum, T, value, scratch)
#define dlgpu_block_min(T, value, scratch) DLGPU_FOLD_(min, T, value, scratch)
#define dlgpu_block_max(T, value, scratch) DLGPU_FOLD_(max, T, value, scratch)

#ifdef __DLGPU_CUDA__

#define DLGPU_ON_CUDA 1
#define DLGPU_ON_OPENCL 0
#define DLGPU_ON_HOST 0
#define DLGPU_WARP_SIZE 32
#define DLGPU_BLOCK_SCRATCH 33
#define DLGPU_FOLD_(op, T, value, scratch) __dlgpu_block_##op((T)(value), scratch)
#define dlgpu_atomic_add(target, value) __dlgpu_atomic_add(target, value)
#define dlgpu_atomic_add_local(target, value) __dlgpu_atomic_add(target, value)

#else

#define DLGPU_ON_CUDA 0
#ifdef __DLGPU_HOST__
#define DLGPU_ON_OPENCL 0
#define DLGPU_ON_HOST 1
#else
#define DLGPU_ON_OPENCL 1
#define DLGPU_ON_HOST 0
#endif
/* OpenCL does not promise that any two work-items run in step. */
#ifndef DLGPU_WARP_SIZE
#define DLGPU_WARP_SIZE 1
#endif
#define DLGPU_BLOCK_SCRATCH 256
#define DLGPU_FOLD_(op, T, value, scratch) dlgpu_block_##op##_##T(value, scratch)

/* Adds to a float, and returns what it held. Bits are compared, so a NaN cannot keep it looping. */
#define DLGPU_DEFINE_ADD_(name, space)                                                      \
  static inline __attribute__((unused)) float name(volatile space float *p_, float x_) {    \
    volatile space uint *bits_ = (volatile space uint *)p_;                                 \
    uint seen_ = atomic_or(bits_, 0u), expected_;                                           \
    do {                                                                                    \
      expected_ = seen_;                                                                    \
      seen_ = atomic_cmpxchg(bits_, expected_, as_uint(as_float(expected_) + x_));          \
    } while (seen_ != expected_);                                                           \
    return as_float(seen_);                                                                 \
  }
DLGPU_DEFINE_ADD_(dlgpu_atomic_add, __global)
DLGPU_DEFINE_ADD_(dlgpu_atomic_add_local, __local)

/* The work-items add to the scratch array in turns of its length, and then it is folded in halves.
 * The names end in an underscore to keep clear of the program's macros. */
#define DLGPU_DEFINE_FOLD_(name, T, fold)                                                   \
  static inline __attribute__((unused)) T name(T x_, __local T *all_) {                     \
    uint size_ = get_local_size(0) * get_local_size(1) * get_local_size(2);                 \
    uint me_ = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + \
               get_local_id(0);                                                             \
    uint slot_ = me_ % DLGPU_BLOCK_SCRATCH;                                                 \
    for (uint turn_ = 0; turn_ < size_; turn_ += DLGPU_BLOCK_SCRATCH) {                     \
      barrier(CLK_LOCAL_MEM_FENCE);                                                         \
      if (me_ - slot_ == turn_) all_[slot_] = turn_ ? fold(all_[slot_], x_) : x_;           \
    }                                                                                       \
    for (uint step_ = DLGPU_BLOCK_SCRATCH / 2; step_; step_ /= 2) {                         \
      barrier(CLK_LOCAL_MEM_FENCE);                                                         \
      if (me_ < step_ && me_ + step_ < size_) all_[me_] = fold(all_[me_], all_[me_ + step_]); \
    }                                                                                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                           \
    return all_[0];                                                                         \
  }
#define DLGPU_PLUS_(a, b) ((a) + (b))
#define DLGPU_DEFINE_FOLDS_(T, least, greatest)              \
  DLGPU_DEFINE_FOLD_(dlgpu_block_sum_##T, T, DLGPU_PLUS_)    \
  DLGPU_DEFINE_FOLD_(dlgpu_block_min_##T, T, least)          \
  DLGPU_DEFINE_FOLD_(dlgpu_block_max_##T, T, greatest)
DLGPU_DEFINE_FOLDS_(int, min, max)
DLGPU_DEFINE_FOLDS_(uint, min, max)
DLGPU_DEFINE_FOLDS_(long, min, max)
DLGPU_DEFINE_FOLDS_(ulong, min, max)
DLGPU_DEFINE_FOLDS_(float, fmin, fmax)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
DLGPU_DEFINE_FOLDS_(double, fmin, fmax)
#endif

#endif
#endif
