/* What NVIDIA's compiled code says of its kernels. */
#ifndef DLG_PTX_H
#define DLG_PTX_H

#include "base/compiled.h"

/* "_Z5saxpy..." gives "saxpy", and "_ZN4blas5saxpyE..." gives "blas::saxpy". A template's instance,
 * which has no plain name, and an extern "C" kernel keep their symbol. */
const char *dlg_source_name(dlg_arena *arena, const char *symbol);

/* Adds the kernels of a PTX text, with what PTX tells of their parameters. */
dlgpu_status dlg_ptx_read_signatures(const char *ptx, dlg_compiled *compiled);

#endif
