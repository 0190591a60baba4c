#include "lang/translate/translation.h"

#include "base/error.h"
#include "base/pointee.h"

dlg_signature *dlg_translation_add(translation *t, const ir_kernel *kernel) {
  dlg_signature *added = dlg_ir_alloc(&t->compiler, sizeof *added);
  *added = (dlg_signature){.name = kernel->name, .entry = ""};
  dlg_ir_push(&t->compiler, &t->kernels, added);
  return added;
}

static dlgpu_param_kind kind_of(const ir_variable *param) {
  const ir_type *type = param->type;
  if (type->record && type->record->image_rank)
    return DLGPU_PARAM_IMAGE1D + type->record->image_rank - 1;
  if (param->is_sampler) return DLGPU_PARAM_SAMPLER;
  if (type->kind == IR_POINTER)
    return type->of->qualifiers & IR_IN_LOCAL ? DLGPU_PARAM_LOCAL : DLGPU_PARAM_POINTER;
  if (type->kind == IR_BOOL) return DLGPU_PARAM_BOOL;
  if (dlg_ir_is_integer(type)) return dlg_ir_is_signed(type) ? DLGPU_PARAM_INT : DLGPU_PARAM_UINT;
  return dlg_ir_is_floating(type) ? DLGPU_PARAM_FLOAT : DLGPU_PARAM_BYTES;
}

/* As the source has it, unless a typedef would hide what numbers it points to. */
static const char *name_of_type(ir_compiler *c, const ir_variable *param) {
  const char *plain = dlg_ir_type_name(c, param->type), *written = param->type_name;
  return written && (dlg_pointee_types(written) || !dlg_pointee_types(plain)) ? written : plain;
}

void dlg_translation_describe(ir_compiler *c, const ir_kernel *kernel, dlg_signature *out) {
  const ir_list *params = &kernel->function->params;
  out->param_count = params->count;
  out->params = dlg_ir_alloc(c, (params->count + 1) * sizeof *out->params);
  memcpy(out->required_block, kernel->required_block, sizeof out->required_block);
  for (size_t i = 0; i < params->count; i++) {
    const ir_variable *param = params->items[i];
    dlgpu_param_kind kind = kind_of(param);
    out->params[i] = (dlgpu_param){
        .name = param->name,
        .type_name = name_of_type(c, param),
        .kind = kind,
        .size = kind == DLGPU_PARAM_LOCAL ? 0 : dlg_ir_size(param->type),
        .alignment = param->type->kind == IR_POINTER ? dlg_ir_alignment(param->type->of) : 0};
  }
}

/* ---- The result, in the caller's arena ---- */

static bool keep(dlg_arena *arena, const char **string) {
  return !*string || (*string = dlg_arena_string(arena, *string));
}

static bool keep_kernels(const translation *t, dlg_arena *arena, dlg_translation *out) {
  out->kernel_count = t->kernels.count;
  out->kernels = dlg_arena_array(arena, out->kernel_count, sizeof *out->kernels);
  for (size_t i = 0; out->kernels && i < out->kernel_count; i++) {
    const dlg_signature *made = t->kernels.items[i];
    out->kernels[i] =
        made->refusal ? (dlg_signature){.name = made->name, .entry = "", .refusal = made->refusal}
                      : *made;
    if (!dlg_signature_keep(arena, &out->kernels[i])) return false;
  }
  return out->kernels;
}

static bool keep_variables(const ir_compiler *c, dlg_arena *arena, dlg_translation *out) {
  out->variable_bytes = c->variable_bytes;
  out->variables = dlg_arena_array(arena, c->variables.count, sizeof *out->variables);
  for (size_t i = 0; out->variables && i < c->variables.count; i++) {
    const ir_variable *variable = c->variables.items[i];
    if (variable->in_buffer.failure) continue;
    dlg_variable *kept = &out->variables[out->variable_count++];
    *kept = (dlg_variable){variable->in_buffer.name, variable->in_buffer.offset,
                           dlg_ir_size(variable->type)};
    if (!keep(arena, &kept->name)) return false;
  }
  return out->variables;
}

/* The options are literals. */
static const char *const *keep_options(const translation *t, dlg_arena *arena) {
  const char **options = dlg_arena_array(arena, t->options.count + 1, sizeof *options);
  for (size_t i = 0; options && i < t->options.count; i++)
    options[i] = t->options.items[i];
  return options;
}

static const char *keep_text(translation *t, dlg_arena *arena) {
  if (t->compiler.dump_after) return dlg_text_finish(&t->compiler.dump, arena);
  const printer *p = t->printer;
  const char *parts[] = {t->preamble, dlg_text_get(&p->declarations), dlg_text_get(&p->functions),
                         t->ending};
  size_t size = 1;
  for (size_t i = 0; i < DLG_COUNT(parts); i++)
    size += strlen(parts[i]);
  bool is_whole = !p->declarations.failed && !p->functions.failed && !p->text.failed;
  char *text = is_whole ? dlg_arena_alloc(arena, size) : NULL;
  char *end = text;
  for (size_t i = 0; text && i < DLG_COUNT(parts); end += strlen(parts[i++]))
    memcpy(end, parts[i], strlen(parts[i]));
  return text;
}

static dlgpu_status hand_over(translation *t, dlg_arena *arena, dlg_translation *out) {
  *out = (dlg_translation){.text = keep_text(t, arena),
                           .options = keep_options(t, arena),
                           .log = dlg_text_finish(&t->compiler.unit.log, arena)};
  bool is_kept = out->text && out->options && out->log && keep_kernels(t, arena, out) &&
                 keep_variables(&t->compiler, arena, out);
  return is_kept ? DLGPU_OK : dlg_no_memory();
}

/* ---- From start to end ---- */

static void check_dump(ir_compiler *c) {
  if (!c->dump_after || c->dump.length || c->dump.failed) return;
  const char *names = "";
  for (size_t i = 0; i < c->passes_run.count; i++)
    names = dlg_lang_format(&c->unit, "%s %s", names, (const char *)c->passes_run.items[i]);
  dlg_lang_fail(&c->unit, DLGPU_ERR_INVALID, NULL,
                "no pass called '%s' ran on this program; these did:%s", c->dump_after, names);
}

dlgpu_status dlg_translate(translation *t, void (*work)(ir_compiler *c, void *data),
                           dlg_arena *arena, dlg_translation *out) {
  ir_compiler *c = t->printer->c = &t->compiler;
  for (const char *const *option = t->input->options; option && *option; option++)
    if (dlg_starts_with(*option, DLG_DUMP_AFTER)) c->dump_after = *option + strlen(DLG_DUMP_AFTER);
  c->verifies = t->input->verifies || c->dump_after;
  c->source = &t->source;
  c->step_limit = SIZE_MAX;
  dlg_lang_start(&c->unit);
  const ir_failure *failure = dlg_ir_try(c, work, t);
  if (failure) dlg_ir_report(c, failure);
  check_dump(c);
  dlg_tokens_release(&c->unit, &t->source.program.tokens);
  dlgpu_status status = c->unit.status == DLGPU_OK ? hand_over(t, arena, out) : c->unit.status;
  if (status != DLGPU_OK) *out = (dlg_translation){0};
  dlg_print_release(t->printer);
  dlg_text_release(&c->dump);
  dlg_lang_release(&c->unit);
  return status;
}
