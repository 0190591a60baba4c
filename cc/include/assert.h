/* A kernel's assertions are left as they were written, for dlgpu's own <assert.h>. */
#include_next <assert.h>

#if defined __CUDA_ARCH__ && !defined NDEBUG
#undef assert
#define assert(...) assert(__VA_ARGS__)
#endif
