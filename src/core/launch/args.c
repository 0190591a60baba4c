/* Arguments: made, held against a signature, and converted. */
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

static void describe_param(dlg_text *text, const dlgpu_param *param) {
  static const char *const KINDS[] = {[DLGPU_PARAM_UNKNOWN] = "a value",
                                      [DLGPU_PARAM_POINTER] = "a pointer (dlgpu_mem)",
                                      [DLGPU_PARAM_LOCAL] = "a __local pointer (dlgpu_arg_local)",
                                      [DLGPU_PARAM_INT] = "a signed integer",
                                      [DLGPU_PARAM_UINT] = "an unsigned integer",
                                      [DLGPU_PARAM_FLOAT] = "a float",
                                      [DLGPU_PARAM_BOOL] = "a bool",
                                      [DLGPU_PARAM_BYTES] = "a struct or vector (dlgpu_arg_bytes)"};
  dlg_text_add(text, KINDS[param->kind]);
  if (param->kind == DLGPU_PARAM_POINTER || param->kind == DLGPU_PARAM_LOCAL) return;
  if (param->size)
    dlg_text_format(text, " of %zu bytes", param->size);
  else
    dlg_text_add(text, " of unknown size (dlgpu_mem or dlgpu_arg_bytes)");
}

static void describe_arg(dlg_text *text, const dlgpu_arg *arg) {
  switch (arg->kind) {
  case DLGPU_ARG_INT: dlg_text_format(text, "the integer %lld", (long long)arg->value[0]); break;
  case DLGPU_ARG_UINT:
    dlg_text_format(text, "the integer %llu", (unsigned long long)arg->value[0]);
    break;
  case DLGPU_ARG_FLOAT:
    dlg_text_format(text, "the float %g", (dlg_scalar){.u64 = arg->value[0]}.f64);
    break;
  case DLGPU_ARG_MEM: dlg_text_add(text, "memory"); break;
  case DLGPU_ARG_BYTES: dlg_text_format(text, "%u bytes", (unsigned)arg->size); break;
  case DLGPU_ARG_LOCAL: dlg_text_add(text, "a __local size"); break;
  default:
    dlg_text_add(text, "no value: NULL or empty bytes, or not made by a dlgpu_arg_ function");
  }
}

static DLG_COLD void note_mismatch(const dlgpu_param *param, const dlgpu_arg *arg,
                                   const char *remark) {
  dlg_text text = {0};
  dlg_text_add(&text, "expected ");
  describe_param(&text, param);
  dlg_text_add(&text, ", given ");
  describe_arg(&text, arg);
  dlg_note_cause("%s%s", dlg_text_get(&text), remark);
  dlg_text_release(&text);
}

static dlgpu_status mismatch(const dlgpu_param *param, const dlgpu_arg *arg) {
  note_mismatch(param, arg, "");
  return DLGPU_ERR_INVALID;
}

/* A parameter of unknown sign takes what either reading holds. */
static bool is_in_range(const dlgpu_param *param, const dlgpu_arg *arg) {
  uint64_t value = arg->value[0], all_bits = UINT64_MAX >> (64 - 8 * param->size);
  if (arg->kind == DLGPU_ARG_INT && (int64_t)value < 0)
    return (param->kind == DLGPU_PARAM_INT || param->kind == DLGPU_PARAM_UNKNOWN) &&
           ~value <= all_bits / 2;
  return value <= (param->kind == DLGPU_PARAM_BOOL  ? 1
                   : param->kind == DLGPU_PARAM_INT ? all_bits / 2
                                                    : all_bits);
}

static dlgpu_status to_integer(const dlgpu_param *param, const dlgpu_arg *arg, dlg_scalar *out) {
  switch (param->size) {
  case 1: out->u8 = (uint8_t)arg->value[0]; break;
  case 2: out->u16 = (uint16_t)arg->value[0]; break;
  case 4: out->u32 = (uint32_t)arg->value[0]; break;
  case 8: out->u64 = arg->value[0]; break;
  default: return mismatch(param, arg);
  }
  if (is_in_range(param, arg)) return DLGPU_OK;
  note_mismatch(param, arg, ", which is out of its range");
  return DLGPU_ERR_INVALID;
}

