/* Pointers to functions. Each function whose address is taken gets a number, and the type of such a
 * pointer is an enumeration of them. A call goes to a dispatcher, which knows all of that type. So
 * no target needs such pointers, and a number means the same in all of a program's kernels.
 *
 *     int (*f)(int) = twice;       f = 1;
 *     y = f(x);                    y = dispatch(f, x);      if (f == 1) return twice(x); ... */
#include "lang/cuda/parser.h"

typedef struct target {
  ir_function *function;
  uint64_t number;
} target;

typedef struct cu_signature {
  const ir_type *pointer, *result;
  ir_list params;          /* of ir_type */
  ir_list targets;         /* of target */
  ir_function *dispatcher; /* once there is a call */
  size_t dispatched;       /* how many of the targets that knows */
} cu_signature;

/* ---- Types ---- */

static const char *name_of(ir_compiler *c, const cu_signature *s) {
  const char *params = "";
  for (size_t i = 0; i < dlg_min(s->params.count, DLG_MAX_NESTING); i++)
    params =
        dlg_ir_format(c, "%s%s%s", params, i ? ", " : "", dlg_ir_type_name(c, s->params.items[i]));
  return dlg_ir_format(c, "%s (*)(%s)", dlg_ir_type_name(c, s->result), params);
}

/* `params` are variables. There is one signature for each list of types. */
static cu_signature *signature_of(ir_compiler *c, const dlg_token *at, const ir_type *result,
                                  ir_list params) {
  ir_list types = {0};
  bool is_dependent = result->is_dependent;
  void **slot = dlg_ir_slot(c, &c->cuda->signatures, result->bare, 0);
  for (size_t i = 0; i < params.count; i++) {
    const ir_type *type = ((const ir_variable *)params.items[i])->type->bare;
    is_dependent |= type->is_dependent;
    slot = dlg_ir_slot(c, slot, type, 0);
    dlg_ir_push(c, &types, type);
  }
  if (is_dependent) ir_refuse(c, at, "deducing the type of a pointer to a function");
  if (*slot) return *slot;
  cu_signature *s = dlg_ir_alloc(c, sizeof *s);
  *s = (cu_signature){.result = result->bare, .params = types};
  ir_record *record = dlg_cu_new_record(c, IR_ENUM, at, name_of(c, s));
  record->underlying = dlg_ir_basic(c, IR_ULONG);
  record->is_complete = record->cuda->is_scoped = true;
  record->cuda->scope = dlg_cu_new_scope(c, c->cuda->global);
  record->cuda->signature = s;
  s->pointer = record->type;
  dlg_ir_push(c, &c->cuda->signatures, s);
  return *slot = s;
}

const ir_type *dlg_cu_read_function_pointer(ir_compiler *c, const ir_type *result) {
  const ir_place outside = c->here;
  const dlg_token *open = dlg_parse_expect(c, "(");
  ir_list params = {0};
  c->here.scope = dlg_cu_new_scope(c, outside.scope);
  c->here.in_angles = false;
  dlg_ir_descend(c);
  if (dlg_parse_sees(c, "void") && dlg_is(c->here.at + 1, ")")) dlg_parse_take(c);
  if (dlg_cu_find_dots(c, c->here.at, ")"))
    ir_refuse(c, open, "a pointer to a function with variable arguments");
  while (!dlg_parse_accept(c, ")")) {
    if (params.count) dlg_parse_expect(c, ",");
    dlg_ir_push(c, &params, dlg_cu_read_parameter(c));
  }
  dlg_ir_ascend(c);
  c->here.scope = outside.scope;
  c->here.in_angles = outside.in_angles;
  return signature_of(c, open, result, params)->pointer;
}

/* ---- Values ---- */

static cu_signature *signature_of_function(ir_compiler *c, const dlg_token *at, ir_function *f) {
  const ir_function *defined = f->result->is_dependent ? dlg_cu_definition(c, f) : NULL;
  return signature_of(c, at, (defined ? defined : f)->result, f->params);
}

/* A function may be declared many times, and has one number. */
static const void *identity_of(ir_compiler *c, const ir_function *f) {
  const cu_declaration *d = f->cuda->declaration;
  return d->header ? (const void *)f : dlg_ir_slot(c, d->home, d->spelling, IR_CALL);
}

ir_node *dlg_cu_function_pointer(ir_compiler *c, const dlg_token *at, ir_function *function) {
  if (function->cuda->declaration->flags & CU_IS_KERNEL) ir_refuse(c, at, "a pointer to a kernel");
  cu_signature *s = signature_of_function(c, at, function);
  target **known = (target **)dlg_ir_slot(c, s, identity_of(c, function), 0);
  if (!*known) {
    *known = dlg_ir_alloc(c, sizeof **known);
    **known = (target){function, ++c->cuda->pointed_to};
    dlg_ir_push(c, &s->targets, *known);
  }
  return dlg_ir_integer(c, at, s->pointer, (*known)->number);
}

/* NULL unless the type is an instance of the library's __function. */
static ir_function *function_behind(ir_compiler *c, const ir_type *object) {
  const cu_record *record = object->kind == IR_RECORD ? object->record->cuda : NULL;
  if (!record || !record->origin || !ir_is_in_library(c, record->origin->name) ||
      !dlg_is(record->origin->name, "__function"))
    return NULL;
  return (ir_function *)(uintptr_t)((const ir_type *)record->arguments.items[0])->constant;
}

