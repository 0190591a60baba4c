#include "core/queue/callbacks.h"

#include "base/alloc.h"
#include "core/queue/submit.h"

typedef struct callback {
  dlg_link link;
  dlgpu_callback run;
  void *user;
  void *event; /* NULL if the device was lost first */
} callback;

void dlg_callbacks_init(dlgpu_stream *stream) {
  for (size_t kind = 0; kind < DLG_CALLBACK_KINDS; kind++) {
    dlg_callbacks *state = &stream->callbacks[kind];
    state->stream = stream;
    dlg_list_init(&state->waiting);
    dlg_condition_init(&state->changed);
  }
}

static bool has_gates(const dlg_callbacks *state) {
  return state == &state->stream->callbacks[DLG_GATED_CALL];
}

bool dlg_in_callback(void) {
  return dlg_thread_get(DLG_THREAD_IN_CALLBACK);
}

/* A thread that is told to end has one more task, which counts as a callback does: letting go of
 * its stream and its context. That closes them if the user has let go already. */
static atomic_uint_least64_t ever_queued, ever_run;

uint64_t dlg_callbacks_await_all(void) {
  for (;; dlg_thread_yield()) {
    uint64_t count = atomic_load(&ever_run);
    if (count == atomic_load(&ever_queued)) return count;
  }
}

static void discard(dlgpu_context *context, callback *due) {
  if (due->event) context->backend->event_close(&context->driver, due->event);
  dlg_release(due);
}

static void run_when_due(const dlg_callbacks *state, callback *due) {
  dlgpu_context *context = state->stream->context;
  const dlg_backend *backend = context->backend;
  bool is_current = backend->context_push && backend->context_push(&context->driver) == DLGPU_OK;
  dlgpu_status result =
      due->event ? backend->event_finish(&context->driver, due->event) : dlg_check_context(context);
  dlg_finish_on(has_gates(state) ? "dlgpu_stream_call" : "dlgpu_stream_callback", context, result);
  /* The callback frees what the work uses, and a wait that failed may have left that running. */
  if (result != DLGPU_OK && due->event) backend->event_finish(&context->driver, due->event);
  due->run(result, due->user);
  if (is_current) backend->context_pop();
  discard(context, due);
}

/* NULL when the thread is to end. */
static callback *await_next(dlg_callbacks *state) {
  dlgpu_stream *stream = state->stream;
  dlg_lock(&stream->lock);
  while (dlg_list_is_empty(&state->waiting) && state->is_joinable)
    dlg_wait(&state->changed, &stream->lock);
  state->is_running = !dlg_list_is_empty(&state->waiting);
  callback *next = state->is_running ? DLG_ITEM(state->waiting.next, callback, link) : NULL;
  if (next) dlg_list_remove(&next->link);
  dlg_unlock(&stream->lock);
  return next;
}

static void *serve(void *argument) {
  dlg_callbacks *state = argument;
  dlgpu_stream *stream = state->stream;
  dlgpu_context *context = stream->context;
  dlg_thread_set(DLG_THREAD_IN_CALLBACK, stream);
  for (callback *next; (next = await_next(state));) {
    run_when_due(state, next);
    atomic_fetch_add(&ever_run, 1);
    dlg_lock(&stream->lock);
    state->finished++;
    atomic_fetch_sub(&state->pending, 1);
    dlg_wake_all(&state->changed);
    dlg_unlock(&stream->lock);
  }
  dlg_stream_release(stream);
  dlg_context_release(context);
  atomic_fetch_add(&ever_run, 1);
  return NULL;
}

/* Under the stream's lock. Yields whether the caller must join or detach the thread. */
static bool dismiss_thread(dlg_callbacks *state) {
  if (!state->is_joinable) return false;
  state->is_joinable = false;
  atomic_fetch_add(&ever_queued, 1);
  dlg_wake_all(&state->changed);
  return true;
}

/* Whether nobody is left to stop a new thread: on a destroyed context's default stream, or where
 * only the last callbacks of a stream still use it. */
static bool is_orphan(const dlgpu_stream *stream) {
  const dlg_callbacks *others = &stream->callbacks[DLG_FREE_CALL];
  return (others->is_running && !others->is_joinable) ||
         (stream == stream->context->stream && atomic_load(&stream->context->is_closed));
}

