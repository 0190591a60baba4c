/* Blocks by their address on the host, in a tree whose links are in the blocks. */
#ifndef DLG_ADDRESSES_H
#define DLG_ADDRESSES_H

#include "core/memory/block.h"

void dlg_addresses_add(dlg_block **root, dlg_block *block);
void dlg_addresses_remove(dlg_block **root, dlg_block *block);
/* The block that holds the address, or NULL. */
const dlg_block *dlg_addresses_find(const dlg_block *root, const void *host);

#endif
