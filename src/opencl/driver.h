/* What the files of the OpenCL back end share. */
#ifndef DLG_OPENCL_DRIVER_H
#define DLG_OPENCL_DRIVER_H

#include "base/backend.h"
#include "base/error.h"
#include "base/vendor_codes.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef struct dlg_opencl_functions {
#define REQUIRED(name) __typeof__(name) *(name);
#include "opencl/symbols.h"
#undef REQUIRED
} dlg_opencl_functions;

/* Complete before any device is seen, and constant from then on. */
extern dlg_opencl_functions dlg_cl;

/* Their names, in a row, as dlg_load_symbols takes them. Messages point into it. */
extern const struct dlg_opencl_names {
#define REQUIRED(name) char name[sizeof #name];
#include "opencl/symbols.h"
#undef REQUIRED
  char end;
} dlg_cl_names;

static inline dlgpu_status dlg_opencl_check(const char *call, cl_int code) {
  return dlg_vendor_check(DLGPU_LIB_OPENCL, call, code);
}

/* Calls a driver function and yields a dlgpu_status. */
#define CL(name, ...) dlg_opencl_check(dlg_cl_names.name, dlg_cl.name(__VA_ARGS__))
/* The same for a call that waits, where a failure means that queued work has failed. */
#define CL_WAIT(name, ...) dlg_opencl_check_wait(dlg_cl_names.name, dlg_cl.name(__VA_ARGS__))

/* Fills in the quirks of a device that is otherwise whole. */
void dlg_opencl_find_quirks(dlg_device *device);

/* A dlg_driver_context's state. */
typedef struct dlg_opencl_context {
  cl_command_queue service;           /* for mapping, which belongs to no user's stream */
  atomic_uint_least64_t buffers_gone; /* while this stands still, no cl_mem value is reused */
} dlg_opencl_context;

/* A dlg_driver_stream's state. OpenCL cannot be asked whether a queue is idle, so we count. */
typedef struct dlg_opencl_stream {
  cl_mem scratch; /* what its timed events fill */
  atomic_uint_least64_t queued, finished;
  dlg_mutex lock;  /* for the next two */
  cl_event marker; /* the latest event, which follows what was queued at the count `marked` */
  uint64_t marked;
} dlg_opencl_stream;

/* Every call that queues a command passes its status through here. Commands are counted in runs,
 * each ended by dlg_opencl_count, so that all but the first of a run only read. */
static inline dlgpu_status dlg_opencl_queued(const dlg_driver_stream *stream, dlgpu_status status) {
  atomic_uint_least64_t *queued = &((dlg_opencl_stream *)stream->state)->queued;
  if (atomic_load(queued) % 2 == 0) atomic_fetch_or(queued, 1);
  return status;
}

/* A number that grows when, and only when, more has been queued. */
static inline uint64_t dlg_opencl_count(dlg_opencl_stream *state) {
  uint64_t seen = atomic_load(&state->queued);
  if (seen % 2) atomic_compare_exchange_strong(&state->queued, &(uint64_t){seen}, seen + 1);
  return seen + seen % 2;
}

static inline cl_mem dlg_opencl_mem(uint64_t handle) {
  return (cl_mem)(uintptr_t)handle;
}

dlgpu_status dlg_opencl_check_wait(const char *call, cl_int code);
dlgpu_status dlg_opencl_list_devices(dlg_discovery *found, cl_platform_id platform);
/* Builds, and appends the compiler's log to `log`. */
dlgpu_status dlg_opencl_compile(const dlg_driver_context *context, const char *text,
                                const char *options, dlg_text *log, cl_program *out);
/* Fills in the kernels of `image`. Types with names of their own take a second build of `text`. */
dlgpu_status dlg_opencl_read_signatures(const dlg_driver_context *context, cl_program program,
                                        const char *text, const char *options, dlg_image *image);

/* Keeps apart the launches that a driver cannot run at once. NULL if it has no such trouble. */
typedef struct dlg_opencl_turn dlg_opencl_turn;
dlg_opencl_turn *dlg_opencl_turn_of(const dlg_device *device, const char *entry);
/* Takes the turn's lock. Returns the event that the launch must follow, or NULL. */
cl_event dlg_opencl_turn_begin(dlg_opencl_turn *turn, const dlg_driver_context *context);
/* Consumes the launch's event, which is NULL if it was not queued. */
void dlg_opencl_turn_end(dlg_opencl_turn *turn, const dlg_driver_context *context, cl_event launch);
void dlg_opencl_turns_forget(const dlg_driver_context *context);

/* The slots of dlg_backend. */

/* loader.c */
dlgpu_status dlg_opencl_discover(dlg_discovery *found);

/* device.c */
dlgpu_status dlg_opencl_device_attribute(const dlg_device *device, int attribute, void *value,
                                         size_t size);
dlgpu_status dlg_opencl_identify(void **context, void **device);
dlgpu_status dlg_opencl_context_open(dlg_driver_context *context);
void dlg_opencl_context_close(dlg_driver_context *context);

/* memory.c */
dlgpu_status dlg_opencl_buffer_open(const dlg_driver_context *context, dlg_buffer *buffer);
void dlg_opencl_buffer_close(const dlg_driver_context *context, const dlg_buffer *buffer);
dlgpu_status dlg_opencl_buffer_hand_over(const dlg_driver_stream *stream, const dlg_buffer *buffer,
                                         bool to_host);
dlgpu_status dlg_opencl_copy(const dlg_driver_stream *stream, const dlg_copy *copy, bool wait);
dlgpu_status dlg_opencl_fill(const dlg_driver_stream *stream, const dlg_fill *fill);

/* stream.c */
dlgpu_status dlg_opencl_stream_open(dlg_driver_stream *stream, bool high_priority);
void dlg_opencl_stream_close(dlg_driver_stream *stream);
dlgpu_status dlg_opencl_stream_finish(const dlg_driver_stream *stream);
dlgpu_status dlg_opencl_stream_query(const dlg_driver_stream *stream, bool *idle);
dlgpu_status dlg_opencl_stream_wait(const dlg_driver_stream *stream, void *event);
dlgpu_status dlg_opencl_event_record(const dlg_driver_stream *stream, unsigned flags, void **event);
void dlg_opencl_event_close(const dlg_driver_context *context, void *event);
dlgpu_status dlg_opencl_event_finish(const dlg_driver_context *context, void *event);
dlgpu_status dlg_opencl_event_query(const dlg_driver_context *context, void *event, bool *done);
dlgpu_status dlg_opencl_event_elapsed(const dlg_driver_context *context, void *start, void *end,
                                      double *milliseconds);
dlgpu_status dlg_opencl_event_adopt(const dlg_driver_context *context, void *event);

/* program.c */
dlgpu_status dlg_opencl_module_build(const dlg_driver_context *context, const char *text,
                                     const char *options, bool keep_code, dlg_image *image,
                                     void **module);
dlgpu_status dlg_opencl_module_load(const dlg_driver_context *context, const dlg_image *image,
                                    const char *options, void **module);
void dlg_opencl_module_close(const dlg_driver_context *context, void *module);

/* launch.c */
dlgpu_status dlg_opencl_kernel_open(const dlg_driver_context *context, void *module,
                                    const char *entry, size_t arg_count, dlg_driver_kernel *kernel);
void dlg_opencl_kernel_close(dlg_driver_kernel *kernel);
dlgpu_status dlg_opencl_launch(const dlg_driver_stream *stream, const dlg_launch *launch);

#endif
