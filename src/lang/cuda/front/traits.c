/* The questions about types that <type_traits> has to leave to the compiler. */
#include "lang/cuda/front/front.h"

bool dlg_cu_is_trait(const char *name) {
  return dlg_is_listed(name, "__is_enum __is_class __is_union __is_empty __is_base_of "
                             "__is_trivially_copyable");
}

static bool is_class(const cu_type *type) {
  return type->kind == CU_RECORD && !type->record->is_union;
}

static bool holds(cu_compiler *c, const dlg_token *trait, const cu_type *type) {
  if (dlg_is(trait, "__is_enum")) return type->kind == CU_ENUM;
  if (dlg_is(trait, "__is_base_of")) {
    dlg_cu_expect(c, ",");
    const cu_type *derived = dlg_cu_read_type(c);
    return is_class(type) && dlg_cu_derives_from(c, derived, type);
  }
  const cu_type *element = dlg_cu_element(type);
  const cu_record *record = element->kind == CU_RECORD ? element->record : NULL;
  if (dlg_is(trait, "__is_trivially_copyable")) {
    /* What a class does on the host is not read, but it counts here. */
    if (record && !cu_is_built_in(c, record->at) &&
        (dlg_cu_complete(c, trait, element), record->may_copy_itself))
      cu_refuse(c, trait, "asking whether '%s' is trivially copyable", record->name);
    return type->kind != CU_REFERENCE && type->kind != CU_VOID;
  }
  if (record && (record->origin || record->failure)) dlg_cu_complete(c, trait, element);
  if (dlg_is(trait, "__is_union")) return type->kind == CU_RECORD && !is_class(type);
  return is_class(type) && (dlg_is(trait, "__is_class") || !type->record->fields.count);
}

cu_node *dlg_cu_read_trait(cu_compiler *c, const dlg_token *trait) {
  bool in_angles = c->here.in_angles;
  c->here.in_angles = false;
  dlg_cu_expect(c, "(");
  const cu_type *type = dlg_cu_read_type(c);
  if (type->is_dependent) cu_error(c, trait, "the type is not known yet");
  cu_node *answer = dlg_cu_truth(c, trait, holds(c, trait, type));
  dlg_cu_expect(c, ")");
  c->here.in_angles = in_angles;
  return answer;
}

const cu_type *dlg_cu_read_underlying_type(cu_compiler *c) {
  const dlg_token *at = dlg_cu_take(c);
  dlg_cu_expect(c, "(");
  const cu_type *type = dlg_cu_read_type(c);
  dlg_cu_expect(c, ")");
  if (type->kind != CU_ENUM) dlg_cu_fail(c, CU_MISMATCH, at, "this is no enumeration");
  /* Without a stated type it is unsigned, unless a value is negative. */
  const cu_type *held = type->record->underlying;
  bool turns_unsigned = type->record->has_no_negative_value && dlg_cu_is_signed(held);
  return turns_unsigned ? dlg_cu_basic(c, held->kind + 1) : held;
}
