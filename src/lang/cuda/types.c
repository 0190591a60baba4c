#include "lang/cuda/types.h"

static const struct {
  char name[19];
  unsigned char size;
} BASICS[] = {{"void", 1},
              {"bool", 1},
              {"char", 1},
              {"signed char", 1},
              {"unsigned char", 1},
              {"short", 2},
              {"unsigned short", 2},
              {"int", 4},
              {"unsigned int", 4},
              {"long", 8},
              {"unsigned long", 8},
              {"long long", 8},
              {"unsigned long long", 8},
              {"float", 4},
              {"double", 8},
              {"nullptr_t", 8}};

const cu_type *dlg_cu_derived(cu_compiler *c, cu_type_kind kind, const cu_type *of,
                              uint64_t count) {
  static const char keys[CU_VALUE + 1] = {0};
  void **slot = dlg_cu_slot(c, &keys[kind], of, count);
  if (*slot) return *slot;
  cu_type *type = dlg_cu_alloc(c, sizeof *type);
  *type = (cu_type){.kind = kind, .bare = type, .of = of, .count = count};
  type->depth = of ? of->depth + 1 : 0;
  if (type->depth > DLG_MAX_NESTING) dlg_cu_exceed(c, c->here.at, "the nesting", DLG_MAX_NESTING);
  type->is_dependent = kind == CU_PLACEHOLDER || (of && of->is_dependent) ||
                       (kind == CU_ARRAY && count >= CU_DEPENDENT_COUNT);
  if (kind == CU_ARRAY && of && of->qualifiers) {
    type->qualifiers = of->qualifiers;
    type->bare = dlg_cu_derived(c, kind, of->bare, count);
  }
  return *slot = type;
}

const cu_type *dlg_cu_basic(cu_compiler *c, cu_type_kind kind) {
  return dlg_cu_derived(c, kind, NULL, 0);
}

const cu_type *dlg_cu_pointer(cu_compiler *c, const cu_type *to) {
  return dlg_cu_derived(c, CU_POINTER, to, 0);
}

const cu_type *dlg_cu_qualified(cu_compiler *c, const cu_type *type, unsigned qualifiers) {
  qualifiers = (qualifiers & CU_QUALIFIERS) | type->qualifiers;
  if (qualifiers == type->qualifiers || type->kind == CU_REFERENCE) return type;
  if (type->kind == CU_ARRAY)
    return dlg_cu_derived(c, CU_ARRAY, dlg_cu_qualified(c, type->of, qualifiers), type->count);
  void **slot = dlg_cu_slot(c, type->bare, NULL, qualifiers);
  if (*slot) return *slot;
  cu_type *copy = dlg_cu_alloc(c, sizeof *copy);
  *copy = *type;
  copy->qualifiers = qualifiers;
  return *slot = copy;
}

cu_record *dlg_cu_new_record(cu_compiler *c, cu_type_kind kind, const dlg_token *at,
                             const char *name) {
  cu_record *record = dlg_cu_alloc(c, sizeof *record);
  cu_type *type = dlg_cu_alloc(c, sizeof *type);
  *type = (cu_type){.kind = kind, .bare = type, .record = record};
  *record = (cu_record){.at = at, .name = name, .type = type, .alignment = 1};
  if (kind == CU_ENUM) record->underlying = dlg_cu_basic(c, CU_INT);
  return record;
}

cu_type_kind dlg_cu_kind(const cu_type *type) {
  return type->record && type->record->underlying ? type->record->underlying->kind : type->kind;
}

bool dlg_cu_is_integer(const cu_type *type) {
  return dlg_cu_kind(type) >= CU_BOOL && dlg_cu_kind(type) <= CU_ULLONG;
}

bool dlg_cu_is_signed(const cu_type *type) {
  cu_type_kind kind = dlg_cu_kind(type);
  return kind == CU_CHAR || kind == CU_SCHAR || kind == CU_SHORT || kind == CU_INT ||
         kind == CU_LONG || kind == CU_LLONG;
}

bool dlg_cu_is_floating(const cu_type *type) {
  return type->kind == CU_FLOAT || type->kind == CU_DOUBLE;
}

bool dlg_cu_is_arithmetic(const cu_type *type) {
  return dlg_cu_is_integer(type) || dlg_cu_is_floating(type);
}

bool dlg_cu_is_pointer(const cu_type *type) {
  return type->kind == CU_POINTER || type->kind == CU_REFERENCE;
}

bool dlg_cu_is_aggregate(const cu_type *type) {
  return type->kind == CU_ARRAY || type->kind == CU_RECORD;
}

const cu_type *dlg_cu_element(const cu_type *type) {
  while (type->kind == CU_ARRAY)
    type = type->of;
  return type;
}

const cu_type *dlg_cu_referred(const cu_type *type) {
  return type->kind == CU_REFERENCE ? type->of : type;
}

bool dlg_cu_has_pointers(const cu_type *type) {
  type = dlg_cu_element(type);
  return dlg_cu_is_pointer(type) || (type->kind == CU_RECORD && type->record->has_pointers);
}

const cu_type *dlg_cu_promoted(cu_compiler *c, const cu_type *type) {
  return dlg_cu_basic(c, dlg_cu_kind(type) < CU_INT ? CU_INT : dlg_cu_kind(type));
}

const cu_type *dlg_cu_common(cu_compiler *c, const cu_type *a, const cu_type *b) {
  a = dlg_cu_promoted(c, a);
  b = dlg_cu_promoted(c, b);
  const cu_type *higher = a->kind > b->kind ? a : b;
  const cu_type *lower = higher == a ? b : a;
  bool loses_values =
      dlg_cu_is_signed(higher) && !dlg_cu_is_signed(lower) && dlg_cu_size(a) == dlg_cu_size(b);
  return loses_values ? dlg_cu_basic(c, higher->kind + 1) : higher;
}

size_t dlg_cu_size(const cu_type *type) {
  if (type->kind == CU_ARRAY) return (size_t)type->count * dlg_cu_size(type->of);
  if (type->record && !type->record->underlying) return type->record->size;
  return dlg_cu_kind(type) <= CU_NULLPTR ? BASICS[dlg_cu_kind(type)].size : 8;
}

size_t dlg_cu_alignment(const cu_type *type) {
  type = dlg_cu_element(type);
  return type->kind == CU_RECORD ? type->record->alignment : dlg_cu_size(type);
}

uint64_t dlg_cu_wrapped(const cu_type *type, uint64_t value) {
  if (dlg_cu_kind(type) == CU_BOOL) return value != 0;
  if (dlg_cu_size(type) >= 8) return value;
  uint64_t sign = ((uint64_t)1 << 8 * dlg_cu_size(type)) / 2;
  value &= 2 * sign - 1;
  return dlg_cu_is_signed(type) ? (value ^ sign) - sign : value;
}

const char *dlg_cu_type_name(cu_compiler *c, const cu_type *type) {
  if (type->kind == CU_ARRAY)
    return dlg_cu_format(c, "%s[%zu]", dlg_cu_type_name(c, type->of), (size_t)type->count);
  if (dlg_cu_is_pointer(type))
    return dlg_cu_format(c, "%s%c", dlg_cu_type_name(c, type->of),
                         type->kind == CU_POINTER ? '*' : '&');
  const char *name = type->kind <= CU_NULLPTR ? BASICS[type->kind].name : "auto";
  return dlg_cu_format(c, "%s%s", type->qualifiers & CU_CONST ? "const " : "",
                       type->record ? type->record->name : name);
}
