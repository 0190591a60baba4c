/* vloadN, vstoreN, vload[a]_half[N] and vstore[a]_half[N][_MODE]. They go lane by lane, since the
 * address need only suit an element. */
#include "lang/opencl/parser.h"

typedef struct transfer {
  bool loads, is_half;
  unsigned count, stride; /* of elements */
  cl_rounding rounding;
} transfer;

/* The operands end in an index and a pointer. */
static ir_node *element_of(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands,
                           unsigned lane) {
  const transfer *how = recipe->details;
  const dlg_token *at = recipe->at;
  ir_node *first = dlg_ir_binary(c, IR_MULTIPLY, operands.items[operands.count - 2],
                                 dlg_ir_number(c, at, IR_ULONG, how->stride));
  return dlg_ir_subscript(c, dlg_ir_binary(c, IR_ADD, ir_last(operands), first),
                          dlg_ir_number(c, at, IR_INT, lane));
}

static ir_node *make_load(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands) {
  const transfer *how = recipe->details;
  ir_node *lanes[CL_MAX_LANES];
  for (unsigned i = 0; i < how->count; i++) {
    lanes[i] = element_of(c, recipe, operands, i);
    if (how->is_half)
      lanes[i] = dlg_ir_built_in(c, recipe->at, IR_FN_FROM_HALF, dlg_ir_basic(c, IR_FLOAT),
                                 IR_NODES(lanes[i]));
  }
  return dlg_cl_from_lanes(c, recipe->at, lanes, how->count);
}

static ir_node *make_store(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands) {
  const transfer *how = recipe->details;
  ir_node *steps = dlg_ir_sequence(c, recipe->at, IR_NO_NODES);
  for (unsigned i = 0; i < how->count; i++) {
    ir_node *place = element_of(c, recipe, operands, i);
    ir_node *lane = dlg_cl_lane(c, operands.items[0], i);
    if (how->is_half)
      lane = dlg_ir_built_in(c, recipe->at, IR_FN_HALF_RTE + how->rounding % CL_AS_USUAL,
                             place->type, IR_NODES(lane));
    dlg_ir_append(c, steps, dlg_ir_store(c, place, lane));
  }
  return dlg_ir_cast(c, steps, dlg_ir_basic(c, IR_VOID));
}

static bool read_name(const char *rest, transfer *out) {
  out->loads = dlg_cl_skip(&rest, "vload");
  if (!out->loads && !dlg_cl_skip(&rest, "vstore")) return false;
  bool is_aligned = dlg_cl_skip(&rest, "a_half");
  out->is_half = is_aligned || dlg_cl_skip(&rest, "_half");
  unsigned lanes = dlg_cl_read_lanes(&rest);
  out->count = lanes ? lanes : 1;
  out->stride = is_aligned && lanes == 3 ? 4 : out->count;
  out->rounding = dlg_cl_rounding_named(rest);
  if (out->is_half && !out->loads) return out->rounding != CL_NO_ROUNDING;
  return !*rest && (lanes || out->is_half);
}

ir_node *dlg_cl_transfer(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  transfer how;
  if (!read_name(name->symbol->text, &how)) return NULL;
  dlg_cl_require_count(c, name, args, how.loads ? 2 : 3);
  ir_node *pointer = ir_last(args);
  if (pointer->type->kind != IR_POINTER) dlg_cl_no_such_call(c, name, args);
  const ir_type *element = how.is_half ? dlg_ir_basic(c, IR_USHORT) : pointer->type->of->bare;
  if (!cl_is_scalar_number(element) || element->kind == IR_BOOL) dlg_cl_no_such_call(c, name, args);
  unsigned kept = pointer->type->of->qualifiers & (how.loads ? IR_SPACES | IR_CONST : IR_SPACES);
  pointer = dlg_ir_convert(c, pointer, dlg_ir_pointer(c, dlg_ir_qualified(c, element, kept)));
  ir_node *index = dlg_cl_convert(c, args.items[args.count - 2], dlg_ir_basic(c, IR_ULONG));
  cl_recipe recipe = {name, name->symbol->text, NULL, how.loads ? make_load : make_store, &how};
  if (how.loads) return dlg_cl_generated(c, &recipe, IR_NODES(index, pointer));
  if (how.is_half)
    element = dlg_ir_basic(c, cl_lane_type(args.items[0]->type)->kind == IR_DOUBLE ? IR_DOUBLE
                                                                                   : IR_FLOAT);
  ir_node *given = how.is_half ? dlg_cl_widened(c, args.items[0]) : args.items[0];
  ir_node *value =
      dlg_cl_convert(c, given, dlg_cl_vector(c, element, how.count > 1 ? how.count : 0));
  return dlg_cl_generated(c, &recipe, IR_NODES(value, index, pointer));
}
