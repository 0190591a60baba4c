/* The contract between the core and a back end.
 *
 * The core checks and decides; a back end executes. So a back end may assume that handles are alive
 * and of one context, that ranges are in bounds and not empty, and that launches fit the limits it
 * reported. It is called from any thread, leaves that thread as it found it, and notes a cause for
 * each failure. */
#ifndef DLG_BACKEND_H
#define DLG_BACKEND_H

#include "base/compiler.h"
#include "base/image.h"
#include "base/list.h"
#include "base/os.h"
#include "base/quirks.h"

#include <dlgpu.h>

typedef struct dlg_backend dlg_backend;

typedef struct dlg_device {
  dlgpu_device info; /* first, so that the public pointer is this one */
  const dlg_backend *backend;
  void *handle;
  dlg_quirks quirks;
  const dlg_compiler *compiler;   /* used only if `info` says that it has one */
  const char *no_compiler_reason; /* NULL if its driver simply has none */
  const char *const *macros;      /* what that compiler predefines, or NULL; ends in NULL */
  const char *release;            /* all else that tells that compiler from another */
  const char *variables; /* the environment variables that steered it when it started, or NULL */
} dlg_device;

/* What starting a back end found. It lasts as long as the process. */
typedef struct dlg_discovery {
  dlg_arena arena;
  dlgpu_backend_info info;
  void *library;
  dlg_device *devices;
  size_t device_count;
  int native_error; /* the code behind the reason, or 0 */
} dlg_discovery;

/* The addresses of all the buffers that a kernel may reach through a stored pointer. They stand
 * still while one that `follows_addresses` is launched, and then there is at least one. */
typedef struct dlg_reach {
  void **addresses;
  size_t count;
  uint64_t version; /* grows with every change */
  dlg_link images;  /* those whose texels are among the buffers */
} dlg_reach;

/* The core owns these three; a back end fills in `handle` and may keep its own `state`. One that
 * has `is_foreign` set comes with its handle, and closing it leaves that to its owner. */
typedef struct dlg_driver_context {
  const dlg_device *device;
  void *handle, *state;
  bool is_foreign;
  dlg_reach reach; /* only for a back end with `offer_addresses` */
} dlg_driver_context;

typedef struct dlg_driver_stream {
  const dlg_driver_context *context;
  void *handle, *state;
  bool is_foreign;
} dlg_driver_stream;

typedef struct dlg_driver_kernel {
  void *handle, *state;
  atomic_bool is_exposed; /* the user has the handle, and may change its arguments */
  /* Set before it is opened: after a launch's arguments it takes a buffer of the back end's, which
   * holds a dlg_failure_record. */
  bool can_fail;
  bool follows_addresses; /* it may use any memory of the context's `reach` */
  bool is_one_item;       /* it is a signature's `loops_entry` */
  size_t max_block_threads, best_block_threads, shared_bytes, private_bytes, registers;
} dlg_driver_kernel;

typedef enum dlg_buffer_kind {
  DLG_BUFFER_DEVICE,
  DLG_BUFFER_PINNED,
  DLG_BUFFER_MANAGED,
  DLG_BUFFER_FOREIGN,
  DLG_BUFFER_IMAGE, /* only the core opens these two */
  DLG_BUFFER_TEXTURE
} dlg_buffer_kind;

enum { DLG_SAMPLERS = 2 * DLGPU_SAMPLE_LINEAR }; /* all flags are below this */

typedef struct dlg_buffer {
  dlg_buffer_kind kind;
  size_t size;
  uint64_t handle;
  void *host; /* pinned and managed memory only */
  struct dlg_image *image;
  bool is_mapped_host; /* the back end's own note of how it allocated */
  /* For a back end with `offer_addresses`. Managed memory may be left without one. */
  bool wants_address;
  uint64_t address;
  size_t place_in_reach; /* the core's: counted from 1, or 0 */
} dlg_buffer;

/* The core describes it, and a back end fills in the view's handles and may keep its `state`. */
typedef struct dlg_image {
  dlg_image_view view;
  dlgpu_image_shape shape;
  unsigned rank;
  void *state;
  /* Where memory has addresses on request, a texture must find the texels at one. Then they lie in
   * this buffer, with no gap, and the driver's own image is only for its kernels, or missing. */
  dlg_buffer texels;
  dlg_link in_reach;
} dlg_image;

typedef struct dlg_texture {
  dlg_texture_view view;  /* its `texels` are 0 for an image that is the hardware's */
  const dlg_image *image; /* or NULL, for memory */
  unsigned rank;
  bool is_surface;
  uint64_t handle;
} dlg_texture;

