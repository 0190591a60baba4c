/* The kernels of each .cu file. They are known from the program's start, and are loaded on a device
 * when they are first needed there. */
#include "runtime.h"

#include <stdatomic.h>
#include <string.h>

struct dlgcc_unit {
  const struct dlgpu_cc_unit *given;
  dlgpu_program *programs[DLGCC_MOST_DEVICES];
  dlgcc_unit *next;
};

struct dlgpu_cc_kernel {
  dlgcc_range stub;
  dlgcc_unit *unit;
  const char *name;
  dlgpu_kernel *opened[DLGCC_MOST_DEVICES];
  bool is_refused[DLGCC_MOST_DEVICES]; /* so a loop of launches does not build it again and again */
  atomic_bool was_told;
  dlgpu_cc_kernel *next;
};

static dlgcc_unit *units;
static dlgpu_cc_kernel *kernels;
static void *by_stub;

/* ---- Becoming known ---- */

/* A file's kernels mostly come one after another, so its unit is found at once. */
dlgcc_unit *dlgcc_unit_of(const struct dlgpu_cc_unit *given) {
  dlgcc_unit *unit = units;
  while (unit && unit->given != given)
    unit = unit->next;
  if (unit) return unit;
  unit = dlgcc_new(sizeof *unit);
  unit->given = given;
  unit->next = units;
  return units = unit;
}

static int compare_key(const void *key, const void *instance) {
  return strcmp(key, ((const struct dlgpu_cc_instance *)instance)->key);
}

const char *dlgcc_name_for(const struct dlgpu_cc_unit *unit, const char *key) {
  const char *mark = strstr(key, DLGPU_CC_KEY_MARK);
  const struct dlgpu_cc_instance *found =
      mark ? bsearch(mark, unit->instances, unit->instance_count, sizeof *found, compare_key)
           : NULL;
  return found ? found->name : key;
}

dlgpu_cc_kernel *dlgpu_cc_add_kernel(const struct dlgpu_cc_unit *unit, const char *key,
                                     const void *stub) {
  dlgpu_cc_kernel *kernel = dlgcc_new(sizeof *kernel);
  kernel->stub = (dlgcc_range){(uintptr_t)stub, 1};
  kernel->name = dlgcc_name_for(unit, key);
  dlgcc_lock();
  kernel->unit = dlgcc_unit_of(unit);
  kernel->next = kernels;
  kernels = kernel;
  dlgcc_range_add(&by_stub, &kernel->stub);
  dlgcc_unlock();
  return kernel;
}

cudaError_t dlgcc_kernel_of_stub(const void *stub, dlgpu_cc_kernel **out) {
  dlgcc_lock();
  *out = dlgcc_range_at(&by_stub, (uintptr_t)stub);
  dlgcc_unlock();
  return *out ? cudaSuccess : dlgcc_fail(cudaErrorInvalidDeviceFunction);
}

bool dlgcc_is_first_complaint(dlgpu_cc_kernel *kernel) {
  return !atomic_exchange(&kernel->was_told, true);
}

/* ---- Loading ---- */

static dlgpu_status load(dlgcc_unit *unit, const dlgcc_device *device) {
  const struct dlgpu_cc_unit *given = unit->given;
  dlgpu_program **program = &unit->programs[device->number];
  return *program ? DLGPU_OK
                  : dlgpu_program_load_with(device->context, given->bundle, given->bundle_size,
                                            given->host_code, program);
}

dlgpu_status dlgcc_load_all(dlgcc_device *device) {
  dlgpu_status status = DLGPU_OK;
  for (dlgcc_unit *unit = units; unit && status == DLGPU_OK; unit = unit->next)
    status = load(unit, device);
  return status;
}

void dlgcc_unload_all(const dlgcc_device *device) {
  int number = device->number;
  for (dlgpu_cc_kernel *kernel = kernels; kernel; kernel = kernel->next) {
    dlgpu_kernel_destroy(kernel->opened[number]);
    kernel->opened[number] = NULL;
    kernel->is_refused[number] = false;
  }
  for (dlgcc_unit *unit = units; unit; unit = unit->next) {
    dlgpu_program_destroy(unit->programs[number]);
    unit->programs[number] = NULL;
  }
}

cudaError_t dlgcc_global_of(dlgcc_unit *unit, dlgcc_device *device, const char *name,
                            dlgpu_mem *out) {
  dlgcc_lock();
  dlgpu_status status = load(unit, device);
  if (status == DLGPU_OK) status = dlgpu_program_global(unit->programs[device->number], name, out);
  dlgcc_unlock();
  return dlgcc_check(status);
}

static dlgpu_status open_once(dlgpu_cc_kernel *kernel, const dlgcc_device *device) {
  int number = device->number;
  if (kernel->opened[number] || kernel->is_refused[number]) return DLGPU_OK;
  dlgpu_status status = load(kernel->unit, device);
  if (status == DLGPU_OK)
    status =
        dlgpu_kernel_create(kernel->unit->programs[number], kernel->name, &kernel->opened[number]);
  if (status == DLGPU_OK || status == DLGPU_ERR_OUT_OF_MEMORY || status == DLGPU_ERR_DEVICE_LOST)
    return status;
  dlgcc_tell("%s cannot run %s: %s", device->info->name, kernel->name, dlgcc_cause());
  kernel->is_refused[number] = true;
  return DLGPU_OK;
}

cudaError_t dlgcc_open_kernel(dlgpu_cc_kernel *kernel, dlgcc_device *device, dlgpu_kernel **out) {
  dlgcc_lock();
  dlgpu_status status = open_once(kernel, device);
  *out = kernel->opened[device->number];
  dlgcc_unlock();
  TRY(dlgcc_check(status));
  return *out ? cudaSuccess : dlgcc_fail(cudaErrorNoKernelImageForDevice);
}
