#include "core/memory/staging.h"

#include "base/processor.h"
#include "core/memory/host.h"

/* The device writes at half its speed to memory that is still in a core's own cache, so the ring is
 * larger than those of the whole crew. Each segment costs the driver some microseconds. */
enum {
  SEGMENTS = 8,
  LARGEST_SEGMENT = 4 << 20,
  RING = SEGMENTS * LARGEST_SEGMENT,
  PIECES_PER_SEGMENT = 16,      /* a thread copies one at a time */
  BYTES_PER_THREAD = 128 << 10, /* less does not repay waking it */
  BYTES_TO_START = 8 << 20,     /* less, in all, does not repay making the ring and the threads */
  LARGEST_CACHED_COPY = 16 << 20,
  LARGEST_UNCUT_DOWNLOAD = 2 << 20, /* up to here, overlap does not repay a second wait */
  USUAL_THREADS = 12,
};

/* Each segment passes through two stages, in order: the crew and then the bus for an upload, the
 * bus and then the crew for a download. Its place in the ring is free once it has left both. */
typedef struct transfer {
  dlgpu_stream *stream;
  const dlg_copy *whole;
  char *ring;
  bool is_upload;
  size_t start; /* in the ring; a multiple of the segments' size */
  size_t segment_size, segment_count;
  size_t to_crew, from_crew, to_bus, from_bus; /* how many segments have got that far */
  size_t watched;                              /* so many of the first have an event */
  void *events[SEGMENTS];
  dlgpu_status status;

  /* Shared with the crew: bytes that it may take, has taken, and has finished in each segment. */
  atomic_size_t offered, taken, finished[SEGMENTS];
  atomic_bool is_over;
} transfer;

void dlg_staging_init(dlg_staging *staging, const dlgpu_device *device) {
  /* The crew spins while it waits, so it leaves cores for the driver's threads and the user's. */
  bool has_bus = device->type == DLGPU_DEVICE_GPU && !device->is_integrated;
  atomic_init(&staging->threads, has_bus ? dlg_min(dlg_usable_cores() * 3 / 4, USUAL_THREADS) : 0);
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
  if (staging->ring.host) context->backend->buffer_close(&context->driver, &staging->ring);
  staging->ring.host = NULL;
  atomic_store(&staging->bytes_seen, 0);
  dlg_staging_release(context);
}

bool dlg_staging_claim(dlgpu_context *context, const dlg_copy *copy) {
  const void *host = copy->to.host ? copy->to.host : copy->from.host;
  dlg_staging *staging = &context->staging;
  return copy->rows == 1 && atomic_load(&staging->threads) > 1 &&
         !dlg_is_device_visible(context, host) &&
         atomic_fetch_add(&staging->bytes_seen, copy->width) + copy->width >= BYTES_TO_START &&
         !atomic_exchange(&staging->is_claimed, true);
}

void dlg_staging_release(dlgpu_context *context) {
  atomic_store(&context->staging.is_claimed, false);
}

void dlg_staging_abandon(dlgpu_context *context) {
  dlg_crew_dismiss(&context->staging.crew);
}

static char *in_ring(const transfer *job, size_t offset) {
  return job->ring + (job->start + offset) % RING;
}

static size_t size_of_segment(const transfer *job, size_t segment) {
  return dlg_min(job->segment_size, job->whole->width - segment * job->segment_size);
}

/* The bus reads slowly from a core's own cache. But the source of a large upload is in no cache,
 * and memcpy is better at that. */
static void fill_ring(const transfer *job, size_t offset, size_t size) {
  const char *from = (const char *)job->whole->from.host + offset;
  if (job->whole->width <= LARGEST_CACHED_COPY)
    dlg_copy_past_caches(in_ring(job, offset), from, size);
  else
    memcpy(in_ring(job, offset), from, size);
}

/* A large download would not stay in the caches, and memcpy would first read its target into them.
 */
static void empty_ring(const transfer *job, size_t offset, size_t size) {
  char *to = (char *)job->whole->to.host + offset;
  if (job->whole->width <= LARGEST_CACHED_COPY)
    memcpy(to, in_ring(job, offset), size);
  else
    dlg_copy_past_caches(to, in_ring(job, offset), size);
}

/* Whether there was one on offer. */
static bool copy_piece(transfer *job) {
  size_t offset = atomic_load(&job->taken), piece = job->segment_size / PIECES_PER_SEGMENT;
  do {
    if (offset >= atomic_load(&job->offered)) return false;
  } while (!atomic_compare_exchange_weak(&job->taken, &offset, offset + piece));
  size_t size = dlg_min(piece, job->whole->width - offset);
  (job->is_upload ? fill_ring : empty_ring)(job, offset, size);
  atomic_fetch_add(&job->finished[offset / job->segment_size % SEGMENTS], size);
  return true;
}

