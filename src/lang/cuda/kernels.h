/* Takes a kernel through the passes, in the way that suits its device, and prints it. */
#ifndef DLG_CUDA_KERNELS_H
#define DLG_CUDA_KERNELS_H

#include "lang/cuda/print/printer.h"

typedef struct cu_printed_kernel {
  const char *text; /* what it calls is in the printer already */
  bool needs_double;
  cu_list variables; /* its copies of those outside functions */
} cu_printed_kernel;

/* Also fills in what a launch must know, but for the signature's name and parameters. */
cu_printed_kernel dlg_cu_translate_kernel(cu_printer *p, const dlg_quirks *quirks,
                                          cu_function *kernel, const char *entry,
                                          dlg_translated_kernel *out);

/* In initializer.c. Prints DLG_VARIABLES_KERNEL, and sets the `failure` of each variable that it
 * has to leave out. */
void dlg_cu_add_initializer(cu_printer *p, const dlg_quirks *quirks);

#endif
