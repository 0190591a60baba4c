/* The program as a whole. A declaration that is refused costs only the kernels that reach it. */
#include "lang/opencl/parser.h"

/* ---- After a refusal ---- */

static bool is_attribute(const dlg_token *token) {
  return cl_word_of(token) == CL_WORD_ATTRIBUTE || cl_word_of(token) == CL_WORD_TYPEOF;
}

/* What a declaration seems to be by its brackets alone. */
typedef struct outline {
  const dlg_token *end;
  const dlg_token *function; /* its name, if it declares one */
  bool is_kernel, has_body;
} outline;

static outline outline_from(ir_compiler *c, const dlg_token *at) {
  outline o = {0};
  bool has_value = false;
  for (; at->kind != DLG_TOKEN_END && !dlg_is(at, ";") && !o.has_body;
       at = dlg_cl_after(c, at + is_attribute(at))) {
    has_value |= dlg_is(at, "=");
    o.is_kernel |= cl_word_of(at) == CL_WORD_KERNEL;
    if (dlg_is_identifier(at) && dlg_is(at + 1, "(") && !dlg_is(at + 2, "*") && !has_value)
      o.function = at;
    o.has_body = o.function && !has_value && dlg_is(at, "{");
  }
  o.end = at + (!o.has_body && at->kind != DLG_TOKEN_END);
  return o;
}

/* Whatever looks like a name that it declares now stands for its failure. */
static void spoil_names(ir_compiler *c, const dlg_token *at, const dlg_token *end,
                        const ir_failure *failure) {
  for (bool is_enum = false, is_value = false; at < end;) {
    is_enum |= cl_word_of(at) == CL_WORD_ENUM;
    is_value = dlg_is(at, "=") || (is_value && !dlg_is(at, ",") && !dlg_is(at, "}"));
    bool is_declared = dlg_is_identifier(at) && !is_value &&
                       cl_word_of(at - (at > c->user_start)) != CL_WORD_RECORD &&
                       (is_attribute(at + 1) || dlg_is_one_of(at[1].symbol->text[0], ";,=[})"));
    if (is_declared) dlg_cl_bind(c, at->symbol, CL_SPOILED)->failure = failure;
    bool enters =
        !is_value && ((is_enum && dlg_is(at, "{")) || (dlg_is(at, "(") && dlg_is(at + 1, "*")));
    at = enters ? at + 1 : dlg_cl_after(c, at + is_attribute(at));
  }
}

static bool has_failed_body(const dlg_token *name) {
  const ir_list *functions = name->symbol->built_in;
  for (size_t i = 0; functions && i < functions->count; i++)
    if (((const cl_function *)functions->items[i])->ir.at == name) return true;
  return false;
}

/* Its parameters could not be read, so it has no cl_function yet. */
static void spoil_function(ir_compiler *c, const outline *o, const ir_failure *failure) {
  dlg_cl_bind(c, o->function->symbol, CL_SPOILED)->failure = failure;
  if (!o->is_kernel || !o->has_body) return;
  cl_function *f = dlg_ir_alloc(c, sizeof *f);
  *f = (cl_function){
      .ir = {.at = o->function, .name = o->function->symbol->text, .failure = failure},
      .is_kernel = true,
      .is_defined = true};
  dlg_ir_push(c, &c->opencl->functions, f);
}

static void give_up(ir_compiler *c, const ir_failure *failure) {
  cl_parser *parser = c->opencl;
  while (parser->scope)
    dlg_cl_close_scope(c);
  parser->floor = 0;
  parser->selection = NULL;
  parser->is_in_constant = false;
  outline o = outline_from(c, c->here.at);
  if (!o.function)
    spoil_names(c, c->here.at, o.end, failure);
  else if (!has_failed_body(o.function))
    spoil_function(c, &o, failure);
  c->here.at = o.end;
}

/* ---- From functions to the kernels that reach them ---- */

static void note_calls(ir_compiler *c, cl_function *caller, const ir_node *node) {
  dlg_ir_spend(c, 1);
  if (!node->has_effects) return;
  if (node->kind == IR_CALL && !node->call.function->is_ours)
    dlg_ir_push(c, &((cl_function *)node->call.function)->callers, caller);
  IR_FOR_CHILDREN (child, node)
    note_calls(c, caller, *child);
}

