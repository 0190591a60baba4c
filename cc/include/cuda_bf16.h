/* bfloat16, for the host's code. */
#if !defined DLGPU_CC_BF16_H && defined __cplusplus
#define DLGPU_CC_BF16_H

#include <cuda_fp16.h>

DLGPU_CC_SMALL_FLOAT(__nv_bfloat16, __nv_bfloat162, bfloat16, 8, 7)
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#endif
