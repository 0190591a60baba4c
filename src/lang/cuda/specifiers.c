/* Reading types: specifiers, attributes and declarators. */
#include "lang/cuda/parser.h"

const ir_type *dlg_cu_auto(ir_compiler *c) {
  return dlg_ir_derived(c, IR_PLACEHOLDER, NULL, CU_MAX_TEMPLATE_PARAMS);
}

const ir_type *dlg_cu_reference(ir_compiler *c, const ir_type *to, bool is_rvalue) {
  if (to->kind == IR_REFERENCE) return is_rvalue ? to : dlg_cu_reference(c, to->of, false);
  if (to->kind == IR_VOID) dlg_ir_fail(c, IR_MISMATCH, c->here.at, "a reference to void");
  return dlg_ir_derived(c, IR_REFERENCE, to, is_rvalue);
}

bool dlg_cu_sees_type(ir_compiler *c) {
  if (!dlg_cu_sees_name(c)) return c->here.at->symbol->word > CU_WORD_OTHER;
  ir_place start = c->here;
  const cu_symbol *symbol = dlg_cu_read_name(c, NULL)->symbol;
  c->here = start;
  return symbol && symbol->kind == CU_NAMES_TYPE;
}

static void read_alignment(ir_compiler *c, cu_specifiers *into) {
  const dlg_token *at = c->here.at;
  uint64_t value = 16;
  if (dlg_parse_accept(c, "(")) {
    value = dlg_cu_sees_type(c) ? dlg_ir_alignment(dlg_cu_complete(c, at, dlg_cu_read_type(c)))
                                : dlg_cu_read_constant(c)->integer;
    dlg_parse_expect(c, ")");
  }
  if (value > IR_MAX_ALIGNMENT || (value & (value - 1))) ir_refuse(c, at, "this alignment");
  into->alignment = dlg_max(into->alignment, (size_t)value);
}

static void read_gnu_attributes(ir_compiler *c, cu_specifiers *into) {
  dlg_parse_expect(c, "(");
  dlg_parse_expect(c, "(");
  while (c->here.at->kind == DLG_TOKEN_NAME || dlg_parse_sees(c, ",")) {
    const dlg_token *at = dlg_parse_take(c);
    const char *name = at->symbol->text;
    into->is_packed |= dlg_is_listed(name, "packed __packed__");
    if (dlg_is_listed(name, "vector_size __vector_size__ ext_vector_type mode __mode__ cleanup"))
      ir_refuse(c, at, "the attribute '%s'", name);
    if (dlg_is_listed(name, "aligned __aligned__"))
      read_alignment(c, into);
    else if (dlg_parse_sees(c, "("))
      c->here.at = dlg_cu_after(c, c->here.at);
  }
  dlg_parse_expect(c, ")");
  dlg_parse_expect(c, ")");
}

static void read_attribute(ir_compiler *c, cu_specifiers *into) {
  const dlg_token *at = dlg_parse_take(c);
  const char *name = at->symbol->text;
  const dlg_token *end = dlg_cu_after(c, c->here.at);
  if (!dlg_parse_sees(c, "(")) dlg_parse_unexpected(c, "'('");
  if (dlg_starts_with(name, "__attribute")) {
    read_gnu_attributes(c, into);
  } else if (strstr(name, "align")) {
    read_alignment(c, into);
  } else if (dlg_is(at, "__launch_bounds__")) {
    dlg_parse_take(c);
    into->max_threads = (size_t)dlg_cu_read_constant(c)->integer;
  } else if (dlg_is(at, "__cluster_dims__") || dlg_is(at + 2, "align")) {
    ir_refuse(c, at, "'%s'", name);
  }
  c->here.at = end;
}

void dlg_cu_read_attributes(ir_compiler *c, cu_specifiers *into) {
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  for (;;) {
    if (dlg_parse_sees(c, "[") && dlg_is(c->here.at + 1, "[")) {
      if (dlg_is_listed(c->here.at[2].symbol->text, "gnu no_unique_address"))
        ir_refuse(c, c->here.at, "this attribute");
      c->here.at = dlg_cu_after(c, c->here.at);
    } else if (c->here.at->symbol->word == CU_WORD_ATTRIBUTE) {
      read_attribute(c, into);
    } else {
      break;
    }
  }
  c->here.in_angles = in_angles;
}

static const ir_type *read_named_type(ir_compiler *c) {
  if (c->here.at->symbol->word == CU_WORD_RECORD) return dlg_cu_read_record(c);
  if (dlg_parse_sees(c, "__underlying_type")) return dlg_cu_read_underlying_type(c);
  if (c->here.at->symbol->word == CU_WORD_TYPEOF && !dlg_cu_sees_name(c))
    return dlg_cu_read_typeof(c);
  if (dlg_parse_sees(c, "enum")) return dlg_cu_read_enum(c);
  if (dlg_parse_accept(c, "auto")) return dlg_cu_auto(c);
  dlg_parse_accept(c, "typename");
  const cu_name *name = dlg_cu_read_name(c, NULL);
  if (!name->symbol) dlg_cu_undeclared(c, name);
  if (name->symbol->kind == CU_NAMES_TEMPLATE)
    ir_refuse(c, name->at, "the template '%s' without its arguments", name->spelling->text);
  if (name->symbol->kind != CU_NAMES_TYPE)
    ir_error(c, name->at, "'%s' is not a type", name->spelling->text);
  return name->symbol->type;
}

