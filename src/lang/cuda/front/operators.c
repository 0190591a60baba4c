/* The types of operators' results, and the conversions of their operands. */
#include "lang/cuda/front/front.h"

static cu_node *overloaded(cu_compiler *c, const dlg_token *at, const char *op, cu_node *first,
                           cu_node *second) {
  if (!first->type->record && !(second && second->type->record)) return NULL;
  return dlg_cu_overloaded(c, at, op, dlg_cu_make(c, CU_BRACES, at, NULL, first, second));
}

_Noreturn static void bad_operands(cu_compiler *c, const dlg_token *at, const char *op,
                                   const cu_node *first, const cu_node *second) {
  dlg_cu_fail(c, CU_MISMATCH, at, "there is no operator %s for '%s'%s%s%s", op,
              dlg_cu_type_name(c, first->type), second ? " and '" : "",
              second ? dlg_cu_type_name(c, second->type) : "", second ? "'" : "");
}

static bool is_pointer(const cu_node *node) {
  return node->type->kind == CU_POINTER;
}

static bool is_null_or_pointer(const cu_node *node) {
  return is_pointer(node) || node->type->kind == CU_NULLPTR ||
         (node->kind == CU_INTEGER && !node->value);
}

static cu_node *promote(cu_compiler *c, cu_node *value) {
  return dlg_cu_coerce(c, value, dlg_cu_promoted(c, value->type));
}

cu_node *dlg_cu_unary(cu_compiler *c, const dlg_token *op, cu_node *operand) {
  const char *text = op->symbol->text;
  cu_node *call = overloaded(c, op, text, operand, NULL);
  if (call) return call;
  if (*text == '!') return dlg_cu_fold(c, dlg_cu_not(c, dlg_cu_condition(c, operand)));
  if (*text == '&') {
    if (!dlg_cu_designates(operand)) cu_error(c, op, "only an lvalue has an address");
    return dlg_cu_address(c, operand);
  }
  cu_node *value = dlg_cu_scalar(c, operand);
  if (*text == '*' && is_pointer(value) && value->type->of->kind != CU_VOID)
    return dlg_cu_dereference(c, value);
  if (*text == '+' && is_pointer(value)) return value;
  if (*text == '*' ||
      !(*text == '~' ? dlg_cu_is_integer(value->type) : dlg_cu_is_arithmetic(value->type)))
    bad_operands(c, op, text, value, NULL);
  value = promote(c, value);
  return dlg_cu_fold(c, dlg_cu_operation(c, CU_UNARY, text, value->type, value, NULL));
}

/* The type that two pointers, or a pointer and a null, meet in; or NULL. */
static const cu_type *common_pointer(cu_compiler *c, cu_node *a, cu_node *b) {
  if (!is_null_or_pointer(a) || !is_null_or_pointer(b)) return NULL;
  if (!is_pointer(a) || !is_pointer(b))
    return is_pointer(a) ? a->type : is_pointer(b) ? b->type : NULL;
  const cu_type *first =
      dlg_cu_pointer(c, dlg_cu_qualified(c, a->type->of, b->type->of->qualifiers));
  const cu_type *second =
      dlg_cu_pointer(c, dlg_cu_qualified(c, b->type->of, a->type->of->qualifiers));
  if (dlg_cu_rank(c, b, first, false) != CU_NO_MATCH) return first;
  return dlg_cu_rank(c, a, second, false) != CU_NO_MATCH ? second : NULL;
}

static bool compares(const char *op) {
  return dlg_is_listed(op, "< > <= >= == !=");
}