bool dlg_cu_stands_for_pointer(ir_compiler *c, const ir_type *object, const ir_type *pointer) {
  ir_function *f = function_behind(c, object);
  return f && dlg_cu_points_to_function(pointer) &&
         signature_of_function(c, f->at, f)->pointer == pointer;
}

/* Such an object is empty, but what leads to it may have effects. */
ir_node *dlg_cu_pointer_of_object(ir_compiler *c, ir_node *object) {
  ir_node *pointer = dlg_cu_function_pointer(c, object->at, function_behind(c, object->type));
  bool is_named = object->kind == IR_CALL && ir_is_in_library(c, object->call.function->at);
  return is_named || !object->has_effects
             ? pointer
             : dlg_ir_sequence(c, object->at, IR_NODES(object, pointer));
}

/* ---- Calls ---- */

static const ir_type *type_of_call(ir_compiler *c, const cu_signature *s) {
  return s->result->kind == IR_REFERENCE ? dlg_ir_pointer(c, s->result->of) : s->result;
}

static ir_node *case_for(ir_compiler *c, const cu_signature *s, const target *t) {
  const ir_list *params = &s->dispatcher->params;
  const dlg_token *at = t->function->at;
  ir_node *call = dlg_ir_call(c, at, t->function, type_of_call(c, s));
  for (size_t i = 1; i < params->count; i++)
    dlg_ir_append(c, call, dlg_ir_use(c, at, params->items[i]));
  ir_node *is_meant = dlg_ir_binary(c, IR_EQUAL, dlg_ir_use(c, at, params->items[0]),
                                    dlg_ir_integer(c, at, s->pointer, t->number));
  ir_node *then = call->type->kind == IR_VOID
                      ? dlg_ir_block_of(c, at, IR_NODES(call, dlg_ir_return(c, at, NULL)))
                      : dlg_ir_return(c, at, call);
  return dlg_ir_if(c, is_meant, then, NULL);
}

static void write_dispatcher(ir_compiler *c, cu_signature *s) {
  ir_function *f = s->dispatcher;
  f->body = dlg_ir_block(c, f->at);
  for (s->dispatched = 0; s->dispatched < s->targets.count; s->dispatched++)
    dlg_ir_append(c, f->body, case_for(c, s, s->targets.items[s->dispatched]));
  dlg_ir_append(c, f->body,
                dlg_ir_failure(c, f->at, "a call through a pointer to no function of its type"));
}

/* An object that is destroyed is passed by its address, which the types do not show. */
static const ir_type *passable(ir_compiler *c, const dlg_token *at, const ir_type *type) {
  if (type->kind == IR_RECORD && dlg_cu_has_lifetime(dlg_cu_complete(c, at, type)))
    ir_refuse(c, at,
              "passing an object with a destructor or a copy constructor through a pointer to a "
              "function");
  return type;
}

static ir_function *dispatcher_of(ir_compiler *c, const dlg_token *at, cu_signature *s) {
  if (s->dispatcher) return s->dispatcher;
  ir_function *f = dlg_ir_alloc(c, sizeof *f);
  *f = (ir_function){.at = at,
                     .name = "dispatch",
                     .result = passable(c, at, s->result),
                     .cuda = dlg_ir_alloc(c, sizeof *f->cuda)};
  *f->cuda = (cu_function){.definition = f, .is_dispatcher = true};
  dlg_ir_push(c, &f->params, dlg_ir_new_variable(c, at, "which", s->pointer, IR_AUTOMATIC));
  for (size_t i = 0; i < s->params.count; i++)
    dlg_ir_push(
        c, &f->params,
        dlg_ir_new_variable(c, at, "given", passable(c, at, s->params.items[i]), IR_AUTOMATIC));
  s->dispatcher = f;
  write_dispatcher(c, s);
  return f;
}

ir_node *dlg_cu_call_through(ir_compiler *c, ir_node *pointer, const ir_node *args) {
  cu_signature *s = pointer->type->record->cuda->signature;
  if (args->given.count != s->params.count)
    dlg_ir_fail(c, IR_MISMATCH, args->at, "'%s' takes %zu arguments", s->pointer->record->name,
                s->params.count);
  ir_node *call = dlg_ir_call(c, args->at, dispatcher_of(c, args->at, s), type_of_call(c, s));
  dlg_ir_append(c, call, dlg_cu_value(c, pointer));
  for (size_t i = 0; i < s->params.count; i++)
    dlg_ir_append(c, call, dlg_cu_convert(c, args->given.items[i], s->params.items[i]));
  return s->result->kind == IR_REFERENCE ? dlg_cu_referent(c, call, s->result) : call;
}

bool dlg_cu_update_dispatchers(ir_compiler *c) {
  bool has_news = false;
  for (size_t i = 0; i < c->cuda->signatures.count; i++) {
    cu_signature *s = c->cuda->signatures.items[i];
    dlg_ir_spend(c, 1);
    if (!s->dispatcher || s->dispatched == s->targets.count) continue;
    write_dispatcher(c, s);
    has_news = true;
  }
  return has_news;
}
