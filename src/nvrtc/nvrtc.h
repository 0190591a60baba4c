/* Finding and running NVRTC, which needs no driver. */
#ifndef DLG_NVRTC_H
#define DLG_NVRTC_H

#include "base/compiled.h"

#include <dlgpu/program.h>

/* An NVRTC that has compiled something. It lasts as long as the process. */
typedef struct dlg_nvrtc {
  void *library;
  const char *path;
  int major, minor;
  const char **include_options; /* for the toolkit headers beside it; ends in NULL */
  struct dlg_nvrtc_functions *functions;
  int *archs; /* ascending, as 75 for sm_75 */
  int arch_count;
} dlg_nvrtc;

typedef struct dlg_nvrtc_target {
  int arch;
  char suffix; /* the 'a' of sm_90a, or NUL */
  bool is_cubin;
} dlg_nvrtc_target;

/* The NVRTC that suits a card under a driver whose version is 100 * major + minor. */
dlgpu_status dlg_nvrtc_for_device(int arch, int driver_version, const dlg_nvrtc **out);
/* The first that knows `arch`; with 0, the first of all. */
dlgpu_status dlg_nvrtc_for_arch(int arch, const dlg_nvrtc **out);
/* A cubin where it knows the card, else PTX for the nearest architecture below. */
dlg_nvrtc_target dlg_nvrtc_target_for(const dlg_nvrtc *nvrtc, int arch);

typedef struct dlg_nvrtc_job {
  const char *name, *text;
  const dlgpu_header *headers;
  size_t header_count;
  const char *const *options, *const *instances; /* each ends in NULL */
  dlg_nvrtc_target target;
  /* For translated text: its kernels as far as they are known, and the scope of their entries. */
  const dlg_signature *kernels;
  size_t kernel_count;
  const char *scope;
  bool is_for_export; /* nobody will launch from the image, so kinds of parameters are not needed */
} dlg_nvrtc_job;

dlgpu_status dlg_nvrtc_compile(const dlg_nvrtc *nvrtc, const dlg_nvrtc_job *job,
                               dlg_compiled *compiled);

/* "_Z5saxpy..." gives "saxpy", and "_ZN4blas5saxpyE..." gives "blas::saxpy". A template's instance,
 * which has no plain name, and an extern "C" kernel keep their symbol. */
const char *dlg_source_name(dlg_arena *arena, const char *symbol);

/* Adds the kernels of a PTX text to the image, with what PTX tells of their parameters. */
dlgpu_status dlg_ptx_read_signatures(const char *ptx, dlg_compiled *compiled);

#endif
