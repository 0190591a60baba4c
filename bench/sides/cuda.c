/* The CUDA driver, called as plain code calls it. */
#include "sides/side.h"

#include "cuda/types.h"

enum { ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115, CAPTURE_MODE_THREAD_LOCAL = 1 };

static struct {
#define REQUIRED(name, ...)                                            \
  CUresult (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) \
                                  */
#define OPTIONAL REQUIRED
#include "sides/cuda_symbols.h"
#undef REQUIRED
} cu;

static void load(void) {
  if (cu.cuInit) return;
#define REQUIRED(name, ...) find_native(DLGPU_LIB_CUDA, #name, &cu.name);
#include "sides/cuda_symbols.h"
}

static void check(CUresult result) {
  if (result != CUDA_SUCCESS) must(dlgpu_native_check(DLGPU_LIB_CUDA, (int)result));
}

static void open_side(struct side *side, dlgpu_program *program) {
  load();
  side->wants_current = true;
  side->queue = dlgpu_stream_native(side->stream);
  CUfunction function;
  side_enter(side);
  check(cu.cuModuleGetFunction(&function, dlgpu_program_native(program), KERNEL_NAME));
  side_leave(side);
  side->kernel = function;
}

static void close_side(struct side *side) {
  (void)side; /* the function belongs to its module */
}

static void allocate(struct side *side, size_t size, union buffer *out) {
  (void)side;
  check(cu.cuMemAlloc_v2(&out->address, size));
}

static void wait_for(struct side *side) {
  check(cu.cuStreamSynchronize(side->queue));
}

/* cuMemFree waits for the device by itself in practice, but does not promise to. */
static void release(struct side *side, const union buffer *buffer) {
  wait_for(side);
  check(cu.cuMemFree_v2(buffer->address));
}

static void upload(struct side *side, const union buffer *to, const void *from, size_t size) {
  check(cu.cuMemcpyHtoDAsync_v2(to->address, from, size, side->queue));
  wait_for(side);
}

static void download(struct side *side, void *to, const union buffer *from, size_t size) {
  check(cu.cuMemcpyDtoHAsync_v2(to, from->address, size, side->queue));
  wait_for(side);
}

static void launch(struct side *side, struct call *call) {
  void *values[] = {&call->length, &call->step, &call->values.address, &call->scratch.address};
  check(cu.cuLaunchKernel(side->kernel, call->length / BLOCK, 1, 1, BLOCK, 1, 1, 0, side->queue,
                          values, NULL));
}

static void *record(struct side *side, struct call *call, size_t count) {
  check(cu.cuStreamBeginCapture_v2(side->queue, CAPTURE_MODE_THREAD_LOCAL));
  for (size_t i = 0; i < count; i++)
    launch(side, call);
  CUgraph graph;
  CUgraphExec executable;
  check(cu.cuStreamEndCapture(side->queue, &graph));
  check(cu.cuGraphInstantiate_v2(&executable, graph, NULL, NULL, 0));
  check(cu.cuGraphDestroy(graph));
  return executable;
}

static void replay(struct side *side, void *graph) {
  check(cu.cuGraphLaunch(graph, side->queue));
}

static void discard(void *graph) {
  check(cu.cuGraphExecDestroy(graph));
}

const struct api RAW_CUDA = {
    .name = "raw CUDA", REQUIRED_CALLS, .record = record, .replay = replay, .discard = discard};

static void allocate_in_order(struct side *side, size_t size, union buffer *out) {
  check(cu.cuMemAllocAsync(&out->address, size, side->queue));
}

static void release_in_order(struct side *side, const union buffer *buffer) {
  check(cu.cuMemFreeAsync(buffer->address, side->queue));
}

const struct api *raw_cuda_stream_ordered(const dlgpu_device *device) {
  if (device->backend != DLGPU_BACKEND_CUDA) return NULL;
  load();
  if (!cu.cuMemAllocAsync || !cu.cuMemFreeAsync) return NULL;
  int has_pools;
  must(dlgpu_device_attribute(device, ATTRIBUTE_MEMORY_POOLS_SUPPORTED, &has_pools,
                              sizeof has_pools));
  if (!has_pools) return NULL;

  static struct api ordered;
  ordered = RAW_CUDA;
  ordered.name = "cuMemAllocAsync";
  ordered.allocate = allocate_in_order;
  ordered.release = release_in_order;
  return &ordered;
}
