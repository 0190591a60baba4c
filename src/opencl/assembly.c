/* Inline assembly that a driver would crash on, or drop in silence.
 *
 * Each such statement becomes a call of a function that nobody defines. So the driver's own
 * preprocessor and optimiser decide whether it counts, and if it does the program does not link. */
#include "opencl/driver.h"
#include "opencl/tokens.h"

#define UNDEFINED "dlgpu_inline_assembly_cannot_run_here"

static bool is_word(const char *at, const char *words) {
  char word[sizeof "__volatile__"] = "";
  size_t length = dlg_word_length(at);
  if (!length || length >= sizeof word) return false;
  memcpy(word, at, length);
  return dlg_is_listed(word, words);
}

/* ("name") gives a declaration another symbol. */
static bool is_label(const char *inside) {
  if (*inside != '"') return false;
  const char *end = inside + 1;
  while (dlg_is_word_char(*end) || *end == '.')
    end++;
  return end > inside + 1 && *end == '"' && *dlg_opencl_skip_blanks(end + 1) == ')';
}

/* Where the statement that starts at `at` ends, or NULL if none does. */
static const char *end_of_assembly(const char *at) {
  if (!is_word(at, "__asm__ __asm asm")) return NULL;
  const char *first = dlg_opencl_skip_blanks(dlg_opencl_skip_token(at)), *open = first;
  while (is_word(open, "volatile __volatile __volatile__ inline __inline__"))
    open = dlg_opencl_skip_blanks(dlg_opencl_skip_token(open));
  if (*open != '(') return NULL;
  const char *inside = dlg_opencl_skip_blanks(open + 1);
  /* In OpenCL C, `asm` is an ordinary name unless a macro says otherwise. */
  if (open == first && (is_label(inside) || (*at == 'a' && *inside != '"'))) return NULL;
  return dlg_opencl_skip_parentheses(open);
}

static bool has_ptx(const char *at, const char *end) {
  for (; at < end; at++)
    if (*at == '.' && is_word(at + 1, "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 f32 "
                                      "f64 pred sync cta gl gpu sys global shared async"))
      return true;
  return false;
}

static void add_line_ends(dlg_text *out, const char *at, const char *end) {
  for (; at < end; at++)
    if (*at == '\n') dlg_text_add(out, at[-1 - (at[-1] == '\r')] == '\\' ? "\\\n" : "\n");
}

const char *dlg_opencl_without_assembly(const dlg_device *device, const char *text,
                                        dlg_arena *arena) {
  const dlg_quirks *quirks = &device->quirks;
  if (!(quirks->refuses_assembly || quirks->refuses_ptx) || !strstr(text, "asm")) return text;
  dlg_text out = {0};
  const char *copied = text;
  for (const char *at = text; *at;) {
    const char *end = end_of_assembly(at);
    if (end && (quirks->refuses_assembly || has_ptx(at, end))) {
      if (copied == text) dlg_text_add(&out, "void " UNDEFINED "(void);\n#line 1\n");
      dlg_text_append(&out, copied, (size_t)(at - copied));
      dlg_text_add(&out, UNDEFINED "()");
      add_line_ends(&out, at, end);
      copied = end;
    }
    at = end ? end : dlg_opencl_skip_token(at);
  }
  if (copied == text) return text;
  dlg_text_add(&out, copied);
  return dlg_text_finish(&out, arena);
}

dlgpu_status dlg_opencl_blame_assembly(const dlg_device *device, const char *log,
                                       dlgpu_status status) {
  if (status != DLGPU_ERR_COMPILE || !log || !strstr(log, UNDEFINED)) return status;
  return dlg_fail_reworded(status, "the program has inline %s, which cannot run on %s; %s",
                           device->quirks.refuses_assembly ? "assembly" : "PTX", device->info.name,
                           dlg_cause());
}
