/* Reading types: specifiers, attributes and declarators. */
#include "lang/cuda/front/front.h"

enum { MAX_ALIGNMENT = 4096 };

const cu_type *dlg_cu_auto(cu_compiler *c) {
  return dlg_cu_derived(c, CU_PLACEHOLDER, NULL, CU_MAX_TEMPLATE_PARAMS);
}

const cu_type *dlg_cu_reference(cu_compiler *c, const cu_type *to, bool is_rvalue) {
  if (to->kind == CU_REFERENCE) return is_rvalue ? to : dlg_cu_reference(c, to->of, false);
  if (to->kind == CU_VOID) dlg_cu_fail(c, CU_MISMATCH, c->here.at, "a reference to void");
  return dlg_cu_derived(c, CU_REFERENCE, to, is_rvalue);
}

bool dlg_cu_sees_type(cu_compiler *c) {
  const dlg_token *at = c->here.at;
  if (at->symbol->word > CU_WORD_OTHER) return true;
  if (!dlg_cu_is_identifier(at) && !dlg_cu_sees(c, "::")) return false;
  cu_place start = c->here;
  const cu_symbol *symbol = dlg_cu_read_name(c, NULL)->symbol;
  c->here = start;
  return symbol && symbol->kind == CU_NAMES_TYPE;
}

static void read_alignment(cu_compiler *c, cu_specifiers *into) {
  const dlg_token *at = c->here.at;
  uint64_t value = 16;
  if (dlg_cu_accept(c, "(")) {
    value = dlg_cu_sees_type(c) ? dlg_cu_alignment(dlg_cu_complete(c, at, dlg_cu_read_type(c)))
                                : dlg_cu_read_constant(c)->value;
    dlg_cu_expect(c, ")");
  }
  if (value > MAX_ALIGNMENT || (value & (value - 1))) cu_refuse(c, at, "this alignment");
  into->alignment = dlg_max(into->alignment, (size_t)value);
}

static void read_gnu_attributes(cu_compiler *c, cu_specifiers *into) {
  dlg_cu_expect(c, "(");
  dlg_cu_expect(c, "(");
  while (c->here.at->kind == DLG_TOKEN_NAME || dlg_cu_sees(c, ",")) {
    const dlg_token *at = dlg_cu_take(c);
    const char *name = at->symbol->text;
    into->is_packed |= dlg_is_listed(name, "packed __packed__");
    if (dlg_is_listed(name, "vector_size __vector_size__ ext_vector_type mode __mode__ cleanup"))
      cu_refuse(c, at, "the attribute '%s'", name);
    if (dlg_is_listed(name, "aligned __aligned__"))
      read_alignment(c, into);
    else if (dlg_cu_sees(c, "("))
      c->here.at = dlg_cu_after(c, c->here.at);
  }
  dlg_cu_expect(c, ")");
  dlg_cu_expect(c, ")");
}

static void read_attribute(cu_compiler *c, cu_specifiers *into) {
  const dlg_token *at = dlg_cu_take(c);
  const char *name = at->symbol->text;
  const dlg_token *end = dlg_cu_after(c, c->here.at);
  if (!dlg_cu_sees(c, "(")) dlg_cu_unexpected(c, "'('");
  if (dlg_starts_with(name, "__attribute")) {
    read_gnu_attributes(c, into);
  } else if (strstr(name, "align")) {
    read_alignment(c, into);
  } else if (dlg_is(at, "__launch_bounds__")) {
    dlg_cu_take(c);
    into->max_threads = (size_t)dlg_cu_read_constant(c)->value;
  } else if (dlg_is(at, "__cluster_dims__") || dlg_is(at + 2, "align")) {
    cu_refuse(c, at, "'%s'", name);
  }
  c->here.at = end;
}

void dlg_cu_read_attributes(cu_compiler *c, cu_specifiers *into) {
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  for (;;) {
    if (dlg_cu_sees(c, "[") && dlg_is(c->here.at + 1, "[")) {
      if (dlg_is_listed(c->here.at[2].symbol->text, "gnu no_unique_address"))
        cu_refuse(c, c->here.at, "this attribute");
      c->here.at = dlg_cu_after(c, c->here.at);
    } else if (c->here.at->symbol->word == CU_WORD_ATTRIBUTE) {
      read_attribute(c, into);
    } else {
      break;
    }
  }
  c->here.in_angles = in_angles;
}

