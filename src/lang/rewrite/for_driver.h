/* OpenCL C on its way to an OpenCL driver. lang.h has the two functions that preprocess it.
 *
 * Each text starts with its guards, if it has any. A guard is four lines: a #line, a test, an
 * #error that starts with DLG_UNFORESEEN_MACRO, and an #endif. The test is one of #if (CONDITION)
 * which was taken for false, #if !(CONDITION)   which was taken for true, and #ifdef NAME where the
 * name was quoted or pasted as it stands. After DLGPU_ERR_COMPILE those two functions give the
 * guards alone, since a wrong guess may be the cause. What the driver says goes into
 * `device_macros` in these forms, and needs no guard then. */
#ifndef DLG_OPENCL_FOR_DRIVER_H
#define DLG_OPENCL_FOR_DRIVER_H

#include "lang/lang.h"

#define DLG_HOLDS "+"          /* and the condition */
#define DLG_DOES_NOT_HOLD "-"  /* and the condition */
#define DLG_EXPANDS "#define " /* and a name, a space, and all that it expands to, even itself */

/* Whether a driver with these faults cannot be given this text as it was written. */
bool dlg_opencl_needs_remedies(const dlg_quirks *quirks, const char *text);

/* The input, which includes nothing, with what its quirks ask for. Macros are left to the driver
 * wherever the changes can be made in the text as it was written. Text that we cannot read is left
 * for the driver to criticise, and ends in an #error in case it does not. */
dlgpu_status dlg_opencl_with_remedies(dlg_arena *arena, const dlg_lang_input *input,
                                      const char *const *device_macros, const char **out);

enum { DLG_NOTABLE_PRIVATE_BYTES = 256 };

typedef struct dlg_private_need {
  const char *kernel;
  size_t bytes; /* for each thread */
} dlg_private_need;

typedef struct dlg_private_needs {
  dlg_private_need *items;
  size_t count;
} dlg_private_needs;

/* Lists the kernels with notable private arrays. Text that we cannot read is no failure. */
dlgpu_status dlg_opencl_private_needs(dlg_arena *arena, const dlg_lang_input *input,
                                      const char *const *device_macros, dlg_private_needs *out);

#endif
