/* The grammar of statements. Each is added to a block, since one may come to several. */
#include "lang/cuda/parser.h"

static void read_statement(ir_compiler *c, ir_node *block);

static void open_scope(ir_compiler *c) {
  c->here.scope = dlg_cu_new_scope(c, c->here.scope);
  c->here.scope->is_block = true;
}

static void close_scope(ir_compiler *c) {
  c->here.scope = c->here.scope->outer;
}

/* A block, or one statement as a block. */
ir_node *dlg_cu_read_block(ir_compiler *c) {
  ir_node *block = dlg_ir_block(c, c->here.at);
  dlg_ir_descend(c);
  open_scope(c);
  if (dlg_parse_accept(c, "{")) {
    while (!dlg_parse_sees(c, "}"))
      read_statement(c, block);
    block->block.close = dlg_parse_take(c);
  } else {
    read_statement(c, block);
  }
  close_scope(c);
  dlg_ir_ascend(c);
  return block;
}

ir_node *dlg_cu_read_embedded(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  if (!c->here.function) ir_error(c, at, "a statement expression belongs in a function");
  ir_node *block = dlg_cu_read_block(c);
  if (c->cuda->has_destructors) ir_refuse(c, at, "a statement expression beside destructors");
  dlg_parse_expect(c, ")");
  return dlg_parse_embedded(c, at, block);
}

static bool sees_declaration(ir_compiler *c) {
  if (!dlg_cu_sees_type(c)) return false;
  const dlg_token *at = c->here.at;
  if (at->symbol->word && at->symbol->word != CU_WORD_BASIC) return true;
  ir_place start = c->here;
  if (at->symbol->word == CU_WORD_BASIC)
    dlg_parse_take(c);
  else
    dlg_cu_read_name(c, NULL);
  at = c->here.at;
  c->here = start;
  if (!dlg_is(at, "(")) return !dlg_is(at, "{");
  if (dlg_is_identifier(at + 1) && dlg_is(at + 2, ")") && dlg_is_listed(at[3].symbol->text, "; ="))
    ir_refuse(c, at, "declaring a name in brackets");
  return dlg_is(at + 1, "*") || dlg_is(at + 1, "&")
             ? dlg_is_listed(dlg_cu_after(c, at)->symbol->text, "[ ( =")
             : false;
}

static void read_simple(ir_compiler *c, ir_node *block) {
  if (dlg_parse_accept(c, ";") || dlg_cu_read_special_declaration(c)) return;
  if (sees_declaration(c)) {
    dlg_cu_read_simple_declaration(c, block);
    return;
  }
  ir_node *expression = dlg_cu_value(c, dlg_cu_read_expression(c));
  dlg_parse_expect(c, ";");
  bool is_result = dlg_parse_sees(c, "}") && dlg_is(c->here.at + 1, ")");
  if (expression->kind != IR_INTEGER || is_result) dlg_ir_append(c, block, expression);
}

static bool has_ahead(ir_compiler *c, const char *text) {
  const dlg_token *at = c->here.at;
  while (!dlg_is(at, ")") && !dlg_is(at, ";") && !dlg_is(at, text) && !dlg_is(at, "?"))
    at = dlg_cu_after(c, at);
  return dlg_is(at, text);
}

/* The brackets after `if` or `switch`. What they declare goes into `block`. */
static ir_node *read_head(ir_compiler *c, ir_node *block) {
  dlg_parse_expect(c, "(");
  if (has_ahead(c, ";")) read_simple(c, block);
  const dlg_token *at = c->here.at;
  ir_node *value = sees_declaration(c)
                       ? dlg_cu_named_variable(c, at, dlg_cu_read_condition_variable(c, block))
                       : dlg_cu_read_expression(c);
  dlg_parse_expect(c, ")");
  return value;
}

