#include "core/source/snapshot.h"

#include "base/error.h"
#include "core/source/encoding.h"
#include "headers/headers.h"
#include "lang/rewrite/for_driver.h"

enum { MAX_ALTERNATIVES = 8 };

const char *const dlg_usual_macros[] = {"cl_khr_byte_addressable_store",
                                        "cl_khr_fp16",
                                        "cl_khr_fp64",
                                        "cl_khr_global_int32_base_atomics",
                                        "cl_khr_global_int32_extended_atomics",
                                        "cl_khr_local_int32_base_atomics",
                                        "cl_khr_local_int32_extended_atomics",
                                        "cl_khr_int64_base_atomics",
                                        "cl_khr_int64_extended_atomics",
                                        "__ENDIAN_LITTLE__",
                                        "__IMAGE_SUPPORT__",
                                        NULL};

static dlgpu_status read_file(dlg_arena *arena, dlg_source_file *file) {
  dlg_text bytes = {0};
  dlgpu_status status = dlg_file_read(file->name, DLG_MAX_SOURCE_BYTES, &bytes);
  if (status == DLGPU_OK)
    status = dlg_decode_source(arena, dlg_text_get(&bytes), bytes.length, file);
  dlg_text_release(&bytes);
  return status;
}

static dlgpu_status add_file(dlg_snapshot *snapshot, dlg_source_file source, bool is_in_memory) {
  snapshot->total_bytes += source.length;
  /* Each file has gained at most a final newline. */
  if (snapshot->file_count == DLG_MAX_SOURCE_FILES ||
      snapshot->total_bytes > DLG_MAX_SOURCE_BYTES + snapshot->file_count + 1)
    return dlg_fail(DLGPU_ERR_LIMIT,
                    "with \"%s\" the program is past the limit of %d files and %d MiB", source.name,
                    DLG_MAX_SOURCE_FILES, DLG_MAX_SOURCE_BYTES >> 20);
  dlg_scanned_file *file = dlg_arena_alloc(&snapshot->arena, sizeof *file);
  dlg_scanned_file **files =
      dlg_arena_grow(&snapshot->arena, snapshot->files, snapshot->file_count, sizeof file);
  if (!file || !files) return dlg_no_memory();
  snapshot->files = files;
  *file = (dlg_scanned_file){
      .source = source, .number = snapshot->file_count, .is_in_memory = is_in_memory};
  snapshot->files[snapshot->file_count++] = file;
  DLG_TRY(dlg_scan(&snapshot->arena, file));
  snapshot->hides_includes |= file->hides_includes;
  return DLGPU_OK;
}

dlgpu_status dlg_snapshot_add_text(dlg_snapshot *snapshot, const char *name, const char *text) {
  dlg_source_file file = {
      .name = dlg_arena_string(&snapshot->arena, name),
      .identity = dlg_arena_format(&snapshot->arena, "memory %zu", snapshot->file_count)};
  if (!file.name || !file.identity) return dlg_no_memory();
  size_t size = strnlen(text, (size_t)DLG_MAX_SOURCE_BYTES + 1);
  if (size > DLG_MAX_SOURCE_BYTES)
    return dlg_fail(DLGPU_ERR_LIMIT, "\"%s\" is past the limit of %d MiB", name,
                    DLG_MAX_SOURCE_BYTES >> 20);
  DLG_TRY(dlg_decode_source(&snapshot->arena, text, size, &file));
  return add_file(snapshot, file, true);
}

/* Drops "./" and "folder/../", in place. In-memory headers have no file system to do it. */
static char *tidy_path(char *path) {
  char *out = path;
  for (const char *part = path; part && *part;) {
    size_t length = strcspn(part, DLG_SEPARATORS);
    bool is_folder = part[length], is_dots = is_folder && strspn(part, ".") == length;
    length += is_folder;
    bool goes_up = is_dots && length == 3 && out > path &&
                   !(out - path >= 3 && dlg_starts_with(out - 3, ".."));
    if (goes_up)
      for (out--; out > path && !strchr(DLG_SEPARATORS, out[-1]); out--) {
      }
    else if (!is_dots || length != 2)
      out = (char *)memmove(out, part, length) + length;
    part += length;
  }
  if (out) *out = '\0';
  return path;
}

static const dlg_scanned_file *find_in_memory(const dlg_snapshot *snapshot, const char *name) {
  for (size_t i = 1; i < snapshot->file_count; i++)
    if (snapshot->files[i]->is_in_memory && !strcmp(snapshot->files[i]->source.name, name))
      return snapshot->files[i];
  return NULL;
}

