// CUDA's threads on the host. Each is a fiber, and runs until it must wait for others. As on a GPU,
// a barrier counts arrivals, wherever they stand, and does not wait for threads that have exited.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define __global__
#define __device__
#define __host__
#define __constant__
#define __shared__ thread_local // which is static, and may be said beside it
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

struct uint3 {
  unsigned x, y, z;
};
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  operator uint3() const {
    return {x, y, z};
  }
};

static uint3 threadIdx, blockIdx;
static dim3 blockDim, gridDim;
static const int warpSize = 32;

namespace host {

typedef void (*Kernel)(const void *in, void *out, int n);
enum State { RUNNING, AT_BARRIER, AT_WARP_BARRIER, EXITED };

static struct Thread {
  ucontext_t context;
  State state;
  unsigned mask;
  unsigned long long offer; // what it shows the others at a shuffle or a vote
  alignas(16) char stack[1 << 16];
} threads[1024];
static unsigned rank, count;
static ucontext_t scheduler;
static struct {
  Kernel kernel;
  const void *in;
  void *out;
  int n;
} call;

// `extern __shared__ T name[];` is rewritten as `static T *const name = host::Dynamic();`.
alignas(64) static char dynamic_bytes[1 << 16];
struct Dynamic {
  template <class T> operator T *() const {
    return (T *)dynamic_bytes;
  }
};

static void wait(State state, unsigned mask) {
  threads[rank].state = state;
  threads[rank].mask = mask;
  swapcontext(&threads[rank].context, &scheduler);
}

static void start() {
  call.kernel(call.in, call.out, call.n);
  wait(EXITED, 0);
}

// The lanes of `mask` that exist and have not exited, in the warp of thread `of`.
static unsigned living(unsigned of, unsigned mask) {
  for (unsigned lane = 0, t = of & ~31u; lane < 32; lane++, t++)
    if (t >= count || threads[t].state == EXITED) mask &= ~(1u << lane);
  return mask;
}

static bool release_warp_of(unsigned t) {
  Thread *warp = threads + (t & ~31u);
  unsigned mask = threads[t].mask, members = living(t, mask);
  for (unsigned lane = 0; lane < 32; lane++)
    if (members >> lane & 1 && (warp[lane].state != AT_WARP_BARRIER || warp[lane].mask != mask))
      return false;
  for (unsigned lane = 0; lane < 32; lane++)
    if (members >> lane & 1) warp[lane].state = RUNNING;
  return true;
}

// Returns whether any thread can go on.
static bool release() {
  bool released = false, stuck = false;
  for (unsigned t = 0; t < count; t++)
    if (threads[t].state == AT_WARP_BARRIER) (release_warp_of(t) ? released : stuck) = true;
  if (released || stuck) return released;
  for (unsigned t = 0; t < count; t++)
    if (threads[t].state == AT_BARRIER) threads[t].state = RUNNING, released = true;
  return released;
}

static bool run_block(bool backwards) {
  for (Thread *t = threads; t < threads + count; t++) {
    getcontext(&t->context);
    t->context.uc_stack.ss_sp = t->stack;
    t->context.uc_stack.ss_size = sizeof t->stack;
    makecontext(&t->context, start, 0);
    t->state = RUNNING;
  }
  do {
    for (unsigned turn = 0; turn < count; turn++) {
      rank = backwards ? count - 1 - turn : turn;
      threadIdx = {rank % blockDim.x, rank / blockDim.x % blockDim.y,
                   rank / blockDim.x / blockDim.y};
      if (threads[rank].state == RUNNING) swapcontext(&scheduler, &threads[rank].context);
    }
  } while (release());
  for (unsigned t = 0; t < count; t++)
    if (threads[t].state != EXITED) return false;
  return true;
}

static int count_in_block(int predicate) {
  threads[rank].offer = predicate != 0;
  wait(AT_BARRIER, 0);
  int sum = 0;
  for (unsigned t = 0; t < count; t++)
    if (threads[t].state != EXITED) sum += threads[t].offer;
  wait(AT_BARRIER, 0);
  return sum;
}

template <class T> T exchange(unsigned mask, T value, unsigned lane) {
  memcpy(&threads[rank].offer, &value, sizeof value);
  wait(AT_WARP_BARRIER, mask);
  memcpy(&value, &threads[rank / 32 * 32 + lane].offer, sizeof value);
  wait(AT_WARP_BARRIER, mask);
  return value;
}

} // namespace host

