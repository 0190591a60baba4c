/* Modules: built from source, or loaded from what an earlier build gave out. */
#include "opencl/driver.h"

#include "base/answers.h"

#include <string.h>
#include <time.h>

#define ARGUMENT_INFO "-cl-kernel-arg-info"
#define UNOPTIMISED " -cl-opt-disable -Dalways_inline=noinline -D__always_inline__=noinline"

static void append_log(cl_program program, const dlg_device *owner, const char *source,
                       dlg_text *log) {
  cl_device_id device = owner->handle;
  size_t size = 0;
  if (dlg_cl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
      CL_SUCCESS)
    return;
  dlg_arena arena = {0};
  char *text = NULL;
  log->failed |= dlg_answer_room(&arena, size, &text) == DLGPU_ERR_OUT_OF_MEMORY;
  dlg_text placed = {0};
  if (text && dlg_cl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, text,
                                           NULL) == CL_SUCCESS)
    dlg_opencl_name_places(&placed, text + strspn(text, " \n"), source);
  dlg_opencl_add_log(owner, dlg_text_get(&placed), log);
  log->failed |= placed.failed;
  dlg_text_release(&placed);
  dlg_arena_release(&arena);
}

/* No pragma can stand for -Werror. So once the driver has had that, a build without it is made
 * quiet too, or else a warning would fail it. */
static bool is_quiet_by_pragma(const dlg_device *device, const char *options) {
  static atomic_bool has_had_werror;
  if (!device->quirks.quiets_by_pragma) return false;
  bool has_werror = dlg_is_listed("-Werror", options);
  if (has_werror) atomic_store(&has_had_werror, true);
  return dlg_is_listed("-w", options) || (!has_werror && atomic_load(&has_had_werror));
}

/* Leaves `out` empty if the driver takes the options as they are. */
static void mend_options(const dlg_device *device, const char *options, dlg_text *out) {
  if (device->quirks.must_not_optimise) dlg_text_format(out, "%s" UNOPTIMISED, options);
  if (!is_quiet_by_pragma(device, options)) return;
  for (size_t length; *options; options += length) {
    length = 1 + strcspn(options + 1, " ");
    if (length != 3 || !dlg_starts_with(options, " -w")) dlg_text_append(out, options, length);
  }
  dlg_text_add(out, " ");
}

/* Consumes the program if it fails. `source` is needed only for a log. */
static dlgpu_status build(const dlg_driver_context *context, cl_program program, const char *source,
                          const char *options, dlg_text *log) {
  cl_device_id device = context->device->handle;
  dlg_text all = {0};
  if (options) mend_options(context->device, options, &all);
  cl_int code = all.failed ? CL_OUT_OF_HOST_MEMORY
                           : dlg_cl.clBuildProgram(program, 1, &device,
                                                   all.length ? all.data : options, NULL, NULL);
  dlg_text_release(&all);
  if (log) append_log(program, context->device, source, log);
  if (code == CL_SUCCESS) return DLGPU_OK;
  dlg_cl.clReleaseProgram(program);
  dlgpu_status status = dlg_opencl_check("clBuildProgram", code);
  if (!log || !log->length) return status;
  return dlg_fail_native(status, code, "%s:\n%s", dlg_cause(), log->data);
}

static dlgpu_status compile_once(const dlg_driver_context *context, const char *text,
                                 const char *options, dlg_text *log, cl_program *out) {
  static const char QUIET[] = "#pragma clang diagnostic ignored \"-Weverything\"\n#line 1\n";
  dlg_arena arena = {0};
  if (is_quiet_by_pragma(context->device, options))
    text = dlg_arena_format(&arena, "%s%s", QUIET, text);
  if (!text) return dlg_no_memory();
  cl_int code;
  cl_program program = dlg_cl.clCreateProgramWithSource(context->handle, 1, &text, NULL, &code);
  dlgpu_status status = dlg_opencl_check("clCreateProgramWithSource", code);
  if (status == DLGPU_OK) status = build(context, program, text, options, log);
  if (status == DLGPU_OK) *out = program;
  dlg_arena_release(&arena);
  return status;
}

dlgpu_status dlg_opencl_compile(const dlg_driver_context *context, const char *text,
                                const char *options, dlg_text *log, cl_program *out) {
  int64_t started = time(NULL);
  cl_program program = NULL;
  dlgpu_status status = compile_once(context, text, options, log, &program);
  if (dlg_opencl_mend_after_build(context->device, started)) {
    if (program) dlg_cl.clReleaseProgram(program);
    if (log) dlg_text_release(log);
    status = compile_once(context, text, options, log, &program);
  }
  if (status == DLGPU_OK) *out = program;
  return status;
}

