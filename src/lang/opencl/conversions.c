/* Conversions, implicit and written. */
#include "lang/opencl/parser.h"

ir_node *dlg_cl_value(ir_compiler *c, ir_node *node) {
  if (node->kind == IR_SWIZZLE) return dlg_cl_read_swizzle(c, node);
  if (node->type->kind == IR_ARRAY) return dlg_ir_decay(c, node);
  if (node->type->kind == IR_RECORD) dlg_cl_complete(c, node->at, node->type);
  return node;
}

_Noreturn static void cannot_convert(ir_compiler *c, const ir_node *node, const ir_type *to) {
  ir_error(c, node->at, "cannot convert '%s' to '%s'", dlg_ir_type_name(c, node->type),
           dlg_ir_type_name(c, to));
}

/* A comparison is a bool in the tree, and has been made the int that C wants. */
ir_node *dlg_cl_condition(ir_compiler *c, ir_node *node) {
  if (node->kind == IR_CAST && node->source->type->kind == IR_BOOL && node->type->kind == IR_INT)
    return node->source;
  const ir_type *truth = dlg_ir_basic(c, IR_BOOL);
  node = dlg_cl_widened(c, dlg_cl_value(c, node));
  if (!dlg_ir_is_arithmetic(node->type) && node->type->kind != IR_POINTER)
    cannot_convert(c, node, truth);
  return dlg_ir_convert(c, node, truth);
}

/* True sets every bit of a vector, as Clang has it. */
static ir_node *spread(ir_compiler *c, ir_node *scalar, const ir_type *vector) {
  if (scalar->type->kind == IR_BOOL)
    scalar = dlg_parse_fold(
        c, dlg_ir_unary(c, IR_NEGATE, dlg_ir_convert(c, scalar, dlg_ir_basic(c, IR_INT))));
  return dlg_cl_splat(c, dlg_cl_convert(c, scalar, cl_lane_type(vector)), vector);
}

/* Between a pointer and an integer, the way leads through one of a pointer's size. */
static ir_node *between_pointer_and_integer(ir_compiler *c, ir_node *value, const ir_type *to) {
  size_t offset;
  if (to->kind != IR_POINTER && dlg_ir_is_offset(value, &offset))
    return dlg_ir_integer(c, value->at, to, offset);
  return dlg_ir_convert(c, dlg_ir_convert(c, value, dlg_ir_basic(c, IR_LONG)), to);
}

ir_node *dlg_cl_convert(ir_compiler *c, ir_node *node, const ir_type *to) {
  if (to->kind == IR_BOOL) return dlg_cl_condition(c, node);
  node = dlg_cl_value(c, node);
  const ir_type *from = node->type->bare;
  to = to->bare;
  if (from == to) return node;
  if (cl_is_scalar_number(from) && cl_lanes(to)) return spread(c, node, to);
  if (cl_is_scalar_number(from) && cl_is_half(to)) return dlg_cl_to_half(c, node, CL_TO_EVEN);
  if (cl_is_scalar_number(from) && dlg_ir_is_arithmetic(to))
    return dlg_ir_convert(c, dlg_cl_widened(c, node), to);
  if (from->kind == IR_POINTER && to->kind == IR_POINTER) return dlg_ir_convert(c, node, to);
  if ((from->kind == IR_POINTER && dlg_ir_is_integer(to)) ||
      (to->kind == IR_POINTER && dlg_ir_is_integer(from)))
    return between_pointer_and_integer(c, node, to);
  cannot_convert(c, node, to);
}

ir_node *dlg_cl_cast(ir_compiler *c, ir_node *node, const ir_type *to) {
  if (to->kind == IR_VOID) return dlg_ir_cast(c, dlg_cl_value(c, node), to);
  node = dlg_cl_convert(c, node, to);
  /* The result is no lvalue, and has none of its qualifiers. */
  return dlg_ir_is_lvalue(node) ? dlg_ir_cast(c, node, to) : node;
}
