/* What the files of this folder share. */
#ifndef DLG_NVRTC_INTERNAL_H
#define DLG_NVRTC_INTERNAL_H

#include "base/error.h"
#include "base/ptx.h"
#include "base/text.h"
#include "base/vendor_codes.h"
#include "nvrtc/nvrtc.h"
#include "nvrtc/types.h"

typedef struct dlg_nvrtc_functions {
#define REQUIRED(name, ...) nvrtcResult (*(name))(__VA_ARGS__);
#define OPTIONAL REQUIRED
#include "nvrtc/symbols.h"
#undef OPTIONAL
#undef REQUIRED
} dlg_nvrtc_functions;

/* Calls an NVRTC function and yields a dlgpu_status. */
#define NVRTC(nvrtc, name, ...) \
  dlg_vendor_check(DLGPU_LIB_NVRTC, #name, (int)(nvrtc)->functions->name(__VA_ARGS__))

dlgpu_status dlg_nvrtc_compile(const dlg_compiler *compiler, const dlg_job *job,
                               dlg_compiled *compiled, void **module);

/* The headers that NVRTC finds in memory: the job's own, and the standard ones. */
typedef struct dlg_nvrtc_headers {
  const char **names, **texts;
  size_t count;
} dlg_nvrtc_headers;

dlgpu_status dlg_nvrtc_list_headers(dlg_arena *arena, const dlg_nvrtc *nvrtc, const dlg_job *job,
                                    dlg_nvrtc_headers *out);
/* What stands before the job's text: the macros that nvcc would have there and that a condition may
 * test, and with `has_implicit`, all that nvcc includes unasked. NULL if memory runs out. */
const char *dlg_nvrtc_preamble(dlg_arena *arena, const dlg_job *job, bool has_implicit);

/* PTX cannot tell a pointer from a long long, or a sign. A probe asks the compiler: it is a name
 * expression whose lowered name spells out the parameters of one kernel. */
typedef struct dlg_probes {
  const char **kernels; /* each an expression for a kernel */
  size_t count;
} dlg_probes;

extern const char dlg_probe_definitions[]; /* probe.cuh */
dlgpu_status dlg_probes_add(dlg_arena *arena, dlg_probes *probes, const char *kernel);
/* Adds the kernels that a first look at the text finds. Macros and namespaces can mislead it. */
dlgpu_status dlg_probes_guess(dlg_arena *arena, dlg_probes *probes, const char *text);
char *dlg_probe_expression(dlg_arena *arena, const char *kernel);
/* Completes the signature's parameters, if the probe's lowered name agrees on their number. */
void dlg_probe_apply(const char *lowered, dlg_signature *signature);

#endif
