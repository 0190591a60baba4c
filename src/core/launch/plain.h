/* The short way through a launch, for the usual kind: one row of threads, with scalars and device
 * memory that the stream has used before. It accepts a part of what the general way accepts, to the
 * same effect, and leaves the rest and every message to that.
 *
 * It is there because a driver's launch flushes our code from the CPU's caches, so that each
 * instruction of ours costs about three times what it does in a loop of its own. */
#ifndef DLG_PLAIN_H
#define DLG_PLAIN_H

#include "base/backend.h"

enum { DLG_MAX_PLAIN_PARAMS = 16 };

/* What a kernel's signature comes to, worked out once. */
typedef struct dlg_plan {
  size_t count; /* of parameters; SIZE_MAX if no launch of this kernel is plain */
  struct {
    enum { DLG_PLAIN_POINTER, DLG_PLAIN_INTEGER, DLG_PLAIN_FLOAT, DLG_PLAIN_DOUBLE } kind;
    uint64_t forbidden; /* the bits that an integer, or a pointer's offset, may not have */
  } params[DLG_MAX_PLAIN_PARAMS];
  size_t sizes[DLG_MAX_PLAIN_PARAMS];
} dlg_plan;

void dlg_plan_plain_launches(dlgpu_kernel *kernel);

/* In launch.c: the general way, with the meaning of dlgpu_launch. */
dlgpu_status dlg_launch_any(dlgpu_stream *stream, dlgpu_kernel *kernel, const dlgpu_dims *dims,
                            const dlgpu_arg *args, size_t count);
dlgpu_status dlg_launch_failed(dlgpu_stream *stream, const dlgpu_kernel *kernel,
                               dlgpu_status status) DLG_COLD;

#endif
