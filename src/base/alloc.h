/* Host memory. All of the library's allocations pass through here, so that tests can count them
 * and make them fail. */
#ifndef DLG_ALLOC_H
#define DLG_ALLOC_H

#include "base/common.h"

/* Zeroed, or NULL. A size of 0 is not a failure. */
void *dlg_alloc(size_t size);
/* As realloc: on NULL the old block is untouched. */
void *dlg_resize(void *block, size_t size);
void dlg_release(void *block);
char *dlg_copy_string(const char *string);

/* Much code passes over a failure: a search goes on, a probe is left out. So whoever would keep or
 * hand out its result asks before and after how often this thread has been refused memory. */
size_t dlg_shortages(void);
/* For memory that libc allocates. Counts a NULL, and yields the block. */
void *dlg_count_shortage(void *block);

#endif
