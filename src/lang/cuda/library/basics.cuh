// What CUDA C++ has without any header, and what the usual headers add. This is read before the
// user's text, by the same front end. `asm("name")` says that a function is OpenCL's, or one of
// support.cl's. Every function here is a device function.
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDA_ARCH__ 600
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDA_ARCH_LIST__ 600
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000
#define __LP64__ 1
#define __linux__ 1
// Programs that build without CUDA too define these away unless they are macros.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __forceinline__ __forceinline__
#define __align__ __align__
#define __launch_bounds__ __launch_bounds__
#define __has_builtin(x) 0
#define __has_attribute(x) 0
#define __has_cpp_attribute(x) 0
#define __has_feature(x) 0
#define __has_include __has_include
#define __builtin_expect(x, usual) (x)
#define __builtin_unreachable() ((void)0)
#define __builtin_assume(x) ((void)0)
#define __builtin_assume_aligned(p, ...) ((void *)(p))
#define and &&
#define or ||
#define not !
#define xor ^
#define compl ~
#define bitand &
#define bitor |
#define not_eq !=
#define NULL 0L
#define offsetof(T, member) ((size_t)&((T *)0)->member)

#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define INT64_C(x) x##L
#define UINT64_C(x) x##UL
#define UINT32_C(x) x##U
const int INT8_MAX = 127, INT8_MIN = -128, UINT8_MAX = 255, INT16_MAX = 32767, INT16_MIN = -32768,
          UINT16_MAX = 65535, INT32_MAX = INT_MAX, INT32_MIN = INT_MIN, RAND_MAX = INT_MAX;
const unsigned UINT32_MAX = UINT_MAX;
const long INT64_MAX = LONG_MAX, INT64_MIN = LONG_MIN;
const unsigned long UINT64_MAX = ULONG_MAX, SIZE_MAX = ULONG_MAX;

typedef signed char int8_t;
typedef unsigned char uint8_t, u_int8_t, u_char;
typedef short int16_t;
typedef unsigned short uint16_t, u_int16_t, ushort;
typedef int int32_t, int_least32_t;
typedef unsigned uint32_t, uint_least32_t, u_int32_t, uint, u_int;
typedef long int64_t, int_least64_t, ptrdiff_t, intptr_t, ssize_t, clock_t;
typedef unsigned long uint64_t, uint_least64_t, u_int64_t, size_t, uintptr_t, ulong;
typedef decltype(nullptr) nullptr_t;

#define __VECTORS(V, T)                                      \
  struct V##1 { T x; };                                      \
  struct alignas(2 * sizeof(T)) V##2 { T x, y; };            \
  struct V##3 { T x, y, z; };                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) V##4 { T x, y, z, w; }; \
  V##1 make_##V##1(T x) { V##1 v = {x}; return v; }                      \
  V##2 make_##V##2(T x, T y) { V##2 v = {x, y}; return v; }              \
  V##3 make_##V##3(T x, T y, T z) { V##3 v = {x, y, z}; return v; }      \
  V##4 make_##V##4(T x, T y, T z, T w) { V##4 v = {x, y, z, w}; return v; }
__VECTORS(char, signed char) __VECTORS(uchar, unsigned char)
__VECTORS(short, short) __VECTORS(ushort, unsigned short)
__VECTORS(int, int) __VECTORS(uint, unsigned)
__VECTORS(long, long) __VECTORS(ulong, unsigned long)
__VECTORS(longlong, long long) __VECTORS(ulonglong, unsigned long long)
__VECTORS(float, float) __VECTORS(double, double)
#undef __VECTORS

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  operator uint3() const { return {x, y, z}; }
};

#define __INDEX(name, query)                  \
  size_t __##query(int) asm(#query); \
  const uint3 name = {(unsigned)__##query(0), (unsigned)__##query(1), (unsigned)__##query(2)};
__INDEX(threadIdx, get_local_id) __INDEX(blockIdx, get_group_id)
__INDEX(blockDim, get_local_size) __INDEX(gridDim, get_num_groups)
#undef __INDEX
const int warpSize = 32;

int printf(const char *, ...) asm("printf");
void __threadfence() asm("dlg_fence");
void __threadfence_block() asm("dlg_fence");
void __threadfence_system() asm("dlg_fence");
void __nanosleep(unsigned) {}
template <class T> T __ldg(const T *p) { return *p; }
template <class T> T __ldca(const T *p) { return *p; }
template <class T> T __ldcs(const T *p) { return *p; }
template <class T> T __ldcg(const T *p) { return *(const volatile T *)p; }
template <class T> T __ldlu(const T *p) { return *p; }
template <class T> T __ldcv(const T *p) { return __ldcg(p); }
#define __STORE(name) template <class T, class X> void name(T *p, X x) { *p = x; }
__STORE(__stwb) __STORE(__stcg) __STORE(__stcs) __STORE(__stwt)
#undef __STORE

void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}
void *memset(void *to, int byte, size_t size) {
  for (size_t i = 0; i < size; i++) ((char *)to)[i] = byte;
  return to;
}

namespace std {
template <class T> constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T> void swap(T &a, T &b) { T first = a; a = b; b = first; }
template <class T, T V> struct integral_constant { static constexpr T value = V; };
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;
template <class A, class B> struct is_same : false_type {};
template <class A> struct is_same<A, A> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <bool B, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;
template <bool B, class T, class F> struct conditional { typedef F type; };
template <class T, class F> struct conditional<true, T, F> { typedef T type; };
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;
}
namespace cuda { namespace std = ::std; }

