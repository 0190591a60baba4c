/* Linked into a second `dlgpu`, which lacks the workaround for PoCL 7.1. With it scripts/drivers
 * shows that `dlgpu check` can fail, while the product has no switch that turns a workaround off.
 */
#include "base/backend.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void __real_dlg_opencl_find_quirks(dlg_device *device);
void __wrap_dlg_opencl_find_quirks(dlg_device *device);

void __wrap_dlg_opencl_find_quirks(dlg_device *device) {
  __real_dlg_opencl_find_quirks(device);
  device->quirks.starts_with_decoy = false;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