static const dlg_token *after_statement(ir_compiler *c, const dlg_token *at) {
  while (dlg_is(at, "[") && dlg_is(at + 1, "["))
    at = dlg_cu_after(c, at);
  if (dlg_is(at, "{")) return dlg_cu_after(c, at);
  const char *word = at->symbol->text;
  dlg_ir_descend(c);
  if (dlg_is_listed(word, "if for while switch")) {
    at = after_statement(c, dlg_cu_after(c, at + 1 + dlg_is(at + 1, "constexpr")));
    if (*word == 'i' && dlg_is(at, "else")) at = after_statement(c, at + 1);
  } else {
    if (dlg_is(at, "do")) at = after_statement(c, at + 1);
    while (!dlg_is(at, ";") && !dlg_is(at, "}") && at->kind != DLG_TOKEN_END)
      at = dlg_cu_after(c, at);
    at += dlg_is(at, ";");
  }
  dlg_ir_ascend(c);
  return at;
}

static void try_branch(ir_compiler *c, void *data) {
  *(ir_node **)data = dlg_cu_read_block(c);
}

/* One that is never taken may hold what we cannot translate, unless a jump could lead into it. */
static ir_node *read_branch(ir_compiler *c, bool is_dead, bool is_constexpr) {
  if (!is_dead) return dlg_cu_read_block(c);
  const dlg_token *start = c->here.at;
  const dlg_token *end = after_statement(c, start);
  const parse_jumps before = *c->here.jumps;
  ir_node *branch = NULL;
  const ir_failure *failure = is_constexpr ? NULL : dlg_ir_try(c, try_branch, (void *)&branch);
  if (failure && (failure->blame != IR_REFUSAL || before.switches)) dlg_ir_throw(c, failure);
  if (branch && dlg_ir_contains(c, branch, IR_KIND(IR_CASE) | IR_KIND(IR_LABEL))) return branch;
  dlg_parse_forget_labels(c, before.labels.count);
  c->here.jumps->loops = before.loops;
  c->here.jumps->switches = before.switches;
  c->here.at = end;
  return dlg_ir_block(c, start);
}

static void add_unwrapped(ir_compiler *c, ir_node *block, ir_node *wrapper) {
  dlg_ir_append(c, block, dlg_ir_unwrapped(wrapper));
}

/* A chain of `else if` is not nesting, though it does count toward the height of the tree. */
static ir_node *read_else(ir_compiler *c, bool is_dead, bool is_constexpr) {
  bool is_chained = dlg_parse_sees(c, "if") && !is_dead && c->here.links < IR_MAX_HEIGHT / 2;
  c->here.links += is_chained;
  c->depth -= is_chained;
  ir_node *branch = read_branch(c, is_dead, is_constexpr);
  c->depth += is_chained;
  c->here.links -= is_chained;
  return branch;
}

static void read_if(ir_compiler *c, ir_node *block, const dlg_token *at) {
  ir_node *wrapper = dlg_ir_block(c, at);
  bool is_constexpr = dlg_parse_accept(c, "constexpr");
  open_scope(c);
  ir_node *condition = dlg_cu_condition(c, read_head(c, wrapper));
  if (is_constexpr) condition = dlg_cu_require_constant(c, condition);
  bool is_known = condition->kind == IR_INTEGER;
  ir_node *then = read_branch(c, is_known && !condition->integer, is_constexpr);
  ir_node *otherwise = dlg_parse_accept(c, "else")
                           ? read_else(c, is_known && condition->integer, is_constexpr)
                           : dlg_ir_block(c, at);
  close_scope(c);
  ir_node *node = dlg_ir_if(c, condition, then, otherwise);
  node->at = at;
  if (is_known && ir_is_empty(condition->integer ? otherwise : then))
    node = condition->integer ? then : otherwise;
  add_unwrapped(c, block, dlg_ir_append(c, wrapper, node));
}

/* `start` holds what each round begins with. */
static ir_node *read_loop_body(ir_compiler *c, ir_node *start) {
  c->here.jumps->loops++;
  ir_node *body = dlg_cu_read_block(c);
  c->here.jumps->loops--;
  return ir_is_empty(start) ? body : dlg_ir_append(c, start, body);
}

