/* The module itself, failures, and the capsules that hold handles. */
#include "core.h"

/* ---- Failures ---- */

PyObject *text_of(const char *text) {
  return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

/* The sentence is copied first: any Python code may release objects, and so replace it. */
bool succeeded(dlgpu_status status) {
  if (status == DLGPU_OK) return true;
  int native = dlgpu_last_native_error();
  PyObject *sentence = text_of(dlgpu_last_error());
  PyObject *errors = sentence ? PyImport_ImportModule("dlgpu._errors") : NULL;
  PyObject *error = errors ? PyObject_CallMethod(errors, "error_for", "sOi",
                                                 dlgpu_status_name(status), sentence, native)
                           : NULL;
  if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
  Py_XDECREF(error);
  Py_XDECREF(errors);
  Py_XDECREF(sentence);
  return false;
}

static _Thread_local PyThreadState *paused;

void let_others_run(void) {
  paused = PyEval_SaveThread();
}

bool resume(dlgpu_status status) {
  PyEval_RestoreThread(paused);
  return succeeded(status);
}

/* ---- Handles ---- */

static const char *const NAMES[KINDS] = {"dlgpu.context", "dlgpu.stream", "dlgpu.event",
                                         "dlgpu.program", "dlgpu.kernel", "dlgpu.graph",
                                         "dlgpu.value"};
static bool has_exit_begun;

bool is_exiting(void) {
  return has_exit_begun;
}

static void release_value(value *held) {
  if (held->owns_memory) dlgpu_free(held->array.mem);
  if (held->image.id) dlgpu_image_destroy(held->image);
  free(held);
}

static void release(kind of, void *handle) {
  PyThreadState *state = PyEval_SaveThread();
  switch (of) {
  case CONTEXT: dlgpu_context_destroy(handle); break;
  case STREAM: dlgpu_stream_destroy(handle); break;
  case EVENT: dlgpu_event_destroy(handle); break;
  case PROGRAM: dlgpu_program_destroy(handle); break;
  case KERNEL: dlgpu_kernel_destroy(handle); break;
  case GRAPH: dlgpu_graph_destroy(handle); break;
  default: release_value(handle);
  }
  PyEval_RestoreThread(state);
}

static void destroy_capsule(PyObject *capsule) {
  if (has_exit_begun) return;
  const char *name = PyCapsule_GetName(capsule);
  for (kind of = 0; of < KINDS; of++)
    if (name == NAMES[of]) release(of, PyCapsule_GetPointer(capsule, name));
  Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

PyObject *new_handle(kind of, void *handle, PyObject *parent) {
  PyObject *capsule = PyCapsule_New(handle, NAMES[of], destroy_capsule);
  if (capsule)
    PyCapsule_SetContext(capsule, Py_XNewRef(parent));
  else
    release(of, handle);
  return capsule;
}

PyObject *new_value(value made, PyObject *parent) {
  value *kept = malloc(sizeof *kept);
  if (kept) {
    *kept = made;
    return new_handle(VALUE, kept, parent);
  }
  if (made.owns_memory) dlgpu_free(made.array.mem);
  if (made.image.id) dlgpu_image_destroy(made.image);
  return PyErr_NoMemory();
}

void *handle_in(PyObject *capsule, kind of) {
  if (PyCapsule_IsValid(capsule, NAMES[of])) return PyCapsule_GetPointer(capsule, NAMES[of]);
  return PyErr_Format(PyExc_TypeError, "expected a live %s, given %R", NAMES[of], capsule);
}

void disown(PyObject *capsule) {
  PyCapsule_SetName(capsule, "dlgpu.ended");
}

#define CONVERTER(name, of)               \
  int name(PyObject *object, void *out) { \
    void *handle = handle_in(object, of); \
    memcpy(out, &handle, sizeof handle);  \
    return handle != NULL;                \
  }
CONVERTER(as_context, CONTEXT)
CONVERTER(as_stream, STREAM)
CONVERTER(as_event, EVENT)
CONVERTER(as_program, PROGRAM)
CONVERTER(as_kernel, KERNEL)
CONVERTER(as_graph, GRAPH)
CONVERTER(as_value, VALUE)

int as_size(PyObject *object, void *out) {
  PyObject *number = PyNumber_Index(object);
  if (!number) return false;
  size_t size = *(size_t *)out = PyLong_AsSize_t(number);
  Py_DECREF(number);
  if (size != SIZE_MAX || !PyErr_Occurred()) return true;
  PyErr_Clear();
  PyErr_Format(PyExc_ValueError, "%R is negative or too large for a size", object);
  return false;
}

/* ---- The module ---- */

FUNCTION(version) {
  return PyArg_ParseTuple(args, "") ? text_of(dlgpu_version()) : NULL;
}

FUNCTION(configure) {
  const char *key, *setting;
  return none_if(PyArg_ParseTuple(args, "sz", &key, &setting) &&
                 CALL(dlgpu_configure(key, setting)));
}

FUNCTION(stop_releasing) {
  has_exit_begun = true;
  return none_if(PyArg_ParseTuple(args, ""));
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
#define METHOD(name) {#name, core_##name, METH_VARARGS, NULL},
  static PyMethodDef methods[] = {FUNCTIONS(METHOD){0}};
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "dlgpu._core", .m_size = -1,
                               .m_methods = methods};
  return PyModule_Create(&module);
}
