/* The failures that a driver's own waits keep quiet about.
 *
 * On most drivers only a command's event tells that it failed, so a stream keeps its commands'
 * events until they are settled. A kernel that fails an assert writes into its stream's record,
 * whose first word is fetched ahead of the next wait. Both are looked at when a wait ends.
 *
 * A wait also covers the streams that its own has followed. So a command that follows an event
 * makes that event's stream due when it is settled, and no wait has to look at any other stream. */
#include "base/alloc.h"
#include "opencl/driver.h"

/* A stream must have more commands under way than the first before a launch allocates. */
enum { FIRST_CAPACITY = 1024, TIDY_EVERY = 64 };
/* Past this many, streams start small: thousands of large rings would crowd the CPU's caches. */
enum { MANY_STREAMS = 64, SMALL_CAPACITY = 8 };

typedef struct dlg_opencl_command {
  cl_event event;
  /* The marker that it waits for, or `event` if it is one itself, or NULL. This is only a key to
   * the context's markers: if a new event gets its address, a stream is looked at needlessly. */
  cl_event marker;
} command;

static dlg_opencl_watch *watch_of(const dlg_driver_stream *stream) {
  return &((dlg_opencl_stream *)stream->state)->watch;
}

static dlg_opencl_watches *watches_of(const dlg_driver_context *context) {
  return &((dlg_opencl_context *)context->state)->watches;
}

static command *command_at(const dlg_opencl_watch *watch, uint64_t number) {
  return &watch->commands[number % watch->capacity];
}

static bool grow(dlg_opencl_watch *watch) {
  bool are_many = atomic_load(&watches_of(watch->stream->context)->stream_count) > MANY_STREAMS;
  size_t least = are_many || !watch->keeps_all ? SMALL_CAPACITY : FIRST_CAPACITY;
  size_t capacity = dlg_max(least, 2 * watch->capacity);
  command *commands = dlg_resize(NULL, capacity * sizeof *commands);
  if (!commands) return false;
  for (uint64_t number = watch->settled; watch->capacity && number < watch->added; number++)
    commands[number % capacity] = *command_at(watch, number);
  dlg_release(watch->commands);
  watch->commands = commands;
  watch->capacity = capacity;
  return true;
}

void dlg_opencl_watches_init(dlg_opencl_watches *all) {
  dlg_mutex_init(&all->lock);
  dlg_list_init(&all->streams);
  dlg_list_init(&all->gates);
  dlg_list_init(&all->due);
}

void dlg_opencl_watches_release(dlg_opencl_watches *all) {
  dlg_release(all->markers.places);
}

dlgpu_status dlg_opencl_watch_open(const dlg_driver_stream *stream) {
  dlg_opencl_watches *all = watches_of(stream->context);
  dlg_opencl_watch *watch = watch_of(stream);
  watch->stream = stream;
  watch->keeps_all = !stream->context->device->quirks.waits_tell_of_failure;
  if (!grow(watch)) return dlg_no_memory();
  dlg_lock(&all->lock);
  dlg_list_append(&all->streams, &watch->link);
  atomic_fetch_add(&all->stream_count, 1);
  dlg_unlock(&all->lock);
  return DLGPU_OK;
}

static void make_due(dlg_opencl_watches *all, cl_event marker) {
  dlg_opencl_watch *watch = dlg_opencl_markers_find(&all->markers, marker);
  if (watch && !watch->due_link.next) dlg_list_append(&all->due, &watch->due_link);
}

static void drop_oldest(dlg_opencl_watches *all, dlg_opencl_watch *watch) {
  const command *oldest = command_at(watch, watch->settled++);
  if (oldest->marker == oldest->event)
    dlg_opencl_markers_remove(&all->markers, oldest->marker);
  else if (oldest->marker)
    make_due(all, oldest->marker);
  dlg_cl.clReleaseEvent(oldest->event);
}

void dlg_opencl_watch_close(const dlg_driver_stream *stream) {
  dlg_opencl_watches *all = watches_of(stream->context);
  dlg_opencl_watch *watch = watch_of(stream);
  dlg_lock(&all->lock);
  /* After a wait that failed, a fetch may still be on its way. */
  bool may_be_fetching = watch->record && watch->settled < watch->added;
  while (watch->settled < watch->added)
    drop_oldest(all, watch);
  if (watch->link.next) atomic_fetch_sub(&all->stream_count, 1);
  dlg_list_remove(&watch->link);
  dlg_list_remove(&watch->due_link);
  dlg_unlock(&all->lock);
  if (may_be_fetching) dlg_opencl_finish_anyhow(stream);
  if (watch->pinned.host) dlg_opencl_buffer_close(stream->context, &watch->pinned);
  if (watch->record) dlg_opencl_release_buffer(stream->context, watch->record);
  dlg_release(watch->commands);
}

/* ---- Settling commands, under the context's lock ---- */

static dlgpu_status ask_state(cl_event event, cl_int *state) {
  return CL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state, NULL);
}

