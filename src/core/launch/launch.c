/* A launch: check the call, lower it by the kernel's plan, and submit or record it. Each step does
 * the usual case here, inline, and calls dims.c or args.c for the rest and for every message. */
#include "core/launch/step.h"

/* ---- The user's dimensions and arguments ---- */

/* Most launches are one row of threads, for which the plan has done the work of dlg_lower_dims.
 * False for any other, and for one that is wrong. */
static inline bool lower_row(const dlgpu_kernel *kernel, const dlgpu_dims *dims,
                             dlg_launch *launch) {
  size_t threads = dims->threads[0], usual = kernel->plan.usual_block;
  size_t block = dims->block[0] ? dims->block[0] : usual;
  uint64_t extras = (dims->threads[1] ^ 1) | (dims->threads[2] ^ 1) |
                    (dims->block[1] | dims->block[2]) >> (dims->block[0] != 0) | dims->offset[0] |
                    dims->offset[1] | dims->offset[2] | dims->shared_bytes | dims->max_block |
                    (dims->rank ^ 1) | (dims->flags & ~(uint32_t)DLGPU_DIMS_EXACT) |
                    dims->reserved[0] | dims->reserved[1] | dims->reserved[2] | dims->reserved[3];
  if (DLG_UNLIKELY(extras || !usual || threads - 1 >= DLG_NARROW_THREADS - UINT16_MAX ||
                   block > kernel->usual.driver.max_block_threads))
    return false;
  launch->rank = 1;
  launch->groups[0] = dlg_quotient(threads + block - 1, block);
  launch->block[0] = block;
  launch->groups[1] = launch->groups[2] = launch->block[1] = launch->block[2] = 1;
  launch->offset[0] = launch->offset[1] = launch->offset[2] = launch->shared_bytes = 0;
  return !dims->flags || launch->groups[0] * block == threads;
}

static DLG_ALWAYS_INLINE dlgpu_status lower_memory(const dlgpu_kernel *kernel, const dlgpu_arg *arg,
                                                   size_t index, dlg_call *call) {
  dlgpu_mem mem = dlg_arg_memory(arg);
  call->command.launch.sizes[index] = sizeof(void *);
  if (DLG_UNLIKELY(!mem.id) && dlg_is_null(mem)) {
    call->scalars[index].u64 = call->offsets[index] = 0;
    return DLGPU_OK;
  }
  dlg_block *block;
  DLG_TRY(dlg_uses_add(&call->uses, mem, &block));
  uint64_t offset = call->offsets[index] = block->base + mem.offset;
  call->scalars[index].u64 = block->buffer.handle;
  uint64_t extras = offset | (uintptr_t)block->buffer.host;
  return DLG_UNLIKELY(extras || block->context != kernel->context)
             ? dlg_finish_memory(kernel, block, index, call)
             : DLGPU_OK;
}

static DLG_ALWAYS_INLINE dlgpu_status lower_arg(const dlgpu_kernel *kernel, const dlg_slot *slot,
                                                const dlgpu_arg *arg, size_t index,
                                                dlg_call *call) {
  dlg_scalar *scalar = call->command.launch.values[index] = &call->scalars[index];
  if (arg->kind == DLGPU_ARG_MEM &&
      DLG_LIKELY(slot->kinds & 1 << DLGPU_ARG_MEM && dlg_elements_suit(slot, arg)))
    return lower_memory(kernel, arg, index, call);
  bool is_integer = arg->kind == DLGPU_ARG_INT || arg->kind == DLGPU_ARG_UINT;
  scalar->u64 = arg->value[0];
  call->command.launch.sizes[index] = slot->size;
  if (is_integer && scalar->u64 < slot->plain_integers) return DLGPU_OK;
  if (DLG_UNLIKELY(arg->kind != DLGPU_ARG_FLOAT || !(slot->kinds & 1 << DLGPU_ARG_FLOAT)))
    return dlg_lower_value(kernel, arg, index, call);
  if (slot->size == sizeof(float)) scalar->f32 = (float)scalar->f64;
  return DLGPU_OK;
}

