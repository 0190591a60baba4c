#include "base/vendor_codes.h"

#include "base/error.h"

typedef struct vendor_code {
  dlgpu_library library;
  int code;
  dlgpu_status status;
  const char *name;
} vendor_code;

static const vendor_code CODES[] = {
#define CODE(library, code, status, name) {DLGPU_LIB_##library, code, DLGPU_##status, #name},
#include "base/vendor_code_list.h"
#undef CODE
};

const char *dlg_vendor_title(dlgpu_library library) {
  static const char *const TITLES[] = {
      [DLGPU_LIB_CUDA] = "CUDA",        [DLGPU_LIB_NVRTC] = "NVRTC",
      [DLGPU_LIB_CUBLAS] = "cuBLAS",    [DLGPU_LIB_CUDNN] = "cuDNN",
      [DLGPU_LIB_OPENCL] = "OpenCL",    [DLGPU_LIB_CLBLAST] = "CLBlast",
      [DLGPU_LIB_OPENBLAS] = "OpenBLAS"};
  return library && (size_t)library < DLG_COUNT(TITLES) ? TITLES[library] : NULL;
}

static vendor_code look_up(dlgpu_library library, int code) {
  for (size_t i = 0; i < DLG_COUNT(CODES); i++)
    if (CODES[i].library == library && CODES[i].code == code) return CODES[i];
  return (vendor_code){library, code, DLGPU_ERR_DRIVER, "unknown"};
}

const char *dlgpu_native_error_name(dlgpu_library library, int code) {
  return look_up(library, code).name;
}

dlgpu_status dlg_vendor_failure(dlgpu_library library, const char *call, int code) {
  vendor_code known = look_up(library, code);
  const char *meaning = known.status == DLGPU_ERR_DEVICE_LOST
                            ? "; a kernel has faulted, and the device is lost to this process"
                            : "";
  return dlg_fail_native(known.status, code, "%s failed with %s (%d)%s", call, known.name, code,
                         meaning);
}
