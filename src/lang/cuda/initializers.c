/* Initial values: lists in braces, constructors and defaults. */
#include "lang/cuda/parser.h"

/* The items of a list, and how many of them are used up. */
typedef struct items {
  const ir_node *braces;
  size_t next;
} items;

ir_node *dlg_cu_read_braces(ir_compiler *c) {
  ir_node *braces = dlg_cu_arguments(c, dlg_parse_expect(c, "{"), NULL, NULL);
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  while (!dlg_parse_accept(c, "}")) {
    if (dlg_parse_sees(c, "[") && dlg_is(dlg_cu_after(c, c->here.at), "="))
      ir_refuse(c, c->here.at, "a designator of an element");
    if (dlg_parse_accept(c, ".")) {
      dlg_ir_append(c, braces,
                    dlg_ir_node(c, IR_DESIGNATOR, dlg_parse_expect_identifier(c), braces->type));
      dlg_parse_accept(c, "=");
    }
    dlg_cu_read_into(c, braces);
    if (!dlg_parse_sees(c, "}")) dlg_parse_expect(c, ",");
  }
  c->here.in_angles = in_angles;
  return braces;
}

ir_node *dlg_cu_field_default(ir_compiler *c, const dlg_token *at, const ir_field *field,
                              bool zeroes) {
  if (!field->initializer) return dlg_cu_default_value(c, at, field->type, zeroes);
  ir_function *function = c->here.function;
  ir_place place = dlg_cu_go(c, field->initializer, field->owner->cuda->scope);
  if (function && function->is_constructor && function->result == field->owner->type)
    c->here.function = function;
  ir_node *value = dlg_cu_initial_value(c, field->type, dlg_cu_read_assignment(c));
  c->here = place;
  return value;
}

/* Gives the elements or fields that the list has not reached their defaults. */
static ir_node *finish_list(ir_compiler *c, ir_node *list) {
  const ir_type *type = list->type;
  const ir_record *record = dlg_ir_element(type)->record;
  if (!record || !record->cuda->needs_construction) return list;
  if (type->kind == IR_ARRAY) {
    while (list->elements.count < type->length)
      dlg_ir_append(c, list, dlg_cu_default_value(c, list->at, type->of, true));
    return list;
  }
  if (record->is_union && !list->elements.count)
    ir_refuse(c, list->at, "a union with a default value");
  while (list->elements.count < record->fields.count && !record->is_union)
    dlg_ir_append(
        c, list,
        dlg_cu_field_default(c, list->at, record->fields.items[list->elements.count], true));
  return list;
}

static ir_node *call_constructor(ir_compiler *c, const ir_type *type, ir_node *args) {
  cu_name *name = dlg_cu_member_name(c, args->at, type, CU_CONSTRUCTOR);
  return dlg_cu_call_named(c, &(cu_call){.name = name, .args = args});
}

ir_node *dlg_cu_default_value(ir_compiler *c, const dlg_token *at, const ir_type *type,
                              bool zeroes) {
  const ir_record *record = dlg_ir_element(type)->record;
  if (type->kind == IR_REFERENCE) ir_error(c, at, "a reference needs a value");
  if (!record || !record->cuda->needs_construction) return zeroes ? dlg_ir_zero(c, at, type) : NULL;
  dlg_ir_descend(c);
  ir_node *value = type->kind == IR_RECORD && record->cuda->has_constructors
                       ? call_constructor(c, type, dlg_cu_arguments(c, at, NULL, NULL))
                       : finish_list(c, dlg_ir_zero(c, at, type));
  dlg_ir_ascend(c);
  return value;
}

static bool is_text_for(const ir_type *type, const ir_node *value) {
  return type->kind == IR_ARRAY && value->kind == IR_STRING && type->of->kind >= IR_CHAR &&
         type->of->kind <= IR_UCHAR;
}

static ir_node *from_text(ir_compiler *c, const ir_type *type, const ir_node *text) {
  size_t size = (size_t)text->type->length;
  if (type->length && size > type->length) ir_error(c, text->at, "the string is too long");
  ir_node *list = dlg_ir_zero(c, text->at, type->length ? type : dlg_ir_array(c, type->of, size));
  for (const char *at = text->string; at + 1 < text->string + size; at++)
    dlg_ir_append(c, list, dlg_ir_integer(c, text->at, type->of, (uint64_t)*at));
  return list;
}

static ir_node *fill(ir_compiler *c, const ir_type *type, items *from, bool is_outermost);

/* One element or field, from one item or, where its braces are left out, from several. */
static ir_node *take_member(ir_compiler *c, const ir_type *type, items *from) {
  ir_node *item = from->braces->given.items[from->next];
  if (item->kind == IR_DESIGNATOR) ir_refuse(c, item->at, "a designator in this place");
  bool is_whole =
      !dlg_ir_is_aggregate(type) || item->kind == IR_BRACES || is_text_for(type, item) ||
      (type->kind == IR_RECORD &&
       (type->record->cuda->has_constructors || dlg_cu_rank(c, item, type, true) != CU_NO_MATCH));
  if (!is_whole) return fill(c, type, from, false);
  from->next++;
  return dlg_cu_initial_value(c, type, item);
}

/* The designator ahead, or NULL. */
static const dlg_token *designator_of(const items *from) {
  const ir_node *item = from->braces->given.items[from->next];
  return item->kind == IR_DESIGNATOR ? item->at : NULL;
}

