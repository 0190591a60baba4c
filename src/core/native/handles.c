/* The drivers' own handles, out and in, and the driver's current context. */
#include "core/memory/block.h"
#include "core/program/program.h"

#include <dlgpu/profile.h>

void *dlgpu_device_native(const dlgpu_device *device) {
  return device ? ((const dlg_device *)device)->handle : NULL;
}

void *dlgpu_context_native(const dlgpu_context *context) {
  return context ? dlg_native(context->backend, context->driver.handle) : NULL;
}

void *dlgpu_stream_native(const dlgpu_stream *stream) {
  if (!stream || stream->context->backend->is_own_driver) return NULL;
  if (!stream->recording && !dlg_forked()) dlg_stream_expose((dlgpu_stream *)stream);
  return stream->driver.handle;
}

void *dlgpu_program_native(const dlgpu_program *program) {
  if (!program) return NULL;
  atomic_store(&((dlgpu_program *)program)->was_launched, true);
  return dlg_native(program->context->backend, program->module.handle);
}

void *dlgpu_kernel_native(dlgpu_kernel *kernel) {
  if (!kernel) return NULL;
  atomic_store(&kernel->program->was_launched, true);
  atomic_store(&kernel->usual.driver.is_exposed, true);
  return dlg_native(kernel->context->backend, kernel->usual.driver.handle);
}

static dlgpu_status expose(dlg_block *block, dlgpu_mem mem, uint64_t *handle, uint64_t *offset) {
  dlgpu_context *context = block->context;
  DLG_TRY(dlg_check_context(context));
  if (block->needs_hand_over)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                    "on OpenCL, managed memory has no handle for foreign work");
  DLG_TRY(dlg_context_note(context, dlg_wait_for(context, block->previous)));
  dlg_block_expose(block);
  *handle = block->buffer.handle;
  *(context->backend->has_addresses ? handle : offset) += block->base + mem.offset;
  return DLGPU_OK;
}

static dlgpu_status mem_native(dlgpu_mem mem, uint64_t *handle, uint64_t *offset) {
  dlgpu_status status = DLG_OUTPUT(offset);
  DLG_TRY(DLG_OUTPUT(handle));
  DLG_TRY(status);
  DLG_TRY(dlg_check_process());
  if (dlg_is_null(mem)) return DLGPU_OK;
  dlg_block *block;
  DLG_TRY(dlg_block_pin(mem, &block));
  status = expose(block, mem, handle, offset);
  dlg_block_unpin(block);
  return status;
}

dlgpu_status dlgpu_mem_native(dlgpu_mem mem, uint64_t *handle, uint64_t *offset) {
  return dlg_finish(__func__, mem_native(mem, handle, offset));
}

static dlgpu_status device_attribute(const dlg_device *device, int attribute, void *value,
                                     size_t size) {
  DLG_TRY(dlg_check_process());
  if (!device || !value) return dlg_invalid("the %s is NULL", device ? "value" : "device");
  memset(value, 0, size);
  DLG_TRY(dlg_require_driver(device->backend));
  return device->backend->device_attribute(device, attribute, value, size);
}

dlgpu_status dlgpu_device_attribute(const dlgpu_device *device, int attribute, void *value,
                                    size_t size) {
  return dlg_finish(__func__, device_attribute((const dlg_device *)device, attribute, value, size));
}

static dlgpu_status open_foreign(dlgpu_context *context, uint64_t handle, uint64_t offset,
                                 uint64_t size, dlg_block **out) {
  DLG_TRY(dlg_check_context(context));
  /* An empty tensor has no address, and is still to be released. */
  bool has_addresses = context->backend->has_addresses;
  if (!handle && (size || !has_addresses)) return dlg_invalid("the handle is 0");
  if (offset > SIZE_MAX - size || handle > UINT64_MAX - offset - size)
    return dlg_invalid("the range is past the end of any memory");
  DLG_TRY(dlg_block_open(
      context,
      (dlg_buffer){.kind = DLG_BUFFER_FOREIGN, .size = (size_t)(offset + size), .handle = handle},
      out));
  /* An address counts towards alignment as an offset does. */
  size_t low_bits = has_addresses ? handle % 256 : 0;
  (*out)->buffer.handle -= low_bits;
  (*out)->base = (size_t)offset + low_bits;

  return DLGPU_OK;
}

dlgpu_status dlgpu_mem_wrap(dlgpu_context *context, uint64_t handle, uint64_t offset, size_t size,
                            void (*release)(void *user), void *user, dlgpu_mem *out) {
  dlg_block *block;
  dlgpu_status status = DLG_OUTPUT(out);
  if (status == DLGPU_OK) status = open_foreign(context, handle, offset, size, &block);
  if (status != DLGPU_OK) return dlg_finish_on(__func__, context, status);
  block->release = release;
  block->user = user;
  dlg_block_publish(block, (size_t)size, out);
  return DLGPU_OK;
}

dlgpu_status dlgpu_context_push(dlgpu_context *context) {
  dlgpu_status status = dlg_check_context(context);
  if (status == DLGPU_OK && context->backend->context_push)
    status = context->backend->context_push(&context->driver);
  return dlg_finish_on(__func__, context, status);
}

static dlgpu_status check_current(const dlgpu_context *context) {
  DLG_TRY(dlg_check_process());
  if (!context) return dlg_invalid("the context is NULL");
  void *current = context->driver.handle;
  if (context->backend->context_current) DLG_TRY(context->backend->context_current(&current));
  return current == context->driver.handle
             ? DLGPU_OK
             : dlg_invalid("the context is not current on this thread");
}

bool dlgpu_context_is_current(const dlgpu_context *context) {
  return check_current(context) == DLGPU_OK;
}

/* It works on a lost device too, so that the caller's stack of contexts stays balanced. */
static dlgpu_status pop(const dlgpu_context *context) {
  DLG_TRY(check_current(context));
  if (context->backend->context_pop) context->backend->context_pop();
  return DLGPU_OK;
}

dlgpu_status dlgpu_context_pop(dlgpu_context *context) {
  return dlg_finish(__func__, pop(context));
}

static dlgpu_status profile(dlgpu_context *context, bool on) {
  DLG_TRY(dlg_check_context(context));
  if (!context->backend->profile) return DLGPU_OK;
  DLG_TRY(context->backend->profile(&context->driver, on));
  atomic_store(&context->is_profiling, on);
  return DLGPU_OK;
}

dlgpu_status dlgpu_profiler_start(dlgpu_context *context) {
  return dlg_finish_on(__func__, context, profile(context, true));
}

dlgpu_status dlgpu_profiler_stop(dlgpu_context *context) {
  return dlg_finish_on(__func__, context, profile(context, false));
}