static void blame_undefined(ir_compiler *c, void *data) {
  const ir_function *f = data;
  ir_error(c, f->at, "'%s' is called, but not defined", f->name);
}

static void spread_failures(ir_compiler *c) {
  const ir_list *all = &c->opencl->functions;
  ir_list failed = {0};
  for (size_t i = 0; i < all->count; i++) {
    cl_function *f = all->items[i];
    if (!f->is_defined) f->ir.failure = dlg_ir_try(c, blame_undefined, f);
    if (f->ir.failure) dlg_ir_push(c, &failed, f);
  }
  for (size_t i = 0; i < all->count && failed.count; i++) {
    cl_function *f = all->items[i];
    if (f->ir.body) note_calls(c, f, f->ir.body);
  }
  for (size_t i = 0; i < failed.count; i++) {
    const cl_function *callee = failed.items[i];
    for (size_t k = 0; k < callee->callers.count; k++) {
      cl_function *caller = callee->callers.items[k];
      if (caller->ir.failure) continue;
      caller->ir.failure = callee->ir.failure;
      dlg_ir_push(c, &failed, caller);
    }
  }
}

static void add_kernel(ir_compiler *c, cl_function *f) {
  const ir_failure *failure = f->ir.failure;
  if (failure && failure->blame != IR_REFUSAL) dlg_ir_throw(c, failure);
  if (!dlg_ir_is_first(c, &c->opencl->program, f->ir.name))
    ir_error(c, f->ir.at, "there are two kernels '%s'", f->ir.name);
  ir_kernel *kernel = dlg_ir_alloc(c, sizeof *kernel);
  *kernel =
      (ir_kernel){.name = f->ir.name, .function = failure ? NULL : &f->ir, .failure = failure};
  memcpy(kernel->required_block, f->required_block, sizeof kernel->required_block);
  dlg_ir_push(c, &c->opencl->program.kernels, kernel);
}

/* One that is declared without a value is zero, unless it is `extern`. */
static void settle_constants(ir_compiler *c) {
  const cl_parser *parser = c->opencl;
  for (size_t i = 0; i < parser->unset_constants.count; i++) {
    ir_variable *variable = parser->unset_constants.items[i];
    if (!variable->initial) variable->initial = dlg_ir_zero(c, variable->at, variable->type);
  }
  for (size_t i = 0; i < parser->early_uses.count; i++) {
    const ir_node *use = parser->early_uses.items[i];
    if (!use->variable->initial)
      ir_error(c, use->at, "'%s' is used, but not defined", use->variable->name);
  }
}

static void read_declaration(ir_compiler *c, void *data) {
  (void)data;
  dlg_cl_read_declaration(c, (cl_attributes){0}, NULL);
}

static bool forbids_contraction(const dlg_preprocessed *program) {
  for (size_t i = 0; i < program->directive_count; i++) {
    const char *text = program->directives[i].text;
    if (strstr(text, " FP_CONTRACT OFF") || strstr(text, " contract ( off )")) return true;
  }
  return false;
}

cl_program dlg_cl_parse(ir_compiler *c, dlg_cl_options options, const char *texels) {
  cl_parser *parser = c->opencl = dlg_ir_alloc(c, sizeof *parser);
  parser->options = options;
  parser->texels = texels;
  parser->program.forbids_contraction = forbids_contraction(&c->source->program);
  /* So that looking a few tokens ahead is always safe. */
  for (size_t i = 0; i < CL_LOOKAHEAD; i++)
    dlg_tokens_add(&c->unit, &c->source->program.tokens, dlg_end_token(&c->unit));
  dlg_cl_mark_words(&c->unit);
  dlg_ir_check(c);
  c->user_start = c->source->program.tokens.items;
  dlg_parse_start(c);
  while (c->here.at->kind != DLG_TOKEN_END) {
    if (dlg_parse_accept(c, ";")) continue;
    const ir_failure *failure = dlg_ir_try(c, read_declaration, NULL);
    if (failure && failure->blame != IR_REFUSAL) dlg_ir_throw(c, failure);
    if (failure) give_up(c, failure);
  }
  settle_constants(c);
  spread_failures(c);
  for (size_t i = 0; i < parser->functions.count; i++) {
    cl_function *f = parser->functions.items[i];
    if (f->is_kernel && f->is_defined) add_kernel(c, f);
  }
  return parser->program;
}
