/* Gives every lvalue and pointer a region, and every region its address space.
 *
 *     float *p = n ? tile : spare;          __local float *p = n ? tile : spare;
 *     float *q = n ? &x : out;              refused: private or global
 *
 * The objects that one pointer may point to form one region, and a region lies in one space. A
 * field that is a pointer has one target in the whole routine. The pass may be run again to cover
 * what a later one has added. */
#include "lang/passes/passes.h"

typedef struct inference {
  ir_compiler *c;
  ir_routine *routine;
  ir_function *f;
} inference;

static ir_region *new_region(ir_compiler *c, ir_space space) {
  ir_region *region = dlg_ir_alloc(c, sizeof *region);
  region->space = space;
  return region;
}

ir_region *dlg_region_target(ir_compiler *c, ir_region *region) {
  region = dlg_region_root(region);
  if (!region->target) region->target = new_region(c, IR_ANYWHERE);
  return dlg_region_root(region->target);
}

ir_region *dlg_region_field_target(ir_compiler *c, const ir_routine *routine,
                                   const ir_field *field) {
  void **slot = dlg_ir_slot(c, field, routine, routine->wide != NULL);
  if (!*slot) *slot = new_region(c, IR_ANYWHERE);
  return dlg_region_root(*slot);
}

ir_region *dlg_region_of(ir_compiler *c, ir_routine *routine, ir_variable *variable) {
  static const ir_space spaces[] = {
      [IR_AUTOMATIC] = IR_PRIVATE,    [IR_TEMPORARY] = IR_PRIVATE,    [IR_CONSTANT] = IR_READ_ONLY,
      [IR_SHARED] = IR_LOCAL,         [IR_DYNAMIC_SHARED] = IR_LOCAL, [IR_IN_BUFFER] = IR_GLOBAL,
      [IR_FAILURE_RECORD] = IR_GLOBAL};
  if (variable->region) return dlg_region_root(variable->region);
  variable->region = new_region(c, spaces[variable->storage]);
  if (variable->storage != IR_DYNAMIC_SHARED) return variable->region;
  const ir_type *element = dlg_ir_element(variable->type)->bare;
  if (!routine->dynamic_shared) {
    routine->dynamic_shared = variable->region;
    routine->dynamic_type = element;
  }
  variable->region = dlg_region_root(routine->dynamic_shared);
  if (element != routine->dynamic_type) variable->region->uses |= IR_IS_PUNNED;
  return variable->region;
}

/* With one space there are no conflicts, and no region is known to be private or unchanging. */
static void merge_into_one(ir_region *one, ir_region *region) {
  while (region && (region = dlg_region_root(region)) != one) {
    region->merged_into = one;
    one->uses |= region->uses;
    region = region->target;
  }
}

ir_region *dlg_region_for_all(ir_compiler *c) {
  ir_region *one = new_region(c, IR_GLOBAL);
  one->target = one;
  one->uses = IR_IS_WRITTEN | IR_IS_ATOMIC | IR_IS_MORE_THAN_COUNTED;
  return one;
}

void dlg_regions_start_anew(ir_compiler *c, ir_routine *routine) {
  routine->may_mix = false;
  routine->dynamic_shared = NULL;
  routine->wide = new_region(c, IR_GLOBAL);
  routine->narrow = new_region(c, IR_LOCAL);
  routine->narrow->uses = routine->wide->uses = IR_IS_PUNNED;
  if (routine->addressed) routine->addressed = dlg_region_for_addresses(c);
}

ir_region *dlg_region_for_addresses(ir_compiler *c) {
  ir_region *all = new_region(c, IR_GLOBAL);
  return all->target = all;
}

static bool can_be_mixed(ir_space space) {
  return space == IR_GLOBAL || space == IR_LOCAL || space == IR_MIXED;
}

