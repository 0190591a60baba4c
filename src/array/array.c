/* Making arrays, and moving their elements. */
#include "array/array.h"

#include "core/launch/call.h"

static const dlgpu_param ELEMENTS[] = {
    [DLGPU_I8] = {"", "char", DLGPU_PARAM_INT, 1, 0},
    [DLGPU_U8] = {"", "uchar", DLGPU_PARAM_UINT, 1, 0},
    [DLGPU_I16] = {"", "short", DLGPU_PARAM_INT, 2, 0},
    [DLGPU_U16] = {"", "ushort", DLGPU_PARAM_UINT, 2, 0},
    [DLGPU_I32] = {"", "int", DLGPU_PARAM_INT, 4, 0},
    [DLGPU_U32] = {"", "uint", DLGPU_PARAM_UINT, 4, 0},
    [DLGPU_I64] = {"", "long", DLGPU_PARAM_INT, 8, 0},
    [DLGPU_U64] = {"", "ulong", DLGPU_PARAM_UINT, 8, 0},
    [DLGPU_F32] = {"", "float", DLGPU_PARAM_FLOAT, 4, 0},
    [DLGPU_F64] = {"", "double", DLGPU_PARAM_FLOAT, 8, 0},
    [DLGPU_F16] = {"", "half", DLGPU_PARAM_FLOAT, 2, 0},
    [DLGPU_BF16] = {"", "bfloat16", DLGPU_PARAM_FLOAT, 2, 0},
};

const dlgpu_param *dlg_element(dlgpu_type type) {
  return &ELEMENTS[(size_t)type < DLG_COUNT(ELEMENTS) ? type : 0];
}

size_t dlgpu_type_size(dlgpu_type type) {
  return dlg_element(type)->size;
}

static dlgpu_status check_type(dlgpu_type type) {
  return dlgpu_type_size(type) ? DLGPU_OK : dlg_invalid("%d is not a dlgpu_type", (int)type);
}

dlgpu_status dlg_check_array(dlgpu_array array) {
  DLG_TRY(check_type(array.type));
  if (array.mem.id == DLG_BAD_SLICE)
    return dlg_invalid("the array is a slice that was out of range");
  if (array.length <= array.mem.size / dlgpu_type_size(array.type)) return DLGPU_OK;
  return dlg_invalid("the array's %zu elements go past the end of its %llu bytes", array.length,
                     (unsigned long long)array.mem.size);
}

static size_t bytes_of(dlgpu_array array) {
  return array.length * dlgpu_type_size(array.type);
}

static dlgpu_status create(dlgpu_stream *stream, dlgpu_type type, size_t length, dlgpu_array *out) {
  DLG_TRY(DLG_OUTPUT(out));
  if (!stream) return dlg_invalid("the stream is NULL");
  DLG_TRY(check_type(type));
  if (length > SIZE_MAX / dlgpu_type_size(type))
    return dlg_fail(DLGPU_ERR_LIMIT, "%zu elements are more than any memory holds", length);
  dlgpu_array array = {.type = type, .length = length};
  DLG_STEP(dlgpu_malloc(dlgpu_stream_context(stream), bytes_of(array), &array.mem));
  *out = array;
  return DLGPU_OK;
}

/* Keeps a new array only if the public call that filled it succeeded. */
static dlgpu_status keep_if(dlgpu_status filled, dlgpu_array *array) {
  if (filled == DLGPU_OK) return DLGPU_OK;
  dlgpu_free(array->mem);
  *array = (dlgpu_array){0};
  return dlg_adopt_failure(filled);
}

dlgpu_status dlgpu_array_create(dlgpu_stream *stream, dlgpu_type type, size_t length,
                                dlgpu_array *out) {
  return dlg_finish_on_stream(__func__, stream, create(stream, type, length, out));
}

dlgpu_status dlgpu_array_zeros(dlgpu_stream *stream, dlgpu_type type, size_t length,
                               dlgpu_array *out) {
  dlgpu_status status = create(stream, type, length, out);
  if (status == DLGPU_OK) status = keep_if(dlgpu_memset(stream, out->mem, 0, bytes_of(*out)), out);
  return dlg_finish_on_stream(__func__, stream, status);
}

