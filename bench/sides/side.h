/* A side is one way to reach the device: dlgpu, the raw driver or libgpuarray. A measurement is
 * written once, against this interface, so every side does the same work and pays the same for
 * being measured. */
#ifndef BENCH_SIDE_H
#define BENCH_SIDE_H

#include "harness/check.h"

struct side;

union buffer {
  dlgpu_mem mem;
  unsigned long long address;
  void *handle;
};

/* The four arguments of the one kernel: for each i below `length`, it adds `step` to values[i] and
 * writes to scratch[i]. `length` is a multiple of BLOCK. */
struct call {
  uint32_t length, step;
  union buffer values, scratch;
};

enum { BLOCK = 256 };
#define KERNEL_NAME "advance"

struct api {
  const char *name;
  void (*open)(struct side *side, dlgpu_program *program);
  void (*close)(struct side *side);
  void (*allocate)(struct side *side, size_t size, union buffer *out);
  void (*release)(struct side *side, const union buffer *buffer);
  /* These two return with the copy complete. */
  void (*upload)(struct side *side, const union buffer *to, const void *from, size_t size);
  void (*download)(struct side *side, void *to, const union buffer *from, size_t size);
  void (*launch)(struct side *side, struct call *call);
  void (*wait)(struct side *side);
  /* Graphs of `count` equal launches. NULL where the API has none. */
  void *(*record)(struct side *side, struct call *call, size_t count);
  void (*replay)(struct side *side, void *graph);
  void (*discard)(void *graph);
};

/* Each side's file gives its functions these names, so one that is forgotten does not compile. */
#define REQUIRED_CALLS                                                              \
  .open = open_side, .close = close_side, .allocate = allocate, .release = release, \
  .upload = upload, .download = download, .launch = launch, .wait = wait_for

struct side {
  const struct api *api;
  dlgpu_context *context;
  dlgpu_stream *stream;
  bool wants_current;             /* it runs with the CUDA context current, as raw CUDA must */
  void *queue, *kernel, *awaited; /* the API's own */
};

extern const struct api OURS, RAW_CUDA, RAW_OPENCL, GPUARRAY;

/* RAW_CUDA with cuMemAllocAsync and cuMemFreeAsync, or NULL if the device lacks them. */
const struct api *raw_cuda_stream_ordered(const dlgpu_device *device);

/* The numbers of the device's platform, and of the device within it. */
void raw_opencl_position(const dlgpu_device *device, int *platform, int *index);

/* dlgpu and the raw driver, opened on one program and stream, run the same compiled code on the
 * same native stream. */
struct side side_open(const struct api *api, dlgpu_program *program, dlgpu_stream *stream);
void side_close(struct side *side);

/* Every use of a side, on any thread, stands between these two, and so does its timing. */
void side_enter(const struct side *side);
void side_leave(const struct side *side);

/* Stores a vendor's function, or NULL, in the function pointer at `slot`. */
void find_native(dlgpu_library library, const char *name, void *slot);

struct kernel_text {
  char text[512];
};

/* The kernel in the back end's own language. Each salt gives different code. */
struct kernel_text kernel_source(dlgpu_backend backend, uint32_t salt);

/* Builds that; *seconds, if asked for, is the time of dlgpu_program_build alone. */
dlgpu_program *kernel_build(dlgpu_context *context, uint32_t salt, double *seconds);

/* A new context, with dlgpu and the raw driver on its default stream. */
struct rig {
  dlgpu_context *context;
  dlgpu_program *program;
  struct side ours, raw;
};

struct rig rig_open(const char *selector);
void rig_close(struct rig *rig);

#endif
