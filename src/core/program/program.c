#include "core/program/program.h"

#include "base/alloc.h"
#include "core/memory/block.h"

typedef struct dlg_global {
  struct dlg_global *next;
  uint64_t address;
  dlgpu_mem mem;
} dlg_global;

static dlgpu_status new_program(dlgpu_context *context, dlg_call_kind kind, dlgpu_program **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_admit(context, kind));
  dlgpu_program *program = *out = dlg_alloc(sizeof *program);
  if (!program) return dlg_no_memory();
  program->context = context;
  atomic_init(&program->users, 1);
  atomic_init(&program->holds, 1);
  dlg_mutex_init(&program->lock);
  dlg_context_retain(context);
  return DLGPU_OK;
}

static void drop_hold(void *argument) {
  dlgpu_program *program = argument;
  if (atomic_fetch_sub(&program->holds, 1) != 1) return;
  dlgpu_context *context = program->context;
  dlg_module *variant = atomic_load(&program->variant);
  if (atomic_load(&program->was_launched)) dlg_wait_for(context, DLG_ALL_WORK);
  if (variant) dlg_module_close(context, variant);
  dlg_module_close(context, &program->module);
  dlg_recipe_release(&program->recipe);
  dlg_recipe_release(&program->other_recipe);
  dlg_bundle_release(&program->bundle);
  dlg_release(variant);
  dlg_release(program);
  dlg_context_release(context);
}

void dlg_program_release(dlgpu_program *program) {
  if (atomic_fetch_sub(&program->users, 1) != 1) return;
  for (dlg_global *global = program->globals, *next; global; global = next) {
    dlg_block_kill(global->mem.id);
    next = global->next;
    dlg_release(global);
  }
  drop_hold(program);
}

void dlgpu_program_destroy(dlgpu_program *program) {
  if (program && !dlg_forked()) dlg_program_release(program);
}

/* Ends a call that makes a program, which on failure may be half made. */
static dlgpu_status finish_making(const char *call, dlgpu_context *context, dlgpu_status status,
                                  dlgpu_program **out) {
  dlg_finish_on(call, context, status);
  if (status == DLGPU_OK || !out) return status;
  dlgpu_program_destroy(*out);
  *out = NULL;
  return status;
}

/* For <dlgpu_device.h>, since OpenCL C has no way to ask. */
static dlgpu_status tell_warp_size(const dlgpu_context *context, dlg_recipe *recipe) {
  static const char OPTION[] = "-DDLGPU_WARP_SIZE=";
  if (context->backend->language != DLGPU_LANGUAGE_OPENCL) return DLGPU_OK;
  for (const char *const *option = dlg_strings_get(&recipe->options); *option; option++)
    if (dlg_starts_with(*option, OPTION)) return DLGPU_OK;
  return dlg_strings_add(
      &recipe->arena, &recipe->options,
      dlg_arena_format(&recipe->arena, "%s%zu", OPTION, dlg_info(context)->warp_size));
}

dlgpu_status dlg_program_from_recipe(dlgpu_program *program) {
  dlgpu_context *context = program->context;
  DLG_TRY(tell_warp_size(context, &program->recipe));
  dlg_recipe_find_hidden(&program->recipe, context->driver.device->macros);
  return dlg_module_build(context, &program->recipe, false, &program->module);
}

static dlgpu_status build(dlgpu_context *context, const dlgpu_source *source, dlgpu_program **out) {
  DLG_TRY(new_program(context, DLG_CALL_BUILD, out));
  DLG_TRY(dlg_recipe_load(source, context->backend->language, &(*out)->recipe));
  /* Only an export wants the other, so it need not be readable. */
  dlgpu_status status = dlg_recipe_load_other(source, &(*out)->recipe, &(*out)->other_recipe);
  return status == DLGPU_ERR_OUT_OF_MEMORY ? status : dlg_program_from_recipe(*out);
}

dlgpu_status dlgpu_program_build(dlgpu_context *context, const dlgpu_source *source,
                                 dlgpu_program **out) {
  return finish_making(__func__, context, build(context, source, out), out);
}

dlgpu_status dlgpu_program_load(dlgpu_context *context, const void *data, size_t size,
                                dlgpu_program **out) {
  dlgpu_status status = new_program(context, DLG_CALL_LOAD, out);
  if (status == DLGPU_OK)
    status = dlg_is_bundle(data, size) ? dlg_program_from_bundle(*out, data, size)
                                       : dlg_module_load(context, data, size, &(*out)->module);
  return finish_making(__func__, context, status, out);
}

const char *dlgpu_program_log(const dlgpu_program *program) {
  return program ? program->module.image.log : "";
}

