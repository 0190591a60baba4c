/* Events. One of dlgpu's is recorded only once, so each record makes a new one. */
#include "runtime.h"

#include <stdatomic.h>

/* A thread may still wait for one while another records its event again. */
typedef struct {
  atomic_int holds;
  dlgpu_event *event;
} moment;

struct CUevent_st {
  unsigned flags;
  moment *latest;   /* NULL if there is none */
  uint64_t capture; /* the number of the one that it was last recorded in, or 0 */
};

static void let_go(moment *held) {
  if (!held || atomic_fetch_sub(&held->holds, 1) > 1) return;
  dlgpu_event_destroy(held->event);
  free(held);
}

static cudaError_t hold(cudaEvent_t event, moment **out) {
  *out = NULL;
  if (!event) return dlgcc_fail(cudaErrorInvalidResourceHandle);
  dlgcc_lock();
  if ((*out = event->latest)) atomic_fetch_add(&(*out)->holds, 1);
  bool is_captured = event->capture;
  dlgcc_unlock();
  return is_captured && !*out ? dlgcc_fail(cudaErrorCapturedEvent) : cudaSuccess;
}

static dlgpu_event *event_of(const moment *held) {
  return held ? held->event : NULL;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  TRY(dlgcc_require(event && flags <= (cudaEventBlockingSync | cudaEventDisableTiming)));
  *event = dlgcc_new(sizeof **event);
  (*event)->flags = flags;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  if (!event) return dlgcc_fail(cudaErrorInvalidResourceHandle);
  let_go(event->latest);
  free(event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  dlgcc_command command;
  moment *made = NULL;
  if (!event) return dlgcc_fail(cudaErrorInvalidResourceHandle);
  TRY(dlgcc_begin(stream, &command));
  if (!command.stream->capture) {
    dlgpu_event *recorded;
    uint32_t flags = event->flags & cudaEventDisableTiming ? DLGPU_EVENT_UNTIMED : 0;
    TRY(dlgcc_check(dlgpu_event_record(command.queue, flags, &recorded)));
    made = dlgcc_new(sizeof *made);
    atomic_init(&made->holds, 1);
    made->event = recorded;
  }
  dlgcc_lock();
  moment *earlier = event->latest;
  event->latest = made;
  event->capture = made ? 0 : dlgcc_number_of(command.stream->capture);
  dlgcc_unlock();
  let_go(earlier);
  return dlgcc_end(command, cudaSuccess);
}

static cudaError_t wait_on_device(dlgcc_command command, cudaEvent_t event) {
  moment *held;
  TRY(hold(event, &held));
  cudaError_t error = !held ? cudaSuccess
                      : command.stream->capture
                          ? dlgcc_fail(cudaErrorStreamCaptureIsolation)
                          : dlgcc_check(dlgpu_stream_wait(command.queue, held->event));
  let_go(held);
  return dlgcc_end(command, error);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  dlgcc_command command;
  TRY(dlgcc_require(!flags));
  TRY(dlgcc_begin(stream, &command));
  dlgcc_lock();
  uint64_t capture = event ? event->capture : 0;
  cudaError_t error = capture ? dlgcc_join_capture(command.stream, capture) : cudaSuccess;
  dlgcc_unlock();
  return capture ? error : wait_on_device(command, event);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  moment *held;
  TRY(hold(event, &held));
  cudaError_t error = dlgcc_after_wait(dlgpu_event_synchronize(event_of(held)));
  let_go(held);
  return error;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  moment *held;
  bool is_done;
  TRY(hold(event, &held));
  cudaError_t error = dlgcc_check(dlgpu_event_query(event_of(held), &is_done));
  if (error == cudaSuccess)
    error = is_done ? dlgcc_after_wait(dlgpu_event_synchronize(event_of(held))) : cudaErrorNotReady;
  let_go(held);
  return error;
}

static cudaError_t time_between(const moment *start, const moment *end, float *milliseconds) {
  double elapsed;
  dlgpu_status status = dlgpu_event_elapsed(event_of(start), event_of(end), &elapsed);
  if (status == DLGPU_ERR_INVALID) return dlgcc_fail(cudaErrorInvalidResourceHandle);
  TRY(dlgcc_check(status));
  *milliseconds = (float)elapsed;
  return cudaSuccess;
}

/* It waits where CUDA would give cudaErrorNotReady: programs count on an event of an idle GPU being
 * done at once, which on other devices it is not. */
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  moment *first, *second = NULL;
  TRY(dlgcc_require(milliseconds));
  cudaError_t error = hold(start, &first);
  if (error == cudaSuccess) error = hold(end, &second);
  if (error == cudaSuccess) error = time_between(first, second, milliseconds);
  let_go(first);
  let_go(second);
  return error;
}
