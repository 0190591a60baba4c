/* The types of operators' results, and the conversions of their operands. */
#include "lang/opencl/parser.h"

_Noreturn static void bad_operands(ir_compiler *c, const dlg_token *at, const char *op,
                                   const ir_node *first, const ir_node *second) {
  dlg_parse_bad_operands(c, IR_MISTAKE, at, op, first, second);
}

static bool is_pointer(const ir_node *node) {
  return node->type->kind == IR_POINTER;
}

static ir_node *as_int(ir_compiler *c, ir_node *truth) {
  return dlg_ir_convert(c, truth, dlg_ir_basic(c, IR_INT));
}

static const ir_type *unsigned_for(ir_compiler *c, const ir_type *type) {
  return dlg_ir_integer_of_size(c, dlg_max(dlg_ir_size(type), 4), false);
}

/* ---- Scalars ---- */

static ir_node *in_type(ir_compiler *c, ir_operator op, const ir_type *type, ir_node *left,
                        ir_node *right) {
  left = dlg_ir_convert(c, left, type);
  return dlg_parse_fold(c, dlg_ir_binary(c, op, left, dlg_ir_convert(c, right, type)));
}

/* The count is taken modulo the width of `type`, and bits may be shifted into its sign. */
static ir_node *shift(ir_compiler *c, ir_operator op, const ir_type *type, ir_node *left,
                      ir_node *right) {
  ir_node *last_bit = dlg_ir_number(c, right->at, IR_UINT, 8 * dlg_ir_size(type) - 1);
  ir_node *count = in_type(c, IR_BIT_AND, last_bit->type, right, last_bit);
  left = dlg_ir_convert(c, left,
                        op == IR_SHIFT_LEFT ? unsigned_for(c, type) : dlg_ir_promoted(c, type));
  return dlg_ir_convert(c, dlg_parse_fold(c, dlg_ir_binary(c, op, left, count)), type);
}

static ir_node *logical(ir_compiler *c, ir_operator op, ir_node *left, ir_node *right) {
  left = dlg_cl_condition(c, left);
  return dlg_ir_logical(c, op, left, dlg_cl_condition(c, right));
}

/* As GNU C has it, a `void *` counts bytes. */
static ir_node *countable(ir_compiler *c, const dlg_token *at, ir_node *pointer) {
  const ir_type *target = pointer->type->of;
  if (target->kind != IR_VOID) return dlg_cl_complete(c, at, target), pointer;
  const ir_type *byte = dlg_ir_qualified(c, dlg_ir_basic(c, IR_CHAR), target->qualifiers);
  return dlg_ir_convert(c, pointer, dlg_ir_pointer(c, byte));
}

static ir_node *pointer_operation(ir_compiler *c, const dlg_token *at, ir_operator op,
                                  ir_node *left, ir_node *right) {
  if (op == IR_ADD && !is_pointer(left)) return pointer_operation(c, at, op, right, left);
  if ((op == IR_ADD || op == IR_SUBTRACT) && is_pointer(left) && dlg_ir_is_integer(right->type)) {
    right = dlg_ir_convert(c, right, dlg_ir_promoted(c, right->type));
    return dlg_ir_convert(c, dlg_ir_binary(c, op, countable(c, at, left), right), left->type);
  }
  if (op == IR_SUBTRACT && is_pointer(left) && is_pointer(right)) {
    left = countable(c, at, left);
    return dlg_ir_binary(c, op, left, dlg_ir_convert(c, right, left->type));
  }
  if (!dlg_ir_operators[op].compares)
    bad_operands(c, at, dlg_ir_operators[op].spelling, left, right);
  const ir_type *type = (is_pointer(left) ? left : right)->type;
  left = dlg_cl_convert(c, left, type);
  return as_int(c, dlg_parse_fold(c, dlg_ir_binary(c, op, left, dlg_cl_convert(c, right, type))));
}

/* ---- Lanes ---- */

/* True has every bit set, in an integer as wide as the lane that was tested. */
static ir_node *as_mask(ir_compiler *c, ir_node *truth, const ir_type *tested) {
  ir_node *bits = dlg_parse_fold(c, dlg_ir_unary(c, IR_NEGATE, as_int(c, truth)));
  return dlg_ir_convert(c, bits, dlg_ir_integer_of_size(c, dlg_ir_size(tested), true));
}

/* Lanes wrap where C's integers would overflow. */
static const ir_type *working_type(ir_compiler *c, ir_operator op, const ir_type *lane) {
  bool may_overflow = op == IR_ADD || op == IR_SUBTRACT || op == IR_MULTIPLY || op == IR_NEGATE;
  return may_overflow && dlg_ir_is_integer(lane) ? unsigned_for(c, lane) : dlg_ir_promoted(c, lane);
}

