/* Statements, as every target writes them. */
#include "lang/print/printer.h"

enum { MAX_BLANK_LINES = 3 };

void dlg_print_release(printer *p) {
  dlg_text_release(&p->declarations);
  dlg_text_release(&p->functions);
  dlg_text_release(&p->text);
}

/* ---- Lines ---- */

static bool starts_line(const printer *p) {
  return p->text.length && p->text.data[p->text.length - 1] == '\n';
}

static void new_line(printer *p) {
  if (starts_line(p)) return;
  dlg_print(p, "\n");
  p->line++;
}

static uint32_t line_of(const dlg_token *at) {
  return at->line ? at->line : 1;
}

/* What shared a line in the source does here too. */
static void move_to(printer *p, const dlg_token *at) {
  static const char DEEPEST[] = "                                ";
  uint32_t line = line_of(at);
  if (at->file != p->file || line < p->line || line - p->line > MAX_BLANK_LINES) {
    new_line(p);
    dlg_text_format(&p->text, "#line %u%s", (unsigned)line, at->file != p->file ? " " : "");
    if (at->file != p->file) dlg_text_quote(&p->text, at->file);
    dlg_print(p, "\n");
    p->file = at->file;
    p->line = line;
  }
  for (; p->line < line; p->line++)
    dlg_print(p, "\n");
  dlg_text_append(&p->text, DEEPEST,
                  starts_line(p) ? dlg_min(2 * p->indent, sizeof DEEPEST - 1) : 1);
}

void dlg_print_line_of_function(const printer *p, dlg_text *out) {
  dlg_text_format(out, "\n#line %u ", (unsigned)line_of(p->f->at));
  dlg_text_quote(out, p->f->at->file);
  dlg_text_add(out, "\n");
}

const char *dlg_print_at_its_line(printer *p, const char *function) {
  dlg_text text = {0};
  dlg_print_line_of_function(p, &text);
  dlg_text_format(&text, "%s\n", function);
  return dlg_ir_keep(p->c, &text);
}

/* ---- Statements ---- */

void dlg_print_declaration(printer *p, ir_variable *variable, const ir_node *value) {
  dlg_print(p, p->target->declaration(p, variable));
  if (value) dlg_print(p, " = ");
  if (value) dlg_print_initializer(p, value);
  dlg_print(p, ";");
}

static void put_statements(printer *p, const ir_node *block) {
  const dlg_token *close = block->block.close;
  IR_FOR_CHILDREN (statement, block)
    dlg_print_statement(p, *statement);
  p->indent--;
  if (close && close->file == p->file && close->line > p->line)
    move_to(p, close);
  else
    dlg_print(p, " ");
  dlg_print(p, "}");
}

static void put_block(printer *p, const ir_node *block) {
  dlg_print(p, "{");
  p->indent++;
  put_statements(p, block);
}

/* `value` may be NULL. */
static void put_between(printer *p, const char *before, const ir_node *value, const char *after) {
  dlg_print(p, before);
  if (value) dlg_print_operand(p, value, PRINT_COMMA);
  dlg_print(p, after);
}

static void put_unroll(printer *p, unsigned count) {
  new_line(p);
  dlg_text_format(&p->text, count == IR_UNROLL_ALL ? "#pragma %s" : "#pragma %s %u",
                  p->target->unroll, count);
  new_line(p);
}

/* `start` is NULL, or the declaration of its counter. */
static void put_loop(printer *p, const ir_node *node, const ir_node *start) {
  const ir_node *condition = node->loop.condition;
  bool is_understood = node->loop.unroll != IR_UNROLL_ALL || !p->c->is_for_host;
  if (node->loop.unroll && is_understood) put_unroll(p, node->loop.unroll);
  move_to(p, node->at);
  if (node->loop.tests_last) {
    dlg_print(p, "do ");
    put_block(p, node->loop.body);
    put_between(p, " while (", condition, ") ;");
    return;
  }
  dlg_print(p, start ? "for (" : "for (;");
  if (start) dlg_print_declaration(p, start->declare.variable, start->declare.value);
  put_between(p, " ", condition->kind == IR_INTEGER && condition->integer ? NULL : condition, "; ");
  put_between(p, "", node->loop.step->kind == IR_INTEGER ? NULL : node->loop.step, ") ");
  put_block(p, node->loop.body);
}

