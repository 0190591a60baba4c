#ifndef DLG_PROGRAM_H
#define DLG_PROGRAM_H

#include "core/bundle/bundle.h"
#include "core/compile/module.h"
#include "core/program/plan.h"

struct dlgpu_program {
  dlgpu_context *context;
  atomic_size_t users; /* the caller's hold, and each kernel's */
  atomic_size_t
      holds; /* one for all users, and one for each variable that a call may have pinned */
  atomic_bool was_launched;
  dlg_snapshot snapshot;             /* has no files if the code came compiled */
  dlg_snapshot other_snapshot;       /* the alternative that was not built, for export */
  dlg_bundle bundle;                 /* what it was loaded from, or empty */
  const dlg_compiled *ready_variant; /* in the bundle */
  dlg_module module;
  dlg_buffer variables;          /* of a translation; has a handle if it is open */
  _Atomic(dlg_module *) variant; /* see dlg_unit_goal; built on first need */
  dlg_mutex lock;                /* for the next */
  struct dlg_global *globals;
  dlg_postponed postponed;
};

struct dlgpu_kernel {
  /* What every launch reads comes first. */
  dlgpu_program *program;
  dlgpu_context *context;
  dlg_plan plan;
  dlg_form usual;
  dlg_signature signature;
  _Atomic(dlg_form *) forms[DLG_FORMS]; /* the others, each opened on first need */
  atomic_size_t holds;
  dlg_arena arena;
  dlgpu_kernel_info info;
};

/* Builds a new program's snapshot. */
dlgpu_status dlg_program_from_snapshot(dlgpu_program *program);
dlgpu_status dlg_program_from_bundle(dlgpu_program *program, const void *data, size_t size,
                                     const dlgpu_host_code *code);
void dlg_program_release(dlgpu_program *program);
void dlg_program_drop_hold(void *argument);
/* Makes the buffer for a translation's variables, if it has any, and waits until they have their
 * initial values. Even after a failure, a buffer that has a handle must be closed. */
dlgpu_status dlg_variables_open(dlgpu_program *program);
/* Makes the memory of its variables stale. */
void dlg_globals_close(dlgpu_program *program);
dlgpu_status dlg_program_variant(dlgpu_program *program, const dlg_module **out);
/* `which` is made of the DLG_FORM_ bits, and is not 0. */
dlgpu_status dlg_kernel_form(dlgpu_kernel *kernel, unsigned which, dlg_form **out);

/* For the library's own kernels. From `ptx` if there is some and the driver takes PTX, else from
 * `source`. The caller destroys the result, even after a failure. */
dlgpu_status dlg_built_in_program(dlgpu_context *context, const char *ptx,
                                  const dlgpu_source *source, dlgpu_program **out);
dlgpu_status dlg_built_in_for_host(dlgpu_context *context, const dlgpu_host_code *code,
                                   dlgpu_program **out);
/* The kernel that the context keeps in `slot`, held for the caller; or NULL. With `fresh`, keeps
 * that one if the slot is empty and the context is open. */
dlgpu_kernel *dlg_hold_built_in(dlgpu_context *context, size_t slot, dlgpu_kernel *fresh);

#endif
