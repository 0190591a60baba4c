/* Reading a bundle. The checksum catches accidents; every field is checked all the same, since
 * anyone can write a checksum. */
#include "base/sha256.h"
#include "core/bundle/bundle.h"
#include "core/compile/module.h"

/* After a fault it yields zeros and empty strings, so one check at the end is enough. */
typedef struct reader {
  const char *next;
  size_t left;
  bool failed;
} reader;

static dlgpu_status damaged(const char *what) {
  return dlg_invalid("the bundle is damaged: %s", what);
}

static dlgpu_status check(const reader *in) {
  return in->failed ? damaged("a field is out of its range") : DLGPU_OK;
}

static const char *take(reader *in, size_t size) {
  in->failed |= size > in->left;
  if (in->failed) return NULL;
  in->left -= size;
  in->next += size;
  return in->next - size;
}

static size_t read_number(reader *in, size_t most) {
  const unsigned char *bytes = (const unsigned char *)take(in, 4);
  size_t value = 0;
  for (int i = 0; bytes && i < 4; i++)
    value |= (size_t)bytes[i] << 8 * i;
  in->failed |= value > most;
  return in->failed ? 0 : value;
}

/* Every item has at least one number. */
static size_t read_count(reader *in) {
  return read_number(in, dlg_min(DLG_MAX_PART_ITEMS, in->left / 4));
}

static const char *read_bytes(reader *in, size_t *size) {
  *size = read_number(in, DLG_MAX_BUNDLE_BYTES);
  const char *bytes = take(in, *size + 1);
  if (bytes && !bytes[*size]) return bytes;
  in->failed = true;
  *size = 0;
  return "";
}

static const char *read_string(reader *in) {
  size_t size;
  const char *string = read_bytes(in, &size);
  in->failed |= strlen(string) != size;
  return string;
}

static dlgpu_status read_strings(reader *in, dlg_arena *arena, dlg_strings *out) {
  for (size_t count = read_count(in); count > 0; count--)
    DLG_TRY(dlg_strings_add(arena, out, read_string(in)));
  return check(in);
}

static dlgpu_status read_source(reader *in, dlg_snapshot *snapshot) {
  dlg_strings options = {0};
  snapshot->is_sealed = true;
  DLG_TRY(read_strings(in, &snapshot->arena, &options));
  DLG_TRY(dlg_read_options(dlg_strings_get(&options), snapshot));
  if (snapshot->folders.count || snapshot->hides_includes) return damaged("an option names a file");
  DLG_TRY(read_strings(in, &snapshot->arena, &snapshot->instances));
  for (size_t count = read_count(in); count > 0; count--) {
    const char *name = read_string(in), *text = read_string(in);
    bool is_found_by_name = read_number(in, 1);
    DLG_TRY(check(in));
    DLG_TRY(dlg_snapshot_add_text(snapshot, name, text));
    snapshot->files[snapshot->file_count - 1]->is_in_memory = is_found_by_name;
  }
  in->failed |= !snapshot->file_count;
  for (size_t count = read_count(in); count > 0; count--) {
    dlg_include include = {.from = read_number(in, snapshot->file_count - 1)};
    include.to = read_number(in, snapshot->file_count - 1);
    include.is_angled = read_number(in, 1);
    include.name = read_string(in);
    DLG_TRY(dlg_snapshot_add_include(snapshot, include));
  }
  DLG_TRY(check(in));
  return dlg_snapshot_gather(snapshot, 0);
}

static void read_param(reader *in, dlgpu_language language, dlgpu_param *param) {
  param->name = read_string(in);
  param->type_name = read_string(in);
  param->kind = (dlgpu_param_kind)read_number(in, DLGPU_PARAM_SAMPLER);
  bool is_number = param->kind >= DLGPU_PARAM_INT && param->kind <= DLGPU_PARAM_BOOL;
  size_t size = param->size = read_number(in, is_number ? 8 : UINT32_MAX);
  param->alignment = read_number(in, UINT32_MAX);
  in->failed |=
      (param->alignment & (param->alignment - 1)) || (is_number && (size & (size - 1))) ||
      (param->kind == DLGPU_PARAM_FLOAT && size < 4) ||
      (param->kind == DLGPU_PARAM_POINTER && size != 8) ||
      (dlg_is_image_or_sampler(param) &&
       size != (param->kind == DLGPU_PARAM_SAMPLER ? 4 : sizeof(dlg_image_view))) ||
      (param->kind == DLGPU_PARAM_LOCAL ? size || language == DLGPU_LANGUAGE_CUDA : !size);
}