static ir_node *make_loop(ir_compiler *c, const dlg_token *at, ir_node *condition, ir_node *body,
                          ir_node *step) {
  ir_node *loop = dlg_ir_loop(c, at, condition, body, step);
  loop->loop.unroll = dlg_parse_unroll(c, at);
  return loop;
}

/* One that declares a variable is moved to the `start` of the body. */
static ir_node *read_loop_condition(ir_compiler *c, ir_node *start) {
  const dlg_token *at = c->here.at;
  if (!sees_declaration(c)) return dlg_cu_condition(c, dlg_cu_read_expression(c));
  ir_node *holds =
      dlg_cu_condition(c, dlg_cu_named_variable(c, at, dlg_cu_read_condition_variable(c, start)));
  dlg_ir_append(c, start, dlg_ir_break_if(c, dlg_ir_not(c, holds)));
  return dlg_ir_truth(c, at, true);
}

static ir_node *read_range_loop(ir_compiler *c, ir_node *wrapper, const dlg_token *at) {
  cu_specifiers specifiers = dlg_cu_read_specifiers(c, NULL);
  const dlg_token *name = NULL;
  bool has_parts = dlg_cu_sees_bindings(c);
  const ir_type *type = has_parts ? dlg_cu_read_pointers(c, specifiers.type, &specifiers)
                                  : dlg_cu_read_declarator(c, &specifiers, &name);
  if (has_parts) c->here.at = dlg_cu_after(c, name = c->here.at);
  if (!name) dlg_parse_unexpected(c, "a name");
  dlg_parse_expect(c, ":");
  ir_node *range = dlg_cu_read_assignment(c);
  dlg_parse_expect(c, ")");
  if (dlg_cu_is_lvalue(range)) range = dlg_cu_plain_array(c, range);
  if (range->type->kind != IR_ARRAY) ir_refuse(c, at, "a loop over a range that is no array");
  /* A temporary that holds the array lasts for the whole loop. */
  if (!dlg_cu_is_lvalue(range))
    range = dlg_cu_named_variable(
        c, at, dlg_cu_add_local(c, at, dlg_cu_reference(c, dlg_cu_auto(c), true), range, wrapper));
  const ir_type *integer = dlg_ir_basic(c, IR_INT);
  ir_node *length = dlg_ir_integer(c, at, integer, dlg_cu_complete(c, at, range->type)->length);
  ir_node *first =
      dlg_ir_use(c, at, dlg_cu_add_local(c, at, dlg_cu_auto(c), dlg_cu_value(c, range), wrapper));
  ir_node *index =
      dlg_ir_use(c, at, dlg_cu_add_local(c, at, integer, dlg_ir_zero(c, at, integer), wrapper));
  ir_node *body = dlg_ir_block(c, at);
  if (has_parts)
    dlg_cu_bind_parts(c, name, type, dlg_cu_index(c, first, index), body);
  else
    dlg_cu_bind(c, c->here.scope, name->symbol, CU_NAMES_VARIABLE, name,
                dlg_cu_add_local(c, name, type, dlg_cu_index(c, first, index), body));
  return make_loop(c, at, dlg_cu_binary(c, at, IR_LESS, index, length), read_loop_body(c, body),
                   dlg_ir_update(c, IR_ADD, index, NULL));
}

static void read_for(ir_compiler *c, ir_node *block, const dlg_token *at) {
  ir_node *wrapper = dlg_ir_block(c, at);
  dlg_parse_expect(c, "(");
  open_scope(c);
  if (has_ahead(c, ":")) {
    dlg_ir_append(c, wrapper, read_range_loop(c, wrapper, at));
  } else {
    read_simple(c, wrapper);
    ir_node *start = dlg_ir_block(c, at);
    ir_node *condition =
        dlg_parse_sees(c, ";") ? dlg_ir_truth(c, at, true) : read_loop_condition(c, start);

    dlg_parse_expect(c, ";");
    ir_node *step = dlg_parse_sees(c, ")") ? NULL : dlg_cu_value(c, dlg_cu_read_expression(c));
    dlg_parse_expect(c, ")");
    if (!ir_is_empty(start) && step) ir_refuse(c, at, "a step after a condition that declares");
    dlg_ir_append(c, wrapper, make_loop(c, at, condition, read_loop_body(c, start), step));
  }
  close_scope(c);
  add_unwrapped(c, block, wrapper);
}

