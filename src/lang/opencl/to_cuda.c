/* OpenCL C as CUDA C++: preprocess, rewrite, and put the prelude in front. */
#include "lang/lang.h"

#include "base/error.h"
#include "lang/opencl/environment.h"
#include "lang/opencl/parser.h"

enum { MAX_OPTIONS = 8 };

typedef struct job {
  dlg_lang_unit unit;
  dlg_cl_options options;
  dlg_preprocessed program;
  dlg_rewrite edits;
  dlg_prelude prelude;
  cl_parser parser;
  bool forbids_contraction;
} job;

/* Enabling an extension is harmless; using one that we lack is refused where it is used. */
static void check_extension(job *j, const dlg_token *at, const char *text) {
  const dlg_spelling *name = dlg_intern(&j->unit, text, strcspn(text, " "));
  if (!name->macro && strcmp(name->text, "all") != 0 && strstr(text, ": enable"))
    dlg_lang_warn(&j->unit, at, "the extension %s is not supported on CUDA", name->text);
}

/* Keeps the pragmas that CUDA has too, and obeys or drops the rest. */
static void sift_pragmas(job *j) {
  for (size_t i = 0; i < j->program.directive_count; i++) {
    dlg_kept_line *directive = &j->program.directives[i];
    const char *text = directive->text + strlen("#pragma ");
    /* Contraction is never more than allowed, so it may be off in more places than were asked. */
    j->forbids_contraction |= strstr(text, " FP_CONTRACT OFF") || strstr(text, " contract ( off )");
    j->parser.has_pragma_pack |= dlg_starts_with(text, "pack ");
    if (dlg_starts_with(text, "OPENCL EXTENSION "))
      check_extension(j, &directive->at, text + strlen("OPENCL EXTENSION "));
    if (strcmp(text, "nounroll") == 0)
      directive->text = "#pragma unroll 1";
    else if (!dlg_starts_with(text, "unroll") && !dlg_starts_with(text, "pack "))
      directive->text = NULL;
  }
}

/* Renames what C++ has taken, and notices the one function that CUDA's grid cannot answer. */
static void scan_names(job *j) {
  for (size_t i = 0; i < j->program.tokens.count; i++) {
    const dlg_token *token = &j->program.tokens.items[i];
    if (!cl_is_identifier(token)) continue;
    j->parser.takes_range |= dlg_is(token, "get_work_dim");
    if (dlg_cl_is_taken_in_cuda(token->symbol->text))
      dlg_replace(&j->edits, i, dlg_lang_format(&j->unit, "%s__", token->symbol->text));
  }
}

static dlgpu_status rewrite(job *j, const dlg_lang_input *input, bool with_range) {
  /* OpenCL C 3.0 is 1.2 with optional features, of which we announce none. */
  int version = j->options.version;
  if (!version || (version > 120 && version != 300))
    return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                    "%s:1: error: %s is not supported on CUDA, where "
                    "dlgpu takes OpenCL C 1.2 and not OpenCL 2",
                    input->file.name, j->options.standard);
  DLG_TRY(dlg_cl_preprocess_for_cuda(&j->unit, input, &j->program));
  DLG_TRY(dlg_rewrite_start(&j->edits, &j->unit, &j->program));
  dlg_cl_mark_words(&j->unit);
  dlg_prelude_index(&j->prelude, &j->unit);
  j->parser = (cl_parser){.unit = &j->unit,
                          .edits = &j->edits,
                          .tokens = j->program.tokens.items,
                          .last = j->program.tokens.count - 1,
                          .takes_range = with_range,
                          .has_single_constants = j->options.single_constants};
  sift_pragmas(j);
  scan_names(j);
  if (j->parser.takes_range) dlg_cl_helper(&j->parser, "range");
  dlg_cl_program(&j->parser);
  if (j->options.warnings_are_errors && j->unit.warning_count)
    dlg_lang_error(&j->unit, NULL, "%swarnings are errors under -Werror",
                   dlg_text_get(&j->unit.log));
  return j->unit.status;
}

