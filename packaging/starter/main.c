/* A project to copy: one embedded kernel, which runs on a GPU if there is one, and else on the CPU.
 */
#include "apply.cl.h" /* made by the build; defines the bundle apply_cl */

#include <dlgpu.h>
#include <stdio.h>

extern const dlgpu_host_code apply_cl_host; /* made by the build too */

enum { COUNT = 3 };

static bool apply_on_device(const int *input, int *output) {
  dlgpu_context *gpu;
  /* A bundle needs no NVRTC, so CUDA comes first even where "gpu" would pass it over. */
  if (dlgpu_context_create("cuda,gpu,host", &gpu)) return false;
  dlgpu_stream *stream = dlgpu_context_stream(gpu);
  dlgpu_program *program = NULL;
  dlgpu_kernel *apply = NULL;
  dlgpu_mem values = {0};
  size_t size = COUNT * sizeof *input;
  bool failed = dlgpu_program_load_with(gpu, apply_cl, apply_cl_size, &apply_cl_host, &program) ||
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
    fprintf(stderr, "%s\n", dlgpu_last_error());
    return 1;
  }
  printf("%d %d %d\n", output[0], output[1], output[2]);
  return 0;
}
