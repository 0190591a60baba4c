/* What stands behind a dlgpu_mem.
 *
 * Blocks live in a table and never move or go away, so any id can be looked up safely. An id is a
 * block's index and generation. The generation, whether the block is live, and how many calls have
 * it pinned share one atomic word: a free that races with a launch either comes first, and the
 * launch is refused, or leaves the block for the launch to retire. */
#ifndef DLG_BLOCK_H
#define DLG_BLOCK_H

#include "core/memory/pool.h"
#include "core/wait/wait.h"

/* The id of a slice that is out of range. */
#define DLG_BAD_SLICE UINT64_MAX

/* A block that is not yet live, all zero but for its context. */
dlgpu_status dlg_block_new(dlgpu_context *context, dlg_block **out);
void dlg_block_delete(dlg_block *block);

/* An id is [generation:40][index:24], and a state is [generation:40][live:1][pins:23]. */
enum {
  DLG_MAX_BLOCKS = 1 << 24,
  DLG_LOW_BITS = DLG_MAX_BLOCKS - 1,
  DLG_LIVE = DLG_MAX_BLOCKS / 2,
  DLG_PINS = DLG_LIVE - 1,
  DLG_CHUNK_BLOCKS = 1024
};

extern _Atomic(dlg_block *) dlg_block_chunks[DLG_MAX_BLOCKS / DLG_CHUNK_BLOCKS];

void dlg_block_retire_unpooled(dlg_block *block);
/* Says why `mem` cannot be pinned. */
void dlg_block_explain(uint64_t id) DLG_COLD;

/* What follows is on the path of every launch, malloc and free, and so is inline. */

static inline dlg_block *dlg_block_at(uint64_t id) {
  size_t index = id & DLG_LOW_BITS;
  dlg_block *chunk =
      atomic_load_explicit(&dlg_block_chunks[index / DLG_CHUNK_BLOCKS], memory_order_acquire);
  return chunk ? &chunk[index % DLG_CHUNK_BLOCKS] : NULL;
}

static inline uint64_t dlg_generation(uint64_t id_or_state) {
  return id_or_state & ~(uint64_t)DLG_LOW_BITS;
}

static inline uint64_t dlg_block_id(const dlg_block *block) {
  return dlg_generation(atomic_load_explicit(&block->state, memory_order_relaxed)) | block->index;
}

static inline size_t dlg_block_size(const dlg_block *block) {
  return atomic_load_explicit(&block->size, memory_order_relaxed);
}

/* Under a new id. */
static inline void dlg_block_go_live(dlg_block *block, size_t size, dlgpu_mem *out) {
  uint64_t id = dlg_block_id(block) + DLG_MAX_BLOCKS;
  atomic_store_explicit(&block->size, size, memory_order_relaxed);
  atomic_store_explicit(&block->state, dlg_generation(id) | DLG_LIVE, memory_order_release);
  /* The caller will copy these two as one, and a load that spans two fresh stores stalls. */
  uint64_t __attribute__((vector_size(16))) id_and_offset = {id, 0};
  memcpy(out, &id_and_offset, sizeof id_and_offset);
  out->size = size;
}

/* The same for a block that is not the pool's, which holds its context while it is live. */
static inline void dlg_block_publish(dlg_block *block, size_t size, dlgpu_mem *out) {
  dlg_context_retain(block->context);
  dlg_block_go_live(block, size, out);
}

/* Adds `change` to the state of the block that `id` names, if that is live. Yields the old state,
 * or 0 with a cause noted. */
static inline uint64_t dlg_block_change(dlg_block *block, uint64_t id, int change) {
  uint64_t state = block ? atomic_load_explicit(&block->state, memory_order_relaxed) : 0;
  while (block && (state & ~(uint64_t)DLG_PINS) == (dlg_generation(id) | DLG_LIVE))
    if (atomic_compare_exchange_weak(&block->state, &state, state + (uint64_t)change)) return state;
  dlg_block_explain(id);
  return 0;
}

/* Once a block is dead and nothing has it pinned. */
static inline void dlg_block_retire(dlg_block *block) {
  if (block->buffer.kind == DLG_BUFFER_DEVICE)
    dlg_pool_give(block);
  else
    dlg_block_retire_unpooled(block);
}

static inline void dlg_block_unpin(dlg_block *block) {
  if (DLG_UNLIKELY((atomic_fetch_sub(&block->state, 1) & DLG_LOW_BITS) == 1))
    dlg_block_retire(block);
}

/* Keeps the block from being retired, and checks that `mem` lies within it. */
static inline dlgpu_status dlg_block_pin(dlgpu_mem mem, dlg_block **out) {
  dlg_block *block = *out = dlg_block_at(mem.id);
  if (!dlg_block_change(block, mem.id, 1) || !block) return DLGPU_ERR_INVALID;
  size_t size = dlg_block_size(block);
  if (mem.offset <= size && mem.size <= size - mem.offset) return DLGPU_OK;
  dlg_block_unpin(block);
  return dlg_invalid("the memory's range is past the end of its allocation of %zu bytes", size);
}

static inline dlgpu_status dlg_block_kill_at(dlg_block *block, uint64_t id) {
  uint64_t state = dlg_block_change(block, id, -DLG_LIVE);
  if (state && !(state & DLG_PINS)) dlg_block_retire(block);
  return state ? DLGPU_OK : DLGPU_ERR_INVALID;
}

static inline dlgpu_status dlg_block_kill(uint64_t id) {
  return dlg_block_kill_at(dlg_block_at(id), id);
}

/* All that may still be using it. Each user has waited for the previous owner, so waiting for the
 * users covers both. */
static inline dlg_past dlg_block_past(const dlg_block *block) {
  uint64_t users = atomic_load(&block->users);
  if (!users) return block->previous;
  return (dlg_past){users, atomic_load(&block->used_at), atomic_load(&block->crowd)};
}

/* From now on, work that we do not see may use it on any stream. */
void dlg_block_expose(dlg_block *block);

static inline bool dlg_block_is_exposed(const dlg_block *block) {
  return atomic_load(&block->used_at) == DLG_ALL_WORK.time;
}

static inline bool dlg_is_null(dlgpu_mem mem) {
  return !mem.id && !mem.offset && !mem.size;
}

#endif
