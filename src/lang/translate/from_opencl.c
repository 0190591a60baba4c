/* Reading OpenCL C that is to be translated. */
#include "lang/translate/languages.h"

/* OpenCL C 3.0 is 1.2 with optional features, of which we announce none. */
static void check_version(ir_compiler *c, const dlg_lang_input *input, dlg_cl_options options) {
  if (!options.version || (options.version > 120 && options.version != 300))
    dlg_lang_fail(
        &c->unit, DLGPU_ERR_UNSUPPORTED, NULL,
        "%s:1: error: %s is not supported on %s, where dlgpu takes OpenCL C 1.2 and not OpenCL 2",
        input->file.name, options.standard, c->target);
  dlg_ir_check(c);
}

/* Enabling an extension is harmless; using one that we lack is refused where it is used. Halves
 * have no macro, which would make a program that tests for it read other types from its buffers. */
static void check_extension(ir_compiler *c, const dlg_token *at, const char *text) {
  const dlg_spelling *name = dlg_intern(&c->unit, text, strcspn(text, " "));
  if (!name->macro && !dlg_is_listed(name->text, "all cl_khr_fp16") && strstr(text, ": enable"))
    dlg_lang_warn(&c->unit, at, "the extension %s is not supported on %s", name->text, c->target);
}

static void check_pragmas(ir_compiler *c) {
  const dlg_preprocessed *program = &c->source->program;
  for (size_t i = 0; i < program->directive_count; i++) {
    const char *text = program->directives[i].text + strlen("#pragma ");
    if (dlg_starts_with(text, "OPENCL EXTENSION "))
      check_extension(c, &program->directives[i].at, text + strlen("OPENCL EXTENSION "));
  }
}

cl_program dlg_read_opencl(ir_compiler *c, const dlg_lang_input *input, dlg_cl_place place) {
  dlg_cl_options options = dlg_cl_read_options(input->options);
  check_version(c, input, options);
  dlg_cl_preprocess_to_translate(&c->unit, input, place, &c->source->program);
  dlg_ir_check(c);
  check_pragmas(c);
  cl_program program =
      dlg_cl_parse(c, options, place == DLG_CL_ON_CUDA ? "texels_in_textures" : "texels_in_memory");
  if (options.warnings_are_errors && c->unit.warning_count)
    dlg_lang_error(&c->unit, NULL, "%swarnings are errors under -Werror",
                   dlg_text_get(&c->unit.log));
  if (options.quiet) dlg_text_release(&c->unit.log);
  return program;
}