dlgpu_status dlgpu_array_from_host(dlgpu_stream *stream, dlgpu_type type, const void *values,
                                   size_t length, dlgpu_array *out) {
  dlgpu_status status = create(stream, type, length, out);
  if (status == DLGPU_OK)
    status = keep_if(dlgpu_memcpy_htod(stream, out->mem, values, bytes_of(*out)), out);
  return dlg_finish_on_stream(__func__, stream, status);
}

static dlgpu_status duplicate(dlgpu_stream *stream, dlgpu_array array, dlgpu_array *out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_check_array(array));
  DLG_TRY(create(stream, array.type, array.length, out));
  return keep_if(dlgpu_memcpy_dtod(stream, out->mem, array.mem, bytes_of(array)), out);
}

dlgpu_status dlgpu_array_dup(dlgpu_stream *stream, dlgpu_array array, dlgpu_array *out) {
  return dlg_finish_on_stream(__func__, stream, duplicate(stream, array, out));
}

dlgpu_status dlgpu_array_to_host(dlgpu_stream *stream, void *values, dlgpu_array array) {
  dlgpu_status status = dlg_check_array(array);
  if (status == DLGPU_OK)
    status = dlg_adopt_failure(dlgpu_memcpy_dtoh(stream, values, array.mem, bytes_of(array)));
  return dlg_finish_work(__func__, stream, status);
}

dlgpu_array dlgpu_array_slice(dlgpu_array array, size_t first, size_t length) {
  size_t size = dlgpu_type_size(array.type);
  bool is_inside = size && array.length <= array.mem.size / size && first <= array.length &&
                   length <= array.length - first;
  if (!is_inside) return (dlgpu_array){{DLG_BAD_SLICE, 0, 0}, array.type, 0};
  return (dlgpu_array){dlgpu_slice(array.mem, first * size, length * size), array.type, length};
}

static dlgpu_status convert(dlgpu_type type, const dlgpu_arg *value, dlg_scalar *out) {
  if (!dlg_is_small_float(type) || value->kind == DLGPU_ARG_BYTES)
    return dlg_convert_number(dlg_element(type), value, out);
  DLG_TRY(dlg_convert_number(dlg_element(DLGPU_F64), value, out));
  out->u64 = dlg_narrow(out->f64, type == DLGPU_BF16);
  return DLGPU_OK;
}

static dlgpu_status fill(dlgpu_stream *stream, dlgpu_array array, const dlgpu_arg *value) {
  DLG_TRY(dlg_check_array(array));
  const dlgpu_param *element = dlg_element(array.type);
  dlg_scalar pattern;
  if (value->kind == DLGPU_ARG_BYTES && value->size == element->size)
    memcpy(&pattern, dlg_arg_data(value), element->size);
  else
    DLG_TRY(convert(array.type, value, &pattern));
  return dlg_adopt_failure(
      dlgpu_fill(stream, dlgpu_slice(array.mem, 0, bytes_of(array)), &pattern, element->size));
}

dlgpu_status dlgpu_array_fill(dlgpu_stream *stream, dlgpu_array array, dlgpu_arg value) {
  return dlg_finish_work(__func__, stream, fill(stream, array, &value));
}

static dlgpu_status copy(dlgpu_stream *stream, dlgpu_array dst, dlgpu_array src) {
  DLG_TRY(dlg_check_array(dst));
  DLG_TRY(dlg_check_array(src));
  if (dst.type != src.type || dst.length != src.length)
    return dlg_invalid("the arrays differ in type or length: %zu of %s, and %zu of %s", dst.length,
                       dlg_element(dst.type)->type_name, src.length,
                       dlg_element(src.type)->type_name);
  return dlg_adopt_failure(dlgpu_memcpy_dtod(stream, dst.mem, src.mem, bytes_of(src)));
}

dlgpu_status dlgpu_array_copy(dlgpu_stream *stream, dlgpu_array dst, dlgpu_array src) {
  return dlg_finish_work(__func__, stream, copy(stream, dst, src));
}
