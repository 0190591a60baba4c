/* Shared virtual memory of the coarse kind: it is only the host's side of a buffer made over it. */
#include "fake/opencl/driver.h"

typedef struct shared {
  fake_buffer buffer;
  void *address; /* of its bytes, also once they are gone */
  struct shared *next;
  bool is_in_reach; /* of some kernel */
} shared;

static shared *all;
fake_point last_launch_with_reach;

/* NULL, and a violation, unless it starts a live allocation. */
static shared *find(const void *address) {
  shared *found = all;
  while (found && found->address != address)
    found = found->next;
  return fake_check(found, FAKE_BUFFER, NULL) ? found : NULL;
}

void *fake_clSVMAlloc(cl_context context, cl_bitfield flags, size_t size, cl_uint alignment) {
  FAKE_ENTER(&fake_opencl);
  (void)flags, (void)alignment;
  if (fault || check(context, FAKE_CONTEXT, NULL)) return NULL;
  shared *made = (shared *)fake_buffer_create(&context->object, size, sizeof *made);
  if (!made) return NULL;
  made->next = all;
  all = made;
  return made->address = made->buffer.bytes;
}

void fake_clSVMFree(cl_context context, void *address) {
  FAKE_ENTER(&fake_opencl);
  (void)context;
  shared *found = find(address);
  if (!found) return;
  const fake_point *last = &last_launch_with_reach;
  if (found->is_in_reach && last->queue && last->queue->done < last->serial && fault != DEVICE_LOST)
    fake_violation("a queued kernel may still reach the memory");
  fake_release(found);
}

cl_int note_reach(void *const *addresses, size_t count) {
  if (!count) return FAKE_REFUSE(CL_INVALID_VALUE, "the list of addresses is empty");
  for (size_t i = 0; i < count; i++) {
    shared *found = find(addresses[i]);
    if (!found) return CL_INVALID_VALUE;
    found->is_in_reach = true;
  }
  return CL_SUCCESS;
}
