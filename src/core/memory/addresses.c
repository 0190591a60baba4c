/* A treap: ordered by address, with no block above one of higher rank. Ranks are as good as random,
 * so the tree stays shallow in whatever order the addresses come. */
#include "core/memory/addresses.h"

static uint64_t rank_of(const dlg_block *block) {
  uint64_t mixed = (uintptr_t)block * UINT64_C(0x9E3779B97F4A7C15);
  return (mixed ^ mixed >> 32) * UINT64_C(0x9E3779B97F4A7C15);
}

static bool is_below(const void *host, const dlg_block *block) {
  return (uintptr_t)host < (uintptr_t)block->buffer.host;
}

static dlg_block **towards(dlg_block *from, const dlg_block *block) {
  return is_below(block->buffer.host, from) ? &from->lower : &from->higher;
}

void dlg_addresses_add(dlg_block **root, dlg_block *block) {
  while (*root && rank_of(*root) > rank_of(block))
    root = towards(*root, block);
  /* What hung here is parted into the block's two sides. */
  dlg_block **lower = &block->lower, **higher = &block->higher;
  for (dlg_block *rest = *root; rest; rest = *towards(rest, block)) {
    dlg_block ***side = is_below(block->buffer.host, rest) ? &higher : &lower;
    **side = rest;
    *side = towards(rest, block);
  }
  *lower = *higher = NULL;
  *root = block;
}

void dlg_addresses_remove(dlg_block **root, dlg_block *block) {
  while (*root != block)
    root = towards(*root, block);
  /* Its two sides are zipped together in its place. */
  dlg_block *lower = block->lower, *higher = block->higher;
  while (lower && higher) {
    dlg_block **side = rank_of(lower) > rank_of(higher) ? &lower : &higher;
    *root = *side;
    root = towards(*side, block);
    *side = *root;
  }
  *root = lower ? lower : higher;
}

const dlg_block *dlg_addresses_find(const dlg_block *root, const void *host) {
  while (root && (uintptr_t)host - (uintptr_t)root->buffer.host >= root->buffer.size)
    root = is_below(host, root) ? root->lower : root->higher;
  return root;
}
