/* A condition's answer comes back as the name of a kernel, and a macro's text in the log of a build
 * that fails. lang/rewrite/for_driver.h describes the guards, and how answers are written down. */
#include "core/compile/macros.h"

#include <stdlib.h>

enum { MAX_ROUNDS = 256 };
#define WRONG "dlgpu_wrong_"
#define TOLD "dlgpu_told_"

typedef struct guess {
  const char *text; /* a condition, or a name */
  bool was_true;
  const char *answer; /* what goes into the list of macros, once it is known */
} guess;

typedef struct guesses {
  guess *items;
  size_t count;
} guesses;

typedef struct inquiry {
  dlgpu_context *context;
  const char *options;
  dlg_arena *arena;
  guesses conditions, names;
  bool met_wrong_guess;
} inquiry;

static dlgpu_status add_guess(inquiry *in, dlg_guess made) {
  guesses *list = made.kind == DLG_GUESSED_NO_MACRO ? &in->names : &in->conditions;
  guess *items = dlg_arena_grow(in->arena, list->items, list->count, sizeof *items);
  if (!items) return dlg_no_memory();
  items[list->count++] = (guess){.text = made.text, .was_true = made.kind == DLG_GUESSED_TRUE};
  list->items = items;
  return DLGPU_OK;
}

/* Releases the text. The caller releases the result, whose kernels and log are all that is left. */
static dlgpu_status build_probe(const inquiry *in, dlg_text *text, dlg_compiled *compiled) {
  dlgpu_context *context = in->context;
  void *module = NULL;
  const dlg_compiler *compiler = context->driver.device->compiler;
  dlg_job job = {.text = text->data, .option_line = in->options, .context = &context->driver};
  dlgpu_status status =
      text->failed ? dlg_no_memory() : compiler->compile(compiler, &job, compiled, &module);
  if (status == DLGPU_OK) context->backend->module_close(&context->driver, module);
  dlg_text_release(text);
  return status;
}

static void write_conditions(const guesses *asked, bool stops_at_first, dlg_text *text) {
  static const char KERNEL[] = "(__global int *p) { *p = 0; }\n";
  dlg_text_format(text, "__kernel void dlgpu_probe%s#if 0\n", KERNEL);
  for (size_t i = 0; i < asked->count; i++)
    dlg_text_format(text, "%s %s(%s)\n__kernel void " WRONG "%zu%s",
                    stops_at_first ? "#elif" : "#endif\n#if", asked->items[i].was_true ? "!" : "",
                    asked->items[i].text, i, KERNEL);
  dlg_text_add(text, "#endif\n");
}

static dlgpu_status note_condition(inquiry *in, guess *asked, bool was_wrong) {
  in->met_wrong_guess |= was_wrong;
  asked->answer = dlg_arena_format(
      in->arena, "%s%s", asked->was_true != was_wrong ? DLG_HOLDS : DLG_DOES_NOT_HOLD, asked->text);
  return asked->answer ? DLGPU_OK : dlg_no_memory();
}

static dlgpu_status note_conditions(inquiry *in, const dlg_compiled *compiled,
                                    bool stops_at_first) {
  guesses *asked = &in->conditions;
  size_t answered = asked->count;
  for (size_t i = 0; i < compiled->kernel_count; i++) {
    if (!dlg_starts_with(compiled->kernels[i].name, WRONG)) continue;
    size_t wrong = strtoul(compiled->kernels[i].name + strlen(WRONG), NULL, 10) % asked->count;
    DLG_TRY(note_condition(in, &asked->items[wrong], true));
    if (stops_at_first) answered = wrong;
  }
  for (size_t i = 0; i < answered; i++)
    if (!asked->items[i].answer) DLG_TRY(note_condition(in, &asked->items[i], false));
  return DLGPU_OK;
}

static dlgpu_status ask_conditions(inquiry *in, bool stops_at_first) {
  if (!in->conditions.count) return DLGPU_OK;
  dlg_text text = {0};
  dlg_compiled compiled = {0};
  write_conditions(&in->conditions, stops_at_first, &text);
  dlgpu_status status = build_probe(in, &text, &compiled);
  if (status == DLGPU_OK) status = note_conditions(in, &compiled, stops_at_first);
  dlg_compiled_release(&compiled);
  /* Past a wrong guess, we may have read a condition that this driver would not understand. */
  return status == DLGPU_ERR_COMPILE && !stops_at_first ? ask_conditions(in, true) : status;
}

/* The mark is in two pieces, because a log may quote the source too. A last message, numbered past
 * the names, shows that the compiler came that far. */
