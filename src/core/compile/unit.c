#include "core/compile/unit.h"

#include "base/error.h"
#include "core/source/splice.h"

static bool is_macro(const char *option) {
  return dlg_starts_with(option, "-D") || dlg_starts_with(option, "-U");
}

static bool is_for_opencl(const char *option) {
  return dlg_starts_with(option, "-cl-") || !strcmp(option, "-Werror");
}

static bool is_fast_math(const char *option) {
  return !strcmp(option, "--fast-math");
}

/* NVRTC needs the folders only for includes that the scan could not follow. */
static dlgpu_status add_folders(const dlg_snapshot *snapshot, dlg_unit *unit,
                                dlg_strings *options) {
  unit->is_cacheable = !snapshot->hides_includes;
  if (unit->is_cacheable || snapshot->is_sealed) return DLGPU_OK;
  const char *name = snapshot->files[0]->source.name;
  for (size_t i = 0; i <= snapshot->folders.count; i++) {
    char *option =
        i ? dlg_arena_format(&unit->arena, "-I%s", snapshot->folders.items[i - 1])
          : dlg_arena_format(&unit->arena, "-I%.*s.", (int)dlg_path_folder_length(name), name);
    for (char *c = option; c && (c = strpbrk(c, DLG_SEPARATORS)); c++)
      *c = '/';
    DLG_TRY(dlg_strings_add(&unit->arena, options, option));
  }
  return DLGPU_OK;
}

static dlgpu_status keep_options(dlg_unit *unit, const dlg_strings *options) {
  unit->job.options = dlg_strings_get(options);
  dlg_text line = {0};
  for (const char *const *option = unit->job.options; *option; option++)
    dlg_text_format(&line, " %s", *option);
  unit->job.option_line = dlg_text_finish(&line, &unit->arena);
  return unit->job.option_line ? DLGPU_OK : dlg_no_memory();
}

/* A variant's warnings are ours, or were accepted when the program itself was built. */
static dlgpu_status add_opencl_options(dlg_unit *unit, dlg_strings *options) {
  for (const char *const *option = dlg_strings_get(&unit->snapshot->options); *option; option++) {
    if (unit->goal.is_variant && !strcmp(*option, "-Werror")) continue;
    if (is_for_opencl(*option) || is_fast_math(*option) || !strcmp(*option, "-w"))
      DLG_TRY(dlg_strings_add(&unit->arena, options,
                              is_fast_math(*option) ? "-cl-fast-relaxed-math" : *option));
  }
  return DLGPU_OK;
}

static dlgpu_status rewrite(dlg_unit *unit, const dlg_lang_input *input, dlg_driver_form form) {
  dlg_rewrite_notes notes = {0};
  dlgpu_status status = dlg_opencl_for_driver(&unit->arena, input, unit->goal.device_macros, form,
                                              &unit->job.text, &notes);
  unit->guesses = notes.guesses;
  unit->refusals = notes.refusals;
  return status;
}

static dlgpu_status prepare_opencl(const dlg_snapshot *snapshot, dlg_unit *unit,
                                   dlg_strings *options) {
  DLG_TRY(add_opencl_options(unit, options));
  dlg_includer includer = {snapshot, &unit->arena, NULL};
  dlg_lang_input input = dlg_snapshot_input(&includer);
  if (unit->goal.is_variant) return rewrite(unit, &input, DLG_WITH_OFFSETS);
  /* A driver would miss headers in memory, beside another header, or in a folder with a space. And
   * what only it had read would go without the remedies for its faults. */
  if (snapshot->hides_includes && unit->goal.device_macros)
    return rewrite(unit, &input, DLG_PREPROCESSED);
  bool is_whole;
  DLG_TRY(dlg_splice_opencl(&unit->arena, snapshot, &unit->job.text, &is_whole));
  if (!is_whole && unit->goal.device_macros) return rewrite(unit, &input, DLG_PREPROCESSED);
  if (!dlg_opencl_needs_remedies(&snapshot->quirks, unit->job.text)) return DLGPU_OK;
  input.file.text = unit->job.text;
  input.file.length = strlen(unit->job.text);
  return rewrite(unit, &input, DLG_AS_WRITTEN);
}

static dlgpu_status prepare_cuda(const dlg_snapshot *snapshot, dlg_unit *unit,
                                 dlg_strings *options) {
  for (const char *const *option = dlg_strings_get(&snapshot->options); *option; option++)
    if (!is_for_opencl(*option))
      DLG_TRY(dlg_strings_add(&unit->arena, options,
                              is_fast_math(*option) ? "--use_fast_math" : *option));
  DLG_TRY(add_folders(snapshot, unit, options));
  unit->job.instances = dlg_strings_get(&snapshot->instances);
  return dlg_splice_cuda(&unit->arena, snapshot, &unit->job.text, &unit->job.headers,
                         &unit->job.header_count);
}

