/* Graphs, which are made by capture. All streams of a capture share one recorder: the order of the
 * calls is one that their events allow. */
#include "runtime.h"

#include <pthread.h>
#include <stdatomic.h>

struct dlgcc_capture {
  uint64_t number;
  dlgpu_stream *recorder;
  cudaStream_t origin, streams;
  bool is_spoilt;
  bool is_relaxed; /* or else only `thread` may end it */
  pthread_t thread;
  dlgcc_capture *next;
};

/* It never changes, so a graph and all that are instantiated from it are one. */
struct CUgraph_st {
  atomic_int holds;
  dlgpu_graph *graph;
  pthread_mutex_t lock; /* for a replay */
  dlgpu_event *latest;  /* the end of the latest one, where the driver does not keep their order */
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

/* The capture that work on the device's legacy stream would have to follow, or NULL. */
static dlgcc_capture *blocking_capture(const dlgcc_device *device) {
  for (dlgcc_capture *capture = captures; capture; capture = capture->next)
    for (cudaStream_t each = capture->streams; each; each = each->next_captured)
      if (each->device == device && !(each->flags & cudaStreamNonBlocking)) return capture;
  return NULL;
}

cudaError_t dlgcc_admit_legacy_work(const dlgcc_device *device) {
  dlgcc_capture *capture = blocking_capture(device);
  if (!capture) return cudaSuccess;
  capture->is_spoilt = true;
  return dlgcc_fail(cudaErrorStreamCaptureImplicit);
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
  *made = (dlgcc_capture){.number = ++count,
                          .recorder = recorder,
                          .origin = stream,
                          .is_relaxed = mode == cudaStreamCaptureModeRelaxed,
                          .thread = pthread_self(),
                          .next = captures};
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
  if (!stream->capture->is_relaxed && !pthread_equal(stream->capture->thread, pthread_self()))
    return dlgcc_fail(cudaErrorStreamCaptureWrongThread);
  dlgcc_capture closed = close_capture(stream->capture);
  dlgpu_graph *recorded;
  if (dlgpu_graph_end(closed.recorder, &recorded) != DLGPU_OK || closed.is_spoilt) {
    dlgpu_graph_destroy(recorded);
    return dlgcc_fail(cudaErrorStreamCaptureInvalidated);
  }
  *graph = dlgcc_new(sizeof **graph);
  atomic_init(&(*graph)->holds, 1);
  (*graph)->graph = recorded;
  pthread_mutex_init(&(*graph)->lock, NULL);
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  bool is_legacy = dlgcc_names_legacy(stream);
  TRY(dlgcc_require(status));
  TRY(dlgcc_stream_of(stream, &stream));
  dlgcc_lock();
  bool is_unusable = is_legacy && blocking_capture(stream->device);
  *status = !stream->capture             ? cudaStreamCaptureStatusNone
            : stream->capture->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                         : cudaStreamCaptureStatusActive;
  dlgcc_unlock();
  return is_unusable ? dlgcc_fail(cudaErrorStreamCaptureImplicit) : cudaSuccess;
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

/* Replays follow each other, on whichever streams they are. NVIDIA's driver sees to that itself. */
static dlgpu_status replay(cudaGraph_t graph, dlgcc_command command) {
  if (command.stream->device->info->backend == DLGPU_BACKEND_CUDA)
    return dlgpu_graph_launch(command.queue, graph->graph);
  pthread_mutex_lock(&graph->lock);
  dlgpu_status status = dlgpu_stream_wait(command.queue, graph->latest);
  if (status == DLGPU_OK) status = dlgpu_graph_launch(command.queue, graph->graph);
  if (status == DLGPU_OK) {
    dlgpu_event_destroy(graph->latest);
    status = dlgpu_event_record(command.queue, DLGPU_EVENT_UNTIMED, &graph->latest);
  }
  pthread_mutex_unlock(&graph->lock);
  return status;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  dlgcc_command command;
  TRY(dlgcc_require(ready));
  TRY(dlgcc_begin(stream, &command));
  TRY(dlgcc_forbid_capture(command.stream));
  TRY(dlgcc_lend_managed(command.stream->device));
  cudaError_t error = dlgcc_check(replay((cudaGraph_t)ready, command));
  dlgcc_note_lent(command.stream->device);
  return dlgcc_end(command, error);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  TRY(dlgcc_require(graph));
  if (atomic_fetch_sub(&graph->holds, 1) > 1) return cudaSuccess;
  dlgpu_graph_destroy(graph->graph);
  dlgpu_event_destroy(graph->latest);
  pthread_mutex_destroy(&graph->lock);
  free(graph);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
  return cudaGraphDestroy((cudaGraph_t)ready);
}
