/* The operators of the tree. They mean what they do in C, with two things defined that C leaves
 * open: a shift by the width or more shifts everything out, and a real that is too large for an
 * integer saturates. Both are as in CUDA. */
#ifndef DLG_IR_OPERATORS_H
#define DLG_IR_OPERATORS_H

#include "lang/ir/types.h"

typedef enum ir_operator {
  IR_SET, /* of an assignment that only stores */
  IR_ADD,
  IR_SUBTRACT,
  IR_MULTIPLY,
  IR_DIVIDE,
  IR_REMAINDER,
  IR_BIT_AND,
  IR_BIT_OR,
  IR_BIT_XOR,
  IR_SHIFT_LEFT,
  IR_SHIFT_RIGHT,
  IR_LESS,
  IR_GREATER,
  IR_AT_MOST,
  IR_AT_LEAST,
  IR_EQUAL,
  IR_UNEQUAL,
  IR_AND,
  IR_OR,
  IR_PLUS, /* from here they have one operand */
  IR_NEGATE,
  IR_NOT,
  IR_COMPLEMENT
} ir_operator;

typedef struct ir_operator_info {
  const char *spelling; /* IR_SET has none, so that "=" can follow any */
  const char *name;
  int precedence; /* of a binary one, from 1 for || upward */
  bool takes_only_integers, compares;
} ir_operator_info;

extern const ir_operator_info dlg_ir_operators[];

/* The spelling must be that of an operator. An assignment's, such as "<<=", gives what it applies.
 */
ir_operator dlg_ir_binary_operator(const char *spelling);
ir_operator dlg_ir_unary_operator(const char *spelling);
/* Whether it takes a number of that type. */
bool dlg_ir_suits(ir_operator op, const ir_type *type);

static inline bool ir_is_shift(ir_operator op) {
  return op == IR_SHIFT_LEFT || op == IR_SHIFT_RIGHT;
}

static inline bool ir_is_equality(ir_operator op) {
  return op == IR_EQUAL || op == IR_UNEQUAL;
}

#endif