static const char *print(job *j, dlg_arena *arena) {
  dlg_text text = {0};
  dlg_text_format(&text,
                  "#line 1 \"<dlgpu prelude>\"\nnamespace __cl {\nconstexpr bool relaxed = %s;\n",
                  j->options.fast_math ? "true" : "false");
  dlg_prelude_print(&j->prelude, &j->unit, &text);
  dlg_text_format(&text, "}\nnamespace " DLG_CL_SCOPE " {\n%s", dlg_text_get(&j->parser.typedefs));
  dlg_rewrite_print(&j->edits, &text);
  dlg_text_add(&text, "}\n");
  text.failed |= j->parser.typedefs.failed;
  return dlg_text_finish(&text, arena);
}

static const char *const *compiler_options(const job *j, dlg_arena *arena) {
  const char **options = dlg_arena_array(arena, MAX_OPTIONS + 1, sizeof *options);
  if (!options) return NULL;
  size_t count = 0;
  options[count++] = "--std=c++17";
  options[count++] = "--device-as-default-execution-space";
  if (j->options.flushes_denormals) options[count++] = "--ftz=true";
  if (j->forbids_contraction) options[count++] = "--fmad=false";
  if (j->options.quiet) options[count++] = "--disable-warnings";
  /* Not --use_fast_math, under which pow of a negative number is wrong. */
  if (j->options.fast_math) {
    options[count++] = "--prec-div=false";
    options[count++] = "--prec-sqrt=false";
  }
  return options;
}

static bool keep_string(dlg_arena *arena, const char **string) {
  *string = dlg_arena_string(arena, *string);
  return *string;
}

/* Moves a signature out of the unit's arena, which is about to go. */
static bool keep_signature(dlg_arena *arena, dlg_signature *signature) {
  dlgpu_param *params = dlg_arena_array(arena, signature->param_count, sizeof *params);
  if (!params) return false;
  for (size_t i = 0; i < signature->param_count; i++) {
    params[i] = signature->params[i];
    if (!keep_string(arena, &params[i].name) || !keep_string(arena, &params[i].type_name))
      return false;
  }
  signature->params = params;
  return keep_string(arena, &signature->name) && keep_string(arena, &signature->entry);
}

static dlgpu_status hand_over(job *j, dlg_arena *arena, dlg_translation *out) {
  size_t count = j->parser.kernel_count;
  *out = (dlg_translation){.text = print(j, arena),
                           .options = compiler_options(j, arena),
                           .log = j->options.quiet ? "" : dlg_text_finish(&j->unit.log, arena),
                           .kernels = dlg_arena_array(arena, count, sizeof *out->kernels),
                           .kernel_count = count,
                           .scope = DLG_CL_SCOPE "::"};
  DLG_TRY(j->unit.status);
  if (!out->text || !out->options || !out->log || !out->kernels) return dlg_no_memory();
  for (size_t i = 0; i < count; i++) {
    static const dlg_hidden_arg RANGE = {.kind = DLG_HIDDEN_RANGE};
    dlg_signature *signature = &out->kernels[i].signature;
    *signature = j->parser.kernels[i];
    signature->hidden = &RANGE;
    signature->hidden_count = j->parser.takes_range;
    if (!keep_signature(arena, signature)) return dlg_no_memory();
  }
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_to_cuda(dlg_arena *arena, const dlg_lang_input *input, bool with_range,
                                dlg_translation *out) {
  job j = {.options = dlg_cl_read_options(input->options)};
  dlg_lang_start(&j.unit);
  dlgpu_status status = rewrite(&j, input, with_range);
  if (status == DLGPU_OK) status = hand_over(&j, arena, out);
  if (status != DLGPU_OK) *out = (dlg_translation){0};
  dlg_text_release(&j.parser.typedefs);
  dlg_tokens_release(&j.unit, &j.program.tokens);
  dlg_lang_release(&j.unit);
  return status;
}
