
//: dlgpu-failure
// Under NVRTC, a failed assert and a trap first tell the host where they are. The record is a
// dlg_failure_record, and src/cuda/failure.c sets the pointer; other loaders leave it null.
#pragma once
inline __device__ __noinline__ void __dlgpu_report(const char *text) {
  static volatile unsigned *volatile record;
  static unsigned is_claimed;
  if (!record) return;
  if (atomicExch(&is_claimed, 1)) {
    // This thread's trap would cut the report short.
    for (int tries = 0; tries < 100000 && !record[0]; tries++) {}
    return;
  }
  const unsigned place[] = {blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z};
  for (int i = 0; i < 6; i++) record[1 + i] = place[i];
  for (int i = 0; i < 483 && text[i]; i++) ((volatile char *)(record + 7))[i] = text[i];
  __threadfence_system();
  record[0] = 1;
  __threadfence_system();
}
__device__ __forceinline__ void __dlgpu_trap(const char *text) {
  __dlgpu_report(text);
  __trap();
}
#define __DLGPU_QUOTED(x) #x
#define __DLGPU_AT(line, what) __FILE__ ":" __DLGPU_QUOTED(line) ": " what
#define __DLGPU_ASSERT(x, text)                                                  \
  ((x) ? (void)0                                                                 \
       : (__dlgpu_report(__DLGPU_AT(__LINE__, "the assertion `" text "` failed")), \
          __assertfail(text, __FILE__, __LINE__, __PRETTY_FUNCTION__, sizeof(char))))
// The toolkit's declaration of __trap(void) must stay what it is.
#define __trap(declared) __DLGPU_TRAP_##declared()
#define __DLGPU_TRAP_void() __trap(void)
#define __DLGPU_TRAP_() __dlgpu_trap(__DLGPU_AT(__LINE__, "the kernel trapped"))
#include <dlgpu-assert>
