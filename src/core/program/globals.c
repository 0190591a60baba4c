/* A program's __device__ and __constant__ variables, as memory. */
#include "base/alloc.h"
#include "core/memory/block.h"
#include "core/program/program.h"

typedef struct dlg_global {
  struct dlg_global *next;
  uint64_t address;
  dlgpu_mem mem;
} dlg_global;

void dlg_globals_close(dlgpu_program *program) {
  for (dlg_global *global = program->globals, *next; global; global = next) {
    dlg_block_kill(global->mem.id);
    next = global->next;
    dlg_release(global);
  }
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

/* A variable lies from `base` to the end of its buffer. */
typedef struct place {
  dlg_buffer buffer;
  size_t base;
} place;

static const dlg_variable *variable_called(const dlg_compiled *compiled, const char *name) {
  for (size_t i = 0; i < compiled->variable_count; i++)
    if (dlg_same_name(compiled->variables[i].name, name + strspn(name, " &:")))
      return &compiled->variables[i];
  return NULL;
}

static dlgpu_status locate_translated(const dlgpu_program *program, const char *name, place *out) {
  const dlg_variable *variable = variable_called(&program->module.compiled, name);
  if (!variable) return dlg_fail(DLGPU_ERR_NOT_FOUND, "it was not translated");
  out->buffer.handle = program->variables.handle;
  out->buffer.address = program->variables.address;
  out->buffer.size = variable->offset + variable->size;
  out->base = variable->offset;
  return DLGPU_OK;
}

static dlgpu_status locate_native(const dlgpu_program *program, const char *name, place *out) {
  const dlgpu_context *context = program->context;
  const char *lowered = dlg_compiled_symbol(&program->module.compiled, name);
  dlg_text symbol = {0};
  write_variable_symbol(&symbol, lowered ? lowered : name);
  dlgpu_status status =
      symbol.failed ? dlg_no_memory()
                    : context->backend->module_global(&context->driver, program->module.handle,
                                                      dlg_text_get(&symbol), &out->buffer);
  dlg_text_release(&symbol);
  return status;
}

static dlgpu_status locate_global(const dlgpu_program *program, const char *name, place *out) {
  *out = (place){.buffer.kind = DLG_BUFFER_FOREIGN};
  dlgpu_status status = program->context->backend->module_global
                            ? locate_native(program, name, out)
                            : locate_translated(program, name, out);
  if (status != DLGPU_ERR_NOT_FOUND) return status;
  return dlg_fail_reworded(status, "the program has no variable called \"%s\"", name);
}

/* Under the program's lock. A variable is foreign memory that holds its program. */
static dlgpu_status publish_global(dlgpu_program *program, place at, dlgpu_mem *out) {
  uint64_t address = at.buffer.handle + at.base;
  dlg_global *global = program->globals;
  while (global && global->address != address)
    global = global->next;
  if (global) {
    *out = global->mem;
    return DLGPU_OK;
  }
  dlg_block *block;
  global = dlg_alloc(sizeof *global);
  dlgpu_status status =
      global ? dlg_block_open(program->context, at.buffer, &block) : dlg_no_memory();
  if (status != DLGPU_OK) {
    dlg_release(global);
    return status;
  }
  atomic_store(&block->is_global, true);
  block->release = dlg_program_drop_hold;
  block->user = program;
  atomic_fetch_add(&program->holds, 1);
  block->base = at.base;
  dlg_block_publish(block, at.buffer.size - at.base, out);
  *global = (dlg_global){program->globals, address, *out};
  program->globals = global;
  return DLGPU_OK;
}

static dlgpu_status find_global(dlgpu_program *program, const char *name, dlgpu_mem *out) {
  DLG_TRY(DLG_OUTPUT(out));
  if (!program || !name) return dlg_invalid("the %s is NULL", program ? "name" : "program");
  DLG_TRY(dlg_check_context(program->context));
  if (program->snapshot.language == DLGPU_LANGUAGE_OPENCL)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                    "OpenCL C has no variables that the host can reach; pass \"%s\" as an argument",
                    name);
  place at;
  DLG_TRY(locate_global(program, name, &at));
  dlg_lock(&program->lock);
  dlgpu_status status = publish_global(program, at, out);
  dlg_unlock(&program->lock);
  return status;
}

dlgpu_status dlgpu_program_global(dlgpu_program *program, const char *name, dlgpu_mem *out) {
  return dlg_finish_on(__func__, program ? program->context : NULL,
                       find_global(program, name, out));
}
