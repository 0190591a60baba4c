/* The functions that CUDA adds to the host's <math.h>. */
#ifndef DLGPU_CC_HOST_MATH_H
#define DLGPU_CC_HOST_MATH_H

#include <math.h>

/* clang-format off */
#define DLGPU_CC_EXTREMES(T, A, B)                                   \
  inline T min(A a, B b) { return (T)b < (T)a ? (T)b : (T)a; }       \
  inline T max(A a, B b) { return (T)b > (T)a ? (T)b : (T)a; }
#define DLGPU_CC_OF_INTEGERS(T)                                      \
  DLGPU_CC_EXTREMES(T, T, T)                                         \
  DLGPU_CC_EXTREMES(unsigned T, unsigned T, unsigned T)              \
  DLGPU_CC_EXTREMES(unsigned T, T, unsigned T)                       \
  DLGPU_CC_EXTREMES(unsigned T, unsigned T, T)
#define DLGPU_CC_OF_REALS(T, A, B)                                   \
  inline T min(A a, B b) { return ::fmin((T)a, (T)b); }              \
  inline T max(A a, B b) { return ::fmax((T)a, (T)b); }

/* A template gives way to the function that a newer C library has. */
#define DLGPU_CC_MATH(name, value)                                   \
  template <class = void> double name(double x) { return value; }    \
  template <class = void> float name##f(float x) { return (float)name((double)x); }

inline unsigned umin(unsigned a, unsigned b) { return b < a ? b : a; }
inline unsigned umax(unsigned a, unsigned b) { return b > a ? b : a; }
/* clang-format on */

DLGPU_CC_OF_INTEGERS(int)
DLGPU_CC_OF_INTEGERS(long)
DLGPU_CC_OF_INTEGERS(long long)
DLGPU_CC_OF_REALS(float, float, float)
DLGPU_CC_OF_REALS(double, double, double)
DLGPU_CC_OF_REALS(double, float, double)
DLGPU_CC_OF_REALS(double, double, float)

DLGPU_CC_MATH(rsqrt, 1 / ::sqrt(x))
DLGPU_CC_MATH(rcbrt, 1 / ::cbrt(x))
DLGPU_CC_MATH(normcdf, ::erfc(-x / ::sqrt(2.0)) / 2)
/* The argument is brought near 0 first, which is exact. */
DLGPU_CC_MATH(sinpi, ::sin((x - ::rint(x)) * M_PI) * (::fmod(::rint(x), 2) != 0 ? -1 : 1))
DLGPU_CC_MATH(cospi, sinpi(0.5 - ::fabs(::remainder(x, 2))))

#endif
