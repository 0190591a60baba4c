/* What rests on the macros of the next preprocessor, and the guards that keep us honest about it.
 */
#include "lang/pp/state.h"

/* A symbol that no token can spell. It is assumed once the answer is known, and settled once the
 * guess has its guard. */
static dlg_spelling *mark_of(dlg_lang_unit *unit, const char *condition) {
  return dlg_spelling_of(unit, dlg_lang_format(unit, "\t%s", condition));
}

void dlg_pp_foresee(dlg_lang_unit *unit, const char *condition, bool holds) {
  dlg_spelling *mark = mark_of(unit, condition);
  mark->is_assumed = true;
  mark->assumed_as = holds;
}

static void add_guard(dlg_pp *pp, const dlg_token *at, dlg_guess guess) {
  dlg_preprocessed *out = pp->out;
  guess.text = dlg_lang_format(pp->unit, "%s", guess.text);
  dlg_guard *all = dlg_lang_grow(pp->unit, out->guards, out->guard_count, sizeof *all);
  if (pp->unit->status != DLGPU_OK) return;
  all[out->guard_count++] = (dlg_guard){*at, guess};
  out->guards = all;
}

bool dlg_pp_decide(dlg_pp *pp, const dlg_token *at, const char *condition, bool guess) {
  dlg_spelling *mark = mark_of(pp->unit, condition);
  if (mark->is_assumed) return mark->assumed_as;
  if (!mark->is_settled)
    add_guard(pp, at, (dlg_guess){guess ? DLG_GUESSED_TRUE : DLG_GUESSED_FALSE, condition});
  mark->is_settled = true;
  return guess;
}

void dlg_pp_rely_on_spelling(dlg_pp *pp, const dlg_token *token) {
  dlg_spelling *name = token->symbol;
  name->origin = NULL;
  if (!pp->setup->is_first_of_two || token->kind != DLG_TOKEN_NAME || !token->was_expanded ||
      name->is_settled || name->keeps_spelling)
    return;
  name->keeps_spelling = true;
  add_guard(pp, token, (dlg_guess){DLG_GUESSED_NO_MACRO, name->text});
}
