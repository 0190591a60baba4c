/* Complex numbers, for the host's code. */
#ifndef DLGPU_CC_COMPLEX_H
#define DLGPU_CC_COMPLEX_H

#include <math.h>
#include <vector_types.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

/* clang-format off */
#define DLGPU_CC_COMPLEX(C, T, f)                                                                \
  static inline C make_##C(T real, T imaginary) { return make_##T##2(real, imaginary); }         \
  static inline T cuCreal##f(C a) { return a.x; }                                                \
  static inline T cuCimag##f(C a) { return a.y; }                                                \
  static inline T cuCabs##f(C a) { return hypot##f(a.x, a.y); }                                  \
  static inline C cuConj##f(C a) { return make_##C(a.x, -a.y); }                                 \
  static inline C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }                 \
  static inline C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }                 \
  static inline C cuCmul##f(C a, C b) {                                                          \
    return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                               \
  }                                                                                              \
  static inline C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }             \
  static inline C cuCdiv##f(C a, C b) {                                                          \
    T size = cuCabs##f(b);                                                                       \
    return cuCmul##f(make_##C(a.x / size, a.y / size), make_##C(b.x / size, -b.y / size));       \
  }
/* clang-format on */

DLGPU_CC_COMPLEX(cuFloatComplex, float, f)
DLGPU_CC_COMPLEX(cuDoubleComplex, double, )

static inline cuComplex make_cuComplex(float real, float imaginary) {
  return make_float2(real, imaginary);
}
static inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) {
  return make_double2(a.x, a.y);
}
static inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_float2((float)a.x, (float)a.y);
}

#endif