static dlgpu_status to_float(const dlgpu_param *param, const dlgpu_arg *arg, dlg_scalar *out) {
  dlg_scalar given = {.u64 = arg->value[0]};
  bool is_float = arg->kind == DLGPU_ARG_FLOAT, is_signed = arg->kind == DLGPU_ARG_INT;
  if (param->size == sizeof(float))
    out->f32 = is_float    ? (float)given.f64
               : is_signed ? (float)(int64_t)given.u64
                           : (float)given.u64;
  else if (param->size == sizeof(double))
    out->f64 = is_float ? given.f64 : is_signed ? (double)(int64_t)given.u64 : (double)given.u64;
  else
    return mismatch(param, arg);
  return DLGPU_OK;
}

dlgpu_status dlg_convert_number(const dlgpu_param *param, const dlgpu_arg *arg, dlg_scalar *out) {
  bool is_integer = arg->kind == DLGPU_ARG_INT || arg->kind == DLGPU_ARG_UINT;
  if (!is_integer && arg->kind != DLGPU_ARG_FLOAT) return mismatch(param, arg);
  switch (param->kind) {
  case DLGPU_PARAM_FLOAT: return to_float(param, arg, out);
  case DLGPU_PARAM_UNKNOWN:
    return is_integer ? to_integer(param, arg, out) : to_float(param, arg, out);
  case DLGPU_PARAM_INT:
  case DLGPU_PARAM_UINT:
  case DLGPU_PARAM_BOOL: return is_integer ? to_integer(param, arg, out) : mismatch(param, arg);
  default: return mismatch(param, arg);
  }
}

static dlgpu_status pin_argument(const dlgpu_kernel *kernel, dlgpu_mem mem, dlg_call *call,
                                 uint64_t *handle, uint64_t *offset) {
  dlg_block *block;
  DLG_TRY(dlg_uses_add(&call->uses, mem, &block));
  if (block->context != kernel->context)
    return dlg_invalid("the memory belongs to another context");
  if (block->buffer.kind == DLG_BUFFER_PINNED)
    return dlg_invalid(
        "pinned memory is host memory; copy it to the device, or use managed memory");
  *handle = block->buffer.handle;
  *offset = block->base + mem.offset;
  return DLGPU_OK;
}

static dlgpu_status lower_memory(const dlgpu_kernel *kernel, const dlgpu_param *param,
                                 const dlgpu_arg *arg, size_t index, dlg_call *call) {
  bool is_pointer = param->kind == DLGPU_PARAM_POINTER;
  if (!is_pointer &&
      (param->kind != DLGPU_PARAM_UNKNOWN || (param->size && param->size != sizeof(void *))))
    return mismatch(param, arg);
  dlgpu_mem mem = dlg_arg_memory(arg);
  uint64_t handle = 0, offset = 0;
  if (!dlg_is_null(mem)) DLG_TRY(pin_argument(kernel, mem, call, &handle, &offset));
  if (param->alignment && (offset & (param->alignment - 1)))
    return dlg_invalid(
        "the slice's offset of %llu bytes does not suit its elements, whose alignment is %zu",
        (unsigned long long)offset, param->alignment);

  call->sizes[index] = sizeof(void *);
  if (kernel->context->backend->has_addresses) {
    handle += offset;
  } else if (is_pointer) {
    call->offsets[call->offset_count++] = offset;
    call->needs_variant |= offset != 0;
  } else if (offset) {
    return dlg_fail(
        DLGPU_ERR_UNSUPPORTED,
        "this driver does not tell which parameters are pointers, so it cannot take a slice");
  }
  memcpy(&call->scalars[index], &(uintptr_t){(uintptr_t)handle}, sizeof(uintptr_t));
  return DLGPU_OK;
}

