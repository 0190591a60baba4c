#include <dlgpu.h>
#include <stdio.h>

static const char KERNEL[] =
    "kernel void saxpy(int n, float a, global const float *x, global float *y) {\n"
    "  int i = get_global_id(0);\n"
    "  if (i < n) y[i] += a * x[i];\n"
    "}\n";

/* Every call returns 0, DLGPU_OK, or leaves a message in dlgpu_last_error(). */
static bool saxpy(const char *selector, int n, float a, const float *x, float *y) {
  dlgpu_context *gpu;
  if (dlgpu_context_create(selector, &gpu)) return false;
  printf("Running on %s\n", dlgpu_context_device(gpu)->name);

  dlgpu_stream *stream = dlgpu_context_stream(gpu);
  dlgpu_source source = {.name = "saxpy.cl", .text = KERNEL};
  dlgpu_program *program = NULL;
  dlgpu_kernel *kernel = NULL;
  dlgpu_array on_x = {0}, on_y = {0};
  bool failed = dlgpu_program_build(gpu, &source, &program) ||
                dlgpu_kernel_create(program, "saxpy", &kernel) ||
                dlgpu_array_from_host(stream, DLGPU_F32, x, (size_t)n, &on_x) ||
                dlgpu_array_from_host(stream, DLGPU_F32, y, (size_t)n, &on_y) ||
                DLGPU_LAUNCH(stream, kernel, dlgpu_cover((size_t)n, 1, 1), n, a, on_x, on_y) ||
                dlgpu_array_to_host(stream, y, on_y);

  dlgpu_free(on_x.mem);
  dlgpu_free(on_y.mem);
  dlgpu_kernel_destroy(kernel);
  dlgpu_program_destroy(program);
  dlgpu_context_destroy(gpu);
  return !failed;
}

int main(int argc, char **argv) {
  float x[] = {1, 2, 3}, y[] = {10, 20, 30};
  if (!saxpy(argc > 1 ? argv[1] : "gpu,host", 3, 2, x, y)) {
    fprintf(stderr, "%s\n", dlgpu_last_error());
    return 1;
  }
  printf("%g %g %g\n", y[0], y[1], y[2]);
  return y[0] == 12 && y[1] == 24 && y[2] == 36 ? 0 : 1;
}
