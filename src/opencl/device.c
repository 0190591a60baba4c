/* Devices and their contexts. */
#include "base/alloc.h"
#include "base/answers.h"
#include "opencl/driver.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 64, LONGEST_TEXT = 1 << 20 };

/* Queries that belong to extensions. */
enum {
  DEVICE_UUID_KHR = 0x106A,
  DEVICE_PCI_BUS_INFO_KHR = 0x410F,
  DEVICE_COMPUTE_MAJOR_NV = 0x4000,
  DEVICE_COMPUTE_MINOR_NV = 0x4001,
  DEVICE_WARP_SIZE_NV = 0x4003,
  DEVICE_WATCHDOG_NV = 0x4005,
  DEVICE_PCI_BUS_NV = 0x4008,
  DEVICE_PCI_SLOT_NV = 0x4009,
  DEVICE_PCI_DOMAIN_NV = 0x400A,
  DEVICE_MAX_BLOCK_AMD = 0x4031,
  DEVICE_TOPOLOGY_AMD = 0x4037,
  DEVICE_WAVEFRONT_WIDTH_AMD = 0x4043
};

static bool query(cl_device_id device, cl_device_info what, void *value, size_t size) {
  return dlg_cl.clGetDeviceInfo(device, what, size, value, NULL) == CL_SUCCESS;
}

static cl_uint query_uint(cl_device_id device, cl_device_info what) {
  cl_uint value = 0;
  return query(device, what, &value, sizeof value) ? value : 0;
}

static cl_ulong query_ulong(cl_device_id device, cl_device_info what) {
  cl_ulong value = 0;
  return query(device, what, &value, sizeof value) ? value : 0;
}

/* Without the spaces that some drivers pad with. NULL only when out of memory. */
static char *query_text(dlg_arena *arena, cl_device_id device, cl_device_info what) {
  size_t size = 0;
  if (dlg_cl.clGetDeviceInfo(device, what, 0, NULL, &size) != CL_SUCCESS || size > LONGEST_TEXT)
    size = 0;
  char *text = dlg_arena_alloc(arena, size + 1);
  if (!text || !size || !query(device, what, text, size)) return text;
  for (size_t end = strlen(text); end && text[end - 1] == ' '; end--)
    text[end - 1] = '\0';
  return text + strspn(text, " ");
}

/* The specification numbers these in a row. */
static void read_image_limits(cl_device_id device, dlgpu_device *info) {
  for (cl_device_info axis = 0; axis < 2; axis++)
    query(device, CL_DEVICE_IMAGE2D_MAX_WIDTH + axis, &info->max_image[1][axis], sizeof(size_t));
  for (cl_device_info axis = 0; axis < 3; axis++)
    query(device, CL_DEVICE_IMAGE3D_MAX_WIDTH + axis, &info->max_image[2][axis], sizeof(size_t));
  info->max_image[0][0] = info->max_image[1][0];
}

