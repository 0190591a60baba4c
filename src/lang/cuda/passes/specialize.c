#include "lang/cuda/passes/passes.h"

/* A constant of more bytes is a table in __constant memory; a smaller one is made where needed. */
enum { LARGEST_SMALL_CONSTANT = 64 };

typedef struct copier {
  cu_compiler *c;
  cu_kernel *k;
  cu_function *f; /* the copy */
} copier;

static cu_node *copy_node(copier *p, cu_node *node);

static cu_variable *copy_variable(cu_compiler *c, cu_variable *variable, const void *owner) {
  cu_variable *copy = dlg_cu_alloc(c, sizeof *copy);
  *copy = *variable;
  if (copy->storage <= CU_TEMPORARY) copy->initial = NULL;
  variable->copied_for = owner;
  return variable->copy = copy;
}

static cu_variable *kernel_variable(cu_compiler *c, cu_kernel *k, cu_variable *variable) {
  return variable->copied_for == k ? variable->copy : copy_variable(c, variable, k);
}

cu_node *dlg_cu_library_variable(cu_compiler *c, cu_kernel *k, const dlg_token *at,
                                 const char *name) {
  const cu_symbol *symbol = dlg_cu_own_symbol(c, c->global, dlg_cu_spelling(c, name));
  while (symbol->older)
    symbol = symbol->older;
  return dlg_cu_use(c, at, kernel_variable(c, k, symbol->variable));
}

cu_node *dlg_cu_temporary(cu_compiler *c, cu_function *f, const dlg_token *at, const char *name,
                          const cu_type *type) {
  cu_variable *variable = dlg_cu_new_variable(c, at, name, type->bare, CU_TEMPORARY);
  dlg_cu_push(c, &f->temporaries, variable);
  return dlg_cu_use(c, at, variable);
}

/* Adds an assignment for each scalar of `value`, which is not yet copied. */
static void spell_out(copier *p, cu_node *place, cu_node *value, bool is_zeroed, cu_node *into) {
  cu_compiler *c = p->c;
  if (value->kind != CU_LIST) {
    dlg_cu_add(c, into, dlg_cu_store(c, place, copy_node(p, value)));
    return;
  }
  const cu_record *record = value->type->record;
  size_t count = record ? dlg_min(record->fields.count, record->is_union ? 1 : SIZE_MAX)
                        : (size_t)value->type->count;
  /* What is zeroed already is left out; but the passes must see that a pointer may be null. */
  if (is_zeroed && !record) count = dlg_min(count, value->count + 1);
  for (size_t i = 0; i < count; i++) {
    cu_node *part =
        record ? dlg_cu_field_of(c, place, record->fields.items[i])
               : dlg_cu_index(c, place, dlg_cu_integer(c, place->at, dlg_cu_basic(c, CU_INT), i));
    if (is_zeroed && i >= value->count && !dlg_cu_has_pointers(part->type)) continue;
    spell_out(p, part, i < value->count ? value->kids[i] : dlg_cu_zero(c, value->at, part->type),
              is_zeroed, into);
  }
}

/* `(held = value, &held)` */
static cu_node *make_object(copier *p, const dlg_token *at, const cu_type *type, cu_node *value) {
  cu_node *held = dlg_cu_temporary(p->c, p->f, at, "held", type);
  cu_node *address = dlg_cu_address(p->c, held);
  cu_node *steps = dlg_cu_make(p->c, CU_SEQUENCE, at, address->type, NULL, NULL);
  p->f->is_plain &= !dlg_cu_has_pointers(type);
  spell_out(p, held, value, false, steps);
  return dlg_cu_add(p->c, steps, address);
}

static cu_node *copy_constant(copier *p, const cu_node *node) {
  cu_compiler *c = p->c;
  cu_variable *variable = node->variable;
  if (!variable->initial) cu_error(c, node->at, "'%s' has no value", variable->name);
  bool may_outlive = dlg_cu_has_pointers(p->f->result);
  bool wants_table =
      node->type->kind == CU_ARRAY || dlg_cu_size(node->type) > LARGEST_SMALL_CONSTANT;
  if ((wants_table || may_outlive) && !dlg_cu_has_pointers(node->type) &&
      dlg_cu_is_literal(c, variable->initial))
    return dlg_cu_use(c, node->at, kernel_variable(c, p->k, variable));
  if (may_outlive && !cu_is_built_in(c, variable->at))
    cu_refuse(c, node->at, "using '%s' in a function that returns a pointer", variable->name);
  dlg_cu_descend(c);
  cu_node *object = dlg_cu_dereference(c, make_object(p, node->at, node->type, variable->initial));
  dlg_cu_ascend(c);
  return object;
}

static cu_node *copy_use(copier *p, const cu_node *node) {
  cu_variable *variable = node->variable;
  if (variable->storage == CU_CONSTANT) return copy_constant(p, node);
  p->f->is_plain &= variable->storage <= CU_TEMPORARY && !dlg_cu_has_pointers(variable->type);
  if (variable->storage > CU_TEMPORARY)
    return dlg_cu_use(p->c, node->at, kernel_variable(p->c, p->k, variable));
  if (variable->copied_for != p->f) {
    if (variable->storage == CU_AUTOMATIC)
      cu_error(p->c, node->at, "'%s' belongs to another function", variable->name);
    dlg_cu_push(p->c, &p->f->temporaries, copy_variable(p->c, variable, p->f));
  }
  return dlg_cu_use(p->c, node->at, variable->copy);
}

