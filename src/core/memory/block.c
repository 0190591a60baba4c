#include "core/memory/block.h"

#include "base/alloc.h"

/* An id is [generation:40][index:24], and a state is [generation:40][live:1][pins:23]. */
enum { INDEX_BITS = 24, CHUNK_BLOCKS = 1024, MAX_BLOCKS = 1 << INDEX_BITS };
static const uint64_t LOW_BITS = MAX_BLOCKS - 1, LIVE = MAX_BLOCKS / 2;

static _Atomic(dlg_block *) chunks[MAX_BLOCKS / CHUNK_BLOCKS];
static dlg_mutex lock = DLG_MUTEX_INIT;
static uint32_t first_vacant;    /* 0 ends the list */
static uint32_t next_unused = 1; /* no id is 0, and none has all its bits set */

static dlg_block *block_at(uint64_t index) {
  dlg_block *chunk = atomic_load_explicit(&chunks[index / CHUNK_BLOCKS], memory_order_acquire);
  return chunk ? &chunk[index % CHUNK_BLOCKS] : NULL;
}

static dlgpu_status take_vacant(dlg_block **out) {
  if (first_vacant) {
    *out = block_at(first_vacant);
    first_vacant = (*out)->next_vacant;
    return DLGPU_OK;
  }
  if (next_unused == MAX_BLOCKS - 1)
    return dlg_fail(DLGPU_ERR_LIMIT, "the process has %d allocations, which is the limit",
                    MAX_BLOCKS - 2);
  if (!block_at(next_unused))
    atomic_store(&chunks[next_unused / CHUNK_BLOCKS], dlg_alloc(CHUNK_BLOCKS * sizeof(dlg_block)));
  if (!(*out = block_at(next_unused))) return dlg_no_memory();
  (*out)->index = next_unused++;
  return DLGPU_OK;
}

dlgpu_status dlg_block_new(dlgpu_context *context, dlg_block **out) {
  dlg_lock(&lock);
  dlgpu_status status = take_vacant(out);
  dlg_unlock(&lock);
  DLG_TRY(status);
  /* All but the state, which calls with stale ids may be reading, and the index. */
  memset((char *)*out + offsetof(dlg_block, users), 0,
         offsetof(dlg_block, index) - offsetof(dlg_block, users));
  (*out)->context = context;
  return DLGPU_OK;
}

void dlg_block_delete(dlg_block *block) {
  dlg_lock(&lock);
  block->next_vacant = first_vacant;
  first_vacant = block->index;
  dlg_unlock(&lock);
}

uint64_t dlg_block_id(const dlg_block *block) {
  return (atomic_load_explicit(&block->state, memory_order_relaxed) & ~LOW_BITS) | block->index;
}

dlgpu_mem dlg_block_publish(dlg_block *block) {
  dlg_context_retain(block->context);
  dlgpu_mem mem = {dlg_block_id(block) + MAX_BLOCKS, 0, block->size};
  atomic_store_explicit(&block->state, (mem.id & ~LOW_BITS) | LIVE, memory_order_release);
  return mem;
}

static dlgpu_status refuse(dlgpu_mem mem) {
  if (mem.id == DLG_BAD_SLICE) return dlg_invalid("the memory is a slice that was out of range");
  if (!mem.id) return dlg_invalid("the memory is the null pointer");
  return dlg_invalid("the memory has been freed, or was never allocated");
}

dlgpu_status dlg_block_pin(dlgpu_mem mem, dlg_block **out) {
  dlg_block *block = block_at(mem.id & LOW_BITS);
  if (!block) return refuse(mem);
  const uint64_t expected = (mem.id & ~LOW_BITS) | LIVE;
  uint64_t state = atomic_load_explicit(&block->state, memory_order_relaxed);
  do {
    if ((state & ~(LIVE - 1)) != expected) return refuse(mem);
  } while (!atomic_compare_exchange_weak(&block->state, &state, state + 1));

  size_t size = block->size;
  *out = block;
  if (mem.offset <= size && mem.size <= size - mem.offset) return DLGPU_OK;
  dlg_block_unpin(block);
  return dlg_invalid("the memory's range is past the end of its allocation of %zu bytes", size);
}

void dlg_block_unpin(dlg_block *block) {
  if ((atomic_fetch_sub(&block->state, 1) & LOW_BITS) == 1) dlg_block_retire(block);
}

dlgpu_status dlg_block_kill(dlg_block *block) {
  uint64_t state = atomic_load_explicit(&block->state, memory_order_relaxed);
  while (!atomic_compare_exchange_weak(&block->state, &state, (state & ~LIVE) - 1)) {
  }
  if ((state & (LIVE - 1)) == 1) dlg_block_retire(block);
  return state & LIVE ? DLGPU_OK : dlg_invalid("the memory has been freed by another thread");
}

dlg_past dlg_block_past(const dlg_block *block) {
  /* Each user has waited for the previous owner, so waiting for the users covers both. */
  uint64_t users = atomic_load(&block->users);
  return users ? (dlg_past){users, atomic_load(&block->used_at)} : block->previous;
}

void dlg_block_expose(dlg_block *block) {
  atomic_store(&block->used_at, DLG_ALL_WORK.time);
  atomic_store(&block->users, DLG_ALL_WORK.streams);
}
