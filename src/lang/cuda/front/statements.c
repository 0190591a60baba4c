/* The grammar of statements. Each is added to a block, since one may come to several. */
#include "lang/cuda/front/front.h"

static void read_statement(cu_compiler *c, cu_node *block);

static void open_scope(cu_compiler *c) {
  c->here.scope = dlg_cu_new_scope(c, c->here.scope);
}

static void close_scope(cu_compiler *c) {
  c->here.scope = c->here.scope->outer;
}

/* A block, or one statement as a block. */
cu_node *dlg_cu_read_block(cu_compiler *c) {
  cu_node *block = dlg_cu_block(c, c->here.at);
  dlg_cu_descend(c);
  open_scope(c);
  if (dlg_cu_accept(c, "{")) {
    while (!dlg_cu_sees(c, "}"))
      read_statement(c, block);
    block->close = dlg_cu_take(c);
  } else {
    read_statement(c, block);
  }
  close_scope(c);
  dlg_cu_ascend(c);
  return block;
}

static bool sees_declaration(cu_compiler *c) {
  if (!dlg_cu_sees_type(c)) return false;
  const dlg_token *at = c->here.at;
  if (at->symbol->word && at->symbol->word != CU_WORD_BASIC) return true;
  cu_place start = c->here;
  if (at->symbol->word == CU_WORD_BASIC)
    dlg_cu_take(c);
  else
    dlg_cu_read_name(c, NULL);
  at = c->here.at;
  c->here = start;
  if (!dlg_is(at, "(")) return !dlg_is(at, "{");
  if (dlg_cu_is_identifier(at + 1) && dlg_is(at + 2, ")") &&
      dlg_is_listed(at[3].symbol->text, "; ="))
    cu_refuse(c, at, "declaring a name in brackets");
  return dlg_is(at + 1, "*") || dlg_is(at + 1, "&")
             ? dlg_is_listed(dlg_cu_after(c, at)->symbol->text, "[ ( =")
             : false;
}

static void read_simple(cu_compiler *c, cu_node *block) {
  if (dlg_cu_accept(c, ";") || dlg_cu_read_special_declaration(c)) return;
  if (sees_declaration(c)) {
    dlg_cu_read_simple_declaration(c, block);
    return;
  }
  cu_node *expression = dlg_cu_value(c, dlg_cu_read_expression(c));
  if (expression->kind != CU_INTEGER) dlg_cu_add(c, block, expression);
  dlg_cu_expect(c, ";");
}

static bool has_ahead(cu_compiler *c, const char *text) {
  const dlg_token *at = c->here.at;
  while (!dlg_is(at, ")") && !dlg_is(at, ";") && !dlg_is(at, text) && !dlg_is(at, "?"))
    at = dlg_cu_after(c, at);
  return dlg_is(at, text);
}

/* The brackets after `if` or `switch`. What they declare goes into `block`. */
static cu_node *read_head(cu_compiler *c, cu_node *block) {
  dlg_cu_expect(c, "(");
  if (has_ahead(c, ";")) read_simple(c, block);
  const dlg_token *at = c->here.at;
  cu_node *value = sees_declaration(c)
                       ? dlg_cu_named_variable(c, at, dlg_cu_read_condition_variable(c, block))
                       : dlg_cu_read_expression(c);
  dlg_cu_expect(c, ")");
  return value;
}

static const dlg_token *after_statement(cu_compiler *c, const dlg_token *at) {
  while (dlg_is(at, "[") && dlg_is(at + 1, "["))
    at = dlg_cu_after(c, at);
  if (dlg_is(at, "{")) return dlg_cu_after(c, at);
  const char *word = at->symbol->text;
  dlg_cu_descend(c);
  if (dlg_is_listed(word, "if for while switch")) {
    at = after_statement(c, dlg_cu_after(c, at + 1 + dlg_is(at + 1, "constexpr")));
    if (*word == 'i' && dlg_is(at, "else")) at = after_statement(c, at + 1);
  } else {
    if (dlg_is(at, "do")) at = after_statement(c, at + 1);
    while (!dlg_is(at, ";") && !dlg_is(at, "}") && at->kind != DLG_TOKEN_END)
      at = dlg_cu_after(c, at);
    at += dlg_is(at, ";");
  }
  dlg_cu_ascend(c);
  return at;
}

static void try_branch(cu_compiler *c, void *data) {
  *(cu_node **)data = dlg_cu_read_block(c);
}

