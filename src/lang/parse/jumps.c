/* Labels, and the statements that jump. */
#include "lang/parse/parse.h"

typedef struct named_label {
  ir_label label;
  bool is_placed;
} named_label;

static named_label *label_called(ir_compiler *c, const dlg_token *name) {
  void **slot = dlg_ir_slot(c, c->here.jumps, name->symbol, 0);
  if (*slot) return *slot;
  named_label *added = dlg_ir_alloc(c, sizeof *added);
  added->label.name = name->symbol->text;
  return *slot = added;
}

ir_node *dlg_parse_jump(ir_compiler *c, const dlg_token *keyword) {
  parse_jumps *jumps = c->here.jumps;
  ir_node *jump;
  if (dlg_is(keyword, "goto")) {
    const dlg_token *name = dlg_parse_expect_identifier(c);
    dlg_ir_push(c, &jumps->gotos, name);
    c->here.function->has_gotos = true;
    jump = dlg_ir_mark(c, IR_GOTO, keyword, &label_called(c, name)->label);
  } else {
    jump = dlg_ir_node(c, dlg_is(keyword, "break") ? IR_BREAK : IR_CONTINUE, keyword, NULL);
    if (!jumps->loops && (jump->kind == IR_CONTINUE || !jumps->switches))
      ir_error(c, keyword, "there is nothing to %s here", keyword->symbol->text);
  }
  dlg_parse_expect(c, ";");
  return jump;
}

ir_node *dlg_parse_label(ir_compiler *c, const dlg_token *name) {
  named_label *named = label_called(c, name);
  if (named->is_placed) ir_error(c, name, "there are two labels '%s'", named->label.name);
  named->is_placed = true;
  dlg_ir_push(c, &c->here.jumps->labels, named);
  return dlg_ir_mark(c, IR_LABEL, name, &named->label);
}

void dlg_parse_forget_labels(ir_compiler *c, size_t count) {
  ir_list *labels = &c->here.jumps->labels;
  while (labels->count > count)
    ((named_label *)labels->items[--labels->count])->is_placed = false;
}

void dlg_parse_check_gotos(ir_compiler *c) {
  const ir_list *gotos = &c->here.jumps->gotos;
  for (size_t i = 0; i < gotos->count; i++) {
    const dlg_token *name = gotos->items[i];
    if (!label_called(c, name)->is_placed)
      ir_error(c, name, "there is no label '%s'", name->symbol->text);
  }
}

ir_node *dlg_parse_embedded(ir_compiler *c, const dlg_token *at, ir_node *block) {
  c->has_embedded_blocks = true;
  ir_node *node = dlg_ir_node(c, IR_EMBEDDED, at, dlg_ir_basic(c, IR_VOID));
  ir_nodes statements = (node->embedded = block)->block.statements;
  ir_node *last = statements.count ? ir_last(statements) : NULL;
  if (!last || !last->type || last->type->kind == IR_VOID) return dlg_ir_finish(c, node);
  ir_node *held = dlg_ir_held(c, at, last->type);
  statements.items[statements.count - 1] = dlg_ir_store(c, held, last);
  dlg_ir_finish(c, node->embedded);
  return dlg_ir_sequence(c, at, IR_NODES(dlg_ir_finish(c, node), held));
}
