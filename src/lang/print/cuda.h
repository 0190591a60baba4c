/* The printer for CUDA C++. Its pointers reach every kind of memory, so it writes each function
 * once, as its parser made it. */
#ifndef DLG_PRINT_CUDA_H
#define DLG_PRINT_CUDA_H

#include "lang/print/c_types.h"

typedef struct cuda_printer {
  printer base;
  bool takes_range; /* every kernel takes DLG_HIDDEN_RANGE, and hands it to all that it calls */
} cuda_printer;

extern const print_target dlg_cuda_target;

static inline bool cuda_takes_range(const printer *p) {
  return ((const cuda_printer *)p)->takes_range;
}

/* ---- cuda_functions.c ---- */

const char *dlg_cuda_declaration(printer *p, ir_variable *variable);
void dlg_cuda_print_routine(printer *p, ir_routine *routine);
/* The __global__ function for one of the routine's kernels. */
void dlg_cuda_print_entry(printer *p, const ir_kernel *kernel, const char *entry);

#endif
