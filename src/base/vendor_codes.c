#include "base/vendor_codes.h"

#include "base/error.h"

/* The names are one string, in the order of the codes: a pointer to each would double the size. */
static const struct {
  int16_t code;
  uint8_t library, status;
} CODES[] = {
#define CODE(library, code, status, name) {code, DLGPU_LIB_##library, DLGPU_##status},
#include "base/vendor_code_list.h"
#undef CODE
};

#pragma GCC diagnostic ignored "-Woverlength-strings"
static const char NAMES[] =
#define CODE(library, code, status, name) #name "\0"
#include "base/vendor_code_list.h"
    ;

typedef struct code_name {
  dlgpu_status status;
  const char *name;
} code_name;

const char *dlg_vendor_title(dlgpu_library library) {
  static const char TITLES[][8] = {
      [DLGPU_LIB_CUDA] = "CUDA",   [DLGPU_LIB_NVRTC] = "NVRTC",   [DLGPU_LIB_CUBLAS] = "cuBLAS",
      [DLGPU_LIB_CUDNN] = "cuDNN", [DLGPU_LIB_OPENCL] = "OpenCL", [DLGPU_LIB_CLBLAST] = "CLBlast"};
  return library && (size_t)library < DLG_COUNT(TITLES) ? TITLES[library] : NULL;
}

static code_name look_up(dlgpu_library library, int code) {
  const char *name = NAMES;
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
