/* The printer for C, with GNU's extensions. It needs the passes of passes/loops.h. */
#ifndef DLG_PRINT_C_H
#define DLG_PRINT_C_H

#include "lang/print/c_types.h"

typedef struct c_printer {
  printer base;
  bool forbids_contraction, flushes_denormals;
} c_printer;

extern const print_target dlg_c_target;

static inline c_printer *c_printer_of(printer *p) {
  return (c_printer *)p;
}

/* ---- c_functions.c ---- */

const char *dlg_c_declaration(printer *p, ir_variable *variable);
/* Appends the kernel and all that it calls. `symbol` names its dlg_host_kernel. */
void dlg_c_print_kernel(printer *p, ir_routine *routine, const char *symbol);

#endif
