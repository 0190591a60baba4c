#include "core/source/splice.h"

#include "base/error.h"

enum { MAX_SPLICED = DLG_MAX_SOURCE_BYTES + (1 << 20) /* room for our lines */ };

/* The files that are being written, innermost first. */
typedef struct nest {
  const dlg_scanned_file *file;
  const struct nest *outer;
  size_t depth;
  bool is_certain;   /* no #if decides whether the compiler gets here */
  bool *was_certain; /* by file number: the compiler has certainly seen it */
  bool *is_whole;
} nest;

static void write_line_mark(dlg_text *out, size_t line, const char *name) {
  dlg_text_format(out, "#line %zu ", line);
  dlg_text_quote(out, name);
  dlg_text_add(out, "\n");
}

static void write_macro_options(dlg_text *out, const dlg_snapshot *snapshot) {
  for (const char *const *option = dlg_strings_get(&snapshot->options); *option; option++) {
    bool defines = dlg_starts_with(*option, "-D");
    if (!defines && !dlg_starts_with(*option, "-U")) continue;
    const char *name = *option + 2, *equals = name + strcspn(name, "=");
    dlg_text_format(out, "#undef %.*s\n", (int)strcspn(name, "=("), name);
    if (defines)
      dlg_text_format(out, "#define %.*s %s\n", (int)(equals - name), name,
                      *equals ? equals + 1 : "1");
  }
}

static void write_file(dlg_text *out, const nest *current);

/* A guarded header is empty inside itself, and after its first time. Repeats are left out only
 * once they weigh, since a program may #undef a guard; if it does, the compiler says so. */
static bool skip_repeat(dlg_text *out, const nest *current, const dlg_scanned_file *file) {
  enum { WEIGHTY = 1 << 20 };
  bool is_repeat = current->was_certain[file->number] && out->length > WEIGHTY;
  for (const nest *open = current; open; open = open->outer)
    is_repeat |= open->file == file;
  if (!is_repeat || (!file->guard && !file->has_pragma_once)) return false;
  if (!file->has_pragma_once)
    dlg_text_format(
        out, "#ifndef %s\n#error this header cannot be included anew after undefining %s\n#endif\n",
        file->guard, file->guard);
  return true;
}

static void write_include(dlg_text *out, const nest *current, const dlg_directive *include) {
  const dlg_scanned_file *file = include->file;
  if (!file && !strcmp(include->name, "dlgpu_device.h")) {
    write_line_mark(out, 1, include->name);
    dlg_text_format(out, "%s\n", dlg_device_header);
  } else if (!file) {
    dlg_text_add(out, "#error cannot find the header ");
    dlg_text_quote(out, include->name);
    dlg_text_add(out, "\n");
  } else if (current->depth == DLG_MAX_INCLUDE_DEPTH) {
    dlg_text_format(out, "#error includes are nested past the limit of %d\n",
                    DLG_MAX_INCLUDE_DEPTH);
    *current->is_whole = false;
  } else if (!skip_repeat(out, current, file)) {
    bool is_certain = current->is_certain && include->depth == (current->file->guard != NULL);
    write_file(out, &(nest){file, current, current->depth + 1, is_certain, current->was_certain,
                            current->is_whole});
    current->was_certain[file->number] |= is_certain;
  }
}

static void write_file(dlg_text *out, const nest *current) {
  const dlg_scanned_file *file = current->file;
  const char *text = file->source.text;
  if (file->has_pragma_once)
    dlg_text_format(out, "#ifndef DLGPU_ONCE_%zu\n#define DLGPU_ONCE_%zu\n", file->number,
                    file->number);
  write_line_mark(out, 1, file->source.name);
  size_t done = 0;
  bool has_grown = false;
  for (size_t i = 0; i < file->directive_count && out->length <= MAX_SPLICED && !out->failed; i++) {
    const dlg_directive *directive = &file->directives[i];
    if (directive->kind == DLG_HAS_INCLUDE) {
      dlg_text_append(out, text + done, directive->start - done);
      dlg_text_add(out,
                   directive->file || !strcmp(directive->name, "dlgpu_device.h") ? "1 " : "0 ");
      done = directive->end;
      continue;
    }
    /* A #line in a branch that is not taken is skipped too, so each later branch gets its own. */
    bool is_replaced = directive->name || directive->kind == DLG_PRAGMA_ONCE;
    if (!is_replaced && !has_grown) continue;
    dlg_text_append(out, text + done, (is_replaced ? directive->start : directive->end) - done);
    if (directive->name) write_include(out, current, directive);
    dlg_text_add(out, "\n");
    write_line_mark(out, directive->next_line, file->source.name);
    done = dlg_min(directive->end + 1, file->source.length);
    has_grown = true;
  }
  /* The extra newline is for a last line that ends in a backslash. */
  dlg_text_format(out, "%s\n%s", text + done, file->has_pragma_once ? "#endif\n" : "");
}