static ir_node *make_lane(ir_compiler *c, const cl_recipe *recipe, ir_nodes lanes) {
  ir_operator op = (ir_operator)((const ir_operator_info *)recipe->details - dlg_ir_operators);
  ir_node *left = lanes.items[0];
  ir_node *right = ir_last(lanes);
  const ir_type *lane = left->type->bare;
  const ir_type *type = working_type(c, op, lane);
  if (op == IR_NOT) return as_mask(c, dlg_ir_not(c, dlg_cl_condition(c, left)), lane);
  if (op == IR_AND || op == IR_OR) return as_mask(c, logical(c, op, left, right), lane);
  if (ir_is_shift(op)) return shift(c, op, lane, left, right);
  ir_node *result = lanes.count == 1
                        ? dlg_parse_fold(c, dlg_ir_unary(c, op, dlg_ir_convert(c, left, type)))
                        : in_type(c, op, type, left, right);
  return dlg_ir_operators[op].compares ? as_mask(c, result, lane) : dlg_ir_convert(c, result, lane);
}

static ir_node *on_lanes(ir_compiler *c, const dlg_token *at, ir_operator op, ir_nodes operands) {
  const ir_operator_info *info = &dlg_ir_operators[op];
  return dlg_cl_lanewise(c, &(cl_recipe){at, info->name, NULL, make_lane, info}, operands);
}

static ir_node *vector_operation(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *left,
                                 ir_node *right) {
  const ir_type *vector = (cl_lanes(left->type) ? left : right)->type->bare;
  if (!cl_lanes(left->type)) left = dlg_ir_convert(c, left, cl_lane_type(vector));
  if (!cl_lanes(right->type))
    right = dlg_ir_convert(c, right, cl_lane_type(vector));
  else if (ir_is_shift(op) ? cl_lanes(right->type) != cl_lanes(vector)
                           : right->type->bare != vector)
    bad_operands(c, at, dlg_ir_operators[op].spelling, left, right);
  return on_lanes(c, at, op, IR_NODES(left, right));
}

/* ---- Operators ---- */

ir_node *dlg_cl_binary(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *left,
                       ir_node *right) {
  left = dlg_cl_value(c, left);
  right = dlg_cl_value(c, right);
  bool has_vector = cl_lanes(left->type) || cl_lanes(right->type);
  if ((op == IR_AND || op == IR_OR) && !has_vector) return as_int(c, logical(c, op, left, right));
  if (is_pointer(left) || is_pointer(right)) return pointer_operation(c, at, op, left, right);
  if ((cl_is_half(left->type) && cl_is_number(right->type)) ||
      (cl_is_half(right->type) && cl_is_number(left->type)))
    return dlg_cl_half_binary(c, at, op, left, right);
  if (!dlg_ir_suits(op, cl_lane_type(left->type)) || !dlg_ir_suits(op, cl_lane_type(right->type)))
    bad_operands(c, at, dlg_ir_operators[op].spelling, left, right);
  if (has_vector) return vector_operation(c, at, op, left, right);
  if (ir_is_shift(op)) return shift(c, op, dlg_ir_promoted(c, left->type), left, right);
  ir_node *result = in_type(c, op, dlg_ir_common(c, left->type, right->type), left, right);
  return dlg_ir_operators[op].compares ? as_int(c, result) : result;
}

static ir_node *address_of(ir_compiler *c, const dlg_token *at, ir_node *place) {
  bool is_compound_literal =
      place->kind == IR_AGGREGATE || (place->kind == IR_SEQUENCE && place->type->record);
  if (!dlg_ir_is_lvalue(place) && !is_compound_literal)
    ir_error(c, at, "only an lvalue has an address");
  return dlg_ir_address(c, place);
}

ir_node *dlg_cl_unary(ir_compiler *c, const dlg_token *token, ir_node *operand) {
  const char *text = token->symbol->text;
  if (*text == '&') return address_of(c, token, operand);
  operand = dlg_cl_value(c, operand);
  if (*text == '*' && is_pointer(operand)) return dlg_ir_dereference(c, operand);
  if (*text == '!' && !cl_lanes(operand->type))
    return as_int(c, dlg_parse_fold(c, dlg_ir_not(c, dlg_cl_condition(c, operand))));
  if (cl_is_half(operand->type) && *text != '*') return dlg_cl_half_unary(c, token, operand);
  ir_operator op = dlg_ir_unary_operator(text);
  if (*text == '*' || !dlg_ir_suits(op, cl_lane_type(operand->type)))
    bad_operands(c, token, text, operand, NULL);
  if (cl_lanes(operand->type)) return on_lanes(c, token, op, IR_NODES(operand));
  return dlg_parse_fold(
      c, dlg_ir_unary(c, op, dlg_ir_convert(c, operand, dlg_ir_promoted(c, operand->type))));
}

/* ---- Choices and subscripts ---- */

