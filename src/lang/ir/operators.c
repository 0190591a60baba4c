#include "lang/ir/operators.h"

#include <string.h>

const ir_operator_info dlg_ir_operators[] = {
    [IR_SET] = {"", "set", 0, false, false},
    [IR_ADD] = {"+", "add", 9, false, false},
    [IR_SUBTRACT] = {"-", "subtract", 9, false, false},
    [IR_MULTIPLY] = {"*", "multiply", 10, false, false},
    [IR_DIVIDE] = {"/", "divide", 10, false, false},
    [IR_REMAINDER] = {"%", "modulo", 10, true, false},
    [IR_BIT_AND] = {"&", "bit_and", 5, true, false},
    [IR_BIT_OR] = {"|", "bit_or", 3, true, false},
    [IR_BIT_XOR] = {"^", "bit_xor", 4, true, false},
    [IR_SHIFT_LEFT] = {"<<", "shift_left", 8, true, false},
    [IR_SHIFT_RIGHT] = {">>", "shift_right", 8, true, false},
    [IR_LESS] = {"<", "less", 7, false, true},
    [IR_GREATER] = {">", "greater", 7, false, true},
    [IR_AT_MOST] = {"<=", "at_most", 7, false, true},
    [IR_AT_LEAST] = {">=", "at_least", 7, false, true},
    [IR_EQUAL] = {"==", "equal", 6, false, true},
    [IR_UNEQUAL] = {"!=", "unequal", 6, false, true},
    [IR_AND] = {"&&", "both", 2, false, false},
    [IR_OR] = {"||", "either", 1, false, false},
    [IR_PLUS] = {"+", "plus", 0, false, false},
    [IR_NEGATE] = {"-", "negate", 0, false, false},
    [IR_NOT] = {"!", "is_zero", 0, false, false},
    [IR_COMPLEMENT] = {"~", "complement", 0, true, false}};

static ir_operator find(const char *spelling, size_t length, ir_operator first, ir_operator last) {
  for (ir_operator op = first; op <= last; op++) {
    const char *own = dlg_ir_operators[op].spelling;
    if (own[0] == spelling[0] && strncmp(own, spelling, length) == 0 && !own[length]) return op;
  }
  return IR_SET;
}

ir_operator dlg_ir_binary_operator(const char *spelling) {
  size_t length = strlen(spelling);
  ir_operator op = find(spelling, length, IR_ADD, IR_OR);
  return op != IR_SET ? op : find(spelling, length - 1, IR_ADD, IR_SHIFT_RIGHT);
}

ir_operator dlg_ir_unary_operator(const char *spelling) {
  return find(spelling, 1, IR_PLUS, IR_COMPLEMENT);
}

bool dlg_ir_suits(ir_operator op, const ir_type *type) {
  return dlg_ir_operators[op].takes_only_integers ? dlg_ir_is_integer(type)
                                                  : dlg_ir_is_arithmetic(type);
}
