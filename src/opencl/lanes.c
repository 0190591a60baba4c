/* Keeps a driver from running threads as the lanes of a vector where it gets that wrong: in kernels
 * whose private arrays stay in memory. Most arrays become registers, and only the driver knows
 * which, so it is asked. */
#include "opencl/driver.h"
#include "opencl/mending.h"

/* It tells the driver that the kernel's own code is in vectors already. */
#define HINT "__attribute__((vec_type_hint(int4)))"

static const char WITHOUT_BARRIERS[] = "#define barrier(...) ((void)0)\n"
                                       "#define work_group_barrier(...) ((void)0)\n";

#define NO_OTHER_HINT "#define vec_type_hint(type) vec_type_hint(int4)\n"

const char dlg_opencl_without_lanes[] = "#define __kernel __kernel " HINT "\n"
                                        "#define kernel __kernel\n" NO_OTHER_HINT;

static bool has_hint(cl_kernel kernel) {
  char attributes[256] = "";
  dlg_cl.clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof attributes - 1, attributes, NULL);
  return strstr(attributes, "vec_type_hint(int4)");
}

/* A kernel that the driver says nothing of is taken to be. */
static bool is_at_risk(const dlg_driver_context *context, cl_program program, const char *entry) {
  cl_kernel kernel = dlg_cl.clCreateKernel(program, entry, NULL);
  if (!kernel) return true;
  cl_ulong private_bytes = 1;
  dlg_cl.clGetKernelWorkGroupInfo(kernel, context->device->handle, CL_KERNEL_PRIVATE_MEM_SIZE,
                                  sizeof private_bytes, &private_bytes, NULL);
  bool answer = private_bytes && !has_hint(kernel);
  dlg_cl.clReleaseKernel(kernel);
  return answer;
}

static void add_hints(const dlg_driver_context *context, cl_program program,
                      const dlg_compiled *compiled, dlg_text *out) {
  for (size_t i = 0; i < compiled->kernel_count; i++) {
    const char *entry = compiled->kernels[i].entry;
    if (is_at_risk(context, program, entry))
      dlg_text_format(out, "#define %s(...) " HINT " %s(__VA_ARGS__)\n", entry, entry);
  }
}

/* What a thread keeps across a barrier counts as private memory too, though it is safe. */
static void narrow_hints(const dlg_driver_context *context, const char *text, const char *options,
                         const dlg_compiled *compiled, dlg_text *hints) {
  cl_program twin = NULL;
  if (!strstr(text, "barrier") ||
      dlg_opencl_rebuild(context, WITHOUT_BARRIERS, text, options, &twin) != DLGPU_OK)
    return;
  dlg_text_release(hints);
  add_hints(context, twin, compiled, hints);
  dlg_cl.clReleaseProgram(twin);
}

static dlgpu_status build_with_hints(const dlg_driver_context *context, dlg_text *hints,
                                     const char *text, const char *options, cl_program *program) {
  dlg_text_add(hints, NO_OTHER_HINT);
  if (hints->failed) return dlg_no_memory();
  dlgpu_status status = dlg_opencl_rebuild(context, hints->data, text, options, program);
  /* A macro of a kernel's name also finds the calls of that kernel, which take no hint. */
  if (status != DLGPU_ERR_COMPILE) return status;
  return dlg_opencl_rebuild(context, dlg_opencl_without_lanes, text, options, program);
}

dlgpu_status dlg_opencl_keep_arrays_from_lanes(const dlg_driver_context *context, const char *text,
                                               const char *options, const dlg_compiled *compiled,
                                               cl_program *program) {
  if (!context->device->quirks.mistakes_arrays_in_lanes) return DLGPU_OK;
  dlg_text hints = {0};
  add_hints(context, *program, compiled, &hints);
  if (hints.length) narrow_hints(context, text, options, compiled, &hints);
  dlgpu_status status = hints.length || hints.failed
                            ? build_with_hints(context, &hints, text, options, program)
                            : DLGPU_OK;
  dlg_text_release(&hints);
  return status;
}