static cu_node *pointer_operation(cu_compiler *c, const dlg_token *at, const char *op,
                                  cu_node *left, cu_node *right) {
  bool adds = strcmp(op, "+") == 0;
  bool subtracts = strcmp(op, "-") == 0;
  if (adds && !is_pointer(left)) return pointer_operation(c, at, op, right, left);
  if ((adds || subtracts) && is_pointer(left)) dlg_cu_complete(c, at, left->type->of);
  if ((adds || subtracts) && is_pointer(left) && dlg_cu_is_integer(right->type))
    return dlg_cu_operation(c, CU_BINARY, op, left->type, left, promote(c, right));
  const cu_type *common = common_pointer(c, left, right);
  if (!common || (!subtracts && !compares(op))) bad_operands(c, at, op, left, right);
  return dlg_cu_fold(
      c, dlg_cu_operation(c, CU_BINARY, op, dlg_cu_basic(c, subtracts ? CU_LONG : CU_BOOL),
                          dlg_cu_coerce(c, left, common), dlg_cu_coerce(c, right, common)));
}

static cu_node *built_in_binary(cu_compiler *c, const dlg_token *at, const char *op, cu_node *left,
                                cu_node *right) {
  left = dlg_cu_scalar(c, left);
  right = dlg_cu_scalar(c, right);
  if (is_pointer(left) || is_pointer(right)) return pointer_operation(c, at, op, left, right);
  bool (*fits)(const cu_type *) =
      dlg_is_listed(op, "% & | ^ << >>") ? dlg_cu_is_integer : dlg_cu_is_arithmetic;
  if (!fits(left->type) || !fits(right->type)) bad_operands(c, at, op, left, right);
  bool shifts = dlg_is_listed(op, "<< >>");
  const cu_type *common =
      shifts ? dlg_cu_promoted(c, left->type) : dlg_cu_common(c, left->type, right->type);
  left = dlg_cu_coerce(c, left, common);
  right = dlg_cu_coerce(c, right, shifts ? dlg_cu_basic(c, CU_UINT) : common);
  bool saves_doubles = c->lacks_doubles && common->kind == CU_DOUBLE && compares(op);
  if (saves_doubles) dlg_cu_narrow_comparison(c, op, &left, &right);
  cu_node *node = dlg_cu_operation(c, CU_BINARY, op,
                                   compares(op) ? dlg_cu_basic(c, CU_BOOL) : common, left, right);
  return saves_doubles ? dlg_cu_fold_whole(c, node) : dlg_cu_fold(c, node);
}

cu_node *dlg_cu_binary(cu_compiler *c, const dlg_token *at, const char *op, cu_node *left,
                       cu_node *right) {
  cu_node *call = overloaded(c, at, op, left, right);
  if (call) return call;
  if (!dlg_is_listed(op, "&& ||")) return built_in_binary(c, at, op, left, right);
  left = dlg_cu_condition(c, left);
  right = dlg_cu_condition(c, right);
  if (left->kind != CU_INTEGER) return dlg_cu_operation(c, CU_LOGICAL, op, left->type, left, right);
  return (left->value != 0) == (*op == '|') ? left : right;
}

/* The place as a plain lvalue. */
static cu_node *writable(cu_compiler *c, const dlg_token *at, cu_node *place) {
  if (!dlg_cu_designates(place) || place->type->kind == CU_ARRAY ||
      (place->type->qualifiers & CU_CONST))
    cu_error(c, at, "this '%s' cannot be assigned to", dlg_cu_type_name(c, place->type));
  return dlg_cu_is_lvalue(place) ? place : dlg_cu_dereference(c, dlg_cu_address(c, place));
}

/* `place = place op value`, with the place worked out once, after the value. */
static cu_node *spelled_out(cu_compiler *c, const dlg_token *at, const char *op, cu_node *place,
                            cu_node *value) {
  cu_node *steps = dlg_cu_make(c, CU_SEQUENCE, at, place->type->bare, NULL, NULL);
  cu_node **parts[] = {&value, &place};
  for (size_t i = 0; i < DLG_COUNT(parts); i++) {
    if (!dlg_cu_has_effects(c, *parts[i])) continue;
    cu_node *kept = i ? dlg_cu_address(c, place) : value;
    cu_node *held =
        dlg_cu_use(c, at, dlg_cu_new_variable(c, at, "held", kept->type->bare, CU_TEMPORARY));
    dlg_cu_add(c, steps, dlg_cu_store(c, held, kept));
    *parts[i] = i ? dlg_cu_dereference(c, held) : held;
  }
  cu_node *result = dlg_cu_coerce(c, built_in_binary(c, at, op, place, value), place->type);
  result = dlg_cu_store(c, place, result);
  return steps->count ? dlg_cu_add(c, steps, result) : result;
}

