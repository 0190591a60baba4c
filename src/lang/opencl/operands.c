/* Literals, names, and what can follow them: calls, subscripts, fields and swizzles. */
#include "lang/opencl/parser.h"

#include "lang/pp/constant.h"

/* ---- Literals ---- */

/* Whether the exponent is near or past the ends of a float's range. */
static bool is_extreme(const char *text, bool is_hexadecimal) {
  const char *exponent = strpbrk(text, is_hexadecimal ? "pP" : "eE");
  uint64_t size = 0;
  if (exponent) dlg_read_integer(exponent + 1 + strspn(exponent + 1, "+-0"), &size);
  return size > (is_hexadecimal ? 127 : 38);
}

static void floating_literal(cl_parser *p, size_t token, bool is_hexadecimal) {
  const dlg_spelling *symbol = p->tokens[token].symbol;
  char last = dlg_lower(symbol->text[symbol->length - 1]);
  if (last == 'h') dlg_cl_need_value(p, &(cl_type){.kind = CL_HALF}, token);
  if (last == 'l') dlg_cl_refuse(p, token, "long double");
  if (last != 'f' && !p->has_single_constants) return;
  /* A literal that a float cannot hold is zero or infinite in C, and an error to NVRTC. */
  const char *digits = dlg_intern(p->unit, symbol->text, symbol->length - (last == 'f'))->text;
  if (is_extreme(digits, is_hexadecimal))
    dlg_replace(p->edits, token, dlg_lang_format(p->unit, "((float)%s)", digits));
  else if (last != 'f')
    dlg_replace(p->edits, token, dlg_lang_format(p->unit, "%sf", digits));
}

static void number(cl_parser *p, size_t token) {
  const char *text = p->tokens[token].symbol->text;
  bool is_hexadecimal = text[0] == '0' && dlg_lower(text[1]) == 'x';
  if (strpbrk(text, is_hexadecimal ? ".pP" : ".eE")) {
    floating_literal(p, token, is_hexadecimal);
    return;
  }
  /* OpenCL's long has 64 bits on every system, as only long long does in C++. */
  const char *suffix = text + strcspn(text, "uUlL");
  if (!strpbrk(suffix, "lL") || suffix[strspn(suffix, "uUlL")]) return;
  dlg_replace(p->edits, token,
              dlg_lang_format(p->unit, "%.*s%sLL", (int)(suffix - text), text,
                              strpbrk(suffix, "uU") ? "U" : ""));
}

/* ---- Calls ---- */

cl_call dlg_cl_arguments(cl_parser *p, size_t name) {
  cl_call call = {.name = name, .open = dlg_cl_expect(p, "(")};
  for (bool more = !cl_sees(p, ")"); more; more = dlg_cl_accept(p, ",")) {
    cl_value value = dlg_cl_assignment(p);
    cl_argument *args = dlg_lang_grow(p->unit, call.args, call.count, sizeof *args);
    if (!args) break;
    args[call.count++] = (cl_argument){value.type, value.first, p->at};
    call.args = args;
    dlg_cl_need_value(p, value.type, value.first);
    /* The type of an argument can choose the function. */
    if (value.type->is_narrow) dlg_wrap(p->edits, value.first, p->at, "+(", ")");
  }
  dlg_cl_expect(p, ")");
  return call;
}

static const cl_type *call_function(cl_parser *p, const cl_binding *function, size_t name) {
  cl_call call = dlg_cl_arguments(p, name);
  const cl_members *params = function->type->members;
  const cl_type *result = function->type->of;
  if (function->is_overloadable) {
    const cl_type *chosen = dlg_cl_overloaded_result(p, function, &call);
    /* A program may add its own overloads to a built-in function. */
    if (!chosen) return dlg_cl_built_in_call(p, &call);
    result = chosen;
  } else if (call.count != params->count) {
    dlg_lang_error(p->unit, &p->tokens[name], "'%s' takes %zu arguments, but is given %zu",
                   function->symbol->text, params->count, call.count);
  } else {
    for (size_t i = 0; i < call.count; i++)
      dlg_cl_convert(p, call.args[i], params->items[i].type);
  }
  if (p->takes_range) dlg_append(p->edits, call.open, call.count ? "__range, " : "__range");
  return result;
}

static const cl_type *named_value(cl_parser *p) {
  const cl_binding *binding = cl_peek(p, 0)->symbol->meaning;
  bool is_called = dlg_is(cl_peek(p, 1), "(");
  if (binding ? binding->role == CL_TYPEDEF : !is_called) dlg_cl_unexpected(p, NULL);
  size_t name = dlg_cl_take(p);
  if (!binding) {
    cl_call call = dlg_cl_arguments(p, name);
    return dlg_cl_built_in_call(p, &call);
  }
  if (binding->role == CL_ENUMERATOR) dlg_cl_use_enumerator(p, binding, name);
  /* Of variables that are merely const, C++ lets a constant be made only from integers. */
  if (p->needs_constants && binding->constant_end)
    dlg_replace(p->edits, binding->constant_end - 1, "constexpr");
  if (binding->type->kind != CL_FUNCTION) return binding->type;
  if (!is_called) dlg_cl_refuse(p, name, "a pointer to a function");
  return call_function(p, binding, name);
}

