/* Which devices a program sees, and their contexts. */
#include "runtime.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static dlgcc_device devices[DLGCC_MOST_DEVICES];
static int device_count;
static bool is_chosen;
static _Thread_local int current;

void dlgcc_lock(void) {
  pthread_mutex_lock(&lock);
}

void dlgcc_unlock(void) {
  pthread_mutex_unlock(&lock);
}

/* ---- Contexts, under the lock ---- */

/* A checked run must fail even if the program ends without a wait. */
static void wait_at_exit(void) {
  for (int i = 0; i < device_count; i++)
    if (devices[i].context) (void)dlgcc_check(dlgpu_context_synchronize(devices[i].context));
}

/* Where memory can get no addresses, only the kernels that need them fail. */
static dlgpu_status open_device(dlgcc_device *device) {
  if (device->context) return DLGPU_OK;
  dlgpu_status status = dlgpu_context_create(device->info->selector, &device->context);
  if (status != DLGPU_OK) return status;
  (void)dlgpu_context_set(device->context, DLGPU_OPTION_ADDRESSES, 1);
  if (!device->legacy.device && dlgcc_is_checked()) atexit(wait_at_exit);
  device->limits[cudaLimitStackSize] = 1024;
  device->limits[cudaLimitPrintfFifoSize] = 1 << 20;
  device->limits[cudaLimitMallocHeapSize] = 8 << 20;
  device->legacy.device = device;
  device->legacy.queue = dlgpu_context_stream(device->context);
  return DLGPU_OK;
}

static void close_device(dlgcc_device *device) {
  dlgcc_forget_variables(device);
  dlgcc_free_all(device);
  dlgcc_unload_all(device);
  dlgpu_context_destroy(device->context);
  device->context = NULL;
  for (; device->busy; device->busy = device->busy->next_busy)
    device->busy->is_busy = false;
}

/* ---- The choice ---- */

static void list_devices(const char *selector) {
  for (device_count = 0; device_count < DLGCC_MOST_DEVICES; device_count++) {
    dlgcc_device *device = &devices[device_count];
    device->number = device_count;
    if (dlgpu_device_get(selector, (size_t)device_count, &device->info) != DLGPU_OK) break;
  }
}

/* A driver may be too old for the program's PTX, or there may be none. With several devices, the
 * first need not be one that the program will use. */
static bool takes_program(const char *selector) {
  list_devices(selector);
  if (!device_count) return false;
  dlgpu_status status = open_device(devices);
  if (status == DLGPU_OK) status = dlgcc_load_all(devices);
  if (status != DLGPU_OK) dlgcc_tell("passing over %s: %s", devices->info->name, dlgcc_cause());
  if (status != DLGPU_OK || device_count > 1) close_device(devices);
  return status == DLGPU_OK;
}

static void choose_devices(void) {
  const char *asked = getenv("DLGPU_DEVICES");
  is_chosen = true;
  if (asked && *asked)
    list_devices("auto");
  else if (!takes_program("cuda") && !takes_program("opencl:gpu"))
    list_devices("host");
  if (!device_count) dlgcc_tell("%s", dlgcc_cause());
}

static int count_devices(void) {
  dlgcc_lock();
  if (!is_chosen) choose_devices();
  dlgcc_unlock();
  return device_count;
}

cudaError_t dlgcc_device_at(int number, dlgcc_device **out) {
  int count = count_devices();
  if (!count) return dlgcc_fail(cudaErrorNoDevice);
  if (number < 0 || number >= count) return dlgcc_fail(cudaErrorInvalidDevice);
  *out = &devices[number];
  return cudaSuccess;
}

cudaError_t dlgcc_current_device(dlgcc_device **out) {
  TRY(dlgcc_device_at(current, out));
  dlgcc_lock();
  dlgpu_status status = open_device(*out);
  dlgcc_unlock();
  return dlgcc_check(status);
}

/* ---- NVIDIA's driver ---- */

cudaError_t dlgcc_enter_driver(const dlgcc_device *device, const char *name, dlgpu_function *out) {
  TRY(dlgcc_check(dlgpu_native_symbol(DLGPU_LIB_CUDA, name, out)));
  return dlgcc_check(dlgpu_context_push(device->context));
}

cudaError_t dlgcc_leave_driver(const dlgcc_device *device, int result) {
  TRY(dlgcc_check(dlgpu_context_pop(device->context)));
  return dlgcc_check(dlgpu_native_check(DLGPU_LIB_CUDA, result));
}

/* ---- The calls ---- */

cudaError_t cudaGetDeviceCount(int *count) {
  TRY(dlgcc_require(count));
  return (*count = count_devices()) ? cudaSuccess : dlgcc_fail(cudaErrorNoDevice);
}

cudaError_t cudaGetDevice(int *device) {
  TRY(dlgcc_require(device));
  *device = current;
  return count_devices() ? cudaSuccess : dlgcc_fail(cudaErrorNoDevice);
}

cudaError_t cudaSetDevice(int device) {
  dlgcc_device *chosen;
  TRY(dlgcc_device_at(device, &chosen));
  current = device;
  return dlgcc_current_device(&chosen);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  dlgcc_device *device;
  unsigned schedule = flags & cudaDeviceScheduleMask;
  bool sleeps = schedule == cudaDeviceScheduleBlockingSync;
  TRY(dlgcc_require(flags < 2 * cudaDeviceLmemResizeToMax &&
                    (sleeps || schedule <= cudaDeviceScheduleYield)));
  TRY(dlgcc_current_device(&device));
  return dlgcc_check(dlgpu_context_set(device->context, DLGPU_OPTION_SLEEP_ON_WAIT, sleeps));
}

cudaError_t cudaDeviceSynchronize(void) {
  dlgcc_device *device;
  TRY(dlgcc_current_device(&device));
  return dlgcc_after_wait(dlgpu_context_synchronize(device->context));
}

cudaError_t cudaThreadSynchronize(void) {
  return cudaDeviceSynchronize();
}

/* It succeeds after a kernel's failure too, which the wait still tells of. */
cudaError_t cudaDeviceReset(void) {
  dlgcc_device *device;
  TRY(dlgcc_current_device(&device));
  (void)cudaDeviceSynchronize();
  dlgcc_note(cudaSuccess);
  dlgcc_lock();
  close_device(device);
  dlgcc_unlock();
  return cudaSuccess;
}

cudaError_t cudaThreadExit(void) {
  return cudaDeviceReset();
}

cudaError_t cudaProfilerStart(void) {
  dlgcc_device *device;
  TRY(dlgcc_current_device(&device));
  return dlgcc_check(dlgpu_profiler_start(device->context));
}

cudaError_t cudaProfilerStop(void) {
  dlgcc_device *device;
  TRY(dlgcc_current_device(&device));
  return dlgcc_check(dlgpu_profiler_stop(device->context));
}
