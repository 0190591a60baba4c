/* On Windows, kernels are only compiled ahead of time. This stands in for compiler.c and loader.c.
 */
#include "host/driver.h"

dlgpu_status dlg_host_find_compiler(dlg_discovery *found, dlg_device *device,
                                    const char *processor) {
  (void)processor;
  found->info.reason = device->no_compiler_reason =
      "on Windows, kernels for the host are compiled with the program; see `dlgpu compile "
      "--target host`.";
  return DLGPU_OK;
}

dlgpu_status dlg_host_library_load(const dlg_compiled *compiled, void **library) {
  (void)compiled, (void)library;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "the host loads no compiled code on Windows");
}
