/* What the files of the CUDA back end share. */
#ifndef DLG_CUDA_DRIVER_H
#define DLG_CUDA_DRIVER_H

#include "base/backend.h"
#include "base/cubin.h"
#include "base/error.h"
#include "base/vendor_codes.h"
#include "cuda/types.h"

typedef struct dlg_cuda_functions {
#define REQUIRED(name, ...) CUresult (*(name))(__VA_ARGS__);
#define OPTIONAL REQUIRED
#include "cuda/symbols.h"
#undef OPTIONAL
#undef REQUIRED
} dlg_cuda_functions;

/* Complete before any device is seen, and constant from then on. */
extern dlg_cuda_functions dlg_cu;

/* Calls a driver function and yields a dlgpu_status. */
#define CU(name, ...) dlg_vendor_check(DLGPU_LIB_CUDA, #name, (int)dlg_cu.name(__VA_ARGS__))

/* Yields the status of `work`, evaluated with the context current. Pushing and popping leaves the
 * caller's own context alone, and costs less than asking first which one that is. */
#define IN_CONTEXT(context, work) \
  dlg_cuda_leave(dlg_cuda_enter(context) ? (int)(work) : NOT_ENTERED)

/* The same for releasing, where a failure helps nobody and must not replace the cause of the one
 * being cleaned up after. */
#define RELEASE_IN_CONTEXT(context, call)           \
  do {                                              \
    if (!dlg_cuda_enter_to_release(context)) break; \
    (void)(call);                                   \
    dlg_cuda_leave(DLGPU_OK);                       \
  } while (0)

bool dlg_cuda_enter_to_release(const dlg_driver_context *context);

enum { NOT_ENTERED = -1 };

static inline bool dlg_cuda_enter(const dlg_driver_context *context) {
  return CU(cuCtxPushCurrent_v2, context->handle) == DLGPU_OK;
}

static inline dlgpu_status dlg_cuda_leave(int status) {
  if (status == NOT_ENTERED)
    return dlg_vendor_check(DLGPU_LIB_CUDA, "cuCtxPushCurrent_v2",
                            dlg_cause_native() ? dlg_cause_native() : CUDA_ERROR_OUT_OF_MEMORY);
  CUcontext popped;
  dlg_cu.cuCtxPopCurrent_v2(&popped);
  return (dlgpu_status)status;
}

/* Refuses a whole cubin that may go wrong after recursion. */
dlgpu_status dlg_cuda_check_cubin(dlg_arena *arena, dlg_bytes cubin);

typedef struct dlg_sifted {
  unsigned char *fatbin;
  size_t size;
  bool has_ptx;
  const char *objection; /* to a cubin that was left out */
} dlg_sifted;

dlgpu_status dlg_cuda_sift(dlg_arena *arena, dlg_bytes fatbin, const dlgpu_device *device,
                           dlg_sifted *out);

/* A dlg_driver_context's state. */
typedef struct dlg_cuda_context {
  dlg_mutex lock;
  dlg_buffer record; /* a dlg_failure_record, once a module needs one */
} dlg_cuda_context;

/* Tells a module that can fail where to say so. */
dlgpu_status dlg_cuda_watch_module(const dlg_driver_context *context, const dlg_compiled *compiled,
                                   void *module);

dlgpu_status dlg_cuda_list_devices(dlg_discovery *found);
int dlg_cuda_attribute(CUdevice device, int attribute); /* 0 if the driver does not tell */
CUDA_MEMCPY3D dlg_cuda_describe_copy(const dlg_copy *copy);
CUarray_format dlg_cuda_format(int32_t bits, int32_t meaning);
CUDA_MEMCPY3D dlg_cuda_describe_image_copy(const dlg_image_copy *copy);
unsigned dlg_cuda_fill_value(const dlg_fill *fill);

static inline CUdevice dlg_cuda_device(const dlg_device *device) {
  return (CUdevice)(intptr_t)device->handle;
}

/* The slots of dlg_backend. */

/* loader.c */
dlgpu_status dlg_cuda_discover(dlg_discovery *found);

/* device.c */
dlgpu_status dlg_cuda_device_attribute(const dlg_device *device, int attribute, void *value,
                                       size_t size);
