#include "harness/heap.h"

#include <stdatomic.h>

static atomic_size_t allocations;

size_t heap_allocations(void) {
  return atomic_load(&allocations);
}

/* Each of these has its --wrap option in meson.build. */
#define COUNTED(type, name, parameters, arguments)                    \
  type __real_##name parameters;                                      \
  type __wrap_##name parameters;                                      \
  type __wrap_##name parameters {                                     \
    atomic_fetch_add_explicit(&allocations, 1, memory_order_relaxed); \
    return __real_##name arguments;                                   \
  }

COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(void *, realloc, (void *block, size_t size), (block, size))
COUNTED(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
COUNTED(int, posix_memalign, (void **block, size_t alignment, size_t size),
        (block, alignment, size))