/* The words of a type such as `unsigned long int`. */
typedef struct basic_words {
  const dlg_token *main, *sign;
  int shorts, longs;
  bool is_any;
} basic_words;

static void add_basic_word(cu_compiler *c, basic_words *words) {
  const dlg_token *at = dlg_cu_take(c);
  words->is_any = true;
  if (dlg_is(at, "short")) {
    words->shorts++;
  } else if (dlg_is(at, "long")) {
    words->longs++;
  } else {
    const dlg_token **place = strstr(at->symbol->text, "signed") ? &words->sign : &words->main;
    if (*place)
      cu_error(c, at, "'%s' cannot follow '%s'", at->symbol->text, (*place)->symbol->text);
    *place = at;
  }
}

static cu_type_kind basic_kind(cu_compiler *c, const basic_words *words) {
  bool is_unsigned = words->sign && dlg_is(words->sign, "unsigned");
  const dlg_token *main = words->main;
  if (!main || dlg_is(main, "int")) {
    if (words->shorts) return is_unsigned ? CU_USHORT : CU_SHORT;
    return (words->longs > 1 ? CU_LLONG : words->longs ? CU_LONG : CU_INT) + is_unsigned;
  }
  if (dlg_is(main, "char")) return is_unsigned ? CU_UCHAR : words->sign ? CU_SCHAR : CU_CHAR;
  if (words->longs) cu_refuse(c, main, "'long %s'", main->symbol->text);
  if (dlg_is(main, "void")) return CU_VOID;
  return dlg_is(main, "bool") ? CU_BOOL : dlg_is(main, "float") ? CU_FLOAT : CU_DOUBLE;
}

static const cu_type *read_named_type(cu_compiler *c) {
  if (c->here.at->symbol->word == CU_WORD_RECORD) return dlg_cu_read_record(c);
  if (dlg_cu_sees(c, "__underlying_type")) return dlg_cu_read_underlying_type(c);
  if (c->here.at->symbol->word == CU_WORD_TYPEOF) return dlg_cu_read_typeof(c);
  if (dlg_cu_sees(c, "enum")) return dlg_cu_read_enum(c);
  if (dlg_cu_accept(c, "auto")) return dlg_cu_auto(c);
  dlg_cu_accept(c, "typename");
  const cu_name *name = dlg_cu_read_name(c, NULL);
  if (!name->symbol) dlg_cu_undeclared(c, name);
  if (name->symbol->kind == CU_NAMES_TEMPLATE)
    cu_refuse(c, name->at, "the template '%s' without its arguments", name->spelling->text);
  if (name->symbol->kind != CU_NAMES_TYPE)
    cu_error(c, name->at, "'%s' is not a type", name->spelling->text);
  return name->symbol->type;
}

cu_specifiers dlg_cu_read_specifiers(cu_compiler *c, const dlg_token *stop) {
  cu_specifiers out = {0};
  basic_words words = {0};
  dlg_cu_descend(c);
  for (dlg_cu_read_attributes(c, &out); c->here.at != stop; dlg_cu_read_attributes(c, &out)) {
    const dlg_token *at = c->here.at;
    bool may_be_type =
        at->symbol->word > CU_WORD_BASIC || dlg_cu_is_identifier(at) || dlg_cu_sees(c, "::");
    if (dlg_cu_flag_of(at)) {
      out.flags |= dlg_cu_flag_of(dlg_cu_take(c));
      if (dlg_is(at, "extern") && c->here.at->kind == DLG_TOKEN_STRING) dlg_cu_take(c);
    } else if (at->symbol->word == CU_WORD_BASIC && !out.type) {
      add_basic_word(c, &words);
    } else if (may_be_type && !out.type && !words.is_any) {
      out.type = read_named_type(c);
    } else {
      break;
    }
  }
  dlg_cu_ascend(c);
  if (words.is_any) out.type = dlg_cu_basic(c, basic_kind(c, &words));
  if (!out.type && !stop) dlg_cu_unexpected(c, "a type");
  if (out.type) out.type = dlg_cu_qualified(c, out.type, out.flags);
  return out;
}

