/* Walks a kernel as one lane would run it, with a sum for each integer and pointer, and lists the
 * pairs of accesses that no barrier parts.
 *
 *     for (int i = t; i < n; i += 32)    i is t + 32 * round, and n - i - 1 is natural
 *       s[i] = in[i];                    a store to s + 4 * t + 128 * round
 *     sum = s[0];                        a read of s, which makes a pair with that store */
#include "lang/passes/accesses.h"

enum {
  MAX_DEPTH = 2 * IR_MAX_HEIGHT, /* a call is followed into its function */
  MOST_ALIKE = 32,               /* reads, or stores, of one memory that are told apart */
  MOST_PLAIN_CALLS = 2000,       /* that are followed; their copies are shared, so they multiply */
  DEEPEST_PLAIN_CALL = 256
};

typedef struct link {
  const struct link *next;
  ir_access *access;
} link;

/* What may have happened since the last barrier, on any way that leads to some place. */
typedef struct past {
  const link *accesses;
  uint64_t heads; /* a bit for each loop around it whose round may have started since then */
  bool is_reached;
} past;

/* A loop, a switch or a function. */
typedef struct construct {
  struct construct *outer;
  ir_kind kind; /* IR_LOOP, IR_SWITCH or IR_CALL */
  uint64_t head;
  size_t since, time, changes; /* the numbers of symbols, accesses and changes before it */
  const ir_guard *guards;
  past entered, left, again; /* the last by a continue or a goto */
  const link *exposed;       /* what a round may do before its first barrier */
  const ir_sum *result;
  size_t returns;
  bool goes_back;
} construct;

typedef struct change {
  const ir_variable *variable;
  const ir_sum *before;
} change;

typedef struct walker {
  ir_algebra *a;
  ir_compiler *c;
  const ir_function *f;
  construct *inside;
  past now;
  const ir_guard *guards;
  const ir_spot *spot;
  ir_list pairs, changes;
  size_t time, merges, depth, loops, plain_calls;
  bool is_looking_ahead; /* at an expression that is not being run */
  bool is_in_recursion;  /* where threads cannot wait */
} walker;

static const ir_sum *value_of(walker *w, ir_node *node);
static void follow(walker *w, ir_node *node);

/* ---- The past ---- */

static const link *linked(walker *w, ir_access *access, const link *next) {
  link *first = dlg_ir_alloc(w->c, sizeof *first);
  *first = (link){next, access};
  return first;
}

static void merge(walker *w, past *into, const past *from) {
  into->heads |= from->heads;
  into->is_reached |= from->is_reached;
  if (!into->accesses) into->accesses = from->accesses;
  if (into->accesses == from->accesses) return;
  w->merges++;
  for (const link *each = into->accesses; each; each = each->next)
    each->access->merged = w->merges;
  for (const link *each = from->accesses; each; each = each->next)
    if (each->access->merged != w->merges) into->accesses = linked(w, each->access, into->accesses);
}

static void jump_to(walker *w, past *target) {
  merge(w, target, &w->now);
  w->now = (past){0};
}

static void pass_barrier(walker *w) {
  w->now = (past){.is_reached = w->now.is_reached};
}

static bool are_alike(const ir_access *a, const ir_access *b) {
  return a->memory == b->memory && a->writes == b->writes && a->is_atomic == b->is_atomic;
}

/* Where there are too many alike, the first or the last stands for them, without its address. */
static const link *with_access(walker *w, const link *list, ir_access *access, bool keeps_first) {
  const ir_access *kept = access;
  size_t alike = 0;
  for (const link *each = list; each; each = each->next) {
    if (!are_alike(each->access, access)) continue;
    alike++;
    if (keeps_first && each->access->time < kept->time) kept = each->access;
  }
  if (alike < MOST_ALIKE) return linked(w, access, list);
  ir_access *many = dlg_ir_alloc(w->c, sizeof *many);
  *many = *kept;
  many->address = NULL;
  const link *rest = NULL;
  for (const link *each = list; each; each = each->next)
    if (!are_alike(each->access, access)) rest = linked(w, each->access, rest);
  return linked(w, many, rest);
}