static ir_space space_for_both(ir_compiler *c, ir_routine *routine, const dlg_token *at, ir_space a,
                               ir_space b) {
  if (!a || !b || a == b) return a ? a : b;
  if (!routine->may_mix || !can_be_mixed(a) || !can_be_mixed(b))
    ir_refuse(c, at, "a pointer that may point to %s or to %s memory", ir_space_name(a),
              ir_space_name(b));
  routine->has_mixed = true;
  return IR_MIXED;
}

void dlg_region_merge(ir_compiler *c, ir_routine *routine, const dlg_token *at, ir_region *a,
                      ir_region *b) {
  while (a && b && (a = dlg_region_root(a)) != (b = dlg_region_root(b))) {
    a->space = space_for_both(c, routine, at, a->space, b->space);
    b->merged_into = a;
    a->uses |= b->uses;
    if (!a->target) a->target = b->target;
    a = a->target;
    b = b->target;
  }
}

static ir_region *target_of_variable(inference *n, ir_variable *variable) {
  return dlg_region_target(n->c, dlg_region_of(n->c, n->routine, variable));
}

static void flow_into(inference *n, ir_variable *variable, const ir_node *value) {
  if (value && dlg_ir_is_pointer(variable->type))
    dlg_region_merge(n->c, n->routine, value->at, target_of_variable(n, variable), value->target);
}

static void infer_lvalue(inference *n, ir_node *node) {
  ir_compiler *c = n->c;
  if (node->kind == IR_VARIABLE) node->region = dlg_region_of(c, n->routine, node->variable);
  if (node->kind == IR_MEMBER) node->region = node->member.object->region;
  if (node->kind == IR_DEREFERENCE) node->region = node->pointer->target;
  if (!node->region)
    node->region = new_region(c, node->kind == IR_STRING ? IR_READ_ONLY : IR_PRIVATE);
  if (node->type->kind != IR_POINTER) return;
  node->target = node->kind == IR_MEMBER
                     ? dlg_region_field_target(c, n->routine, node->member.field)
                     : dlg_region_target(c, node->region);
}

static void infer_address(inference *n, ir_node *node) {
  const ir_node *place = node->place;
  node->target = place->region;
  dlg_region_root(node->target)->uses |= IR_IS_POINTED_TO;
  if (place->kind == IR_MEMBER && dlg_ir_is_pointer(dlg_ir_element(place->type)))
    dlg_region_merge(n->c, n->routine, node->at, dlg_region_target(n->c, place->region),
                     dlg_region_field_target(n->c, n->routine, place->member.field));
}

static unsigned uses_by_built_in(const ir_node *call) {
  if (!ir_has_nature(call, IR_ATOMIC)) return IR_IS_WRITTEN;
  const ir_node *step = ir_last(call->built_in.args);
  bool counts = ir_is_built_in(call, IR_FN_ATOMIC_INC) ||
                (ir_is_built_in(call, IR_FN_ATOMIC_ADD) && step->kind == IR_INTEGER &&
                 step->integer - 1 < INT32_MAX);
  return IR_IS_WRITTEN | IR_IS_ATOMIC | (counts ? 0 : IR_IS_MORE_THAN_COUNTED);
}

static void infer_built_in(const inference *n, ir_node *node) {
  if (ir_is_built_in(node, IR_FN_WIDEN)) {
    dlg_region_merge(n->c, n->routine, node->at, n->routine->narrow,
                     node->built_in.args.items[0]->target);
    node->target = n->routine->wide;
  }
  if (ir_is_built_in(node, IR_FN_NARROW)) node->target = n->routine->narrow;
  if (ir_has_nature(node, IR_PRINTS) || ir_has_nature(node, IR_PURE)) return;
  IR_FOR_CHILDREN (arg, node)
    if ((*arg)->target) dlg_region_root((*arg)->target)->uses |= uses_by_built_in(node);
}

static void infer_call(inference *n, ir_node *node) {
  ir_function *callee = node->call.function;
  for (size_t i = 0; i < node->call.args.count; i++)
    flow_into(n, callee->params.items[i], node->call.args.items[i]);
  if (node->type->kind == IR_POINTER) node->target = target_of_variable(n, callee->returned);
}

