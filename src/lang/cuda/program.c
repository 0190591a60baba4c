/* The program as a whole: its kernels, and reading all that each of them reaches. */
#include "lang/cuda/cuda.h"

#include "lang/cuda/parser.h"

/* ---- From calls to definitions ---- */

/* `owner` is what the walk is for; each function and constant is visited once for it. */
static void link_calls(ir_compiler *c, const void *owner, ir_node *node, ir_list *calls) {
  dlg_ir_spend(c, 1);
  if (node->kind == IR_VARIABLE && node->variable->storage == IR_CONSTANT &&
      node->variable->initial && dlg_ir_is_first(c, owner, node->variable)) {
    dlg_ir_descend(c);
    link_calls(c, owner, node->variable->initial, calls);
    dlg_ir_ascend(c);
  }
  IR_FOR_CHILDREN (child, node)
    link_calls(c, owner, *child, calls);
  if (node->kind == IR_CALL) dlg_ir_push(c, calls, node);
}

/* Makes each call under `root` name a function that has its body, or a built-in. */
static void link(ir_compiler *c, const void *owner, ir_node *root) {
  const dlg_token *site = c->site;
  ir_list calls = {0};
  link_calls(c, owner, root, &calls);
  for (size_t i = 0; i < calls.count; i++) {
    ir_node *call = calls.items[i];
    if (call->kind != IR_CALL) continue;
    c->site = ir_is_in_library(c, call->at) ? site : call->at;
    const dlg_token *callees_site = c->site;
    ir_function *callee = dlg_cu_definition(c, call->call.function);
    if (!callee)
      ir_refuse(c, call->at, "calling '%s', which is not defined here,", call->call.function->name);
    dlg_cu_aim_call(c, call, callee);
    if (!callee->body || !dlg_ir_is_first(c, owner, callee)) continue;
    c->site = callees_site;
    dlg_ir_descend(c);
    link(c, owner, callee->body);
    /* The result's bytes do move, so the constructor that is left out must pass its check too. */
    if (callee->cuda->elided_move) link(c, owner, callee->cuda->elided_move);
    if (callee->is_constructor) dlg_cu_check_constructor(c, callee);
    dlg_ir_ascend(c);
  }
}

static void link_kernel(ir_compiler *c, void *data) {
  const ir_function *f = data;
  c->site = f->at;
  link(c, dlg_ir_new_key(c), f->body);
}

static void link_variable(ir_compiler *c, void *data) {
  ir_variable *variable = data;
  c->site = variable->at;
  if (variable->initial) link(c, dlg_ir_new_key(c), variable->initial);
}

static void read_definition(ir_compiler *c, void *data) {
  dlg_cu_definition(c, data);
}

static const ir_function *constant_function(ir_compiler *c, ir_function *declared) {
  return dlg_ir_try(c, read_definition, declared) ? NULL : declared->cuda->definition;
}

/* ---- Kernels ---- */

typedef struct request {
  ir_kernel *kernel;
  cu_declaration *declaration; /* or else... */
  const dlg_token *instance;
  bool is_instantiation; /* the declaration is an explicit one */
} request;

/* The one kernel that a name such as "scale<float>" stands for. */
static ir_function *find_instance(ir_compiler *c, const request *r) {
  dlg_cu_go(c, r->instance, c->cuda->global);
  dlg_parse_accept(c, "&");
  const cu_name *name = dlg_cu_read_name(c, NULL);
  if (!name->symbol) dlg_cu_undeclared(c, name);
  if (c->here.at->kind != DLG_TOKEN_END) dlg_parse_unexpected(c, "the end of the instance");
  ir_function *found = NULL;
  for (size_t i = 0; i < name->symbols.count && name->symbol->kind == CU_NAMES_FUNCTION; i++) {
    cu_declaration *d = ((cu_symbol *)name->symbols.items[i])->declaration;
    if (!(d->flags & CU_IS_KERNEL) || dlg_cu_is_specialization(d) ||
        (name->has_arguments && !d->header))
      continue;
    ir_function *f = d->header ? dlg_cu_function_instance(c, d, &name->arguments, NULL, 0)
                               : dlg_cu_signature(c, d, d->scope);
    if (f && f->failure) dlg_ir_throw(c, f->failure);
    if (f && found && !dlg_cu_same_parameters(f, found))
      ir_error(c, name->at, "the instance '%s' is ambiguous", r->kernel->name);
    if (f) found = f;
  }
  if (!found) ir_error(c, name->at, "the instance '%s' names no kernel", r->kernel->name);
  return found;
}

static bool library_declares(ir_compiler *c, const char *name) {
  const cu_symbol *oldest = dlg_cu_own_symbol(c, c->cuda->global, dlg_ir_spelling(c, name));
  while (oldest && oldest->older)
    oldest = oldest->older;
  return oldest && ir_is_in_library(c, oldest->at);
}

static void read_kernel(ir_compiler *c, void *data) {
  const request *r = data;
  cu_declaration *d = r->declaration;
  c->site = d ? d->name : r->instance;
  ir_function *declared = r->is_instantiation ? dlg_cu_instantiated_kernel(c, d)
                          : d                 ? dlg_cu_signature(c, d, d->scope)
                                              : find_instance(c, r);
  if (declared->failure) dlg_ir_throw(c, declared->failure);
  ir_function *f = dlg_cu_definition(c, declared);
  if (!f) ir_error(c, declared->at, "the kernel '%s' is not defined", declared->name);
  if (f->result->kind != IR_VOID) ir_error(c, f->at, "a kernel must return void");
  link_kernel(c, f);
  r->kernel->function = f;
  r->kernel->has_library_name = library_declares(c, f->name);
  r->kernel->max_threads =
      f->cuda->max_threads ? f->cuda->max_threads : declared->cuda->max_threads;
}

