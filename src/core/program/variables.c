/* The one buffer that stands in, on OpenCL, for a program's __device__ and __constant__ variables.
 */
#include "core/memory/reach.h"
#include "core/program/program.h"

static dlgpu_status run_initializer(const dlg_driver_stream *stream, dlg_driver_kernel *kernel,
                                    const dlg_buffer *buffer) {
  const dlg_backend *backend = stream->context->device->backend;
  uintptr_t handle = (uintptr_t)buffer->handle;
  const dlg_fill zeros = {.to.buffer = buffer->handle, .size = buffer->size, .pattern_size = 4};
  const dlg_launch one_thread = {.kernel = kernel,
                                 .rank = 1,
                                 .groups = {1, 1, 1},
                                 .block = {1, 1, 1},
                                 .count = 1,
                                 .values = (void *[]){&handle},
                                 .sizes = (size_t[]){sizeof handle}};
  dlgpu_status status = backend->fill(stream, &zeros);
  if (status == DLGPU_OK) status = backend->launch(stream, &one_thread);
  dlgpu_status finished = dlg_driver_stream_finish(stream);
  return status == DLGPU_OK ? finished : status;
}

/* On a stream of its own, so that a build waits for none of the user's work. */
static dlgpu_status initialize(dlgpu_context *context, void *module, const dlg_buffer *buffer) {
  const dlg_backend *backend = context->backend;
  dlg_driver_kernel kernel = {0};
  dlg_driver_stream stream = {.context = &context->driver};
  DLG_TRY(backend->kernel_open(&context->driver, module, DLG_VARIABLES_KERNEL, 1, &kernel));
  dlgpu_status status = backend->stream_open(&stream, false);
  if (status == DLGPU_OK) {
    status = run_initializer(&stream, &kernel, buffer);
    backend->stream_close(&stream);
  }
  if (backend->kernel_close) backend->kernel_close(&kernel);
  return status;
}

dlgpu_status dlg_variables_open(dlgpu_program *program) {
  dlgpu_context *context = program->context;
  size_t size = program->module.compiled.variable_bytes;
  if (!size) return DLGPU_OK;
  if (size > dlg_info(context)->max_allocation)
    return dlg_fail(DLGPU_ERR_LIMIT,
                    "the program's variables take %zu bytes, past the device's limit of %llu", size,
                    (unsigned long long)dlg_info(context)->max_allocation);
  program->variables = (dlg_buffer){.kind = DLG_BUFFER_DEVICE, .size = dlg_round_up(size, 4)};
  dlgpu_status status = dlg_reach_open(context, &program->variables);
  if (status == DLGPU_OK) return initialize(context, program->module.handle, &program->variables);
  program->variables = (dlg_buffer){0};
  return status;
}
