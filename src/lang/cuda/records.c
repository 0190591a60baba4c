/* Structs, classes, unions and enumerations. */
#include "lang/cuda/parser.h"

ir_record *dlg_cu_new_record(ir_compiler *c, ir_type_kind kind, const dlg_token *at,
                             const char *name) {
  ir_record *record = dlg_ir_new_record(c, kind, at, name);
  record->cuda = dlg_ir_alloc(c, sizeof *record->cuda);
  return record;
}

static void open_scope(ir_compiler *c, ir_record *record) {
  record->cuda->scope = dlg_cu_new_scope(c, c->here.scope);
  record->cuda->scope->record = record;
  record->cuda->is_started = true;
}

const ir_type *dlg_cu_complete(ir_compiler *c, const dlg_token *at, const ir_type *type) {
  if (type->is_dependent) ir_error(c, at, "the type cannot be deduced");
  if (type->kind == IR_VOID || (type->kind == IR_ARRAY && !type->length))
    ir_error(c, at, "'%s' is an incomplete type", dlg_ir_type_name(c, type));
  if (type->kind != IR_RECORD) return type;
  ir_record *record = type->record;
  if (record->cuda->origin && !record->cuda->is_started && !record->failure)
    dlg_cu_instantiate_record(c, record);
  if (record->failure) dlg_ir_throw(c, record->failure);
  if (!record->is_complete) ir_error(c, at, "'%s' is an incomplete type", record->name);
  return type;
}

void dlg_cu_add_field(ir_compiler *c, const dlg_token *name, const ir_type *type,
                      const cu_specifiers *specifiers) {
  ir_record *record = c->here.scope->record;
  const dlg_token *at = name ? name : c->here.at;
  if (type->kind == IR_ARRAY && !type->length) ir_refuse(c, at, "a flexible array member");
  ir_field *field = dlg_ir_add_field(c, record, at, name ? name->symbol->text : NULL,
                                     dlg_cu_complete(c, at, type));
  field->alignment = specifiers->alignment;
  field->is_mutable = specifiers->flags & CU_IS_MUTABLE;
  field->is_packed = specifiers->is_packed;
  if (!name) {
    dlg_ir_push(c, &record->cuda->scope->used, type->record->cuda->scope);
    return;
  }
  dlg_cu_bind(c, record->cuda->scope, name->symbol, CU_NAMES_FIELD, name, field);
  if (!dlg_parse_accept(c, "=") && !dlg_parse_sees(c, "{")) return;
  field->initializer = c->here.at;
  record->cuda->needs_construction = true;
  c->here.at = dlg_cu_item_end(c, c->here.at);
}

static size_t end_of(const ir_field *field) {
  return field->offset + dlg_ir_size(field->type);
}

/* Whether the bytes at its end hold nothing, so that C++ may put a derived class's fields there. */
static bool has_tail_padding(const ir_record *record) {
  return end_of(record->fields.items[record->fields.count - 1]) < record->size;
}

static void read_base(ir_compiler *c, ir_record *record) {
  const dlg_token *at = c->here.at;
  if (dlg_is_listed(at->symbol->text, "public private protected")) dlg_parse_take(c);
  if (dlg_parse_sees(c, "virtual") || dlg_is(at, "virtual")) ir_refuse(c, at, "a virtual base");
  const ir_type *base = dlg_cu_complete(c, at, dlg_cu_read_specifiers(c, NULL).type->bare);
  if (base->kind != IR_RECORD) ir_error(c, at, "a base must be a class");
  if (dlg_parse_sees(c, ",")) ir_refuse(c, at, "multiple inheritance");
  for (const cu_scope *s = record->cuda->scope->outer; s->is_instance; s = s->outer)
    for (const dlg_token *word = at; word < c->here.at; word++)
      record->cuda->has_dependent_base |= dlg_cu_own_symbol(c, s, word->symbol) != NULL;
  record->base = base;
  record->cuda->may_copy_itself = base->record->cuda->may_copy_itself;
  record->depth = base->record->depth + 1;
  if (base->record->fields.count) {
    dlg_cu_add_field(c, NULL, base, &(cu_specifiers){0});
  } else {
    if (base->record->size > 1 || base->record->cuda->needs_construction ||
        dlg_cu_has_lifetime(base))
      ir_refuse(c, at, "an empty base with a constructor, a destructor or an alignment");
    dlg_ir_push(c, &record->cuda->scope->used, base->record->cuda->scope);
  }
}