/* Waits for the oldest command, and notes how it ended. */
static dlgpu_status settle_oldest(dlg_opencl_watches *all, dlg_opencl_watch *watch) {
  cl_event *oldest = &command_at(watch, watch->settled)->event;
  cl_int code = dlg_cl.clWaitForEvents(1, oldest), state = CL_COMPLETE;
  if (code != CL_SUCCESS && ask_state(*oldest, &state) != DLGPU_OK) state = CL_COMPLETE;
  if (code != CL_SUCCESS && state >= 0) return dlg_opencl_check_wait("clWaitForEvents", code);
  if (!all->failed_with) all->failed_with = state;
  drop_oldest(all, watch);
  return DLGPU_OK;
}

static dlgpu_status settle_ended(dlg_opencl_watches *all, dlg_opencl_watch *watch) {
  while (watch->settled < watch->added) {
    cl_int state = CL_QUEUED;
    DLG_TRY(ask_state(command_at(watch, watch->settled)->event, &state));
    if (state > CL_COMPLETE) break;
    DLG_TRY(settle_oldest(all, watch));
  }
  return DLGPU_OK;
}

/* A later fetch may be writing the word meanwhile, but never turns it back to 0. */
__attribute__((no_sanitize_thread)) static uint32_t claim_of(const dlg_opencl_watch *watch) {
  return watch->claim ? *(const volatile uint32_t *)watch->claim : 0;
}

/* The kernel that claimed the record has ended, and no other writes to it. */
static void read_record(dlg_opencl_watches *all, const dlg_opencl_watch *watch) {
  if (all->record.claim || !claim_of(watch)) return;
  const dlg_opencl_context *context = watch->stream->context->state;
  if (dlg_cl.clEnqueueReadBuffer(context->service, watch->record, CL_TRUE, 0, sizeof all->record,
                                 &all->record, 0, NULL, NULL) != CL_SUCCESS)
    dlg_opencl_finish(watch->stream->context, context->service);
  all->record.claim = claim_of(watch);
}

static dlgpu_status settle_due(dlg_opencl_watches *all) {
  while (!dlg_list_is_empty(&all->due)) {
    dlg_opencl_watch *watch = DLG_ITEM(all->due.next, dlg_opencl_watch, due_link);
    DLG_TRY(settle_ended(all, watch));
    read_record(all, watch);
    dlg_list_remove(&watch->due_link);
  }
  return DLGPU_OK;
}

static dlgpu_status settle_stream(dlg_opencl_watches *all, dlg_opencl_watch *watch, uint64_t end) {
  while (watch->settled < end)
    DLG_TRY(settle_oldest(all, watch));
  dlgpu_status status = settle_ended(all, watch); /* a blocking copy comes later */
  read_record(all, watch);
  DLG_TRY(status);
  return settle_due(all);
}

/* Whoever hears that the device is lost may free what queued copies use. The driver goes on with
 * them, so they must end first. */
static dlgpu_status conclude(dlg_opencl_watches *all, dlgpu_status status) {
  if (all->record.claim)
    status = dlg_failure_report(&all->record);
  else if (all->failed_with)
    status = dlg_opencl_work_failed("a queued command", all->failed_with);
  if (status != DLGPU_ERR_DEVICE_LOST || atomic_exchange(&all->is_lost, true)) return status;
  dlg_opencl_lift_all_gates(all);
  DLG_LIST_EACH (link, &all->streams)
    dlg_opencl_finish_anyhow(DLG_ITEM(link, dlg_opencl_watch, link)->stream);
  return status;
}

/* ---- Before a wait, and after it ---- */

/* Under the context's lock. */
static void append(dlg_opencl_watches *all, dlg_opencl_watch *watch, command queued) {
  if (watch->added % TIDY_EVERY == TIDY_EVERY - 1) {
    settle_ended(all, watch);
    read_record(all, watch);
  }
  /* The command is queued already, so a lack of memory can only hold it up. */
  if (watch->added - watch->settled == watch->capacity && !grow(watch)) {
    if (settle_oldest(all, watch) != DLGPU_OK) drop_oldest(all, watch);
    read_record(all, watch);
  }
  *command_at(watch, watch->added) = queued;
  watch->added++;
  atomic_store_explicit(&all->is_in_use, true, memory_order_release);
}

static void add_command(const dlg_driver_stream *stream, command queued) {
  dlg_opencl_watches *all = watches_of(stream->context);
  dlg_lock(&all->lock);
  append(all, watch_of(stream), queued);
  dlg_unlock(&all->lock);
}

dlgpu_status dlg_opencl_watch_command(const dlg_driver_stream *stream, dlgpu_status status,
                                      cl_event *made) {
  if (status == DLGPU_OK && *made) add_command(stream, (command){.event = *made});
  *made = NULL;
  return status;
}

