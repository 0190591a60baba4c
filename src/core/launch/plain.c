#include "core/launch/call.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

static bool plan_param(const dlgpu_kernel *kernel, size_t index, dlg_plan *plan) {
  const dlgpu_param *param = &kernel->signature.params[index];
  uint64_t *forbidden = &plan->params[index].forbidden;
  plan->sizes[index] = param->size;
  switch (param->kind) {
  case DLGPU_PARAM_POINTER:
    plan->params[index].kind = DLG_PLAIN_POINTER;
    *forbidden =
        kernel->context->backend->has_addresses ? dlg_max(param->alignment, 1) - 1 : UINT64_MAX;
    return true;
  case DLGPU_PARAM_INT:
  case DLGPU_PARAM_UINT:
    plan->params[index].kind = DLG_PLAIN_INTEGER;
    if (!param->size || param->size > sizeof(uint64_t)) return false;
    /* The top bit always: negative numbers, and those too large to tell from them, go the long way.
     */
    *forbidden =
        ~(UINT64_MAX >> (64 - 8 * param->size +
                         (param->kind == DLGPU_PARAM_INT || param->size == sizeof(uint64_t))));
    return true;
  case DLGPU_PARAM_FLOAT:
    plan->params[index].kind = param->size == sizeof(float) ? DLG_PLAIN_FLOAT : DLG_PLAIN_DOUBLE;
    return true;
  default: return false;
  }
}

void dlg_plan_plain_launches(dlgpu_kernel *kernel) {
  const dlgpu_device *device = dlg_info(kernel->context);
  const dlg_signature *signature = &kernel->signature;
  bool is_little_endian = (dlg_scalar){.u64 = 1}.u8;
  const dlg_translated_kernel *translated = kernel->translated;
  bool is_special =
      translated && (dlg_takes(signature, DLG_HIDDEN_VARIABLES) ||
                     dlg_takes(signature, DLG_HIDDEN_SHARED) || translated->needs_whole_warps);
  bool is_plain =
      is_little_endian && !is_special && !kernel->context->is_traced && !kernel->takes_range &&
      !kernel->is_unchecked && !signature->required_block[0] &&
      signature->param_count <= DLG_MAX_PLAIN_PARAMS && kernel->driver.best_block_threads &&
      kernel->driver.max_block_threads <= device->max_block[0] && device->max_grid[0] >= INT32_MAX;
  for (size_t i = 0; is_plain && i < signature->param_count; i++)
    is_plain = plan_param(kernel, i, &kernel->plan);
  kernel->plan.count = is_plain ? signature->param_count : SIZE_MAX;
}

typedef struct plain_call {
  dlg_launch launch;
  dlg_uses uses;
  void *values[DLG_MAX_PLAIN_PARAMS];
  dlg_scalar scalars[DLG_MAX_PLAIN_PARAMS];
  dlg_block *blocks[DLG_MAX_PLAIN_PARAMS];
} plain_call;

static bool take_dims(const dlgpu_kernel *kernel, const dlgpu_dims *dims, dlg_launch *launch) {
  size_t threads = dims->threads[0],
         block = dims->block[0] ? dims->block[0] : kernel->driver.best_block_threads;
  uint64_t extras = (dims->threads[1] ^ 1) | (dims->threads[2] ^ 1) |
                    (dims->block[1] | dims->block[2]) >> (dims->block[0] != 0) | dims->offset[0] |
                    dims->offset[1] | dims->offset[2] | dims->shared_bytes | dims->max_block |
                    (dims->rank ^ 1) | (dims->flags & ~(uint32_t)DLGPU_DIMS_EXACT) |
                    dims->reserved[0] | dims->reserved[1] | dims->reserved[2] | dims->reserved[3];
  if (UNLIKELY(extras || threads - 1 >= INT32_MAX || block > kernel->driver.max_block_threads))
    return false;
  size_t groups = dlg_quotient(threads + block - 1, block);
  launch->rank = 1;
  launch->groups[0] = groups;
  launch->block[0] = block;
  launch->groups[1] = launch->groups[2] = launch->block[1] = launch->block[2] = 1;
  launch->offset[0] = launch->offset[1] = launch->offset[2] = launch->shared_bytes = 0;
  return !dims->flags || groups * block == threads;
}

