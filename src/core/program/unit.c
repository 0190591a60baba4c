#include "core/program/unit.h"

#include "base/error.h"
#include "core/program/splice.h"
#include "core/program/translated.h"
#include "lang/rewrite/for_driver.h"

static bool is_macro(const char *option) {
  return dlg_starts_with(option, "-D") || dlg_starts_with(option, "-U");
}

static bool is_for_opencl(const char *option) {
  return dlg_starts_with(option, "-cl-") || !strcmp(option, "-Werror");
}

static bool is_fast_math(const char *option) {
  return !strcmp(option, "--fast-math");
}

/* The compiler needs the folders only for includes that the scan could not follow. */
static dlgpu_status add_folders(const dlg_snapshot *snapshot, bool may_have_spaces, dlg_unit *unit,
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
    if (!option || may_have_spaces || !strpbrk(option, " \t\r\n\"'\\"))
      DLG_TRY(dlg_strings_add(&unit->arena, options, option));
  }
  return DLGPU_OK;
}

static dlgpu_status keep_options(dlg_unit *unit, const dlg_strings *options) {
  unit->job.options = dlg_strings_get(options);
  dlg_text line = {0};
  for (const char *const *option = unit->job.options; *option; option++)
    dlg_text_format(&line, " %s", *option);
  unit->option_line = dlg_text_finish(&line, &unit->arena);
  return unit->option_line ? DLGPU_OK : dlg_no_memory();
}

/* A variant's warnings are ours, or were accepted when the program itself was built. */
static dlgpu_status add_opencl_options(dlg_unit *unit, dlg_strings *options) {
  for (const char *const *option = dlg_strings_get(&unit->snapshot->options); *option; option++) {
    if (unit->is_variant && !strcmp(*option, "-Werror")) continue;
    if (is_for_opencl(*option) || is_fast_math(*option) || !strcmp(*option, "-w"))
      DLG_TRY(dlg_strings_add(&unit->arena, options,
                              is_fast_math(*option) ? "-cl-fast-relaxed-math" : *option));
  }
  return DLGPU_OK;
}

static dlgpu_status prepare_opencl(const dlg_snapshot *snapshot, bool is_variant,
                                   const char *const *device_macros, dlg_unit *unit,
                                   dlg_strings *options) {
  DLG_TRY(add_opencl_options(unit, options));
  dlg_includer includer = {snapshot, &unit->arena, NULL};
  dlg_lang_input input = dlg_snapshot_input(&includer);
  /* A driver would miss headers in memory, beside another header, or in a folder with a space. */
  if (is_variant || (snapshot->hides_includes && device_macros)) {
    dlgpu_status status = (is_variant ? dlg_opencl_with_offsets : dlg_opencl_preprocessed)(
        &unit->arena, &input, device_macros, &unit->job.text);
    if (status == DLGPU_OK) return DLGPU_OK;
    /* Kernels in a header that only the driver reads would go without the decoy. */
    if (is_variant || snapshot->quirks.starts_with_decoy) {
      DLG_TRY(keep_options(unit, options));
      unit->is_unfinished = true;
      return status;
    }
  }
  DLG_TRY(add_folders(snapshot, false, unit, options));
  DLG_TRY(dlg_splice_opencl(&unit->arena, snapshot, &unit->job.text));
  if (!dlg_opencl_needs_remedies(&snapshot->quirks, unit->job.text)) return DLGPU_OK;
  input.file.text = unit->job.text;
  input.file.length = strlen(unit->job.text);
  return dlg_opencl_with_remedies(&unit->arena, &input, device_macros, &unit->job.text);
}

static dlgpu_status prepare_cuda(const dlg_snapshot *snapshot, dlg_unit *unit,
                                 dlg_strings *options) {
  for (const char *const *option = dlg_strings_get(&snapshot->options); *option; option++)
    if (!is_for_opencl(*option))
      DLG_TRY(dlg_strings_add(&unit->arena, options,
                              is_fast_math(*option) ? "--use_fast_math" : *option));
  DLG_TRY(add_folders(snapshot, true, unit, options));
  unit->job.instances = dlg_strings_get(&snapshot->instances);
  return dlg_splice_cuda(&unit->arena, snapshot, &unit->job.text, &unit->job.headers,
                         &unit->job.header_count);
}

