/* The outermost declarations of a program that goes to an OpenCL driver.
 *
 * A driver's language may be wider than the one we translate (images, half, C++, its own types).
 * So this does not parse: it goes by brackets and a few keywords. */
#ifndef DLG_OPENCL_OUTLINE_H
#define DLG_OPENCL_OUTLINE_H

#include "lang/opencl/words.h"
#include "lang/pp/rewrite.h"
#include "lang/rewrite/for_driver.h"

typedef struct cl_declaration {
  size_t first, end; /* it ends at its semicolon, or at the opening brace of its body */
  size_t params;     /* the bracket after a function's name, or 0 */
  size_t body;       /* a function's opening brace, or 0 */
  bool is_typedef;
  bool is_kernel; /* by its own words, or by those of an earlier declaration */
} cl_declaration;

typedef struct cl_outline {
  dlg_lang_unit unit;
  dlg_preprocessed program;
  dlg_rewrite edits;
  bool has_edited_directives;
  const dlg_token *tokens;
  size_t last;     /* the end token */
  size_t *partner; /* for an opening bracket its closing one; for any other token, itself */
  cl_declaration *declarations;
  size_t declaration_count;
  dlg_refusals refusals; /* in the unit's arena */
} cl_outline;

/* Fills in the rest of an outline whose program has been preprocessed. */
dlgpu_status dlg_cl_outline(cl_outline *o);
/* The position after a token, or after all that it opens: brackets, or an attribute's. */
size_t dlg_cl_step(const cl_outline *o, size_t at);
/* A symbol of its own for what one pass knows of a name. `topic` is punctuation, so that no token
 * can spell it. */
dlg_spelling *dlg_cl_note_on(cl_outline *o, const char *topic, const dlg_token *name);
/* Adds statements as early in a body as the language allows, after those that were added before. */
void dlg_cl_open_body_with(cl_outline *o, size_t body, const char *statements);

static inline bool dlg_cl_is_barrier(const dlg_token *name) {
  return dlg_is(name, "barrier") || dlg_is(name, "work_group_barrier");
}

/* In nesting.c. After the first, the second gives a function's deep barrier, or NULL. */
void dlg_cl_find_nested_barriers(cl_outline *o);
const dlg_token *dlg_cl_nested_barrier_of(cl_outline *o, const dlg_token *function);

/* In offsets.c: gives each kernel a byte offset for each of its buffers. */
void dlg_cl_add_offsets(cl_outline *o);

void dlg_cl_find_private_needs(cl_outline *o, dlg_arena *arena, dlg_private_needs *out);

/* The remedies of dlg_quirks, each in a file of its own. `preface` goes ahead of the program. */
void dlg_cl_add_decoys(cl_outline *o, dlg_text *preface);
void dlg_cl_add_meetings(cl_outline *o, dlg_text *preface);
void dlg_cl_lengthen_formats(cl_outline *o, dlg_text *preface);
void dlg_cl_redeclare_built_ins(cl_outline *o, dlg_text *preface);
bool dlg_cl_may_copy_records(const char *text);
void dlg_cl_settle_before_copies(cl_outline *o, dlg_text *preface);
/* The first reads the program, and so comes before any edit. The second comes after all others. */
dlg_stand_ins dlg_cl_find_stand_ins(cl_outline *o, const dlg_lang_input *input,
                                    const char *const *device_macros);
void dlg_cl_add_stand_ins(cl_outline *o, const dlg_stand_ins *stand_ins, dlg_text *preface);

#endif
