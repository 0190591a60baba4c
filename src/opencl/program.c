/* Modules: built from source, or loaded from what an earlier build gave out. */
#include "opencl/driver.h"

#include "base/answers.h"

#include <string.h>

#define ARGUMENT_INFO "-cl-kernel-arg-info"

static void append_log(cl_program program, cl_device_id device, dlg_text *log) {
  size_t size = 0;
  if (dlg_cl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
      CL_SUCCESS)
    return;
  dlg_arena arena = {0};
  char *text = NULL;
  log->failed |= dlg_answer_room(&arena, size, &text) == DLGPU_ERR_OUT_OF_MEMORY;
  if (text && dlg_cl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, text,
                                           NULL) == CL_SUCCESS)
    dlg_text_add(log, text + strspn(text, " \n"));
  dlg_arena_release(&arena);
}

/* Consumes the program if it fails. */
static dlgpu_status build(const dlg_driver_context *context, cl_program program,
                          const char *options, dlg_text *log) {
  cl_device_id device = context->device->handle;
  cl_int code = dlg_cl.clBuildProgram(program, 1, &device, options, NULL, NULL);
  if (log) append_log(program, device, log);
  if (code == CL_SUCCESS) return DLGPU_OK;
  dlg_cl.clReleaseProgram(program);
  dlgpu_status status = dlg_opencl_check(dlg_cl_names.clBuildProgram, code);
  if (!log || !log->length) return status;
  return dlg_fail_native(status, code, "%s:\n%s", dlg_cause(), log->data);
}

dlgpu_status dlg_opencl_compile(const dlg_driver_context *context, const char *text,
                                const char *options, dlg_text *log, cl_program *out) {
  cl_int code;
  cl_program program = dlg_cl.clCreateProgramWithSource(context->handle, 1, &text, NULL, &code);
  dlgpu_status status = dlg_opencl_check(dlg_cl_names.clCreateProgramWithSource, code);
  if (status == DLGPU_OK) status = build(context, program, options, log);
  if (status == DLGPU_OK) *out = program;
  return status;
}

/* A program with several devices, or a driver that keeps its code, leaves the image without. */
static void read_code(cl_program program, dlg_image *image) {
  size_t size = 0;
  if (dlg_cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) !=
          CL_SUCCESS ||
      !size)
    return;
  char *code = NULL;
  if (dlg_answer_room(&image->arena, size, &code) != DLGPU_OK ||
      dlg_cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof code, &code, NULL) != CL_SUCCESS)
    return;
  image->code = code;
  image->size = size;
}

static dlgpu_status compile_with_log(const dlg_driver_context *context, const char *text,
                                     const char *options, dlg_image *image, cl_program *out) {
  dlg_text log = {0};
  dlgpu_status status = dlg_opencl_compile(context, text, options, &log, out);
  image->log = dlg_text_finish(&log, &image->arena);
  return status == DLGPU_OK && !image->log ? dlg_no_memory() : status;
}

/* Fills in the parameters of a program that was built without them, from a twin in which each
 * kernel that has none is given one. If the twin does not build, they stay unknown. */
static dlgpu_status read_from_twin(const dlg_driver_context *context, const char *text,
                                   const char *options, dlg_image *image) {
  dlg_text macros = {0};
  for (const dlg_signature *kernel = image->kernels; kernel < image->kernels + image->kernel_count;
       kernel++)
    if (!kernel->param_count)
      dlg_text_format(&macros, "#define %s(dlgpu_none) %s(int dlgpu_unused)\n", kernel->name,
                      kernel->name);
  dlg_text_add(&macros, text);
  const char *twin_text = dlg_text_finish(&macros, &image->arena);
  cl_program twin = NULL;
  if (!twin_text) return dlg_no_memory();
  if (dlg_opencl_compile(context, twin_text, options, NULL, &twin) != DLGPU_OK) return DLGPU_OK;
  image->kernel_count = 0;
  dlgpu_status status = dlg_opencl_read_signatures(context, twin, twin_text, options, image);
  dlg_cl.clReleaseProgram(twin);
  for (size_t i = 0; i < image->kernel_count && status == DLGPU_OK; i++) {
    dlg_signature *kernel = &image->kernels[i];
    if (kernel->param_count == 1 && !strcmp(kernel->params[0].name, "dlgpu_unused"))
      kernel->param_count = 0;
  }
  return status;
}

static dlgpu_status build_and_describe(const dlg_driver_context *context, const char *text,
                                       const char *options, dlg_image *image, cl_program *out) {
  const char *with_info = dlg_arena_format(&image->arena, ARGUMENT_INFO "%s", options);
  if (!with_info) return dlg_no_memory();
  dlgpu_status status = compile_with_log(context, text, with_info, image, out);
  /* Asked for the parameters of a kernel that has none, NVIDIA's compiler writes broken PTX. */
  bool needs_twin = status == DLGPU_ERR_COMPILE && strstr(dlg_cause(), "Parsing error near '}'");
  DLG_TRY(needs_twin ? compile_with_log(context, text, options, image, out) : status);
  DLG_TRY(dlg_opencl_read_signatures(context, *out, text, needs_twin ? options : with_info, image));
  return needs_twin && image->kernel_count ? read_from_twin(context, text, with_info, image)
                                           : DLGPU_OK;
}

dlgpu_status dlg_opencl_module_build(const dlg_driver_context *context, const char *text,
                                     const char *options, bool keep_code, dlg_image *image,
                                     void **module) {
  cl_program program = NULL;
  dlgpu_status status = build_and_describe(context, text, options, image, &program);
  if (status != DLGPU_OK) {
    if (program) dlg_cl.clReleaseProgram(program);
    return status;
  }
  if (keep_code) read_code(program, image);
  *module = program;
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_module_load(const dlg_driver_context *context, const dlg_image *image,
                                    const char *options, void **module) {
  cl_device_id device = context->device->handle;
  const unsigned char *bytes = (const unsigned char *)image->code;
  cl_int code;
  cl_program program = dlg_cl.clCreateProgramWithBinary(context->handle, 1, &device, &image->size,
                                                        &bytes, NULL, &code);
  DLG_TRY(dlg_opencl_check(dlg_cl_names.clCreateProgramWithBinary, code));
  /* With other options than it was first built with, a driver may do as it likes. */
  dlg_text all = {0};
  dlg_text_format(&all, ARGUMENT_INFO "%s", options);
  dlgpu_status status = build(context, program, all.failed ? NULL : all.data, NULL);
  dlg_text_release(&all);
  if (status == DLGPU_OK) *module = program;
  return status;
}

void dlg_opencl_module_close(const dlg_driver_context *context, void *module) {
  (void)context;
  dlg_cl.clReleaseProgram(module);
}
