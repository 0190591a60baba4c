/* Streams and events. A stream is a list of tasks, and has a thread only while it can run one. */
#include "base/list.h"
#include "host/driver.h"

typedef struct context_state {
  dlg_mutex lock;
  atomic_size_t users; /* streams and launches, which a worker may be the last to let go of */
  atomic_bool is_lost;
  dlg_failure_record failure; /* the first; written before that is set */
} context_state;

typedef struct event {
  atomic_size_t holds, is_done;
  uint64_t done_ns;
  bool sleeps;
  dlg_mutex lock;
  dlg_condition done;
  struct queue *parked; /* the streams that wait for it */
} event;

typedef struct task {
  dlg_link link;
  enum { COPY, FILL, LAUNCH, RECORD, WAIT } kind;
  union {
    dlg_copy copy;
    dlg_fill fill;
    event *event;
    struct {
      dlg_host_launch *launch;
      void *scratch; /* NULL, or the stream's from now on */
    };
  };
} task;

typedef struct queue {
  context_state *context;
  dlg_mutex lock;
  dlg_condition progressed;
  dlg_link tasks;
  size_t scratch_bytes; /* once all those tasks have run */
  bool is_running;      /* or parked */
  bool is_closed;
  atomic_size_t queued, finished;

  /* These are for the thread that runs it. */
  void *scratch;
  dlg_failure_record failure;
  struct queue *next_parked;
} queue;

static void run_queue(void *argument);

static atomic_size_t open_contexts;

/* ---- Contexts ---- */

dlgpu_status dlg_host_context_open(dlg_driver_context *context) {
  context_state *state = context->handle = dlg_alloc(sizeof *state);
  if (!state) return dlg_no_memory();
  dlg_mutex_init(&state->lock);
  dlg_process_commit();
  atomic_fetch_add(&open_contexts, 1);
  return DLGPU_OK;
}

void dlg_host_context_close(dlg_driver_context *context) {
  context_state *state = context->handle;
  while (atomic_load(&state->users))
    dlg_thread_yield();
  dlg_release(state);
  if (atomic_fetch_sub(&open_contexts, 1) == 1) dlg_host_dismiss_workers();
}

static void lose(context_state *context, const dlg_failure_record *failure) {
  dlg_lock(&context->lock);
  if (!atomic_load(&context->is_lost)) context->failure = *failure;
  atomic_store(&context->is_lost, true);
  dlg_unlock(&context->lock);
}

static dlgpu_status health_of(const context_state *context) {
  return atomic_load(&context->is_lost) ? dlg_failure_report(&context->failure) : DLGPU_OK;
}

/* ---- Running tasks ---- */

/* With no thread to be had, this one does the work. */
static void resume(queue *q) {
  if (!dlg_host_hire(run_queue, q)) run_queue(q);
}

static void release_event(event *e) {
  if (atomic_fetch_sub(&e->holds, 1) == 1) dlg_release(e);
}

static void complete(event *e) {
  dlg_lock(&e->lock);
  e->done_ns = dlg_now_ns();
  atomic_store(&e->is_done, true);
  queue *parked = e->parked;
  dlg_wake_all(&e->done);
  dlg_unlock(&e->lock);
  for (queue *next; parked; parked = next) {
    next = parked->next_parked;
    resume(parked);
  }
}

/* False if the event is done, and there is no need. */
static bool park(queue *q, event *e) {
  atomic_fetch_add(&e->holds, 1);
  dlg_lock(&e->lock);
  bool waits = !atomic_load(&e->is_done);
  if (waits) {
    q->next_parked = e->parked;
    e->parked = q;
  }
  dlg_unlock(&e->lock);
  release_event(e);
  return waits;
}

static void run_launch(queue *q, const task *t) {
  if (t->scratch) {
    dlg_pages_release(q->scratch);
    q->scratch = t->scratch;
  }
  if (!atomic_load(&q->context->is_lost)) dlg_host_launch_run(t->launch, q->scratch, &q->failure);
  if (q->failure.claim) lose(q->context, &q->failure);
  dlg_host_launch_release(t->launch);
}

