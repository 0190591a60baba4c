/* What a unit knows of its kernels that its compiler does not. */
#include "base/error.h"
#include "core/compile/unit.h"

static const char *backend_called(dlgpu_language compiler) {
  return compiler == DLGPU_LANGUAGE_CUDA ? "CUDA"
         : compiler == DLG_LANGUAGE_C    ? "the host"
                                         : "OpenCL";
}

static const char *remedy_for(dlgpu_language source, dlgpu_language compiler) {
  if (source == dlg_preferred_for(compiler)) return "do without that, or put it under an #if";
  return compiler == DLGPU_LANGUAGE_CUDA
             ? "write it in CUDA C++ too, and give that as the source's `alternative`"
             : "write it in OpenCL C too, and give that as the source's `alternative`";
}

dlgpu_status dlg_explain_refusal(const dlg_signature *kernel, dlgpu_language source,
                                 dlgpu_language compiler) {
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "%s; to run the kernel %s on %s, %s", kernel->refusal,
                  kernel->name, backend_called(compiler), remedy_for(source, compiler));
}

dlgpu_status dlg_unit_judge(dlg_unit *unit) {
  const dlg_translation *translation = &unit->translation;
  dlg_text text = {0};
  size_t refused = 0;
  dlg_text_add(&text, translation->log);
  for (size_t i = 0; i < translation->kernel_count; i++) {
    const dlg_signature *kernel = &translation->kernels[i];
    if (!kernel->refusal) continue;
    dlg_text_format(&text, "%s; so %s cannot run the kernel %s\n", kernel->refusal,
                    backend_called(unit->goal.language), kernel->name);
    refused++;
  }
  if (!(unit->log = dlg_text_finish(&text, &unit->arena))) return dlg_no_memory();
  if (!refused || refused < translation->kernel_count) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "%sTo run it there, %s", unit->log,
                  remedy_for(unit->snapshot->language, unit->goal.language));
}

/* The compiler's word on a translation, its warnings and its signatures, would only mislead. */
static dlgpu_status describe_translation(const dlg_unit *unit, dlg_compiled *out) {
  const dlg_translation *made = &unit->translation;
  dlg_arena *arena = &out->arena;
  out->log = dlg_arena_string(arena, unit->log);
  out->kernels = dlg_arena_array(arena, made->kernel_count, sizeof *out->kernels);
  out->variables = dlg_arena_array(arena, made->variable_count, sizeof *out->variables);
  if (!out->log || !out->kernels || !out->variables) return dlg_no_memory();
  for (size_t i = 0; i < made->kernel_count; i++) {
    out->kernels[i] = made->kernels[i];
    if (!dlg_signature_keep(arena, &out->kernels[i])) return dlg_no_memory();
  }
  for (size_t i = 0; i < made->variable_count; i++) {
    out->variables[i] = made->variables[i];
    if (!(out->variables[i].name = dlg_arena_string(arena, made->variables[i].name)))
      return dlg_no_memory();
  }
  out->kernel_count = made->kernel_count;
  out->variable_count = made->variable_count;
  out->variable_bytes = made->variable_bytes;
  return DLGPU_OK;
}

/* To the driver, the offsets that DLG_WITH_OFFSETS adds are parameters like the others. */
static dlgpu_status hide_offsets(dlg_arena *arena, dlg_signature *kernel) {
  dlg_hidden_arg *hidden = dlg_arena_array(arena, kernel->param_count, sizeof *hidden);
  if (!hidden) return dlg_no_memory();
  for (size_t i = 0; i < kernel->param_count; i++)
    if (kernel->params[i].kind == DLGPU_PARAM_POINTER)
      hidden[kernel->hidden_count++] = (dlg_hidden_arg){DLG_HIDDEN_OFFSET, i};
  kernel->hidden = hidden;
  kernel->param_count -= kernel->hidden_count;
  return DLGPU_OK;
}

static dlgpu_status add_private_needs(const dlg_unit *unit, dlg_compiled *out) {
  dlg_arena scratch = {0};
  dlg_private_needs needs = {0};
  dlg_lang_input input = dlg_snapshot_input(&(dlg_includer){unit->snapshot, &scratch, NULL});
  dlgpu_status status =
      dlg_opencl_private_needs(&scratch, &input, unit->goal.device_macros, &needs);
  for (size_t i = 0; status == DLGPU_OK && i < needs.count; i++) {
    dlg_signature *kernel = dlg_compiled_entry(out, needs.items[i].kernel);
    if (kernel) kernel->private_bytes = needs.items[i].bytes;
  }
  dlg_arena_release(&scratch);
  return status;
}

dlgpu_status dlg_unit_describe(const dlg_unit *unit, dlg_compiled *compiled) {
  if (unit->job.is_translated) return describe_translation(unit, compiled);
  for (size_t i = 0; unit->goal.is_variant && i < compiled->kernel_count; i++)
    DLG_TRY(hide_offsets(&compiled->arena, &compiled->kernels[i]));
  return unit->snapshot->quirks.blocks_must_fit_stack ? add_private_needs(unit, compiled)
                                                      : DLGPU_OK;
}