static bool starts_with_a(ir_compiler *c, const ir_type *type, const ir_type *empty) {
  type = dlg_ir_element(type);
  if (dlg_cu_derives_from(c, type, empty) || dlg_cu_derives_from(c, empty, type)) return true;
  return type->kind == IR_RECORD && type->record->fields.count &&
         starts_with_a(c, ((ir_field *)type->record->fields.items[0])->type, empty);
}

/* The cases in which compilers do not lay a base out as they would a first field. */
static void check_base(ir_compiler *c, const ir_record *record) {
  const ir_record *base = record->base->record;
  bool is_empty = !base->fields.count;
  if (record->fields.count <= !is_empty) return;
  const ir_field *first = record->fields.items[!is_empty];
  if (is_empty ? starts_with_a(c, first->type, record->base)
               : has_tail_padding(base) && first->alignment < base->alignment)
    ir_refuse(c, first->at, "a field that may share bytes with its class's base");
}

void dlg_cu_note_field(ir_compiler *c, ir_record *record, const ir_field *field) {
  const ir_record *inner = dlg_ir_element(field->type)->record;
  cu_record *own = record->cuda;
  own->has_mutable_part |= field->is_mutable;
  if (!inner) return;
  if (record->is_union && dlg_cu_has_lifetime(field->type))
    ir_refuse(c, field->at, "a union's member that has a destructor or a copy constructor");
  own->needs_construction |= inner->cuda->needs_construction;
  own->needs_destruction |= inner->cuda->needs_destruction;
  own->needs_copier |= inner->cuda->needs_copier;
  own->has_mutable_part |= inner->cuda->has_mutable_part;
  own->may_copy_itself |= inner->cuda->may_copy_itself;
  own->holds_assigner |= inner->cuda->assigns_itself || inner->cuda->holds_assigner;
}

static void lay_out(ir_compiler *c, ir_record *record, const cu_specifiers *attributes,
                    size_t packing) {
  record->alignment = dlg_max(attributes->alignment, record->alignment);
  for (size_t i = 0, end = 0; i < record->fields.count; i++) {
    ir_field *field = record->fields.items[i];
    if (dlg_cu_bit_fields_in(field)) {
      if (attributes->is_packed || packing)
        ir_refuse(c, field->at, "a bit-field in a packed struct");
      dlg_cu_place_bit_fields(c, field, end);
    }
    bool is_packed = field->is_packed || attributes->is_packed;
    size_t natural =
        is_packed ? 1 : dlg_min(dlg_ir_alignment(field->type), packing ? packing : SIZE_MAX);
    /* NVRTC lets an attribute lower an alignment, and nvcc does not. */
    if ((field->alignment && field->alignment < natural) ||
        (attributes->alignment && attributes->alignment < natural))
      ir_refuse(c, field->at, "an alignment below that of a field's type");
    if (packing && field->alignment > packing)
      ir_refuse(c, field->at, "an alignment above that of #pragma pack");
    field->alignment = dlg_max(field->alignment, natural);
    end = dlg_round_up(end, field->alignment) + dlg_ir_size(field->type);
    dlg_cu_note_field(c, record, field);
  }
  if (attributes->alignment && attributes->alignment < record->alignment)
    ir_refuse(c, record->at, "an alignment below that of a field's type");
  dlg_ir_lay_out(c, record);
  if (record->base) check_base(c, record);
}

