// What stands in for the CUDA Toolkit's headers where it is not installed, and for the translator.

//: dlgpu-toolkit-runtime cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h builtin_types.h
// The compiler has all that a kernel can use of these.

//: dlgpu-toolkit-parts device_functions.h device_atomic_functions.h math_functions.h host_defines.h

//: dlgpu-toolkit-types vector_types.h vector_functions.h driver_types.h device_types.h

//: dlgpu-toolkit-host cuda.h cuda_profiler_api.h
// NVRTC cannot read the toolkit's own, which declare functions of the host.
#include <dlgpu-stdint>
#include <dlgpu-stdlib>
#ifndef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif

//: dlgpu-toolkit-constants math_constants.h
#pragma once
#define CUDART_INF_F __dlgpu_float(0x7f800000)
#define CUDART_NAN_F __dlgpu_float(0x7fffffff)
#define CUDART_MIN_DENORM_F __dlgpu_float(1)
#define CUDART_MAX_NORMAL_F 3.40282347e+38f
#define CUDART_NEG_ZERO_F (-0.0f)
#define CUDART_ZERO_F 0.0f
#define CUDART_ONE_F 1.0f
#define CUDART_INF ((double)__dlgpu_float(0x7f800000))
#define CUDART_NAN __longlong_as_double(0xfff8000000000000ULL)
#define CUDART_MIN_DENORM 4.9406564584124654e-324
#define CUDART_NEG_ZERO (-0.0)
#define CUDART_ZERO 0.0
#define CUDART_ONE 1.0
#define CUDART_PI 3.14159265358979323846
#define CUDART_PI_F 3.14159265359f
#define CUDART_PIO2 1.57079632679489661923
#define CUDART_PIO2_F 1.57079632679f
#define CUDART_PIO4 0.785398163397448309616
#define CUDART_PIO4_F 0.785398163397f
#define CUDART_3PIO4 2.35619449019234492885
#define CUDART_3PIO4_F 2.35619449019f
#define CUDART_2_OVER_PI 0.636619772367581343076
#define CUDART_2_OVER_PI_F 0.636619772368f
#define CUDART_SQRT_TWO 1.41421356237309504880
#define CUDART_SQRT_TWO_F 1.41421356237f
#define CUDART_SQRT_HALF 0.707106781186547524401
#define CUDART_SQRT_HALF_F 0.707106781187f
#define CUDART_THIRD 0.333333333333333333333
#define CUDART_THIRD_F 0.333333333333f
#define CUDART_L2E 1.44269504088896340736
#define CUDART_L2E_F 1.44269504089f
#define CUDART_L2T 3.32192809488736234787
#define CUDART_L2T_F 3.32192809489f
#define CUDART_LG2 0.301029995663981195214
#define CUDART_LG2_F 0.301029995664f
#define CUDART_LGE 0.434294481903251827651
#define CUDART_LGE_F 0.434294481903f
#define CUDART_LN2 0.693147180559945309417
#define CUDART_LN2_F 0.693147180560f
#define CUDART_LNT 2.30258509299404568402
#define CUDART_LNT_F 2.30258509299f
#define CUDART_LNPI 1.14472988584940017414
#define CUDART_LNPI_F 1.14472988585f
#define CUDART_SQRT_2PI 2.50662827463100050242
#define CUDART_SQRT_2OPI 0.797884560802865355880
#define CUDART_SQRT_2_OVER_PI_F 0.797884560803f

//: dlgpu-toolkit-std cuda/std/utility cuda/std/array cuda/std/tuple cuda/std/type_traits cuda/std/limits
#include <dlgpu-array>
#include <dlgpu-tuple>
namespace cuda { namespace std { using namespace ::std; } }

//: cuda/std/cstdint
// Under NVRTC the toolkit's header declares these types itself, and not as nvcc has them. It cannot
// stand beside ours, so a program that has ours gets them here too.
#pragma once
#if !defined __DLGPU_HAS_INTEGERS && __has_include(<cuda/std/./cstdint>)
#include <cuda/std/./cstdint>
#else
#include <dlgpu-start>
#if __has_include(<cuda/std/version>)
#include <cuda/std/climits>
#include <cuda/std/version>
#endif
#include <dlgpu-stdint>
namespace cuda { namespace std {
#ifdef _LIBCUDACXX_ABI_NAMESPACE
inline namespace _LIBCUDACXX_ABI_NAMESPACE { __DLGPU_USE_INTEGERS }
#else
__DLGPU_USE_INTEGERS
#endif
} }
#endif

//: cuda_pipeline_helpers.h
// These two do the same, but include <stdint.h> if they take the compiler for nvcc.
#ifdef __DLGPU_HAS_INTEGERS
#undef __CUDACC_RTC__
#endif
#include <./cuda_pipeline_helpers.h>
#define __CUDACC_RTC__ 1

//: cuda_awbarrier_helpers.h
#ifdef __DLGPU_HAS_INTEGERS
#if __has_include(<nv/target>)
#include <nv/target>
#endif
#undef __CUDACC_RTC__
#endif
#include <./cuda_awbarrier_helpers.h>
#define __CUDACC_RTC__ 1
