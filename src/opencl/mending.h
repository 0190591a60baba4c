/* The text that goes ahead of a program, to mend its driver's faults. */
#ifndef DLG_OPENCL_MENDING_H
#define DLG_OPENCL_MENDING_H

#include "base/error.h"
#include "base/quirks.h"
#include "opencl/tokens.h"

enum { DLG_LONGEST_BUILT_IN = 64 };

typedef struct dlg_mending {
  const dlg_quirks *quirks;
  const char *text;
  bool avoids_lanes; /* which is slower than hiding results, but takes no function's name */
  dlg_text own;      /* the names that the program has for itself, with spaces between */
  dlg_text taken;    /* those of its other names that the preface takes, each with its NUL */
} dlg_mending;

static inline bool dlg_mentions(const dlg_mending *mending, const char *part) {
  return strstr(mending->text, part);
}

/* Whether a built-in function's name is free for a macro of ours. If so, and the text has the name,
 * it goes into `taken`. */
bool dlg_take_name(dlg_mending *mending, const char *name);
/* The same, for a name that is of use only if the program mentions it. */
bool dlg_take_mentioned(dlg_mending *mending, const char *name);

/* `plain` has only what cannot clash with the program's names. They are one if nothing can. */
typedef struct dlg_prefaced {
  const char *mended, *plain;
} dlg_prefaced;

dlgpu_status dlg_opencl_add_preface(dlg_mending *mending, dlg_arena *arena, dlg_prefaced *out);
/* The part of the preface that is about the values of built-in functions. */
void dlg_opencl_mend_built_ins(dlg_mending *mending, dlg_text *out);
/* Macros with which the driver runs no kernel's threads as the lanes of a vector. */
extern const char dlg_opencl_without_lanes[];

#endif
