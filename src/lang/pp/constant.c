#include "lang/pp/constant.h"

unsigned dlg_digit_value(char c) {
  if (dlg_is_digit(c)) return (unsigned)(c - '0');
  c = dlg_lower(c);
  return c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10) : 16;
}

const char *dlg_read_integer(const char *text, uint64_t *value) {
  unsigned base = text[0] == '0' ? 8 : 10;
  if (text[0] == '0' && dlg_is_one_of(text[1], "xXbB")) {
    base = dlg_lower(text[1]) == 'x' ? 16 : 2;
    text += 2;
  }
  for (*value = 0; dlg_digit_value(*text) < base; text++) {
    if (*value > (UINT64_MAX - dlg_digit_value(*text)) / base) return NULL;
    *value = *value * base + dlg_digit_value(*text);
  }
  return text;
}

/* Reads one character of a literal, which may be an escape. */
static unsigned char take_literal_char(const char **text) {
  static const char letters[] = "abefnrtv";
  static const char meant[] = "\a\b\033\f\n\r\t\v";
  const char *at = *text;
  unsigned value = (unsigned char)*at++;
  if (value == '\\' && *at == 'x') {
    for (value = 0, at++; dlg_digit_value(*at) < 16; at++)
      value = value * 16 + dlg_digit_value(*at);
  } else if (value == '\\' && dlg_digit_value(*at) < 8) {
    for (value = 0; dlg_digit_value(*at) < 8 && at - *text <= 3; at++)
      value = value * 8 + dlg_digit_value(*at);
  } else if (value == '\\') {
    const char *letter = strchr(letters, *at);
    value = (unsigned char)(letter ? meant[letter - letters] : *at);
    at++;
  }
  *text = at;
  return (unsigned char)value;
}

static const char *literal_body(const dlg_token *token) {
  return token->symbol->text + (token->symbol->text[0] == 'L' ? 2 : 1);
}

int32_t dlg_char_value(const dlg_token *token) {
  const char *end = token->symbol->text + token->symbol->length - 1;
  uint32_t value = 0;
  size_t count = 0;
  for (const char *at = literal_body(token); at < end; count++)
    value = value << 8 | take_literal_char(&at);
  return count == 1 && value > 127 ? (int32_t)value - 256 : (int32_t)value;
}

void dlg_string_value(const dlg_token *token, dlg_text *out) {
  const char *end = token->symbol->text + token->symbol->length - 1;
  for (const char *at = literal_body(token); at < end;) {
    unsigned char byte = take_literal_char(&at);
    dlg_text_append(out, &byte, 1);
  }
}

int dlg_precedence(const dlg_token *token) {
  const char *text = token->symbol->text;
  if (token->kind != DLG_TOKEN_PUNCT || token->symbol->length > 2) return 0;
  switch (text[0]) {
  case '|': return text[1] == '|' ? 1 : text[1] ? 0 : 3;
  case '&': return text[1] == '&' ? 2 : text[1] ? 0 : 5;
  case '^': return text[1] ? 0 : 4;
  case '=':
  case '!': return text[1] ? 6 : 0;
  case '<':
  case '>': return text[1] == text[0] ? 8 : 7;
  case '+':
  case '-': return text[1] ? 0 : 9;
  case '*':
  case '/':
  case '%': return text[1] ? 0 : 10;
  default: return 0;
  }
}

typedef struct number {
  uint64_t bits;
  bool is_unsigned;
} number;

typedef struct evaluation {
  dlg_lang_unit *unit;
  const dlg_token *next, *end;
  dlg_token past_end;
  int depth;
  int unevaluated; /* how many of the enclosing operands are not evaluated */
} evaluation;

static const dlg_token *peek(const evaluation *e) {
  return e->next != e->end && e->unit->status == DLGPU_OK ? e->next : &e->past_end;
}

static const dlg_token *take(evaluation *e) {
  const dlg_token *token = peek(e);
  if (token != &e->past_end) e->next++;
  return token;
}

static void unexpected(evaluation *e, const dlg_token *token) {
  if (token->kind == DLG_TOKEN_END)
    dlg_lang_error(e->unit, token, "the constant expression is incomplete");
  else
    dlg_lang_error(e->unit, token, "'%s' cannot stand here in an integer constant expression",
                   token->symbol->text);
}

static void expect(evaluation *e, const char *text) {
  const dlg_token *token = take(e);
  if (!dlg_is(token, text)) unexpected(e, token);
}

static void descend(evaluation *e) {
  if (++e->depth > DLG_MAX_NESTING)
    dlg_lang_fail(e->unit, DLGPU_ERR_LIMIT, peek(e), "the expression nests more than %d deep",
                  DLG_MAX_NESTING);
}

static number truth(bool value) {
  return (number){value, false};
}

static number literal(evaluation *e, const dlg_token *token) {
  number result = {0};
  const char *suffix = dlg_read_integer(token->symbol->text, &result.bits);
  if (!suffix || suffix[strspn(suffix, "uUlL")]) unexpected(e, token);
  result.is_unsigned = result.bits > INT64_MAX || (suffix && strpbrk(suffix, "uU"));
  return result;
}

