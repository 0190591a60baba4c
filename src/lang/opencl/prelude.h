/* The C++ that a translated program stands on, kept in prelude/. Compiling all of it would cost
 * several times what a small kernel does, so a program gets just the sections that it uses.
 *
 * A section runs from one of these lines to the next:
 *   //@ NAME...      defines built-in functions of OpenCL
 *   //: NAME...      defines helpers, which a program cannot call
 *   DLG_X(NAME, ...  defines one built-in function, through a macro
 * It needs every earlier section whose names it mentions. The very first is always there. */
#ifndef DLG_OPENCL_PRELUDE_H
#define DLG_OPENCL_PRELUDE_H

#include "lang/pp/token.h"

typedef struct dlg_prelude {
  struct dlg_prelude_section *first, *last;
} dlg_prelude;

/* Ties each section to the symbols of its names. */
void dlg_prelude_index(dlg_prelude *prelude, dlg_lang_unit *unit);
bool dlg_prelude_offers(const dlg_spelling *function);
void dlg_prelude_use(const dlg_spelling *name);
void dlg_prelude_print(const dlg_prelude *prelude, dlg_lang_unit *unit, dlg_text *out);

#endif
