/* Expressions, from the comma down to casts and unary operators. */
#include "lang/opencl/parser.h"

#include "lang/pp/constant.h"

static cl_value cast(cl_parser *p);

static cl_value value_of(const cl_type *type, size_t first) {
  return (cl_value){.type = type, .first = first};
}

/* The type of arithmetic on `a` and `b`: a vector if either is one, else `scalar`. */
static const cl_type *wider(const cl_type *a, const cl_type *b, const cl_type *scalar) {
  return a->lanes ? a : b->lanes ? b : scalar;
}

/* The type of a comparison, whose lanes are integers whatever was compared. */
static const cl_type *truth_of(cl_parser *p, const cl_type *a, const cl_type *b) {
  unsigned lanes = wider(a, b, &dlg_cl_narrow)->lanes;
  return lanes ? dlg_cl_number(p, lanes) : &dlg_cl_narrow;
}

/* ---- Casts and unary operators ---- */

static bool at_type_in_brackets(const cl_parser *p) {
  return cl_sees(p, "(") && dlg_cl_starts_type(p, 1);
}

static const cl_type *type_in_brackets(cl_parser *p) {
  dlg_cl_take(p);
  const cl_type *type = dlg_cl_type_name(p);
  dlg_cl_expect(p, ")");
  return type;
}

/* Turns the `(T)` that starts at `open`, and has just been read, into `helper<T>`. */
static void make_template_argument(cl_parser *p, size_t open, const char *helper) {
  dlg_replace(p->edits, open, dlg_lang_format(p->unit, "%s<", dlg_cl_helper(p, helper)));
  dlg_replace(p->edits, p->at - 1, ">");
}

static cl_value compound_literal(cl_parser *p, const cl_type *type, size_t open) {
  if (type->kind == CL_ARRAY) dlg_cl_refuse(p, open, "a compound literal of array type");
  make_template_argument(p, open, "value");
  size_t list = p->at;
  dlg_cl_initializer(p, type);
  dlg_wrap(p->edits, list, p->at, "(", ")");
  return dlg_cl_postfix(p, value_of(type, open));
}

/* `(float4)(a, b, c, d)` would be a comma expression in C++. */
static cl_value vector_literal(cl_parser *p, const cl_type *type, size_t open) {
  make_template_argument(p, open, "literal");
  cl_call parts = dlg_cl_arguments(p, open);
  size_t lanes = 0;
  for (size_t i = 0; i < parts.count; i++) {
    lanes += dlg_max(parts.args[i].type->lanes, 1);
    dlg_cl_keep_wide(p, parts.args[i], type);
  }
  if (lanes != 1 && lanes != type->lanes)
    dlg_lang_error(p->unit, &p->tokens[open], "this vector has %u components, but is given %zu",
                   type->lanes, lanes);
  return dlg_cl_postfix(p, value_of(type, open));
}

static cl_value cast_operand(cl_parser *p, const cl_type *type, size_t open) {
  cl_value operand = cast(p);
  dlg_cl_need_value(p, type, open);
  dlg_cl_need_value(p, operand.type, open);
  if (type->kind == CL_NUMBER && cl_is_address(operand.type))
    dlg_prepend(p->edits, operand.first, "(unsigned long long)");
  if (type->kind == CL_NUMBER)
    dlg_cl_convert(p, (cl_argument){operand.type, operand.first, p->at}, type);
  return value_of(type, open);
}

/* The operand of sizeof and its kin, which is not evaluated. */
static const cl_type *measured(cl_parser *p, bool *is_type) {
  *is_type = false;
  if (!at_type_in_brackets(p)) {
    cl_value operand = cast(p);
    return operand.has_decayed ? &dlg_cl_narrow : operand.type;
  }
  size_t open = p->at;
  const cl_type *type = type_in_brackets(p);
  if (cl_sees(p, "{")) return compound_literal(p, type, open).type;
  if (cl_sees(p, "(") && type->lanes) return vector_literal(p, type, open).type;
  *is_type = true;
  return type;
}

static cl_value measure(cl_parser *p) {
  cl_word word = cl_word_of(cl_peek(p, 0));
  size_t keyword = dlg_cl_take(p);
  bool is_type;
  const cl_type *type = measured(p, &is_type);
  if (word == CL_WORD_SIZEOF && cl_is_empty_record(dlg_cl_element(p, type)))
    dlg_cl_refuse(p, keyword, "the size of an empty struct");
  if (word == CL_WORD_VEC_STEP) {
    size_t step = type->lanes == 3 ? 4 : dlg_max(type->lanes, 1);
    dlg_erase(p->edits, keyword, p->at);
    dlg_replace(p->edits, keyword, dlg_lang_format(p->unit, "%zu", step));
  } else if (word == CL_WORD_ALIGNOF) {
    dlg_replace(p->edits, keyword, "alignof");
    if (!is_type)
      dlg_wrap(p->edits, keyword + 1, p->at, type->is_narrow ? "(decltype(+" : "(decltype(", "))");
  } else if (!is_type) {
    dlg_wrap(p->edits, keyword + 1, p->at, type->is_narrow ? "(+" : "(", ")");
  }
  return value_of(&dlg_cl_scalar, keyword);
}