/* One that is never taken may hold what we cannot translate, unless a jump could lead into it. */
static cu_node *read_branch(cu_compiler *c, bool is_dead, bool is_constexpr) {
  if (!is_dead) return dlg_cu_read_block(c);
  cu_function *f = c->here.function;
  const dlg_token *start = c->here.at;
  const dlg_token *end = after_statement(c, start);
  size_t labels = f->labels.count;
  size_t loops = f->loops;
  size_t switches = f->switches;
  cu_node *branch = NULL;
  const cu_failure *failure = is_constexpr ? NULL : dlg_cu_try(c, try_branch, (void *)&branch);
  if (failure && (failure->blame != CU_REFUSAL || switches)) dlg_cu_throw(c, failure);
  if (branch && dlg_cu_contains(c, branch, CU_CASE, CU_LABEL)) return branch;
  while (f->labels.count > labels)
    *(void **)f->labels.items[--f->labels.count] = NULL;
  f->loops = loops;
  f->switches = switches;
  c->here.at = end;
  return dlg_cu_block(c, start);
}

static void add_unwrapped(cu_compiler *c, cu_node *block, cu_node *wrapper) {
  dlg_cu_add(c, block, wrapper->count == 1 ? wrapper->kids[0] : wrapper);
}

/* A chain of `else if` is not nesting, though it does count toward the height of the tree. */
static cu_node *read_else(cu_compiler *c, bool is_dead, bool is_constexpr) {
  bool is_chained = dlg_cu_sees(c, "if") && !is_dead && c->links < CU_MAX_HEIGHT / 2;
  c->links += is_chained;
  c->depth -= is_chained;
  cu_node *branch = read_branch(c, is_dead, is_constexpr);
  c->depth += is_chained;
  c->links -= is_chained;
  return branch;
}

static void read_if(cu_compiler *c, cu_node *block, const dlg_token *at) {
  cu_node *wrapper = dlg_cu_block(c, at);
  bool is_constexpr = dlg_cu_accept(c, "constexpr");
  open_scope(c);
  cu_node *condition = dlg_cu_condition(c, read_head(c, wrapper));
  if (is_constexpr) condition = dlg_cu_require_constant(c, condition);
  bool is_known = condition->kind == CU_INTEGER;
  cu_node *then = read_branch(c, is_known && !condition->value, is_constexpr);
  cu_node *otherwise = dlg_cu_accept(c, "else")
                           ? read_else(c, is_known && condition->value, is_constexpr)
                           : dlg_cu_block(c, at);
  close_scope(c);
  cu_node *node = dlg_cu_if(c, condition, then, otherwise);
  node->at = at;
  if (is_known && !(condition->value ? otherwise : then)->count)
    node = condition->value ? then : otherwise;
  add_unwrapped(c, block, dlg_cu_add(c, wrapper, node));
}

/* `start` holds what each round begins with. */
static cu_node *read_loop_body(cu_compiler *c, cu_node *start) {
  c->here.function->loops++;
  cu_node *body = dlg_cu_read_block(c);
  c->here.function->loops--;
  return start->count ? dlg_cu_add(c, start, body) : body;
}

static cu_node *make_loop(cu_compiler *c, const dlg_token *at, cu_node *condition, cu_node *body,
                          cu_node *step) {
  cu_node *loop = dlg_cu_make(c, CU_LOOP, at, NULL, condition, body);
  loop->text = dlg_cu_unroll_pragma(c, at);
  return dlg_cu_add(c, loop, step ? step : dlg_cu_zero(c, at, dlg_cu_basic(c, CU_INT)));
}

/* One that declares a variable is moved to the `start` of the body. */
static cu_node *read_loop_condition(cu_compiler *c, cu_node *start) {
  const dlg_token *at = c->here.at;
  if (!sees_declaration(c)) return dlg_cu_condition(c, dlg_cu_read_expression(c));
  cu_node *holds =
      dlg_cu_condition(c, dlg_cu_named_variable(c, at, dlg_cu_read_condition_variable(c, start)));
  dlg_cu_add(
      c, start,
      dlg_cu_if(c, dlg_cu_not(c, holds), dlg_cu_make(c, CU_BREAK, at, NULL, NULL, NULL), NULL));
  return dlg_cu_truth(c, at, true);
}

