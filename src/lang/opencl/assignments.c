/* Assignments, and the operators that stand for one. */
#include "lang/opencl/parser.h"

static void check_writable(ir_compiler *c, const dlg_token *at, const ir_node *place) {
  const ir_node *object = place->kind == IR_SWIZZLE ? place->swizzle.vector : place;
  if (!dlg_ir_is_lvalue(object) || place->type->kind == IR_ARRAY ||
      (object->type->qualifiers & IR_CONST))
    ir_error(c, at, "this '%s' cannot be assigned to", dlg_ir_type_name(c, object->type));
  dlg_cl_complete(c, at, place->type);
}

/* The store to one lane may change what the address of the next is made of, as in
 * `a[a[0].x].xy = v`. A member is reached through its object, which may be packed. */
static ir_node *steady(ir_compiler *c, ir_node *steps, ir_node *place) {
  if (place->kind == IR_DEREFERENCE)
    return dlg_ir_dereference(c, dlg_ir_hold(c, steps, place->pointer));
  if (place->kind == IR_MEMBER)
    return dlg_ir_member(c, steady(c, steps, place->member.object), place->member.field);
  if (place->kind != IR_SWIZZLE) return place;
  place->swizzle.vector = steady(c, steps, place->swizzle.vector);
  return dlg_ir_finish(c, place);
}

/* A swizzle must be steady. */
static ir_node *store(ir_compiler *c, ir_node *place, ir_node *value) {
  value = dlg_cl_convert(c, value, place->type);
  return place->kind == IR_SWIZZLE ? dlg_cl_write_swizzle(c, place, value)
                                   : dlg_ir_store(c, place, value);
}

/* `place op= value` where the tree has that, else NULL. */
static ir_node *plain_update(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *place,
                             ir_node *value) {
  bool is_pointer = place->type->kind == IR_POINTER;
  if (!dlg_ir_is_arithmetic(value->type) || !(is_pointer || dlg_ir_is_arithmetic(place->type)))
    return NULL;
  const ir_node *result = dlg_cl_binary(c, at, op, place, value);
  return dlg_ir_is_plain_update(place, result) ? dlg_ir_update(c, op, place, result->binary.right)
                                               : NULL;
}

ir_node *dlg_cl_assign(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *place,
                       ir_node *value) {
  check_writable(c, at, place);
  value = dlg_cl_value(c, value);
  if (op == IR_SET && place->kind != IR_SWIZZLE) return store(c, place, value);
  ir_node *update = op == IR_SET ? NULL : plain_update(c, at, op, place, value);
  if (update) return update;
  /* The value comes first, and the place is worked out once. */
  ir_node *steps = dlg_ir_sequence(c, at, IR_NO_NODES);
  if (op != IR_SET && value->has_effects) value = dlg_ir_hold(c, steps, value);
  place = steady(c, steps, place);
  if (op != IR_SET) value = dlg_cl_binary(c, at, op, place, value);
  return dlg_ir_conclude(c, steps, store(c, place, value));
}

ir_node *dlg_cl_increment(ir_compiler *c, const dlg_token *token, ir_node *place, bool is_postfix) {
  ir_operator op = dlg_is(token, "++") ? IR_ADD : IR_SUBTRACT;
  ir_node *one = dlg_ir_number(c, token, IR_INT, 1);
  if (!is_postfix) return dlg_cl_assign(c, token, op, place, one);
  check_writable(c, token, place);
  if (plain_update(c, token, op, place, one)) return dlg_ir_update(c, op, place, NULL);
  ir_node *steps = dlg_ir_sequence(c, token, IR_NO_NODES);
  place = steady(c, steps, place);
  ir_node *before = dlg_ir_hold(c, steps, dlg_cl_value(c, place));
  dlg_ir_append(c, steps, store(c, place, dlg_cl_binary(c, token, op, before, one)));
  return dlg_ir_append(c, steps, before);
}
