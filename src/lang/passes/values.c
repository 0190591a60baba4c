/* Works out the expressions of a kernel as sums, and notes the accesses in them. */
#include "lang/passes/walk.h"

/* Calls of plain functions multiply, since they share their copies; so only some are followed. */
enum { MOST_PLAIN_CALLS = 2000, DEEPEST_PLAIN_CALL = 256 };

/* ---- Variables ---- */

static bool is_number(const ir_type *type) {
  return dlg_ir_is_integer(type) || dlg_ir_is_pointer(type);
}

/* Whether all that changes it is in plain sight. */
static bool is_tracked(const walker *w, const ir_variable *variable) {
  if (variable->storage > IR_TEMPORARY || !variable->region || !is_number(variable->type))
    return false;
  unsigned uses = dlg_region_root(variable->region)->uses;
  return !(uses & IR_IS_WRITTEN) || !(uses & IR_IS_POINTED_TO || w->f->has_gotos);
}

const ir_variable *dlg_walk_tracked_in(const walker *w, const ir_node *place) {
  return place->kind == IR_VARIABLE && is_tracked(w, place->variable) ? place->variable : NULL;
}

const ir_sum *dlg_walk_held_by(walker *w, const ir_variable *variable) {
  const ir_sum *value = *known(w, variable, VALUE);
  return value ? value : dlg_any_value(w->a);
}

void dlg_walk_set(walker *w, const ir_variable *variable, const ir_sum *value) {
  change *made = dlg_ir_alloc(w->c, sizeof *made);
  *made = (change){variable, *known(w, variable, VALUE)};
  dlg_ir_push(w->c, &w->changes, made);
  *known(w, variable, VALUE) = value;
}

void dlg_walk_take_back(walker *w, size_t since) {
  for (size_t i = w->changes.count; i-- > since;) {
    const change *made = w->changes.items[i];
    *known(w, made->variable, VALUE) = made->before;
  }
}

void dlg_walk_forget_changes(walker *w, size_t since) {
  const void *key = dlg_ir_new_key(w->c);
  size_t kept = dlg_min(since, w->changes.count);
  for (size_t i = since; i < w->changes.count; i++) {
    change *made = w->changes.items[i];
    if (!dlg_ir_is_first(w->c, key, made->variable)) continue;
    *known(w, made->variable, VALUE) = dlg_any_value(w->a);
    w->changes.items[kept++] = made;
  }
  w->changes.count = kept;
}

const ir_sum *dlg_walk_new_object(walker *w, ir_space space) {
  ir_sources sources = {.axes = space == IR_PRIVATE ? ALONG_X : 0, .is_obscure = true};
  ir_symbol *object = dlg_new_symbol(w->a, IR_OBJECT, sources);
  object->space = space;
  if (space != IR_PRIVATE) object->sources.newest = 0;
  return dlg_sum_of(w->c, object);
}

static const ir_sum *address_of_variable(walker *w, const ir_variable *variable) {
  const ir_sum **address =
      known(w, variable->storage == IR_DYNAMIC_SHARED ? NULL : variable, ADDRESS);
  bool is_shared = variable->storage == IR_SHARED || variable->storage == IR_DYNAMIC_SHARED;
  if (!*address)
    *address = dlg_walk_new_object(w, variable->storage <= IR_TEMPORARY ? IR_PRIVATE
                                      : is_shared                       ? IR_LOCAL
                                                                        : IR_GLOBAL);
  return *address;
}

void dlg_walk_declare(walker *w, const ir_variable *variable, const ir_sum *value) {
  *known(w, variable, VALUE) = value ? value : dlg_any_value(w->a);
  if (variable->storage <= IR_TEMPORARY) *known(w, variable, ADDRESS) = NULL;
}

/* ---- Memory ---- */

static const ir_sum *in_bytes(walker *w, const ir_type *pointer, const ir_sum *count) {
  size_t size = pointer->of->kind == IR_VOID ? 1 : dlg_ir_size(pointer->of);
  return operate(w, IR_MULTIPLY, count, number(w, size));
}

static const ir_sum *locate(walker *w, ir_node *place, const ir_guard **bounds);

