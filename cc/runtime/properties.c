/* What a device tells of itself. NVIDIA's driver is asked; any other device is described as a
 * card of compute capability 6.0, which leads programs past their code for tensor cores. */
#include "runtime.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static uint64_t least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static uint64_t translated_attribute(const dlgpu_device *device, enum cudaDeviceAttr attribute) {
  switch (attribute) {
  case cudaDevAttrMaxThreadsPerBlock:
  case cudaDevAttrMaxThreadsPerMultiProcessor: return least(device->max_block_threads, 1024);
  case cudaDevAttrMaxBlockDimX:
  case cudaDevAttrMaxBlockDimY:
    return least(device->max_block[attribute - cudaDevAttrMaxBlockDimX], 1024);
  case cudaDevAttrMaxBlockDimZ: return least(device->max_block[2], 64);
  case cudaDevAttrMaxGridDimX: return device->max_grid[0];
  case cudaDevAttrMaxGridDimY:
  case cudaDevAttrMaxGridDimZ:
    return least(device->max_grid[attribute - cudaDevAttrMaxGridDimX], UINT16_MAX);
  case cudaDevAttrMaxSharedMemoryPerBlock: return device->default_shared_bytes;
  case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
  case cudaDevAttrMaxSharedMemoryPerBlockOptin: return device->max_shared_bytes;
  case cudaDevAttrTotalConstantMemory: return device->constant_memory;
  case cudaDevAttrWarpSize: return 32;
  case cudaDevAttrMaxPitch: return INT_MAX;
  case cudaDevAttrMaxRegistersPerBlock:
  case cudaDevAttrMaxRegistersPerMultiprocessor: return 65536;
  case cudaDevAttrClockRate: return 1000 * (device->clock_mhz ? device->clock_mhz : 1000);
  case cudaDevAttrSurfaceAlignment:
  case cudaDevAttrTextureAlignment: return 512;
  case cudaDevAttrTexturePitchAlignment: return 32;
  case cudaDevAttrMultiProcessorCount: return device->compute_units;
  case cudaDevAttrKernelExecTimeout: return device->has_watchdog;
  case cudaDevAttrIntegrated: return device->is_integrated;
  case cudaDevAttrMaxTexture1DWidth: return device->max_image[0][0];
  case cudaDevAttrMaxTexture2DWidth: return device->max_image[1][0];
  case cudaDevAttrMaxTexture2DHeight: return device->max_image[1][1];
  case cudaDevAttrMaxTexture3DWidth:
  case cudaDevAttrMaxTexture3DHeight:
  case cudaDevAttrMaxTexture3DDepth:
    return device->max_image[2][attribute - cudaDevAttrMaxTexture3DWidth];
  case cudaDevAttrL2CacheSize: return device->cache_bytes;
  case cudaDevAttrComputeCapabilityMajor: return 6;
  case cudaDevAttrMaxBlocksPerMultiprocessor:
  case cudaDevAttrGpuOverlap:
  case cudaDevAttrCanMapHostMemory:
  case cudaDevAttrConcurrentKernels:
  case cudaDevAttrAsyncEngineCount:
  case cudaDevAttrUnifiedAddressing:
  case cudaDevAttrManagedMemory:
  case cudaDevAttrMemoryPoolsSupported: return 1;
  default: return 0;
  }
}

/* There is no cooperative launch here on any device, and an array has a surface's limits. */
static bool is_drivers_to_tell(const dlgpu_device *device, enum cudaDeviceAttr attribute) {
  return device->backend == DLGPU_BACKEND_CUDA && attribute != cudaDevAttrCooperativeLaunch &&
         (attribute < cudaDevAttrMaxTexture1DWidth || attribute > cudaDevAttrMaxTexture3DDepth);
}

/* The runtime's numbers are the driver's. */
static int attribute_of(const dlgpu_device *device, enum cudaDeviceAttr attribute) {
  int value = 0;
  if (!is_drivers_to_tell(device, attribute))
    return (int)least(translated_attribute(device, attribute), INT_MAX);
  bool is_told = dlgpu_device_attribute(device, (int)attribute, &value, sizeof value) == DLGPU_OK;
  return is_told ? value : 0;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  dlgcc_device *asked;
  TRY(dlgcc_require(value && attribute > 0));
  TRY(dlgcc_device_at(device, &asked));
  *value = attribute_of(asked->info, attribute);
  return cudaSuccess;
}

static void read_uuid(const char *text, cudaUUID_t *out) {
  size_t count = 0;
  for (text += strncmp(text, "GPU-", 4) ? 0 : 4; *text && text[1] && count < sizeof out->bytes;) {
    out->bytes[count++] = (char)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
    text += text[2] == '-' ? 3 : 2;
  }
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  dlgcc_device *asked;
  TRY(dlgcc_require(properties));
  TRY(dlgcc_device_at(device, &asked));
  const dlgpu_device *info = asked->info;
  *properties = (cudaDeviceProp){.totalGlobalMem = info->total_memory};
  snprintf(properties->name, sizeof properties->name, "%s", info->name);
  read_uuid(info->uuid, &properties->uuid);
#define FILL(name, number, field) \
  properties->field = (__typeof__(properties->field))attribute_of(info, cudaDevAttr##name);
  DLGPU_CC_ATTRIBUTES(FILL)
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int capacity, int device) {
  dlgcc_device *asked;
  TRY(dlgcc_require(text && capacity > 0));
  TRY(dlgcc_device_at(device, &asked));
  snprintf(text, (size_t)capacity, "%s", asked->info->pci_address);
  return cudaSuccess;
}

/* Copies between devices work all the same. */
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  dlgcc_device *asked;
  TRY(dlgcc_require(can));
  *can = 0;
  TRY(dlgcc_device_at(device, &asked));
  return dlgcc_device_at(peer, &asked);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  dlgcc_device *asked;
  TRY(dlgcc_require(!flags));
  TRY(dlgcc_device_at(peer, &asked));
  return dlgcc_fail(cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
  TRY(dlgcc_require(version));
  *version = CUDART_VERSION;
  return cudaSuccess;
}

/* Programs compare the two, and any driver that was chosen can run this program. */
cudaError_t cudaDriverGetVersion(int *version) {
  return cudaRuntimeGetVersion(version);
}
