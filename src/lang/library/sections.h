/* Some files of this folder are made of sections, so that a program pays only for those it uses. A
 * section starts with a line of its names, and runs to the next such line:
 *
 *     //: first_name second_name
 *     //+ a_section_that_it_needs another
 *     // What it is for.
 *     ... */
#ifndef DLG_SECTIONS_H
#define DLG_SECTIONS_H

#include "base/common.h"

typedef struct dlg_section {
  const char *text; /* after its opening comments; NULL if there is no such section */
  size_t length;
  const char *needs; /* names up to the end of a line, separated by spaces */
} dlg_section;

dlg_section dlg_section_named(const char *library, const char *name);
/* The length of what comes before the first section. */
size_t dlg_section_preamble(const char *library);

#endif
