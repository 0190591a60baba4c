/* The modules whose kernels may take one of the driver's own handles as bytes. A driver tells that
 * only of a program that it has just compiled, so it is noted from the signatures. */
#include "base/alloc.h"
#include "opencl/driver.h"

typedef struct taker {
  dlg_link link;
  cl_program program;
} taker;

static bool may_take_handles(const dlg_compiled *compiled) {
  for (size_t k = 0; k < compiled->kernel_count; k++)
    for (size_t i = 0; i < compiled->kernels[k].param_count; i++) {
      const dlgpu_param *param = &compiled->kernels[k].params[i];
      if (param->kind == DLGPU_PARAM_UNKNOWN ||
          (param->kind >= DLGPU_PARAM_BYTES && param->size == sizeof(cl_mem)))
        return true;
    }
  return compiled->is_opaque;
}

dlgpu_status dlg_opencl_note_handles(const dlg_driver_context *context, cl_program program,
                                     const dlg_compiled *compiled) {
  dlg_opencl_context *state = context->state;
  if (!may_take_handles(compiled)) return DLGPU_OK;
  taker *added = dlg_alloc(sizeof *added);
  if (!added) return dlg_no_memory();
  added->program = program;
  dlg_lock(&state->lock);
  dlg_list_append(&state->takers_of_handles, &added->link);
  dlg_unlock(&state->lock);
  return DLGPU_OK;
}

/* Under the context's lock. The newest are the likeliest. */
static taker *find_taker(dlg_opencl_context *state, cl_program program) {
  dlg_link *list = &state->takers_of_handles;
  for (dlg_link *link = list->previous; link != list; link = link->previous)
    if (DLG_ITEM(link, taker, link)->program == program) return DLG_ITEM(link, taker, link);
  return NULL;
}

bool dlg_opencl_takes_handles(const dlg_driver_context *context, cl_program program) {
  dlg_opencl_context *state = context->state;
  dlg_lock(&state->lock);
  bool found = find_taker(state, program);
  dlg_unlock(&state->lock);
  return found;
}

void dlg_opencl_forget_handles(const dlg_driver_context *context, cl_program program) {
  dlg_opencl_context *state = context->state;
  dlg_lock(&state->lock);
  taker *found = find_taker(state, program);
  if (found) dlg_list_remove(&found->link);
  dlg_unlock(&state->lock);
  dlg_release(found);
}
