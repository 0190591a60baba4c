#include <dlgpu.h>
#include <stdio.h>

static const char KERNEL[] =
    "kernel void saxpy(int n, float a, global const float *x, global float *y) {\n"
    "  int i = get_global_id(0);\n"
    "  if (i < n) y[i] += a * x[i];\n"
    "}\n";

/* Every call returns 0, DLGPU_OK, or leaves a sentence for dlgpu_last_error(). */
static bool saxpy_on_device(const char *selector, int n, float a, const float *x, const float *y,
                            float *out) {
  dlgpu_context *gpu;
  if (dlgpu_context_create(selector, &gpu)) return false;
  printf("Running on %s\n", dlgpu_context_device(gpu)->name);

  dlgpu_stream *stream = dlgpu_context_stream(gpu);
  dlgpu_source source = {.name = "saxpy.cl", .text = KERNEL};
  dlgpu_program *program = NULL;
  dlgpu_kernel *saxpy = NULL;
  dlgpu_array device_x = {0}, device_y = {0};
  bool failed =
      dlgpu_program_build(gpu, &source, &program) ||
      dlgpu_kernel_create(program, "saxpy", &saxpy) ||
      dlgpu_array_from_host(stream, DLGPU_F32, x, (size_t)n, &device_x) ||
      dlgpu_array_from_host(stream, DLGPU_F32, y, (size_t)n, &device_y) ||
      DLGPU_LAUNCH(stream, saxpy, dlgpu_cover((size_t)n, 1, 1), n, a, device_x.mem, device_y.mem) ||
      dlgpu_array_to_host(stream, out, device_y);

  dlgpu_free(device_x.mem);
  dlgpu_free(device_y.mem);
  dlgpu_kernel_destroy(saxpy);
  dlgpu_program_destroy(program);
  dlgpu_context_destroy(gpu);
  return !failed;
}

int main(int argc, char **argv) {
  float x[] = {1, 2, 3}, y[] = {10, 20, 30}, out[3];
  if (!saxpy_on_device(argc > 1 ? argv[1] : "auto", 3, 2, x, y, out)) {
    printf("Falling back to plain C: %s\n", dlgpu_last_error());
    for (int i = 0; i < 3; i++)
      out[i] = y[i] + 2 * x[i];
  }
  printf("%g %g %g\n", out[0], out[1], out[2]);
  return out[0] == 12 && out[1] == 24 && out[2] == 36 ? 0 : 1;
}
