/* Explicit instantiations of kernel templates, such as `template __global__ void k<int>(int *);`.
 * Each is a kernel, as if it had been asked for by name. */
#include "lang/cuda/parser.h"

typedef struct instantiation {
  cu_declaration *declaration;
  cu_name name;
  ir_function *kernel;
  ir_list deduced; /* of strings: the arguments that its name must add */
} instantiation;

static ir_list arguments_like(ir_compiler *c, const ir_function *f) {
  ir_list args = {0};
  for (size_t i = 0; i < f->params.count; i++) {
    const ir_variable *param = f->params.items[i];
    dlg_ir_push(c, &args, dlg_ir_node(c, IR_CALL, param->at, dlg_ir_referred(param->type)));
  }
  return args;
}

/* Of the templates that have an instance with its parameters, it means the most specialised. */
static void find_kernel(ir_compiler *c, instantiation *it) {
  cu_declaration *own = it->declaration;
  dlg_cu_go(c, own->qualified, own->scope);
  it->name = *dlg_cu_read_name(c, NULL);
  if (!it->name.symbol) dlg_cu_undeclared(c, &it->name);
  const ir_function *wanted = dlg_cu_signature(c, own, own->scope);
  if (wanted->failure) dlg_ir_throw(c, wanted->failure);
  ir_list args = arguments_like(c, wanted);
  for (size_t i = 0; i < it->name.symbols.count; i++) {
    const cu_symbol *symbol = it->name.symbols.items[i];
    cu_declaration *d = symbol->declaration;
    if (symbol->kind != CU_NAMES_FUNCTION || !(d->flags & CU_IS_KERNEL) || !dlg_cu_is_template(d))
      continue;
    ir_function *f =
        dlg_cu_function_instance(c, d, &it->name.arguments, (ir_node **)args.items, args.count);
    if (f && f->failure) dlg_ir_throw(c, f->failure);
    if (f && dlg_cu_same_parameters(f, wanted) &&
        (!it->kernel || dlg_cu_is_more_specialized(c, d, it->kernel->cuda->declaration)))
      it->kernel = f;
  }
  if (!it->kernel) ir_error(c, own->name, "no template fits this '%s'", own->spelling->text);
}

ir_function *dlg_cu_instantiated_kernel(ir_compiler *c, cu_declaration *d) {
  instantiation it = {.declaration = d};
  find_kernel(c, &it);
  return it.kernel;
}

/* ---- Its name ---- */

static void add_written_arguments(dlg_text *text, const cu_declaration *d) {
  for (const dlg_token *at = d->name + 2; at < d->open; at++) {
    bool parts_words = at->kind != DLG_TOKEN_PUNCT && at[-1].kind != DLG_TOKEN_PUNCT;
    if (parts_words || dlg_is(at - 1, ",")) dlg_text_add(text, " ");
    /* The last token is the closing bracket, or that and another. */
    dlg_text_add(text, at->symbol->text + (at + 1 == d->open));
  }
}

static const char *spelled(ir_compiler *c, const ir_type *argument) {
  if (argument->kind != IR_VALUE) return dlg_ir_type_name(c, argument);
  return dlg_ir_format(c, "%lld", (long long)argument->constant);
}

static bool follows_from_first(ir_compiler *c, const ir_function *kernel, size_t count) {
  cu_declaration *origin = kernel->cuda->declaration;
  ir_list first = {kernel->cuda->arguments.items, count};
  return dlg_cu_bind_arguments(c, origin, &first) == kernel->cuda->scope->outer;
}

/* Those that were not written, without the last ones if they are the defaults. */
static void find_deduced(ir_compiler *c, void *data) {
  instantiation *it = data;
  find_kernel(c, it);
  ir_list needed = it->kernel->cuda->arguments;
  while (needed.count && follows_from_first(c, it->kernel, needed.count - 1))
    needed.count--;
  ir_list all = dlg_cu_unpacked(c, &needed);
  for (size_t i = it->name.arguments.count; i < all.count; i++)
    dlg_ir_push(c, &it->deduced, spelled(c, all.items[i]));
}

const char *dlg_cu_instantiation_name(ir_compiler *c, cu_declaration *d) {
  instantiation it = {.declaration = d};
  const ir_place place = c->here;
  bool is_found = !dlg_ir_try(c, find_deduced, &it);
  c->here = place;
  cu_scope *home = is_found ? it.kernel->cuda->declaration->home : d->scope;
  dlg_text text = {0};
  dlg_text_add(&text, dlg_cu_namespace_of(home)->prefix);
  dlg_text_add(&text, d->spelling->text);
  dlg_text_add(&text, "<");
  add_written_arguments(&text, d);
  for (size_t i = 0; i < it.deduced.count; i++) {
    if (i || it.name.arguments.count) dlg_text_add(&text, ", ");
    dlg_text_add(&text, it.deduced.items[i]);
  }
  dlg_text_add(&text, ">");
  return dlg_ir_keep(c, &text);
}
