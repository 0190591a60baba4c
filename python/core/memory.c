/* Arrays and images. A type is a dlgpu_type, and sizes are in bytes. */
#include "core.h"

/* The pool may have no room for memory of this size. */
enum { LARGE_BYTES = 16 << 20 };

/* Completes `made` with the memory. */
static PyObject *new_array(value made, dlgpu_mem mem, int type, PyObject *parent) {
  size_t element = dlgpu_type_size((dlgpu_type)type);
  made.array = (dlgpu_array){mem, (dlgpu_type)type, element ? (size_t)mem.size / element : 0};
  made.arg = dlgpu_arg_array(made.array);
  return new_value(made, parent);
}

FUNCTION(allocate) {
  dlgpu_context *context;
  size_t size;
  int type;
  dlgpu_mem mem;
  if (!PyArg_ParseTuple(args, "O&O&i", as_context, &context, as_size, &size, &type) ||
      !CALL(dlgpu_malloc(context, size, &mem)))
    return NULL;
  return new_array((value){.owns_memory = true, .may_wait = size >= LARGE_BYTES}, mem, type, NULL);
}

/* dlgpu_free waits for the memory's last use, and only then is its owner let go. */
FUNCTION(wrap) {
  dlgpu_context *context;
  size_t address, size;
  int type;
  PyObject *owner;
  dlgpu_mem mem;
  if (!PyArg_ParseTuple(args, "O&O&O&iO", as_context, &context, as_size, &address, as_size, &size,
                        &type, &owner) ||
      !CALL(dlgpu_mem_wrap(context, address, 0, size, NULL, NULL, &mem)))
    return NULL;
  return new_array((value){.owns_memory = true, .may_wait = true}, mem, type, owner);
}

/* Views of views all hold the one that they began with, so that no long chain can form. */
FUNCTION(view) {
  PyObject *parent;
  value *whole;
  size_t offset, size;
  int type;
  if (!PyArg_ParseTuple(args, "OO&O&i", &parent, as_size, &offset, as_size, &size, &type) ||
      !as_value(parent, &whole))
    return NULL;
  return new_array((value){.owner = whole->owner}, dlgpu_slice(whole->array.mem, offset, size),
                   type, whole->owns_memory ? parent : PyCapsule_GetContext(parent));
}

/* From now on the memory is not pooled. That of a program's variable has no owner among values. */
FUNCTION(address) {
  value *of;
  uint64_t address, offset;
  if (!PyArg_ParseTuple(args, "O&", as_value, &of) ||
      !CALL(dlgpu_mem_native(of->array.mem, &address, &offset)))
    return NULL;
  if (of->owner) of->owner->may_wait = true;
  return PyLong_FromUnsignedLongLong(address);
}

/* For borrowed memory whose work has been waited for. */
FUNCTION(note_idle) {
  value *of;
  if (!PyArg_ParseTuple(args, "O&", as_value, &of)) return NULL;
  of->may_wait = false;
  return none_if(true);
}

static dlgpu_status move_bytes(dlgpu_stream *stream, const value *on_device, void *bytes,
                               size_t size, bool is_upload) {
  dlgpu_image image = on_device->image;
  if (image.id)
    return is_upload ? dlgpu_image_from_host(stream, image, NULL, bytes, size)
                     : dlgpu_image_to_host(stream, bytes, size, image, NULL);
  return is_upload ? dlgpu_memcpy_htod(stream, on_device->array.mem, bytes, size)
                   : dlgpu_memcpy_dtoh(stream, bytes, on_device->array.mem, size);
}

static PyObject *transfer(PyObject *args, bool is_upload) {
  dlgpu_stream *stream;
  value *on_device;
  Py_buffer buffer;
  if (!PyArg_ParseTuple(args, is_upload ? "O&O&y*" : "O&O&w*", as_stream, &stream, as_value,
                        &on_device, &buffer))
    return NULL;
  bool is_done = CALL(move_bytes(stream, on_device, buffer.buf, (size_t)buffer.len, is_upload));
  PyBuffer_Release(&buffer);
  return none_if(is_done);
}

FUNCTION(upload) {
  return transfer(args, true);
}

FUNCTION(download) {
  return transfer(args, false);
}

FUNCTION(copy) {
  dlgpu_stream *stream;
  value *to, *from;
  return none_if(
      PyArg_ParseTuple(args, "O&O&O&", as_stream, &stream, as_value, &to, as_value, &from) &&
      CALL(dlgpu_array_copy(stream, to->array, from->array)));
}

FUNCTION(fill) {
  dlgpu_stream *stream;
  value *to;
  const char *pattern;
  Py_ssize_t size;
  return none_if(
      PyArg_ParseTuple(args, "O&O&y#", as_stream, &stream, as_value, &to, &pattern, &size) &&
      CALL(dlgpu_fill(stream, to->array.mem, pattern, (size_t)size)));
}

/* As the bytes of an int64_t, a uint64_t or a double. */
FUNCTION(sum) {
  dlgpu_stream *stream;
  value *of;
  uint64_t total;
  if (!PyArg_ParseTuple(args, "O&O&", as_stream, &stream, as_value, &of) ||
      !CALL(dlgpu_array_sum(stream, of->array, &total)))
    return NULL;
  return PyBytes_FromStringAndSize((const char *)&total, sizeof total);
}

static int as_matrix(PyObject *object, void *out) {
  value *of;
  int is_transposed;
  size_t stride;
  if (!PyArg_ParseTuple(object, "O&pO&", as_value, &of, &is_transposed, as_size, &stride))
    return false;
  *(dlgpu_matrix *)out =
      (dlgpu_matrix){of->array.mem, of->array.type, is_transposed, .batch_stride = stride};
  return true;
}

FUNCTION(gemm) {
  dlgpu_stream *stream;
  dlgpu_gemm_shape shape = {0};
  dlgpu_matrix a, b, c;
  double alpha, beta;
  int may_round;
  if (!PyArg_ParseTuple(args, "O&(O&O&O&O&)pdO&O&dO&", as_stream, &stream, as_size, &shape.m,
                        as_size, &shape.n, as_size, &shape.k, as_size, &shape.batch, &may_round,
                        &alpha, as_matrix, &a, as_matrix, &b, &beta, as_matrix, &c))
    return NULL;
  shape.flags = may_round ? DLGPU_GEMM_TF32 : 0;
  return none_if(CALL(dlgpu_gemm(stream, shape, alpha, a, b, beta, c)));
}

FUNCTION(image_create) {
  dlgpu_context *context;
  dlgpu_image_shape shape = {0};
  int channels, type;
  if (!PyArg_ParseTuple(args, "O&(O&O&O&)ii", as_context, &context, as_size, &shape.width, as_size,
                        &shape.height, as_size, &shape.depth, &channels, &type))
    return NULL;
  shape.channels = (dlgpu_channels)channels;
  shape.type = (dlgpu_texel_type)type;
  dlgpu_image image;
  if (!CALL(dlgpu_image_create(context, shape, &image))) return NULL;
  return new_value((value){dlgpu_arg_image(image), .image = image, .may_wait = true}, NULL);
}
