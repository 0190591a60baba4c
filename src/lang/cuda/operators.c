/* The types of operators' results, and the conversions of their operands. */
#include "lang/cuda/parser.h"

static ir_node *overloaded(ir_compiler *c, const dlg_token *at, const char *op, ir_node *first,
                           ir_node *second) {
  if (!first->type->record && !(second && second->type->record)) return NULL;
  return dlg_cu_overloaded(c, at, op, dlg_cu_arguments(c, at, first, second));
}

_Noreturn static void bad_operands(ir_compiler *c, const dlg_token *at, const char *op,
                                   const ir_node *first, const ir_node *second) {
  dlg_parse_bad_operands(c, IR_MISMATCH, at, op, first, second);
}

static const char *spelling(ir_operator op) {
  return dlg_ir_operators[op].spelling;
}

static bool is_pointer(const ir_node *node) {
  return node->type->kind == IR_POINTER;
}

static bool is_null_or_pointer(const ir_node *node) {
  return is_pointer(node) || node->type->kind == IR_NULLPTR || ir_is_integer_of(node, 0);
}

static ir_node *promote(ir_compiler *c, ir_node *value) {
  return dlg_cu_coerce(c, value, dlg_ir_promoted(c, value->type));
}

ir_node *dlg_cu_unary(ir_compiler *c, const dlg_token *token, ir_node *operand) {
  const char *text = token->symbol->text;
  ir_node *call = overloaded(c, token, text, operand, NULL);
  if (call) return call;
  if (*text == '!') return dlg_parse_fold(c, dlg_ir_not(c, dlg_cu_condition(c, operand)));
  bool names_function = *text == '*' || (*text == '&' && operand->kind == IR_INTEGER);
  if (names_function && dlg_cu_points_to_function(operand->type)) return operand;
  if (*text == '&') {
    operand = dlg_cu_as_place(c, operand);
    if (!dlg_ir_designates(operand)) ir_error(c, token, "only an lvalue has an address");
    return dlg_ir_address(c, operand);
  }
  ir_node *value = dlg_cu_scalar(c, operand);
  if (*text == '*' && is_pointer(value) && value->type->of->kind != IR_VOID)
    return dlg_ir_dereference(c, value);
  if (*text == '+' && is_pointer(value)) return value;
  ir_operator op = dlg_ir_unary_operator(text);
  if (*text == '*' || !dlg_ir_suits(op, value->type)) bad_operands(c, token, text, value, NULL);
  return dlg_parse_fold(c, dlg_ir_unary(c, op, promote(c, value)));
}

/* The type that two pointers, or a pointer and a null, meet in; or NULL. */
static const ir_type *common_pointer(ir_compiler *c, ir_node *a, ir_node *b) {
  if (!is_null_or_pointer(a) || !is_null_or_pointer(b)) return NULL;
  if (!is_pointer(a) || !is_pointer(b))
    return is_pointer(a) ? a->type : is_pointer(b) ? b->type : NULL;
  const ir_type *first =
      dlg_ir_pointer(c, dlg_ir_qualified(c, a->type->of, b->type->of->qualifiers));
  const ir_type *second =
      dlg_ir_pointer(c, dlg_ir_qualified(c, b->type->of, a->type->of->qualifiers));
  if (dlg_cu_rank(c, b, first, false) != CU_NO_MATCH) return first;
  return dlg_cu_rank(c, a, second, false) != CU_NO_MATCH ? second : NULL;
}

static ir_node *pointer_operation(ir_compiler *c, const dlg_token *at, ir_operator op,
                                  ir_node *left, ir_node *right) {
  if (op == IR_ADD && !is_pointer(left)) return pointer_operation(c, at, op, right, left);
  if ((op == IR_ADD || op == IR_SUBTRACT) && is_pointer(left)) {
    dlg_cu_complete(c, at, left->type->of);
    if (dlg_ir_is_integer(right->type)) return dlg_ir_binary(c, op, left, promote(c, right));
  }
  const ir_type *common = common_pointer(c, left, right);
  if (!common || (op != IR_SUBTRACT && !dlg_ir_operators[op].compares))
    bad_operands(c, at, spelling(op), left, right);
  left = dlg_cu_coerce(c, left, common);
  return dlg_parse_fold(c, dlg_ir_binary(c, op, left, dlg_cu_coerce(c, right, common)));
}

