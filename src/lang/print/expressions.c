/* Expressions, as every target writes them. */
#include "lang/print/printer.h"

#include "lang/library/sections.h"

#include <float.h>

void dlg_print(printer *p, const char *text) {
  size_t before = p->text.length;
  dlg_text_add(&p->text, text);
  dlg_ir_spend(p->c, 1 + (p->text.length - before) / 8);
}

void dlg_print_bracket(printer *p, print_slot slot, int binding, const char *bracket) {
  if (binding < slot.least) dlg_print(p, bracket);
}

void dlg_print_separator(printer *p) {
  if (p->text.length && p->text.data[p->text.length - 1] != '(') dlg_print(p, ", ");
}

/* ---- Literals ---- */

static void put_integer(printer *p, const ir_node *node) {
  const ir_type *type = node->type;
  bool is_long = dlg_ir_is_integer(type) && dlg_ir_size(type) == 8;
  bool is_unsigned = dlg_ir_is_integer(type) && !dlg_ir_is_signed(type) && dlg_ir_size(type) >= 4;
  unsigned long long value = node->integer;
  bool is_negative = dlg_ir_is_signed(type) && (int64_t)value < 0;
  /* The most negative number is no literal. */
  bool is_least = is_negative && dlg_ir_size(type) >= 4 && dlg_ir_wrapped(type, 0 - value) == value;
  dlg_text_format(&p->text, "%s%llu%s%s", is_negative ? "(-" : "",
                  is_negative ? 0 - value - is_least : value, is_unsigned ? "U" : "",
                  is_long ? p->target->long_suffix : "");
  dlg_print(p, is_least ? " - 1)" : is_negative ? ")" : "");
}

/* Exactly, and with no point, which the locale might spell otherwise. */
static void put_in_hex(printer *p, double magnitude) {
  const uint64_t one = (uint64_t)1 << (DBL_MANT_DIG - 1);
  uint64_t bits;
  memcpy(&bits, &magnitude, sizeof bits);
  bits &= INT64_MAX;
  int biased = (int)(bits / one);
  uint64_t digits = bits % one + (biased ? one : 0);
  int exponent = (biased ? biased : 1) - DBL_MAX_EXP - DBL_MANT_DIG + 2;
  for (; digits && digits % 2 == 0; digits /= 2)
    exponent++;
  dlg_text_format(&p->text, digits ? "0x%llxp%d" : "0.0", (unsigned long long)digits, exponent);
}

/* Compilers refuse digits that come to zero or to infinity. */
static void put_real(printer *p, const ir_node *node) {
  double value = node->real.value;
  bool is_float = node->type->kind == IR_FLOAT;
  bool is_negative = __builtin_signbit(value) && value == value;
  const char *digits = node->real.digits;
  bool is_underflow =
      digits && value < (is_float ? FLT_MIN : DBL_MIN) && strpbrk(digits, "123456789");
  dlg_print(p, is_negative ? "(-" : "");
  if (!__builtin_isfinite(value)) {
    dlg_print(p, is_float ? "(" : "((double)");
    dlg_print_spelled(p, node, value == value ? p->target->infinity : p->target->not_a_number);
    dlg_print(p, ")");
  } else {
    if (digits && !is_underflow)
      dlg_print(p, digits);
    else
      put_in_hex(p, value);
    dlg_print(p, is_float ? "f" : "");
  }
  dlg_print(p, is_negative ? ")" : "");
}

static void put_string(printer *p, const ir_node *node) {
  const char *end = node->string + node->type->length;
  dlg_ir_spend(p->c, (size_t)node->type->length / 8);
  for (const char *part = node->string; part < end; part += strlen(part) + 1) {
    dlg_print(p, part == node->string ? "" : " \"\\0\" ");
    dlg_text_quote(&p->text, part);
  }
}

/* ---- Lists and calls ---- */

static void put_list(printer *p, ir_nodes items) {
  for (size_t i = 0; i < items.count; i++) {
    if (i) dlg_print(p, ", ");
    dlg_print_initializer(p, items.items[i]);
  }
}

void dlg_print_initializer(printer *p, const ir_node *node) {
  if (node->kind != IR_AGGREGATE) {
    dlg_print_operand(p, node, PRINT_ASSIGNMENT);
  } else if (!node->elements.count) {
    dlg_print(p, p->target->zeros);
  } else {
    dlg_print(p, "{");
    put_list(p, node->elements);
    dlg_print(p, "}");
  }
}

const char *dlg_print_initializer_aside(printer *p, const ir_node *node) {
  size_t start = p->text.length;
  dlg_print_initializer(p, node);
  const char *text = dlg_ir_format(p->c, "%s", dlg_text_get(&p->text) + start);
  if (p->text.data) p->text.data[p->text.length = start] = '\0';
  return text;
}

