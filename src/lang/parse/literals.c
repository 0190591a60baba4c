/* Numbers, characters and strings. */
#include "lang/parse/parse.h"

#include "lang/pp/constant.h"

#include <stdlib.h>

static const char *without_separators(ir_compiler *c, const char *text) {
  if (!strchr(text, '\'')) return text;
  char *digits = dlg_ir_alloc(c, strlen(text) + 1);
  for (char *out = digits; *text; text++)
    if (*text != '\'') *out++ = *text;
  return digits;
}

static ir_node *read_integer(ir_compiler *c, const dlg_token *at, const char *text) {
  uint64_t value;
  const char *suffix = dlg_read_integer(text, &value);
  if (!suffix) ir_error(c, at, "the number %.40s is too large", text);
  if (suffix[strspn(suffix, "uUlL")] || strlen(suffix) > 3)
    ir_error(c, at, "%.40s is no number", text);
  bool is_unsigned = strpbrk(suffix, "uU");
  size_t longs = strlen(suffix) - is_unsigned;
  ir_type_kind kind = longs > 1 ? IR_LLONG : longs ? IR_LONG : IR_INT;
  for (; kind < IR_ULLONG; kind++) {
    const ir_type *type = dlg_ir_basic(c, kind);
    bool is_signed = dlg_ir_is_signed(type);
    bool is_allowed = is_signed ? !is_unsigned : is_unsigned || text[0] == '0';
    if (is_allowed && value <= UINT64_MAX >> (64 - 8 * dlg_ir_size(type) + is_signed)) break;
  }
  return dlg_ir_number(c, at, kind, value);
}

/* strtod reads the caller's locale, but only for the point; so that goes into the exponent. */
double dlg_parse_real(ir_compiler *c, const char *digits, ir_type_kind kind) {
  bool is_hex = dlg_lower(digits[1]) == 'x';
  size_t whole = strcspn(digits, is_hex ? ".pP" : ".eE");
  const char *fraction = digits + whole + (digits[whole] == '.');
  size_t places = strcspn(fraction, is_hex ? "pP" : "eE");
  long long exponent = fraction[places] ? strtoll(fraction + places + 1, NULL, 10) : 0;
  if (llabs(exponent / 2) > INT32_MAX) exponent = exponent < 0 ? INT32_MIN : INT32_MAX;
  exponent -= (long long)places * (is_hex ? 4 : 1);
  const char *plain = dlg_ir_format(c, "%.*s%.*s%c%lld", (int)whole, digits, (int)places, fraction,
                                    is_hex ? 'p' : 'e', exponent);
  return kind == IR_FLOAT ? strtof(plain, NULL) : strtod(plain, NULL);
}

static ir_node *read_real(ir_compiler *c, const dlg_token *at, const char *text, bool is_hex) {
  static const char decimal[] = "0123456789";
  const char *allowed = is_hex ? "0123456789abcdefABCDEF" : decimal;
  const char *end = text + (is_hex ? 2 : 0);
  end += strspn(end, allowed);
  if (*end == '.') end += 1 + strspn(end + 1, allowed);
  bool is_valid = !is_hex;
  if (dlg_lower(*end) == (is_hex ? 'p' : 'e')) {
    end += 1 + dlg_is_one_of(end[1], "+-");
    is_valid = dlg_is_digit(*end);
    end += strspn(end, decimal);
  }
  if (dlg_lower(*end) == 'l') ir_refuse(c, at, "'long double'");
  if (!is_valid || (*end && !dlg_is_listed(end, c->opencl ? "f F h H" : "f F")))
    ir_error(c, at, "%.40s is no number", text);
  ir_type_kind kind = dlg_lower(*end) == 'f' ? IR_FLOAT : IR_DOUBLE;
  const char *digits = *end ? dlg_ir_format(c, "%.*s", (int)(end - text), text) : text;
  ir_node *node = dlg_ir_real(c, at, dlg_ir_basic(c, kind), dlg_parse_real(c, digits, kind));
  node->real.digits = digits;
  return node;
}

static bool has_unicode_escape(const char *text) {
  for (text = strchr(text, '\\'); text && text[1]; text = strchr(text + 2, '\\'))
    if (dlg_lower(text[1]) == 'u') return true;
  return false;
}

static void require_plain(ir_compiler *c, const dlg_token *at) {
  const char *text = at->symbol->text;
  if (!dlg_is_one_of(text[0], "'\"") || has_unicode_escape(text))
    ir_refuse(c, at, "a wide, raw or Unicode literal");
}

static ir_node *read_strings(ir_compiler *c) {
  const dlg_token *first = c->here.at;
  while (c->here.at->kind == DLG_TOKEN_STRING)
    require_plain(c, dlg_parse_take(c));
  dlg_text text = {0};
  for (const dlg_token *at = first; at < c->here.at; at++)
    dlg_string_value(at, &text);
  size_t length = text.length;
  return dlg_ir_bytes(c, first, dlg_ir_keep(c, &text), length);
}

ir_node *dlg_parse_literal(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  if (at->kind == DLG_TOKEN_STRING) return read_strings(c);
  if (at->kind == DLG_TOKEN_CHAR) {
    require_plain(c, dlg_parse_take(c));
    int32_t value = dlg_char_value(at);
    return dlg_ir_number(c, at, value == (int8_t)value ? IR_CHAR : IR_INT, (uint64_t)value);
  }
  const char *text = without_separators(c, dlg_parse_take(c)->symbol->text);
  bool is_hex = text[0] == '0' && dlg_lower(text[1]) == 'x';
  return strpbrk(text, is_hex ? ".pP" : ".eE") ? read_real(c, at, text, is_hex)
                                               : read_integer(c, at, text);
}
