/* Usage: images [SELECTOR SELECTOR]
 *
 * Times two image filters in OpenCL C on two devices, by default through CUDA and through a GPU's
 * OpenCL driver. */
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

typedef struct side {
  dlgpu_context *context;
  dlgpu_program *program;
  dlgpu_kernel *kernel;
  dlgpu_image in, out;
} side;

static void prepare(side *s, const char *filter, dlgpu_image_shape shape) {
  size_t size = shape.width * shape.height * (shape.type == DLGPU_CHANNEL_FLOAT ? 16 : 4);
  unsigned char *bytes = allocate(size);
  for (size_t i = 0; i < size; i++)
    bytes[i] = (unsigned char)(48 + i % 13);
  check(dlgpu_kernel_create(s->program, filter, &s->kernel));
  check(dlgpu_image_create(s->context, shape, &s->in));
  check(dlgpu_image_create(s->context, shape, &s->out));
  check(dlgpu_image_from_host(dlgpu_context_stream(s->context), s->in, NULL, bytes, size));
  free(bytes);
}

static void compare(side sides[2], const char *filter, dlgpu_channel_type type) {
  size_t n = dlgpu_context_device(sides[0].context)->type == DLGPU_DEVICE_GPU ? 4096 : 512;
  double ms[2][ROUNDS];
  for (int i = 0; i < 2; i++)
    prepare(&sides[i], filter, (dlgpu_image_shape){n, n, 0, DLGPU_CHANNELS_RGBA, type, {0}});
  for (int round = 0; round < ROUNDS; round++)
    for (int i = 0; i < 2; i++)
      ms[i][round] = kernel_ms(dlgpu_context_stream(sides[i].context), sides[i].kernel,
                               dlgpu_grid(n / 16, n / 16, 1, 16, 16, 1),
                               (dlgpu_arg[]){DLGPU_ARG(sides[i].in), DLGPU_ARG(sides[i].out)}, 2);
  double first = median(ms[0], ROUNDS), second = median(ms[1], ROUNDS);
  printf("%-13s %-7s %9.4f %9.4f %7.3f\n", filter, type == DLGPU_CHANNEL_FLOAT ? "float" : "8 bits",
         first, second, first / second);
  for (int i = 0; i < 2; i++) {
    dlgpu_kernel_destroy(sides[i].kernel);
    dlgpu_image_destroy(sides[i].in);
    dlgpu_image_destroy(sides[i].out);
  }
}

int main(int argc, char **argv) {
  if (argc != 1 && argc != 3) return fputs("Usage: images [SELECTOR SELECTOR]\n", stderr), 2;
  const char *selectors[] = {argc > 1 ? argv[1] : "cuda", argc > 1 ? argv[2] : "opencl:gpu"};
  side sides[2];
  for (int i = 0; i < 2; i++) {
    check(dlgpu_context_create(selectors[i], &sides[i].context));
    check(dlgpu_program_build(sides[i].context,
                              &(dlgpu_source){.name = "filters.cl", .text = FILTERS},
                              &sides[i].program));
  }
  printf("%-21s %9s %9s %7s\n", "ms", selectors[0], selectors[1], "ratio");
  for (int i = 0; i < 4; i++)
    compare(sides, i < 2 ? "blur" : "rotate_by_37",
            i % 2 ? DLGPU_CHANNEL_UNORM8 : DLGPU_CHANNEL_FLOAT);
  for (int i = 0; i < 2; i++) {
    dlgpu_program_destroy(sides[i].program);
    dlgpu_context_destroy(sides[i].context);
  }
  return 0;
}
