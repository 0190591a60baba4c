/* Pointers that may point to global or to shared memory, which OpenCL C 1.2 does not have. Each
 * becomes a global one. A shared address is widened into a range where no global memory lies, and
 * every access asks which it has.
 *
 *     float *p = n ? tile : out;      float *p = n ? widen(tile) : out;
 *     x = p[i];                       x = (at = p + i, is_widened(at) ? *narrow(at) : *at);
 *
 * So is a pointer to shared memory that may be null, since that starts at 0 on some devices.
 * Afterwards every pointer has one space again, so the regions are cleared for spaces.c. */
#include "lang/passes/passes.h"

typedef struct splitter {
  ir_compiler *c;
  ir_function *f;
} splitter;

static ir_node *split(splitter *s, ir_node *node);

static bool is_mixed(ir_region *region) {
  return region &&
         (ir_space_of(region) == IR_MIXED || dlg_region_root(region)->uses & IR_IS_TESTED_FOR_NULL);
}

static ir_node *root_of(ir_node *place) {
  return place->kind == IR_MEMBER ? root_of(place->member.object) : place;
}

static bool is_shared_variable(const ir_node *root) {
  return root->kind == IR_VARIABLE &&
         (root->variable->storage == IR_SHARED || root->variable->storage == IR_DYNAMIC_SHARED);
}

static bool takes_address(const ir_node *node) {
  return node->kind == IR_ADDRESS || node->kind == IR_DECAY;
}

/* ---- Pointers whose space shows, as in `tile[i]` ---- */

/* The pointer that this one is a step away from, or NULL. */
static ir_node *base_of(const ir_node *pointer) {
  if (pointer->kind == IR_BINARY) return pointer->binary.left;
  if (pointer->kind == IR_CAST) return pointer->source->target ? pointer->source : NULL;
  const ir_node *root = takes_address(pointer) ? root_of(pointer->place) : pointer;
  return takes_address(pointer) && root->kind == IR_DEREFERENCE ? root->pointer : NULL;
}

static bool is_plainly_shared(const ir_node *pointer) {
  while (base_of(pointer))
    pointer = base_of(pointer);
  return takes_address(pointer) && is_shared_variable(root_of(pointer->place));
}

static void split_indices(splitter *s, ir_node *pointer) {
  for (; pointer; pointer = base_of(pointer))
    if (pointer->kind == IR_BINARY) pointer->binary.right = split(s, pointer->binary.right);
}

/* ---- Accesses ---- */

static ir_node *hold(splitter *s, ir_node *steps, ir_node *value) {
  if (!value || value->kind == IR_INTEGER || value->kind == IR_REAL) return value;
  ir_node *held = dlg_pass_temporary(s->c, s->f, value->at, "held", value->type);
  dlg_ir_append(s->c, steps, dlg_ir_store(s->c, held, split(s, value)));
  return held;
}

static ir_node *converted(ir_compiler *c, ir_built_in which, ir_node *pointer) {
  return dlg_ir_built_in(c, pointer->at, which, pointer->type, IR_NODES(pointer));
}

static ir_node *choose(ir_compiler *c, ir_node *steps, ir_node *pointer, ir_node *if_shared,
                       ir_node *if_global) {
  ir_node *test = dlg_ir_built_in(c, pointer->at, IR_FN_IS_WIDENED, dlg_ir_basic(c, IR_BOOL),
                                  IR_NODES(pointer));
  return dlg_ir_conclude(c, steps,
                         dlg_ir_choice(c, if_global->type->bare, test, if_shared, if_global));
}

static ir_node *through(ir_compiler *c, const ir_node *place, ir_node *pointer) {
  if (place->kind != IR_MEMBER) return dlg_ir_dereference(c, pointer);
  return dlg_ir_member(c, through(c, place->member.object, pointer), place->member.field);
}

/* `node` is a place that is read, or a store of `value`. */
static ir_node *access_through(ir_compiler *c, const ir_node *node, ir_node *pointer,
                               ir_node *value) {
  if (!ir_is_store(node)) return through(c, node, pointer);
  ir_node *copy = dlg_ir_copy(c, node);
  copy->store.place = through(c, node->store.place, pointer);
  copy->store.value = value;
  return dlg_ir_finish(c, copy);
}