dlgpu_status dlg_snapshot_add_include(dlg_snapshot *snapshot, dlg_include include) {
  include.earlier = snapshot->last_include;
  include.name = dlg_arena_string(&snapshot->arena, include.name);
  const void *kept = dlg_arena_copy(&snapshot->arena, &include, sizeof include);
  if (!kept || !include.name) return dlg_no_memory();
  snapshot->last_include = kept;
  return DLGPU_OK;
}

static const dlg_scanned_file *find_listed(const dlg_snapshot *snapshot,
                                           const dlg_scanned_file *from, const char *name,
                                           bool is_angled) {
  for (const dlg_include *each = snapshot->last_include; from && each; each = each->earlier)
    if (each->from == from->number && each->is_angled == is_angled && !strcmp(each->name, name))
      return snapshot->files[each->to];
  return snapshot->is_sealed ? find_in_memory(snapshot, name) : NULL;
}

static const dlg_scanned_file *find_identity(const dlg_snapshot *snapshot, const char *identity) {
  for (size_t i = 0; i < snapshot->file_count; i++)
    if (!strcmp(snapshot->files[i]->source.identity, identity)) return snapshot->files[i];
  return NULL;
}

/* A pipe has no path, and goes by its name. */
static dlgpu_status identify(dlg_arena *arena, dlg_source_file *file) {
  size_t shortages = dlg_shortages();
  const char *path = dlg_path_resolve(arena, file->name);
  file->identity = path ? path : file->name;
  return dlg_unless_short(shortages, DLGPU_OK);
}

/* Sets `known` if the snapshot has the header already, else the name and identity of `fresh`. If
 * there is no such header, `fresh` gets no identity. */
static dlgpu_status locate(const dlg_includer *within, const char *from, const char *name,
                           bool is_angled, const dlg_scanned_file **known, dlg_source_file *fresh) {
  const dlg_snapshot *snapshot = within->snapshot;
  int folder_length = dlg_path_is_absolute(name) ? 0 : (int)dlg_path_folder_length(from);
  char *beside = dlg_arena_format(within->arena, "%.*s%s", folder_length, from, name);
  char *tidied = beside ? tidy_path(dlg_arena_string(within->arena, beside)) : NULL;
  if (!tidied) return dlg_no_memory();
  *known = is_angled ? NULL : find_in_memory(snapshot, tidied);
  if (*known || (*known = find_in_memory(snapshot, name))) return DLGPU_OK;

  size_t places = snapshot->is_sealed ? 0 : snapshot->folders.count + 1;
  for (size_t i = is_angled && !dlg_path_is_absolute(name); i < places; i++) {
    fresh->name =
        i ? dlg_arena_format(within->arena, "%s/%s", snapshot->folders.items[i - 1], name) : beside;
    dlg_file_facts facts = {0};
    if (!fresh->name) return dlg_no_memory();
    /* Past a file that may be there, the search could find another of its name. */
    if (!(dlg_file_examine(fresh->name, &facts) ? facts.is_regular : facts.is_in_doubt)) continue;
    DLG_TRY(identify(within->arena, fresh));
    if (i && dlg_is_hosts(fresh->identity)) continue;
    *known = find_identity(snapshot, fresh->identity);
    return DLGPU_OK;
  }
  fresh->identity = NULL;
  return DLGPU_OK;
}

/* A header that is not found may be in a branch that is not taken, or be the compiler's own. */
static dlgpu_status resolve(dlg_snapshot *snapshot, const dlg_scanned_file *from,
                            dlg_directive *include) {
  include->file = find_listed(snapshot, from, include->name, include->is_angled);
  if (include->file || snapshot->is_sealed) return DLGPU_OK;
  dlg_includer within = {.snapshot = snapshot, .arena = &snapshot->arena};
  dlg_source_file fresh = {0};
  DLG_TRY(locate(&within, from->source.name, include->name, include->is_angled, &include->file,
                 &fresh));
  if (include->file || !fresh.identity) return DLGPU_OK;
  DLG_TRY(read_file(&snapshot->arena, &fresh));
  DLG_TRY(add_file(snapshot, fresh, false));
  include->file = snapshot->files[snapshot->file_count - 1];
  return DLGPU_OK;
}

dlgpu_status dlg_snapshot_gather(dlg_snapshot *snapshot, size_t first_file) {
  for (size_t i = first_file; i < snapshot->file_count; i++) {
    dlg_scanned_file *file = snapshot->files[i];
    for (size_t d = 0; d < file->directive_count; d++)
      if (file->directives[d].name) DLG_TRY(resolve(snapshot, file, &file->directives[d]));
  }
  return DLGPU_OK;
}

