/* The tree for people to read. It looks like C, but every conversion shows, nested operators have
 * brackets, and what the passes have found out stands in comments. */
#include "lang/ir/tree.h"

typedef struct dumper {
  ir_compiler *c;
  dlg_text *out;
  const void *scope; /* in which names are numbered */
  int indent;
} dumper;

static void dump_statement(dumper *d, const ir_node *node);
static void dump_expression(dumper *d, const ir_node *node);

static void put(dumper *d, const char *text) {
  dlg_ir_spend(d->c, 1);
  dlg_text_add(d->out, text);
}

/* The second thing of one name is `name_2`. */
static void put_name(dumper *d, const void *scope, const void *thing, const char *name) {
  void **own = dlg_ir_slot(d->c, scope, thing, 1);
  if (!*own) {
    void **uses = dlg_ir_slot(d->c, scope, dlg_ir_spelling(d->c, name), 2);
    *own = *uses = (void *)((uintptr_t)*uses + 1);
  }
  dlg_text_format(d->out, (uintptr_t)*own > 1 ? "%s_%zu" : "%s", name, (size_t)(uintptr_t)*own);
}

/* ---- Expressions ---- */

static void put_operand(dumper *d, const char *before, const ir_node *node, const char *after) {
  bool is_compound = node->kind == IR_BINARY || node->kind == IR_LOGICAL ||
                     node->kind == IR_ASSIGN || node->kind == IR_CHOICE;
  put(d, before);
  put(d, is_compound ? "(" : "");
  dump_expression(d, node);
  put(d, is_compound ? ")" : "");
  put(d, after);
}

static void put_list(dumper *d, const char *open, const ir_node *node, const char *close) {
  put(d, open);
  IR_FOR_CHILDREN (child, node) {
    put(d, child == dlg_ir_children(node).items ? "" : ", ");
    dump_expression(d, *child);
  }
  put(d, close);
}

static void dump_leaf(dumper *d, const ir_node *node) {
  if (node->kind == IR_VARIABLE)
    put_name(d, d->scope, node->variable, node->variable->name);
  else if (node->kind == IR_STRING)
    dlg_text_quote(d->out, node->string);
  else if (node->kind == IR_REAL)
    put(d, node->real.digits ? node->real.digits : dlg_ir_format(d->c, "%g", node->real.value));
  else if (node->type->kind == IR_BOOL)
    put(d, node->integer ? "true" : "false");
  else if (dlg_ir_is_signed(node->type))
    dlg_text_format(d->out, "%lld", (long long)node->integer);
  else
    dlg_text_format(d->out, "%llu", (unsigned long long)node->integer);
}

static void dump_dereference(dumper *d, const ir_node *pointer) {
  if (!ir_is_binary(pointer, IR_ADD)) {
    put_operand(d, "(*", pointer, ")");
    return;
  }
  put_operand(d, "", pointer->binary.left, "[");
  dump_expression(d, pointer->binary.right);
  put(d, "]");
}

static void dump_store(dumper *d, const ir_node *node) {
  const char *op = dlg_ir_operators[node->store.op].spelling;
  dump_expression(d, node->store.place);
  dlg_text_format(d->out, node->store.value ? " %s= " : "%s%s", op, op);
  if (node->store.value) dump_expression(d, node->store.value);
  put(d, node->store.is_in_lockstep ? " /* in lockstep */" : "");
}

static void dump_operator(dumper *d, const ir_node *node) {
  if (node->kind == IR_UNARY) {
    put_operand(d, dlg_ir_operators[node->unary.op].spelling, node->unary.operand, "");
  } else if (node->kind == IR_CHOICE) {
    put_operand(d, "", node->choice.condition, " ? ");
    put_operand(d, "", node->choice.yes, " : ");
    put_operand(d, "", node->choice.no, "");
  } else {
    put_operand(d, "", node->binary.left, " ");
    put(d, dlg_ir_operators[node->binary.op].spelling);
    put_operand(d, " ", node->binary.right, "");
  }
}

static void dump_block(dumper *d, const ir_node *block) {
  put(d, "{\n");
  d->indent += 2;
  IR_FOR_CHILDREN (statement, block)
    dump_statement(d, *statement);
  d->indent -= 2;
  dlg_text_format(d->out, "%*s}", d->indent, "");
}

