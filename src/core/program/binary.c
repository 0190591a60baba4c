/* Compiling with no device, and exporting. */
#include "base/alloc.h"
#include "base/settings.h"
#include "core/compile/ahead.h"
#include "core/compile/unit.h"
#include "core/program/program.h"

#include <stdlib.h>

struct dlgpu_binary {
  dlg_compiled compiled; /* of a bundle, only the bytes and the log */
  dlg_strings files;
  dlg_bundle bundle;
  const dlgpu_part *parts;
};

typedef struct goal {
  dlgpu_language language;
  dlg_target target; /* an arch of 0 asks for source text */
  bool is_bundle;
  dlg_bundle_plan plan;
} goal;

/* Yields what follows the architecture, or NULL if `text` does not start with one. */
static const char *parse_arch(const char *text, dlg_target *out) {
  *out = (dlg_target){.is_cubin = dlg_starts_with(text, "sm_")};
  if (!out->is_cubin && !dlg_starts_with(text, "compute_")) return NULL;
  const char *number = strchr(text, '_') + 1, *rest = number + strspn(number, "0123456789");
  if (rest == number || rest - number > 4) return NULL;
  out->arch = (int)strtol(number, NULL, 10);
  if (*rest == 'a' || *rest == 'f') out->suffix = *rest++;
  return out->arch ? rest : NULL;
}

static const char *parse_plan(const char *text, dlg_bundle_plan *plan) {
  for (char separator = ':'; text && *text == separator; separator = ',') {
    if (plan->target_count == DLG_COUNT(plan->targets)) return NULL;
    dlg_target *added = &plan->targets[plan->target_count], *same = plan->targets;
    text = parse_arch(text + 1, added);
    while (same->arch != added->arch || same->suffix != added->suffix ||
           same->is_cubin != added->is_cubin)
      same++;
    plan->target_count += same == added;
  }
  return text;
}

static dlgpu_status parse_target(const char *text, goal *out) {
  if (!text) return dlg_invalid("the target is NULL");
  *out = (goal){.language = strcmp(text, "opencl") ? DLGPU_LANGUAGE_CUDA : DLGPU_LANGUAGE_OPENCL,
                .is_bundle = dlg_starts_with(text, "bundle"),
                .plan.tries_opencl = true};
  if (!strcmp(text, "host")) out->language = DLG_LANGUAGE_C;
  out->plan.is_source_only = !strcmp(text, "bundle:source");
  if (dlg_is_listed(text, "opencl cuda host bundle:source")) return DLGPU_OK;
  const char *rest = out->is_bundle ? parse_plan(text + strlen("bundle"), &out->plan)
                                    : parse_arch(text, &out->target);
  if (rest && !*rest) return DLGPU_OK;
  return dlg_invalid(
      "\"%s\" is not a target such as compute_75, sm_90, cuda, opencl, host, bundle or "
      "bundle:sm_75,sm_90",
      text);
}

/* The architecture that an option names, or NULL. */
static const char *arch_in(const char *option) {
  bool names_one = dlg_starts_with(option, "-arch") || dlg_starts_with(option, "--gpu-arch");
  const char *value = option + strcspn(option, "= ");
  return names_one ? value + strspn(value, "= ") : NULL;
}

/* NVRTC would obey the option, and the result would not be what the target asks for. */
static dlgpu_status check_arch_options(const dlg_snapshot *snapshot, const char *target,
                                       dlg_target wanted) {
  for (const char *const *option = dlg_strings_get(&snapshot->options); *option; option++) {
    const char *value = arch_in(*option);
    if (!value) continue;
    dlg_target named;
    const char *rest = parse_arch(value, &named);
    if (!rest || *rest || named.arch != wanted.arch || named.suffix != wanted.suffix ||
        (wanted.is_cubin && !named.is_cubin))
      return dlg_invalid("the option %s disagrees with the target %s; give only one of them",
                         *option, target);
  }
  return DLGPU_OK;
}

static dlgpu_status keep_text(const dlg_unit *unit, dlg_compiled *compiled) {
  dlg_text text = {0};
  if (unit->goal.language == DLG_LANGUAGE_C && !unit->snapshot->dumps_tree)
    dlg_ahead_write(unit, &text);
  else
    dlg_text_add(&text, unit->job.text);
  compiled->size = text.length;
  compiled->code = dlg_text_finish(&text, &compiled->arena);
  compiled->log = "";
  return compiled->code ? DLGPU_OK : dlg_no_memory();
}

