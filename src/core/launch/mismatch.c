/* The words for an argument that does not suit its parameter. */
#include "core/launch/call.h"

static void describe_param(dlg_text *text, const dlgpu_param *param) {
  static const char *const KINDS[] = {[DLGPU_PARAM_UNKNOWN] = "a value",
                                      [DLGPU_PARAM_POINTER] = "a pointer (dlgpu_mem)",
                                      [DLGPU_PARAM_LOCAL] = "a __local pointer (dlgpu_arg_local)",
                                      [DLGPU_PARAM_INT] = "a signed integer",
                                      [DLGPU_PARAM_UINT] = "an unsigned integer",
                                      [DLGPU_PARAM_FLOAT] = "a float",
                                      [DLGPU_PARAM_BOOL] = "a bool",
                                      [DLGPU_PARAM_BYTES] = "a struct or vector (dlgpu_arg_bytes)",
                                      [DLGPU_PARAM_IMAGE1D] = "a 1D image (dlgpu_image)",
                                      [DLGPU_PARAM_IMAGE2D] = "a 2D image (dlgpu_image)",
                                      [DLGPU_PARAM_IMAGE3D] = "a 3D image (dlgpu_image)",
                                      [DLGPU_PARAM_SAMPLER] = "a sampler (dlgpu_arg_sampler)"};
  dlg_text_add(text, KINDS[param->kind]);
  if (param->kind == DLGPU_PARAM_POINTER || param->kind == DLGPU_PARAM_LOCAL ||
      dlg_is_image_or_sampler(param))
    return;
  if (param->size)
    dlg_text_format(text, " of %zu bytes", param->size);
  else
    dlg_text_add(text, " of unknown size (dlgpu_mem or dlgpu_arg_bytes)");
}

static void describe_memory(dlg_text *text, uint32_t type) {
  static const char *const TYPES[] = {"int8",    "uint8",   "int16",   "uint16",
                                      "int32",   "uint32",  "int64",   "uint64",
                                      "float32", "float64", "float16", "bfloat16"};
  if (type && type != DLG_ARG_INSIDE)
    dlg_text_format(text, "an array of %s",
                    type <= DLG_COUNT(TYPES) ? TYPES[type - DLGPU_I8] : "no dlgpu_type");
  else
    dlg_text_add(text, "memory");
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
  case DLGPU_ARG_MEM: describe_memory(text, arg->size); break;
  case DLGPU_ARG_BYTES: dlg_text_format(text, "%u bytes", (unsigned)arg->size); break;
  case DLGPU_ARG_LOCAL: dlg_text_add(text, "a __local size"); break;
  case DLGPU_ARG_IMAGE: dlg_text_add(text, "an image"); break;
  case DLGPU_ARG_SAMPLER: dlg_text_add(text, "a sampler"); break;
  default:
    dlg_text_add(text, "no value: NULL or empty bytes, or not made by a dlgpu_arg_ function");
  }
}

void dlg_note_mismatch(const dlgpu_param *param, const dlgpu_arg *arg) {
  dlg_text text = {0};
  dlg_text_add(&text, "expected ");
  if (param->kind == DLGPU_PARAM_POINTER && arg->kind == DLGPU_ARG_MEM && *param->type_name)
    dlg_text_format(&text, "elements that suit %s", param->type_name);
  else
    describe_param(&text, param);
  dlg_text_add(&text, ", given ");
  describe_arg(&text, arg);
  bool is_integer = arg->kind == DLGPU_ARG_INT || arg->kind == DLGPU_ARG_UINT;
  dlg_slot slot = dlg_slot_for(param);
  bool is_out_of_range = is_integer && dlg_slot_takes(&slot, arg);
  dlg_note_cause("%s%s", dlg_text_get(&text), is_out_of_range ? ", which is out of its range" : "");
  dlg_text_release(&text);
}