static ir_node *split_access(splitter *s, ir_node *node, const ir_node *root) {
  ir_compiler *c = s->c;
  if (is_plainly_shared(root->pointer)) {
    split_indices(s, root->pointer);
    if (node->kind == IR_ASSIGN) node->store.value = split(s, node->store.value);
    return node;
  }
  ir_node *steps = dlg_ir_sequence(c, node->at, IR_NO_NODES);
  ir_node *value = ir_is_store(node) ? hold(s, steps, node->store.value) : NULL;
  ir_node *pointer = hold(s, steps, root->pointer);
  ir_node *if_shared = access_through(c, node, converted(c, IR_FN_NARROW, pointer), value);
  if (ir_space_of(root->region) == IR_LOCAL) return dlg_ir_conclude(c, steps, if_shared);
  return choose(c, steps, pointer, if_shared, access_through(c, node, pointer, value));
}

/* No built-in takes two such pointers. */
static ir_node *split_built_in(splitter *s, ir_node *call, size_t index) {
  ir_compiler *c = s->c;
  ir_node *steps = dlg_ir_sequence(c, call->at, IR_NO_NODES);
  bool is_only_shared = ir_space_of(call->built_in.args.items[index]->target) == IR_LOCAL;
  IR_FOR_CHILDREN (arg, call)
    *arg = hold(s, steps, *arg);
  ir_node *pointer = call->built_in.args.items[index], *if_shared = dlg_ir_copy(c, call);
  if_shared->built_in.args.items[index] = converted(c, IR_FN_NARROW, pointer);
  if (is_only_shared) return dlg_ir_conclude(c, steps, dlg_ir_finish(c, if_shared));
  return choose(c, steps, pointer, dlg_ir_finish(c, if_shared), dlg_ir_finish(c, call));
}

/* ---- Any node ---- */

static ir_node *split_children(splitter *s, ir_node *node, bool are_places) {
  IR_FOR_CHILDREN (child, node) {
    bool is_place = are_places && dlg_ir_is_lvalue(*child);
    *child = is_place ? split_children(s, *child, (*child)->kind == IR_MEMBER) : split(s, *child);
  }
  return dlg_ir_finish(s->c, node);
}

static ir_node *split(splitter *s, ir_node *node) {
  dlg_ir_spend(s->c, 1);
  if (node->kind == IR_AGGREGATE) return node;
  ir_node *root = root_of(ir_is_store(node) ? node->store.place : node);
  if (root->kind == IR_DEREFERENCE && is_mixed(root->region)) return split_access(s, node, root);
  if (takes_address(node) && is_mixed(node->target) && is_shared_variable(root_of(node->place)))
    return converted(s->c, IR_FN_WIDEN, node);
  for (size_t i = 0; node->kind == IR_BUILT_IN && i < node->built_in.args.count; i++)
    if (is_mixed(node->built_in.args.items[i]->target) && !ir_has_nature(node, IR_PRINTS))
      return split_built_in(s, node, i);
  return split_children(s, node, ir_names_place(node));
}

static void clear_regions(ir_compiler *c, ir_node *node) {
  dlg_ir_spend(c, 1);
  node->region = node->target = NULL;
  if (node->kind == IR_VARIABLE) node->variable->region = NULL;
  if (node->kind == IR_DECLARE) node->declare.variable->region = NULL;
  IR_FOR_CHILDREN (child, node)
    clear_regions(c, *child);
}

static void note_null_tests(ir_compiler *c, ir_routine *routine, const ir_node *node) {
  dlg_ir_spend(c, 1);
  IR_FOR_CHILDREN (child, node)
    note_null_tests(c, routine, *child);
  if (!dlg_tests_shared_for_null(node) || dlg_is_never_null(node)) return;
  dlg_region_root(node->binary.left->target)->uses |= IR_IS_TESTED_FOR_NULL;
  routine->has_mixed = true;
}

bool dlg_needs_mixed(ir_compiler *c, ir_routine *routine) {
  for (size_t i = 0; routine->may_mix && i < routine->functions.count; i++)
    note_null_tests(c, routine, ((const ir_function *)routine->functions.items[i])->body);
  return routine->may_mix && routine->has_mixed;
}

static void run(ir_compiler *c, ir_routine *routine) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    splitter s = {c, routine->functions.items[i]};
    c->site = s.f->site;
    s.f->body = split(&s, s.f->body);
  }
  for (size_t i = 0; i < routine->functions.count; i++) {
    ir_function *f = routine->functions.items[i];
    clear_regions(c, f->body);
    f->returned->region = NULL;
    for (size_t k = 0; k < f->params.count; k++)
      ((ir_variable *)f->params.items[k])->region = NULL;
  }
  dlg_regions_start_anew(c, routine);
}

const ir_pass dlg_pass_mixed = {"mixed", run};
