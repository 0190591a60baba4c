/* The contract between the core and a compiler, such as NVRTC or an OpenCL driver. A back end gives
 * each of its devices one. */
#ifndef DLG_COMPILER_H
#define DLG_COMPILER_H

#include "base/compiled.h"

#include <dlgpu/program.h>

/* What the host's compiler takes. No source is in it. */
#define DLG_LANGUAGE_C ((dlgpu_language)(DLGPU_LANGUAGE_CUDA + 1))

/* Of a source's alternatives, the one for a compiler of this language. OpenCL C is the one that was
 * written without NVIDIA's hardware in mind. */
static inline dlgpu_language dlg_preferred_for(dlgpu_language compiler) {
  return compiler == DLG_LANGUAGE_C ? DLGPU_LANGUAGE_OPENCL : compiler;
}

/* An architecture that a bundle can hold code for. */
typedef struct dlg_target {
  int arch;    /* 90 for sm_90 and compute_90 */
  char suffix; /* the 'a' of sm_90a, or NUL */
  bool is_cubin;
} dlg_target;

/* All that a compiler is given. */
typedef struct dlg_job {
  const char *name, *text;
  const dlgpu_header *headers; /* in memory */
  size_t header_count;
  const char *const *options, *const *instances; /* each ends in NULL */
  const char *option_line;                       /* the options again, each after a space */

  const struct dlg_driver_context *context; /* NULL if the code is not for a device at hand */
  dlg_target target;                        /* for a compiler that has `target_for` */

  bool is_translated; /* the text includes nothing, and its signatures are known already */
  bool
      is_for_export; /* nobody will launch it as it is, so the kinds of parameters may be unknown */
  bool is_reproducible; /* the same job must give the same bytes */
  bool keeps_code;      /* the code is wanted even from a compiler that loads it too */
} dlg_job;

typedef struct dlg_compiler dlg_compiler;

/* It lasts as long as the process. */
struct dlg_compiler {
  int version; /* 100 * major + minor, or 0 for one that is part of a driver */
  /* Fills in the code, the signatures and the log; the log also after DLGPU_ERR_COMPILE. One that
   * is part of a driver loads the code too, and sets `module`. */
  dlgpu_status (*compile)(const dlg_compiler *compiler, const dlg_job *job, dlg_compiled *out,
                          void **module);
  /* Only for one that needs no device: what suits `device` best, or with NULL the oldest that it
   * knows. */
  dlg_target (*target_for)(const dlg_compiler *compiler, const dlgpu_device *device);
};

/* The first compiler on this machine that needs no device and knows `arch`; with 0, the first of
 * all. */
dlgpu_status dlg_compiler_for_arch(int arch, const dlg_compiler **out);

#endif
