/* Compiled code with all that is needed to use it: what a compiler makes and the cache keeps. */
#ifndef DLG_COMPILED_H
#define DLG_COMPILED_H

#include "base/arena.h"
#include "base/signature.h"

typedef struct dlg_instance {
  const char *expression, *lowered;
} dlg_instance;

typedef struct dlg_compiled {
  dlg_arena arena;  /* holds everything below */
  const char *code; /* followed by a NUL */
  size_t size;
  const char *log;
  dlg_signature *kernels;
  size_t kernel_count;
  dlg_instance *instances;
  size_t instance_count;
  bool takes_range; /* see dlg_range */
  bool is_opaque;   /* a foreign cubin or fatbin: what is missing here, the driver may know */
} dlg_compiled;

/* Leaves it empty. */
static inline void dlg_compiled_release(dlg_compiled *compiled) {
  dlg_arena_release(&compiled->arena);
  *compiled = (dlg_compiled){0};
}

#endif
