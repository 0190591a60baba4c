/* The expressions that CUDA C++ writes in its own way. */
#include "lang/print/cuda.h"

extern const char dlg_cuda_helpers[];

static const char *spelling(const ir_built_in_info *row) {
  return row->cuda;
}

static void define_constant(printer *p, ir_variable *variable) {
  const char *head = dlg_cuda_declaration(p, variable);
  const char *value = dlg_print_initializer_aside(p, variable->initial);
  dlg_text_format(&p->declarations, "%s = %s;\n", head, value);
}

static void put_range(printer *p, const ir_node *call) {
  bool is_position = ir_has_nature(call, IR_POSITION);
  if (!is_position && (call->kind != IR_CALL || !cuda_takes_range(p))) return;
  dlg_print_separator(p);
  dlg_print(p, cuda_takes_range(p) ? "dlg_space" : "dlg_grid()");
}

/* C++ does not copy a volatile struct. */
static bool is_volatile_record(const ir_node *node) {
  return node->type->kind == IR_RECORD && (node->type->qualifiers & IR_VOLATILE);
}

static bool put_volatile_copy(printer *p, const char *helper, const ir_node *place,
                              const ir_node *value) {
  dlg_print_require(p, helper);
  dlg_text_format(&p->text, "%s(", helper);
  dlg_print_place(p, place, PRINT_ASSIGNMENT);
  if (value) dlg_print(p, ", ");
  if (value) dlg_print_operand(p, value, PRINT_ASSIGNMENT);
  dlg_print(p, ")");
  return true;
}

static void put_assembly_operands(printer *p, const ir_node *node, size_t first, size_t end) {
  const ir_assembly *form = node->assembly.form;
  dlg_print(p, " :");
  for (size_t i = first; i < end; i++) {
    dlg_print(p, i == first ? " " : ", ");
    dlg_text_quote(&p->text, form->constraints.items[i]);
    dlg_print(p, "(");
    dlg_print_operand(p, node->assembly.operands.items[i], PRINT_COMMA);
    dlg_print(p, ")");
  }
}

static bool put_assembly(printer *p, const ir_node *node) {
  const ir_assembly *form = node->assembly.form;
  dlg_print(p, form->is_volatile ? "asm volatile(" : "asm(");
  dlg_text_quote(&p->text, form->text);
  if (form->has_operands) {
    put_assembly_operands(p, node, 0, form->outputs);
    put_assembly_operands(p, node, form->outputs, node->assembly.operands.count);
  }
  for (size_t i = 0; i < form->clobbers.count; i++) {
    dlg_print(p, i ? ", " : " : ");
    dlg_text_quote(&p->text, form->clobbers.items[i]);
  }
  dlg_print(p, ");");
  return true;
}

static bool put_own(printer *p, const ir_node *node, print_slot slot) {
  switch (node->kind) {
  case IR_INTEGER: return node->type->kind == IR_POINTER && dlg_print_converted(p, node, slot);
  case IR_DECAY: return node->place->kind == IR_STRING && dlg_print_converted(p, node, slot);
  case IR_VARIABLE:
  case IR_MEMBER:
  case IR_DEREFERENCE:
    return !slot.is_place && is_volatile_record(node) &&
           put_volatile_copy(p, "dlg_read_volatile", node, NULL);
  case IR_ASSIGN:
    return is_volatile_record(node->store.place) &&
           put_volatile_copy(p, "dlg_write_volatile", node->store.place, node->store.value);
  case IR_AGGREGATE: dlg_print(p, dlg_c_type_of(p, node)); return false;
  case IR_BUILT_IN:
    return ir_is_built_in(node, IR_FN_PRINTF) && dlg_c_put_printf(p, "::printf", node);
  case IR_ASSEMBLY: return put_assembly(p, node);
  default: return false;
  }
}

const print_target dlg_cuda_target = {.library = dlg_cuda_helpers,
                                      .long_suffix = "LL",
                                      .zeros = "{}",
                                      .infinity = "dlg_infinity()",
                                      .not_a_number = "dlg_not_a_number()",
                                      .unroll = "unroll",
                                      .spelling = spelling,
                                      .type_of = dlg_c_type_of,
                                      .declaration = dlg_cuda_declaration,
                                      .define_constant = define_constant,
                                      .put_own = put_own,
                                      .put_hidden_arguments = put_range};