static DLG_ALWAYS_INLINE dlgpu_status lower_args(const dlgpu_kernel *kernel, const dlgpu_arg *args,
                                                 size_t count, dlg_call *call) {
  const dlg_slot *slot = kernel->plan.slots;
  call->command.launch.count = kernel->plan.slot_count;
  if (DLG_UNLIKELY(count != kernel->plan.slot_count))
    DLG_TRY(dlg_take_other_count(kernel, count, call));
  if (DLG_UNLIKELY(!args) && count) return dlg_invalid("the arguments are NULL");
  for (size_t i = 0; i < count; i++) {
    dlgpu_status status = lower_arg(kernel, slot++, &args[i], i, call);
    if (DLG_LIKELY(status == DLGPU_OK)) continue;
    dlg_name_parameter(kernel, i);
    return status;
  }
  return DLGPU_OK;
}

/* ---- The hidden arguments ---- */

static void add_arg(dlg_call *call, void *value, size_t size) {
  size_t index = call->command.launch.count++;
  call->command.launch.values[index] = value;
  call->command.launch.sizes[index] = size;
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

/* Of a slice, or of __local memory. */
static uint64_t bytes_behind(const dlgpu_arg *arg) {
  return arg->kind == DLGPU_ARG_MEM ? dlg_arg_memory(arg).size : arg->value[0];
}

static void *bytes_before(const dlgpu_arg *arg) {
  static const uint64_t NONE = 0;
  bool is_inside = arg && arg->kind == DLGPU_ARG_MEM && arg->size == DLG_ARG_INSIDE;
  return (void *)(is_inside ? &arg->value[1] : &NONE);
}

static void add_hidden(const dlgpu_kernel *kernel, dlg_hidden_arg hidden, const dlgpu_arg *args,
                       dlg_call *call) {
  switch (hidden.kind) {
  case DLG_HIDDEN_SIZE:
    call->offsets[hidden.param] = args ? bytes_behind(&args[hidden.param]) : 0;
    add_arg(call, &call->offsets[hidden.param], sizeof(uint64_t));
    break;
  case DLG_HIDDEN_BEFORE:
    add_arg(call, bytes_before(args ? &args[hidden.param] : NULL), sizeof(uint64_t));
    break;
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

/* Where other memory lies may change from one launch to the next, so no pointer to it can be kept.
 */
static dlgpu_status use_reach(const dlgpu_kernel *kernel, dlg_uses *uses) {
  uses->has_managed = uses->follows_addresses = true;
  for (size_t i = 0; kernel->signature.follows_addresses && i < uses->count; i++)
    if (!uses->blocks[i]->buffer.address)
      return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                      "it keeps pointers in memory, and is given memory that has no address");
  return DLGPU_OK;
}

static DLG_NOINLINE dlgpu_status take_form(dlgpu_kernel *kernel, const dlgpu_arg *args,
                                           dlg_call *call) {
  dlg_form *form = &kernel->usual;
  if (call->form) DLG_TRY(dlg_kernel_form(kernel, call->form, &form));
  call->command.launch.kernel = &form->driver;
  for (size_t i = 0; i < form->hidden_count; i++)
    add_hidden(kernel, form->hidden[i], args, call);
  return form->driver.follows_addresses ? use_reach(kernel, &call->uses) : DLGPU_OK;
}

/* ---- The whole launch ---- */

static DLG_COLD DLG_NOINLINE void note_first_launch(const dlgpu_kernel *kernel) {
  atomic_store(&kernel->program->was_launched, true);
  dlg_context_guard_exit(kernel->context);
}

static DLG_ALWAYS_INLINE void start_call(dlgpu_kernel *kernel, void *room, dlg_call *call) {
  size_t count = kernel->plan.slot_count;
  dlg_launch *launch = &call->command.launch;
  call->command.kind = DLG_LAUNCH;
  call->offsets = room;
  call->scalars = (dlg_scalar *)(call->offsets + count);
  call->uses = (dlg_uses){.blocks = (dlg_block **)(call->scalars + count)};
  launch->kernel = &kernel->usual.driver;
  launch->values = (void **)(call->uses.blocks + count);
  launch->sizes = (size_t *)(launch->values + count + DLG_MOST_HIDDEN(count));
  call->form = 0;
  call->is_empty = false;
}

static DLG_ALWAYS_INLINE dlgpu_status lower(dlgpu_kernel *kernel, const dlgpu_dims *dims,
                                            const dlgpu_arg *args, size_t count, void *room,
                                            dlg_call *call) {
  start_call(kernel, room, call);
  if (DLG_UNLIKELY(!lower_row(kernel, dims, &call->command.launch)))
    DLG_TRY(dlg_lower_dims(kernel, dims, call));
  DLG_TRY(lower_args(kernel, args, count, call));
  if (!atomic_load_explicit(&kernel->program->was_launched, memory_order_relaxed))
    note_first_launch(kernel);
  bool has_more =
      call->form || kernel->usual.hidden_count || kernel->usual.driver.follows_addresses;
  return DLG_UNLIKELY(has_more) && !call->is_empty ? take_form(kernel, args, call) : DLGPU_OK;
}

dlgpu_status dlg_call_lower(dlgpu_kernel *kernel, const dlgpu_dims *dims, const dlgpu_arg *args,
                            size_t count, void *room, dlg_call *call) {
  return lower(kernel, dims, args, count, room, call);
}

static DLG_ALWAYS_INLINE dlgpu_status launch(dlgpu_stream *stream, dlgpu_kernel *kernel,
                                             const dlgpu_dims *dims, const dlgpu_arg *args,
                                             size_t count) {
  DLG_TRY(dlg_check_process());
  if (!stream) return dlg_invalid("the stream is NULL");
  if (DLG_UNLIKELY(atomic_load_explicit(&stream->context->must_admit, memory_order_relaxed)))
    DLG_TRY(dlg_admit(stream->context, DLG_CALL_LAUNCH));
  if (!kernel) return dlg_invalid("the kernel is NULL");
  if (!dims) return dlg_invalid("the dimensions are NULL");
  if (kernel->context != stream->context)
    return dlg_invalid("it belongs to another context than the stream");
  if (DLG_UNLIKELY(stream->recording))
    return dlg_record_launch(stream->recording, kernel, dims, args, count);
  dlg_call call;
  void *room = __builtin_alloca(dlg_call_room(&kernel->plan));
  dlgpu_status status = lower(kernel, dims, args, count, room, &call);
  if (status == DLGPU_OK && !call.is_empty)
    status = dlg_queue(stream, &call.command, &call.uses, kernel->signature.name);
  dlg_uses_release(&call.uses);
  return status;
}

static DLG_COLD DLG_NOINLINE dlgpu_status fail(dlgpu_stream *stream, const dlgpu_kernel *kernel,
                                               dlgpu_status status) {
  if (kernel && status != DLGPU_ERR_DEVICE_LOST)
    dlg_reword_cause("kernel %s: %s", kernel->signature.name, dlg_cause());
  return dlg_work_failed("dlgpu_launch", stream, status);
}

dlgpu_status dlgpu_launch_over(dlgpu_stream *stream, dlgpu_kernel *kernel, const dlgpu_dims *dims,
                               const dlgpu_arg *args, size_t count) {
  dlgpu_status status = launch(stream, kernel, dims, args, count);
  return status == DLGPU_OK ? DLGPU_OK : fail(stream, kernel, status);
}

dlgpu_status dlgpu_launch(dlgpu_stream *stream, dlgpu_kernel *kernel, dlgpu_dims dims,
                          const dlgpu_arg *args, size_t count) {
  return dlgpu_launch_over(stream, kernel, &dims, args, count);
}
