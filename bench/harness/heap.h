#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include <stddef.h>

/* How many heap allocations this program, dlgpu included, has made so far. The linker reroutes only
 * the code that it links, so those of the drivers are not counted. */
size_t heap_allocations(void);

#endif
