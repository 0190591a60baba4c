/* Many allocations with one lifetime. A zeroed arena is empty and ready. Every function that
 * allocates returns NULL when the host is out of memory. */
#ifndef DLG_ARENA_H
#define DLG_ARENA_H

#include "base/common.h"

typedef struct dlg_arena {
  struct dlg_arena_chunk *chunks;
  size_t total; /* bytes taken from the host so far */
} dlg_arena;

/* Zeroed, and aligned for any type of up to 64 bits. */
void *dlg_arena_alloc(dlg_arena *arena, size_t size);
void *dlg_arena_array(dlg_arena *arena, size_t count, size_t size);
/* The copy is followed by a NUL. */
char *dlg_arena_copy(dlg_arena *arena, const void *bytes, size_t length);
char *dlg_arena_string(dlg_arena *arena, const char *string);
char *dlg_arena_format(dlg_arena *arena, const char *format, ...) DLG_PRINTF(2, 3);
/* Makes room for one more item in an array of `count` that only this function has sized (NULL at
 * first), and returns the array, which may have moved. */
void *dlg_arena_grow(dlg_arena *arena, void *items, size_t count, size_t size);
void dlg_arena_release(dlg_arena *arena);

#endif
