/* What the two parsers share: moving among tokens, and the parts of C that both languages keep. */
#ifndef DLG_PARSE_H
#define DLG_PARSE_H

#include "lang/ir/build.h"

/* ---- tokens.c ---- */

typedef struct parse_source {
  dlg_preprocessed program;
  uint8_t *packings; /* for each token, what #pragma pack says there; NULL if none does */

  /* Either may be NULL. The first is shown each token that is taken. The second gives the
   * definition of a function that a constant may call, or NULL if it is no such function. */
  void (*check_token)(ir_compiler *c, const dlg_token *token);
  const ir_function *(*constant_function)(ir_compiler *c, ir_function *declared);
} parse_source;

static inline bool dlg_parse_sees(const ir_compiler *c, const char *text) {
  return c->here.is_half_read ? strcmp(text, ">") == 0 : dlg_is(c->here.at, text);
}

/* Sets the limit on steps, reads `#pragma pack`, and moves to the first token. */
void dlg_parse_start(ir_compiler *c);
const dlg_token *dlg_parse_take(ir_compiler *c);
bool dlg_parse_accept(ir_compiler *c, const char *text);
const dlg_token *dlg_parse_expect(ir_compiler *c, const char *text);
const dlg_token *dlg_parse_expect_identifier(ir_compiler *c);
_Noreturn void dlg_parse_unexpected(ir_compiler *c, const char *wanted);
/* `second` may be NULL. */
_Noreturn void dlg_parse_bad_operands(ir_compiler *c, ir_blame blame, const dlg_token *at,
                                      const char *op, const ir_node *first, const ir_node *second);
/* The greatest alignment that `#pragma pack` allows at one of the program's tokens, or 0. */
size_t dlg_parse_packing(const ir_compiler *c, const dlg_token *token);
/* What a `#pragma unroll` before one of them asks, as a loop's `unroll`. */
uint16_t dlg_parse_unroll(ir_compiler *c, const dlg_token *token);

/* ---- literals.c ---- */

/* A number, a character, or strings in a row, with the types of C++. */
ir_node *dlg_parse_literal(ir_compiler *c);
/* The value of a real's digits, rounded once. */
double dlg_parse_real(ir_compiler *c, const char *digits, ir_type_kind kind);

/* ---- basic_types.c ---- */

/* The words of a type such as `unsigned long int`. */
typedef struct parse_basic_words {
  const dlg_token *main, *sign;
  int shorts, longs;
  bool is_any;
} parse_basic_words;

void dlg_parse_basic_word(ir_compiler *c, parse_basic_words *words);
ir_type_kind dlg_parse_basic_kind(ir_compiler *c, const parse_basic_words *words);

/* ---- jumps.c ---- */

/* What a jump may aim at in the function being read. */
typedef struct parse_jumps {
  ir_list labels; /* those that have been placed */
  ir_list gotos;
  size_t loops, switches; /* around the statement at hand */
} parse_jumps;

/* The rest of a goto, a break or a continue. */
ir_node *dlg_parse_jump(ir_compiler *c, const dlg_token *keyword);
ir_node *dlg_parse_label(ir_compiler *c, const dlg_token *name);
/* Takes back the labels after the first `count`, whose code is dropped. */
void dlg_parse_forget_labels(ir_compiler *c, size_t count);
/* At the end of a function: every goto must have its label. */
void dlg_parse_check_gotos(ir_compiler *c);
/* The expression `({ ... })`, whose value is that of the block's last statement. */
ir_node *dlg_parse_embedded(ir_compiler *c, const dlg_token *at, ir_node *block);

/* ---- constants.c ---- */

/* The node, or its value if its operands are integer constants. */
ir_node *dlg_parse_fold(ir_compiler *c, ir_node *node);
/* The same, however deep its constants lie. */
ir_node *dlg_parse_fold_whole(ir_compiler *c, ir_node *node);
/* What a constant lvalue holds, or NULL. */
ir_node *dlg_parse_known_value(ir_compiler *c, const ir_node *node);
/* False if it is no constant. */
bool dlg_parse_constant_real(ir_compiler *c, const ir_node *node, double *out);

/* ---- arithmetic.c: operators on the host ---- */

/* A value is 64 bits: an integer extended by its type, or the bits of a double. These are false
 * where the host may not speak for the device. */
bool dlg_parse_apply(ir_operator op, const ir_type *type, uint64_t a, uint64_t b, uint64_t *out);
bool dlg_parse_convert(const ir_type *from, const ir_type *to, uint64_t value, uint64_t *out);
bool dlg_parse_apply_built_in(const ir_node *call, uint64_t argument, uint64_t *out);
double dlg_parse_as_real(uint64_t value);
uint64_t dlg_parse_from_real(double real);

#endif