cu_specifiers dlg_cu_read_specifiers(ir_compiler *c, const dlg_token *stop) {
  cu_specifiers out = {0};
  parse_basic_words words = {0};
  dlg_ir_descend(c);
  for (dlg_cu_read_attributes(c, &out); c->here.at != stop; dlg_cu_read_attributes(c, &out)) {
    const dlg_token *at = c->here.at;
    bool may_be_type =
        at->symbol->word > CU_WORD_BASIC || dlg_is_identifier(at) || dlg_parse_sees(c, "::");
    if (dlg_cu_flag_of(at)) {
      out.flags |= dlg_cu_flag_of(dlg_parse_take(c));
      if (dlg_is(at, "extern") && c->here.at->kind == DLG_TOKEN_STRING) dlg_parse_take(c);
    } else if (at->symbol->word == CU_WORD_BASIC && !out.type) {
      dlg_parse_basic_word(c, &words);
    } else if (may_be_type && !out.type && !words.is_any) {
      out.type = read_named_type(c);
    } else {
      break;
    }
  }
  dlg_ir_ascend(c);
  if (words.is_any) out.type = dlg_ir_basic(c, dlg_parse_basic_kind(c, &words));
  if (!out.type && !stop) dlg_parse_unexpected(c, "a type");
  if (out.type) out.type = dlg_ir_qualified(c, out.type, out.flags);
  return out;
}

const ir_type *dlg_cu_read_pointers(ir_compiler *c, const ir_type *type,
                                    cu_specifiers *specifiers) {
  for (;; dlg_parse_take(c)) {
    dlg_cu_read_attributes(c, specifiers);
    unsigned flag = dlg_cu_flag_of(c->here.at);
    if (dlg_parse_sees(c, "*") && type->kind == IR_REFERENCE)
      dlg_ir_fail(c, IR_MISMATCH, c->here.at, "a pointer to a reference");
    if (dlg_parse_sees(c, "*"))
      type = dlg_ir_pointer(c, type);
    else if (dlg_parse_sees(c, "&") || dlg_parse_sees(c, "&&"))
      type = dlg_cu_reference(c, type, dlg_parse_sees(c, "&&"));
    else if (flag & IR_QUALIFIERS)
      type = dlg_ir_qualified(c, type, flag);
    else if (flag)
      specifiers->flags |= flag;
    else
      return type;
  }
}

static uint64_t read_length(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  if (dlg_parse_sees(c, "]")) return 0;
  if (dlg_is_identifier(at) && dlg_is(at + 1, "]") && dlg_cu_sees_type(c)) {
    const ir_type *parameter = dlg_cu_read_type(c);
    if (parameter->kind != IR_PLACEHOLDER) ir_error(c, at, "a type is no length");
    return IR_DEPENDENT_LENGTH + parameter->parameter;
  }
  uint64_t length = dlg_cu_read_constant(c)->integer;
  if ((int64_t)length < 0) dlg_ir_fail(c, IR_MISMATCH, at, "an array's length is negative");
  if (!length || length > IR_MAX_OBJECT_BYTES) ir_refuse(c, at, "an array of this length");
  return length;
}

static const ir_type *read_bounds(ir_compiler *c, const ir_type *type) {
  const dlg_token *at = c->here.at;
  if (!dlg_parse_sees(c, "[") || dlg_is(at + 1, "[")) return type;
  dlg_ir_descend(c);
  dlg_parse_take(c);
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  uint64_t length = read_length(c);
  c->here.in_angles = in_angles;
  dlg_parse_expect(c, "]");
  type = read_bounds(c, type);
  dlg_ir_ascend(c);
  if (type->kind == IR_REFERENCE) dlg_ir_fail(c, IR_MISMATCH, at, "an array of references");
  if (!type->is_dependent && length < IR_DEPENDENT_LENGTH &&
      length * dlg_ir_size(dlg_cu_complete(c, at, type)) > IR_MAX_OBJECT_BYTES)
    ir_refuse(c, at, "an array of more than %d MiB", IR_MAX_OBJECT_BYTES >> 20);
  return dlg_ir_array(c, type, length);
}

static const ir_type *read_declarator(ir_compiler *c, const ir_type *type,
                                      cu_specifiers *specifiers, const dlg_token **name) {
  type = dlg_cu_read_pointers(c, type, specifiers);
  const dlg_token *open = c->here.at;
  if (!dlg_parse_sees(c, "(") || !(dlg_is(open + 1, "*") || dlg_is(open + 1, "&"))) {
    if (name && c->here.scope->has_packs) dlg_parse_accept(c, "...");
    if (name && dlg_is_identifier(c->here.at)) *name = dlg_parse_take(c);
    dlg_cu_read_attributes(c, specifiers);
    return read_bounds(c, type);
  }
  /* What follows the brackets applies first. */
  c->here.at = dlg_cu_after(c, open);
  bool is_function = dlg_parse_sees(c, "(");
  if (is_function && dlg_is(open + 1, "&")) ir_refuse(c, open, "a reference to a function");
  type = is_function ? dlg_cu_read_function_pointer(c, type) : read_bounds(c, type);
  const dlg_token *end = c->here.at;
  c->here.at = open + 1 + is_function;
  dlg_ir_descend(c);
  type = read_declarator(c, type, specifiers, name);
  dlg_ir_ascend(c);
  dlg_parse_expect(c, ")");
  c->here.at = end;
  return type;
}

const ir_type *dlg_cu_read_declarator(ir_compiler *c, cu_specifiers *specifiers,
                                      const dlg_token **name) {
  const ir_type *type = read_declarator(c, specifiers->type, specifiers, name);
  dlg_cu_read_attributes(c, specifiers);
  return type;
}

const ir_type *dlg_cu_read_type(ir_compiler *c) {
  cu_specifiers specifiers = dlg_cu_read_specifiers(c, NULL);
  return dlg_cu_read_declarator(c, &specifiers, NULL);
}