static cl_value prefixed(cl_parser *p) {
  size_t at = dlg_cl_take(p);
  const dlg_token *op = &p->tokens[at];
  cl_value operand = cast(p);
  const cl_type *type = operand.type;
  if (dlg_is(op, "&")) return value_of(dlg_cl_pointer_to(p, type), at);
  dlg_cl_need_value(p, type, at);
  if (dlg_is(op, "*")) return value_of(cl_is_address(type) ? type->of : type, at);
  if (op->symbol->length == 2) {
    dlg_cl_step_target(p, &operand, at);
    return value_of(type, at);
  }
  return value_of(dlg_is(op, "!") ? truth_of(p, type, type) : wider(type, type, &dlg_cl_scalar),
                  at);
}

/* cast: "(" type ")" cast | operator cast | "sizeof" operand | primary postfix* */
static cl_value cast(cl_parser *p) {
  const dlg_token *token = cl_peek(p, 0);
  size_t first = p->at;
  cl_value value;
  dlg_cl_descend(p);
  if (at_type_in_brackets(p)) {
    const cl_type *type = type_in_brackets(p);
    if (cl_sees(p, "{"))
      value = compound_literal(p, type, first);
    else if (type->lanes && cl_sees(p, "(") && !at_type_in_brackets(p))
      value = vector_literal(p, type, first);
    else
      value = cast_operand(p, type, first);
  } else if (cl_word_of(token) >= CL_WORD_SIZEOF && cl_word_of(token) <= CL_WORD_VEC_STEP) {
    value = measure(p);
  } else if (token->kind == DLG_TOKEN_PUNCT &&
             dlg_is_listed(token->symbol->text, "* & + - ~ ! ++ --")) {
    value = prefixed(p);
  } else {
    value = dlg_cl_postfix(p, dlg_cl_primary(p));
  }
  dlg_cl_ascend(p);
  return value;
}

/* ---- Binary operators ---- */

/* OpenCL takes a shift's count modulo the width. Vectors do that in their own operators. */
static void mask_shift(cl_parser *p, const cl_value *left, size_t op, const char *helper) {
  const dlg_token *count = &p->tokens[op + 1];
  uint64_t bits = 0;
  bool is_small = p->at == op + 2 && count->kind == DLG_TOKEN_NUMBER &&
                  dlg_read_integer(count->symbol->text, &bits) && bits < 32;
  if (is_small || left->type->lanes) return;
  dlg_replace(p->edits, op, ",");
  dlg_cl_pass_to(p, helper, left->first, p->at);
}

static bool is_void_pointer(const cl_type *type) {
  return type->kind == CL_POINTER && type->of->kind == CL_VOID;
}

static const cl_type *sum(cl_parser *p, const cl_value *left, size_t op, const cl_value *right) {
  const cl_type *a = left->type;
  const cl_type *b = right->type;
  if (is_void_pointer(a)) dlg_wrap(p->edits, left->first, op, "(char *)(", ")");
  if (is_void_pointer(b)) dlg_wrap(p->edits, right->first, p->at, "(char *)(", ")");
  if (cl_is_address(a) == cl_is_address(b)) return wider(a, b, &dlg_cl_scalar);
  return dlg_cl_pointer_to(p, cl_is_address(a) ? a->of : b->of);
}

static const cl_type *operate(cl_parser *p, const cl_value *left, size_t op,
                              const cl_value *right) {
  const dlg_token *token = &p->tokens[op];
  const cl_type *a = left->type;
  const cl_type *b = right->type;
  dlg_cl_need_value(p, a, op);
  dlg_cl_need_value(p, b, op);
  if (a->lanes) dlg_cl_keep_wide(p, (cl_argument){b, right->first, p->at}, a);
  if (b->lanes) dlg_cl_keep_wide(p, (cl_argument){a, left->first, op}, b);
  if (dlg_is(token, "+") || dlg_is(token, "-")) return sum(p, left, op, right);
  if (dlg_is(token, "<<")) mask_shift(p, left, op, "shift_left");
  if (dlg_is(token, ">>")) mask_shift(p, left, op, "shift_right");
  if (cl_is_address(a) && cl_is_address(b) && !dlg_cl_same_target(a, b))
    dlg_wrap(p->edits, right->first, p->at, "(const volatile void *)(", ")");
  bool gives_truth = dlg_is_listed(token->symbol->text, "< > <= >= == != && ||");
  return gives_truth ? truth_of(p, a, b) : wider(a, b, &dlg_cl_scalar);
}

static cl_value binary(cl_parser *p, int loosest) {
  cl_value left = cast(p);
  for (int level; (level = dlg_precedence(cl_peek(p, 0))) >= loosest;) {
    size_t op = dlg_cl_take(p);
    dlg_cl_descend(p);
    cl_value right = binary(p, level + 1);
    dlg_cl_ascend(p);
    left = value_of(operate(p, &left, op, &right), left.first);
  }
  return left;
}

