/* Inline PTX, which NVIDIA's OpenCL takes too. Only its operands are ours to understand. */
#include "lang/opencl/parser.h"

static const char *read_text(ir_compiler *c) {
  if (c->here.at->kind != DLG_TOKEN_STRING) dlg_parse_unexpected(c, "a string");
  return dlg_parse_literal(c)->string;
}

/* operands: (string "(" expression ")"),* */
static void read_operands(ir_compiler *c, ir_node *node, ir_assembly *form, bool are_written) {
  for (bool has_more = c->here.at->kind == DLG_TOKEN_STRING; has_more;
       has_more = dlg_parse_accept(c, ",")) {
    dlg_ir_push(c, &form->constraints, read_text(c));
    dlg_parse_expect(c, "(");
    ir_node *operand = dlg_cl_value(c, dlg_cl_read_expression(c));
    dlg_parse_expect(c, ")");
    if (are_written && !dlg_ir_is_lvalue(operand))
      ir_error(c, operand->at, "this output cannot be assigned to");
    if (dlg_ir_contains(c, operand, IR_KIND(IR_EMBEDDED)))
      ir_refuse(c, operand->at, "a statement expression in inline PTX");
    /* The constraint goes by the operand's type, and a literal has no narrow one. */
    if (operand->kind == IR_INTEGER && dlg_ir_size(operand->type) < 4) {
      const ir_type *type = operand->type;
      operand = dlg_ir_cast(c, dlg_ir_number(c, operand->at, IR_INT, operand->integer), type);
    }
    dlg_ir_append(c, node, operand);
  }
}

/* assembly: "asm" qualifiers "(" string (":" operands (":" operands (":" string,*)?)?)? ")" ";" */
ir_node *dlg_cl_read_assembly(ir_compiler *c) {
  ir_node *node = dlg_ir_node(c, IR_ASSEMBLY, dlg_parse_take(c), NULL);
  ir_assembly *form = dlg_ir_alloc(c, sizeof *form);
  unsigned qualifiers = 0;
  dlg_cl_read_qualifier(c, &qualifiers);
  dlg_parse_expect(c, "(");
  *form = (ir_assembly){.text = read_text(c), .is_volatile = qualifiers & IR_VOLATILE};
  form->has_operands = dlg_parse_accept(c, ":");
  if (form->has_operands) read_operands(c, node, form, true);
  form->outputs = form->constraints.count;
  if (dlg_parse_accept(c, ":")) read_operands(c, node, form, false);
  if (dlg_parse_accept(c, ":") && !dlg_parse_sees(c, ")")) {
    do
      dlg_ir_push(c, &form->clobbers, read_text(c));
    while (dlg_parse_accept(c, ","));
  }
  dlg_parse_expect(c, ")");
  dlg_parse_expect(c, ";");
  if (!c->takes_ptx) ir_refuse(c, node->at, "inline assembly");
  node->assembly.form = form;
  return dlg_ir_finish(c, node);
}
