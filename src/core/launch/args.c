/* Arguments that need more than launch.c does for the usual ones: a conversion, or a refusal. */
#include "core/launch/call.h"

dlgpu_arg dlgpu_arg_bytes(const void *value, size_t size) {
  if (!value || !size || size > UINT32_MAX) return (dlgpu_arg){0};
  dlgpu_arg arg = {DLGPU_ARG_BYTES, (uint32_t)size, {0}};
  if (size <= sizeof arg.value)
    memcpy(arg.value, value, size);
  else
    arg.value[0] = (uintptr_t)value;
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

static void integer_to_real(const dlg_slot *slot, bool is_signed, dlg_scalar *value) {
  if (slot->size == sizeof(float))
    value->f32 = is_signed ? (float)(int64_t)value->u64 : (float)value->u64;
  else
    value->f64 = is_signed ? (double)(int64_t)value->u64 : (double)value->u64;
}

/* False if it is out of range. The slot takes its kind. */
static bool convert_number(const dlg_slot *slot, const dlgpu_arg *arg, dlg_scalar *out) {
  out->u64 = arg->value[0];
  if (arg->kind == DLGPU_ARG_FLOAT) {
    if (slot->size == sizeof(float)) out->f32 = (float)out->f64;
    return true;
  }
  bool is_signed = arg->kind == DLGPU_ARG_INT;
  if (slot->is_real) {
    integer_to_real(slot, is_signed, out);
    return true;
  }
  return is_signed && (int64_t)out->u64 < 0 ? (int64_t)out->u64 >= slot->least
                                            : out->u64 <= slot->most;
}

dlgpu_status dlg_convert_number(const dlgpu_param *param, const dlgpu_arg *arg, dlg_scalar *out) {
  dlg_slot slot = dlg_slot_for(param);
  bool fits =
      arg->kind <= DLGPU_ARG_FLOAT && dlg_slot_takes(&slot, arg) && convert_number(&slot, arg, out);
  return fits ? DLGPU_OK : mismatch(param, arg);
}

/* ---- Memory ---- */

static dlgpu_status lower_slice(const dlgpu_kernel *kernel, size_t index, uint64_t offset,
                                dlg_call *call) {
  const dlg_slot *slot = &kernel->plan.slots[index];
  if (offset & slot->odd_offset)
    return dlg_invalid(
        "the slice's offset of %llu bytes does not suit its elements, whose alignment is %llu",
        (unsigned long long)offset, (unsigned long long)slot->odd_offset + 1);
  if (kernel->plan.has_addresses) {
    call->scalars[index].u64 += offset;
    return DLGPU_OK;
  }
  call->form |= DLG_FORM_OF_VARIANT;
  if (slot->takes_offset) return DLGPU_OK;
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

/* ---- The rest ---- */

static dlgpu_status lower_local(const dlgpu_kernel *kernel, const dlgpu_arg *arg, size_t index,
                                dlg_call *call) {
  size_t *shared = &call->command.launch.shared_bytes;
  size_t size = dlg_max((size_t)arg->value[0], 1); /* OpenCL refuses 0 */
  DLG_TRY(dlg_check_shared(kernel, size));
  if (kernel->plan.local_is_offset) {
    *shared = dlg_round_up(*shared, DLG_LOCAL_ALIGNMENT);
    call->scalars[index].u32 = (uint32_t)*shared;
    call->sizes[index] = sizeof(uint32_t);
  } else {
    call->values[index] = NULL;
    call->sizes[index] = size;
  }
  *shared += size;
  return dlg_check_shared(kernel, *shared);
}

/* False if it has another size. */
static bool lower_bytes(const dlg_slot *slot, const dlgpu_arg *arg, size_t index, dlg_call *call) {
  call->values[index] = (void *)dlg_arg_data(arg);
  call->sizes[index] = arg->size;
  return !slot->size || slot->size == arg->size;
}

dlgpu_status dlg_lower_value(const dlgpu_kernel *kernel, const dlgpu_arg *arg, size_t index,
                             dlg_call *call) {
  const dlg_slot *slot = &kernel->plan.slots[index];
  if (!dlg_slot_takes(slot, arg)) return mismatch(param_at(kernel, index), arg);
  if (arg->kind == DLGPU_ARG_LOCAL) return lower_local(kernel, arg, index, call);
  bool fits = arg->kind == DLGPU_ARG_BYTES ? lower_bytes(slot, arg, index, call)
                                           : convert_number(slot, arg, &call->scalars[index]);
  return fits ? DLGPU_OK : mismatch(param_at(kernel, index), arg);
}

void dlg_name_parameter(const dlgpu_kernel *kernel, size_t index) {
  const dlgpu_param *param = param_at(kernel, index);
  if (*param->name)
    dlg_note_cause("parameter %zu (%s %s): %s", index, param->type_name, param->name, dlg_cause());
  else
    dlg_note_cause("parameter %zu: %s", index, dlg_cause());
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
    call->values[i] = zeros;
    call->sizes[i] = 0;
  }
  return DLGPU_OK;
}