static void read_limits(cl_device_id device, dlgpu_device *info) {
  cl_device_type type = query_ulong(device, CL_DEVICE_TYPE);
  /* A simulator may claim every type, and it runs on the CPU. */
  info->type = type & CL_DEVICE_TYPE_CPU   ? DLGPU_DEVICE_CPU
               : type & CL_DEVICE_TYPE_GPU ? DLGPU_DEVICE_GPU
                                           : DLGPU_DEVICE_OTHER;
  size_t max_block[16] = {1, 1, 1};
  query(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, &info->max_block_threads, sizeof(size_t));
  query(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, max_block, sizeof max_block);
  for (int axis = 0; axis < 3; axis++) {
    info->max_block[axis] = max_block[axis];
    info->max_grid[axis] = INT32_MAX; /* OpenCL states none, but drivers count groups in 32 bits */
  }
  if (query_uint(device, CL_DEVICE_IMAGE_SUPPORT)) read_image_limits(device, info);
  info->total_memory = query_ulong(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info->max_allocation = query_ulong(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info->constant_memory = query_ulong(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  info->cache_bytes = query_ulong(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info->max_shared_bytes = (size_t)query_ulong(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info->default_shared_bytes = info->max_shared_bytes;
  info->compute_units = query_uint(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  info->clock_mhz = query_uint(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info->has_fp64 = query_ulong(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  info->is_integrated = query_uint(device, CL_DEVICE_HOST_UNIFIED_MEMORY);
  info->has_compiler = query_uint(device, CL_DEVICE_COMPILER_AVAILABLE);
}

static const char *read_amd_address(dlg_arena *arena, cl_device_id device) {
  enum { PCIE = 1 };
  struct {
    cl_uint type;
    unsigned char unused[17], bus, device, function;
  } place;
  if (!query(device, DEVICE_TOPOLOGY_AMD, &place, sizeof place) || place.type != PCIE) return "";
  return dlg_format_pci_address(arena, 0, place.bus, place.device);
}

static void read_extensions(dlg_arena *arena, cl_device_id device, const char *extensions,
                            dlgpu_device *info) {
  unsigned char uuid[16];
  cl_uint pci[4];
  info->uuid = info->pci_address = "";
  info->warp_size = 1;
  if (strstr(extensions, "cl_amd_device_attribute_query")) {
    info->warp_size = dlg_max(1, query_uint(device, DEVICE_WAVEFRONT_WIDTH_AMD));
    info->pci_address = read_amd_address(arena, device);
  }
  if (strstr(extensions, "cl_nv_device_attribute_query")) {
    info->warp_size = dlg_max(1, query_uint(device, DEVICE_WARP_SIZE_NV));
    info->compute_major = (int)query_uint(device, DEVICE_COMPUTE_MAJOR_NV);
    info->compute_minor = (int)query_uint(device, DEVICE_COMPUTE_MINOR_NV);
    info->has_watchdog = query_uint(device, DEVICE_WATCHDOG_NV);
    if (query(device, DEVICE_PCI_BUS_NV, pci, sizeof *pci))
      info->pci_address =
          dlg_format_pci_address(arena, query_uint(device, DEVICE_PCI_DOMAIN_NV), pci[0],
                                 query_uint(device, DEVICE_PCI_SLOT_NV) >> 3);
  }
  if (strstr(extensions, "cl_khr_pci_bus_info") &&
      query(device, DEVICE_PCI_BUS_INFO_KHR, pci, sizeof pci))
    info->pci_address = dlg_format_pci_address(arena, pci[0], pci[1], pci[2]);
  if (strstr(extensions, "cl_khr_device_uuid") && query(device, DEVICE_UUID_KHR, uuid, sizeof uuid))
    info->uuid = dlg_format_uuid(arena, uuid);
}

/* OpenCL 2 requires one, and OpenCL 3 made it optional. */
static bool has_device_fence(cl_device_id device, int version) {
  enum { FENCE_CAPABILITIES = 0x1064, ACQUIRE_RELEASE = 1 << 1, DEVICE_SCOPE = 1 << 5 };
  if (version < 300) return version >= 200;
  cl_ulong capabilities = query_ulong(device, FENCE_CAPABILITIES);
  return (capabilities & ACQUIRE_RELEASE) && (capabilities & DEVICE_SCOPE);
}

/* Each extension is a macro, and so are a few facts about the device. */
static const char *const *list_macros(dlg_arena *arena, const dlg_device *out,
                                      const char *extensions, int version) {
  cl_device_id device = out->handle;
  const char **macros = dlg_arena_array(arena, strlen(extensions) / 2 + 13, sizeof *macros);
  if (!macros) return NULL;
  size_t count = 0;
  macros[count++] = dlg_arena_format(arena, "__OPENCL_VERSION__=%d", version);
  if (query_uint(device, CL_DEVICE_ENDIAN_LITTLE)) macros[count++] = "__ENDIAN_LITTLE__=1";
  if (query_uint(device, CL_DEVICE_IMAGE_SUPPORT)) macros[count++] = "__IMAGE_SUPPORT__=1";
  cl_device_fp_config floats = 0;
  query(device, CL_DEVICE_SINGLE_FP_CONFIG, &floats, sizeof floats);
  if (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) macros[count++] = DLG_ROUNDS_DIVISION "=1";
  if (query_uint(device, CL_DEVICE_ADDRESS_BITS) == 32) macros[count++] = DLG_NARROW_POINTERS "=1";
  if (out->info.type == DLGPU_DEVICE_CPU) macros[count++] = DLG_IS_CPU "=1";
  enum { VOLTA = 7 };
  if (out->info.compute_major >= VOLTA) macros[count++] = DLG_RUNS_THREADS_APART "=1";
  macros[count++] = dlg_arena_format(arena, DLG_SHARED_BYTES "=%zu", out->info.max_shared_bytes);
  if (has_device_fence(device, version))
    macros[count++] = dlg_arena_format(arena, DLG_FENCE_VERSION "=%d", version / 100);
  for (const char *word = extensions; *word; word += strspn(word, " ")) {
    size_t length = strcspn(word, " ");
    macros[count++] = dlg_arena_format(arena, "%.*s=1", (int)length, word);
    word += length;
  }
  for (size_t i = 0; i < count; i++)
    if (!macros[i]) return NULL;
  return macros;
}

/* "OpenCL 3.0 CUDA" gives 300, as in __OPENCL_VERSION__. */
static int parse_version(const char *text) {
  if (!dlg_starts_with(text, "OpenCL ")) return 0;
  char *rest;
  unsigned long major = strtoul(text + strlen("OpenCL "), &rest, 10);
  unsigned long minor = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;
  return (int)(major % 100 * 100 + minor % 10 * 10);
}

static dlgpu_status apply_quirks(dlg_arena *arena, dlg_device *device) {
  DLG_TRY(dlg_opencl_find_quirks(device));
  size_t *threads = &device->info.max_block_threads, true_limit = 0;
  if (device->quirks.asks_for_true_block_limit &&
      query(device->handle, DEVICE_MAX_BLOCK_AMD, &true_limit, sizeof true_limit))
    *threads = dlg_max(*threads, true_limit);
  if (device->quirks.needs_linker && dlg_children_are_ignored())
    return dlg_fail(
        DLGPU_ERR_UNAVAILABLE,
        "this process ignores SIGCHLD, and the driver of %s would abort it when it runs "
        "its linker; restore SIGCHLD to use it.",
        device->info.name);
  dlg_text variables = {0};
  dlg_opencl_add_variables(device, &variables);
  device->variables = dlg_text_finish(&variables, arena);
  return device->variables ? DLGPU_OK : dlg_no_memory();
}

static dlgpu_status read_device(dlg_arena *arena, cl_device_id device, dlg_device *out,
                                int *version) {
  dlgpu_device *info = &out->info;
  const char *extensions = query_text(arena, device, CL_DEVICE_EXTENSIONS);
  const char *version_text = query_text(arena, device, CL_DEVICE_VERSION);
  info->name = query_text(arena, device, CL_DEVICE_NAME);
  info->vendor = query_text(arena, device, CL_DEVICE_VENDOR);
  info->driver_version = query_text(arena, device, CL_DRIVER_VERSION);
  if (!extensions || !version_text || !info->name || !info->vendor || !info->driver_version)
    return dlg_no_memory();
  *version = parse_version(version_text);
  if (*version < 120)
    return dlg_fail(DLGPU_ERR_UNAVAILABLE, "%s is \"%s\", and OpenCL 1.2 is needed.", info->name,
                    version_text);

  out->handle = device;
  out->compiler = &dlg_opencl_compiler;
  out->release = dlg_arena_format(arena, "%s\n%s", out->release, version_text);
  read_limits(device, info);
  read_extensions(arena, device, extensions, info);
  info->arch = dlg_arena_format(arena, "OpenCL %d.%d", *version / 100, *version / 10 % 10);
  out->macros = out->release ? list_macros(arena, out, extensions, *version) : NULL;
  if (!out->release || !info->arch || !info->uuid || !info->pci_address || !out->macros)
    return dlg_no_memory();
  DLG_TRY(apply_quirks(arena, out));
  cl_bool is_available = CL_TRUE;
  query(device, CL_DEVICE_AVAILABLE, &is_available, sizeof is_available);
  return dlg_check_device(info, is_available);
}

static dlgpu_status add_device(dlg_discovery *found, const char *platform, cl_device_id handle) {
  /* Two .icd files may name one driver. */
  for (size_t i = 0; i < found->device_count; i++)
    if (found->devices[i].handle == handle) return DLGPU_OK;
  dlg_device device = {.info.ordinal = (int)found->device_count, .release = platform};
  int version = 0;
  DLG_TRY(read_device(&found->arena, handle, &device, &version));
  dlg_device *devices =
      dlg_arena_grow(&found->arena, found->devices, found->device_count, sizeof *devices);
  if (!devices) return dlg_no_memory();
  devices[found->device_count++] = device;
  found->devices = devices;
  if (version > found->info.version_major * 100 + found->info.version_minor * 10) {
    found->info.version_major = version / 100;
    found->info.version_minor = version / 10 % 10;
  }
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_list_devices(dlg_discovery *found, cl_platform_id platform) {
  char name[512] = "";
  dlg_cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
  /* Its version often names the LLVM that the driver was built with. */
  size_t length = strlen(name);
  dlg_cl.clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof name - 1 - length, name + length,
                           NULL);

  cl_device_id devices[MAX_DEVICES] = {0};
  cl_uint count = 0;
  cl_int code = dlg_cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count);
  if (code == CL_DEVICE_NOT_FOUND) return DLGPU_OK;
  DLG_TRY(dlg_opencl_check("clGetDeviceIDs", code));
  dlgpu_status status = DLGPU_OK;
  for (size_t i = 0; i < dlg_min(count, MAX_DEVICES) && devices[i]; i++) {
    dlgpu_status added = add_device(found, name, devices[i]);
    if (added != DLGPU_OK) status = added;
  }
  return status;
}

dlgpu_status dlg_opencl_device_attribute(const dlg_device *device, int attribute, void *value,
                                         size_t size) {
  cl_int code =
      dlg_cl.clGetDeviceInfo(device->handle, (cl_device_info)attribute, size, value, NULL);
  dlgpu_status status = dlg_opencl_check("clGetDeviceInfo", code);
  return code == CL_INVALID_VALUE ? DLGPU_ERR_INVALID : status;
}

dlgpu_status dlg_opencl_identify(void **context, void **device) {
  if (!*context) return dlg_invalid("the cl_context is NULL");
  cl_device_id devices[MAX_DEVICES] = {0};
  DLG_TRY(CL(clGetContextInfo, *context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL));
  if (!*device) *device = devices[0];
  for (size_t i = 0; i < MAX_DEVICES; i++)
    if (devices[i] == *device) return DLGPU_OK;
  return dlg_invalid("the device is not one of the cl_context's");
}

typedef struct creation {
  dlg_driver_context *context;
  cl_platform_id platform;
  cl_int code;
} creation;

static void create_context(void *argument) {
  creation *run = argument;
  cl_device_id device = run->context->device->handle;
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)run->platform,
                                        0};
  run->context->handle = dlg_cl.clCreateContext(properties, 1, &device, NULL, NULL, &run->code);
}

static dlgpu_status hold_context(dlg_driver_context *context) {
  if (context->is_foreign) return CL(clRetainContext, context->handle);
  const dlg_device *device = context->device;
  creation run = {.context = context};
  DLG_TRY(CL(clGetDeviceInfo, device->handle, CL_DEVICE_PLATFORM, sizeof run.platform,
             &run.platform, NULL));
  if (device->quirks.keeps_signals_at_context)
    dlg_keeping_signals(create_context, &run);
  else
    create_context(&run);
  return dlg_opencl_check("clCreateContext", run.code);
}

dlgpu_status dlg_opencl_context_open(dlg_driver_context *context) {
  DLG_TRY(hold_context(context));
  dlg_opencl_context *state = context->state = dlg_alloc(sizeof *state);
  bool is_allocated = state;
  cl_int code = CL_OUT_OF_HOST_MEMORY;
  if (is_allocated) {
    dlg_opencl_watches_init(&state->watches);
    dlg_mutex_init(&state->lock);
    dlg_list_init(&state->takers_of_handles);
    state->service =
        dlg_cl.clCreateCommandQueue(context->handle, context->device->handle, 0, &code);
  }
  if (code != CL_SUCCESS) dlg_opencl_context_close(context);
  return is_allocated ? dlg_opencl_check("clCreateCommandQueue", code) : dlg_no_memory();
}

void dlg_opencl_context_close(dlg_driver_context *context) {
  dlg_opencl_context *state = context->state;
  dlg_opencl_turns_forget(context);
  if (state && state->service) dlg_cl.clReleaseCommandQueue(state->service);
  if (state) dlg_opencl_release_samplers(state);
  if (state) dlg_opencl_watches_release(&state->watches);
  dlg_cl.clReleaseContext(context->handle);
  dlg_release(state);
}
