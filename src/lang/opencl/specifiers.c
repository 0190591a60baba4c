/* What a declaration starts with: storage, qualifiers, attributes and a type. */
#include "lang/opencl/parser.h"

/* ---- Attributes ---- */

static void skip_arguments(cl_parser *p) {
  if (!dlg_cl_accept(p, "(")) return;
  for (size_t depth = 1; depth && cl_peek(p, 0)->kind != DLG_TOKEN_END; dlg_cl_take(p)) {
    depth += cl_sees(p, "(");
    depth -= cl_sees(p, ")");
  }
}

static void read_required_block(cl_parser *p, size_t block[3]) {
  size_t first = p->at;
  for (size_t i = 0; i < 3; i++) {
    dlg_cl_expect(p, i == 0 ? "(" : ",");
    block[i] = dlg_cl_known_size(p, "reqd_work_group_size");
    if (!block[i]) dlg_lang_error(p->unit, &p->tokens[first], "reqd_work_group_size cannot be 0");
  }
  dlg_cl_expect(p, ")");
}

/* `__packed__` means `packed`. */
static const char *plain_name(cl_parser *p, const dlg_spelling *symbol) {
  if (symbol->length <= 4 || !dlg_starts_with(symbol->text, "__")) return symbol->text;
  return dlg_intern(p->unit, symbol->text + 2, symbol->length - 4)->text;
}

static void attribute(cl_parser *p, cl_attributes *out, dlg_text *kept) {
  size_t first = dlg_cl_take(p);
  const char *name = plain_name(p, p->tokens[first].symbol);
  if (dlg_is_listed(name, "aligned packed noinline")) {
    out->is_packed |= strcmp(name, "packed") == 0;
    if (cl_sees(p, "(")) dlg_cl_arguments(p, first);
    dlg_text_format(kept, "__attribute__((%s%s))", name, dlg_excerpt(p->edits, first + 1, p->at));
  } else if (strcmp(name, "reqd_work_group_size") == 0) {
    read_required_block(p, out->required_block);
  } else if (strcmp(name, "opencl_unroll_hint") == 0) {
    dlg_text_add(kept, "_Pragma(\"unroll");
    if (dlg_cl_accept(p, "(")) {
      dlg_text_format(kept, " %zu", dlg_cl_known_size(p, name));
      dlg_cl_expect(p, ")");
    }
    dlg_text_add(kept, "\")");
  } else if (dlg_is_listed(name, "ext_vector_type vector_size mode address_space cleanup alias "
                                 "transparent_union opencl_local opencl_constant")) {
    dlg_cl_refuse(p, first, dlg_lang_format(p->unit, "the attribute %s", name));
  } else {
    out->is_overloadable |= strcmp(name, "overloadable") == 0;
    if (!dlg_is_listed(name, "overloadable always_inline const pure unused used endian "
                             "vec_type_hint work_group_size_hint fallthrough convergent"))
      dlg_lang_warn(p->unit, &p->tokens[first], "the attribute %s is ignored", name);
    skip_arguments(p);
  }
}

void dlg_cl_attributes(cl_parser *p, cl_attributes *out) {
  while (cl_word_of(cl_peek(p, 0)) == CL_WORD_ATTRIBUTE) {
    size_t first = dlg_cl_take(p);
    dlg_text kept = {0};
    dlg_cl_expect(p, "(");
    dlg_cl_expect(p, "(");
    do {
      if (cl_peek(p, 0)->kind == DLG_TOKEN_NAME) attribute(p, out, &kept);
    } while (dlg_cl_accept(p, ","));
    dlg_cl_expect(p, ")");
    dlg_cl_expect(p, ")");
    dlg_erase(p->edits, first, p->at);
    dlg_replace(p->edits, first, dlg_lang_keep(p->unit, &kept));
  }
}

/* ---- Records ---- */

static void hoist(cl_parser *p, size_t first, const char *left_behind) {
  dlg_text_format(p->hoisted, "%s; ", dlg_cut(p->edits, first, p->at));
  dlg_replace(p->edits, first, left_behind);
}

static void field_declaration(cl_parser *p, cl_members *record) {
  if (!dlg_cl_starts_type(p, 0)) dlg_cl_unexpected(p, "the type of a field");
  cl_specifiers specifiers = dlg_cl_specifiers(p);
  if (dlg_cl_accept(p, ";")) {
    if (specifiers.is_unnamed_record)
      dlg_cl_add_field(p, record, (cl_member){.type = specifiers.type});
    else
      dlg_erase(p->edits, specifiers.first, p->at);
    return;
  }
  do {
    cl_member field = dlg_cl_declarator(p, specifiers.type, &specifiers.attributes);
    if (field.type->is_unsized) dlg_cl_refuse(p, field.name, "a flexible array member");
    record->is_packed |= specifiers.attributes.is_packed;
    if (dlg_cl_accept(p, ":")) dlg_cl_conditional(p);
    if (field.symbol) dlg_cl_add_field(p, record, field);
  } while (dlg_cl_accept(p, ","));
  dlg_cl_expect(p, ";");
}

