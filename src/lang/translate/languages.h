/* What is the same for a language, whatever it is translated to. */
#ifndef DLG_TRANSLATE_LANGUAGES_H
#define DLG_TRANSLATE_LANGUAGES_H

#include "lang/opencl/opencl.h"
#include "lang/translate/translation.h"

/* ---- from_opencl.c ---- */

/* Preprocesses, checks the options and the pragmas, and parses. */
cl_program dlg_read_opencl(ir_compiler *c, const dlg_lang_input *input, dlg_cl_place place);

/* ---- from_cuda.c ---- */

typedef struct cu_options {
  bool is_fast, flushes_denormals, forbids_contraction;
} cu_options;

cu_options dlg_read_cuda_options(ir_compiler *c, const char *const *options);

/* How a target prints kernels one by one. */
typedef struct kernel_printer {
  void *data;
  /* Fills in what a launch must know, but for the name and the parameters. Returns its copies of
   * the variables outside functions. */
  ir_list (*print)(void *data, const ir_kernel *kernel, dlg_signature *out);
  /* Prints DLG_VARIABLES_KERNEL, and sets the failure of each variable that it leaves out. */
  void (*add_initializer)(ir_compiler *c, void *data);
} kernel_printer;

/* Lists and prints each of the ir_kernel. One that fails is refused, and costs the others nothing.
 */
void dlg_print_kernels(translation *t, ir_list kernels, kernel_printer target);

/* ---- initializer.c ---- */

/* A kernel that gives those of these variables that have not failed their initial values. */
ir_function *dlg_initializer_of(ir_compiler *c, ir_list variables);

#endif
