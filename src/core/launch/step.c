#include "core/launch/step.h"

static dlgpu_status keep_args(dlg_step *step, const dlgpu_arg *args, size_t count) {
  step->args = (void *)dlg_arena_copy(&step->arena, args, count * sizeof *args);
  step->memory_ids = dlg_arena_array(&step->arena, count, sizeof *step->memory_ids);
  if (!step->args || !step->memory_ids) return dlg_no_memory();
  step->arg_count = count;
  for (dlgpu_arg *arg = step->args; arg < step->args + count; arg++) {
    if (dlg_arg_has_block(arg) && arg->value[0])
      step->memory_ids[step->memory_count++] = arg->value[0];
    if (arg->kind != DLGPU_ARG_BYTES) continue;
    const char *copy = dlg_arena_copy(&step->arena, dlg_arg_data(arg), arg->size);
    if (!copy) return dlg_no_memory();
    *arg = dlgpu_arg_bytes(copy, arg->size);
  }
  return DLGPU_OK;
}

static dlgpu_status keep_call(dlg_step *step, const dlg_call *call) {
  step->command = call->command;
  step->is_empty = call->is_empty;
  dlg_launch *launch = &step->command.launch;
  void *const *values = launch->values;
  launch->values = (void *)dlg_arena_copy(&step->arena, values, launch->count * sizeof *values);
  launch->sizes =
      (void *)dlg_arena_copy(&step->arena, launch->sizes, launch->count * sizeof *launch->sizes);
  if (!launch->values || !launch->sizes) return dlg_no_memory();
  for (size_t i = 0; i < launch->count; i++)
    if (values[i] && launch->sizes[i] &&
        !(launch->values[i] = dlg_arena_copy(&step->arena, values[i], launch->sizes[i])))
      return dlg_no_memory();
  return DLGPU_OK;
}

/* Lowers `lowered`, and keeps `given`. */
static dlgpu_status make_launch(dlgpu_kernel *kernel, const dlgpu_dims *dims,
                                const dlgpu_arg *given, const dlgpu_arg *lowered, size_t count,
                                dlg_step *out) {
  *out = (dlg_step){.kernel = kernel, .dims = *dims};
  atomic_fetch_add(&kernel->holds, 1);
  dlg_call call;
  void *room = __builtin_alloca(dlg_call_room(&kernel->plan));
  dlgpu_status status = dlg_call_lower(kernel, dims, lowered, count, room, &call);
  if (status == DLGPU_OK) status = keep_call(out, &call);
  if (status == DLGPU_OK) status = keep_args(out, given, count);
  dlg_uses_release(&call.uses);
  return status;
}

dlgpu_status dlg_record_launch(dlg_recording *recording, dlgpu_kernel *kernel,
                               const dlgpu_dims *dims, const dlgpu_arg *args, size_t count) {
  dlg_step step;
  dlgpu_status status = make_launch(kernel, dims, args, args, count, &step);
  if (status == DLGPU_OK) status = dlg_record_step(recording, &step);
  if (status != DLGPU_OK) dlg_step_release(&step);
  return status;
}

static bool is_stale(const dlgpu_arg *arg) {
  dlg_block *block;
  if (arg->kind != DLGPU_ARG_MEM) return false;
  if (dlg_block_pin(dlg_arg_memory(arg), &block) != DLGPU_OK) return true;
  dlg_block_unpin(block);
  return false;
}

dlgpu_status dlg_step_with_arg(const dlg_step *step, size_t index, dlgpu_arg value, dlg_step *out) {
  dlgpu_arg given[DLG_MAX_PARAMS], lowered[DLG_MAX_PARAMS];
  for (size_t i = 0; i < step->arg_count; i++) {
    given[i] = i == index ? value : step->args[i];
    lowered[i] = i != index && is_stale(&given[i]) ? dlgpu_arg_mem((dlgpu_mem){0}) : given[i];
  }
  dlgpu_status status =
      make_launch(step->kernel, &step->dims, given, lowered, step->arg_count, out);
  out->position = step->position;
  return status;
}

void dlg_step_release(dlg_step *step) {
  dlgpu_kernel_destroy(step->kernel);
  dlg_arena_release(&step->arena);
}
