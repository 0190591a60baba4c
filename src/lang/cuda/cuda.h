/* The parser for CUDA C++, as a translator sees it. */
#ifndef DLG_CUDA_CUDA_H
#define DLG_CUDA_CUDA_H

#include "lang/parse/parse.h"

/* Reads the program into `c->source`, and returns a list of its ir_kernel: those that are no
 * templates, and then `instances`, which may be NULL. Its variables are in `c->variables`. */
ir_list dlg_cu_parse(ir_compiler *c, const dlg_lang_input *input, const char *const *instances);

/* Whether that obeys this option of NVRTC's. */
bool dlg_cu_reads_option(const char *option);

#endif
