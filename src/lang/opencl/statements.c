/* The grammar of statements. Each is added to a block, since one may come to several. */
#include "lang/opencl/parser.h"

/* A longer chain of `else if` is cut into pieces, so that the tree stays low. */
enum { LONGEST_CHAIN = 32 };

typedef struct cl_switch {
  const ir_type *type;
  ir_list ranges; /* the first and the last value of each `case first ... last` */
} cl_switch;

static void read_statement(ir_compiler *c, ir_node *block);

ir_node *dlg_cl_read_body(ir_compiler *c) {
  ir_node *block = dlg_ir_block(c, dlg_parse_expect(c, "{"));
  while (!dlg_parse_sees(c, "}"))
    read_statement(c, block);
  block->block.close = dlg_parse_take(c);
  return block;
}

/* A block, or one statement as a block. */
static ir_node *read_block(ir_compiler *c) {
  dlg_ir_descend(c);
  dlg_cl_open_scope(c);
  bool has_braces = dlg_parse_sees(c, "{");
  ir_node *block = has_braces ? dlg_cl_read_body(c) : dlg_ir_block(c, c->here.at);
  if (!has_braces) read_statement(c, block);
  dlg_cl_close_scope(c);
  dlg_ir_ascend(c);
  return block;
}

/* Its value is that of its last statement. */
ir_node *dlg_cl_read_embedded(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  if (!c->here.function) ir_error(c, at, "a statement expression belongs in a function");
  return dlg_parse_embedded(c, at, read_block(c));
}

static ir_node *read_head(ir_compiler *c) {
  dlg_parse_expect(c, "(");
  ir_node *value = dlg_cl_value(c, dlg_cl_read_expression(c));
  dlg_parse_expect(c, ")");
  return value;
}

/* ---- Branches ---- */

/* A side that is never taken is dropped, unless a jump could lead into it. */
static ir_node *branch(ir_compiler *c, ir_node *node, ir_node *otherwise) {
  const ir_node *condition = node->branch.condition;
  node->branch.otherwise = otherwise->kind == IR_BLOCK
                               ? otherwise
                               : dlg_ir_block_of(c, otherwise->at, IR_NODES(otherwise));
  if (condition->kind != IR_INTEGER) return dlg_ir_finish(c, node);
  const ir_node *dead = condition->integer ? otherwise : node->branch.then;
  if (dlg_ir_contains(c, dead, IR_KIND(IR_CASE) | IR_KIND(IR_LABEL))) return dlg_ir_finish(c, node);
  return condition->integer ? node->branch.then : otherwise;
}

static ir_node *read_link(ir_compiler *c) {
  const dlg_token *at = dlg_parse_expect(c, "if");
  ir_node *condition = dlg_cl_condition(c, read_head(c));
  ir_node *node = dlg_ir_if(c, condition, read_block(c), NULL);
  node->at = at;
  return node;
}

/* Returns a label at which the chain goes on with another `if`, or NULL if it has ended. */
static const ir_label *read_chain(ir_compiler *c, ir_node *block) {
  ir_list links = {0};
  const ir_label *rest = NULL;
  ir_node *tail = NULL;
  while (!tail) {
    dlg_ir_push(c, &links, read_link(c));
    if (!dlg_parse_accept(c, "else"))
      tail = dlg_ir_block(c, c->here.at - 1);
    else if (!dlg_parse_sees(c, "if"))
      tail = read_block(c);
    else if (links.count == LONGEST_CHAIN)
      tail = dlg_ir_mark(c, IR_GOTO, c->here.at, rest = dlg_ir_new_label(c, "otherwise"));
  }
  while (links.count)
    tail = branch(c, links.items[--links.count], tail);
  dlg_ir_append(c, block, tail);
  return rest;
}

static void read_if(ir_compiler *c, ir_node *block) {
  const ir_label *end = NULL;
  for (const ir_label *rest; (rest = read_chain(c, block));) {
    if (!end) end = dlg_ir_new_label(c, "end_of_chain");
    c->here.function->has_gotos = true;
    dlg_ir_append(c, block, dlg_ir_mark(c, IR_GOTO, c->here.at, end));
    dlg_ir_append(c, block, dlg_ir_mark(c, IR_LABEL, c->here.at, rest));
  }
  if (end) dlg_ir_append(c, block, dlg_ir_mark(c, IR_LABEL, c->here.at - 1, end));
}

