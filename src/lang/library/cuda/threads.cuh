// Atomics. A loop of compare-and-swap starts from a guess, since a plain read would be a race.
#define __ATOMIC(name, opencl)                                              \
  int atomic##name(int *, int) asm("atomic_" #opencl);                      \
  unsigned atomic##name(unsigned *, unsigned) asm("atomic_" #opencl);       \
  unsigned long long atomic##name(unsigned long long *, unsigned long long) asm("atomic_" #opencl);
__ATOMIC(Add, add) __ATOMIC(Sub, sub) __ATOMIC(Exch, xchg) __ATOMIC(Min, min) __ATOMIC(Max, max)
__ATOMIC(And, and) __ATOMIC(Or, or) __ATOMIC(Xor, xor)
#undef __ATOMIC
long long atomicMin(long long *, long long) asm("atomic_min");
long long atomicMax(long long *, long long) asm("atomic_max");
float atomicExch(float *, float) asm("atomic_xchg");
int atomicCAS(int *, int, int) asm("atomic_cmpxchg");
unsigned atomicCAS(unsigned *, unsigned, unsigned) asm("atomic_cmpxchg");
unsigned long long atomicCAS(unsigned long long *, unsigned long long, unsigned long long) asm("atomic_cmpxchg");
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
void __syncthreads() asm("block_barrier");
int __block_count(bool) asm("block_count");
int __syncthreads_count(int holds) { return __block_count(holds); }
int __syncthreads_or(int holds) { return __block_count(holds) != 0; }
int __syncthreads_and(int holds) { return __block_count(!holds) == 0; }

// A warp is 32 threads in a row. They meet at barriers of the whole block, which every thread is made
// to reach. The passes know a parameter called `mask` for the lanes that must come; 0 stands for those
// that are there.
void __warp_barrier(unsigned mask) asm("warp_barrier");
void __group_barrier(unsigned size) asm("group_barrier");
unsigned __warp_exchange(unsigned mask, unsigned, unsigned) asm("warp_exchange");
unsigned __warp_match(unsigned mask, unsigned, unsigned) asm("warp_match");
unsigned __thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
unsigned __lane() { return __thread_rank() & 31; }
void __syncwarp(unsigned mask = ~0U) { __warp_barrier(mask); }
unsigned __ballot_sync(unsigned mask, int holds) { return __warp_match(mask, holds != 0, 1) & mask; }
int __any_sync(unsigned mask, int holds) { return __ballot_sync(mask, holds) != 0; }
int __all_sync(unsigned mask, int holds) { return __ballot_sync(mask, !holds) == 0; }
unsigned __ballot(int holds) { return __warp_match(0, holds != 0, 1); }
int __any(int holds) { return __ballot(holds) != 0; }
int __all(int holds) { return __ballot(!holds) == 0; }
unsigned __activemask() { return __ballot(1); }
unsigned __match_any_sync(unsigned mask, int x) { return __warp_match(mask, x, x) & __ballot_sync(mask, 1); }
unsigned __match_any_sync(unsigned mask, unsigned x) { return __match_any_sync(mask, (int)x); }
unsigned __match_any_sync(unsigned mask, long long x) { return __match_any_sync(mask, (int)x) & __match_any_sync(mask, (int)(x >> 32)); }
unsigned __match_any_sync(unsigned mask, unsigned long long x) { return __match_any_sync(mask, (long long)x); }
unsigned __match_any_sync(unsigned mask, long x) { return __match_any_sync(mask, (long long)x); }
unsigned __match_any_sync(unsigned mask, unsigned long x) { return __match_any_sync(mask, (long long)x); }
unsigned __match_any_sync(unsigned mask, float x) { return __match_any_sync(mask, __float_as_int(x)); }
unsigned __match_any_sync(unsigned mask, double x) { return __match_any_sync(mask, __double_as_longlong(x)); }

unsigned __from_lane(unsigned mask, unsigned x, unsigned lane) { return __warp_exchange(mask, x, lane); }
int __from_lane(unsigned mask, int x, unsigned lane) { return __warp_exchange(mask, x, lane); }
float __from_lane(unsigned mask, float x, unsigned lane) { return __uint_as_float(__from_lane(mask, __float_as_uint(x), lane)); }
#define __WIDE(T)                                                    \
  T __from_lane(unsigned mask, T x, unsigned lane) {                 \
    ulong high = __from_lane(mask, (uint)(x >> 32), lane);           \
    return high << 32 | __from_lane(mask, (uint)x, lane);            \
  }
