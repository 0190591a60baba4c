/* From a snapshot to a module. */
#include "base/log.h"
#include "base/settings.h"
#include "core/compile/cache.h"
#include "core/compile/macros.h"
#include "core/compile/module.h"
#include "core/compile/unit.h"
#include "core/diagnostics/trace.h"

/* Raised when the same unit would give another archive. */
#define CACHE_FORMAT "5"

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
}

static dlg_digest make_key(const dlg_device *device, const dlg_unit *unit) {
  const dlg_job *job = &unit->job;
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

static dlgpu_status load(dlgpu_context *context, const dlg_unit *unit, dlg_module *out) {
  return context->backend->module_load(&context->driver, &out->compiled, unit->job.option_line,
                                       &out->handle);
}

static dlgpu_status compile(dlgpu_context *context, dlg_unit *unit, dlg_module *out) {
  const dlg_device *device = context->driver.device;
  const dlg_compiler *compiler = device->compiler;
  unit->job.context = &context->driver;
  if (compiler->target_for) unit->job.target = compiler->target_for(compiler, &device->info);
  dlgpu_status status = dlg_unit_compile(unit, compiler, &out->compiled, &out->handle);
  return status == DLGPU_OK && !out->handle ? load(context, unit, out) : status;
}

static dlgpu_status find_or_compile(dlgpu_context *context, dlg_unit *unit, dlg_module *out) {
  bool uses_cache = unit->is_cacheable && dlg_cache_is_on();
  dlg_digest key = uses_cache ? make_key(context->driver.device, unit) : (dlg_digest){0};
  bool is_hit =
      uses_cache && dlg_cache_find(&key, &out->compiled) && load(context, unit, out) == DLGPU_OK;
  dlg_cache_count(is_hit);
  dlg_log(DLGPU_LOG_INFO, is_hit ? "%s comes from the cache" : "compiling %s", unit->job.name);
  if (is_hit) return DLGPU_OK;
  dlg_compiled_release(&out->compiled);
  size_t shortages = dlg_shortages();
  unit->job.keeps_code = uses_cache;
  DLG_TRY(dlg_unless_short(shortages, compile(context, unit, out)));
  if (uses_cache && out->compiled.size) dlg_cache_store(&key, &out->compiled);
  return DLGPU_OK;
}

dlgpu_status dlg_module_build(dlgpu_context *context, const dlg_snapshot *snapshot, bool is_variant,
                              dlg_module *out) {
  const dlg_device *device = context->driver.device;
  if (!device->info.has_compiler)
    return dlg_fail(DLGPU_ERR_UNAVAILABLE, "there is no compiler for %s: %s", device->info.name,
                    device->no_compiler_reason ? device->no_compiler_reason
                                               : "its driver has none.");
  uint64_t start_ns = dlg_now_ns();
  size_t shortages = dlg_shortages();
  dlg_arena learnt = {0};
  dlg_unit_goal goal = {context->backend->language, is_variant, device->macros,
                        .is_checked = dlg_setting_checks()};
  if (goal.is_checked && goal.language != DLG_LANGUAGE_C)
    dlg_log(DLGPU_LOG_WARN, "DLGPU_CHECK checks kernels on the host only, and not on %s",
            device->info.name);
  dlgpu_status status = DLGPU_OK;
  /* What is learnt can open a branch that tests more macros. */
  for (int attempts = MAX_ATTEMPTS; attempts > 0; attempts--) {
    dlg_unit unit;
    status = dlg_unless_short(shortages, dlg_unit_prepare(snapshot, goal, &unit));
    if (status == DLGPU_OK) status = find_or_compile(context, &unit, out);
    if (status == DLGPU_OK) status = dlg_unit_describe(&unit, &out->compiled);
    if (status != DLGPU_ERR_COMPILE ||
        !dlg_learn_macros(context, &unit, &learnt, &goal.device_macros))
      attempts = 0;
    dlg_arena_release(&unit.arena);
  }
  dlg_arena_release(&learnt);
  if (status == DLGPU_ERR_COMPILE) status = dlg_unless_short(shortages, status);
  if (context->is_traced) dlg_trace_build(snapshot->files[0]->source.name, start_ns);
  if (status != DLGPU_OK) dlg_module_close(context, out);
  return status;
}

void dlg_module_close(dlgpu_context *context, dlg_module *module) {
  if (module->handle) context->backend->module_close(&context->driver, module->handle);
  dlg_compiled_release(&module->compiled);
  *module = (dlg_module){0};
}
