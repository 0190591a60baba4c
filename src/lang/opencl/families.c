/* The built-in functions that the table's letters cannot describe: those whose names carry a type,
 * the shuffles, those of the work-group, and Clang's own. */
#include "lang/opencl/parser.h"

#include <math.h>

enum { GLOBAL_FENCE = 2 }; /* CLK_GLOBAL_MEM_FENCE */

/* ---- Conversions ---- */

bool dlg_cl_skip(const char **text, const char *prefix) {
  if (!dlg_starts_with(*text, prefix)) return false;
  *text += strlen(prefix);
  return true;
}

cl_rounding dlg_cl_rounding_named(const char *ending) {
  static const char *const NAMES[] = {"_rte", "_rtz", "_rtp", "_rtn", ""};
  cl_rounding rounding = CL_TO_EVEN;
  while (rounding < CL_NO_ROUNDING && strcmp(ending, NAMES[rounding]) != 0)
    rounding++;
  return rounding;
}

typedef struct conversion {
  bool saturates;
  cl_rounding rounding;
} conversion;

static ir_node *to_integer(ir_compiler *c, const conversion *how, ir_node *value,
                           const ir_type *to) {
  static const ir_built_in ROUNDERS[] = {IR_FN_RINT, IR_FN_TRUNC, IR_FN_CEIL, IR_FN_FLOOR};
  if (dlg_ir_is_floating(value->type) && how->rounding != CL_TO_ZERO &&
      how->rounding != CL_AS_USUAL)
    value = dlg_ir_built_in(c, value->at, ROUNDERS[how->rounding], value->type, IR_NODES(value));
  if (!how->saturates) return dlg_ir_convert(c, value, to);
  ir_function *saturate = dlg_cl_library_function(c, "saturate", value->type->bare, to);
  return dlg_cl_call(c, value->at, saturate, IR_NODES(value));
}

static ir_node *make_converted(ir_compiler *c, const cl_recipe *recipe, ir_nodes lanes) {
  const conversion *how = recipe->details;
  const ir_type *to = cl_lane_type(recipe->type);
  ir_node *value = dlg_cl_widened(c, lanes.items[0]);
  if (value->type->kind == IR_BOOL) value = dlg_ir_convert(c, value, dlg_ir_basic(c, IR_INT));
  if (cl_is_half(to)) return dlg_cl_to_half(c, value, how->rounding);
  if (dlg_ir_is_integer(to)) return to_integer(c, how, value, to);
  bool is_exact = value->type->bare == to || dlg_ir_size(value->type) < dlg_ir_size(to);
  if (is_exact || how->rounding == CL_TO_EVEN || how->rounding == CL_AS_USUAL)
    return dlg_ir_convert(c, value, to);
  return dlg_ir_built_in(c, recipe->at, IR_FN_REAL_RTE + how->rounding, to, IR_NODES(value));
}

/* Through a union, which every target lets one read either way. */
static ir_node *make_same_bits(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands) {
  ir_record *both = dlg_ir_new_record(c, IR_RECORD, recipe->at, "same_bits");
  ir_field *from = dlg_ir_add_field(c, both, recipe->at, "from", operands.items[0]->type->bare);
  ir_field *to = dlg_ir_add_field(c, both, recipe->at, "to", recipe->type);
  both->is_union = both->is_complete = true;
  dlg_ir_lay_out(c, both);
  ir_node *held = dlg_ir_held(c, recipe->at, both->type);
  ir_node *store = dlg_ir_store(c, dlg_ir_member(c, held, from), operands.items[0]);
  return dlg_ir_sequence(c, recipe->at, IR_NODES(store, dlg_ir_member(c, held, to)));
}

static ir_node *make_same_lane(ir_compiler *c, const cl_recipe *recipe, ir_nodes lanes) {
  const ir_type *to = cl_lane_type(recipe->type);
  if (dlg_ir_is_integer(to) && dlg_ir_is_integer(lanes.items[0]->type))
    return dlg_ir_convert(c, lanes.items[0], to);
  return dlg_ir_built_in(c, recipe->at, IR_FN_BITS, to, lanes);
}

ir_node *dlg_cl_same_bits(ir_compiler *c, ir_node *value, const ir_type *to) {
  static const char NAME[] = "same_bits";
  if (value->type->kind == IR_POINTER) value = dlg_cl_convert(c, value, dlg_ir_basic(c, IR_ULONG));
  if (!cl_is_number(value->type) || !cl_is_number(to) ||
      dlg_ir_size(value->type) != dlg_ir_size(to))
    ir_error(c, value->at, "as_type needs two numbers of the same size, not '%s' and '%s'",
             dlg_ir_type_name(c, value->type), dlg_ir_type_name(c, to));
  if (cl_lanes(value->type) == cl_lanes(to) && !cl_is_half(value->type) && !cl_is_half(to))
    return dlg_cl_lanewise(c, &(cl_recipe){value->at, NAME, to, make_same_lane, NULL},
                           IR_NODES(value));
  return dlg_cl_generated(c, &(cl_recipe){value->at, NAME, to, make_same_bits, NULL},
                          IR_NODES(value));
}

