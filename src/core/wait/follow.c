/* Making a stream wait, on the device, for the work of others. */
#include "core/wait/wait.h"

/* The work of a crowd with a smaller table is as cheap to follow as a gate is to make. */
enum { SMALLEST_GATED_CAPACITY = 8 };

typedef struct following {
  dlgpu_stream *follower;
  bool has_met_work;
} following;

static dlgpu_status lead(dlgpu_stream *leader, void *user) {
  following *job = user;
  job->has_met_work = true;
  if (leader == job->follower) return DLGPU_OK;
  const dlgpu_context *context = leader->context;
  void *event;
  DLG_TRY(context->backend->event_record(&leader->driver, 0, &event));
  dlgpu_status status = context->backend->stream_wait(&job->follower->driver, event);
  context->backend->event_close(&context->driver, event);
  return status;
}

static dlgpu_status record_gate(dlgpu_stream *stream, dlg_crowd *crowd) {
  const dlgpu_context *context = stream->context;
  void *gate, *none = NULL;
  DLG_TRY(context->backend->event_record(&stream->driver, 0, &gate));
  if (!atomic_compare_exchange_strong(&crowd->gate, &none, gate))
    context->backend->event_close(&context->driver, gate);
  return DLGPU_OK;
}

/* The first stream follows them all, and leaves a gate for the others. */
static dlgpu_status follow_crowd(dlgpu_stream *stream, dlg_past work) {
  if (atomic_load(&work.crowd->is_done)) return DLGPU_OK;
  void *gate = atomic_load(&work.crowd->gate);
  if (gate) return stream->context->backend->stream_wait(&stream->driver, gate);
  following job = {stream, false};
  DLG_TRY(dlg_each_stream(stream->context, work, lead, &job));
  if (job.has_met_work) return record_gate(stream, work.crowd);
  atomic_store(&work.crowd->is_done, true);
  return DLGPU_OK;
}

dlgpu_status dlg_stream_follow(dlgpu_stream *stream, dlg_past work) {
  if (work.crowd && work.crowd->capacity >= SMALLEST_GATED_CAPACITY)
    return follow_crowd(stream, work);
  return dlg_each_stream(stream->context, work, lead, &(following){stream, false});
}

dlgpu_status dlg_stream_follow_seat(dlgpu_stream *stream, uint32_t seat) {
  return dlg_visit_seat(stream->context, seat, UINT64_MAX, lead, &(following){stream, false});
}
