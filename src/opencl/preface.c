/* Macros that go ahead of a program, and stand in for built-in functions that its driver gets
 * wrong. Each is added only to a program that may need it. */
#include "opencl/driver.h"

/* The next place where `name` is a whole word before a parenthesis, or NULL. */
static const char *find_call(const char *text, const char *from, const char *name) {
  for (const char *at = from; (at = strstr(at, name)); at++) {
    const char *after = at + strlen(name);
    if ((at == text || !dlg_is_word_char(at[-1])) && after[strspn(after, " \t\r\n")] == '(')
      return at;
  }
  return NULL;
}

/* ---- The functions that take an axis ---- */

static bool has_computed_axis(const char *text, const char *name) {
  for (const char *at = text; (at = strstr(at, name)); at++) {
    const char *after = at + strlen(name);
    if (after[0] != '(' || after[1] < '0' || after[1] > '2' || after[2] != ')') return true;
  }
  return false;
}

static void add_constant_axes(dlg_text *out, const char *text) {
  static const struct {
    const char *name;
    int past_the_last;
  } FUNCTIONS[] = {{"get_global_id", 0},     {"get_local_id", 0},    {"get_group_id", 0},
                   {"get_global_offset", 0}, {"get_global_size", 1}, {"get_local_size", 1},
                   {"get_num_groups", 1}};
  for (size_t i = 0; i < DLG_COUNT(FUNCTIONS); i++) {
    const char *name = FUNCTIONS[i].name;
    if (!has_computed_axis(text, name)) continue;
    dlg_text_format(out,
                    "size_t dlgpu_any_%s(uint);\n"
                    "__attribute__((always_inline)) size_t dlgpu_any_%s(uint dlgpu_axis) {\n"
                    "  return (dlgpu_axis == 0) * %s(0) + (dlgpu_axis == 1) * %s(1) +\n"
                    "         (dlgpu_axis == 2) * %s(2) + (dlgpu_axis > 2) * %d;\n}\n"
                    "#define %s(axis) dlgpu_any_%s(axis)\n",
                    name, name, name, name, name, FUNCTIONS[i].past_the_last, name, name);
  }
}

/* ---- normalize ---- */

static bool follows_a_type(const char *text, const char *at) {
  while (at > text && strchr(" \t\r\n", at[-1]))
    at--;
  const char *word = at;
  while (word > text && dlg_is_word_char(word[-1]))
    word--;
  return word < at && !dlg_starts_with(word, "return");
}

static bool precedes_a_body(const char *at) {
  at = strchr(at, '(');
  for (size_t depth = 0; *at && !strchr(";{", *at); at++) {
    depth += *at == '(';
    if (*at == ')' && --depth == 0) return at[1 + strspn(at + 1, " \t\r\n\\")] == '{';
  }
  return false;
}

/* A program that has a function or a macro of that name keeps it. */
static bool only_calls(const char *text, const char *name) {
  const char *first = find_call(text, text, name);
  for (const char *at = first; at; at = find_call(text, at + 1, name))
    if (follows_a_type(text, at) || precedes_a_body(at)) return false;
  return first;
}

static void add_normalize(dlg_text *out, const char *text) {
  if (!only_calls(text, "normalize")) return;
  dlg_text_add(out,
               "#define normalize(vector) (__extension__({\\\n"
               "  __auto_type dlgpu_vector = (vector);\\\n"
               "  __auto_type dlgpu_size = fabs(dlgpu_vector);\\\n"
               "  dot(ceil(dlgpu_size), ceil(dlgpu_size)) == 0 ? dlgpu_vector\\\n"
               "                                               : normalize(dlgpu_vector);}))\n");
}

/* ---- barrier ---- */

/* The store keeps a barrier from being the last thing in its branch. */
static void add_padded_barrier(dlg_text *out, const char *text) {
  if (!find_call(text, text, "barrier")) return;
  dlg_text_add(out, "#define barrier(flags) (__extension__({\\\n"
                    "  barrier(flags); volatile int dlgpu_after = 0; (void)dlgpu_after;}))\n");
}

const char *dlg_opencl_with_preface(const dlg_device *device, const char *text, dlg_arena *arena) {
  dlg_text out = {0};
  if (device->quirks.needs_constant_axes) add_constant_axes(&out, text);
  if (device->quirks.guards_normalize) add_normalize(&out, text);
  if (device->quirks.pads_barriers) add_padded_barrier(&out, text);
  if (!out.length && !out.failed) return text;
  dlg_text_format(&out, "#line 1\n%s", text);
  return dlg_text_finish(&out, arena);
}
