/* From a snapshot to a module. */
#include "base/log.h"
#include "core/diagnostics/trace.h"
#include "core/program/cache.h"
#include "core/program/macros.h"
#include "core/program/module.h"
#include "core/program/splice.h"
#include "core/program/translated.h"
#include "core/program/unit.h"

/* Raised when the same unit would give another archive. */
#define CACHE_FORMAT "2"

enum { MAX_ATTEMPTS = 6 };

static void add_list(dlg_sha256 *hash, const char *const *list) {
  for (; *list; list++)
    dlg_sha256_add_string(hash, *list);
  dlg_sha256_add_string(hash, "\n");
}

static void add_compiler(dlg_sha256 *hash, const dlg_device *device) {
  const dlgpu_device *info = &device->info;
  add_list(hash, (const char *const[]){CACHE_FORMAT, dlgpu_version(), info->name, info->vendor,
                                       info->arch, info->driver_version, device->release,
                                       device->variables, NULL});
  if (device->macros) add_list(hash, device->macros);
  if (!device->nvrtc) return;
  /* The file's size and date stand for its patch release, and for the headers that came with it. */
  dlg_file_facts facts = {0};
  dlg_file_examine(device->nvrtc->path, &facts);
  const int64_t release[] = {device->nvrtc->major, device->nvrtc->minor, (int64_t)facts.size,
                             facts.modified_ns};
  dlg_sha256_add(hash, release, sizeof release);
  add_list(hash, device->nvrtc->include_options);
}

static dlg_digest make_key(const dlg_device *device, const dlg_unit *unit) {
  const dlg_nvrtc_job *job = &unit->job;
  dlg_sha256 hash;
  dlg_sha256_start(&hash);
  add_compiler(&hash, device);
  add_list(&hash, job->options);
  add_list(&hash, job->instances);
  add_list(&hash, (const char *const[]){job->name, job->text, unit->log, NULL});
  for (size_t i = 0; i < job->header_count; i++)
    if (job->headers[i].text != job->text)
      add_list(&hash, (const char *const[]){job->headers[i].name, job->headers[i].text, NULL});
  return dlg_sha256_finish(&hash);
}

/* The log is in the image after a success, and in the cause after a failure. */
static void point_into_user_files(const dlg_unit *unit, dlgpu_status status,
                                  dlg_compiled *compiled) {
  dlg_text log = {0};
  dlg_unsplice_log(&log, status == DLGPU_OK ? compiled->log : dlg_cause(), unit->job.text);
  const char *kept = dlg_text_finish(&log, &compiled->arena);
  if (!kept) return;
  if (status == DLGPU_OK)
    compiled->log = kept;
  else
    dlg_note_native_cause(dlg_cause_native(), "%s", kept);
}

static dlgpu_status compile_with_driver(dlgpu_context *context, const dlg_unit *unit,
                                        bool keep_code, dlg_module *out) {
  dlgpu_status status = context->backend->module_build(
      &context->driver, unit->job.text, unit->option_line, keep_code, &out->compiled, &out->handle);
  point_into_user_files(unit, status, &out->compiled);
  return status == DLGPU_ERR_COMPILE && strstr(dlg_cause(), DLG_TOO_DEEP) ? DLGPU_ERR_LIMIT
                                                                          : status;
}

static dlgpu_status compile(dlgpu_context *context, dlg_unit *unit, bool keep_code,
                            dlg_module *out) {
  const dlg_device *device = context->driver.device;
  if (!device->nvrtc) return compile_with_driver(context, unit, keep_code, out);
  unit->job.target = dlg_nvrtc_target_for(device->nvrtc, device->info.compute_major * 10 +
                                                             device->info.compute_minor);
  DLG_TRY(dlg_unit_run_nvrtc(unit, device->nvrtc, &out->compiled));
  return context->backend->module_load(&context->driver, &out->compiled, "", &out->handle);
}

