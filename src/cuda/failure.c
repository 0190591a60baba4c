/* The driver says only that a kernel has failed. To learn where, a module that can fail is given
 * the address of a record in pinned memory, which the host can still read once the context is lost.
 */
#include "base/failure.h"
#include "cuda/driver.h"

/* The variable that takes the address; see src/headers/failure.cuh. Code that cannot fail lacks it.
 */
static const char SYMBOL[] = "_ZZ14__dlgpu_reportPKcE6record";

static bool can_fail(const dlg_compiled *compiled) {
  const char *end = compiled->code + compiled->size;
  for (const char *at = compiled->code; (at = memchr(at, *SYMBOL, (size_t)(end - at))); at++)
    if (dlg_starts_with(at, SYMBOL)) return true;
  return false;
}

/* Under the state's lock. */
static dlgpu_status make_record(const dlg_driver_context *context, dlg_cuda_context *state) {
  if (state->record.host) return DLGPU_OK;
  dlg_buffer record = {.kind = DLG_BUFFER_PINNED, .size = sizeof(dlg_failure_record)};
  DLG_TRY(dlg_cuda_buffer_open(context, &record));
  memset(record.host, 0, record.size);
  state->record = record;
  return DLGPU_OK;
}

/* On a stream of its own, so that loading waits for none of the user's work. */
static dlgpu_status write_address(const dlg_driver_context *context, uint64_t variable,
                                  uint64_t address) {
  dlg_driver_stream stream = {.context = context};
  DLG_TRY(dlg_cuda_stream_open(&stream, false));
  const dlg_copy copy = {
      .to.buffer = variable, .from.host = &address, .width = sizeof address, .rows = 1};
  dlgpu_status status = dlg_cuda_copy(&stream, &copy, true);
  dlg_cuda_stream_close(&stream);
  return status;
}

dlgpu_status dlg_cuda_watch_module(const dlg_driver_context *context, const dlg_compiled *compiled,
                                   void *module) {
  if (!can_fail(compiled)) return DLGPU_OK;
  dlg_buffer variable = {0};
  dlgpu_status status = dlg_cuda_module_global(context, module, SYMBOL, &variable);
  if (status != DLGPU_OK) return status == DLGPU_ERR_NOT_FOUND ? DLGPU_OK : status;
  dlg_cuda_context *state = context->state;
  dlg_lock(&state->lock);
  status = make_record(context, state);
  dlg_unlock(&state->lock);
  return status == DLGPU_OK ? write_address(context, variable.handle, state->record.handle)
                            : status;
}

void dlg_cuda_explain_loss(const dlg_driver_context *context) {
  dlg_cuda_context *state = context->state;
  dlg_lock(&state->lock);
  const dlg_failure_record *record = state->record.host;
  dlg_unlock(&state->lock);
  int native = dlg_cause_native();
  if (record && record->claim) {
    dlg_failure_report(record);
    dlg_note_native_cause(native, "%s; the device is lost to this process", dlg_cause());
  }
  dlg_blame_assertion(native == CUDA_ERROR_ASSERT);
}
