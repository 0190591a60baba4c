/* An image that a driver has loaded. */
#ifndef DLG_MODULE_H
#define DLG_MODULE_H

#include "config.h"
#include "core/program/snapshot.h"
#include "lang/rewrite/for_driver.h"
#include "core/wait/wait.h"

typedef struct dlg_module {
  dlg_compiled compiled;
  void *handle;
  dlg_translation translation;     /* has a text only if this is CUDA C++ on OpenCL */
  dlg_private_needs private_needs; /* of OpenCL C, where blocks must fit a stack */
  dlg_arena arena;                 /* for those two */
} dlg_module;

/* The constant lets a build without translators drop all that depends on this. */
static inline bool dlg_is_translated(const dlg_translation *translation) {
  return DLG_HAS_TRANSLATORS && translation->text;
}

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
