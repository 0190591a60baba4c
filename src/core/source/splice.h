/* Handing a snapshot's headers to a native compiler. Only the #include lines change: macros and
 * conditions are left to the compiler, and #line keeps its messages pointing into the user's files.
 */
#ifndef DLG_SPLICE_H
#define DLG_SPLICE_H

#include "base/text.h"
#include "core/source/snapshot.h"

/* One OpenCL C text, with the -D options and every header written in. OpenCL's own ways to pass
 * either break on spaces, and differ from driver to driver. Where includes nest too deeply there is
 * an #error, in case that branch is taken, and `is_whole` is cleared. */
dlgpu_status dlg_splice_opencl(dlg_arena *arena, const dlg_snapshot *snapshot, const char **out,
                               bool *is_whole);

/* The text and in-memory headers for NVRTC, which then reads none of the user's files itself. */
dlgpu_status dlg_splice_cuda(dlg_arena *arena, const dlg_snapshot *snapshot, const char **text,
                             const dlgpu_header **headers, size_t *header_count);

#endif
