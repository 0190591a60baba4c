/* Vectors, and the functions that are generated to work on their lanes.
 *
 *     c = a + 1;        int2 add(int2 a, int b) { return {a.s0 + b, a.s1 + b}; }
 *                       c = add(a, 1);
 *
 * One function serves every use with the same types, so a program costs no more for wide vectors.
 */
#include "lang/opencl/parser.h"

enum { MOST_OPERANDS = 4 };

static ir_function *generate(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands) {
  static const char *const NAMES[MOST_OPERANDS] = {"a", "b", "c", "d"};
  const dlg_token *at = recipe->at;
  ir_function *f = dlg_ir_alloc(c, sizeof *f);
  *f = (ir_function){.at = at, .name = recipe->name, .must_be_inlined = true, .is_ours = true};
  ir_node *uses[MOST_OPERANDS];
  for (size_t i = 0; i < operands.count; i++) {
    ir_variable *param =
        dlg_ir_new_variable(c, at, NAMES[i], operands.items[i]->type->bare, IR_AUTOMATIC);
    dlg_ir_push(c, &f->params, param);
    uses[i] = dlg_ir_use(c, at, param);
  }
  ir_node *value = recipe->make(c, recipe, (ir_nodes){uses, operands.count});
  f->result = value->type->bare;
  f->body = dlg_ir_block_of(
      c, at, IR_NODES(f->result->kind == IR_VOID ? value : dlg_ir_return(c, at, value)));
  return f;
}

ir_node *dlg_cl_generated(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands) {
  if (c->opencl->is_in_constant) return recipe->make(c, recipe, operands);
  void **known = dlg_ir_slot(c, recipe->name, recipe->type, operands.count);
  for (size_t i = 0; i < operands.count; i++)
    known = dlg_ir_slot(c, known, operands.items[i]->type->bare, 0);
  if (!*known) *known = generate(c, recipe, operands);
  ir_function *f = *known;
  return dlg_ir_append_all(c, dlg_ir_call(c, recipe->at, f, f->result), operands);
}

/* ---- Lane by lane ---- */

ir_node *dlg_cl_lane(ir_compiler *c, ir_node *value, unsigned index) {
  if (!cl_lanes(value->type)) return value;
  ir_field *field = value->type->record->fields.items[index];
  if (value->kind != IR_AGGREGATE || value->has_effects) return dlg_ir_member(c, value, field);
  return index < value->elements.count ? value->elements.items[index]
                                       : dlg_ir_zero(c, value->at, field->type);
}

ir_node *dlg_cl_from_lanes(ir_compiler *c, const dlg_token *at, ir_node **lanes, unsigned count) {
  if (count < 2) return lanes[0];
  ir_node *vector = dlg_ir_zero(c, at, dlg_cl_vector(c, lanes[0]->type->bare, count));
  return dlg_ir_append_all(c, vector, (ir_nodes){lanes, count});
}

static unsigned lanes_among(ir_nodes operands) {
  for (size_t i = 0; i < operands.count; i++)
    if (cl_lanes(operands.items[i]->type)) return cl_lanes(operands.items[i]->type);
  return 0;
}

static ir_node *make_each_lane(ir_compiler *c, const cl_recipe *whole, ir_nodes operands) {
  const cl_recipe *recipe = whole->details;
  ir_node *lanes[CL_MAX_LANES] = {0};
  unsigned count = lanes_among(operands);
  for (unsigned lane = 0; lane < count; lane++) {
    ir_node *own[MOST_OPERANDS];
    for (size_t i = 0; i < operands.count; i++) {
      ir_node *operand = operands.items[i];
      own[i] = operand->type->kind == IR_POINTER
                   ? dlg_ir_address(c, dlg_cl_lane(c, dlg_ir_dereference(c, operand), lane))
                   : dlg_cl_lane(c, operand, lane);
    }
    lanes[lane] = recipe->make(c, recipe, (ir_nodes){own, operands.count});
  }
  return dlg_cl_from_lanes(c, recipe->at, lanes, count);
}

ir_node *dlg_cl_lanewise(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands) {
  if (!lanes_among(operands)) return recipe->make(c, recipe, operands);
  return dlg_cl_generated(
      c, &(cl_recipe){recipe->at, recipe->name, recipe->type, make_each_lane, recipe}, operands);
}

/* ---- Literals ---- */

static ir_node *make_splat(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands) {
  ir_node *vector = dlg_ir_zero(c, recipe->at, recipe->type);
  for (unsigned i = 0; i < cl_lanes(recipe->type); i++)
    dlg_ir_append(c, vector, operands.items[0]);
  return vector;
}

ir_node *dlg_cl_splat(ir_compiler *c, ir_node *scalar, const ir_type *vector) {
  static const char NAME[] = "splat";
  return dlg_cl_generated(c, &(cl_recipe){scalar->at, NAME, vector, make_splat, NULL},
                          IR_NODES(scalar));
}

/* Its lanes can then be taken one by one, at no cost and with no effects. */
static ir_node *at_hand(ir_compiler *c, ir_node *steps, ir_node *vector) {
  bool is_at_hand = c->opencl->is_in_constant || (vector->kind == IR_VARIABLE) ||
                    (vector->kind == IR_AGGREGATE && !vector->has_effects);
  return is_at_hand ? vector : dlg_ir_hold(c, steps, vector);
}

ir_node *dlg_cl_vector_of(ir_compiler *c, const dlg_token *at, const ir_type *type, ir_nodes parts,
                          bool may_be_short) {
  const ir_type *lane = cl_lane_type(type);
  size_t given = 0;
  for (size_t i = 0; i < parts.count; i++)
    given += dlg_max(cl_lanes(parts.items[i]->type), 1);
  if (given == 1 && !may_be_short)
    return dlg_cl_splat(c, dlg_cl_convert(c, parts.items[0], lane), type);
  if (given > cl_lanes(type) || (given < cl_lanes(type) && !may_be_short))
    ir_error(c, at, "this vector has %u components, but is given %zu", cl_lanes(type), given);
  if (parts.count == 1 && parts.items[0]->type->bare == type) return parts.items[0];
  ir_node *steps = dlg_ir_sequence(c, at, IR_NO_NODES);
  ir_node *vector = dlg_ir_zero(c, at, type);
  for (size_t i = 0; i < parts.count; i++) {
    unsigned count = cl_lanes(parts.items[i]->type);
    ir_node *part = count ? at_hand(c, steps, parts.items[i]) : parts.items[i];
    for (unsigned k = 0; k < dlg_max(count, 1); k++)
      dlg_ir_append(c, vector, dlg_cl_convert(c, dlg_cl_lane(c, part, k), lane));
  }
  return dlg_ir_conclude(c, steps, vector);
}
