#include "core/queue/callbacks.h"

#include "base/alloc.h"
#include "core/queue/submit.h"

typedef struct callback {
  dlg_link link;
  dlgpu_callback run;
  void *user;
  void *event; /* NULL if the device was lost first */
} callback;

void dlg_callbacks_init(dlg_callbacks *callbacks) {
  dlg_list_init(&callbacks->waiting);
  dlg_condition_init(&callbacks->changed);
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

static void run_when_due(dlgpu_context *context, callback *due) {
  const dlg_backend *backend = context->backend;
  bool is_current = backend->context_push && backend->context_push(&context->driver) == DLGPU_OK;
  dlgpu_status result =
      due->event ? backend->event_finish(&context->driver, due->event) : dlg_check_context(context);
  dlg_finish_on("dlgpu_stream_callback", context, result);
  /* The callback frees what the work uses, and a wait that failed may have left that running. */
  if (result != DLGPU_OK && due->event) backend->event_finish(&context->driver, due->event);
  due->run(result, due->user);
  if (is_current) backend->context_pop();
  discard(context, due);
}

/* NULL when the thread is to end. */
static callback *await_next(dlgpu_stream *stream) {
  dlg_callbacks *state = &stream->callbacks;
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
  dlgpu_stream *stream = argument;
  dlgpu_context *context = stream->context;
  dlg_thread_set(DLG_THREAD_IN_CALLBACK, stream);
  for (callback *next; (next = await_next(stream));) {
    run_when_due(context, next);
    atomic_fetch_add(&ever_run, 1);
    dlg_lock(&stream->lock);
    stream->callbacks.finished++;
    atomic_fetch_sub(&stream->callbacks.pending, 1);
    dlg_wake_all(&stream->callbacks.changed);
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

/* Under the stream's lock, which the new thread needs before it can let go of anything. */
static dlgpu_status start_thread(dlgpu_stream *stream) {
  dlg_callbacks *state = &stream->callbacks;
  if (state->is_running) return DLGPU_OK;
  DLG_TRY(dlg_thread_start(&state->thread, serve, stream));
  atomic_fetch_add(&stream->holds, 1);
  dlg_context_retain(stream->context);
  state->is_running = state->is_joinable = true;
  /* Nobody is left to stop the thread of a destroyed context's default stream. */
  bool is_orphan = stream == stream->context->stream && atomic_load(&stream->context->is_closed);
  if (is_orphan && dismiss_thread(state)) dlg_thread_detach(state->thread);
  return DLGPU_OK;
}

static dlgpu_status enqueue(dlgpu_stream *stream, callback *added) {
  dlgpu_status status = dlg_check_context(stream->context);
  if (status == DLGPU_OK) status = dlg_stream_mark(stream, DLG_EVENT_SLEEPS, &added->event);
  /* The loss of the device is news for the callback, which the caller relies on to clean up. */
  if (dlg_context_note(stream->context, status) != DLGPU_ERR_DEVICE_LOST) DLG_TRY(status);
  dlg_lock(&stream->lock);
  status = start_thread(stream);
  if (status == DLGPU_OK) {
    dlg_list_append(&stream->callbacks.waiting, &added->link);
    stream->callbacks.queued++;
    atomic_fetch_add(&stream->callbacks.pending, 1);
    dlg_stream_stamp(stream);
    atomic_fetch_add(&ever_queued, 1);
    dlg_wake_all(&stream->callbacks.changed);
  }
  dlg_unlock(&stream->lock);
  return status;
}

dlgpu_status dlg_callbacks_add(dlgpu_stream *stream, dlgpu_callback run, void *user) {
  dlgpu_status status = dlg_check_stream(stream);
  if (status != DLGPU_OK && status != DLGPU_ERR_DEVICE_LOST) return status;
  if (!run) return dlg_invalid("the callback is NULL");
  callback *added = dlg_alloc(sizeof *added);
  if (!added) return dlg_no_memory();
  *added = (callback){.run = run, .user = user};
  status = enqueue(stream, added);
  if (status != DLGPU_OK) discard(stream->context, added);
  return status;
}

dlgpu_status dlgpu_stream_callback(dlgpu_stream *stream, dlgpu_callback run, void *user) {
  return dlg_finish_noted(__func__, stream, dlg_callbacks_add(stream, run, user));
}

uint64_t dlg_callbacks_queued(dlgpu_stream *stream) {
  dlg_lock(&stream->lock);
  uint64_t count = stream->callbacks.queued;
  dlg_unlock(&stream->lock);
  return count;
}

void dlg_callbacks_await(dlgpu_stream *stream, uint64_t count) {
  if (!count || dlg_in_callback()) return;
  dlg_lock(&stream->lock);
  while (stream->callbacks.finished < count)
    dlg_wait(&stream->callbacks.changed, &stream->lock);
  dlg_unlock(&stream->lock);
}

void dlg_callbacks_stop(dlgpu_stream *stream) {
  dlg_callbacks *state = &stream->callbacks;
  dlg_lock(&stream->lock);
  bool is_ours = dismiss_thread(state);
  dlg_thread thread = state->thread;
  uint64_t queued = state->queued;
  dlg_unlock(&stream->lock);
  if (!is_ours)
    dlg_callbacks_await(stream, queued);
  else if (dlg_in_callback())
    dlg_thread_detach(thread);
  else
    dlg_thread_join(thread);
}
