/* Making a bundle. Its code is compiled from its own source part, read back: so that part is proven
 * whole, and no folder's name reaches the compiler. */
#include "base/error.h"
#include "config.h"
#include "core/bundle/bundle.h"
#include "core/compile/unit.h"

typedef struct job {
  const dlg_snapshot *sealed, *original;
  dlg_text *parts, *log;
} job;

static dlgpu_status compile(const dlg_snapshot *snapshot, const dlg_compiler *compiler,
                            dlg_target target, bool with_range, dlg_compiled *out) {
  dlg_unit unit;
  dlg_unit_goal goal = {.language = DLGPU_LANGUAGE_CUDA, .is_variant = with_range};
  dlgpu_status status = dlg_unit_prepare(snapshot, goal, &unit);
  unit.job.target = target;
  unit.job.is_reproducible = true;
  if (status == DLGPU_OK) status = dlg_unit_compile(&unit, compiler, out, NULL);
  if (status == DLGPU_OK) status = dlg_unit_describe(&unit, out);
  dlg_arena_release(&unit.arena);
  return status;
}

static bool takes_range(const dlg_compiled *compiled) {
  for (size_t i = 0; i < compiled->kernel_count; i++)
    if (dlg_takes(&compiled->kernels[i], DLG_HIDDEN_RANGE)) return true;
  return false;
}

static dlgpu_status compile_part(const dlg_snapshot *snapshot, const dlg_compiler *compiler,
                                 dlg_part *part) {
  DLG_TRY(compile(snapshot, compiler, part->target, false, &part->plain));
  if (snapshot->language == DLGPU_LANGUAGE_CUDA) return DLGPU_OK;
  if (!takes_range(&part->plain))
    return compile(snapshot, compiler, part->target, true, &part->ranged);
  part->ranged = part->plain;
  part->plain = (dlg_compiled){0};
  return DLGPU_OK;
}

/* The user's mistake is told again with the paths that they gave. */
static dlgpu_status explain(const job *j, const dlg_compiler *compiler, dlg_target target) {
  dlg_compiled compiled = {0};
  const char *cause = dlg_arena_string(&compiled.arena, dlg_cause());
  dlg_part part = {.target = target};
  dlgpu_status status = cause ? compile_part(j->original, compiler, &part) : dlg_no_memory();
  if (status == DLGPU_OK)
    status =
        dlg_fail(DLGPU_ERR_COMPILE,
                 "a header could not be put in the bundle; name it in a plain #include: %s", cause);
  dlg_part_release(&part);
  dlg_compiled_release(&compiled);
  return status;
}

static dlgpu_status add_target(const job *j, const dlg_compiler *compiler, dlg_target target) {
  if (!compiler) DLG_TRY(dlg_compiler_for_arch(target.arch, &compiler));
  dlg_part part = {
      .snapshot.language = j->sealed->language, .target = target, .compiler = compiler->version};
  dlgpu_status status = compile_part(j->sealed, compiler, &part);
  if (status == DLGPU_OK) {
    const char *warnings = dlg_part_compiled(&part)->log;
    if (!strstr(dlg_text_get(j->log), warnings)) dlg_text_add(j->log, warnings);
    dlg_write_compiled_part(j->parts, &part);
  }
  dlg_part_release(&part);
  return status == DLGPU_ERR_COMPILE ? explain(j, compiler, target) : status;
}

/* A translator finds mistakes even where there is no compiler. */
static dlgpu_status try_for_cuda(const dlg_snapshot *snapshot) {
  dlg_unit unit;
  dlgpu_status status =
      dlg_unit_prepare(snapshot, (dlg_unit_goal){.language = DLGPU_LANGUAGE_CUDA}, &unit);
  dlg_arena_release(&unit.arena);
  return status;
}

