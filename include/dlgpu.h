/* dlgpu: one API for GPU work, on CUDA or OpenCL, found at run time.
 *
 * These hold for every call:
 * - It is thread-safe, on shared objects too, and needs no current CUDA context.
 * - It checks the same things and gives the same statuses on every back end.
 * - Its object comes first, a destination before its source, and outputs last. Only axpy, as in
 *   BLAS, has its destination last.
 * - It returns without waiting for the device, unless its comment says that it waits. A driver may
 *   still make it wait, when a queue is full or memory is allocated.
 * - Unless it says otherwise: what it gives through `out` is the caller's, for its destroy call or
 *   dlgpu_free; a pointer that it returns is borrowed; and what it is given need not outlive it.
 * - Objects are released in any order: a child keeps its parent alive, and queued work keeps the
 *   objects that it uses alive. Releasing NULL does nothing.
 * - If it returns a status, it can fail with DLGPU_ERR_INVALID for a NULL or wrong argument, with
 *   DLGPU_ERR_OUT_OF_MEMORY, with DLGPU_ERR_DRIVER, and with DLGPU_ERR_DEVICE_LOST after an earlier
 *   kernel's fault. Its comment names any other failure.
 * - If it only looks something up, a NULL object gives NULL, 0 or "".
 * - In a child forked after a driver was started, it fails with DLGPU_ERR_FORKED, and releasing
 *   does nothing.
 *
 * Later releases may add values to any enumeration, so give each switch a default. */
#ifndef DLGPU_H
#define DLGPU_H

#include "dlgpu/array.h"
#include "dlgpu/context.h"
#include "dlgpu/device.h"
#include "dlgpu/gemm.h"
#include "dlgpu/graph.h"
#include "dlgpu/image.h"
#include "dlgpu/launch.h"
#include "dlgpu/memory.h"
#include "dlgpu/native.h"
#include "dlgpu/param.h"
#include "dlgpu/profile.h"
#include "dlgpu/program.h"
#include "dlgpu/status.h"
#include "dlgpu/stream.h"
#include "dlgpu/texture.h"

#endif
