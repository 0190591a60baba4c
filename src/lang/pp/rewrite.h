/* Edits to a preprocessed program, and the text that results. Every token stays on the file and
 * line that it came from, so the next compiler's messages point into the user's source.
 *
 * Tokens are named by position, and a range runs from `first` up to but not including `end`.
 * The texts given must last as long as the unit. */
#ifndef DLG_PP_REWRITE_H
#define DLG_PP_REWRITE_H

#include "lang/pp/preprocess.h"

typedef struct dlg_rewrite {
  dlg_lang_unit *unit;
  const dlg_preprocessed *program;
  struct dlg_edit **edits; /* for each token; NULL where there is none */
} dlg_rewrite;

dlgpu_status dlg_rewrite_start(dlg_rewrite *rewrite, dlg_lang_unit *unit,
                               const dlg_preprocessed *program);

void dlg_replace(dlg_rewrite *rewrite, size_t token, const char *text);
/* What is added later goes further out, so inner constructs are wrapped first. */
void dlg_prepend(dlg_rewrite *rewrite, size_t token, const char *text);
void dlg_append(dlg_rewrite *rewrite, size_t token, const char *text);
void dlg_wrap(dlg_rewrite *rewrite, size_t first, size_t end, const char *before,
              const char *after);
/* The range as edited so far, on one line. */
const char *dlg_excerpt(dlg_rewrite *rewrite, size_t first, size_t end);

/* Appends the whole program, with those of its directives whose text is not NULL. */
void dlg_rewrite_print(const dlg_rewrite *rewrite, dlg_text *out);

#endif
