// What CUDA C++ has without any header, and what the usual headers add. This is read after
// predefined.cuh and the standard headers' declarations, and before the user's text, by the same
// parser. `asm("name")` says that a function is that row of ir/built_in_list.h. Every function here
// is a device function.

// These need no header here, although nvcc wants <stdint.h> for them.
const int INT8_MAX = 127, INT8_MIN = -128, UINT8_MAX = 255, INT16_MAX = 32767, INT16_MIN = -32768,
          UINT16_MAX = 65535, INT32_MAX = INT_MAX, INT32_MIN = INT_MIN;
const unsigned UINT32_MAX = UINT_MAX;
const long INT64_MAX = LONG_MAX, INT64_MIN = LONG_MIN;
const unsigned long UINT64_MAX = ULONG_MAX, SIZE_MAX = ULONG_MAX;
#define INT64_C(x) x##L
#define UINT64_C(x) x##UL
#define UINT32_C(x) x##U
typedef long clock_t;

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
void __threadfence() asm("fence");
void __threadfence_block() asm("fence_block");
void __threadfence_system() asm("fence");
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

template <class T> T *__builtin_addressof(T &x) { return &x; }
template <class To, class From> To __dlgpu_bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From), "a bit cast needs types of one size");
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <auto F> struct __function {
  template <class... A> auto operator()(A &&...args) const -> decltype(F(static_cast<A &&>(args)...)) {
    return F(static_cast<A &&>(args)...);
  }
};
template <auto F> __function<F> __function_object() { return {}; }

namespace std {}
namespace cuda { namespace std = ::std; }

