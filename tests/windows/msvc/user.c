/* A user of the DLL, compiled as C and as C++ by clang in MSVC's dialect and with MSVC's ABI. It
 * has no C library to print with: the exit code is the number of the step that failed. */

/* Some of what <windows.h> would have defined by now. */
#define min(a, b) \
  do              \
  not use
#define max(a, b) \
  do              \
  not use
#define interface struct
#define small char
#define near
#define far
#define ERROR 0

#include <dlgpu.h>

int _fltused; /* the compiler asks Microsoft's C library for it */

static const char KERNEL[] =
    "kernel void sum(global long *out, char a, char b, int c, long d, float e) {\n"
    "  *out = a + b + c + d + (long)e;\n"
    "}\n";

int main(void) {
  static dlgpu_source source;
  dlgpu_context *context;
  dlgpu_program *program;
  dlgpu_kernel *sum;
  dlgpu_mem out;
  int64_t result;
  if (!dlgpu_available("opencl")) return 77;
  if (dlgpu_configure("cache_size", "0") || dlgpu_context_create("opencl", &context)) return 1;
  source.text = KERNEL;
  if (dlgpu_program_build(context, &source, &program) || dlgpu_kernel_create(program, "sum", &sum))
    return 2;
  dlgpu_stream *stream = dlgpu_context_stream(context);
  if (dlgpu_malloc(context, sizeof result, &out)) return 3;
  if (DLGPU_LAUNCH(stream, sum, dlgpu_cover(1, 1, 1), out, (char)1, (signed char)-2, -30L,
                   1LL << 40, 400.0))
    return 4;
  if (dlgpu_memcpy_dtoh(stream, &result, out, sizeof result)) return 5;
  return result == (1LL << 40) + 369 ? 0 : 6;
}
