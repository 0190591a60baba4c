/* What a declaration starts with: storage, qualifiers, attributes and a type. */
#include "lang/opencl/parser.h"

/* ---- Attributes ---- */

static size_t read_size(ir_compiler *c, const char *what, uint64_t most) {
  const ir_node *value = dlg_cl_read_constant(c);
  if (!value->integer || value->integer > most) ir_error(c, value->at, "%s is out of range", what);
  return (size_t)value->integer;
}

/* Without brackets, it asks for that of the widest type. */
static void read_alignment(ir_compiler *c, cl_attributes *into) {
  const dlg_token *at = c->here.at;
  size_t alignment = 16;
  if (dlg_parse_accept(c, "(")) {
    if (dlg_cl_starts_type(c, c->here.at))
      dlg_cl_read_type(c, &alignment);
    else
      alignment = read_size(c, "this alignment", IR_MAX_ALIGNMENT);
    dlg_parse_expect(c, ")");
  }
  if (alignment & (alignment - 1)) ir_error(c, at, "an alignment must be a power of two");
  into->alignment = dlg_max(into->alignment, alignment);
}

static void read_numbers(ir_compiler *c, const char *name, size_t *numbers, size_t count) {
  for (size_t i = 0; i < count; i++) {
    dlg_parse_expect(c, i == 0 ? "(" : ",");
    numbers[i] = read_size(c, name, INT32_MAX);
  }
  dlg_parse_expect(c, ")");
}

static void pass_over_attribute(ir_compiler *c, const dlg_token *at, const char *name) {
  if (dlg_is_listed(name, "vector_size mode address_space cleanup alias transparent_union "
                          "opencl_local opencl_constant"))
    ir_refuse(c, at, "the attribute %s", name);
  if (!dlg_is_listed(name,
                     "overloadable packed noinline always_inline const pure unused used endian "
                     "vec_type_hint work_group_size_hint fallthrough convergent"))
    dlg_lang_warn(&c->unit, at, "the attribute %s is ignored", name);
  if (dlg_parse_sees(c, "(")) c->here.at = dlg_cl_after(c, c->here.at);
}

static void read_attribute(ir_compiler *c, cl_attributes *into) {
  const dlg_token *at = dlg_parse_take(c);
  const char *name = at->symbol->text;
  /* `__packed__` means `packed`. */
  if (at->symbol->length > 4 && dlg_starts_with(name, "__"))
    name = dlg_ir_format(c, "%.*s", (int)at->symbol->length - 4, name + 2);
  size_t number = IR_UNROLL_ALL;
  into->is_packed |= strcmp(name, "packed") == 0;
  into->is_overloadable |= strcmp(name, "overloadable") == 0;
  into->is_noinline |= strcmp(name, "noinline") == 0;
  if (strcmp(name, "aligned") == 0) {
    read_alignment(c, into);
  } else if (strcmp(name, "reqd_work_group_size") == 0) {
    read_numbers(c, name, into->required_block, 3);
  } else if (strcmp(name, "opencl_unroll_hint") == 0) {
    if (dlg_parse_sees(c, "(")) read_numbers(c, name, &number, 1);
    into->unroll = (uint16_t)dlg_min(number, IR_UNROLL_ALL);
  } else if (strcmp(name, "ext_vector_type") == 0) {
    read_numbers(c, name, &number, 1);
    into->lanes = (unsigned)number;
  } else {
    pass_over_attribute(c, at, name);
  }
}

/* attributes: ("__attribute__" "(" "(" attribute? ("," attribute?)* ")" ")")* */
void dlg_cl_read_attributes(ir_compiler *c, cl_attributes *into) {
  while (cl_word_of(c->here.at) == CL_WORD_ATTRIBUTE) {
    dlg_parse_take(c);
    dlg_parse_expect(c, "(");
    dlg_parse_expect(c, "(");
    do {
      if (c->here.at->kind == DLG_TOKEN_NAME) read_attribute(c, into);
    } while (dlg_parse_accept(c, ","));
    dlg_parse_expect(c, ")");
    dlg_parse_expect(c, ")");
  }
}

/* ---- Types ---- */

bool dlg_cl_starts_type(ir_compiler *c, const dlg_token *token) {
  if (!dlg_is_identifier(token)) return cl_word_of(token) && cl_word_of(token) <= CL_WORD_TYPEOF;
  const cl_binding *binding = dlg_cl_find(c, token);
  return binding && binding->role == CL_TYPEDEF;
}

