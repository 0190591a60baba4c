/* Half precision, for the host's code. */
#if !defined DLGPU_CC_FP16_H && defined __cplusplus
#define DLGPU_CC_FP16_H

#include <dlgpu_cc/small_floats.h>

DLGPU_CC_SMALL_FLOAT(__half, __half2, half, 5, 10)
typedef __half half;
typedef __half2 half2;

#endif