const cu_type *dlg_cu_read_pointers(cu_compiler *c, const cu_type *type,
                                    cu_specifiers *specifiers) {
  for (;; dlg_cu_take(c)) {
    dlg_cu_read_attributes(c, specifiers);
    unsigned flag = dlg_cu_flag_of(c->here.at);
    if (dlg_cu_sees(c, "*") && type->kind == CU_REFERENCE)
      dlg_cu_fail(c, CU_MISMATCH, c->here.at, "a pointer to a reference");
    if (dlg_cu_sees(c, "*"))
      type = dlg_cu_pointer(c, type);
    else if (dlg_cu_sees(c, "&") || dlg_cu_sees(c, "&&"))
      type = dlg_cu_reference(c, type, dlg_cu_sees(c, "&&"));
    else if (flag & CU_QUALIFIERS)
      type = dlg_cu_qualified(c, type, flag);
    else if (flag)
      specifiers->flags |= flag;
    else
      return type;
  }
}

static uint64_t read_length(cu_compiler *c) {
  const dlg_token *at = c->here.at;
  if (dlg_cu_sees(c, "]")) return 0;
  if (dlg_cu_is_identifier(at) && dlg_is(at + 1, "]") && dlg_cu_sees_type(c)) {
    const cu_type *parameter = dlg_cu_read_type(c);
    if (parameter->kind != CU_PLACEHOLDER) cu_error(c, at, "a type is no length");
    return CU_DEPENDENT_COUNT + parameter->count;
  }
  uint64_t length = dlg_cu_read_constant(c)->value;
  if ((int64_t)length < 0) dlg_cu_fail(c, CU_MISMATCH, at, "an array's length is negative");
  if (!length || length > CU_MAX_OBJECT_BYTES) cu_refuse(c, at, "an array of this length");
  return length;
}

static const cu_type *read_bounds(cu_compiler *c, const cu_type *type) {
  const dlg_token *at = c->here.at;
  if (!dlg_cu_sees(c, "[") || dlg_is(at + 1, "[")) return type;
  dlg_cu_descend(c);
  dlg_cu_take(c);
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  uint64_t length = read_length(c);
  c->here.in_angles = in_angles;
  dlg_cu_expect(c, "]");
  type = read_bounds(c, type);
  dlg_cu_ascend(c);
  if (type->kind == CU_REFERENCE) dlg_cu_fail(c, CU_MISMATCH, at, "an array of references");
  if (!type->is_dependent && length < CU_DEPENDENT_COUNT &&
      length * dlg_cu_size(dlg_cu_complete(c, at, type)) > CU_MAX_OBJECT_BYTES)
    cu_refuse(c, at, "an array of more than %d MiB", CU_MAX_OBJECT_BYTES >> 20);
  return dlg_cu_derived(c, CU_ARRAY, type, length);
}

static const cu_type *read_declarator(cu_compiler *c, const cu_type *type,
                                      cu_specifiers *specifiers, const dlg_token **name) {
  type = dlg_cu_read_pointers(c, type, specifiers);
  const dlg_token *open = c->here.at;
  if (!dlg_cu_sees(c, "(") || !(dlg_is(open + 1, "*") || dlg_is(open + 1, "&"))) {
    if (name && dlg_cu_is_identifier(open)) *name = dlg_cu_take(c);
    dlg_cu_read_attributes(c, specifiers);
    return read_bounds(c, type);
  }
  /* What follows the brackets applies first. */
  c->here.at = dlg_cu_after(c, open);
  if (dlg_cu_sees(c, "(")) cu_refuse(c, open, "a pointer to a function");
  type = read_bounds(c, type);
  const dlg_token *end = c->here.at;
  c->here.at = open + 1;
  dlg_cu_descend(c);
  type = read_declarator(c, type, specifiers, name);
  dlg_cu_ascend(c);
  dlg_cu_expect(c, ")");
  c->here.at = end;
  return type;
}

const cu_type *dlg_cu_read_declarator(cu_compiler *c, cu_specifiers *specifiers,
                                      const dlg_token **name) {
  const cu_type *type = read_declarator(c, specifiers->type, specifiers, name);
  dlg_cu_read_attributes(c, specifiers);
  return type;
}

const cu_type *dlg_cu_read_type(cu_compiler *c) {
  cu_specifiers specifiers = dlg_cu_read_specifiers(c, NULL);
  return dlg_cu_read_declarator(c, &specifiers, NULL);
}