static const cl_type *record_type(cl_parser *p, dlg_spelling *tag, bool declares) {
  const cl_binding *known = tag ? tag->tag : NULL;
  if (known && (!declares || known->scope == p->scope)) return known->type;
  cl_members *members = dlg_lang_alloc(p->unit, 1, sizeof *members);
  if (!members) return &dlg_cl_scalar;
  const cl_type *type = dlg_cl_copy_type(p, &(cl_type){.kind = CL_RECORD, .members = members});
  if (tag) dlg_cl_bind(p, tag, CL_TAG, type);
  return type;
}

/* record: ("struct" | "union") attributes name? ("{" field-declaration* "}" attributes)? */
static const cl_type *record(cl_parser *p, cl_specifiers *out) {
  size_t keyword = dlg_cl_take(p);
  dlg_cl_attributes(p, &out->attributes);
  size_t name = p->at;
  dlg_spelling *tag = cl_sees(p, "{") ? NULL : p->tokens[dlg_cl_expect_name(p)].symbol;
  /* C keeps tags apart from other names; C++ does not. */
  if (tag) dlg_replace(p->edits, name, dlg_lang_format(p->unit, "%s_tag_", tag->text));
  const cl_type *type = record_type(p, tag, cl_sees(p, "{") || cl_sees(p, ";"));
  if (!dlg_cl_accept(p, "{") || type->kind != CL_RECORD) return type;
  type->members->is_union = dlg_is(&p->tokens[keyword], "union");
  bool hoists = p->hoists_records;
  p->hoists_records = true;
  while (cl_ok(p) && !dlg_cl_accept(p, "}"))
    if (!dlg_cl_accept(p, ";")) field_declaration(p, type->members);
  p->hoists_records = hoists;
  size_t end = p->at;
  dlg_cl_attributes(p, &out->attributes);
  if (p->at > end) dlg_append(p->edits, keyword, dlg_cut(p->edits, end, p->at));
  type->members->is_packed |= out->attributes.is_packed || p->has_pragma_pack;
  out->is_unnamed_record = !tag;
  if (hoists && tag)
    hoist(p, keyword,
          dlg_lang_format(p->unit, "%s %s_tag_", p->tokens[keyword].symbol->text, tag->text));
  return type;
}

/* ---- Other types ---- */

static const cl_type *type_of(cl_parser *p) {
  dlg_replace(p->edits, dlg_cl_take(p), dlg_cl_helper(p, "unreferenced"));
  size_t open = dlg_cl_expect(p, "(");
  bool is_type = dlg_cl_starts_type(p, 0);
  const cl_type *type = is_type ? dlg_cl_type_name(p) : dlg_cl_expression(p).type;
  dlg_replace(p->edits, open, is_type ? "<" : type->is_narrow ? "<decltype(+(" : "<decltype((");
  dlg_replace(p->edits, dlg_cl_expect(p, ")"), is_type ? ">" : "))>");
  return type;
}

static bool names_type(const dlg_token *token) {
  const cl_binding *binding = token->symbol->meaning;
  if (binding) return binding->role == CL_TYPEDEF;
  return cl_is_identifier(token) && dlg_cl_is_built_in_type(token->symbol->text);
}

/* A built-in name such as float4 becomes a typedef when it is first met. */
static const cl_type *named_type(cl_parser *p) {
  dlg_spelling *symbol = p->tokens[dlg_cl_take(p)].symbol;
  const cl_binding *known = symbol->meaning;
  if (known) return known->type;
  const cl_type *type = dlg_cl_built_in_type(p, symbol->text);
  cl_binding *binding = dlg_lang_alloc(p->unit, 1, sizeof *binding);
  if (!binding) return type;
  *binding = (cl_binding){.role = CL_TYPEDEF, .type = type, .symbol = symbol};
  symbol->meaning = binding;
  dlg_text_format(&p->typedefs, "typedef %s %s;\n", dlg_cl_spell_number(p, type), symbol->text);
  return type;
}

/* The keywords of a type such as `long unsigned int`, which come in any order. */
typedef struct basic_type {
  size_t first;
  const char *name; /* NULL until one of them is met */
  bool is_unsigned;
} basic_type;

static void basic_keyword(cl_parser *p, basic_type *basic) {
  size_t token = dlg_cl_take(p);
  const char *word = p->tokens[token].symbol->text;
  dlg_replace(p->edits, token, "");
  if (!basic->name) *basic = (basic_type){.first = token, .name = "int"};
  basic->is_unsigned |= strcmp(word, "unsigned") == 0;
  if (dlg_is_listed(word, "signed unsigned int")) return;
  if (strcmp(basic->name, "int") != 0 && (strcmp(basic->name, "long") != 0 || word[0] != 'l'))
    dlg_lang_error(p->unit, &p->tokens[token], "'%s %s' is not a type of OpenCL C", basic->name,
                   word);
  basic->name = word;
}

