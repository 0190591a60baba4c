/* The marks that a program leaves for NVIDIA's profilers. Here they do nothing. */
#ifndef DLGPU_CC_NVTOOLSEXT_H
#define DLGPU_CC_NVTOOLSEXT_H

static inline int nvtxRangePushA(const char *name) {
  (void)name;
  return 0;
}
static inline int nvtxRangePop(void) {
  return 0;
}
static inline void nvtxMarkA(const char *name) {
  (void)name;
}
#define nvtxRangePush nvtxRangePushA
#define nvtxMark nvtxMarkA

#endif
