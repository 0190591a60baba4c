/* Graphs, which are made by capture. All streams of a capture share one recorder: the order of the
 * calls is one that their events allow. */
#include "runtime.h"

#include <stdatomic.h>

struct dlgcc_capture {
  uint64_t number;
  dlgpu_stream *recorder;
  cudaStream_t origin, streams;
  bool is_spoilt;
  dlgcc_capture *next;
};

/* It never changes, so a graph and all that are instantiated from it are one. */
struct CUgraph_st {
  atomic_int holds;
  dlgpu_graph *graph;
};

static dlgcc_capture *captures;

/* ---- Capturing ---- */

dlgpu_stream *dlgcc_recorder_of(const dlgcc_capture *capture) {
  return capture->recorder;
}

uint64_t dlgcc_number_of(const dlgcc_capture *capture) {
  return capture->number;
}

cudaError_t dlgcc_join_capture(cudaStream_t stream, uint64_t number) {
  dlgcc_capture *capture = captures;
  while (capture && capture->number != number)
    capture = capture->next;
  if (!capture) return dlgcc_fail(cudaErrorCapturedEvent);
  if (stream->capture == capture) return cudaSuccess;
  if (stream->capture) return dlgcc_fail(cudaErrorStreamCaptureMerge);
  if (stream == &stream->device->legacy) return dlgcc_fail(cudaErrorStreamCaptureUnsupported);
  stream->capture = capture;
  stream->next_captured = capture->streams;
  capture->streams = stream;
  return cudaSuccess;
}

cudaError_t dlgcc_forbid_capture(cudaStream_t stream) {
  dlgcc_lock();
  bool is_captured = stream->capture;
  if (is_captured) stream->capture->is_spoilt = true;
  dlgcc_unlock();
  return is_captured ? dlgcc_fail(cudaErrorStreamCaptureUnsupported) : cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  static uint64_t count;
  dlgpu_stream *recorder;
  TRY(dlgcc_require(mode <= cudaStreamCaptureModeRelaxed));
  if (stream == cudaStreamPerThread) return dlgcc_refuse("capturing cudaStreamPerThread");
  TRY(dlgcc_stream_of(stream, &stream));
  if (stream == &stream->device->legacy) return dlgcc_fail(cudaErrorStreamCaptureUnsupported);
  if (stream->capture) return dlgcc_fail(cudaErrorIllegalState);
  TRY(dlgcc_check(dlgpu_graph_begin(stream->device->context, &recorder)));
  dlgcc_capture *made = dlgcc_new(sizeof *made);
  dlgcc_lock();
  *made =
      (dlgcc_capture){.number = ++count, .recorder = recorder, .origin = stream, .next = captures};
  captures = made;
  cudaError_t error = dlgcc_join_capture(stream, made->number);
  dlgcc_unlock();
  return error;
}

static dlgcc_capture close_capture(dlgcc_capture *capture) {
  dlgcc_lock();
  dlgcc_capture closed = *capture, **link = &captures;
  while (*link != capture)
    link = &(*link)->next;
  *link = capture->next;
  for (cudaStream_t each = capture->streams; each; each = each->next_captured)
    each->capture = NULL;
  dlgcc_unlock();
  free(capture);
  return closed;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  TRY(dlgcc_require(graph));
  *graph = NULL;
  TRY(dlgcc_stream_of(stream, &stream));
  if (!stream->capture) return dlgcc_fail(cudaErrorIllegalState);
  if (stream->capture->origin != stream) return dlgcc_fail(cudaErrorStreamCaptureUnmatched);
  dlgcc_capture closed = close_capture(stream->capture);
  dlgpu_graph *recorded;
  if (dlgpu_graph_end(closed.recorder, &recorded) != DLGPU_OK || closed.is_spoilt) {
    dlgpu_graph_destroy(recorded);
    return dlgcc_fail(cudaErrorStreamCaptureInvalidated);
  }
  *graph = dlgcc_new(sizeof **graph);
  atomic_init(&(*graph)->holds, 1);
  (*graph)->graph = recorded;
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  TRY(dlgcc_require(status));
  TRY(dlgcc_stream_of(stream, &stream));
  *status = !stream->capture             ? cudaStreamCaptureStatusNone
            : stream->capture->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                         : cudaStreamCaptureStatusActive;
  return cudaSuccess;
}

/* ---- Replaying ---- */

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *ready, cudaGraph_t graph,
                                 unsigned long long flags) {
  (void)flags; /* all are about kinds of node that a capture here cannot make */
  TRY(dlgcc_require(ready && graph));
  atomic_fetch_add(&graph->holds, 1);
  *ready = (cudaGraphExec_t)graph;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *ready, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(ready, graph, flags);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  dlgcc_command command;
  TRY(dlgcc_require(ready));
  TRY(dlgcc_begin(stream, &command));
  TRY(dlgcc_forbid_capture(command.stream));
  TRY(dlgcc_lend_managed(command.stream->device));
  cudaError_t error = dlgcc_check(dlgpu_graph_launch(command.queue, ((cudaGraph_t)ready)->graph));
  dlgcc_note_lent(command.stream->device);
  return dlgcc_end(command, error);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  TRY(dlgcc_require(graph));
  if (atomic_fetch_sub(&graph->holds, 1) > 1) return cudaSuccess;
  dlgpu_graph_destroy(graph->graph);
  free(graph);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
  return cudaGraphDestroy((cudaGraph_t)ready);
}
