/* Marking the part of a run that NVIDIA's profilers record. For a timeline on either back end, with
 * no tool, set DLGPU_TRACE to a file name and open that file in Perfetto. */
#ifndef DLGPU_PROFILE_H
#define DLGPU_PROFILE_H

#include "context.h"

/* cuProfilerStart and cuProfilerStop. On OpenCL both succeed and do nothing. */
DLGPU_API dlgpu_status dlgpu_profiler_start(dlgpu_context *context);
DLGPU_API dlgpu_status dlgpu_profiler_stop(dlgpu_context *context);

#endif
