/* Loading the user's PTX, cubin or fatbin. The driver takes no length, and would read past the end
 * of a file that was cut short: so every extent that the file states is checked here first. */
#include "base/cubin.h"
#include "base/ptx.h"
#include "core/compile/module.h"

/* A section ".nv.info.SYMBOL" lists a kernel's attributes: a format, a kind and a 16-bit value,
 * which for one format is the length of what follows. NVIDIA does not document this, so the
 * parameters are kept only if they add up to the total that it states. */
static dlgpu_status read_params(dlg_bytes info, dlg_arena *arena, dlg_signature *kernel) {
  enum { SIZED = 4, PARAMETER = 0x17, TOTAL_SIZE = 0x19 };
  dlgpu_param params[DLG_MAX_PARAMS] = {{0}};
  uint64_t count = 0, seen = 0, end = 0, total = 0;
  for (uint64_t at = 0; dlg_holds(info, at, 4);
       at += 4 + (info.data[at] == SIZED ? dlg_field(info, at + 2, 2) : 0)) {
    if (info.data[at + 1] == TOTAL_SIZE) total = dlg_field(info, at + 2, 2);
    if (info.data[at + 1] != PARAMETER || !dlg_holds(info, at, 16)) continue;
    uint64_t index = dlg_field(info, at + 8, 2), size = dlg_field(info, at + 12, 4) >> 18;
    if (index >= DLG_MAX_PARAMS || params[index].size || !size) return DLGPU_OK;
    params[index] = (dlgpu_param){.name = "", .type_name = "", .size = (size_t)size};
    seen++;
    if (index < count) continue;
    count = index + 1;
    end = dlg_field(info, at + 10, 2) + size;
  }
  if (!count || seen != count || end != total) return DLGPU_OK;
  kernel->param_count = (size_t)count;
  kernel->params = (void *)dlg_arena_copy(arena, params, kernel->param_count * sizeof *params);
  return kernel->params ? DLGPU_OK : dlg_no_memory();
}

static dlgpu_status list_cubin_kernels(dlg_bytes cubin, dlg_compiled *compiled) {
  size_t count = dlg_cubin_sections(cubin);
  compiled->kernels = dlg_arena_array(&compiled->arena, count, sizeof *compiled->kernels);
  if (!compiled->kernels) return dlg_no_memory();
  for (size_t i = 0; i < count; i++) {
    const char *entry = dlg_cubin_section_named(cubin, i, ".nv.info.");
    if (!entry) continue;
    dlg_signature *kernel = &compiled->kernels[compiled->kernel_count++];
    kernel->entry = entry;
    if (!(kernel->name = dlg_source_name(&compiled->arena, entry))) return dlg_no_memory();
    DLG_TRY(read_params(dlg_cubin_section(cubin, i), &compiled->arena, kernel));
  }
  return DLGPU_OK;
}

/* From its first cubin, if one is not compressed. */
static dlgpu_status list_fatbin_kernels(dlg_bytes fatbin, dlg_compiled *compiled) {
  for (dlg_member member = {0}; dlg_next_member(fatbin, &member);)
    if (dlg_is_whole_cubin(member.content)) return list_cubin_kernels(member.content, compiled);
  return DLGPU_OK;
}

dlgpu_status dlg_read_foreign(const void *data, size_t size, dlg_compiled *compiled) {
  dlg_bytes file = {data, size};
  bool is_elf = dlg_starts_as_cubin(file);
  bool is_fatbin = dlg_starts_as_fatbin(file);
  if ((is_elf && !dlg_is_whole_cubin(file)) || (is_fatbin && !dlg_is_whole_fatbin(file)))
    return dlg_invalid("the %s is cut short or damaged", is_elf ? "cubin" : "fatbin");
  size_t mark = dlg_holds(file, 0, 3) && !memcmp(file.data, "\xEF\xBB\xBF", 3) ? 3 : 0;
  compiled->is_opaque = is_elf || is_fatbin;
  compiled->log = "";
  compiled->size = file.size - mark;
  compiled->code = dlg_arena_copy(&compiled->arena, file.data + mark, compiled->size);
  if (!compiled->code) return dlg_no_memory();
  dlg_bytes copy = {(const unsigned char *)compiled->code, compiled->size};
  if (!compiled->is_opaque) return dlg_ptx_read_signatures(compiled->code, compiled);
  return is_elf ? list_cubin_kernels(copy, compiled) : list_fatbin_kernels(copy, compiled);
}

dlgpu_status dlg_module_load(dlgpu_context *context, const void *data, size_t size,
                             dlg_module *out) {
  if (!data || !size) return dlg_invalid("the data is %s", data ? "empty" : "NULL");
  dlgpu_status status = dlg_read_foreign(data, size, &out->compiled);
  if (status == DLGPU_OK && context->backend->language != DLGPU_LANGUAGE_CUDA)
    status =
        dlg_fail(DLGPU_ERR_UNSUPPORTED,
                 "PTX, cubins and fatbins load only on CUDA; elsewhere, use source or a bundle");
  if (status == DLGPU_OK)
    status = context->backend->module_load(&context->driver, &out->compiled, "", &out->handle);
  if (status != DLGPU_OK) dlg_compiled_release(&out->compiled);
  return status;
}
