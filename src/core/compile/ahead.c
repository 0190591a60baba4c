#include "core/compile/ahead.h"

#include "base/host_code.h"
#include "base/sha256.h"

#include <stdio.h>

extern const char dlg_ahead_preamble[], dlg_host_code_text[];

typedef struct digest_text {
  char text[2 * sizeof(dlg_digest) + 1];
} digest_text;

/* The build system sees to the headers, whose names a bundle does not keep as they were. */
static digest_text digest_of(const dlg_snapshot *snapshot) {
  dlg_sha256 hash;
  dlg_sha256_start(&hash);
  dlg_sha256_add_string(&hash, snapshot->files[0]->source.text);
  const dlg_strings *const lists[] = {&snapshot->options, &snapshot->instances};
  for (size_t i = 0; i < DLG_COUNT(lists); i++)
    for (const char *const *word = dlg_strings_get(lists[i]); *word; word++)
      dlg_sha256_add_string(&hash, *word);
  dlg_digest digest = dlg_sha256_finish(&hash);
  digest_text made;
  for (size_t i = 0; i < sizeof digest.bytes; i++)
    snprintf(made.text + 2 * i, 3, "%02x", digest.bytes[i]);
  return made;
}

/* ---- Writing ---- */

static void write_strings(dlg_text *out, size_t count, const char *const *strings) {
  dlg_text_add(out, "\n  {");
  for (size_t i = 0; i < count; i++) {
    if (strings[i]) dlg_text_quote(out, strings[i]);
    dlg_text_add(out, strings[i] ? ", " : "0, ");
  }
}

static void write_kernel(dlg_text *out, const dlg_signature *kernel) {
  write_strings(
      out, 4, (const char *[]){kernel->name, kernel->entry, kernel->ragged_entry, kernel->refusal});
  dlg_text_add(out, "(const dlg_host_param[]){");
  for (size_t i = 0; i < kernel->param_count; i++) {
    const dlgpu_param *param = &kernel->params[i];
    write_strings(out, 2, (const char *[]){param->name, param->type_name});
    dlg_text_format(out, "%d, %zu, %zu},", (int)param->kind, param->size, param->alignment);
  }
  const size_t *block = kernel->required_block;
  dlg_text_format(out, " {0}}, {%zu, %zu, %zu}, %zu, %d},", block[0], block[1], block[2],
                  kernel->max_block_threads, dlg_takes(kernel, DLG_HIDDEN_VARIABLES));
}

static void write_symbol(dlg_text *out, const char *symbol) {
  if (symbol) dlg_text_format(out, "\n  {\"%s\", &%s},", symbol, symbol);
}

void dlg_ahead_write(const dlg_unit *unit, dlg_text *out) {
  const dlg_translation *made = &unit->translation;
  dlg_text_format(out, "%s%s\n#line 1 \"<dlgpu>\"\n%s", dlg_ahead_preamble, made->text,
                  dlg_host_code_text);
  dlg_text_format(out,
                  "const struct dlgpu_host_code DLGPU_HOST_NAME = {DLG_HOST_CONTRACT, \"%s\",\n"
                  "(const dlg_host_signature[]){",
                  digest_of(unit->snapshot).text);
  for (size_t i = 0; i < made->kernel_count; i++)
    write_kernel(out, &made->kernels[i]);
  dlg_text_add(out, " {0}},\n(const dlg_host_symbol[]){");
  for (size_t i = 0; i < made->kernel_count; i++) {
    if (made->kernels[i].refusal) continue;
    write_symbol(out, made->kernels[i].entry);
    write_symbol(out, made->kernels[i].ragged_entry);
  }
  write_symbol(out, made->variable_bytes ? DLG_VARIABLES_KERNEL : NULL);
  dlg_text_add(out, " {0}},\n(const dlg_host_variable[]){");
  for (size_t i = 0; i < made->variable_count; i++) {
    write_strings(out, 1, &made->variables[i].name);
    dlg_text_format(out, "%zu, %zu},", made->variables[i].offset, made->variables[i].size);
  }
  dlg_text_format(out, " {0}},\n%zu};\n", made->variable_bytes);
}

/* ---- Reading ---- */

dlgpu_status dlg_ahead_check(const dlgpu_host_code *code, const dlg_snapshot *snapshot) {
  if (!strcmp(code->digest, digest_of(snapshot).text)) return DLGPU_OK;
  return dlg_invalid("the code for the host was not made from the bundle's %s with the bundle's "
                     "options; give `dlgpu compile` the same for both",
                     snapshot->files[0]->source.name);
}

static dlgpu_status read_kernel(dlg_arena *arena, const dlg_host_signature *given,
                                dlg_signature *out) {
  static const dlg_hidden_arg VARIABLES = {.kind = DLG_HIDDEN_VARIABLES};
  const unsigned long long *block = given->required_block;
  *out = (dlg_signature){.name = given->name,
                         .entry = given->entry,
                         .required_block = {block[0], block[1], block[2]},
                         .hidden = &VARIABLES,
                         .hidden_count = given->takes_variables != 0,
                         .refusal = given->refusal,
                         .max_block_threads = given->max_block_threads,
                         .needs_whole_warps = given->ragged_entry,
                         .ragged_entry = given->ragged_entry};
  while (given->params[out->param_count].name)
    out->param_count++;
  if (!(out->params = dlg_arena_array(arena, out->param_count, sizeof *out->params)))
    return dlg_no_memory();
  for (size_t i = 0; i < out->param_count; i++) {
    const dlg_host_param *param = &given->params[i];
    out->params[i] = (dlgpu_param){param->name, param->type_name, (dlgpu_param_kind)param->kind,
                                   param->size, param->alignment};
  }
  return DLGPU_OK;
}

dlgpu_status dlg_ahead_open(dlgpu_context *context, const dlgpu_host_code *code, dlg_module *out) {
  dlg_compiled *made = &out->compiled;
  made->log = "";
  made->variable_bytes = code->variable_bytes;
  while (code->kernels[made->kernel_count].name)
    made->kernel_count++;
  while (code->variables[made->variable_count].name)
    made->variable_count++;
  made->kernels = dlg_arena_array(&made->arena, made->kernel_count, sizeof *made->kernels);
  made->variables = dlg_arena_array(&made->arena, made->variable_count, sizeof *made->variables);
  if (!made->kernels || !made->variables) return dlg_no_memory();
  for (size_t i = 0; i < made->kernel_count; i++)
    DLG_TRY(read_kernel(&made->arena, &code->kernels[i], &made->kernels[i]));
  for (size_t i = 0; i < made->variable_count; i++)
    made->variables[i] =
        (dlg_variable){code->variables[i].name, code->variables[i].offset, code->variables[i].size};
  return context->backend->module_adopt(code, &out->handle);
}
