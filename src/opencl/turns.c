/* PoCL before version 6 keeps a copy of a kernel for each shape of range, and counts its users on
 * the wrong copy when two shapes run at once; then it aborts. The copies belong to the process, and
 * equal source shares them. So there, the launches of all kernels of one name take turns. */
#include "opencl/driver.h"

struct dlg_opencl_turn {
  dlg_spin_lock lock;
  cl_event last;                   /* the latest launch, or NULL */
  const dlg_driver_context *owner; /* of that launch */
};

/* Names that share a place only lose some overlap. */
static dlg_opencl_turn turns[251];

dlg_opencl_turn *dlg_opencl_turn_of(const dlg_device *device, const char *entry) {
  if (!device->quirks.launches_take_turns) return NULL;
  size_t hash = 0;
  for (; *entry; entry++)
    hash = hash * 31 + (unsigned char)*entry;
  return &turns[hash % DLG_COUNT(turns)];
}

static void set_last(dlg_opencl_turn *turn, const dlg_driver_context *owner, cl_event launch) {
  if (turn->last) dlg_cl.clReleaseEvent(turn->last);
  turn->last = launch;
  turn->owner = owner;
}

/* Lets go of the lock meanwhile. How the launch ends is for its own context to hear. */
static void wait_for_last(dlg_opencl_turn *turn) {
  cl_event awaited = turn->last;
  dlg_cl.clRetainEvent(awaited);
  dlg_spin_release(&turn->lock);
  dlg_cl.clWaitForEvents(1, &awaited);
  dlg_spin_acquire(&turn->lock);
  if (turn->last == awaited) set_last(turn, NULL, NULL);
  dlg_cl.clReleaseEvent(awaited);
}

cl_event dlg_opencl_turn_begin(dlg_opencl_turn *turn, const dlg_driver_context *context) {
  dlg_spin_acquire(&turn->lock);
  /* A queue cannot wait for an event of another context. */
  while (turn->last && turn->owner->handle != context->handle)
    wait_for_last(turn);
  return turn->last;
}

void dlg_opencl_turn_end(dlg_opencl_turn *turn, const dlg_driver_context *context,
                         cl_event launch) {
  if (launch && dlg_cl.clRetainEvent(launch) == CL_SUCCESS) set_last(turn, context, launch);
  dlg_spin_release(&turn->lock);
}

void dlg_opencl_turns_forget(const dlg_driver_context *context) {
  for (dlg_opencl_turn *turn = turns; turn < turns + DLG_COUNT(turns); turn++) {
    dlg_spin_acquire(&turn->lock);
    if (turn->owner == context) set_last(turn, NULL, NULL);
    dlg_spin_release(&turn->lock);
  }
}