/* Threads that race here each build, and one result is kept: no lock is held for that long. */
dlgpu_status dlg_program_variant(dlgpu_program *program, const dlg_module **out) {
  if ((*out = atomic_load(&program->variant))) return DLGPU_OK;
  dlg_module *made = dlg_alloc(sizeof *made), *none = NULL;
  if (!made) return dlg_no_memory();
  dlgpu_context *context = program->context;
  dlgpu_status status =
      program->ready_variant
          ? context->backend->module_load(&context->driver, program->ready_variant, &made->handle)
          : dlg_module_build(context, &program->recipe, true, made);
  if (status != DLGPU_OK || !atomic_compare_exchange_strong(&program->variant, &none, made)) {
    dlg_module_close(context, made);
    dlg_release(made);
  }
  *out = atomic_load(&program->variant);
  return status;
}

bool dlg_same_name(const char *a, const char *b) {
  a += strspn(a, " &");
  b += strspn(b, " &");
  while (*a && *a == *b) {
    a += 1 + strspn(a + 1, " ");
    b += 1 + strspn(b + 1, " ");
  }
  return *a == *b;
}

const char *dlg_image_symbol(const dlg_image *image, const char *name) {
  for (size_t i = 0; i < image->instance_count; i++)
    if (dlg_same_name(image->instances[i].expression, name)) return image->instances[i].lowered;
  for (size_t i = 0; i < image->kernel_count; i++)
    if (dlg_same_name(image->kernels[i].name, name)) return image->kernels[i].entry;
  return NULL;
}

/* A variable in a namespace has a mangled symbol: "physics::table" is "_ZN7physics5tableE". */
static void write_variable_symbol(dlg_text *symbol, const char *name) {
  name += strspn(name, " &:");
  bool is_nested = strstr(name, "::");
  dlg_text_add(symbol, is_nested ? "_ZN" : name);
  for (const char *part = name; is_nested && *part; part += strspn(part, ":")) {
    size_t length = strcspn(part, ":");
    dlg_text_format(symbol, "%zu%.*s", length, (int)length, part);
    part += length;
  }
  if (is_nested) dlg_text_add(symbol, "E");
}

static dlgpu_status locate_global(dlgpu_program *program, const char *name, dlg_buffer *out) {
  const dlgpu_context *context = program->context;
  const char *lowered = dlg_image_symbol(&program->module.image, name);
  dlg_text symbol = {0};
  write_variable_symbol(&symbol, lowered ? lowered : name);
  dlgpu_status status =
      symbol.failed ? dlg_no_memory()
                    : context->backend->module_global(&context->driver, program->module.handle,
                                                      dlg_text_get(&symbol), out);
  dlg_text_release(&symbol);
  if (status != DLGPU_ERR_NOT_FOUND) return status;
  return dlg_fail_native(status, dlg_cause_native(), "the program has no variable called \"%s\"",
                         name);
}

/* Under the program's lock. A variable is foreign memory that holds its program. */
static dlgpu_status publish_global(dlgpu_program *program, dlg_buffer buffer, dlgpu_mem *out) {
  dlg_global *global = program->globals;
  while (global && global->address != buffer.handle)
    global = global->next;
  if (global) {
    *out = global->mem;
    return DLGPU_OK;
  }
  dlg_block *block;
  global = dlg_alloc(sizeof *global);
  dlgpu_status status = global ? dlg_block_open(program->context, buffer, &block) : dlg_no_memory();
  if (status != DLGPU_OK) {
    dlg_release(global);
    return status;
  }
  atomic_store(&block->is_global, true);
  block->release = drop_hold;
  block->user = program;
  atomic_fetch_add(&program->holds, 1);
  dlg_block_publish(block, buffer.size, out);
  *global = (dlg_global){program->globals, buffer.handle, *out};
  program->globals = global;
  return DLGPU_OK;
}

static dlgpu_status find_global(dlgpu_program *program, const char *name, dlgpu_mem *out) {
  DLG_TRY(DLG_OUTPUT(out));
  if (!program || !name) return dlg_invalid("the %s is NULL", program ? "name" : "program");
  DLG_TRY(dlg_check_context(program->context));
  if (program->recipe.language == DLGPU_LANGUAGE_OPENCL)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                    "OpenCL C has no variables that the host can reach; pass \"%s\" as an argument",
                    name);
  dlg_buffer buffer = {.kind = DLG_BUFFER_FOREIGN};
  DLG_TRY(locate_global(program, name, &buffer));
  dlg_lock(&program->lock);
  dlgpu_status status = publish_global(program, buffer, out);
  dlg_unlock(&program->lock);
  return status;
}

dlgpu_status dlgpu_program_global(dlgpu_program *program, const char *name, dlgpu_mem *out) {
  return dlg_finish_on(__func__, program ? program->context : NULL,
                       find_global(program, name, out));
}