bool dlg_cl_read_qualifier(ir_compiler *c, unsigned *qualifiers) {
  static const unsigned bits[CL_WORD_IDLE + 1] = {
      [CL_WORD_CONST] = IR_CONST,      [CL_WORD_VOLATILE] = IR_VOLATILE,
      [CL_WORD_GLOBAL] = IR_IN_GLOBAL, [CL_WORD_CONSTANT] = IR_IN_CONSTANT | IR_CONST,
      [CL_WORD_LOCAL] = IR_IN_LOCAL,   [CL_WORD_RESTRICT] = IR_RESTRICT};
  cl_word word = cl_word_of(c->here.at);
  if (!word || word > CL_WORD_IDLE) return false;
  *qualifiers |= bits[word];
  return dlg_parse_take(c);
}

static const ir_type *read_typeof(ir_compiler *c) {
  dlg_parse_take(c);
  dlg_parse_expect(c, "(");
  const ir_node *value = dlg_cl_starts_type(c, c->here.at) ? NULL : dlg_cl_read_expression(c);
  const ir_type *type = value ? value->type : dlg_cl_read_type(c, NULL);
  dlg_parse_expect(c, ")");
  return value && !dlg_ir_is_lvalue(value) ? type->bare : type;
}

/* Reads one specifier that says nothing of the type, if there is one. */
static bool read_storage(ir_compiler *c, cl_specifiers *out) {
  switch (cl_word_of(c->here.at)) {
  case CL_WORD_ATTRIBUTE: dlg_cl_read_attributes(c, &out->attributes); return true;
  case CL_WORD_ALIGNAS:
    dlg_parse_take(c);
    read_alignment(c, &out->attributes);
    return true;
  case CL_WORD_TYPEDEF: out->is_typedef = true; break;
  case CL_WORD_STATIC: out->is_static = true; break;
  case CL_WORD_EXTERN: out->is_extern = true; break;
  case CL_WORD_KERNEL: out->is_kernel = true; break;
  case CL_WORD_INLINE: break;
  default: return false;
  }
  return dlg_parse_take(c);
}

/* Reads a type that is one specifier, or gives NULL. */
static const ir_type *read_whole_type(ir_compiler *c, cl_specifiers *out) {
  const dlg_token *at = c->here.at;
  if (cl_word_of(at) == CL_WORD_RECORD) return dlg_cl_read_record(c);
  if (cl_word_of(at) == CL_WORD_ENUM) return dlg_cl_read_enum(c);
  if (cl_word_of(at) == CL_WORD_TYPEOF) return read_typeof(c);
  const cl_binding *binding = dlg_is_identifier(at) ? dlg_cl_find(c, at) : NULL;
  if (!binding || binding->role != CL_TYPEDEF) return NULL;
  dlg_parse_take(c);
  out->type_alignment = binding->alignment;
  out->is_sampler = binding->is_sampler;
  return binding->type;
}

/* OpenCL's char is signed, and it has nothing longer than a long. */
static const ir_type *basic_type(ir_compiler *c, const parse_basic_words *words) {
  ir_type_kind kind = dlg_parse_basic_kind(c, words);
  if (kind == IR_LLONG || kind == IR_ULLONG) kind -= IR_LLONG - IR_LONG;
  return dlg_ir_basic(c, kind == IR_SCHAR ? IR_CHAR : kind);
}

/* Without a type it is an int, as in `const n = 4`. */
static void check_implicit_int(ir_compiler *c, const dlg_token *first) {
  const dlg_token *at = c->here.at;
  bool looks_like_type =
      dlg_is_identifier(at) && (at == first || at[1].kind == DLG_TOKEN_NAME || dlg_is(at + 1, "*"));
  if (looks_like_type && !dlg_cl_find(c, at)) dlg_cl_undeclared(c, at);
  if (at == first) dlg_parse_unexpected(c, "a declaration");
}

cl_specifiers dlg_cl_read_specifiers(ir_compiler *c, cl_attributes before) {
  const dlg_token *first = c->here.at;
  cl_specifiers out = {.attributes = before};
  parse_basic_words words = {0};
  unsigned qualifiers = 0;
  bool is_deduced = false, is_write_only = false;
  dlg_ir_descend(c);
  for (;;) {
    is_write_only |= cl_word_of(c->here.at) == CL_WORD_WRITE_ONLY;
    if (dlg_cl_read_qualifier(c, &qualifiers) || read_storage(c, &out)) continue;
    if (out.type || is_deduced) break;
    if (cl_word_of(c->here.at) == CL_WORD_DEDUCED)
      is_deduced = dlg_parse_take(c);
    else if (cl_word_of(c->here.at) == CL_WORD_BASIC_TYPE)
      dlg_parse_basic_word(c, &words);
    else if (words.is_any || !(out.type = read_whole_type(c, &out)))
      break;
  }
  dlg_ir_ascend(c);
  if (is_deduced) return out;
  if (!out.type && !words.is_any) check_implicit_int(c, first);
  if (out.type && is_write_only) out.type = dlg_cl_write_only(c, out.type);
  out.type = dlg_ir_qualified(c, out.type ? out.type : basic_type(c, &words), qualifiers);
  return out;
}
