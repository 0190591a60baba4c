/* Dimensions, arguments, launches and graphs. A dlgpu_dims travels as its bytes. */
#include "core.h"

enum { MOST_ARGUMENTS = 256 };

/* ---- Dimensions ---- */

/* One size, or a tuple of up to three. The other axes keep their values. */
static int as_axes(PyObject *object, void *out) {
  size_t *axes = out;
  if (!PyTuple_Check(object)) return as_size(object, axes);
  Py_ssize_t count = PyTuple_Size(object);
  if (count < 1 || count > 3) {
    PyErr_Format(PyExc_ValueError, "expected sizes along 1 to 3 axes, given %R", object);
    return false;
  }
  for (Py_ssize_t i = 0; i < count; i++)
    if (!as_size(PyTuple_GetItem(object, i), &axes[i])) return false;
  return true;
}

static PyObject *bytes_of(const dlgpu_dims *dims) {
  return PyBytes_FromStringAndSize((const char *)dims, sizeof *dims);
}

FUNCTION(grid) {
  size_t blocks[3] = {1, 1, 1}, threads[3] = {1, 1, 1}, shared_bytes;
  if (!PyArg_ParseTuple(args, "O&O&O&", as_axes, blocks, as_axes, threads, as_size, &shared_bytes))
    return NULL;
  dlgpu_dims dims = dlgpu_grid(blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2]);
  dims.shared_bytes = shared_bytes;
  return bytes_of(&dims);
}

FUNCTION(range) {
  size_t threads[3] = {1, 1, 1}, block[3] = {0}, offset[3] = {0}, shared_bytes;
  int is_exact;
  if (!PyArg_ParseTuple(args, "pO&O&O&O&", &is_exact, as_axes, threads, as_axes, block, as_axes,
                        offset, as_size, &shared_bytes))
    return NULL;
  dlgpu_dims dims = (is_exact ? dlgpu_exactly : dlgpu_cover)(threads[0], threads[1], threads[2]);
  memcpy(dims.block, block, sizeof block);
  memcpy(dims.offset, offset, sizeof offset);
  dims.shared_bytes = shared_bytes;
  return bytes_of(&dims);
}

/* ---- Arguments ---- */

FUNCTION(local) {
  size_t size;
  if (!PyArg_ParseTuple(args, "O&", as_size, &size)) return NULL;
  return new_value((value){.arg = dlgpu_arg_local(size)}, NULL);
}

FUNCTION(sampler) {
  unsigned flags;
  if (!PyArg_ParseTuple(args, "I", &flags)) return NULL;
  return new_value((value){.arg = dlgpu_arg_sampler(flags)}, NULL);
}

static int integer_argument(PyObject *number, dlgpu_arg *out) {
  int overflow;
  long long small = PyLong_AsLongLongAndOverflow(number, &overflow);
  *out = overflow ? dlgpu_arg_uint(PyLong_AsUnsignedLongLong(number)) : dlgpu_arg_int(small);
  return overflow && PyErr_Occurred() ? -1 : 1;
}

/* The package's own objects have their value in an attribute, which they never change. */
static int own_argument(PyObject *object, dlgpu_arg *out) {
  static PyObject *name;
  if (!name && !(name = PyUnicode_InternFromString("_dlgpu_value"))) return -1;
  PyObject *capsule = PyObject_GetAttr(object, name);
  if (!capsule) {
    if (!PyErr_ExceptionMatches(PyExc_AttributeError)) return -1;
    PyErr_Clear();
    return 0;
  }
  const value *held = handle_in(capsule, VALUE);
  if (held) *out = held->arg;
  Py_DECREF(capsule);
  return held ? 1 : -1;
}

/* 1 if it is an argument as it is, 0 if it needs converting first, and -1 after an error. Long
 * bytes are not copied, so the object must outlive the argument. */
static int to_argument(PyObject *object, dlgpu_arg *out) {
  if (PyLong_Check(object)) return integer_argument(object, out);
  if (PyFloat_CheckExact(object))
    *out = dlgpu_arg_float(PyFloat_AsDouble(object));
  else if (object == Py_None)
    *out = dlgpu_arg_mem((dlgpu_mem){0});
  else if (PyBytes_CheckExact(object))
    *out = dlgpu_arg_bytes(PyBytes_AsString(object), (size_t)PyBytes_Size(object));
  else
    return own_argument(object, out);
  return 1;
}

/* ---- Launches ---- */

/* A launch that lacks only its arguments. `parts` is what it was made from, and keeps those alive.
 */