/* Host memory if `host` is set, else a place in a buffer. */
typedef struct dlg_place {
  void *host;
  uint64_t buffer;
  size_t offset, pitch;
} dlg_place;

typedef struct dlg_copy {
  dlg_place to, from; /* at most one is on the host, and they do not overlap */
  size_t width, rows;
} dlg_copy;

typedef struct dlg_image_copy {
  const dlg_image *image;
  dlgpu_region region;
  dlg_place other; /* its pitch is the bytes of one of the region's rows */
  bool is_to_image;
} dlg_image_copy;

static inline size_t dlg_image_copy_bytes(const dlg_image_copy *copy) {
  const size_t *size = copy->region.size;
  return size[0] * size[1] * size[2] * dlg_texel_bytes(&copy->image->view);
}

typedef struct dlg_fill {
  dlg_place to;
  size_t size, pattern_size; /* the pattern's size divides the offset and the size */
  unsigned char pattern[16];
} dlg_fill;

typedef struct dlg_launch {
  dlg_driver_kernel *kernel;
  uint32_t rank;
  size_t groups[3], block[3], offset[3], shared_bytes;
  size_t count;
  void **values; /* NULL stands for __local memory */
  size_t *sizes;
} dlg_launch;

typedef struct dlg_command {
  enum { DLG_COPY, DLG_IMAGE_COPY, DLG_FILL, DLG_LAUNCH } kind;
  union {
    dlg_copy copy;
    dlg_image_copy image_copy;
    dlg_fill fill;
    dlg_launch launch;
  };
} dlg_command;

enum { DLG_EVENT_TIMED = 1, DLG_EVENT_SLEEPS = 2 /* waiting for it must not spin */ };

struct dlg_backend {
  dlgpu_language language; /* that its compilers take */
  bool has_only_gpus;
  bool is_own_driver;         /* its handles mean nothing to a user, and there are none to wrap */
  bool has_addresses;         /* a buffer's handle is an address, to which offsets can be added */
  bool events_cross_contexts; /* a stream can wait for an event of another context */
  size_t widest_fill;         /* the longest pattern that `fill` takes; at least 4 */

  /* Called once, under a lock. If it finds no device it fails, and the cause is the reason. */
  dlgpu_status (*discover)(dlg_discovery *found);
  /* These two are NULL if it is its own driver. */
  dlgpu_status (*device_attribute)(const dlg_device *device, int attribute, void *value,
                                   size_t size);
  /* Completes what a user gave to dlgpu_context_wrap. */
  dlgpu_status (*identify)(void **context, void **device);

  dlgpu_status (*context_open)(dlg_driver_context *context);
  void (*context_close)(dlg_driver_context *context);
  /* Optional, all or none: for a driver that has a current context. */
  dlgpu_status (*context_push)(const dlg_driver_context *context);
  void (*context_pop)(void);
  dlgpu_status (*context_current)(void **handle);
  /* Optional: replaces the cause of a DLGPU_ERR_DEVICE_LOST, if a kernel has said more. */
  void (*explain_loss)(const dlg_driver_context *context);
  /* Both optional. The first ends threads of its own, which start again when they are needed. */
  void (*end_threads)(void);
  dlgpu_status (*profile)(const dlg_driver_context *context, bool on);

  /* Only for a back end without `has_addresses`. After a success, buffers may want one. */
  dlgpu_status (*offer_addresses)(const dlg_driver_context *context);
  /* The buffer comes with its kind and size, and a foreign one with its handle. */
  dlgpu_status (*buffer_open)(const dlg_driver_context *context, dlg_buffer *buffer);
  /* No queued work uses it. */
  void (*buffer_close)(const dlg_driver_context *context, const dlg_buffer *buffer);
  /* Optional: queues handing managed memory, which starts with the host, to the device or back. */
  dlgpu_status (*buffer_hand_over)(const dlg_driver_stream *stream, const dlg_buffer *buffer,
                                   bool to_host);
  /* Both optional. */
  dlgpu_status (*memory_available)(const dlg_driver_context *context, uint64_t *bytes);
  bool (*is_pinned)(const dlg_driver_context *context, const void *host);

  dlgpu_status (*image_open)(const dlg_driver_context *context, dlg_image *image);
  /* No queued work uses it. */
  void (*image_close)(const dlg_driver_context *context, const dlg_image *image);
  /* Optional, both or none; without them a texture is its view, in device memory. */
  dlgpu_status (*texture_open)(const dlg_driver_context *context, dlg_texture *texture);
  void (*texture_close)(const dlg_driver_context *context, const dlg_texture *texture);
  /* For a driver that takes OpenCL C. It lasts as long as the context. */
  dlgpu_status (*sampler)(const dlg_driver_context *context, unsigned flags, uint64_t *handle);

