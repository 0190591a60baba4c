/* Modules. */
#include "base/log.h"
#include "base/recursion.h"
#include "cuda/driver.h"

/* The options of the driver's assembler and linker. The last is given only to turn optimising off.
 */
typedef struct jit {
  CUjit_option keys[3];
  void *values[3];
  char log[4096];
} jit;

static void start_jit(jit *run) {
  *run = (jit){
      {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_OPTIMIZATION_LEVEL},
      {run->log, (void *)(sizeof run->log - 1), 0},
      ""};
}

static dlgpu_status finish_jit(const dlg_driver_context *context, const jit *run,
                               dlgpu_status status) {
  if (status == DLGPU_OK) return DLGPU_OK;
  const dlgpu_device *device = &context->device->info;
  int result = dlg_cause_native();
  const char *remedy = result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION
                           ? "; update the driver, or compile with an older NVRTC"
                           : "";
  return dlg_fail_native(status, result, "%s on %s with a CUDA %s driver%s%s%s", dlg_cause(),
                         device->arch, device->driver_version, remedy, *run->log ? "\n" : "",
                         run->log);
}

static dlgpu_status load(const dlg_driver_context *context, const void *code, bool may_optimise,
                         CUmodule *module) {
  jit run;
  start_jit(&run);
  unsigned option_count = may_optimise ? 2 : 3;
  return finish_jit(context, &run,
                    CU(cuModuleLoadDataEx, module, code, option_count, run.keys, run.values));
}

/* For PTX that cannot get a guard. The linker assembles each function apart, which is as safe. */
static dlgpu_status link_and_load(const dlg_driver_context *context, CUjitInputType type,
                                  const void *code, size_t size, CUmodule *module) {
  jit run;
  CUlinkState linker = NULL;
  void *cubin = NULL;
  start_jit(&run);
  DLG_TRY(CU(cuLinkCreate_v2, 2, run.keys, run.values, &linker));
  dlgpu_status status = CU(cuLinkAddData_v2, linker, type, (void *)code, size, "", 0, NULL, NULL);
  if (status == DLGPU_OK) status = CU(cuLinkComplete, linker, &cubin, &(size_t){0});
  status =
      status == DLGPU_OK ? load(context, cubin, true, module) : finish_jit(context, &run, status);
  dlg_cu.cuLinkDestroy(linker);
  return status;
}

static dlgpu_status load_ptx(const dlg_driver_context *context, dlg_arena *arena, const char *ptx,
                             CUmodule *module) {
  const char *guarded;
  DLG_TRY(dlg_ptx_guard(arena, ptx, &guarded));
  return guarded ? load(context, guarded, true, module)
                 : link_and_load(context, CU_JIT_INPUT_PTX, ptx, strlen(ptx) + 1, module);
}

static dlgpu_status load_cubin(const dlg_driver_context *context, dlg_arena *arena, dlg_bytes cubin,
                               CUmodule *module) {
  DLG_TRY(dlg_cuda_check_cubin(arena, cubin));
  return load(context, cubin.data, true, module);
}

static dlgpu_status load_fatbin(const dlg_driver_context *context, dlg_arena *arena,
                                dlg_bytes fatbin, CUmodule *module) {
  dlg_sifted kept;
  DLG_TRY(dlg_cuda_sift(arena, fatbin, &context->device->info, &kept));
  if (kept.size == DLG_FATBIN_HEADER) return dlg_fail(DLGPU_ERR_UNSUPPORTED, "%s", kept.objection);
  dlgpu_status status;
  if (kept.has_ptx) {
    status = link_and_load(context, CU_JIT_INPUT_FATBINARY, kept.fatbin, kept.size, module);
    if (status == DLGPU_OK || status == DLGPU_ERR_OUT_OF_MEMORY || status == DLGPU_ERR_DEVICE_LOST)
      return status;
    /* The linker finds nothing to do where a finished cubin suits the card. */
    if (dlg_cause_native() != CUDA_ERROR_NO_BINARY_FOR_GPU)
      dlg_log(DLGPU_LOG_WARN, "the fatbin's PTX will not be optimised, since %s", dlg_cause());
  }
  /* PTX that is assembled now is safe only if it is not optimised. */
  status = load(context, kept.fatbin, !kept.has_ptx, module);
  if (status != DLGPU_ERR_UNSUPPORTED || !kept.objection) return status;
  return dlg_fail(status, "%s. Without that cubin, %s", kept.objection, dlg_cause());
}

/* See base/recursion.h. Before Volta a warp cannot be in parts. */
static dlgpu_status load_safely(const dlg_driver_context *context, const dlg_compiled *compiled,
                                CUmodule *module) {
  if (context->device->info.compute_major < 7) return load(context, compiled->code, true, module);
  dlg_arena arena = {0};
  dlg_bytes file = {(const unsigned char *)compiled->code, compiled->size};
  dlgpu_status status = dlg_starts_as_cubin(file) ? load_cubin(context, &arena, file, module)
                        : dlg_starts_as_fatbin(file)
                            ? load_fatbin(context, &arena, file, module)
                            : load_ptx(context, &arena, compiled->code, module);
  dlg_arena_release(&arena);
  return status;
}

dlgpu_status dlg_cuda_module_load(const dlg_driver_context *context, const dlg_compiled *compiled,
                                  const char *options, void **module) {
  (void)options; /* NVRTC has had them */
  CUmodule loaded = NULL;
  DLG_TRY(IN_CONTEXT(context, load_safely(context, compiled, &loaded)));
  dlgpu_status status = dlg_cuda_watch_module(context, compiled, loaded);
  if (status == DLGPU_OK)
    *module = loaded;
  else
    dlg_cuda_module_close(context, loaded);
  return status;
}

void dlg_cuda_module_close(const dlg_driver_context *context, void *module) {
  RELEASE_IN_CONTEXT(context, dlg_cu.cuModuleUnload(module));
}

dlgpu_status dlg_cuda_module_global(const dlg_driver_context *context, void *module,
                                    const char *symbol, dlg_buffer *out) {
  CUdeviceptr pointer = 0;
  DLG_TRY(IN_CONTEXT(context, CU(cuModuleGetGlobal_v2, &pointer, &out->size, module, symbol)));
  out->handle = pointer;
  return DLGPU_OK;
}