dlgpu_status dlg_cuda_identify(void **context, void **device);
dlgpu_status dlg_cuda_context_open(dlg_driver_context *context);
void dlg_cuda_context_close(dlg_driver_context *context);
dlgpu_status dlg_cuda_context_push(const dlg_driver_context *context);
void dlg_cuda_context_pop(void);
dlgpu_status dlg_cuda_context_current(void **handle);
dlgpu_status dlg_cuda_profile(const dlg_driver_context *context, bool on);

/* failure.c */
void dlg_cuda_explain_loss(const dlg_driver_context *context);

/* memory.c */
dlgpu_status dlg_cuda_buffer_open(const dlg_driver_context *context, dlg_buffer *buffer);
void dlg_cuda_buffer_close(const dlg_driver_context *context, const dlg_buffer *buffer);
dlgpu_status dlg_cuda_memory_available(const dlg_driver_context *context, uint64_t *bytes);
bool dlg_cuda_is_pinned(const dlg_driver_context *context, const void *host);
dlgpu_status dlg_cuda_copy(const dlg_driver_stream *stream, const dlg_copy *copy, bool wait);
dlgpu_status dlg_cuda_fill(const dlg_driver_stream *stream, const dlg_fill *fill);

/* stream.c */
dlgpu_status dlg_cuda_stream_open(dlg_driver_stream *stream, bool high_priority);
void dlg_cuda_stream_close(dlg_driver_stream *stream);
dlgpu_status dlg_cuda_stream_finish(const dlg_driver_stream *stream);
dlgpu_status dlg_cuda_stream_query(const dlg_driver_stream *stream, bool *idle);
dlgpu_status dlg_cuda_stream_wait(const dlg_driver_stream *stream, void *event);
dlgpu_status dlg_cuda_event_record(const dlg_driver_stream *stream, unsigned flags, void **event);
void dlg_cuda_event_close(const dlg_driver_context *context, void *event);
dlgpu_status dlg_cuda_event_finish(const dlg_driver_context *context, void *event);
dlgpu_status dlg_cuda_event_query(const dlg_driver_context *context, void *event, bool *done);
dlgpu_status dlg_cuda_event_elapsed(const dlg_driver_context *context, void *start, void *end,
                                    double *milliseconds);

/* calls.c */
dlgpu_status dlg_cuda_stream_call(const dlg_driver_stream *stream, dlgpu_callback run, void *user);

/* program.c */
dlgpu_status dlg_cuda_module_load(const dlg_driver_context *context, const dlg_compiled *compiled,
                                  const char *options, void **module);
void dlg_cuda_module_close(const dlg_driver_context *context, void *module);
dlgpu_status dlg_cuda_module_global(const dlg_driver_context *context, void *module,
                                    const char *symbol, dlg_buffer *out);

/* launch.c */
dlgpu_status dlg_cuda_kernel_open(const dlg_driver_context *context, void *module,
                                  const char *entry, size_t arg_count, dlg_driver_kernel *kernel);
dlgpu_status dlg_cuda_kernel_param_size(const dlg_driver_context *context,
                                        const dlg_driver_kernel *kernel, size_t index,
                                        size_t *size);
dlgpu_status dlg_cuda_launch(const dlg_driver_stream *stream, const dlg_launch *launch);

/* graph.c */
dlgpu_status dlg_cuda_graph_open(const dlg_driver_context *context, const dlg_command *commands,
                                 size_t count, void **graph);
void dlg_cuda_graph_close(const dlg_driver_context *context, void *graph);
dlgpu_status dlg_cuda_graph_update(const dlg_driver_context *context, void *graph, size_t index,
                                   const dlg_launch *launch);
dlgpu_status dlg_cuda_graph_launch(const dlg_driver_stream *stream, void *graph);

/* image.c */
dlgpu_status dlg_cuda_image_open(const dlg_driver_context *context, dlg_image *image);
void dlg_cuda_image_close(const dlg_driver_context *context, const dlg_image *image);
dlgpu_status dlg_cuda_image_copy(const dlg_driver_stream *stream, const dlg_image_copy *copy);

/* texture.c */
dlgpu_status dlg_cuda_texture_open(const dlg_driver_context *context, dlg_texture *texture);
void dlg_cuda_texture_close(const dlg_driver_context *context, const dlg_texture *texture);

#endif
