/* The parser for OpenCL C 1.2, as a translator sees it. */
#ifndef DLG_OPENCL_OPENCL_H
#define DLG_OPENCL_OPENCL_H

#include "lang/opencl/environment.h"
#include "lang/parse/parse.h"

typedef struct cl_program {
  ir_list kernels;    /* of ir_kernel; the failure of one is always a refusal */
  bool asks_for_rank; /* it calls get_work_dim */
  bool
      forbids_contraction; /* somewhere; it is never more than allowed, so it may be off anywhere */
} cl_program;

/* Reads `c->source`, which has been preprocessed. A mistake anywhere is thrown. `texels` names the
 * target's section of library/opencl/images.cl; with NULL, images stay an OpenCL driver's own. */
cl_program dlg_cl_parse(ir_compiler *c, dlg_cl_options options, const char *texels);

#endif
