/* What a program of CUDA C++ needs on OpenCL beyond its text: the translator's word on its kernels,
 * and the one buffer that stands in for its __device__ and __constant__ variables. */
#ifndef DLG_TRANSLATED_H
#define DLG_TRANSLATED_H

#include "core/program/module.h"

/* Fails if there are kernels and all were refused. Else gives the log, with each that was. */
dlgpu_status dlg_translated_judge(dlg_arena *arena, const dlg_translation *translation,
                                  const char **log);
/* Gives the image the kernels as CUDA C++ declares them, refused ones too and in the same order.
 * They point into the translation. */
dlgpu_status dlg_translated_list(const dlg_translation *translation, dlg_compiled *compiled);
/* Fails for a kernel that was refused. */
dlgpu_status dlg_translated_check(const dlg_translated_kernel *kernel);

/* Makes the buffer, if the module has variables, and waits until they have their initial values.
 * Even on failure, the caller closes a buffer that has a handle. */
dlgpu_status dlg_variables_open(dlgpu_context *context, const dlg_module *module, dlg_buffer *out);
const dlg_variable *dlg_variable_called(const dlg_translation *translation, const char *name);

#endif
