/* The questions about types that <type_traits> has to leave to the compiler. */
#include "lang/cuda/parser.h"

bool dlg_cu_is_trait(const char *name) {
  return dlg_is_listed(name, "__is_enum __is_class __is_union __is_empty __is_base_of "
                             "__is_trivially_copyable");
}

static bool is_class(const ir_type *type) {
  return type->kind == IR_RECORD && !type->record->is_union;
}

static bool holds(ir_compiler *c, const dlg_token *trait, const ir_type *type) {
  if (dlg_is(trait, "__is_enum")) return type->kind == IR_ENUM && !dlg_cu_points_to_function(type);
  if (dlg_is(trait, "__is_base_of")) {
    dlg_parse_expect(c, ",");
    const ir_type *derived = dlg_cu_read_type(c);
    return is_class(type) && dlg_cu_derives_from(c, derived, type);
  }
  const ir_type *element = dlg_ir_element(type);
  const ir_record *record = element->kind == IR_RECORD ? element->record : NULL;
  if (dlg_is(trait, "__is_trivially_copyable")) {
    /* What a class does on the host is not read, but it counts here. */
    if (record && !ir_is_in_library(c, record->at) &&
        (dlg_cu_complete(c, trait, element), record->cuda->may_copy_itself))
      ir_refuse(c, trait, "asking whether '%s' is trivially copyable", record->name);
    return type->kind != IR_REFERENCE && type->kind != IR_VOID;
  }
  if (record && (record->cuda->origin || record->failure)) dlg_cu_complete(c, trait, element);
  if (dlg_is(trait, "__is_union")) return type->kind == IR_RECORD && !is_class(type);
  return is_class(type) && (dlg_is(trait, "__is_class") || !type->record->fields.count);
}

ir_node *dlg_cu_read_trait(ir_compiler *c, const dlg_token *trait) {
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  dlg_parse_expect(c, "(");
  const ir_type *type = dlg_cu_read_type(c);
  if (type->is_dependent) ir_error(c, trait, "the type is not known yet");
  ir_node *answer = dlg_ir_truth(c, trait, holds(c, trait, type));
  dlg_parse_expect(c, ")");
  c->here.in_angles = in_angles;
  return answer;
}

const ir_type *dlg_cu_read_underlying_type(ir_compiler *c) {
  const dlg_token *at = dlg_parse_take(c);
  dlg_parse_expect(c, "(");
  const ir_type *type = dlg_cu_read_type(c);
  dlg_parse_expect(c, ")");
  if (type->kind != IR_ENUM) dlg_ir_fail(c, IR_MISMATCH, at, "this is no enumeration");
  /* Without a stated type it is unsigned, unless a value is negative. */
  const ir_type *held = type->record->underlying;
  bool turns_unsigned = type->record->cuda->has_no_negative_value && dlg_ir_is_signed(held);
  return turns_unsigned ? dlg_ir_basic(c, held->kind + 1) : held;
}
