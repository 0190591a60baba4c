/* dlgpu: one API for GPU work, on CUDA or OpenCL, found at run time.
 *
 * These hold for every call:
 * - It is thread-safe, on shared objects too, and needs no current CUDA context.
 * - It checks the same things and gives the same statuses on every back end.
 * - Objects are released in any order: a child keeps its parent alive, and queued work keeps what
 *   it uses alive. Releasing NULL does nothing.
 * - It returns without waiting for the device, unless its comment says that it waits.
 * - A kernel's fault may surface at a later call, as DLGPU_ERR_DEVICE_LOST.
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
