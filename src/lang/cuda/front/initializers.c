/* Initial values: lists in braces, constructors and defaults. */
#include "lang/cuda/front/front.h"

/* The items of a list, and how many of them are used up. */
typedef struct items {
  const cu_node *braces;
  size_t next;
} items;

cu_node *dlg_cu_read_braces(cu_compiler *c) {
  cu_node *braces =
      dlg_cu_make(c, CU_BRACES, dlg_cu_expect(c, "{"), dlg_cu_basic(c, CU_VOID), NULL, NULL);
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  while (!dlg_cu_accept(c, "}")) {
    if (dlg_cu_sees(c, "[") && dlg_is(dlg_cu_after(c, c->here.at), "="))
      cu_refuse(c, c->here.at, "a designator of an element");
    if (dlg_cu_accept(c, ".")) {
      dlg_cu_add(c, braces,
                 dlg_cu_make(c, CU_LABEL, dlg_cu_expect_identifier(c), braces->type, NULL, NULL));
      dlg_cu_accept(c, "=");
    }
    dlg_cu_add(c, braces, dlg_cu_read_assignment(c));
    if (!dlg_cu_sees(c, "}")) dlg_cu_expect(c, ",");
  }
  c->here.in_angles = in_angles;
  return braces;
}

cu_node *dlg_cu_field_default(cu_compiler *c, const dlg_token *at, const cu_field *field,
                              bool zeroes) {
  if (!field->initializer) return dlg_cu_default_value(c, at, field->type, zeroes);
  cu_function *function = c->here.function;
  cu_place place = dlg_cu_go(c, field->initializer, field->owner->scope);
  if (function && function->is_constructor && function->result == field->owner->type)
    c->here.function = function;
  cu_node *value = dlg_cu_initial_value(c, field->type, dlg_cu_read_assignment(c));
  c->here = place;
  return value;
}

/* Gives the elements or fields that the list has not reached their defaults. */
static cu_node *finish_list(cu_compiler *c, cu_node *list) {
  const cu_type *type = list->type;
  const cu_record *record = dlg_cu_element(type)->record;
  if (!record || !record->needs_construction) return list;
  if (type->kind == CU_ARRAY) {
    while (list->count < type->count)
      dlg_cu_add(c, list, dlg_cu_default_value(c, list->at, type->of, true));
    return list;
  }
  if (record->is_union && !list->count) cu_refuse(c, list->at, "a union with a default value");
  while (list->count < record->fields.count && !record->is_union)
    dlg_cu_add(c, list, dlg_cu_field_default(c, list->at, record->fields.items[list->count], true));
  return list;
}

static cu_node *call_constructor(cu_compiler *c, const cu_type *type, cu_node *args) {
  cu_name *name = dlg_cu_member_name(c, args->at, type, CU_CONSTRUCTOR);
  return dlg_cu_call_named(c, &(cu_call){.name = name, .args = args});
}

cu_node *dlg_cu_default_value(cu_compiler *c, const dlg_token *at, const cu_type *type,
                              bool zeroes) {
  const cu_record *record = dlg_cu_element(type)->record;
  if (type->kind == CU_REFERENCE) cu_error(c, at, "a reference needs a value");
  if (!record || !record->needs_construction) return zeroes ? dlg_cu_zero(c, at, type) : NULL;
  dlg_cu_descend(c);
  cu_node *value = type->kind == CU_RECORD && record->has_constructors
                       ? call_constructor(c, type, dlg_cu_make(c, CU_BRACES, at, NULL, NULL, NULL))
                       : finish_list(c, dlg_cu_zero(c, at, type));
  dlg_cu_ascend(c);
  return value;
}

static bool is_text_for(const cu_type *type, const cu_node *value) {
  return type->kind == CU_ARRAY && value->kind == CU_STRING && type->of->kind >= CU_CHAR &&
         type->of->kind <= CU_UCHAR;
}

static cu_node *from_text(cu_compiler *c, const cu_type *type, const cu_node *text) {
  size_t size = strlen(text->text) + 1;
  if (type->count && size > type->count) cu_error(c, text->at, "the string is too long");
  cu_node *list =
      dlg_cu_zero(c, text->at, type->count ? type : dlg_cu_derived(c, CU_ARRAY, type->of, size));
  for (const char *at = text->text; *at; at++)
    dlg_cu_add(c, list, dlg_cu_integer(c, text->at, type->of, (uint64_t)*at));
  return list;
}

static cu_node *fill(cu_compiler *c, const cu_type *type, items *from, bool is_outermost);