static bool take_memory(const dlgpu_stream *stream, const dlgpu_arg *arg, uint64_t forbidden,
                        dlg_scalar *out, dlg_uses *uses) {
  dlg_block *block;
  if (UNLIKELY(arg->kind != DLGPU_ARG_MEM || !arg->value[0] ||
               dlg_block_pin(dlg_arg_memory(arg), &block) != DLGPU_OK))
    return false;
  uses->blocks[uses->count++] = block;
  uint64_t offset = block->base + arg->value[1];
  out->u64 = block->buffer.handle + offset;
  return block->context == stream->context && !block->buffer.host && !(offset & forbidden) &&
         atomic_load_explicit(&block->users, memory_order_acquire) & stream->own_bit;
}

static bool take_args(const dlgpu_stream *stream, const dlg_plan *plan, const dlgpu_arg *args,
                      plain_call *call) {
  for (size_t i = 0; i < plan->count; i++) {
    const dlgpu_arg *arg = &args[i];
    dlg_scalar *scalar = call->values[i] = &call->scalars[i];
    bool is_taken;
    scalar->u64 = arg->value[0];
    if (plan->params[i].kind == DLG_PLAIN_POINTER) {
      is_taken = take_memory(stream, arg, plan->params[i].forbidden, scalar, &call->uses);
    } else if (plan->params[i].kind == DLG_PLAIN_INTEGER) {
      is_taken = (arg->kind == DLGPU_ARG_INT || arg->kind == DLGPU_ARG_UINT) &&
                 !(scalar->u64 & plan->params[i].forbidden);
    } else {
      is_taken = arg->kind == DLGPU_ARG_FLOAT;
      if (plan->params[i].kind == DLG_PLAIN_FLOAT) scalar->f32 = (float)scalar->f64;
    }
    if (UNLIKELY(!is_taken)) return false;
  }
  return true;
}

/* A recorder has no bit of its own. The first launch of a program goes the long way, to be noted.
 */
static bool may_be_plain(const dlgpu_stream *stream, const dlgpu_kernel *kernel,
                         const dlgpu_arg *args, size_t count) {
  return stream && kernel && args && !dlg_forked() && count == kernel->plan.count &&
         count <= DLG_MAX_PLAIN_PARAMS && kernel->context == stream->context && stream->own_bit &&
         !atomic_load_explicit(&stream->context->must_admit, memory_order_relaxed) &&
         atomic_load_explicit(&kernel->program->was_launched, memory_order_relaxed);
}

dlgpu_status dlgpu_launch(dlgpu_stream *stream, dlgpu_kernel *kernel, dlgpu_dims dims,
                          const dlgpu_arg *args, size_t count) {
  plain_call call;
  call.uses = (dlg_uses){.blocks = call.blocks};
  bool is_plain = may_be_plain(stream, kernel, args, count) &&
                  take_dims(kernel, &dims, &call.launch) &&
                  take_args(stream, &kernel->plan, args, &call);
  if (UNLIKELY(!is_plain)) {
    dlg_uses_release(&call.uses);
    return dlg_launch_any(stream, kernel, &dims, args, count);
  }
  call.launch.kernel = &kernel->driver;
  call.launch.count = count;
  call.launch.values = call.values;
  call.launch.sizes = kernel->plan.sizes;
  dlgpu_status status = stream->context->backend->launch(&stream->driver, &call.launch);
  dlg_uses_stamp(stream, &call.uses);
  dlg_uses_release(&call.uses);
  if (status == DLGPU_OK) return DLGPU_OK;
  /* The general way knows how to make room. */
  return status == DLGPU_ERR_OUT_OF_MEMORY ? dlg_launch_any(stream, kernel, &dims, args, count)
                                           : dlg_launch_failed(stream, kernel, status);
}