/* People walk through a whole matrix from its first row, so that row has no bounds. */
DLG_NOINLINE static const ir_sum *locate_element(walker *w, const ir_node *pointer,
                                                 const ir_guard **bounds) {
  ir_node *array = pointer->binary.left->place;
  const ir_sum *start = locate(w, array, bounds), *index = dlg_walk_value(w, pointer->binary.right);
  if (array->type->length > 1 && (array->kind == IR_VARIABLE || !dlg_sum_symbol(start))) {
    *bounds = dlg_guarded(w->a, *bounds, IR_IS_NATURAL, index);
    *bounds = dlg_guarded(w->a, *bounds, IR_IS_NATURAL,
                          operate(w, IR_SUBTRACT, number(w, array->type->length - 1), index));
  }
  return operate(w, IR_ADD, start, in_bytes(w, pointer->type, index));
}

static const ir_sum *locate(walker *w, ir_node *place, const ir_guard **bounds) {
  if (place->kind == IR_VARIABLE) return address_of_variable(w, place->variable);
  if (place->kind == IR_MEMBER) {
    const ir_sum *object = locate(w, place->member.object, bounds);
    return operate(w, IR_ADD, object, number(w, place->member.field->offset));
  }
  if (place->kind != IR_DEREFERENCE) {
    dlg_walk_value(w, place);
    return dlg_walk_new_object(w, IR_PRIVATE);
  }
  ir_node *pointer = place->pointer;
  bool is_element = ir_is_binary(pointer, IR_ADD) && pointer->binary.left->kind == IR_DECAY;
  return is_element ? locate_element(w, pointer, bounds) : dlg_walk_value(w, pointer);
}

static ir_access *access_to(walker *w, ir_node *place) {
  ir_access *access = dlg_ir_alloc(w->c, sizeof *access);
  access->bounds = w->guards;
  access->address = locate(w, place, &access->bounds);
  access->memory = place->region ? dlg_region_root(place->region) : NULL;
  access->size = place->type->kind == IR_VOID ? 1 : dlg_ir_size(place->type);
  return access;
}

/* Lanes that read one address together get one value. */
DLG_NOINLINE static const ir_sum *load(walker *w, const ir_access *access, const ir_type *type) {
  if (!access->memory) return NULL;
  dlg_walk_note(w, access);
  if (!is_number(type)) return NULL;
  const ir_sum *value =
      access->memory->uses & IR_IS_WRITTEN
          ? dlg_sum_of(w->c, dlg_new_symbol(w->a, IR_SOME_VALUE, dlg_sources_of(access->address)))
          : dlg_function_value(w->a, type->bare, access->address, access->address);
  ir_sources *sources = &dlg_sum_symbol(value)->sources;
  sources->is_obscure = true;
  sources->is_loaded = sources->axes;
  return value;
}

static const ir_sum *converted(walker *w, const ir_sum *value, const ir_type *from,
                               const ir_type *to) {
  if (!value || !is_number(to)) return NULL;
  if (dlg_ir_is_pointer(to) || dlg_ir_size(to) >= dlg_min(dlg_ir_size(from), sizeof(int32_t)))
    return value;
  return dlg_function_value(w->a, to, value, number(w, 0));
}

const ir_sum *dlg_walk_updated(walker *w, const ir_node *store, const ir_sum *before,
                               const ir_sum *given) {
  const ir_type *type = store->store.place->type;
  if (ir_is_plain_store(store)) return given;
  if (type->kind == IR_POINTER) given = in_bytes(w, type, given);
  return converted(w, operate(w, store->store.op, before, given), dlg_ir_basic(w->c, IR_LONG),
                   type);
}

DLG_NOINLINE static const ir_sum *of_store(walker *w, ir_node *node) {
  ir_node *place = node->store.place;
  const ir_sum *given = node->store.value ? dlg_walk_value(w, node->store.value) : number(w, 1);
  const ir_variable *variable = dlg_walk_tracked_in(w, place);
  if (variable) {
    const ir_sum *before = dlg_walk_held_by(w, variable),
                 *after = dlg_walk_updated(w, node, before, given);
    dlg_walk_set(w, variable, after ? after : dlg_any_value(w->a));
    return node->kind == IR_POSTFIX ? before : dlg_walk_held_by(w, variable);
  }
  ir_access *access = access_to(w, place);
  if (!ir_is_plain_store(node)) load(w, access, place->type);
  access->writes = true;
  access->store = w->is_in_recursion ? NULL : node;
  if (node->store.is_in_lockstep)
    dlg_walk_pass_barrier(w);
  else if (access->memory)
    dlg_walk_note(w, access);
  return ir_is_plain_store(node) ? given : NULL;
}

