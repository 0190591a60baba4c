#include "base/loader.h"
#include "base/log.h"
#include "opencl/driver.h"

dlg_opencl_functions dlg_cl;

static const dlg_symbol SYMBOLS[] = {
#define REQUIRED(name) {#name, offsetof(dlg_opencl_functions, name), .is_optional = false},
#include "opencl/symbols.h"
#define LATER(name) {#name, offsetof(dlg_opencl_functions, name), .is_optional = true},
    LATER(clSVMAlloc) LATER(clSVMFree) LATER(clSetKernelExecInfo)
        LATER(clCreateBufferWithProperties)};

enum { MAX_PLATFORMS = 32, PLATFORM_NOT_FOUND = -1001 };

static dlgpu_status accept_loader(void *library, void *user) {
  dlg_discovery *found = user;
  if (dlg_load_symbols(library, SYMBOLS, DLG_COUNT(SYMBOLS), &dlg_cl) != DLGPU_OK) {
    dlg_library_close(library);
    return DLGPU_ERR_UNAVAILABLE;
  }
  const char *path = dlg_library_path(library, "clGetPlatformIDs");
  found->library = library;
  found->info.loaded = true;
  found->info.library_path = path ? path : "";
  return DLGPU_OK;
}

static dlgpu_status list_platforms(dlg_discovery *found) {
  cl_platform_id platforms[MAX_PLATFORMS] = {0};
  cl_uint count = 0;
  dlg_log(DLGPU_LOG_DEBUG, "starting the OpenCL drivers through %s", found->info.library_path);
  cl_int code = dlg_cl.clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
  if (code == PLATFORM_NOT_FOUND || (code == CL_SUCCESS && count == 0))
    return dlg_fail_native(DLGPU_ERR_UNAVAILABLE, code,
                           "%s found no platform. Install the GPU's OpenCL driver, or PoCL to run "
                           "on the CPU; on Linux each has a file in /etc/OpenCL/vendors.",
                           found->info.library_path);
  DLG_TRY(dlg_opencl_check("clGetPlatformIDs", code));

  dlg_note_cause("no OpenCL platform has a device. (PoCL hides its own when it cannot make its "
                 "cache folder: set POCL_CACHE_DIR.)");
  /* A broken platform does not take the others with it. */
  for (size_t i = 0; i < dlg_min(count, MAX_PLATFORMS) && platforms[i]; i++)
    if (dlg_opencl_list_devices(found, platforms[i]) != DLGPU_OK)
      dlg_log(DLGPU_LOG_WARN, "leaving out a device: %s", dlg_cause());
  return found->device_count ? DLGPU_OK : DLGPU_ERR_UNAVAILABLE;
}

typedef struct start_up {
  dlg_discovery *found;
  dlgpu_status status;
} start_up;

/* A tool such as Oclgrind puts itself in the loader's place, and must see our calls too. */
static bool load_preloaded(dlg_discovery *found) {
  const char *path = dlg_library_preloaded("clGetPlatformIDs");
  void *library =
      path && !dlg_setting_get(DLG_SETTING_OPENCL_LIBRARY) ? dlg_library_open(path) : NULL;
  return library && accept_loader(library, found) == DLGPU_OK;
}

static void start_drivers(void *argument) {
  start_up *run = argument;
  run->status = list_platforms(run->found);
}

static void start(void *argument) {
  start_up *run = argument;
  if (!load_preloaded(run->found))
    run->status = dlg_load_first(DLGPU_LIB_OPENCL, DLG_SETTING_OPENCL_LIBRARY,
                                 "Install an OpenCL driver and, on Linux, a loader (ocl-icd)",
                                 accept_loader, run->found);
  if (run->status != DLGPU_OK) return;
  dlg_process_commit();
  /* The loader may start any driver's threads before we know whose they are. */
  dlg_with_large_stacks(start_drivers, run);
  for (size_t i = 0; i < run->found->device_count; i++)
    if (run->found->devices[i].quirks.shares_division_handler)
      dlg_share_divisions(dlg_opencl_is_kernel_file);
}

/* Some loaders split this list in place, and the program's children would find only its first
 * driver. */
static void start_keeping_environment(void *argument) {
  dlg_keeping_variable("OCL_ICD_FILENAMES", start, argument);
}

dlgpu_status dlg_opencl_discover(dlg_discovery *found) {
  /* Drivers that are built on LLVM install handlers for the whole process as they start. */
  start_up run = {.found = found};
  dlg_keeping_signals(start_keeping_environment, &run);
  return run.status;
}
