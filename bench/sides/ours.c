/* dlgpu, used as its README shows. */
#include "sides/side.h"

static void open_side(struct side *side, dlgpu_program *program) {
  dlgpu_kernel *kernel;
  must(dlgpu_kernel_create(program, KERNEL_NAME, &kernel));
  side->kernel = kernel;
}

static void close_side(struct side *side) {
  dlgpu_kernel_destroy(side->kernel);
}

static void allocate(struct side *side, size_t size, union buffer *out) {
  must(dlgpu_malloc(side->context, size, &out->mem));
}

static void release(struct side *side, const union buffer *buffer) {
  (void)side;
  must(dlgpu_free(buffer->mem));
}

static void upload(struct side *side, const union buffer *to, const void *from, size_t size) {
  must(dlgpu_memcpy_htod(side->stream, to->mem, from, size));
}

static void download(struct side *side, void *to, const union buffer *from, size_t size) {
  must(dlgpu_memcpy_dtoh(side->stream, to, from->mem, size));
}

static void launch(struct side *side, struct call *call) {
  must(DLGPU_LAUNCH(side->stream, side->kernel, dlgpu_grid(call->length / BLOCK, 1, 1, BLOCK, 1, 1),
                    call->length, call->step, call->values.mem, call->scratch.mem));
}

static void wait_for(struct side *side) {
  must(dlgpu_stream_synchronize(side->stream));
}

static void *record(struct side *side, struct call *call, size_t count) {
  struct side recorder = *side;
  must(dlgpu_graph_begin(side->context, &recorder.stream));
  for (size_t i = 0; i < count; i++)
    launch(&recorder, call);
  dlgpu_graph *graph;
  must(dlgpu_graph_end(recorder.stream, &graph));
  return graph;
}

static void replay(struct side *side, void *graph) {
  must(dlgpu_graph_launch(side->stream, graph));
}

static void discard(void *graph) {
  dlgpu_graph_destroy(graph);
}

const struct api OURS = {
    .name = "dlgpu", REQUIRED_CALLS, .record = record, .replay = replay, .discard = discard};
