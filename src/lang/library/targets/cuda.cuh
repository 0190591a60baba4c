// These warnings are about what C allows: unused names and values, constants that wrap, and tests
// whose answer is known.
#pragma nv_diag_suppress 546, 549, 177, 550, 174, 68, 69, 61, 186, 111, 128, 175, 514, 940

//: What follows is copied out one section at a time, where a program needs it. See sections.h.

//: dlg_types
typedef unsigned long long dlg_ulong;
template <bool, class A, class B> struct dlg_when { typedef A type; };
template <class A, class B> struct dlg_when<false, A, B> { typedef B type; };
template <class T> using dlg_unsigned = typename dlg_when<sizeof(T) == 1, unsigned char,
    typename dlg_when<sizeof(T) == 2, unsigned short,
    typename dlg_when<sizeof(T) == 4, unsigned, dlg_ulong>::type>::type>::type;
// This keeps a parameter out of template argument deduction.
template <class T> using dlg_same = typename dlg_when<true, T, T>::type;
template <class T> constexpr bool dlg_is_signed = T(-1) < T(0);

//: dlg_infinity dlg_not_a_number
#ifdef __CUDACC_RTC__
// Through variables, because in an expression NVRTC leaves these divisions to the device.
constexpr float dlg_infinite = 1.0f / 0.0f, dlg_undefined = -(0.0f / 0.0f);
#else
constexpr float dlg_infinite = __builtin_inff(), dlg_undefined = __builtin_nanf("");
#endif
constexpr float dlg_infinity() { return dlg_infinite; }
constexpr float dlg_not_a_number() { return dlg_undefined; }

//: dlg_as
template <class To, class From> inline To dlg_as(From from) {
  union { From from; To to; } both = {from};
  return both.to;
}

//: dlg_opaque
// See passes/narrowing.c.
template <class T> inline T dlg_opaque(T x) {
  if constexpr (sizeof(T) == 8) asm("" : "+l"(x));
  else asm("" : "+r"(x));
  return x;
}

//: dlg_read_volatile dlg_write_volatile
//+ dlg_types
// A struct is copied in the widest pieces that it is aligned for.
template <class T> inline void dlg_copy_volatile(volatile T &to, const volatile T &from) {
  typedef dlg_unsigned<char[alignof(T) < 8 ? alignof(T) : 8]> piece;
  asm volatile("" ::: "memory");
  for (unsigned i = 0; i < sizeof(T) / sizeof(piece); i++)
    ((volatile piece *)&to)[i] = ((const volatile piece *)&from)[i];
  asm volatile("" ::: "memory");
}
template <class T> inline T dlg_read_volatile(const volatile T &from) {
  T copy{};
  dlg_copy_volatile(copy, from);
  return copy;
}
template <class T> inline T dlg_write_volatile(volatile T &to, dlg_same<T> from) {
  dlg_copy_volatile(to, from);
  return from;
}

//: dlg_local_block
// The __local parameters of a kernel share CUDA's one dynamic block.
extern __shared__ __align__(128) unsigned char dlg_local_block[];

//: dlg_clz
//+ dlg_types
template <class T> inline T dlg_clz(T x) {
  return sizeof(T) == 8 ? ::__clzll(x) : ::__clz(dlg_unsigned<T>(x)) - (32 - 8 * int(sizeof(T)));
}

//: dlg_popcount
//+ dlg_types
template <class T> inline T dlg_popcount(T x) {
  return sizeof(T) == 8 ? ::__popcll(x) : ::__popc(dlg_unsigned<T>(x));
}

//: dlg_rotate
//+ dlg_types
template <class T> inline T dlg_rotate(T value, T count) {
  dlg_unsigned<T> x = value;
  unsigned n = count, last = 8 * sizeof(T) - 1;
  if constexpr (sizeof(T) == 4) return ::__funnelshift_l(x, x, n);
  else return x << (n & last) | x >> (-n & last);
}

//: dlg_mul_hi
//+ dlg_types
template <class T> inline T dlg_mul_hi(T x, T y) {
  if constexpr (sizeof(T) == 8) return dlg_is_signed<T> ? ::__mul64hi(x, y) : ::__umul64hi(x, y);
  else if constexpr (sizeof(T) == 4) return dlg_is_signed<T> ? ::__mulhi(x, y) : ::__umulhi(x, y);
  else return unsigned(x) * unsigned(y) >> 8 * sizeof(T);
}

