#include "lang/rewrite/for_driver.h"

#include "base/error.h"
#include "lang/opencl/environment.h"
#include "lang/pp/in_place.h"
#include "lang/rewrite/outline.h"

/* Clang keeps these warnings to itself where the code came from a macro, which it can no longer
 * tell once we have expanded them. */
static const char MACRO_WARNINGS[] =
    "#ifdef __clang__\n"
    "#pragma clang diagnostic ignored \"-Wparentheses\"\n"
    "#pragma clang diagnostic ignored \"-Wtautological-compare\"\n"
    "#pragma clang diagnostic ignored \"-Wconstant-logical-operand\"\n"
    "#pragma clang diagnostic ignored \"-Wunused-value\"\n"
    "#pragma clang diagnostic ignored \"-Wempty-body\"\n"
    "#endif\n";

bool dlg_opencl_needs_remedies(const dlg_quirks *quirks, const char *text) {
  return quirks->starts_with_decoy || (quirks->needs_meetings && strstr(text, "barrier")) ||
         (quirks->prints_doubles_with_l && strstr(text, "printf")) ||
         (quirks->redeclares_built_ins && strstr(text, "overloadable")) ||
         (quirks->overlooks_copies && dlg_cl_may_copy_records(text));
}

static void write_guards(const dlg_preprocessed *program, dlg_text *out) {
  for (size_t i = 0; i < program->guard_count; i++) {
    const dlg_guard *guard = &program->guards[i];
    dlg_text_format(out, "#line %zu ", dlg_max(guard->at.line, 1));
    dlg_text_quote(out, guard->at.file);
    if (guard->guess.kind == DLG_GUESSED_NO_MACRO)
      dlg_text_format(out, "\n#ifdef %s", guard->guess.text);
    else
      dlg_text_format(out, "\n#if %s(%s)", guard->guess.kind == DLG_GUESSED_TRUE ? "!" : "",
                      guard->guess.text);
    dlg_text_add(out, "\n#error \"this condition rests on a predefined macro that dlgpu could not "
                      "foresee; set the macro with -D or -U\"\n#endif\n");
  }
}

static bool keep_guesses(const dlg_preprocessed *program, dlg_arena *arena, dlg_guesses *out) {
  *out = (dlg_guesses){dlg_arena_array(arena, program->guard_count, sizeof *out->items), 0};
  for (; out->items && out->count < program->guard_count; out->count++) {
    dlg_guess guess = program->guards[out->count].guess;
    if (!(guess.text = dlg_arena_string(arena, guess.text))) return false;
    out->items[out->count] = guess;
  }
  return out->items;
}

static bool keep_notes(const cl_outline *o, dlg_arena *arena, dlg_rewrite_notes *out) {
  dlg_refusals *kept = &out->refusals;
  *kept = (dlg_refusals){dlg_arena_array(arena, o->refusals.count, sizeof *kept->items), 0};
  for (; kept->items && kept->count < o->refusals.count; kept->count++) {
    kept->items[kept->count] = o->refusals.items[kept->count];
    if (!dlg_signature_keep(arena, &kept->items[kept->count])) return false;
  }
  return kept->items && keep_guesses(&o->program, arena, &out->guesses);
}

