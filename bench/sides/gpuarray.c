/* libgpuarray 0.7, a peer that also runs on both back ends. It is opened at run time and declared
 * here, so that building needs none of it. It brings its own context, stream and compiler. */
#include "sides/side.h"

#include <dlfcn.h>
#include <string.h>

enum { TYPE_BUFFER = -1, TYPE_UINT = 6 };

/* clang-format off */
#define FUNCTIONS(X)                                                                              \
  X(int, gpucontext_props_new, void **properties)                                                 \
  X(int, gpucontext_props_cuda_dev, void *properties, int device)                                 \
  X(int, gpucontext_props_opencl_dev, void *properties, int platform, int device)                 \
  X(int, gpucontext_props_set_single_stream, void *properties)                                    \
  X(int, gpucontext_init, void **context, const char *backend, void *properties)                  \
  X(void, gpucontext_deref, void *context)                                                        \
  X(const char *, gpucontext_error, void *context, int error)                                     \
  X(void *, gpudata_alloc, void *context, size_t size, void *data, int flags, int *error)         \
  X(void, gpudata_release, void *data)                                                            \
  X(int, gpudata_write, void *to, size_t offset, const void *from, size_t size)                   \
  X(int, gpudata_read, void *to, void *from, size_t offset, size_t size)                          \
  X(int, gpudata_sync, void *data)                                                                \
  X(void *, gpukernel_init, void *context, unsigned count, const char **texts,                    \
    const size_t *lengths, const char *name, unsigned arguments, const int *types, int flags,     \
    int *error, char **log)                                                                       \
  X(void, gpukernel_release, void *kernel)                                                        \
  X(int, gpukernel_call, void *kernel, unsigned rank, const size_t *grid, const size_t *block,    \
    size_t shared, void **arguments)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DECLARE(type, name, ...) type (*name)(__VA_ARGS__);
static struct { FUNCTIONS(DECLARE) } ga;

static void find(void *library, const char *name, void *slot) {
  void *function = dlsym(library, name);
  if (!function) fail("libgpuarray has no %s", name);
  memcpy(slot, &function, sizeof function);
}

static void load(void) {
  void *library = dlopen("libgpuarray.so.3", RTLD_NOW | RTLD_LOCAL);
  if (!library) fail("%s", dlerror());
#define FIND(type, name, ...) find(library, #name, &ga.name);
  FUNCTIONS(FIND)
}

static void check(const struct side *side, int error) {
  if (error) fail("libgpuarray: %s", ga.gpucontext_error(side->queue, error));
}

static void open_context(struct side *side, const dlgpu_device *device) {
  bool is_cuda = device->backend == DLGPU_BACKEND_CUDA;
  void *properties;
  check(side, ga.gpucontext_props_new(&properties));
  if (is_cuda) {
    check(side, ga.gpucontext_props_cuda_dev(properties, device->ordinal));
  } else {
    int platform, index;
    raw_opencl_position(device, &platform, &index);
    check(side, ga.gpucontext_props_opencl_dev(properties, platform, index));
  }
  /* Its fastest mode: no events between commands. */
  check(side, ga.gpucontext_props_set_single_stream(properties));
  check(side, ga.gpucontext_init(&side->queue, is_cuda ? "cuda" : "opencl", properties));
}

static void open_side(struct side *side, dlgpu_program *program) {
  static const int TYPES[] = {TYPE_UINT, TYPE_UINT, TYPE_BUFFER, TYPE_BUFFER};
  (void)program;
  const dlgpu_device *device = dlgpu_context_device(side->context);
  load();
  open_context(side, device);
  struct kernel_text source = kernel_source(device->backend, 0);
  int error = 0;
  side->kernel = ga.gpukernel_init(side->queue, 1, (const char *[]){source.text}, NULL, KERNEL_NAME,
                                   COUNT(TYPES), TYPES, 0, &error, NULL);
  check(side, error);
}

static void close_side(struct side *side) {
  ga.gpukernel_release(side->kernel);
  ga.gpucontext_deref(side->queue);
}

static void allocate(struct side *side, size_t size, union buffer *out) {
  int error = 0;
  out->handle = ga.gpudata_alloc(side->queue, size, NULL, 0, &error);
  check(side, error);
}

static void release(struct side *side, const union buffer *buffer) {
  if (side->awaited == buffer->handle) side->awaited = NULL;
  ga.gpudata_release(buffer->handle);
}

static void upload(struct side *side, const union buffer *to, const void *from, size_t size) {
  check(side, ga.gpudata_write(to->handle, 0, from, size));
  check(side, ga.gpudata_sync(to->handle));
}

static void download(struct side *side, void *to, const union buffer *from, size_t size) {
  check(side, ga.gpudata_read(to, from->handle, 0, size));
  check(side, ga.gpudata_sync(from->handle));
}

static void launch(struct side *side, struct call *call) {
  size_t grid = call->length / BLOCK, block = BLOCK;
  void *arguments[] = {&call->length, &call->step, call->values.handle, call->scratch.handle};
  check(side, ga.gpukernel_call(side->kernel, 1, &grid, &block, 0, arguments));
  side->awaited = call->values.handle;
}

/* It waits for buffers, not for streams. */
static void wait_for(struct side *side) {
  if (side->awaited) check(side, ga.gpudata_sync(side->awaited));
}

const struct api GPUARRAY = {.name = "libgpuarray", REQUIRED_CALLS};
