/* As much of OpenCL's types as the rewriting needs. */
#include "lang/opencl/parser.h"

#include <stdio.h>

const cl_type dlg_cl_scalar = {.kind = CL_NUMBER};
const cl_type dlg_cl_narrow = {.kind = CL_NUMBER, .is_narrow = true};
const cl_type dlg_cl_bool = {.kind = CL_NUMBER, .scalar = "bool"};
const cl_type dlg_cl_short = {.kind = CL_NUMBER, .scalar = "short"};
const cl_type dlg_cl_void = {.kind = CL_VOID};
static const cl_type signed_char = {.kind = CL_NUMBER, .scalar = "signed char"};
const cl_type dlg_cl_string = {.kind = CL_ARRAY, .of = &signed_char};

cl_type *dlg_cl_copy_type(cl_parser *p, const cl_type *type) {
  cl_type *copy = dlg_lang_alloc(p->unit, 1, sizeof *copy);
  if (!copy) copy = &p->spare_type;
  *copy = *type;
  return copy;
}

const cl_type *dlg_cl_number(cl_parser *p, unsigned lanes) {
  if (lanes < 2) return &dlg_cl_scalar;
  dlg_prelude_use(dlg_spelling_of(p->unit, "vector_operators"));
  return dlg_cl_copy_type(p, &(cl_type){.kind = CL_NUMBER, .lanes = lanes});
}

const cl_type *dlg_cl_pointer_to(cl_parser *p, const cl_type *type) {
  return dlg_cl_copy_type(p, &(cl_type){.kind = CL_POINTER, .of = type});
}

const cl_type *dlg_cl_qualify(cl_parser *p, const cl_type *type, unsigned qualifiers) {
  if (!qualifiers) return type;
  cl_type *outermost = dlg_cl_copy_type(p, type);
  cl_type *element = outermost;
  while (element->kind == CL_ARRAY && cl_ok(p)) {
    cl_type *inner = dlg_cl_copy_type(p, element->of);
    element->of = inner;
    element = inner;
  }
  element->qualifiers |= qualifiers;
  return outermost;
}

const cl_type *dlg_cl_element(const cl_parser *p, const cl_type *type) {
  while (type->kind == CL_ARRAY && cl_ok(p))
    type = type->of;
  return type;
}

unsigned dlg_cl_read_lanes(const char **text) {
  const char *at = *text;
  unsigned lanes = 0;
  if (dlg_starts_with(at, "16")) lanes = 16;
  if (dlg_is_one_of(at[0], "2348")) lanes = (unsigned)(at[0] - '0');
  if (lanes) *text += lanes == 16 ? 2 : 1;
  return lanes;
}

/* How C++ spells the element of the built-in type called `name`, or NULL. */
static const char *element_named(const char *name, unsigned *lanes) {
  static const struct {
    const char *name, *spelled;
    bool has_vectors;
  } types[] = {{"float", "float", true},
               {"double", "double", true},
               {"char", "signed char", true},
               {"uchar", "unsigned char", true},
               {"short", "short", true},
               {"ushort", "unsigned short", true},
               {"int", "int", true},
               {"uint", "unsigned", true},
               {"long", "long long", true},
               {"ulong", "unsigned long long", true},
               {"size_t", "unsigned long long", false},
               {"uintptr_t", "unsigned long long", false},
               {"ptrdiff_t", "long long", false},
               {"intptr_t", "long long", false},
               {"event_t", "int", false},
               {"cl_mem_fence_flags", "unsigned", false},
               {"half", "__cl::half", false}};
  for (size_t i = 0; i < DLG_COUNT(types); i++) {
    if (name[0] != types[i].name[0] || !dlg_starts_with(name, types[i].name)) continue;
    const char *rest = name + strlen(types[i].name);
    *lanes = types[i].has_vectors ? dlg_cl_read_lanes(&rest) : 0;
    if (!*rest) return types[i].spelled;
  }
  return NULL;
}

bool dlg_cl_is_built_in_type(const char *name) {
  unsigned lanes;
  return element_named(name, &lanes);
}

const cl_type *dlg_cl_built_in_type(cl_parser *p, const char *name) {
  unsigned lanes;
  const char *scalar = element_named(name, &lanes);
  if (!scalar) return NULL;
  cl_type *type = dlg_cl_copy_type(p, dlg_cl_number(p, lanes));
  type->scalar = scalar;
  if (strcmp(name, "half") == 0) type->kind = CL_HALF;
  return type;
}

const char *dlg_cl_spell_number(cl_parser *p, const cl_type *type) {
  if (type->kind == CL_HALF) return dlg_cl_helper(p, "half");
  if (!type->lanes) return type->scalar;
  return dlg_lang_format(p->unit, "__cl::vec<%s, %u>", type->scalar, type->lanes);
}