/* The user has had the warnings of the first build. */
dlgpu_status dlg_opencl_rebuild(const dlg_driver_context *context, const char *macros,
                                const char *text, const char *options, cl_program *program) {
  dlg_arena arena = {0};
  const char *whole = dlg_arena_format(&arena, "%s#line 1\n%s", macros, text);
  const char *quiet = dlg_arena_format(&arena, ARGUMENT_INFO "%s -w", options);
  cl_program earlier = *program;
  dlgpu_status status =
      whole && quiet ? dlg_opencl_compile(context, whole, quiet, NULL, program) : dlg_no_memory();
  if (status == DLGPU_OK && earlier) dlg_cl.clReleaseProgram(earlier);
  dlg_arena_release(&arena);
  return status;
}

/* A program with several devices, or a driver that keeps its code, leaves the code empty. */
static void read_code(cl_program program, dlg_compiled *compiled) {
  size_t size = 0;
  if (dlg_cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) !=
          CL_SUCCESS ||
      !size)
    return;
  char *code = NULL;
  if (dlg_answer_room(&compiled->arena, size, &code) != DLGPU_OK ||
      dlg_cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof code, &code, NULL) != CL_SUCCESS)
    return;
  compiled->code = code;
  compiled->size = size;
}

static dlgpu_status compile_with_log(const dlg_driver_context *context, const char *text,
                                     const char *options, dlg_compiled *compiled, cl_program *out) {
  dlg_text log = {0};
  dlgpu_status status = dlg_opencl_compile(context, text, options, &log, out);
  compiled->log = dlg_text_finish(&log, &compiled->arena);
  if (status == DLGPU_OK && !compiled->log) return dlg_no_memory();
  return dlg_opencl_blame_assembly(context->device, compiled->log, status);
}

/* Fills in the parameters of a program that was built without them, from a twin in which each
 * kernel that has none is given one. If the twin does not build, they stay unknown. */
static dlgpu_status read_from_twin(const dlg_driver_context *context, const char *text,
                                   const char *options, dlg_compiled *compiled) {
  dlg_text macros = {0};
  for (const dlg_signature *kernel = compiled->kernels;
       kernel < compiled->kernels + compiled->kernel_count; kernel++)
    if (!kernel->param_count)
      dlg_text_format(&macros, "#define %s(dlgpu_none) %s(int dlgpu_unused)\n", kernel->name,
                      kernel->name);
  dlg_text_add(&macros, text);
  const char *twin_text = dlg_text_finish(&macros, &compiled->arena);
  cl_program twin = NULL;
  if (!twin_text) return dlg_no_memory();
  if (dlg_opencl_compile(context, twin_text, options, NULL, &twin) != DLGPU_OK) return DLGPU_OK;
  compiled->kernel_count = 0;
  dlgpu_status status = dlg_opencl_read_signatures(context, twin, twin_text, options, compiled);
  dlg_cl.clReleaseProgram(twin);
  for (size_t i = 0; i < compiled->kernel_count && status == DLGPU_OK; i++) {
    dlg_signature *kernel = &compiled->kernels[i];
    if (kernel->param_count == 1 && !strcmp(kernel->params[0].name, "dlgpu_unused"))
      kernel->param_count = 0;
  }
  return status;
}

dlgpu_status dlg_opencl_build(const dlg_driver_context *context, const char *text,
                              const char *options, dlg_compiled *compiled, cl_program *program) {
  const char *with_info = dlg_arena_format(&compiled->arena, ARGUMENT_INFO "%s", options);
  if (!with_info) return dlg_no_memory();
  dlgpu_status status = compile_with_log(context, text, with_info, compiled, program);
  bool needs_twin = status == DLGPU_ERR_COMPILE && context->device->quirks.describes_a_twin &&
                    compiled->log && strstr(compiled->log, "Parsing error near '}'");
  DLG_TRY(needs_twin ? compile_with_log(context, text, options, compiled, program) : status);
  DLG_TRY(dlg_opencl_read_signatures(context, *program, text, needs_twin ? options : with_info,
                                     compiled));
  return needs_twin && compiled->kernel_count ? read_from_twin(context, text, with_info, compiled)
                                              : DLGPU_OK;
}