static void read_while(ir_compiler *c, ir_node *block, const dlg_token *at) {
  ir_node *start = dlg_ir_block(c, at);
  ir_node *body = dlg_is(at, "do") ? read_loop_body(c, start) : NULL;
  if (!body) open_scope(c);
  if (body) dlg_parse_expect(c, "while");
  dlg_parse_expect(c, "(");
  ir_node *condition =
      body ? dlg_cu_condition(c, dlg_cu_read_expression(c)) : read_loop_condition(c, start);
  dlg_parse_expect(c, ")");
  if (body) dlg_parse_expect(c, ";");
  /* The `do { } while (0)` of a macro is no loop. */
  if (body && ir_is_integer_of(condition, 0) &&
      !dlg_ir_contains(c, body, IR_KIND(IR_BREAK) | IR_KIND(IR_CONTINUE))) {
    dlg_ir_append(c, block, body);
    return;
  }
  ir_node *loop = make_loop(c, at, condition, body ? body : read_loop_body(c, start), NULL);
  if (!body) close_scope(c);
  loop->loop.tests_last = body != NULL;
  dlg_ir_append(c, block, loop);
}

static void convert_cases(ir_compiler *c, ir_node *node, const ir_type *type) {
  dlg_ir_spend(c, 1);
  if (node->kind == IR_CASE && node->case_value)
    node->case_value = dlg_cu_coerce(c, node->case_value, type);
  if (node->type || node->kind == IR_SWITCH) return;
  IR_FOR_CHILDREN (child, node)
    convert_cases(c, *child, type);
}

static void read_switch(ir_compiler *c, ir_node *block, const dlg_token *at) {
  ir_node *wrapper = dlg_ir_block(c, at);
  open_scope(c);
  ir_node *value = dlg_cu_scalar(c, read_head(c, wrapper));
  if (!dlg_ir_is_integer(value->type)) ir_error(c, at, "a switch needs an integer");
  value = dlg_cu_coerce(c, value, dlg_ir_promoted(c, value->type));
  c->here.jumps->switches++;
  ir_node *body = dlg_cu_read_block(c);
  c->here.jumps->switches--;
  close_scope(c);
  convert_cases(c, body, value->type);
  add_unwrapped(c, block, dlg_ir_append(c, wrapper, dlg_ir_switch(c, at, value, body)));
}

static bool is_parameter(const ir_function *f, const ir_variable *variable) {
  for (size_t i = 0; i < f->params.count; i++)
    if (f->params.items[i] == variable) return true;
  return false;
}

/* The function's own object, if `return` is followed by its name alone; or NULL. */
static const ir_variable *returned_variable(ir_compiler *c, const dlg_token *keyword) {
  const dlg_token *name = keyword + 1;
  while (dlg_is(name, "("))
    name++;
  ir_list found = {0};
  if (dlg_is_identifier(name) && name + (name - keyword) + 1 == c->here.at)
    dlg_cu_find(c, name->symbol, &found);
  const cu_symbol *symbol = found.count ? found.items[0] : NULL;
  const ir_variable *variable =
      symbol && symbol->kind == CU_NAMES_VARIABLE ? symbol->variable : NULL;
  return variable && variable->storage == IR_AUTOMATIC && variable->type->kind == IR_RECORD
             ? variable
             : NULL;
}