/* To nvcc they are the struct's, but NVRTC gives them to the name that follows, if any does. */
static void read_late_attributes(ir_compiler *c, ir_record *record) {
  const dlg_token *at = c->here.at;
  cu_specifiers late = {0};
  dlg_cu_read_attributes(c, &late);
  size_t filled = 0;
  for (size_t i = 0; i < record->fields.count; i++) {
    const ir_field *field = record->fields.items[i];
    if (late.is_packed && dlg_cu_bit_fields_in(field))
      ir_refuse(c, field->at, "a bit-field in a packed struct");
    filled = record->is_union ? dlg_max(filled, end_of(field)) : filled + dlg_ir_size(field->type);
  }
  if ((late.is_packed && filled < record->size) ||
      (late.alignment && record->size % late.alignment))
    ir_refuse(c, at,
              "an attribute after a struct's brace, where NVRTC and nvcc differ on its size,");
  if (!dlg_parse_sees(c, ";")) record->alignment = dlg_max(record->alignment, late.alignment);
}

typedef struct definition {
  ir_record *record;
  cu_specifiers attributes;
} definition;

static void read_definition(ir_compiler *c, void *data) {
  definition *d = data;
  ir_record *record = d->record;
  dlg_cu_go(c, c->here.at, record->cuda->scope);
  dlg_parse_accept(c, "final");
  if (dlg_parse_accept(c, ":")) read_base(c, record);
  const dlg_token *open = dlg_parse_expect(c, "{");
  dlg_cu_read_declarations(c);
  dlg_parse_expect(c, "}");
  lay_out(c, record, &d->attributes, dlg_parse_packing(c, open));
  read_late_attributes(c, record);
  record->is_complete = true;
}

void dlg_cu_define_record(ir_compiler *c, ir_record *record, cu_specifiers attributes) {
  ir_place place = c->here;
  open_scope(c, record);
  if (dlg_is_identifier(record->at))
    dlg_cu_bind(c, record->cuda->scope, record->at->symbol, CU_NAMES_TYPE, record->at,
                record->type);
  const ir_failure *failure = dlg_ir_try(c, read_definition, &(definition){record, attributes});
  if (!record->failure) record->failure = failure;
  if (failure) {
    while (!dlg_parse_sees(c, "{") && !dlg_parse_sees(c, ";") && c->here.at->kind != DLG_TOKEN_END)
      c->here.at = dlg_cu_after(c, c->here.at);
    if (dlg_parse_sees(c, "{")) c->here.at = dlg_cu_after(c, c->here.at);
  }
  place.at = c->here.at;
  c->here = place;
}

/* `struct stat` is found even where a function or a variable has taken the name. */
static ir_record *find_tag(ir_compiler *c, const dlg_token *name, bool is_here) {
  for (cu_scope *scope = c->here.scope; scope; scope = is_here ? NULL : scope->outer)
    for (cu_symbol *s = dlg_cu_own_symbol(c, scope, name->symbol); s; s = s->older)
      if (s->kind == CU_NAMES_TYPE && s->type->record &&
          (!is_here || ir_is_in_library(c, s->at) == ir_is_in_library(c, name)))
        return s->type->record;
  return NULL;
}

static ir_record *tagged(ir_compiler *c, ir_type_kind kind, const dlg_token *keyword,
                         bool *is_defined) {
  const dlg_token *name = dlg_is_identifier(c->here.at) ? dlg_parse_take(c) : NULL;
  *is_defined = dlg_parse_sees(c, "{") || dlg_parse_sees(c, ":") || dlg_parse_sees(c, "final");
  if (!name && !*is_defined) dlg_parse_unexpected(c, "a name");
  if (!name) return dlg_cu_new_record(c, kind, keyword, "unnamed");
  ir_record *record = find_tag(c, name, *is_defined || dlg_parse_sees(c, ";"));
  if (record && record->type->kind != kind)
    ir_error(c, name, "'%s' is another kind of type", record->name);
  if (record && *is_defined && record->cuda->is_started)
    ir_error(c, name, "'%s' is defined twice", record->name);
  if (record) return record;
  record = dlg_cu_new_record(c, kind, name, name->symbol->text);
  cu_scope *scope =
      *is_defined || dlg_parse_sees(c, ";") ? c->here.scope : dlg_cu_namespace_of(c->here.scope);
  dlg_cu_bind(c, scope, name->symbol, CU_NAMES_TYPE, name, record->type);
  return record;
}

