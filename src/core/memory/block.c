#include "core/memory/block.h"

#include "base/alloc.h"

_Atomic(dlg_block *) dlg_block_chunks[DLG_MAX_BLOCKS / DLG_CHUNK_BLOCKS];

static dlg_mutex lock = DLG_MUTEX_INIT;
static uint32_t first_vacant;    /* 0 ends the list */
static uint32_t next_unused = 1; /* no id is 0, and none has all its bits set */

static dlgpu_status take_vacant(dlg_block **out) {
  if (first_vacant) {
    *out = dlg_block_at(first_vacant);
    first_vacant = (*out)->next_vacant;
    return DLGPU_OK;
  }
  if (next_unused == DLG_MAX_BLOCKS - 1)
    return dlg_fail(DLGPU_ERR_LIMIT, "the process has %d allocations, which is the limit",
                    DLG_MAX_BLOCKS - 2);
  if (!dlg_block_at(next_unused))
    atomic_store(&dlg_block_chunks[next_unused / DLG_CHUNK_BLOCKS],
                 dlg_alloc(DLG_CHUNK_BLOCKS * sizeof(dlg_block)));
  if (!(*out = dlg_block_at(next_unused))) return dlg_no_memory();
  (*out)->index = next_unused++;
  return DLGPU_OK;
}

dlgpu_status dlg_block_new(dlgpu_context *context, dlg_block **out) {
  dlg_lock(&lock);
  dlgpu_status status = take_vacant(out);
  dlg_unlock(&lock);
  DLG_TRY(status);
  /* All but the index, and what calls with stale ids may be reading. */
  memset((char *)*out + offsetof(dlg_block, users), 0,
         offsetof(dlg_block, index) - offsetof(dlg_block, users));
  (*out)->context = context;
  atomic_store(&(*out)->is_global, false);
  return DLGPU_OK;
}

void dlg_block_delete(dlg_block *block) {
  dlg_crowd_release(&block->context->driver, atomic_load(&block->crowd));
  dlg_crowd_release(&block->context->driver, block->previous.crowd);
  dlg_lock(&lock);
  block->next_vacant = first_vacant;
  first_vacant = block->index;
  dlg_unlock(&lock);
}

void dlg_block_explain(uint64_t id) {
  dlg_note_cause("the memory %s", id == DLG_BAD_SLICE ? "is a slice that was out of range"
                                  : id                ? "has been freed, or was never allocated"
                                                      : "is the null pointer");
}

void dlg_block_retire_unpooled(dlg_block *block) {
  dlgpu_context *context = block->context;
  dlg_block_close(block);
  dlg_context_release(context);
}

void dlg_block_expose(dlg_block *block) {
  atomic_store(&block->used_at, DLG_ALL_WORK.time);
  atomic_store(&block->users, DLG_ALL_WORK.streams);
}
