/* The answers come back as the names of kernels: dlgpu_macro_I_B exists if bit B of macro I is set,
 * and the one past the last bit if it is defined at all. */
#include "core/program/macros.h"

#include <stdlib.h>

enum { VALUE_BITS = 31, MAX_MACROS = 256 };
#define PREFIX "dlgpu_macro_"

typedef struct question {
  const char *name;
  bool needs_value; /* a macro that is only tested with `defined` need not be a number */
  bool is_defined;
  unsigned long value;
} question;

typedef struct questions {
  question items[MAX_MACROS];
  size_t count;
} questions;

static question *find(questions *asked, const char *name, size_t length) {
  for (size_t i = 0; i < asked->count; i++)
    if (!strncmp(asked->items[i].name, name, length) && !asked->items[i].name[length])
      return &asked->items[i];
  return NULL;
}

static void read_condition(dlg_arena *arena, const char *at, questions *asked) {
  bool follows_defined = false;
  for (size_t length; *at != '\n'; at += dlg_max(length, 1)) {
    length = dlg_word_length(at);
    if (!length || (*at >= '0' && *at <= '9')) continue;
    bool is_operator = length == strlen("defined") && dlg_starts_with(at, "defined");
    question *known = is_operator ? NULL : find(asked, at, length);
    const char *name = is_operator || known || asked->count == MAX_MACROS
                           ? NULL
                           : dlg_arena_copy(arena, at, length);
    if (name) *(known = &asked->items[asked->count++]) = (question){.name = name};
    if (known) known->needs_value |= !follows_defined;
    follows_defined = is_operator;
  }
}

/* A guard is an #if on one line, and its #error on the next. */
static void read_guards(dlg_arena *arena, const char *text, questions *asked) {
  static const char MARK[] = "\n#error \"" DLG_UNFORESEEN_MACRO;
  for (const char *mark = strstr(text, MARK); mark; mark = strstr(mark + 1, MARK)) {
    const char *line = mark;
    while (line > text && line[-1] != '\n')
      line--;
    if (dlg_starts_with(line, "#if ")) read_condition(arena, line + strlen("#if "), asked);
  }
}

static void write_probe(dlg_text *text, const questions *asked) {
  static const char KERNEL[] = "(__global int *p) { *p = 0; }\n";
  dlg_text_format(text, "__kernel void dlgpu_probe%s", KERNEL);
  for (size_t i = 0; i < asked->count; i++) {
    const question *macro = &asked->items[i];
    dlg_text_format(text, "#ifdef %s\n__kernel void " PREFIX "%zu_%d%s", macro->name, i, VALUE_BITS,
                    KERNEL);
    for (int bit = 0; bit < VALUE_BITS && macro->needs_value; bit++)
      dlg_text_format(text, "#if (%s + 0) >> %d & 1\n__kernel void " PREFIX "%zu_%d%s#endif\n",
                      macro->name, bit, i, bit, KERNEL);
    dlg_text_add(text, "#endif\n");
  }
}

static bool ask(dlgpu_context *context, const char *options, questions *asked) {
  dlg_text text = {0};
  dlg_image image = {0};
  void *module = NULL;
  write_probe(&text, asked);
  bool built = !text.failed && context->backend->module_build(&context->driver, text.data, options,
                                                              false, &image, &module) == DLGPU_OK;
  for (size_t i = 0; built && i < image.kernel_count; i++) {
    if (!dlg_starts_with(image.kernels[i].name, PREFIX)) continue;
    char *rest;
    question *macro =
        &asked->items[strtoul(image.kernels[i].name + strlen(PREFIX), &rest, 10) % MAX_MACROS];
    macro->is_defined = true;
    macro->value |= (1UL << strtoul(rest + 1, NULL, 10)) % (1UL << VALUE_BITS);
  }
  if (built) context->backend->module_close(&context->driver, module);
  dlg_image_release(&image);
  dlg_text_release(&text);
  return built;
}

static dlgpu_status merge(dlg_arena *arena, questions *asked, const char *const **macros) {
  dlg_strings merged = {0};
  for (const char *const *old = *macros; *old; old++)
    if (!find(asked, *old, strcspn(*old, "="))) DLG_TRY(dlg_strings_add(arena, &merged, *old));
  for (const question *macro = asked->items; macro < asked->items + asked->count; macro++)
    if (macro->is_defined)
      DLG_TRY(dlg_strings_add(arena, &merged,
                              dlg_arena_format(arena, "%s=%lu", macro->name, macro->value)));
  *macros = dlg_strings_get(&merged);
  return DLGPU_OK;
}

bool dlg_learn_macros(dlgpu_context *context, const dlg_unit *unit, dlg_arena *arena,
                      const char *const **macros) {
  if (!*macros || !strstr(dlg_cause(), DLG_UNFORESEEN_MACRO)) return false;
  const char *failure = dlg_arena_string(arena, dlg_cause());
  int native = dlg_cause_native();
  questions asked = {.count = 0};
  read_guards(arena, unit->job.text, &asked);
  bool has_learnt = failure && ask(context, unit->option_line, &asked) &&
                    merge(arena, &asked, macros) == DLGPU_OK;
  if (failure) dlg_note_native_cause(native, "%s", failure);
  return has_learnt;
}
