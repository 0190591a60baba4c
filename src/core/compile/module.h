/* A module is compiled code that a driver has loaded. */
#ifndef DLG_MODULE_H
#define DLG_MODULE_H

#include "core/source/snapshot.h"
#include "core/wait/wait.h"

typedef struct dlg_module {
  dlg_compiled compiled;
  void *handle;
} dlg_module;

/* From the cache, or else from the compiler. On failure these two leave the module empty. */
dlgpu_status dlg_module_build(dlgpu_context *context, const dlg_snapshot *snapshot, bool is_variant,
                              dlg_module *out);
/* From the user's PTX, cubin or fatbin. */
dlgpu_status dlg_module_load(dlgpu_context *context, const void *data, size_t size,
                             dlg_module *out);
/* The first half of that: checks the data, and copies it with what it tells of its kernels. */
dlgpu_status dlg_read_foreign(const void *data, size_t size, dlg_compiled *compiled);
void dlg_module_close(dlgpu_context *context, dlg_module *module);

#endif