static void copy_declaration(copier *p, const cu_node *node, cu_node *block) {
  cu_compiler *c = p->c;
  cu_variable *variable = copy_variable(c, node->variable, p->f);
  cu_node *value = node->count ? node->kids[0] : NULL;
  p->f->is_plain &= !dlg_cu_has_pointers(variable->type);
  if (!value || value->kind != CU_LIST) {
    dlg_cu_add(c, block, dlg_cu_declare(c, variable, value ? copy_node(p, value) : NULL));
  } else if (dlg_cu_is_literal(c, value) && !dlg_cu_has_pointers(value->type)) {
    dlg_cu_add(c, block, dlg_cu_declare(c, variable, value));
  } else {
    dlg_cu_add(c, block, dlg_cu_declare(c, variable, dlg_cu_zero(c, node->at, variable->type)));
    spell_out(p, dlg_cu_use(c, node->at, variable), value, true, block);
  }
}

static cu_node *copy_node(copier *p, cu_node *node) {
  cu_compiler *c = p->c;
  if (node->kind == CU_VARIABLE) return copy_use(p, node);
  if (node->kind == CU_LIST) {
    cu_node *steps = make_object(p, node->at, node->type, node);
    steps->kids[steps->count - 1] = steps->kids[steps->count - 1]->kids[0];
    steps->type = node->type;
    return steps;
  }
  if (node->kind == CU_ASSIGN && node->type->kind == CU_ARRAY) {
    cu_node *steps = dlg_cu_make(c, CU_SEQUENCE, node->at, dlg_cu_basic(c, CU_INT), NULL, NULL);
    if (node->kids[1]->kind != CU_LIST) cu_refuse(c, node->at, "copying an array");
    spell_out(p, copy_node(p, node->kids[0]), node->kids[1], false, steps);
    return dlg_cu_add(c, steps, dlg_cu_zero(c, node->at, steps->type));
  }
  cu_node *copy = dlg_cu_childless_copy(c, node);
  for (size_t i = 0; i < node->count; i++) {
    if (node->kids[i]->kind == CU_DECLARE)
      copy_declaration(p, node->kids[i], copy);
    else
      dlg_cu_add(c, copy, copy_node(p, node->kids[i]));
  }
  if (node->kind == CU_CALL) dlg_cu_push(c, &p->f->calls, copy);
  return copy;
}

static cu_function *copy_function(cu_compiler *c, cu_kernel *k, cu_function *original);

static void link_call(cu_compiler *c, cu_kernel *k, cu_function *caller, cu_node *call) {
  c->site = caller->site;
  cu_note_site(c, call->at);
  cu_function *callee = dlg_cu_definition(c, call->function);
  if (!callee)
    cu_refuse(c, call->at, "calling '%s', which is not defined here,", call->function->name);
  c->site = caller->site;
  cu_note_site(c, call->at);
  if (callee->is_being_copied) cu_refuse(c, call->at, "the recursion of '%s'", callee->name);
  const cu_function *known = callee->plain_copy;
  if (callee->opencl)
    call->function = callee;
  else if (known && (known->kernel == k || known->printed))
    call->function = callee->plain_copy;
  else
    call->function = copy_function(c, k, callee);
  caller->is_plain &= callee->opencl
                          ? !cu_calls(call, "dlg_block_") && !cu_calls(call, "dlg_warp_") &&
                                !cu_calls(call, "dlg_fail")
                          : call->function->is_plain;
}

static void link_calls(cu_compiler *c, void *data) {
  cu_function *f = data;
  for (size_t i = 0; i < f->calls.count; i++)
    link_call(c, (cu_kernel *)f->kernel, f, f->calls.items[i]);
}

static cu_function *copy_function(cu_compiler *c, cu_kernel *k, cu_function *original) {
  cu_function *f = dlg_cu_alloc(c, sizeof *f);
  *f = *original;
  f->params = (cu_list){0};
  f->kernel = k;
  f->site = c->site;
  f->is_plain = !dlg_cu_has_pointers(f->result);
  f->returned = dlg_cu_new_variable(c, f->at, "result", f->result->bare, CU_AUTOMATIC);
  for (size_t i = 0; i < original->params.count; i++) {
    cu_variable *param = copy_variable(c, original->params.items[i], f);
    f->is_plain &= !dlg_cu_has_pointers(param->type);
    dlg_cu_push(c, &f->params, param);
  }
  f->body = copy_node(&(copier){c, k, f}, original->body);
  if (f->self) f->self = original->self->copy;
  dlg_cu_descend(c);
  original->is_being_copied = true;
  const cu_failure *failure = dlg_cu_try(c, link_calls, f);
  original->is_being_copied = false;
  if (failure) dlg_cu_throw(c, failure);
  dlg_cu_ascend(c);
  if (f->is_plain) original->plain_copy = f;
  dlg_cu_push(c, &k->functions, f);
  return f;
}

cu_kernel *dlg_cu_specialize(cu_compiler *c, cu_function *kernel) {
  cu_kernel *k = dlg_cu_alloc(c, sizeof *k);
  c->site = kernel->at;
  k->entry = copy_function(c, k, kernel);
  return k;
}