static void infer_cast(const inference *n, ir_node *node) {
  const ir_node *from = node->source;
  if (node->type->kind != IR_POINTER) return;
  node->target = from->target ? from->target : n->routine->addressed;
  if (!node->target) ir_refuse(n->c, node->at, "making a pointer from an integer");
  if (!from->target) return;
  const ir_type *to = dlg_ir_element(node->type->of)->bare;
  if (to->kind != IR_VOID && to != dlg_ir_element(from->type->of)->bare)
    dlg_region_root(node->target)->uses |= IR_IS_PUNNED;
}

/* The operands that are pointers point to one region, and so does the result. */
static void infer_operator(inference *n, ir_node *node) {
  ir_nodes operands = dlg_ir_children(node);
  ir_region *target = NULL;
  for (size_t i = node->kind == IR_SEQUENCE ? operands.count - 1 : 0; i < operands.count; i++) {
    if (target) dlg_region_merge(n->c, n->routine, node->at, target, operands.items[i]->target);
    if (!target) target = operands.items[i]->target;
  }
  if (node->type->kind == IR_POINTER) node->target = target;
  if (ir_is_store(node)) dlg_region_root(node->store.place->region)->uses |= IR_IS_WRITTEN;
}

static void infer_own(inference *n, ir_node *node) {
  switch (node->kind) {
  case IR_INTEGER:
    if (node->type->kind == IR_POINTER && !node->target)
      node->target = new_region(n->c, IR_ANYWHERE);
    break;
  case IR_STRING:
  case IR_VARIABLE:
  case IR_MEMBER:
  case IR_DEREFERENCE: infer_lvalue(n, node); break;
  case IR_ADDRESS:
  case IR_DECAY: infer_address(n, node); break;
  case IR_CAST: infer_cast(n, node); break;
  case IR_CALL: infer_call(n, node); break;
  case IR_BUILT_IN: infer_built_in(n, node); break;
  case IR_DECLARE: flow_into(n, node->declare.variable, node->declare.value); break;
  case IR_RETURN: flow_into(n, n->f->returned, node->jump.value); break;
  default:
    if (node->type) infer_operator(n, node);
  }
}

static void infer(inference *n, ir_node *node) {
  dlg_ir_spend(n->c, 1);
  if (node->kind == IR_AGGREGATE) return;
  IR_FOR_CHILDREN (child, node) {
    infer(n, *child);
    if ((*child)->kind == IR_INTEGER && (*child)->target && node->kind != IR_BINARY)
      dlg_region_root((*child)->target)->uses |= IR_MAY_BE_NULL;
  }
  ir_region *one = n->routine->one_space ? dlg_region_root(n->routine->one_space) : NULL;
  if (one && node->kind == IR_CAST && node->type->kind == IR_POINTER)
    node->target = one;
  else
    infer_own(n, node);
  if (one) merge_into_one(one, node->target);
}

static ir_space space_of_argument(const ir_type *pointer) {
  unsigned qualifiers = pointer->of->qualifiers;
  return qualifiers & IR_IN_LOCAL      ? IR_LOCAL
         : qualifiers & IR_IN_CONSTANT ? IR_READ_ONLY
                                       : IR_GLOBAL;
}

static void run(ir_compiler *c, ir_routine *routine) {
  inference n = {c, routine, routine->entry};
  for (size_t i = 0; i < n.f->params.count; i++) {
    ir_variable *param = n.f->params.items[i];
    if (param->type->kind == IR_POINTER && !routine->one_space)
      dlg_region_merge(c, routine, param->at, target_of_variable(&n, param),
                       new_region(c, space_of_argument(param->type)));
  }
  /* Callers come first, so that a conflict is met in the line that mixes the two. */
  for (size_t i = routine->functions.count; i-- > 0;) {
    n.f = routine->functions.items[i];
    c->site = n.f->site;
    infer(&n, n.f->body);
  }
}

const ir_pass dlg_pass_spaces = {"spaces", run};