static const ir_type *read_type(ir_compiler *c, const char **text) {
  size_t length = strcspn(*text, "_");
  if (strcmp(*text + length, "_t") == 0) length += 2;
  const ir_type *type = dlg_cl_built_in_type(c, dlg_intern(&c->unit, *text, length)->text);
  *text += length;
  return type && cl_is_number(type) ? type : NULL;
}

/* convert_TYPE[_sat][_MODE] and as_TYPE */
static ir_node *call_conversion(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  const char *rest = name->symbol->text;
  bool keeps_bits = dlg_cl_skip(&rest, "as_");
  const ir_type *type = keeps_bits || dlg_cl_skip(&rest, "convert_") ? read_type(c, &rest) : NULL;
  if (!type || (keeps_bits && *rest)) return NULL;
  conversion how = {.saturates = dlg_cl_skip(&rest, "_sat")};
  if ((how.rounding = dlg_cl_rounding_named(rest)) == CL_NO_ROUNDING) return NULL;
  dlg_cl_require_count(c, name, args, 1);
  const ir_type *from = args.items[0]->type;
  if (keeps_bits) return dlg_cl_same_bits(c, args.items[0], type);
  if (!cl_is_number(from) || cl_lanes(from) != cl_lanes(type)) dlg_cl_no_such_call(c, name, args);
  return dlg_cl_lanewise(c, &(cl_recipe){name, name->symbol->text, type, make_converted, &how},
                         args);
}

/* ---- Shuffles ---- */

/* The bit above those that name a lane chooses the vector, if there are two. */
static ir_node *make_shuffled(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands) {
  const dlg_token *at = recipe->at;
  unsigned size = cl_lanes(operands.items[0]->type);
  unsigned count = cl_lanes(ir_last(operands)->type);
  ir_node *lanes[CL_MAX_LANES];
  for (unsigned i = 0; i < count; i++) {
    ir_node *pick = dlg_cl_lane(c, ir_last(operands), i);
    ir_node *index =
        dlg_cl_binary(c, at, IR_BIT_AND, pick, dlg_ir_number(c, at, IR_UINT, size - 1));
    lanes[i] = dlg_cl_index(c, operands.items[0], index);
    if (operands.count == 2) continue;
    ir_node *is_second = dlg_cl_condition(
        c, dlg_cl_binary(c, at, IR_BIT_AND, pick, dlg_ir_number(c, at, IR_UINT, size)));
    lanes[i] = dlg_ir_choice(c, lanes[i]->type->bare, is_second,
                             dlg_cl_index(c, operands.items[1], index), lanes[i]);
  }
  return dlg_cl_from_lanes(c, at, lanes, count);
}

static ir_node *call_shuffle(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  dlg_cl_require_count(c, name, args, dlg_is(name, "shuffle") ? 2 : 3);
  const ir_type *source = args.items[0]->type->bare;
  const ir_type *mask = ir_last(args)->type;
  if (!cl_lanes(source) || cl_lanes(source) == 3 || !cl_lanes(mask) ||
      !dlg_ir_is_integer(cl_lane_type(mask)) || args.items[args.count - 2]->type->bare != source)
    dlg_cl_no_such_call(c, name, args);
  return dlg_cl_generated(c, &(cl_recipe){name, name->symbol->text, NULL, make_shuffled, NULL},
                          args);
}

/* ---- The work-group ---- */

/* The effects of arguments that are not needed, and then `result`. */
static ir_node *after_effects(ir_compiler *c, ir_nodes args, ir_node *result) {
  ir_node *steps = dlg_ir_sequence(c, result->at, IR_NO_NODES);
  for (size_t i = 0; i < args.count; i++)
    if (args.items[i]->has_effects) dlg_ir_append(c, steps, args.items[i]);
  return dlg_ir_conclude(c, steps, result);
}

static ir_node *nothing(ir_compiler *c, const dlg_token *at) {
  return dlg_ir_cast(c, dlg_ir_number(c, at, IR_INT, 0), dlg_ir_basic(c, IR_VOID));
}

/* A copy is shared out at once, so waiting for it is a barrier too. */
static ir_node *call_barrier(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  dlg_cl_require_count(c, name, args, dlg_is(name, "barrier") ? 1 : 2);
  return after_effects(c, args, dlg_ir_action(c, name, IR_FN_BARRIER, IR_NO_NODES));
}

static ir_node *call_fence(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  dlg_cl_require_count(c, name, args, 1);
  const ir_node *flags = dlg_parse_fold_whole(c, args.items[0]);
  bool is_local = flags->kind == IR_INTEGER && !(flags->integer & GLOBAL_FENCE);
  return after_effects(
      c, args, dlg_ir_action(c, name, is_local ? IR_FN_FENCE_BLOCK : IR_FN_FENCE, IR_NO_NODES));
}

static ir_node *call_hint(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  return after_effects(c, args, nothing(c, name));
}

