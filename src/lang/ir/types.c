#include "lang/ir/types.h"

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

const ir_type *dlg_ir_derived(ir_compiler *c, ir_type_kind kind, const ir_type *of, uint64_t key) {
  static const char KINDS[IR_VALUE + 1] = {0};
  void **slot = dlg_ir_slot(c, &KINDS[kind], of, key);
  if (*slot) return *slot;
  ir_type *type = dlg_ir_alloc(c, sizeof *type);
  *type = (ir_type){.kind = kind, .bare = type, .of = of, .key = key};
  type->depth = of ? of->depth + 1 : 0;
  if (type->depth > DLG_MAX_NESTING) dlg_ir_exceed(c, c->here.at, "the nesting", DLG_MAX_NESTING);
  type->is_dependent = kind == IR_PLACEHOLDER || (of && of->is_dependent) ||
                       (kind == IR_ARRAY && type->length >= IR_DEPENDENT_LENGTH);
  if (kind == IR_ARRAY && of && of->qualifiers) {
    type->qualifiers = of->qualifiers;
    type->bare = dlg_ir_array(c, of->bare, type->length);
  }
  return *slot = type;
}

const ir_type *dlg_ir_basic(ir_compiler *c, ir_type_kind kind) {
  if (!c->basic_types) c->basic_types = dlg_ir_alloc(c, DLG_COUNT(BASICS) * sizeof(void *));
  if (!c->basic_types[kind]) c->basic_types[kind] = dlg_ir_derived(c, kind, NULL, 0);
  return c->basic_types[kind];
}

const ir_type *dlg_ir_array(ir_compiler *c, const ir_type *of, uint64_t length) {
  return dlg_ir_derived(c, IR_ARRAY, of, length);
}

const ir_type *dlg_ir_pointer(ir_compiler *c, const ir_type *to) {
  return dlg_ir_derived(c, IR_POINTER, to, 0);
}

const ir_type *dlg_ir_qualified(ir_compiler *c, const ir_type *type, unsigned qualifiers) {
  qualifiers = (qualifiers & IR_QUALIFIERS) | type->qualifiers;
  if (qualifiers == type->qualifiers || type->kind == IR_REFERENCE) return type;
  if (type->kind == IR_ARRAY)
    return dlg_ir_array(c, dlg_ir_qualified(c, type->of, qualifiers), type->length);
  void **slot = dlg_ir_slot(c, type->bare, NULL, qualifiers);
  if (*slot) return *slot;
  ir_type *copy = dlg_ir_alloc(c, sizeof *copy);
  *copy = *type;
  copy->qualifiers = qualifiers;
  return *slot = copy;
}

ir_record *dlg_ir_new_record(ir_compiler *c, ir_type_kind kind, const dlg_token *at,
                             const char *name) {
  ir_record *record = dlg_ir_alloc(c, sizeof *record);
  ir_type *type = dlg_ir_alloc(c, sizeof *type);
  *type = (ir_type){.kind = kind, .bare = type, .record = record};
  *record = (ir_record){.at = at, .name = name, .type = type, .alignment = 1};
  if (kind == IR_ENUM) record->underlying = dlg_ir_basic(c, IR_INT);
  return record;
}

ir_field *dlg_ir_add_field(ir_compiler *c, ir_record *record, const dlg_token *at, const char *name,
                           const ir_type *type) {
  ir_field *field = dlg_ir_alloc(c, sizeof *field);
  *field = (ir_field){
      .at = at, .name = name, .type = type, .index = record->fields.count, .owner = record};
  dlg_ir_push(c, &record->fields, field);
  return field;
}

void dlg_ir_lay_out(ir_compiler *c, ir_record *record) {
  size_t size = 0;
  for (size_t i = 0; i < record->fields.count; i++) {
    ir_field *field = record->fields.items[i];
    if (!field->alignment) field->alignment = dlg_ir_alignment(field->type);
    field->offset = record->is_union ? 0 : dlg_round_up(size, field->alignment);
    size = dlg_max(size, field->offset + dlg_ir_size(field->type));
    if (size > IR_MAX_OBJECT_BYTES) ir_refuse(c, field->at, "a struct of this size");
    record->alignment = dlg_max(record->alignment, field->alignment);
    record->has_pointers |= dlg_ir_has_pointers(field->type);
    const ir_record *inner = dlg_ir_element(field->type)->record;
    record->depth = dlg_max(record->depth, (inner ? inner->depth : 0) + field->type->depth + 1);
  }
  if (record->depth > DLG_MAX_NESTING) dlg_ir_exceed(c, record->at, "the nesting", DLG_MAX_NESTING);
  record->size = dlg_round_up(dlg_max(size, 1), record->alignment);
}