//: dlg_ilogb
template <class T> inline int dlg_ilogb(T x) { return x != x ? 0x7fffffff : ::ilogb(x); }

//: dlg_rough_root
inline float dlg_rough_root(float x) {
  asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

//: dlg_rounding
enum dlg_rounding { dlg_rte, dlg_rtz, dlg_rtp, dlg_rtn };

//: dlg_to_real
//+ dlg_types dlg_rounding
#define DLG_ROUNDED(conversion, x) \
  (R == dlg_rtz ? ::conversion##_rz(x) : R == dlg_rtp ? ::conversion##_ru(x) : ::conversion##_rd(x))
template <class To, dlg_rounding R, class From> inline To dlg_to_real(From x) {
  if constexpr (From(0.5) != From(0)) return DLG_ROUNDED(__double2float, x);
  // Not through 64 bits: NVRTC 11.8 narrows that conversion again, and loses its rounding.
  else if constexpr (sizeof(From) == 4) return dlg_is_signed<From> ? DLG_ROUNDED(__int2float, x) : DLG_ROUNDED(__uint2float, x);
  else if constexpr (sizeof(To) == 4) return dlg_is_signed<From> ? DLG_ROUNDED(__ll2float, x) : DLG_ROUNDED(__ull2float, x);
  else return dlg_is_signed<From> ? DLG_ROUNDED(__ll2double, x) : DLG_ROUNDED(__ull2double, x);
}

//: dlg_from_half
inline float dlg_from_half(unsigned short bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}

//: dlg_to_half
//+ dlg_rounding
#define DLG_TO_HALF(mode) \
  if constexpr (sizeof(T) == 4) asm("cvt." mode ".f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); \
  else asm("cvt." mode ".f16.f64 %0, %1;" : "=h"(bits) : "d"(x));
template <dlg_rounding R, class T> inline unsigned short dlg_to_half(T x) {
  unsigned short bits;
  if constexpr (R == dlg_rtz) { DLG_TO_HALF("rz") }
  else if constexpr (R == dlg_rtp) { DLG_TO_HALF("rp") }
  else if constexpr (R == dlg_rtn) { DLG_TO_HALF("rm") }
  else { DLG_TO_HALF("rn") }
  return bits;
}

//: dlg_along
template <class D> inline unsigned dlg_along(D sizes, unsigned axis, unsigned beyond) {
  return axis == 0 ? sizes.x : axis == 1 ? sizes.y : axis == 2 ? sizes.z : beyond;
}

//: dlg_range dlg_get_work_dim
//+ dlg_types dlg_along
// An index space that is described by an argument, with all its groups in a row along x.
struct dlg_range {
  struct { dlg_ulong x, y, z; } offsets;
  struct { unsigned x, y, z; } counts;
  unsigned rank;
  dlg_ulong offset(unsigned axis) const {
    return axis == 0 ? offsets.x : axis == 1 ? offsets.y : axis == 2 ? offsets.z : 0;
  }
  unsigned groups(unsigned axis) const { return dlg_along(counts, axis, 1); }
  unsigned group(unsigned axis) const {
    unsigned row = ::blockIdx.x / counts.x;
    return axis == 0 ? ::blockIdx.x % counts.x : axis == 1 ? row % counts.y : axis == 2 ? row / counts.y : 0;
  }
};
inline unsigned dlg_get_work_dim(const dlg_range &space) { return space.rank; }

//: dlg_get_local_id dlg_get_local_size dlg_get_group_id dlg_get_num_groups dlg_get_global_offset dlg_get_global_size dlg_get_global_id
//+ dlg_types dlg_along
// And one that is CUDA's own grid.
struct dlg_grid {
  dlg_ulong offset(unsigned) const { return 0; }
  unsigned groups(unsigned axis) const { return dlg_along(::gridDim, axis, 1); }
  unsigned group(unsigned axis) const { return dlg_along(::blockIdx, axis, 0); }
};
#define DLG_POSITION(name, ...) \
  template <class Space> __forceinline__ dlg_ulong dlg_##name(unsigned axis, const Space &space) { return __VA_ARGS__; }
DLG_POSITION(get_local_id, dlg_along(::threadIdx, axis, 0))
DLG_POSITION(get_local_size, dlg_along(::blockDim, axis, 1))
DLG_POSITION(get_group_id, space.group(axis))
DLG_POSITION(get_num_groups, space.groups(axis))
DLG_POSITION(get_global_offset, space.offset(axis))
DLG_POSITION(get_global_size, space.groups(axis) * dlg_get_local_size(axis, space))
DLG_POSITION(get_global_id, space.group(axis) * dlg_get_local_size(axis, space) +
                                dlg_get_local_id(axis, space) + space.offset(axis))

//: dlg_atomic_add dlg_atomic_sub dlg_atomic_inc dlg_atomic_dec dlg_atomic_and dlg_atomic_or dlg_atomic_xor dlg_atomic_min dlg_atomic_max dlg_atomic_xchg dlg_atomic_cmpxchg
//+ dlg_types dlg_as
// CUDA lacks most of them for a signed long, where the unsigned one does the same.
#define DLG_ATOMIC(name, function, Operand, operand, ...) \
  template <class T> inline T dlg_atomic_##name(volatile T *p, ##__VA_ARGS__) { \
    return ::function((Operand *)p, Operand(operand)); \
  }
DLG_ATOMIC(add, atomicAdd, dlg_unsigned<T>, x, dlg_same<T> x)
DLG_ATOMIC(sub, atomicAdd, dlg_unsigned<T>, -dlg_unsigned<T>(x), dlg_same<T> x)
DLG_ATOMIC(inc, atomicAdd, dlg_unsigned<T>, 1)
DLG_ATOMIC(dec, atomicAdd, dlg_unsigned<T>, -1)
DLG_ATOMIC(and, atomicAnd, dlg_unsigned<T>, x, dlg_same<T> x)
DLG_ATOMIC(or, atomicOr, dlg_unsigned<T>, x, dlg_same<T> x)
DLG_ATOMIC(xor, atomicXor, dlg_unsigned<T>, x, dlg_same<T> x)
DLG_ATOMIC(min, atomicMin, T, x, dlg_same<T> x)
DLG_ATOMIC(max, atomicMax, T, x, dlg_same<T> x)
inline float dlg_atomic_add(volatile float *p, float x) { return ::atomicAdd((float *)p, x); }
template <class T> inline T dlg_atomic_xchg(volatile T *p, dlg_same<T> x) {
  return dlg_as<T>(::atomicExch((dlg_unsigned<T> *)p, dlg_as<dlg_unsigned<T>>(x)));
}
template <class T> inline T dlg_atomic_cmpxchg(volatile T *p, dlg_same<T> expected, dlg_same<T> x) {
  typedef dlg_unsigned<T> U;
  return ::atomicCAS((U *)p, U(expected), U(x));
}

//: dlg_block_sum dlg_block_min dlg_block_max
//+ dlg_types
// These stand behind <dlgpu_device.h>. A warp's first `count` values are folded into its first thread.
template <class T, class F> inline T dlg_fold_warp(T x, unsigned place, unsigned count, F fold) {
  unsigned members = count < 32 ? (1U << count) - 1 : ~0U;
  for (unsigned step = 16; step; step /= 2) {
    T other = ::__shfl_down_sync(members, x, step);
    if (place % 32 + step < count) x = fold(x, other);
  }
  return x;
}
template <class T, class F> inline T dlg_fold_block(T x, volatile T *shared, F fold) {
  T *scratch = (T *)shared;
  unsigned place = (::threadIdx.z * ::blockDim.y + ::threadIdx.y) * ::blockDim.x + ::threadIdx.x;
  unsigned size = ::blockDim.x * ::blockDim.y * ::blockDim.z, warps = (size + 31) / 32;
  x = dlg_fold_warp(x, place, size - place / 32 * 32, fold);
  if (place % 32 == 0) scratch[place / 32] = x;
  ::__syncthreads();
  if (place < warps) x = dlg_fold_warp(scratch[place], place, warps, fold);
  if (place == 0) scratch[32] = x;
  ::__syncthreads();
  return scratch[32];
}
#define DLG_FOLD(name, ...) \
  template <class T> inline T dlg_block_##name(dlg_same<T> x, volatile T *scratch) { \
    return dlg_fold_block(x, scratch, [](T a, T b) { return __VA_ARGS__; }); \
  }
DLG_FOLD(sum, a + b)
DLG_FOLD(min, ::min(a, b))
DLG_FOLD(max, ::max(a, b))
