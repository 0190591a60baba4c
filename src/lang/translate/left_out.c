/* Stands in for the translators in a build without them. */
#include "lang/lang.h"

#include "base/error.h"

static dlgpu_status refuse(const dlg_lang_input *input, const char *language) {
  return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                  "\"%s\" is %s, and this build of dlgpu has no translators; give the other "
                  "language as its `alternative`",
                  input->file.name, language);
}

dlgpu_status dlg_opencl_to_cuda(dlg_arena *arena, const dlg_lang_input *input, bool with_range,
                                dlg_translation *out) {
  (void)arena, (void)with_range, (void)out;
  return refuse(input, "OpenCL C");
}

dlgpu_status dlg_cuda_to_opencl(dlg_arena *arena, const dlg_lang_input *input,
                                const char *const *instances, const char *const *device_macros,
                                bool with_offsets, dlg_translation *out) {
  (void)arena, (void)instances, (void)device_macros, (void)with_offsets, (void)out;
  return refuse(input, "CUDA C++");
}

dlgpu_status dlg_opencl_stand_ins(dlg_arena *arena, const dlg_lang_input *input,
                                  const char *const *device_macros, dlg_stand_ins *out) {
  (void)arena, (void)input, (void)device_macros, (void)out;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "this build of dlgpu has no translators");
}

dlgpu_status dlg_kernels_to_c(dlg_arena *arena, const dlg_lang_input *input,
                              dlgpu_language language, const char *const *instances,
                              dlg_c_form form, dlg_translation *out) {
  (void)arena, (void)instances, (void)form, (void)out;
  return refuse(input, language == DLGPU_LANGUAGE_CUDA ? "CUDA C++" : "OpenCL C");
}
