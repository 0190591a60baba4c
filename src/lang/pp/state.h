/* What the parts of the preprocessor share: directives.c reads files, macros.c expands, and
 * guesses.c decides what only the next preprocessor can know. */
#ifndef DLG_PP_STATE_H
#define DLG_PP_STATE_H

#include "lang/pp/lexer.h"
#include "lang/pp/preprocess.h"

typedef enum dlg_macro_kind {
  DLG_MACRO_OBJECT,
  DLG_MACRO_FUNCTION,
  DLG_MACRO_FILE,
  DLG_MACRO_LINE,
  DLG_MACRO_COUNTER
} dlg_macro_kind;

typedef struct dlg_macro {
  dlg_macro_kind kind;
  bool is_variadic; /* the last parameter takes the remaining arguments */
  bool is_predefined;
  bool is_active; /* its expansion is being read */
  size_t param_count, length;
  dlg_token body[];
} dlg_macro;

typedef struct dlg_pp {
  dlg_lang_unit *unit;
  const dlg_pp_setup *setup;
  dlg_preprocessed *out;

  struct dlg_open_file *file; /* the innermost */
  dlg_lexer *lexer;           /* that file's */
  struct dlg_condition *conditions;
  size_t bytes_read, include_count;

  struct dlg_expansion *expansion; /* the innermost */
  struct dlg_expansion *spare_expansions;
  size_t steps, nesting, counter;
  uint32_t call_line; /* where the innermost call of a macro that is written in a file ends */
  bool in_program;    /* past the predefined macros */
  bool in_condition;  /* `defined` shields its operand */
  bool owes_space;    /* a macro that had white space before it came to nothing */
} dlg_pp;

static inline void dlg_pp_tell(const dlg_pp *pp, dlg_pp_event event, const dlg_token *at,
                               const dlg_tokens *line) {
  if (pp->setup->watch && pp->in_program) pp->setup->watch(pp->setup->watcher, event, at, line);
}

/* The current file's next token outside directives and skipped groups. */
dlg_token dlg_pp_file_token(dlg_pp *pp);

void dlg_pp_define_dynamic_macros(dlg_pp *pp);
/* `line` holds what follows #define, and starts with a name. */
void dlg_pp_define(dlg_pp *pp, const dlg_tokens *line);
/* The next token that is no macro. DLG_TOKEN_END comes at the end of each file. */
dlg_token dlg_pp_next(dlg_pp *pp);
/* Expands `tokens` as if they were all there is. */
void dlg_pp_expand(dlg_pp *pp, const dlg_token *tokens, size_t count, dlg_tokens *out);
/* Drops the expansions that a failure left half read. */
void dlg_pp_drop_expansions(dlg_pp *pp);

/* Decides a condition that rests on the next preprocessor's macros: as that one is known to, or
 * else by `guess`, with a guard. */
bool dlg_pp_decide(dlg_pp *pp, const dlg_token *at, const char *condition, bool guess);
/* To be called on what is quoted or pasted, where a macro that we do not know of would show. */
void dlg_pp_rely_on_spelling(dlg_pp *pp, const dlg_token *token);

#endif
