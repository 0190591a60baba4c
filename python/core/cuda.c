/* What sharing memory and streams with other libraries needs of CUDA's driver itself. */
#include "core.h"

/* A wrapped stream would have to be waited for when it is released, so this goes to the driver. */
typedef struct driver {
  int (*create)(void **event, unsigned flags);
  int (*record)(void *event, void *stream);
  int (*wait)(void *stream, void *event, unsigned flags);
  int (*destroy)(void *event);
} driver;

static dlgpu_status find_driver(driver *out) {
  static const char *const NAMES[] = {"cuEventCreate", "cuEventRecord", "cuStreamWaitEvent",
                                      "cuEventDestroy_v2"};
  dlgpu_function found[4] = {0};
  dlgpu_status status = DLGPU_OK;
  for (size_t i = 0; i < 4 && status == DLGPU_OK; i++)
    status = dlgpu_native_symbol(DLGPU_LIB_CUDA, NAMES[i], &found[i]);
  *out = (driver){(int (*)(void **, unsigned))found[0], (int (*)(void *, void *))found[1],
                  (int (*)(void *, void *, unsigned))found[2], (int (*)(void *))found[3]};
  return status;
}

/* Later work on `second` starts after what `first` has been given so far. */
static dlgpu_status order(const driver *cuda, dlgpu_context *context, void *first, void *second) {
  enum { UNTIMED = 2 };
  dlgpu_status status = dlgpu_context_push(context);
  if (status != DLGPU_OK) return status;
  void *event;
  int result = cuda->create(&event, UNTIMED);
  if (!result) {
    result = cuda->record(event, first);
    if (!result) result = cuda->wait(second, event, 0);
    cuda->destroy(event);
  }
  dlgpu_context_pop(context);
  return dlgpu_native_check(DLGPU_LIB_CUDA, result);
}

static PyObject *order_with_foreign(PyObject *args, bool is_ours_first) {
  static driver cuda; /* written only under the GIL */
  dlgpu_stream *stream;
  size_t handle;
  if (!PyArg_ParseTuple(args, "O&O&", as_stream, &stream, as_size, &handle)) return NULL;
  if (!cuda.destroy && !succeeded(find_driver(&cuda))) return NULL;
  void *ours = dlgpu_stream_native(stream), *foreign = (void *)handle;
  return none_if(ours == foreign ||
                 CALL(order(&cuda, dlgpu_stream_context(stream), is_ours_first ? ours : foreign,
                            is_ours_first ? foreign : ours)));
}

FUNCTION(follow_foreign) {
  return order_with_foreign(args, false);
}

FUNCTION(lead_foreign) {
  return order_with_foreign(args, true);
}

/* The device that holds an address, or None if the driver does not tell. */
FUNCTION(ordinal_at) {
  enum { DEVICE_ORDINAL = 9 };
  size_t address;
  dlgpu_function ask;
  if (!PyArg_ParseTuple(args, "O&", as_size, &address) ||
      !CALL(dlgpu_native_symbol(DLGPU_LIB_CUDA, "cuPointerGetAttributes", &ask)))
    return NULL;
  int attribute = DEVICE_ORDINAL, ordinal = -1;
  void *answer = &ordinal;
  int result = ((int (*)(unsigned, int *, void **, uint64_t))ask)(1, &attribute, &answer, address);
  return result || ordinal < 0 ? Py_NewRef(Py_None) : PyLong_FromLong(ordinal);
}
