/* The library's list of driver functions, and those that only the baselines call. */
#include "cuda/symbols.h"

/* clang-format off */
REQUIRED(cuStreamBeginCapture_v2, CUstream stream, int mode)
REQUIRED(cuStreamEndCapture, CUstream stream, CUgraph *graph)
OPTIONAL(cuMemAllocAsync, CUdeviceptr *pointer, size_t size, CUstream stream)
OPTIONAL(cuMemFreeAsync, CUdeviceptr pointer, CUstream stream)
/* clang-format on */