static bool sees_long_name(const ir_compiler *c) {
  const dlg_token *at = c->here.at;
  return dlg_is_identifier(at) && (dlg_is(at + 1, "::") || dlg_is(at + 1, "<"));
}

const ir_type *dlg_cu_read_record(ir_compiler *c) {
  const dlg_token *keyword = dlg_parse_take(c);
  cu_specifiers attributes = {0};
  dlg_cu_read_attributes(c, &attributes);
  if (sees_long_name(c)) return dlg_cu_read_specifiers(c, NULL).type;
  bool is_defined;
  ir_record *record = tagged(c, IR_RECORD, keyword, &is_defined);
  if (!record->cuda->is_started)
    record->alignment = dlg_max(record->alignment, attributes.alignment);
  if (!is_defined) return record->type;
  record->is_union = dlg_is(keyword, "union");
  dlg_cu_define_record(c, record, attributes);
  return record->type;
}

/* Without a stated type, an enumeration is the first of these that holds its values. */
static const ir_type *holding(ir_compiler *c, const ir_list *values) {
  for (ir_type_kind kind = IR_INT; kind < IR_ULONG; kind++) {
    const ir_type *type = dlg_ir_basic(c, kind);
    size_t fitting = 0;
    for (size_t i = 0; i < values->count; i++) {
      const ir_node *value = values->items[i];
      fitting += dlg_ir_wrapped(type, value->integer) == value->integer &&
                 ((int64_t)value->integer >= 0 || dlg_ir_is_signed(value->type));
    }
    if (fitting == values->count) return type;
  }
  return dlg_ir_basic(c, IR_ULONG);
}

static void read_enumerators(ir_compiler *c, ir_record *record, bool is_fixed) {
  cu_scope *outer = c->here.scope;
  ir_list values = {0};
  ir_node *value = dlg_ir_integer(c, record->at, record->underlying, 0);
  c->here.scope = record->cuda->scope;
  while (!dlg_parse_accept(c, "}")) {
    const dlg_token *name = dlg_parse_expect_identifier(c);
    if (dlg_parse_accept(c, "=")) value = dlg_cu_read_constant(c);
    value = dlg_ir_integer(c, name, is_fixed ? record->underlying : value->type, value->integer);
    dlg_ir_push(c, &values, value);
    dlg_cu_bind(c, record->cuda->scope, name->symbol, CU_NAMES_VALUE, name, value);
    if (!record->cuda->is_scoped) dlg_cu_bind(c, outer, name->symbol, CU_NAMES_VALUE, name, value);
    const ir_type *type = dlg_ir_promoted(c, value->type);
    uint64_t next = value->integer + 1;
    value = dlg_ir_integer(
        c, name, dlg_ir_wrapped(type, next) == next ? type : dlg_ir_basic(c, IR_LONG), next);
    if (!dlg_parse_sees(c, "}")) dlg_parse_expect(c, ",");
  }
  c->here.scope = outer;
  if (!is_fixed) record->underlying = holding(c, &values);
  record->cuda->has_no_negative_value = !is_fixed;
  for (size_t i = 0; i < values.count; i++) {
    value = values.items[i];
    record->cuda->has_no_negative_value &= (int64_t)value->integer >= 0;
    value->type = record->type;
  }
}

