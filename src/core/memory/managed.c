#include "core/memory/managed.h"

void dlg_host_block_add(dlg_block *block) {
  dlgpu_context *context = block->context;
  block->needs_hand_over =
      block->buffer.kind == DLG_BUFFER_MANAGED && context->backend->buffer_hand_over;
  /* Asynchronous copies are given its plain address. */
  dlg_block_expose(block);
  dlg_lock(&context->host_lock);
  dlg_list_append(&context->host_blocks, &block->by_age);
  dlg_unlock(&context->host_lock);
}

void dlg_host_block_remove(dlg_block *block) {
  dlgpu_context *context = block->context;
  dlg_lock(&context->host_lock);
  if (block->is_away) atomic_fetch_sub(&context->blocks_away, 1);
  dlg_list_remove(&block->by_age);
  dlg_unlock(&context->host_lock);
}

uint64_t dlg_host_block_around(dlgpu_context *context, dlg_buffer_kind kind, const void *host) {
  uint64_t id = 0;
  dlg_lock(&context->host_lock);
  DLG_LIST_EACH (link, &context->host_blocks) {
    const dlg_block *block = DLG_ITEM(link, dlg_block, by_age);
    if (block->buffer.kind == kind &&
        (uintptr_t)host - (uintptr_t)block->buffer.host < block->buffer.size)
      id = dlg_block_id(block);
  }
  dlg_unlock(&context->host_lock);
  return id;
}

bool dlg_is_device_visible(dlgpu_context *context, const void *host) {
  if (context->backend->is_pinned) return context->backend->is_pinned(&context->driver, host);
  return dlg_host_block_around(context, DLG_BUFFER_PINNED, host) ||
         dlg_host_block_around(context, DLG_BUFFER_MANAGED, host);
}

/* Streams take turns with a block, so that one of them can return it on behalf of all. */
static dlgpu_status lend(dlgpu_stream *stream, dlg_block *block) {
  if (block->holder_serial != stream->serial)
    DLG_TRY(dlg_stream_follow(stream, (dlg_past){block->holder_bit, DLG_ALL_WORK.time}));
  block->holder_serial = stream->serial;
  block->holder_bit = stream->bit;
  if (block->is_away) return DLGPU_OK;
  DLG_TRY(stream->context->backend->buffer_hand_over(&stream->driver, &block->buffer, false));
  block->is_away = true;
  atomic_fetch_add(&stream->context->blocks_away, 1);
  return DLGPU_OK;
}

dlgpu_status dlg_managed_lend(dlgpu_stream *stream, dlg_block *const *blocks, size_t count) {
  dlgpu_status status = DLGPU_OK;
  dlg_lock(&stream->context->host_lock);
  for (size_t i = 0; i < count && status == DLGPU_OK; i++)
    if (blocks[i]->needs_hand_over) status = lend(stream, blocks[i]);
  if (status != DLGPU_OK) dlg_managed_lent(stream);
  return status;
}

void dlg_managed_lent(dlgpu_stream *stream) {
  dlg_unlock(&stream->context->host_lock);
}

static dlgpu_status return_all(dlgpu_stream *stream) {
  dlgpu_context *context = stream->context;
  DLG_LIST_EACH (link, &context->host_blocks) {
    dlg_block *block = DLG_ITEM(link, dlg_block, by_age);
    if (!block->is_away || block->holder_serial != stream->serial) continue;
    DLG_TRY(context->backend->buffer_hand_over(&stream->driver, &block->buffer, true));
    block->is_away = false;
    atomic_fetch_sub(&context->blocks_away, 1);
  }
  return DLGPU_OK;
}

dlgpu_status dlg_managed_return(dlgpu_stream *stream) {
  if (!atomic_load(&stream->context->blocks_away)) return DLGPU_OK;
  dlg_lock(&stream->context->host_lock);
  dlgpu_status status = return_all(stream);
  dlg_unlock(&stream->context->host_lock);
  return status;
}
