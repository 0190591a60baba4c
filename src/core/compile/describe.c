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

/* Makes a log of `before` and the refusals. Fails if there are kernels, and all were refused. */
static dlgpu_status judge(const dlg_unit *unit, const dlg_signature *kernels, size_t count,
                          const char *before, dlg_arena *arena, const char **log) {
  dlg_text text = {0};
  size_t refused = 0;
  dlg_text_add(&text, before);
  for (const dlg_signature *kernel = kernels; kernel && kernel < kernels + count; kernel++) {
    if (!kernel->refusal) continue;
    dlg_text_format(&text, "%s; so %s cannot run the kernel %s\n", kernel->refusal,
                    backend_called(unit->goal.language), kernel->name);
    refused++;
  }
  if (!(*log = dlg_text_finish(&text, arena))) return dlg_no_memory();
  if (!refused || refused < count) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "%sTo run it there, %s", *log,
                  remedy_for(unit->snapshot->language, unit->goal.language));
}

dlgpu_status dlg_unit_judge(dlg_unit *unit) {
  const dlg_translation *made = &unit->translation;
  return judge(unit, made->kernels, made->kernel_count, made->log, &unit->arena, &unit->log);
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

/* They count only once the driver has built the program, so that it tells of any mistake first. */
static dlgpu_status add_refusals(const dlg_unit *unit, dlg_compiled *out) {
  for (size_t i = 0; i < unit->refusals.count; i++) {
    const dlg_signature *refused = &unit->refusals.items[i];
    dlg_signature *kernel = dlg_compiled_entry(out, refused->name);
    if (!kernel) return dlg_explain_refusal(refused, DLGPU_LANGUAGE_OPENCL, DLGPU_LANGUAGE_OPENCL);
    if (!(kernel->refusal = dlg_arena_string(&out->arena, refused->refusal)))
      return dlg_no_memory();
  }
  return judge(unit, out->kernels, out->kernel_count, out->log, &out->arena, &out->log);
}

dlgpu_status dlg_unit_describe(const dlg_unit *unit, dlg_compiled *compiled) {
  if (unit->job.is_translated) return describe_translation(unit, compiled);
  for (size_t i = 0; unit->goal.is_variant && i < compiled->kernel_count; i++)
    DLG_TRY(hide_offsets(&compiled->arena, &compiled->kernels[i]));
  if (unit->refusals.count) DLG_TRY(add_refusals(unit, compiled));
  return unit->snapshot->quirks.blocks_must_fit_stack ? add_private_needs(unit, compiled)
                                                      : DLGPU_OK;
}