static void put_arguments(printer *p, const ir_node *call) {
  dlg_print(p, "(");
  IR_FOR_CHILDREN (arg, call) {
    dlg_print_separator(p);
    /* The type of an argument chooses among a built-in's forms, and a literal has no narrow one. */
    bool needs_cast =
        call->kind == IR_BUILT_IN && (*arg)->kind != IR_VARIABLE && (*arg)->kind != IR_CAST &&
        dlg_ir_built_ins[call->built_in.which].forms.letters && dlg_ir_size((*arg)->type) < 4;
    if (needs_cast) dlg_text_format(&p->text, "(%s)", p->target->type_of(p, *arg));
    dlg_print_operand(p, *arg, needs_cast ? PRINT_PREFIX : PRINT_ASSIGNMENT);
  }
  p->target->put_hidden_arguments(p, call);
  dlg_print(p, ")");
}

void dlg_print_require_all(printer *p, const char *helpers) {
  for (size_t length; (length = dlg_word_length(helpers));
       helpers += length + (helpers[length] == ' '))
    dlg_print_require(p, dlg_ir_format(p->c, "%.*s", (int)length, helpers));
}

void dlg_print_require(printer *p, const char *helper) {
  if (!dlg_print_is_new(p, helper)) return;
  dlg_section section = dlg_section_named(p->target->library, helper);
  if (!section.text || !dlg_ir_is_first(p->c, p, section.text)) return;
  dlg_print_require_all(p, section.needs);
  dlg_text_append(&p->declarations, section.text, section.length);
}

void dlg_print_spelled(printer *p, const ir_node *node, const char *spelling) {
  const char *helper = strstr(spelling, "dlg_");
  if (helper) dlg_print_require(p, dlg_intern(&p->c->unit, helper, dlg_word_length(helper))->text);
  for (const char *at = spelling; *at; at++) {
    if (*at == '@')
      dlg_print(p, p->target->type_of(p, node));
    else if (*at == '$')
      dlg_print_operand(p, dlg_ir_children(node).items[*++at - '1'], PRINT_PREFIX);
    else
      dlg_text_append(&p->text, at, 1);
  }
  if (!strchr(spelling, '(')) put_arguments(p, node);
}

static void put_built_in(printer *p, const ir_node *node) {
  const ir_built_in_info *row = &dlg_ir_built_ins[node->built_in.which];
  const char *spelling = p->target->spelling(row);
  if (!spelling) ir_refuse(p->c, node->at, "the built-in '%s'", row->name);
  dlg_print_spelled(p, node, spelling);
}

/* ---- Places and operators ---- */

static bool is_subscript(const ir_node *node) {
  return node->kind == IR_DEREFERENCE && ir_is_binary(node->pointer, IR_ADD);
}

/* An int that has 1u added to it wraps, where ++ would overflow. */
static bool is_increment(const ir_node *node) {
  if (node->kind != IR_ASSIGN || (node->store.op != IR_ADD && node->store.op != IR_SUBTRACT))
    return false;
  const ir_type *type = node->store.value->type;
  return ir_is_integer_of(node->store.value, 1) &&
         (type->kind == IR_INT || type->bare == node->type->bare);
}

static int binding_of(const ir_node *node) {
  switch (node->kind) {
  case IR_DEREFERENCE: return is_subscript(node) ? PRINT_POSTFIX : PRINT_PREFIX;
  case IR_ADDRESS:
  case IR_CAST:
  case IR_UNARY: return PRINT_PREFIX;
  case IR_BINARY:
  case IR_LOGICAL: return PRINT_CONDITIONAL + dlg_ir_operators[node->binary.op].precedence;
  case IR_ASSIGN: return is_increment(node) ? PRINT_PREFIX : PRINT_ASSIGNMENT;
  case IR_CHOICE: return PRINT_CONDITIONAL;
  case IR_SEQUENCE: return PRINT_COMMA;
  default: return PRINT_POSTFIX;
  }
}

static void put_member(printer *p, const ir_node *node) {
  const ir_node *object = node->member.object;
  bool is_arrow = object->kind == IR_DEREFERENCE && !is_subscript(object);
  if (is_arrow)
    dlg_print_operand(p, object->pointer, PRINT_POSTFIX);
  else
    dlg_print_place(p, object, PRINT_POSTFIX);
  dlg_print(p, is_arrow ? "->" : ".");
  dlg_print(p, dlg_print_field_name(p, node->member.field));
}

