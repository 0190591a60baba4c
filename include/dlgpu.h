/* dlgpu: one API for GPU work, on CUDA or OpenCL, found at run time.
 *
 * These hold for every call:
 * - It is thread-safe, on shared objects too, and needs no current CUDA context.
 * - It checks the same things and gives the same statuses on every back end.
 * - Its object comes first, a destination before its source, and outputs last.
 * - It returns without waiting for the device, unless its comment says that it waits. A driver may
 *   still make it wait, when a queue is full or memory is allocated.
 * - What it makes through `out` is the caller's, to give to its destroy call or to dlgpu_free. A
 *   pointer that it returns is borrowed. What it is given need not outlive it, unless it says so.
 * - Objects are released in any order: a child keeps its parent alive, and queued work keeps what
 *   it uses alive. Releasing NULL does nothing.
 * - If it returns a status, it can fail with DLGPU_ERR_INVALID for a NULL or wrong argument, with
 *   DLGPU_ERR_OUT_OF_MEMORY, with DLGPU_ERR_DRIVER, and with DLGPU_ERR_DEVICE_LOST after an earlier
 *   kernel's fault. Its comment names any other failure.
 * - If it only looks something up, a NULL object gives NULL, 0 or "".
 * - In a child forked after a driver was started, it fails with DLGPU_ERR_FORKED, and releasing
 *   does nothing. */
#ifndef DLGPU_H
#define DLGPU_H

#include "dlgpu/array.h"
#include "dlgpu/context.h"
#include "dlgpu/device.h"
#include "dlgpu/graph.h"
#include "dlgpu/launch.h"
#include "dlgpu/memory.h"
#include "dlgpu/native.h"
#include "dlgpu/param.h"
#include "dlgpu/profile.h"
#include "dlgpu/program.h"
#include "dlgpu/status.h"
#include "dlgpu/stream.h"

#endif
