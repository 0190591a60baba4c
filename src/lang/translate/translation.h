/* What the translators share, whatever their two languages. */
#ifndef DLG_TRANSLATION_H
#define DLG_TRANSLATION_H

#include "lang/parse/parse.h"
#include "lang/print/printer.h"

typedef struct translation {
  ir_compiler compiler;
  parse_source source;
  const dlg_lang_input *input;
  printer *printer;

  /* The work fills these in. They live in the compiler's memory. */
  ir_list kernels;               /* of dlg_signature */
  ir_list options;               /* for the compiler of the text */
  const char *preamble, *ending; /* the text is the printer's, between these two */
} translation;

/* Runs `work` with `t` as its data, and moves the result into the arena. */
dlgpu_status dlg_translate(translation *t, void (*work)(ir_compiler *c, void *data),
                           dlg_arena *arena, dlg_translation *out);

/* Lists a kernel, with its name and nothing else. */
dlg_signature *dlg_translation_add(translation *t, const ir_kernel *kernel);
/* Fills in the parameters of its signature. */
void dlg_translation_describe(ir_compiler *c, const ir_kernel *kernel, dlg_signature *out);

#endif
