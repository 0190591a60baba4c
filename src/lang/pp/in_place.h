/* Making the edits of a preprocessed program in the text that it came from, macros and all. */
#ifndef DLG_PP_IN_PLACE_H
#define DLG_PP_IN_PLACE_H

#include "lang/pp/rewrite.h"

/* Appends `source`, the main file of a unit that marks origins, with the edits made and every line
 * in its place. It appends nothing, and gives false, unless each edited token was written there and
 * was edited alike wherever macros have put it. */
bool dlg_rewrite_in_place(dlg_rewrite *rewrite, const char *source, dlg_text *out);

#endif
