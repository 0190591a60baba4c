/* The way out to the vendors' APIs, still without linking them. */
#ifndef DLGPU_NATIVE_H
#define DLGPU_NATIVE_H

#include "program.h"
#include "stream.h"

typedef enum dlgpu_library {
  DLGPU_LIB_CUDA = 1,
  DLGPU_LIB_NVRTC,
  DLGPU_LIB_CUBLAS,
  DLGPU_LIB_CUDNN,
  DLGPU_LIB_OPENCL,
  DLGPU_LIB_CLBLAST,
  DLGPU_LIB_OPENBLAS
} dlgpu_library;

/* To be cast to the function's real type. */
typedef void (*dlgpu_function)(void);

/* Loads the library on first use and finds a function by its exported name, such as
 * "cuMemAlloc_v2". Fails with DLGPU_ERR_UNAVAILABLE or DLGPU_ERR_NOT_FOUND. */
DLGPU_API dlgpu_status dlgpu_native_symbol(dlgpu_library library, const char *name,
                                           dlgpu_function *out);

/* Turns a vendor's result into a status, and a failure into a message. */
DLGPU_API dlgpu_status dlgpu_native_check(dlgpu_library library, int code);

/* Such as "CUDA_ERROR_OUT_OF_MEMORY", or "unknown". Works with the library absent. */
DLGPU_API const char *dlgpu_native_error_name(dlgpu_library library, int code);

/* The stream's cuBLAS or cuDNN handle: made on first use, bound to the stream and owned by it. Use
 * it between dlgpu_context_push and _pop. DLGPU_ERR_UNSUPPORTED on OpenCL. */
DLGPU_API dlgpu_status dlgpu_native_handle(dlgpu_stream *stream, dlgpu_library library, void **out);

/* Make the context current on this thread, for foreign CUDA calls, and undo that. Popping a context
 * that is not current is DLGPU_ERR_INVALID. OpenCL has no such notion: there both succeed, and a
 * context is always current. */
DLGPU_API dlgpu_status dlgpu_context_push(dlgpu_context *context);
DLGPU_API dlgpu_status dlgpu_context_pop(dlgpu_context *context);
DLGPU_API bool dlgpu_context_is_current(const dlgpu_context *context);

/* The driver's own handles, borrowed. A CUdevice is an int, held in the pointer's value. The
 * host has no driver, so there these are NULL, and only memory can be wrapped. */
DLGPU_API void *dlgpu_device_native(const dlgpu_device *device);    /* CUdevice, cl_device_id */
DLGPU_API void *dlgpu_context_native(const dlgpu_context *context); /* CUcontext, cl_context */
DLGPU_API void *dlgpu_stream_native(const dlgpu_stream *stream);    /* CUstream, cl_command_queue */
DLGPU_API void *dlgpu_event_native(const dlgpu_event *event);       /* CUevent, cl_event */
DLGPU_API void *dlgpu_program_native(const dlgpu_program *program); /* CUmodule, cl_program */
DLGPU_API void *dlgpu_kernel_native(dlgpu_kernel *kernel);          /* CUfunction, cl_kernel */

/* A CUdeviceptr or the host's address, with an offset of 0; or a cl_mem and the offset into it.
 * From now on the memory is safe for foreign work on any stream, so this may wait for its previous
 * user; it will not be pooled, and dlgpu_free waits for all of the context's streams. Managed
 * memory on OpenCL is DLGPU_ERR_UNSUPPORTED, since foreign work would find it mapped. */
DLGPU_API dlgpu_status dlgpu_mem_native(dlgpu_mem mem, uint64_t *handle, uint64_t *offset);

/* cuDeviceGetAttribute, whose value is an int, or clGetDeviceInfo. */
DLGPU_API dlgpu_status dlgpu_device_attribute(const dlgpu_device *device, int attribute,
                                              void *value, size_t size);

/* Wrapping makes a dlgpu object of a foreign one. It is released by the usual call, which leaves
 * the foreign object to its owner, who keeps it alive until then. On CUDA, native_device is not
 * looked at, and a NULL native_context means the current one. */
DLGPU_API dlgpu_status dlgpu_context_wrap(dlgpu_backend backend, void *native_context,
                                          void *native_device, dlgpu_context **out);

/* On CUDA, NULL is the legacy default stream. An OpenCL queue must be in order. */
DLGPU_API dlgpu_status dlgpu_stream_wrap(dlgpu_context *context, void *native, dlgpu_stream **out);

/* A CUevent that has been recorded, or a cl_event. */
DLGPU_API dlgpu_status dlgpu_event_wrap(dlgpu_context *context, void *native, dlgpu_event **out);

/* `handle` and `offset` are as dlgpu_mem_native gives them. `release`, if not NULL, is called once
 * after dlgpu_free, when the last use through dlgpu is done; never if this call fails. */
DLGPU_API dlgpu_status dlgpu_mem_wrap(dlgpu_context *context, uint64_t handle, uint64_t offset,
                                      size_t size, void (*release)(void *user), void *user,
                                      dlgpu_mem *out);

#endif
