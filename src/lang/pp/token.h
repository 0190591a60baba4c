/* Tokens, and the state that every stage of one compilation shares.
 *
 * The first failure sticks to the unit. From then on every reader yields DLG_TOKEN_END, so the
 * stages unwind by themselves and their caller looks at the status once. */
#ifndef DLG_PP_TOKEN_H
#define DLG_PP_TOKEN_H

#include "base/text.h"
#include "lang/lang.h"

#include <string.h>

enum {
  DLG_MAX_INCLUDES = 1 << 16,
  DLG_MAX_MACRO_PARAMS = 1024,
  DLG_MAX_TOKENS = 4 << 20, /* in the result, and held at any one time on the way */
  DLG_MAX_EXPANSION_STEPS =
      32 << 20, /* tokens that macros take or give, and bytes that they spell */
  DLG_MAX_NESTING = 256,
  DLG_MAX_WORKING_BYTES = 1 << 30
};

/* One for each distinct spelling, so that looking a name up costs nothing. */
typedef struct dlg_spelling {
  const char *text;
  struct dlg_spelling *next; /* in its bucket */
  uint32_t hash, length;

  struct dlg_macro *macro;
  struct dlg_pushed_macro *pushed; /* by #pragma push_macro, the newest */
  uint16_t param;      /* while a definition is read: its position among the parameters, from 1 */
  bool is_settled;     /* the program has defined or undefined it */
  bool is_assumed;     /* the compiler after us is thought to define it... */
  int64_t assumed_as;  /* ...as this */
  bool keeps_spelling; /* that compiler is known, or guarded, not to replace it */
  /* Only for a token with a spelling of its own: see `marks_origins`. */
  const char *origin;

  /* For the stage after the preprocessor. */
  int word;
  void *meaning, *tag, *built_in;
} dlg_spelling;

typedef enum dlg_token_kind {
  DLG_TOKEN_END,
  DLG_TOKEN_NAME,
  DLG_TOKEN_NUMBER,
  DLG_TOKEN_CHAR,
  DLG_TOKEN_STRING,
  DLG_TOKEN_PUNCT,
  DLG_TOKEN_HEADER, /* what follows #include, with its quotes or brackets */
  DLG_TOKEN_STRAY   /* no part of C: an error unless it is skipped or stringified */
} dlg_token_kind;

typedef struct dlg_token {
  dlg_spelling *symbol;
  const char *file;
  uint32_t line;
  unsigned kind : 3;
  unsigned spaced : 1; /* white space comes before it */
  unsigned starts_line : 1;
  unsigned painted : 1;      /* it named a macro within that macro's expansion, and never expands */
  unsigned was_expanded : 1; /* it has been through the expansion of an argument */
  unsigned is_from_macro : 1; /* it was written in a macro's body */
  unsigned indent : 8;
  unsigned param : 16; /* in a macro's body: as in dlg_spelling */
} dlg_token;

/* A zeroed list is empty and ready. */
typedef struct dlg_tokens {
  dlg_token *items;
  size_t count, capacity;
} dlg_tokens;

typedef struct dlg_lang_unit {
  dlgpu_status status;
  bool is_cxx; /* has ::, digit separators and raw strings */
  /* Each opening brace and each string has a spelling of its own, which points at it in the lexer's
   * text. That is cleared if the token is quoted or pasted, since a change there would show. */
  bool marks_origins;
  dlg_arena arena;
  dlg_text log;
  size_t warning_count;
  dlg_spelling **buckets;
  size_t bucket_count, symbol_count;
  size_t token_room;    /* in all live lists */
  dlg_spelling nothing; /* spells the end, and whatever could not be allocated */
} dlg_lang_unit;

void dlg_lang_start(dlg_lang_unit *unit);
void dlg_lang_release(dlg_lang_unit *unit);
/* `at` may be NULL. Only the first failure counts. */
void dlg_lang_fail(dlg_lang_unit *unit, dlgpu_status status, const dlg_token *at,
                   const char *format, ...) DLG_PRINTF(4, 5) DLG_COLD;
#define dlg_lang_error(unit, at, ...) dlg_lang_fail(unit, DLGPU_ERR_COMPILE, at, __VA_ARGS__)
void dlg_lang_no_memory(dlg_lang_unit *unit) DLG_COLD;
void dlg_lang_warn(dlg_lang_unit *unit, const dlg_token *at, const char *format, ...)
    DLG_PRINTF(3, 4);

/* These fail the unit when memory runs out. Then the first two give NULL and the others "". */
void *dlg_lang_alloc(dlg_lang_unit *unit, size_t count, size_t size);
void *dlg_lang_grow(dlg_lang_unit *unit, void *items, size_t count, size_t size);
const char *dlg_lang_keep(dlg_lang_unit *unit, dlg_text *text); /* releases the text */
const char *dlg_lang_format(dlg_lang_unit *unit, const char *format, ...) DLG_PRINTF(2, 3);

dlg_spelling *dlg_intern(dlg_lang_unit *unit, const char *text, size_t length);
dlg_spelling *dlg_spelling_of(dlg_lang_unit *unit, const char *text);
/* Gives each of the keywords in `words[i]`, which are separated by spaces, the `word` i. */
void dlg_mark_words(dlg_lang_unit *unit, const char *const *words, size_t count);
/* A token with this spelling in the place of `at`. */
dlg_token dlg_respell(dlg_lang_unit *unit, dlg_token at, dlg_token_kind kind, const char *text);
dlg_token dlg_end_token(dlg_lang_unit *unit);

void dlg_tokens_add(dlg_lang_unit *unit, dlg_tokens *list, dlg_token token);
void dlg_tokens_release(dlg_lang_unit *unit, dlg_tokens *list);
/* Appends the tokens on one line, spaced as they were written. */
void dlg_tokens_spell(const dlg_token *tokens, size_t count, dlg_text *out);

static inline bool dlg_is_cxx(const dlg_lang_unit *unit) {
  return unit->is_cxx;
}

static inline bool dlg_is(const dlg_token *token, const char *text) {
  const char *own = token->symbol->text;
  return own[0] == text[0] && own[1] == text[1] && (!text[1] || strcmp(own, text) == 0);
}

/* A keyword has a `word`, which each language numbers for itself from 1. */
static inline bool dlg_is_identifier(const dlg_token *token) {
  return token->kind == DLG_TOKEN_NAME && !token->symbol->word;
}

static inline bool dlg_is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool dlg_is_one_of(char c, const char *set) {
  return c && strchr(set, c);
}

#endif
