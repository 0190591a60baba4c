/* What goes ahead of a program for its driver's sake. Each part is added only to a program that may
 * need it. */
#include "opencl/mending.h"

/* ---- The functions that take an axis ---- */

static bool has_computed_axis(const char *text, const char *name) {
  for (const char *at = text; (at = strstr(at, name)); at++) {
    const char *after = at + strlen(name);
    if (after[0] != '(' || after[1] < '0' || after[1] > '2' || after[2] != ')') return true;
  }
  return false;
}

/* A macro may also paste the name together. */
static bool may_compute_axis(const dlg_mending *mending, const char *name) {
  return has_computed_axis(mending->text, name) || dlg_mentions(mending, "##");
}

static void add_constant_axes(const dlg_mending *mending, dlg_text *out) {
  static const struct {
    const char *name;
    int past_the_last;
  } FUNCTIONS[] = {{"get_global_id", 0},     {"get_local_id", 0},    {"get_group_id", 0},
                   {"get_global_offset", 0}, {"get_global_size", 1}, {"get_local_size", 1},
                   {"get_num_groups", 1}};
  for (size_t i = 0; i < DLG_COUNT(FUNCTIONS); i++) {
    const char *name = FUNCTIONS[i].name;
    if (!may_compute_axis(mending, name)) continue;
    dlg_text_format(out,
                    "size_t dlgpu_any_%s(uint);\n"
                    "__attribute__((always_inline)) size_t dlgpu_any_%s(uint dlgpu_axis) {\n"
                    "  return (dlgpu_axis == 0) * %s(0) + (dlgpu_axis == 1) * %s(1) +\n"
                    "         (dlgpu_axis == 2) * %s(2) + (dlgpu_axis > 2) * %d;\n}\n"
                    "#ifndef %s\n#define %s(axis) dlgpu_any_%s(axis)\n#endif\n",
                    name, name, name, name, name, FUNCTIONS[i].past_the_last, name, name, name);
  }
}

/* ---- Barriers ---- */

/* Where a switch has a case for every value, its default becomes a dead end. PoCL then takes the
 * next barrier for a conditional one, and adds another at the last branch that leads there, which
 * only some threads may reach. This makes that last branch one that no thread takes. It is volatile
 * so that the optimiser does not merge those of several barriers, which can crash PoCL. */
static const char OWN_DEAD_END[] =
    "volatile int dlgpu_never = 0; if (dlgpu_never) __builtin_trap();";

/* The store keeps a barrier from being the last thing in its branch. */
static const char PADDING[] = "volatile int dlgpu_after = 0; (void)dlgpu_after;";

static void add_mended_barriers(dlg_mending *mending, dlg_text *out) {
  static const char *const NAMES[] = {"barrier", "work_group_barrier"};
  const dlg_quirks *quirks = mending->quirks;
  bool has_dead_ends =
      quirks->mistakes_dead_ends &&
      (dlg_mentions(mending, "switch") || dlg_mentions(mending, "__builtin_unreachable"));
  for (size_t i = 0; i < DLG_COUNT(NAMES) && (has_dead_ends || quirks->pads_barriers); i++)
    if (dlg_take_mentioned(mending, NAMES[i]))
      dlg_text_format(
          out, "#ifndef %s\n#define %s(...) (__extension__({%s %s(__VA_ARGS__); %s}))\n#endif\n",
          NAMES[i], NAMES[i], has_dead_ends ? OWN_DEAD_END : "", NAMES[i],
          quirks->pads_barriers ? PADDING : "");
}

/* ---- The whole preface ---- */

static const char UNOPTIMISED_TURNS[] =
    "#define " DLG_IN_TURNS " __attribute__((vec_type_hint(int4), optnone))\n";

/* A function that stays a call, and touches no memory, would lose the index of its thread. */
static const char ALL_INLINE[] =
    "#define noinline unused\n#define __noinline__ unused\n"
    "#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)\n";

static dlgpu_status join(dlg_text *preface, const char *text, dlg_arena *arena, const char **out) {
  *out = text;
  if (!preface->length && !preface->failed) return DLGPU_OK;
  dlg_text_format(preface, "#line 1\n%s", text);
  *out = dlg_text_finish(preface, arena);
  return *out ? DLGPU_OK : dlg_no_memory();
}

dlgpu_status dlg_opencl_add_preface(dlg_mending *mending, dlg_arena *arena, dlg_prefaced *out) {
  const dlg_quirks *quirks = mending->quirks;
  const char *text = mending->text;
  dlg_text harmless = {0}, expressions = {0};
  /* Code that takes turns is our own, in which all is inlined already. */
  bool has_turns = strstr(text, DLG_IN_TURNS);
  if (quirks->loses_ids_in_calls && !has_turns) {
    text = dlg_arena_format(arena, "%s\n\n#pragma clang attribute pop\n", text);
    if (!text) return dlg_no_memory();
    dlg_text_add(&harmless, ALL_INLINE);
  }
  if (quirks->must_not_optimise_turns && has_turns) dlg_text_add(&harmless, UNOPTIMISED_TURNS);
  if (quirks->needs_constant_axes) add_constant_axes(mending, &harmless);
  DLG_TRY(join(&harmless, text, arena, &out->plain));
  dlg_opencl_mend_built_ins(mending, &expressions);
  add_mended_barriers(mending, &expressions);
  return join(&expressions, out->plain, arena, &out->mended);
}
