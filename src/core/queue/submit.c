#include "core/queue/submit.h"

#include "core/memory/staging.h"
#include "core/queue/recording.h"

static DLG_NOINLINE dlgpu_status join_crowd(dlgpu_stream *stream, dlg_block *block) {
  if (dlg_block_is_exposed(block) || dlg_crowd_has(atomic_load(&block->crowd), stream->seat))
    return DLGPU_OK;
  DLG_TRY(dlg_stream_follow(stream, block->previous));
  dlg_spin_acquire(&block->crowd_lock);
  dlgpu_status status = dlg_crowd_add(&block->crowd, stream->seat);
  if (status == DLGPU_OK) atomic_fetch_or(&block->users, DLG_CROWD_BIT);
  dlg_spin_release(&block->crowd_lock);
  return status;
}

/* The pool's promise: a stream's first use of a block comes after its previous owner's last. */
static dlgpu_status order_after_previous_owner(dlgpu_stream *stream, dlg_block *block) {
  if (atomic_load_explicit(&block->users, memory_order_acquire) & stream->own_bit) return DLGPU_OK;
  if (!stream->own_bit) return join_crowd(stream, block);
  if (block->previous.streams & ~stream->own_bit)
    DLG_TRY(dlg_stream_follow(stream, block->previous));
  atomic_fetch_or(&block->users, stream->own_bit);
  return DLGPU_OK;
}

dlgpu_status dlg_uses_prepare(dlgpu_stream *stream, const dlg_uses *uses) {
  dlgpu_status status = DLGPU_OK;
  for (size_t i = 0; i < uses->count && status == DLGPU_OK; i++)
    status = order_after_previous_owner(stream, uses->blocks[i]);
  if (status == DLGPU_OK && uses->has_managed)
    status = dlg_managed_begin_use(stream, uses->blocks, uses->count, uses->follows_addresses);
  /* The waits that were queued now stand for the previous owners' work. */
  if (status != DLGPU_OK) dlg_uses_stamp(stream, uses);
  return status;
}

static void end_span(dlgpu_stream *stream, void *start, const dlg_command *command,
                     const char *name) {
  if (command->kind == DLG_LAUNCH)
    dlg_trace_end(stream, start, "kernel", name, 0);
  else if (command->kind == DLG_FILL)
    dlg_trace_end(stream, start, "fill", name, command->fill.size);
  else if (command->kind == DLG_IMAGE_COPY)
    dlg_trace_end(stream, start, "copy", name, dlg_image_copy_bytes(&command->image_copy));
  else
    dlg_trace_end(stream, start, "copy", name, command->copy.width * command->copy.rows);
}

dlgpu_status dlg_run_traced(dlgpu_stream *stream, const dlg_command *command, const char *name) {
  void *start = dlg_trace_begin(stream);
  dlgpu_status status = dlg_run_command(stream, command);
  end_span(stream, start, command, name);
  return status;
}

dlgpu_status dlg_submit(dlgpu_stream *stream, const dlg_command *command, const dlg_uses *uses,
                        const char *name) {
  if (stream->recording)
    return dlg_record_transfer(stream->recording, command, uses->blocks, uses->count);
  return dlg_queue(stream, command, uses, name);
}

/* In one call to the back end, which for small copies is measurably faster than two. */
static dlgpu_status copy_and_wait(dlgpu_stream *stream, const dlg_copy *copy,
                                  const dlg_uses *uses) {
  DLG_TRY(dlg_uses_begin(stream, uses));
  /* Stamped before the wait begins, so that it is known to be covered by it. */
  dlg_uses_end(stream, uses);
  uint64_t tick = dlg_wait_begins(stream);
  dlgpu_status status = stream->context->backend->copy(&stream->driver, copy, true);
  if (status == DLGPU_OK) {
    dlg_wait_ended(stream, tick);
    return DLGPU_OK;
  }
  dlg_uses_stamp(stream, uses);
  /* It may be the wait that failed, and the caller is about to free the host's side. */
  bool is_lost =
      status == DLGPU_ERR_DEVICE_LOST || dlg_stream_drain(stream) == DLGPU_ERR_DEVICE_LOST;
  return is_lost ? DLGPU_ERR_DEVICE_LOST : status;
}

static DLG_NOINLINE dlgpu_status copy_staged(dlgpu_stream *stream, const dlg_command *copy,
                                             const dlg_uses *uses, const char *name) {
  dlgpu_status status = dlg_uses_begin(stream, uses);
  if (status == DLGPU_OK) {
    void *start = stream->context->is_traced ? dlg_trace_begin(stream) : NULL;
    status = dlg_staging_copy(stream, &copy->copy);
    if (start) end_span(stream, start, copy, name);
    dlg_uses_end(stream, uses);
  }
  bool is_over = true;
  dlgpu_status drained = dlg_stream_try_drain(stream, &is_over);
  (is_over ? dlg_staging_release : dlg_staging_abandon)(stream->context);
  return status == DLGPU_OK ? drained : status;
}

dlgpu_status dlg_submit_and_wait(dlgpu_stream *stream, const dlg_command *copy,
                                 const dlg_uses *uses, const char *name) {
  dlgpu_context *context = stream->context;
  bool is_plain = !uses->has_managed && !context->is_traced && !atomic_load(&context->sleeps) &&
                  !atomic_load(&stream->held_count);
  bool is_staged = copy->copy.width >= DLG_SMALLEST_STAGED_COPY && !uses->has_managed &&
                   dlg_staging_claim(context, &copy->copy);
  if (is_staged || is_plain) {
    dlgpu_status status = is_staged ? copy_staged(stream, copy, uses, name)
                                    : copy_and_wait(stream, &copy->copy, uses);
    if (status != DLGPU_ERR_OUT_OF_MEMORY) return status;
  }
  /* The general way needs no pinned memory, and knows how to make room on the device. */
  DLG_TRY(dlg_submit(stream, copy, uses, name));
  return dlg_stream_drain(stream);
}

dlgpu_status dlg_work_failed(const char *call, dlgpu_stream *stream, dlgpu_status status) {
  status = dlg_finish_on_stream(call, stream, status);
  if (stream && stream->recording && status != DLGPU_ERR_FORKED)
    dlg_record_failure(stream->recording, status);
  return status;
}