static dlgpu_status translate_to_cuda(const dlg_snapshot *snapshot, bool with_range, dlg_unit *unit,
                                      dlg_strings *options) {
  dlg_lang_input input = dlg_snapshot_input(&(dlg_includer){snapshot, &unit->arena, NULL});
  dlg_translation made;
  DLG_TRY(dlg_opencl_to_cuda(&unit->arena, &input, with_range, &made));
  for (const char *const *option = made.options; *option; option++)
    DLG_TRY(dlg_strings_add(&unit->arena, options, *option));
  for (const char *const *option = input.options; *option; option++)
    if (!is_macro(*option) && !is_for_opencl(*option) && !is_fast_math(*option) &&
        strcmp(*option, "-w") != 0)
      DLG_TRY(dlg_strings_add(&unit->arena, options, *option));
  unit->job.text = made.text;
  dlg_signature *kernels = dlg_arena_array(&unit->arena, made.kernel_count, sizeof *kernels);
  if (!kernels) return dlg_no_memory();
  for (size_t i = 0; i < made.kernel_count; i++)
    if (!made.kernels[i].signature.refusal)
      kernels[unit->job.kernel_count++] = made.kernels[i].signature;
  unit->job.kernels = kernels;
  unit->job.scope = "dlg_program::";
  unit->log = made.log;
  unit->takes_range =
      with_range || (made.kernel_count && dlg_takes(&made.kernels->signature, DLG_HIDDEN_RANGE));
  return DLGPU_OK;
}

static dlgpu_status translate_to_opencl(const dlg_snapshot *snapshot, bool with_offsets,
                                        const char *const *device_macros, dlg_unit *unit,
                                        dlg_strings *options) {
  dlg_lang_input input = dlg_snapshot_input(&(dlg_includer){snapshot, &unit->arena, NULL});
  dlg_translation *made = &unit->translation;
  DLG_TRY(dlg_cuda_to_opencl(&unit->arena, &input, dlg_strings_get(&snapshot->instances),
                             device_macros, with_offsets, made));
  for (const char *const *option = made->options; *option; option++)
    DLG_TRY(dlg_strings_add(&unit->arena, options, *option));
  unit->job.text = made->text;
  /* The translator takes what it cannot read for host code. */
  if (!made->kernel_count && snapshot->files[0]->looks_like_opencl &&
      !snapshot->files[0]->looks_like_cuda)
    return dlg_fail(DLGPU_ERR_COMPILE, "%s: error: this is OpenCL C, but it was given as CUDA C++",
                    unit->job.name);
  return dlg_translated_judge(&unit->arena, made, &unit->log);
}

dlgpu_status dlg_unit_prepare(const dlg_snapshot *snapshot, dlgpu_language compiler,
                              bool is_variant, const char *const *device_macros, dlg_unit *unit) {
  dlg_strings options = {0};
  const char *name = snapshot->files[0]->source.name;
  *unit = (dlg_unit){.snapshot = snapshot,
                     .is_variant = is_variant,
                     .job = {.name = name, .instances = dlg_strings_get(&options)},
                     .log = "",
                     .is_cacheable = true};
  if (snapshot->language == DLGPU_LANGUAGE_CUDA && compiler == DLGPU_LANGUAGE_CUDA)
    DLG_TRY(prepare_cuda(snapshot, unit, &options));
  else if (snapshot->language == DLGPU_LANGUAGE_CUDA)
    DLG_TRY(translate_to_opencl(snapshot, is_variant, device_macros, unit, &options));
  else if (compiler == DLGPU_LANGUAGE_CUDA)
    DLG_TRY(translate_to_cuda(snapshot, is_variant, unit, &options));
  else
    DLG_TRY(prepare_opencl(snapshot, is_variant, device_macros, unit, &options));
  return keep_options(unit, &options);
}

dlgpu_status dlg_unit_run_nvrtc(const dlg_unit *unit, const dlg_nvrtc *nvrtc,
                                dlg_compiled *compiled) {
  size_t shortages = dlg_shortages();
  DLG_TRY(dlg_unless_short(shortages, dlg_nvrtc_compile(nvrtc, &unit->job, compiled)));
  compiled->takes_range = unit->takes_range;
  compiled->log = dlg_arena_format(&compiled->arena, "%s%s", unit->log, compiled->log);
  return compiled->log ? DLGPU_OK : dlg_no_memory();
}
