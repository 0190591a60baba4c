/* The expressions that OpenCL C writes in its own way. */
#include "lang/passes/handles.h"
#include "lang/print/opencl.h"

extern const char dlg_opencl_library[];

static const char *spelling(const ir_built_in_info *row) {
  return row->opencl;
}

static const char *type_of(printer *p, const ir_node *node) {
  return dlg_opencl_declarator(p, node->at, node->type->bare, NULL, node->target, "");
}

static void define_table(printer *p, ir_variable *variable) {
  ir_region *region = dlg_region_of(p->c, p->routine, variable);
  const char *head =
      dlg_opencl_declarator(p, variable->at, variable->type, region, NULL, variable->printed);
  const char *value = dlg_print_initializer_aside(p, variable->initial);
  dlg_opencl_add_lines(p, &p->declarations, dlg_holds_double(p->c, variable->type),
                       dlg_ir_format(p->c, "%s __attribute__((aligned(16))) = %s;\n", head, value));
}

/* Whether its name here is a pointer to it, or to its first element. */
static bool is_handed(const printer *p, const ir_node *node) {
  if (node->kind != IR_VARIABLE) return false;
  ir_storage storage = node->variable->storage;
  return storage > IR_SHARED || (storage == IR_SHARED && p->f != p->routine->entry);
}

static void put_hidden_arguments(printer *p, const ir_node *call) {
  for (size_t i = 0; call->kind == IR_CALL && i < call->call.function->outer.count; i++) {
    ir_variable *variable = call->call.function->outer.items[i];
    bool is_pointer = variable->type->kind == IR_ARRAY || variable->storage != IR_SHARED ||
                      p->f != p->routine->entry;
    dlg_print_separator(p);
    dlg_print(p, is_pointer ? "" : "&");
    dlg_print(p, dlg_print_variable_name(p, variable));
  }
  if (call->kind == IR_CALL) dlg_opencl_put_handles(p, call->call.function, false);
  if (p->routine->is_one_item) dlg_print_thread_argument(p, call);
}

/* Writes `prefix`, and then the node as if that were not there. */
static bool put_after(printer *p, const char *prefix, const ir_node *node, print_slot slot) {
  dlg_print_bracket(p, slot, PRINT_PREFIX, "(");
  dlg_print(p, prefix);
  dlg_print_plainly(p, node, (print_slot){PRINT_POSTFIX, false});
  dlg_print_bracket(p, slot, PRINT_PREFIX, ")");
  return true;
}

static const char *cast_to(printer *p, const ir_node *node) {
  return dlg_ir_format(p->c, "(%s)", type_of(p, node));
}

/* The tree saturates, first to 32 bits, where OpenCL's plain cast is undefined. */
static bool put_saturated(printer *p, const ir_node *node, print_slot slot) {
  dlg_print_bracket(p, slot, PRINT_PREFIX, "(");
  if (dlg_ir_size(node->type) < 4) dlg_print(p, cast_to(p, node));
  dlg_text_format(&p->text, "convert_%s%s_sat(", dlg_ir_is_signed(node->type) ? "" : "u",
                  dlg_ir_size(node->type) == 8 ? "long" : "int");
  dlg_print_operand(p, node->source, PRINT_ASSIGNMENT);
  dlg_print(p, ")");
  dlg_print_bracket(p, slot, PRINT_PREFIX, ")");
  return true;
}

static bool put_cast(printer *p, const ir_node *node, print_slot slot) {
  const ir_node *from = node->source;
  if (dlg_ir_is_floating(from->type) && dlg_ir_is_integer(node->type))
    return put_saturated(p, node, slot);
  if (node->type->kind == IR_FLOAT && from->kind == IR_REAL && p->c->lacks_doubles) {
    dlg_print_operand(p, dlg_ir_real(p->c, node->at, node->type, (float)from->real.value),
                      slot.least);
    return true;
  }
  if (!node->target || strcmp(type_of(p, node), type_of(p, from)) != 0) return false;
  dlg_print_operand(p, from, slot.least);
  return true;
}

/* The tree shifts everything out where OpenCL would take the count modulo the width. */
static bool is_open_shift(const ir_node *node) {
  const ir_node *count = node->binary.right;
  if (!ir_is_shift(node->binary.op)) return false;
  while (count->kind == IR_CAST && dlg_ir_is_integer(count->source->type) &&
         dlg_ir_size(count->type) >= 4)
    count = count->source;
  if (ir_is_binary(count, IR_BIT_AND)) count = count->binary.right;
  return count->kind != IR_INTEGER || count->integer >= 8 * dlg_ir_size(node->type);
}

static bool put_shift(printer *p, const ir_node *node) {
  bool is_left = node->binary.op == IR_SHIFT_LEFT;
  const char *type = type_of(p, node);
  const char *name = dlg_ir_format(p->c, "dlg_%s_%s", is_left ? "shl" : "shr", type);
  if (dlg_print_is_new(p, name))
    dlg_text_format(&p->declarations,
                    "static %s %s(%s x, uint n) { return n < %zu ? x %s n : %s; }\n", type, name,
                    type, 8 * dlg_ir_size(node->type), is_left ? "<<" : ">>",
                    !is_left && dlg_ir_is_signed(node->type) ? "-(x < 0)" : "0");
  dlg_print_spelled(p, node, name);
  return true;
}