static void write_names(const guesses *asked, dlg_text *text) {
  dlg_text_add(text, "#define DLGPU_QUOTE(...) #__VA_ARGS__\n"
                     "#define DLGPU_TEXT(...) DLGPU_QUOTE(__VA_ARGS__)\n");
  for (size_t i = 0; i < asked->count; i++)
    dlg_text_format(text,
                    "#ifdef %s\n#pragma GCC error \"" TOLD "\" \"%zu \" DLGPU_TEXT(%s)\n#endif\n",
                    asked->items[i].text, i, asked->items[i].text);
  dlg_text_format(text, "#pragma GCC error \"" TOLD "\" \"%zu \"\n", asked->count);
}

static dlgpu_status note_name(inquiry *in, guess *asked, const char *text) {
  int length = (int)strcspn(text, "\r\n");
  in->met_wrong_guess |= text != asked->text;
  asked->answer = dlg_arena_format(in->arena, DLG_EXPANDS "%s %.*s", asked->text, length, text);
  return asked->answer ? DLGPU_OK : dlg_no_memory();
}

/* A compiler gives up after some errors, and the names that it did not reach are asked again. */
static dlgpu_status note_names(inquiry *in, const char *log) {
  guesses *asked = &in->names;
  size_t reached = 0;
  while ((log = strstr(log, TOLD))) {
    log += strlen(TOLD);
    char *rest;
    size_t told = strtoul(log, &rest, 10);
    if (rest == log || told > asked->count) continue;
    reached = dlg_max(reached, told);
    if (told < asked->count) DLG_TRY(note_name(in, &asked->items[told], rest + (*rest == ' ')));
  }
  for (size_t i = 0; i < reached; i++)
    if (!asked->items[i].answer) DLG_TRY(note_name(in, &asked->items[i], asked->items[i].text));
  return DLGPU_OK;
}

static dlgpu_status ask_names(inquiry *in) {
  if (!in->names.count) return DLGPU_OK;
  dlg_text text = {0};
  dlg_compiled compiled = {0};
  write_names(&in->names, &text);
  dlgpu_status status = build_probe(in, &text, &compiled);
  if (status == DLGPU_ERR_COMPILE && compiled.log) status = note_names(in, compiled.log);
  dlg_compiled_release(&compiled);
  return status;
}

static dlgpu_status add_answers(dlg_arena *arena, const guesses *asked, dlg_strings *macros) {
  for (size_t i = 0; i < asked->count; i++)
    if (asked->items[i].answer) DLG_TRY(dlg_strings_add(arena, macros, asked->items[i].answer));
  return DLGPU_OK;
}

static dlgpu_status ask_about(inquiry *in, dlg_guesses made, dlg_strings *macros) {
  for (size_t i = 0; i < made.count; i++)
    DLG_TRY(add_guess(in, made.items[i]));
  DLG_TRY(ask_conditions(in, false));
  DLG_TRY(ask_names(in));
  DLG_TRY(add_answers(in->arena, &in->conditions, macros));
  return add_answers(in->arena, &in->names, macros);
}

/* What is learnt can open a branch that tests more, so this goes on until all guesses are right. */
static bool learn(dlgpu_context *context, const dlg_unit *unit, dlg_arena *arena,
                  dlg_strings *macros) {
  dlg_unit again = {.guesses = unit->guesses};
  dlg_unit_goal goal = unit->goal;
  int rounds = 0;
  for (; again.guesses.count && rounds < MAX_ROUNDS; rounds++) {
    inquiry in = {.context = context, .options = unit->job.option_line, .arena = arena};
    if (ask_about(&in, again.guesses, macros) != DLGPU_OK || !in.met_wrong_guess) break;
    dlg_arena_release(&again.arena);
    goal.device_macros = dlg_strings_get(macros);
    /* A failure here is met again, and reported, by the build. */
    (void)dlg_unit_prepare(unit->snapshot, goal, &again);
  }
  dlg_arena_release(&again.arena);
  return rounds > 0;
}

bool dlg_learn_macros(dlgpu_context *context, const dlg_unit *unit, dlg_arena *arena,
                      const char *const **macros) {
  if (!*macros || !unit->guesses.count) return false;
  const char *failure = dlg_arena_string(arena, dlg_cause());
  int native = dlg_cause_native();
  dlg_strings known = {0};
  bool is_copied = failure;
  for (const char *const *macro = *macros; *macro && is_copied; macro++)
    is_copied = dlg_strings_add(arena, &known, *macro) == DLGPU_OK;
  bool has_learnt = is_copied && learn(context, unit, arena, &known);
  if (has_learnt) *macros = dlg_strings_get(&known);
  if (failure) dlg_note_native_cause(native, "%s", failure);
  return has_learnt;
}