static dlgpu_status read_kernel(reader *in, dlgpu_language language, dlg_arena *arena,
                                dlg_signature *kernel) {
  kernel->name = read_string(in);
  kernel->entry = read_string(in);
  for (int axis = 0; axis < 3; axis++) {
    kernel->required_block[axis] = read_number(in, UINT32_MAX);
    in->failed |= !kernel->required_block[axis] != !kernel->required_block[0];
  }
  kernel->param_count = read_count(in);
  kernel->params = dlg_arena_array(arena, kernel->param_count, sizeof *kernel->params);
  if (!kernel->params) return dlg_no_memory();
  for (size_t i = 0; i < kernel->param_count; i++)
    read_param(in, language, &kernel->params[i]);
  return check(in);
}

static dlgpu_status read_names(reader *in, dlgpu_language language, dlg_arena *arena,
                               dlg_compiled *out) {
  out->kernel_count = read_count(in);
  out->kernels = dlg_arena_array(arena, out->kernel_count, sizeof *out->kernels);
  if (!out->kernels) return dlg_no_memory();
  for (size_t i = 0; i < out->kernel_count; i++)
    DLG_TRY(read_kernel(in, language, arena, &out->kernels[i]));
  out->instance_count = read_count(in);
  out->instances = dlg_arena_array(arena, out->instance_count, sizeof *out->instances);
  if (!out->instances) return dlg_no_memory();
  for (size_t i = 0; i < out->instance_count; i++) {
    out->instances[i].expression = read_string(in);
    out->instances[i].lowered = read_string(in);
  }
  return check(in);
}

/* The driver takes the arguments' number and sizes from the code, whatever a signature says. */
static bool agrees(const dlg_signature *stated, const dlg_compiled *code) {
  const dlg_signature *real = dlg_compiled_entry(code, stated->entry);
  if (!real) return false;
  if (code->is_opaque && !real->params) return true; /* some cubins do not tell */
  size_t count = stated->param_count;
  if (real->param_count != count + stated->hidden_count) return false;
  for (size_t i = 0; i < count; i++)
    if (real->params[i].size != (stated->params[i].size ? stated->params[i].size : 4)) return false;
  return !stated->hidden_count || real->params[count].size == sizeof(dlg_range);
}

static dlgpu_status read_code(reader *in, bool is_cubin, const dlg_compiled *names,
                              dlg_compiled *out) {
  size_t size;
  const char *code = read_bytes(in, &size);
  if (!size) return check(in);
  if (is_cubin ? !dlg_starts_with(code, "\177ELF") : strlen(code) != size)
    return damaged("a part is not of its kind");
  dlgpu_status status = dlg_read_foreign(code, size, out);
  /* PTX with nothing in it looks cut short. */
  bool is_empty = status == DLGPU_ERR_INVALID && !is_cubin && !names->kernel_count &&
                  strstr(code, ".version") && !strchr(code, '{');
  if (status != DLGPU_OK && !is_empty)
    return status == DLGPU_ERR_INVALID ? damaged(dlg_cause()) : status;
  for (size_t i = 0; i < names->kernel_count; i++)
    if (!agrees(&names->kernels[i], out)) return damaged("a signature does not match the code");
  out->kernels = names->kernels;
  out->kernel_count = names->kernel_count;
  out->instances = names->instances;
  out->instance_count = names->instance_count;
  out->is_opaque = false;
  return DLGPU_OK;
}

/* Format 1 knows one hidden argument, and tells of it by where the code stands. */
static dlgpu_status add_range(dlg_arena *arena, dlg_compiled *names) {
  static const dlg_hidden_arg RANGE = {.kind = DLG_HIDDEN_RANGE};
  size_t size = names->kernel_count * sizeof *names->kernels;
  if (!(names->kernels = (void *)dlg_arena_copy(arena, names->kernels, size)))
    return dlg_no_memory();
  for (size_t i = 0; i < names->kernel_count; i++) {
    names->kernels[i].hidden = &RANGE;
    names->kernels[i].hidden_count = 1;
  }
  return DLGPU_OK;
}

/* They join the kernels, so that asking for one gives the reason. */
static dlgpu_status read_refusals(reader *in, dlg_arena *arena, dlg_compiled *out) {
  if (in->left < 4 || read_number(in, UINT32_MAX) != DLG_REFUSALS_MARK) return DLGPU_OK;
  size_t count = out->kernel_count + read_count(in);
  dlg_signature *all = dlg_arena_array(arena, count, sizeof *all);
  if (!all) return dlg_no_memory();
  for (size_t i = 0; i < out->kernel_count; i++)
    all[i] = out->kernels[i];
  for (size_t i = out->kernel_count; i < count; i++) {
    all[i].name = read_string(in);
    all[i].entry = "";
    all[i].refusal = read_string(in);
  }
  out->kernels = all;
  out->kernel_count = count;
  return check(in);
}

