/* The targets that take source text. Form feeds divide an input into the source, the header "h.h",
 * options and instances; the last two have one on each line. */
#include "fuzz.h"

#include "core/source/splice.h"
#include "lang/pp/preprocess.h"
#include "lang/rewrite/for_driver.h"
#include "nvrtc/internal.h"

enum { MAX_LINES = 8, WAYS = 6 };
#define REFUSALS (MAY(COMPILE) | MAY(UNSUPPORTED) | MAY(LIMIT))
#define DEVICE_MACROS LIST("cl_khr_fp64=1", "__OPENCL_VERSION__=300", "__ENDIAN_LITTLE__=1")

static const char *next_part(dlg_arena *arena, char **rest) {
  const char *part = strsep(rest, "\f");
  return dlg_arena_string(arena, part ? part : "");
}

static const char *const *next_lines(dlg_arena *arena, char **rest) {
  const char **lines = dlg_arena_array(arena, MAX_LINES + 1, sizeof *lines);
  char *part = strsep(rest, "\f");
  for (size_t i = 0; i < MAX_LINES && part; i++)
    lines[i] = dlg_arena_string(arena, strsep(&part, "\n"));
  return lines;
}

typedef void reader(dlg_arena *arena, const dlg_snapshot *snapshot, const dlg_lang_input *input);

static void read_snapshot(const dlg_snapshot *snapshot, reader *read) {
  dlg_arena arena = {0};
  dlg_includer includer = {.snapshot = snapshot, .arena = &arena};
  dlg_lang_input input = dlg_snapshot_input(&includer);
  input.verifies = true;
  read(&arena, snapshot, &input);
  dlg_arena_release(&arena);
}

/* As in a build, the text is decoded and scanned, and the options are checked, before `read`. */
static void load(const char *bytes, size_t size, dlgpu_language language, reader *read) {
  dlg_arena arena = {0};
  char *rest = dlg_arena_copy(&arena, bytes, size);
  dlgpu_source source = {.name = "folder/source", .language = language};
  source.text = next_part(&arena, &rest);
  dlgpu_header headers[] = {{"h.h", next_part(&arena, &rest)}, {0}};
  source.headers = headers;
  source.options = next_lines(&arena, &rest);
  source.instances = next_lines(&arena, &rest);
  dlg_snapshot snapshot = {0};
  if (accepted(dlg_snapshot_load(&source, language, &snapshot), REFUSALS | MAY(INVALID)))
    read_snapshot(&snapshot, read);
  dlg_snapshot_release(&snapshot);
  dlg_arena_release(&arena);
}

static void splice(dlg_arena *arena, const dlg_snapshot *snapshot) {
  const char *text;
  const dlgpu_header *headers;
  size_t count;
  if (accepted(dlg_splice_opencl(arena, snapshot, &text, &(bool){false}), REFUSALS))
    read_string(text);
  if (!accepted(dlg_splice_cuda(arena, snapshot, &text, &headers, &count), REFUSALS)) return;
  REQUIRE(dlg_probes_guess(arena, &(dlg_probes){0}, text) == DLGPU_OK);
  for (size_t i = 0; i < count; i++)
    read_strings(LIST(headers[i].name, headers[i].text));
}

static void preprocess(dlg_arena *arena, const dlg_snapshot *snapshot,
                       const dlg_lang_input *input) {
  splice(arena, snapshot);
  dlg_lang_unit unit;
  dlg_preprocessed program;
  dlg_lang_start(&unit);
  dlg_pp_setup setup = {
      .input = input, .predefined = "", .is_first_of_two = input->file.length % 2};
  if (accepted(dlg_preprocess(&unit, &setup, &program), REFUSALS)) {
    REQUIRE(program.tokens.items[program.tokens.count - 1].kind == DLG_TOKEN_END);
    for (size_t i = 0; i < program.tokens.count; i++)
      read_string(program.tokens.items[i].symbol->text);
    for (size_t i = 0; i < program.directive_count; i++)
      REQUIRE(program.directives[i].before < program.tokens.count && *program.directives[i].text);
  }
  dlg_tokens_release(&unit, &program.tokens);
  dlg_lang_release(&unit);
}

void preprocess_snapshot(const dlg_snapshot *snapshot) {
  read_snapshot(snapshot, preprocess);
}

void fuzz_preprocessor(const char *bytes, size_t size) {
  load(bytes, size, DLGPU_LANGUAGE_DETECT, preprocess);
}

static void read_translation(dlg_translation made) {
  read_strings(LIST(made.text, made.log));
  read_strings(made.options);
  for (const dlg_signature *kernel = made.kernels; made.kernel_count--; kernel++)
    if (kernel->refusal)
      read_strings(LIST(kernel->refusal, kernel->name));
    else
      read_signature(kernel);
  for (const dlg_variable *variable = made.variables; made.variable_count--; variable++) {
    read_string(variable->name);
    REQUIRE(variable->offset <= made.variable_bytes &&
            variable->size <= made.variable_bytes - variable->offset);
  }
}

/* Two of each six lengths go to the host. Returns whether this is one. */
static bool translate_for_host(dlg_arena *arena, const dlg_snapshot *snapshot,
                               const dlg_lang_input *input) {
  size_t way = snapshot->total_bytes % WAYS;
  dlg_translation made;
  if (way < WAYS - 2) return false;
  dlgpu_status status =
      dlg_kernels_to_c(arena, input, snapshot->language, dlg_strings_get(&snapshot->instances),
                       (dlg_c_form){.is_checked = way % 2}, &made);
  if (accepted(status, REFUSALS | MAY(NOT_FOUND))) read_translation(made);
  return true;
}

/* Each way costs as much as the others, so the length picks one. */
static void translate_opencl(dlg_arena *arena, const dlg_snapshot *snapshot,
                             const dlg_lang_input *input) {
  if (translate_for_host(arena, snapshot, input)) return;
  size_t way = snapshot->total_bytes % WAYS;
  const char *text;
  dlg_translation made;
  if (!way) {
    dlg_lang_input faulty = *input;
    faulty.quirks = (dlg_quirks){.starts_with_decoy = true,
                                 .needs_meetings = true,
                                 .needs_stand_ins = true,
                                 .prints_doubles_with_l = true,
                                 .redeclares_built_ins = true};
    accepted(dlg_opencl_private_needs(arena, input, DEVICE_MACROS, &(dlg_private_needs){0}), 0);
    if (accepted(
            dlg_opencl_for_driver(arena, &faulty, DEVICE_MACROS, DLG_WITH_OFFSETS, &text, NULL),
            REFUSALS))
      read_string(text);
  } else if (accepted(dlg_opencl_to_cuda(arena, input, way == 1, &made), REFUSALS)) {
    read_translation(made);
  }
}

void fuzz_opencl(const char *bytes, size_t size) {
  load(bytes, size, DLGPU_LANGUAGE_OPENCL, translate_opencl);
}

static void translate_cuda(dlg_arena *arena, const dlg_snapshot *snapshot,
                           const dlg_lang_input *input) {
  if (translate_for_host(arena, snapshot, input)) return;
  size_t way = snapshot->total_bytes % WAYS;
  dlg_translation made;
  dlgpu_status status = dlg_cuda_to_opencl(arena, input, dlg_strings_get(&snapshot->instances),
                                           way < 3 ? NULL : DEVICE_MACROS, way % 2, &made);
  if (accepted(status, REFUSALS | MAY(NOT_FOUND))) read_translation(made);
}

void fuzz_cuda(const char *bytes, size_t size) {
  load(bytes, size, DLGPU_LANGUAGE_CUDA, translate_cuda);
}