static void run_task(queue *q, task *t) {
  switch (t->kind) {
  case COPY: dlg_host_run_copy(&t->copy); break;
  case FILL: dlg_host_run_fill(&t->fill); break;
  case LAUNCH: run_launch(q, t); break;
  case RECORD: complete(t->event); break;
  case WAIT: break;
  }
  if (t->kind == RECORD || t->kind == WAIT) release_event(t->event);
}

static void release_queue(queue *q) {
  context_state *context = q->context;
  dlg_pages_release(q->scratch);
  dlg_release(q);
  atomic_fetch_sub(&context->users, 1);
}

/* Takes `done` off the list, and returns the next task; or NULL, and then the stream has no thread.
 */
static task *next_task(queue *q, task *done) {
  dlg_lock(&q->lock);
  if (done) {
    dlg_list_remove(&done->link);
    dlg_release(done);
    atomic_fetch_add(&q->finished, 1);
    dlg_wake_all(&q->progressed);
  }
  task *next = q->tasks.next == &q->tasks ? NULL : DLG_ITEM(q->tasks.next, task, link);
  q->is_running = next;
  bool is_over = !next && q->is_closed;
  dlg_unlock(&q->lock);
  if (is_over) release_queue(q);
  return next;
}

static void run_queue(void *argument) {
  queue *q = argument;
  for (task *t = NULL; (t = next_task(q, t)); run_task(q, t))
    if (t->kind == WAIT && park(q, t->event)) return;
}

/* ---- Queueing ---- */

/* The caller holds the stream's lock, which this releases. */
static void add_and_unlock(queue *q, task *t) {
  dlg_list_append(&q->tasks, &t->link);
  atomic_fetch_add(&q->queued, 1);
  bool starts = !q->is_running;
  q->is_running = true;
  dlg_unlock(&q->lock);
  if (starts) resume(q);
}

static dlgpu_status add(const dlg_driver_stream *stream, task wanted) {
  queue *q = stream->handle;
  task *t = dlg_alloc(sizeof *t);
  if (!t) return dlg_no_memory();
  *t = wanted;
  if (t->kind == RECORD || t->kind == WAIT) atomic_fetch_add(&t->event->holds, 1);
  dlg_lock(&q->lock);
  add_and_unlock(q, t);
  return DLGPU_OK;
}

dlgpu_status dlg_host_copy(const dlg_driver_stream *stream, const dlg_copy *copy, bool wait) {
  if (!wait) return add(stream, (task){.kind = COPY, .copy = *copy});
  DLG_TRY(dlg_host_stream_finish(stream));
  dlg_host_run_copy(copy);
  return DLGPU_OK;
}

dlgpu_status dlg_host_fill(const dlg_driver_stream *stream, const dlg_fill *fill) {
  return add(stream, (task){.kind = FILL, .fill = *fill});
}

/* The memory that its blocks need is taken now, while a lack of it can still be told. */
static dlgpu_status add_launch(queue *q, task *t) {
  size_t size = dlg_host_scratch_bytes(t->launch);
  dlg_lock(&q->lock);
  if (size > q->scratch_bytes && !(t->scratch = dlg_pages_alloc(size))) {
    dlg_unlock(&q->lock);
    return dlg_fail(
        DLGPU_ERR_OUT_OF_MEMORY,
        "out of host memory, for the %zu bytes of a block's variables; try a smaller block", size);
  }
  q->scratch_bytes = dlg_max(q->scratch_bytes, size);
  add_and_unlock(q, t);
  return DLGPU_OK;
}

dlgpu_status dlg_host_queue_launch(const dlg_driver_stream *stream, const dlg_launch *launch) {
  task *t = dlg_alloc(sizeof *t);
  if (!t) return dlg_no_memory();
  t->kind = LAUNCH;
  queue *q = stream->handle;
  t->launch = dlg_host_launch_new(stream->context->device, launch, &q->context->users);
  dlgpu_status status = t->launch ? add_launch(q, t) : dlg_no_memory();
  if (status == DLGPU_OK) return DLGPU_OK;
  if (t->launch) dlg_host_launch_release(t->launch);
  dlg_release(t);
  return status;
}