static dlgpu_status lower_local(const dlgpu_kernel *kernel, const dlgpu_param *param,
                                const dlgpu_arg *arg, size_t index, dlg_call *call) {
  if (param->kind != DLGPU_PARAM_LOCAL &&
      (param->kind != DLGPU_PARAM_UNKNOWN || param->size || !kernel->is_opencl_c))
    return mismatch(param, arg);
  size_t *shared = &call->command.launch.shared_bytes;
  size_t size = dlg_max((size_t)arg->value[0], 1); /* OpenCL refuses 0 */
  DLG_TRY(dlg_check_shared(kernel, size));
  if (kernel->context->backend->language == DLGPU_LANGUAGE_OPENCL) {
    call->values[index] = NULL;
    call->sizes[index] = size;
  } else {
    *shared = dlg_round_up(*shared, DLG_LOCAL_ALIGNMENT);
    call->scalars[index].u32 = (uint32_t)*shared;
    call->sizes[index] = sizeof(uint32_t);
  }
  *shared += size;
  return dlg_check_shared(kernel, *shared);
}

static dlgpu_status lower(const dlgpu_kernel *kernel, const dlgpu_param *param,
                          const dlgpu_arg *arg, size_t index, dlg_call *call) {
  call->values[index] = &call->scalars[index];
  call->sizes[index] = param->size;
  if (arg->kind == DLGPU_ARG_MEM) return lower_memory(kernel, param, arg, index, call);
  if (arg->kind == DLGPU_ARG_LOCAL) return lower_local(kernel, param, arg, index, call);
  if (arg->kind != DLGPU_ARG_BYTES) return dlg_convert_number(param, arg, &call->scalars[index]);
  if (param->kind == DLGPU_PARAM_POINTER || param->kind == DLGPU_PARAM_LOCAL ||
      (param->size && param->size != arg->size))
    return mismatch(param, arg);
  call->values[index] = (void *)dlg_arg_data(arg);
  call->sizes[index] = arg->size;
  return DLGPU_OK;
}

static DLG_COLD void name_parameter(const dlgpu_param *param, size_t index) {
  if (*param->name)
    dlg_note_cause("parameter %zu (%s %s): %s", index, param->type_name, param->name, dlg_cause());
  else
    dlg_note_cause("parameter %zu: %s", index, dlg_cause());
}

/* The driver reads as many values as the kernel has, however few were given. */
static void pad_unchecked(dlg_call *call) {
  static char zeros[4096]; /* not const, which would put it in the file */
  for (size_t *count = &call->command.launch.count; *count < DLG_MAX_PARAMS; ++*count) {
    call->values[*count] = zeros;
    call->sizes[*count] = 0;
  }
}

dlgpu_status dlg_lower_args(const dlgpu_kernel *kernel, const dlgpu_arg *args, size_t count,
                            dlg_call *call) {
  static const dlgpu_param UNTOLD = {.name = "", .type_name = ""};
  const dlg_signature *signature = &kernel->signature;
  if (kernel->is_unchecked ? count > DLG_MAX_PARAMS : count != signature->param_count)
    return dlg_invalid("expected %zu argument%s, given %zu", signature->param_count,
                       signature->param_count == 1 ? "" : "s", count);
  if (count && !args) return dlg_invalid("the arguments are NULL");
  for (size_t i = 0; i < count; i++) {
    const dlgpu_param *param = kernel->is_unchecked ? &UNTOLD : &signature->params[i];
    dlgpu_status status = lower(kernel, param, &args[i], i, call);
    if (status == DLGPU_OK) continue;
    name_parameter(param, i);
    return status;
  }
  call->command.launch.count = count;
  if (kernel->is_unchecked) pad_unchecked(call);
  return DLGPU_OK;
}
