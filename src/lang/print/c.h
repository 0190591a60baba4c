/* The printer for C, with GNU's extensions. It needs the passes of passes/loops.h. */
#ifndef DLG_PRINT_C_H
#define DLG_PRINT_C_H

#include "lang/print/c_types.h"

typedef struct c_printer {
  printer base;
  size_t loops; /* over threads, so far; the last names the label that ends a thread's round */
  bool forbids_contraction, flushes_denormals;
} c_printer;

extern const print_target dlg_c_target;

static inline c_printer *c_printer_of(printer *p) {
  return (c_printer *)p;
}

/* ---- c_threads.c ---- */

/* Whether a built-in, or a function, must be handed the thread's place. */
bool dlg_c_asks_for_thread(const ir_node *call);
unsigned dlg_c_needs_of(printer *p, const ir_function *f);
void dlg_c_print_each_thread(printer *p, const ir_node *loop);

/* ---- c_functions.c ---- */

const char *dlg_c_declaration(printer *p, ir_variable *variable);
/* Appends the kernel and all that it calls. `symbol` names its dlg_host_kernel. */
void dlg_c_print_kernel(printer *p, ir_routine *routine, const char *symbol);

#endif
