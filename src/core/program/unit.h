/* Exactly what a compiler is given for a snapshot: text, headers and options. So it is also exactly
 * what the cache's key must cover. */
#ifndef DLG_UNIT_H
#define DLG_UNIT_H

#include "core/program/snapshot.h"
#include "nvrtc/nvrtc.h"

typedef struct dlg_unit {
  dlg_arena arena;
  const dlg_snapshot *snapshot;
  bool is_variant;
  bool is_unfinished; /* preparing it failed, and its text is only the guards that led up to that */
  dlg_nvrtc_job job;  /* OpenCL's compiler uses its name and text */
  const char *option_line;     /* and the options like this, each after a space */
  const char *log;             /* the translator's warnings */
  dlg_translation translation; /* has a text only for CUDA C++ on OpenCL */
  bool takes_range;
  bool is_cacheable;
} dlg_unit;

/* A program's variant takes what the compiler's own launches cannot say: slices on OpenCL, where
 * `device_macros` is needed, and OpenCL C's whole range on CUDA. */
dlgpu_status dlg_unit_prepare(const dlg_snapshot *snapshot, dlgpu_language compiler,
                              bool is_variant, const char *const *device_macros, dlg_unit *unit);
dlgpu_status dlg_unit_run_nvrtc(const dlg_unit *unit, const dlg_nvrtc *nvrtc,
                                dlg_compiled *compiled);

#endif
