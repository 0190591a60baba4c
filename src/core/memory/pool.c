#include "core/memory/host.h"
#include "core/memory/reach.h"

enum { SMALLEST_BLOCK = 256 };
static const uint64_t LARGEST_DEFAULT_LIMIT = (uint64_t)4 << 30;

typedef struct size_class {
  size_t index, capacity;
} size_class;

static size_class classify(size_t size) {
  if (size <= SMALLEST_BLOCK) return (size_class){0, SMALLEST_BLOCK};
  size_t top_bit = 63 - (size_t)__builtin_clzll(size - 1), eighths = (size - 1) >> (top_bit - 3);
  return (size_class){1 + (top_bit - 8) * 8 + (eighths - 8), (eighths + 1) << (top_bit - 3)};
}

void dlg_pool_init(dlg_pool *pool, const dlgpu_device *device) {
  uint64_t share = device->total_memory / 16;
  pool->limit = share < LARGEST_DEFAULT_LIMIT ? share : LARGEST_DEFAULT_LIMIT;
  dlg_list_init(&pool->by_age);
  for (size_t i = 0; i < DLG_SIZE_CLASSES; i++)
    dlg_list_init(&pool->by_size[i]);
}

dlgpu_status dlg_block_open(dlgpu_context *context, dlg_buffer buffer, dlg_block **out) {
  dlg_block *block;
  DLG_TRY(dlg_block_new(context, &block));
  block->buffer = buffer;
  dlgpu_status status = buffer.image ? dlg_reach_open_image(context, &block->buffer)
                                     : dlg_reach_open(context, &block->buffer);
  if (status == DLGPU_OK)
    *out = block;
  else
    dlg_block_delete(block);
  return status;
}

static void close_later(void *block) {
  dlg_block_retire_unpooled(block);
}

void dlg_block_close(dlg_block *block) {
  dlgpu_context *context = block->context;
  dlg_reach_remove(context, &block->buffer);
  if (!dlg_wait_to_release(context, block->buffer.address ? DLG_ALL_WORK : dlg_block_past(block))) {
    dlg_context_retain(context);
    dlg_postpone(context, &block->postponed, close_later, block);
    return;
  }
  if (block->buffer.host) dlg_host_block_remove(block);
  if (block->buffer.image)
    dlg_reach_close_image(context, block->buffer.image);
  else if (block->buffer.handle)
    context->backend->buffer_close(&context->driver, &block->buffer);
  if (block->release) block->release(block->user);
  dlg_block_delete(block);
}

static inline void unlist(dlg_pool *pool, dlg_block *block) {
  dlg_list_bypass(&block->by_size);
  dlg_list_bypass(&block->by_age);
  pool->pooled -= block->buffer.size;
}

static inline void count_as_live(dlgpu_context *context, size_t size) {
  dlg_pool *pool = &context->pool;
  pool->live_blocks++;
  pool->in_use += size;
  if (pool->in_use > pool->peak) pool->peak = pool->in_use;
  if (pool->is_closed) dlg_context_retain(context);
}

static DLG_NOINLINE dlgpu_status take_from_driver(dlgpu_context *context, size_t size,
                                                  uint64_t limit, dlgpu_mem *out) {
  size_t capacity = classify(size).capacity;
  if (capacity > limit || capacity > dlg_info(context)->max_allocation) capacity = size;
  dlg_block *block;
  dlgpu_status status = dlg_block_open(context, (dlg_buffer){.size = capacity}, &block);
  if (status == DLGPU_ERR_OUT_OF_MEMORY) {
    dlg_pools_make_room(context);
    capacity = size;
    status = dlg_block_open(context, (dlg_buffer){.size = capacity}, &block);
  }
  DLG_TRY(status);
  size_class fitting = classify(size);
  block->pooled_with = capacity == fitting.capacity ? &context->pool.by_size[fitting.index] : NULL;
  dlg_spin_acquire(&context->pool.lock);
  count_as_live(context, size);
  dlg_spin_release(&context->pool.lock);
  dlg_block_go_live(block, size, out);
  return DLGPU_OK;
}

