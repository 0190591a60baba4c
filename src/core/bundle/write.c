/* Writing a bundle. Nothing that is written depends on the date, or on where the files lie. */
#include "base/error.h"
#include "base/sha256.h"
#include "core/bundle/bundle.h"

static void set_number(char bytes[4], size_t value) {
  for (int i = 0; i < 4; i++)
    bytes[i] = (char)(value >> 8 * i & 0xFF);
}

static void write_number(dlg_text *out, size_t value) {
  char bytes[4];
  set_number(bytes, value);
  dlg_text_append(out, bytes, sizeof bytes);
}

/* Writes a number that is known only later, and yields its place for `amend`. */
static size_t reserve(dlg_text *out) {
  write_number(out, 0);
  return out->length;
}

static void amend(dlg_text *out, size_t place, size_t value) {
  if (!out->failed) set_number(out->data + place - 4, value);
}

static void write_bytes(dlg_text *out, const char *bytes, size_t size) {
  write_number(out, size);
  dlg_text_append(out, size ? bytes : "", size + 1);
}

static void write_string(dlg_text *out, const char *string) {
  write_bytes(out, string, strlen(string));
}

static void write_strings(dlg_text *out, const char *const *strings, size_t count) {
  write_number(out, count);
  for (size_t i = 0; i < count; i++)
    write_string(out, strings[i]);
}

static size_t start_part(dlg_text *out, dlgpu_part_kind kind, dlgpu_language language) {
  write_number(out, kind);
  size_t start = reserve(out);
  write_number(out, language);
  return start;
}

/* A header from disk goes by what an #include calls it, which says nothing of its folder. */
typedef struct label {
  const char *name;
  bool is_hidden; /* a compiler that follows a hidden include itself must find it by that name */
} label;

typedef struct includes {
  dlg_text bytes;
  size_t count;
  label *labels;
} includes;

static void add_include(includes *list, const dlg_include *include, bool is_hidden) {
  write_number(&list->bytes, include->from);
  write_number(&list->bytes, include->to);
  write_number(&list->bytes, include->is_angled);
  write_string(&list->bytes, include->name);
  list->count++;
  if (is_hidden || !list->labels[include->to].name)
    list->labels[include->to] = (label){include->name, is_hidden};
}

static void list_includes(const dlg_snapshot *snapshot, includes *list) {
  for (size_t from = 0; from < snapshot->file_count; from++) {
    const dlg_scanned_file *file = snapshot->files[from];
    /* NVRTC itself answers a __has_include of the same header. */
    bool may_be_hidden = file->hides_includes && snapshot->language == DLGPU_LANGUAGE_CUDA;
    for (size_t i = 0; i < file->directive_count; i++) {
      const dlg_directive *seen = &file->directives[i];
      if (seen->file)
        add_include(list,
                    &(dlg_include){NULL, from, seen->file->number, seen->name, seen->is_angled},
                    may_be_hidden);
    }
  }
  for (const dlg_include *hidden = snapshot->last_include; hidden; hidden = hidden->earlier)
    add_include(list, hidden, true);
}

static void write_files(dlg_text *out, const dlg_snapshot *snapshot, const label *labels) {
  write_number(out, snapshot->file_count);
  for (size_t i = 0; i < snapshot->file_count; i++) {
    const dlg_scanned_file *file = snapshot->files[i];
    const char *name = i && !file->is_in_memory ? labels[i].name : file->source.name;
    bool keeps_folder = i && name && !dlg_path_is_absolute(name);
    write_string(out, name ? name + (keeps_folder ? 0 : dlg_path_folder_length(name)) : "");
    write_bytes(out, file->source.text, file->source.length);
    write_number(out, i && (file->is_in_memory || labels[i].is_hidden));
  }
}

static dlgpu_status check_options(const dlg_snapshot *snapshot) {
  for (size_t i = 0; i < snapshot->given_options; i++) {
    const char *option = snapshot->options.items[i];
    bool is_macro = option[1] == 'D' || option[1] == 'U';
    if (!is_macro && (strstr(option, "include") || strstr(option, "-arch")))
      return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                      "a bundle cannot hold the option %s; use -I and #include for headers, and "
                      "the target for architectures",
                      option);
  }
  return DLGPU_OK;
}

