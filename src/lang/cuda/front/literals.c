/* Numbers, characters and strings. */
#include "lang/cuda/front/front.h"

#include "lang/pp/constant.h"

static const char *without_separators(cu_compiler *c, const char *text) {
  if (!strchr(text, '\'')) return text;
  char *digits = dlg_cu_alloc(c, strlen(text) + 1);
  for (char *out = digits; *text; text++)
    if (*text != '\'') *out++ = *text;
  return digits;
}

static cu_node *read_integer(cu_compiler *c, const dlg_token *at, const char *text) {
  uint64_t value;
  const char *suffix = dlg_read_integer(text, &value);
  if (!suffix) cu_error(c, at, "the number %.40s is too large", text);
  if (suffix[strspn(suffix, "uUlL")] || strlen(suffix) > 3)
    cu_error(c, at, "%.40s is no number", text);
  bool is_unsigned = strpbrk(suffix, "uU");
  size_t longs = strlen(suffix) - is_unsigned;
  cu_type_kind kind = longs > 1 ? CU_LLONG : longs ? CU_LONG : CU_INT;
  for (; kind < CU_ULLONG; kind++) {
    const cu_type *type = dlg_cu_basic(c, kind);
    bool is_signed = dlg_cu_is_signed(type);
    bool is_allowed = is_signed ? !is_unsigned : is_unsigned || text[0] == '0';
    if (is_allowed && value <= UINT64_MAX >> (64 - 8 * dlg_cu_size(type) + is_signed)) break;
  }
  return dlg_cu_integer(c, at, dlg_cu_basic(c, kind), value);
}

static cu_node *read_real(cu_compiler *c, const dlg_token *at, const char *text, bool is_hex) {
  static const char decimal[] = "0123456789";
  const char *digits = is_hex ? "0123456789abcdefABCDEF" : decimal;
  const char *end = text + (is_hex ? 2 : 0);
  end += strspn(end, digits);
  if (*end == '.') end += 1 + strspn(end + 1, digits);
  bool is_valid = !is_hex;
  if (dlg_lower(*end) == (is_hex ? 'p' : 'e')) {
    end += 1 + dlg_is_one_of(end[1], "+-");
    is_valid = dlg_is_digit(*end);
    end += strspn(end, decimal);
  }
  if (dlg_lower(*end) == 'l') cu_refuse(c, at, "'long double'");
  if (!is_valid || (*end && !dlg_is_listed(end, "f F")))
    cu_error(c, at, "%.40s is no number", text);
  cu_node *node =
      dlg_cu_make(c, CU_REAL, at, dlg_cu_basic(c, *end ? CU_FLOAT : CU_DOUBLE), NULL, NULL);
  node->text = dlg_cu_format(c, "%.*s", (int)(end - text), text);
  return node;
}

cu_node *dlg_cu_string(cu_compiler *c, const dlg_token *at, const char *text) {
  const cu_type *letter = dlg_cu_qualified(c, dlg_cu_basic(c, CU_CHAR), CU_CONST);
  cu_node *node = dlg_cu_make(c, CU_STRING, at,
                              dlg_cu_derived(c, CU_ARRAY, letter, strlen(text) + 1), NULL, NULL);
  node->text = text;
  return node;
}

static cu_node *make_string(cu_compiler *c, const dlg_token *at) {
  size_t length = c->scratch.length;
  const char *text = dlg_lang_keep(&c->unit, &c->scratch);
  dlg_cu_check(c);
  dlg_cu_spend(c, length / 8);
  if (strlen(text) != length) cu_refuse(c, at, "a NUL within a string");
  return dlg_cu_string(c, at, text);
}

static void require_plain(cu_compiler *c, const dlg_token *at) {
  const char *text = at->symbol->text;
  if (!dlg_is_one_of(text[0], "'\"") || strstr(text, "\\u") || strstr(text, "\\U"))
    cu_refuse(c, at, "a wide, raw or Unicode literal");
}

cu_node *dlg_cu_read_literal(cu_compiler *c) {
  const dlg_token *at = c->here.at;
  if (at->kind == DLG_TOKEN_NUMBER) {
    const char *text = without_separators(c, dlg_cu_take(c)->symbol->text);
    bool is_hex = text[0] == '0' && dlg_lower(text[1]) == 'x';
    return strpbrk(text, is_hex ? ".pP" : ".eE") ? read_real(c, at, text, is_hex)
                                                 : read_integer(c, at, text);
  }
  if (at->kind == DLG_TOKEN_CHAR) {
    require_plain(c, dlg_cu_take(c));
    int32_t value = dlg_char_value(at);
    return dlg_cu_integer(c, at, dlg_cu_basic(c, value == (int8_t)value ? CU_CHAR : CU_INT),
                          (uint64_t)value);
  }
  dlg_text_release(&c->scratch);
  while (c->here.at->kind == DLG_TOKEN_STRING) {
    require_plain(c, c->here.at);
    dlg_string_value(dlg_cu_take(c), &c->scratch);
  }
  return make_string(c, at);
}