void dlg_cl_add_member(cl_parser *p, cl_members *members, cl_member member) {
  cl_member *items = dlg_lang_grow(p->unit, members->items, members->count, sizeof *items);
  if (!items) return;
  items[members->count++] = member;
  members->items = items;
}

/* A symbol that stands for the pair, and that no token can spell. */
static dlg_spelling *field_key(cl_parser *p, const cl_members *record, const dlg_spelling *name) {
  char key[64];
  snprintf(key, sizeof key, "%p %p", (const void *)record, (const void *)name);
  return dlg_spelling_of(p->unit, key);
}

static void index_field(cl_parser *p, const cl_members *record, cl_member field) {
  if (field.symbol) {
    cl_member *kept = dlg_lang_alloc(p->unit, 1, sizeof *kept);
    dlg_spelling *key = field_key(p, record, field.symbol);
    if (!cl_ok(p)) return;
    *kept = field;
    key->meaning = kept;
    return;
  }
  const cl_members *inner = field.type->kind == CL_RECORD ? field.type->members : NULL;
  for (size_t i = 0; inner && i < inner->count && cl_ok(p); i++) {
    cl_member lifted = inner->items[i];
    lifted.position = SIZE_MAX;
    index_field(p, record, lifted);
  }
}

void dlg_cl_add_field(cl_parser *p, cl_members *record, cl_member field) {
  const cl_type *element = dlg_cl_element(p, field.type);
  if (cl_is_empty_record(element)) dlg_cl_refuse(p, p->at - 1, "a field that is an empty struct");
  if (element->kind == CL_RECORD) {
    record->holds_vector |= element->members->holds_vector;
    record->is_packed |= !field.symbol && element->members->is_packed;
  }
  record->holds_vector |= element->lanes > 0;
  field.position = record->count;
  dlg_cl_add_member(p, record, field);
  index_field(p, record, field);
}

const cl_member *dlg_cl_find_field(cl_parser *p, const cl_members *record,
                                   const dlg_spelling *name) {
  return field_key(p, record, name)->meaning;
}

/* The qualifiers that C++ will see. */
static unsigned cv_of(const cl_type *type) {
  return (type->qualifiers & (CL_CONST | CL_VOLATILE)) |
         (type->qualifiers & CL_CONSTANT ? CL_CONST : 0);
}

/* Errs on the side of no: a conversion that was not needed does no harm. */
bool dlg_cl_same_target(const cl_type *a, const cl_type *b) {
  a = a->of;
  b = b->of;
  if (a->kind != b->kind || a->lanes != b->lanes) return false;
  if (a->kind == CL_NUMBER) return a->scalar && b->scalar && strcmp(a->scalar, b->scalar) == 0;
  return a == b || (!a->of && a->members == b->members);
}

void dlg_cl_need_value(cl_parser *p, const cl_type *type, size_t token) {
  if (type->kind == CL_HALF)
    dlg_lang_fail(p->unit, DLGPU_ERR_UNSUPPORTED, &p->tokens[token],
                  "half arithmetic is not supported on CUDA; use vload_half and vstore_half");
}

void dlg_cl_keep_wide(cl_parser *p, cl_argument value, const cl_type *to) {
  bool is_literal = value.end == value.first + 1 && p->tokens[value.first].kind != DLG_TOKEN_NAME;
  if (!cl_has_16_bit_elements(to) || value.type->kind != CL_NUMBER || value.type->lanes ||
      is_literal || !p->result || p->needs_constants)
    return;
  dlg_wrap(p->edits, value.first, value.end, "(", ")");
  dlg_cl_pass_to(p, "unnarrowed", value.first, value.end);
}

void dlg_cl_convert(cl_parser *p, cl_argument value, const cl_type *to) {
  const cl_type *from = value.type;
  dlg_cl_need_value(p, from, value.first);
  if (cl_is_volatile_record(from)) dlg_cl_pass_to(p, "read_volatile", value.first, value.end);
  /* True sets every bit of a vector. */
  if (to->lanes && cl_is_made_of(from, "bool"))
    dlg_wrap(p->edits, value.first, value.end, "-(", ")");
  if (!cl_has_16_bit_elements(from)) dlg_cl_keep_wide(p, value, to);
  if (to->kind != CL_POINTER || !cl_ok(p)) return;
  if (from == &dlg_cl_string) dlg_wrap(p->edits, value.first, value.end, "(signed char *)(", ")");
  bool fits = cl_is_address(from)
                  ? dlg_cl_same_target(from, to) && !(cv_of(from->of) & ~cv_of(to->of))
                  : value.end == value.first + 1 && dlg_is(&p->tokens[value.first], "0");
  if (!fits) dlg_cl_pass_to(p, "pointer", value.first, value.end);
}