/* A local object is itself the result, as compilers have it. Failing that, it is moved from. */
static ir_node *as_result(ir_compiler *c, const dlg_token *keyword, ir_node *value) {
  const ir_function *f = c->here.function;
  const ir_variable *own = dlg_cu_has_lifetime(f->result) ? returned_variable(c, keyword) : NULL;
  if (!own) return dlg_cu_convert(c, value, f->result);
  ir_node *source = dlg_ir_copy(c, value);
  source->is_expiring = true;
  source->is_expiring = dlg_cu_rank(c, source, f->result, true) != CU_NO_MATCH;
  ir_node *moved = dlg_cu_convert(c, source, f->result);
  if (own->type->bare != f->result->bare || is_parameter(f, own)) return moved;
  if (dlg_ir_has_pointers(own->type)) f->cuda->elided_move = moved;
  return value;
}

static void read_return(ir_compiler *c, ir_node *block, const dlg_token *at) {
  ir_function *f = c->here.function;
  ir_node *value = dlg_parse_sees(c, ";")   ? NULL
                   : dlg_parse_sees(c, "{") ? dlg_cu_read_braces(c)
                                            : dlg_cu_read_expression(c);
  dlg_parse_expect(c, ";");
  if (value && f->result->kind == IR_REFERENCE) value = dlg_cu_as_place(c, value);
  if (f->result->is_dependent)
    f->result = value ? dlg_cu_deduce_auto(c, f->result, value) : dlg_ir_basic(c, IR_VOID);
  bool is_void = f->result->kind == IR_VOID || f->is_constructor;
  if (is_void != (!value || (value->kind != IR_BRACES && value->type->kind == IR_VOID)))
    ir_error(c, at, is_void ? "'%s' returns no value" : "'%s' must return a value", f->name);
  if (is_void && value) dlg_ir_append(c, block, value);
  value = f->is_constructor ? dlg_ir_use(c, at, f->self) : is_void ? NULL : as_result(c, at, value);
  dlg_ir_append(c, block, dlg_ir_return(c, at, value));
}

static void read_jump(ir_compiler *c, ir_node *block, const dlg_token *at) {
  dlg_ir_append(c, block, dlg_parse_jump(c, at));
}

static bool read_label(ir_compiler *c, ir_node *block) {
  const dlg_token *at = c->here.at;
  bool is_case = dlg_parse_sees(c, "case") || dlg_parse_sees(c, "default");
  if (!is_case && !(dlg_is_identifier(at) && dlg_is(at + 1, ":"))) return false;
  if (is_case && !c->here.jumps->switches) ir_error(c, at, "this label is not in a switch");
  dlg_parse_take(c);
  ir_node *value = dlg_is(at, "case") ? dlg_cu_read_constant(c) : NULL;
  dlg_ir_append(c, block, is_case ? dlg_ir_case(c, at, value) : dlg_parse_label(c, at));
  return dlg_parse_expect(c, ":");
}

static void read_statement(ir_compiler *c, ir_node *block) {
  static const struct {
    const char *keywords;
    void (*read)(ir_compiler *c, ir_node *block, const dlg_token *at);
  } statements[] = {{"if", read_if},
                    {"for", read_for},
                    {"while do", read_while},
                    {"switch", read_switch},
                    {"return", read_return},
                    {"break continue goto", read_jump},
                    {"asm __asm __asm__", dlg_cu_read_ptx}};
  while (read_label(c, block))
    if (dlg_parse_sees(c, "}")) return;
  if (dlg_parse_sees(c, "[")) dlg_cu_read_attributes(c, &(cu_specifiers){0});
  const dlg_token *at = c->here.at;
  if (at->symbol->word == CU_WORD_OTHER) {
    for (size_t i = 0; i < DLG_COUNT(statements); i++) {
      if (!dlg_is_listed(at->symbol->text, statements[i].keywords)) continue;
      statements[i].read(c, block, dlg_parse_take(c));
      return;
    }
  }
  if (dlg_parse_sees(c, "{"))
    dlg_ir_append(c, block, dlg_cu_read_block(c));
  else
    read_simple(c, block);
}
