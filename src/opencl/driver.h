/* What the files of the OpenCL back end share. */
#ifndef DLG_OPENCL_DRIVER_H
#define DLG_OPENCL_DRIVER_H

#include "base/backend.h"
#include "base/error.h"
#include "base/failure.h"
#include "base/list.h"
#include "base/vendor_codes.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef struct dlg_opencl_functions {
#define REQUIRED(name) __typeof__(name) *(name);
#include "opencl/symbols.h"
#undef REQUIRED
  /* Of later versions, and NULL where the loader lacks them. Only addresses.c calls them. */
  void *(CL_API_CALL *clSVMAlloc)(cl_context context, cl_bitfield flags, size_t size,
                                  cl_uint alignment);
  void(CL_API_CALL *clSVMFree)(cl_context context, void *address);
  cl_int(CL_API_CALL *clSetKernelExecInfo)(cl_kernel kernel, cl_uint what, size_t size,
                                           const void *value);
  cl_mem(CL_API_CALL *clCreateBufferWithProperties)(cl_context context, const cl_ulong *properties,
                                                    cl_mem_flags flags, size_t size, void *host,
                                                    cl_int *code);
} dlg_opencl_functions;

/* Complete before any device is seen, and constant from then on. */
extern dlg_opencl_functions dlg_cl;

static inline dlgpu_status dlg_opencl_check(const char *call, cl_int code) {
  return dlg_vendor_check(DLGPU_LIB_OPENCL, call, code);
}

/* Calls a driver function and yields a dlgpu_status. */
#define CL(name, ...) dlg_opencl_check(#name, dlg_cl.name(__VA_ARGS__))
/* The same for a call that waits, where a failure means that queued work has failed. */
#define CL_WAIT(name, ...) dlg_opencl_check_wait(#name, dlg_cl.name(__VA_ARGS__))

/* Fills in the quirks of a device that is otherwise whole, or refuses it. */
dlgpu_status dlg_opencl_find_quirks(dlg_device *device);
/* Appends the environment variables that steer its compiler, as they are now. */
void dlg_opencl_add_variables(const dlg_device *device, dlg_text *out);

typedef struct dlg_opencl_watch dlg_opencl_watch;

typedef struct dlg_opencl_marker {
  cl_event event;
  dlg_opencl_watch *watch; /* of the stream that it was recorded on */
} dlg_opencl_marker;

/* A zeroed one is empty. Its owner releases `places`. */
typedef struct dlg_opencl_markers {
  dlg_opencl_marker *places;
  size_t count, capacity;
} dlg_opencl_markers;

/* Of an event that is not there yet. Fails only for a lack of memory. */
bool dlg_opencl_markers_add(dlg_opencl_markers *all, cl_event event, dlg_opencl_watch *watch);
dlg_opencl_watch *dlg_opencl_markers_find(const dlg_opencl_markers *all, cl_event event);
/* Of an event that is there. */
void dlg_opencl_markers_remove(dlg_opencl_markers *all, cl_event event);

/* What watch.c keeps for a context. */
typedef struct dlg_opencl_watches {
  atomic_bool is_in_use, is_lost;
  atomic_size_t stream_count;
  dlg_mutex lock; /* for the rest, and for each stream's events; taken after a stream's lock */
  dlg_link streams;
  dlg_link gates;             /* those that are not lifted yet, oldest first */
  dlg_link due;               /* streams with work that a finished wait covers, to be settled */
  dlg_opencl_markers markers; /* those among the streams' unsettled commands */
  cl_int failed_with;         /* the state of the first command that failed, or 0 */
  dlg_failure_record record;  /* of the first kernel that did */
} dlg_opencl_watches;

/* And for a stream. */
struct dlg_opencl_watch {
  const dlg_driver_stream *stream;
  dlg_link link, due_link;
  bool keeps_all; /* every command's event, and not only what leads to a kernel's failure */

  /* A ring. Of the commands `added`, the first `settled` are gone from it. */
  struct dlg_opencl_command *commands;
  size_t capacity;
  atomic_uint_least64_t added;
  uint64_t settled;

