/* Structs, classes, unions and enumerations. */
#include "lang/cuda/front/front.h"

static void open_scope(cu_compiler *c, cu_record *record) {
  record->scope = dlg_cu_new_scope(c, c->here.scope);
  record->scope->record = record;
  record->is_started = true;
}

const cu_type *dlg_cu_complete(cu_compiler *c, const dlg_token *at, const cu_type *type) {
  if (type->is_dependent) cu_error(c, at, "the type cannot be deduced");
  if (type->kind == CU_VOID || (type->kind == CU_ARRAY && !type->count))
    cu_error(c, at, "'%s' is an incomplete type", dlg_cu_type_name(c, type));
  if (type->kind != CU_RECORD) return type;
  cu_record *record = type->record;
  if (record->origin && !record->is_started && !record->failure)
    dlg_cu_instantiate_record(c, record);
  if (record->failure) dlg_cu_throw(c, record->failure);
  if (!record->is_complete) cu_error(c, at, "'%s' is an incomplete type", record->name);
  return type;
}

void dlg_cu_add_field(cu_compiler *c, const dlg_token *name, const cu_type *type,
                      const cu_specifiers *specifiers) {
  cu_record *record = c->here.scope->record;
  const dlg_token *at = name ? name : c->here.at;
  if (dlg_cu_sees(c, ":")) cu_refuse(c, at, "a bit-field");
  if (type->kind == CU_ARRAY && !type->count) cu_refuse(c, at, "a flexible array member");
  cu_field *field = dlg_cu_alloc(c, sizeof *field);
  *field = (cu_field){.at = at,
                      .name = name ? name->symbol->text : NULL,
                      .type = dlg_cu_complete(c, at, type),
                      .index = record->fields.count,
                      .alignment = specifiers->alignment,
                      .is_mutable = specifiers->flags & CU_IS_MUTABLE,
                      .is_packed = specifiers->is_packed,
                      .owner = record};
  dlg_cu_push(c, &record->fields, field);
  if (!name) {
    dlg_cu_push(c, &record->scope->used, type->record->scope);
    return;
  }
  dlg_cu_bind(c, record->scope, name->symbol, CU_NAMES_FIELD, name, field);
  if (!dlg_cu_accept(c, "=") && !dlg_cu_sees(c, "{")) return;
  field->initializer = c->here.at;
  record->needs_construction = true;
  c->here.at = dlg_cu_item_end(c, c->here.at);
}

static size_t end_of(const cu_field *field) {
  return field->offset + dlg_cu_size(field->type);
}

/* Whether the bytes at its end hold nothing, so that C++ may put a derived class's fields there. */
static bool has_tail_padding(const cu_record *record) {
  return end_of(record->fields.items[record->fields.count - 1]) < record->size;
}

static void read_base(cu_compiler *c, cu_record *record) {
  const dlg_token *at = c->here.at;
  if (dlg_is_listed(at->symbol->text, "public private protected")) dlg_cu_take(c);
  if (dlg_cu_sees(c, "virtual") || dlg_is(at, "virtual")) cu_refuse(c, at, "a virtual base");
  const cu_type *base = dlg_cu_complete(c, at, dlg_cu_read_specifiers(c, NULL).type->bare);
  if (base->kind != CU_RECORD) cu_error(c, at, "a base must be a class");
  if (dlg_cu_sees(c, ",")) cu_refuse(c, at, "multiple inheritance");
  for (const cu_scope *s = record->scope->outer; s->is_instance; s = s->outer)
    for (const dlg_token *word = at; word < c->here.at; word++)
      record->has_dependent_base |= dlg_cu_own_symbol(c, s, word->symbol) != NULL;
  record->base = base;
  record->may_copy_itself = base->record->may_copy_itself;
  record->depth = base->record->depth + 1;
  if (base->record->fields.count) {
    dlg_cu_add_field(c, NULL, base, &(cu_specifiers){0});
  } else {
    if (base->record->size > 1 || base->record->needs_construction)
      cu_refuse(c, at, "an empty base with a constructor or an alignment");
    dlg_cu_push(c, &record->scope->used, base->record->scope);
  }
}