static void deal_with_crew(transfer *job) {
  for (; job->from_crew < job->to_crew; job->from_crew++) {
    atomic_size_t *finished = &job->finished[job->from_crew % SEGMENTS];
    if (atomic_load(finished) < size_of_segment(job, job->from_crew)) break;
    atomic_store(finished, 0);
  }
  size_t ready =
      job->is_upload ? dlg_min(job->from_bus + SEGMENTS, job->segment_count) : job->from_bus;
  if (ready == job->to_crew) return;
  job->to_crew = ready;
  atomic_store(&job->offered, dlg_min(ready * job->segment_size, job->whole->width));
}

static dlgpu_status feed_bus(transfer *job) {
  const dlg_backend *backend = job->stream->context->backend;
  size_t ready =
      job->is_upload ? job->from_crew : dlg_min(job->from_crew + SEGMENTS, job->segment_count);
  for (; job->to_bus < ready; job->to_bus++) {
    size_t offset = job->to_bus * job->segment_size;
    dlg_copy copy = *job->whole;
    (job->is_upload ? &copy.from : &copy.to)->host = in_ring(job, offset);
    (job->is_upload ? &copy.to : &copy.from)->offset += offset;
    copy.width = copy.to.pitch = copy.from.pitch = size_of_segment(job, job->to_bus);
    DLG_TRY(backend->copy(&job->stream->driver, &copy, false));
    if (job->to_bus < job->watched)
      DLG_TRY(backend->event_record(&job->stream->driver, 0, &job->events[job->to_bus % SEGMENTS]));
  }
  return DLGPU_OK;
}

static bool is_watching(const transfer *job) {
  return job->from_bus < dlg_min(job->to_bus, job->watched);
}

static void leave_bus(transfer *job) {
  const dlgpu_context *context = job->stream->context;
  context->backend->event_close(&context->driver, job->events[job->from_bus++ % SEGMENTS]);
}

/* Waits for the oldest segment on the bus if the crew has nothing, and otherwise only looks. */
static dlgpu_status watch_bus(transfer *job) {
  const dlgpu_context *context = job->stream->context;
  if (!is_watching(job)) return DLGPU_OK;
  void *oldest = job->events[job->from_bus % SEGMENTS];
  bool done = job->from_crew == job->to_crew;
  DLG_TRY(done ? context->backend->event_finish(&context->driver, oldest)
               : context->backend->event_query(&context->driver, oldest, &done));
  if (done) leave_bus(job);
  return DLGPU_OK;
}

static dlgpu_status lead(transfer *job) {
  /* What an upload still has on the bus at the end is left to the caller's wait. */
  while ((job->is_upload ? job->to_bus : job->from_crew) < job->segment_count) {
    size_t arrived = job->from_bus;
    deal_with_crew(job);
    DLG_TRY(feed_bus(job));
    DLG_TRY(watch_bus(job));
    if (job->from_bus == arrived && !copy_piece(job)) dlg_thread_yield();
  }
  return DLGPU_OK;
}

static void work(void *argument, size_t place) {
  transfer *job = argument;
  if (place == 0) {
    job->status = lead(job);
    atomic_store(&job->is_over, true);
  }
  while (!atomic_load(&job->is_over) && atomic_load(&job->taken) < job->whole->width)
    if (!copy_piece(job)) dlg_thread_yield();
}

static dlgpu_status open_ring(dlgpu_context *context) {
  dlg_buffer ring = {.kind = DLG_BUFFER_PINNED, .size = RING};
  DLG_TRY(context->backend->buffer_open(&context->driver, &ring));
  context->staging.ring = ring;
  return DLGPU_OK;
}

/* Each copy goes on where the last one ended, in the part of the ring that has rested longest. */
static void lay_out(transfer *job, dlg_staging *staging) {
  size_t width = job->whole->width;
  job->segment_size = LARGEST_SEGMENT;
  size_t most = job->is_upload || width > LARGEST_UNCUT_DOWNLOAD ? width / 2 : 2 * width - 1;
  while (job->segment_size > most)
    job->segment_size /= 2;
  job->segment_count = dlg_divide_up(width, job->segment_size);
  job->start = dlg_round_up(staging->ring_end, job->segment_size);
  staging->ring_end = (job->start + width) % RING;
  /* An upload asks only about those segments whose place it needs again. */
  job->watched = job->segment_count - (job->is_upload ? dlg_min(job->segment_count, SEGMENTS) : 0);
}

dlgpu_status dlg_staging_copy(dlgpu_stream *stream, const dlg_copy *copy) {
  dlg_staging *staging = &stream->context->staging;
  if (!staging->ring.host) DLG_TRY(open_ring(stream->context));
  /* Or the crew would spin for as long as the kernels ahead of the copy take. */
  DLG_TRY(dlg_stream_drain(stream));
  transfer job = {
      .stream = stream, .whole = copy, .ring = staging->ring.host, .is_upload = copy->from.host};
  lay_out(&job, staging);
  dlg_crew_run(&staging->crew,
               dlg_min(atomic_load(&staging->threads), copy->width / BYTES_PER_THREAD), work, &job);
  while (is_watching(&job))
    leave_bus(&job);
  return job.status;
}