/* ---- Calls ---- */

/* The arguments are all worked out first, since one may call the same plain function. */
DLG_NOINLINE static const ir_sum *of_call(walker *w, const ir_node *call) {
  const ir_function *f = call->call.function;
  const ir_sum **args = dlg_ir_alloc(w->c, (call->call.args.count + 1) * sizeof *args);
  for (size_t i = 0; i < call->call.args.count; i++)
    args[i] = dlg_walk_value(w, call->call.args.items[i]);
  if (f->is_plain ? !is_number(call->type) || w->depth > DEEPEST_PLAIN_CALL ||
                        w->plain_calls++ > MOST_PLAIN_CALLS
                  : w->is_looking_ahead)
    return NULL;
  for (size_t i = 0; i < call->call.args.count && i < f->params.count; i++)
    dlg_walk_declare(w, f->params.items[i], args[i]);
  return dlg_walk_function(w, f);
}

/* A plain function may have been printed for another kernel, and so have gone through indices.c. */
static const ir_sum *of_position(walker *w, const ir_node *call) {
  ir_built_in which = call->built_in.which;
  const ir_node *axis = call->built_in.args.count ? call->built_in.args.items[0] : NULL;
  if (axis && axis->kind == IR_INTEGER && axis->integer < 3 && which != IR_FN_GLOBAL_ID)
    return dlg_position_value(w->a, which, axis->integer);
  const ir_sum *x = dlg_position_value(w->a, IR_FN_LOCAL_ID, 0);
  if (which == IR_FN_X_IN_WARP) return operate(w, IR_REMAINDER, x, w->a->warp->right);
  if (which == IR_FN_WARP_IN_ROW) return dlg_sum_of(w->c, w->a->warp);
  if (which != IR_FN_X_IN_GRID) return NULL;
  const ir_sum *block = dlg_position_value(w->a, IR_FN_GROUP_ID, 0);
  return operate(w, IR_ADD, x, operate(w, IR_MULTIPLY, block, w->a->thread[0]->right));
}

DLG_NOINLINE static void note_atomic(walker *w, const ir_node *pointer, const ir_sum *address) {
  dlg_walk_note(w, &(ir_access){.memory = dlg_region_root(pointer->target),
                                .writes = true,
                                .is_atomic = true,
                                .size = dlg_ir_size(pointer->type->of),
                                .address = address,
                                .bounds = w->guards});
}

DLG_NOINLINE static const ir_sum *of_built_in(walker *w, const ir_node *call) {
  if (ir_has_nature(call, IR_POSITION)) return of_position(w, call);
  const void *what = &dlg_ir_built_ins[call->built_in.which];
  const ir_sum *first = NULL, *result = number(w, 0);
  IR_FOR_CHILDREN (arg, call) {
    const ir_sum *value = dlg_walk_value(w, *arg);
    if (arg == call->built_in.args.items) first = value;
    result = result && value ? dlg_function_value(w->a, what, result, value) : NULL;
  }
  if (ir_has_nature(call, IR_ATOMIC) && first) note_atomic(w, call->built_in.args.items[0], first);
  if (ir_is_collective(call) && !w->is_looking_ahead) dlg_walk_pass_barrier(w);
  return ir_has_nature(call, IR_PURE) ? result : NULL;
}

/* ---- Expressions ---- */

/* Of `left && right`, or of one side of a choice: what is worked out only under a condition. */
DLG_NOINLINE static const ir_sum *value_if(walker *w, ir_node *node, const ir_sum *condition,
                                           bool holds) {
  const ir_guard *guards = w->guards;
  size_t changes = w->changes.count;
  past before = w->now;
  w->guards = dlg_assume(w->a, guards, condition, holds);
  const ir_sum *value = dlg_walk_value(w, node);
  w->guards = guards;
  if (node->has_effects) dlg_walk_merge(w, &w->now, &before);
  dlg_walk_forget_changes(w, changes);
  return value;
}