// Returns false if the threads of a block wait for each other for ever.
extern "C" bool launch_on_host(host::Kernel kernel, const unsigned *grid, const unsigned *block,
                               bool backwards, const void *in, void *out, int n) {
  gridDim = dim3(grid[0], grid[1], grid[2]);
  blockDim = dim3(block[0], block[1], block[2]);
  host::count = block[0] * block[1] * block[2];
  host::call = {kernel, in, out, n};
  for (unsigned turn = 0, blocks = grid[0] * grid[1] * grid[2]; turn < blocks; turn++) {
    unsigned b = backwards ? blocks - 1 - turn : turn;
    blockIdx = {b % grid[0], b / grid[0] % grid[1], b / grid[0] / grid[1]};
    if (!host::run_block(backwards)) return false;
  }
  return true;
}

inline void __syncthreads() {
  host::wait(host::AT_BARRIER, 0);
}
inline int __syncthreads_count(int predicate) {
  return host::count_in_block(predicate);
}
inline int __syncthreads_or(int predicate) {
  return host::count_in_block(predicate) != 0;
}
inline int __syncthreads_and(int predicate) {
  return host::count_in_block(!predicate) == 0;
}
inline void __syncwarp(unsigned mask = ~0u) {
  host::wait(host::AT_WARP_BARRIER, mask);
}
inline void __threadfence() {}
inline void __threadfence_block() {}

template <class T> auto __shfl_sync(unsigned mask, T value, int from, int width = 32) {
  return host::exchange(mask, +value, host::rank % 32 / width * width + (from & (width - 1)));
}
template <class T> auto __shfl_up_sync(unsigned mask, T value, unsigned by, int width = 32) {
  unsigned lane = host::rank % 32;
  return host::exchange(mask, +value, lane % width >= by ? lane - by : lane);
}
template <class T> auto __shfl_down_sync(unsigned mask, T value, unsigned by, int width = 32) {
  unsigned lane = host::rank % 32;
  return host::exchange(mask, +value, lane % width + by < width ? lane + by : lane);
}
template <class T> auto __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32) {
  unsigned lane = host::rank % 32;
  return host::exchange(mask, +value, (lane ^ flip) / width <= lane / width ? lane ^ flip : lane);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  host::threads[host::rank].offer = predicate != 0;
  __syncwarp(mask);
  unsigned votes = 0;
  for (unsigned lane = 0; lane < 32; lane++)
    votes |= (host::threads[host::rank / 32 * 32 + lane].offer & 1) << lane;
  votes &= host::living(host::rank, mask);
  __syncwarp(mask);
  return votes;
}
inline int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
inline int __all_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, !predicate) == 0;
}

namespace cooperative_groups {

struct thread_block {
  static void sync() {
    __syncthreads();
  }
  static unsigned thread_rank() {
    return host::rank;
  }
  static unsigned size() {
    return host::count;
  }
  static unsigned num_threads() {
    return host::count;
  }
  static dim3 group_index() {
    return blockIdx;
  }
  static dim3 thread_index() {
    return threadIdx;
  }
  static dim3 group_dim() {
    return blockDim;
  }
};

template <unsigned N> struct thread_block_tile {
  static unsigned mask() {
    return (unsigned)((1ull << N) - 1) << host::rank % 32 / N * N;
  }
  static void sync() {
    __syncwarp(mask());
  }
  static unsigned thread_rank() {
    return host::rank % N;
  }
  static unsigned size() {
    return N;
  }
  static unsigned meta_group_rank() {
    return host::rank / N;
  }
  template <class T> static T shfl(T value, int from) {
    return __shfl_sync(mask(), value, from, N);
  }
  template <class T> static T shfl_down(T value, unsigned by) {
    return __shfl_down_sync(mask(), value, by, N);
  }
  static unsigned ballot(int predicate) {
    return __ballot_sync(mask(), predicate) >> host::rank % 32 / N * N;
  }
};

inline thread_block this_thread_block() {
  return {};
}
template <unsigned N> thread_block_tile<N> tiled_partition(thread_block) {
  return {};
}
template <class Group> void sync(const Group &group) {
  group.sync();
}

} // namespace cooperative_groups