static const cl_type *finish_basic(cl_parser *p, const basic_type *basic) {
  const char *name =
      basic->is_unsigned ? dlg_lang_format(p->unit, "u%s", basic->name) : basic->name;
  const cl_type *type = dlg_cl_built_in_type(p, name);
  if (dlg_is_listed(name, "bool _Bool")) type = &dlg_cl_bool;
  if (!type && strcmp(name, "void") != 0)
    dlg_lang_error(p->unit, &p->tokens[basic->first], "a %s cannot be unsigned", basic->name);
  dlg_replace(p->edits, basic->first, type ? type->scalar : "void");
  return type ? type : &dlg_cl_void;
}

/* ---- The whole ---- */

bool dlg_cl_qualifier(cl_parser *p, unsigned *qualifiers) {
  static const char *const in_cuda[] = {
      [CL_WORD_CONST] = "const", [CL_WORD_VOLATILE] = "volatile",
      [CL_WORD_GLOBAL] = "",     [CL_WORD_CONSTANT] = "const",
      [CL_WORD_LOCAL] = "",      [CL_WORD_RESTRICT] = "__restrict__",
      [CL_WORD_IDLE] = ""};
  cl_word word = cl_word_of(cl_peek(p, 0));
  if (word < CL_WORD_CONST || word > CL_WORD_IDLE) return false;
  if (word <= CL_WORD_LOCAL) *qualifiers |= 1U << word;
  dlg_replace(p->edits, dlg_cl_take(p), in_cuda[word]);
  return true;
}

bool dlg_cl_starts_type(const cl_parser *p, size_t ahead) {
  const dlg_token *token = cl_peek(p, ahead);
  cl_word word = cl_word_of(token);
  return word == CL_WORD_NONE ? names_type(token) : word <= CL_WORD_TYPEOF;
}

static void alignment(cl_parser *p) {
  dlg_replace(p->edits, dlg_cl_take(p), "__attribute__((aligned");
  dlg_cl_expect(p, "(");
  size_t first = p->at;
  if (dlg_cl_starts_type(p, 0)) {
    dlg_cl_type_name(p);
    dlg_wrap(p->edits, first, p->at, "alignof(", ")");
  } else {
    dlg_cl_conditional(p);
  }
  dlg_append(p->edits, dlg_cl_expect(p, ")"), "))");
}

/* Reads one specifier that says nothing of the type, if there is one. */
static bool storage(cl_parser *p, cl_specifiers *out) {
  switch (cl_word_of(cl_peek(p, 0))) {
  case CL_WORD_ATTRIBUTE: dlg_cl_attributes(p, &out->attributes); return true;
  case CL_WORD_ALIGNAS: alignment(p); return true;
  case CL_WORD_TYPEDEF: out->is_typedef = true; break;
  case CL_WORD_STATIC: out->is_static = true; break;
  case CL_WORD_EXTERN: out->is_extern = true; break;
  case CL_WORD_KERNEL: out->is_kernel = true; break;
  case CL_WORD_INLINE: break;
  default: return false;
  }
  /* A program is one unit, so linkage means nothing; the declaration puts back what it needs. */
  bool stays = cl_sees(p, "typedef");
  size_t token = dlg_cl_take(p);
  if (!stays) dlg_replace(p->edits, token, "");
  return true;
}

/* Reads a type that is one specifier, or gives NULL. */
static const cl_type *whole_type(cl_parser *p, cl_specifiers *out) {
  switch (cl_word_of(cl_peek(p, 0))) {
  case CL_WORD_RECORD: return record(p, out);
  case CL_WORD_ENUM: return dlg_cl_enumeration(p);
  case CL_WORD_TYPEOF: return type_of(p);
  default: return names_type(cl_peek(p, 0)) ? named_type(p) : NULL;
  }
}

static void check_implicit_int(cl_parser *p, size_t first) {
  const dlg_token *next = cl_peek(p, 1);
  bool looks_like_type = next->kind == DLG_TOKEN_NAME || dlg_is(next, "*");
  if (cl_is_identifier(cl_peek(p, 0)) && looks_like_type)
    dlg_cl_unexpected(p, NULL);
  else if (p->at == first)
    dlg_cl_unexpected(p, "a declaration");
  dlg_append(p->edits, p->at - 1, " int");
}

cl_specifiers dlg_cl_specifiers(cl_parser *p) {
  cl_specifiers out = {.first = p->at};
  basic_type basic = {0};
  unsigned qualifiers = 0;
  dlg_cl_descend(p);
  for (;;) {
    if (dlg_cl_qualifier(p, &qualifiers) || storage(p, &out)) continue;
    if (out.type) break;
    if (cl_word_of(cl_peek(p, 0)) == CL_WORD_BASIC_TYPE) {
      basic_keyword(p, &basic);
      continue;
    }
    out.type = basic.name ? NULL : whole_type(p, &out);
    if (!out.type) break;
  }
  dlg_cl_ascend(p);
  if (basic.name) out.type = finish_basic(p, &basic);
  if (!out.type) {
    check_implicit_int(p, out.first);
    out.type = &dlg_cl_scalar;
  }
  out.type = dlg_cl_qualify(p, out.type, qualifiers);
  out.end = p->at;
  return out;
}
