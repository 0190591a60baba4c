/* Structured bindings. `auto [a, b] = value` declares one object, and names for its parts. */
#include "lang/cuda/parser.h"

bool dlg_cu_sees_bindings(const ir_compiler *c) {
  const dlg_token *at = c->here.at + (dlg_parse_sees(c, "&") || dlg_parse_sees(c, "&&"));
  return dlg_is(at, "[") && dlg_is_identifier(at + 1);
}

/* A class with a std::tuple_size is taken apart by its `get`, and not by its fields. */
static bool program_has_tuples(ir_compiler *c) {
  void **known = dlg_ir_slot(c, c->user_start, c->user_end, 0);
  for (const dlg_token *at = c->user_start; !*known && at < c->user_end; at++)
    if (dlg_is(at, "tuple_size")) *known = (void *)at;
  if (!*known) *known = (void *)c->user_end;
  return *known != c->user_end;
}

static size_t count_parts(ir_compiler *c, const dlg_token *at, const ir_type *type) {
  if (type->kind == IR_ARRAY) return (size_t)type->length;
  bool is_plain = type->kind == IR_RECORD && !type->record->base && !program_has_tuples(c);
  for (size_t i = 0; is_plain && i < type->record->fields.count; i++) {
    const ir_field *field = type->record->fields.items[i];
    is_plain = field->name && field->type->kind != IR_REFERENCE && !dlg_cu_bit_fields_in(field);
  }
  if (!is_plain) ir_refuse(c, at, "a structured binding of this '%s'", dlg_ir_type_name(c, type));
  return type->record->fields.count;
}

/* Here alone `auto` copies an array, which is therefore worked out once beforehand. */
static ir_node *declare_whole(ir_compiler *c, const dlg_token *at, const ir_type *type,
                              ir_node *value, ir_node *block) {
  if (value->type->kind == IR_ARRAY && type->bare == dlg_cu_auto(c)) {
    type = dlg_ir_qualified(c, value->type, type->qualifiers);
    value = declare_whole(c, at, dlg_cu_reference(c, dlg_cu_auto(c), true), value, block);
  }
  return dlg_cu_named_variable(c, at, dlg_cu_add_local(c, at, type, value, block));
}

ir_node *dlg_cu_plain_array(ir_compiler *c, ir_node *value) {
  if (value->type->kind != IR_RECORD) return value;
  const ir_record *record = dlg_cu_complete(c, value->at, value->type)->record;
  if (!ir_is_in_library(c, record->at) || !dlg_is(record->at, "array")) return value;
  return dlg_ir_member(c, value, record->fields.items[0]);
}

void dlg_cu_bind_parts(ir_compiler *c, const dlg_token *open, const ir_type *type, ir_node *value,
                       ir_node *block) {
  const dlg_token *end = c->here.at;
  ir_node *whole = dlg_cu_plain_array(c, declare_whole(c, open, type, value, block));
  size_t count = count_parts(c, open, dlg_cu_complete(c, open, whole->type));
  c->here.at = open + 1;
  for (size_t i = 0; i < count; i++) {
    if (i) dlg_parse_expect(c, ",");
    const dlg_token *name = dlg_parse_expect_identifier(c);
    ir_node *part = whole->type->kind == IR_ARRAY
                        ? dlg_cu_nth_part(c, whole, i)
                        : dlg_cu_field_of(c, whole, whole->type->record->fields.items[i]);
    dlg_cu_bind(c, c->here.scope, name->symbol, CU_NAMES_PART, name, part);
  }
  dlg_parse_expect(c, "]");
  c->here.at = end;
}

void dlg_cu_read_bindings(ir_compiler *c, cu_specifiers specifiers, ir_node *block) {
  const ir_type *type = dlg_cu_read_pointers(c, specifiers.type, &specifiers);
  const dlg_token *open = c->here.at;
  if (!block || specifiers.flags & ~(unsigned)IR_QUALIFIERS)
    ir_refuse(c, open, "a structured binding that is not a thread's own");
  c->here.at = dlg_cu_after(c, open);
  bool is_direct = !dlg_parse_accept(c, "=") && dlg_parse_sees(c, "(");
  ir_node *value = is_direct ? dlg_cu_read_arguments(c) : dlg_cu_read_assignment(c);
  if (value->kind == IR_BRACES && value->given.count == 1) value = value->given.items[0];
  dlg_cu_bind_parts(c, open, type, value, block);
}