static void add_pair(walker *w, ir_pair pair) {
  if (pair.first->memory != pair.second->memory || !(pair.first->writes || pair.second->writes) ||
      (pair.first->is_atomic && pair.second->is_atomic))
    return;
  ir_pair *kept = dlg_ir_alloc(w->c, sizeof *kept);
  *kept = pair;
  dlg_ir_push(w->c, &w->pairs, kept);
}

/* Where all pointers share one region, an address may yet tell its space. */
static ir_space space_at(const ir_region *memory, const ir_sum *address) {
  for (size_t i = 0; i < address->count; i++)
    IR_FOR_FACTORS (factor, address->terms[i])
      if ((*factor)->kind == IR_OBJECT) return (*factor)->space;
  return memory->space;
}

static void note(walker *w, const ir_access *given) {
  ir_space space = space_at(given->memory, given->address);
  if (w->is_looking_ahead || !(given->memory->uses & IR_IS_WRITTEN) ||
      (space != IR_LOCAL && space != IR_GLOBAL))
    return;
  ir_access *access = dlg_ir_alloc(w->c, sizeof *access);
  *access = *given;
  access->is_shared = space == IR_LOCAL;
  access->time = ++w->time;
  access->guards = w->guards;
  access->spot = w->spot;
  for (const link *each = w->now.accesses; each; each = each->next) {
    ir_access *earlier = each->access;
    if (!earlier->writes && access->writes && earlier->address &&
        dlg_sums_are_equal(earlier->address, access->address))
      earlier->update = access->update = access;
    add_pair(w, (ir_pair){earlier, access, SIZE_MAX, NULL});
  }
  w->now.accesses = with_access(w, w->now.accesses, access, false);
  for (construct *in = w->inside; in; in = in->outer)
    if (w->now.heads & in->head) in->exposed = with_access(w, in->exposed, access, true);
}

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

static const ir_variable *tracked_in(const walker *w, const ir_node *place) {
  return place->kind == IR_VARIABLE && is_tracked(w, place->variable) ? place->variable : NULL;
}

enum { VALUE, ADDRESS };

static const ir_sum **known(walker *w, const ir_variable *variable, int what) {
  return (const ir_sum **)dlg_ir_slot(w->c, variable, w->a->key, (uint64_t)what);
}

static const ir_sum *held_by(walker *w, const ir_variable *variable) {
  const ir_sum *value = *known(w, variable, VALUE);
  return value ? value : dlg_any_value(w->a);
}

static void set(walker *w, const ir_variable *variable, const ir_sum *value) {
  change *made = dlg_ir_alloc(w->c, sizeof *made);
  *made = (change){variable, *known(w, variable, VALUE)};
  dlg_ir_push(w->c, &w->changes, made);
  *known(w, variable, VALUE) = value;
}

static void take_back(walker *w, size_t since) {
  for (size_t i = w->changes.count; i-- > since;) {
    const change *made = w->changes.items[i];
    *known(w, made->variable, VALUE) = made->before;
  }
}

/* Where ways join, a variable that one of them has changed may hold anything. Each stays listed
 * once, for the joins further out. */
