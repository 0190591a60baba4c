/* DLPack's capsules, in and out. The structs follow its specification, version 1. */
#include "core.h"

enum { MOST_AXES = 64 };

typedef struct tensor {
  void *data;
  int32_t device_type, device_id;
  int32_t axes;
  uint8_t type_code, bits;
  uint16_t lanes;
  int64_t *shape, *strides; /* in elements; the second may be NULL if there are no gaps */
  uint64_t byte_offset;
} tensor;

/* Before version 1. */
typedef struct old_parcel {
  tensor tensor;
  void *owner;
  void (*release)(struct old_parcel *self);
} old_parcel;

typedef struct parcel {
  uint32_t major, minor;
  void *owner;
  void (*release)(struct parcel *self);
  uint64_t flags;
  tensor tensor;
} parcel;

/* A capsule has one of the first two names until it is taken. We then hold what was in it under one
 * of the last two. */
static const char OLD[] = "dltensor", NEW[] = "dltensor_versioned";
static const char HELD_OLD[] = "dlgpu.dltensor", HELD_NEW[] = "dlgpu.dltensor_versioned";

/* The owner's code may run while an exception is on its way. */
static void release_contents(PyObject *capsule) {
  const char *name = PyCapsule_GetName(capsule);
  if (is_exiting() || !name) return;
  PyObject *type, *error, *traceback;
  PyErr_Fetch(&type, &error, &traceback);
  if (!strcmp(name, NEW) || name == HELD_NEW) {
    parcel *contents = PyCapsule_GetPointer(capsule, name);
    if (contents->release) contents->release(contents);
  } else if (!strcmp(name, OLD) || name == HELD_OLD) {
    old_parcel *contents = PyCapsule_GetPointer(capsule, name);
    if (contents->release) contents->release(contents);
  }
  PyErr_Restore(type, error, traceback);
}

/* ---- In ---- */

static PyObject *tuple_of(const int64_t *numbers, int32_t count) {
  PyObject *tuple = PyTuple_New(count);
  for (int32_t i = 0; tuple && i < count; i++) {
    PyObject *number = PyLong_FromLongLong(numbers[i]);
    if (!number || PyTuple_SetItem(tuple, i, number) < 0) Py_CLEAR(tuple);
  }
  return tuple;
}

FUNCTION(dlpack_take) {
  PyObject *capsule;
  if (!PyArg_ParseTuple(args, "O", &capsule)) return NULL;
  bool is_new = PyCapsule_IsValid(capsule, NEW);
  if (!is_new && !PyCapsule_IsValid(capsule, OLD))
    return PyErr_Format(PyExc_BufferError, "__dlpack__ gave %R, which is no unused tensor",
                        capsule);
  void *contents = PyCapsule_GetPointer(capsule, is_new ? NEW : OLD);
  if (!contents) return NULL;
  const parcel *versioned = is_new ? contents : NULL;
  if (versioned && versioned->major != 1)
    return PyErr_Format(PyExc_BufferError, "the tensor is of DLPack %u",
                        (unsigned)versioned->major);

  PyObject *owner = PyCapsule_New(contents, is_new ? HELD_NEW : HELD_OLD, release_contents);
  if (!owner) return NULL;
  PyCapsule_SetName(capsule, is_new ? "used_dltensor_versioned" : "used_dltensor");
  const tensor *t = versioned ? &versioned->tensor : &((old_parcel *)contents)->tensor;
  unsigned long long address = (uintptr_t)t->data + t->byte_offset;
  return Py_BuildValue("NK(iii)NNK", owner, address, t->type_code, t->bits, t->lanes,
                       tuple_of(t->shape, t->axes),
                       t->strides ? tuple_of(t->strides, t->axes) : Py_NewRef(Py_None),
                       (unsigned long long)(versioned ? versioned->flags : 0));
}

/* ---- Out ---- */

typedef struct gift {
  union {
    parcel versioned;
    old_parcel old;
  };
  PyObject *owner;
  int64_t shape[MOST_AXES], strides[MOST_AXES];
} gift;

/* It may be called on any thread, with or without the GIL. */
static void release_gift(gift *given) {
  if (is_exiting()) return;
  PyGILState_STATE state = PyGILState_Ensure();
  Py_DECREF(given->owner);
  PyGILState_Release(state);
  free(given);
}

static void release_versioned(parcel *self) {
  release_gift(self->owner);
}

static void release_old(old_parcel *self) {
  release_gift(self->owner);
}

static bool read_shape(PyObject *shape, gift *out) {
  size_t stride = 1, length;
  for (Py_ssize_t axis = PyTuple_Size(shape) - 1; axis >= 0; axis--, stride *= length) {
    if (!as_size(PyTuple_GetItem(shape, axis), &length)) return false;
    out->shape[axis] = (int64_t)length;
    out->strides[axis] = (int64_t)stride;
  }
  return true;
}

FUNCTION(dlpack_give) {
  PyObject *owner, *shape;
  size_t address;
  tensor t = {.lanes = 1};
  int is_new;
  unsigned flags;
  if (!PyArg_ParseTuple(args, "OO&(ii)(bb)O!pI", &owner, as_size, &address, &t.device_type,
                        &t.device_id, &t.type_code, &t.bits, &PyTuple_Type, &shape, &is_new,
                        &flags))
    return NULL;
  if (PyTuple_Size(shape) > MOST_AXES) return PyErr_Format(PyExc_BufferError, "too many axes");
  gift *made = malloc(sizeof *made);
  if (!made) return PyErr_NoMemory();
  t.data = (void *)address;
  t.axes = (int32_t)PyTuple_Size(shape);
  t.shape = made->shape;
  t.strides = made->strides;
  if (is_new)
    made->versioned = (parcel){1, 0, made, release_versioned, flags, t};
  else
    made->old = (old_parcel){t, made, release_old};
  PyObject *capsule =
      read_shape(shape, made) ? PyCapsule_New(made, is_new ? NEW : OLD, release_contents) : NULL;
  if (capsule)
    made->owner = Py_NewRef(owner);
  else
    free(made);
  return capsule;
}
