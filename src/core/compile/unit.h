/* A unit is exactly what a compiler is given for a snapshot: text, headers and options. So it is
 * also exactly what the cache's key must cover. */
#ifndef DLG_UNIT_H
#define DLG_UNIT_H

#include "base/compiler.h"
#include "core/source/snapshot.h"
#include "lang/rewrite/for_driver.h"

/* What a unit is to be made for. */
typedef struct dlg_unit_goal {
  dlgpu_language language; /* of the compiler */
  /* A program's variant takes what the compiler's own launches cannot say: slices on OpenCL,
   * OpenCL C's whole range on CUDA, and a very wide grid on the host. */
  bool is_variant;
  const char *const *device_macros; /* NULL if the text is for any device */
  bool is_text;                     /* it is to be read, and meets no compiler here */
  bool is_checked;                  /* for the host */
} dlg_unit_goal;

typedef struct dlg_unit {
  dlg_arena arena;
  const dlg_snapshot *snapshot;
  dlg_unit_goal goal;
  dlg_job job;
  dlg_translation translation; /* if the job is translated */
  dlg_guesses guesses;         /* that the text rests on, or that led up to a failure */
  dlg_refusals refusals;       /* of OpenCL C that goes to its own driver */
  const char *log;             /* the translator's warnings and refusals */
  bool is_cacheable;
} dlg_unit;

/* Even after a failure, the caller releases the unit's arena. */
dlgpu_status dlg_unit_prepare(const dlg_snapshot *snapshot, dlg_unit_goal goal, dlg_unit *unit);
/* `module` is as for dlg_compiler. */
dlgpu_status dlg_unit_compile(const dlg_unit *unit, const dlg_compiler *compiler, dlg_compiled *out,
                              void **module);

/* In describe.c. Adds to what a compiler made of the unit, now or for the cache, all that only we
 * know: a translation's own signatures and variables, and the hidden arguments. */
dlgpu_status dlg_unit_describe(const dlg_unit *unit, dlg_compiled *compiled);
/* Says, in a failure, why a kernel was refused and what to do. */
dlgpu_status dlg_explain_refusal(const dlg_signature *kernel, dlgpu_language source,
                                 dlgpu_language compiler);
/* Sets the unit's log. Fails if the translation has kernels and all were refused. */
dlgpu_status dlg_unit_judge(dlg_unit *unit);

#endif
