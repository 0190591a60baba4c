#include "base/alloc.h"
#include "core/compile/unit.h"
#include "core/program/program.h"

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
          : dlg_fail(
                DLGPU_ERR_NOT_FOUND, "there is no kernel called \"%s\"; the program has %s", name,
                names.length ? names.data : "none; a kernel template needs its `instances` named");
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
    dlgpu_status status = context->backend->kernel_param_size(
        &context->driver, &kernel->usual.driver, signature->param_count, &size);
    kernel->plan.is_unchecked = status == DLGPU_ERR_UNSUPPORTED;
    if (status != DLGPU_OK || !size) return kernel->plan.is_unchecked ? DLGPU_OK : status;
    signature->params = dlg_arena_grow(&kernel->arena, signature->params, signature->param_count,
                                       sizeof *signature->params);
    if (!signature->params) return dlg_no_memory();
    signature->params[signature->param_count++] =
        (dlgpu_param){.name = "", .type_name = "", .size = size};
  }
  return DLGPU_OK;
}

static dlgpu_status describe(dlgpu_kernel *kernel) {
  const dlg_signature *signature = &kernel->signature;
  if (signature->param_count > DLG_MAX_PARAMS)
    return dlg_fail(DLGPU_ERR_LIMIT, "%s has more than the limit of %d parameters", signature->name,
                    DLG_MAX_PARAMS);
  const dlg_driver_kernel *driver = &kernel->usual.driver;
  kernel->info = (dlgpu_kernel_info){.max_block_threads = driver->max_block_threads,
                                     .shared_bytes = driver->shared_bytes,
                                     .private_bytes = driver->private_bytes,
                                     .registers = driver->registers};
  return dlg_signature_describe(&kernel->arena, signature, &kernel->info);
}

/* Of OpenCL C, which only its driver reads, nobody can tell. */
static bool may_follow_addresses(const dlgpu_program *program, const dlg_signature *signature) {
  return atomic_load(&program->context->gives_addresses) &&
         (signature->follows_addresses || program->snapshot.language != DLGPU_LANGUAGE_CUDA);
}

/* `signature` is the kernel's in that module. */
static dlgpu_status open_form(const dlgpu_program *program, const dlg_module *module,
                              const dlg_signature *signature, const char *entry, dlg_form *out) {
  const dlgpu_context *context = program->context;
  dlg_driver_kernel *driver = &out->driver;
  driver->follows_addresses = may_follow_addresses(program, signature);
  driver->can_fail = dlg_takes(signature, DLG_HIDDEN_FAILURE);
  driver->private_bytes = signature->private_bytes;
  out->hidden = signature->hidden;
  out->hidden_count = signature->hidden_count - driver->can_fail;
  dlgpu_status status = context->backend->kernel_open(
      &context->driver, module->handle, entry, signature->param_count + out->hidden_count, driver);
  size_t most_threads = signature->max_block_threads ? signature->max_block_threads : SIZE_MAX;
  driver->max_block_threads = dlg_min(driver->max_block_threads, most_threads);
  driver->best_block_threads = dlg_min(driver->best_block_threads, most_threads);
  if (status == DLGPU_OK) return DLGPU_OK;
  driver->handle = NULL;
  return status == DLGPU_ERR_NOT_FOUND
             ? dlg_fail_reworded(status, "there is no kernel whose symbol is \"%s\"", entry)
             : status;
}

static void close_form(const dlgpu_context *context, dlg_form *form) {
  if (form && form->driver.handle && context->backend->kernel_close)
    context->backend->kernel_close(&form->driver);
}

static dlgpu_status take_signature(dlgpu_kernel *kernel, const dlg_compiled *compiled,
                                   const char *name) {
  dlg_signature *signature = &kernel->signature;
  if (compiled->is_opaque && !compiled->kernel_count) {
    signature->name = signature->entry = dlg_arena_string(&kernel->arena, name);
    return signature->name ? DLGPU_OK : dlg_no_memory();
  }
  size_t index = 0;
  DLG_TRY(find_signature(compiled, name, &index));
  *signature = compiled->kernels[index];
  return signature->refusal ? dlg_explain_refusal(signature, kernel->program->snapshot.language,
                                                  kernel->context->backend->language)
                            : DLGPU_OK;
}

static dlgpu_status open_kernel(dlgpu_kernel *kernel, const char *name) {
  const dlg_module *module = &kernel->program->module;
  const dlg_signature *signature = &kernel->signature;
  DLG_TRY(take_signature(kernel, &module->compiled, name));
  DLG_TRY(open_form(kernel->program, module, signature, signature->entry, &kernel->usual));
  if (module->compiled.is_opaque && !signature->params) DLG_TRY(ask_driver_for_params(kernel));
  DLG_TRY(describe(kernel));
  return dlg_plan_launches(kernel);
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
    dlg_form *form = atomic_load(&kernel->forms[i]);
    close_form(kernel->context, form);
    dlg_release(form);
  }
  close_form(kernel->context, &kernel->usual);
  dlg_program_release(kernel->program);
  dlg_arena_release(&kernel->arena);
  dlg_release(kernel);
}

const dlgpu_kernel_info *dlgpu_kernel_describe(const dlgpu_kernel *kernel) {
  return kernel ? &kernel->info : NULL;
}

static dlgpu_status open_other_form(dlgpu_kernel *kernel, unsigned which, dlg_form *out) {
  const dlg_module *module = &kernel->program->module;
  if (which & DLG_FORM_OF_VARIANT) DLG_TRY(dlg_program_variant(kernel->program, &module));
  const dlg_signature *signature = dlg_compiled_entry(&module->compiled, kernel->signature.entry);
  if (!signature || signature->param_count != kernel->signature.param_count)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED, "it could not be built to take slices or a range");
  out->driver.is_one_item = which & DLG_FORM_IN_LOOPS && signature->loops_entry;
  const char *entry = which & DLG_FORM_RAGGED   ? signature->ragged_entry
                      : out->driver.is_one_item ? signature->loops_entry
                                                : signature->entry;
  if (entry) return open_form(kernel->program, module, signature, entry, out);
  return dlg_fail(DLGPU_ERR_LIMIT,
                  "this kernel leaves too little shared memory for its warp operations in a block "
                  "whose width is not a multiple of 32");
}

dlgpu_status dlg_kernel_form(dlgpu_kernel *kernel, unsigned which, dlg_form **out) {
  if ((*out = atomic_load(&kernel->forms[which]))) return DLGPU_OK;
  dlg_form *made = dlg_alloc(sizeof *made), *none = NULL;
  if (!made) return dlg_no_memory();
  dlgpu_status status = open_other_form(kernel, which, made);
  if (status != DLGPU_OK || !atomic_compare_exchange_strong(&kernel->forms[which], &none, made)) {
    close_form(kernel->context, made);
    dlg_release(made);
  }
  *out = atomic_load(&kernel->forms[which]);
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
