/* Devices and their contexts. */
#include "base/answers.h"
#include "base/log.h"
#include "cuda/driver.h"

enum { MAX_DEVICES = 256 };

int dlg_cuda_attribute(CUdevice device, int attribute) {
  int value = 0;
  CUresult result = dlg_cu.cuDeviceGetAttribute(&value, (CUdevice_attribute)attribute, device);
  return result == CUDA_SUCCESS && value > 0 ? value : 0;
}

static size_t amount(CUdevice device, int attribute) {
  return (size_t)dlg_cuda_attribute(device, attribute);
}

static void read_limits(CUdevice device, dlgpu_device *info) {
  info->max_block_threads = amount(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  for (int axis = 0; axis < 3; axis++) {
    info->max_block[axis] = amount(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis);
    info->max_grid[axis] = amount(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis);
  }
  for (int rank = 1, next = CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH; rank <= 3; rank++)
    for (int axis = 0; axis < rank; axis++)
      info->max_image[rank - 1][axis] = amount(device, next++);
  info->default_shared_bytes = amount(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  info->max_shared_bytes =
      dlg_max(info->default_shared_bytes,
              amount(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  info->constant_memory = amount(device, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
  info->cache_bytes = amount(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  info->warp_size = amount(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  info->compute_units = amount(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info->clock_mhz = amount(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  info->compute_major = dlg_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  info->compute_minor = dlg_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  info->has_watchdog = amount(device, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT);
  info->is_integrated = amount(device, CU_DEVICE_ATTRIBUTE_INTEGRATED);
  info->has_fp64 = true;
}

static const char *read_uuid(dlg_arena *arena, CUdevice device) {
  CUresult (*get)(CUuuid *, CUdevice) =
      dlg_cu.cuDeviceGetUuid_v2 ? dlg_cu.cuDeviceGetUuid_v2 : dlg_cu.cuDeviceGetUuid;
  CUuuid uuid;
  if (!get || get(&uuid, device) != CUDA_SUCCESS) return "";
  return dlg_format_uuid(arena, (const unsigned char *)uuid.bytes);
}

static dlgpu_status read_device(dlg_discovery *found, int ordinal, dlg_device *out) {
  CUdevice device = 0;
  char name[256] = "";
  size_t memory = 0;
  DLG_TRY(CU(cuDeviceGet, &device, ordinal));
  DLG_TRY(CU(cuDeviceGetName, name, (int)sizeof name - 1, device));
  DLG_TRY(CU(cuDeviceTotalMem_v2, &memory, device));

  dlg_arena *arena = &found->arena;
  dlgpu_device *info = &out->info;
  out->handle = (void *)(intptr_t)device;
  read_limits(device, info);
  info->type = DLGPU_DEVICE_GPU;
  info->ordinal = ordinal;
  info->total_memory = info->max_allocation = memory;
  info->name = dlg_arena_string(arena, name);
  info->vendor = "NVIDIA Corporation";
  info->driver_version =
      dlg_arena_format(arena, "%d.%d", found->info.version_major, found->info.version_minor);
  info->arch = dlg_arena_format(arena, "sm_%d%d", info->compute_major, info->compute_minor);
  info->uuid = read_uuid(arena, device);
  info->pci_address =
      dlg_format_pci_address(arena, (unsigned)amount(device, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                             (unsigned)amount(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                             (unsigned)amount(device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
  bool whole = info->name && info->driver_version && info->arch && info->uuid && info->pci_address;
  if (!whole) return dlg_no_memory();
  if (!info->compute_major) info->max_block_threads = 0; /* no code could be made for it */
  return dlg_check_device(info, amount(device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) !=
                                    CU_COMPUTEMODE_PROHIBITED);
}

dlgpu_status dlg_cuda_list_devices(dlg_discovery *found) {
  int count = 0;
  DLG_TRY(CU(cuDeviceGetCount, &count));
  count = count < 0 ? 0 : count > MAX_DEVICES ? MAX_DEVICES : count;
  found->devices = dlg_arena_array(&found->arena, (size_t)count, sizeof *found->devices);
  if (!found->devices) return dlg_no_memory();
  /* One card that has fallen off the bus does not take the others with it. */
  dlgpu_status status = DLGPU_OK;
  for (int ordinal = 0; ordinal < count; ordinal++) {
    status = read_device(found, ordinal, &found->devices[found->device_count]);
    if (status == DLGPU_OK)
      found->device_count++;
    else
      dlg_log(DLGPU_LOG_WARN, "leaving out a device: %s", dlg_cause());
  }
  return found->device_count ? DLGPU_OK : status;
}

dlgpu_status dlg_cuda_device_attribute(const dlg_device *device, int attribute, void *value,
                                       size_t size) {
  if (size != sizeof(int)) return dlg_invalid("a CUDA attribute is an int, not %zu bytes", size);
  dlgpu_status status =
      CU(cuDeviceGetAttribute, value, (CUdevice_attribute)attribute, dlg_cuda_device(device));
  return status != DLGPU_OK && dlg_cause_native() == CUDA_ERROR_INVALID_VALUE ? DLGPU_ERR_INVALID
                                                                              : status;
}

dlgpu_status dlg_cuda_identify(void **context, void **device) {
  CUcontext handle = *context;
  if (!handle) DLG_TRY(CU(cuCtxGetCurrent, &handle));
  if (!handle) return dlg_invalid("the context is NULL, and none is current on this thread");
  dlg_driver_context foreign = {.handle = handle};
  CUdevice owner = 0;
  DLG_TRY(IN_CONTEXT(&foreign, CU(cuCtxGetDevice, &owner)));
  *context = handle;
  *device = (void *)(intptr_t)owner;
  return DLGPU_OK;
}

static dlgpu_status retain_primary(dlg_driver_context *context) {
  CUcontext primary = NULL;
  DLG_TRY(CU(cuDevicePrimaryCtxRetain, &primary, dlg_cuda_device(context->device)));
  context->handle = primary;
  return DLGPU_OK;
}

dlgpu_status dlg_cuda_context_open(dlg_driver_context *context) {
  dlg_cuda_context *state = context->state = dlg_alloc(sizeof *state);
  if (!state) return dlg_no_memory();
  dlg_mutex_init(&state->lock);
  dlgpu_status status = context->is_foreign ? DLGPU_OK : retain_primary(context);
  if (status != DLGPU_OK) dlg_release(state);
  return status;
}

void dlg_cuda_context_close(dlg_driver_context *context) {
  dlg_cuda_context *state = context->state;
  if (state->record.host) dlg_cuda_buffer_close(context, &state->record);
  dlg_release(state);
  if (!context->is_foreign) dlg_cu.cuDevicePrimaryCtxRelease_v2(dlg_cuda_device(context->device));
}

dlgpu_status dlg_cuda_context_push(const dlg_driver_context *context) {
  return CU(cuCtxPushCurrent_v2, context->handle);
}

void dlg_cuda_context_pop(void) {
  dlg_cuda_leave(DLGPU_OK);
}

dlgpu_status dlg_cuda_context_current(void **handle) {
  CUcontext current = NULL;
  DLG_TRY(CU(cuCtxGetCurrent, &current));
  *handle = current;
  return DLGPU_OK;
}

dlgpu_status dlg_cuda_profile(const dlg_driver_context *context, bool on) {
  CUresult (*call)(void) = on ? dlg_cu.cuProfilerStart : dlg_cu.cuProfilerStop;
  const char *name = on ? "cuProfilerStart" : "cuProfilerStop";
  if (!call) return dlg_fail(DLGPU_ERR_UNSUPPORTED, "this driver has no %s", name);
  return IN_CONTEXT(context, dlg_vendor_check(DLGPU_LIB_CUDA, name, (int)call()));
}
