/* Platforms, devices and contexts. */
#include "fake/opencl/driver.h"

#include <signal.h>

/* A platform's or a device's handle is the address of its element here. */
static char platforms[FAKE_MAX_DEVICES], devices[FAKE_MAX_DEVICES];

static cl_int index_of(cl_device_id device, size_t *out) {
  *out = (uintptr_t)device - (uintptr_t)devices;
  if (*out < fake_opencl.device_count) return CL_SUCCESS;
  return FAKE_REFUSE(CL_INVALID_DEVICE, "the handle is no device");
}

cl_device_id device_of(const void *handle) {
  return (cl_device_id)&devices[((const fake_object *)handle)->device];
}

const fake_device *settings_of(const void *handle) {
  return &fake_opencl.devices[((const fake_object *)handle)->device];
}

uint64_t max_allocation(size_t device) {
  return fake_device_memory(&fake_opencl, device) / 2;
}

static cl_device_type type_of(const fake_device *device) {
  static const cl_device_type TYPES[] = {[FAKE_GPU] = CL_DEVICE_TYPE_GPU,
                                         [FAKE_CPU] = CL_DEVICE_TYPE_CPU,
                                         [FAKE_ACCELERATOR] = CL_DEVICE_TYPE_ACCELERATOR};
  return TYPES[device->type];
}

cl_int fake_clGetPlatformIDs(cl_uint capacity, cl_platform_id *found, cl_uint *count) {
  ENTER();
  TRY(fake_opencl.start_code);
  cl_uint total = 0;
  for (size_t i = 0; i < fake_opencl.device_count; i++)
    if (fake_opencl.devices[i].platform >= total) total = fake_opencl.devices[i].platform + 1;
  for (cl_uint i = 0; found && i < total && i < capacity; i++)
    found[i] = (cl_platform_id)&platforms[i];
  if (count) *count = total;
  FAKE_TELL(&fake_opencl, 0, count, count ? sizeof *count : 0);
  return total ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

static cl_int answer_version(reply to) {
  char text[64];
  snprintf(text, sizeof text, "OpenCL %d.%d fake", fake_opencl.version / 1000,
           fake_opencl.version % 1000 / 10);
  return answer_text(to, text);
}

cl_int fake_clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t capacity,
                              void *value, size_t *size) {
  ENTER();
  reply to = REPLY;
  if ((uintptr_t)platform - (uintptr_t)platforms >= sizeof platforms)
    return FAKE_REFUSE(CL_INVALID_PLATFORM, "the handle is no platform");
  switch (what) {
  case CL_PLATFORM_NAME:
    return answer_text(to, fake_opencl.platform_name ? fake_opencl.platform_name : "Fake Platform");
  case CL_PLATFORM_VENDOR: return answer_text(to, "Fake Vendor");
  case CL_PLATFORM_VERSION: return answer_version(to);
  default: return CL_INVALID_VALUE;
  }
}

#ifdef _WIN32
#define take_signals() abort()
#else
static void swallow(int number) {
  (void)number;
}

static void take_signals(void) {
  static const int TAKEN[] = {SIGHUP, SIGINT, SIGFPE, SIGUSR1, SIGSEGV, SIGTERM};
  static char stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  for (size_t i = 0; i < sizeof TAKEN / sizeof *TAKEN; i++)
    sigaction(TAKEN[i], &(struct sigaction){.sa_handler = swallow}, NULL);
}
#endif

