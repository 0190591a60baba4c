/* Floats of 8 bits, for the host's code. A value that is too large becomes the greatest. */
#if !defined DLGPU_CC_FP8_H && defined __cplusplus
#define DLGPU_CC_FP8_H

#include <cuda_bf16.h>

typedef unsigned char __nv_fp8_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

/* clang-format off */
#define DLGPU_CC_FP8(T, ...)                                                                     \
  struct T {                                                                                     \
    typedef dlgpu_cc::float_format<__VA_ARGS__> format;                                          \
    __nv_fp8_storage_t __x;                                                                      \
    T() = default;                                                                               \
    explicit T(double value) : __x((__nv_fp8_storage_t)format::encode(value, true)) {}           \
    explicit operator float() const { return format::decode(__x); }                              \
    explicit operator double() const { return format::decode(__x); }                             \
  };
/* clang-format on */

DLGPU_CC_FP8(__nv_fp8_e4m3, 4, 3, false)
DLGPU_CC_FP8(__nv_fp8_e5m2, 5, 2)

inline __nv_fp8_storage_t __nv_cvt_float_to_fp8(float value, __nv_saturation_t saturation,
                                                __nv_fp8_interpretation_t kind) {
  bool saturates = saturation == __NV_SATFINITE;
  return (__nv_fp8_storage_t)(kind == __NV_E4M3 ? __nv_fp8_e4m3::format::encode(value, saturates)
                                                : __nv_fp8_e5m2::format::encode(value, saturates));
}

#endif
