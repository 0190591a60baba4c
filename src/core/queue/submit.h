/* Putting checked commands on a stream, with the bookkeeping for the memory that they use. */
#ifndef DLG_SUBMIT_H
#define DLG_SUBMIT_H

#include "core/memory/block.h"
#include "core/wait/managed.h"

/* The blocks that one call has pinned. The caller provides the room. */
typedef struct dlg_uses {
  dlg_block **blocks;
  size_t count;
  uint64_t strangers;     /* the streams, as in dlg_past, to which some of them are new */
  bool has_managed;       /* some must be handed over to the device first */
  bool follows_addresses; /* then it has managed memory too: all that has an address */
} dlg_uses;

/* Pins the block behind `mem`, which is not the null pointer, and checks the range. */
static inline dlgpu_status dlg_uses_add(dlg_uses *uses, dlgpu_mem mem, dlg_block **block) {
  DLG_TRY(dlg_block_pin(mem, block));
  uses->blocks[uses->count++] = *block;
  uses->strangers |= ~atomic_load_explicit(&(*block)->users, memory_order_acquire);
  uses->has_managed |= (*block)->needs_hand_over;
  return DLGPU_OK;
}

static inline void dlg_uses_release(dlg_uses *uses) {
  size_t count = uses->count;
  if (!count) return;
  uses->count = 0;
  for (dlg_block *const *blocks = uses->blocks; count; count--)
    dlg_block_unpin(blocks[count - 1]);
}

/* Notes that the blocks are used by work that has been queued by now. */
static inline void dlg_uses_stamp(dlgpu_stream *stream, const dlg_uses *uses) {
  uint64_t now = dlg_stream_stamp(stream);
  dlg_block *const *blocks = uses->blocks;
  for (size_t i = uses->count; i; i--) {
    atomic_uint_least64_t *used_at = &blocks[i - 1]->used_at;
    uint64_t seen = atomic_load_explicit(used_at, memory_order_relaxed);
    while (seen < now && !atomic_compare_exchange_weak(used_at, &seen, now)) {
    }
  }
}

/* The rare parts of what follows. */
dlgpu_status dlg_uses_prepare(dlgpu_stream *stream, const dlg_uses *uses);
dlgpu_status dlg_run_traced(dlgpu_stream *stream, const dlg_command *command, const char *name);

/* Between these two, work that uses the blocks may be queued. `end` follows a successful `begin`.
 * There is nothing to prepare for device memory that the stream has used before. */
static inline dlgpu_status dlg_uses_begin(dlgpu_stream *stream, const dlg_uses *uses) {
  bool is_new = uses->has_managed || !(~uses->strangers & stream->own_bit);
  return DLG_UNLIKELY(is_new) ? dlg_uses_prepare(stream, uses) : DLGPU_OK;
}

static inline void dlg_uses_end(dlgpu_stream *stream, const dlg_uses *uses) {
  dlg_uses_stamp(stream, uses);
  if (DLG_UNLIKELY(uses->has_managed)) dlg_managed_end_use(stream);
}

/* Straight to the back end. */
static inline dlgpu_status dlg_run_command(dlgpu_stream *stream, const dlg_command *command) {
  const dlg_backend *backend = stream->context->backend;
  if (command->kind == DLG_LAUNCH) return backend->launch(&stream->driver, &command->launch);
  if (command->kind == DLG_IMAGE_COPY)
    return backend->image_copy(&stream->driver, &command->image_copy);
  return command->kind == DLG_COPY ? backend->copy(&stream->driver, &command->copy, false)
                                   : backend->fill(&stream->driver, &command->fill);
}

/* Queues a command on a stream that is no recorder. `name` is for the trace. */
static DLG_ALWAYS_INLINE dlgpu_status dlg_queue(dlgpu_stream *stream, const dlg_command *command,
                                                const dlg_uses *uses, const char *name) {
  for (bool is_retry = false;; is_retry = true) {
    dlgpu_status status = dlg_uses_begin(stream, uses);
    if (status == DLGPU_OK) {
      status = DLG_UNLIKELY(stream->context->is_traced) ? dlg_run_traced(stream, command, name)
                                                        : dlg_run_command(stream, command);
      dlg_uses_end(stream, uses);
    }
    /* OpenCL drivers may take a buffer's memory only at its first use. */
    if (status != DLGPU_ERR_OUT_OF_MEMORY || is_retry || !dlg_pools_make_room(stream->context))
      return status;
  }
}

/* Queues a copy or a fill, or on a recorder records it. */
dlgpu_status dlg_submit(dlgpu_stream *stream, const dlg_command *command, const dlg_uses *uses,
                        const char *name);
/* Returns with the copy complete. */
dlgpu_status dlg_submit_and_wait(dlgpu_stream *stream, const dlg_command *copy,
                                 const dlg_uses *uses, const char *name);

/* What a call that queues work ends with: a failure also spoils a recording. */
dlgpu_status dlg_work_failed(const char *call, dlgpu_stream *stream, dlgpu_status status) DLG_COLD;

static inline dlgpu_status dlg_finish_work(const char *call, dlgpu_stream *stream,
                                           dlgpu_status status) {
  return status == DLGPU_OK ? DLGPU_OK : dlg_work_failed(call, stream, status);
}

/* The same for a call that notes a lost device itself, since the loss may be another context's. */
static inline dlgpu_status dlg_finish_noted(const char *call, dlgpu_stream *stream,
                                            dlgpu_status status) {
  return stream && stream->recording ? dlg_finish_work(call, stream, status)
                                     : dlg_finish(call, status);
}

#endif
