/* Compiled code with all that is needed to use it. */
#ifndef DLG_COMPILED_H
#define DLG_COMPILED_H

#include "base/arena.h"
#include "base/signature.h"

typedef struct dlg_instance {
  const char *expression, *lowered;
} dlg_instance;

/* A __device__ or __constant__ variable of a translated program: its place in the one buffer that
 * holds them all. */
typedef struct dlg_variable {
  const char *name; /* "table", "physics::table" */
  size_t offset, size;
} dlg_variable;

/* With variables there is a kernel of this name, whose one parameter is their buffer, all zeros.
 * One thread of it writes their initial values. */
#define DLG_VARIABLES_KERNEL "dlg_initialize"

typedef struct dlg_compiled {
  dlg_arena arena;  /* holds everything below */
  const char *code; /* followed by a NUL */
  size_t size;
  const char *log;
  dlg_signature *kernels;
  size_t kernel_count;
  dlg_instance *instances;
  size_t instance_count;
  dlg_variable *variables;
  size_t variable_count, variable_bytes;
  bool is_opaque; /* a foreign cubin or fatbin: what is missing here, the driver may know */
} dlg_compiled;

/* Leaves it empty. */
static inline void dlg_compiled_release(dlg_compiled *compiled) {
  dlg_arena_release(&compiled->arena);
  *compiled = (dlg_compiled){0};
}

/* The kernel with that symbol, or NULL. */
dlg_signature *dlg_compiled_entry(const dlg_compiled *compiled, const char *entry);
/* The symbol of an instance or a kernel, or NULL. */
const char *dlg_compiled_symbol(const dlg_compiled *compiled, const char *name);
/* Spaces and a leading '&' do not matter. */
bool dlg_same_name(const char *a, const char *b);

#endif