static cu_node *read_range_loop(cu_compiler *c, cu_node *wrapper, const dlg_token *at) {
  cu_specifiers specifiers = dlg_cu_read_specifiers(c, NULL);
  const dlg_token *name = NULL;
  const cu_type *type = dlg_cu_read_declarator(c, &specifiers, &name);
  if (!name) dlg_cu_unexpected(c, "a name");
  dlg_cu_expect(c, ":");
  cu_node *range = dlg_cu_read_assignment(c);
  dlg_cu_expect(c, ")");
  if (range->type->kind != CU_ARRAY) cu_refuse(c, at, "a loop over a range that is no array");
  const cu_type *integer = dlg_cu_basic(c, CU_INT);
  cu_node *length = dlg_cu_integer(c, at, integer, dlg_cu_complete(c, at, range->type)->count);
  cu_node *first =
      dlg_cu_use(c, at, dlg_cu_add_local(c, at, dlg_cu_auto(c), dlg_cu_value(c, range), wrapper));
  cu_node *index =
      dlg_cu_use(c, at, dlg_cu_add_local(c, at, integer, dlg_cu_zero(c, at, integer), wrapper));
  cu_node *body = dlg_cu_block(c, at);
  dlg_cu_bind(c, c->here.scope, name->symbol, CU_NAMES_VARIABLE, name,
              dlg_cu_add_local(c, name, type, dlg_cu_index(c, first, index), body));
  return make_loop(c, at, dlg_cu_binary(c, at, "<", index, length), read_loop_body(c, body),
                   dlg_cu_operation(c, CU_POSTFIX, "++", integer, index, NULL));
}

static void read_for(cu_compiler *c, cu_node *block, const dlg_token *at) {
  cu_node *wrapper = dlg_cu_block(c, at);
  dlg_cu_expect(c, "(");
  open_scope(c);
  if (has_ahead(c, ":")) {
    dlg_cu_add(c, wrapper, read_range_loop(c, wrapper, at));
  } else {
    read_simple(c, wrapper);
    cu_node *start = dlg_cu_block(c, at);
    cu_node *condition =
        dlg_cu_sees(c, ";") ? dlg_cu_truth(c, at, true) : read_loop_condition(c, start);

    dlg_cu_expect(c, ";");
    cu_node *step = dlg_cu_sees(c, ")") ? NULL : dlg_cu_value(c, dlg_cu_read_expression(c));
    dlg_cu_expect(c, ")");
    if (start->count && step) cu_refuse(c, at, "a step after a condition that declares");
    dlg_cu_add(c, wrapper, make_loop(c, at, condition, read_loop_body(c, start), step));
  }
  close_scope(c);
  add_unwrapped(c, block, wrapper);
}

static void read_while(cu_compiler *c, cu_node *block, const dlg_token *at) {
  cu_node *start = dlg_cu_block(c, at);
  cu_node *body = dlg_is(at, "do") ? read_loop_body(c, start) : NULL;
  if (!body) open_scope(c);
  if (body) dlg_cu_expect(c, "while");
  dlg_cu_expect(c, "(");
  cu_node *condition =
      body ? dlg_cu_condition(c, dlg_cu_read_expression(c)) : read_loop_condition(c, start);
  dlg_cu_expect(c, ")");
  if (body) dlg_cu_expect(c, ";");
  /* The `do { } while (0)` of a macro is no loop. */
  if (body && condition->kind == CU_INTEGER && !condition->value &&
      !dlg_cu_contains(c, body, CU_BREAK, CU_CONTINUE)) {
    dlg_cu_add(c, block, body);
    return;
  }
  cu_node *loop = make_loop(c, at, condition, body ? body : read_loop_body(c, start), NULL);
  if (!body) close_scope(c);
  loop->value = body != NULL;
  dlg_cu_add(c, block, loop);
}

static void convert_cases(cu_compiler *c, cu_node *node, const cu_type *type) {
  dlg_cu_spend(c, 1);
  if (node->kind == CU_CASE && node->count) node->kids[0] = dlg_cu_coerce(c, node->kids[0], type);
  for (size_t i = 0; i < node->count && !node->type && node->kind != CU_SWITCH; i++)
    convert_cases(c, node->kids[i], type);
}

static void read_switch(cu_compiler *c, cu_node *block, const dlg_token *at) {
  cu_node *wrapper = dlg_cu_block(c, at);
  open_scope(c);
  cu_node *value = dlg_cu_scalar(c, read_head(c, wrapper));
  if (!dlg_cu_is_integer(value->type)) cu_error(c, at, "a switch needs an integer");
  value = dlg_cu_coerce(c, value, dlg_cu_promoted(c, value->type));
  c->here.function->switches++;
  cu_node *body = dlg_cu_read_block(c);
  c->here.function->switches--;
  close_scope(c);
  convert_cases(c, body, value->type);
  add_unwrapped(c, block, dlg_cu_add(c, wrapper, dlg_cu_make(c, CU_SWITCH, at, NULL, value, body)));
}

