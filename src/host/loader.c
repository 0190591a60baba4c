/* Loading what the compiler made, which the system does only from a file. */
#include "host/driver.h"

static dlgpu_status load_from(const char *path, const dlg_compiled *compiled, void **library) {
  DLG_TRY(dlg_file_replace(path, compiled->code, compiled->size));
  if (dlg_library_load(path, library) == DLGPU_OK) return DLGPU_OK;
  return dlg_fail(
      DLGPU_ERR_UNAVAILABLE,
      "the compiled kernels could not be loaded from %s: %s. If that folder may not hold "
      "executable code, set TMPDIR to one that may",
      path, dlg_cause());
}

dlgpu_status dlg_host_library_load(const dlg_compiled *compiled, void **library) {
  /* The system takes two libraries of one name for the same. */
  static atomic_size_t loads;
  dlg_arena arena = {0};
  const char *folder = NULL;
  dlgpu_status status = dlg_folder_for_now(&arena, &folder);
  const char *path =
      folder ? dlg_arena_format(&arena, "%s/kernels-%zu.so", folder, atomic_fetch_add(&loads, 1))
             : NULL;
  if (status == DLGPU_OK) status = path ? load_from(path, compiled, library) : dlg_no_memory();
  /* A debugger opens the file again when it needs more of it. */
  if (path && (status != DLGPU_OK || !dlg_is_being_debugged())) dlg_file_remove(path);
  if (folder) dlg_folder_remove(folder);
  dlg_arena_release(&arena);
  return status;
}
