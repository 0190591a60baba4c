// Atomics. A loop of compare-and-swap starts from a guess, since a plain read would be a race.
#define __ATOMIC(name, opencl)                                              \
  int atomic##name(int *, int) asm("atomic_" #opencl);                      \
  unsigned atomic##name(unsigned *, unsigned) asm("atomic_" #opencl);       \
  unsigned long long atomic##name(unsigned long long *, unsigned long long) asm("atom_" #opencl);
__ATOMIC(Add, add) __ATOMIC(Sub, sub) __ATOMIC(Exch, xchg) __ATOMIC(Min, min) __ATOMIC(Max, max)
__ATOMIC(And, and) __ATOMIC(Or, or) __ATOMIC(Xor, xor)
#undef __ATOMIC
long long atomicMin(long long *, long long) asm("atom_min");
long long atomicMax(long long *, long long) asm("atom_max");
float atomicExch(float *, float) asm("atomic_xchg");
int atomicCAS(int *, int, int) asm("atomic_cmpxchg");
unsigned atomicCAS(unsigned *, unsigned, unsigned) asm("atomic_cmpxchg");
unsigned long long atomicCAS(unsigned long long *, unsigned long long, unsigned long long) asm("atom_cmpxchg");
#define __SWAPPING(name, T, Bits, value, bits)                                     \
  T name(T *p, T x) {                                                              \
    Bits old = 0;                                                                  \
    for (Bits seen; (seen = atomicCAS((Bits *)p, old, (Bits)(bits))) != old;) old = seen; \
    return value;                                                                  \
  }
__SWAPPING(atomicAdd, float, unsigned, __uint_as_float(old), __float_as_uint(__uint_as_float(old) + x))
__SWAPPING(atomicAdd, double, unsigned long long, __longlong_as_double(old),
           __double_as_longlong(__longlong_as_double(old) + x))
__SWAPPING(atomicInc, unsigned, unsigned, old, old >= x ? 0 : old + 1)
__SWAPPING(atomicDec, unsigned, unsigned, old, old == 0 || old > x ? x : old - 1)
#undef __SWAPPING
#define __SCOPED(name)                                                                 \
  template <class T, class X> T atomic##name##_block(T *p, X x) { return atomic##name(p, (T)x); } \
  template <class T, class X> T atomic##name##_system(T *p, X x) { return atomic##name(p, (T)x); }
__SCOPED(Add) __SCOPED(Sub) __SCOPED(Exch) __SCOPED(Min) __SCOPED(Max) __SCOPED(And) __SCOPED(Or)
__SCOPED(Xor) __SCOPED(Inc) __SCOPED(Dec)
#undef __SCOPED
template <class T, class A, class B> T atomicCAS_block(T *p, A a, B b) { return atomicCAS(p, (T)a, (T)b); }
template <class T, class A, class B> T atomicCAS_system(T *p, A a, B b) { return atomicCAS(p, (T)a, (T)b); }

// Barriers and votes of the block.
__shared__ unsigned __votes[1], __lanes[1024];
void __syncthreads() asm("dlg_block_barrier");
int __block_count(unsigned *, bool) asm("dlg_block_count");
int __syncthreads_count(int holds) { return __block_count(__votes, holds); }
int __syncthreads_or(int holds) { return __block_count(__votes, holds) != 0; }
int __syncthreads_and(int holds) { return __block_count(__votes, !holds) == 0; }

// A warp is 32 threads in a row. They meet at barriers of the whole block, which masking makes every
// thread reach. The passes know a parameter called `mask` for the set of lanes that must come.
void __warp_barrier() asm("dlg_warp_barrier");
unsigned __warp_exchange(unsigned *, unsigned, unsigned) asm("dlg_warp_exchange");
unsigned __warp_match(unsigned *, unsigned, unsigned) asm("dlg_warp_match");
unsigned __thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
unsigned __lane() { return __thread_rank() & 31; }
void __syncwarp(unsigned mask = ~0U) { __warp_barrier(); }
unsigned __ballot(int holds) { return __warp_match(__lanes, holds != 0, 1); }
int __any(int holds) { return __ballot(holds) != 0; }
int __all(int holds) { return __ballot(!holds) == 0; }
unsigned __activemask() { return __ballot(1); }
unsigned __ballot_sync(unsigned mask, int holds) { return __ballot(holds) & mask; }
int __any_sync(unsigned mask, int holds) { return (__ballot(holds) & mask) != 0; }
int __all_sync(unsigned mask, int holds) { return (__ballot(!holds) & mask) == 0; }
unsigned __match_any_sync(unsigned mask, int x) { return __warp_match(__lanes, x, x) & __ballot(1) & mask; }
unsigned __match_any_sync(unsigned mask, unsigned x) { return __match_any_sync(mask, (int)x); }

unsigned __from_lane(unsigned x, unsigned lane) { return __warp_exchange(__lanes, x, lane); }
int __from_lane(int x, unsigned lane) { return __warp_exchange(__lanes, x, lane); }
float __from_lane(float x, unsigned lane) { return __uint_as_float(__from_lane(__float_as_uint(x), lane)); }
half __from_lane(half x, unsigned lane) { return __ushort_as_half(__from_lane(x.__bits, lane)); }
#define __WIDE(T) \
  T __from_lane(T x, unsigned lane) { return (ulong)__from_lane((uint)(x >> 32), lane) << 32 | __from_lane((uint)x, lane); }