static void forget_changes(walker *w, size_t since) {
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

static const ir_sum *new_object(walker *w, ir_space space) {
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
    *address = new_object(w, variable->storage <= IR_TEMPORARY ? IR_PRIVATE
                             : is_shared                       ? IR_LOCAL
                                                               : IR_GLOBAL);
  return *address;
}

/* `value` may be NULL. */
static void declare(walker *w, const ir_variable *variable, const ir_sum *value) {
  *known(w, variable, VALUE) = value ? value : dlg_any_value(w->a);
  if (variable->storage <= IR_TEMPORARY) *known(w, variable, ADDRESS) = NULL;
}

/* ---- Memory ---- */

static const ir_sum *number(walker *w, uint64_t value) {
  return dlg_constant_value(w->a, (int64_t)value);
}

static const ir_sum *operate(walker *w, ir_operator op, const ir_sum *left, const ir_sum *right) {
  return left && right ? dlg_operator_value(w->a, op, left, right) : NULL;
}

static const ir_sum *in_bytes(walker *w, const ir_type *pointer, const ir_sum *count) {
  size_t size = pointer->of->kind == IR_VOID ? 1 : dlg_ir_size(pointer->of);
  return operate(w, IR_MULTIPLY, count, number(w, size));
}

static const ir_sum *locate(walker *w, ir_node *place, const ir_guard **bounds);

/* People walk through a whole matrix from its first row, so that row has no bounds. */
DLG_NOINLINE static const ir_sum *locate_element(walker *w, const ir_node *pointer,
                                                 const ir_guard **bounds) {
  ir_node *array = pointer->binary.left->place;
  const ir_sum *start = locate(w, array, bounds), *index = value_of(w, pointer->binary.right);
  if (array->type->length > 1 && (array->kind == IR_VARIABLE || !dlg_sum_symbol(start))) {
    *bounds = dlg_guarded(w->a, *bounds, IR_IS_NATURAL, index);
    *bounds = dlg_guarded(w->a, *bounds, IR_IS_NATURAL,
                          operate(w, IR_SUBTRACT, number(w, array->type->length - 1), index));
  }
  return operate(w, IR_ADD, start, in_bytes(w, pointer->type, index));
}

static void descend(walker *w, const ir_node *node) {
  dlg_ir_spend(w->c, 1);
  if (++w->depth > MAX_DEPTH)
    dlg_ir_exceed(w->c, node->at, "the depth of operators, statements and calls", MAX_DEPTH);
}

static const ir_sum *locate(walker *w, ir_node *place, const ir_guard **bounds) {
  if (place->kind == IR_VARIABLE) return address_of_variable(w, place->variable);
  if (place->kind == IR_MEMBER) {
    const ir_sum *object = locate(w, place->member.object, bounds);
    return operate(w, IR_ADD, object, number(w, place->member.field->offset));
  }
  if (place->kind != IR_DEREFERENCE) {
    value_of(w, place);
    return new_object(w, IR_PRIVATE);
  }
  ir_node *pointer = place->pointer;
  bool is_element = ir_is_binary(pointer, IR_ADD) && pointer->binary.left->kind == IR_DECAY;
  return is_element ? locate_element(w, pointer, bounds) : value_of(w, pointer);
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
  note(w, access);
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

/* What a store leaves in a place that held `before`. */
static const ir_sum *updated(walker *w, const ir_node *store, const ir_sum *before,
                             const ir_sum *given) {
  const ir_type *type = store->store.place->type;
  if (ir_is_plain_store(store)) return given;
  if (type->kind == IR_POINTER) given = in_bytes(w, type, given);
  return converted(w, operate(w, store->store.op, before, given), dlg_ir_basic(w->c, IR_LONG),
                   type);
}

DLG_NOINLINE static const ir_sum *of_store(walker *w, ir_node *node) {
  ir_node *place = node->store.place;
  const ir_sum *given = node->store.value ? value_of(w, node->store.value) : number(w, 1);
  const ir_variable *variable = tracked_in(w, place);
  if (variable) {
    const ir_sum *before = held_by(w, variable), *after = updated(w, node, before, given);
    set(w, variable, after ? after : dlg_any_value(w->a));
    return node->kind == IR_POSTFIX ? before : held_by(w, variable);
  }
  ir_access *access = access_to(w, place);
  if (!ir_is_plain_store(node)) load(w, access, place->type);
  access->writes = true;
  access->store = w->is_in_recursion ? NULL : node;
  if (node->store.is_in_lockstep)
    pass_barrier(w);
  else if (access->memory)
    note(w, access);
  return ir_is_plain_store(node) ? given : NULL;
}

/* ---- Calls ---- */

static construct *enter(walker *w, ir_kind kind) {
  construct *in = dlg_ir_alloc(w->c, sizeof *in);
  in->outer = w->inside;
  in->kind = kind;
  in->since = w->a->next_number;
  in->time = w->time;
  in->changes = w->changes.count;
  in->guards = w->guards;
  in->entered = w->now;
  return w->inside = in;
}

static void start_rounds(walker *w, construct *in) {
  in->head = (uint64_t)1 << dlg_min(w->loops++, 63);
  w->now.heads |= in->head;
}

/* `end` is the past with which another round starts. */
static void end_rounds(walker *w, construct *in, const past *end, ir_node *body) {
  for (const link *first = end->accesses; first; first = first->next)
    for (const link *second = in->exposed; second && first->access->time > in->time;
         second = second->next)
      add_pair(w, (ir_pair){first->access, second->access, in->since, body});
  if (in->left.heads & in->head) merge(w, &in->left, end);
  if (--w->loops < 63) in->left.heads &= ~in->head;
}

static void leave(walker *w) {
  w->now = w->inside->left;
  w->guards = w->inside->guards;
  w->inside = w->inside->outer;
}

static const ir_sum *follow_function(walker *w, const ir_function *f) {
  const ir_function *caller = w->f;
  bool is_in_recursion = w->is_in_recursion;
  construct *in = enter(w, IR_CALL);
  w->f = f;
  w->is_in_recursion |= f->is_recursive;
  if (f->has_gotos) start_rounds(w, in);
  follow(w, f->body);
  jump_to(w, &in->left);
  if (f->has_gotos) end_rounds(w, in, in->goes_back ? &in->again : &w->now, NULL);
  leave(w);
  w->changes.count = in->changes;
  w->f = caller;
  w->is_in_recursion = is_in_recursion;
  return in->returns == 1 ? in->result : NULL;
}

/* The arguments are all worked out first, since one may call the same plain function. */
DLG_NOINLINE static const ir_sum *of_call(walker *w, const ir_node *call) {
  const ir_function *f = call->call.function;
  const ir_sum **args = dlg_ir_alloc(w->c, (call->call.args.count + 1) * sizeof *args);
  for (size_t i = 0; i < call->call.args.count; i++)
    args[i] = value_of(w, call->call.args.items[i]);
  if (f->is_plain ? !is_number(call->type) || w->depth > DEEPEST_PLAIN_CALL ||
                        w->plain_calls++ > MOST_PLAIN_CALLS
                  : w->is_looking_ahead)
    return NULL;
  for (size_t i = 0; i < call->call.args.count && i < f->params.count; i++)
    declare(w, f->params.items[i], args[i]);
  return follow_function(w, f);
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
  note(w, &(ir_access){.memory = dlg_region_root(pointer->target),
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
    const ir_sum *value = value_of(w, *arg);
    if (arg == call->built_in.args.items) first = value;
    result = result && value ? dlg_function_value(w->a, what, result, value) : NULL;
  }
  if (ir_has_nature(call, IR_ATOMIC) && first) note_atomic(w, call->built_in.args.items[0], first);
  if (ir_is_collective(call) && !w->is_looking_ahead) pass_barrier(w);
  return ir_has_nature(call, IR_PURE) ? result : NULL;
}

/* ---- Expressions ---- */

static const ir_sum *or_any(walker *w, const ir_sum *value) {
  return value ? value : dlg_any_value(w->a);
}

/* Follows one way of a branch. Returns the guards at its end, or NULL if it has none. */
static const ir_guard *follow_way(walker *w, ir_node *way, const ir_sum *condition, bool holds) {
  const ir_guard *guards = w->guards;
  w->guards = dlg_assume(w->a, guards, condition, holds);
  follow(w, way);
  const ir_guard *at_end = w->now.is_reached ? w->guards : NULL;
  w->guards = guards;
  return at_end;
}

DLG_NOINLINE static void follow_branch(walker *w, const ir_sum *condition, ir_node *yes,
                                       ir_node *no) {
  if (ir_sum_is_number(condition) && w->inside->kind != IR_SWITCH && !w->f->has_gotos) {
    follow(w, condition->count ? yes : no);
    return;
  }
  size_t changes = w->changes.count;
  past before = w->now;
  const ir_guard *one = follow_way(w, yes, condition, true);
  past after = w->now;
  w->now = before;
  take_back(w, changes);
  const ir_guard *other = follow_way(w, no, condition, false);
  merge(w, &w->now, &after);
  forget_changes(w, changes);
  if (!one != !other) w->guards = one ? one : other;
}

/* Of `left && right`, or of one side of a choice: what is worked out only under a condition. */
DLG_NOINLINE static const ir_sum *value_if(walker *w, ir_node *node, const ir_sum *condition,
                                           bool holds) {
  const ir_guard *guards = w->guards;
  size_t changes = w->changes.count;
  past before = w->now;
  w->guards = dlg_assume(w->a, guards, condition, holds);
  const ir_sum *value = value_of(w, node);
  w->guards = guards;
  if (node->has_effects) merge(w, &w->now, &before);
  forget_changes(w, changes);
  return value;
}

DLG_NOINLINE static const ir_sum *of_choice(walker *w, const ir_node *node) {
  const ir_sum *condition = value_of(w, node->choice.condition);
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
  const ir_sum *left = value_of(w, node->binary.left);
  const ir_sum *right = node->kind == IR_LOGICAL
                            ? value_if(w, node->binary.right, left, node->binary.op == IR_AND)
                            : value_of(w, node->binary.right);
  return combined(w, node, left, right);
}

DLG_NOINLINE static const ir_sum *of_unary(walker *w, const ir_node *node) {
  const ir_sum *operand = value_of(w, node->unary.operand);
  switch (node->unary.op) {
  case IR_NOT: return operate(w, IR_EQUAL, operand, number(w, 0));
  case IR_NEGATE: return operate(w, IR_SUBTRACT, number(w, 0), operand);
  case IR_COMPLEMENT: return operate(w, IR_SUBTRACT, number(w, UINT64_MAX), operand);
  default: return operand;
  }
}

DLG_NOINLINE static const ir_sum *of_parts(walker *w, const ir_node *node) {
  const ir_sum *last = NULL;
  IR_FOR_CHILDREN (part, node)
    last = value_of(w, *part);
  return node->kind == IR_SEQUENCE ? last : NULL;
}

DLG_NOINLINE static const ir_sum *of_place(walker *w, ir_node *node) {
  const ir_guard *bounds = NULL;
  if (node->kind == IR_ADDRESS || node->kind == IR_DECAY) return locate(w, node->place, &bounds);
  if (tracked_in(w, node)) return held_by(w, node->variable);
  bool is_own = node->kind == IR_VARIABLE && node->variable->storage <= IR_TEMPORARY;
  return is_own ? NULL : load(w, access_to(w, node), node->type);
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
  case IR_CAST: return converted(w, value_of(w, node->source), node->source->type, node->type);
  case IR_UNARY: return of_unary(w, node);
  case IR_BINARY:
  case IR_LOGICAL: return of_binary(w, node);
  case IR_CHOICE: return of_choice(w, node);
  case IR_ASSIGN:
  case IR_POSTFIX: return of_store(w, node);
  case IR_CALL: return of_call(w, node);
  case IR_BUILT_IN: return of_built_in(w, node);
  case IR_AGGREGATE: return NULL;
  default: return of_parts(w, node);
  }
}

/* NULL if it is neither an integer nor a pointer. */
static const ir_sum *value_of(walker *w, ir_node *node) {
  descend(w, node);
  const ir_sum *value = of_expression(w, node);
  w->depth--;
  return is_number(node->type) ? or_any(w, value) : NULL;
}

/* ---- Loops ---- */

/* How often a loop's text stores to a variable, and what that held before it. */
typedef struct counter {
  size_t stores;
  const ir_sum *start;
} counter;

static counter **counter_of(walker *w, const construct *loop, const ir_variable *variable) {
  return (counter **)dlg_ir_slot(w->c, loop, variable, 0);
}

static void forget_stored(walker *w, const construct *loop, const ir_node *node) {
  dlg_ir_spend(w->c, 1);
  if (node->type && !node->has_effects) return;
  IR_FOR_CHILDREN (child, node)
    forget_stored(w, loop, *child);
  const ir_variable *variable = node->kind == IR_DECLARE ? node->declare.variable
                                : ir_is_store(node)      ? tracked_in(w, node->store.place)
                                                         : NULL;
  if (!variable) return;
  counter **count = counter_of(w, loop, variable);
  if (!*count) {
    *count = dlg_ir_alloc(w->c, sizeof **count);
    (*count)->start = held_by(w, variable);
    set(w, variable, dlg_any_value(w->a));
  }
  if (node->kind == IR_DECLARE) *known(w, variable, ADDRESS) = NULL;
  (*count)->stores++;
}

/* What it would give here, without running it; or NULL. */
static const ir_sum *foreseen(walker *w, ir_node *node) {
  if (dlg_ir_contains(w->c, node, IR_KIND(IR_ASSIGN) | IR_KIND(IR_POSTFIX))) return NULL;
  bool was_looking_ahead = w->is_looking_ahead;
  w->is_looking_ahead = true;
  const ir_sum *value = value_of(w, node);
  w->is_looking_ahead = was_looking_ahead;
  return value;
}

static bool is_true(const ir_sum *condition) {
  return condition && condition->count && ir_sum_is_number(condition);
}

/* Gives a variable its value at the head of the loop, if `store` changes it once in each round. */
static void find_counter(walker *w, const construct *loop, ir_symbol *round, const ir_node *store) {
  const ir_variable *variable = ir_is_store(store) ? tracked_in(w, store->store.place) : NULL;
  const counter *count = variable ? *counter_of(w, loop, variable) : NULL;
  if (!count || count->stores != 1) return;
  const ir_sum *self =
      dlg_sum_of(w->c, dlg_new_symbol(w->a, IR_STRIDE, (ir_sources){.is_obscure = true}));
  *known(w, variable, VALUE) = self;
  const ir_sum *given = store->store.value ? foreseen(w, store->store.value) : number(w, 1);
  const ir_sum *next = or_any(w, updated(w, store, self, given));
  const ir_sum *step = operate(w, IR_SUBTRACT, next, self);
  if (dlg_sources_of(step).newest < loop->since)
    self = operate(w, IR_ADD, count->start, operate(w, IR_MULTIPLY, step, dlg_sum_of(w->c, round)));
  else if (dlg_sources_of(next).axes || dlg_sources_of(count->start).axes)
    self = dlg_any_value(w->a);
  *known(w, variable, VALUE) = self;
}

static void find_counters(walker *w, const construct *loop, ir_symbol *round, const ir_node *node) {
  if (node->kind != IR_BLOCK && node->kind != IR_SEQUENCE) {
    find_counter(w, loop, round, node);
    return;
  }
  IR_FOR_CHILDREN (each, node)
    find_counters(w, loop, round, *each);
}

static void follow_test(walker *w, construct *loop, ir_node *condition, bool may_fail) {
  const ir_sum *holds = value_of(w, condition);
  if (may_fail && !is_true(holds)) merge(w, &loop->left, &w->now);
  if (!holds->count && condition->kind == IR_INTEGER) w->now = (past){0};
  w->guards = dlg_assume(w->a, w->guards, holds, true);
}

DLG_NOINLINE static void follow_loop(walker *w, ir_node *node) {
  construct *loop = enter(w, IR_LOOP);
  ir_symbol *round = dlg_new_symbol(w->a, IR_ROUND, (ir_sources){0});
  round->is_natural = true;
  bool has_first_round = !node->loop.tests_last && is_true(foreseen(w, node->loop.condition));
  forget_stored(w, loop, node);
  find_counters(w, loop, round, node->loop.step);
  if (!dlg_ir_contains(w->c, node->loop.body, IR_KIND(IR_CONTINUE)))
    find_counters(w, loop, round, node->loop.body);
  start_rounds(w, loop);
  if (!node->loop.tests_last) follow_test(w, loop, node->loop.condition, !has_first_round);
  const ir_guard *guards = w->guards;
  size_t changes = w->changes.count;
  follow(w, node->loop.body);
  if (loop->again.is_reached) forget_changes(w, changes);
  merge(w, &w->now, &loop->again);
  w->guards = guards;
  follow(w, node->loop.step);
  if (node->loop.tests_last) follow_test(w, loop, node->loop.condition, true);
  if (has_first_round && node->loop.condition->kind != IR_INTEGER) merge(w, &loop->left, &w->now);
  end_rounds(w, loop, &w->now, node->loop.body);
  forget_changes(w, loop->changes);
  leave(w);
}

/* ---- Other statements ---- */

static construct *innermost(const walker *w, uint64_t kinds) {
  construct *in = w->inside;
  while (!(IR_KIND(in->kind) & kinds))
    in = in->outer;
  return in;
}

DLG_NOINLINE static void follow_switch(walker *w, const ir_node *node) {
  const ir_sum *value = value_of(w, node->selection.value);
  construct *in = enter(w, IR_SWITCH);
  in->result = value;
  jump_to(w, &in->left);
  follow(w, node->selection.body);
  jump_to(w, &in->left);
  forget_changes(w, in->changes);
  leave(w);
}

static void follow_case(walker *w) {
  const construct *in = innermost(w, IR_KIND(IR_SWITCH));
  merge(w, &w->now, &in->entered);
  forget_changes(w, in->changes);
  w->guards = dlg_guarded(w->a, in->guards, IR_DECIDES, in->result);
}

/* Any goto of a function is taken to lead to any of its labels. */
static void follow_mark(walker *w, const ir_node *node) {
  construct *in = innermost(w, IR_KIND(IR_CALL));
  void **is_behind = dlg_ir_slot(w->c, in, node->mark.label, 0);
  if (node->kind == IR_GOTO) {
    in->goes_back |= *is_behind != NULL;
    jump_to(w, &in->again);
    return;
  }
  *is_behind = in;
  merge(w, &w->now, &in->again);
  w->now.heads |= in->head;
  w->now.is_reached = true;
  w->guards = dlg_guarded(w->a, in->guards, IR_DECIDES, NULL);
}

static void follow_return(walker *w, const ir_node *node) {
  construct *in = innermost(w, IR_KIND(IR_CALL));
  if (node->jump.value) in->result = value_of(w, node->jump.value);
  /* Lanes may leave a loop in different rounds. */
  in->returns += w->inside == in ? 1 : 2;
  jump_to(w, &in->left);
}

static void follow_declaration(walker *w, const ir_node *node) {
  const ir_variable *variable = node->declare.variable;
  const ir_sum *value = node->declare.value ? value_of(w, node->declare.value) : NULL;
  bool is_pointer = value && variable->type->kind == IR_POINTER;
  declare(w, variable, is_pointer ? dlg_as_own_array(w->a, value) : value);
}

static void follow_block(walker *w, ir_node *block) {
  const ir_spot *outer = w->spot;
  for (size_t i = 0; i < block->block.statements.count; i++) {
    ir_spot *spot = dlg_ir_alloc(w->c, sizeof *spot);
    *spot = (ir_spot){outer, block, i, w->time};
    if (!w->is_in_recursion) w->spot = spot;
    follow(w, block->block.statements.items[i]);
  }
  w->spot = outer;
}

static void follow(walker *w, ir_node *node) {
  if (node->type) {
    value_of(w, node);
    return;
  }
  descend(w, node);
  switch (node->kind) {
  case IR_BLOCK: follow_block(w, node); break;
  case IR_DECLARE: follow_declaration(w, node); break;
  case IR_IF:
    follow_branch(w, value_of(w, node->branch.condition), node->branch.then,
                  node->branch.otherwise);
    break;
  case IR_LOOP: follow_loop(w, node); break;
  case IR_SWITCH: follow_switch(w, node); break;
  case IR_CASE: follow_case(w); break;
  case IR_LABEL:
  case IR_GOTO: follow_mark(w, node); break;
  case IR_BREAK: jump_to(w, &innermost(w, IR_KIND(IR_LOOP) | IR_KIND(IR_SWITCH))->left); break;
  case IR_CONTINUE: jump_to(w, &innermost(w, IR_KIND(IR_LOOP))->again); break;
  case IR_RETURN: follow_return(w, node); break;
  default: of_parts(w, node);
  }
  w->depth--;
}

/* Two arguments are taken to be two buffers. */
ir_list dlg_find_pairs(ir_algebra *a, ir_routine *routine) {
  walker w = {.a = a, .c = a->c, .f = routine->entry, .now.is_reached = true};
  for (size_t i = 0; i < w.f->params.count; i++) {
    const ir_variable *param = w.f->params.items[i];
    ir_symbol *given = dlg_new_symbol(a, IR_SOME_VALUE, (ir_sources){.is_obscure = true});
    given->sources.newest = 0;
    declare(&w, param,
            param->type->kind == IR_POINTER ? new_object(&w, IR_GLOBAL) : dlg_sum_of(w.c, given));
    if (param->region && !(dlg_region_root(param->region)->uses & IR_IS_WRITTEN))
      *known(&w, param, ADDRESS) = new_object(&w, IR_READ_ONLY);
  }
  follow_function(&w, routine->entry);
  return w.pairs;
}
