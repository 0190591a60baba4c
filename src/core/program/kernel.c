#include "base/alloc.h"
#include "core/program/program.h"
#include "core/program/translated.h"

enum { MOST_LISTED = 20 };

static dlgpu_status list_kernels(const dlg_compiled *compiled, const char *name,
                                 bool is_ambiguous) {
  dlg_text names = {0};
  for (size_t i = 0, listed = 0; i < compiled->kernel_count && listed <= MOST_LISTED; i++) {
    const dlg_signature *kernel = &compiled->kernels[i];
    if (is_ambiguous && !dlg_same_name(kernel->name, name)) continue;
    dlg_text_format(&names, "%s%s", listed ? ", " : "",
                    listed == MOST_LISTED ? "..."
                    : is_ambiguous        ? kernel->entry
                                          : kernel->name);
    listed++;
  }
  dlgpu_status status =
      is_ambiguous
          ? dlg_invalid("\"%s\" is overloaded; name one by its symbol: %s", name,
                        dlg_text_get(&names))
          : dlg_fail(DLGPU_ERR_NOT_FOUND, "there is no kernel called \"%s\"; the program has %s",
                     name, names.length ? names.data : "none");
  dlg_text_release(&names);
  return status;
}

static dlgpu_status find_signature(const dlg_compiled *compiled, const char *name, size_t *out) {
  size_t matches = 0;
  for (size_t i = 0; i < compiled->kernel_count; i++)
    if (dlg_same_name(compiled->kernels[i].name, name)) {
      *out = i;
      matches++;
    }
  if (matches) return matches == 1 ? DLGPU_OK : list_kernels(compiled, name, true);
  const char *symbol = dlg_compiled_symbol(compiled, name);
  for (size_t i = 0; i < compiled->kernel_count; i++)
    if (!strcmp(compiled->kernels[i].entry, symbol ? symbol : name)) {
      *out = i;
      return DLGPU_OK;
    }
  return list_kernels(compiled, name, false);
}

static dlgpu_status ask_driver_for_params(dlgpu_kernel *kernel) {
  const dlgpu_context *context = kernel->context;
  dlg_signature *signature = &kernel->signature;
  while (signature->param_count <= DLG_MAX_PARAMS) {
    size_t size = 0;
    dlgpu_status status = context->backend->kernel_param_size(&context->driver, &kernel->driver,
                                                              signature->param_count, &size);
    kernel->is_unchecked = status == DLGPU_ERR_UNSUPPORTED;
    if (status != DLGPU_OK || !size) return kernel->is_unchecked ? DLGPU_OK : status;
    signature->params = dlg_arena_grow(&kernel->arena, signature->params, signature->param_count,
                                       sizeof *signature->params);
    if (!signature->params) return dlg_no_memory();
    signature->params[signature->param_count++] =
        (dlgpu_param){.name = "", .type_name = "", .size = size};
  }
  return DLGPU_OK;
}

dlgpu_status dlg_describe_signature(dlg_arena *arena, const dlg_signature *signature,
                                    dlgpu_kernel_info *out) {
  const dlgpu_param **params = dlg_arena_array(arena, signature->param_count, sizeof *params);
  if (!params) return dlg_no_memory();
  for (size_t i = 0; i < signature->param_count; i++)
    params[i] = &signature->params[i];
  out->name = signature->name;
  out->symbol = signature->entry;
  out->param_count = signature->param_count;
  out->params = params;
  memcpy(out->required_block, signature->required_block, sizeof signature->required_block);
  return DLGPU_OK;
}

static dlgpu_status describe(dlgpu_kernel *kernel) {
  const dlg_signature *signature = &kernel->signature;
  if (signature->param_count > DLG_MAX_PARAMS)
    return dlg_fail(DLGPU_ERR_LIMIT, "%s has more than the limit of %d parameters", signature->name,
                    DLG_MAX_PARAMS);
  const dlg_driver_kernel *driver = &kernel->driver;
  kernel->info = (dlgpu_kernel_info){.max_block_threads = driver->max_block_threads,
                                     .shared_bytes = driver->shared_bytes,
                                     .private_bytes = driver->private_bytes,
                                     .registers = driver->registers};
  return dlg_describe_signature(&kernel->arena, signature, &kernel->info);
}

static dlgpu_status open_in(const dlgpu_kernel *kernel, const dlg_module *module, const char *entry,
                            dlg_driver_kernel *out) {
  const dlgpu_context *context = kernel->context;
  size_t most_args = DLG_MOST_ARGS(kernel->signature.param_count);
  if (kernel->translated) {
    out->can_fail = dlg_takes(&kernel->signature, DLG_HIDDEN_FAILURE);
    out->private_bytes = kernel->translated->private_bytes;
  }
  for (size_t i = 0; i < module->private_needs.count; i++)
    if (!strcmp(module->private_needs.items[i].kernel, entry))
      out->private_bytes = module->private_needs.items[i].bytes;
  dlgpu_status status =
      context->backend->kernel_open(&context->driver, module->handle, entry, most_args, out);
  size_t most_threads = kernel->translated ? kernel->translated->max_block_threads : SIZE_MAX;
  out->max_block_threads = dlg_min(out->max_block_threads, most_threads);
  out->best_block_threads = dlg_min(out->best_block_threads, most_threads);
  if (status == DLGPU_OK) return DLGPU_OK;
  out->handle = NULL;
  return status == DLGPU_ERR_NOT_FOUND
             ? dlg_fail_native(status, dlg_cause_native(),
                               "there is no kernel whose symbol is \"%s\"", entry)
             : status;
}

