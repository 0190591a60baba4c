//: along
template <class D> inline uint along(D sizes, uint axis, uint beyond) {
  return axis == 0 ? sizes.x : axis == 1 ? sizes.y : axis == 2 ? sizes.z : beyond;
}

//: grid
// An index space that is CUDA's own grid.
struct grid {
  ulong offset(uint) const { return 0; }
  uint groups(uint axis) const { return along(::gridDim, axis, 1); }
  uint group(uint axis) const { return along(::blockIdx, axis, 0); }
};

//: range
// One that is described by an argument (dlg_range), with all its groups in a row along x.
struct range {
  struct { ulong x, y, z; } offsets;
  struct { uint x, y, z; } counts;
  uint rank;
  ulong offset(uint axis) const {
    return axis == 0 ? offsets.x : axis == 1 ? offsets.y : axis == 2 ? offsets.z : 0;
  }
  uint groups(uint axis) const { return along(counts, axis, 1); }
  uint group(uint axis) const {
    uint row = ::blockIdx.x / counts.x;
    return axis == 0 ? ::blockIdx.x % counts.x : axis == 1 ? row % counts.y : axis == 2 ? row / counts.y : 0;
  }
};

//: DLG_POSITION
#define DLG_POSITION(name, ...) \
  template <class Space = grid> inline ulong name(uint axis, const Space &space) { return __VA_ARGS__; }
DLG_POSITION(get_local_id, along(::threadIdx, axis, 0))
DLG_POSITION(get_local_size, along(::blockDim, axis, 1))
DLG_POSITION(get_group_id, space.group(axis))
DLG_POSITION(get_num_groups, space.groups(axis))
DLG_POSITION(get_global_offset, space.offset(axis))
DLG_POSITION(get_global_size, space.groups(axis) * get_local_size(axis, space))
DLG_POSITION(get_global_id, space.group(axis) * get_local_size(axis, space) +
                                get_local_id(axis, space) + space.offset(axis))
//@ get_work_dim
inline uint get_work_dim(const range &space) { return space.rank; }

//@ barrier
inline void barrier(uint) { ::__syncthreads(); }

//@ mem_fence read_mem_fence write_mem_fence
inline void mem_fence(uint flags) {
  if (flags & 2) ::__threadfence();
  else ::__threadfence_block();
}
inline void read_mem_fence(uint flags) { mem_fence(flags); }
inline void write_mem_fence(uint flags) { mem_fence(flags); }

//: group_size place_in_group
inline uint group_size() { return ::blockDim.x * ::blockDim.y * ::blockDim.z; }
inline uint place_in_group() {
  return (::threadIdx.z * ::blockDim.y + ::threadIdx.y) * ::blockDim.x + ::threadIdx.x;
}

//@ async_work_group_copy async_work_group_strided_copy wait_group_events prefetch
// The work-items share the copy out at once, and waiting for it is a barrier.
template <class T> inline int copy_together(T *to, ulong to_step, const T *from, ulong from_step, ulong count) {
  for (ulong i = place_in_group(); i < count; i += group_size()) to[i * to_step] = from[i * from_step];
  return 1;
}
template <class T> inline int async_work_group_copy(T *to, const same<T> *from, ulong count, int) {
  return copy_together(to, 1, from, 1, count);
}
template <class T>
inline int async_work_group_strided_copy(T *to, const same<T> *from, ulong count, ulong stride, int) {
  bool gathers = ::__isShared(to);
  return copy_together(to, gathers ? 1 : stride, from, gathers ? stride : 1, count);
}
inline void wait_group_events(int, const int *) { ::__syncthreads(); }
inline void prefetch(const volatile void *, ulong) {}

//: DLG_ATOMIC
// CUDA lacks most of them for a signed long, where the unsigned one does the same.
#define DLG_ATOMIC(name, function, Operand, operand, ...) \
  template <class T> inline T name(volatile T *p, ##__VA_ARGS__) { \
    static_assert(!is_real<T>, "OpenCL has this atomic function only for integers"); \
    return ::function((Operand *)p, Operand(operand)); \
  }
DLG_ATOMIC(atomic_add, atomicAdd, unsigned_like<T>, x, same<T> x)
DLG_ATOMIC(atomic_sub, atomicAdd, unsigned_like<T>, -unsigned_like<T>(x), same<T> x)
DLG_ATOMIC(atomic_inc, atomicAdd, unsigned_like<T>, 1)
DLG_ATOMIC(atomic_dec, atomicAdd, unsigned_like<T>, -1)
DLG_ATOMIC(atomic_and, atomicAnd, unsigned_like<T>, x, same<T> x)
DLG_ATOMIC(atomic_or, atomicOr, unsigned_like<T>, x, same<T> x)
DLG_ATOMIC(atomic_xor, atomicXor, unsigned_like<T>, x, same<T> x)
DLG_ATOMIC(atomic_min, atomicMin, T, x, same<T> x)
DLG_ATOMIC(atomic_max, atomicMax, T, x, same<T> x)
//@ atomic_xchg
template <class T> inline T atomic_xchg(volatile T *p, same<T> x) {
  return as<T>(::atomicExch((unsigned_like<T> *)p, as<unsigned_like<T>>(x)));
}
//@ atomic_cmpxchg
template <class T> inline T atomic_cmpxchg(volatile T *p, same<T> expected, same<T> x) {
  typedef unsigned_like<integer<T>> U;
  return ::atomicCAS((U *)p, U(expected), U(x));
}

//@ __builtin_expect
template <class T> inline slong __builtin_expect(T outcome, slong) { return outcome; }

//@ __dlgpu_atomic_add
// This and what follows stand behind <dlgpu_device.h>.
inline float __dlgpu_atomic_add(volatile float *p, float x) { return ::atomicAdd((float *)p, x); }

//@ __dlgpu_block_sum __dlgpu_block_min __dlgpu_block_max
// Folds the values of a warp's first `count` threads into its first thread.
template <class T, class F> inline T fold_warp(T x, uint count, F fold) {
  uint place = place_in_group() % 32;
  uint members = count < 32 ? (1U << count) - 1 : ~0U;
  for (uint step = 16; step; step /= 2) {
    T other = ::__shfl_down_sync(members, x, step);
    if (place + step < count) x = fold(x, other);
  }
  return x;
}
template <class T, class F> inline T fold_block(T x, T *scratch, F fold) {
  uint place = place_in_group();
  uint warps = (group_size() + 31) / 32;
  x = fold_warp(x, group_size() - place / 32 * 32, fold);
  if (place % 32 == 0) scratch[place / 32] = x;
  ::__syncthreads();
  if (place < warps) x = fold_warp(scratch[place], warps, fold);
  if (place == 0) scratch[32] = x;
  ::__syncthreads();
  return scratch[32];
}
template <class T> inline T __dlgpu_block_sum(T x, same<T> *scratch) {
  return fold_block(x, scratch, [](T a, T b) { return a + b; });
}
template <class T> inline T __dlgpu_block_min(T x, same<T> *scratch) {
  return fold_block(x, scratch, [](T a, T b) { return lesser(a, b); });
}
template <class T> inline T __dlgpu_block_max(T x, same<T> *scratch) {
  return fold_block(x, scratch, [](T a, T b) { return greater(a, b); });
}