static dlgpu_status add_code(const job *j, const dlg_bundle_plan *plan) {
  const dlg_compiler *first = plan->compiler;
  dlgpu_status status = try_for_cuda(j->original);
  if (status == DLGPU_ERR_UNSUPPORTED && DLG_HAS_TRANSLATORS) {
    dlg_text_format(j->log,
                    "warning: the bundle holds source only, and CUDA will refuse all of its "
                    "kernels: %s\n",
                    dlg_cause());
    return DLGPU_OK;
  }
  if (status == DLGPU_OK && !first) status = dlg_compiler_for_arch(0, &first);
  if (status == DLGPU_ERR_UNAVAILABLE || status == DLGPU_ERR_UNSUPPORTED) {
    dlg_text_format(j->log,
                    "warning: the bundle holds source only, so it needs a compiler wherever it "
                    "runs: %s\n",
                    dlg_cause());
    return DLGPU_OK;
  }
  DLG_TRY(status);
  dlg_target oldest = plan->target_count ? plan->targets[0] : first->target_for(first, NULL);
  bool has_ptx = false;
  for (size_t i = 0; i < plan->target_count; i++) {
    dlg_target target = plan->targets[i];
    DLG_TRY(add_target(j, plan->compiler, target));
    has_ptx |= !target.is_cubin;
    if (target.arch < oldest.arch || (target.arch == oldest.arch && !target.suffix))
      oldest = target;
  }
  oldest.is_cubin = false;
  return has_ptx ? DLGPU_OK : add_target(j, plan->compiler, oldest);
}

static size_t list_refusals(const dlg_translation *translation, dlg_text *log) {
  size_t count = 0;
  for (size_t i = 0; i < translation->kernel_count; i++) {
    const dlg_signature *kernel = &translation->kernels[i];
    if (!kernel->refusal) continue;
    dlg_text_format(log, "warning: OpenCL will refuse the kernel %s: %s\n", kernel->name,
                    kernel->refusal);
    count++;
  }
  return count;
}

/* CUDA C++ is translated where the bundle is loaded. Its maker should hear of a refusal first. */
static dlgpu_status try_for_opencl(const dlg_snapshot *snapshot, dlg_text *log) {
  size_t shortages = dlg_shortages();
  dlg_unit unit;
  dlgpu_status status =
      dlg_unit_prepare(snapshot, (dlg_unit_goal){.language = DLGPU_LANGUAGE_OPENCL}, &unit);
  if (!list_refusals(&unit.translation, log) && status != DLGPU_OK)
    dlg_text_format(log, "warning: OpenCL will refuse all of the bundle's kernels: %s\n",
                    dlg_cause());
  dlg_arena_release(&unit.arena);
  return dlg_unless_short(shortages, DLGPU_OK);
}

dlgpu_status dlg_bundle_make(const dlg_snapshot snapshots[2], const dlg_bundle_plan *plan,
                             dlg_text *log, dlg_bundle *out) {
  dlg_text parts = {0};
  dlgpu_status status = dlg_write_source_part(&parts, &snapshots[0]);
  if (status == DLGPU_OK && snapshots[1].file_count)
    status = dlg_write_source_part(&parts, &snapshots[1]);
  if (status == DLGPU_OK) status = dlg_bundle_seal(&parts, out);
  if (status == DLGPU_OK && !plan->is_source_only) {
    const dlg_part *source = dlg_bundle_source(out, DLGPU_LANGUAGE_CUDA);
    status =
        add_code(&(job){&source->snapshot, &snapshots[source - out->parts], &parts, log}, plan);
    dlg_bundle_release(out);
    if (status == DLGPU_OK) status = dlg_bundle_seal(&parts, out);
  }
  bool is_cuda_alone = snapshots[0].language == DLGPU_LANGUAGE_CUDA && !snapshots[1].file_count;
  if (status == DLGPU_OK && is_cuda_alone && plan->tries_opencl && DLG_HAS_TRANSLATORS)
    status = try_for_opencl(&out->parts[0].snapshot, log);
  dlg_text_release(&parts);
  return status;
}
