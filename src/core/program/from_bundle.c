/* Choosing the part of a bundle that a device runs: a cubin, then PTX, then source. */
#include "base/host_code.h"
#include "base/log.h"
#include "base/settings.h"
#include "core/bundle/bundle.h"
#include "core/compile/ahead.h"
#include "core/program/program.h"

#include <stdlib.h>

/* A cubin runs on later cards of its family, PTX on all later cards, and either with a suffix on
 * fewer. */
static bool suits(dlg_target target, const dlgpu_device *device) {
  int arch = 10 * device->compute_major + device->compute_minor;
  if (target.suffix && target.suffix != 'f') return target.arch == arch;
  return target.arch <= arch &&
         (target.arch / 10 == device->compute_major || (!target.is_cubin && !target.suffix));
}

static int merit(const dlg_part *part) {
  return (part->target.is_cubin << 16) + 2 * part->target.arch + (part->target.suffix != 0);
}

static dlg_part *next_best(const dlg_bundle *bundle, bool was_tried[DLG_MAX_PARTS]) {
  dlg_part *best = NULL;
  for (size_t i = 0; i < bundle->part_count; i++) {
    dlg_part *part = &bundle->parts[i];
    if (part->kind != DLGPU_PART_SOURCE && !was_tried[i] && (!best || merit(part) > merit(best)))
      best = part;
  }
  if (best) was_tried[best - bundle->parts] = true;
  return best;
}

static dlgpu_status load_code(dlgpu_program *program, dlg_part *part) {
  const dlgpu_context *context = program->context;
  const dlgpu_device *device = dlg_info(context);
  if (!suits(part->target, device))
    return dlg_fail(DLGPU_ERR_UNSUPPORTED, "is not for %s", device->arch);
  char *minor;
  long driver = 100 * strtol(device->driver_version, &minor, 10) + strtol(minor + 1, NULL, 10);
  int needed = dlg_part_driver(part);
  dlg_compiled *compiled = dlg_part_compiled(part);
  /* Some releases share a version of PTX, so of that the driver is the judge. */
  dlgpu_status status =
      part->target.is_cubin && driver < needed
          ? DLGPU_ERR_UNSUPPORTED
          : context->backend->module_load(&context->driver, compiled, "", &program->module.handle);
  if (status == DLGPU_ERR_UNSUPPORTED && driver < needed)
    return dlg_fail(status,
                    "needs a driver for CUDA %d.%d or later, or making anew with NVRTC %s "
                    "or older",
                    needed / 100, needed % 100, device->driver_version);
  if (status != DLGPU_OK) return dlg_fail_reworded(status, "was refused: %s", dlg_cause());
  program->snapshot.language = part->snapshot.language;
  program->module.compiled = *compiled;
  *compiled = (dlg_compiled){0};
  if (part->ranged.code) program->ready_variant = &part->ranged;
  return DLGPU_OK;
}

/* To be checked, a kernel is compiled anew. */
static bool takes_code(const dlgpu_context *context, const dlgpu_host_code *code) {
  return context->backend->module_adopt && code->contract == DLG_HOST_CONTRACT &&
         !dlg_setting_checks();
}

static dlgpu_status load_source(dlgpu_program *program, const dlgpu_host_code *code) {
  dlg_part *part =
      dlg_bundle_source(&program->bundle, dlg_preferred_for(program->context->backend->language));
  if (!part)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED, "the bundle has none that dlgpu %s can read",
                    dlgpu_version());
  program->snapshot = part->snapshot;
  part->snapshot = (dlg_snapshot){0};
  if (!code || !takes_code(program->context, code)) return dlg_program_from_snapshot(program);
  DLG_TRY(dlg_ahead_check(code, &program->snapshot));
  DLG_TRY(dlg_ahead_open(program->context, code, &program->module));
  return dlg_variables_open(program);
}

/* Notes in `why` each part that would not do. */
static dlgpu_status load_best(dlgpu_program *program, const dlgpu_host_code *code, dlg_text *why) {
  dlg_bundle *bundle = &program->bundle;
  const dlgpu_device *device = dlg_info(program->context);
  bool was_tried[DLG_MAX_PARTS] = {false};
  for (dlg_part *part; program->context->backend->language == DLGPU_LANGUAGE_CUDA &&
                       (part = next_best(bundle, was_tried));) {
    const char *name = dlg_target_name(&bundle->arena, part->target);
    if (!name) return dlg_no_memory();
    dlgpu_status status = load_code(program, part);
    dlg_log(DLGPU_LOG_INFO, "the bundle's %s %s", name,
            status == DLGPU_OK ? "is loaded" : dlg_cause());
    if (status == DLGPU_OK || status == DLGPU_ERR_OUT_OF_MEMORY || status == DLGPU_ERR_DEVICE_LOST)
      return status;
    dlg_text_format(why, "\n  %s %s %s", part->target.is_cubin ? "cubin" : "PTX", name,
                    dlg_cause());
  }
  dlgpu_status status = load_source(program, code);
  if (status == DLGPU_OK || (!why->length && program->snapshot.file_count)) return status;
  return dlg_fail_reworded(
      status == DLGPU_ERR_UNAVAILABLE ? DLGPU_ERR_UNSUPPORTED : status,
      "no part of the bundle runs on %s with driver version %s:%s\n  source: %s", device->name,
      device->driver_version, dlg_text_get(why), dlg_cause());
}

dlgpu_status dlg_program_from_bundle(dlgpu_program *program, const void *data, size_t size,
                                     const dlgpu_host_code *code) {
  DLG_TRY(dlg_bundle_read(data, size, &program->bundle));
  dlg_text why = {0};
  dlgpu_status status = load_best(program, code, &why);
  dlg_text_release(&why);
  for (size_t i = 0; i < program->bundle.part_count; i++)
    if (&program->bundle.parts[i].ranged != program->ready_variant)
      dlg_part_release(&program->bundle.parts[i]);
  return status;
}