  _Atomic(cl_mem) record;                     /* made for the first kernel that can fail */
  atomic_uint_least64_t risks, risks_fetched; /* launches of such kernels */
  uint32_t *claim; /* where the record's first word is fetched to: one of the next two */
  uint32_t own_claim;
  dlg_buffer pinned;
};

/* A dlg_driver_context's state. */
typedef struct dlg_opencl_context {
  cl_command_queue service;           /* for mapping, which belongs to no user's stream */
  atomic_uint_least64_t buffers_gone; /* while this stands still, no cl_mem value is reused */
  dlg_opencl_watches watches;
  bool
      shares_virtual_memory; /* or else its addresses, if any, are cl_ext_buffer_device_address's */
  atomic_size_t stack_bytes; /* of the driver's threads; 0 until it matters */
  dlg_mutex lock;            /* for the rest */
  dlg_link takers_of_handles;        /* the modules that dlg_opencl_takes_handles is true of */
  cl_sampler samplers[DLG_SAMPLERS]; /* by their flags, once they are needed */
} dlg_opencl_context;

/* A dlg_driver_stream's state. OpenCL cannot be asked whether a queue is idle, so we count. */
typedef struct dlg_opencl_stream {
  cl_mem scratch; /* what its timed events fill */
  atomic_uint_least64_t queued, finished;
  dlg_mutex lock;  /* for the next three */
  cl_event marker; /* the latest event, which follows what was queued at the count `marked` */
  uint64_t marked, marked_end; /* the second is for dlg_opencl_watch_end */
  dlg_opencl_watch watch;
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
/* Yields DLGPU_ERR_DEVICE_LOST. */
dlgpu_status dlg_opencl_work_failed(const char *call, cl_int code);
cl_int dlg_opencl_finish(const dlg_driver_context *context, cl_command_queue queue);
/* For when nobody can be told how the wait went. */
void dlg_opencl_finish_anyhow(const dlg_driver_stream *stream);
dlgpu_status dlg_opencl_create_buffer(const dlg_driver_context *context, cl_mem_flags flags,
                                      size_t size, void *host, cl_mem *out);
/* For one that may have been a kernel's argument. */
void dlg_opencl_release_buffer(const dlg_driver_context *context, cl_mem mem);
/* In addresses.c. The first fills in the handle and the address, or yields no handle if the device
 * cannot give such a buffer one. The second comes after the handle has been released. */
dlgpu_status dlg_opencl_create_with_address(const dlg_driver_context *context, dlg_buffer *buffer);
void dlg_opencl_release_address(const dlg_driver_context *context, uint64_t address);
/* Tells the driver that the kernel may use all of the context's reach. */
dlgpu_status dlg_opencl_tell_reach(const dlg_driver_context *context, cl_kernel kernel);
dlgpu_status dlg_opencl_list_devices(dlg_discovery *found, cl_platform_id platform);
/* Builds, and appends the compiler's log to `log`. */
dlgpu_status dlg_opencl_compile(const dlg_driver_context *context, const char *text,
                                const char *options, dlg_text *log, cl_program *out);
/* Builds a program again with `macros` ahead of it. Success replaces *program, which may be NULL.
 */
dlgpu_status dlg_opencl_rebuild(const dlg_driver_context *context, const char *macros,
                                const char *text, const char *options, cl_program *program);
/* In lanes.c. It may rebuild the program. */
dlgpu_status dlg_opencl_keep_arrays_from_lanes(const dlg_driver_context *context, const char *text,
                                               const char *options, const dlg_compiled *compiled,
                                               cl_program *program);
/* In zeros.c. Replaces the code, which is the driver's binary, unless it has no real arithmetic. */
dlgpu_status dlg_opencl_hide_zeros(const dlg_device *device, dlg_compiled *compiled);
/* Fills in the signatures. Types with names of their own take a second build of `text`. */
dlgpu_status dlg_opencl_read_signatures(const dlg_driver_context *context, cl_program program,
                                        const char *text, const char *options,
                                        dlg_compiled *compiled);

/* Whether an argument of the module's kernels may be a sampler or an image. */
bool dlg_opencl_takes_handles(const dlg_driver_context *context, cl_program program);
dlgpu_status dlg_opencl_note_handles(const dlg_driver_context *context, cl_program program,
                                     const dlg_compiled *compiled);
void dlg_opencl_forget_handles(const dlg_driver_context *context, cl_program program);

/* `entry` is as a signature has it, whatever the driver knows the kernel by. */
dlgpu_status dlg_opencl_create_kernel(const dlg_device *device, cl_program program,
                                      const char *entry, cl_kernel *out);
/* NULL if memory ran out. */
const char *dlg_opencl_with_short_names(const dlg_device *device, const char *text,
                                        dlg_arena *arena);
/* Gives the signatures the names that the kernels have in `text`. */
dlgpu_status dlg_opencl_restore_names(const char *text, dlg_compiled *compiled);
/* Builds again if macros have put together a kernel's name that is too long. */
dlgpu_status dlg_opencl_shorten_pasted_names(const dlg_driver_context *context, const char *text,
                                             const char *options, dlg_compiled *compiled,
                                             cl_program *program);
dlgpu_status dlg_opencl_read_limits(const dlg_driver_context *context, dlg_driver_kernel *kernel);

/* Builds, and fills in the log and the signatures. These two may leave a program although they
 * fail. */
dlgpu_status dlg_opencl_build(const dlg_driver_context *context, const char *text,
                              const char *options, dlg_compiled *compiled, cl_program *program);
/* The same after a preface that mends the driver, with which `text` then starts. */
dlgpu_status dlg_opencl_build_mended(const dlg_driver_context *context, const char **text,
                                     const char *options, dlg_compiled *compiled,
                                     cl_program *program);
/* `text`, or a copy in which no file's name has a quote that would mislead the driver; or NULL. */
const char *dlg_opencl_hide_quotes(const dlg_device *device, const char *text, dlg_arena *arena);
/* Appends what the driver says of such a text, with the quotes back in place. */
void dlg_opencl_add_log(const dlg_device *device, const char *text, dlg_text *log);
/* Copies a log about `text`. Where a driver has ignored #line, the user's file and line go in. */
void dlg_opencl_name_places(dlg_text *out, const char *log, const char *text);

/* `text`, or a copy in which the assembly that the device cannot run fails the build; or NULL. */
const char *dlg_opencl_without_assembly(const dlg_device *device, const char *text,
                                        dlg_arena *arena);
/* Yields the status of that build, and explains such a failure. */
dlgpu_status dlg_opencl_blame_assembly(const dlg_device *device, const char *log,
                                       dlgpu_status status);

/* For a driver that links kernels into libraries. */
dlgpu_status dlg_opencl_check_linker(const dlg_device *device);
bool dlg_opencl_is_kernel_file(const char *path);
void dlg_opencl_mend_for_load(const dlg_device *device, const dlg_compiled *compiled);
/* `started` is in seconds since 1970. Whether the build may have used a damaged file. */
bool dlg_opencl_mend_after_build(const dlg_device *device, int64_t started);

/* Keeps apart the launches that a driver cannot run at once. NULL if it has no such trouble. */
typedef struct dlg_opencl_turn dlg_opencl_turn;
dlg_opencl_turn *dlg_opencl_turn_of(const dlg_device *device, const char *entry);
/* Takes the turn's lock. Returns the event that the launch must follow, or NULL. */
cl_event dlg_opencl_turn_begin(dlg_opencl_turn *turn, const dlg_driver_context *context);
/* The launch's event is NULL if it was not queued. Such a driver's launches all have one. */
void dlg_opencl_turn_end(dlg_opencl_turn *turn, const dlg_driver_context *context, cl_event launch);
void dlg_opencl_turns_forget(const dlg_driver_context *context);

/* Finds the failures that the driver's waits would not tell of. */
void dlg_opencl_watches_init(dlg_opencl_watches *all);
void dlg_opencl_watches_release(dlg_opencl_watches *all);
dlgpu_status dlg_opencl_watch_open(const dlg_driver_stream *stream);
void dlg_opencl_watch_close(const dlg_driver_stream *stream);
/* The last argument of a call that queues a command: `made`, which holds NULL, or else NULL. */
static inline cl_event *dlg_opencl_watch_slot(const dlg_driver_stream *stream, cl_event *made) {
  return ((const dlg_opencl_stream *)stream->state)->watch.keeps_all ? made : NULL;
}
/* Consumes what that call left in `made`, and yields its status. */
dlgpu_status dlg_opencl_watch_command(const dlg_driver_stream *stream, dlgpu_status status,
                                      cl_event *made);
/* The last argument of a kernel that can fail. Its launch is then counted in `risks`. */
dlgpu_status dlg_opencl_watch_record(const dlg_driver_stream *stream, cl_mem *record);
/* Comes before a wait or a marker, with no lock held. That will cover the commands up to `end`. */
dlgpu_status dlg_opencl_watch_begin(const dlg_driver_stream *stream, uint64_t *end);
/* Comes before that marker is handed out as an event. */
dlgpu_status dlg_opencl_watch_mark(const dlg_driver_stream *stream, cl_event marker, uint64_t end);
/* Queues a wait for the event. A wait for this stream then hears of the failures before that. */
dlgpu_status dlg_opencl_watch_follow(const dlg_driver_stream *stream, cl_event leader);
/* One of these comes after the wait, and yields its true outcome. */
dlgpu_status dlg_opencl_watch_end(const dlg_driver_stream *stream, uint64_t end,
                                  dlgpu_status waited);
dlgpu_status dlg_opencl_watch_event_end(const dlg_driver_context *context, cl_event event,
                                        dlgpu_status waited);

/* Under the watches' lock, on a lost device: no work is to wait for a function of the host. */
void dlg_opencl_lift_all_gates(dlg_opencl_watches *all);

/* The slots of dlg_backend. */

/* gates.c */
dlgpu_status dlg_opencl_gate_open(const dlg_driver_context *context, void **event);
void dlg_opencl_gate_lift(const dlg_driver_context *context, void *event);

/* loader.c */
dlgpu_status dlg_opencl_discover(dlg_discovery *found);

/* device.c */
dlgpu_status dlg_opencl_device_attribute(const dlg_device *device, int attribute, void *value,
                                         size_t size);
dlgpu_status dlg_opencl_identify(void **context, void **device);
dlgpu_status dlg_opencl_context_open(dlg_driver_context *context);
void dlg_opencl_context_close(dlg_driver_context *context);

/* addresses.c */
dlgpu_status dlg_opencl_offer_addresses(const dlg_driver_context *context);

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
extern const dlg_compiler dlg_opencl_compiler;
dlgpu_status dlg_opencl_module_load(const dlg_driver_context *context, const dlg_compiled *compiled,
                                    const char *options, void **module);
void dlg_opencl_module_close(const dlg_driver_context *context, void *module);

/* launch.c */
dlgpu_status dlg_opencl_kernel_open(const dlg_driver_context *context, void *module,
                                    const char *entry, size_t arg_count, dlg_driver_kernel *kernel);
void dlg_opencl_kernel_close(dlg_driver_kernel *kernel);
dlgpu_status dlg_opencl_launch(const dlg_driver_stream *stream, const dlg_launch *launch);

/* For a call that may need memory. */
dlgpu_status dlg_opencl_check_memory(const dlg_driver_context *context, const char *call,
                                     cl_int code);

/* Queues a command under the stream's watch. `stream` and an empty event, `made`, are in scope. */
#define QUEUE(checker, name, ...)                                                      \
  dlg_opencl_watch_command(stream,                                                     \
                           checker(stream->context, #name,                             \
                                   dlg_cl.name(stream->handle, __VA_ARGS__, 0, NULL,   \
                                               dlg_opencl_watch_slot(stream, &made))), \
                           &made)

/* image.c */
dlgpu_status dlg_opencl_image_open(const dlg_driver_context *context, dlg_image *image);
void dlg_opencl_image_close(const dlg_driver_context *context, const dlg_image *image);
dlgpu_status dlg_opencl_image_copy(const dlg_driver_stream *stream, const dlg_image_copy *copy);
/* Around the launch of a kernel that follows addresses: copies the texels of its images that keep
 * them in a buffer to the driver's images, or back. */
dlgpu_status dlg_opencl_pass_texels(const dlg_driver_stream *stream, const dlg_launch *launch,
                                    bool is_to_images);
dlgpu_status dlg_opencl_sampler(const dlg_driver_context *context, unsigned flags,
                                uint64_t *handle);
void dlg_opencl_release_samplers(const dlg_opencl_context *state);

#endif
