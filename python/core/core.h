/* dlgpu._core: the C API as plain functions, on Python's stable ABI. Each handle is a capsule that
 * releases it. The classes are written in Python, and _core.pyi has these functions' signatures. */
#ifndef CORE_H
#define CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <dlgpu.h>

#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                              \
  /* module.c */                                                                                  \
  X(version) X(configure)                                                                         \
  /* release.c */                                                                                 \
  X(stop_releasing)                                                                               \
  /* devices.c */                                                                                 \
  X(available) X(devices) X(describe) X(context_create) X(context_device)                         \
  /* streams.c */                                                                                 \
  X(default_stream) X(stream_create) X(stream_wrap) X(stream_native) X(stream_synchronize)        \
  X(stream_query) X(stream_wait) X(event_record) X(event_query) X(event_synchronize)              \
  X(event_elapsed)                                                                                \
  /* memory.c */                                                                                  \
  X(allocate) X(wrap) X(view) X(address) X(upload) X(download) X(copy) X(fill) X(sum) X(gemm)     \
  X(image_create) X(note_idle)                                                                    \
  /* programs.c */                                                                                \
  X(build) X(compile) X(load) X(program_log) X(program_export) X(program_global) X(kernel_create) \
  /* launch.c */                                                                                  \
  X(grid) X(range) X(local) X(sampler) X(bind) X(graph_begin) X(graph_end) X(graph_set_arg)       \
  X(graph_launch)                                                                                 \
  /* cuda.c */                                                                                    \
  X(follow_foreign) X(lead_foreign) X(ordinal_at)                                                 \
  /* dlpack.c */                                                                                  \
  X(dlpack_take) X(dlpack_give)
/* clang-format on */

#define FUNCTION(name) PyObject *core_##name(PyObject *Py_UNUSED(module), PyObject *args)
#define DECLARE(name) FUNCTION(name);
FUNCTIONS(DECLARE)

/* ---- Failures ---- */

/* Whether the status is DLGPU_OK. If not, the matching dlgpu.Error has been raised. */
bool succeeded(dlgpu_status status);
/* A message may quote a source that is not UTF-8. */
PyObject *text_of(const char *text);

/* Makes a call without the GIL, since almost any may wait for a driver. Yields succeeded(). */
#define CALL(call) resume((let_others_run(), (call)))
void let_others_run(void);
bool resume(dlgpu_status status);

static inline PyObject *none_if(bool has_succeeded) {
  return has_succeeded ? Py_NewRef(Py_None) : NULL;
}

/* ---- Handles ---- */

typedef enum kind { CONTEXT, STREAM, EVENT, PROGRAM, KERNEL, GRAPH, VALUE, KINDS } kind;

/* What a kernel can be given that is no number: memory, an image, a sampler or a __local size. */
typedef struct value {
  dlgpu_arg arg;
  dlgpu_array array;
  dlgpu_image image;
  bool owns_memory;
  struct value *owner; /* of its memory: itself, the one that it is a view of, or NULL */
  bool may_wait;       /* when it is released; memory that goes to the pool does not */
} value;

/* Each takes over the handle, also if it fails. `parent`, which may be NULL, is kept alive until
 * the handle has been released. */
PyObject *new_handle(kind of, void *handle, PyObject *parent);
PyObject *new_value(value made, PyObject *parent);

/* NULL, with an exception, for any other object. */
void *handle_in(PyObject *capsule, kind of);
/* From now on the capsule releases nothing, and every function refuses it. */
void disown(PyObject *capsule);
/* Releases the handle, and then the reference to `parent`. After Ctrl-C that happens later. */
void release(kind of, void *handle, PyObject *parent);
void empty_value(const value *held);
/* Set at the interpreter's exit, when nothing need be released and a wait might never end. */
bool is_exiting(void);

/* Converters for "O&". A size is refused if it is negative or too large. */
int as_context(PyObject *object, void *out);
int as_stream(PyObject *object, void *out);
int as_event(PyObject *object, void *out);
int as_program(PyObject *object, void *out);
int as_kernel(PyObject *object, void *out);
int as_graph(PyObject *object, void *out);
int as_value(PyObject *object, void *out);
int as_size(PyObject *object, void *out);

#endif