/* ---- Streams ---- */

dlgpu_status dlg_host_stream_open(dlg_driver_stream *stream, bool high_priority) {
  (void)high_priority;
  queue *q = stream->handle = dlg_alloc(sizeof *q);
  if (!q) return dlg_no_memory();
  q->context = stream->context->handle;
  atomic_fetch_add(&q->context->users, 1);
  q->tasks = (dlg_link){&q->tasks, &q->tasks};
  dlg_mutex_init(&q->lock);
  dlg_condition_init(&q->progressed);
  return DLGPU_OK;
}

void dlg_host_stream_close(dlg_driver_stream *stream) {
  queue *q = stream->handle;
  dlg_lock(&q->lock);
  q->is_closed = true;
  bool is_over = !q->is_running;
  dlg_unlock(&q->lock);
  if (is_over) release_queue(q);
}

dlgpu_status dlg_host_stream_finish(const dlg_driver_stream *stream) {
  queue *q = stream->handle;
  size_t wanted = atomic_load(&q->queued);
  if (dlg_host_spin_until(&q->finished, wanted)) return health_of(q->context);
  dlg_lock(&q->lock);
  while (atomic_load(&q->finished) < wanted)
    dlg_wait(&q->progressed, &q->lock);
  dlg_unlock(&q->lock);
  return health_of(q->context);
}

dlgpu_status dlg_host_stream_query(const dlg_driver_stream *stream, bool *idle) {
  queue *q = stream->handle;
  size_t wanted = atomic_load(&q->queued);
  *idle = atomic_load(&q->finished) >= wanted;
  return *idle ? health_of(q->context) : DLGPU_OK;
}

dlgpu_status dlg_host_stream_wait(const dlg_driver_stream *stream, void *handle) {
  event *e = handle;
  return atomic_load(&e->is_done) ? DLGPU_OK : add(stream, (task){.kind = WAIT, .event = e});
}

/* ---- Events ---- */

static event *new_event(bool sleeps) {
  event *e = dlg_alloc(sizeof *e);
  if (!e) return NULL;
  atomic_init(&e->holds, 1);
  e->sleeps = sleeps;
  dlg_mutex_init(&e->lock);
  dlg_condition_init(&e->done);
  return e;
}

dlgpu_status dlg_host_gate_open(const dlg_driver_context *context, void **handle) {
  (void)context;
  *handle = new_event(true);
  return *handle ? DLGPU_OK : dlg_no_memory();
}

void dlg_host_gate_lift(const dlg_driver_context *context, void *handle) {
  (void)context;
  complete(handle);
}

dlgpu_status dlg_host_event_record(const dlg_driver_stream *stream, unsigned flags, void **handle) {
  event *e = new_event(flags & DLG_EVENT_SLEEPS);
  if (!e) return dlg_no_memory();
  dlgpu_status status = add(stream, (task){.kind = RECORD, .event = e});
  if (status == DLGPU_OK)
    *handle = e;
  else
    dlg_release(e);
  return status;
}

void dlg_host_event_close(const dlg_driver_context *context, void *handle) {
  (void)context;
  release_event(handle);
}

dlgpu_status dlg_host_event_finish(const dlg_driver_context *context, void *handle) {
  event *e = handle;
  if (!e->sleeps && dlg_host_spin_until(&e->is_done, true)) return health_of(context->handle);
  dlg_lock(&e->lock);
  while (!atomic_load(&e->is_done))
    dlg_wait(&e->done, &e->lock);
  dlg_unlock(&e->lock);
  return health_of(context->handle);
}

dlgpu_status dlg_host_event_query(const dlg_driver_context *context, void *handle, bool *done) {
  *done = atomic_load(&((event *)handle)->is_done);
  return *done ? health_of(context->handle) : DLGPU_OK;
}

dlgpu_status dlg_host_event_elapsed(const dlg_driver_context *context, void *start, void *end,
                                    double *milliseconds) {
  (void)context;
  *milliseconds = (double)(int64_t)(((event *)end)->done_ns - ((event *)start)->done_ns) / 1e6;
  return DLGPU_OK;
}
