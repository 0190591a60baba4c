/* Takes a kernel through the passes, in the way that suits its OpenCL device, and prints it. */
#ifndef DLG_TRANSLATE_KERNELS_H
#define DLG_TRANSLATE_KERNELS_H

#include "lang/print/opencl.h"

typedef struct printed_kernel {
  const char *text; /* what it calls is in the printer already */
  bool needs_double;
  ir_list variables; /* its copies of those outside functions */
} printed_kernel;

/* Also fills in what a launch must know, but for the signature's name and parameters. */
printed_kernel dlg_kernel_to_opencl(printer *p, const dlg_quirks *quirks, ir_function *kernel,
                                    const char *entry, dlg_signature *out);

/* In initializer.c. Prints DLG_VARIABLES_KERNEL, and sets the failure of each variable that it has
 * to leave out. */
void dlg_add_initializer(printer *p, const dlg_quirks *quirks);

#endif