/* One element or field, from one item or, where its braces are left out, from several. */
static cu_node *take_member(cu_compiler *c, const cu_type *type, items *from) {
  cu_node *item = from->braces->kids[from->next];
  if (item->kind == CU_LABEL) cu_refuse(c, item->at, "a designator in this place");
  bool is_whole =
      !dlg_cu_is_aggregate(type) || item->kind == CU_BRACES || is_text_for(type, item) ||
      (type->kind == CU_RECORD &&
       (type->record->has_constructors || dlg_cu_rank(c, item, type, true) != CU_NO_MATCH));
  if (!is_whole) return fill(c, type, from, false);
  from->next++;
  return dlg_cu_initial_value(c, type, item);
}

static void skip_to_designated(cu_compiler *c, cu_node *list, const dlg_token *name) {
  const cu_record *record = list->type->record;
  while (list->count < record->fields.count) {
    const cu_field *field = record->fields.items[list->count];
    if (field->name == name->symbol->text) return;
    if (record->is_union) break;
    dlg_cu_add(c, list, dlg_cu_field_default(c, name, field, true));
  }
  cu_refuse(c, name, "a designator out of order, or of a union's later member");
}

static cu_node *fill(cu_compiler *c, const cu_type *type, items *from, bool is_outermost) {
  const cu_node *braces = from->braces;
  const cu_record *record = type->record;
  cu_node *list = dlg_cu_zero(c, braces->at, type);
  size_t room = type->count ? (size_t)type->count : SIZE_MAX;
  if (record) room = dlg_min(record->fields.count, record->is_union ? 1 : SIZE_MAX);
  if (!room && from->next < braces->count) cu_error(c, braces->at, "too many initial values");
  dlg_cu_descend(c);
  while (list->count < room && from->next < braces->count) {
    if (record && is_outermost && braces->kids[from->next]->kind == CU_LABEL)
      skip_to_designated(c, list, braces->kids[from->next++]->at);
    const cu_type *member =
        record ? ((cu_field *)record->fields.items[list->count])->type : type->of;
    dlg_cu_add(c, list, take_member(c, member, from));
  }
  dlg_cu_ascend(c);
  if (!record && !type->count) {
    if (list->count > CU_MAX_OBJECT_BYTES / dlg_cu_size(type->of))
      cu_refuse(c, braces->at, "an array of this length");
    list->type = dlg_cu_derived(c, CU_ARRAY, type->of->bare, list->count);
  }
  return finish_list(c, list);
}

cu_node *dlg_cu_from_braces(cu_compiler *c, const cu_type *type, cu_node *braces) {
  bool is_single = braces->count == 1;
  dlg_cu_complete(c, braces->at, type->kind == CU_ARRAY ? type->of : type);
  if (!dlg_cu_is_aggregate(type)) {
    if (braces->count > 1) cu_error(c, braces->at, "too many initial values");
    return is_single ? dlg_cu_convert(c, braces->kids[0], type) : dlg_cu_zero(c, braces->at, type);
  }
  if (is_single && is_text_for(type, braces->kids[0])) return from_text(c, type, braces->kids[0]);
  if (type->kind == CU_RECORD &&
      (type->record->has_constructors ||
       (is_single && dlg_cu_derives_from(c, braces->kids[0]->type, type))))
    return dlg_cu_construct(c, type, braces);
  items from = {braces, 0};
  cu_node *list = fill(c, type, &from, true);
  if (from.next < braces->count) cu_error(c, braces->at, "too many initial values");
  return list;
}

cu_node *dlg_cu_initial_value(cu_compiler *c, const cu_type *type, cu_node *value) {
  if (is_text_for(type, value)) return from_text(c, type, value);
  if (type->kind == CU_REFERENCE && value->kind == CU_BRACES && value->count == 1)
    value = value->kids[0];
  return dlg_cu_convert(c, value, type);
}

cu_node *dlg_cu_construct(cu_compiler *c, const cu_type *type, cu_node *args) {
  cu_node *only = args->count == 1 ? args->kids[0] : NULL;
  dlg_cu_complete(c, args->at, type);
  for (size_t i = 0; i < args->count; i++)
    if (args->kids[i]->kind == CU_LABEL) cu_error(c, args->at, "a constructor takes no designator");
  if (!args->count) return dlg_cu_default_value(c, args->at, type, true);
  if (type->kind == CU_RECORD && type->record->has_constructors &&
      !(only && dlg_cu_derives_from(c, only->type, type)))
    return call_constructor(c, type, args);
  if (!only) cu_error(c, args->at, "'%s' has no constructor", dlg_cu_type_name(c, type));
  if (only->type->kind == CU_RECORD && dlg_cu_is_arithmetic(type))
    return dlg_cu_cast(c, only, type, false);
  return dlg_cu_initial_value(c, type, only);
}