/* `preface` gets what the edits need ahead of the program. */
static dlgpu_status edit(cl_outline *o, const dlg_lang_input *input,
                         const char *const *device_macros, dlg_driver_form wanted,
                         dlg_text *preface) {
  const dlg_quirks *quirks = &input->quirks;
  bool has_remedies = quirks->starts_with_decoy || quirks->needs_meetings ||
                      quirks->prints_doubles_with_l || quirks->redeclares_built_ins ||
                      quirks->overlooks_copies;
  o->unit.marks_origins = wanted == DLG_AS_WRITTEN;
  DLG_TRY(dlg_cl_preprocess_for_driver(&o->unit, input, device_macros,
                                       has_remedies && wanted != DLG_WITH_OFFSETS, &o->program));
  DLG_TRY(dlg_rewrite_start(&o->edits, &o->unit, &o->program));
  if (has_remedies || wanted == DLG_WITH_OFFSETS) DLG_TRY(dlg_cl_outline(o));
  dlg_stand_ins stand_ins = {0};
  if (quirks->needs_stand_ins) stand_ins = dlg_cl_find_stand_ins(o, input, device_macros);
  if (quirks->overlooks_copies) dlg_cl_settle_before_copies(o, preface);
  if (quirks->starts_with_decoy) dlg_cl_add_decoys(o, preface);
  if (quirks->needs_meetings) dlg_cl_add_meetings(o, preface);
  if (quirks->prints_doubles_with_l) dlg_cl_lengthen_formats(o, preface);
  if (quirks->redeclares_built_ins) dlg_cl_redeclare_built_ins(o, preface);
  if (wanted == DLG_WITH_OFFSETS) dlg_cl_add_offsets(o);
  if (stand_ins.count || stand_ins.obstacle) dlg_cl_add_stand_ins(o, &stand_ins, preface);
  if (preface->failed) dlg_lang_no_memory(&o->unit);
  return o->unit.status;
}

static dlgpu_status print(cl_outline *o, const dlg_lang_input *input, dlg_driver_form wanted,
                          dlg_text *out) {
  if (wanted == DLG_AS_WRITTEN && !o->has_edited_directives &&
      dlg_rewrite_in_place(&o->edits, input->file.text, out))
    return o->unit.status;
  if (dlg_cl_read_options(input->options).warnings_are_errors) dlg_text_add(out, MACRO_WARNINGS);
  dlg_rewrite_print(&o->edits, out);
  return o->unit.status;
}

static void write_unread(const dlg_lang_input *input, dlg_text *out) {
  dlg_text_format(out,
                  "%s\n\n#line 1 \"<dlgpu>\"\n#error dlgpu must read this program to work "
                  "round a fault of the driver, and cannot: ",
                  input->file.text);
  dlg_text_quote(out, dlg_cause());
  dlg_text_add(out, "\n");
}

dlgpu_status dlg_opencl_for_driver(dlg_arena *arena, const dlg_lang_input *input,
                                   const char *const *device_macros, dlg_driver_form wanted,
                                   const char **out, dlg_rewrite_notes *notes) {
  cl_outline o = {0};
  dlg_text text = {0};
  dlg_text preface = {0};
  dlg_lang_start(&o.unit);
  dlgpu_status status = edit(&o, input, device_macros, wanted, &preface);
  write_guards(&o.program, &text);
  if (status == DLGPU_OK) {
    dlg_text_add(&text, dlg_text_get(&preface));
    status = print(&o, input, wanted, &text);
  } else if (status == DLGPU_ERR_COMPILE && wanted == DLG_AS_WRITTEN) {
    write_unread(input, &text);
    status = DLGPU_OK;
  }
  *out = status == DLGPU_OK ? dlg_text_finish(&text, arena) : NULL;
  bool is_kept = (*out || status != DLGPU_OK) && (!notes || keep_notes(&o, arena, notes));
  dlg_text_release(&text);
  dlg_text_release(&preface);
  dlg_tokens_release(&o.unit, &o.program.tokens);
  dlg_lang_release(&o.unit);
  return is_kept ? status : dlg_no_memory();
}

dlgpu_status dlg_opencl_private_needs(dlg_arena *arena, const dlg_lang_input *input,
                                      const char *const *device_macros, dlg_private_needs *out) {
  cl_outline o = {0};
  dlg_lang_start(&o.unit);
  if (dlg_cl_preprocess_for_driver(&o.unit, input, device_macros, true, &o.program) == DLGPU_OK &&
      dlg_cl_outline(&o) == DLGPU_OK)
    dlg_cl_find_private_needs(&o, arena, out);
  dlgpu_status status = o.unit.status;
  dlg_tokens_release(&o.unit, &o.program.tokens);
  dlg_lang_release(&o.unit);
  return status == DLGPU_ERR_OUT_OF_MEMORY ? status : DLGPU_OK;
}