static void close_driver_kernel(const dlgpu_kernel *kernel, dlg_driver_kernel *driver) {
  if (driver && driver->handle && kernel->context->backend->kernel_close)
    kernel->context->backend->kernel_close(driver);
}

static dlgpu_status take_signature(dlgpu_kernel *kernel, const dlg_module *module,
                                   const char *name) {
  size_t index = 0;
  DLG_TRY(find_signature(&module->compiled, name, &index));
  kernel->signature = module->compiled.kernels[index];
  if (!dlg_is_translated(&module->translation)) return DLGPU_OK;
  kernel->translated = &module->translation.kernels[index];
  return dlg_translated_check(kernel->translated);
}

static dlgpu_status open_kernel(dlgpu_kernel *kernel, const char *name) {
  const dlg_module *module = &kernel->program->module;
  if (!module->compiled.is_opaque || module->compiled.kernel_count)
    DLG_TRY(take_signature(kernel, module, name));
  else if (!(kernel->signature.name = kernel->signature.entry =
                 dlg_arena_string(&kernel->arena, name)))
    return dlg_no_memory();
  kernel->is_opencl_c = kernel->program->snapshot.language == DLGPU_LANGUAGE_OPENCL;
  kernel->takes_range = module->compiled.takes_range;
  DLG_TRY(open_in(kernel, module, kernel->signature.entry, &kernel->driver));
  if (module->compiled.is_opaque && !kernel->signature.params)
    DLG_TRY(ask_driver_for_params(kernel));
  dlg_plan_plain_launches(kernel);
  return describe(kernel);
}

static dlgpu_status create(dlgpu_program *program, const char *name, dlgpu_kernel **out) {
  DLG_TRY(DLG_OUTPUT(out));
  if (!program || !name) return dlg_invalid("the %s is NULL", program ? "name" : "program");
  DLG_TRY(dlg_admit(program->context, DLG_CALL_KERNEL));
  dlgpu_kernel *kernel = dlg_alloc(sizeof *kernel);
  if (!kernel) return dlg_no_memory();
  kernel->program = program;
  kernel->context = program->context;
  atomic_init(&kernel->holds, 1);
  atomic_fetch_add(&program->users, 1);
  dlgpu_status status = open_kernel(kernel, name);
  if (status == DLGPU_OK)
    *out = kernel;
  else
    dlgpu_kernel_destroy(kernel);
  return status;
}

dlgpu_status dlgpu_kernel_create(dlgpu_program *program, const char *name, dlgpu_kernel **out) {
  return dlg_finish_on(__func__, program ? program->context : NULL, create(program, name, out));
}

void dlgpu_kernel_destroy(dlgpu_kernel *kernel) {
  if (!kernel || dlg_forked() || atomic_fetch_sub(&kernel->holds, 1) != 1) return;
  for (size_t i = 0; i < DLG_FORMS; i++) {
    dlg_driver_kernel *form = atomic_load(&kernel->forms[i]);
    close_driver_kernel(kernel, form);
    dlg_release(form);
  }
  close_driver_kernel(kernel, &kernel->driver);
  dlg_program_release(kernel->program);
  dlg_arena_release(&kernel->arena);
  dlg_release(kernel);
}

const dlgpu_kernel_info *dlgpu_kernel_describe(const dlgpu_kernel *kernel) {
  return kernel ? &kernel->info : NULL;
}

dlgpu_status dlg_kernel_form(dlgpu_kernel *kernel, unsigned form, dlg_driver_kernel **out) {
  if ((*out = atomic_load(&kernel->forms[form]))) return DLGPU_OK;
  const dlg_module *module = &kernel->program->module;
  if (form & DLG_FORM_OF_VARIANT) DLG_TRY(dlg_program_variant(kernel->program, &module));
  const char *entry =
      form & DLG_FORM_RAGGED ? kernel->translated->ragged_entry : kernel->signature.entry;
  if (!entry)
    return dlg_fail(
        DLGPU_ERR_LIMIT,
        "this kernel leaves too little shared memory for its warp operations in a block "
        "whose width is not a multiple of 32");
  dlg_driver_kernel *made = dlg_alloc(sizeof *made), *none = NULL;
  if (!made) return dlg_no_memory();
  dlgpu_status status = open_in(kernel, module, entry, made);
  if (status != DLGPU_OK || !atomic_compare_exchange_strong(&kernel->forms[form], &none, made)) {
    close_driver_kernel(kernel, made);
    dlg_release(made);
  }
  *out = atomic_load(&kernel->forms[form]);
  return status;
}

dlgpu_kernel *dlg_hold_built_in(dlgpu_context *context, size_t slot, dlgpu_kernel *fresh) {
  dlg_lock(&context->lock);
  if (!context->built_in[slot] && !atomic_load(&context->is_closed))
    context->built_in[slot] = fresh;
  dlgpu_kernel *kept = context->built_in[slot];
  if (kept && (!fresh || kept == fresh)) atomic_fetch_add(&kept->holds, 1);
  dlg_unlock(&context->lock);
  return kept;
}
