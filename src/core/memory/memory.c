/* Allocating, slicing and freeing. */
#include "core/memory/host.h"

static dlgpu_status check_size(const dlgpu_context *context, size_t size) {
  uint64_t largest = dlg_info(context)->max_allocation;
  if (size <= largest) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_LIMIT,
                  "%zu bytes is more than the largest allocation of this device, %llu bytes", size,
                  (unsigned long long)largest);
}

static dlgpu_status explain_failure(dlgpu_status status, size_t size) {
  return dlg_fail_reworded(status, "cannot allocate %zu bytes: %s", size, dlg_cause());
}

static dlgpu_status allocate(dlgpu_context *context, size_t size, dlgpu_mem *out) {
  DLG_TRY(DLG_OUTPUT(out));
  if (!context) return dlg_check_context(context);
  if (dlg_forked() ||
      DLG_UNLIKELY(atomic_load_explicit(&context->must_admit, memory_order_relaxed)))
    DLG_TRY(dlg_admit(context, DLG_CALL_MALLOC));
  DLG_TRY(check_size(context, size));
  if (DLG_UNLIKELY(!size)) return DLGPU_OK;
  dlgpu_status status = dlg_pool_take(context, size, out);
  return status == DLGPU_OK ? DLGPU_OK : explain_failure(status, size);
}

dlgpu_status dlgpu_malloc(dlgpu_context *context, size_t size, dlgpu_mem *out) {
  return dlg_finish_on(__func__, context, allocate(context, size, out));
}

static dlgpu_status allocate_for_host(dlgpu_context *context, dlg_buffer buffer, dlgpu_mem *out,
                                      void **host) {
  if (host) *host = NULL;
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_admit(context, DLG_CALL_MALLOC));
  DLG_TRY(check_size(context, buffer.size));
  if (!buffer.size) return DLGPU_OK;
  dlg_block *block;
  dlgpu_status status = dlg_block_open(context, buffer, &block);
  if (status == DLGPU_ERR_OUT_OF_MEMORY && dlg_pools_make_room(context))
    status = dlg_block_open(context, buffer, &block);
  if (status != DLGPU_OK) return explain_failure(status, buffer.size);
  dlg_host_block_add(block);
  if (host) *host = block->buffer.host;
  dlg_block_publish(block, buffer.size, out);
  return DLGPU_OK;
}

dlgpu_status dlgpu_malloc_managed(dlgpu_context *context, size_t size, dlgpu_mem *out,
                                  void **host) {
  dlg_buffer buffer = {.kind = DLG_BUFFER_MANAGED, .size = size};
  return dlg_finish_on(__func__, context, allocate_for_host(context, buffer, out, host));
}

dlgpu_status dlgpu_malloc_pinned(dlgpu_context *context, size_t size, dlgpu_mem *out, void **host) {
  dlg_buffer buffer = {.kind = DLG_BUFFER_PINNED, .size = size};
  return dlg_finish_on(__func__, context, allocate_for_host(context, buffer, out, host));
}

void *dlgpu_mem_host(dlgpu_mem mem) {
  dlg_block *block;
  if (dlg_forked() || dlg_block_pin(mem, &block) != DLGPU_OK) return NULL;
  char *host = block->buffer.host;
  dlg_block_unpin(block);
  return host ? host + mem.offset : NULL;
}

static DLG_COLD DLG_NOINLINE dlgpu_status free_other(dlgpu_mem mem) {
  if (dlg_is_null(mem)) return DLGPU_OK;
  dlg_block *block;
  DLG_TRY(dlg_block_pin(mem, &block));
  bool is_global = atomic_load(&block->is_global);
  dlg_block_unpin(block);
  return dlg_invalid("the memory is %s", is_global
                                             ? "a program's variable, and goes with the program"
                                             : "a slice; free the whole allocation");
}

static dlgpu_status release(dlgpu_mem mem) {
  if (dlg_forked()) return DLGPU_OK;
  /* If the block has passed to another owner, what is read here is wrong, and the kill fails. */
  dlg_block *block = dlg_block_at(mem.id);
  bool is_whole =
      block && !mem.offset && mem.size == dlg_block_size(block) && !atomic_load(&block->is_global);
  return is_whole && mem.id ? dlg_block_kill_at(block, mem.id) : free_other(mem);
}

dlgpu_status dlgpu_free(dlgpu_mem mem) {
  return dlg_finish(__func__, release(mem));
}

dlgpu_mem dlgpu_slice(dlgpu_mem mem, size_t offset, size_t size) {
  if (offset > mem.size || size > mem.size - offset || mem.offset > UINT64_MAX - offset)
    return (dlgpu_mem){DLG_BAD_SLICE, 0, 0};
  return (dlgpu_mem){mem.id, mem.offset + offset, size};
}

static dlgpu_status query(dlgpu_context *context, dlgpu_memory_stat stat, uint64_t *bytes) {
  DLG_TRY(DLG_OUTPUT(bytes));
  DLG_TRY(dlg_check_context(context));
  if (stat == DLGPU_MEMORY_DEVICE_FREE && context->backend->memory_available)
    return context->backend->memory_available(&context->driver, bytes);
  dlg_pool *pool = &context->pool;
  dlg_spin_acquire(&pool->lock);
  uint64_t total = dlg_info(context)->total_memory, held = pool->in_use + pool->pooled;
  const uint64_t figures[] = {[DLGPU_MEMORY_IN_USE] = pool->in_use,
                              [DLGPU_MEMORY_PEAK] = pool->peak,
                              [DLGPU_MEMORY_POOLED] = pool->pooled,
                              [DLGPU_MEMORY_DEVICE_FREE] = held < total ? total - held : 0};
  dlg_spin_release(&pool->lock);
  if ((size_t)stat >= DLG_COUNT(figures))
    return dlg_invalid("%d is not a dlgpu_memory_stat", (int)stat);
  *bytes = figures[stat];
  return DLGPU_OK;
}

dlgpu_status dlgpu_memory_query(dlgpu_context *context, dlgpu_memory_stat stat, uint64_t *bytes) {
  return dlg_finish_on(__func__, context, query(context, stat, bytes));
}

dlgpu_status dlgpu_memory_trim(dlgpu_context *context) {
  dlgpu_status status = dlg_check_context(context);
  if (status != DLGPU_OK) return dlg_finish(__func__, status);
  dlg_retry_postponed();
  dlg_pool_shrink(context, 0);
  return DLGPU_OK;
}