static dlgpu_status take_translation(dlg_unit *unit, dlg_strings *options) {
  const dlg_snapshot *snapshot = unit->snapshot;
  /* The translator takes what it cannot read for host code. */
  if (snapshot->language == DLGPU_LANGUAGE_CUDA && !unit->translation.kernel_count &&
      snapshot->files[0]->looks_like_opencl && !snapshot->files[0]->looks_like_cuda)
    return dlg_fail(DLGPU_ERR_COMPILE, "%s: error: this is OpenCL C, but it was given as CUDA C++",
                    unit->job.name);
  unit->job.text = unit->translation.text;
  unit->job.is_translated = true;
  for (const char *const *option = unit->translation.options; *option; option++)
    DLG_TRY(dlg_strings_add(&unit->arena, options, *option));
  return dlg_unit_judge(unit);
}

static dlgpu_status translate_to_cuda(const dlg_snapshot *snapshot, dlg_unit *unit,
                                      dlg_strings *options) {
  dlg_lang_input input = dlg_snapshot_input(&(dlg_includer){snapshot, &unit->arena, NULL});
  DLG_TRY(dlg_opencl_to_cuda(&unit->arena, &input, unit->goal.is_variant, &unit->translation));
  DLG_TRY(take_translation(unit, options));
  for (const char *const *option = input.options; *option; option++)
    if (!is_macro(*option) && !is_for_opencl(*option) && !is_fast_math(*option) &&
        strcmp(*option, "-w") != 0)
      DLG_TRY(dlg_strings_add(&unit->arena, options, *option));
  return DLGPU_OK;
}

/* The translator heeds every other quirk by itself. */
static dlgpu_status remedy_translation(dlg_unit *unit, dlg_lang_input input) {
  input.quirks = (dlg_quirks){.overlooks_copies = input.quirks.overlooks_copies};
  if (!dlg_opencl_needs_remedies(&input.quirks, unit->job.text)) return DLGPU_OK;
  input.options = unit->translation.options;
  input.file.text = unit->job.text;
  input.file.length = strlen(unit->job.text);
  return rewrite(unit, &input, DLG_AS_WRITTEN);
}

static dlgpu_status translate_to_opencl(const dlg_snapshot *snapshot, dlg_unit *unit,
                                        dlg_strings *options) {
  dlg_lang_input input = dlg_snapshot_input(&(dlg_includer){snapshot, &unit->arena, NULL});
  DLG_TRY(dlg_cuda_to_opencl(&unit->arena, &input, dlg_strings_get(&snapshot->instances),
                             unit->goal.device_macros, unit->goal.is_variant, &unit->translation));
  DLG_TRY(take_translation(unit, options));
  return remedy_translation(unit, input);
}

static dlgpu_status translate_to_c(const dlg_snapshot *snapshot, dlg_unit *unit,
                                   dlg_strings *options) {
  dlg_lang_input input = dlg_snapshot_input(&(dlg_includer){snapshot, &unit->arena, NULL});
  DLG_TRY(dlg_kernels_to_c(
      &unit->arena, &input, snapshot->language, dlg_strings_get(&snapshot->instances),
      (dlg_c_form){unit->goal.is_variant, unit->goal.is_checked}, &unit->translation));
  return take_translation(unit, options);
}

static dlgpu_status prepare(const dlg_snapshot *snapshot, dlg_unit *unit, dlg_strings *options) {
  bool is_cuda = snapshot->language == DLGPU_LANGUAGE_CUDA;
  if (unit->goal.language == DLG_LANGUAGE_C) return translate_to_c(snapshot, unit, options);
  if (snapshot->language == unit->goal.language)
    return (is_cuda ? prepare_cuda : prepare_opencl)(snapshot, unit, options);
  return (is_cuda ? translate_to_opencl : translate_to_cuda)(snapshot, unit, options);
}

dlgpu_status dlg_unit_prepare(const dlg_snapshot *snapshot, dlg_unit_goal goal, dlg_unit *unit) {
  dlg_strings options = {0};
  const char *name = snapshot->files[0]->source.name;
  *unit = (dlg_unit){.snapshot = snapshot,
                     .goal = goal,
                     .job = {.name = name, .instances = dlg_strings_get(&options)},
                     .log = "",
                     .is_cacheable = true};
  if (snapshot->dumps_tree && (!goal.is_text || snapshot->language == goal.language))
    return dlg_invalid("only a translation into source text can take " DLG_DUMP_AFTER "PASS");
  dlgpu_status status = prepare(snapshot, unit, &options);
  /* The driver is asked about guesses with the same options. */
  DLG_TRY(keep_options(unit, &options));
  return status;
}

dlgpu_status dlg_unit_compile(const dlg_unit *unit, const dlg_compiler *compiler, dlg_compiled *out,
                              void **module) {
  size_t shortages = dlg_shortages();
  return dlg_unless_short(shortages, compiler->compile(compiler, &unit->job, out, module));
}
