/* A graph is a run of commands, recorded once and queued many times in one call. On CUDA it is a
 * native graph; on OpenCL the checked commands are replayed. */
#ifndef DLGPU_GRAPH_H
#define DLGPU_GRAPH_H

#include "launch.h"

typedef struct dlgpu_graph dlgpu_graph;

/* The recorder is a stream that takes launches, fills and asynchronous copies within its context,
 * and runs none. So it takes the array calls that do not wait; any other call on it is
 * DLGPU_ERR_INVALID. Host memory is read and written at each replay. dlgpu_stream_destroy abandons
 * the recording. */
DLGPU_API dlgpu_status dlgpu_graph_begin(dlgpu_context *context, dlgpu_stream **recorder);

/* Consumes the recorder, even when it fails. It fails if a call that would have queued something
 * on it did. The graph keeps its kernels alive, but not its memory. */
DLGPU_API dlgpu_status dlgpu_graph_end(dlgpu_stream *recorder, dlgpu_graph **out);

/* Changes argument `index` of a launch for later replays. `launch` counts the recorded launches
 * from 0, and each dlgpu_array_axpy and dlgpu_gemm is one. It is checked as a launch is, and on
 * failure nothing changes. */
DLGPU_API dlgpu_status dlgpu_graph_set_arg(dlgpu_graph *graph, size_t launch, size_t index,
                                           dlgpu_arg value);

/* Queues the commands on any stream of the context. Fails with DLGPU_ERR_INVALID, having queued
 * none, if memory that they use has been freed. Of host memory, only the context's pinned memory is
 * known. */
DLGPU_API dlgpu_status dlgpu_graph_launch(dlgpu_stream *stream, dlgpu_graph *graph);

/* Replays that are queued still run. */
DLGPU_API void dlgpu_graph_destroy(dlgpu_graph *graph);

#endif
