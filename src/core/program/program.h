#ifndef DLG_PROGRAM_H
#define DLG_PROGRAM_H

#include "core/bundle/bundle.h"
#include "core/launch/plain.h"
#include "core/program/module.h"

enum { DLG_MAX_PARAMS = 256 };

/* A driver is also given an offset for each pointer, and a range or a translation's two extras. */
#define DLG_MOST_ARGS(params) (2 * (params) + 2)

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
  dlg_buffer variables;          /* see translated.h; has a handle if it is open */
  _Atomic(dlg_module *) variant; /* see dlg_unit_prepare; built on first need */
  dlg_mutex lock;                /* for the next */
  struct dlg_global *globals;
  dlg_postponed postponed;
};

/* The bits that tell the forms of a kernel apart. */
enum {
  DLG_FORM_OF_VARIANT = 1,
  DLG_FORM_RAGGED = 2, /* see dlg_translated_kernel */
  DLG_FORMS = 4
};

struct dlgpu_kernel {
  dlgpu_program *program;
  dlgpu_context *context;
  atomic_size_t holds;
  dlg_arena arena;
  dlg_signature signature;
  const dlg_translated_kernel *translated; /* if it is CUDA C++ on OpenCL */
  bool is_opencl_c, takes_range;
  bool is_unchecked; /* an old driver tells nothing of a cubin's parameters */
  dlg_driver_kernel driver;
  _Atomic(dlg_driver_kernel *) forms[DLG_FORMS]; /* the others, each opened on first need */
  dlgpu_kernel_info info;
  dlg_plan plan;
};

/* Builds a new program's snapshot. */
dlgpu_status dlg_program_from_snapshot(dlgpu_program *program);
void dlg_program_release(dlgpu_program *program);
void dlg_program_drop_hold(void *argument);
/* Makes the memory of its variables stale. */
void dlg_globals_close(dlgpu_program *program);
dlgpu_status dlg_program_variant(dlgpu_program *program, const dlg_module **out);
dlgpu_status dlg_kernel_form(dlgpu_kernel *kernel, unsigned form, dlg_driver_kernel **out);
/* Fills in what needs no driver. */
dlgpu_status dlg_describe_signature(dlg_arena *arena, const dlg_signature *signature,
                                    dlgpu_kernel_info *out);

/* The symbol of an instance or a kernel, or NULL. Spaces and a leading '&' do not matter. */
const char *dlg_compiled_symbol(const dlg_compiled *compiled, const char *name);
bool dlg_same_name(const char *a, const char *b);

/* For the library's own kernels. From `ptx` if there is some and the driver takes PTX, else from
 * `source`. The caller destroys the result, even after a failure. */
dlgpu_status dlg_built_in_program(dlgpu_context *context, const char *ptx,
                                  const dlgpu_source *source, dlgpu_program **out);
/* The kernel that the context keeps in `slot`, held for the caller; or NULL. With `fresh`, keeps
 * that one if the slot is empty and the context is open. */
dlgpu_kernel *dlg_hold_built_in(dlgpu_context *context, size_t slot, dlgpu_kernel *fresh);

#endif
