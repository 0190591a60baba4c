#include "core/launch/call.h"
#include "core/launch/step.h"

static void append_arg(dlg_call *call, void *value, size_t size) {
  size_t index = call->command.launch.count++;
  call->values[index] = value;
  call->sizes[index] = size;
}

static void append_range(dlg_call *call) {
  dlg_launch *launch = &call->command.launch;
  size_t all_groups = launch->groups[0] * launch->groups[1] * launch->groups[2];
  for (int axis = 0; axis < 3; axis++) {
    call->range.offset[axis] = launch->offset[axis];
    call->range.groups[axis] = (uint32_t)launch->groups[axis];
    launch->groups[axis] = axis ? 1 : all_groups;
  }
  call->range.rank = launch->rank;
  append_arg(call, &call->range, sizeof call->range);
}

static void append_for_variant(const dlgpu_kernel *kernel, dlg_call *call) {
  if (kernel->context->backend->has_addresses) append_range(call);
  for (size_t i = 0; i < call->offset_count; i++)
    append_arg(call, &call->offsets[i], sizeof *call->offsets);
}

static dlgpu_status choose_form(dlgpu_kernel *kernel, dlg_call *call) {
  enum { WARP = 32 };
  dlg_launch *launch = &call->command.launch;
  unsigned form = call->needs_variant && !kernel->takes_range ? DLG_FORM_OF_VARIANT : 0;
  if (kernel->translated && kernel->translated->needs_whole_warps && launch->block[0] % WARP)
    form |= DLG_FORM_RAGGED;
  if (call->needs_variant) append_for_variant(kernel, call);
  return form ? dlg_kernel_form(kernel, form, &launch->kernel) : DLGPU_OK;
}

/* What CUDA C++ reaches by name, OpenCL must be given. */
static void append_extras(const dlgpu_kernel *kernel, dlg_call *call) {
  call->variables = (uintptr_t)kernel->program->variables.handle;
  if (dlg_takes(&kernel->signature, DLG_HIDDEN_VARIABLES))
    append_arg(call, &call->variables, sizeof call->variables);
  if (dlg_takes(&kernel->signature, DLG_HIDDEN_SHARED))
    append_arg(call, NULL, dlg_max(call->command.launch.shared_bytes, 1));
}

dlgpu_status dlg_call_lower(dlgpu_kernel *kernel, const dlgpu_dims *dims, const dlgpu_arg *args,
                            size_t count, dlg_call *call) {
  call->uses = (dlg_uses){.blocks = call->blocks};
  call->offset_count = 0;
  call->command.kind = DLG_LAUNCH;
  call->command.launch.kernel = &kernel->driver;
  call->command.launch.values = call->values;
  call->command.launch.sizes = call->sizes;
  DLG_TRY(dlg_lower_dims(kernel, dims, call));
  DLG_TRY(dlg_lower_args(kernel, args, count, call));
  atomic_bool *was_launched = &kernel->program->was_launched;
  if (!atomic_load_explicit(was_launched, memory_order_relaxed)) atomic_store(was_launched, true);
  if (!call->is_empty) DLG_TRY(choose_form(kernel, call));
  if (DLG_HAS_TRANSLATORS && kernel->translated) append_extras(kernel, call);
  return DLGPU_OK;
}

static dlgpu_status lower_and_submit(dlgpu_stream *stream, dlgpu_kernel *kernel,
                                     const dlgpu_dims *dims, const dlgpu_arg *args, size_t count) {
  if (kernel->context != stream->context)
    return dlg_invalid("it belongs to another context than the stream");
  if (stream->recording) return dlg_record_launch(stream->recording, kernel, dims, args, count);
  dlg_call call;
  dlgpu_status status = dlg_call_lower(kernel, dims, args, count, &call);
  if (status == DLGPU_OK && !call.is_empty)
    status = dlg_submit(stream, &call.command, &call.uses, kernel->signature.name);
  dlg_uses_release(&call.uses);
  return status;
}

dlgpu_status dlg_launch_failed(dlgpu_stream *stream, const dlgpu_kernel *kernel,
                               dlgpu_status status) {
  if (kernel && status != DLGPU_ERR_DEVICE_LOST)
    dlg_note_native_cause(dlg_cause_native(), "kernel %s: %s", kernel->signature.name, dlg_cause());
  return dlg_work_failed("dlgpu_launch", stream, status);
}

dlgpu_status dlg_launch_any(dlgpu_stream *stream, dlgpu_kernel *kernel, const dlgpu_dims *dims,
                            const dlgpu_arg *args, size_t count) {
  dlgpu_status status = dlg_check_queue(stream);
  if (status == DLGPU_OK) status = dlg_inject(stream->context, DLG_CALL_LAUNCH);
  if (status == DLGPU_OK)
    status = kernel ? lower_and_submit(stream, kernel, dims, args, count)
                    : dlg_invalid("the kernel is NULL");
  return status == DLGPU_OK ? DLGPU_OK : dlg_launch_failed(stream, kernel, status);
}
