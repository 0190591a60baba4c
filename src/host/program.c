/* Modules. One is a shared library, or code that was compiled into the program. */
#include "base/host_code.h"
#include "host/driver.h"

typedef struct module {
  void *library;
  const dlgpu_host_code *code;
} module;

dlgpu_status dlg_host_module_load(const dlg_driver_context *context, const dlg_compiled *compiled,
                                  const char *options, void **out) {
  (void)context, (void)options;
  module *made = dlg_alloc(sizeof *made);
  dlgpu_status status = made ? dlg_host_library_load(compiled, &made->library) : dlg_no_memory();
  if (status == DLGPU_OK)
    *out = made;
  else
    dlg_release(made);
  return status;
}

dlgpu_status dlg_host_module_adopt(const dlgpu_host_code *code, void **out) {
  module *made = *out = dlg_alloc(sizeof *made);
  if (!made) return dlg_no_memory();
  made->code = code;
  return DLGPU_OK;
}

void dlg_host_module_close(const dlg_driver_context *context, void *handle) {
  (void)context;
  const module *closed = handle;
  if (closed->library) dlg_library_close(closed->library);
  dlg_release(handle);
}

const dlg_host_kernel *dlg_host_module_find(void *handle, const char *entry) {
  const module *opened = handle;
  if (opened->library) return dlg_library_variable(opened->library, entry);
  const dlg_host_symbol *symbol = opened->code->symbols;
  while (symbol->name && strcmp(symbol->name, entry) != 0)
    symbol++;
  return symbol->kernel;
}