static bool starts_with_a(cu_compiler *c, const cu_type *type, const cu_type *empty) {
  type = dlg_cu_element(type);
  if (dlg_cu_derives_from(c, type, empty) || dlg_cu_derives_from(c, empty, type)) return true;
  return type->kind == CU_RECORD && type->record->fields.count &&
         starts_with_a(c, ((cu_field *)type->record->fields.items[0])->type, empty);
}

/* The cases in which compilers do not lay a base out as they would a first field. */
static void check_base(cu_compiler *c, const cu_record *record) {
  const cu_record *base = record->base->record;
  bool is_empty = !base->fields.count;
  if (record->fields.count <= !is_empty) return;
  const cu_field *first = record->fields.items[!is_empty];
  if (is_empty ? starts_with_a(c, first->type, record->base)
               : has_tail_padding(base) && first->alignment < base->alignment)
    cu_refuse(c, first->at, "a field that may share bytes with its class's base");
}

static void lay_out(cu_compiler *c, cu_record *record, const cu_specifiers *attributes,
                    size_t packing) {
  size_t size = 0;
  record->alignment = dlg_max(attributes->alignment, record->alignment);
  for (size_t i = 0; i < record->fields.count; i++) {
    cu_field *field = record->fields.items[i];
    bool is_packed = field->is_packed || attributes->is_packed;
    size_t natural =
        is_packed ? 1 : dlg_min(dlg_cu_alignment(field->type), packing ? packing : SIZE_MAX);
    /* NVRTC lets an attribute lower an alignment, and nvcc does not. */
    if ((field->alignment && field->alignment < natural) ||
        (attributes->alignment && attributes->alignment < natural))
      cu_refuse(c, field->at, "an alignment below that of a field's type");
    if (packing && field->alignment > packing)
      cu_refuse(c, field->at, "an alignment above that of #pragma pack");
    field->alignment = dlg_max(field->alignment, natural);
    field->offset = record->is_union ? 0 : dlg_round_up(size, field->alignment);
    size = dlg_max(size, end_of(field));
    if (size > CU_MAX_OBJECT_BYTES) cu_refuse(c, field->at, "a struct of this size");
    record->alignment = dlg_max(record->alignment, field->alignment);
    record->has_pointers |= dlg_cu_has_pointers(field->type);
    const cu_record *inner = dlg_cu_element(field->type)->record;
    record->needs_construction |= inner && inner->needs_construction;
    record->may_copy_itself |= inner && inner->may_copy_itself;
    record->holds_assigner |= inner && (inner->assigns_itself || inner->holds_assigner);
    record->depth = dlg_max(record->depth, (inner ? inner->depth : 0) + field->type->depth + 1);
  }
  if (record->depth > DLG_MAX_NESTING) dlg_cu_exceed(c, record->at, "the nesting", DLG_MAX_NESTING);
  record->size = dlg_round_up(dlg_max(size, 1), record->alignment);
  if (record->base) check_base(c, record);
}

/* To nvcc they are the struct's, but NVRTC gives them to the name that follows, if any does. */
static void read_late_attributes(cu_compiler *c, cu_record *record) {
  const dlg_token *at = c->here.at;
  cu_specifiers late = {0};
  dlg_cu_read_attributes(c, &late);
  size_t filled = 0;
  for (size_t i = 0; i < record->fields.count; i++) {
    const cu_field *field = record->fields.items[i];
    filled = record->is_union ? dlg_max(filled, end_of(field)) : filled + dlg_cu_size(field->type);
  }
  if ((late.is_packed && filled < record->size) ||
      (late.alignment && record->size % late.alignment))
    cu_refuse(c, at,
              "an attribute after a struct's brace, where NVRTC and nvcc differ on its size,");
  if (!dlg_cu_sees(c, ";")) record->alignment = dlg_max(record->alignment, late.alignment);
}

typedef struct definition {
  cu_record *record;
  cu_specifiers attributes;
} definition;

static void read_definition(cu_compiler *c, void *data) {
  definition *d = data;
  cu_record *record = d->record;
  dlg_cu_go(c, c->here.at, record->scope);
  dlg_cu_accept(c, "final");
  if (dlg_cu_accept(c, ":")) read_base(c, record);
  const dlg_token *open = dlg_cu_expect(c, "{");
  dlg_cu_read_declarations(c);
  dlg_cu_expect(c, "}");
  lay_out(c, record, &d->attributes, c->packings ? c->packings[open - c->program.tokens.items] : 0);
  read_late_attributes(c, record);
  record->is_complete = true;
}

