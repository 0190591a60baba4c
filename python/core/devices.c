/* Finding devices, and opening one. */
#include "core.h"

static PyObject *fields_of(const dlgpu_device *d) {
  const char *type = d->type == DLGPU_DEVICE_GPU   ? "gpu"
                     : d->type == DLGPU_DEVICE_CPU ? "cpu"
                                                   : "other";
  const char *backend = d->backend == DLGPU_BACKEND_CUDA     ? "cuda"
                        : d->backend == DLGPU_BACKEND_OPENCL ? "opencl"
                                                             : "host";
  return Py_BuildValue(
      "{ss ss sN si sN sN sN sN sK sn sn sn sn sN sN}", "backend", backend, "type", type,
      "selector", text_of(d->selector), "ordinal", d->ordinal, "name", text_of(d->name), "vendor",
      text_of(d->vendor), "driver_version", text_of(d->driver_version), "arch", text_of(d->arch),
      "total_memory", (unsigned long long)d->total_memory, "max_block_threads",
      (Py_ssize_t)d->max_block_threads, "max_shared_bytes", (Py_ssize_t)d->max_shared_bytes,
      "warp_size", (Py_ssize_t)d->warp_size, "compute_units", (Py_ssize_t)d->compute_units,
      "has_fp64", PyBool_FromLong(d->has_fp64), "has_compiler", PyBool_FromLong(d->has_compiler));
}

FUNCTION(available) {
  const char *selector;
  if (!PyArg_ParseTuple(args, "z", &selector)) return NULL;
  let_others_run();
  bool is_there = dlgpu_available(selector);
  resume(DLGPU_OK);
  return PyBool_FromLong(is_there);
}

/* Asking one by one tells a malformed selector from one that has no more matches. */
FUNCTION(devices) {
  const char *selector;
  PyObject *found = PyArg_ParseTuple(args, "z", &selector) ? PyList_New(0) : NULL;
  for (size_t i = 0; found; i++) {
    const dlgpu_device *device;
    let_others_run();
    dlgpu_status status = dlgpu_device_get(selector, i, &device);
    bool is_past_last = status == DLGPU_ERR_UNAVAILABLE;
    bool is_well = resume(is_past_last ? DLGPU_OK : status);
    if (is_past_last) break;
    PyObject *fields = is_well ? fields_of(device) : NULL;
    if (!fields || PyList_Append(found, fields) < 0) Py_CLEAR(found);
    Py_XDECREF(fields);
  }
  return found;
}

FUNCTION(describe) {
  const char *selector;
  if (!PyArg_ParseTuple(args, "z", &selector)) return NULL;
  let_others_run();
  size_t size = dlgpu_describe(selector, NULL, 0) + 1;
  char *text = malloc(size);
  if (text) dlgpu_describe(selector, text, size);
  resume(DLGPU_OK);
  PyObject *report = text ? text_of(text) : PyErr_NoMemory();
  free(text);
  return report;
}

FUNCTION(context_create) {
  const char *selector;
  dlgpu_context *context;
  if (!PyArg_ParseTuple(args, "z", &selector) || !CALL(dlgpu_context_create(selector, &context)))
    return NULL;
  return new_handle(CONTEXT, context, NULL);
}

FUNCTION(context_device) {
  dlgpu_context *context;
  if (!PyArg_ParseTuple(args, "O&", as_context, &context)) return NULL;
  return fields_of(dlgpu_context_device(context));
}