/* A row of bit-fields takes an item for each that has a name, unless a designator skips it. */
static ir_node *take_bits(ir_compiler *c, const ir_field *row, items *from, bool is_outermost) {
  const ir_list *fields = dlg_cu_bit_fields_in(row);
  ir_list values = {0};
  for (size_t i = 0; i < fields->count && from->next < from->braces->given.count; i++) {
    const ir_field *field = fields->items[i];
    const dlg_token *name = is_outermost ? designator_of(from) : NULL;
    bool takes = field->name && (!name || name->symbol->text == field->name);
    from->next += takes && name;
    dlg_ir_push(c, &values, takes ? take_member(c, field->type, from) : NULL);
  }
  return dlg_cu_pack_bits(c, from->braces->at, row, &values);
}

/* It stops early at a row of bit-fields, which looks for the name among its own. */
static void skip_to_designated(ir_compiler *c, ir_node *list, items *from) {
  const dlg_token *name = designator_of(from);
  const ir_record *record = list->type->record;
  while (list->elements.count < record->fields.count) {
    const ir_field *field = record->fields.items[list->elements.count];
    bool is_named = field->name == name->symbol->text;
    from->next += is_named;
    if (is_named || dlg_cu_bit_fields_in(field)) return;
    if (record->is_union) break;
    dlg_ir_append(c, list, dlg_cu_field_default(c, name, field, true));
  }
  ir_refuse(c, name, "a designator out of order, or of a union's later member");
}

static ir_node *fill(ir_compiler *c, const ir_type *type, items *from, bool is_outermost) {
  const ir_node *braces = from->braces;
  const ir_record *record = type->record;
  ir_node *list = dlg_ir_zero(c, braces->at, type);
  size_t room = type->length ? (size_t)type->length : SIZE_MAX;
  if (record) room = dlg_min(record->fields.count, record->is_union ? 1 : SIZE_MAX);
  if (!room && from->next < braces->given.count) ir_error(c, braces->at, "too many initial values");
  dlg_ir_descend(c);
  while (list->elements.count < room && from->next < braces->given.count) {
    if (record && is_outermost && designator_of(from)) skip_to_designated(c, list, from);
    const ir_field *field = record ? record->fields.items[list->elements.count] : NULL;
    dlg_ir_append(c, list,
                  field && dlg_cu_bit_fields_in(field)
                      ? take_bits(c, field, from, is_outermost)
                      : take_member(c, field ? field->type : type->of, from));
  }
  dlg_ir_ascend(c);
  if (!record && !type->length) {
    if (list->elements.count > IR_MAX_OBJECT_BYTES / dlg_ir_size(type->of))
      ir_refuse(c, braces->at, "an array of this length");
    list->type = dlg_ir_array(c, type->of->bare, list->elements.count);
  }
  return finish_list(c, list);
}

ir_node *dlg_cu_from_braces(ir_compiler *c, const ir_type *type, ir_node *braces) {
  bool is_single = braces->given.count == 1;
  dlg_cu_complete(c, braces->at, type->kind == IR_ARRAY ? type->of : type);
  if (!dlg_ir_is_aggregate(type)) {
    if (braces->given.count > 1) ir_error(c, braces->at, "too many initial values");
    return is_single ? dlg_cu_convert(c, braces->given.items[0], type)
                     : dlg_ir_zero(c, braces->at, type);
  }
  if (is_single && is_text_for(type, braces->given.items[0]))
    return from_text(c, type, braces->given.items[0]);
  if (type->kind == IR_RECORD &&
      (type->record->cuda->has_constructors ||
       (is_single && dlg_cu_derives_from(c, braces->given.items[0]->type, type))))
    return dlg_cu_construct(c, type, braces);
  items from = {braces, 0};
  ir_node *list = fill(c, type, &from, true);
  if (from.next < braces->given.count) ir_error(c, braces->at, "too many initial values");
  return list;
}

ir_node *dlg_cu_initial_value(ir_compiler *c, const ir_type *type, ir_node *value) {
  if (is_text_for(type, value)) return from_text(c, type, value);
  if (type->kind == IR_REFERENCE && value->kind == IR_BRACES && value->given.count == 1)
    value = value->given.items[0];
  return dlg_cu_convert(c, type->kind == IR_REFERENCE ? dlg_cu_as_place(c, value) : value, type);
}

ir_node *dlg_cu_copy_of(ir_compiler *c, ir_node *object, const ir_type *type) {
  if (type->kind != IR_ARRAY) return dlg_cu_convert(c, object, type);
  ir_node *list = dlg_ir_zero(c, object->at, type->bare);
  for (uint64_t i = 0; i < type->length; i++) {
    dlg_ir_spend(c, 1);
    dlg_ir_append(c, list, dlg_cu_copy_of(c, dlg_cu_nth_part(c, object, (size_t)i), type->of));
  }
  return list;
}

ir_node *dlg_cu_construct(ir_compiler *c, const ir_type *type, ir_node *args) {
  ir_node *only = args->given.count == 1 ? args->given.items[0] : NULL;
  dlg_cu_complete(c, args->at, type);
  for (size_t i = 0; i < args->given.count; i++)
    if (args->given.items[i]->kind == IR_DESIGNATOR)
      ir_error(c, args->at, "a constructor takes no designator");
  if (!args->given.count) return dlg_cu_default_value(c, args->at, type, true);
  if (type->kind == IR_RECORD && type->record->cuda->has_constructors &&
      !(only && dlg_cu_derives_from(c, only->type, type)))
    return call_constructor(c, type, args);
  if (!only) ir_error(c, args->at, "'%s' has no constructor", dlg_ir_type_name(c, type));
  if (only->type->kind == IR_RECORD && dlg_ir_is_arithmetic(type))
    return dlg_cu_cast(c, only, type, false);
  return dlg_cu_initial_value(c, type, only);
}
