/* One recorded command, with its own copy of everything that it points to. */
#ifndef DLG_STEP_H
#define DLG_STEP_H

#include "core/launch/call.h"

typedef struct dlg_step {
  dlg_arena arena;
  dlg_command command;
  bool is_empty;   /* a launch of no threads, which keeps its place in the count */
  size_t position; /* among the commands of a native graph */
  uint64_t *memory_ids;
  size_t memory_count;
  /* A launch as it was given, to be lowered again when an argument changes. */
  dlgpu_kernel *kernel;
  dlgpu_dims dims;
  dlgpu_arg *args;
  size_t arg_count;
} dlg_step;

/* Whatever the result, the caller releases the step. */
dlgpu_status dlg_step_transfer(const dlg_command *command, const dlg_uses *uses, dlg_step *out);
dlgpu_status dlg_step_launch(dlgpu_kernel *kernel, const dlgpu_dims *dims, const dlgpu_arg *args,
                             size_t count, dlg_step *out);
/* The same launch with one other argument. The rest may be memory that has been freed, since
 * arguments are replaced one at a time. */
dlgpu_status dlg_step_with_arg(const dlg_step *step, size_t index, dlgpu_arg value, dlg_step *out);
void dlg_step_release(dlg_step *step);

#endif
