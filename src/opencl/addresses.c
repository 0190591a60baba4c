/* Buffers with an address that lasts. Such a buffer lies over shared virtual memory, or else is one
 * of cl_ext_buffer_device_address. Either way it is a cl_mem, and is copied and passed as any is.
 */
#include "opencl/driver.h"

/* These are not in the header of OpenCL 1.2. */
enum {
  DEVICE_SVM_CAPABILITIES = 0x1053,
  SVM_COARSE_GRAIN_BUFFER = 1,
  KERNEL_EXEC_INFO_SVM_PTRS = 0x11B6,
  MEM_DEVICE_PRIVATE_ADDRESS_EXT = 0x5000,
  MEM_DEVICE_ADDRESS_EXT = 0x5001,
  KERNEL_EXEC_INFO_DEVICE_PTRS_EXT = 0x5002
};

static dlgpu_status ask_for_virtual_memory(const dlg_device *device, bool *is_shared) {
  cl_bitfield capabilities = 0;
  if (dlg_cl.clSVMAlloc && dlg_cl.clSVMFree && !dlg_starts_with(device->info.arch, "OpenCL 1."))
    DLG_TRY(CL(clGetDeviceInfo, device->handle, DEVICE_SVM_CAPABILITIES, sizeof capabilities,
               &capabilities, NULL));
  *is_shared = capabilities & SVM_COARSE_GRAIN_BUFFER;
  return DLGPU_OK;
}

static bool has_device_addresses(const dlg_device *device) {
  for (const char *const *macro = device->macros; *macro; macro++)
    if (dlg_starts_with(*macro, "cl_ext_buffer_device_address="))
      return dlg_cl.clCreateBufferWithProperties;
  return false;
}

dlgpu_status dlg_opencl_offer_addresses(const dlg_driver_context *context) {
  const dlg_device *device = context->device;
  dlg_opencl_context *state = context->state;
  DLG_TRY(ask_for_virtual_memory(device, &state->shares_virtual_memory));
  if (!dlg_cl.clSetKernelExecInfo ||
      (!state->shares_virtual_memory && !has_device_addresses(device)))
    return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                    "the memory of %s has no addresses: its driver has neither shared virtual "
                    "memory nor cl_ext_buffer_device_address",
                    device->info.name);
  cl_uint bits = 0;
  DLG_TRY(CL(clGetDeviceInfo, device->handle, CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits, NULL));
  if (bits == 64 && sizeof(void *) == sizeof(uint64_t)) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "addresses need 64 bits, on the host and on %s",
                  device->info.name);
}

static dlgpu_status create_shared(const dlg_driver_context *context, dlg_buffer *buffer) {
  void *address = dlg_cl.clSVMAlloc(context->handle, CL_MEM_READ_WRITE, buffer->size, 0);
  if (!address) return dlg_fail(DLGPU_ERR_OUT_OF_MEMORY, "clSVMAlloc gave no memory");
  cl_mem mem = NULL;
  dlgpu_status status =
      dlg_opencl_create_buffer(context, CL_MEM_USE_HOST_PTR, buffer->size, address, &mem);
  if (status != DLGPU_OK) {
    dlg_cl.clSVMFree(context->handle, address);
    return status;
  }
  buffer->handle = (uintptr_t)mem;
  buffer->address = (uintptr_t)address;
  return DLGPU_OK;
}

static dlgpu_status create_private(const dlg_driver_context *context, dlg_buffer *buffer) {
  static const cl_ulong PROPERTIES[] = {MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
  cl_int code;
  cl_mem mem = dlg_cl.clCreateBufferWithProperties(context->handle, PROPERTIES, CL_MEM_READ_WRITE,
                                                   buffer->size, NULL, &code);
  DLG_TRY(dlg_opencl_check_memory(context, "clCreateBufferWithProperties", code));
  dlgpu_status status = CL(clGetMemObjectInfo, mem, MEM_DEVICE_ADDRESS_EXT, sizeof buffer->address,
                           &buffer->address, NULL);
  if (status == DLGPU_OK)
    buffer->handle = (uintptr_t)mem;
  else
    dlg_cl.clReleaseMemObject(mem);
  return status;
}

/* The extension's addresses are the device's own, which would not do for managed memory. */
dlgpu_status dlg_opencl_create_with_address(const dlg_driver_context *context, dlg_buffer *buffer) {
  const dlg_opencl_context *state = context->state;
  if (state->shares_virtual_memory) return create_shared(context, buffer);
  return buffer->kind == DLG_BUFFER_MANAGED ? DLGPU_OK : create_private(context, buffer);
}

void dlg_opencl_release_address(const dlg_driver_context *context, uint64_t address) {
  const dlg_opencl_context *state = context->state;
  if (state->shares_virtual_memory) dlg_cl.clSVMFree(context->handle, (void *)(uintptr_t)address);
}

dlgpu_status dlg_opencl_tell_reach(const dlg_driver_context *context, cl_kernel kernel) {
  const dlg_opencl_context *state = context->state;
  const dlg_reach *reach = &context->reach;
  return CL(clSetKernelExecInfo, kernel,
            state->shares_virtual_memory ? KERNEL_EXEC_INFO_SVM_PTRS
                                         : KERNEL_EXEC_INFO_DEVICE_PTRS_EXT,
            reach->count * sizeof *reach->addresses, reach->addresses);
}
