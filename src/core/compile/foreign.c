/* Loading the user's PTX, cubin or fatbin. The driver takes no length, and would read past the end
 * of a file that was cut short: so every extent that the file states is checked here first. */
#include "base/ptx.h"
#include "core/compile/module.h"

enum { ELF_SECTION = 64 }; /* the size of a section's header */

typedef struct bytes {
  const unsigned char *data;
  size_t size;
} bytes;

/* The caller has checked that the field is there. */
static uint64_t field(bytes file, uint64_t offset, int width) {
  uint64_t value = 0;
  for (int i = 0; i < width; i++)
    value |= (uint64_t)file.data[offset + (uint64_t)i] << 8 * i;
  return value;
}

static bool holds(bytes file, uint64_t offset, uint64_t size) {
  return offset <= file.size && size <= file.size - offset;
}

static bool is_whole_elf(bytes file) {
  enum { HEADER = 64, SEGMENT = 56, NOBITS = 8, PROCESSOR_TYPES = 0x70000000 };
  if (!holds(file, 0, HEADER)) return false;
  uint64_t segments = field(file, 32, 8), segment_count = field(file, 56, 2);
  uint64_t sections = field(file, 40, 8), section_count = field(file, 60, 2);
  if (!section_count || field(file, 58, 2) != ELF_SECTION ||
      !holds(file, sections, section_count * ELF_SECTION) ||
      !holds(file, segments, segment_count * SEGMENT))
    return false;
  for (uint64_t at = sections; at < sections + section_count * ELF_SECTION; at += ELF_SECTION) {
    uint64_t type = field(file, at + 4, 4);
    /* Shared memory has sections of these types, with a size but no bytes in the file. */
    bool may_be_empty = type == NOBITS || type >= PROCESSOR_TYPES;
    if (!may_be_empty && !holds(file, field(file, at + 24, 8), field(file, at + 32, 8)))
      return false;
  }
  return true;
}

/* A section ".nv.info.SYMBOL" lists a kernel's attributes: a format, a kind and a 16-bit value,
 * which for one format is the length of what follows. NVIDIA does not document this, so the
 * parameters are kept only if they add up to the total that it states. */
static dlgpu_status read_params(bytes info, dlg_arena *arena, dlg_signature *kernel) {
  enum { SIZED = 4, PARAMETER = 0x17, TOTAL_SIZE = 0x19 };
  dlgpu_param params[DLG_MAX_PARAMS] = {{0}};
  uint64_t count = 0, seen = 0, end = 0, total = 0;
  for (uint64_t at = 0; holds(info, at, 4);
       at += 4 + (info.data[at] == SIZED ? field(info, at + 2, 2) : 0)) {
    if (info.data[at + 1] == TOTAL_SIZE) total = field(info, at + 2, 2);
    if (info.data[at + 1] != PARAMETER || !holds(info, at, 16)) continue;
    uint64_t index = field(info, at + 8, 2), size = field(info, at + 12, 4) >> 18;
    if (index >= DLG_MAX_PARAMS || params[index].size || !size) return DLGPU_OK;
    params[index] = (dlgpu_param){.name = "", .type_name = "", .size = (size_t)size};
    seen++;
    if (index < count) continue;
    count = index + 1;
    end = field(info, at + 10, 2) + size;
  }
  if (!count || seen != count || end != total) return DLGPU_OK;
  kernel->param_count = (size_t)count;
  kernel->params = (void *)dlg_arena_copy(arena, params, kernel->param_count * sizeof *params);
  return kernel->params ? DLGPU_OK : dlg_no_memory();
}

/* The file is whole, and a NUL follows it somewhere. */
static dlgpu_status list_cubin_kernels(bytes file, dlg_compiled *compiled) {
  static const char PREFIX[] = ".nv.info.";
  uint64_t sections = field(file, 40, 8), count = field(file, 60, 2),
           names_index = field(file, 62, 2);
  if (names_index >= count) return dlg_invalid("the cubin is damaged");
  uint64_t names = field(file, sections + names_index * ELF_SECTION + 24, 8);
  compiled->kernels = dlg_arena_array(&compiled->arena, (size_t)count, sizeof *compiled->kernels);
  if (!compiled->kernels) return dlg_no_memory();
  for (uint64_t at = sections; at < sections + count * ELF_SECTION; at += ELF_SECTION) {
    if (!holds(file, names, field(file, at, 4))) return dlg_invalid("the cubin is damaged");
    const char *name = (const char *)file.data + names + field(file, at, 4);
    uint64_t offset = field(file, at + 24, 8), size = field(file, at + 32, 8);
    if (!dlg_starts_with(name, PREFIX)) continue;
    if (!holds(file, offset, size)) return dlg_invalid("the cubin is cut short or damaged");
    dlg_signature *kernel = &compiled->kernels[compiled->kernel_count++];
    kernel->entry = name + strlen(PREFIX);
    if (!(kernel->name = dlg_source_name(&compiled->arena, kernel->entry))) return dlg_no_memory();
    DLG_TRY(read_params((bytes){file.data + offset, (size_t)size}, &compiled->arena, kernel));
  }
  return DLGPU_OK;
}

static bool starts_as_elf(bytes file) {
  return holds(file, 0, 4) && !memcmp(file.data, "\177ELF", 4);
}

/* A header, then entries that each give their own header's size and their payload's. */
static bool is_whole_fatbin(bytes file) {
  enum { HEADER = 16 };
  if (!holds(file, 0, HEADER) || !holds(file, field(file, 6, 2), field(file, 8, 8))) return false;
  uint64_t at = field(file, 6, 2);
  file.size = (size_t)(at + field(file, 8, 8));
  while (holds(file, at, HEADER)) {
    uint64_t header = field(file, at + 4, 4), payload = field(file, at + 8, 8);
    if (header < HEADER || !holds(file, at + header, payload)) return false;
    at += header + payload;
  }
  return at == file.size && at > HEADER;
}

/* From its first cubin, if one is not compressed. The file is whole. */
static dlgpu_status list_fatbin_kernels(bytes file, dlg_compiled *compiled) {
  for (uint64_t at = field(file, 6, 2), end = at + field(file, 8, 8); at < end;) {
    bytes member = {file.data + at + field(file, at + 4, 4), (size_t)field(file, at + 8, 8)};
    if (starts_as_elf(member) && is_whole_elf(member)) return list_cubin_kernels(member, compiled);
    at += field(file, at + 4, 4) + member.size;
  }
  return DLGPU_OK;
}

dlgpu_status dlg_read_foreign(const void *data, size_t size, dlg_compiled *compiled) {
  bytes file = {data, size};
  bool is_elf = starts_as_elf(file);
  bool is_fatbin = holds(file, 0, 4) && field(file, 0, 4) == 0xBA55ED50;
  if ((is_elf && !is_whole_elf(file)) || (is_fatbin && !is_whole_fatbin(file)))
    return dlg_invalid("the %s is cut short or damaged", is_elf ? "cubin" : "fatbin");
  size_t mark = holds(file, 0, 3) && !memcmp(file.data, "\xEF\xBB\xBF", 3) ? 3 : 0;
  compiled->is_opaque = is_elf || is_fatbin;
  compiled->log = "";
  compiled->size = file.size - mark;
  compiled->code = dlg_arena_copy(&compiled->arena, file.data + mark, compiled->size);
  if (!compiled->code) return dlg_no_memory();
  bytes copy = {(const unsigned char *)compiled->code, compiled->size};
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