/* The stride is that of the side in global memory. */
static ir_node *call_copy(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  bool is_strided = !dlg_is(name, "async_work_group_copy");
  dlg_cl_require_count(c, name, args, is_strided ? 5 : 4);
  ir_node *const *given = args.items;
  if (given[0]->type->kind != IR_POINTER || given[1]->type->kind != IR_POINTER)
    dlg_cl_no_such_call(c, name, args);
  const ir_type *element = dlg_cl_complete(c, name, given[0]->type->of);
  bool gathers = element->qualifiers & IR_IN_LOCAL;
  ir_node *one = dlg_ir_number(c, name, IR_ULONG, 1);
  ir_node *stride = is_strided ? given[3] : one;
  ir_function *copy =
      dlg_cl_library_function(c, "copy_together", element->bare, dlg_ir_basic(c, IR_INT));
  ir_node *call = dlg_cl_call(
      c, name, copy,
      IR_NODES(given[0], gathers ? one : stride, given[1], gathers ? stride : one, given[2]));
  return after_effects(c, (ir_nodes){args.items + args.count - 1, 1}, call);
}

/* ---- Clang's ---- */

static ir_node *call_special_real(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  const char *text = name->symbol->text;
  bool is_float = text[strlen(text) - 1] == 'f' && !dlg_is(name, "__builtin_inf");
  bool is_nan = strstr(text, "nan");
  dlg_cl_require_count(c, name, args, is_nan);
  return dlg_ir_real(c, name, dlg_ir_basic(c, is_float ? IR_FLOAT : IR_DOUBLE),
                     is_nan ? NAN : INFINITY);
}

static ir_node *call_expect(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  dlg_cl_require_count(c, name, args, 2);
  return after_effects(c, (ir_nodes){args.items + 1, 1},
                       dlg_cl_convert(c, args.items[0], dlg_ir_basic(c, IR_LONG)));
}

/* These take an unsigned int, or with `l` or `ll` at their end an unsigned long. */
static ir_node *call_on_bits(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  const char *text = name->symbol->text + strlen("__builtin_");
  size_t length = strlen(text);
  while (text[length - 1] == 'l')
    length--;
  dlg_cl_require_count(c, name, args, 1);
  const ir_type *type = dlg_ir_basic(c, text[length] ? IR_ULONG : IR_UINT);
  const char *section = dlg_ir_format(c, "%.*s_of_clang", (int)length, text);
  return dlg_cl_call(c, name, dlg_cl_library_function(c, section, type, dlg_ir_basic(c, IR_INT)),
                     args);
}

/* __builtin_sqrt is sqrt of doubles, and __builtin_sqrtf of floats. */
static ir_node *call_like_c(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  const char *text = name->symbol->text;
  if (!dlg_cl_skip(&text, "__builtin_") || !*text) return NULL;
  const ir_built_in_info *row = dlg_ir_built_in_named(text);
  bool is_float = !row && text[strlen(text) - 1] == 'f';
  if (is_float) row = dlg_ir_built_in_named(dlg_ir_format(c, "%.*s", (int)strlen(text) - 1, text));
  if (!row || row->forms.elements != IR_TAKES_REALS || !row->cuda) return NULL;
  for (size_t i = 0; i < args.count && i < strcspn(row->forms.letters + 2, "iGI "); i++)
    args.items[i] =
        dlg_cl_convert(c, args.items[i], dlg_ir_basic(c, is_float ? IR_FLOAT : IR_DOUBLE));
  return dlg_cl_call_built_in(c, name, row, args);
}

ir_node *dlg_cl_call_family(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  static const struct {
    const char *names;
    ir_node *(*call)(ir_compiler *c, const dlg_token *name, ir_nodes args);
  } FAMILIES[] = {
      {"barrier wait_group_events", call_barrier},
      {"mem_fence read_mem_fence write_mem_fence", call_fence},
      {"async_work_group_copy async_work_group_strided_copy", call_copy},
      {"shuffle shuffle2", call_shuffle},
      {"printf", dlg_cl_printf},
      {"prefetch __builtin_prefetch __builtin_unreachable __builtin_assume", call_hint},
      {"__builtin_inf __builtin_inff __builtin_huge_val __builtin_huge_valf __builtin_nan "
       "__builtin_nanf",
       call_special_real},
      {"__builtin_expect", call_expect},
      {"__builtin_clz __builtin_clzl __builtin_clzll __builtin_ctz __builtin_ctzl __builtin_ctzll "
       "__builtin_ffs __builtin_ffsl __builtin_ffsll __builtin_popcount __builtin_popcountl "
       "__builtin_popcountll",
       call_on_bits}};
  ir_node *call = call_conversion(c, name, args);
  if (!call) call = dlg_cl_transfer(c, name, args);
  if (!call) call = dlg_cl_call_on_image(c, name, args);
  for (size_t i = 0; i < DLG_COUNT(FAMILIES) && !call; i++)
    if (dlg_is_listed(name->symbol->text, FAMILIES[i].names))
      call = FAMILIES[i].call(c, name, args);
  return call ? call : call_like_c(c, name, args);
}
