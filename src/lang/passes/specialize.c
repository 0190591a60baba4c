/* Gives a kernel its own copy of each function, for each call; so that later passes can treat a
 * parameter as a variable that is assigned once. Lists in braces become assignments.
 *
 *     swap(&shared[0]);            swap(&shared[0]);
 *     swap(&out[0]);               swap_2(&out[0]);
 *     int2 v = {n, 1};             int2 v = {}; v.x = n; v.y = 1;
 *
 * A plain function, which touches only its own variables, is copied once for all calls. A recursive
 * call goes to a function that checks the stack, and then does the built-in `recurse`. */
#include "lang/passes/passes.h"

/* A constant of more bytes is a table in __constant memory; a smaller one is made where needed. */
enum { LARGEST_SMALL_CONSTANT = 64 };

typedef struct copier {
  ir_compiler *c;
  ir_routine *routine;
  ir_function *f; /* the copy */
  ir_list calls;  /* in it, which still name the originals */
} copier;

static ir_node *copy_node(copier *p, ir_node *node);

static ir_variable *copy_variable(ir_compiler *c, ir_variable *variable, const void *owner) {
  ir_variable *copy = dlg_ir_alloc(c, sizeof *copy);
  *copy = *variable;
  if (copy->storage <= IR_TEMPORARY) copy->initial = NULL;
  variable->copied_for = owner;
  return variable->copy = copy;
}

static ir_node *use_of_outer(copier *p, const ir_node *use) {
  ir_variable *variable = use->variable;
  if (variable->copied_for != p->routine) copy_variable(p->c, variable, p->routine);
  return dlg_ir_use(p->c, use->at, variable->copy);
}

/* `place` is a copy already, and `value` is not. */
static void spell_out(copier *p, ir_node *place, ir_node *value, bool is_zeroed, ir_node *into) {
  ir_node *stores = dlg_ir_block(p->c, place->at);
  dlg_ir_store_each(p->c, stores, place, value, is_zeroed);
  IR_FOR_CHILDREN (each, stores) {
    (*each)->store.value = copy_node(p, (*each)->store.value);
    dlg_ir_append(p->c, into, dlg_ir_finish(p->c, *each));
  }
}

/* Adds steps that put the value in a new temporary, and returns that. */
static ir_node *make_object(copier *p, ir_node *steps, const ir_type *type, ir_node *value) {
  ir_node *held = dlg_pass_temporary(p->c, p->f, steps->at, "held", type);
  p->f->is_plain &= !dlg_ir_has_pointers(type);
  spell_out(p, held, value, false, steps);
  return held;
}

static ir_node *copy_constant(copier *p, const ir_node *node) {
  ir_compiler *c = p->c;
  ir_variable *variable = node->variable;
  if (!variable->initial) ir_error(c, node->at, "'%s' has no value", variable->name);
  bool may_outlive = dlg_ir_has_pointers(p->f->result);
  bool wants_table = node->type->kind == IR_ARRAY || (node->type->qualifiers & IR_IN_CONSTANT) ||
                     dlg_ir_size(node->type) > LARGEST_SMALL_CONSTANT;
  if ((wants_table || may_outlive) && !dlg_ir_has_pointers(node->type) &&
      dlg_ir_is_literal(c, variable->initial))
    return use_of_outer(p, node);
  if (may_outlive && !ir_is_in_library(c, variable->at))
    ir_refuse(c, node->at, "using '%s' in a function that returns a pointer", variable->name);
  ir_node *steps = dlg_ir_sequence(c, node->at, IR_NO_NODES);
  dlg_ir_descend(c);
  ir_node *held = make_object(p, steps, node->type, variable->initial);
  dlg_ir_ascend(c);
  return dlg_ir_dereference(c, dlg_ir_append(c, steps, dlg_ir_address(c, held)));
}