static dlgpu_status find_or_compile(dlgpu_context *context, dlg_unit *unit, dlg_module *out) {
  bool uses_cache = unit->is_cacheable && dlg_cache_is_on();
  dlg_digest key = uses_cache ? make_key(context->driver.device, unit) : (dlg_digest){0};
  bool is_hit = uses_cache && dlg_cache_find(&key, &out->compiled) &&
                context->backend->module_load(&context->driver, &out->compiled, unit->option_line,
                                              &out->handle) == DLGPU_OK;
  dlg_cache_count(is_hit);
  dlg_log(DLGPU_LOG_INFO, is_hit ? "%s comes from the cache" : "compiling %s", unit->job.name);
  if (is_hit) return DLGPU_OK;
  dlg_compiled_release(&out->compiled);
  size_t shortages = dlg_shortages();
  DLG_TRY(dlg_unless_short(shortages, compile(context, unit, uses_cache, out)));
  if (uses_cache && out->compiled.size) dlg_cache_store(&key, &out->compiled);
  return DLGPU_OK;
}

/* The driver's word on a translation, its warnings and its signatures, would only mislead. */
static dlgpu_status keep_translation(dlg_unit *unit, dlg_module *out) {
  out->translation = unit->translation;
  out->arena = unit->arena;
  out->compiled.log = unit->log;
  unit->arena = (dlg_arena){0};
  return dlg_translated_list(&out->translation, &out->compiled);
}

static dlgpu_status find_private_needs(const dlg_snapshot *snapshot, const char *const *macros,
                                       dlg_module *out) {
  if (snapshot->language != DLGPU_LANGUAGE_OPENCL || !snapshot->quirks.blocks_must_fit_stack)
    return DLGPU_OK;
  dlg_lang_input input = dlg_snapshot_input(&(dlg_includer){snapshot, &out->arena, NULL});
  return dlg_opencl_private_needs(&out->arena, &input, macros, &out->private_needs);
}

dlgpu_status dlg_module_build(dlgpu_context *context, const dlg_snapshot *snapshot, bool is_variant,
                              dlg_module *out) {
  const dlg_device *device = context->driver.device;
  if (!device->info.has_compiler)
    return dlg_fail(DLGPU_ERR_UNAVAILABLE, "there is no compiler for %s: %s", device->info.name,
                    device->no_compiler_reason);
  uint64_t start_ns = dlg_now_ns();
  size_t shortages = dlg_shortages();
  dlg_arena learnt = {0};
  const char *const *macros = device->macros;
  dlgpu_status status = DLGPU_OK;
  /* What is learnt can open a branch that tests more macros. */
  for (int attempts = MAX_ATTEMPTS; attempts > 0; attempts--) {
    dlg_unit unit;
    status = dlg_unless_short(shortages, dlg_unit_prepare(snapshot, context->backend->language,
                                                          is_variant, macros, &unit));
    if (status == DLGPU_OK) status = find_or_compile(context, &unit, out);
    if (status == DLGPU_OK && dlg_is_translated(&unit.translation))
      status = keep_translation(&unit, out);
    if (status != DLGPU_ERR_COMPILE || !unit.job.text ||
        !dlg_learn_macros(context, &unit, &learnt, &macros))
      attempts = 0;
    dlg_arena_release(&unit.arena);
  }
  if (status == DLGPU_OK) status = find_private_needs(snapshot, macros, out);
  dlg_arena_release(&learnt);
  if (status == DLGPU_ERR_COMPILE) status = dlg_unless_short(shortages, status);
  if (context->is_traced) dlg_trace_build(snapshot->files[0]->source.name, start_ns);
  if (status != DLGPU_OK) dlg_module_close(context, out);
  return status;
}

void dlg_module_close(dlgpu_context *context, dlg_module *module) {
  if (module->handle) context->backend->module_close(&context->driver, module->handle);
  dlg_compiled_release(&module->compiled);
  dlg_arena_release(&module->arena);
  *module = (dlg_module){0};
}
