/* The C99 preprocessor, with #pragma once, #warning, __COUNTER__ and GNU's variadic macros.
 * It knows no kernel language: what is predefined is the caller's to say. */
#ifndef DLG_PP_PREPROCESS_H
#define DLG_PP_PREPROCESS_H

#include "lang/lang.h"
#include "lang/pp/token.h"

/* What a watcher is told of. Only a directive has a line: what follows its word, unexpanded. */
typedef enum dlg_pp_event {
  DLG_PP_DIRECTIVE, /* before it is obeyed */
  DLG_PP_SKIPPED_DIRECTIVE,
  DLG_PP_SKIPPED_TOKEN,
  DLG_PP_NAME,        /* outside conditions, before it is expanded */
  DLG_PP_TESTS_VALUE, /* the same within one */
  DLG_PP_TESTS_DEFINED
} dlg_pp_event;

typedef struct dlg_pp_setup {
  const dlg_lang_input *input;            /* its -D and -U options are obeyed */
  const char *predefined;                 /* directives that are read first */
  const dlg_source_file *built_in_header; /* found by its name, before any other; may be NULL */
  bool is_like_clang;                     /* where compilers differ */
  /* The result goes through another preprocessor, whose own macros we can only assume (see
   * dlg_spelling). They are left unexpanded, and what rested on an assumption gets a guard. */
  bool is_first_of_two;
  bool leaves_messages; /* #error and #warning are for that other preprocessor too */
  /* If set, it follows all that comes after the predefined macros. */
  void (*watch)(void *watcher, dlg_pp_event event, const dlg_token *at, const dlg_tokens *line);
  void *watcher;
} dlg_pp_setup;

/* A line for the next compiler, such as a #pragma, that stands before one of the tokens. */
typedef struct dlg_kept_line {
  size_t before;
  dlg_token at;
  const char *text;
} dlg_kept_line;

typedef struct dlg_guard {
  dlg_token at;
  dlg_guess guess;
} dlg_guard;

typedef struct dlg_preprocessed {
  dlg_tokens tokens; /* the caller releases these; the last is DLG_TOKEN_END */
  dlg_kept_line *directives;
  size_t directive_count;
  /* Each must be checked ahead of the program. Those that led up to a failure are there too, since
   * a wrong guess may have caused it. */
  dlg_guard *guards;
  size_t guard_count;
  const char *text; /* of the main file, as the lexer read it: with its lines joined */
} dlg_preprocessed;

/* Tells how the next preprocessor decides a condition, which is spelled as in its guard. */
void dlg_pp_foresee(dlg_lang_unit *unit, const char *condition, bool holds);

dlgpu_status dlg_preprocess(dlg_lang_unit *unit, const dlg_pp_setup *setup, dlg_preprocessed *out);

#endif
