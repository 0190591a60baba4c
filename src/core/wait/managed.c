#include "core/wait/managed.h"

#include "core/wait/wait.h"

/* Under the host_lock. NULL is the host. */
static void set_holder(dlg_block *block, dlgpu_stream *stream) {
  if (block->holder == stream) return;
  if (block->holder) atomic_fetch_sub(&block->holder->held_count, 1);
  dlg_list_remove(&block->by_age);
  block->holder = stream;
  if (!stream) return;
  block->last_holder = stream->seat;
  dlg_list_append(&stream->held, &block->by_age);
  atomic_fetch_add(&stream->held_count, 1);
}

static dlg_block *first_held(dlgpu_stream *stream) {
  dlg_link *list = &stream->held;
  return dlg_list_is_empty(list) ? NULL : DLG_ITEM(list->next, dlg_block, by_age);
}

void dlg_managed_forget(dlg_block *block) {
  set_holder(block, NULL);
}

/* Streams take turns with a block, so that one of them can hand it back on behalf of all. */
static dlgpu_status hand_to_device(dlgpu_stream *stream, dlg_block *block) {
  if (block->last_holder && block->last_holder != stream->seat)
    DLG_TRY(dlg_stream_follow_seat(stream, block->last_holder));
  if (!block->holder)
    DLG_TRY(stream->context->backend->buffer_hand_over(&stream->driver, &block->buffer, false));
  set_holder(block, stream);
  return DLGPU_OK;
}

/* Of a tree of memory/addresses.h. */
static dlgpu_status hand_reach_to_device(dlgpu_stream *stream, dlg_block *tree) {
  for (; tree; tree = tree->higher) {
    DLG_TRY(hand_reach_to_device(stream, tree->lower));
    if (tree->buffer.place_in_reach) DLG_TRY(hand_to_device(stream, tree));
  }
  return DLGPU_OK;
}

dlgpu_status dlg_managed_begin_use(dlgpu_stream *stream, dlg_block *const *blocks, size_t count,
                                   bool follows_addresses) {
  dlg_lock(&stream->context->host_lock);
  dlgpu_status status =
      hand_reach_to_device(stream, follows_addresses ? stream->context->managed_blocks : NULL);
  for (size_t i = 0; i < count && status == DLGPU_OK; i++)
    if (blocks[i]->needs_hand_over) status = hand_to_device(stream, blocks[i]);
  if (status == DLGPU_OK) return DLGPU_OK;
  dlg_stream_stamp(stream);
  dlg_managed_end_use(stream);
  return status;
}

void dlg_managed_end_use(dlgpu_stream *stream) {
  dlg_unlock(&stream->context->host_lock);
}

static dlgpu_status hand_all_back(dlgpu_stream *stream) {
  for (dlg_block *block; (block = first_held(stream));) {
    DLG_TRY(stream->context->backend->buffer_hand_over(&stream->driver, &block->buffer, true));
    dlg_stream_stamp(stream);
    set_holder(block, NULL);
  }
  return DLGPU_OK;
}

dlgpu_status dlg_managed_hand_back(dlgpu_stream *stream) {
  if (!atomic_load(&stream->held_count)) return DLGPU_OK;
  dlg_lock(&stream->context->host_lock);
  dlgpu_status status = hand_all_back(stream);
  dlg_unlock(&stream->context->host_lock);
  return status;
}

void dlg_managed_pass_to_default(dlgpu_stream *stream) {
  dlg_lock(&stream->context->host_lock);
  for (dlg_block *block; (block = first_held(stream));)
    set_holder(block, stream->context->stream);
  dlg_unlock(&stream->context->host_lock);
}
