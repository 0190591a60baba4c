/* The values of literals and of integer constant expressions. */
#ifndef DLG_PP_CONSTANT_H
#define DLG_PP_CONSTANT_H

#include "lang/pp/token.h"

/* Evaluates as #if does, in 64 bits. A name counts as its assumed value, or 0; `defined NAME`,
 * without brackets, tells whether it has one. `at` is blamed if there are no tokens. */
int64_t dlg_evaluate(dlg_lang_unit *unit, const dlg_token *at, const dlg_token *tokens,
                     size_t count);

/* How tightly a binary operator binds, from 1 for || upward; 0 if the token is none. */
int dlg_precedence(const dlg_token *token);

/* Reads an integer literal, and returns its suffix; NULL if it does not fit in 64 bits. */
const char *dlg_read_integer(const char *text, uint64_t *value);
/* 0 to 15, or 16 for what is no hexadecimal digit. */
unsigned dlg_digit_value(char c);
int32_t dlg_char_value(const dlg_token *token);
/* Appends the bytes that a string literal stands for. */
void dlg_string_value(const dlg_token *token, dlg_text *out);

#endif