static const cl_type *either(cl_parser *p, const cl_type *a, const cl_type *b) {
  if (!cl_is_address(a) && !cl_is_address(b))
    return a->kind == CL_NUMBER ? wider(a, b, &dlg_cl_narrow) : a;
  if (a == &dlg_cl_string && b == a) return a;
  if (!cl_is_address(a) || is_void_pointer(b)) return dlg_cl_pointer_to(p, b->of);
  return dlg_cl_pointer_to(p, dlg_cl_qualify(p, a->of, cl_is_address(b) ? b->of->qualifiers : 0));
}

/* C++ finds no common type for a volatile vector and a plain one. */
static void read_branch(cl_parser *p, const cl_value *branch, size_t end) {
  if (branch->type->lanes && branch->type->qualifiers & CL_VOLATILE)
    dlg_wrap(p->edits, branch->first, end, "(", ").read()");
}

/* conditional: binary ("?" expression ":" conditional)? */
cl_value dlg_cl_conditional(cl_parser *p) {
  cl_value condition = binary(p, 1);
  if (!cl_sees(p, "?")) return condition;
  size_t question = dlg_cl_take(p);
  dlg_cl_descend(p);
  cl_value yes = dlg_cl_expression(p);
  size_t colon = dlg_cl_expect(p, ":");
  cl_value no = dlg_cl_conditional(p);
  dlg_cl_ascend(p);
  dlg_cl_need_value(p, yes.type, question);
  read_branch(p, &yes, colon);
  read_branch(p, &no, p->at);
  if (!condition.type->lanes)
    return (cl_value){.type = either(p, yes.type, no.type),
                      .first = condition.first,
                      .has_decayed = cl_is_address(yes.type)};
  dlg_replace(p->edits, question, ", (");
  dlg_replace(p->edits, colon, "),");
  dlg_cl_pass_to(p, "choose", condition.first, p->at);
  return value_of(wider(yes.type, no.type, dlg_cl_number(p, condition.type->lanes)),
                  condition.first);
}

/* The helper takes a reference, which cannot be to a part of a packed record. */
static void mask_shift_in_place(cl_parser *p, const cl_value *target, size_t op,
                                const char *helper) {
  const cl_type *type = target->type;
  if (type->lanes || !(type->qualifiers & CL_UNALIGNED)) {
    mask_shift(p, target, op, helper);
    return;
  }
  if (!type->scalar) dlg_cl_refuse(p, op, "shifting a packed field whose type is a __typeof__");
  dlg_wrap(p->edits, op + 1, p->at, "(",
           dlg_lang_format(p->unit, ") & (sizeof(%s) == 8 ? 63 : 31)",
                           type->scalar ? type->scalar : ""));
}

/* A 16-bit `x -= y` is a negation where x is known to be 0, so it becomes `x += -y`. */
static void keep_update_wide(cl_parser *p, const cl_value *target, size_t op, cl_argument given) {
  if (!cl_has_16_bit_elements(target->type) || given.type->lanes) return;
  if (dlg_is(&p->tokens[op], "-=") && !target->type->lanes) {
    dlg_replace(p->edits, op, "+=");
    dlg_wrap(p->edits, given.first, given.end, "-(", ")");
    dlg_cl_pass_to(p, "unnarrowed", given.first, given.end);
  } else {
    dlg_cl_keep_wide(p, given, target->type);
  }
}

/* assignment: conditional (assignment-operator assignment)? */
cl_value dlg_cl_assignment(cl_parser *p) {
  cl_value target = dlg_cl_conditional(p);
  const dlg_token *token = cl_peek(p, 0);
  if (token->kind != DLG_TOKEN_PUNCT || token->symbol->text[token->symbol->length - 1] != '=')
    return target;
  size_t op = dlg_cl_take(p);
  dlg_cl_need_value(p, target.type, op);
  dlg_cl_make_target(p, &target, op);
  dlg_cl_descend(p);
  cl_value source = dlg_cl_assignment(p);
  dlg_cl_ascend(p);
  cl_argument given = {source.type, source.first, p->at};
  dlg_cl_convert(p, given, dlg_is(token, "=") ? target.type : &dlg_cl_scalar);
  if (!dlg_is(token, "=")) keep_update_wide(p, &target, op, given);
  if (cl_is_volatile_record(target.type)) {
    dlg_replace(p->edits, op, ",");
    dlg_cl_pass_to(p, "write_volatile", target.first, p->at);
  }
  if (dlg_is(token, "<<=")) mask_shift_in_place(p, &target, op, "shift_left_in_place");
  if (dlg_is(token, ">>=")) mask_shift_in_place(p, &target, op, "shift_right_in_place");
  return value_of(target.type, target.first);
}

cl_value dlg_cl_expression(cl_parser *p) {
  cl_value value = dlg_cl_assignment(p);
  while (dlg_cl_accept(p, ",")) {
    value = value_of(dlg_cl_assignment(p).type, value.first);
    value.has_decayed = cl_is_address(value.type);
  }
  return value;
}
