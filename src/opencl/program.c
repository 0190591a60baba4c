/* Modules: built from source, or loaded from what an earlier build gave out. */
#include "opencl/driver.h"

#include "base/alloc.h"

#include <string.h>

static void append_log(cl_program program, cl_device_id device, dlg_text *log) {
  size_t size = 0;
  if (dlg_cl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
      CL_SUCCESS)
    return;
  char *text = dlg_alloc(size + 1);
  log->failed |= !text;
  if (text && dlg_cl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, text,
                                           NULL) == CL_SUCCESS)
    dlg_text_add(log, text + strspn(text, " \n"));
  dlg_release(text);
}

/* Consumes the program if it fails. */
static dlgpu_status build(const dlg_driver_context *context, cl_program program,
                          const char *options, dlg_text *log) {
  cl_device_id device = context->device->handle;
  cl_int code = dlg_cl.clBuildProgram(program, 1, &device, options, NULL, NULL);
  if (log) append_log(program, device, log);
  if (code == CL_SUCCESS) return DLGPU_OK;
  dlg_cl.clReleaseProgram(program);
  dlgpu_status status = dlg_opencl_check("clBuildProgram", code);
  if (!log || !log->length) return status;
  return dlg_fail_native(status, code, "%s:\n%s", dlg_cause(), log->data);
}

dlgpu_status dlg_opencl_compile(const dlg_driver_context *context, const char *text,
                                const char *options, dlg_text *log, cl_program *out) {
  cl_int code;
  cl_program program = dlg_cl.clCreateProgramWithSource(context->handle, 1, &text, NULL, &code);
  DLG_TRY(dlg_opencl_check("clCreateProgramWithSource", code));
  DLG_TRY(build(context, program, options, log));
  *out = program;
  return DLGPU_OK;
}

/* A program with several devices, or a driver that keeps its code, leaves the image without. */
static void read_code(cl_program program, dlg_image *image) {
  size_t size = 0;
  if (dlg_cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) !=
          CL_SUCCESS ||
      !size)
    return;
  char *code = dlg_arena_alloc(&image->arena, size + 1);
  if (!code ||
      dlg_cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof code, &code, NULL) != CL_SUCCESS)
    return;
  image->code = code;
  image->size = size;
}

dlgpu_status dlg_opencl_module_build(const dlg_driver_context *context, const char *text,
                                     const char *options, bool keep_code, dlg_image *image,
                                     void **module) {
  const char *all_options = dlg_arena_format(&image->arena, "-cl-kernel-arg-info%s", options);
  if (!all_options) return dlg_no_memory();
  dlg_text log = {0};
  cl_program program = NULL;
  dlgpu_status status = dlg_opencl_compile(context, text, all_options, &log, &program);
  image->log = dlg_text_finish(&log, &image->arena);
  DLG_TRY(status);

  status = image->log ? dlg_opencl_read_signatures(context, program, text, all_options, image)
                      : dlg_no_memory();
  if (status != DLGPU_OK) {
    dlg_cl.clReleaseProgram(program);
    return status;
  }
  if (keep_code) read_code(program, image);
  *module = program;
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_module_load(const dlg_driver_context *context, const dlg_image *image,
                                    void **module) {
  cl_device_id device = context->device->handle;
  const unsigned char *bytes = (const unsigned char *)image->code;
  cl_int code;
  cl_program program = dlg_cl.clCreateProgramWithBinary(context->handle, 1, &device, &image->size,
                                                        &bytes, NULL, &code);
  DLG_TRY(dlg_opencl_check("clCreateProgramWithBinary", code));
  DLG_TRY(build(context, program, image->options, NULL));
  *module = program;
  return DLGPU_OK;
}

void dlg_opencl_module_close(const dlg_driver_context *context, void *module) {
  (void)context;
  dlg_cl.clReleaseProgram(module);
}