static ir_node *built_in_binary(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *left,
                                ir_node *right) {
  left = dlg_cu_scalar(c, left);
  right = dlg_cu_scalar(c, right);
  if (dlg_cu_points_to_function(left->type)) right = dlg_cu_convert(c, right, left->type);
  if (dlg_cu_points_to_function(right->type)) left = dlg_cu_convert(c, left, right->type);
  if (is_pointer(left) || is_pointer(right)) return pointer_operation(c, at, op, left, right);
  if (!dlg_ir_suits(op, left->type) || !dlg_ir_suits(op, right->type))
    bad_operands(c, at, spelling(op), left, right);
  const ir_type *common =
      ir_is_shift(op) ? dlg_ir_promoted(c, left->type) : dlg_ir_common(c, left->type, right->type);
  left = dlg_cu_coerce(c, left, common);
  right = dlg_cu_coerce(c, right, ir_is_shift(op) ? dlg_ir_basic(c, IR_UINT) : common);
  if (!c->lacks_doubles || common->kind != IR_DOUBLE || !dlg_ir_operators[op].compares)
    return dlg_parse_fold(c, dlg_ir_binary(c, op, left, right));
  dlg_cu_narrow_comparison(c, op, &left, &right);
  return dlg_parse_fold_whole(c, dlg_ir_binary(c, op, left, right));
}

ir_node *dlg_cu_binary(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *left,
                       ir_node *right) {
  ir_node *call = overloaded(c, at, spelling(op), left, right);
  if (call) return call;
  if (op != IR_AND && op != IR_OR) return built_in_binary(c, at, op, left, right);
  left = dlg_cu_condition(c, left);
  return dlg_ir_logical(c, op, left, dlg_cu_condition(c, right));
}

/* ---- Assignments ---- */

/* The place as a plain lvalue. */
static ir_node *writable(ir_compiler *c, const dlg_token *at, ir_node *place) {
  bool may_be_bits = place->kind == IR_CHOICE || place->kind == IR_SEQUENCE;
  if (c->cuda->has_bit_fields && may_be_bits && !dlg_ir_designates(place))
    ir_refuse(c, at, "assigning to a bit-field that is the result of another operator");
  if (!dlg_ir_designates(place) || place->type->kind == IR_ARRAY ||
      (place->type->qualifiers & IR_CONST))
    ir_error(c, at, "this '%s' cannot be assigned to", dlg_ir_type_name(c, place->type));
  return dlg_ir_is_lvalue(place) ? place : dlg_ir_dereference(c, dlg_ir_address(c, place));
}

/* `place = place op value`, with the place worked out once, after the value. */
static ir_node *spelled_out(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *place,
                            ir_node *value) {
  ir_node *steps = dlg_ir_sequence(c, at, IR_NO_NODES);
  if (value->has_effects) value = dlg_ir_hold(c, steps, value);
  place = dlg_ir_steady(c, steps, place);
  ir_node *result = dlg_cu_coerce(c, built_in_binary(c, at, op, place, value), place->type);
  return dlg_ir_conclude(c, steps, dlg_ir_store(c, place, result));
}

static ir_node *compound(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *place,
                         ir_node *value) {
  value = dlg_cu_scalar(c, value);
  if (place->type->kind == IR_RECORD || is_pointer(value))
    bad_operands(c, at, dlg_ir_format(c, "%s=", spelling(op)), place, value);
  const ir_node *result = built_in_binary(c, at, op, place, value);
  if (!dlg_ir_is_plain_update(place, result) ||
      (c->lacks_doubles && result->type->kind == IR_DOUBLE))
    return spelled_out(c, at, op, place, value);
  return dlg_ir_update(c, op, place, result->binary.right);
}

