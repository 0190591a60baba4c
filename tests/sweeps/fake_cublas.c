/* As much of cuBLAS as a stream's handle needs. Its handles count as the fake CUDA's kernels. */
#include "fake/common/common.h"

enum { CUDA_OUT_OF_MEMORY = 2, ALLOC_FAILED = 3, INTERNAL_ERROR = 14 };

static int result_of(int fault) {
  return !fault ? 0 : fault == CUDA_OUT_OF_MEMORY ? ALLOC_FAILED : INTERNAL_ERROR;
}

static int fake_cublasCreate_v2(void **handle) {
  FAKE_ENTER(&fake_cuda);
  if (!fault) *handle = fake_keep(1);
  fake_cuda.state->live[FAKE_KERNEL] += !fault;
  return result_of(fault);
}

static int fake_cublasSetStream_v2(void *handle, void *stream) {
  FAKE_ENTER(&fake_cuda);
  (void)handle, (void)stream;
  return result_of(fault);
}

static int fake_cublasDestroy_v2(void *handle) {
  FAKE_ENTER(&fake_cuda);
  fake_cuda.state->live[FAKE_KERNEL] -= handle != NULL;
  return result_of(fault);
}

FAKE_EXPORT(&fake_cuda, cublasCreate_v2)
FAKE_EXPORT(&fake_cuda, cublasSetStream_v2)
FAKE_EXPORT(&fake_cuda, cublasDestroy_v2)
