/* Releasing handles. That may wait for queued work, and a signal does not end the library's waits.
 * So it is done on a thread of its own, which goes on alone after Ctrl-C. */
#include "core.h"

#include <stdatomic.h>

typedef struct chore {
  kind of;
  void *handle;
  PyObject *parent;
  PyThread_type_lock done;
  atomic_bool is_decided; /* its thread sets this when it is done, and its caller to give up */
  struct chore *next;
} chore;

enum { SIGNAL_MICROSECONDS = 50000 }; /* a signal may go to another thread */

/* Both are written under the GIL. While one that was given up still runs, later ones line up behind
 * it, or each would need a Ctrl-C of its own. */
static chore *last_given_up;
static bool has_exit_begun;

bool is_exiting(void) {
  return has_exit_begun;
}

FUNCTION(stop_releasing) {
  has_exit_begun = true;
  return none_if(PyArg_ParseTuple(args, ""));
}

void empty_value(const value *held) {
  if (held->owns_memory) dlgpu_free(held->array.mem);
  if (held->image.id) dlgpu_image_destroy(held->image);
}

static void release_now(kind of, void *handle) {
  switch (of) {
  case CONTEXT: dlgpu_context_destroy(handle); break;
  case STREAM: dlgpu_stream_destroy(handle); break;
  case EVENT: dlgpu_event_destroy(handle); break;
  case PROGRAM: dlgpu_program_destroy(handle); break;
  case KERNEL: dlgpu_kernel_destroy(handle); break;
  case GRAPH: dlgpu_graph_destroy(handle); break;
  default: empty_value(handle); free(handle);
  }
}

/* ---- On the chore's own thread ---- */

static void discard(chore *c) {
  Py_XDECREF(c->parent);
  if (c->done) PyThread_free_lock(c->done);
  free(c);
}

static chore *next_after(chore *done) {
  if (is_exiting()) return NULL;
  PyGILState_STATE state = PyGILState_Ensure();
  Py_CLEAR(done->parent); /* which may add to the line */
  chore *next = done->next;
  if (last_given_up == done) last_given_up = NULL;
  discard(done);
  PyGILState_Release(state);
  return next;
}

static void serve(void *argument) {
  chore *c = argument;
  release_now(c->of, c->handle);
  if (!atomic_exchange(&c->is_decided, true)) {
    PyThread_release_lock(c->done);
    return;
  }
  while ((c = next_after(c)))
    release_now(c->of, c->handle);
}

/* ---- On the caller's ---- */

static int raise_error(void *error) {
  PyErr_SetObject((PyObject *)Py_TYPE((PyObject *)error), error);
  Py_DECREF((PyObject *)error);
  return -1;
}

/* A destructor cannot raise, so what a handler does is raised once Python runs again. */
static bool is_interrupted(void) {
  PyObject *type, *error, *traceback;
  if (PyErr_CheckSignals() == 0) return false;
  PyErr_Fetch(&type, &error, &traceback);
  PyErr_NormalizeException(&type, &error, &traceback);
  if (Py_AddPendingCall(raise_error, error) != 0) Py_DECREF(error);
  Py_DECREF(type);
  Py_XDECREF(traceback);
  return true;
}

static bool is_done_soon(chore *c) {
  PyThreadState *state = PyEval_SaveThread();
  PyLockStatus status = PyThread_acquire_lock_timed(c->done, SIGNAL_MICROSECONDS, 1);
  PyEval_RestoreThread(state);
  return status == PY_LOCK_ACQUIRED;
}

static void await(chore *c) {
  while (!is_done_soon(c))
    if (is_interrupted() && !atomic_exchange(&c->is_decided, true)) {
      last_given_up = c;
      return;
    }
  discard(c);
}

/* False if there is no room for that, and then nothing has been done. */
static bool release_elsewhere(kind of, void *handle, PyObject *parent) {
  chore *c = malloc(sizeof *c);
  if (!c) return false;
  *c = (chore){.of = of, .handle = handle, .parent = parent};
  if (last_given_up) {
    last_given_up->next = c;
    last_given_up = c;
    return true;
  }
  c->done = PyThread_allocate_lock();
  if (c->done && PyThread_acquire_lock(c->done, WAIT_LOCK) &&
      PyThread_start_new_thread(serve, c) != (unsigned long)-1) {
    await(c);
    return true;
  }
  c->parent = NULL;
  discard(c);
  return false;
}

void release(kind of, void *handle, PyObject *parent) {
  PyObject *type, *error, *traceback; /* one may be on its way */
  PyErr_Fetch(&type, &error, &traceback);
  bool may_wait = of == VALUE ? ((const value *)handle)->may_wait : of != EVENT;
  if (!may_wait || !release_elsewhere(of, handle, parent)) {
    PyThreadState *state = PyEval_SaveThread();
    release_now(of, handle);
    PyEval_RestoreThread(state);
    Py_XDECREF(parent);
  }
  PyErr_Restore(type, error, traceback);
}
