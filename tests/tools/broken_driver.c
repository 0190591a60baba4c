/* An OpenCL driver with no device, which misbehaves in the way that its file's name tells: as it is
 * loaded or, with "asked" in the name, when it is asked for devices. It also stands in for a
 * loader, a layer, a CUDA driver or NVRTC that never gets as far as being used. */
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char ANCHOR;

static bool is_called(const char *word) {
  Dl_info self;
  return dladdr(&ANCHOR, &self) && strstr(strrchr(self.dli_fname, '/'), word);
}

static void sleep_deaf(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  sleep(600);
}

/* It keeps the program's output open for as long as the test's folder says so. */
static void leave_helper(void) {
  if (fork()) return;
  for (int tenths = 0; tenths < 6000 && access("helper-lives", F_OK) == 0; tenths++)
    usleep(100000);
  _exit(EXIT_SUCCESS);
}

static void misbehave(void) {
  if (is_called("noisy")) {
    puts("{ noise");
    fputs("a driver's \x1b[31mcomplaint\n", stderr);
  }
  while (is_called("floods"))
    puts("more and more");
  if (is_called("forks")) leave_helper();
  if (is_called("aborts")) abort();
  if (is_called("faults")) raise(SIGBUS);
  if (is_called("exits")) exit(EXIT_SUCCESS);
  if (is_called("sleeps")) sleep_deaf();
  if (is_called("slow") && remove("slow-once") == 0) sleep_deaf();
  if (is_called("late")) atexit(abort);
  if (is_called("once") && remove("crash-once") == 0) abort();
  /* `dlgpu check` turns the cache off where it tests a device, and not where it lists them. */
  if (is_called("shy") && getenv("DLGPU_CACHE_SIZE")) abort();
  /* As two copies of LLVM do, which register the same option. */
  if (is_called("jealous") && getenv("A_JEALOUS_DRIVER_IS_LOADED")) abort();
  if (is_called("jealous")) setenv("A_JEALOUS_DRIVER_IS_LOADED", "1", 1);
}

__attribute__((constructor)) static void load(void) {
  if (!is_called("asked")) misbehave();
}

#if __has_include(<CL/cl_icd.h>)
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

static cl_int describe(cl_platform_id platform, cl_platform_info what, size_t capacity, void *value,
                       size_t *size) {
  (void)platform;
  const char *text = what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "OpenCL 1.2 broken";
  if (value) snprintf(value, capacity, "%s", text);
  if (size) *size = strlen(text) + 1;
  return CL_SUCCESS;
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                           cl_device_id *devices, cl_uint *count) {
  (void)platform, (void)type, (void)capacity, (void)devices;
  if (is_called("asked")) misbehave();
  if (count) *count = 0;
  return CL_DEVICE_NOT_FOUND;
}

static cl_int list_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  static const cl_icd_dispatch CALLS = {.clGetPlatformInfo = describe,
                                        .clGetDeviceIDs = list_devices};
  static const cl_icd_dispatch *platform = &CALLS;
  if (capacity) *platforms = (cl_platform_id)&platform;
  if (count) *count = 1;
  return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name) {
  if (!strcmp(name, "clGetPlatformInfo")) return __extension__(void *) describe;
  return strcmp(name, "clIcdGetPlatformIDsKHR") ? NULL : __extension__(void *) list_platforms;
}
#endif
