/* Work that a vendor's library queues for us, on memory that stays in our books. */
#include "core/native/libraries.h"
#include "core/queue/submit.h"

static dlgpu_status run_in_context(dlgpu_stream *stream, dlg_foreign_work run,
                                   const dlg_native_place *places, void *user) {
  const dlgpu_context *context = stream->context;
  const dlg_backend *backend = context->backend;
  if (backend->context_push) {
    DLG_TRY(backend->context_push(&context->driver));
    dlgpu_status status = run(places, user);
    backend->context_pop();
    return status;
  }
  DLG_TRY(run(places, user));
  /* An OpenCL stream knows of foreign work only once a command of ours follows it. */
  void *event;
  DLG_TRY(backend->event_record(&stream->driver, 0, &event));
  dlgpu_status status = backend->stream_wait(&stream->driver, event);
  backend->event_close(&context->driver, event);
  return status;
}

dlgpu_status dlg_queue_foreign(dlgpu_stream *stream, const char *name, const dlgpu_mem *mems,
                               size_t count, dlg_foreign_work run, void *user) {
  dlg_block *blocks[DLG_MOST_FOREIGN_PLACES], *block;
  dlg_native_place places[DLG_MOST_FOREIGN_PLACES];
  dlg_uses uses = {.blocks = blocks};
  dlgpu_status status = DLGPU_OK;
  for (size_t i = 0; i < count && (status = dlg_uses_add(&uses, mems[i], &block)) == DLGPU_OK; i++)
    places[i] = (dlg_native_place){block->buffer.handle, block->base + mems[i].offset};
  if (status == DLGPU_OK) status = dlg_uses_begin(stream, &uses);
  if (status == DLGPU_OK) {
    void *start = stream->context->is_traced ? dlg_trace_begin(stream) : NULL;
    status = run_in_context(stream, run, places, user);
    if (start) dlg_trace_end(stream, start, "kernel", name, 0);
    dlg_uses_end(stream, &uses);
  }
  dlg_uses_release(&uses);
  return status;
}