/* Under the stream's lock, which the new thread needs before it can let go of anything. */
static dlgpu_status start_thread(dlg_callbacks *state) {
  dlgpu_stream *stream = state->stream;
  if (state->is_running) return DLGPU_OK;
  DLG_TRY(dlg_thread_start(&state->thread, serve, state));
  atomic_fetch_add(&stream->holds, 1);
  dlg_context_retain(stream->context);
  state->is_running = state->is_joinable = true;
  if (is_orphan(stream) && dismiss_thread(state)) dlg_thread_detach(state->thread);
  return DLGPU_OK;
}

static dlgpu_status enqueue(dlg_callbacks *state, callback *added) {
  dlgpu_stream *stream = state->stream;
  dlgpu_status status = dlg_check_context(stream->context);
  if (status == DLGPU_OK) status = dlg_stream_mark(stream, DLG_EVENT_SLEEPS, &added->event);
  /* The loss of the device is news for the callback, which the caller relies on to clean up. */
  if (dlg_context_note(stream->context, status) != DLGPU_ERR_DEVICE_LOST) DLG_TRY(status);
  dlg_lock(&stream->lock);
  status = start_thread(state);
  if (status == DLGPU_OK) {
    dlg_list_append(&state->waiting, &added->link);
    state->queued++;
    atomic_fetch_add(&state->pending, 1);
    dlg_stream_stamp(stream);
    atomic_fetch_add(&ever_queued, 1);
    dlg_wake_all(&state->changed);
  }
  dlg_unlock(&stream->lock);
  return status;
}

dlgpu_status dlg_callbacks_add(dlgpu_stream *stream, dlg_callback_kind kind, dlgpu_callback run,
                               void *user) {
  dlgpu_status status = dlg_check_stream(stream);
  if (status != DLGPU_OK && status != DLGPU_ERR_DEVICE_LOST) return status;
  if (!run) return dlg_invalid("the callback is NULL");
  callback *added = dlg_alloc(sizeof *added);
  if (!added) return dlg_no_memory();
  *added = (callback){.run = run, .user = user};
  status = enqueue(&stream->callbacks[kind], added);
  if (status != DLGPU_OK) discard(stream->context, added);
  return status;
}

dlgpu_status dlgpu_stream_callback(dlgpu_stream *stream, dlgpu_callback run, void *user) {
  return dlg_finish_noted(__func__, stream, dlg_callbacks_add(stream, DLG_FREE_CALL, run, user));
}

dlg_callback_counts dlg_callbacks_queued(dlgpu_stream *stream) {
  dlg_callback_counts counts;
  dlg_lock(&stream->lock);
  for (size_t kind = 0; kind < DLG_CALLBACK_KINDS; kind++)
    counts.of[kind] = stream->callbacks[kind].queued;
  dlg_unlock(&stream->lock);
  return counts;
}

/* Those with gates call nothing of ours, so they never wait for whoever waits for them. */
static bool may_wait_for(const dlg_callbacks *state) {
  return has_gates(state) || !dlg_in_callback();
}

static void await_count(dlg_callbacks *state, uint64_t count) {
  if (!count || !may_wait_for(state)) return;
  dlg_lock(&state->stream->lock);
  while (state->finished < count)
    dlg_wait(&state->changed, &state->stream->lock);
  dlg_unlock(&state->stream->lock);
}

void dlg_callbacks_await(dlgpu_stream *stream, dlg_callback_counts counts) {
  for (size_t kind = 0; kind < DLG_CALLBACK_KINDS; kind++)
    await_count(&stream->callbacks[kind], counts.of[kind]);
}

static void stop_thread(dlg_callbacks *state) {
  dlg_lock(&state->stream->lock);
  bool is_ours = dismiss_thread(state);
  dlg_thread thread = state->thread;
  uint64_t queued = state->queued;
  dlg_unlock(&state->stream->lock);
  if (!is_ours)
    await_count(state, queued);
  else if (may_wait_for(state))
    dlg_thread_join(thread);
  else
    dlg_thread_detach(thread);
}

/* An ordinary callback may still queue one with a gate. */
void dlg_callbacks_stop(dlgpu_stream *stream) {
  stop_thread(&stream->callbacks[DLG_FREE_CALL]);
  stop_thread(&stream->callbacks[DLG_GATED_CALL]);
}
