/* The lifetimes of the objects behind handles, and the memory of buffers. */
#include "fake/common/common.h"

#ifndef _WIN32
#define free_aligned free
#endif

/* The chain keeps the blocks reachable, so that a leak checker reports only dlgpu's. */
typedef struct kept {
  struct kept *next;
  max_align_t bytes[];
} kept;

static kept *everything;

void *fake_keep(size_t size) {
  kept *block = calloc(1, sizeof *block + size);
  if (!block) abort();
  block->next = everything;
  everything = block;
  return block->bytes;
}

const char *fake_kind_name(fake_kind kind) {
  static const char *const NAMES[FAKE_KIND_COUNT] = {
      "context", "queue", "event", "buffer", "program", "kernel", "graph", "executable graph"};
  return NAMES[kind];
}

static fake_object *create(fake_object model, size_t size) {
  fake_object *object = fake_keep(size);
  *object = model;
  object->references = 1;
  object->driver->state->live[object->kind]++;
  return object;
}

fake_object *fake_context_create(fake_driver *driver, size_t device, size_t size) {
  fake_object *context =
      create((fake_object){.kind = FAKE_CONTEXT, .driver = driver, .device = device}, size);
  context->context = context;
  return context;
}

void *fake_create(fake_object *context, fake_kind kind, size_t size) {
  return create((fake_object){kind, context->driver, context->device, context, 0, 0}, size);
}

bool fake_check(const void *handle, fake_kind kind, const fake_object *context) {
  const fake_object *object = handle;
  const char *name = fake_kind_name(kind);
  if (!object || object->kind != kind) return FAKE_REFUSE(false, "the handle is no %s", name);
  if (!object->references) return FAKE_REFUSE(false, "the %s has been released", name);
  if (context && object->context != context)
    return FAKE_REFUSE(false, "the %s belongs to another context", name);
  return true;
}

static void free_if_unused(fake_object *object) {
  if (object->kind != FAKE_BUFFER || object->references || object->uses) return;
  fake_buffer *buffer = (fake_buffer *)object;
  if (buffer->is_committed) object->driver->state->memory_used[object->device] -= buffer->size;
  free_aligned(buffer->bytes);
  buffer->bytes = NULL;
}

void fake_release(void *handle) {
  fake_object *object = handle;
  if (--object->references == 0) object->driver->state->live[object->kind]--;
  free_if_unused(object);
}

void fake_end_use(fake_object *object) {
  object->uses--;
  free_if_unused(object);
}

bool fake_is_lost(const fake_object *object) {
  return object->driver->state->is_lost[object->device];
}

uint64_t fake_device_memory(const fake_driver *driver, size_t device) {
  uint64_t chosen = driver->devices[device].memory;
  return chosen ? chosen : UINT64_C(1) << 30;
}

fake_buffer *fake_buffer_create(fake_object *context, size_t size, size_t object_size) {
  enum { ALIGNMENT = 256, JUNK = 0xcd, MOST_JUNK = 1 << 20 };
  void *bytes;
  if (posix_memalign(&bytes, ALIGNMENT, size) != 0) return NULL;
  fake_buffer *buffer = fake_create(context, FAKE_BUFFER, object_size);
  buffer->bytes = memset(bytes, JUNK, size < MOST_JUNK ? size : MOST_JUNK);
  buffer->size = size;
  return buffer;
}

bool fake_buffer_commit(fake_buffer *buffer) {
  if (buffer->is_committed || buffer->is_pinned) return true;
  const fake_object *object = &buffer->object;
  uint64_t *used = &object->driver->state->memory_used[object->device];
  if (buffer->size > fake_device_memory(object->driver, object->device) - *used) return false;
  *used += buffer->size;
  buffer->is_committed = true;
  return true;
}
