/* Text to preprocessing tokens: C's translation phases 1 to 3. */
#ifndef DLG_PP_LEXER_H
#define DLG_PP_LEXER_H

#include "lang/pp/token.h"

typedef struct dlg_lexer {
  dlg_lang_unit *unit;
  const char *text, *at; /* with its lines joined */
  const char **splices;  /* where lines were joined, in order; each still counts as a line */
  size_t splice_count;
  const char *file;
  uint32_t line;
  uint32_t ended_line; /* the line on which the logical line before `ahead` ended */
  bool in_include;     /* `ahead` is the word after a line's opening # and is "include" */
  dlg_token ahead;
} dlg_lexer;

/* `text` ends in NUL, and outlives the lexer. */
void dlg_lexer_start(dlg_lexer *lexer, dlg_lang_unit *unit, const char *file, const char *text);
dlg_token dlg_lexer_next(dlg_lexer *lexer);
/* Appends what is left of the current line. */
void dlg_lexer_rest_of_line(dlg_lexer *lexer, dlg_tokens *out);
/* As #line: says what the next line is called. */
void dlg_lexer_renumber(dlg_lexer *lexer, const char *file, uint32_t line);

/* Reads one character as the lexer sees it, past joined lines and through a trigraph. */
char dlg_take_source_char(const char **at);

/* The length and kind of the token that `text` starts with. */
size_t dlg_scan_token(const char *text, dlg_token_kind *kind);

#endif