/* An assignment's right side comes first, even where the operator is a function. */
static ir_node *value_first(ir_compiler *c, ir_node *result) {
  ir_node *call = result->kind == IR_DEREFERENCE ? result->pointer : result;
  ir_nodes operands = dlg_ir_children(call);
  if (operands.count != 2 || !operands.items[0]->has_effects) return result;
  ir_node *steps = dlg_ir_sequence(c, call->at, IR_NO_NODES);
  operands.items[1] = dlg_ir_hold(c, steps, operands.items[1]);
  dlg_ir_append(c, steps, call);
  return call == result ? steps : dlg_ir_dereference(c, steps);
}

/* So it does for a struct, whose place OpenCL's compilers would work out first. */
static ir_node *store_record(ir_compiler *c, ir_node *place, ir_node *value) {
  const uint64_t stores = IR_KIND(IR_ASSIGN) | IR_KIND(IR_POSTFIX);
  if (place->kind == IR_VARIABLE || !(dlg_ir_contains(c, place, stores) ||
                                      dlg_ir_contains(c, value, stores | IR_KIND(IR_ADDRESS))))
    return dlg_ir_store(c, place, value);
  ir_node *steps = dlg_ir_sequence(c, place->at, IR_NO_NODES);
  value = dlg_ir_hold(c, steps, value);
  return dlg_ir_append(c, steps, dlg_ir_store(c, place, value));
}

/* The assignment that every class has beats any that needs a conversion. It beats a template too,
 * unless that saves adding a const. */
static ir_node *own_assignment(ir_compiler *c, const dlg_token *at, ir_node *left, ir_node *right) {
  cu_call call = {.name = dlg_cu_member_name(c, at, left->type, "operator="),
                  .args = dlg_cu_arguments(c, at, left, right),
                  .is_operator = true,
                  .is_implicit = true};
  ir_function *f = dlg_cu_resolve(c, &call);
  if (!f) return NULL;
  const ir_type *param = ((ir_variable *)f->params.items[1])->type;
  bool saves_const = param->kind == IR_REFERENCE && !param->is_rvalue && !param->of->qualifiers;
  return !f->cuda->declaration->header || saves_const ? dlg_cu_invoke(c, &call, f) : NULL;
}

ir_node *dlg_cu_assign(ir_compiler *c, const dlg_token *token, ir_node *left, ir_node *right) {
  ir_operator op = dlg_ir_binary_operator(token->symbol->text);
  bool is_record = left->type->kind == IR_RECORD;
  ir_node *call = op == IR_SET && is_record && right->type->bare == left->type->bare
                      ? own_assignment(c, token, left, right)
                      : overloaded(c, token, token->symbol->text, left, right);
  if (call) return value_first(c, call);
  if (is_record && left->type->record->cuda->holds_assigner)
    ir_refuse(c, token, "assigning a struct whose field has its own operator=");
  if (dlg_cu_is_bit_field(c, left)) return dlg_cu_assign_bits(c, token, op, left, right, false);
  left = writable(c, token, left);
  if (op != IR_SET) return compound(c, token, op, left, right);
  /* An assignment makes no new object, but only reads one. */
  const ir_type *source = dlg_cu_reference(c, dlg_ir_qualified(c, left->type, IR_CONST), false);
  right = dlg_cu_has_lifetime(left->type) ? dlg_ir_dereference(c, dlg_cu_convert(c, right, source))
                                          : dlg_cu_convert(c, right, left->type);
  return is_record ? store_record(c, left, right) : dlg_ir_store(c, left, right);
}

