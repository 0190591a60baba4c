/* The pieces of work that `dlgpu bench` times. */
#ifndef WORKLOADS_H
#define WORKLOADS_H

#include <dlgpu.h>

/* What the workloads run on. Every buffer has `bytes` bytes. */
typedef struct {
  dlgpu_context *context;
  dlgpu_stream *stream;
  size_t bytes;
  dlgpu_array x, y;
  dlgpu_mem pinned;
  void *pinned_host, *ordinary_host;
  dlgpu_kernel *touch, *float_math, *double_math;
  dlgpu_graph *graph;
} test_rig;

typedef struct {
  const char *key, *label, *unit;
  /* Queues one step over the first `bytes` of the buffers, which a latency's step ignores. */
  dlgpu_status (*step)(const test_rig *rig, size_t bytes);
  /* A latency is `scale` times the seconds of a step. Any other figure is a rate: `scale` times the
   * billions of `bytes` in a second. */
  double scale;
  bool is_latency, needs_fp64;
} workload;

enum { WORKLOAD_COUNT = 13 };
extern const workload WORKLOADS[];

/* The rig takes over the context, and must be closed even if opening it fails. */
dlgpu_status rig_open(dlgpu_context *context, test_rig *rig);
void rig_close(test_rig *rig);

#endif