DLG_NOINLINE static const ir_sum *of_choice(walker *w, const ir_node *node) {
  const ir_sum *condition = dlg_walk_value(w, node->choice.condition);
  const ir_sum *yes = value_if(w, node->choice.yes, condition, true);
  const ir_sum *no = value_if(w, node->choice.no, condition, false);
  if (!yes || !no) return NULL;
  return dlg_function_value(w->a, w, condition, dlg_function_value(w->a, w->a, yes, no));
}

DLG_NOINLINE static const ir_sum *combined(walker *w, const ir_node *node, const ir_sum *left,
                                           const ir_sum *right) {
  const ir_type *type = node->binary.left->type;
  ir_operator op = node->binary.op;
  if (!left || !right) return NULL;
  if (node->type->kind == IR_POINTER) return operate(w, op, left, in_bytes(w, type, right));
  bool compares = dlg_ir_operators[op].compares;
  /* `t - 1 < n` is a test of both ends, if it is unsigned. */
  bool may_wrap = compares && !ir_is_equality(op) && !dlg_ir_is_signed(type) &&
                  (dlg_sum_coefficient(left, NULL) < 0 || dlg_sum_coefficient(right, NULL) < 0);
  if (may_wrap || (type->kind == IR_POINTER && !compares))
    return dlg_function_value(w->a, node, left, right);
  return operate(w, op, left, right);
}

static const ir_sum *of_binary(walker *w, const ir_node *node) {
  const ir_sum *left = dlg_walk_value(w, node->binary.left);
  const ir_sum *right = node->kind == IR_LOGICAL
                            ? value_if(w, node->binary.right, left, node->binary.op == IR_AND)
                            : dlg_walk_value(w, node->binary.right);
  return combined(w, node, left, right);
}

DLG_NOINLINE static const ir_sum *of_unary(walker *w, const ir_node *node) {
  const ir_sum *operand = dlg_walk_value(w, node->unary.operand);
  switch (node->unary.op) {
  case IR_NOT: return operate(w, IR_EQUAL, operand, number(w, 0));
  case IR_NEGATE: return operate(w, IR_SUBTRACT, number(w, 0), operand);
  case IR_COMPLEMENT: return operate(w, IR_SUBTRACT, number(w, UINT64_MAX), operand);
  default: return operand;
  }
}

DLG_NOINLINE const ir_sum *dlg_walk_of_parts(walker *w, const ir_node *node) {
  const ir_sum *last = NULL;
  IR_FOR_CHILDREN (part, node)
    last = dlg_walk_value(w, *part);
  return node->kind == IR_SEQUENCE ? last : NULL;
}

DLG_NOINLINE static const ir_sum *of_place(walker *w, ir_node *node) {
  const ir_guard *bounds = NULL;
  if (node->kind == IR_ADDRESS || node->kind == IR_DECAY) return locate(w, node->place, &bounds);
  if (node->kind != IR_VARIABLE || node->variable->storage > IR_TEMPORARY)
    return load(w, access_to(w, node), node->type);
  return is_tracked(w, node->variable) ? dlg_walk_held_by(w, node->variable) : NULL;
}

/* A long chain of operators stacks this frame up, so the cases with large frames stay calls. */
static const ir_sum *of_expression(walker *w, ir_node *node) {
  switch (node->kind) {
  case IR_INTEGER:
    return number(w,
                  dlg_ir_size(node->type) == 4 ? (uint64_t)(int32_t)node->integer : node->integer);
  case IR_VARIABLE:
  case IR_MEMBER:
  case IR_DEREFERENCE:
  case IR_ADDRESS:
  case IR_DECAY: return of_place(w, node);
  case IR_CAST:
    return converted(w, dlg_walk_value(w, node->source), node->source->type, node->type);
  case IR_UNARY: return of_unary(w, node);
  case IR_BINARY:
  case IR_LOGICAL: return of_binary(w, node);
  case IR_CHOICE: return of_choice(w, node);
  case IR_ASSIGN:
  case IR_POSTFIX: return of_store(w, node);
  case IR_CALL: return of_call(w, node);
  case IR_BUILT_IN: return of_built_in(w, node);
  case IR_AGGREGATE: return NULL;
  default: return dlg_walk_of_parts(w, node);
  }
}

const ir_sum *dlg_walk_value(walker *w, ir_node *node) {
  descend(w, node);
  const ir_sum *value = of_expression(w, node);
  w->depth--;
  return is_number(node->type) ? or_any(w, value) : NULL;
}