static void dump_expression(dumper *d, const ir_node *node) {
  switch (node->kind) {
  case IR_MEMBER:
    put_operand(d, "", node->member.object, ".");
    put(d, node->member.field->name ? node->member.field->name : "(part)");
    break;
  case IR_DEREFERENCE: dump_dereference(d, node->pointer); break;
  case IR_ADDRESS: put_operand(d, "&", node->place, ""); break;
  case IR_DECAY: dump_expression(d, node->place); break;
  case IR_CAST:
    put_operand(d, dlg_ir_format(d->c, "(%s)", dlg_ir_type_name(d->c, node->type)), node->source,
                "");
    break;
  case IR_UNARY:
  case IR_BINARY:
  case IR_LOGICAL:
  case IR_CHOICE: dump_operator(d, node); break;
  case IR_ASSIGN:
  case IR_POSTFIX: dump_store(d, node); break;
  case IR_SEQUENCE: put_list(d, "(", node, ")"); break;
  case IR_AGGREGATE: put_list(d, "{", node, "}"); break;
  case IR_EMBEDDED: dump_block(d, node->embedded); break;
  case IR_CALL:
    put_name(d, d->out, node->call.function, node->call.function->name);
    put_list(d, "(", node, ")");
    break;
  case IR_BUILT_IN:
    put(d, dlg_ir_built_ins[node->built_in.which].name);
    put_list(d, "(", node, ")");
    break;
  default: dump_leaf(d, node);
  }
}

/* ---- Statements ---- */

static void put_variable(dumper *d, const ir_variable *variable) {
  if (dlg_ir_element(variable->type)->qualifiers & IR_VOLATILE) put(d, "volatile ");
  dlg_text_format(d->out, "%s ", dlg_ir_type_name(d->c, variable->type));
  ir_region *target = variable->region ? dlg_region_root(variable->region)->target : NULL;
  if (target && ir_space_of(target))
    dlg_text_format(d->out, "/* to %s */ ", ir_space_name(ir_space_of(target)));
  put_name(d, d->scope, variable, variable->name);
}

/* A keyword, what decides, and how that may differ between threads. */
static void put_head(dumper *d, const char *keyword, const ir_node *node, const ir_node *value) {
  put(d, keyword);
  if (value) dump_expression(d, value);
  put(d, strchr(keyword, '(') ? ") " : node->variance ? " " : "");
  put(d, node->variance == IR_BY_LANE ? "/* by lane */ " : node->variance ? "/* by warp */ " : "");
}

static void dump_loop(dumper *d, const ir_node *node) {
  put_head(d, node->loop.tests_last ? "loop, testing last (" : "loop (", node,
           node->loop.condition);
  put(d, node->loop.may_wait ? "/* may wait */ " : "");
  dump_block(d, node->loop.body);
  if (node->loop.step->kind == IR_INTEGER) return;
  put(d, " then ");
  dump_expression(d, node->loop.step);
}

static void dump_compound(dumper *d, const ir_node *node) {
  if (node->kind == IR_LOOP) dump_loop(d, node);
  if (node->kind == IR_BLOCK) dump_block(d, node);
  if (node->kind == IR_SWITCH) put_head(d, "switch (", node, node->selection.value);
  if (node->kind == IR_SWITCH) dump_block(d, node->selection.body);
  if (node->kind == IR_EACH_THREAD) {
    put(d, node->each.is_off->kind == IR_INTEGER ? "each thread " : "each thread that is on ");
    if (node->each.run->kind != IR_INTEGER) put_operand(d, "in runs of ", node->each.run, " ");
    dump_block(d, node->each.body);
  }
  if (node->kind != IR_IF) return;
  put_head(d, "if (", node, node->branch.condition);
  dump_block(d, node->branch.then);
  if (ir_is_empty(node->branch.otherwise)) return;
  put(d, " else ");
  dump_block(d, node->branch.otherwise);
}

static void dump_statement(dumper *d, const ir_node *node) {
  const char *end = ";\n";
  dlg_text_format(d->out, "%*s", d->indent, "");
  switch (node->kind) {
  case IR_DECLARE:
    put_variable(d, node->declare.variable);
    put_head(d, node->declare.value ? " = " : "", node, node->declare.value);
    break;
  case IR_CASE:
    put_head(d, node->case_value ? "case " : "default", node, node->case_value), end = ":\n";
    break;
  case IR_LABEL:
  case IR_GOTO:
    put(d, node->kind == IR_GOTO ? "goto " : "");
    put_name(d, d->scope, node->mark.label, node->mark.label->name);
    end = node->kind == IR_GOTO ? end : ":\n";
    break;
  case IR_BREAK: put_head(d, "break", node, NULL); break;
  case IR_CONTINUE: put_head(d, "continue", node, NULL); break;
  case IR_RETURN:
    put_head(d, node->jump.value ? "return " : "return", node, node->jump.value);
    break;
  case IR_ASSEMBLY: put_list(d, "asm(", node, ")"); break;
  default: (node->type ? dump_expression : dump_compound)(d, node); end = node->type ? end : "\n";
  }
  put(d, end);
}

void dlg_ir_dump(ir_compiler *c, const ir_routine *routine, dlg_text *out) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    const ir_function *f = routine->functions.items[i];
    dumper d = {c, out, dlg_ir_alloc(c, 1), 0};
    dlg_text_format(out, "%s ", dlg_ir_type_name(c, f->result));
    put_name(&d, out, f, f->name);
    put(&d, "(");
    for (size_t k = 0; k < f->params.count; k++) {
      put(&d, k ? ", " : "");
      put_variable(&d, f->params.items[k]);
    }
    put(&d, ") ");
    dump_block(&d, f->body);
    put(&d, "\n");
  }
}