static ir_node *copy_use(copier *p, const ir_node *node) {
  ir_variable *variable = node->variable;
  if (variable->storage == IR_CONSTANT) return copy_constant(p, node);
  p->f->is_plain &= variable->storage <= IR_TEMPORARY && !dlg_ir_has_pointers(variable->type);
  if (variable->storage > IR_TEMPORARY) return use_of_outer(p, node);
  if (variable->copied_for != p->f) {
    if (variable->storage == IR_AUTOMATIC)
      ir_error(p->c, node->at, "'%s' belongs to another function", variable->name);
    dlg_ir_push(p->c, &p->f->temporaries, copy_variable(p->c, variable, p->f));
  }
  return dlg_ir_use(p->c, node->at, variable->copy);
}

static void copy_declaration(copier *p, const ir_node *node, ir_node *block) {
  ir_compiler *c = p->c;
  ir_variable *variable = copy_variable(c, node->declare.variable, p->f);
  ir_node *value = node->declare.value;
  p->f->is_plain &= !dlg_ir_has_pointers(variable->type);
  if (!value || value->kind != IR_AGGREGATE) {
    dlg_ir_append(c, block, dlg_ir_declare(c, variable, value ? copy_node(p, value) : NULL));
  } else if (dlg_ir_is_literal(c, value) && !dlg_ir_has_pointers(value->type)) {
    dlg_ir_append(c, block, dlg_ir_declare(c, variable, value));
  } else {
    dlg_ir_append(c, block, dlg_ir_declare(c, variable, dlg_ir_zero(c, node->at, variable->type)));
    spell_out(p, dlg_ir_use(c, node->at, variable), value, true, block);
  }
}

static ir_node *copy_block(copier *p, const ir_node *block) {
  ir_node *copy = dlg_ir_emptied(p->c, block);
  IR_FOR_CHILDREN (statement, block) {
    if ((*statement)->kind == IR_DECLARE)
      copy_declaration(p, *statement, copy);
    else
      dlg_ir_append(p->c, copy, copy_node(p, *statement));
  }
  return copy;
}

static ir_node *copy_aggregate(copier *p, ir_node *node) {
  ir_node *steps = dlg_ir_sequence(p->c, node->at, IR_NO_NODES);
  return dlg_ir_append(p->c, steps, make_object(p, steps, node->type, node));
}

/* A constructor sets an array this way. */
static ir_node *copy_array_store(copier *p, const ir_node *node) {
  if (node->store.value->kind != IR_AGGREGATE) ir_refuse(p->c, node->at, "copying an array");
  ir_node *steps = dlg_ir_sequence(p->c, node->at, IR_NO_NODES);
  spell_out(p, copy_node(p, node->store.place), node->store.value, false, steps);
  return dlg_ir_append(p->c, steps, dlg_ir_number(p->c, node->at, IR_INT, 0));
}

static bool makes_pointer(const ir_node *node) {
  return node->kind == IR_CAST && node->type->kind == IR_POINTER &&
         node->source->type->kind != IR_POINTER;
}

static ir_node *copy_node(copier *p, ir_node *node) {
  if (node->kind == IR_VARIABLE) return copy_use(p, node);
  if (node->kind == IR_BLOCK) return copy_block(p, node);
  if (node->kind == IR_AGGREGATE) return copy_aggregate(p, node);
  if (node->kind == IR_ASSIGN && node->type->kind == IR_ARRAY) return copy_array_store(p, node);
  ir_node *copy = dlg_ir_copy(p->c, node);
  IR_FOR_CHILDREN (child, copy)
    *child = copy_node(p, *child);
  if (node->kind == IR_CALL) dlg_ir_push(p->c, &p->calls, copy);
  p->f->is_plain &= !ir_is_collective(node) && !ir_has_nature(node, IR_FAILS);
  if (p->routine->addressed) p->f->is_plain &= !makes_pointer(node);
  return dlg_ir_finish(p->c, copy);
}