/* A block works out what its threads share, even if none of them would have come to it. */
static bool may_divide_in_vain(const printer *p, const ir_node *node) {
  return p->routine->is_one_item && dlg_ir_is_integer(node->type) &&
         (node->binary.op == IR_DIVIDE || node->binary.op == IR_REMAINDER) &&
         node->binary.right->kind != IR_INTEGER;
}

static bool put_division(printer *p, const ir_node *node) {
  bool is_rest = node->binary.op == IR_REMAINDER;
  const char *type = type_of(p, node);
  const char *name = dlg_ir_format(p->c, "dlg_%s_%s", is_rest ? "rest" : "quotient", type);
  if (dlg_print_is_new(p, name))
    dlg_text_format(&p->declarations,
                    "static %s %s(%s x, %s y) { return y > 0 || y + 1 < 0 ? %s; }\n", type, name,
                    type, type, is_rest ? "x % y : 0" : "x / y : x * y");
  dlg_print_spelled(p, node, name);
  return true;
}

/* Those of 64 bits are two extensions, and have names of their own. */
static bool put_long_atomic(printer *p, const ir_node *node) {
  bool is_basic = node->built_in.which <= IR_FN_ATOMIC_SUB || ir_swaps(node);
  if (!dlg_device_has(opencl_of(p),
                      is_basic ? "cl_khr_int64_base_atomics" : "cl_khr_int64_extended_atomics"))
    ir_refuse(p->c, node->at, "a 64-bit atomic operation, which this device lacks,");
  const char *operation = strchr(dlg_ir_built_ins[node->built_in.which].opencl, '_');
  dlg_print_spelled(p, node, dlg_ir_format(p->c, "atom%s", operation));
  return true;
}

/* Naming a double is what refuses it on a device that has none. */
static void check_doubles(printer *p, const ir_node *node) {
  if (node->kind == IR_REAL && node->type->kind == IR_DOUBLE) type_of(p, node);
  if (node->kind != IR_CALL && node->kind != IR_BUILT_IN) return;
  IR_FOR_CHILDREN (arg, node)
    if ((*arg)->type->kind == IR_DOUBLE) type_of(p, *arg);
}

/* What a work-item that stands for a whole block must not ask its driver. */
static bool put_in_loops(printer *p, const ir_node *node) {
  switch (node->built_in.which) {
  case IR_FN_NEXT_THREAD: return dlg_print_next_thread(p);
  case IR_FN_LOCAL_ID: dlg_print_spelled(p, node, "dlg_local_id(dlg_at, $1)"); return true;
  case IR_FN_LOCAL_SIZE: dlg_print_spelled(p, node, "dlg_local_size(dlg_at, $1)"); return true;
  case IR_FN_GLOBAL_ID:
  case IR_FN_GLOBAL_SIZE:
  case IR_FN_GLOBAL_OFFSET:
  case IR_FN_WORK_DIM:
  case IR_FN_REPORT: ir_refuse(p->c, node->at, "this built-in, in loops over threads,");
  default: return false;
  }
}

static bool put_own(printer *p, const ir_node *node, print_slot slot) {
  check_doubles(p, node);
  switch (node->kind) {
  case IR_INTEGER: return node->target && put_after(p, cast_to(p, node), node, slot);
  case IR_VARIABLE:
    return is_handed(p, node) && node->type->kind != IR_ARRAY && put_after(p, "*", node, slot);
  case IR_ADDRESS:
    return is_handed(p, node->place) && node->place->type->kind == IR_ARRAY &&
           put_after(p, cast_to(p, node), node->place, slot);
  case IR_CAST: return put_cast(p, node, slot);
  case IR_BINARY:
    if (may_divide_in_vain(p, node)) return put_division(p, node);
    return is_open_shift(node) && put_shift(p, node);
  case IR_EACH_THREAD: dlg_print_each_thread(p, node); return true;
  case IR_BUILT_IN:
    if (p->routine->is_one_item && put_in_loops(p, node)) return true;
    if (dlg_handles_taken_by(node)) return dlg_opencl_put_image_call(p, node), true;
    opencl_of(p)->has_device_fence |= ir_is_built_in(node, IR_FN_FENCE);
    return ir_has_nature(node, IR_ATOMIC) && dlg_ir_size(node->type) == 8 &&
           !ir_is_built_in(node, IR_FN_OWN_ADD) && put_long_atomic(p, node);
  default: return false;
  }
}

const print_target dlg_opencl_target = {.library = dlg_opencl_library,
                                        .long_suffix = "L",
                                        .zeros = "{0}",
                                        .infinity = "(INFINITY)",
                                        .not_a_number = "(NAN)",
                                        .unroll = "unroll",
                                        .spelling = spelling,
                                        .type_of = type_of,
                                        .declaration = dlg_opencl_declaration,
                                        .define_constant = define_table,
                                        .put_own = put_own,
                                        .put_hidden_arguments = put_hidden_arguments};