dlgpu_status dlg_write_source_part(dlg_text *parts, const dlg_snapshot *snapshot) {
  DLG_TRY(check_options(snapshot));
  dlg_arena scratch = {0};
  includes list = {.labels = dlg_arena_array(&scratch, snapshot->file_count, sizeof(label))};
  if (!list.labels) return dlg_no_memory();
  list_includes(snapshot, &list);
  size_t start = start_part(parts, DLGPU_PART_SOURCE, snapshot->language);
  write_strings(parts, snapshot->options.items, snapshot->given_options);
  write_strings(parts, snapshot->instances.items, snapshot->instances.count);
  write_files(parts, snapshot, list.labels);
  write_number(parts, list.count);
  dlg_text_append(parts, dlg_text_get(&list.bytes), list.bytes.length);
  amend(parts, start, parts->length - start);
  parts->failed |= list.bytes.failed;
  dlg_text_release(&list.bytes);
  dlg_arena_release(&scratch);
  if (dlg_max(list.count, dlg_max(snapshot->given_options, snapshot->instances.count)) <=
      DLG_MAX_PART_ITEMS)
    return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_LIMIT, "a bundle holds at most %d includes, options or instances",
                  DLG_MAX_PART_ITEMS);
}

static void write_kernel(dlg_text *out, const dlg_signature *kernel) {
  write_string(out, kernel->name);
  write_string(out, kernel->entry);
  for (int axis = 0; axis < 3; axis++)
    write_number(out, kernel->required_block[axis]);
  write_number(out, kernel->param_count);
  for (size_t i = 0; i < kernel->param_count; i++) {
    const dlgpu_param *param = &kernel->params[i];
    write_string(out, param->name);
    write_string(out, param->type_name);
    write_number(out, param->kind);
    write_number(out, param->size);
    write_number(out, param->alignment);
  }
}

static size_t count_refused(const dlg_compiled *compiled) {
  size_t count = 0;
  for (size_t i = 0; i < compiled->kernel_count; i++)
    count += compiled->kernels[i].refusal != NULL;
  return count;
}

static void write_refusals(dlg_text *out, const dlg_compiled *compiled) {
  write_number(out, DLG_REFUSALS_MARK);
  write_number(out, count_refused(compiled));
  for (size_t i = 0; i < compiled->kernel_count; i++) {
    if (!compiled->kernels[i].refusal) continue;
    write_string(out, compiled->kernels[i].name);
    write_string(out, compiled->kernels[i].refusal);
  }
}

void dlg_write_compiled_part(dlg_text *parts, dlg_part *part) {
  const dlg_compiled *compiled = dlg_part_compiled(part);
  size_t start = start_part(parts, part->target.is_cubin ? DLGPU_PART_CUBIN : DLGPU_PART_PTX,
                            part->snapshot.language);
  write_number(parts, (size_t)part->target.arch);
  write_number(parts, (size_t)part->target.suffix);
  write_number(parts, (size_t)part->compiler);
  size_t refused = count_refused(compiled);
  write_number(parts, compiled->kernel_count - refused);
  for (size_t i = 0; i < compiled->kernel_count; i++)
    if (!compiled->kernels[i].refusal) write_kernel(parts, &compiled->kernels[i]);
  write_number(parts, compiled->instance_count);
  for (size_t i = 0; i < compiled->instance_count; i++) {
    write_string(parts, compiled->instances[i].expression);
    write_string(parts, compiled->instances[i].lowered);
  }
  write_bytes(parts, part->plain.code, part->plain.size);
  write_bytes(parts, part->ranged.code, part->ranged.size);
  if (refused) write_refusals(parts, compiled);
  amend(parts, start, parts->length - start);
}

/* Reads the result back, so that no file is handed out that a program would refuse. */
dlgpu_status dlg_bundle_seal(const dlg_text *parts, dlg_bundle *out) {
  dlg_text file = {0};
  dlg_text_add(&file, DLG_BUNDLE_MAGIC);
  write_number(&file, DLG_BUNDLE_VERSION);
  size_t size_place = reserve(&file);
  dlg_text_append(&file, dlg_text_get(parts), parts->length);
  amend(&file, size_place, file.length + sizeof(dlg_digest));
  dlg_digest sum = dlg_sha256_of(dlg_text_get(&file), file.length);
  dlg_text_append(&file, &sum, sizeof sum);
  dlgpu_status status = file.failed || parts->failed ? dlg_no_memory()
                        : file.length > DLG_MAX_BUNDLE_BYTES
                            ? dlg_fail(DLGPU_ERR_LIMIT, "the bundle is past the limit of 1 GiB")
                            : dlg_bundle_read(file.data, file.length, out);
  dlg_text_release(&file);
  return status;
}
