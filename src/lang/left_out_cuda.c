/* Stands in for the translator of CUDA C++ in a build without it. */
#include "lang/lang.h"

#include "base/error.h"

dlgpu_status dlg_cuda_to_opencl(dlg_arena *arena, const dlg_lang_input *input,
                                const char *const *instances, const char *const *device_macros,
                                bool with_offsets, dlg_cl_translation *out) {
  (void)arena, (void)instances, (void)device_macros, (void)with_offsets, (void)out;
  return dlg_fail(
      DLGPU_ERR_UNSUPPORTED,
      "\"%s\" is CUDA C++, and this build of dlgpu cannot translate it; give OpenCL C as its "
      "`alternative`",
      input->file.name);
}
