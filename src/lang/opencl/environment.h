/* What surrounds an OpenCL C program before its first line: options and predefined macros. */
#ifndef DLG_OPENCL_ENVIRONMENT_H
#define DLG_OPENCL_ENVIRONMENT_H

#include "lang/pp/preprocess.h"

typedef struct dlg_cl_options {
  bool fast_math, flushes_denormals, single_constants;
  bool quiet, warnings_are_errors;
  int version;          /* of the language: 120 */
  const char *standard; /* the -cl-std option as given, or NULL */
} dlg_cl_options;

dlg_cl_options dlg_cl_read_options(const char *const *options);

typedef enum dlg_cl_place { DLG_CL_ON_CUDA, DLG_CL_ON_HOST } dlg_cl_place;

/* Preprocesses with OpenCL's macros as we give them to a translation. */
dlgpu_status dlg_cl_preprocess_to_translate(dlg_lang_unit *unit, const dlg_lang_input *input,
                                            dlg_cl_place place, dlg_preprocessed *out);
/* Preprocesses ahead of an OpenCL driver, which is assumed to define the standard's macros and
 * `device_macros`. With `leaves_messages`, #error and #warning are passed on to it. */
dlgpu_status dlg_cl_preprocess_for_driver(dlg_lang_unit *unit, const dlg_lang_input *input,
                                          const char *const *device_macros, bool leaves_messages,
                                          dlg_preprocessed *out);

#endif