static void add_kernel(ir_compiler *c, ir_list *kernels, const char *name, request r) {
  if (!dlg_ir_is_first(c, &c->cuda->kernels, dlg_ir_spelling(c, name)) && r.instance) return;
  r.kernel = dlg_ir_alloc(c, sizeof *r.kernel);
  r.kernel->name = name;
  const ir_failure *failure = r.kernel->failure = dlg_ir_try(c, read_kernel, &r);
  /* A wrong instance is the caller's mistake, and no kernel's. */
  if (failure && r.instance && failure->blame != IR_REFUSAL && failure->at &&
      failure->at->file == r.instance->file)
    dlg_ir_abandon(c, failure);
  dlg_ir_push(c, kernels, r.kernel);
}

typedef struct variable_request {
  const char *text;
  const dlg_token *instance;
  bool is_found;
} variable_request;

/* Such as "&table<float>", which is also the name by which the host asks for that instance. */
static void find_variable(ir_compiler *c, void *data) {
  variable_request *r = data;
  dlg_cu_go(c, r->instance, c->cuda->global);
  if (!dlg_parse_accept(c, "&")) return;
  const cu_name *name = dlg_cu_read_name(c, NULL);
  r->is_found = name->symbol && name->symbol->kind == CU_NAMES_VARIABLE &&
                name->symbol->variable->storage == IR_IN_BUFFER &&
                c->here.at->kind == DLG_TOKEN_END;
  if (r->is_found && name->has_arguments)
    name->symbol->variable->in_buffer.name = r->text + strspn(r->text, " &:");
}

/* It is set for the names that were asked for, in which spaces and a leading & do not matter. */
static void **asked_for(ir_compiler *c, const char *name) {
  char *squeezed = dlg_ir_alloc(c, strlen(name) + 1), *end = squeezed;
  for (name += strspn(name, " &"); *name; name++)
    if (*name != ' ') *end++ = *name;
  return dlg_ir_slot(c, &c->cuda->instantiations, dlg_ir_spelling(c, squeezed), 0);
}

static ir_list read_kernels(ir_compiler *c, const char *const *instances) {
  const dlg_token *end = c->here.at;
  ir_list kernels = {0};
  for (size_t i = 0; i < c->cuda->kernels.count; i++) {
    cu_declaration *d = c->cuda->kernels.items[i];
    add_kernel(c, &kernels,
               dlg_ir_format(c, "%s%s", dlg_cu_namespace_of(d->home)->prefix, d->spelling->text),
               (request){.declaration = d});
  }
  for (; instances && *instances; instances++) {
    variable_request variable = {*instances, ++end, false};
    dlg_ir_try(c, find_variable, &variable);
    if (!variable.is_found) add_kernel(c, &kernels, *instances, (request){.instance = end});
    *asked_for(c, *instances) = c;
    while (end->kind != DLG_TOKEN_END)
      end++;
  }
  for (size_t i = 0; i < c->cuda->instantiations.count; i++) {
    cu_declaration *d = c->cuda->instantiations.items[i];
    const char *name = dlg_cu_instantiation_name(c, d);
    if (!*asked_for(c, name))
      add_kernel(c, &kernels, name, (request){.declaration = d, .is_instantiation = true});
  }
  return kernels;
}

/* A pointer may lead to a function that only a later kernel or a variable names. */
static void link_the_rest(ir_compiler *c, ir_list kernels) {
  for (bool has_news = true; has_news;) {
    for (size_t i = 0; i < c->variables.count; i++) {
      ir_variable *variable = c->variables.items[i];
      variable->in_buffer.failure = dlg_ir_try(c, link_variable, variable);
    }
    has_news = dlg_cu_update_dispatchers(c);
    for (size_t i = 0; has_news && i < kernels.count; i++) {
      ir_kernel *kernel = kernels.items[i];
      if (!kernel->failure) kernel->failure = dlg_ir_try(c, link_kernel, kernel->function);
    }
  }
}

/* Until now these parameters had to keep the types that overloads are chosen by. */
static void replace_addressed_parameters(ir_compiler *c) {
  for (size_t i = 0; i < c->cuda->with_addressed.count; i++) {
    ir_function *f = c->cuda->with_addressed.items[i];
    for (size_t k = 0; k < f->params.count; k++) {
      ir_variable *reference = dlg_cu_addressed(c, f->params.items[k]);
      if (reference) f->params.items[k] = reference;
    }
  }
}

bool dlg_cu_reads_option(const char *option) {
  return dlg_is_listed(option + strspn(option, "-"),
                       "default-device device-as-default-execution-space");
}

ir_list dlg_cu_parse(ir_compiler *c, const dlg_lang_input *input, const char *const *instances) {
  cu_parser *parser = c->cuda = dlg_ir_alloc(c, sizeof *parser);
  for (const char *const *option = input->options; option && *option; option++)
    parser->is_all_device |= dlg_cu_reads_option(*option);
  c->source->constant_function = constant_function;
  dlg_cu_read_tokens(c, input, instances);
  c->here.scope = parser->global = dlg_cu_new_scope(c, NULL);
  parser->global->prefix = "";
  dlg_cu_read_declarations(c);
  const cu_symbol *std = dlg_cu_own_symbol(c, parser->global, dlg_ir_spelling(c, "std"));
  if (std && std->kind == CU_NAMES_NAMESPACE) dlg_ir_push(c, &std->scope->used, parser->global);
  ir_list kernels = read_kernels(c, instances);
  link_the_rest(c, kernels);
  replace_addressed_parameters(c);
  return kernels;
}
