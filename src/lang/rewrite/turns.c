/* Hands a kernel that has a barrier in a branch over to a stand-in, whose threads take turns.
 *
 *     kernel void k(global int *out) {
 *       local uint board[...]; k_in_turns(out, board); return;      is added
 *       if (...) barrier(...);
 *     }
 *
 * The kernel's own text stays, so the driver still describes its parameters and finds its mistakes.
 * One that our parser cannot read is left to meetings.c. */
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
    if (dlg_is(&o->tokens[at], "barrier")) return true;
  return false;
}

dlg_stand_ins dlg_cl_find_stand_ins(cl_outline *o, const dlg_lang_input *input,
                                    const char *const *device_macros) {
  dlg_stand_ins found = {0};
  dlg_cl_options options = dlg_cl_read_options(input->options);
  if (!has_barrier(o)) return found;
  dlg_text text = {0};
  dlg_text_add(&text, UNKNOWN_MACROS);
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
  return status == DLGPU_OK ? found : (dlg_stand_ins){0};
}

void dlg_cl_add_stand_ins(cl_outline *o, const dlg_stand_ins *stand_ins, dlg_text *preface) {
  if (!stand_ins->count) return;
  dlg_text_format(preface, "%s%s%s", BEFORE_DEFINITIONS, stand_ins->definitions, AFTER_DEFINITIONS);
  for (size_t i = 0; i < stand_ins->count; i++) {
    const dlg_token name = {.symbol = dlg_spelling_of(&o->unit, stand_ins->items[i].kernel)};
    dlg_cl_note_on(o, "->", &name)->meaning = dlg_spelling_of(&o->unit, stand_ins->items[i].call);
  }
  for (size_t i = 0; i < o->declaration_count && o->unit.status == DLGPU_OK; i++) {
    const cl_declaration *read = &o->declarations[i];
    if (!read->is_kernel || !read->params || !read->body) continue;
    const dlg_spelling *call = dlg_cl_note_on(o, "->", &o->tokens[read->params - 1])->meaning;
    if (call) dlg_cl_open_body_with(o, read->body, call->text);
  }
}