/* Two pointers meet in the first's type, unless the second says less of what it points to. */
static const ir_type *common_pointer(ir_compiler *c, const ir_node *yes, const ir_node *no) {
  if (!is_pointer(no) || no->kind == IR_INTEGER) return (is_pointer(yes) ? yes : no)->type;
  if (!is_pointer(yes) || yes->kind == IR_INTEGER) return no->type;
  const ir_type *first = yes->type->of;
  const ir_type *second = no->type->of;
  return dlg_ir_pointer(c, dlg_ir_qualified(c, second->kind == IR_VOID ? second : first,
                                            first->qualifiers | second->qualifiers));
}

static const ir_type *choice_type(ir_compiler *c, const ir_node *yes, const ir_node *no) {
  if (yes->type->kind == IR_VOID || no->type->kind == IR_VOID) return dlg_ir_basic(c, IR_VOID);
  if (cl_is_scalar_number(yes->type) && cl_is_scalar_number(no->type))
    return dlg_cl_common(c, yes->type, no->type);
  if (is_pointer(yes) || is_pointer(no)) return common_pointer(c, yes, no)->bare;
  return (cl_lanes(no->type) ? no : yes)->type->bare;
}

/* Both sides are worked out, and the top bit of each lane of the condition chooses. */
static ir_node *choose_lanes(ir_compiler *c, ir_node *condition, ir_node *yes, ir_node *no) {
  bool are_alike = yes->type->bare == no->type->bare;
  const ir_type *type = dlg_cl_vector(
      c, cl_lane_type(are_alike ? yes->type : choice_type(c, yes, no)), cl_lanes(condition->type));
  yes = dlg_cl_convert(c, yes, type);
  no = dlg_cl_convert(c, no, type);
  return dlg_cl_call_built_in(c, condition->at, &dlg_ir_built_ins[IR_FN_SELECT],
                              IR_NODES(no, yes, condition));
}

ir_node *dlg_cl_choose(ir_compiler *c, ir_node *condition, ir_node *yes, ir_node *no) {
  yes = dlg_cl_value(c, yes);
  no = dlg_cl_value(c, no);
  if (cl_lanes(condition->type)) {
    if (!cl_is_number(yes->type) || !cl_is_number(no->type))
      bad_operands(c, condition->at, "?:", yes, no);
    return choose_lanes(c, dlg_cl_value(c, condition), yes, no);
  }
  condition = dlg_cl_condition(c, condition);
  const ir_type *type = choice_type(c, yes, no);
  if (type->kind == IR_VOID) {
    yes = dlg_ir_cast(c, yes, type);
    no = dlg_ir_cast(c, no, type);
  } else {
    yes = dlg_cl_convert(c, yes, type);
    no = dlg_cl_convert(c, no, type);
  }
  ir_node *chosen = condition->kind != IR_INTEGER ? NULL : condition->integer ? yes : no;
  if (chosen && chosen->type == type) return chosen;
  return dlg_ir_choice(c, type, condition, yes, no);
}

/* Which lane of the whole vector a lane of the swizzle is. */
static ir_node *picked_lane(ir_compiler *c, const ir_node *swizzle, ir_node *index) {
  ir_node *picks = dlg_ir_number(c, index->at, IR_ULONG, swizzle->swizzle.picks);
  index = dlg_cl_binary(c, index->at, IR_MULTIPLY, index, dlg_ir_number(c, index->at, IR_INT, 4));
  return in_type(c, IR_BIT_AND, picks->type, shift(c, IR_SHIFT_RIGHT, picks->type, picks, index),
                 dlg_ir_number(c, index->at, IR_INT, 15));
}

/* Clang lets a vector be indexed like an array. */
static ir_node *index_vector(ir_compiler *c, ir_node *vector, ir_node *index) {
  if (!dlg_ir_is_integer(index->type)) bad_operands(c, vector->at, "[]", vector, index);
  if (vector->kind == IR_SWIZZLE)
    return index_vector(c, vector->swizzle.vector, picked_lane(c, vector, index));
  if (index->kind == IR_INTEGER && index->integer < cl_lanes(vector->type))
    return dlg_cl_lane(c, vector, (unsigned)index->integer);
  const ir_type *lane = dlg_ir_qualified(c, cl_lane_type(vector->type), vector->type->qualifiers);
  return dlg_cl_index(c, dlg_ir_convert(c, dlg_ir_address(c, vector), dlg_ir_pointer(c, lane)),
                      index);
}

ir_node *dlg_cl_index(ir_compiler *c, ir_node *array, ir_node *index) {
  index = dlg_cl_value(c, index);
  if (cl_lanes(array->type)) return index_vector(c, array, index);
  array = dlg_cl_value(c, array);
  if (is_pointer(array) == is_pointer(index) ||
      !dlg_ir_is_integer((is_pointer(array) ? index : array)->type))
    bad_operands(c, array->at, "[]", array, index);
  return dlg_ir_dereference(c, pointer_operation(c, array->at, IR_ADD, array, index));
}
