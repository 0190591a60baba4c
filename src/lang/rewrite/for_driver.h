/* OpenCL C on its way to an OpenCL driver.
 *
 * Where we must preprocess it, we can only guess at the macros that the driver predefines. So the
 * text starts with a guard for each guess that mattered, and fails to compile rather than mean
 * something else. */
#ifndef DLG_OPENCL_FOR_DRIVER_H
#define DLG_OPENCL_FOR_DRIVER_H

#include "lang/lang.h"

/* Whether a driver with these faults cannot be given this text as it was written. */
bool dlg_opencl_needs_remedies(const dlg_quirks *quirks, const char *text);

typedef enum dlg_driver_form {
  /* The input includes nothing. Macros are left to the driver wherever the changes can be made in
   * the text as it was written. Text that we cannot read is left for the driver to criticise, and
   * ends in an #error in case it does not. */
  DLG_AS_WRITTEN,
  DLG_PREPROCESSED,
  /* Preprocessed, and each kernel takes, after its own parameters, a ulong for each __global or
   * __constant pointer: the bytes to add to it. */
  DLG_WITH_OFFSETS
} dlg_driver_form;

typedef struct dlg_guesses {
  dlg_guess *items;
  size_t count;
} dlg_guesses;

/* The kernels that the driver might get wrong, and that we cannot mend. In the text they do
 * nothing. */
typedef struct dlg_refusals {
  dlg_signature *items;
  size_t count;
} dlg_refusals;

typedef struct dlg_rewrite_notes {
  dlg_guesses guesses; /* after DLGPU_ERR_COMPILE too, since a wrong one may be the cause */
  dlg_refusals refusals;
} dlg_rewrite_notes;

/* The input in that form, with what its quirks ask for. `notes` may be NULL only if the text is not
 * to be run. */
dlgpu_status dlg_opencl_for_driver(dlg_arena *arena, const dlg_lang_input *input,
                                   const char *const *device_macros, dlg_driver_form wanted,
                                   const char **out, dlg_rewrite_notes *notes);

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
