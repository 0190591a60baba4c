#include "sides/side.h"

#include "harness/race.h"

#include <stdio.h>
#include <string.h>

struct side side_open(const struct api *api, dlgpu_program *program, dlgpu_stream *stream) {
  struct side opened = {.api = api, .context = dlgpu_stream_context(stream), .stream = stream};
  api->open(&opened, program);
  return opened;
}

void side_close(struct side *side) {
  side->api->close(side);
}

void side_enter(const struct side *side) {
  if (side->wants_current) must(dlgpu_context_push(side->context));
}

void side_leave(const struct side *side) {
  if (side->wants_current) must(dlgpu_context_pop(side->context));
}

void find_native(dlgpu_library library, const char *name, void *slot) {
  dlgpu_function function = NULL;
  dlgpu_native_symbol(library, name, &function);
  memcpy(slot, &function, sizeof function);
}

struct kernel_text kernel_source(dlgpu_backend backend, uint32_t salt) {
  bool is_cuda = backend == DLGPU_BACKEND_CUDA;
  const char *space = is_cuda ? "" : "__global ";
  struct kernel_text source;
  snprintf(source.text, sizeof source.text,
           "%s void " KERNEL_NAME "(unsigned int length, unsigned int step,\n"
           "    %sunsigned int *values, %sunsigned int *scratch) {\n"
           "  unsigned int i = %s;\n"
           "  if (i < length) scratch[i] = (values[i] += step) ^ %uu;\n"
           "}\n",
           is_cuda ? "extern \"C\" __global__" : "__kernel", space, space,
           is_cuda ? "blockIdx.x * blockDim.x + threadIdx.x" : "get_global_id(0)", salt);
  return source;
}

dlgpu_program *kernel_build(dlgpu_context *context, uint32_t salt, double *seconds) {
  dlgpu_backend backend = dlgpu_context_device(context)->backend;
  struct kernel_text kernel = kernel_source(backend, salt);
  dlgpu_source source = {.name = backend == DLGPU_BACKEND_CUDA ? "advance.cu" : "advance.cl",
                         .text = kernel.text};
  dlgpu_program *program;
  double start = now();
  must(dlgpu_program_build(context, &source, &program));
  if (seconds) *seconds = now() - start;
  return program;
}

struct rig rig_open(const char *selector) {
  struct rig opened;
  must(dlgpu_context_create(selector, &opened.context));
  bool is_cuda = dlgpu_context_device(opened.context)->backend == DLGPU_BACKEND_CUDA;
  dlgpu_stream *stream = dlgpu_context_stream(opened.context);
  opened.program = kernel_build(opened.context, 0, NULL);
  opened.ours = side_open(&OURS, opened.program, stream);
  opened.raw = side_open(is_cuda ? &RAW_CUDA : &RAW_OPENCL, opened.program, stream);
  return opened;
}

void rig_close(struct rig *rig) {
  side_close(&rig->raw);
  side_close(&rig->ours);
  dlgpu_program_destroy(rig->program);
  dlgpu_context_destroy(rig->context);
}
