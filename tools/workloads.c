#include "workloads.h"

#include "try.h"

#include <stdlib.h>
#include <string.h>

enum {
  GRAPH_LAUNCHES = 100,
  MATH_ROUNDS = 256,
  /* A thread of the math kernel stands for this much of a buffer. */
  MATH_THREAD_BYTES = 64,
  /* Each round, it does a multiply and an add in each lane of two 8-wide vectors. */
  MATH_FLOPS_PER_BYTE = MATH_ROUNDS * 2 * 2 * 8 / MATH_THREAD_BYTES,
};

static const char KERNELS[] =
    "#ifdef cl_khr_fp64\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#endif\n"
    "kernel void touch(global float *out) { out[get_global_id(0)] = 0; }\n"
    "kernel void math(global REAL *out, int rounds, REAL k) {\n"
    "  REAL8 a = (REAL8)(0, 1, 2, 3, 4, 5, 6, 7) + (REAL)get_local_id(0), b = a + (REAL)8;\n"
    "#pragma unroll 8\n"
    "  for (int i = 0; i < rounds; i++) a = a * k + k, b = b * k + k;\n"
    "  a += b;\n"
    "  out[get_global_id(0)] = a.s0 + a.s1 + a.s2 + a.s3 + a.s4 + a.s5 + a.s6 + a.s7;\n"
    "}\n";

static dlgpu_status launch_on(dlgpu_stream *stream, const test_rig *rig) {
  return DLGPU_LAUNCH(stream, rig->touch, dlgpu_grid(1, 1, 1, 1, 1, 1), rig->y.mem);
}

static dlgpu_status launch(const test_rig *rig, size_t bytes) {
  (void)bytes;
  return launch_on(rig->stream, rig);
}

static dlgpu_status launch_and_wait(const test_rig *rig, size_t bytes) {
  TRY(launch(rig, bytes));
  return dlgpu_stream_synchronize(rig->stream);
}

static dlgpu_status replay_graph(const test_rig *rig, size_t bytes) {
  (void)bytes;
  return dlgpu_graph_launch(rig->stream, rig->graph);
}

static dlgpu_status allocate_and_free(const test_rig *rig, size_t bytes) {
  (void)bytes;
  dlgpu_mem block;
  TRY(dlgpu_malloc(rig->context, 1 << 20, &block));
  return dlgpu_free(block);
}

static dlgpu_status upload(const test_rig *rig, size_t bytes) {
  return dlgpu_memcpy_htod(rig->stream, rig->y.mem, rig->ordinary_host, bytes);
}

static dlgpu_status download(const test_rig *rig, size_t bytes) {
  return dlgpu_memcpy_dtoh(rig->stream, rig->ordinary_host, rig->x.mem, bytes);
}

static dlgpu_status upload_pinned(const test_rig *rig, size_t bytes) {
  return dlgpu_memcpy_htod(rig->stream, rig->y.mem, rig->pinned_host, bytes);
}

static dlgpu_status download_pinned(const test_rig *rig, size_t bytes) {
  return dlgpu_memcpy_dtoh(rig->stream, rig->pinned_host, rig->x.mem, bytes);
}

static dlgpu_status copy(const test_rig *rig, size_t bytes) {
  return dlgpu_memcpy_dtod(rig->stream, rig->y.mem, rig->x.mem, bytes);
}

static dlgpu_status axpy(const test_rig *rig, size_t bytes) {
  return dlgpu_array_axpy(rig->stream, bytes / sizeof(float), 2, rig->x, 1, rig->y, 1);
}

static dlgpu_status sum(const test_rig *rig, size_t bytes) {
  double total;
  return dlgpu_array_sum(rig->stream, dlgpu_array_slice(rig->x, 0, bytes / sizeof(float)), &total);
}

static dlgpu_status math(const test_rig *rig, dlgpu_kernel *kernel, size_t bytes) {
  dlgpu_dims dims = dlgpu_exactly(bytes / MATH_THREAD_BYTES, 1, 1);
  return DLGPU_LAUNCH(rig->stream, kernel, dims, rig->y.mem, MATH_ROUNDS, 0.5);
}

static dlgpu_status float_math(const test_rig *rig, size_t bytes) {
  return math(rig, rig->float_math, bytes);
}

static dlgpu_status double_math(const test_rig *rig, size_t bytes) {
  return math(rig, rig->double_math, bytes);
}

