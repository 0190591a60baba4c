/* Kernels that the driver knows by other names: short ones in place of those that are too long for
 * it, and what macros make of a built-in function's name. Signatures keep the user's. */
#include "opencl/driver.h"
#include "opencl/tokens.h"

#include <stdio.h>

#define PREFIX "dlgpu_long_"

enum { LONGEST = 200 };
typedef char short_name[32];

/* PoCL's macros put the first before the name of every built-in function, and ours the second. */
static const char *const OF_BUILT_INS[] = {"_cl_", "dlgpu_mended_"};

static const char *shorten(const char *name, size_t length, short_name room) {
  unsigned long long hash = 0;
  for (size_t i = 0; i < length; i++)
    hash = (hash ^ (unsigned char)name[i]) * 0x100000001B3;
  snprintf(room, sizeof(short_name), PREFIX "%016llx", hash);
  return room;
}

static const char *name_of(const dlg_device *device, const char *entry, short_name room) {
  size_t length = device->quirks.shortens_names ? strlen(entry) : 0;
  return length > LONGEST ? shorten(entry, length, room) : entry;
}

dlgpu_status dlg_opencl_create_kernel(const dlg_device *device, cl_program program,
                                      const char *entry, cl_kernel *out) {
  cl_int code;
  short_name room;
  *out = dlg_cl.clCreateKernel(program, name_of(device, entry, room), &code);
  for (size_t i = 0; i < DLG_COUNT(OF_BUILT_INS) && code == CL_INVALID_KERNEL_NAME; i++) {
    char name[LONGEST];
    if (snprintf(name, sizeof name, "%s%s", OF_BUILT_INS[i], entry) < LONGEST)
      *out = dlg_cl.clCreateKernel(program, name, &code);
  }
  return dlg_opencl_check("clCreateKernel", code);
}

/* The next one from `at` on, or NULL. */
static const char *find_long_name(const char *at) {
  for (; *at; at = dlg_opencl_skip_token(at))
    if (dlg_word_length(at) > LONGEST && (*at < '0' || *at > '9')) return at;
  return NULL;
}

/* NVIDIA's driver must not see them even once, since it cannot safely be asked for a list. */
const char *dlg_opencl_with_short_names(const dlg_device *device, const char *text,
                                        dlg_arena *arena) {
  if (!device->quirks.shortens_names || !find_long_name(text)) return text;
  dlg_text out = {0};
  for (const char *name; (name = find_long_name(text)); text = name + dlg_word_length(name)) {
    short_name room;
    dlg_text_append(&out, text, (size_t)(name - text));
    dlg_text_add(&out, shorten(name, dlg_word_length(name), room));
  }
  dlg_text_add(&out, text);
  return dlg_text_finish(&out, arena);
}

static const char *long_name_of(const char *name_in_driver, const char *text, dlg_arena *arena) {
  if (!dlg_starts_with(name_in_driver, PREFIX)) return name_in_driver;
  for (const char *name; (name = find_long_name(text)); text = name + dlg_word_length(name)) {
    short_name room;
    if (strcmp(shorten(name, dlg_word_length(name), room), name_in_driver) == 0)
      return dlg_arena_copy(arena, name, dlg_word_length(name));
  }
  return name_in_driver;
}

static const char *without_prefix(const char *name, const char *text) {
  for (size_t i = 0; i < DLG_COUNT(OF_BUILT_INS); i++)
    if (dlg_starts_with(name, OF_BUILT_INS[i]) && !dlg_opencl_find_name(text, name))
      return name + strlen(OF_BUILT_INS[i]);
  return name;
}

dlgpu_status dlg_opencl_restore_names(const char *text, dlg_compiled *compiled) {
  for (size_t i = 0; i < compiled->kernel_count; i++) {
    dlg_signature *kernel = &compiled->kernels[i];
    kernel->name = kernel->entry =
        long_name_of(without_prefix(kernel->entry, text), text, &compiled->arena);
    if (!kernel->name) return dlg_no_memory();
    for (size_t p = 0; p < kernel->param_count; p++)
      kernel->params[p].name = without_prefix(kernel->params[p].name, text);
  }
  return DLGPU_OK;
}

dlgpu_status dlg_opencl_shorten_pasted_names(const dlg_driver_context *context, const char *text,
                                             const char *options, dlg_compiled *compiled,
                                             cl_program *program) {
  dlg_text macros = {0};
  for (size_t i = 0; i < compiled->kernel_count; i++) {
    short_name room;
    const char *entry = compiled->kernels[i].entry;
    if (name_of(context->device, entry, room) == room)
      dlg_text_format(&macros, "#define %s %s\n", entry, room);
  }
  if (!macros.length && !macros.failed) return DLGPU_OK;
  const char *renames = dlg_text_finish(&macros, &compiled->arena);
  return renames ? dlg_opencl_rebuild(context, renames, text, options, program) : dlg_no_memory();
}