static cu_node *compound(cu_compiler *c, const dlg_token *at, const char *op, cu_node *place,
                         cu_node *value) {
  const char *plain = dlg_cu_format(c, "%.*s", (int)strlen(op) - 1, op);
  value = dlg_cu_scalar(c, value);
  if (place->type->kind == CU_RECORD || is_pointer(value)) bad_operands(c, at, op, place, value);
  const cu_node *result = built_in_binary(c, at, plain, place, value);
  /* OpenCL's own would mask the count, not saturate, or not make a bool. */
  bool is_odd_shift = dlg_is_one_of(*op, "<>") && (value->kind != CU_INTEGER || value->value > 31);
  if (is_odd_shift || dlg_cu_is_floating(result->type) != dlg_cu_is_floating(place->type) ||
      place->type->kind == CU_BOOL || result->kind != CU_BINARY ||
      (c->lacks_doubles && result->type->kind == CU_DOUBLE))
    return spelled_out(c, at, plain, place, value);
  return dlg_cu_operation(c, CU_ASSIGN, op, place->type, place, result->kids[1]);
}

/* An assignment's right side comes first, even where the operator is a function. */
static cu_node *value_first(cu_compiler *c, cu_node *result) {
  cu_node *call = result->kind == CU_DEREFERENCE ? result->kids[0] : result;
  if (call->count != 2 || !dlg_cu_has_effects(c, call->kids[0])) return result;
  cu_node *value = call->kids[1];
  call->kids[1] = dlg_cu_use(
      c, call->at, dlg_cu_new_variable(c, call->at, "held", value->type->bare, CU_TEMPORARY));
  cu_node *steps = dlg_cu_make(c, CU_SEQUENCE, call->at, call->type,
                               dlg_cu_store(c, call->kids[1], value), call);
  return call == result ? steps : dlg_cu_dereference(c, steps);
}

/* So it does for a struct, whose place OpenCL's compilers would work out first. */
static cu_node *store_record(cu_compiler *c, cu_node *place, cu_node *value) {
  bool may_matter = dlg_cu_contains(c, place, CU_ASSIGN, CU_POSTFIX) ||
                    dlg_cu_contains(c, value, CU_ASSIGN, CU_POSTFIX) ||
                    dlg_cu_contains(c, value, CU_ADDRESS, CU_ADDRESS);
  if (place->kind == CU_VARIABLE || !may_matter) return dlg_cu_store(c, place, value);
  cu_node *held = dlg_cu_use(
      c, value->at, dlg_cu_new_variable(c, value->at, "held", place->type->bare, CU_TEMPORARY));
  return dlg_cu_make(c, CU_SEQUENCE, place->at, held->type, dlg_cu_store(c, held, value),
                     dlg_cu_store(c, place, held));
}

