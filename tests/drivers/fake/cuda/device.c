/* Start-up, devices, and each thread's stack of contexts. */
#include "fake/cuda/driver.h"

enum { MAX_DEPTH = 16 };

static bool is_started;
static CUcontext primaries[FAKE_MAX_DEVICES];
static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local size_t depth;

CUresult check_started(void) {
  return is_started ? CUDA_SUCCESS : FAKE_REFUSE(CUDA_ERROR_NOT_INITIALIZED, "cuInit comes first");
}

bool has_context(void) {
  return depth > 0;
}

fake_object *current_context(void) {
  return &stack[depth - 1]->object;
}

CUresult check_context(void) {
  if (!depth) return FAKE_REFUSE(INVALID_CONTEXT, "no context is current");
  return fake_check(current_context(), FAKE_CONTEXT, NULL) ? CUDA_SUCCESS : INVALID_CONTEXT;
}

CUresult check_own(const void *handle, fake_kind kind) {
  return fake_check(handle, kind, current_context()) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult device_state(void) {
  return fake_is_lost(current_context()) ? ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

CUresult released(int fault) {
  return fault ? (CUresult)fault : device_state();
}

static int capability_of(const fake_device *device) {
  return device->capability ? device->capability : 80;
}

int current_capability(void) {
  return capability_of(&fake_cuda.devices[current_context()->device]);
}

static CUresult check_device(CUdevice device) {
  if (device >= 0 && (size_t)device < fake_cuda.device_count) return CUDA_SUCCESS;
  return FAKE_REFUSE(INVALID_DEVICE, "there is no device %d", device);
}

CUresult fake_cuInit(unsigned flags) {
  FAKE_ENTER(&fake_cuda);
  TRY((CUresult)(fault ? fault : fake_cuda.start_code));
  if (flags) return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
  is_started = fake_cuda.device_count > 0;
  return is_started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult fake_cuDriverGetVersion(int *version) {
  FAKE_ENTER(&fake_cuda);
  if (!fault) *version = fake_cuda.version;
  FAKE_TELL(&fake_cuda, 0, version, sizeof *version);
  return (CUresult)fault;
}

CUresult fake_cuDeviceGetCount(int *count) {
  ENTER();
  *count = (int)fake_cuda.device_count;
  FAKE_TELL(&fake_cuda, 0, count, sizeof *count);
  return CUDA_SUCCESS;
}

CUresult fake_cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER();
  TRY(check_device(ordinal));
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult fake_cuDeviceGetName(char *name, int capacity, CUdevice device) {
  ENTER();
  TRY(check_device(device));
  snprintf(name, (size_t)capacity, "%s", fake_cuda.devices[device].name);
  if (!device) FAKE_TELL(&fake_cuda, 0, name, (size_t)capacity);
  return CUDA_SUCCESS;
}

/* -1 for an attribute that the fake lacks. */
static int attribute_of(const fake_device *device, int attribute) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH + 1:
  case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH + 2:
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + 1: return 1024;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + 2: return 64;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return INT32_MAX;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 1:
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 2: return UINT16_MAX;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return FAKE_SHARED_BYTES;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return FAKE_OPT_IN_SHARED_BYTES;
  case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY: return 64 << 10;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
  case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 1500000;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 4;
  case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 4 << 20;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
  case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
  case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID:
  case CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID: return 0;
  case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: return device->card;
  case CU_DEVICE_ATTRIBUTE_INTEGRATED: return device->is_integrated;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return capability_of(device) / 10;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return capability_of(device) % 10;
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: return !device->lacks_concurrent_managed;
  default: return -1;
  }
}

CUresult fake_cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER();
  TRY(check_device(device));
  int found = attribute_of(&fake_cuda.devices[device], (int)attribute);
  if (found < 0) return CUDA_ERROR_INVALID_VALUE;
  *value = found;
  if (!device) FAKE_TELL(&fake_cuda, attribute, value, sizeof *value);
  return CUDA_SUCCESS;
}

CUresult fake_cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
  ENTER();
  TRY(check_device(device));
  *bytes = fake_device_memory(&fake_cuda, (size_t)device);
  return CUDA_SUCCESS;
}

static CUresult get_uuid(CUuuid *uuid, CUdevice device) {
  TRY(check_device(device));
  memset(uuid, fake_cuda.devices[device].card, sizeof *uuid);
  return CUDA_SUCCESS;
}

CUresult fake_cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  ENTER();
  return get_uuid(uuid, device);
}

CUresult fake_cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
  ENTER();
  return get_uuid(uuid, device);
}

CUresult fake_cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  ENTER();
  TRY(check_device(device));
  CUcontext *primary = &primaries[device];
  if (*primary) {
    (*primary)->object.references++;
  } else {
    *primary = (CUcontext)fake_context_create(&fake_cuda, (size_t)device, sizeof **primary);
    (*primary)->null_stream = fake_queue_create(&(*primary)->object);
    fake_release((*primary)->null_stream); /* nobody has to destroy it */
  }
  *context = *primary;
  return CUDA_SUCCESS;
}

CUresult fake_cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  FAKE_ENTER(&fake_cuda);
  TRY(check_device(device));
  if (!primaries[device]) return FAKE_REFUSE(INVALID_CONTEXT, "the context is not retained");
  fake_release(primaries[device]);
  if (!primaries[device]->object.references) primaries[device] = NULL;
  return (CUresult)fault;
}

CUresult fake_cuCtxPushCurrent_v2(CUcontext context) {
  ENTER();
  if (!fake_check(context, FAKE_CONTEXT, NULL)) return INVALID_CONTEXT;
  if (depth == MAX_DEPTH) return FAKE_REFUSE(INVALID_CONTEXT, "contexts are not being popped");
  stack[depth++] = context;
  return CUDA_SUCCESS;
}

CUresult fake_cuCtxPopCurrent_v2(CUcontext *context) {
  FAKE_ENTER(&fake_cuda);
  if (!depth) return FAKE_REFUSE(INVALID_CONTEXT, "there is no context to pop");
  depth--;
  if (context) *context = stack[depth];
  return (CUresult)fault;
}

CUresult fake_cuCtxGetCurrent(CUcontext *context) {
  ENTER();
  *context = depth ? stack[depth - 1] : NULL;
  return CUDA_SUCCESS;
}

CUresult fake_cuCtxGetDevice(CUdevice *device) {
  ENTER_CONTEXT();
  *device = (CUdevice)current_context()->device;
  return CUDA_SUCCESS;
}

CUresult fake_cuProfilerStart(void) {
  ENTER_CONTEXT();
  return CUDA_SUCCESS;
}

CUresult fake_cuProfilerStop(void) {
  ENTER_CONTEXT();
  return CUDA_SUCCESS;
}