static void read_return(cu_compiler *c, cu_node *block, const dlg_token *at) {
  cu_function *f = c->here.function;
  cu_node *value = dlg_cu_sees(c, ";")   ? NULL
                   : dlg_cu_sees(c, "{") ? dlg_cu_read_braces(c)
                                         : dlg_cu_read_expression(c);
  dlg_cu_expect(c, ";");
  if (f->result->is_dependent)
    f->result = value ? dlg_cu_deduce_auto(c, f->result, value) : dlg_cu_basic(c, CU_VOID);
  bool is_void = f->result->kind == CU_VOID || f->is_constructor;
  if (is_void != (!value || (value->kind != CU_BRACES && value->type->kind == CU_VOID)))
    cu_error(c, at, is_void ? "'%s' returns no value" : "'%s' must return a value", f->name);
  if (is_void && value) dlg_cu_add(c, block, value);
  value = f->is_constructor ? dlg_cu_use(c, at, f->self)
          : is_void         ? NULL
                            : dlg_cu_convert(c, value, f->result);
  dlg_cu_add(c, block, dlg_cu_make(c, CU_RETURN, at, NULL, value, NULL));
}

static void read_jump(cu_compiler *c, cu_node *block, const dlg_token *at) {
  cu_function *f = c->here.function;
  cu_node_kind kind = dlg_is(at, "goto") ? CU_GOTO : dlg_is(at, "break") ? CU_BREAK : CU_CONTINUE;
  cu_node *jump = dlg_cu_make(c, kind, at, NULL, NULL, NULL);
  if (kind == CU_GOTO) {
    jump->text = c->here.at->symbol->text;
    dlg_cu_push(c, &f->gotos, dlg_cu_expect_identifier(c));
  } else if (!f->loops && (kind == CU_CONTINUE || !f->switches)) {
    cu_error(c, at, "there is nothing to %s here", at->symbol->text);
  }
  dlg_cu_expect(c, ";");
  dlg_cu_add(c, block, jump);
}

static bool read_label(cu_compiler *c, cu_node *block) {
  const dlg_token *at = c->here.at;
  cu_function *f = c->here.function;
  bool is_case = dlg_cu_sees(c, "case") || dlg_cu_sees(c, "default");
  if (!is_case && !(dlg_cu_is_identifier(at) && dlg_is(at + 1, ":"))) return false;
  if (is_case && !f->switches) cu_error(c, at, "this label is not in a switch");
  dlg_cu_take(c);
  cu_node *label = dlg_cu_make(c, is_case ? CU_CASE : CU_LABEL, at, NULL,
                               dlg_is(at, "case") ? dlg_cu_read_constant(c) : NULL, NULL);
  label->text = at->symbol->text;
  if (!is_case) {
    void **slot = dlg_cu_slot(c, f, at->symbol, 0);
    if (*slot) cu_error(c, at, "there are two labels '%s'", label->text);
    *slot = label;
    dlg_cu_push(c, &f->labels, slot);
  }
  dlg_cu_expect(c, ":");
  return dlg_cu_add(c, block, label);
}

static void read_statement(cu_compiler *c, cu_node *block) {
  static const struct {
    const char *keywords;
    void (*read)(cu_compiler *c, cu_node *block, const dlg_token *at);
  } statements[] = {{"if", read_if},          {"for", read_for},
                    {"while do", read_while}, {"switch", read_switch},
                    {"return", read_return},  {"break continue goto", read_jump}};
  while (read_label(c, block))
    if (dlg_cu_sees(c, "}")) return;
  if (dlg_cu_sees(c, "[")) dlg_cu_read_attributes(c, &(cu_specifiers){0});
  const dlg_token *at = c->here.at;
  if (at->symbol->word == CU_WORD_OTHER) {
    if (strstr(at->symbol->text, "asm")) cu_refuse(c, at, "inline PTX");
    for (size_t i = 0; i < DLG_COUNT(statements); i++) {
      if (!dlg_is_listed(at->symbol->text, statements[i].keywords)) continue;
      statements[i].read(c, block, dlg_cu_take(c));
      return;
    }
  }
  if (dlg_cu_sees(c, "{"))
    dlg_cu_add(c, block, dlg_cu_read_block(c));
  else
    read_simple(c, block);
}