dlgpu_status dlg_splice_opencl(dlg_arena *arena, const dlg_snapshot *snapshot, const char **out,
                               bool *is_whole) {
  dlg_text text = {0};
  *is_whole = true;
  write_macro_options(&text, snapshot);
  bool was_certain[DLG_MAX_SOURCE_FILES] = {false};
  write_file(&text, &(nest){snapshot->files[0], NULL, 0, true, was_certain, is_whole});
  if (text.length > MAX_SPLICED) {
    dlg_text_release(&text);
    return dlg_fail(DLGPU_ERR_LIMIT, "with its includes, \"%s\" is past the limit of %d MiB",
                    snapshot->files[0]->source.name, DLG_MAX_SOURCE_BYTES >> 20);
  }
  *out = dlg_text_finish(&text, arena);
  return *out ? DLGPU_OK : dlg_no_memory();
}

/* Each header goes by its number, because one name can mean different files in different places. */
static char *with_numbered_includes(dlg_arena *arena, const dlg_scanned_file *file) {
  const char *text = file->source.text;
  dlg_text out = {0};
  write_line_mark(&out, 1, file->source.name);
  size_t done = 0;
  for (size_t i = 0; i < file->directive_count; i++) {
    const dlg_directive *directive = &file->directives[i];
    if (!directive->file &&
        (!directive->name || directive->is_angled || strchr(directive->name, '>')))
      continue;
    dlg_text_append(&out, text + done, directive->start - done);
    /* In quotes, a header that we did not find would be looked for in the working directory. */
    if (directive->kind == DLG_HAS_INCLUDE && directive->file)
      dlg_text_add(&out, "1 ");
    else if (directive->kind == DLG_HAS_INCLUDE)
      dlg_text_format(&out, "__has_include(<%s>)", directive->name);
    else if (directive->file)
      dlg_text_format(&out, "#include <dlgpu-header-%zu>", directive->file->number);
    else
      dlg_text_format(&out, "#include <%s>", directive->name);
    for (done = directive->start; done < directive->end; done++)
      if (text[done] == '\n') dlg_text_add(&out, "\n");
  }
  dlg_text_add(&out, text + done);
  return dlg_text_finish(&out, arena);
}

dlgpu_status dlg_splice_cuda(dlg_arena *arena, const dlg_snapshot *snapshot, const char **text,
                             const dlgpu_header **headers, size_t *header_count) {
  dlgpu_header *list = dlg_arena_array(arena, 2 * snapshot->file_count, sizeof *list);
  if (!list) return dlg_no_memory();
  size_t count = 0;
  for (size_t i = 0; i < snapshot->file_count; i++) {
    const dlg_scanned_file *file = snapshot->files[i];
    list[count++] = (dlgpu_header){dlg_arena_format(arena, "dlgpu-header-%zu", i),
                                   with_numbered_includes(arena, file)};
    /* Also under its own name, for includes that the scan cannot see, as in the toolkit's headers.
     */
    if (i && file->is_in_memory)
      list[count++] = (dlgpu_header){file->source.name,
                                     dlg_arena_format(arena, "#include <dlgpu-header-%zu>\n", i)};
  }
  for (size_t i = 0; i < count; i++)
    if (!list[i].name || !list[i].text) return dlg_no_memory();
  *text = list[0].text;
  *headers = list;
  *header_count = count;
  return DLGPU_OK;
}