static dlgpu_status build_from_code(const dlg_driver_context *context, const dlg_compiled *compiled,
                                    const char *options, cl_program *out) {
  cl_device_id device = context->device->handle;
  const unsigned char *bytes = (const unsigned char *)compiled->code;
  cl_int code;
  cl_program program = dlg_cl.clCreateProgramWithBinary(context->handle, 1, &device,
                                                        &compiled->size, &bytes, NULL, &code);
  DLG_TRY(dlg_opencl_check("clCreateProgramWithBinary", code));
  /* With other options than it was first built with, a driver may do as it likes. */
  dlg_text all = {0};
  dlg_text_format(&all, ARGUMENT_INFO "%s", options);
  dlgpu_status status = build(context, program, NULL, all.failed ? NULL : all.data, NULL);
  dlg_text_release(&all);
  if (status == DLGPU_OK) *out = program;
  return status;
}

static dlgpu_status rebuild_without_zeros(const dlg_driver_context *context, const char *options,
                                          dlg_compiled *compiled, cl_program *program) {
  read_code(*program, compiled);
  const char *code = compiled->code;
  DLG_TRY(dlg_opencl_hide_zeros(context->device, compiled));
  cl_program earlier = *program;
  if (compiled->code != code) DLG_TRY(build_from_code(context, compiled, options, program));
  if (*program != earlier) dlg_cl.clReleaseProgram(earlier);
  /* Whether the code is kept is decided later. */
  compiled->code = NULL;
  compiled->size = 0;
  return DLGPU_OK;
}

/* ---- The slots ---- */

/* The cache's key has the driver's variables as they were when it started, and not the files that
 * they may name. */
static bool does_key_hold(const dlg_device *device) {
  const char *known = device->variables;
  dlg_text now = {0};
  dlg_opencl_add_variables(device, &now);
  bool holds = !now.failed && !strcmp(known, dlg_text_get(&now)) && !strstr(known, "-I") &&
               !strstr(known, "-include");
  dlg_text_release(&now);
  return holds;
}

/* Leaves a program to release even when it fails. */
static dlgpu_status build_with_remedies(const dlg_driver_context *context, const char *source,
                                        const char *options, dlg_compiled *compiled,
                                        cl_program *program) {
  const char *text = dlg_opencl_without_assembly(context->device, source, &compiled->arena);
  if (text) text = dlg_opencl_with_short_names(context->device, text, &compiled->arena);
  if (text) text = dlg_opencl_hide_quotes(context->device, text, &compiled->arena);
  if (!text) return dlg_no_memory();
  DLG_TRY(dlg_opencl_build_mended(context, &text, options, compiled, program));
  DLG_TRY(dlg_opencl_shorten_pasted_names(context, text, options, compiled, program));
  DLG_TRY(dlg_opencl_keep_arrays_from_lanes(context, text, options, compiled, program));
  if (context->device->quirks.hides_zeros)
    DLG_TRY(rebuild_without_zeros(context, options, compiled, program));
  return dlg_opencl_restore_names(source, compiled);
}

static dlgpu_status compile(const dlg_compiler *compiler, const dlg_job *job,
                            dlg_compiled *compiled, void **module) {
  (void)compiler;
  const dlg_driver_context *context = job->context;
  DLG_TRY(dlg_opencl_check_linker(context->device));
  cl_program program = NULL;
  dlgpu_status status =
      build_with_remedies(context, job->text, job->option_line, compiled, &program);
  if (status == DLGPU_OK) status = dlg_opencl_note_handles(context, program, compiled);
  if (status != DLGPU_OK) {
    if (program) dlg_cl.clReleaseProgram(program);
    return status;
  }
  if (job->keeps_code && does_key_hold(context->device)) read_code(program, compiled);
  *module = program;
  return DLGPU_OK;
}

const dlg_compiler dlg_opencl_compiler = {.compile = compile};

dlgpu_status dlg_opencl_module_load(const dlg_driver_context *context, const dlg_compiled *compiled,
                                    const char *options, void **module) {
  if (!does_key_hold(context->device))
    return dlg_fail(DLGPU_ERR_UNSUPPORTED, "the variables of the driver's compiler have changed");
  DLG_TRY(dlg_opencl_check_linker(context->device));
  dlg_opencl_mend_for_load(context->device, compiled);
  cl_program program = NULL;
  DLG_TRY(build_from_code(context, compiled, options, &program));
  dlgpu_status status = dlg_opencl_note_handles(context, program, compiled);
  if (status == DLGPU_OK)
    *module = program;
  else
    dlg_cl.clReleaseProgram(program);
  return status;
}

void dlg_opencl_module_close(const dlg_driver_context *context, void *module) {
  dlg_opencl_forget_handles(context, module);
  dlg_cl.clReleaseProgram(module);
}
