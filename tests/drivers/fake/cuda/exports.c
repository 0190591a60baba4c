/* The names under which the fake CUDA driver is found. */
#include "fake/cuda/driver.h"

#define REQUIRED(name, ...) FAKE_EXPORT(&fake_cuda, name)
#define OPTIONAL REQUIRED
#include "cuda/symbols.h"

#define TRAP(name)                                                        \
  __attribute__((visibility("default"))) void name(void);                 \
  void name(void) {                                                       \
    fputs(#name " is another ABI than the one dlgpu declares\n", stderr); \
    abort();                                                              \
  }

/* Older than ours. */
TRAP(cuDeviceTotalMem)
TRAP(cuDevicePrimaryCtxRelease)
TRAP(cuCtxPushCurrent)
TRAP(cuCtxPopCurrent)
TRAP(cuMemAlloc)
TRAP(cuMemFree)
TRAP(cuMemHostGetDevicePointer)
TRAP(cuMemGetInfo)
TRAP(cuMemcpyHtoDAsync)
TRAP(cuMemcpyDtoHAsync)
TRAP(cuMemcpyDtoDAsync)
TRAP(cuMemcpy3DAsync)
TRAP(cuArray3DCreate)
TRAP(cuStreamDestroy)
TRAP(cuEventDestroy)
TRAP(cuModuleGetGlobal)
TRAP(cuLinkCreate)
TRAP(cuLinkAddData)
TRAP(cuGraphInstantiate)
/* Newer, with other arguments. */
TRAP(cuCtxGetDevice_v2)
TRAP(cuStreamGetCtx_v2)
TRAP(cuGraphAddKernelNode_v2)
TRAP(cuGraphExecKernelNodeSetParams_v2)
