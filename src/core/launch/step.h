/* Launches as the steps of a graph. */
#ifndef DLG_STEP_H
#define DLG_STEP_H

#include "core/launch/call.h"
#include "core/queue/recording.h"

dlgpu_status dlg_record_launch(dlg_recording *recording, dlgpu_kernel *kernel,
                               const dlgpu_dims *dims, const dlgpu_arg *args, size_t count);
/* The same launch with one other argument. The rest may be memory that has been freed, since
 * arguments are replaced one at a time. Whatever the result, the caller releases `out`. */
dlgpu_status dlg_step_with_arg(const dlg_step *step, size_t index, dlgpu_arg value, dlg_step *out);
void dlg_step_release(dlg_step *step);

#endif
