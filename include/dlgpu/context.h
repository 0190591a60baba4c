/* A context is the use of one device. It owns a memory pool and a default stream. On CUDA it is the
 * device's primary context, so its memory is shared with the CUDA runtime and PyTorch. */
#ifndef DLGPU_CONTEXT_H
#define DLGPU_CONTEXT_H

#include "device.h"

typedef struct dlgpu_context dlgpu_context;
typedef struct dlgpu_stream dlgpu_stream;

typedef enum dlgpu_option {
  /* The most freed memory that the context keeps for reuse. The default is a sixteenth of the
   * device's memory, and at most 4 GiB. With 0, every allocation is the driver's own, of exactly
   * its size, which is what memory checkers need. */
  DLGPU_OPTION_POOL_BYTES,
  /* The most threads that share one large blocking copy of ordinary memory, up to 16. Under 2,
   * such copies are left to the driver. The default is three quarters of the usable cores, up to
   * 12, for a discrete GPU, and otherwise 0. */
  DLGPU_OPTION_COPY_THREADS,
  /* Not 0: sleep while waiting for the device, where the driver would spin. The default is 0. */
  DLGPU_OPTION_SLEEP_ON_WAIT,
  /* Not 0: on OpenCL, memory gets addresses, so that kernels can follow stored pointers and use
   * textures; see dlgpu_mem_address. Set it before allocating memory or building programs. It
   * cannot be turned off again, and is DLGPU_ERR_UNSUPPORTED on a device with neither shared
   * virtual memory nor cl_ext_buffer_device_address. On CUDA and the host it does nothing. A
   * context's first program sets it, if it needs it and there is no memory yet. */
  DLGPU_OPTION_ADDRESSES
} dlgpu_option;

/* Opens the first device that matches. Fails as dlgpu_device_get does. */
DLGPU_API dlgpu_status dlgpu_context_create(const char *selector, dlgpu_context **out);

/* Waits as dlgpu_context_synchronize does, empties the pool and gives up the caller's hold.
 * Streams, memory and programs that are still alive stay usable. */
DLGPU_API void dlgpu_context_destroy(dlgpu_context *context);

/* The device that it uses. */
DLGPU_API const dlgpu_device *dlgpu_context_device(const dlgpu_context *context);

/* The default stream, borrowed until dlgpu_context_destroy. It is like any other: not ordered
 * against the rest. */
DLGPU_API dlgpu_stream *dlgpu_context_stream(dlgpu_context *context);

/* Waits for every stream of this context, and for nobody else's work on the device. */
DLGPU_API dlgpu_status dlgpu_context_synchronize(dlgpu_context *context);

/* Sets an option. Lowering DLGPU_OPTION_POOL_BYTES frees the excess, and waits for work that still
 * uses it. */
DLGPU_API dlgpu_status dlgpu_context_set(dlgpu_context *context, dlgpu_option option,
                                         uint64_t value);

/* Optional, before exit: waits for all work and callbacks, stops the profiler, completes the trace
 * and ends the library's threads. It invalidates nothing. Inside a callback it does nothing. */
DLGPU_API void dlgpu_shutdown(void);

#endif