static void put_dereference(printer *p, const ir_node *node) {
  if (!is_subscript(node)) {
    dlg_print(p, "*");
    dlg_print_operand(p, node->pointer, PRINT_PREFIX);
    return;
  }
  dlg_print_operand(p, node->pointer->binary.left, PRINT_POSTFIX);
  dlg_print(p, "[");
  dlg_print_operand(p, node->pointer->binary.right, PRINT_COMMA);
  dlg_print(p, "]");
}

static void put_infix(printer *p, ir_operator op, const char *after) {
  dlg_print(p, " ");
  dlg_print(p, dlg_ir_operators[op].spelling);
  dlg_print(p, after);
}

static void put_store(printer *p, const ir_node *node) {
  const char *step = node->store.op == IR_ADD ? "++" : "--";
  if (is_increment(node)) dlg_print(p, step);
  dlg_print_place(p, node->store.place, node->kind == IR_POSTFIX ? PRINT_POSTFIX : PRINT_PREFIX);
  if (node->kind == IR_POSTFIX) dlg_print(p, step);
  if (node->kind == IR_POSTFIX || is_increment(node)) return;
  put_infix(p, node->store.op, "= ");
  dlg_print_operand(p, node->store.value, PRINT_ASSIGNMENT);
}

static void put_operator(printer *p, const ir_node *node, int binding) {
  if (node->kind == IR_CHOICE) {
    dlg_print_operand(p, node->choice.condition, binding + 1);
    dlg_print(p, " ? ");
    dlg_print_operand(p, node->choice.yes, binding + 1);
    dlg_print(p, " : ");
    dlg_print_operand(p, node->choice.no, binding + 1);
  } else if (node->kind == IR_UNARY) {
    dlg_print(p, dlg_ir_operators[node->unary.op].spelling);
    dlg_print_operand(p, node->unary.operand, PRINT_POSTFIX);
  } else if (node->kind == IR_CAST) {
    dlg_text_format(&p->text, "(%s)", p->target->type_of(p, node));
    dlg_print_operand(p, node->source, PRINT_PREFIX);
  } else if (node->kind == IR_ADDRESS) {
    dlg_print(p, "&");
    dlg_print_place(p, node->place, PRINT_POSTFIX);
  } else {
    dlg_print_operand(p, node->binary.left, binding);
    put_infix(p, node->binary.op, " ");
    dlg_print_operand(p, node->binary.right, binding + 1);
  }
}

void dlg_print_plainly(printer *p, const ir_node *node, print_slot slot) {
  int binding = binding_of(node);
  dlg_print_bracket(p, slot, binding, "(");
  switch (node->kind) {
  case IR_INTEGER: put_integer(p, node); break;
  case IR_REAL: put_real(p, node); break;
  case IR_STRING: put_string(p, node); break;
  case IR_VARIABLE: dlg_print(p, dlg_print_variable_name(p, node->variable)); break;
  case IR_MEMBER: put_member(p, node); break;
  case IR_DEREFERENCE: put_dereference(p, node); break;
  case IR_DECAY: dlg_print_place(p, node->place, slot.least); break;
  case IR_ASSIGN:
  case IR_POSTFIX: put_store(p, node); break;
  case IR_SEQUENCE:
    IR_FOR_CHILDREN (step, node) {
      dlg_print(p, step == node->sequence.items ? "" : ", ");
      dlg_print_operand(p, *step, PRINT_ASSIGNMENT);
    }
    break;
  case IR_CALL:
    dlg_print(p, node->call.function->printed);
    put_arguments(p, node);
    break;
  case IR_BUILT_IN: put_built_in(p, node); break;
  case IR_AGGREGATE: dlg_print_initializer(p, node); break;
  default: put_operator(p, node, binding);
  }
  dlg_print_bracket(p, slot, binding, ")");
}

bool dlg_print_converted(printer *p, const ir_node *node, print_slot slot) {
  dlg_print_bracket(p, slot, PRINT_PREFIX, "(");
  dlg_text_format(&p->text, "(%s)", p->target->type_of(p, node));
  dlg_print_plainly(p, node, (print_slot){PRINT_POSTFIX, false});
  dlg_print_bracket(p, slot, PRINT_PREFIX, ")");
  return true;
}

static void put_in(printer *p, const ir_node *node, print_slot slot) {
  while (node->kind == IR_CAST && node->type == node->source->type->bare &&
         node->type->kind != IR_VOID)
    node = node->source;
  if (!p->target->put_own(p, node, slot)) dlg_print_plainly(p, node, slot);
}

void dlg_print_operand(printer *p, const ir_node *node, int least) {
  put_in(p, node, (print_slot){least, false});
}

void dlg_print_place(printer *p, const ir_node *node, int least) {
  put_in(p, node, (print_slot){least, true});
}
