/* Arguments that need more than launch.c does for the usual ones: a conversion, or a refusal. */
#include "core/launch/call.h"
#include "core/memory/image.h"

dlgpu_arg dlgpu_arg_bytes(const void *value, size_t size) {
  if (!value || !size || size > UINT32_MAX) return (dlgpu_arg){0};
  dlgpu_arg arg = {DLGPU_ARG_BYTES, (uint32_t)size, {0}};
  if (size <= sizeof arg.value)
    memcpy(arg.value, value, size);
  else
    arg.value[0] = (uintptr_t)value;
  return arg;
}

dlgpu_arg dlgpu_arg_inside(dlgpu_mem slice) {
  dlgpu_arg arg = dlgpu_arg_mem(slice);
  arg.size = DLG_ARG_INSIDE;
  return arg;
}

static const dlgpu_param *param_at(const dlgpu_kernel *kernel, size_t index) {
  static const dlgpu_param UNTOLD = {.name = "", .type_name = ""};
  return kernel->plan.is_unchecked ? &UNTOLD : &kernel->signature.params[index];
}

static DLG_COLD dlgpu_status mismatch(const dlgpu_param *param, const dlgpu_arg *arg) {
  dlg_note_mismatch(param, arg);
  return DLGPU_ERR_INVALID;
}

/* ---- Numbers ---- */

static void to_real(size_t size, const dlgpu_arg *arg, dlg_scalar *out) {
  dlg_scalar given = {.u64 = arg->value[0]};
  bool is_float = arg->kind == DLGPU_ARG_FLOAT, is_signed = arg->kind == DLGPU_ARG_INT;
  if (size == sizeof(float))
    out->f32 = is_float    ? (float)given.f64
               : is_signed ? (float)(int64_t)given.u64
                           : (float)given.u64;
  else
    out->f64 = is_float ? given.f64 : is_signed ? (double)(int64_t)given.u64 : (double)given.u64;
}

static bool is_in_range(const dlgpu_param *param, const dlgpu_arg *arg) {
  uint64_t value = arg->value[0];
  if (arg->kind == DLGPU_ARG_UINT || (int64_t)value >= 0)
    return value <= dlg_largest_integer(param);
  return (param->kind == DLGPU_PARAM_INT || param->kind == DLGPU_PARAM_UNKNOWN) &&
         ~value <= UINT64_MAX >> (65 - 8 * param->size);
}

/* The parameter takes its kind. */
static dlgpu_status convert(const dlgpu_param *param, const dlgpu_arg *arg, dlg_scalar *out) {
  out->u64 = arg->value[0];
  if (arg->kind != DLGPU_ARG_FLOAT && param->kind != DLGPU_PARAM_FLOAT)
    return is_in_range(param, arg) ? DLGPU_OK : mismatch(param, arg);
  to_real(param->size, arg, out);
  return DLGPU_OK;
}

dlgpu_status dlg_convert_number(const dlgpu_param *param, const dlgpu_arg *arg, dlg_scalar *out) {
  dlg_slot slot = dlg_slot_for(param);
  return arg->kind <= DLGPU_ARG_FLOAT && dlg_slot_takes(&slot, arg) ? convert(param, arg, out)
                                                                    : mismatch(param, arg);
}

/* ---- Memory ---- */

static dlgpu_status lower_slice(const dlgpu_kernel *kernel, size_t index, uint64_t offset,
                                dlg_call *call) {
  const dlgpu_param *param = param_at(kernel, index);
  if (param->alignment && (offset & (param->alignment - 1)))
    return dlg_invalid(
        "the slice's offset of %llu bytes does not suit its elements, whose alignment is %zu",
        (unsigned long long)offset, param->alignment);
  if (kernel->plan.has_addresses) {
    call->scalars[index].u64 += offset;
    return DLGPU_OK;
  }
  call->form |= DLG_FORM_OF_VARIANT;
  if (param->kind == DLGPU_PARAM_POINTER) return DLGPU_OK;
  return dlg_fail(
      DLGPU_ERR_UNSUPPORTED,
      "this driver does not tell which parameters are pointers, so it cannot take a slice");
}

dlgpu_status dlg_finish_memory(const dlgpu_kernel *kernel, const dlg_block *block, size_t index,
                               dlg_call *call) {
  if (block->context != kernel->context)
    return dlg_invalid("the memory belongs to another context");
  if (block->buffer.kind == DLG_BUFFER_PINNED)
    return dlg_invalid(
        "pinned memory is host memory; copy it to the device, or use managed memory");
  return call->offsets[index] ? lower_slice(kernel, index, call->offsets[index], call) : DLGPU_OK;
}

/* ---- Images and samplers ---- */