const workload WORKLOADS[] = {
    {"launch", "Launch, one of many", "us", launch, .scale = 1e6, .is_latency = true},
    {"launch_and_wait", "Launch and wait", "us", launch_and_wait, .scale = 1e6, .is_latency = true},
    {"graph_launch", "Launch, in a graph of 100", "us", replay_graph, .scale = 1e6 / GRAPH_LAUNCHES,
     .is_latency = true},
    {"malloc_and_free", "Allocate and free 1 MiB", "ns", allocate_and_free, .scale = 1e9,
     .is_latency = true},
    {"upload", "Upload from malloc'd memory", "GB/s", upload, .scale = 1},
    {"download", "Download to malloc'd memory", "GB/s", download, .scale = 1},
    {"upload_pinned", "Upload from pinned memory", "GB/s", upload_pinned, .scale = 1},
    {"download_pinned", "Download to pinned memory", "GB/s", download_pinned, .scale = 1},
    {"device_copy", "Copy on the device", "GB/s", copy, .scale = 2},
    {"axpy", "axpy of floats", "GB/s", axpy, .scale = 3},
    {"sum", "Sum of floats", "GB/s", sum, .scale = 1},
    {"fp32", "Multiply-add, float", "GFLOP/s", float_math, .scale = MATH_FLOPS_PER_BYTE},
    {"fp64", "Multiply-add, double", "GFLOP/s", double_math, .scale = MATH_FLOPS_PER_BYTE,
     .needs_fp64 = true},
};
_Static_assert(sizeof WORKLOADS / sizeof *WORKLOADS == WORKLOAD_COUNT, "count the workloads");

/* Well past a device's caches, where it has the room. */
static size_t buffer_size(const dlgpu_device *device) {
  size_t bytes = (size_t)(device->type == DLGPU_DEVICE_GPU ? 256 : 64) << 20;
  while (bytes > 1 << 20 && (bytes > device->max_allocation || bytes > device->total_memory / 8))
    bytes /= 2;
  return bytes;
}

static dlgpu_status make_kernel(const test_rig *rig, const char *const *options, const char *name,
                                dlgpu_kernel **out) {
  dlgpu_source source = {.name = "bench.cl", .text = KERNELS, .options = options};
  dlgpu_program *program;
  TRY(dlgpu_program_build(rig->context, &source, &program));
  dlgpu_status status = dlgpu_kernel_create(program, name, out);
  dlgpu_program_destroy(program);
  return status;
}

static dlgpu_status make_kernels(test_rig *rig) {
  static const char *const FLOATS[] = {"-DREAL=float", "-DREAL8=float8", NULL};
  static const char *const DOUBLES[] = {"-DREAL=double", "-DREAL8=double8", NULL};
  TRY(make_kernel(rig, FLOATS, "touch", &rig->touch));
  TRY(make_kernel(rig, FLOATS, "math", &rig->float_math));
  if (!dlgpu_context_device(rig->context)->has_fp64) return DLGPU_OK;
  return make_kernel(rig, DOUBLES, "math", &rig->double_math);
}

static dlgpu_status record_graph(test_rig *rig) {
  dlgpu_stream *recorder;
  TRY(dlgpu_graph_begin(rig->context, &recorder));
  for (int i = 0; i < GRAPH_LAUNCHES; i++)
    launch_on(recorder, rig); /* dlgpu_graph_end reports a failure */
  return dlgpu_graph_end(recorder, &rig->graph);
}

dlgpu_status rig_open(dlgpu_context *context, test_rig *rig) {
  size_t bytes = buffer_size(dlgpu_context_device(context));
  *rig = (test_rig){.context = context, .stream = dlgpu_context_stream(context), .bytes = bytes};
  TRY(dlgpu_array_zeros(rig->stream, DLGPU_F32, bytes / sizeof(float), &rig->x));
  TRY(dlgpu_array_zeros(rig->stream, DLGPU_F32, bytes / sizeof(float), &rig->y));
  TRY(dlgpu_malloc_pinned(context, bytes, &rig->pinned, &rig->pinned_host));
  rig->ordinary_host = malloc(bytes);
  if (!rig->ordinary_host) return DLGPU_ERR_OUT_OF_MEMORY;
  /* Not zeros, which could leave the pages unmapped and make reading them look free. */
  memset(rig->ordinary_host, '?', bytes);
  memset(rig->pinned_host, '?', bytes);
  TRY(make_kernels(rig));
  return record_graph(rig);
}

void rig_close(test_rig *rig) {
  dlgpu_graph_destroy(rig->graph);
  dlgpu_kernel_destroy(rig->touch);
  dlgpu_kernel_destroy(rig->float_math);
  dlgpu_kernel_destroy(rig->double_math);
  dlgpu_free(rig->x.mem);
  dlgpu_free(rig->y.mem);
  dlgpu_free(rig->pinned);
  dlgpu_context_destroy(rig->context);
  free(rig->ordinary_host);
}
