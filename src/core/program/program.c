#include "core/program/program.h"
#include "core/compile/ahead.h"

#include "base/alloc.h"
#include "core/compile/unit.h"
#include "core/memory/reach.h"

static dlgpu_status new_program(dlgpu_context *context, dlg_call_kind kind, dlgpu_program **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_admit(context, kind));
  dlgpu_program *program = *out = dlg_alloc(sizeof *program);
  if (!program) return dlg_no_memory();
  program->context = context;
  atomic_init(&program->users, 1);
  atomic_init(&program->holds, 1);
  dlg_mutex_init(&program->lock);
  atomic_fetch_add(&context->programs_begun, 1);
  dlg_context_retain(context);
  return DLGPU_OK;
}

void dlg_program_drop_hold(void *argument) {
  dlgpu_program *program = argument;
  if (atomic_fetch_sub(&program->holds, 1) != 1) return;
  dlgpu_context *context = program->context;
  dlg_module *variant = atomic_load(&program->variant);
  dlg_reach_remove(context, &program->variables);
  bool may_be_in_use = atomic_load(&program->was_launched) || program->variables.address;
  if (may_be_in_use && !dlg_wait_to_release(context, DLG_ALL_WORK)) {
    atomic_store(&program->holds, 1);
    dlg_postpone(context, &program->postponed, dlg_program_drop_hold, program);
    return;
  }
  if (program->variables.handle)
    context->backend->buffer_close(&context->driver, &program->variables);
  if (variant) dlg_module_close(context, variant);
  dlg_module_close(context, &program->module);
  dlg_snapshot_release(&program->snapshot);
  dlg_snapshot_release(&program->other_snapshot);
  dlg_bundle_release(&program->bundle);
  dlg_release(variant);
  dlg_release(program);
  dlg_context_release(context);
}

void dlg_program_release(dlgpu_program *program) {
  if (atomic_fetch_sub(&program->users, 1) != 1) return;
  dlg_globals_close(program);
  dlg_program_drop_hold(program);
}

void dlgpu_program_destroy(dlgpu_program *program) {
  if (program && !dlg_forked()) dlg_program_release(program);
}

/* Ends a call that makes a program, which on failure may be half made. */
static dlgpu_status finish_making(const char *call, dlgpu_context *context, dlgpu_status status,
                                  dlgpu_program **out) {
  status = dlg_finish_on(call, context, status);
  if (status == DLGPU_OK || !out) return status;
  dlgpu_program_destroy(*out);
  *out = NULL;
  return status;
}

/* For <dlgpu_device.h>, since OpenCL C has no way to ask. */
static dlgpu_status tell_warp_size(const dlgpu_context *context, dlg_snapshot *snapshot) {
  static const char OPTION[] = "-DDLGPU_WARP_SIZE=";
  if (context->backend->language != DLGPU_LANGUAGE_OPENCL ||
      snapshot->language != DLGPU_LANGUAGE_OPENCL)
    return DLGPU_OK;
  for (const char *const *option = dlg_strings_get(&snapshot->options); *option; option++)
    if (dlg_starts_with(*option, OPTION)) return DLGPU_OK;
  return dlg_strings_add(
      &snapshot->arena, &snapshot->options,
      dlg_arena_format(&snapshot->arena, "%s%zu", OPTION, dlg_info(context)->warp_size));
}

static bool has_refusal(const dlg_compiled *compiled) {
  for (size_t i = 0; i < compiled->kernel_count; i++)
    if (compiled->kernels[i].refusal) return true;
  return false;
}

static bool translates_with_addresses(const dlgpu_context *context, dlg_snapshot snapshot) {
  dlg_unit_goal goal = {DLGPU_LANGUAGE_OPENCL, .device_macros = context->driver.device->macros};
  dlg_unit unit;
  bool uses_them = false;
  snapshot.lacks_addresses = false;
  if (dlg_unit_prepare(&snapshot, goal, &unit) == DLGPU_OK)
    for (size_t i = 0; i < unit.translation.kernel_count; i++)
      uses_them |= unit.translation.kernels[i].follows_addresses;
  dlg_arena_release(&unit.arena);
  return uses_them;
}

/* A context's first program turns addresses on if that saves a kernel from being refused. */
static dlgpu_status build_module(dlgpu_program *program) {
  dlgpu_context *context = program->context;
  dlg_snapshot *snapshot = &program->snapshot;
  dlgpu_status status = dlg_module_build(context, snapshot, false, &program->module);
  if (!snapshot->lacks_addresses || snapshot->language != DLGPU_LANGUAGE_CUDA ||
      atomic_load(&context->programs_begun) > 1 ||
      (status != DLGPU_ERR_UNSUPPORTED && !has_refusal(&program->module.compiled)))
    return status;
  size_t shortages = dlg_shortages();
  snapshot->lacks_addresses =
      !translates_with_addresses(context, *snapshot) || !dlg_reach_set_for_first_program(context);
  DLG_TRY(dlg_unless_short(shortages, DLGPU_OK));
  if (snapshot->lacks_addresses && status == DLGPU_OK) return DLGPU_OK;
  /* Also after a failure, whose cause the attempt has replaced. */
  dlg_module_close(context, &program->module);
  return dlg_module_build(context, snapshot, false, &program->module);
}

