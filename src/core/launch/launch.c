/* A launch: check the call, lower it by the kernel's plan, and submit or record it. */
#include "core/launch/step.h"

static void add_arg(dlg_call *call, void *value, size_t size) {
  size_t index = call->command.launch.count++;
  call->values[index] = value;
  call->sizes[index] = size;
}

static void fold_grid(dlg_launch *launch, dlg_range *range) {
  size_t all_groups = launch->groups[0] * launch->groups[1] * launch->groups[2];
  for (int axis = 0; axis < 3; axis++) {
    range->offset[axis] = launch->offset[axis];
    range->groups[axis] = (uint32_t)launch->groups[axis];
    launch->groups[axis] = axis ? 1 : all_groups;
  }
  range->rank = launch->rank;
}

static void add_hidden(const dlgpu_kernel *kernel, dlg_hidden_arg hidden, dlg_call *call) {
  switch (hidden.kind) {
  case DLG_HIDDEN_OFFSET: add_arg(call, &call->offsets[hidden.param], sizeof(uint64_t)); break;
  case DLG_HIDDEN_RANGE:
    fold_grid(&call->command.launch, &call->range);
    add_arg(call, &call->range, sizeof call->range);
    break;
  case DLG_HIDDEN_VARIABLES:
    call->variables = (uintptr_t)kernel->program->variables.handle;
    add_arg(call, &call->variables, sizeof call->variables);
    break;
  case DLG_HIDDEN_SHARED: add_arg(call, NULL, dlg_max(call->command.launch.shared_bytes, 1)); break;
  case DLG_HIDDEN_FAILURE: break; /* the back end's own; see dlg_driver_kernel */
  }
}

static DLG_NOINLINE dlgpu_status take_form(dlgpu_kernel *kernel, dlg_call *call) {
  dlg_form *form = &kernel->usual;
  if (call->form) DLG_TRY(dlg_kernel_form(kernel, call->form, &form));
  call->command.launch.kernel = &form->driver;
  for (size_t i = 0; i < form->hidden_count; i++)
    add_hidden(kernel, form->hidden[i], call);
  return DLGPU_OK;
}

static DLG_COLD DLG_NOINLINE void note_first_launch(const dlgpu_kernel *kernel) {
  atomic_store(&kernel->program->was_launched, true);
  dlg_context_guard_exit(kernel->context);
}

static DLG_ALWAYS_INLINE dlgpu_status lower(dlgpu_kernel *kernel, const dlgpu_dims *dims,
                                            const dlgpu_arg *args, size_t count, dlg_call *call) {
  call->uses = (dlg_uses){.blocks = call->blocks};
  call->command.kind = DLG_LAUNCH;
  call->command.launch.kernel = &kernel->usual.driver;
  call->command.launch.values = call->values;
  call->command.launch.sizes = call->sizes;
  DLG_TRY(dlg_lower_dims(kernel, dims, call));
  DLG_TRY(dlg_lower_args(kernel, args, count, call));
  if (!atomic_load_explicit(&kernel->program->was_launched, memory_order_relaxed))
    note_first_launch(kernel);
  bool has_more = call->form || kernel->usual.hidden_count;
  return DLG_UNLIKELY(has_more) && !call->is_empty ? take_form(kernel, call) : DLGPU_OK;
}

dlgpu_status dlg_call_lower(dlgpu_kernel *kernel, const dlgpu_dims *dims, const dlgpu_arg *args,
                            size_t count, dlg_call *call) {
  return lower(kernel, dims, args, count, call);
}

static DLG_ALWAYS_INLINE dlgpu_status launch(dlgpu_stream *stream, dlgpu_kernel *kernel,
                                             const dlgpu_dims *dims, const dlgpu_arg *args,
                                             size_t count) {
  DLG_TRY(dlg_check_process());
  if (!stream) return dlg_invalid("the stream is NULL");
  if (DLG_UNLIKELY(atomic_load_explicit(&stream->context->must_admit, memory_order_relaxed)))
    DLG_TRY(dlg_admit(stream->context, DLG_CALL_LAUNCH));
  if (!kernel) return dlg_invalid("the kernel is NULL");
  if (kernel->context != stream->context)
    return dlg_invalid("it belongs to another context than the stream");
  if (DLG_UNLIKELY(stream->recording))
    return dlg_record_launch(stream->recording, kernel, dims, args, count);
  dlg_call call;
  dlgpu_status status = lower(kernel, dims, args, count, &call);
  if (status == DLGPU_OK && !call.is_empty)
    status = dlg_queue(stream, &call.command, &call.uses, kernel->signature.name);
  dlg_uses_release(&call.uses);
  return status;
}

static DLG_COLD DLG_NOINLINE dlgpu_status fail(dlgpu_stream *stream, const dlgpu_kernel *kernel,
                                               dlgpu_status status) {
  if (kernel && status != DLGPU_ERR_DEVICE_LOST)
    dlg_note_native_cause(dlg_cause_native(), "kernel %s: %s", kernel->signature.name, dlg_cause());
  return dlg_work_failed("dlgpu_launch", stream, status);
}

dlgpu_status dlgpu_launch(dlgpu_stream *stream, dlgpu_kernel *kernel, dlgpu_dims dims,
                          const dlgpu_arg *args, size_t count) {
  dlgpu_status status = launch(stream, kernel, &dims, args, count);
  return status == DLGPU_OK ? DLGPU_OK : fail(stream, kernel, status);
}
