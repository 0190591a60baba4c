/* Structs, unions and enumerations. */
#include "lang/opencl/parser.h"

/* The binding that `struct name` stands for here, if it has one yet. */
static cl_binding *known_tag(ir_compiler *c, const dlg_token *name, bool is_record) {
  cl_binding *known = name ? dlg_cl_find_tag(c, name) : NULL;
  bool declares = dlg_parse_sees(c, "{") || dlg_parse_sees(c, ";");
  if (!known || (declares && known->scope != c->opencl->scope)) return NULL;
  if ((known->type->kind == IR_RECORD) != is_record)
    ir_error(c, name, "'%s' is another kind of type", name->symbol->text);
  return known;
}

static const dlg_token *read_tag(ir_compiler *c, cl_attributes *attributes) {
  dlg_cl_read_attributes(c, attributes);
  return dlg_parse_sees(c, "{") ? NULL : dlg_parse_expect_identifier(c);
}

/* ---- Structs and unions ---- */

void dlg_cl_add_fields(ir_compiler *c, ir_record *record, ir_type_kind kind, const char *names) {
  for (size_t length; (length = dlg_word_length(names)); names += length + (names[length] == ' ')) {
    const dlg_spelling *name = dlg_intern(&c->unit, names, length);
    *dlg_ir_slot(c, record, name, 0) =
        dlg_ir_add_field(c, record, record->at, name->text, dlg_ir_basic(c, kind));
  }
}

ir_field *dlg_cl_find_field(ir_compiler *c, const ir_record *record, const dlg_spelling *name) {
  return *dlg_ir_slot(c, record, name, 0);
}

/* Makes `field`'s name, or all the names inside it if it has none, lead to `way`. */
static void list_names(ir_compiler *c, const ir_field *field, ir_field *way) {
  dlg_ir_spend(c, 1);
  for (size_t i = 0; !field->name && i < field->type->record->fields.count; i++)
    list_names(c, field->type->record->fields.items[i], way);
  if (!field->name) return;
  void **slot = dlg_ir_slot(c, way->owner, field->at->symbol, 0);
  if (*slot) ir_error(c, field->at, "there are two fields '%s'", field->name);
  *slot = way;
}

static void add_field(ir_compiler *c, ir_record *record, const cl_declarator *d) {
  const dlg_token *at = d->name ? d->name : d->first;
  const ir_record *inner = dlg_ir_element(d->type)->record;
  if (dlg_parse_sees(c, ":")) ir_refuse(c, at, "a bit-field");
  if (d->is_function) ir_error(c, at, "a field cannot be a function");
  if (d->type->kind == IR_ARRAY && !d->type->length) ir_refuse(c, at, "a flexible array member");
  dlg_cl_complete(c, at, d->type);
  if (inner && !inner->fields.count) ir_refuse(c, at, "a field that is an empty struct");
  ir_field *field = dlg_ir_add_field(c, record, at, d->name ? at->symbol->text : NULL, d->type);
  field->alignment = d->attributes.alignment;
  field->type_alignment = d->type_alignment;
  field->is_packed = d->attributes.is_packed;
  list_names(c, field, field);
}

/* fields: specifiers (declarator ("," declarator)*)? ";" */
static void read_fields(ir_compiler *c, ir_record *record) {
  const dlg_token *first = c->here.at;
  cl_specifiers specifiers = dlg_cl_read_specifiers(c, (cl_attributes){0});
  if (dlg_parse_accept(c, ";")) {
    const ir_record *inner = specifiers.type ? specifiers.type->record : NULL;
    if (inner && inner->at >= first && cl_word_of(inner->at) == CL_WORD_RECORD)
      add_field(c, record, &(cl_declarator){.first = first, .type = specifiers.type});
    return;
  }
  do {
    cl_declarator d = dlg_cl_read_declarator(c, &specifiers);
    if (!d.name && !dlg_parse_sees(c, ":")) dlg_parse_unexpected(c, "a name");
    add_field(c, record, &d);
  } while (dlg_parse_accept(c, ","));
  dlg_parse_expect(c, ";");
}

/* `packed` gives way to a field's own alignment, though not to its typedef's, and `#pragma pack`
 * does not. */
static void lay_out(ir_compiler *c, ir_record *record, const cl_attributes *attributes,
                    size_t packing) {
  for (size_t i = 0; i < record->fields.count; i++) {
    ir_field *field = record->fields.items[i];
    size_t natural = dlg_max(dlg_ir_alignment(field->type), field->type_alignment);
    if (field->is_packed || attributes->is_packed) natural = 1;
    field->alignment = dlg_min(dlg_max(field->alignment, natural), packing ? packing : SIZE_MAX);
  }
  record->alignment = dlg_max(attributes->alignment, 1);
  dlg_ir_lay_out(c, record);
  record->is_complete = true;
}

typedef struct definition {
  ir_record *record;
  cl_attributes attributes;
} definition;