static dlgpu_status compile_unit(dlg_unit *unit, dlg_target wanted, dlg_compiled *compiled) {
  if (!wanted.arch) return keep_text(unit, compiled);
  const dlg_compiler *compiler;
  DLG_TRY(dlg_compiler_for_arch(wanted.arch, &compiler));
  unit->job.target = wanted;
  unit->job.is_for_export = true;
  return dlg_unit_compile(unit, compiler, compiled, NULL);
}

/* Exported OpenCL C keeps its #if lines for whichever device builds it, so writing it finds no
 * mistake. This finds a missing header or an #error, as a usual device would. */
static dlgpu_status check_opencl(const dlg_snapshot *snapshot) {
  dlg_unit trial = {0};
  dlg_unit_goal usual = {DLGPU_LANGUAGE_OPENCL, true, dlg_usual_macros, .is_text = true};
  dlgpu_status status = dlg_unit_prepare(snapshot, usual, &trial);
  dlg_arena_release(&trial.arena);
  return status == DLGPU_ERR_COMPILE ? status : DLGPU_OK;
}

static dlgpu_status compile_snapshot(const dlg_snapshot *snapshot, const goal *wanted,
                                     dlg_compiled *compiled) {
  if (wanted->language == DLGPU_LANGUAGE_OPENCL && snapshot->language == DLGPU_LANGUAGE_OPENCL)
    DLG_TRY(check_opencl(snapshot));
  dlg_unit unit;
  dlg_unit_goal anywhere = {.language = wanted->language,
                            .is_text = !wanted->target.arch,
                            .is_checked = snapshot->dumps_tree && dlg_setting_checks()};
  dlgpu_status status = dlg_unit_prepare(snapshot, anywhere, &unit);
  if (status == DLGPU_OK) status = compile_unit(&unit, wanted->target, compiled);
  if (status == DLGPU_OK) status = dlg_unit_describe(&unit, compiled);
  dlg_arena_release(&unit.arena);
  return status;
}

static dlgpu_status note_files(dlgpu_binary *binary, const dlg_snapshot *snapshot) {
  dlg_arena *arena = &binary->compiled.arena;
  for (size_t i = 0; i < snapshot->file_count; i++)
    if (!snapshot->files[i]->is_in_memory)
      DLG_TRY(dlg_strings_add(arena, &binary->files,
                              dlg_arena_string(arena, snapshot->files[i]->source.name)));
  return DLGPU_OK;
}

static dlgpu_status present_bundle(dlgpu_binary *binary) {
  dlg_bundle *bundle = &binary->bundle;
  binary->compiled.code = bundle->bytes;
  binary->compiled.size = bundle->size;
  return dlg_bundle_list(bundle, &binary->parts);
}

static dlgpu_status pack(dlgpu_binary *binary, const dlg_snapshot snapshots[2],
                         const dlg_bundle_plan *plan) {
  dlg_text log = {0};
  dlgpu_status status = dlg_bundle_make(snapshots, plan, &log, &binary->bundle);
  binary->compiled.log = dlg_text_finish(&log, &binary->compiled.arena);
  DLG_TRY(status);
  return binary->compiled.log ? present_bundle(binary) : dlg_no_memory();
}

/* A bundle must hold, and a build system must know, the files that any device would read. */
static dlgpu_status reach_goal(dlgpu_binary *binary, const dlg_snapshot *snapshot,
                               const dlg_snapshot *other, const goal *wanted) {
  dlg_snapshot whole[2] = {0};
  dlgpu_status status = dlg_snapshot_for_any_device(snapshot, &whole[0]);
  if (status == DLGPU_OK) status = dlg_snapshot_for_any_device(other, &whole[1]);
  if (status == DLGPU_OK)
    status = wanted->is_bundle ? pack(binary, whole, &wanted->plan)
                               : compile_snapshot(snapshot, wanted, &binary->compiled);
  for (int i = 0; i < 2; i++) {
    if (status == DLGPU_OK) status = note_files(binary, &whole[i]);
    dlg_snapshot_release(&whole[i]);
  }
  return status;
}

static dlgpu_status new_binary(dlgpu_binary **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_check_process());
  return (*out = dlg_alloc(sizeof **out)) ? DLGPU_OK : dlg_no_memory();
}

