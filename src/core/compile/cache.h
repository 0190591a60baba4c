/* The kernel cache: archives in memory and on disk, by key. Nothing here fails a build: a cache
 * that is damaged, full or read-only only costs time. */
#ifndef DLG_CACHE_H
#define DLG_CACHE_H

#include "core/compile/archive.h"

bool dlg_cache_is_on(void);
bool dlg_cache_find(const dlg_digest *key, dlg_compiled *compiled);
void dlg_cache_store(const dlg_digest *key, const dlg_compiled *compiled);
void dlg_cache_count(bool was_hit);

#endif
