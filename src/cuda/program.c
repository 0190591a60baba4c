/* Modules. */
#include "cuda/driver.h"

static dlgpu_status load(const dlg_driver_context *context, const dlg_compiled *compiled,
                         void **module) {
  char log[4096] = "";
  CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};
  CUmodule loaded = NULL;
  dlgpu_status status =
      IN_CONTEXT(context, CU(cuModuleLoadDataEx, &loaded, compiled->code, 2, keys, values));
  *module = loaded;
  if (status == DLGPU_OK) return DLGPU_OK;

  const dlgpu_device *device = &context->device->info;
  int code = dlg_cause_native();
  const char *remedy = code == CUDA_ERROR_UNSUPPORTED_PTX_VERSION
                           ? "; update the driver, or compile with an older NVRTC"
                           : "";
  return dlg_fail_native(status, code, "%s on %s with a CUDA %s driver%s%s%s", dlg_cause(),
                         device->arch, device->driver_version, remedy, *log ? "\n" : "", log);
}

dlgpu_status dlg_cuda_module_load(const dlg_driver_context *context, const dlg_compiled *compiled,
                                  const char *options, void **module) {
  (void)options; /* NVRTC has had them */
  void *loaded = NULL;
  DLG_TRY(load(context, compiled, &loaded));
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
