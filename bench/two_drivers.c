/* Usage: two_drivers [SELECTOR SELECTOR]
 *
 * Times the same kernels on two devices, by default through CUDA and through a GPU's OpenCL driver:
 * image filters in OpenCL C, and kernels in CUDA C++ that work by shuffles. */
#include "kernel_times.h"

#include <stdio.h>
#include <stdlib.h>

static const char FILTERS[] =
    "constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n"
    "constant sampler_t linear = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;\n"
    "kernel void blur(read_only image2d_t in, write_only image2d_t out) {\n"
    "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "  float4 sum = 0;\n"
    "  for (int y = -1; y <= 1; y++)\n"
    "    for (int x = -1; x <= 1; x++) sum += read_imagef(in, nearest, at + (int2)(x, y));\n"
    "  write_imagef(out, at, sum * (1.0f / 9));\n"
    "}\n"
    "kernel void rotate_by_37(read_only image2d_t in, write_only image2d_t out) {\n"
    "  int x = get_global_id(0), y = get_global_id(1);\n"
    "  float2 from = (float2)(0.8f * x + 0.6f * y, 0.8f * y - 0.6f * x);\n"
    "  write_imagef(out, (int2)(x, y), read_imagef(in, linear, from));\n"
    "}\n";

extern const char host_kernels[];

typedef struct side {
  dlgpu_context *context;
  dlgpu_program *filters, *warps;
  dlgpu_arg args[4];
} side;

static void race(const side sides[2], bool is_filter, const char *name, const char *detail,
                 dlgpu_dims dims) {
  dlgpu_kernel *kernels[2];
  double ms[2][ROUNDS];
  for (int i = 0; i < 2; i++)
    check(dlgpu_kernel_create(is_filter ? sides[i].filters : sides[i].warps, name, &kernels[i]));
  for (int round = 0; round < ROUNDS; round++)
    for (int i = 0; i < 2; i++)
      ms[i][round] = kernel_ms(dlgpu_context_stream(sides[i].context), kernels[i], dims,
                               sides[i].args, is_filter ? 2 : 4);
  double first = median(ms[0], ROUNDS), second = median(ms[1], ROUNDS);
  printf("%-13s %-7s %10.4f %10.4f %7.3f\n", name, detail, first, second, first / second);
  for (int i = 0; i < 2; i++)
    dlgpu_kernel_destroy(kernels[i]);
}

/* As floats, they are small and normal. */
static unsigned char *some_bytes(size_t size) {
  unsigned char *bytes = allocate(size);
  for (size_t i = 0; i < size; i++)
    bytes[i] = (unsigned char)(48 + i % 13);
  return bytes;
}

static void race_filters(side sides[2], size_t n, dlgpu_texel_type type) {
  dlgpu_image_shape shape = {n, n, 0, DLGPU_CHANNELS_RGBA, type, {0}};
  size_t size = n * n * (type == DLGPU_TEXEL_FLOAT ? 16 : 4);
  unsigned char *bytes = some_bytes(size);
  dlgpu_image images[4];
  for (int i = 0; i < 4; i++) {
    side *s = &sides[i / 2];
    check(dlgpu_image_create(s->context, shape, &images[i]));
    check(dlgpu_image_from_host(dlgpu_context_stream(s->context), images[i], NULL, bytes, size));
    s->args[i % 2] = dlgpu_arg_image(images[i]);
  }
  const char *detail = type == DLGPU_TEXEL_FLOAT ? "float" : "8 bits";
  race(sides, true, "blur", detail, dlgpu_grid(n / 16, n / 16, 1, 16, 16, 1));
  race(sides, true, "rotate_by_37", detail, dlgpu_grid(n / 16, n / 16, 1, 16, 16, 1));
  for (int i = 0; i < 4; i++)
    dlgpu_image_destroy(images[i]);
  free(bytes);
}

static void race_warps(side sides[2], size_t n) {
  enum { ROW = 1024 };
  size_t size = n * n * sizeof(float);
  unsigned char *bytes = some_bytes(size);
  dlgpu_mem buffers[6];
  for (int i = 0; i < 6; i++) {
    side *s = &sides[i / 3];
    check(dlgpu_malloc(s->context, size, &buffers[i]));
    check(dlgpu_memcpy_htod(dlgpu_context_stream(s->context), buffers[i], bytes, size));
    s->args[i % 3] = dlgpu_arg_mem(buffers[i]);
    s->args[3] = dlgpu_arg_int(ROW);
  }
  race(sides, false, "softmax", "", dlgpu_grid(n * n / ROW / 4, 1, 1, 128, 1, 1));
  race(sides, false, "layer_norm", "", dlgpu_grid(n * n / ROW / 4, 1, 1, 128, 1, 1));
  race(sides, false, "scan", "", dlgpu_grid(n * n / 256, 1, 1, 256, 1, 1));
  for (int i = 0; i < 6; i++)
    dlgpu_free(buffers[i]);
  free(bytes);
}

int main(int argc, char **argv) {
  if (argc != 1 && argc != 3) return fputs("Usage: two_drivers [SELECTOR SELECTOR]\n", stderr), 2;
  const char *selectors[] = {argc > 1 ? argv[1] : "cuda", argc > 1 ? argv[2] : "opencl:gpu"};
  const dlgpu_source filters = {.name = "filters.cl", .text = FILTERS},
                     warps = {.name = "kernels.cu", .text = host_kernels};
  side sides[2];
  for (int i = 0; i < 2; i++) {
    check(dlgpu_context_create(selectors[i], &sides[i].context));
    check(dlgpu_program_build(sides[i].context, &filters, &sides[i].filters));
    check(dlgpu_program_build(sides[i].context, &warps, &sides[i].warps));
  }
  size_t n = dlgpu_context_device(sides[0].context)->type == DLGPU_DEVICE_GPU ? 4096 : 256;
  printf("%-21s %10s %10s %7s\n", "ms", selectors[0], selectors[1], "ratio");
  race_filters(sides, n, DLGPU_TEXEL_FLOAT);
  race_filters(sides, n, DLGPU_TEXEL_UNORM8);
  race_warps(sides, n);
  for (int i = 0; i < 2; i++) {
    dlgpu_program_destroy(sides[i].filters);
    dlgpu_program_destroy(sides[i].warps);
    dlgpu_context_destroy(sides[i].context);
  }
  return 0;
}
