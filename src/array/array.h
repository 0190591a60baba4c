/* What the files of this folder share. */
#ifndef DLG_ARRAY_H
#define DLG_ARRAY_H

#include "array/small_floats.h"
#include "base/error.h"
#include "base/text.h"

#include <dlgpu.h>

/* Runs a public call as one step of ours. */
#define DLG_STEP(call) DLG_TRY(dlg_adopt_failure(call))

/* The type as a kernel's parameter would be described; its name is OpenCL C's. */
const dlgpu_param *dlg_element(dlgpu_type type);
dlgpu_status dlg_check_array(dlgpu_array array);
dlgpu_status dlg_check_doubles(const dlgpu_context *context, dlgpu_type type);

/* To DLGPU_FAULT all between these two is one launch, whatever it builds, allocates and copies. The
 * second yields its argument. */
dlgpu_status dlg_begin_as_one_launch(dlgpu_stream *stream);
dlgpu_status dlg_end_as_one_launch(dlgpu_status status);

/* The context's slots: a sum for each type, axpy's two kernels for each kind of float, and GEMM's.
 */
enum {
  DLG_FIRST_AXPY_SLOT = DLGPU_F64 - DLGPU_I8 + 1,
  DLG_FIRST_GEMM_SLOT = DLG_FIRST_AXPY_SLOT + 4
};

/* Made once for each context, and kept in its `slot`. The source's first option is "-DT=" and the
 * name of an element. The caller destroys what it gets. */
dlgpu_status dlg_built_in_kernel(dlgpu_context *context, size_t slot, const dlgpu_source *source,
                                 const char *name, dlgpu_kernel **out);

/* The texts of axpy.cl, sum.cl and kernels.ptx. */
extern const char dlg_axpy_kernels[];
extern const char dlg_sum_kernels[];
extern const char dlg_array_ptx[];

/* The program that has the kernel of this slot, for the host. */
const dlgpu_host_code *dlg_array_host_code(size_t slot);

#endif