/* Each range has a case for its first value, to which the others are taken back. */
static ir_node *with_ranges_joined(ir_compiler *c, ir_node *value, const ir_list *ranges) {
  if (!ranges->count) return value;
  ir_node *steps = dlg_ir_sequence(c, value->at, IR_NO_NODES);
  ir_node *held = dlg_ir_hold(c, steps, value);
  for (size_t i = 0; i < ranges->count; i += 2) {
    ir_node *first = ranges->items[i];
    ir_node *from = dlg_ir_binary(c, IR_AT_LEAST, held, first);
    ir_node *is_within =
        dlg_ir_binary(c, IR_AND, from, dlg_ir_binary(c, IR_AT_MOST, held, ranges->items[i + 1]));
    dlg_ir_append(c, steps,
                  dlg_ir_store(c, held, dlg_ir_choice(c, held->type, is_within, first, held)));
  }
  return dlg_ir_append(c, steps, held);
}

static ir_node *read_switch(ir_compiler *c, const dlg_token *at) {
  ir_node *value = read_head(c);
  if (!dlg_ir_is_integer(value->type)) ir_error(c, at, "a switch needs an integer");
  cl_switch *outer = c->opencl->selection;
  cl_switch own = {.type = dlg_ir_promoted(c, value->type)};
  c->opencl->selection = &own;
  c->here.jumps->switches++;
  ir_node *body = read_block(c);
  c->here.jumps->switches--;
  c->opencl->selection = outer;
  return dlg_ir_switch(
      c, at, with_ranges_joined(c, dlg_ir_convert(c, value, own.type), &own.ranges), body);
}

/* case: "default" | "case" constant ("..." constant)? */
static void read_case(ir_compiler *c, ir_node *block) {
  const dlg_token *at = dlg_parse_take(c);
  cl_switch *selection = c->opencl->selection;
  if (!c->here.jumps->switches) ir_error(c, at, "this label is not in a switch");
  ir_node *first =
      dlg_is(at, "case") ? dlg_ir_convert(c, dlg_cl_read_constant(c), selection->type) : NULL;
  if (first && dlg_parse_accept(c, "...")) {
    ir_node *last = dlg_ir_convert(c, dlg_cl_read_constant(c), selection->type);
    if (dlg_parse_fold(c, dlg_ir_binary(c, IR_GREATER, first, last))->integer) return;
    dlg_ir_push(c, &selection->ranges, first);
    dlg_ir_push(c, &selection->ranges, last);
  }
  dlg_ir_append(c, block, dlg_ir_case(c, at, first));
}

/* ---- Loops ---- */

static ir_node *read_loop_body(ir_compiler *c) {
  c->here.jumps->loops++;
  ir_node *body = read_block(c);
  c->here.jumps->loops--;
  return body;
}

static bool sees_declaration(ir_compiler *c) {
  return cl_word_of(c->here.at) == CL_WORD_ASSERT || dlg_cl_starts_type(c, c->here.at);
}

static void read_simple(ir_compiler *c, ir_node *block, const cl_attributes *attributes) {
  if (sees_declaration(c)) {
    dlg_cl_read_declaration(c, *attributes, block);
    return;
  }
  if (!dlg_parse_sees(c, ";")) dlg_ir_append(c, block, dlg_cl_value(c, dlg_cl_read_expression(c)));
  dlg_parse_expect(c, ";");
}

