/* Choosing the lanes of a vector by name: `v.x`, `v.wzyx`, `v.s07`, `v.hi`. */
#include "lang/opencl/parser.h"

#include "lang/pp/constant.h"

typedef struct picks {
  unsigned lanes[CL_MAX_LANES];
  unsigned count;
} picks;

static unsigned pick_of(const ir_node *swizzle, unsigned index) {
  return swizzle->swizzle.picks >> 4 * index & 15;
}

/* A vector of three has the halves of a vector of four. */
static bool read_half(const char *name, unsigned lanes, picks *out) {
  if (!dlg_is_listed(name, "lo hi even odd")) return false;
  unsigned half = (lanes + 1) / 2;
  for (out->count = 0; out->count < half; out->count++)
    out->lanes[out->count] = *name == 'l'   ? out->count
                             : *name == 'h' ? half + out->count
                                            : 2 * out->count + (*name == 'o');
  return true;
}

static bool read_letters(const char *name, unsigned lanes, picks *out) {
  bool is_numbered = dlg_lower(*name) == 's';
  const char *letters = dlg_is_one_of(*name, "rgba") ? "rgba" : "xyzw";
  for (name += is_numbered; *name; name++) {
    unsigned lane = is_numbered                     ? dlg_digit_value(*name)
                    : dlg_is_one_of(*name, letters) ? (unsigned)(strchr(letters, *name) - letters)
                                                    : lanes;
    if (lane >= lanes || out->count == CL_MAX_LANES) return false;
    out->lanes[out->count++] = lane;
  }
  return out->count && (out->count <= 4 || out->count == 8 || out->count == 16);
}

/* A swizzle of a swizzle is folded into one, so that `v.lo.x = 1` reaches v. */
ir_node *dlg_cl_swizzle(ir_compiler *c, ir_node *vector, const dlg_token *name) {
  const char *text = name->symbol->text;
  unsigned lanes = cl_lanes(vector->type);
  picks chosen = {0};
  if (!read_half(text, lanes, &chosen) && !read_letters(text, lanes, &chosen))
    ir_error(c, name, "a vector of %u has no component '%s'", lanes, text);
  for (unsigned i = 0; i < chosen.count && vector->kind == IR_SWIZZLE; i++)
    chosen.lanes[i] = pick_of(vector, chosen.lanes[i]);
  if (vector->kind == IR_SWIZZLE) vector = vector->swizzle.vector;
  if (chosen.count == 1) return dlg_cl_lane(c, vector, chosen.lanes[0]);
  ir_node *node =
      dlg_ir_node(c, IR_SWIZZLE, name, dlg_cl_vector(c, cl_lane_type(vector->type), chosen.count));
  node->swizzle.vector = vector;
  for (unsigned i = 0; i < chosen.count; i++)
    node->swizzle.picks |= (uint64_t)chosen.lanes[i] << 4 * i;
  return dlg_ir_finish(c, node);
}

static ir_node *make_picked(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands) {
  const ir_node *swizzle = recipe->details;
  ir_node *lanes[CL_MAX_LANES];
  for (unsigned i = 0; i < cl_lanes(swizzle->type); i++)
    lanes[i] = dlg_cl_lane(c, operands.items[0], pick_of(swizzle, i));
  return dlg_cl_from_lanes(c, recipe->at, lanes, cl_lanes(swizzle->type));
}

ir_node *dlg_cl_read_swizzle(ir_compiler *c, ir_node *swizzle) {
  void **name = dlg_ir_slot(c, c->opencl, swizzle->type, swizzle->swizzle.picks);
  if (!*name) *name = (void *)dlg_ir_format(c, "pick");
  return dlg_cl_generated(c, &(cl_recipe){swizzle->at, *name, swizzle->type, make_picked, swizzle},
                          IR_NODES(swizzle->swizzle.vector));
}

ir_node *dlg_cl_write_swizzle(ir_compiler *c, ir_node *swizzle, ir_node *value) {
  ir_node *steps = dlg_ir_sequence(c, swizzle->at, IR_NO_NODES);
  ir_node *held = dlg_ir_hold(c, steps, value);
  unsigned written = 0;
  for (unsigned i = 0; i < cl_lanes(swizzle->type); i++) {
    unsigned lane = pick_of(swizzle, i);
    if (written >> lane & 1) ir_error(c, swizzle->at, "a component is assigned to twice");
    written |= 1U << lane;
    ir_node *place = dlg_cl_lane(c, swizzle->swizzle.vector, lane);
    dlg_ir_append(c, steps, dlg_ir_store(c, place, dlg_cl_lane(c, held, i)));
  }
  return dlg_ir_append(c, steps, held);
}