dlgpu_status dlg_program_from_snapshot(dlgpu_program *program) {
  dlgpu_context *context = program->context;
  program->snapshot.quirks = context->driver.device->quirks;
  program->snapshot.lacks_addresses =
      !context->backend->has_addresses && !atomic_load(&context->gives_addresses);
  DLG_TRY(tell_warp_size(context, &program->snapshot));
  DLG_TRY(dlg_snapshot_find_hidden(&program->snapshot, context->driver.device->macros));
  DLG_TRY(build_module(program));
  return dlg_variables_open(program);
}

static dlgpu_status build(dlgpu_context *context, const dlgpu_source *source, dlgpu_program **out) {
  DLG_TRY(new_program(context, DLG_CALL_BUILD, out));
  DLG_TRY(
      dlg_snapshot_load(source, dlg_preferred_for(context->backend->language), &(*out)->snapshot));
  /* Only an export wants the other, so it need not be readable. */
  dlgpu_status status = dlg_snapshot_load_other(source, &(*out)->snapshot, &(*out)->other_snapshot);
  return status == DLGPU_ERR_OUT_OF_MEMORY ? status : dlg_program_from_snapshot(*out);
}

dlgpu_status dlgpu_program_build(dlgpu_context *context, const dlgpu_source *source,
                                 dlgpu_program **out) {
  return finish_making(__func__, context, build(context, source, out), out);
}

static dlgpu_status load(dlgpu_context *context, const void *data, size_t size,
                         const dlgpu_host_code *code, dlgpu_program **out) {
  DLG_TRY(new_program(context, DLG_CALL_LOAD, out));
  return dlg_is_bundle(data, size) ? dlg_program_from_bundle(*out, data, size, code)
                                   : dlg_module_load(context, data, size, &(*out)->module);
}

dlgpu_status dlgpu_program_load(dlgpu_context *context, const void *data, size_t size,
                                dlgpu_program **out) {
  return finish_making(__func__, context, load(context, data, size, NULL, out), out);
}

dlgpu_status dlgpu_program_load_with(dlgpu_context *context, const void *data, size_t size,
                                     const dlgpu_host_code *code, dlgpu_program **out) {
  return finish_making(__func__, context, load(context, data, size, code, out), out);
}

dlgpu_status dlg_built_in_for_host(dlgpu_context *context, const dlgpu_host_code *code,
                                   dlgpu_program **out) {
  DLG_TRY(new_program(context, DLG_CALL_LOAD, out));
  return dlg_ahead_open(context, code, &(*out)->module);
}

dlgpu_status dlg_built_in_program(dlgpu_context *context, const char *ptx,
                                  const dlgpu_source *source, dlgpu_program **out) {
  if (!ptx) return build(context, source, out);
  DLG_TRY(new_program(context, DLG_CALL_LOAD, out));
  dlgpu_status status = dlg_module_load(context, ptx, strlen(ptx), &(*out)->module);
  /* A driver's compiler for PTX can be missing or switched off. */
  if (status != DLGPU_ERR_UNAVAILABLE || !dlg_info(context)->has_compiler) return status;
  dlgpu_program_destroy(*out);
  return build(context, source, out);
}

const char *dlgpu_program_log(const dlgpu_program *program) {
  return program ? program->module.compiled.log : "";
}

/* The bundle goes on owning what the module points to. */
static dlgpu_status load_ready_variant(const dlgpu_program *program, dlg_module *out) {
  const dlgpu_context *context = program->context;
  out->compiled = *program->ready_variant;
  out->compiled.arena = (dlg_arena){0};
  return context->backend->module_load(&context->driver, &out->compiled, "", &out->handle);
}

/* Threads that race here each build, and one result is kept: no lock is held for that long. */
dlgpu_status dlg_program_variant(dlgpu_program *program, const dlg_module **out) {
  if ((*out = atomic_load(&program->variant))) return DLGPU_OK;
  dlg_module *made = dlg_alloc(sizeof *made), *none = NULL;
  if (!made) return dlg_no_memory();
  dlgpu_context *context = program->context;
  dlgpu_status status = program->ready_variant
                            ? load_ready_variant(program, made)
                            : dlg_module_build(context, &program->snapshot, true, made);
  if (status != DLGPU_OK || !atomic_compare_exchange_strong(&program->variant, &none, made)) {
    dlg_module_close(context, made);
    dlg_release(made);
  }
  *out = atomic_load(&program->variant);
  return status;
}
