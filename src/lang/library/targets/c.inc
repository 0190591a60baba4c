/* Translated by dlgpu. */
#define bool _Bool
#define static_assert _Static_assert
#define __restrict__
#define DLG_INLINE static inline __attribute__((always_inline))
#ifndef DLG_ENTRY
#define DLG_ENTRY(symbol) static void symbol##_run(const dlg_host_block *dlg_given)
#define DLG_DESCRIBE(symbol, versions, ...) __attribute__((visibility("default"))) const dlg_host_kernel symbol = {symbol##_run, __VA_ARGS__}
#endif
typedef void dlg_void, *dlg_pointer;
typedef signed char dlg_char;
typedef unsigned char dlg_uchar, dlg_uint8;
typedef short dlg_short;
typedef unsigned short dlg_ushort, dlg_uint16;
typedef int dlg_int;
typedef unsigned dlg_uint, dlg_uint32;
typedef long long dlg_long;
typedef unsigned long long dlg_ulong, dlg_uint64;
typedef float dlg_float;
typedef double dlg_double;

/* Once all is inlined, this lives in registers. `row` counts the threads before this one's row. `warp`
 * counts along the row, and holds only in those loops whose runs end with their warp. `first` is
 * the x at which the run starts. */
typedef struct dlg_thread { dlg_host_block block; int x, y, z, row, warp, first; char *stack_top; } dlg_thread;
#define DLG_START dlg_thread dlg_self = {*dlg_given}, *const dlg_at = &dlg_self;
#define DLG_TAKE(name, index) __builtin_memcpy((void *)&name, dlg_given->args[index], sizeof name)
#define DLG_TAKE_LOCAL(name, index) name = (void *)(dlg_given->dynamic + *(unsigned *)dlg_given->args[index])

#define DLG_BITS(To, x) (((union { __typeof__(x) from; To to; }){x}).to)
#define DLG_IS_SIGNED(type) ((type)-1 < 0)

//: What follows is copied out one section at a time, where a program needs it. See sections.h.
// A built-in of the tree has the section of its name, or dlg_NAME_of_float for floats alone; with
// neither, it is the C library's function. Such a section is copied once for each type, with:
//
//   F  the name to give the function       T  the type of the first argument, or of an atomic's result
//   R  the type of the result              U  the unsigned integer as wide as T
//   M(name)  the C library's function of that name for T
//
// Those that another section needs are copied once, as they are. No function here branches where a
// choice of values will do, so that each can become vectors.

// ---- Where a thread is ----

//: dlg_get_local_id
DLG_INLINE R F(const dlg_thread *at, T axis) { return axis == 0 ? at->x : axis == 1 ? at->y : axis == 2 ? at->z : 0; }

//: dlg_get_local_size
DLG_INLINE R F(const dlg_thread *at, T axis) { return axis == 0 ? at->block.size[0] : axis == 1 ? at->block.size[1] : axis == 2 ? at->block.size[2] : 1; }

//: dlg_get_group_id
DLG_INLINE R F(const dlg_thread *at, T axis) { return axis == 0 ? at->block.group[0] : axis == 1 ? at->block.group[1] : axis == 2 ? at->block.group[2] : 0; }

//: dlg_get_num_groups
DLG_INLINE R F(const dlg_thread *at, T axis) { return axis == 0 ? at->block.groups[0] : axis == 1 ? at->block.groups[1] : axis == 2 ? at->block.groups[2] : 1; }

//: dlg_get_global_offset
DLG_INLINE R F(const dlg_thread *at, T axis) { return axis == 0 ? at->block.offset[0] : axis == 1 ? at->block.offset[1] : axis == 2 ? at->block.offset[2] : 0; }

//: dlg_get_global_size
#define DLG_SIZE(i) axis == i ? (dlg_ulong)at->block.groups[i] * at->block.size[i] :
DLG_INLINE R F(const dlg_thread *at, T axis) { return DLG_SIZE(0) DLG_SIZE(1) DLG_SIZE(2) 1; }

//: dlg_get_global_id
#define DLG_ID(i, id) axis == i ? (dlg_ulong)at->block.group[i] * at->block.size[i] + at->block.offset[i] + at->id :
DLG_INLINE R F(const dlg_thread *at, T axis) { return DLG_ID(0, x) DLG_ID(1, y) DLG_ID(2, z) 0; }

