/* The keywords of a type such as `long unsigned int`, which come in any order. */
#include "lang/parse/parse.h"

void dlg_parse_basic_word(ir_compiler *c, parse_basic_words *words) {
  const dlg_token *at = dlg_parse_take(c);
  words->is_any = true;
  if (dlg_is(at, "short")) {
    words->shorts++;
  } else if (dlg_is(at, "long")) {
    words->longs++;
  } else {
    const dlg_token **place = strstr(at->symbol->text, "signed") ? &words->sign : &words->main;
    if (*place)
      ir_error(c, at, "'%s' cannot follow '%s'", at->symbol->text, (*place)->symbol->text);
    *place = at;
  }
}

ir_type_kind dlg_parse_basic_kind(ir_compiler *c, const parse_basic_words *words) {
  bool is_unsigned = words->sign && dlg_is(words->sign, "unsigned");
  const dlg_token *main = words->main;
  if (!main || dlg_is(main, "int")) {
    if (words->shorts) return is_unsigned ? IR_USHORT : IR_SHORT;
    return (words->longs > 1 ? IR_LLONG : words->longs ? IR_LONG : IR_INT) + is_unsigned;
  }
  if (words->longs) ir_refuse(c, main, "'long %s'", main->symbol->text);
  if (dlg_is(main, "char")) return is_unsigned ? IR_UCHAR : words->sign ? IR_SCHAR : IR_CHAR;
  if (words->sign || words->shorts)
    ir_error(c, main, "a '%s' has no such form", main->symbol->text);
  if (dlg_is(main, "void")) return IR_VOID;
  return dlg_is(main, "float") ? IR_FLOAT : dlg_is(main, "double") ? IR_DOUBLE : IR_BOOL;
}