static dlgpu_status serve_include(void *user, const dlg_source_file *from, const char *name,
                                  bool angled, dlg_source_file *out) {
  const dlg_includer *within = user;
  const dlg_scanned_file *parent = find_identity(within->snapshot, from->identity), *known = NULL;
  for (size_t i = 0; parent && !known && i < parent->directive_count; i++) {
    const dlg_directive *directive = &parent->directives[i];
    if (!directive->name || directive->is_angled != angled || strcmp(directive->name, name) != 0)
      continue;
    /* It was missing when the source was loaded, and a variant must not find it now. */
    if (!directive->file) return DLGPU_OK;
    known = directive->file;
  }
  if (!known) known = find_listed(within->snapshot, parent, name, angled);
  dlg_snapshot *keeper = known || !parent ? NULL : within->keeper;
  if (!known) DLG_TRY(locate(within, from->name, name, angled, &known, out));
  if (!known && !out->identity) return DLGPU_OK;
  if (known)
    *out = known->source;
  else
    DLG_TRY(read_file(within->arena, out));
  if (!keeper) return DLGPU_OK;
  size_t number = known ? known->number : keeper->file_count;
  if (!known) DLG_TRY(add_file(keeper, *out, false));
  DLG_TRY(
      dlg_snapshot_add_include(keeper, (dlg_include){NULL, parent->number, number, name, angled}));
  return known ? DLGPU_OK : dlg_snapshot_gather(keeper, number);
}

/* A header that is not found may be the compiler's own, and the search goes on past it. */
static dlgpu_status serve_or_skip(void *user, const dlg_source_file *from, const char *name,
                                  bool angled, dlg_source_file *out) {
  DLG_TRY(serve_include(user, from, name, angled, out));
  if (!out->text) *out = (dlg_source_file){"", "", "\n", 1};
  return DLGPU_OK;
}

dlg_lang_input dlg_snapshot_input(dlg_includer *includer) {
  const dlg_snapshot *snapshot = includer->snapshot;
  return (dlg_lang_input){snapshot->files[0]->source,
                          dlg_strings_get(&snapshot->options),
                          serve_include,
                          includer,
                          snapshot->quirks,
                          false,
                          !snapshot->lacks_addresses};
}

static dlgpu_status find_hidden(dlg_snapshot *snapshot, const char *const *macros) {
  dlg_includer includer = {snapshot, &snapshot->arena, snapshot};
  dlg_lang_input input = dlg_snapshot_input(&includer);
  if (snapshot->language == DLGPU_LANGUAGE_CUDA) input.include = serve_or_skip;
  dlg_arena scratch = {0};
  const char *text;
  dlgpu_status status =
      dlg_opencl_for_driver(&scratch, &input, macros, DLG_PREPROCESSED, &text, NULL);
  dlg_arena_release(&scratch);
  /* Not found means a header that cannot be read. The build meets any other failure again. */
  return status == DLGPU_ERR_OUT_OF_MEMORY || status == DLGPU_ERR_NOT_FOUND ? status : DLGPU_OK;
}

dlgpu_status dlg_snapshot_find_hidden(dlg_snapshot *snapshot, const char *const *device_macros) {
  if (!snapshot->hides_includes || snapshot->language != DLGPU_LANGUAGE_OPENCL) return DLGPU_OK;
  return find_hidden(snapshot, device_macros ? device_macros : (const char *const[]){NULL});
}

dlgpu_status dlg_snapshot_for_any_device(const dlg_snapshot *snapshot, dlg_snapshot *out) {
  static const char *const NVRTC[] = {"__CUDACC__",        "__CUDACC_RTC__",      "__NVCC__",
                                      "__CUDA_ARCH__=750", "__cplusplus=201703L", NULL};
  *out = *snapshot;
  out->arena = (dlg_arena){0};
  if (!snapshot->hides_includes) return DLGPU_OK;
  /* As much room as dlg_arena_grow may count on. */
  out->files = dlg_arena_array(&out->arena, 2 * snapshot->file_count, sizeof *out->files);
  if (!out->files) return dlg_no_memory();
  memcpy(out->files, snapshot->files, snapshot->file_count * sizeof *out->files);
  if (snapshot->language == DLGPU_LANGUAGE_CUDA) return find_hidden(out, NVRTC);
  DLG_TRY(find_hidden(out, dlg_usual_macros));
  return find_hidden(out, (const char *const[]){NULL});
}