bool dlg_ir_derives_from(const ir_type *derived, const ir_type *base) {
  while (derived && derived->kind == IR_RECORD && derived->record != base->record)
    derived = derived->record->base;
  return derived && derived->kind == IR_RECORD;
}

ir_type_kind dlg_ir_scalar_kind(const ir_type *type) {
  return type->record && type->record->underlying ? type->record->underlying->kind : type->kind;
}

bool dlg_ir_is_integer(const ir_type *type) {
  return dlg_ir_scalar_kind(type) >= IR_BOOL && dlg_ir_scalar_kind(type) <= IR_ULLONG;
}

bool dlg_ir_is_signed(const ir_type *type) {
  ir_type_kind kind = dlg_ir_scalar_kind(type);
  return kind == IR_CHAR || kind == IR_SCHAR || kind == IR_SHORT || kind == IR_INT ||
         kind == IR_LONG || kind == IR_LLONG;
}

bool dlg_ir_is_floating(const ir_type *type) {
  return type->kind == IR_FLOAT || type->kind == IR_DOUBLE;
}

bool dlg_ir_is_arithmetic(const ir_type *type) {
  return dlg_ir_is_integer(type) || dlg_ir_is_floating(type);
}

bool dlg_ir_is_pointer(const ir_type *type) {
  return type->kind == IR_POINTER || type->kind == IR_REFERENCE;
}

bool dlg_ir_is_aggregate(const ir_type *type) {
  return type->kind == IR_ARRAY || type->kind == IR_RECORD;
}

const ir_type *dlg_ir_element(const ir_type *type) {
  while (type->kind == IR_ARRAY)
    type = type->of;
  return type;
}

const ir_type *dlg_ir_referred(const ir_type *type) {
  return type->kind == IR_REFERENCE ? type->of : type;
}

bool dlg_ir_has_pointers(const ir_type *type) {
  type = dlg_ir_element(type);
  return dlg_ir_is_pointer(type) || (type->kind == IR_RECORD && type->record->has_pointers);
}

const ir_type *dlg_ir_integer_of_size(ir_compiler *c, size_t size, bool is_signed) {
  if (size == 1) return dlg_ir_basic(c, is_signed ? IR_CHAR : IR_UCHAR);
  return dlg_ir_basic(c, (size == 2 ? IR_SHORT : size == 4 ? IR_INT : IR_LONG) + !is_signed);
}

const ir_type *dlg_ir_promoted(ir_compiler *c, const ir_type *type) {
  return dlg_ir_basic(c, dlg_ir_scalar_kind(type) < IR_INT ? IR_INT : dlg_ir_scalar_kind(type));
}

const ir_type *dlg_ir_common(ir_compiler *c, const ir_type *a, const ir_type *b) {
  a = dlg_ir_promoted(c, a);
  b = dlg_ir_promoted(c, b);
  const ir_type *higher = a->kind > b->kind ? a : b;
  const ir_type *lower = higher == a ? b : a;
  bool loses_values =
      dlg_ir_is_signed(higher) && !dlg_ir_is_signed(lower) && dlg_ir_size(a) == dlg_ir_size(b);
  return loses_values ? dlg_ir_basic(c, higher->kind + 1) : higher;
}

size_t dlg_ir_size(const ir_type *type) {
  if (type->kind == IR_ARRAY) return (size_t)type->length * dlg_ir_size(type->of);
  if (type->record && !type->record->underlying) return type->record->size;
  return dlg_ir_scalar_kind(type) <= IR_NULLPTR ? BASICS[dlg_ir_scalar_kind(type)].size : 8;
}

size_t dlg_ir_alignment(const ir_type *type) {
  type = dlg_ir_element(type);
  return type->kind == IR_RECORD ? type->record->alignment : dlg_ir_size(type);
}

uint64_t dlg_ir_wrapped(const ir_type *type, uint64_t value) {
  if (dlg_ir_scalar_kind(type) == IR_BOOL) return value != 0;
  if (dlg_ir_size(type) >= 8) return value;
  uint64_t sign = ((uint64_t)1 << 8 * dlg_ir_size(type)) / 2;
  value &= 2 * sign - 1;
  return dlg_ir_is_signed(type) ? (value ^ sign) - sign : value;
}

const char *dlg_ir_type_name(ir_compiler *c, const ir_type *type) {
  if (type->kind == IR_ARRAY)
    return dlg_ir_format(c, "%s[%zu]", dlg_ir_type_name(c, type->of), (size_t)type->length);
  if (dlg_ir_is_pointer(type))
    return dlg_ir_format(c, "%s%c", dlg_ir_type_name(c, type->of),
                         type->kind == IR_POINTER ? '*' : '&');
  const char *name = type->kind <= IR_NULLPTR ? BASICS[type->kind].name : "auto";
  return dlg_ir_format(c, "%s%s", type->qualifiers & IR_CONST ? "const " : "",
                       type->record ? type->record->name : name);
}
