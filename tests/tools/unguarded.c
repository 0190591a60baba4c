/* Linked into a second `dlgpu`, which lacks the workaround for PoCL 7.1. With it scripts/drivers
 * shows that `dlgpu check` can fail, while the product has no switch that turns a workaround off.
 */
#include "opencl/driver.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(dlg_opencl_find_quirks) __real_dlg_opencl_find_quirks, __wrap_dlg_opencl_find_quirks;

dlgpu_status __wrap_dlg_opencl_find_quirks(dlg_device *device) {
  dlgpu_status status = __real_dlg_opencl_find_quirks(device);
  device->quirks.starts_with_decoy = false;
  return status;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