void dlg_cu_define_record(cu_compiler *c, cu_record *record, cu_specifiers attributes) {
  cu_place place = c->here;
  open_scope(c, record);
  if (dlg_cu_is_identifier(record->at))
    dlg_cu_bind(c, record->scope, record->at->symbol, CU_NAMES_TYPE, record->at, record->type);
  const cu_failure *failure = dlg_cu_try(c, read_definition, &(definition){record, attributes});
  if (!record->failure) record->failure = failure;
  if (failure) {
    while (!dlg_cu_sees(c, "{") && !dlg_cu_sees(c, ";") && c->here.at->kind != DLG_TOKEN_END)
      c->here.at = dlg_cu_after(c, c->here.at);
    if (dlg_cu_sees(c, "{")) c->here.at = dlg_cu_after(c, c->here.at);
  }
  place.at = c->here.at;
  c->here = place;
}

/* `struct stat` is found even where a function or a variable has taken the name. */
static cu_record *find_tag(cu_compiler *c, const dlg_token *name, bool is_here) {
  for (cu_scope *scope = c->here.scope; scope; scope = is_here ? NULL : scope->outer)
    for (cu_symbol *s = dlg_cu_own_symbol(c, scope, name->symbol); s; s = s->older)
      if (s->kind == CU_NAMES_TYPE && s->type->record &&
          (!is_here || cu_is_built_in(c, s->at) == cu_is_built_in(c, name)))
        return s->type->record;
  return NULL;
}

static cu_record *tagged(cu_compiler *c, cu_type_kind kind, const dlg_token *keyword,
                         bool *is_defined) {
  const dlg_token *name = dlg_cu_is_identifier(c->here.at) ? dlg_cu_take(c) : NULL;
  *is_defined = dlg_cu_sees(c, "{") || dlg_cu_sees(c, ":") || dlg_cu_sees(c, "final");
  if (!name && !*is_defined) dlg_cu_unexpected(c, "a name");
  if (!name) return dlg_cu_new_record(c, kind, keyword, "unnamed");
  cu_record *record = find_tag(c, name, *is_defined || dlg_cu_sees(c, ";"));
  if (record && record->type->kind != kind)
    cu_error(c, name, "'%s' is another kind of type", record->name);
  if (record && *is_defined && record->is_started)
    cu_error(c, name, "'%s' is defined twice", record->name);
  if (record) return record;
  record = dlg_cu_new_record(c, kind, name, name->symbol->text);
  cu_scope *scope =
      *is_defined || dlg_cu_sees(c, ";") ? c->here.scope : dlg_cu_namespace_of(c->here.scope);
  dlg_cu_bind(c, scope, name->symbol, CU_NAMES_TYPE, name, record->type);
  return record;
}

static bool sees_long_name(const cu_compiler *c) {
  const dlg_token *at = c->here.at;
  return dlg_cu_is_identifier(at) && (dlg_is(at + 1, "::") || dlg_is(at + 1, "<"));
}

const cu_type *dlg_cu_read_record(cu_compiler *c) {
  const dlg_token *keyword = dlg_cu_take(c);
  cu_specifiers attributes = {0};
  dlg_cu_read_attributes(c, &attributes);
  if (sees_long_name(c)) return dlg_cu_read_specifiers(c, NULL).type;
  bool is_defined;
  cu_record *record = tagged(c, CU_RECORD, keyword, &is_defined);
  if (!record->is_started) record->alignment = dlg_max(record->alignment, attributes.alignment);
  if (!is_defined) return record->type;
  record->is_union = dlg_is(keyword, "union");
  dlg_cu_define_record(c, record, attributes);
  return record->type;
}

/* Without a stated type, an enumeration is the first of these that holds its values. */
static const cu_type *holding(cu_compiler *c, const cu_list *values) {
  for (cu_type_kind kind = CU_INT; kind < CU_ULONG; kind++) {
    const cu_type *type = dlg_cu_basic(c, kind);
    size_t fitting = 0;
    for (size_t i = 0; i < values->count; i++) {
      const cu_node *value = values->items[i];
      fitting += dlg_cu_wrapped(type, value->value) == value->value &&
                 ((int64_t)value->value >= 0 || dlg_cu_is_signed(value->type));
    }
    if (fitting == values->count) return type;
  }
  return dlg_cu_basic(c, CU_ULONG);
}

