/* Modules. Compiled code is a shared library, which the system loads only from a file. */
#include "host/driver.h"

static dlgpu_status load_from(const char *path, const dlg_compiled *compiled, void **module) {
  DLG_TRY(dlg_file_replace(path, compiled->code, compiled->size));
  if (dlg_library_load(path, module) == DLGPU_OK) return DLGPU_OK;
  return dlg_fail(
      DLGPU_ERR_UNAVAILABLE,
      "the compiled kernels could not be loaded from %s: %s. If that folder may not hold "
      "executable code, set TMPDIR to one that may",
      path, dlg_cause());
}

dlgpu_status dlg_host_module_load(const dlg_driver_context *context, const dlg_compiled *compiled,
                                  const char *options, void **module) {
  /* The system takes two libraries of one name for the same. */
  static atomic_size_t loads;
  (void)context, (void)options;
  dlg_arena arena = {0};
  const char *folder = NULL;
  dlgpu_status status = dlg_folder_for_now(&arena, &folder);
  const char *path =
      folder ? dlg_arena_format(&arena, "%s/kernels-%zu.so", folder, atomic_fetch_add(&loads, 1))
             : NULL;
  if (status == DLGPU_OK) status = path ? load_from(path, compiled, module) : dlg_no_memory();
  if (path) dlg_file_remove(path);
  if (folder) dlg_folder_remove(folder);
  dlg_arena_release(&arena);
  return status;
}

void dlg_host_module_close(const dlg_driver_context *context, void *module) {
  (void)context;
  dlg_library_close(module);
}