cl_int fake_clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                           cl_device_id *found, cl_uint *count) {
  ENTER();
  if (fake_opencl.takes_signals) take_signals();
  cl_uint total = 0;
  for (size_t i = 0; i < fake_opencl.device_count; i++) {
    const fake_device *device = &fake_opencl.devices[i];
    if ((char *)platform != &platforms[device->platform] || !(type & type_of(device))) continue;
    if (found && total < capacity) found[total] = (cl_device_id)&devices[i];
    total++;
  }
  if (count) *count = total;
  FAKE_TELL(&fake_opencl, 0, count, count ? sizeof *count : 0);
  return total ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int answer_identity(const fake_device *device, cl_device_info what, reply to) {
  bool has_uuid = device->card && !device->lacks_uuid;
  char text[128];
  if (device->is_amd && what == CL_DEVICE_EXTENSIONS)
    return answer_text(to, "cl_amd_device_attribute_query");
  switch (what) {
  case CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD:
    return device->is_amd ? ANSWER(to, size_t, (size_t)4 * MAX_GROUP) : CL_INVALID_VALUE;
  case CL_DEVICE_TOPOLOGY_AMD:
    return device->is_amd ? answer(to, (unsigned char[24]){1, [21] = device->card}, 24)
                          : CL_INVALID_VALUE;
  case CL_DEVICE_NAME: return answer_text(to, device->name);
  case CL_DEVICE_VENDOR: return answer_text(to, "Fake Vendor");
  case CL_DRIVER_VERSION:
    return answer_text(to, device->driver_version ? device->driver_version : "1.0");
  case CL_DEVICE_VERSION: return answer_version(to);
  case CL_DEVICE_OPENCL_C_VERSION: return answer_text(to, "OpenCL C 1.2");
  case CL_DEVICE_TYPE: return ANSWER(to, cl_device_type, type_of(device));
  case CL_DEVICE_PLATFORM:
    return ANSWER(to, cl_platform_id, (cl_platform_id)&platforms[device->platform]);
  case CL_DEVICE_EXTENSIONS:
    snprintf(text, sizeof text, "cl_khr_icd%s%s%s", device->lacks_fp64 ? "" : " cl_khr_fp64",
             has_uuid ? " cl_khr_device_uuid" : "", device->card ? " cl_khr_pci_bus_info" : "");
    return answer_text(to, text);
  case CL_DEVICE_UUID_KHR:
    if (!has_uuid) return CL_INVALID_VALUE;
    return answer(to, memset(text, device->card, CL_UUID_SIZE_KHR), CL_UUID_SIZE_KHR);
  case CL_DEVICE_PCI_BUS_INFO_KHR:
    if (!device->card) return CL_INVALID_VALUE;
    return ANSWER(to, cl_device_pci_bus_info_khr, .pci_bus = device->card);
  default: return CL_INVALID_VALUE;
  }
}

cl_int fake_clGetDeviceInfo(cl_device_id handle, cl_device_info what, size_t capacity, void *value,
                            size_t *size) {
  ENTER();
  reply to = REPLY;
  size_t index;
  TRY(index_of(handle, &index));
  if (index) to.what = 0;
  const fake_device *device = &fake_opencl.devices[index];
  switch (what) {
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_ENDIAN_LITTLE: return ANSWER(to, cl_bool, CL_TRUE);
  case CL_DEVICE_COMPILER_AVAILABLE: return ANSWER(to, cl_bool, !device->lacks_compiler);
  case CL_DEVICE_HOST_UNIFIED_MEMORY:
    return ANSWER(to, cl_bool, device->is_integrated || device->type == FAKE_CPU);
  case CL_DEVICE_DOUBLE_FP_CONFIG:
    return ANSWER(to, cl_device_fp_config, device->lacks_fp64 ? 0 : CL_FP_FMA);
  case CL_DEVICE_GLOBAL_MEM_SIZE:
    return ANSWER(to, cl_ulong, fake_device_memory(&fake_opencl, index));
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return ANSWER(to, cl_ulong, max_allocation(index));
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return ANSWER(to, cl_ulong, 64 << 10);
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return ANSWER(to, cl_ulong, 4 << 20);
  case CL_DEVICE_IMAGE_SUPPORT: return ANSWER(to, cl_bool, CL_TRUE);
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return ANSWER(to, size_t, 1024);
  case CL_DEVICE_LOCAL_MEM_SIZE: return ANSWER(to, cl_ulong, FAKE_SHARED_BYTES);
  case CL_DEVICE_MAX_PARAMETER_SIZE: return ANSWER(to, size_t, FAKE_MAX_ARGUMENT_BYTES);
  case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(to, size_t, MAX_GROUP);
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return ANSWER(to, cl_uint, 3);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    return answer(to, (size_t[]){MAX_GROUP, MAX_GROUP, MAX_GROUP}, 3 * sizeof(size_t));
  case CL_DEVICE_MAX_COMPUTE_UNITS: return ANSWER(to, cl_uint, 4);
  case CL_DEVICE_MAX_CLOCK_FREQUENCY: return ANSWER(to, cl_uint, 1500);
  case DEVICE_SVM_CAPABILITIES: return ANSWER(to, cl_bitfield, 1);
  case CL_DEVICE_ADDRESS_BITS: return ANSWER(to, cl_uint, 64);
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return ANSWER(to, cl_uint, 2048);
  default: return answer_identity(device, what, to);
  }
}

cl_context fake_clCreateContext(const cl_context_properties *properties, cl_uint count,
                                const cl_device_id *chosen,
                                void (*notify)(const char *, const void *, size_t, void *),
                                void *user, cl_int *error) {
  FAKE_ENTER(&fake_opencl);
  (void)properties, (void)notify, (void)user;
  size_t index;
  cl_int result = fault ? fault : index_of(count == 1 ? *chosen : NULL, &index);
  if (result) return hand_over(NULL, result, error);
  return hand_over(fake_context_create(&fake_opencl, index, sizeof(struct _cl_context)), 0, error);
}

cl_int fake_clRetainContext(cl_context context) {
  ENTER();
  return retain(context, FAKE_CONTEXT);
}

cl_int fake_clReleaseContext(cl_context context) {
  FAKE_ENTER(&fake_opencl);
  return release(context, FAKE_CONTEXT, fault);
}

cl_int fake_clGetContextInfo(cl_context context, cl_context_info what, size_t capacity, void *value,
                             size_t *size) {
  ENTER();
  reply to = REPLY;
  TRY(check(context, FAKE_CONTEXT, NULL));
  switch (what) {
  case CL_CONTEXT_NUM_DEVICES: return ANSWER(to, cl_uint, 1);
  case CL_CONTEXT_DEVICES: return ANSWER(to, cl_device_id, device_of(context));
  default: return CL_INVALID_VALUE;
  }
}
