/* The functions that CUDA adds to the host's <math.h>. Each is a template, so that it gives way to
 * one of the C library's or the program's own. */
#ifndef DLGPU_CC_HOST_MATH_H
#define DLGPU_CC_HOST_MATH_H

#include <math.h>
#include <string.h>

#define DLGPU_CC_FUNCTION(T, name, params, value) \
  template <class = void> inline T name params {  \
    return value;                                 \
  }

#define DLGPU_CC_EXTREMES(T, A, B)                                 \
  DLGPU_CC_FUNCTION(T, min, (A a, B b), T(b) < T(a) ? T(b) : T(a)) \
  DLGPU_CC_FUNCTION(T, max, (A a, B b), T(b) > T(a) ? T(b) : T(a))
#define DLGPU_CC_OF_INTEGERS(T)                         \
  DLGPU_CC_EXTREMES(T, T, T)                            \
  DLGPU_CC_EXTREMES(unsigned T, unsigned T, unsigned T) \
  DLGPU_CC_EXTREMES(unsigned T, T, unsigned T)          \
  DLGPU_CC_EXTREMES(unsigned T, unsigned T, T)
#define DLGPU_CC_OF_REALS(T, A, B)                          \
  DLGPU_CC_FUNCTION(T, min, (A a, B b), ::fmin(T(a), T(b))) \
  DLGPU_CC_FUNCTION(T, max, (A a, B b), ::fmax(T(a), T(b)))

DLGPU_CC_OF_INTEGERS(int)
DLGPU_CC_OF_INTEGERS(long)
DLGPU_CC_OF_INTEGERS(long long)
DLGPU_CC_OF_REALS(float, float, float)
DLGPU_CC_OF_REALS(double, double, double)
DLGPU_CC_OF_REALS(double, float, double)
DLGPU_CC_OF_REALS(double, double, float)
DLGPU_CC_FUNCTION(unsigned, umin, (unsigned a, unsigned b), min(a, b))
DLGPU_CC_FUNCTION(unsigned, umax, (unsigned a, unsigned b), max(a, b))
DLGPU_CC_FUNCTION(long long, llmin, (long long a, long long b), min(a, b))
DLGPU_CC_FUNCTION(long long, llmax, (long long a, long long b), max(a, b))

#define DLGPU_CC_MATH(name, value)                   \
  DLGPU_CC_FUNCTION(double, name, (double x), value) \
  DLGPU_CC_FUNCTION(float, name##f, (float x), float(name(double(x))))

DLGPU_CC_MATH(rsqrt, 1 / ::sqrt(x))
DLGPU_CC_MATH(rcbrt, 1 / ::cbrt(x))
DLGPU_CC_MATH(normcdf, ::erfc(-x / ::sqrt(2.0)) / 2)
/* The argument is brought near 0 first, which is exact. */
DLGPU_CC_MATH(sinpi, ::sin(M_PI *(x - ::rint(x))) * (::fmod(::rint(x), 2) != 0 ? -1 : 1))
DLGPU_CC_MATH(cospi, sinpi(0.5 - ::fabs(::remainder(x, 2))))

/* For <math_constants.h>. */
#ifndef __CUDA_ARCH__
#define __longlong_as_double(bits) dlgpu_cc_from_bits<double>(bits)
#define __dlgpu_float(bits) dlgpu_cc_from_bits<float>(bits)
#endif
template <class Real, class Bits> Real dlgpu_cc_from_bits(Bits bits) {
  Real value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

#endif