static ir_function *copy_function(ir_compiler *c, ir_routine *routine, ir_function *original,
                                  ir_function *caller);

static ir_node *stack_check(ir_compiler *c, const dlg_token *at) {
  ir_node *is_full =
      dlg_ir_built_in(c, at, IR_FN_STACK_IS_FULL, dlg_ir_basic(c, IR_BOOL), IR_NO_NODES);
  return dlg_ir_if(c, is_full, dlg_ir_failure(c, at, "the recursion is too deep for the stack"),
                   NULL);
}

/* No analysis follows the call, so it needs the one space in which nothing is taken for known. */
static ir_function *way_back(const copier *p, const ir_node *call) {
  ir_compiler *c = p->c;
  const ir_function *callee = call->call.function;
  if (!p->routine->one_space || !callee->being_copied->caller)
    ir_refuse(c, call->at, "the recursion of '%s'", callee->name);
  ir_function *way = dlg_ir_alloc(c, sizeof *way), *target = callee->being_copied;
  *way = (ir_function){.at = call->at,
                       .name = callee->name,
                       .result = callee->result,
                       .params = callee->params,
                       .goes_back_to = target};
  ir_node *again = dlg_ir_built_in(c, call->at, IR_FN_RECURSE, call->type, IR_NO_NODES);
  way->body = dlg_ir_block_of(
      c, call->at,
      IR_NODES(stack_check(c, call->at),
               call->type->kind == IR_VOID ? again : dlg_ir_return(c, call->at, again)));
  for (ir_function *f = p->f; f != target->caller; f = f->caller)
    f->is_recursive = true;
  target->must_stay_a_call = p->routine->has_recursion = true;
  return way;
}

static void copy_callees(ir_compiler *c, void *data) {
  const copier *p = data;
  for (size_t i = 0; i < p->calls.count; i++) {
    ir_node *call = p->calls.items[i];
    ir_function *callee = call->call.function;
    c->site = p->f->site;
    ir_note_site(c, call->at);
    if (callee->being_copied) callee = way_back(p, call);
    ir_function *known = callee->plain_copy[p->routine->is_one_item];
    bool serves = known && (known->routine == p->routine || known->printed);
    call->call.function = serves ? known : copy_function(c, p->routine, callee, p->f);
    p->f->is_plain &= call->call.function->is_plain;
  }
}

static ir_function *copy_function(ir_compiler *c, ir_routine *routine, ir_function *original,
                                  ir_function *caller) {
  ir_function *f = dlg_ir_alloc(c, sizeof *f);
  *f = *original;
  f->params = (ir_list){0};
  f->routine = routine;
  f->site = c->site;
  f->caller = caller;
  f->is_plain = !dlg_ir_has_pointers(f->result);
  f->returned = dlg_ir_new_variable(c, f->at, "result", f->result->bare, IR_AUTOMATIC);
  for (size_t i = 0; i < original->params.count; i++) {
    ir_variable *param = copy_variable(c, original->params.items[i], f);
    f->is_plain &= !dlg_ir_has_pointers(param->type);
    dlg_ir_push(c, &f->params, param);
  }
  copier p = {.c = c, .routine = routine, .f = f};
  f->body = copy_node(&p, original->body);
  if (original->self) f->self = original->self->copy;
  dlg_ir_descend(c);
  original->being_copied = f;
  const ir_failure *failure = dlg_ir_try(c, copy_callees, &p);
  original->being_copied = NULL;
  if (failure) dlg_ir_throw(c, failure);
  dlg_ir_ascend(c);
  if (f->is_plain) original->plain_copy[routine->is_one_item] = f;
  dlg_ir_push(c, &routine->functions, f);
  return f;
}

static void run(ir_compiler *c, ir_routine *routine) {
  c->site = routine->entry->at;
  routine->functions = (ir_list){0};
  routine->entry = copy_function(c, routine, routine->entry, NULL);
}

const ir_pass dlg_pass_specialize = {"specialize", run};
