#include "base/loader.h"
#include "base/log.h"
#include "cuda/driver.h"
#include "nvrtc/nvrtc.h"

dlg_cuda_functions dlg_cu;

static const dlg_symbol SYMBOLS[] = {
#define REQUIRED(name, ...) {#name, offsetof(dlg_cuda_functions, name), .is_optional = false},
#define OPTIONAL(name, ...) {#name, offsetof(dlg_cuda_functions, name), .is_optional = true},
#include "cuda/symbols.h"
};

static const char *start_up_hint(int code) {
  switch (code) {
  case CUDA_ERROR_OUT_OF_MEMORY:
    return "under AddressSanitizer, set ASAN_OPTIONS=protect_shadow_gap=0";
  case CUDA_ERROR_NOT_INITIALIZED:
    return "if this process was forked after its parent started CUDA, fork earlier or exec";
  case CUDA_ERROR_STUB_LIBRARY:
    return "this is the toolkit's link-time stub, not a driver; take its folder off the library "
           "path";
  case CUDA_ERROR_NO_DEVICE:
    return "no NVIDIA GPU is visible; check nvidia-smi, CUDA_VISIBLE_DEVICES and, in a container, "
           "its --gpus option";
  case CUDA_ERROR_SYSTEM_NOT_READY: return "check that the fabric manager is running";
  case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
  case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
    return "the library does not match the kernel module; reboot after a driver update, or take "
           "the cuda compat folder off the library path";
  case CUDA_ERROR_UNKNOWN: return "after a suspend, reload the nvidia_uvm module or reboot";
  default: return "check nvidia-smi";
  }
}

static dlgpu_status start_driver(void *library, void *user) {
  dlg_discovery *found = user;
  if (dlg_load_symbols(library, SYMBOLS, DLG_COUNT(SYMBOLS), &dlg_cu) != DLGPU_OK) {
    dlg_library_close(library);
    return DLGPU_ERR_UNAVAILABLE;
  }
  const char *path = dlg_library_path(library, "cuInit");
  path = dlg_arena_string(&found->arena, path ? path : "");
  if (!path) return dlg_no_memory();
  dlg_log(DLGPU_LOG_DEBUG, "starting the CUDA driver %s", path);
  dlg_process_commit();
  int code = (int)dlg_cu.cuInit(0);
  if (code == CUDA_ERROR_STUB_LIBRARY) {
    /* While it is loaded, it would answer to the real driver's name. */
    dlg_library_close(library);
  } else {
    found->library = library;
    found->info.loaded = true;
    found->info.library_path = path;
  }
  if (dlg_vendor_check(DLGPU_LIB_CUDA, "cuInit", code) == DLGPU_OK) return DLGPU_OK;
  return dlg_fail_native(DLGPU_ERR_UNAVAILABLE, code, "%s in %s: %s", dlg_cause(), path,
                         start_up_hint(code));
}

static void find_compiler(dlg_discovery *found, dlg_device *device) {
  dlgpu_backend_info *info = &found->info;
  const dlg_nvrtc *nvrtc = NULL;
  int arch = device->info.compute_major * 10 + device->info.compute_minor;
  if (dlg_nvrtc_for_device(arch, info->version_major * 100 + info->version_minor, &nvrtc) !=
      DLGPU_OK) {
    const char *reason = dlg_arena_string(&found->arena, dlg_cause());
    info->reason = device->no_compiler_reason = reason ? reason : "out of host memory";
    return;
  }
  device->info.has_compiler = true;
  device->compiler = &nvrtc->compiler;
  device->release = nvrtc->release;
  if (*info->compiler_path) return;
  info->compiler_path = nvrtc->path;
  info->compiler_major = nvrtc->major;
  info->compiler_minor = nvrtc->minor;
}

dlgpu_status dlg_cuda_discover(dlg_discovery *found) {
  DLG_TRY(dlg_load_first(DLGPU_LIB_CUDA, DLG_SETTING_CUDA_LIBRARY, "Install NVIDIA's driver",
                         start_driver, found));
  int version = 0;
  DLG_TRY(CU(cuDriverGetVersion, &version));
  found->info.version_major = version / 1000;
  found->info.version_minor = version % 1000 / 10;
  DLG_TRY(dlg_cuda_list_devices(found));
  for (size_t i = 0; i < found->device_count; i++)
    find_compiler(found, &found->devices[i]);
  if (found->device_count) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNAVAILABLE, "the driver started, but %s.",
                  start_up_hint(CUDA_ERROR_NO_DEVICE));
}
