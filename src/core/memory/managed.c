#include "core/memory/managed.h"

#include "core/memory/addresses.h"

/* Under the host_lock. NULL is the host. */
static void set_borrower(dlg_block *block, dlgpu_stream *stream) {
  if (block->borrower == stream) return;
  if (block->borrower) atomic_fetch_sub(&block->borrower->blocks_away, 1);
  dlg_list_remove(&block->by_age);
  block->borrower = stream;
  if (!stream) return;
  block->last_borrower = stream->seat;
  dlg_list_append(&stream->borrowed, &block->by_age);
  atomic_fetch_add(&stream->blocks_away, 1);
}

static dlg_block *first_borrowed(dlgpu_stream *stream) {
  dlg_link *list = &stream->borrowed;
  return dlg_list_is_empty(list) ? NULL : DLG_ITEM(list->next, dlg_block, by_age);
}

static dlg_block **blocks_of(dlgpu_context *context, dlg_buffer_kind kind) {
  return kind == DLG_BUFFER_PINNED ? &context->pinned_blocks : &context->managed_blocks;
}

void dlg_host_block_add(dlg_block *block) {
  dlgpu_context *context = block->context;
  block->needs_hand_over =
      block->buffer.kind == DLG_BUFFER_MANAGED && context->backend->buffer_hand_over;
  /* Asynchronous copies are given its plain address. */
  dlg_block_expose(block);
  dlg_lock(&context->host_lock);
  dlg_addresses_add(blocks_of(context, block->buffer.kind), block);
  dlg_unlock(&context->host_lock);
}

void dlg_host_block_remove(dlg_block *block) {
  dlgpu_context *context = block->context;
  dlg_lock(&context->host_lock);
  set_borrower(block, NULL);
  dlg_addresses_remove(blocks_of(context, block->buffer.kind), block);
  dlg_unlock(&context->host_lock);
}

uint64_t dlg_host_block_around(dlgpu_context *context, dlg_buffer_kind kind, const void *host) {
  dlg_lock(&context->host_lock);
  const dlg_block *block = dlg_addresses_find(*blocks_of(context, kind), host);
  uint64_t id = block ? dlg_block_id(block) : 0;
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
  if (block->last_borrower && block->last_borrower != stream->seat)
    DLG_TRY(dlg_stream_follow_seat(stream, block->last_borrower));
  if (!block->borrower)
    DLG_TRY(stream->context->backend->buffer_hand_over(&stream->driver, &block->buffer, false));
  set_borrower(block, stream);
  return DLGPU_OK;
}

dlgpu_status dlg_managed_lend(dlgpu_stream *stream, dlg_block *const *blocks, size_t count) {
  dlgpu_status status = DLGPU_OK;
  dlg_lock(&stream->context->host_lock);
  for (size_t i = 0; i < count && status == DLGPU_OK; i++)
    if (blocks[i]->needs_hand_over) status = lend(stream, blocks[i]);
  if (status == DLGPU_OK) return DLGPU_OK;
  dlg_stream_stamp(stream);
  dlg_managed_lent(stream);
  return status;
}

void dlg_managed_lent(dlgpu_stream *stream) {
  dlg_unlock(&stream->context->host_lock);
}

static dlgpu_status return_all(dlgpu_stream *stream) {
  for (dlg_block *block; (block = first_borrowed(stream));) {
    DLG_TRY(stream->context->backend->buffer_hand_over(&stream->driver, &block->buffer, true));
    dlg_stream_stamp(stream);
    set_borrower(block, NULL);
  }
  return DLGPU_OK;
}

dlgpu_status dlg_managed_return(dlgpu_stream *stream) {
  if (!atomic_load(&stream->blocks_away)) return DLGPU_OK;
  dlg_lock(&stream->context->host_lock);
  dlgpu_status status = return_all(stream);
  dlg_unlock(&stream->context->host_lock);
  return status;
}

void dlg_managed_bequeath(dlgpu_stream *stream) {
  dlg_lock(&stream->context->host_lock);
  for (dlg_block *block; (block = first_borrowed(stream));)
    set_borrower(block, stream->context->stream);
  dlg_unlock(&stream->context->host_lock);
}
