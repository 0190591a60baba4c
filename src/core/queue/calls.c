/* Functions of the host that later work waits for. Where the driver has none, each is a callback,
 * and behind it the stream waits at a gate. */
#include "base/alloc.h"
#include "core/queue/callbacks.h"
#include "core/queue/submit.h"

typedef struct call {
  atomic_int holds; /* the caller's and the callback's */
  dlgpu_context *context;
  void *gate;
  dlgpu_callback run;
  void *user;
} call;

static void let_go(call *c) {
  if (atomic_fetch_sub(&c->holds, 1) > 1) return;
  c->context->backend->event_close(&c->context->driver, c->gate);
  dlg_release(c);
}

static void lift_gate(call *c) {
  c->context->backend->gate_lift(&c->context->driver, c->gate);
  let_go(c);
}

static void run_and_lift_gate(dlgpu_status result, void *argument) {
  call *c = argument;
  c->run(result, c->user);
  lift_gate(c);
}

/* The callback is queued, so it is too late to fail. If the stream cannot wait, the caller does. */
static void wait_at_gate(dlgpu_stream *stream, void *gate) {
  if (stream->context->backend->stream_wait(&stream->driver, gate) != DLGPU_OK)
    dlg_callbacks_await(stream, dlg_callbacks_queued(stream));
}

/* The callback comes first. Otherwise another thread's could get ahead of it, and wait for ever
 * for work that is behind the gate. */
static dlgpu_status call_at_gate(dlgpu_stream *stream, dlgpu_callback run, void *user) {
  dlgpu_context *context = stream->context;
  call *c = dlg_alloc(sizeof *c);
  if (!c) return dlg_no_memory();
  *c = (call){.holds = 2, .context = context, .run = run, .user = user};
  dlgpu_status status = context->backend->gate_open(&context->driver, &c->gate);
  if (status != DLGPU_OK) {
    dlg_release(c);
    return status;
  }
  status = dlg_callbacks_add(stream, DLG_GATED_CALL, run_and_lift_gate, c);
  if (status == DLGPU_OK)
    wait_at_gate(stream, c->gate);
  else
    lift_gate(c);
  let_go(c); /* NOLINT(clang-analyzer-unix.Malloc): there were two holds */
  return status;
}

static dlgpu_status queue_call(dlgpu_stream *stream, dlgpu_callback run, void *user) {
  DLG_TRY(dlg_check_stream(stream));
  if (!run) return dlg_invalid("the function is NULL");
  const dlg_backend *backend = stream->context->backend;
  dlgpu_status status = backend->stream_call ? backend->stream_call(&stream->driver, run, user)
                                             : call_at_gate(stream, run, user);
  dlg_stream_stamp(stream);
  return status;
}

dlgpu_status dlgpu_stream_call(dlgpu_stream *stream, dlgpu_callback run, void *user) {
  return dlg_finish_work(__func__, stream, queue_call(stream, run, user));
}