typedef struct binding {
  dlgpu_stream *stream;
  dlgpu_kernel *kernel;
  dlgpu_dims dims;
  PyObject *parts;
} binding;

enum { FALLBACK = 3 }; /* its place among the parts */

static PyObject *fall_back(const binding *bound, PyObject *const *given, Py_ssize_t count) {
  PyObject *args = PyTuple_New(count);
  if (!args) return NULL;
  for (Py_ssize_t i = 0; i < count; i++)
    PyTuple_SetItem(args, i, Py_NewRef(given[i]));
  PyObject *result = PyObject_Call(PyTuple_GetItem(bound->parts, FALLBACK), args, NULL);
  Py_DECREF(args);
  return result;
}

static PyObject *launch(PyObject *capsule, PyObject *const *given, Py_ssize_t count) {
  const binding *bound = PyCapsule_GetPointer(capsule, NULL);
  dlgpu_arg args[MOST_ARGUMENTS];
  if (count > MOST_ARGUMENTS)
    return PyErr_Format(PyExc_TypeError, "no kernel takes %zd arguments", count);
  for (Py_ssize_t i = 0; i < count; i++) {
    int outcome = to_argument(given[i], &args[i]);
    if (outcome != 1) return outcome ? NULL : fall_back(bound, given, count);
  }
  return none_if(
      CALL(dlgpu_launch(bound->stream, bound->kernel, bound->dims, args, (size_t)count)));
}

static void unbind(PyObject *capsule) {
  binding *bound = PyCapsule_GetPointer(capsule, NULL);
  Py_DECREF(bound->parts);
  free(bound);
}

/* Makes a function that launches, or calls the fallback if some argument needs converting. It does
 * not see a recorder end, so one that is bound to a recorder must not be kept. */
FUNCTION(bind) {
  static PyMethodDef method = {"launch", (PyCFunction)(void (*)(void))launch, METH_FASTCALL, NULL};
  binding made = {.parts = args};
  const char *dims;
  Py_ssize_t size;
  PyObject *fallback;
  if (!PyArg_ParseTuple(args, "O&O&y#O", as_stream, &made.stream, as_kernel, &made.kernel, &dims,
                        &size, &fallback))
    return NULL;
  if (size != sizeof made.dims) return PyErr_Format(PyExc_TypeError, "these are no dimensions");
  memcpy(&made.dims, dims, sizeof made.dims);
  binding *bound = malloc(sizeof *bound);
  if (!bound) return PyErr_NoMemory();
  *bound = made;
  PyObject *capsule = PyCapsule_New(bound, NULL, unbind);
  if (!capsule) {
    free(bound);
    return NULL;
  }
  Py_INCREF(args);
  PyObject *function = PyCFunction_NewEx(&method, capsule, NULL);
  Py_DECREF(capsule);
  return function;
}

/* ---- Graphs ---- */

FUNCTION(graph_begin) {
  dlgpu_context *context;
  dlgpu_stream *recorder;
  if (!PyArg_ParseTuple(args, "O&", as_context, &context) ||
      !CALL(dlgpu_graph_begin(context, &recorder)))
    return NULL;
  return new_handle(STREAM, recorder, NULL);
}

FUNCTION(graph_end) {
  PyObject *capsule;
  dlgpu_stream *recorder;
  dlgpu_graph *graph;
  if (!PyArg_ParseTuple(args, "O", &capsule) || !as_stream(capsule, &recorder)) return NULL;
  disown(capsule);
  return CALL(dlgpu_graph_end(recorder, &graph)) ? new_handle(GRAPH, graph, NULL) : NULL;
}

FUNCTION(graph_set_arg) {
  dlgpu_graph *graph;
  size_t launch, index;
  PyObject *given;
  dlgpu_arg arg;
  if (!PyArg_ParseTuple(args, "O&O&O&O", as_graph, &graph, as_size, &launch, as_size, &index,
                        &given))
    return NULL;
  int outcome = to_argument(given, &arg);
  if (!outcome) PyErr_Format(PyExc_TypeError, "a graph cannot take %R", given);
  return none_if(outcome == 1 && CALL(dlgpu_graph_set_arg(graph, launch, index, arg)));
}

FUNCTION(graph_launch) {
  dlgpu_stream *stream;
  dlgpu_graph *graph;
  return none_if(PyArg_ParseTuple(args, "O&O&", as_stream, &stream, as_graph, &graph) &&
                 CALL(dlgpu_graph_launch(stream, graph)));
}
