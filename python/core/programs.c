/* Building and loading programs, and finding what is in them. */
#include "core.h"

/* A dlgpu_source that points into Python's strings. Its three lists share one allocation. */
typedef struct source {
  dlgpu_source given;
  const char **strings;
} source;

_Static_assert(sizeof(dlgpu_header) == 2 * sizeof(char *), "a header is two strings");

/* Each list is followed by two NULLs, which end one of headers too. */
static bool add_list(PyObject *tuple, const char ***next) {
  for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++)
    if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "s", (*next)++)) return false;
  *next += 2;
  return true;
}

/* The caller frees `strings`, also after a failure. */
static bool read_source(PyObject *fields, source *out) {
  PyObject *options, *instances, *headers;
  if (!PyArg_ParseTuple(fields, "yzO!O!O!", &out->given.name, &out->given.text, &PyTuple_Type,
                        &options, &PyTuple_Type, &instances, &PyTuple_Type, &headers))
    return false;
  if (!*out->given.name) out->given.name = NULL;
  Py_ssize_t count = PyTuple_Size(options) + PyTuple_Size(instances) + PyTuple_Size(headers);
  const char **next = out->strings = (const char **)calloc((size_t)count + 6, sizeof *next);
  if (!next) return PyErr_NoMemory();
  out->given.options = next;
  if (!add_list(options, &next)) return false;
  out->given.instances = next;
  if (!add_list(instances, &next)) return false;
  out->given.headers = (const dlgpu_header *)next;
  return add_list(headers, &next);
}

static PyObject *take_bytes(dlgpu_binary *binary) {
  size_t size;
  const char *data = dlgpu_binary_data(binary, &size);
  PyObject *bytes = PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
  dlgpu_binary_destroy(binary);
  return bytes;
}

FUNCTION(build) {
  dlgpu_context *context;
  PyObject *fields;
  source read = {0};
  dlgpu_program *program;
  bool is_built = PyArg_ParseTuple(args, "O&O", as_context, &context, &fields) &&
                  read_source(fields, &read) &&
                  CALL(dlgpu_program_build(context, &read.given, &program));
  free((void *)read.strings);
  return is_built ? new_handle(PROGRAM, program, NULL) : NULL;
}

FUNCTION(compile) {
  const char *target;
  PyObject *fields;
  source read = {0};
  dlgpu_binary *binary;
  bool is_built = PyArg_ParseTuple(args, "sO", &target, &fields) && read_source(fields, &read) &&
                  CALL(dlgpu_compile(&read.given, target, &binary));
  free((void *)read.strings);
  return is_built ? take_bytes(binary) : NULL;
}

FUNCTION(load) {
  dlgpu_context *context;
  const char *data;
  Py_ssize_t size;
  dlgpu_program *program;
  if (!PyArg_ParseTuple(args, "O&y#", as_context, &context, &data, &size) ||
      !CALL(dlgpu_program_load(context, data, (size_t)size, &program)))
    return NULL;
  return new_handle(PROGRAM, program, NULL);
}

FUNCTION(program_log) {
  dlgpu_program *program;
  if (!PyArg_ParseTuple(args, "O&", as_program, &program)) return NULL;
  return text_of(dlgpu_program_log(program));
}

FUNCTION(program_export) {
  dlgpu_program *program;
  dlgpu_binary *binary;
  if (!PyArg_ParseTuple(args, "O&", as_program, &program) ||
      !CALL(dlgpu_program_export(program, &binary)))
    return NULL;
  return take_bytes(binary);
}

/* Gives its memory, which has no type, and its size. */
FUNCTION(program_global) {
  PyObject *parent;
  dlgpu_program *program;
  const char *name;
  dlgpu_mem mem;
  if (!PyArg_ParseTuple(args, "Os", &parent, &name) || !as_program(parent, &program) ||
      !CALL(dlgpu_program_global(program, name, &mem)))
    return NULL;
  return Py_BuildValue("NK", new_value((value){dlgpu_arg_mem(mem), .array.mem = mem}, parent),
                       (unsigned long long)mem.size);
}

FUNCTION(kernel_create) {
  dlgpu_program *program;
  const char *name;
  dlgpu_kernel *kernel;
  if (!PyArg_ParseTuple(args, "O&s", as_program, &program, &name) ||
      !CALL(dlgpu_kernel_create(program, name, &kernel)))
    return NULL;
  return new_handle(KERNEL, kernel, NULL);
}
