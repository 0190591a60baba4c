/* Hands a kernel that has a barrier in a branch over to a stand-in, whose threads take turns.
 *
 *     kernel void k(global int *out) {
 *       local uint board[...]; k_in_turns(out, board); return;      is added
 *       if (...) barrier(...);
 *     }
 *
 * The kernel's own text stays, so the driver still describes its parameters and finds its mistakes.
 * One that our parser cannot read is left to meetings.c, or refused if that may not be enough. */
#include "base/error.h"
#include "lang/opencl/environment.h"
#include "lang/rewrite/outline.h"

/* Only the driver knows their values, so a program that names them must not be read with ours. */
static const char UNKNOWN_MACROS[] = "#undef FP_ILOGB0\n#undef FP_ILOGBNAN\n"
                                     "#undef __OPENCL_VERSION__\n#undef __OPENCL_C_VERSION__\n";

/* OpenCL C 1.1 has no static functions and no popcount. */
static const char BEFORE_DEFINITIONS[] =
    "#if __OPENCL_C_VERSION__ < 120\n#pragma push_macro(\"popcount\")\n#undef popcount\n"
    "#define popcount __builtin_popcount\n#define static\n#endif\n";
static const char AFTER_DEFINITIONS[] =
    "#if __OPENCL_C_VERSION__ < 120\n#pragma pop_macro(\"popcount\")\n#undef static\n#endif\n";

static bool has_barrier(const cl_outline *o) {
  for (size_t at = 0; at < o->last; at++)
    if (dlg_cl_is_barrier(&o->tokens[at])) return true;
  return false;
}

dlg_stand_ins dlg_cl_find_stand_ins(cl_outline *o, const dlg_lang_input *input,
                                    const char *const *device_macros) {
  dlg_stand_ins found = {0};
  dlg_cl_options options = dlg_cl_read_options(input->options);
  if (!has_barrier(o)) return found;
  dlg_text text = {0};
  dlg_text_add(&text, UNKNOWN_MACROS);
  if (options.version >= 200) dlg_text_add(&text, "#define work_group_barrier(...) barrier(0)\n");
  dlg_rewrite_print(&o->edits, &text);
  const char *const kept[] = {options.single_constants ? "-cl-single-precision-constant" : NULL,
                              NULL};
  dlg_lang_input expanded = *input;
  expanded.file.text = dlg_text_get(&text);
  expanded.file.length = text.length;
  expanded.options = kept;
  dlgpu_status status =
      text.failed ? DLGPU_ERR_OUT_OF_MEMORY
                  : dlg_opencl_stand_ins(&o->unit.arena, &expanded, device_macros, &found);
  dlg_text_release(&text);
  if (status == DLGPU_ERR_OUT_OF_MEMORY) dlg_lang_no_memory(&o->unit);
  return status == DLGPU_OK
             ? found
             : (dlg_stand_ins){.obstacle = dlg_lang_format(&o->unit, "%s", dlg_cause())};
}

static dlg_spelling *note_on(cl_outline *o, const char *kernel) {
  return dlg_cl_note_on(o, "->", &(dlg_token){.symbol = dlg_spelling_of(&o->unit, kernel)});
}

/* Its body is put out of reach too, since the driver may crash on it while building. */
static void refuse_if_nested(cl_outline *o, const cl_declaration *kernel, const char *obstacle) {
  const dlg_token *name = &o->tokens[kernel->params - 1];
  const dlg_token *barrier = dlg_cl_nested_barrier_of(o, name);
  dlg_refusals *all = &o->refusals;
  dlg_signature *items =
      barrier ? dlg_lang_grow(&o->unit, all->items, all->count, sizeof *items) : NULL;
  if (!items) return;
  items[all->count++] = (dlg_signature){
      .name = name->symbol->text,
      .entry = "",
      .refusal = dlg_lang_format(&o->unit,
                                 "%s:%u: this driver miscompiles some barriers in nested branches "
                                 "and loops, and dlgpu cannot work round that here: %s",
                                 barrier->file, (unsigned)barrier->line, obstacle)};
  all->items = items;
  dlg_cl_open_body_with(o, kernel->body, "return;");
}

/* Returns whether any kernel has an obstacle. */
static bool take_stand_ins(cl_outline *o, const dlg_stand_ins *stand_ins, dlg_text *preface) {
  bool has_calls = false, has_obstacles = stand_ins->obstacle;
  for (size_t i = 0; i < stand_ins->count; i++) {
    dlg_stand_in *item = &stand_ins->items[i];
    note_on(o, item->kernel)->meaning = item;
    has_calls |= item->call != NULL;
    has_obstacles |= item->obstacle != NULL;
  }
  if (has_calls)
    dlg_text_format(preface, "%s%s%s", BEFORE_DEFINITIONS, stand_ins->definitions,
                    AFTER_DEFINITIONS);
  return has_obstacles;
}

void dlg_cl_add_stand_ins(cl_outline *o, const dlg_stand_ins *stand_ins, dlg_text *preface) {
  if (take_stand_ins(o, stand_ins, preface)) dlg_cl_find_nested_barriers(o);
  for (size_t i = 0; i < o->declaration_count && o->unit.status == DLGPU_OK; i++) {
    const cl_declaration *read = &o->declarations[i];
    if (!read->is_kernel || !read->params || !read->body) continue;
    const dlg_stand_in *own = note_on(o, o->tokens[read->params - 1].symbol->text)->meaning;
    const char *obstacle = own ? own->obstacle : stand_ins->obstacle;
    if (own && own->call) dlg_cl_open_body_with(o, read->body, own->call);
    if (obstacle) refuse_if_nested(o, read, obstacle);
  }
}