  /* With `wait`, the copy and all before it are complete on return. */
  dlgpu_status (*copy)(const dlg_driver_stream *stream, const dlg_copy *copy, bool wait);
  dlgpu_status (*image_copy)(const dlg_driver_stream *stream, const dlg_image_copy *copy);
  dlgpu_status (*fill)(const dlg_driver_stream *stream, const dlg_fill *fill);
  dlgpu_status (*launch)(const dlg_driver_stream *stream, const dlg_launch *launch);

  dlgpu_status (*stream_open)(dlg_driver_stream *stream, bool high_priority);
  void (*stream_close)(dlg_driver_stream *stream);
  dlgpu_status (*stream_finish)(const dlg_driver_stream *stream);
  dlgpu_status (*stream_query)(const dlg_driver_stream *stream, bool *idle);
  dlgpu_status (*stream_wait)(const dlg_driver_stream *stream, void *event);

  /* For dlgpu_stream_call, a back end has either the first, whose driver calls `run` itself, or the
   * other two. A gate is an event that is done once it is lifted, which happens exactly once. */
  dlgpu_status (*stream_call)(const dlg_driver_stream *stream, dlgpu_callback run, void *user);
  dlgpu_status (*gate_open)(const dlg_driver_context *context, void **event);
  void (*gate_lift)(const dlg_driver_context *context, void *event);

  /* The work before the event is sent to the device, so that waiting for it ends. */
  dlgpu_status (*event_record)(const dlg_driver_stream *stream, unsigned flags, void **event);
  void (*event_close)(const dlg_driver_context *context, void *event);
  dlgpu_status (*event_finish)(const dlg_driver_context *context, void *event);
  dlgpu_status (*event_query)(const dlg_driver_context *context, void *event, bool *done);
  /* Both are done. */
  dlgpu_status (*event_elapsed)(const dlg_driver_context *context, void *start, void *end,
                                double *milliseconds);
  /* Optional: checks a foreign event and makes sure that its work has been sent. */
  dlgpu_status (*event_adopt)(const dlg_driver_context *context, void *event);

  /* The code is whole, as far as the core can tell. The options are the job's `option_line`, or "".
   */
  dlgpu_status (*module_load)(const dlg_driver_context *context, const dlg_compiled *compiled,
                              const char *options, void **module);
  /* Optional: a module of code that is part of the program. */
  dlgpu_status (*module_adopt)(const dlgpu_host_code *code, void **module);
  /* No queued work uses it, and its kernels are closed. */
  void (*module_close)(const dlg_driver_context *context, void *module);
  /* Optional. */
  dlgpu_status (*module_global)(const dlg_driver_context *context, void *module, const char *symbol,
                                dlg_buffer *out);

  /* Launches will have `arg_count` arguments. */
  dlgpu_status (*kernel_open)(const dlg_driver_context *context, void *module, const char *entry,
                              size_t arg_count, dlg_driver_kernel *kernel);
  /* Optional. */
  void (*kernel_close)(dlg_driver_kernel *kernel);
  /* For foreign binaries: a parameter's size, 0 past the last. DLGPU_ERR_UNSUPPORTED if the driver
   * cannot tell. */
  dlgpu_status (*kernel_param_size)(const dlg_driver_context *context,
                                    const dlg_driver_kernel *kernel, size_t index, size_t *size);

  /* Optional, all or none; without them the core replays the commands. The core makes one call at
   * a time on a graph. `graph_update` puts a new launch in the place of command `index`. */
  dlgpu_status (*graph_open)(const dlg_driver_context *context, const dlg_command *commands,
                             size_t count, void **graph);
  void (*graph_close)(const dlg_driver_context *context, void *graph);
  dlgpu_status (*graph_update)(const dlg_driver_context *context, void *graph, size_t index,
                               const dlg_launch *launch);
  dlgpu_status (*graph_launch)(const dlg_driver_stream *stream, void *graph);
};

/* A back end's handle, as a user may have it. */
static inline void *dlg_native(const dlg_backend *backend, void *handle) {
  return backend->is_own_driver ? NULL : handle;
}

dlgpu_status dlg_require_driver(const dlg_backend *backend);

/* Queues the copy for an image whose texels lie in that buffer with no gap, row by row. */
dlgpu_status dlg_copy_texels(const dlg_driver_stream *stream, const dlg_image_copy *copy,
                             uint64_t buffer);

/* Identities, written the same way by every back end so that one card is recognised in both. */
char *dlg_format_uuid(dlg_arena *arena, const unsigned char bytes[16]);
char *dlg_format_pci_address(dlg_arena *arena, unsigned domain, unsigned bus, unsigned device);

#endif
