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
/* In a function that is left standing, PoCL loses track of __local arrays and Rusticl of barriers. */
#define DLG_INLINE static __attribute__((always_inline))
/* CUDA bounds the error of its fast intrinsics. OpenCL does not bound that of its native_ functions,
 * but NVIDIA's are the same instructions. */
#ifdef cl_nv_pragma_unroll
#define DLG_FAST(native, precise) native
#else
#define DLG_FAST(native, precise) precise
#endif
#define DLG_THREAD \
  (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define DLG_THREADS (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2))

//: What follows is copied out one section at a time, where a program needs it. See sections.h.
// Every thread of the block calls a dlg_block_ or a dlg_warp_ function, and the last argument says
// whether it takes part.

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
DLG_INLINE uint dlg_warp_exchange(__local uint *lanes, uint mask, uint value, uint lane, uchar active) {
  lanes[DLG_THREAD] = active ? value : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint source = (DLG_THREAD & ~31u) | (lane & 31);
  value = source < DLG_THREADS ? lanes[source] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

//: dlg_warp_match
// The lanes of the mask that hold `wanted`.
DLG_INLINE uint dlg_warp_match(__local uint *lanes, uint mask, uint value, uint wanted, uchar active) {
  lanes[DLG_THREAD] = active ? value : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint first = DLG_THREAD & ~31u, found = 0;
  for (uint lane = 0; lane < 32; lane++)
    if (first + lane < DLG_THREADS && lanes[first + lane] == wanted) found |= 1u << lane;
  barrier(CLK_LOCAL_MEM_FENCE);
  return mask ? found & mask : found;
}

//: dlg_own_add
#define DLG_OWN_ADD(space, T, operation, reg)                                                 \
  DLG_INLINE __attribute__((overloadable)) T dlg_own_add(space T *p, T x) {                   \
    __asm__ volatile("atom" operation " %0, [%1], %0;" : "+" reg(x) : "l"((ulong)p) : "memory"); \
    return x;                                                                                 \
  }
DLG_OWN_ADD(__global, float, ".global.add.f32", "f") DLG_OWN_ADD(__local, float, ".shared.add.f32", "f")
DLG_OWN_ADD(__global, double, ".global.add.f64", "d") DLG_OWN_ADD(__local, double, ".shared.add.f64", "d")

//: dlg_own_barrier dlg_own_exchange dlg_own_ballot dlg_own_match
// NVIDIA's OpenCL takes PTX.
DLG_INLINE uint dlg_own_lanes(uint mask) {
  if (!mask) __asm__ volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}
DLG_INLINE void dlg_own_barrier(uint mask) {
  __asm__ volatile("bar.warp.sync %0;" : : "r"(dlg_own_lanes(mask)) : "memory");
}
DLG_INLINE uint dlg_own_exchange(uint mask, uint value, uint lane) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(value) : "r"(lane), "r"(dlg_own_lanes(mask)));
  return value;
}
DLG_INLINE uint dlg_own_ballot(uint mask, uint value, uint wanted) {
  __asm__ volatile("{ .reg .pred holds; setp.eq.u32 holds, %0, %1; vote.sync.ballot.b32 %0, holds, %2; }"
                   : "+r"(value) : "r"(wanted), "r"(dlg_own_lanes(mask)));
  return value;
}
DLG_INLINE uint dlg_own_match(uint mask, uint value, uint wanted) {
  __asm__ volatile("match.any.sync.b32 %0, %0, %1;" : "+r"(value) : "r"(dlg_own_lanes(mask)));
  return value;
}

//: dlg_take_turns
// The threads of a block take turns (see passes/turns.c). Each writes on a board what it waits for, the
// first lane of each warp marks those of its warp that may go on, and each then fetches its answer.
// A back end may have defined this for its driver. The hint keeps threads from becoming a vector's lanes.
#ifndef DLG_IN_TURNS
#define DLG_IN_TURNS __attribute__((vec_type_hint(int4)))
#endif
enum { DLG_READY, DLG_DONE, DLG_SPINS, DLG_AT_BARRIER, DLG_AT_GROUP_BARRIER, DLG_AT_WARP_BARRIER,
       DLG_AT_EXCHANGE, DLG_AT_MATCH, DLG_WITH_NAMED, DLG_WITH_PRESENT };
