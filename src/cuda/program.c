/* Modules. */
#include "base/recursion.h"
#include "cuda/driver.h"

static dlgpu_status load(const dlg_driver_context *context, const char *code, bool may_optimise,
                         void **module) {
  char log[4096] = "";
  CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                         CU_JIT_OPTIMIZATION_LEVEL};
  void *values[] = {log, (void *)(sizeof log - 1), 0};
  CUmodule loaded = NULL;
  dlgpu_status status = IN_CONTEXT(
      context, CU(cuModuleLoadDataEx, &loaded, code, may_optimise ? 2 : 3, keys, values));
  *module = loaded;
  if (status == DLGPU_OK) return DLGPU_OK;

  const dlgpu_device *device = &context->device->info;
  int result = dlg_cause_native();
  const char *remedy = result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION
                           ? "; update the driver, or compile with an older NVRTC"
                           : "";
  return dlg_fail_native(status, result, "%s on %s with a CUDA %s driver%s%s%s", dlg_cause(),
                         device->arch, device->driver_version, remedy, *log ? "\n" : "", log);
}

/* A cubin or a fatbin has a NUL in its first bytes, and so is left as it is. */
static dlgpu_status load_guarded(const dlg_driver_context *context, const char *code,
                                 void **module) {
  dlg_arena arena = {0};
  dlg_recursion recursion;
  dlgpu_status status = dlg_ptx_find_recursion(&arena, code, &recursion);
  /* Before Volta a warp cannot be in parts. */
  bool is_safe =
      !recursion.is_found || recursion.guarded || context->device->info.compute_major < 7;
  if (status == DLGPU_OK)
    status = load(context, recursion.guarded ? recursion.guarded : code, is_safe, module);
  dlg_arena_release(&arena);
  return status;
}

dlgpu_status dlg_cuda_module_load(const dlg_driver_context *context, const dlg_compiled *compiled,
                                  const char *options, void **module) {
  (void)options; /* NVRTC has had them */
  void *loaded = NULL;
  DLG_TRY(load_guarded(context, compiled->code, &loaded));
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