static dlgpu_language declared_language(const dlgpu_source *source) {
  const char *extension = source->name ? strrchr(source->name, '.') : NULL;
  if (source->language != DLGPU_LANGUAGE_DETECT || !extension) return source->language;
  if (dlg_same_ignoring_case(extension, ".cl")) return DLGPU_LANGUAGE_OPENCL;
  return dlg_same_ignoring_case(extension, ".cu") ? DLGPU_LANGUAGE_CUDA : DLGPU_LANGUAGE_DETECT;
}

/* The first file that shows one decides, since a portable header shows both. OpenCL C, which runs
 * everywhere, wins a draw. */
static dlgpu_language apparent_language(const dlg_snapshot *snapshot) {
  for (size_t i = 0; i < snapshot->file_count && !snapshot->files[i]->looks_like_opencl; i++)
    if (snapshot->files[i]->looks_like_cuda) return DLGPU_LANGUAGE_CUDA;
  return DLGPU_LANGUAGE_OPENCL;
}

static dlgpu_status add_main_file(const dlgpu_source *source, dlg_snapshot *snapshot) {
  if (source->text)
    return dlg_snapshot_add_text(snapshot, source->name && *source->name ? source->name : "source",
                                 source->text);
  dlg_source_file file = {.name = dlg_arena_string(&snapshot->arena, source->name)};
  if (!file.name) return dlg_no_memory();
  DLG_TRY(read_file(&snapshot->arena, &file));
  DLG_TRY(identify(&snapshot->arena, &file));
  return add_file(snapshot, file, false);
}

static dlgpu_status load(const dlgpu_source *source, dlg_snapshot *snapshot) {
  dlg_snapshot_release(snapshot);
  DLG_TRY(dlg_read_options(source->options, snapshot));
  snapshot->given_options = snapshot->options.count;
  for (const char *const *instance = source->instances; instance && *instance; instance++)
    DLG_TRY(dlg_strings_add(&snapshot->arena, &snapshot->instances,
                            dlg_arena_string(&snapshot->arena, *instance)));
  DLG_TRY(add_main_file(source, snapshot));
  for (const dlgpu_header *header = source->headers; header && header->name; header++) {
    if (!header->text) return dlg_invalid("the text of the header \"%s\" is NULL", header->name);
    DLG_TRY(dlg_snapshot_add_text(snapshot, header->name, header->text));
  }
  DLG_TRY(dlg_snapshot_gather(snapshot, 0));

  snapshot->language = declared_language(source);
  if (snapshot->language == DLGPU_LANGUAGE_DETECT) snapshot->language = apparent_language(snapshot);
  return DLGPU_OK;
}

static dlgpu_status check_sources(const dlgpu_source *source) {
  for (size_t count = 0; source; source = source->alternative) {
    if (++count > MAX_ALTERNATIVES)
      return dlg_invalid("the source's alternatives go round in a circle");
    if (!source->name && !source->text)
      return dlg_invalid("the source has neither a name nor a text");
    if (source->language > DLGPU_LANGUAGE_CUDA)
      return dlg_invalid("%d is not a dlgpu_language", (int)source->language);
    for (size_t i = 0; i < DLG_COUNT(source->reserved); i++)
      if (source->reserved[i]) return dlg_invalid("the source's reserved fields are not zero");
  }
  return DLGPU_OK;
}

dlgpu_status dlg_snapshot_load(const dlgpu_source *source, dlgpu_language preferred,
                               dlg_snapshot *out) {
  if (!source) return dlg_invalid("the source is NULL");
  DLG_TRY(check_sources(source));
  for (const dlgpu_source *choice = source; choice && source->alternative;
       choice = choice->alternative) {
    dlgpu_language declared = declared_language(choice);
    if (declared != preferred && declared != DLGPU_LANGUAGE_DETECT) continue;
    DLG_TRY(load(choice, out));
    if (out->language == preferred) return DLGPU_OK;
  }
  return load(source, out);
}

dlgpu_status dlg_snapshot_load_other(const dlgpu_source *source, const dlg_snapshot *loaded,
                                     dlg_snapshot *out) {
  if (!source->alternative) return DLGPU_OK;
  dlgpu_language other =
      loaded->language == DLGPU_LANGUAGE_CUDA ? DLGPU_LANGUAGE_OPENCL : DLGPU_LANGUAGE_CUDA;
  dlgpu_status status = dlg_snapshot_load(source, other, out);
  if (status != DLGPU_OK || out->language != other) dlg_snapshot_release(out);
  return status;
}

void dlg_snapshot_release(dlg_snapshot *snapshot) {
  dlg_arena_release(&snapshot->arena);
  *snapshot = (dlg_snapshot){0};
}