/* A key is a mask, a place or a barrier's size; for a lane that may go on, the lanes that go with it. */
struct dlg_board { uint keys[1024], offers[1024], narrowest, votes, spinners; uchar states[1024]; } __attribute__((may_alias));
DLG_INLINE uint dlg_lanes_with(__local uint *keys, uint lanes, uint key) {
  uint found = 0;
  for (uint lane; lanes; lanes ^= 1u << lane)
    if (keys[lane = 31 - clz(lanes)] == key) found |= 1u << lane;
  return found;
}
DLG_INLINE void dlg_release(__local uchar *states, __local uint *keys, uint lanes) {
  for (uint lane, left = lanes; left; left ^= 1u << lane)
    states[lane = 31 - clz(left)] = DLG_READY, keys[lane] = lanes;
}
DLG_INLINE void dlg_schedule_warp(__local struct dlg_board *board, uint first, uint count, uint *held_back) {
  __local uchar *states = board->states + first;
  __local uint *keys = board->keys + first;
  uint living = 0, named = 0, present = 0, spinning = 0, votes = 0;
  uint first_place = ~0u, first_spin = ~0u, narrowest = ~0u;
  for (uint lane = 0; lane < count; lane++) {
    uint state = states[lane], key = keys[lane], bit = 1u << lane;
    living |= state != DLG_DONE ? bit : 0;
    named |= state == DLG_WITH_NAMED ? bit : 0;
    present |= state == DLG_WITH_PRESENT ? bit : 0;
    spinning |= state == DLG_SPINS ? bit : 0;
    first_place = min(first_place, state == DLG_WITH_PRESENT ? key : ~0u);
    first_spin = min(first_spin, state == DLG_SPINS ? key : ~0u);
    narrowest = min(narrowest, state == DLG_AT_BARRIER ? key : ~0u);
    votes += state == DLG_AT_BARRIER ? board->offers[first + lane] : 0;
  }
  atomic_min(&board->narrowest, named | present | spinning ? 0 : narrowest);
  if (votes) atomic_add(&board->votes, votes);
  if (spinning) atomic_add(&board->spinners, popcount(spinning));
  uint released = 0, together = 0, loners = 0;
  for (uint left = named; left; left &= ~together) {
    uint mask = keys[31 - clz(left)];
    together = dlg_lanes_with(keys, left, mask);
    if (mask & living & ~together) {
      /* A lane that alone has its mask, which lacks it, goes along with whoever is next. */
      if (!(together & (mask | (together - 1)))) loners |= together;
      continue;
    }
    dlg_release(states, keys, together);
    released = 1;
  }
  /* Lanes that name none wait for those behind them, but not for ever for one that spins. */
  *held_back = present ? *held_back + (spinning != 0) : 0;
  if (!released && present && (first_place < first_spin || *held_back > 64)) {
    dlg_release(states, keys, dlg_lanes_with(keys, present, first_place) | loners);
    if (first_place > first_spin) *held_back = 0;
  }
  /* A mask that names lanes which will never come is a mistake that GPUs forgive. */
  if (!released && !present && !spinning && named) dlg_release(states, keys, together | loners);
}
DLG_INLINE uchar dlg_take_turns(__local uint *words, volatile uint *waits, uint *answer,
                                uint *held_back, uint place, uint mask, uint offer, uint wanted) {
  __local struct dlg_board *board = (__local struct dlg_board *)words;
  uint thread = DLG_THREAD, first = thread & ~31u, state = *waits, key = place;
  if (state == DLG_AT_GROUP_BARRIER && mask <= 32) {
    state = DLG_WITH_NAMED;
    key = ~0u >> (32 - mask) << (thread & 31 & -mask);
  } else if (state == DLG_AT_GROUP_BARRIER || state == DLG_AT_BARRIER) {
    key = state == DLG_AT_GROUP_BARRIER && mask < DLG_THREADS ? mask : 1024;
    state = DLG_AT_BARRIER;
  } else if (state >= DLG_AT_WARP_BARRIER) {
    state = mask ? DLG_WITH_NAMED : DLG_WITH_PRESENT;
    key = mask ? mask : place;
  }
  board->states[thread] = state;
  board->keys[thread] = key;
  board->offers[thread] = offer;
  if (thread == 0) board->narrowest = ~0u, board->votes = board->spinners = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (thread == first) dlg_schedule_warp(board, first, min(DLG_THREADS - first, 32u), held_back);
  barrier(CLK_LOCAL_MEM_FENCE);
  uint narrowest = board->narrowest;
  if (state == DLG_SPINS || (state == DLG_AT_BARRIER && key == narrowest)) {
    *answer = state == DLG_SPINS ? board->spinners : board->votes;
    *waits = DLG_READY;
  } else if (board->states[thread] == DLG_READY) {
    uint lanes = board->keys[thread];
    if (*waits == DLG_AT_MATCH) *answer = dlg_lanes_with(board->offers + first, lanes, wanted);
    else *answer = lanes >> (wanted & 31) & 1 ? board->offers[first + (wanted & 31)] : 0;
    *waits = DLG_READY;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return narrowest != ~0u;
}

//: dlg_waits_in_vain
// OpenCL has no clock, so this counts the work of the turns in which no thread of the block has stopped
// or begun to spin. On a CPU the limit comes to some seconds.
DLG_INLINE uchar dlg_waits_in_vain(uint *idle, uint *spinners_before, uint spinners) {
  *idle = spinners == *spinners_before ? *idle + 16 * spinners + DLG_THREADS : 0;
  *spinners_before = spinners;
  return *idle > 1u << 28;
}

//: dlg_widen dlg_narrow dlg_is_widened
// No device has global memory at an address whose top four bits are 5. Shared memory is moved to the
// middle of that range, since a pointer may step below its start.
typedef char dlg_pointers_must_have_64_bits[sizeof(__global char *) == 8 ? 1 : -1];
DLG_INLINE ulong dlg_widen(const volatile __local void *p) { return (size_t)p + (0x58UL << 56); }
DLG_INLINE size_t dlg_narrow(const volatile __global void *p) { return (ulong)p - (0x58UL << 56); }
DLG_INLINE uchar dlg_is_widened(const volatile __global void *p) { return (ulong)p >> 60 == 5; }

//: dlg_copy_private
DLG_INLINE void dlg_copy_private(void *to, void *from, uint size) {
  for (uint i = 0; i < size; i++) ((uchar *)to)[i] = ((uchar *)from)[i];
}

//: dlg_copy_table
DLG_INLINE void dlg_copy_table(__global uchar *to, __constant uchar *from, uint size) {
  for (uint i = 0; i < size; i++) to[i] = from[i];
}

//: dlg_report
// The record is a dlg_failure_record.
DLG_INLINE void dlg_report(__global uint *record, uint claim, __constant char *text) {
  if (atomic_cmpxchg(record, 0, claim)) return;
  record[1] = get_group_id(0), record[2] = get_group_id(1), record[3] = get_group_id(2);
  record[4] = get_local_id(0), record[5] = get_local_id(1), record[6] = get_local_id(2);
  for (uint i = 0; text[i]; i++) ((__global char *)(record + 7))[i] = text[i];
}

//: dlg_has_failed
DLG_INLINE uchar dlg_has_failed(__global uint *record) {
  return *(volatile __global uint *)record != 0;
}

//: dlg_fence
// OpenCL C 1.2 has a fence only for the block. A program with this one is built as a later version where
// the device has one.
DLG_INLINE void dlg_fence(void) {
#if defined(cl_nv_pragma_unroll)
  __asm__ volatile("membar.gl;" ::: "memory");
#elif defined(__AMDGCN__) || defined(__x86_64__) || defined(__aarch64__)
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#elif __OPENCL_C_VERSION__ == 200 || (defined(__opencl_c_atomic_scope_device) && defined(__opencl_c_atomic_order_acq_rel))
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
#else
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

//: dlg_fence_block
DLG_INLINE void dlg_fence_block(void) {
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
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
DLG_INLINE float dlg_fast_sin(float x) { return DLG_FAST(native_sin(x), sin(x)); }

//: dlg_fast_cos
DLG_INLINE float dlg_fast_cos(float x) { return DLG_FAST(native_cos(x), cos(x)); }

//: dlg_fast_tan
DLG_INLINE float dlg_fast_tan(float x) { return DLG_FAST(native_tan(x), tan(x)); }

//: dlg_fast_exp
DLG_INLINE float dlg_fast_exp(float x) { return DLG_FAST(native_exp(x), exp(x)); }

//: dlg_fast_exp10
DLG_INLINE float dlg_fast_exp10(float x) { return DLG_FAST(native_exp10(x), exp10(x)); }

//: dlg_fast_log
DLG_INLINE float dlg_fast_log(float x) { return DLG_FAST(native_log(x), log(x)); }

//: dlg_fast_log2
DLG_INLINE float dlg_fast_log2(float x) { return DLG_FAST(native_log2(x), log2(x)); }

//: dlg_fast_log10
DLG_INLINE float dlg_fast_log10(float x) { return DLG_FAST(native_log10(x), log10(x)); }

//: dlg_fast_divide
// CUDA takes the reciprocal of a very large divisor for zero.
DLG_INLINE float dlg_fast_divide(float x, float y) {
  return DLG_FAST(native_divide(x, y), fabs(y) > 0x1p126f ? x * copysign(0.0f, y) : x / y);
}

// ---- A kernel that runs its whole block in loops; c.inc says what each of these does ----

//: dlg_at
// One work-item stands for the block, whose size comes in the place of the global offset.
typedef struct dlg_thread { struct { uint size[3], threads; } block; int x, y, z, row, warp, first; } dlg_thread;
#define DLG_START \
  dlg_thread dlg_self = {{{get_global_offset(0), get_global_offset(1), get_global_offset(2)}, \
                          get_global_offset(0) * get_global_offset(1) * get_global_offset(2)}}, *dlg_at = &dlg_self;

//: dlg_local_id dlg_local_size dlg_x_in_grid
//+ dlg_at
DLG_INLINE ulong dlg_local_id(const dlg_thread *at, uint axis) { return axis == 0 ? at->x : axis == 1 ? at->y : at->z; }
DLG_INLINE ulong dlg_local_size(const dlg_thread *at, uint axis) { return at->block.size[axis]; }
DLG_INLINE int dlg_x_in_grid(const dlg_thread *at) { return (int)(get_group_id(0) * at->block.size[0] & 0x7fffffff) + at->x; }

//: dlg_run_length
#define DLG_RUN_LENGTH(T, U, highest) \
  DLG_INLINE __attribute__((overloadable)) int dlg_run_length(T value, T limit) { \
    U more = value < limit ? (U)limit - (U)value - 1 : value == limit ? 0 : (U)highest - (U)value; \
    return more < 2047 ? (int)more + 1 : 2048; \
  }
DLG_RUN_LENGTH(int, uint, INT_MAX) DLG_RUN_LENGTH(uint, uint, UINT_MAX)
DLG_RUN_LENGTH(long, ulong, LONG_MAX) DLG_RUN_LENGTH(ulong, ulong, ULONG_MAX)

//: dlg_clear_all
//+ dlg_at
DLG_INLINE void dlg_clear_all(const dlg_thread *at, uint *all) {
  for (int t = 0; t < (int)(at->block.threads + 31 & ~31u); t++) all[t] = 0;
}

//: dlg_exchange_all
//+ dlg_at
DLG_INLINE void dlg_exchange_all(const dlg_thread *at, uint *wanted, const uint *offers) {
  for (int t = 0; t < (int)at->block.threads; t++) wanted[t] = offers[t & ~31 | wanted[t] & 31];
}

//: dlg_match_all
//+ dlg_at
DLG_INLINE void dlg_match_all(const dlg_thread *at, uint *wanted, const uint *offers, const uint *off) {
  for (uint t = 0, value = 0, found = 0; t < at->block.threads; wanted[t++] = found) {
    if (t % 32 && wanted[t] == value) continue;
    uint first = t & ~31u, left = at->block.threads - first;
    value = wanted[t], found = 0;
    for (uint lane = 0; lane < 32; lane++)
      found |= (uint)((offers[first + lane] == value) & !off[first + lane] & (lane < left)) << lane;
  }
}