//: dlg_get_work_dim
DLG_INLINE R F(const dlg_thread *at) { return at->block.rank; }

//: dlg_thread
DLG_INLINE R F(const dlg_thread *at) { return (R)at->row + at->x; }

//: dlg_thread_count
DLG_INLINE R F(const dlg_thread *at) { return at->block.threads; }

//: dlg_x_in_grid
DLG_INLINE R F(const dlg_thread *at) { return (int)(at->block.group[0] * at->block.size[0] & 0x7fffffff) + at->x; }

//: dlg_global_x
DLG_INLINE R F(const dlg_thread *at) { return (int)((at->block.group[0] * at->block.size[0] + at->block.offset[0]) & 0x7fffffff) + at->x; }

//: dlg_x_in_run
DLG_INLINE R F(const dlg_thread *at) { return at->x - at->first; }

//: dlg_x_in_warp
DLG_INLINE R F(const dlg_thread *at) { return at->x - 32 * at->warp; }

//: dlg_warp_in_row
DLG_INLINE R F(const dlg_thread *at) { return at->warp; }

//: dlg_is_first_block
DLG_INLINE R F(const dlg_thread *at) { return at->block.is_first; }

//: dlg_run_length
// For how many threads a value that rises stays on this side of the limit, and does not wrap.
DLG_INLINE R F(T value, T limit) {
  U highest = (U)-1 >> DLG_IS_SIGNED(T);
  U more = value < limit ? (U)limit - (U)value - 1 : value == limit ? 0 : highest - (U)value;
  /* The same with no branch, for the many limits that are only there to stop a wrap. */
  if (__builtin_constant_p(limit) && (U)limit == highest) more = highest - (U)value - (value != limit);
  return more < 2047 ? (int)more + 1 : 2048;
}

// ---- Memory ----

//: dlg_shared_area
DLG_INLINE R F(const dlg_thread *at, T offset) { return at->block.shared + offset; }

//: dlg_dynamic_area
DLG_INLINE R F(const dlg_thread *at, T offset) { return at->block.dynamic + offset; }

//: dlg_kept_area
DLG_INLINE R F(const dlg_thread *at, T offset) { return at->block.kept + offset * at->block.pitch; }

//: dlg_large_area
DLG_INLINE R F(const dlg_thread *at, T offset) { return at->block.large + offset; }

//: dlg_variables_area
DLG_INLINE R F(const dlg_thread *at, T offset) { return at->block.variables + offset; }

//: dlg_failure_area
DLG_INLINE R F(const dlg_thread *at, T offset) { return (char *)at->block.failure + offset; }

//: dlg_stack_is_full
// That is twice what a GPU gives a thread, and an eighth of a worker's stack.
DLG_INLINE R F(const dlg_thread *at) { return at->stack_top - (char *)__builtin_frame_address(0) > 1 << 20; }

//: dlg_allocate
DLG_INLINE R F(T size) { return (R)__builtin_malloc(size); }

//: dlg_release
// A checked kernel keeps it, since its next owner would seem to race with this one.
DLG_INLINE void F(const dlg_thread *at, T address) { if (!at->block.checker) __builtin_free((void *)address); }

//: dlg_clock
DLG_INLINE R F(void) {
#ifdef __aarch64__
  dlg_ulong ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return __builtin_ia32_rdtsc();
#endif
}

//: dlg_clear
DLG_INLINE void F(T to, unsigned size) { __builtin_memset(to, 0, size); }

//: dlg_clear_all
DLG_INLINE void F(const dlg_thread *at, T all, unsigned size) { __builtin_memset(all, 0, size * at->block.pitch); }

//: dlg_copy_private dlg_copy_table
DLG_INLINE void F(T to, const void *from, unsigned size) { __builtin_memcpy(to, from, size); }

