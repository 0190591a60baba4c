/* Copying objects whose classes have a say in it, by a copy constructor or a destructor.
 *
 * The tree moves values as plain bytes, which is how C++17 hands on the result of a call. So a
 * constructor is called only where an object that exists already becomes a new value. */
#include "lang/cuda/parser.h"

bool dlg_cu_needs_destruction(const ir_type *type) {
  const ir_record *record = dlg_ir_element(type)->record;
  return record && record->cuda->needs_destruction;
}

static bool needs_copier(const ir_type *type) {
  const ir_record *record = dlg_ir_element(type)->record;
  return record && record->cuda->needs_copier;
}

bool dlg_cu_has_lifetime(const ir_type *type) {
  return dlg_cu_needs_destruction(type) || needs_copier(type);
}

bool dlg_cu_is_new_object(const ir_node *node) {
  switch (node->kind) {
  case IR_SEQUENCE: return dlg_cu_is_new_object(ir_last(node->sequence));
  case IR_CHOICE: return dlg_cu_is_new_object(node->choice.yes);
  default: return node->kind == IR_CALL || node->kind == IR_AGGREGATE || node->kind == IR_CAST;
  }
}

/* `to` has the bytes of `from` already, so only the parts that want more are copied again. */
static void copy_parts(ir_compiler *c, ir_node *steps, ir_node *to, ir_node *from, bool moves) {
  const ir_type *type = to->type;
  size_t count = type->record ? type->record->fields.count : (size_t)type->length;
  for (size_t i = 0; i < count; i++) {
    ir_node *part = dlg_cu_nth_part(c, to, i);
    if (!needs_copier(part->type)) continue;
    ir_node *source = dlg_cu_nth_part(c, from, i);
    if (part->type->kind == IR_ARRAY) {
      copy_parts(c, steps, part, source, moves);
      continue;
    }
    source->is_expiring = moves;
    dlg_ir_append(c, steps, dlg_ir_store(c, part, dlg_cu_copy_object(c, source)));
  }
}

static ir_node *copy_by_parts(ir_compiler *c, ir_node *object, bool moves) {
  const ir_type *type = dlg_ir_qualified(c, object->type, moves ? 0 : IR_CONST);
  ir_node *steps = dlg_ir_sequence(c, object->at, IR_NO_NODES);
  ir_node *address = dlg_cu_coerce(c, dlg_ir_address(c, object), dlg_ir_pointer(c, type));
  ir_node *from = dlg_ir_dereference(c, dlg_ir_hold(c, steps, address));
  ir_node *copy = dlg_ir_hold(c, steps, from);
  dlg_ir_descend(c);
  copy_parts(c, steps, copy, from, moves);
  dlg_ir_ascend(c);
  return dlg_ir_append(c, steps, dlg_cu_as_value(c, copy));
}

ir_node *dlg_cu_copy_object(ir_compiler *c, ir_node *object) {
  const cu_record *own = object->type->record->cuda;
  if (dlg_cu_is_new_object(object)) return object;
  if (!own->needs_copier) return dlg_ir_cast(c, object, object->type);
  if (!own->declares_copier)
    return copy_by_parts(c, object, !dlg_cu_is_lvalue(object) && !own->lacks_implicit_move);
  cu_call call = {.name = dlg_cu_member_name(c, object->at, object->type, CU_CONSTRUCTOR),
                  .args = dlg_cu_arguments(c, object->at, object, NULL),
                  .is_implicit = true,
                  .copies = true};
  ir_function *f = dlg_cu_resolve(c, &call);
  if (!f)
    ir_refuse(c, object->at, "copying this '%s', which none of its constructors takes,",
              dlg_ir_type_name(c, object->type));
  if (f->cuda->is_deleted || !dlg_is(f->cuda->rest, "=")) return dlg_cu_invoke(c, &call, f);
  return copy_by_parts(c, object, ((ir_variable *)f->params.items[0])->type->is_rvalue);
}
