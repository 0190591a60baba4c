/* Streams and events. */
#include "core.h"

/* Destroying it does nothing, and it is valid only while its context is. */
FUNCTION(default_stream) {
  PyObject *parent;
  dlgpu_context *context;
  if (!PyArg_ParseTuple(args, "O", &parent) || !as_context(parent, &context)) return NULL;
  return new_handle(STREAM, dlgpu_context_stream(context), parent);
}

FUNCTION(stream_create) {
  dlgpu_context *context;
  dlgpu_stream *stream;
  int is_urgent;
  if (!PyArg_ParseTuple(args, "O&p", as_context, &context, &is_urgent) ||
      !CALL(dlgpu_stream_create(context, is_urgent ? DLGPU_STREAM_HIGH_PRIORITY : 0, &stream)))
    return NULL;
  return new_handle(STREAM, stream, NULL);
}

FUNCTION(stream_wrap) {
  dlgpu_context *context;
  dlgpu_stream *stream;
  size_t native;
  PyObject *owner;
  if (!PyArg_ParseTuple(args, "O&O&O", as_context, &context, as_size, &native, &owner) ||
      !CALL(dlgpu_stream_wrap(context, (void *)native, &stream)))
    return NULL;
  return new_handle(STREAM, stream, owner);
}

FUNCTION(stream_native) {
  dlgpu_stream *stream;
  if (!PyArg_ParseTuple(args, "O&", as_stream, &stream)) return NULL;
  return PyLong_FromVoidPtr(dlgpu_stream_native(stream));
}

FUNCTION(stream_synchronize) {
  dlgpu_stream *stream;
  return none_if(PyArg_ParseTuple(args, "O&", as_stream, &stream) &&
                 CALL(dlgpu_stream_synchronize(stream)));
}

FUNCTION(stream_query) {
  dlgpu_stream *stream;
  bool is_idle;
  if (!PyArg_ParseTuple(args, "O&", as_stream, &stream) ||
      !CALL(dlgpu_stream_query(stream, &is_idle)))
    return NULL;
  return PyBool_FromLong(is_idle);
}

FUNCTION(stream_wait) {
  dlgpu_stream *stream;
  dlgpu_event *event;
  return none_if(PyArg_ParseTuple(args, "O&O&", as_stream, &stream, as_event, &event) &&
                 CALL(dlgpu_stream_wait(stream, event)));
}

FUNCTION(event_record) {
  dlgpu_stream *stream;
  dlgpu_event *event;
  int is_timed;
  if (!PyArg_ParseTuple(args, "O&p", as_stream, &stream, &is_timed) ||
      !CALL(dlgpu_event_record(stream, is_timed ? 0 : DLGPU_EVENT_UNTIMED, &event)))
    return NULL;
  return new_handle(EVENT, event, NULL);
}

FUNCTION(event_query) {
  dlgpu_event *event;
  bool is_done;
  if (!PyArg_ParseTuple(args, "O&", as_event, &event) || !CALL(dlgpu_event_query(event, &is_done)))
    return NULL;
  return PyBool_FromLong(is_done);
}

FUNCTION(event_synchronize) {
  dlgpu_event *event;
  return none_if(PyArg_ParseTuple(args, "O&", as_event, &event) &&
                 CALL(dlgpu_event_synchronize(event)));
}

FUNCTION(event_elapsed) {
  dlgpu_event *start, *end;
  double milliseconds;
  if (!PyArg_ParseTuple(args, "O&O&", as_event, &start, as_event, &end) ||
      !CALL(dlgpu_event_elapsed(start, end, &milliseconds)))
    return NULL;
  return PyFloat_FromDouble(milliseconds);
}
