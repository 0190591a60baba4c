/* CUDA's vectors, in their layouts on the device. */
#ifndef DLGPU_CC_VECTOR_TYPES_H
#define DLGPU_CC_VECTOR_TYPES_H

/* clang-format off */
#define DLGPU_CC_VECTORS(V, T)                                                                   \
  typedef struct V##1 { T x; } V##1;                                                             \
  typedef struct __attribute__((aligned(2 * sizeof(T)))) V##2 { T x, y; } V##2;                  \
  typedef struct V##3 { T x, y, z; } V##3;                                                       \
  typedef struct __attribute__((aligned(sizeof(T) < 4 ? 4 * sizeof(T) : 16))) V##4 {             \
    T x, y, z, w;                                                                                \
  } V##4;                                                                                        \
  static inline V##1 make_##V##1(T x) { V##1 made = {x}; return made; }                          \
  static inline V##2 make_##V##2(T x, T y) { V##2 made = {x, y}; return made; }                  \
  static inline V##3 make_##V##3(T x, T y, T z) { V##3 made = {x, y, z}; return made; }          \
  static inline V##4 make_##V##4(T x, T y, T z, T w) { V##4 made = {x, y, z, w}; return made; }
/* clang-format on */

DLGPU_CC_VECTORS(char, signed char)
DLGPU_CC_VECTORS(uchar, unsigned char)
DLGPU_CC_VECTORS(short, short)
DLGPU_CC_VECTORS(ushort, unsigned short)
DLGPU_CC_VECTORS(int, int)
DLGPU_CC_VECTORS(uint, unsigned)
DLGPU_CC_VECTORS(long, long)
DLGPU_CC_VECTORS(ulong, unsigned long)
DLGPU_CC_VECTORS(longlong, long long)
DLGPU_CC_VECTORS(ulonglong, unsigned long long)
DLGPU_CC_VECTORS(float, float)
DLGPU_CC_VECTORS(double, double)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}
  constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  constexpr operator uint3() const {
    return {x, y, z};
  }
#endif
} dim3;

#endif
