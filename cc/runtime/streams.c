/* Streams. dlgpu's are not ordered against each other, so the legacy stream's rule is kept here:
 * its work follows that of every blocking stream, and theirs follows its. An event is recorded only
 * where the other side has new work, so a program with one stream pays nothing. */
#include "runtime.h"

static bool is_legacy(cudaStream_t stream) {
  return stream == &stream->device->legacy;
}

static bool is_built_in(cudaStream_t handle) {
  return dlgcc_names_legacy(handle) || handle == cudaStreamPerThread;
}

cudaError_t dlgcc_stream_of(cudaStream_t handle, cudaStream_t *out) {
  dlgcc_device *device;
  *out = handle;
  if (!is_built_in(handle)) return cudaSuccess;
  TRY(dlgcc_current_device(&device));
  *out = &device->legacy;
  return cudaSuccess;
}

/* ---- Order, under the lock ---- */

static dlgpu_status follow(cudaStream_t later, cudaStream_t earlier) {
  dlgpu_event *event;
  dlgpu_status status = dlgpu_event_record(earlier->queue, DLGPU_EVENT_UNTIMED, &event);
  if (status == DLGPU_OK) status = dlgpu_stream_wait(later->queue, event);
  dlgpu_event_destroy(event);
  return status;
}

static dlgpu_status follow_busy_streams(dlgcc_device *device) {
  dlgpu_status status = DLGPU_OK;
  for (; device->busy; device->busy = device->busy->next_busy) {
    if (status == DLGPU_OK) status = follow(&device->legacy, device->busy);
    device->busy->is_busy = false;
  }
  return status;
}

static dlgpu_status put_in_order(cudaStream_t stream) {
  cudaStream_t legacy = &stream->device->legacy;
  if (stream == legacy) return follow_busy_streams(stream->device);
  if (stream->flags & cudaStreamNonBlocking || stream->count == legacy->count) return DLGPU_OK;
  stream->count = legacy->count;
  return follow(stream, legacy);
}

cudaError_t dlgcc_begin(cudaStream_t handle, dlgcc_command *out) {
  TRY(dlgcc_stream_of(handle, &out->stream));
  cudaStream_t stream = out->stream;
  if (!stream->device->context) return dlgcc_fail(cudaErrorInvalidResourceHandle);
  dlgcc_lock();
  out->queue = stream->capture ? dlgcc_recorder_of(stream->capture) : stream->queue;
  cudaError_t error =
      dlgcc_names_legacy(handle) ? dlgcc_admit_legacy_work(stream->device) : cudaSuccess;
  dlgpu_status status = error || stream->capture ? DLGPU_OK : put_in_order(stream);
  dlgcc_unlock();
  TRY(error);
  return dlgcc_check(status);
}

/* Work is noted only once it is queued, or another thread's event might come before it. */
cudaError_t dlgcc_end(dlgcc_command command, cudaError_t result) {
  cudaStream_t stream = command.stream;
  if (command.queue != stream->queue || stream->flags & cudaStreamNonBlocking) return result;
  dlgcc_lock();
  if (is_legacy(stream)) {
    stream->count++;
  } else if (!stream->is_busy) {
    stream->is_busy = true;
    stream->next_busy = stream->device->busy;
    stream->device->busy = stream;
  }
  dlgcc_unlock();
  return result;
}

cudaError_t dlgcc_after_wait(dlgpu_status status) {
  TRY(dlgcc_check(status));
  return dlgcc_take_back_managed();
}

/* ---- Making and ending ---- */

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  dlgcc_device *device;
  dlgpu_stream *queue;
  TRY(dlgcc_require(stream && flags <= cudaStreamNonBlocking));
  TRY(dlgcc_current_device(&device));
  bool is_high = priority < 0;
  TRY(dlgcc_check(
      dlgpu_stream_create(device->context, is_high ? DLGPU_STREAM_HIGH_PRIORITY : 0, &queue)));
  *stream = dlgcc_new(sizeof **stream);
  **stream =
      (struct CUstream_st){.device = device, .queue = queue, .flags = flags, .priority = -is_high};
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = -1;
  return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  TRY(dlgcc_require(flags));
  *flags = is_built_in(stream) ? cudaStreamDefault : stream->flags;
  return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  TRY(dlgcc_require(priority));
  *priority = is_built_in(stream) ? 0 : stream->priority;
  return cudaSuccess;
}

/* The legacy stream's next command would follow the busy ones anyway. */
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (is_built_in(stream)) return dlgcc_fail(cudaErrorInvalidResourceHandle);
  TRY(dlgcc_forbid_capture(stream));
  dlgcc_lock();
  dlgpu_status status = stream->is_busy ? follow_busy_streams(stream->device) : DLGPU_OK;
  dlgcc_unlock();
  cudaError_t error = dlgcc_check(status);
  dlgpu_stream_destroy(stream->queue);
  free(stream);
  return error;
}

/* ---- Waiting ---- */

/* A wait for the legacy stream is one for all that it follows. */
static cudaError_t prepare_to_wait(cudaStream_t handle, dlgcc_command *out) {
  TRY(dlgcc_stream_of(handle, &out->stream));
  TRY(dlgcc_forbid_capture(out->stream));
  out->queue = out->stream->queue;
  return is_legacy(out->stream) ? dlgcc_begin(handle, out) : cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  dlgcc_command command;
  TRY(prepare_to_wait(stream, &command));
  return dlgcc_after_wait(dlgpu_stream_synchronize(command.queue));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  dlgcc_command command;
  bool is_idle;
  TRY(prepare_to_wait(stream, &command));
  TRY(dlgcc_check(dlgpu_stream_query(command.queue, &is_idle)));
  return is_idle ? cudaStreamSynchronize(stream) : cudaErrorNotReady;
}
