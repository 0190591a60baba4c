#include "core/memory/managed.h"

#include <stdio.h>

enum {
  HALF_LANE = 2 << 20,
  SMALLEST_CHUNK = 256 << 10,
  SMALLEST_COPY = 4 << 20,
  BYTES_PER_THREAD = 1 << 20, /* less does not repay waking it */
};

typedef struct transfer {
  dlgpu_stream *stream;
  const dlg_copy *whole;
  size_t chunk_size;
  atomic_size_t next_offset;
  atomic_bool has_failed;
  /* The first failure. Its cause is carried over, because each thread has its own. */
  dlgpu_status status;
  int native;
  char cause[256];
} transfer;

typedef struct chunk {
  char *half;
  size_t offset, size;
  void *event; /* set while it is on the bus */
} chunk;

void dlg_staging_init(dlg_staging *staging, const dlgpu_device *device) {
  bool has_bus = device->type == DLGPU_DEVICE_GPU && !device->is_integrated;
  atomic_init(&staging->threads, has_bus ? dlg_min(dlg_usable_cores(), DLG_MAX_CREW) : 0);
  dlg_crew_init(&staging->crew);
}

void dlg_staging_set_threads(dlgpu_context *context, uint64_t threads) {
  size_t bounded = threads < DLG_MAX_CREW ? (size_t)threads : DLG_MAX_CREW;
  if (atomic_exchange(&context->staging.threads, bounded) > bounded) dlg_staging_stop(context);
}

void dlg_staging_stop(dlgpu_context *context) {
  dlg_staging *staging = &context->staging;
  if (atomic_exchange(&staging->is_claimed, true)) return;
  dlg_crew_dismiss(&staging->crew);
  for (size_t i = 0; i < DLG_MAX_CREW; i++) {
    if (staging->lanes[i].host)
      context->backend->buffer_close(&context->driver, &staging->lanes[i]);
    staging->lanes[i].host = NULL;
  }
  dlg_staging_yield(context);
}

bool dlg_staging_claim(dlgpu_context *context, const dlg_copy *copy) {
  const void *host = copy->to.host ? copy->to.host : copy->from.host;
  return copy->width >= SMALLEST_COPY && copy->rows == 1 &&
         atomic_load(&context->staging.threads) > 1 && !dlg_is_device_visible(context, host) &&
         !atomic_exchange(&context->staging.is_claimed, true);
}

void dlg_staging_yield(dlgpu_context *context) {
  atomic_store(&context->staging.is_claimed, false);
}

static dlgpu_status send(const transfer *job, chunk *part) {
  const dlg_backend *backend = job->stream->context->backend;
  dlg_copy copy = *job->whole;
  bool is_upload = copy.from.host;
  if (is_upload) memcpy(part->half, (const char *)copy.from.host + part->offset, part->size);
  (is_upload ? &copy.from : &copy.to)->host = part->half;
  (is_upload ? &copy.to : &copy.from)->offset += part->offset;
  copy.width = copy.to.pitch = copy.from.pitch = part->size;
  DLG_TRY(backend->copy(&job->stream->driver, &copy, false));
  return backend->event_record(&job->stream->driver, 0, &part->event);
}

static dlgpu_status land(const transfer *job, chunk *part) {
  const dlgpu_context *context = job->stream->context;
  if (!part->event) return DLGPU_OK;
  dlgpu_status status = context->backend->event_finish(&context->driver, part->event);
  context->backend->event_close(&context->driver, part->event);
  part->event = NULL;
  char *destination = job->whole->to.host;
  if (status == DLGPU_OK && destination) memcpy(destination + part->offset, part->half, part->size);
  return status;
}

static dlgpu_status take_chunks(transfer *job, chunk parts[2]) {
  for (size_t turn = 0; !atomic_load(&job->has_failed); turn++) {
    chunk *part = &parts[turn % 2];
    DLG_TRY(land(job, part));
    part->offset = atomic_fetch_add(&job->next_offset, job->chunk_size);
    if (part->offset >= job->whole->width) break;
    part->size = dlg_min(job->chunk_size, job->whole->width - part->offset);
    DLG_TRY(send(job, part));
  }
  return DLGPU_OK;
}

static dlgpu_status open_lane(dlgpu_context *context, dlg_buffer *lane) {
  dlg_buffer opened = {.kind = DLG_BUFFER_PINNED, .size = (size_t)2 * HALF_LANE};
  DLG_TRY(context->backend->buffer_open(&context->driver, &opened));
  *lane = opened;
  return DLGPU_OK;
}

static void note_result(transfer *job, dlgpu_status status) {
  if (status == DLGPU_OK || atomic_exchange(&job->has_failed, true)) return;
  job->status = status;
  job->native = dlg_cause_native();
  snprintf(job->cause, sizeof job->cause, "%s", dlg_cause());
}

static void run_lane(void *argument, size_t place) {
  transfer *job = argument;
  dlgpu_context *context = job->stream->context;
  dlg_buffer *lane = &context->staging.lanes[place];
  dlgpu_status status = lane->host ? DLGPU_OK : open_lane(context, lane);
  /* A helper without a buffer leaves its share to the others. */
  if (place == 0) note_result(job, status);
  if (status != DLGPU_OK) return;
  chunk parts[2] = {{.half = lane->host}, {.half = (char *)lane->host + HALF_LANE}};
  note_result(job, take_chunks(job, parts));
  note_result(job, land(job, &parts[0]));
  note_result(job, land(job, &parts[1]));
}

dlgpu_status dlg_staging_copy(dlgpu_stream *stream, const dlg_copy *copy) {
  dlg_staging *staging = &stream->context->staging;
  /* Or every helper would spin for as long as the kernels ahead of the copy take. */
  DLG_TRY(dlg_stream_drain(stream));
  size_t threads =
      dlg_max(1, dlg_min(atomic_load(&staging->threads), copy->width / BYTES_PER_THREAD));
  size_t share = dlg_round_up(copy->width / threads / 4, SMALLEST_CHUNK);
  transfer job = {.stream = stream, .whole = copy, .chunk_size = dlg_min(share, HALF_LANE)};
  dlg_crew_run(&staging->crew, threads, run_lane, &job);
  return job.status == DLGPU_OK ? DLGPU_OK
                                : dlg_fail_native(job.status, job.native, "%s", job.cause);
}
