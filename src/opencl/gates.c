/* Gates, which are user events. They are listed because whoever finds the device lost waits for all
 * streams, and may be the very thread that would have lifted one. */
#include "base/alloc.h"
#include "opencl/driver.h"

typedef struct gate {
  dlg_link link;
  cl_event event;
} gate;

dlgpu_status dlg_opencl_gate_open(const dlg_driver_context *context, void **event) {
  dlg_opencl_watches *all = &((dlg_opencl_context *)context->state)->watches;
  gate *made = dlg_alloc(sizeof *made);
  if (!made) return dlg_no_memory();
  cl_int code;
  *event = made->event = dlg_cl.clCreateUserEvent(context->handle, &code);
  if (code != CL_SUCCESS) {
    dlg_release(made);
    return dlg_opencl_check("clCreateUserEvent", code);
  }
  dlg_lock(&all->lock);
  dlg_list_append(&all->gates, &made->link);
  dlg_unlock(&all->lock);
  return DLGPU_OK;
}

static void lift(gate *listed) {
  dlg_cl.clSetUserEventStatus(listed->event, CL_COMPLETE);
  dlg_list_remove(&listed->link);
  dlg_release(listed);
}

void dlg_opencl_gate_lift(const dlg_driver_context *context, void *event) {
  dlg_opencl_watches *all = &((dlg_opencl_context *)context->state)->watches;
  dlg_lock(&all->lock);
  dlg_link *link = all->gates.next;
  while (link != &all->gates && DLG_ITEM(link, gate, link)->event != event)
    link = link->next;
  if (link != &all->gates) lift(DLG_ITEM(link, gate, link));
  dlg_unlock(&all->lock);
}

void dlg_opencl_lift_all_gates(dlg_opencl_watches *all) {
  while (!dlg_list_is_empty(&all->gates))
    lift(DLG_ITEM(all->gates.next, gate, link));
}