static void read_definition(ir_compiler *c, void *data) {
  definition *d = data;
  const dlg_token *open = dlg_parse_expect(c, "{");
  while (!dlg_parse_accept(c, "}"))
    if (!dlg_parse_accept(c, ";")) read_fields(c, d->record);
  dlg_cl_read_attributes(c, &d->attributes);
  lay_out(c, d->record, &d->attributes, dlg_parse_packing(c, open));
}

/* record: ("struct" | "union") attributes name? ("{" fields* "}" attributes)? */
const ir_type *dlg_cl_read_record(ir_compiler *c) {
  const dlg_token *keyword = dlg_parse_take(c);
  definition d = {0};
  const dlg_token *name = read_tag(c, &d.attributes);
  const cl_binding *known = known_tag(c, name, true);
  d.record = known ? known->type->record
                   : dlg_ir_new_record(c, IR_RECORD, name ? name : keyword,
                                       name ? name->symbol->text : "unnamed");
  if (name && !known) dlg_cl_bind(c, name->symbol, CL_TAG)->type = d.record->type;
  if (!d.record->is_complete) d.record->is_union = dlg_is(keyword, "union");
  if (dlg_parse_sees(c, ";") && (d.attributes.is_packed || d.attributes.alignment))
    ir_refuse(c, keyword, "a layout that is given before its struct's definition");
  if (!dlg_parse_sees(c, "{")) return d.record->type;
  if (!dlg_ir_is_first(c, c->opencl, d.record))
    ir_error(c, name, "'%s' is defined twice", d.record->name);
  d.record->failure = dlg_ir_try(c, read_definition, &d);
  if (d.record->failure) dlg_ir_throw(c, d.record->failure);
  return d.record->type;
}

/* ---- Enumerations ---- */

static bool holds(const ir_type *type, const ir_node *value) {
  bool is_negative = dlg_ir_is_signed(value->type) && (int64_t)value->integer < 0;
  return dlg_ir_wrapped(type, value->integer) == value->integer &&
         is_negative == (dlg_ir_is_signed(type) && (int64_t)value->integer < 0);
}

/* The smallest type from `size` up that holds them all. It is unsigned unless one is negative. */
static const ir_type *holding(ir_compiler *c, const ir_list *values, size_t size) {
  for (;; size *= 2) {
    for (int is_signed = 0; is_signed < 2; is_signed++) {
      const ir_type *type = dlg_ir_integer_of_size(c, size, is_signed);
      size_t held = 0;
      while (held < values->count && holds(type, values->items[held]))
        held++;
      if (held == values->count || (size == 8 && is_signed)) return type;
    }
  }
}

/* An enumerator is an int if it fits in one. Else it has the type of its value, until the whole
 * enumeration has one. */
static ir_list read_enumerators(ir_compiler *c) {
  const ir_type *integer = dlg_ir_basic(c, IR_INT);
  ir_list values = {0};
  ir_node *value = dlg_ir_zero(c, c->here.at, integer);
  while (!dlg_parse_accept(c, "}")) {
    const dlg_token *name = dlg_parse_expect_identifier(c);
    dlg_cl_read_attributes(c, &(cl_attributes){0});
    if (dlg_parse_accept(c, "=")) value = dlg_cl_read_constant(c);
    value = dlg_ir_integer(c, name, holds(integer, value) ? integer : value->type, value->integer);
    dlg_cl_bind(c, name->symbol, CL_ENUMERATOR)->value = value;
    dlg_ir_push(c, &values, value);
    uint64_t next = value->integer + 1;
    value = dlg_ir_integer(
        c, name, dlg_ir_wrapped(value->type, next) == next ? value->type : dlg_ir_basic(c, IR_LONG),
        next);
    if (!dlg_parse_sees(c, "}")) dlg_parse_expect(c, ",");
  }
  return values;
}

/* enumeration: "enum" attributes name? ("{" (name ("=" constant)?),* ","? "}" attributes)?
 *
 * It is simply an integer type. Before its definition that is an int, which does if the values fit.
 */
const ir_type *dlg_cl_read_enum(ir_compiler *c) {
  const dlg_token *keyword = dlg_parse_take(c);
  const ir_type *integer = dlg_ir_basic(c, IR_INT);
  cl_attributes attributes = {0};
  const dlg_token *name = read_tag(c, &attributes);
  cl_binding *known = known_tag(c, name, false);
  cl_binding *tag = known || !name ? known : dlg_cl_bind(c, name->symbol, CL_TAG);
  if (tag && !known) tag->type = integer;
  if (!dlg_parse_accept(c, "{")) return tag ? tag->type : integer;
  ir_list values = read_enumerators(c);
  dlg_cl_read_attributes(c, &attributes);
  const ir_type *type = holding(c, &values, attributes.is_packed ? 1 : 4);
  for (size_t i = 0; i < values.count; i++) {
    ir_node *value = values.items[i];
    if (known && (value->type != integer || attributes.is_packed))
      ir_refuse(c, keyword, "using an enum before a definition that does not fit an int");
    if (value->type != integer) value->type = type;
  }
  if (tag) tag->type = type;
  return type;
}
