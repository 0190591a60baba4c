/* Statements, blocks and the program as a whole. */
#include "lang/opencl/parser.h"

static void statement(cl_parser *p);

static bool at_label(const cl_parser *p) {
  return cl_sees(p, "case") || cl_sees(p, "default") ||
         (cl_is_identifier(cl_peek(p, 0)) && dlg_is(cl_peek(p, 1), ":"));
}

static void label(cl_parser *p) {
  if (dlg_cl_accept(p, "case")) {
    size_t first = p->at;
    dlg_cl_conditional(p);
    /* C converts a label to the type switched on; C++ refuses one that this would change. */
    dlg_wrap(p->edits, first, p->at, "decltype(__switched)(", ")");
    if (cl_sees(p, "...")) dlg_cl_refuse(p, p->at, "a range of cases");
  } else {
    dlg_cl_take(p);
  }
  dlg_cl_expect(p, ":");
}

/* Attributes may also stand before a statement, so we look past them. */
static bool at_declaration(const cl_parser *p) {
  size_t ahead = 0;
  while (cl_word_of(cl_peek(p, ahead)) == CL_WORD_ATTRIBUTE) {
    size_t depth = 0;
    do {
      ahead++;
      depth += dlg_is(cl_peek(p, ahead), "(");
      depth -= depth && dlg_is(cl_peek(p, ahead), ")");
    } while (depth && cl_peek(p, ahead)->kind != DLG_TOKEN_END);
    ahead++;
  }
  return dlg_cl_starts_type(p, ahead) && !at_label(p);
}

static void condition(cl_parser *p) {
  size_t open = dlg_cl_expect(p, "(");
  dlg_cl_need_value(p, dlg_cl_expression(p).type, open);
  dlg_cl_expect(p, ")");
}

/* A chain of else-ifs is a loop, so its length counts against no limit. */
static void if_statement(cl_parser *p) {
  do {
    condition(p);
    statement(p);
    if (!dlg_cl_accept(p, "else")) return;
  } while (dlg_cl_accept(p, "if"));
  statement(p);
}

static void optional_expression(cl_parser *p, const char *end) {
  if (!cl_sees(p, end)) dlg_cl_expression(p);
  dlg_cl_expect(p, end);
}

static void for_statement(cl_parser *p) {
  dlg_cl_expect(p, "(");
  dlg_cl_open_scope(p);
  if (at_declaration(p))
    dlg_cl_declaration(p);
  else
    optional_expression(p, ";");
  optional_expression(p, ";");
  optional_expression(p, ")");
  size_t body = p->at;
  statement(p);
  /* In C++ the body's own braces do not start a new scope for the loop's variables. */
  for (const cl_binding *b = p->bindings; b && b->scope == p->scope; b = b->earlier)
    if (b->is_hidden_inside) dlg_wrap(p->edits, body, p->at, "{", "}");
  dlg_cl_close_scope(p);
}

static void switch_statement(cl_parser *p) {
  size_t outer = p->switch_scope;
  size_t open = p->at;
  condition(p);
  dlg_wrap(p->edits, open, p->at, "(auto __switched = +", ")");
  p->switch_scope = p->scope + 1;
  statement(p);
  p->switch_scope = outer;
}

static void return_statement(cl_parser *p) {
  if (!cl_sees(p, ";")) {
    cl_value value = dlg_cl_expression(p);
    if (p->result && p->result->kind == CL_POINTER)
      dlg_wrap(p->edits, value.first, p->at, "(", ")");
    if (p->result) dlg_cl_convert(p, (cl_argument){value.type, value.first, p->at}, p->result);
  }
  dlg_cl_expect(p, ";");
}

/* Inline PTX, which NVIDIA's OpenCL takes too. Only its operands are ours to rewrite. */
static void asm_statement(cl_parser *p) {
  unsigned ignored = 0;
  dlg_replace(p->edits, dlg_cl_take(p), "asm");
  dlg_cl_qualifier(p, &ignored);
  dlg_cl_expect(p, "(");
  while (cl_peek(p, 0)->kind != DLG_TOKEN_END && !cl_sees(p, ")")) {
    if (cl_sees(p, "("))
      condition(p);
    else
      dlg_cl_take(p);
  }
  dlg_cl_expect(p, ")");
  dlg_cl_expect(p, ";");
}

static void unlabelled_statement(cl_parser *p) {
  if (cl_sees(p, "{")) {
    dlg_cl_open_scope(p);
    dlg_cl_block(p);
    dlg_cl_close_scope(p);
  } else if (dlg_cl_accept(p, "if")) {
    if_statement(p);
  } else if (dlg_cl_accept(p, "for")) {
    for_statement(p);
  } else if (dlg_cl_accept(p, "switch")) {
    switch_statement(p);
  } else if (dlg_cl_accept(p, "while")) {
    condition(p);
    statement(p);
  } else if (dlg_cl_accept(p, "do")) {
    statement(p);
    dlg_cl_expect(p, "while");
    condition(p);
    dlg_cl_expect(p, ";");
  } else if (dlg_cl_accept(p, "return")) {
    return_statement(p);
  } else if (dlg_cl_accept(p, "goto")) {
    p->follows_goto = true;
    dlg_cl_expect_name(p);
    dlg_cl_expect(p, ";");
  } else if (dlg_cl_accept(p, "break") || dlg_cl_accept(p, "continue")) {
    dlg_cl_expect(p, ";");
  } else if (cl_word_of(cl_peek(p, 0)) == CL_WORD_ASM) {
    asm_statement(p);
  } else {
    optional_expression(p, ";");
  }
}

static void statement(cl_parser *p) {
  dlg_cl_descend(p);
  while (at_label(p))
    label(p);
  dlg_cl_attributes(p, &(cl_attributes){0});
  unlabelled_statement(p);
  dlg_cl_ascend(p);
}

static void static_assertion(cl_parser *p) {
  size_t keyword = dlg_cl_take(p);
  dlg_replace(p->edits, keyword, "static_assert");
  dlg_cl_arguments(p, keyword);
  dlg_cl_expect(p, ";");
}

/* One thing in a block or in the program, with the definitions that had to move in front of it. */
static void block_item(cl_parser *p) {
  size_t first = p->at;
  dlg_text hoisted = {0};
  dlg_text *outer = p->hoisted;
  p->hoisted = &hoisted;
  if (cl_word_of(cl_peek(p, 0)) == CL_WORD_ASSERT)
    static_assertion(p);
  else if (p->scope && at_label(p))
    label(p);
  else if (!p->scope || at_declaration(p))
    dlg_cl_declaration(p);
  else
    statement(p);
  p->hoisted = outer;
  if (hoisted.length || hoisted.failed)
    dlg_prepend(p->edits, first, dlg_lang_keep(p->unit, &hoisted));
}

void dlg_cl_block(cl_parser *p) {
  dlg_cl_expect(p, "{");
  while (cl_peek(p, 0)->kind != DLG_TOKEN_END && !cl_sees(p, "}"))
    block_item(p);
  dlg_cl_expect(p, "}");
}

void dlg_cl_program(cl_parser *p) {
  while (cl_peek(p, 0)->kind != DLG_TOKEN_END)
    if (!dlg_cl_accept(p, ";")) block_item(p);
}