static bool is_counted_loop(const ir_node *node) {
  if (node->kind != IR_BLOCK || node->block.statements.count != 2) return false;
  const ir_node *start = node->block.statements.items[0];
  const ir_node *loop = node->block.statements.items[1];
  return start->kind == IR_DECLARE && start->declare.value && loop->kind == IR_LOOP &&
         !loop->loop.tests_last && loop->at == node->at;
}

static void put_if(printer *p, const ir_node *node) {
  put_between(p, "if (", node->branch.condition, ") ");
  put_block(p, node->branch.then);
  ir_node *otherwise = node->branch.otherwise;
  if (ir_is_empty(otherwise)) return;
  bool is_chained = dlg_ir_unwrapped(otherwise)->kind == IR_IF;
  dlg_print(p, is_chained ? " else" : " else ");
  if (is_chained)
    dlg_print_statement(p, dlg_ir_unwrapped(otherwise));
  else
    put_block(p, otherwise);
}

static void put_mark(printer *p, const ir_node *node) {
  void **name = dlg_ir_slot(p->c, p->f, node->mark.label, 0);
  if (!*name) *name = (void *)dlg_print_unique_name(p, p->f, node->mark.label->name, "l");
  dlg_text_format(&p->text, node->kind == IR_GOTO ? "goto %s;" : "%s:;", (const char *)*name);
}

static void put_by_kind(printer *p, const ir_node *node) {
  switch (node->kind) {
  case IR_BLOCK: put_block(p, node); break;
  case IR_DECLARE: dlg_print_declaration(p, node->declare.variable, node->declare.value); break;
  case IR_IF: put_if(p, node); break;
  case IR_SWITCH:
    put_between(p, "switch (", node->selection.value, ") ");
    put_block(p, node->selection.body);
    break;
  case IR_CASE:
    put_between(p, node->case_value ? "case " : "default", node->case_value, ":;");
    break;
  case IR_LABEL:
  case IR_GOTO: put_mark(p, node); break;
  case IR_BREAK: dlg_print(p, "break;"); break;
  case IR_CONTINUE: dlg_print(p, "continue;"); break;
  case IR_RETURN:
    put_between(p, node->jump.value ? "return " : "return", node->jump.value, ";");
    break;
  case IR_EACH_THREAD:
  case IR_ASSEMBLY:
    if (!p->target->put_own(p, node, (print_slot){0})) ir_refuse(p->c, node->at, "inline PTX");
    break;
  default: put_between(p, "", node, ";");
  }
}

void dlg_print_statement(printer *p, const ir_node *node) {
  if (node->kind == IR_LOOP) {
    put_loop(p, node, NULL);
  } else if (is_counted_loop(node)) {
    put_loop(p, node->block.statements.items[1], node->block.statements.items[0]);
  } else if (node->kind != IR_BLOCK || !ir_is_empty(node)) {
    move_to(p, node->at);
    put_by_kind(p, node);
  }
}

/* ---- Functions ---- */

void dlg_print_start_function(printer *p, ir_function *f) {
  p->f = f;
  p->c->site = f->site;
  p->text.length = 0;
  p->file = f->at->file;
  p->line = line_of(f->at);
  p->indent = 1;
  dlg_print(p, "(");
}

void dlg_print_body(printer *p) {
  put_statements(p, p->f->body);
  if (p->text.failed) dlg_lang_no_memory(&p->c->unit);
  dlg_ir_check(p->c);
}