/* Ends a call that makes a binary, which on failure may be half made. */
static dlgpu_status finish_binary(const char *call, dlgpu_status status, dlgpu_binary **out) {
  if (dlg_finish(call, status) == DLGPU_OK || !out) return status;
  dlgpu_binary_destroy(*out);
  *out = NULL;
  return status;
}

static dlgpu_status compile(const dlgpu_source *source, const char *target, dlgpu_binary **out) {
  DLG_TRY(new_binary(out));
  DLG_TRY(dlg_faults_count(DLG_CALL_BUILD));
  goal wanted;
  DLG_TRY(parse_target(target, &wanted));
  dlg_snapshot snapshot = {0}, other = {0};
  dlgpu_status status = dlg_snapshot_load(source, dlg_preferred_for(wanted.language), &snapshot);
  if (status == DLGPU_OK && wanted.target.arch)
    status = check_arch_options(&snapshot, target, wanted.target);
  if (status == DLGPU_OK && wanted.is_bundle)
    status = dlg_snapshot_load_other(source, &snapshot, &other);
  /* OpenCL C beside CUDA C++ meets no compiler here. */
  if (status == DLGPU_OK && other.language == DLGPU_LANGUAGE_OPENCL) status = check_opencl(&other);
  if (status == DLGPU_OK) status = reach_goal(*out, &snapshot, &other, &wanted);
  dlg_snapshot_release(&other);
  dlg_snapshot_release(&snapshot);
  return status;
}

dlgpu_status dlgpu_compile(const dlgpu_source *source, const char *target, dlgpu_binary **out) {
  return finish_binary(__func__, compile(source, target, out), out);
}

static dlgpu_status load(dlgpu_binary *binary, const void *data, size_t size) {
  DLG_TRY(dlg_bundle_read(data, size, &binary->bundle));
  binary->compiled.log = "";
  return present_bundle(binary);
}

dlgpu_status dlgpu_binary_load(const void *data, size_t size, dlgpu_binary **out) {
  dlgpu_status status = new_binary(out);
  return finish_binary(__func__, status == DLGPU_OK ? load(*out, data, size) : status, out);
}

static dlgpu_status export_program(const dlgpu_program *program, dlgpu_binary **out) {
  DLG_TRY(new_binary(out));
  DLG_TRY(dlg_faults_count(DLG_CALL_BUILD));
  if (!program) return dlg_invalid("the program is NULL");
  if (program->bundle.size) return load(*out, program->bundle.bytes, program->bundle.size);
  if (!program->snapshot.file_count)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                    "the program came from PTX, a cubin or a fatbin; keep that file instead");
  const dlg_device *device = program->context->driver.device;
  bool has_code = device->info.has_compiler && device->compiler->target_for;
  goal wanted = {
      .is_bundle = true,
      .plan = {.target_count = 1, .compiler = device->compiler, .is_source_only = !has_code}};
  if (has_code)
    wanted.plan.targets[0] = device->compiler->target_for(device->compiler, &device->info);
  return reach_goal(*out, &program->snapshot, &program->other_snapshot, &wanted);
}

dlgpu_status dlgpu_program_export(dlgpu_program *program, dlgpu_binary **out) {
  return finish_binary(__func__, export_program(program, out), out);
}

const void *dlgpu_binary_data(const dlgpu_binary *binary, size_t *size) {
  if (size) *size = binary ? binary->compiled.size : 0;
  return binary ? binary->compiled.code : NULL;
}

const char *dlgpu_binary_log(const dlgpu_binary *binary) {
  return binary ? binary->compiled.log : "";
}

const char *dlgpu_binary_lowered_name(const dlgpu_binary *binary, const char *instance) {
  if (!binary || !instance) return NULL;
  const char *symbol = dlg_compiled_symbol(&binary->compiled, instance);
  for (size_t i = 0; !symbol && i < binary->bundle.part_count; i++)
    symbol = dlg_compiled_symbol(dlg_part_compiled(&binary->bundle.parts[i]), instance);
  return symbol;
}

const char *dlgpu_binary_file(const dlgpu_binary *binary, size_t index) {
  return binary && index < binary->files.count ? binary->files.items[index] : NULL;
}

const dlgpu_part *dlgpu_binary_part(const dlgpu_binary *binary, size_t index) {
  return binary && index < binary->bundle.part_count ? &binary->parts[index] : NULL;
}

void dlgpu_binary_destroy(dlgpu_binary *binary) {
  if (!binary) return;
  dlg_compiled_release(&binary->compiled);
  dlg_bundle_release(&binary->bundle);
  dlg_release(binary);
}
