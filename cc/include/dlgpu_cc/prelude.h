/* What every .cu file starts with. It includes what nvcc does, since programs count on that. */
#include <assert.h>
#include <cmath>
#include <cstdlib>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cuda_runtime.h>
#include <dlgpu_cc/host_math.h>
#include <dlgpu_cc/stubs.h>

/* GCC makes these from a long double, which a device lacks. */
#ifdef __CUDA_ARCH__
#undef __DBL_MAX__
#undef __DBL_MIN__
#undef __DBL_EPSILON__
#undef __DBL_DENORM_MIN__
#define __DBL_MAX__ 1.7976931348623157e+308
#define __DBL_MIN__ 2.2250738585072014e-308
#define __DBL_EPSILON__ 2.2204460492503131e-16
#define __DBL_DENORM_MIN__ 4.9406564584124654e-324
#endif

/* A class that both sides share may name them. They mean nothing on the host. */
static const uint3 threadIdx = {}, blockIdx = {};
static const dim3 blockDim, gridDim;
static const int warpSize = 32;