static dlgpu_status read_compiled(reader *in, dlg_arena *arena, dlg_part *part) {
  dlg_target *target = &part->target;
  target->is_cubin = part->kind == DLGPU_PART_CUBIN;
  target->arch = (int)read_number(in, 9999);
  target->suffix = (char)read_number(in, 'z');
  part->compiler = (int)read_number(in, 99999);
  in->failed |= !target->arch || (target->suffix && target->suffix < 'a');
  dlg_compiled names = {0};
  DLG_TRY(read_names(in, part->snapshot.language, arena, &names));
  DLG_TRY(read_code(in, target->is_cubin, &names, &part->plain));
  DLG_TRY(add_range(arena, &names));
  DLG_TRY(read_code(in, target->is_cubin, &names, &part->ranged));
  DLG_TRY(read_refusals(in, arena, dlg_part_compiled(part)));
  bool is_whole = part->snapshot.language == DLGPU_LANGUAGE_OPENCL
                      ? part->ranged.size > 0
                      : part->plain.size && !part->ranged.size;
  return is_whole ? DLGPU_OK : damaged("a part's code does not suit its language");
}

static dlgpu_status read_part(reader *in, dlg_bundle *bundle) {
  size_t kind = read_number(in, UINT32_MAX), size = read_number(in, UINT32_MAX);
  reader body = {take(in, size), size, false};
  DLG_TRY(check(in));
  if (!kind || kind > DLGPU_PART_CUBIN) return DLGPU_OK; /* for a later release to read */
  if (bundle->part_count == DLG_MAX_PARTS) return damaged("it has too many parts");
  dlg_part *part = &bundle->parts[bundle->part_count++];
  part->kind = (dlgpu_part_kind)kind;
  part->size = size;
  part->snapshot.language = (dlgpu_language)read_number(&body, DLGPU_LANGUAGE_CUDA);
  body.failed |= !part->snapshot.language;
  return kind == DLGPU_PART_SOURCE ? read_source(&body, &part->snapshot)
                                   : read_compiled(&body, &bundle->arena, part);
}

bool dlg_is_bundle(const void *data, size_t size) {
  /* Without the line ends, so that a copy made in text mode is told to be damaged. */
  return data && size && !memcmp(data, DLG_BUNDLE_MAGIC, dlg_min(size, strlen("\211DLGPU")));
}

/* Leaves `in` on the parts. */
static dlgpu_status check_seal(reader *in) {
  const char *data = in->next;
  size_t size = in->left;
  const char *magic = take(in, strlen(DLG_BUNDLE_MAGIC));
  size_t version = read_number(in, UINT32_MAX), stated = read_number(in, UINT32_MAX);
  if (in->failed || in->left < sizeof(dlg_digest)) return dlg_invalid("the bundle is cut short");
  if (!dlg_starts_with(magic, DLG_BUNDLE_MAGIC) || !version) return damaged("its header is wrong");
  if (version > DLG_BUNDLE_VERSION)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                    "the bundle has format version %zu, and dlgpu %s reads up to version %d; it "
                    "needs a newer dlgpu, or is damaged",
                    version, dlgpu_version(), DLG_BUNDLE_VERSION);
  if (stated != size || size > DLG_MAX_BUNDLE_BYTES)
    return dlg_invalid("the bundle is %s: it has %zu bytes, and says that it has %zu",
                       size < stated ? "cut short or damaged" : "damaged", size, stated);
  in->left -= sizeof(dlg_digest);
  dlg_digest sum = dlg_sha256_of(data, size - sizeof sum);
  return memcmp(in->next + in->left, &sum, sizeof sum) ? damaged("its checksum does not match")
                                                       : DLGPU_OK;
}

dlgpu_status dlg_bundle_read(const void *data, size_t size, dlg_bundle *out) {
  if (!dlg_is_bundle(data, size)) return dlg_invalid("the data is not a bundle");
  reader in = {data, size, false};
  DLG_TRY(check_seal(&in));
  out->size = size;
  out->bytes = dlg_arena_copy(&out->arena, data, size);
  out->parts = dlg_arena_array(&out->arena, DLG_MAX_PARTS, sizeof *out->parts);
  if (!out->bytes || !out->parts) return dlg_no_memory();
  in.next = out->bytes + (in.next - (const char *)data);
  while (in.left)
    DLG_TRY(read_part(&in, out));
  return DLGPU_OK;
}

void dlg_part_release(dlg_part *part) {
  dlg_snapshot_release(&part->snapshot);
  dlg_compiled_release(&part->plain);
  dlg_compiled_release(&part->ranged);
}

void dlg_bundle_release(dlg_bundle *bundle) {
  for (size_t i = 0; i < bundle->part_count; i++)
    dlg_part_release(&bundle->parts[i]);
  dlg_arena_release(&bundle->arena);
  *bundle = (dlg_bundle){0};
}

dlg_part *dlg_bundle_source(const dlg_bundle *bundle, dlgpu_language preferred) {
  dlg_part *found = NULL;
  for (size_t i = 0; i < bundle->part_count; i++) {
    dlg_part *part = &bundle->parts[i];
    if (part->kind != DLGPU_PART_SOURCE) continue;
    if (part->snapshot.language == preferred) return part;
    if (!found) found = part;
  }
  return found;
}