cu_node *dlg_cu_assign(cu_compiler *c, const dlg_token *at, const char *op, cu_node *left,
                       cu_node *right) {
  bool is_plain = strcmp(op, "=") == 0;
  cu_node *call = NULL;
  if (is_plain && left->type->kind == CU_RECORD && right->type->bare == left->type->bare) {
    /* The assignment that every class has beats any that needs a conversion. */
    cu_call own = {dlg_cu_member_name(c, at, left->type, "operator="), NULL,
                   dlg_cu_make(c, CU_BRACES, at, NULL, left, right), true, true};
    cu_function *f = dlg_cu_resolve(c, &own);
    /* It beats a template too, unless that saves adding a const. */
    const cu_type *param = f ? ((cu_variable *)f->params.items[1])->type : NULL;
    if (f && (!f->declaration->header ||
              (param->kind == CU_REFERENCE && !param->count && !param->of->qualifiers)))
      call = dlg_cu_invoke(c, &own, f);
  } else {
    call = overloaded(c, at, op, left, right);
  }
  if (call) return value_first(c, call);
  if (left->type->kind == CU_RECORD && left->type->record->holds_assigner)
    cu_refuse(c, at, "assigning a struct whose field has its own operator=");
  left = writable(c, at, left);
  if (!is_plain) return compound(c, at, op, left, right);
  right = dlg_cu_convert(c, right, left->type);
  return left->type->kind == CU_RECORD ? store_record(c, left, right)
                                       : dlg_cu_store(c, left, right);
}

cu_node *dlg_cu_step(cu_compiler *c, const dlg_token *op, cu_node *operand, bool is_postfix) {
  const char *text = op->symbol->text;
  const cu_type *integer = dlg_cu_basic(c, CU_INT);
  cu_node *call = overloaded(c, op, text, operand, is_postfix ? dlg_cu_zero(c, op, integer) : NULL);
  if (call) return call;
  operand = writable(c, op, operand);
  if (operand->type->record || operand->type->kind == CU_BOOL)
    bad_operands(c, op, text, operand, NULL);
  cu_node *step =
      compound(c, op, *text == '+' ? "+=" : "-=", operand, dlg_cu_integer(c, op, integer, 1));
  return is_postfix ? dlg_cu_operation(c, CU_POSTFIX, text, operand->type, operand, NULL) : step;
}

static const cu_type *choice_type(cu_compiler *c, cu_node *yes, cu_node *no) {
  if (yes->type->bare == no->type->bare) return yes->type->bare;
  if (dlg_cu_is_arithmetic(yes->type) && dlg_cu_is_arithmetic(no->type))
    return dlg_cu_common(c, yes->type, no->type);
  const cu_type *pointer = common_pointer(c, yes, no);
  if (pointer) return pointer->bare;
  bool takes_no = dlg_cu_rank(c, no, yes->type, true) != CU_NO_MATCH;
  if (takes_no == (dlg_cu_rank(c, yes, no->type, true) != CU_NO_MATCH))
    bad_operands(c, yes->at, "?:", yes, no);
  return (takes_no ? yes : no)->type->bare;
}

cu_node *dlg_cu_choose(cu_compiler *c, cu_node *condition, cu_node *yes, cu_node *no) {
  condition = dlg_cu_condition(c, condition);
  const cu_type *type = dlg_cu_qualified(c, yes->type, no->type->qualifiers);
  if (yes->type->bare != no->type->bare || type->kind == CU_ARRAY || !dlg_cu_designates(yes) ||
      !dlg_cu_designates(no)) {
    yes = dlg_cu_value(c, yes);
    no = dlg_cu_value(c, no);
    type = choice_type(c, yes, no);
    if (type->kind != CU_VOID) {
      yes = dlg_cu_convert(c, yes, type);
      no = dlg_cu_convert(c, no, type);
    }
  }
  if (condition->kind == CU_INTEGER) return condition->value ? yes : no;
  return dlg_cu_add(c, dlg_cu_make(c, CU_CHOICE, condition->at, type, condition, yes), no);
}

cu_node *dlg_cu_index(cu_compiler *c, cu_node *array, cu_node *index) {
  cu_node *call =
      array->type->kind == CU_RECORD ? overloaded(c, array->at, "[", array, index) : NULL;
  if (call) return call;
  array = dlg_cu_scalar(c, array);
  index = dlg_cu_scalar(c, index);
  if (!dlg_cu_is_integer((is_pointer(array) ? index : array)->type) ||
      is_pointer(array) == is_pointer(index))
    bad_operands(c, array->at, "[]", array, index);
  return dlg_cu_dereference(c, pointer_operation(c, array->at, "+", array, index));
}
