/* Calling the library without the GIL, and raising its failures. */
#include "core.h"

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
