/* NVRTC, which compiles CUDA C++ and needs no driver. */
#ifndef DLG_NVRTC_H
#define DLG_NVRTC_H

#include "base/compiler.h"

/* An NVRTC that has compiled something. */
typedef struct dlg_nvrtc {
  dlg_compiler compiler; /* first, so that each is the other */
  void *library;
  const char *path;
  const char *release; /* all that tells it from another NVRTC */
  int major, minor;
  const char **include_options; /* for the toolkit headers beside it; ends in NULL */
  struct dlg_nvrtc_functions *functions;
  int *archs; /* ascending, as 75 for sm_75 */
  int arch_count;
} dlg_nvrtc;

/* The NVRTC that suits a card under a driver whose version is 100 * major + minor. */
dlgpu_status dlg_nvrtc_for_device(int arch, int driver_version, const dlg_nvrtc **out);

#endif