__WIDE(long) __WIDE(unsigned long) __WIDE(long long) __WIDE(unsigned long long)
#undef __WIDE
double __from_lane(unsigned mask, double x, unsigned lane) { return __longlong_as_double(__from_lane(mask, __double_as_longlong(x), lane)); }
// The same for a value of any type.
template <class T> T __moved(unsigned mask, T x, unsigned lane) {
  if constexpr (sizeof x == sizeof(uint)) {
    return __dlgpu_bit_cast<T>(__from_lane(mask, __dlgpu_bit_cast<uint>(x), lane));
  } else {
    uint words[(sizeof x + 3) / 4] = {};
    memcpy(words, &x, sizeof x);
    for (uint &word : words) word = __from_lane(mask, word, lane);
    memcpy(&x, words, sizeof x);
    return x;
  }
}
template <bool> struct __only_if {};
template <> struct __only_if<true> { typedef int type; };
template <class T, typename __only_if<__is_class(T)>::type = 0>
T __from_lane(unsigned mask, T x, unsigned lane) { return __moved(mask, x, lane); }
#define __SHUFFLE(name, source)                                                           \
  template <class T> auto name##_sync(unsigned mask, T x, unsigned by, int width = 32) {  \
    unsigned n = by & 31, lane = __lane(), first = lane & -width, last = first + width - 1; \
    return __from_lane(mask, x, source);                                                  \
  }                                                                                       \
  template <class T> auto name(T x, unsigned n, int width = 32) { return name##_sync(0, x, n, width); }
__SHUFFLE(__shfl, first | (n & (width - 1)))
__SHUFFLE(__shfl_up, lane >= first + n ? lane - n : lane)
__SHUFFLE(__shfl_down, lane + n <= last ? lane + n : lane)
__SHUFFLE(__shfl_xor, (lane ^ n) <= last ? lane ^ n : lane)
#undef __SHUFFLE
// A lane that is named but has exited adds nothing.
#define __REDUCE(name, T, step)                                           \
  T __reduce_##name##_sync(unsigned mask, T x) {                          \
    unsigned present = __ballot_sync(mask, 1);                            \
    T all = __from_lane(mask, x, __ffs(present) - 1);                     \
    for (int lane = 0; lane < 32; lane++) {                               \
      T next = __from_lane(mask, x, present >> lane & 1 ? lane : __lane()); \
      if ((present & (present - 1)) >> lane & 1) all = step;              \
    }                                                                     \
    return all;                                                           \
  }
__REDUCE(add, int, (uint)all + next) __REDUCE(min, int, min(all, next)) __REDUCE(max, int, max(all, next))
__REDUCE(add, uint, all + next) __REDUCE(min, uint, min(all, next)) __REDUCE(max, uint, max(all, next))
__REDUCE(and, uint, all & next) __REDUCE(or, uint, all | next) __REDUCE(xor, uint, all ^ next)
#undef __REDUCE

// Ends the thread, and makes the host's next wait fail with these words. All three are literals.
void __dlg_fail(const char *file, int line, const char *what, bool is_assertion = false) asm("fail");
#define __trap() __dlg_fail(__FILE__, __LINE__, "the kernel trapped")
#define __builtin_trap() __trap()

namespace cooperative_groups {
// The block, or one of its equal parts.
struct thread_group {
  unsigned __size;
  unsigned size() const { return __size; }
  unsigned num_threads() const { return __size; }
  unsigned thread_rank() const { return __thread_rank() % __size; }
  void sync() const { __group_barrier(__size); }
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
  unsigned meta_group_rank() const { return __thread_rank() / N % meta_group_size(); }
  unsigned meta_group_size() const { return (__parent_size + N - 1) / N; }
  static unsigned __first() { if constexpr (N > 32) __shuffles_in_a_tile_of_over_32(); return __lane() & -N; }
  static unsigned __mask() { if constexpr (N == 32) return ~0U; else return ~0U >> (32 - N) << __first(); }
  static void sync() { if constexpr (N > 32) __group_barrier(N); else __warp_barrier(__mask()); }
  template <class T> static T shfl(T x, int lane) { return __shfl_sync(__mask(), x, lane, N); }
  template <class T> static T shfl_up(T x, unsigned n) { return __shfl_up_sync(__mask(), x, n, N); }
  template <class T> static T shfl_down(T x, unsigned n) { return __shfl_down_sync(__mask(), x, n, N); }
  template <class T> static T shfl_xor(T x, unsigned n) { return __shfl_xor_sync(__mask(), x, n, N); }
  static unsigned ballot(int holds) {
    if constexpr (N == 32) return __ballot_sync(~0U, holds);
    else return __ballot_sync(__mask(), holds) >> __first();
  }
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