const ir_type *dlg_cu_read_enum(ir_compiler *c) {
  const dlg_token *keyword = dlg_parse_take(c);
  bool is_scoped = dlg_parse_accept(c, "class") || dlg_parse_accept(c, "struct");
  cu_specifiers attributes = {0};
  dlg_cu_read_attributes(c, &attributes);
  if (sees_long_name(c)) return dlg_cu_read_specifiers(c, NULL).type;
  bool is_defined;
  ir_record *record = tagged(c, IR_ENUM, keyword, &is_defined);
  record->cuda->is_scoped |= is_scoped;
  bool is_fixed = dlg_parse_accept(c, ":");
  if (is_fixed) {
    const ir_type *type = dlg_cu_read_specifiers(c, NULL).type->bare;
    if (!dlg_ir_is_integer(type) || type->kind == IR_ENUM)
      ir_error(c, keyword, "an enumeration's type must be an integer");
    record->underlying = type;
  }
  if (!record->cuda->scope) open_scope(c, record);
  record->cuda->is_started =
      dlg_parse_accept(c, "{") || (record->cuda->is_started && record->is_complete);
  if (!record->cuda->is_started || record->is_complete) return record->type;
  read_enumerators(c, record, is_fixed || is_scoped);
  record->is_complete = true;
  dlg_cu_read_attributes(c, &attributes);
  if (attributes.is_packed) ir_refuse(c, keyword, "a packed enumeration");
  return record->type;
}

bool dlg_cu_derives_from(ir_compiler *c, const ir_type *derived, const ir_type *base) {
  if (derived->kind != IR_RECORD || base->kind != IR_RECORD) return false;
  const cu_record *own = derived->record->cuda;
  if (derived->record != base->record && own->origin && !own->is_started)
    dlg_cu_instantiate_record(c, derived->record);
  return dlg_ir_derives_from(derived, base);
}

ir_node *dlg_cu_nth_part(ir_compiler *c, ir_node *whole, size_t index) {
  if (whole->type->kind == IR_ARRAY)
    return dlg_cu_index(c, whole, dlg_ir_number(c, whole->at, IR_INT, index));
  return dlg_ir_member(c, whole, whole->type->record->fields.items[index]);
}

ir_node *dlg_cu_field_of(ir_compiler *c, ir_node *object, ir_field *field) {
  ir_node *bits = dlg_cu_bit_field_of(c, object, field);
  if (bits) return bits;
  /* C has no `mutable`, so the object must shed its const. */
  if (field->is_mutable && (object->type->qualifiers & IR_CONST)) {
    const ir_type *type =
        dlg_ir_qualified(c, object->type->bare, object->type->qualifiers & IR_VOLATILE);
    object =
        dlg_ir_dereference(c, dlg_cu_coerce(c, dlg_ir_address(c, object), dlg_ir_pointer(c, type)));
  }
  ir_node *member = dlg_ir_member(c, object, field);
  return field->type->kind == IR_REFERENCE ? dlg_ir_dereference(c, member) : member;
}

ir_node *dlg_cu_part_of(ir_compiler *c, ir_node *object, const ir_record *part) {
  const ir_record *record = object->type->record;
  if (record == part) return object;
  for (size_t i = 0; i < record->fields.count; i++) {
    ir_field *field = record->fields.items[i];
    dlg_ir_spend(c, 1);
    ir_node *found = field->name ? NULL : dlg_cu_part_of(c, dlg_ir_member(c, object, field), part);
    if (found) return found;
  }
  if (!dlg_cu_derives_from(c, object->type, part->type)) return NULL;
  const ir_type *empty_base = dlg_ir_qualified(c, part->type, object->type->qualifiers);
  return dlg_cu_referent(c,
                         dlg_cu_coerce(c, dlg_ir_address(c, object), dlg_ir_pointer(c, empty_base)),
                         dlg_cu_reference(c, empty_base, !dlg_cu_is_lvalue(object)));
}
