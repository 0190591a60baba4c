/* Modules. */
#include "base/recursion.h"
#include "cuda/driver.h"

static dlgpu_status load(const dlg_driver_context *context, const void *code, bool may_optimise,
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

/* For PTX that cannot get a guard. The linker assembles each function apart, which is as safe. */
static dlgpu_status link_and_load(const dlg_driver_context *context, CUjitInputType type,
                                  const void *code, size_t size, void **module) {
  CUlinkState linker = NULL;
  void *cubin = NULL;
  DLG_TRY(CU(cuLinkCreate_v2, 0, NULL, NULL, &linker));
  dlgpu_status status = CU(cuLinkAddData_v2, linker, type, (void *)code, size, "", 0, NULL, NULL);
  if (status == DLGPU_OK) status = CU(cuLinkComplete, linker, &cubin, &(size_t){0});
  if (status == DLGPU_OK) status = load(context, cubin, true, module);
  dlg_cu.cuLinkDestroy(linker);
  return status;
}

static dlgpu_status load_ptx(const dlg_driver_context *context, dlg_arena *arena, const char *ptx,
                             void **module) {
  const char *guarded;
  DLG_TRY(dlg_ptx_guard(arena, ptx, &guarded));
  return guarded ? load(context, guarded, true, module)
                 : IN_CONTEXT(context, link_and_load(context, CU_JIT_INPUT_PTX, ptx,
                                                     strlen(ptx) + 1, module));
}

static dlgpu_status refuse_unsound(const char *kernel) {
  return dlg_fail(
      DLGPU_ERR_UNSUPPORTED,
      "the kernel %s recurses, and NVIDIA's assembler has made code of it that can give "
      "wrong results; compile it with -Xptxas=--cloning=no, or load PTX",
      kernel);
}

static dlgpu_status load_cubin(const dlg_driver_context *context, dlg_arena *arena, dlg_bytes cubin,
                               void **module) {
  const char *unsound;
  DLG_TRY(dlg_cubin_find_unsound(arena, cubin, &unsound));
  return unsound ? refuse_unsound(unsound) : load(context, cubin.data, true, module);
}

static dlgpu_status load_fatbin(const dlg_driver_context *context, dlg_arena *arena,
                                dlg_bytes fatbin, void **module) {
  dlg_sifted kept;
  DLG_TRY(dlg_cuda_sift(arena, fatbin, &context->device->info, &kept));
  if (kept.size == DLG_FATBIN_HEADER) return refuse_unsound(kept.unsound);
  dlgpu_status status;
  if (kept.has_ptx) {
    status = IN_CONTEXT(
        context, link_and_load(context, CU_JIT_INPUT_FATBINARY, kept.fatbin, kept.size, module));
    if (status == DLGPU_OK || status == DLGPU_ERR_OUT_OF_MEMORY || status == DLGPU_ERR_DEVICE_LOST)
      return status;
  }
  /* The linker has nothing to do where a finished cubin suits the card. If it failed for another
   * reason, the PTX is assembled now, and is safe only if it is not optimised. */
  status = load(context, kept.fatbin, !kept.has_ptx, module);
  return status == DLGPU_ERR_UNSUPPORTED && kept.unsound ? refuse_unsound(kept.unsound) : status;
}

/* See base/recursion.h. Before Volta a warp cannot be in parts. */
static dlgpu_status load_safely(const dlg_driver_context *context, const dlg_compiled *compiled,
                                void **module) {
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
  void *loaded = NULL;
  DLG_TRY(load_safely(context, compiled, &loaded));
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
