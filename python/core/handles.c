/* The capsules that hold handles, and the converters of arguments. */
#include "core.h"

static const char *const NAMES[KINDS] = {"dlgpu.context", "dlgpu.stream", "dlgpu.event",
                                         "dlgpu.program", "dlgpu.kernel", "dlgpu.graph",
                                         "dlgpu.value"};

static void destroy_capsule(PyObject *capsule) {
  if (is_exiting()) return;
  const char *name = PyCapsule_GetName(capsule);
  PyObject *parent = PyCapsule_GetContext(capsule);
  kind of = 0;
  while (of < KINDS && name != NAMES[of])
    of++;
  if (of < KINDS)
    release(of, PyCapsule_GetPointer(capsule, name), parent);
  else
    Py_XDECREF(parent);
}

PyObject *new_handle(kind of, void *handle, PyObject *parent) {
  PyObject *capsule = PyCapsule_New(handle, NAMES[of], destroy_capsule);
  if (capsule)
    PyCapsule_SetContext(capsule, Py_XNewRef(parent));
  else
    release(of, handle, Py_XNewRef(parent));
  return capsule;
}

PyObject *new_value(value made, PyObject *parent) {
  value *kept = malloc(sizeof *kept);
  if (kept) {
    *kept = made;
    if (made.owns_memory) kept->owner = kept;
    return new_handle(VALUE, kept, parent);
  }
  empty_value(&made);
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