/* primary: literal | name arguments? | "(" expression ")" */
cl_value dlg_cl_primary(cl_parser *p) {
  const dlg_token *token = cl_peek(p, 0);
  size_t first = p->at;
  cl_value value = {.type = &dlg_cl_scalar};
  if (token->kind == DLG_TOKEN_NUMBER) {
    number(p, dlg_cl_take(p));
  } else if (token->kind == DLG_TOKEN_CHAR) {
    dlg_replace(p->edits, dlg_cl_take(p),
                dlg_lang_format(p->unit, "(%d)", (int)dlg_char_value(token)));
  } else if (token->kind == DLG_TOKEN_STRING) {
    while (cl_peek(p, 0)->kind == DLG_TOKEN_STRING)
      dlg_cl_take(p);
    value.type = &dlg_cl_string;
  } else if (cl_word_of(token) == CL_WORD_TRUTH) {
    dlg_cl_take(p);
    value.type = &dlg_cl_bool;
  } else if (dlg_is(token, "__func__") || dlg_is(token, "__FUNCTION__")) {
    dlg_replace(p->edits, dlg_cl_take(p), "__func__");
    value.type = &dlg_cl_string;
  } else if (cl_is_identifier(token)) {
    value.type = named_value(p);
  } else if (dlg_cl_accept(p, "(")) {
    if (cl_sees(p, "{")) dlg_cl_refuse(p, first, "a statement expression");
    value = dlg_cl_expression(p);
    dlg_cl_expect(p, ")");
  } else {
    if (dlg_is(token, "^")) dlg_cl_refuse(p, first, "a block (OpenCL 2)");
    dlg_cl_unexpected(p, NULL);
  }
  value.first = first;
  return value;
}

/* ---- Swizzles ---- */

typedef struct swizzle {
  unsigned count; /* 0 if the name is not one */
  unsigned picks[16];
} swizzle;

/* A vector of three has the halves of a vector of four. */
static swizzle half_of(const char *name, unsigned lanes) {
  swizzle s = {.count = (lanes + 1) / 2};
  unsigned start = name[0] == 'h' ? s.count : name[0] == 'o';
  unsigned stride = name[0] == 'e' || name[0] == 'o' ? 2 : 1;
  for (unsigned i = 0; i < s.count; i++)
    s.picks[i] = start + i * stride;
  return s;
}

static swizzle read_swizzle(const char *name, unsigned lanes) {
  if (dlg_is_listed(name, "lo hi even odd")) return half_of(name, lanes);
  bool is_numbered = dlg_lower(name[0]) == 's';
  const char *letters = dlg_is_one_of(name[0], "rgba") ? "rgba" : "xyzw";
  swizzle s = {0};
  for (const char *c = name + is_numbered; *c; c++) {
    const char *letter = strchr(letters, *c);
    unsigned pick = is_numbered ? dlg_digit_value(*c)
                    : letter    ? (unsigned)(letter - letters)
                                : lanes;
    if (pick >= lanes || s.count == 16) return (swizzle){0};
    s.picks[s.count++] = pick;
  }
  return s.count <= 4 || s.count == 8 || s.count == 16 ? s : (swizzle){0};
}

static unsigned pick_of(const cl_value *value, unsigned lane) {
  return (unsigned)(value->picks >> (4 * lane)) & 15U;
}

static void spell_swizzle(cl_parser *p, const cl_value *value, const char *method) {
  dlg_text text = {0};
  if (value->type->lanes) {
    dlg_text_format(&text, "%s<%u", method, pick_of(value, 0));
    for (unsigned i = 1; i < value->type->lanes; i++)
      dlg_text_format(&text, ", %u", pick_of(value, i));
    dlg_text_add(&text, ">()");
  } else {
    dlg_text_format(&text, "%ss[%u]", value->type->qualifiers & CL_UNALIGNED ? "whole." : "",
                    pick_of(value, 0));
  }
  dlg_replace(p->edits, value->selector, dlg_lang_keep(p->unit, &text));
}

/* The methods and operators of a vector take its alignment for granted. */
static void allow_for_packing(cl_parser *p, const cl_type *type, size_t first, size_t end) {
  if (!type->lanes || !(type->qualifiers & CL_UNALIGNED)) return;
  if (type->qualifiers & CL_VOLATILE)
    dlg_cl_refuse(p, first, "a volatile vector in a packed struct");
  dlg_cl_pass_to(p, "unaligned", first, end);
}