//: dlg_fence
DLG_INLINE void F(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

//: dlg_fence_block
// One thread of the host runs the whole block.
DLG_INLINE void F(void) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

//: dlg_atomic_inc
DLG_INLINE R F(volatile void *p) { return __atomic_fetch_add((U *)p, 1, __ATOMIC_ACQ_REL); }

//: dlg_atomic_dec
DLG_INLINE R F(volatile void *p) { return __atomic_fetch_sub((U *)p, 1, __ATOMIC_ACQ_REL); }

//: dlg_atomic_add
DLG_INLINE R F(volatile void *p, T x) { return __atomic_fetch_add((U *)p, x, __ATOMIC_ACQ_REL); }

//: dlg_atomic_sub
DLG_INLINE R F(volatile void *p, T x) { return __atomic_fetch_sub((U *)p, x, __ATOMIC_ACQ_REL); }

//: dlg_atomic_and
DLG_INLINE R F(volatile void *p, T x) { return __atomic_fetch_and((U *)p, x, __ATOMIC_ACQ_REL); }

//: dlg_atomic_or
DLG_INLINE R F(volatile void *p, T x) { return __atomic_fetch_or((U *)p, x, __ATOMIC_ACQ_REL); }

//: dlg_atomic_xor
DLG_INLINE R F(volatile void *p, T x) { return __atomic_fetch_xor((U *)p, x, __ATOMIC_ACQ_REL); }

//: dlg_atomic_xchg
DLG_INLINE R F(volatile void *p, T x) {
  U old = __atomic_exchange_n((U *)p, DLG_BITS(U, x), __ATOMIC_ACQ_REL);
  return DLG_BITS(T, old);
}

//: dlg_atomic_cmpxchg
DLG_INLINE R F(volatile void *p, T old, T x) {
  __atomic_compare_exchange_n((T *)p, &old, x, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  return old;
}

//: dlg_atomic_min
DLG_INLINE R F(volatile void *p, T x) {
  T old = __atomic_load_n((T *)p, __ATOMIC_ACQUIRE);
  while (x < old && !__atomic_compare_exchange_n((T *)p, &old, x, 1, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {}
  return old;
}

//: dlg_atomic_max
DLG_INLINE R F(volatile void *p, T x) {
  T old = __atomic_load_n((T *)p, __ATOMIC_ACQUIRE);
  while (x > old && !__atomic_compare_exchange_n((T *)p, &old, x, 1, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {}
  return old;
}

//: dlg_own
// The same on shared memory, where no other thread of the host can come between.
#define DLG_OWN(name, value, ...) \
  DLG_INLINE R name(volatile void *p, ##__VA_ARGS__) { T old = *(T *)p; *(T *)p = value; return old; }

//: dlg_own_atomic_inc
//+ dlg_own
DLG_OWN(F, (U)old + 1)

//: dlg_own_atomic_dec
//+ dlg_own
DLG_OWN(F, (U)old - 1)

//: dlg_own_atomic_add
//+ dlg_own
DLG_OWN(F, (U)old + x, T x)

//: dlg_own_atomic_sub
//+ dlg_own
DLG_OWN(F, (U)old - x, T x)

//: dlg_own_atomic_and
//+ dlg_own
DLG_OWN(F, old & x, T x)

//: dlg_own_atomic_or
//+ dlg_own
DLG_OWN(F, old | x, T x)

//: dlg_own_atomic_xor
//+ dlg_own
DLG_OWN(F, old ^ x, T x)

//: dlg_own_atomic_min
//+ dlg_own
DLG_OWN(F, x < old ? x : old, T x)

//: dlg_own_atomic_max
//+ dlg_own
DLG_OWN(F, x > old ? x : old, T x)

//: dlg_own_atomic_xchg
//+ dlg_own
DLG_OWN(F, x, T x)

//: dlg_own_atomic_cmpxchg
//+ dlg_own
DLG_OWN(F, old == expected ? x : old, T expected, T x)

// ---- Threads that meet ----

//: dlg_exchange_all
// Each thread names a lane, and gets that one's offer in its place. A gather would take far longer.
DLG_INLINE void F(const dlg_thread *at, unsigned *wanted, const unsigned *offers) {
  for (const unsigned *end = wanted + at->block.threads; wanted < end; wanted += 32, offers += 32) {
#if defined __AVX512F__ && !defined __clang__
    typedef int sixteen __attribute__((vector_size(64)));
    for (int i = 0; i < 2; i++)
      ((sixteen *)wanted)[i] = __builtin_shuffle(((const sixteen *)offers)[0], ((const sixteen *)offers)[1], ((sixteen *)wanted)[i]);
#elif defined __AVX2__
    typedef int eight __attribute__((vector_size(32)));
#define DLG_FROM(part) (__builtin_ia32_permvarsi256(((const eight *)offers)[part], lanes) & ((lanes & 24) == 8 * part))
    for (int i = 0; i < 4; i++) {
      eight lanes = ((eight *)wanted)[i];
      ((eight *)wanted)[i] = DLG_FROM(0) | DLG_FROM(1) | DLG_FROM(2) | DLG_FROM(3);
    }
#else
    for (int i = 0; i < 32; i++) wanted[i] = offers[wanted[i] & 31];
#endif
  }
}

//: dlg_match_all
// Each thread names a value, and gets in its place the lanes that are on and offer it.
DLG_INLINE void F(const dlg_thread *at, unsigned *wanted, const unsigned *offers, const unsigned *off) {
  for (unsigned t = 0, value = 0, found = 0; t < at->block.threads; wanted[t++] = found) {
    if (t % 32 && wanted[t] == value) continue;
    unsigned first = t & ~31u, left = at->block.threads - first;
    value = wanted[t], found = 0;
    for (unsigned lane = 0; lane < 32; lane++)
      found |= (unsigned)((offers[first + lane] == value) & !off[first + lane] & (lane < left)) << lane;
  }
}

//: dlg_take_turns
DLG_INLINE R F(const dlg_thread *at, T waits, T answer, T held_back, T place, T mask, T offer, T wanted) {
  return at->block.calls->take_turns(at->block.worker, &(dlg_host_turns){waits, answer, held_back, place, mask, offer, wanted, at->block.threads});
}

//: dlg_waits_in_vain
DLG_INLINE R F(const dlg_thread *at, unsigned *turns, unsigned *spinners_before, unsigned spinners) {
  return at->block.calls->waits_in_vain(at->block.worker, turns, spinners_before, spinners);
}

//: dlg_report
// The record is a dlg_failure_record.
DLG_INLINE void F(const dlg_thread *at, unsigned *record, unsigned claim, const void *text) {
  if (!__sync_bool_compare_and_swap(record, 0, claim)) return;
  record[1] = at->block.group[0], record[2] = at->block.group[1], record[3] = at->block.group[2];
  record[4] = at->x, record[5] = at->y, record[6] = at->z;
  __builtin_strcpy((char *)(record + 7), text);
}

//: dlg_has_failed
DLG_INLINE R F(unsigned *record) { return __atomic_load_n(record, __ATOMIC_RELAXED) != 0; }

// ---- Checked mode ----

//: dlg_dynamic_bytes
DLG_INLINE R F(const dlg_thread *at) { return at->block.dynamic_bytes; }

//: dlg_tag
DLG_INLINE R F(const dlg_thread *at, const volatile void *address, dlg_ulong size, const void *name, unsigned how) {
  return at->block.calls->tag(at->block.checker, address, size, name, how);
}

//: dlg_untag
DLG_INLINE R F(const volatile void *pointer) { return (R)((dlg_ulong)pointer << 16 >> 16); }

//: dlg_check
static __attribute__((noinline)) R F(const dlg_thread *at, const volatile void *pointer, dlg_ulong offset, dlg_ulong size,
                                     unsigned alignment, unsigned how, const void *line, void *value) {
  return at->block.calls->check(at->block.checker, at->row + at->x, &(dlg_host_access){pointer, offset, size, alignment, how, line, value});
}

//: dlg_arrive
DLG_INLINE void F(const dlg_thread *at, const void *line, int needs_all) {
  at->block.calls->arrive(at->block.checker, at->row + at->x, line, needs_all);
}

// ---- Integers ----

//: dlg_quotient
// As on a GPU, dividing by zero gives all ones, and nothing traps.
DLG_INLINE R F(T x, T y) { return !y ? (T)-1 : DLG_IS_SIGNED(T) && y == (T)-1 ? (T)(0 - (U)x) : x / y; }

//: dlg_rest
// A GPU's rest of a division by zero is x, but all ones for 64 bits.
DLG_INLINE R F(T x, T y) { return !y ? (sizeof x == 8 ? (T)-1 : x) : DLG_IS_SIGNED(T) && y == (T)-1 ? 0 : x % y; }

//: dlg_shift_left
DLG_INLINE R F(T x, unsigned n) { return n < 8 * sizeof x ? (U)x << n : 0; }

//: dlg_shift_right
DLG_INLINE R F(T x, unsigned n) { return n < 8 * sizeof x ? x >> n : -(x < 0); }

//: dlg_min
DLG_INLINE R F(T x, T y) { return y < x ? y : x; }

//: dlg_max
DLG_INLINE R F(T x, T y) { return x < y ? y : x; }

//: dlg_abs
DLG_INLINE R F(T x) { return x < 0 ? 0 - (U)x : (U)x; }

//: dlg_hadd
DLG_INLINE R F(T x, T y) { return (x >> 1) + (y >> 1) + (x & y & 1); }

//: dlg_rhadd
DLG_INLINE R F(T x, T y) { return (x >> 1) + (y >> 1) + ((x | y) & 1); }

//: dlg_clz
DLG_INLINE R F(T x) { return x ? __builtin_clzll((U)x) - (64 - 8 * sizeof x) : 8 * sizeof x; }

//: dlg_popcount
DLG_INLINE R F(T x) { return __builtin_popcountll((U)x); }

//: dlg_rotate
DLG_INLINE R F(T x, T n) { return (U)x << (n & (8 * sizeof x - 1)) | (U)x >> (-(U)n & (8 * sizeof x - 1)); }

//: dlg_mul_hi
DLG_INLINE R F(T x, T y) {
  if (sizeof x == 8) return (unsigned __int128)x * (unsigned __int128)y >> 64;
  return (dlg_ulong)x * (dlg_ulong)y >> 8 * sizeof x % 64;
}

// ---- Conversions ----

//: dlg_bits
DLG_INLINE R F(T x) { return DLG_BITS(R, x); }

//: dlg_saturated
// A narrow integer is saturated to 32 bits, and then cut.
DLG_INLINE R F(T x) {
  typedef __typeof__(_Generic((R)0, dlg_uchar: 0u, dlg_ushort: 0u, default: +(R)0)) Wide;
  const Wide highest = DLG_IS_SIGNED(Wide) ? ~0ULL >> (65 - 8 * sizeof(Wide)) : ~0ULL, lowest = ~highest;
  T within = x > (T)lowest && x < (T)highest ? x : 0;
  return x >= (T)highest ? highest : x <= (T)lowest ? lowest : (Wide)within;
}

//: dlg_real_rte
DLG_INLINE R F(T x) { return x; }

//: dlg_directed
// The nearest is moved one step if it lies on the wrong side, which is told in integers if x is one.
#define DLG_DIRECTED(name, must_fall, must_rise) \
  DLG_INLINE R name(T x) { \
    R nearest = x; \
    __int128 excess = (T)0.5 ? (nearest > x) - (nearest < x) : (__int128)nearest - (__int128)x; \
    R towards = excess > 0 && (must_fall) ? -__builtin_inff() : excess < 0 && (must_rise) ? __builtin_inff() : nearest; \
    return sizeof(R) == 4 ? __builtin_nextafterf(nearest, towards) : __builtin_nextafter(nearest, towards); \
  }

//: dlg_real_rtz
//+ dlg_directed
DLG_DIRECTED(F, x > 0, x < 0)

//: dlg_real_rtp
//+ dlg_directed
DLG_DIRECTED(F, 0, 1)

//: dlg_real_rtn
//+ dlg_directed
DLG_DIRECTED(F, 1, 0)

//: dlg_from_half
DLG_INLINE R F(T bits) {
  unsigned wide = (bits & 0x7fffu) << 13, special = wide | 0x7f800000u;
  float size = wide >= 0x7c00u << 13 ? DLG_BITS(float, special) : DLG_BITS(float, wide) * 0x1p112f;
  return bits & 0x8000 ? -size : size;
}

//: dlg_to_half
// `up` is 1 to round the magnitude up, -1 to round it down, and 0 for the nearest.
DLG_INLINE dlg_ushort dlg_to_half(double x, int up) {
  dlg_ulong bits = DLG_BITS(dlg_ulong, x);
  unsigned sign = bits >> 48 & 0x8000;
  int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
  if (exponent == 1024) return x != x ? 0x7fff : sign | 0x7c00;
  if (exponent > 15) return sign | (up < 0 ? 0x7bff : 0x7c00);
  if (exponent < -14) exponent = -14;
  dlg_ulong scale = (dlg_ulong)(1023 + 10 - exponent) << 52;
  double steps = __builtin_fabs(x) * DLG_BITS(double, scale);
  steps = up > 0 ? __builtin_ceil(steps) : up < 0 ? __builtin_floor(steps) : __builtin_rint(steps);
  return sign | (((exponent + 14) << 10) + (unsigned)steps);
}

//: dlg_half_rte
//+ dlg_to_half
DLG_INLINE R F(T x) { return dlg_to_half(x, 0); }

//: dlg_half_rtz
//+ dlg_to_half
DLG_INLINE R F(T x) { return dlg_to_half(x, -1); }

//: dlg_half_rtp
//+ dlg_to_half
DLG_INLINE R F(T x) { return dlg_to_half(x, x < 0 ? -1 : 1); }

//: dlg_half_rtn
//+ dlg_to_half
DLG_INLINE R F(T x) { return dlg_to_half(x, x < 0 ? 1 : -1); }

// ---- Mathematics ----

//: dlg_mad
#if defined __FMA__ || defined __aarch64__
DLG_INLINE R F(T x, T y, T z) { return M(fma)(x, y, z); }
#else
DLG_INLINE R F(T x, T y, T z) { return x * y + z; }
#endif

//: dlg_fmin
// GCC would call the C library for it on x86.
#if defined __clang__ || defined __aarch64__
DLG_INLINE R F(T x, T y) { return M(fmin)(x, y); }
#else
DLG_INLINE R F(T x, T y) { T least = y < x ? y : x; return __builtin_expect(x != x, 0) ? y : least; }
#endif

//: dlg_fmax
#if defined __clang__ || defined __aarch64__
DLG_INLINE R F(T x, T y) { return M(fmax)(x, y); }
#else
DLG_INLINE R F(T x, T y) { T most = y > x ? y : x; return __builtin_expect(x != x, 0) ? y : most; }
#endif

//: dlg_isnan
DLG_INLINE R F(T x) { return x != x; }

//: dlg_isinf
DLG_INLINE R F(T x) { return M(fabs)(x) == __builtin_inff(); }

//: dlg_isfinite
DLG_INLINE R F(T x) { return M(fabs)(x) < __builtin_inff(); }

//: dlg_signbit
DLG_INLINE R F(T x) { return DLG_BITS(U, x) >> (8 * sizeof x - 1); }

//: dlg_ilogb
DLG_INLINE R F(T x) { return x != x ? 0x7fffffff : x == 0 ? -0x7fffffff - 1 : M(ilogb)(x); }

//: dlg_rsqrt
DLG_INLINE R F(T x) { return 1 / M(sqrt)(x); }

//: dlg_recip
DLG_INLINE R F(T x) { return 1 / x; }

//: dlg_divide
DLG_INLINE R F(T x, T y) { return x / y; }

//: dlg_fast_divide
// CUDA takes the reciprocal of a very large divisor for zero.
DLG_INLINE R F(T x, T y) { return M(fabs)(y) > 0x1p126f ? x * M(copysign)(0, y) : x / y; }

//: dlg_pown
DLG_INLINE R F(T x, int n) { return __builtin_pow(x, n); }

//: dlg_powr
DLG_INLINE R F(T x, T y) { return x < 0 ? __builtin_nanf("") : M(pow)(x, y); }

//: dlg_exp10
DLG_INLINE R F(T x) { return __builtin_pow(10, x); }

//: dlg_lgamma
// The C library's own sets a global.
#ifdef _WIN32
DLG_INLINE R F(T x) { return __builtin_lgamma(x); }
#else
double lgamma_r(double, int *);
DLG_INLINE R F(T x) { return lgamma_r(x, &(int){0}); }
#endif

//: dlg_turn
// The sine of x half turns, for x from -1 to 1.
DLG_INLINE double dlg_sine_of_turn(double x) {
  double size = __builtin_fabs(x), near = size > 0.5 ? 1 - size : size;
  const double pi = 3.14159265358979323846;
  return __builtin_copysign(near > 0.25 ? __builtin_cos(pi * (0.5 - near)) : __builtin_sin(pi * near), x);
}

//: dlg_sinpi
//+ dlg_turn
DLG_INLINE R F(T x) {
  double sine = dlg_sine_of_turn(__builtin_remainder(x, 2));
  return sine == 0 ? __builtin_copysign(0, x) : sine;
}

//: dlg_cospi
//+ dlg_turn
DLG_INLINE R F(T x) {
  double size = __builtin_fabs(__builtin_remainder(x, 2));
  return size < 0.25 ? __builtin_cos(3.14159265358979323846 * size) : dlg_sine_of_turn(0.5 - size);
}

//: dlg_exponential
// e to the r, times 2 to the n, where `n_bits` is n + 0x1.8p23 and r is within half of ln 2 of zero.
// The power of 2 comes in two factors, so that it may overflow or be denormal.
#if defined __FMA__ || defined __aarch64__
#define DLG_MAD __builtin_fmaf
#else
#define DLG_MAD(x, y, z) ((x) * (y) + (z))
#endif
DLG_INLINE float dlg_scaled_exponential(float r, float n_bits) {
  float tail = DLG_MAD(DLG_MAD(DLG_MAD(DLG_MAD(DLG_MAD(r, 1.0f / 5040, 1.0f / 720), r, 1.0f / 120), r, 1.0f / 24), r, 1.0f / 6), r, 0.5f);
  int n = (int)(DLG_BITS(unsigned, n_bits) << 9) >> 9 ^ -0x400000;
  unsigned first = (unsigned)((n >> 1) + 127) << 23, second = (unsigned)(n - (n >> 1) + 127) << 23;
  return (1 + DLG_MAD(r * r, tail, r)) * DLG_BITS(float, first) * DLG_BITS(float, second);
}
DLG_INLINE float dlg_exponential(float x) {
  x = x > 89 ? 89 : x;
  x = x < -105 ? -105 : x;
  float n_bits = DLG_MAD(x, 1.44269504f, 0x1.8p23f), n = n_bits - 0x1.8p23f;
  return dlg_scaled_exponential(DLG_MAD(n, -1.42860677e-6f, DLG_MAD(n, -0.693145751953125f, x)), n_bits);
}

//: dlg_exp_of_float
//+ dlg_exponential
DLG_INLINE R F(T x) { return dlg_exponential(x); }

//: dlg_exp2_of_float
//+ dlg_exponential
DLG_INLINE R F(T x) {
  x = x > 129 ? 129 : x;
  x = x < -152 ? -152 : x;
  float n_bits = x + 0x1.8p23f;
  return dlg_scaled_exponential((x - (n_bits - 0x1.8p23f)) * 0.693147181f, n_bits);
}

//: dlg_tanh_of_float
//+ dlg_exponential
// Near zero it is its own series, where the formula would cancel.
DLG_INLINE R F(T x) {
  float size = __builtin_fabsf(x), s = x * x;
  float tail = DLG_MAD(DLG_MAD(DLG_MAD(DLG_MAD(s, 9.691537957e-5f, -2.391291142e-4f), s, 5.900274409e-4f), s, -1.455834387e-3f), s, 3.592128037e-3f);
  tail = DLG_MAD(DLG_MAD(DLG_MAD(DLG_MAD(DLG_MAD(tail, s, -1382.0f / 155925), s, 62.0f / 2835), s, -17.0f / 315), s, 2.0f / 15), s, -1.0f / 3);
  float near = DLG_MAD(size * s, tail, size), far = 1 - 2 / (dlg_exponential(2 * size) + 1);
  return __builtin_copysignf(size < 0.7f ? near : far, x);
}

//: dlg_log_of_float
//+ dlg_exponential
// With x as 2 to the n times 1 + f, this is the series of 2 atanh(f / (2 + f)).
DLG_INLINE R F(T x) {
  float normal = x < 0x1p-126f ? x * 0x1p23f : x;
  unsigned bits = DLG_BITS(unsigned, normal), moved = bits - 0x3f3504f3u, fraction = bits - (moved & 0xff800000u);
  float n = (float)((int)moved >> 23) - (x < 0x1p-126f ? 23.0f : 0.0f), f = DLG_BITS(float, fraction) - 1;
  float s = f / (2 + f), z = s * s, half_square = 0.5f * f * f;
  float tail = z * DLG_MAD(DLG_MAD(DLG_MAD(DLG_MAD(z, 2.0f / 11, 2.0f / 9), z, 2.0f / 7), z, 2.0f / 5), z, 2.0f / 3);
  float result = DLG_MAD(n, 0.693145751953125f, f - (half_square - DLG_MAD(s, half_square + tail, n * 1.42860677e-6f)));
  result = x < __builtin_inff() ? result : x;
  return x > 0 ? result : x == 0 ? -__builtin_inff() : __builtin_nanf("");
}