ir_node *dlg_cu_step(ir_compiler *c, const dlg_token *token, ir_node *operand, bool is_postfix) {
  const char *text = token->symbol->text;
  ir_node *call =
      overloaded(c, token, text, operand, is_postfix ? dlg_ir_number(c, token, IR_INT, 0) : NULL);
  if (call) return call;
  if (operand->type->record || operand->type->kind == IR_BOOL)
    bad_operands(c, token, text, operand, NULL);
  ir_operator op = *text == '+' ? IR_ADD : IR_SUBTRACT;
  ir_node *one = dlg_ir_number(c, token, IR_INT, 1);
  if (dlg_cu_is_bit_field(c, operand))
    return dlg_cu_assign_bits(c, token, op, operand, one, is_postfix);
  operand = writable(c, token, operand);
  ir_node *step = compound(c, token, op, operand, one);
  return is_postfix ? dlg_ir_update(c, op, operand, NULL) : step;
}

/* ---- Choices and subscripts ---- */

static const ir_type *choice_type(ir_compiler *c, ir_node *yes, ir_node *no) {
  if (yes->type->bare == no->type->bare) return yes->type->bare;
  if (dlg_cu_points_to_function(yes->type)) return yes->type->bare;
  if (dlg_cu_points_to_function(no->type)) return no->type->bare;
  if (dlg_ir_is_arithmetic(yes->type) && dlg_ir_is_arithmetic(no->type))
    return dlg_ir_common(c, dlg_cu_widened(c, yes)->type, dlg_cu_widened(c, no)->type);
  const ir_type *pointer = common_pointer(c, yes, no);
  if (pointer) return pointer->bare;
  bool takes_no = dlg_cu_rank(c, no, yes->type, true) != CU_NO_MATCH;
  if (takes_no == (dlg_cu_rank(c, yes, no->type, true) != CU_NO_MATCH))
    bad_operands(c, yes->at, "?:", yes, no);
  return (takes_no ? yes : no)->type->bare;
}

ir_node *dlg_cu_choose(ir_compiler *c, ir_node *condition, ir_node *yes, ir_node *no) {
  condition = dlg_cu_condition(c, condition);
  const ir_type *type = dlg_ir_qualified(c, yes->type, no->type->qualifiers);
  if (yes->type->bare != no->type->bare || type->kind == IR_ARRAY || !dlg_ir_designates(yes) ||
      !dlg_ir_designates(no) || dlg_cu_is_lvalue(yes) != dlg_cu_is_lvalue(no)) {
    yes = dlg_cu_value(c, yes);
    no = dlg_cu_value(c, no);
    type = choice_type(c, yes, no);
    if (type->kind != IR_VOID) {
      yes = dlg_cu_convert(c, yes, type);
      no = dlg_cu_convert(c, no, type);
      /* The result is a copy, even if the side that is taken is an object. */
      if (condition->kind == IR_INTEGER) no = dlg_cu_as_value(c, no);
      if (condition->kind == IR_INTEGER || dlg_ir_designates(no)) yes = dlg_cu_as_value(c, yes);
    }
  }
  if (condition->kind == IR_INTEGER) return condition->integer ? yes : no;
  return dlg_ir_choice(c, type, condition, yes, no);
}

ir_node *dlg_cu_index(ir_compiler *c, ir_node *array, ir_node *index) {
  ir_node *call =
      array->type->kind == IR_RECORD ? overloaded(c, array->at, "[", array, index) : NULL;
  if (call) return call;
  bool is_expiring = array->type->kind == IR_ARRAY && !dlg_cu_is_lvalue(array);
  array = dlg_cu_scalar(c, array);
  index = dlg_cu_scalar(c, index);
  if (!dlg_ir_is_integer((is_pointer(array) ? index : array)->type) ||
      is_pointer(array) == is_pointer(index))
    bad_operands(c, array->at, "[]", array, index);
  ir_node *element = dlg_ir_dereference(c, pointer_operation(c, array->at, IR_ADD, array, index));
  element->is_expiring = is_expiring;
  return element;
}