/* Under the stream's lock. */
static dlgpu_status fetch_claim(const dlg_driver_stream *stream, uint64_t risks) {
  dlg_opencl_watch *watch = watch_of(stream);
  if (atomic_load(&watch->risks_fetched) >= risks) return DLGPU_OK;
  cl_event made = NULL;
  DLG_TRY(CL_WAIT(clEnqueueReadBuffer, stream->handle, watch->record, CL_FALSE, 0,
                  sizeof *watch->claim, watch->claim, 0, NULL, &made));
  add_command(stream, (command){.event = made});
  atomic_store(&watch->risks_fetched, risks);
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_watch_begin(const dlg_driver_stream *stream, uint64_t *end) {
  dlg_opencl_watch *watch = watch_of(stream);
  dlg_opencl_stream *state = stream->state;
  uint64_t risks = atomic_load(&watch->risks);
  dlgpu_status status = DLGPU_OK;
  if (atomic_load(&watch->risks_fetched) < risks) {
    dlg_lock(&state->lock);
    status = fetch_claim(stream, risks);
    dlg_unlock(&state->lock);
  }
  *end = watch->added;
  return status;
}

/* Under the context's lock. */
static dlgpu_status keep_marker(dlg_opencl_watches *all, dlg_opencl_watch *watch, cl_event marker) {
  if (!dlg_opencl_markers_add(&all->markers, marker, watch)) return dlg_no_memory();
  dlgpu_status status = CL(clRetainEvent, marker);
  if (status == DLGPU_OK)
    append(all, watch, (command){marker, marker});
  else
    dlg_opencl_markers_remove(&all->markers, marker);
  return status;
}

dlgpu_status dlg_opencl_watch_mark(const dlg_driver_stream *stream, cl_event marker, uint64_t end) {
  if (!end) return DLGPU_OK;
  dlg_opencl_watches *all = watches_of(stream->context);
  dlg_opencl_watch *watch = watch_of(stream);
  dlg_lock(&all->lock);
  dlgpu_status status = end > watch->settled ? keep_marker(all, watch, marker) : DLGPU_OK;
  dlg_unlock(&all->lock);
  return status;
}

dlgpu_status dlg_opencl_watch_follow(const dlg_driver_stream *stream, cl_event leader) {
  bool keeps = watch_of(stream)->keeps_all || atomic_load(&watches_of(stream->context)->is_in_use);
  cl_event made = NULL;
  DLG_TRY(CL(clEnqueueBarrierWithWaitList, stream->handle, 1, &leader, keeps ? &made : NULL));
  if (made) add_command(stream, (command){made, leader});
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_watch_end(const dlg_driver_stream *stream, uint64_t end,
                                  dlgpu_status waited) {
  dlg_opencl_watches *all = watches_of(stream->context);
  if (!atomic_load(&all->is_in_use)) return waited;
  dlg_lock(&all->lock);
  dlgpu_status status =
      conclude(all, waited == DLGPU_OK ? settle_stream(all, watch_of(stream), end) : waited);
  dlg_unlock(&all->lock);
  return status;
}

dlgpu_status dlg_opencl_watch_event_end(const dlg_driver_context *context, cl_event event,
                                        dlgpu_status waited) {
  dlg_opencl_watches *all = watches_of(context);
  if (!atomic_load(&all->is_in_use)) return waited;
  dlg_lock(&all->lock);
  make_due(all, event);
  dlgpu_status status = conclude(all, waited == DLGPU_OK ? settle_due(all) : waited);
  dlg_unlock(&all->lock);
  return status;
}

/* ---- A stream's record ---- */

/* A read into ordinary memory would make the caller wait for a GPU that has memory of its own. */
static dlgpu_status make_room_for_claim(const dlg_driver_context *context,
                                        dlg_opencl_watch *watch) {
  if (watch->claim) return DLGPU_OK;
  uint32_t *claim = &watch->own_claim;
  if (!context->device->info.is_integrated) {
    dlg_buffer pinned = {.kind = DLG_BUFFER_PINNED, .size = sizeof *claim};
    DLG_TRY(dlg_opencl_buffer_open(context, &pinned));
    watch->pinned = pinned;
    claim = pinned.host;
  }
  *claim = 0;
  dlg_opencl_watches *all = watches_of(context);
  dlg_lock(&all->lock);
  watch->claim = claim;
  dlg_unlock(&all->lock);
  return DLGPU_OK;
}

/* Under the stream's lock. */
static dlgpu_status make_record(const dlg_driver_context *context, dlg_opencl_watch *watch) {
  if (watch->record) return DLGPU_OK;
  DLG_TRY(make_room_for_claim(context, watch));
  dlg_failure_record zeros = {0};
  cl_mem record;
  DLG_TRY(dlg_opencl_create_buffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, &zeros, &record));
  watch->record = record;
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_watch_record(const dlg_driver_stream *stream, cl_mem *record) {
  dlg_opencl_stream *state = stream->state;
  if ((*record = state->watch.record)) return DLGPU_OK;
  dlg_lock(&state->lock);
  dlgpu_status status = make_record(stream->context, &state->watch);
  dlg_unlock(&state->lock);
  *record = state->watch.record;
  return status;
}