dlgpu_status dlg_pool_take(dlgpu_context *context, size_t size, dlgpu_mem *out) {
  dlg_pool *pool = &context->pool;
  dlg_link *kept = &pool->by_size[classify(size).index];
  dlg_spin_acquire(&pool->lock);
  uint64_t limit = pool->limit;
  dlg_block *block = dlg_list_is_empty(kept) ? NULL : DLG_ITEM(kept->previous, dlg_block, by_size);
  if (block) {
    unlist(pool, block);
    count_as_live(context, size);
  }
  dlg_spin_release(&pool->lock);
  if (!block) return take_from_driver(context, size, limit, out);
  dlg_block_go_live(block, size, out);
  return DLGPU_OK;
}

/* Gives up a hold on the context. */
static DLG_NOINLINE void give_to_driver(dlgpu_context *context, dlg_block *block, uint64_t limit) {
  if (block) dlg_block_close(block);
  dlg_pool_shrink(context, limit);
  dlg_context_release(context);
}

/* An exposed block has every bit among its users, and so comes this way too. */
static DLG_NOINLINE void pass_on_crowd(dlg_block *block) {
  dlg_crowd_release(&block->context->driver, block->previous.crowd);
  block->previous.crowd = atomic_exchange(&block->crowd, NULL);
  if (dlg_block_is_exposed(block)) block->pooled_with = NULL;
}

/* The owner's work becomes the previous owner's. If there was none, that stays as it is. */
static inline void pass_on(dlg_block *block) {
  uint64_t users = atomic_load(&block->users);
  if (!users) return;
  if ((users | block->previous.streams) & DLG_CROWD_BIT) pass_on_crowd(block);
  block->previous.streams = atomic_load(&block->users);
  block->previous.time = atomic_load(&block->used_at);
  atomic_store_explicit(&block->users, 0, memory_order_relaxed);
}

void dlg_pool_give(dlg_block *block) {
  pass_on(block);
  dlgpu_context *context = block->context;
  dlg_pool *pool = &context->pool;
  dlg_spin_acquire(&pool->lock);
  uint64_t limit = pool->limit;
  pool->live_blocks--;
  pool->in_use -= dlg_block_size(block);
  bool is_kept = block->pooled_with && block->buffer.size <= limit;
  if (is_kept) {
    dlg_list_append(block->pooled_with, &block->by_size);
    dlg_list_append(&pool->by_age, &block->by_age);
    pool->pooled += block->buffer.size;
  }
  bool has_more_to_do = !is_kept || pool->pooled > limit || pool->is_closed;
  if (has_more_to_do && !pool->is_closed) dlg_context_retain(context);
  dlg_spin_release(&pool->lock);
  if (has_more_to_do) give_to_driver(context, is_kept ? NULL : block, limit);
}

void dlg_pool_close(dlgpu_context *context) {
  dlg_spin_acquire(&context->pool.lock);
  context->pool.is_closed = true;
  atomic_fetch_add(&context->holds, context->pool.live_blocks);
  dlg_spin_release(&context->pool.lock);
  dlg_pool_set_limit(context, 0);
}

bool dlg_pool_shrink(dlgpu_context *context, uint64_t bytes) {
  dlg_pool *pool = &context->pool;
  for (bool freed_any = false;; freed_any = true) {
    dlg_spin_acquire(&pool->lock);
    dlg_block *oldest =
        pool->pooled > bytes ? DLG_ITEM(pool->by_age.next, dlg_block, by_age) : NULL;
    if (oldest) unlist(pool, oldest);
    dlg_spin_release(&pool->lock);
    if (!oldest) return freed_any;
    dlg_block_close(oldest);
  }
}

void dlg_pool_set_limit(dlgpu_context *context, uint64_t bytes) {
  dlg_spin_acquire(&context->pool.lock);
  context->pool.limit = bytes;
  dlg_spin_release(&context->pool.lock);
  dlg_pool_shrink(context, bytes);
}

typedef struct shortage {
  const dlg_device *device;
  bool freed_any;
} shortage;

static void relieve(dlgpu_context *context, void *user) {
  shortage *need = user;
  if (context->driver.device == need->device) need->freed_any |= dlg_pool_shrink(context, 0);
}

bool dlg_pools_make_room(const dlgpu_context *context) {
  shortage need = {context->driver.device, dlg_retry_postponed()};
  dlg_each_context(relieve, &need);
  return need.freed_any;
}
