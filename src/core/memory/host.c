#include "core/memory/host.h"

#include "core/memory/addresses.h"
#include "core/wait/managed.h"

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
  dlg_managed_forget(block);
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
