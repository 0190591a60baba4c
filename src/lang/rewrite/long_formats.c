/* Gives each of printf's conversions of a real scalar the length `l`, without which some drivers
 * round the value to a float. A float is passed as a double anyway. */
#include "lang/rewrite/outline.h"

/* A conversion may run on from one string to the next, so `is_open` says whether one has begun and
 * has had only flags, a width and a precision. Returns whether the string has changed. */
static bool lengthen(cl_outline *o, size_t string, bool *is_open) {
  const dlg_spelling *written = o->tokens[string].symbol;
  dlg_text text = {0};
  for (const char *c = written->text; *c; c++) {
    if (*is_open && dlg_is_one_of(*c, "fFeEgGaA")) dlg_text_add(&text, "l");
    dlg_text_append(&text, c, 1);
    *is_open = *c == '%' ? !*is_open : *is_open && dlg_is_one_of(*c, "\"-+ #0123456789.");
  }
  const char *changed = dlg_lang_keep(&o->unit, &text);
  if (strcmp(changed, written->text) == 0) return false;
  dlg_replace(&o->edits, string, changed);
  return true;
}

/* Goes through the first argument of the call whose bracket is at `open`, and past it. */
static size_t lengthen_format(cl_outline *o, size_t open, bool *has_changed) {
  size_t end = open + 1;
  while (end < o->partner[open] && !dlg_is(&o->tokens[end], ","))
    end = dlg_cl_step(o, end);
  bool is_open = false;
  for (size_t at = open + 1; at < end; at++) {
    if (o->tokens[at].kind == DLG_TOKEN_STRING)
      *has_changed |= lengthen(o, at, &is_open);
    else
      is_open = false;
  }
  return end;
}

void dlg_cl_lengthen_formats(cl_outline *o, dlg_text *preface) {
  bool has_changed = false;
  for (size_t at = 0; at < o->last; at++)
    if (dlg_is(&o->tokens[at], "printf") && dlg_is(&o->tokens[at + 1], "("))
      at = lengthen_format(o, at + 1, &has_changed);
  /* Clang warns that the length has no effect. */
  if (has_changed) dlg_text_add(preface, "#pragma clang diagnostic ignored \"-Wformat\"\n");
}
