#include "base/vendor_codes.h"

#include "base/error.h"

static const struct {
  int16_t code;
  uint8_t library, status;
} CODES[] = {
#define CODE(library, code, status, name) {code, DLGPU_LIB_##library, DLGPU_##status},
#include "base/vendor_code_list.h"
#undef CODE
};

/* The names from that list, in its order, each ended by a NUL. */
const char *dlg_vendor_names(void);

typedef struct code_name {
  dlgpu_status status;
  const char *name;
} code_name;

DLG_NOINLINE const char *dlg_vendor_title(dlgpu_library library) {
  static const char TITLES[][8] = {
      [DLGPU_LIB_CUDA] = "CUDA",   [DLGPU_LIB_NVRTC] = "NVRTC",   [DLGPU_LIB_CUBLAS] = "cuBLAS",
      [DLGPU_LIB_CUDNN] = "cuDNN", [DLGPU_LIB_OPENCL] = "OpenCL", [DLGPU_LIB_CLBLAST] = "CLBlast"};
  return library && (size_t)library < DLG_COUNT(TITLES) ? TITLES[library] : NULL;
}

static code_name look_up(dlgpu_library library, int code) {
  const char *name = dlg_vendor_names();
  for (size_t i = 0; i < DLG_COUNT(CODES); i++, name += strlen(name) + 1)
    if (CODES[i].library == library && CODES[i].code == code)
      return (code_name){CODES[i].status, name};
  return (code_name){DLGPU_ERR_DRIVER, "unknown"};
}

const char *dlgpu_native_error_name(dlgpu_library library, int code) {
  return look_up(library, code).name;
}

dlgpu_status dlg_vendor_failure(dlgpu_library library, const char *call, int code) {
  code_name known = look_up(library, code);
  const char *meaning = known.status == DLGPU_ERR_DEVICE_LOST
                            ? "; a kernel has faulted, and the device is lost to this process"
                            : "";
  return dlg_fail_native(known.status, code, "%s failed with %s (%d)%s", call, known.name, code,
                         meaning);
}
