#include "core/program/translated.h"

#include "core/program/program.h"
#include "core/wait/wait.h"

#define HINT "write it in OpenCL C too, and give that as the source's `alternative`"

dlgpu_status dlg_translated_judge(dlg_arena *arena, const dlg_translation *translation,
                                  const char **log) {
  dlg_text text = {0};
  size_t refused = 0;
  dlg_text_add(&text, translation->log);
  for (size_t i = 0; i < translation->kernel_count; i++) {
    const dlg_translated_kernel *kernel = &translation->kernels[i];
    if (!kernel->signature.refusal) continue;
    dlg_text_format(&text, "%s; so OpenCL cannot run the kernel %s\n", kernel->signature.refusal,
                    kernel->signature.name);
    refused++;
  }
  if (!(*log = dlg_text_finish(&text, arena))) return dlg_no_memory();
  if (!refused || refused < translation->kernel_count) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "%sTo run it there, " HINT, *log);
}

dlgpu_status dlg_translated_list(const dlg_translation *translation, dlg_compiled *compiled) {
  compiled->kernels =
      dlg_arena_array(&compiled->arena, translation->kernel_count, sizeof *compiled->kernels);
  compiled->kernel_count = compiled->kernels ? translation->kernel_count : 0;
  for (size_t i = 0; i < compiled->kernel_count; i++) {
    compiled->kernels[i] = translation->kernels[i].signature;
    if (translation->kernels[i].signature.refusal) compiled->kernels[i].entry = "";
  }
  return compiled->kernels ? DLGPU_OK : dlg_no_memory();
}

dlgpu_status dlg_translated_check(const dlg_translated_kernel *kernel) {
  if (!kernel->signature.refusal) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "%s; to run the kernel %s on OpenCL, " HINT,
                  kernel->signature.refusal, kernel->signature.name);
}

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

dlgpu_status dlg_variables_open(dlgpu_context *context, const dlg_module *module, dlg_buffer *out) {
  size_t size = module->translation.variable_bytes;
  if (!dlg_is_translated(&module->translation) || !size) return DLGPU_OK;
  if (size > dlg_info(context)->max_allocation)
    return dlg_fail(DLGPU_ERR_LIMIT,
                    "the program's variables take %zu bytes, past the device's limit of %llu", size,
                    (unsigned long long)dlg_info(context)->max_allocation);
  dlg_buffer buffer = {.kind = DLG_BUFFER_DEVICE, .size = dlg_round_up(size, 4)};
  DLG_TRY(context->backend->buffer_open(&context->driver, &buffer));
  *out = buffer;
  return initialize(context, module->handle, out);
}

const dlg_variable *dlg_variable_called(const dlg_translation *translation, const char *name) {
  for (size_t i = 0; i < translation->variable_count; i++)
    if (dlg_same_name(translation->variables[i].name, name + strspn(name, " &:")))
      return &translation->variables[i];
  return NULL;
}