static number conditional(evaluation *e);

static number unary(evaluation *e) {
  const dlg_token *token = take(e);
  if (token->kind == DLG_TOKEN_NUMBER) return literal(e, token);
  if (token->kind == DLG_TOKEN_CHAR) return (number){(uint64_t)dlg_char_value(token), false};
  if (dlg_is(token, "defined")) return truth(take(e)->symbol->is_assumed);
  if (token->kind == DLG_TOKEN_NAME) return (number){(uint64_t)token->symbol->assumed_as, false};
  char sign = token->symbol->text[0];
  if (token->symbol->length != 1 || !dlg_is_one_of(sign, "(+-~!")) {
    unexpected(e, token);
    return truth(false);
  }
  descend(e);
  number value = sign == '(' ? conditional(e) : unary(e);
  e->depth--;
  if (sign == '(') expect(e, ")");
  if (sign == '-') value.bits = 0 - value.bits;
  if (sign == '~') value.bits = ~value.bits;
  return sign == '!' ? truth(!value.bits) : value;
}

static bool is_negative(number value) {
  return !value.is_unsigned && value.bits > INT64_MAX;
}

static uint64_t magnitude(number value) {
  return is_negative(value) ? 0 - value.bits : value.bits;
}

static bool is_less(number a, number b) {
  return is_negative(a) != is_negative(b) ? is_negative(a) : a.bits < b.bits;
}

static number shift(bool leftward, number a, uint64_t count) {
  uint64_t fill = !leftward && is_negative(a) ? UINT64_MAX : 0;
  if (count >= 64) return (number){fill, a.is_unsigned};
  return (number){leftward ? a.bits << count : ((a.bits ^ fill) >> count) ^ fill, a.is_unsigned};
}

static uint64_t divide(evaluation *e, const dlg_token *op, number a, number b) {
  uint64_t divisor = magnitude(b);
  if (!divisor) {
    if (!e->unevaluated) dlg_lang_error(e->unit, op, "division by zero in a constant expression");
    return 0;
  }
  bool wants_rest = dlg_is(op, "%");
  uint64_t result = wants_rest ? magnitude(a) % divisor : magnitude(a) / divisor;
  return is_negative(a) != (!wants_rest && is_negative(b)) ? 0 - result : result;
}

static number apply(evaluation *e, const dlg_token *op, number a, number b) {
  if (dlg_is(op, "<<") || dlg_is(op, ">>")) return shift(dlg_is(op, "<<"), a, b.bits);
  bool is_unsigned = a.is_unsigned || b.is_unsigned;
  a.is_unsigned = b.is_unsigned = is_unsigned;
  bool is_long = op->symbol->length == 2;
  switch (op->symbol->text[0]) {
  case '|': return is_long ? truth(a.bits || b.bits) : (number){a.bits | b.bits, is_unsigned};
  case '&': return is_long ? truth(a.bits && b.bits) : (number){a.bits & b.bits, is_unsigned};
  case '^': return (number){a.bits ^ b.bits, is_unsigned};
  case '=': return truth(a.bits == b.bits);
  case '!': return truth(a.bits != b.bits);
  case '<': return truth(is_long ? !is_less(b, a) : is_less(a, b));
  case '>': return truth(is_long ? !is_less(a, b) : is_less(b, a));
  case '+': return (number){a.bits + b.bits, is_unsigned};
  case '-': return (number){a.bits - b.bits, is_unsigned};
  case '*': return (number){a.bits * b.bits, is_unsigned};
  default: return (number){divide(e, op, a, b), is_unsigned};
  }
}

static number binary(evaluation *e, int loosest) {
  number left = unary(e);
  for (int level; (level = dlg_precedence(peek(e))) >= loosest;) {
    const dlg_token *op = take(e);
    bool is_decided = left.bits ? dlg_is(op, "||") : dlg_is(op, "&&");
    e->unevaluated += is_decided;
    e->depth++;
    number right = binary(e, level + 1);
    e->depth--;
    e->unevaluated -= is_decided;
    left = apply(e, op, left, right);
  }
  return left;
}

static number arm(evaluation *e, bool is_taken) {
  descend(e);
  e->unevaluated += !is_taken;
  number value = conditional(e);
  e->unevaluated -= !is_taken;
  e->depth--;
  return value;
}

static number conditional(evaluation *e) {
  number condition = binary(e, 1);
  if (!dlg_is(peek(e), "?")) return condition;
  take(e);
  number yes = arm(e, condition.bits);
  expect(e, ":");
  number no = arm(e, !condition.bits);
  return (number){condition.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
}

int64_t dlg_evaluate(dlg_lang_unit *unit, const dlg_token *at, const dlg_token *tokens,
                     size_t count) {
  evaluation e = {.unit = unit,
                  .next = tokens,
                  .end = count ? tokens + count : tokens,
                  .past_end = dlg_respell(unit, *at, DLG_TOKEN_END, "")};
  number value = conditional(&e);
  if (peek(&e) != &e.past_end) unexpected(&e, peek(&e));
  return (int64_t)value.bits;
}