static ir_node *read_for(ir_compiler *c, const dlg_token *at, uint16_t unroll) {
  ir_node *whole = dlg_ir_block(c, at);
  dlg_parse_expect(c, "(");
  dlg_cl_open_scope(c);
  read_simple(c, whole, &(cl_attributes){0});
  ir_node *condition = dlg_parse_sees(c, ";") ? dlg_ir_truth(c, at, true)
                                              : dlg_cl_condition(c, dlg_cl_read_expression(c));
  dlg_parse_expect(c, ";");
  ir_node *step = dlg_parse_sees(c, ")") ? NULL : dlg_cl_value(c, dlg_cl_read_expression(c));
  dlg_parse_expect(c, ")");
  ir_node *loop = dlg_ir_loop(c, at, condition, read_loop_body(c), step);
  loop->loop.unroll = unroll;
  dlg_cl_close_scope(c);
  return dlg_ir_unwrapped(dlg_ir_append(c, whole, loop));
}

static ir_node *read_while(ir_compiler *c, const dlg_token *at, uint16_t unroll) {
  ir_node *body = dlg_is(at, "do") ? read_loop_body(c) : NULL;
  if (body) dlg_parse_expect(c, "while");
  ir_node *condition = dlg_cl_condition(c, read_head(c));
  if (body) dlg_parse_expect(c, ";");
  /* The `do { } while (0)` of a macro is no loop. */
  if (body && ir_is_integer_of(condition, 0) &&
      !dlg_ir_contains(c, body, IR_KIND(IR_BREAK) | IR_KIND(IR_CONTINUE)))
    return body;
  ir_node *loop = dlg_ir_loop(c, at, condition, body ? body : read_loop_body(c), NULL);
  loop->loop.tests_last = body;
  loop->loop.unroll = unroll;
  return loop;
}

/* ---- The rest ---- */

static ir_node *read_return(ir_compiler *c, const dlg_token *at) {
  const ir_function *f = c->here.function;
  ir_node *value = dlg_parse_sees(c, ";") ? NULL : dlg_cl_value(c, dlg_cl_read_expression(c));
  dlg_parse_expect(c, ";");
  bool is_void = f->result->kind == IR_VOID;
  if (is_void != (!value || value->type->kind == IR_VOID))
    ir_error(c, at, is_void ? "'%s' returns no value" : "'%s' must return a value", f->name);
  if (is_void && value) return dlg_ir_block_of(c, at, IR_NODES(value, dlg_ir_return(c, at, NULL)));
  return dlg_ir_return(c, at, value ? dlg_cl_convert(c, value, f->result) : NULL);
}

static bool read_label(ir_compiler *c, ir_node *block) {
  const dlg_token *at = c->here.at;
  if (dlg_parse_sees(c, "case") || dlg_parse_sees(c, "default"))
    read_case(c, block);
  else if (dlg_is_identifier(at) && dlg_is(at + 1, ":"))
    dlg_ir_append(c, block, dlg_parse_label(c, dlg_parse_take(c)));
  else
    return false;
  return dlg_parse_expect(c, ":");
}

static ir_node *read_by_keyword(ir_compiler *c, uint16_t unroll) {
  const dlg_token *at = dlg_parse_take(c);
  if (dlg_is(at, "return")) return read_return(c, at);
  if (dlg_is(at, "switch")) return read_switch(c, at);
  if (dlg_is_listed(at->symbol->text, "break continue goto")) return dlg_parse_jump(c, at);
  if (dlg_is(at, "else")) ir_error(c, at, "this 'else' follows no 'if'");
  if (!unroll) unroll = dlg_parse_unroll(c, at);
  return dlg_is(at, "for") ? read_for(c, at, unroll) : read_while(c, at, unroll);
}

static void read_statement(ir_compiler *c, ir_node *block) {
  cl_attributes attributes = {0};
  while (read_label(c, block))
    if (dlg_parse_sees(c, "}")) return;
  dlg_cl_read_attributes(c, &attributes);
  while (dlg_parse_accept(c, "__extension__"))
    continue;
  if (dlg_parse_sees(c, "{"))
    dlg_ir_append(c, block, read_block(c));
  else if (dlg_parse_sees(c, "if"))
    read_if(c, block);
  else if (cl_word_of(c->here.at) == CL_WORD_ASM)
    dlg_ir_append(c, block, dlg_cl_read_assembly(c));
  else if (cl_word_of(c->here.at) == CL_WORD_STATEMENT)
    dlg_ir_append(c, block, read_by_keyword(c, attributes.unroll));
  else
    read_simple(c, block, &attributes);
}
