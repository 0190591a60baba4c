/* The back ends of this build, each started once, when an answer first needs it. */
#ifndef DLG_BACKENDS_H
#define DLG_BACKENDS_H

#include "base/backend.h"
#include "config.h"

/* The build lists them in DLG_BACKENDS. Ids follow that order, from 1 up to, and not with, this. */
enum { DLG_BACKEND_END = DLG_BACKEND_COUNT + 1 };

/* The classes that order "auto", best first. */
typedef enum dlg_rank {
  DLG_RANK_NATIVE_GPU,
  DLG_RANK_DISCRETE_GPU,
  DLG_RANK_INTEGRATED_GPU,
  DLG_RANK_GPU_WITHOUT_COMPILER,
  DLG_RANK_OTHER,
  DLG_RANK_CPU,
  DLG_RANK_HOST,
  DLG_RANK_END
} dlg_rank;

dlgpu_status dlg_check_backend(dlgpu_backend id);
/* 0 if none is. */
dlgpu_backend dlg_backend_called(const char *name);
const char *dlg_backend_name(dlgpu_backend id);
/* NULL if it was left out of the build. */
const dlg_backend *dlg_backend_of(dlgpu_backend id);
const dlg_discovery *dlg_backend_start(dlgpu_backend id);
/* What stands for it where DLGPU_DEVICES rules it out. */
const dlg_discovery *dlg_backend_hidden(dlgpu_backend id);

dlg_rank dlg_device_rank(const dlg_device *device);
/* Whether the back end could have such a device, which is known without starting it. */
bool dlg_backend_may_have(dlgpu_backend id, dlg_rank rank);

#endif