/* A driver takes only the handle, with which the view begins. */
static dlgpu_status lower_image(const dlgpu_kernel *kernel, const dlgpu_arg *arg, size_t index,
                                dlg_call *call) {
  dlgpu_mem whole = dlg_image_block((dlgpu_image){arg->value[0]});
  dlg_block *block;
  DLG_TRY(dlg_check_image(dlg_uses_add(&call->uses, whole, &block), &block, kernel->context));
  dlg_image *image = block->buffer.image;
  unsigned rank = param_at(kernel, index)->kind - DLGPU_PARAM_IMAGE1D + 1;
  if (image->rank != rank)
    return dlg_invalid("expected a %uD image, given a %uD one", rank, image->rank);
  if (!image->view.handle)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED, "on this driver, only textures can have its format");
  call->command.launch.values[index] = &image->view;
  return DLGPU_OK;
}

static dlgpu_status lower_sampler(const dlgpu_kernel *kernel, uint64_t given, dlg_scalar *out) {
  if (given >= DLG_SAMPLERS) return dlg_invalid("the sampler has unknown flags");
  unsigned flags = (unsigned)given, addressing = flags % DLGPU_SAMPLE_NORMALIZED;
  bool is_normalized = flags & DLGPU_SAMPLE_NORMALIZED;
  if (addressing >= DLGPU_SAMPLE_REPEAT && !is_normalized)
    return dlg_invalid("a sampler that repeats or mirrors needs DLGPU_SAMPLE_NORMALIZED");
  const dlgpu_context *context = kernel->context;
  if (context->backend->sampler)
    return context->backend->sampler(&context->driver, flags, &out->u64);
  out->u64 = (is_normalized ? DLG_CLK_NORMALIZED : 0) | DLG_CLK_EDGE * (addressing + 1) |
             (flags & DLGPU_SAMPLE_LINEAR ? DLG_CLK_LINEAR : DLG_CLK_NEAREST);
  return DLGPU_OK;
}

/* ---- The rest ---- */

static dlgpu_status lower_local(const dlgpu_kernel *kernel, const dlgpu_arg *arg, size_t index,
                                dlg_call *call) {
  size_t *shared = &call->command.launch.shared_bytes;
  size_t size = dlg_max((size_t)arg->value[0], 1); /* OpenCL refuses 0 */
  DLG_TRY(dlg_check_shared(kernel, size));
  if (kernel->plan.local_is_offset) {
    *shared = dlg_round_up(*shared, DLG_LOCAL_ALIGNMENT);
    call->scalars[index].u32 = (uint32_t)*shared;
    call->command.launch.sizes[index] = sizeof(uint32_t);
  } else {
    call->command.launch.values[index] = NULL;
    call->command.launch.sizes[index] = size;
  }
  *shared += size;
  return dlg_check_shared(kernel, *shared);
}

static bool is_null_of_cpp(const dlgpu_arg *arg) {
  return arg->kind == DLGPU_ARG_INT && arg->size == DLGPU_ARG_MAY_BE_NULL && !arg->value[0];
}

dlgpu_status dlg_lower_value(const dlgpu_kernel *kernel, const dlgpu_arg *arg, size_t index,
                             dlg_call *call) {
  const dlgpu_param *param = param_at(kernel, index);
  if (param->kind == DLGPU_PARAM_POINTER && is_null_of_cpp(arg)) {
    call->offsets[index] = 0;
    return DLGPU_OK;
  }
  if (arg->kind == DLGPU_ARG_MEM || !dlg_slot_takes(&kernel->plan.slots[index], arg))
    return mismatch(param, arg);
  if (arg->kind == DLGPU_ARG_LOCAL) return lower_local(kernel, arg, index, call);
  if (arg->kind == DLGPU_ARG_IMAGE) return lower_image(kernel, arg, index, call);
  if (arg->kind == DLGPU_ARG_SAMPLER)
    return lower_sampler(kernel, arg->value[0], &call->scalars[index]);
  if (arg->kind != DLGPU_ARG_BYTES) return convert(param, arg, &call->scalars[index]);
  call->command.launch.values[index] = (void *)dlg_arg_data(arg);
  call->command.launch.sizes[index] = arg->size;
  return !param->size || param->size == arg->size ? DLGPU_OK : mismatch(param, arg);
}

void dlg_name_parameter(const dlgpu_kernel *kernel, size_t index) {
  const dlgpu_param *param = param_at(kernel, index);
  if (*param->name)
    dlg_reword_cause("parameter %zu (%s %s): %s", index, param->type_name, param->name,
                     dlg_cause());
  else
    dlg_reword_cause("parameter %zu: %s", index, dlg_cause());
}

/* Where nothing tells their number, the driver reads as many values as the kernel has, however few
 * were given. */
dlgpu_status dlg_take_other_count(const dlgpu_kernel *kernel, size_t count, dlg_call *call) {
  static char zeros[4096]; /* not const, which would put it in the file */
  size_t expected = kernel->signature.param_count;
  if (!kernel->plan.is_unchecked || count > DLG_MAX_PARAMS)
    return dlg_invalid("expected %zu argument%s, given %zu", expected, expected == 1 ? "" : "s",
                       count);
  for (size_t i = count; i < DLG_MAX_PARAMS; i++) {
    call->command.launch.values[i] = zeros;
    call->command.launch.sizes[i] = 0;
  }
  return DLGPU_OK;
}
