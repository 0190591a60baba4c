/* The vendors' result codes: their names, and the status that each becomes. The names are ours to
 * keep, because a library that is absent, or a stub, cannot be asked. */
#ifndef DLG_VENDOR_CODES_H
#define DLG_VENDOR_CODES_H

#include "base/common.h"

#include <dlgpu/native.h>

/* "cuBLAS", or NULL for a value that names no library. */
const char *dlg_vendor_title(dlgpu_library library);
dlgpu_status dlg_vendor_failure(dlgpu_library library, const char *call, int code) DLG_COLD;

static inline dlgpu_status dlg_vendor_check(dlgpu_library library, const char *call, int code) {
  if (code == 0) return DLGPU_OK;
  dlgpu_status status = dlg_vendor_failure(library, call, code);
  return status == DLGPU_OK ? DLGPU_ERR_DRIVER : status; /* never so; this tells the analysers */
}

#endif