__WIDE(long) __WIDE(unsigned long) __WIDE(long long) __WIDE(unsigned long long)
#undef __WIDE
double __from_lane(double x, unsigned lane) { return __longlong_as_double(__from_lane(__double_as_longlong(x), lane)); }
#define __SHUFFLE(name, source)                                                       \
  template <class T> auto name(T x, unsigned n, int width = 32) {                     \
    unsigned lane = __lane(), first = lane & -width, last = first + width - 1;        \
    n &= 31;                                                                          \
    return __from_lane(x, source);                                                    \
  }                                                                                   \
  template <class T> auto name##_sync(unsigned mask, T x, unsigned n, int width = 32) { return name(x, n, width); }
__SHUFFLE(__shfl, first | (n & (width - 1)))
__SHUFFLE(__shfl_up, lane >= first + n ? lane - n : lane)
__SHUFFLE(__shfl_down, lane + n <= last ? lane + n : lane)
__SHUFFLE(__shfl_xor, (lane ^ n) <= last ? lane ^ n : lane)
#undef __SHUFFLE
#define __REDUCE(name, T, step)                                           \
  T __reduce_##name##_sync(unsigned mask, T x) {                          \
    T all = __from_lane(x, __ffs(mask) - 1);                              \
    for (int lane = 0; lane < 32; lane++) {                               \
      T next = __from_lane(x, lane);                                      \
      if ((mask & (mask - 1)) >> lane & 1) all = step;                    \
    }                                                                     \
    return all;                                                           \
  }
__REDUCE(add, int, (uint)all + next) __REDUCE(min, int, min(all, next)) __REDUCE(max, int, max(all, next))
__REDUCE(add, uint, all + next) __REDUCE(min, uint, min(all, next)) __REDUCE(max, uint, max(all, next))
__REDUCE(and, uint, all & next) __REDUCE(or, uint, all | next) __REDUCE(xor, uint, all ^ next)
#undef __REDUCE

namespace cooperative_groups {
// The block, or one of its equal parts.
struct thread_group {
  unsigned __size;
  unsigned size() const { return __size; }
  unsigned num_threads() const { return __size; }
  unsigned thread_rank() const { return __thread_rank() % __size; }
  void sync() const { __warp_barrier(); }
};
struct thread_block {
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return __thread_rank(); }
  static void sync() { __syncthreads(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
  operator thread_group() const { return {size()}; }
};
struct grid_group {
  static unsigned long long num_blocks() { return (ulong)gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() { return ((ulong)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  static unsigned long long size() { return num_blocks() * thread_block::size(); }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() { return block_rank() * thread_block::size() + __thread_rank(); }
};
template <unsigned N, class Parent = void> struct thread_block_tile {
  unsigned __parent_size;
  static constexpr unsigned size() { return N; }
  static constexpr unsigned num_threads() { return N; }
  static unsigned thread_rank() { return __thread_rank() % N; }
  unsigned meta_group_rank() const { return __thread_rank() % __parent_size / N; }
  unsigned meta_group_size() const { return (__parent_size + N - 1) / N; }
  static void sync() { __warp_barrier(); }
  static int __width() { if constexpr (N > 32) __shuffles_in_a_tile_of_over_32(); return N; }
  template <class T> static T shfl(T x, int lane) { return __shfl(x, lane, __width()); }
  template <class T> static T shfl_up(T x, unsigned n) { return __shfl_up(x, n, __width()); }
  template <class T> static T shfl_down(T x, unsigned n) { return __shfl_down(x, n, __width()); }
  template <class T> static T shfl_xor(T x, unsigned n) { return __shfl_xor(x, n, __width()); }
  static unsigned ballot(int holds) { return __ballot(holds) >> (__lane() & -__width()) & ~0U >> (32 - N); }
  static int any(int holds) { return ballot(holds) != 0; }
  static int all(int holds) { return ballot(!holds) == 0; }
  operator thread_group() const { return {N}; }
};
thread_block this_thread_block() { return {}; }
grid_group this_grid() { return {}; }
template <unsigned N, class G> thread_block_tile<N> tiled_partition(const G &parent) { return {parent.size()}; }
template <class G> thread_group tiled_partition(const G &, unsigned size) { return {size}; }
template <class G> void sync(const G &group) { group.sync(); }
template <class G> void synchronize(const G &group) { group.sync(); }
#define __OPERATION(name, result) template <class T> struct name { T operator()(T a, T b) const { return result; } };
__OPERATION(plus, a + b) __OPERATION(less, b < a ? b : a) __OPERATION(greater, a < b ? b : a)
__OPERATION(bit_and, a & b) __OPERATION(bit_or, a | b) __OPERATION(bit_xor, a ^ b)
#undef __OPERATION
template <unsigned N, class T, class F> T reduce(const thread_block_tile<N> &tile, T x, F operation) {
  for (unsigned n = N / 2; n; n /= 2) x = operation(x, tile.shfl_xor(x, n));
  return x;
}
}