/* A swizzle of a swizzle is folded into one, so that `v.lo.x = 1` reaches v. */
static cl_value select_components(cl_parser *p, const cl_value *vector, const cl_type *type,
                                  size_t name) {
  const dlg_token *token = &p->tokens[name];
  swizzle s = read_swizzle(token->symbol->text, type->lanes);
  if (!s.count)
    dlg_lang_error(p->unit, token, "a vector of %u has no component '%s'", type->lanes,
                   token->symbol->text);
  cl_type *selected = dlg_cl_copy_type(p, type);
  selected->lanes = s.count > 1 ? s.count : 0;
  cl_value value = {.type = selected, .first = vector->first, .selector = name};
  for (unsigned i = 0; i < s.count; i++)
    value.picks |= (uint64_t)(vector->selector ? pick_of(vector, s.picks[i]) : s.picks[i])
                   << (4 * i);
  if (vector->selector) {
    value.selector = vector->selector;
    dlg_erase(p->edits, name - 1, name + 1);
  } else if (type == vector->type) {
    allow_for_packing(p, type, vector->first, name - 1);
  } else {
    selected->qualifiers &= ~(unsigned)CL_UNALIGNED;
  }
  spell_swizzle(p, &value, "pick");
  return value;
}

void dlg_cl_make_target(cl_parser *p, const cl_value *value, size_t end) {
  if (!value->selector) {
    allow_for_packing(p, value->type, value->first, end);
    return;
  }
  unsigned seen = 0;
  for (unsigned i = 0; i < value->type->lanes; i++) {
    if (seen & 1U << pick_of(value, i))
      dlg_lang_error(p->unit, &p->tokens[value->selector], "a component is assigned to twice");
    seen |= 1U << pick_of(value, i);
  }
  spell_swizzle(p, value, "part");
}

/* A 16-bit `--` may be half of a negation, so it becomes an addition that C++ cannot see into. */
void dlg_cl_step_target(cl_parser *p, const cl_value *target, size_t op) {
  bool is_prefix = op < target->first;
  dlg_cl_make_target(p, target, is_prefix ? p->at : op);
  if (!dlg_is(&p->tokens[op], "--") || target->type->lanes || !cl_has_16_bit_elements(target->type))
    return;
  dlg_replace(p->edits, op, "");
  const char *step = dlg_lang_format(p->unit, " += %s(-1))", dlg_cl_helper(p, "unnarrowed"));
  dlg_wrap(p->edits, target->first, p->at, "(", step);
  if (!is_prefix)
    dlg_wrap(p->edits, target->first, p->at,
             dlg_lang_format(p->unit, "((%s)(", target->type->scalar), " + 1))");
}

/* ---- Postfix operators ---- */

static cl_value member(cl_parser *p, const cl_value *value) {
  const cl_type *type = value->type;
  if (dlg_is(&p->tokens[dlg_cl_take(p)], "->") && cl_is_address(type)) type = type->of;
  size_t name = dlg_cl_expect_name(p);
  if (type->lanes) return select_components(p, value, type, name);
  const dlg_token *token = &p->tokens[name];
  const cl_member *field =
      type->kind == CL_RECORD ? dlg_cl_find_field(p, type->members, token->symbol) : NULL;
  if (!field)
    dlg_lang_error(p->unit, token, "there is no field or component called '%s' here",
                   token->symbol->text);
  if (!field) return (cl_value){.type = &dlg_cl_scalar, .first = value->first};
  unsigned qualifiers = type->qualifiers | (type->members->is_packed ? CL_UNALIGNED : 0);
  return (cl_value){.type = dlg_cl_qualify(p, field->type, qualifiers), .first = value->first};
}

static const cl_type *subscript(cl_parser *p, const cl_type *type) {
  size_t open = dlg_cl_take(p);
  const cl_type *index = dlg_cl_expression(p).type;
  dlg_cl_expect(p, "]");
  if (cl_is_address(type)) return type->of;
  if (cl_is_address(index)) return index->of;
  if (!type->lanes) return &dlg_cl_scalar;
  dlg_replace(p->edits, open, ".s[");
  cl_type *element = dlg_cl_copy_type(p, type);
  element->lanes = 0;
  return element;
}

/* postfix: "[" expression "]" | ("." | "->") name | "++" | "--" */
cl_value dlg_cl_postfix(cl_parser *p, cl_value value) {
  for (;;) {
    if (cl_sees(p, ".") || cl_sees(p, "->")) {
      value = member(p, &value);
    } else if (cl_sees(p, "[")) {
      value = (cl_value){.type = subscript(p, value.type), .first = value.first};
    } else if (dlg_cl_accept(p, "++") || dlg_cl_accept(p, "--")) {
      dlg_cl_step_target(p, &value, p->at - 1);
      value.selector = 0;
    } else {
      return value;
    }
  }
}