static void read_enumerators(cu_compiler *c, cu_record *record, bool is_fixed) {
  cu_scope *outer = c->here.scope;
  cu_list values = {0};
  cu_node *value = dlg_cu_integer(c, record->at, record->underlying, 0);
  c->here.scope = record->scope;
  while (!dlg_cu_accept(c, "}")) {
    const dlg_token *name = dlg_cu_expect_identifier(c);
    if (dlg_cu_accept(c, "=")) value = dlg_cu_read_constant(c);
    value = dlg_cu_integer(c, name, is_fixed ? record->underlying : value->type, value->value);
    dlg_cu_push(c, &values, value);
    dlg_cu_bind(c, record->scope, name->symbol, CU_NAMES_VALUE, name, value);
    if (!record->is_scoped) dlg_cu_bind(c, outer, name->symbol, CU_NAMES_VALUE, name, value);
    const cu_type *type = dlg_cu_promoted(c, value->type);
    uint64_t next = value->value + 1;
    value = dlg_cu_integer(
        c, name, dlg_cu_wrapped(type, next) == next ? type : dlg_cu_basic(c, CU_LONG), next);
    if (!dlg_cu_sees(c, "}")) dlg_cu_expect(c, ",");
  }
  c->here.scope = outer;
  if (!is_fixed) record->underlying = holding(c, &values);
  record->has_no_negative_value = !is_fixed;
  for (size_t i = 0; i < values.count; i++) {
    value = values.items[i];
    record->has_no_negative_value &= (int64_t)value->value >= 0;
    value->type = record->type;
  }
}

const cu_type *dlg_cu_read_enum(cu_compiler *c) {
  const dlg_token *keyword = dlg_cu_take(c);
  bool is_scoped = dlg_cu_accept(c, "class") || dlg_cu_accept(c, "struct");
  cu_specifiers attributes = {0};
  dlg_cu_read_attributes(c, &attributes);
  if (sees_long_name(c)) return dlg_cu_read_specifiers(c, NULL).type;
  bool is_defined;
  cu_record *record = tagged(c, CU_ENUM, keyword, &is_defined);
  record->is_scoped |= is_scoped;
  bool is_fixed = dlg_cu_accept(c, ":");
  if (is_fixed) {
    const cu_type *type = dlg_cu_read_specifiers(c, NULL).type->bare;
    if (!dlg_cu_is_integer(type) || type->kind == CU_ENUM)
      cu_error(c, keyword, "an enumeration's type must be an integer");
    record->underlying = type;
  }
  if (!record->scope) open_scope(c, record);
  record->is_started = dlg_cu_accept(c, "{") || (record->is_started && record->is_complete);
  if (!record->is_started || record->is_complete) return record->type;
  read_enumerators(c, record, is_fixed || is_scoped);
  record->is_complete = true;
  dlg_cu_read_attributes(c, &attributes);
  if (attributes.is_packed) cu_refuse(c, keyword, "a packed enumeration");
  return record->type;
}

bool dlg_cu_derives_from(cu_compiler *c, const cu_type *derived, const cu_type *base) {
  if (derived->kind != CU_RECORD || base->kind != CU_RECORD) return false;
  if (derived->record == base->record) return true;
  if (derived->record->origin && !derived->record->is_started)
    dlg_cu_instantiate_record(c, derived->record);
  return derived->record->base && dlg_cu_derives_from(c, derived->record->base, base);
}

cu_node *dlg_cu_part_of(cu_compiler *c, cu_node *object, const cu_record *part) {
  const cu_record *record = object->type->record;
  if (record == part) return object;
  for (size_t i = 0; i < record->fields.count; i++) {
    cu_field *field = record->fields.items[i];
    dlg_cu_spend(c, 1);
    cu_node *found =
        field->name ? NULL : dlg_cu_part_of(c, dlg_cu_field_of(c, object, field), part);
    if (found) return found;
  }
  if (!dlg_cu_derives_from(c, object->type, part->type)) return NULL;
  const cu_type *empty_base = dlg_cu_qualified(c, part->type, object->type->qualifiers);
  return dlg_cu_dereference(
      c, dlg_cu_coerce(c, dlg_cu_address(c, object), dlg_cu_pointer(c, empty_base)));
}
