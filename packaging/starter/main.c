/* A project to copy: one embedded kernel, and plain C for when it cannot run. */
#include "apply.cl.h" /* made by the build; defines the bundle apply_cl */
#include "formula.h"

#include <dlgpu.h>
#include <stdio.h>

enum { COUNT = 3 };

static bool apply_on_device(const int *input, int *output) {
  dlgpu_context *gpu;
  /* A bundle needs no NVRTC, so CUDA comes first even where "auto" would pass it over. */
  if (dlgpu_context_create("cuda,auto", &gpu)) return false;
  dlgpu_stream *stream = dlgpu_context_stream(gpu);
  dlgpu_program *program = NULL;
  dlgpu_kernel *apply = NULL;
  dlgpu_mem values = {0};
  size_t size = COUNT * sizeof *input;
  bool failed = dlgpu_program_load(gpu, apply_cl, apply_cl_size, &program) ||
                dlgpu_kernel_create(program, "apply", &apply) || dlgpu_malloc(gpu, size, &values) ||
                dlgpu_memcpy_htod(stream, values, input, size) ||
                DLGPU_LAUNCH(stream, apply, dlgpu_exactly(COUNT, 1, 1), values) ||
                dlgpu_memcpy_dtoh(stream, output, values, size);
  if (!failed) printf("Ran on %s\n", dlgpu_context_device(gpu)->name);

  dlgpu_free(values);
  dlgpu_kernel_destroy(apply);
  dlgpu_program_destroy(program);
  dlgpu_context_destroy(gpu);
  return !failed;
}

int main(void) {
  const int input[COUNT] = {1, 2, 3};
  int output[COUNT];
  if (!apply_on_device(input, output)) {
    printf("Falling back to plain C: %s\n", dlgpu_last_error());
    for (int i = 0; i < COUNT; i++)
      output[i] = FORMULA(input[i]);
  }
  printf("%d %d %d\n", output[0], output[1], output[2]);
  return 0;
}
