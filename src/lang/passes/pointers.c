/* Refuses the uses of pointers that OpenCL C 1.2 cannot express, now that their spaces are known.
 * It also settles tests of shared memory against null, since that starts at 0 on some devices.
 *
 *     rows[i][j] = 0;                 refused: a pointer stored in device memory
 *     if (tile != nullptr) ...        if (true) ...
 *
 * With addresses, addresses.c has taken care of the pointers that are stored. */
#include "lang/passes/passes.h"

/* Reading a pointer's bytes as something else would lose its space. */
static void note_contents(ir_compiler *c, const ir_node *node, ir_region *region,
                          unsigned contents) {
  unsigned uses = dlg_region_root(region)->uses |= contents;
  if ((uses & IR_HOLDS_POINTERS) && (uses & IR_HOLDS_OTHER_DATA))
    ir_refuse(c, node->at, "reading stored pointers as another type" IR_WITHOUT_ADDRESSES);
}

static void check_stored(ir_compiler *c, const ir_node *node, bool is_accessed) {
  const ir_record *owner = node->kind == IR_MEMBER ? node->member.field->owner : NULL;
  if (owner && owner->is_union && owner->has_pointers)
    ir_refuse(c, node->at, "a union that holds a pointer" IR_WITHOUT_ADDRESSES);
  if (!is_accessed) return;
  if (dlg_ir_has_pointers(node->type) && ir_space_of(node->region) == IR_GLOBAL)
    ir_refuse(c, node->at, "a pointer stored in device memory" IR_WITHOUT_ADDRESSES);
  if (dlg_ir_has_pointers(node->type)) note_contents(c, node, node->region, IR_HOLDS_POINTERS);
}

static bool have_same_shape(const ir_type *a, const ir_type *b) {
  for (a = dlg_ir_element(a), b = dlg_ir_element(b);
       a->kind == IR_POINTER && b->kind == IR_POINTER;)
    a = dlg_ir_element(a->of), b = dlg_ir_element(b->of);
  return a->bare == b->bare;
}

bool dlg_types_hold_pointers_alike(const ir_type *a, const ir_type *b) {
  return (!dlg_ir_has_pointers(a) && !dlg_ir_has_pointers(b)) || have_same_shape(a, b) ||
         dlg_ir_derives_from(a, b) || dlg_ir_derives_from(b, a);
}

bool dlg_is_raw_memory(const ir_node *pointer) {
  return pointer->kind == IR_DECAY && pointer->place->kind == IR_VARIABLE &&
         pointer->place->variable->storage == IR_DYNAMIC_SHARED;
}

static void check_cast(ir_compiler *c, const ir_node *node) {
  if (node->type->kind != IR_POINTER || ir_space_of(node->target) == IR_GLOBAL) return;
  const ir_type *to = node->type->of;
  if (dlg_types_hold_pointers_alike(node->source->type->of, to)) return;
  bool has_none = dlg_is_raw_memory(node->source) && !dlg_ir_has_pointers(to);
  note_contents(c, node, node->target, IR_HOLDS_OTHER_DATA | (has_none ? 0 : IR_HOLDS_POINTERS));
}

bool dlg_tests_shared_for_null(const ir_node *node) {
  if (node->kind != IR_BINARY || !ir_is_equality(node->binary.op)) return false;
  const ir_node *left = node->binary.left;
  return left->target && ir_space_of(left->target) == IR_LOCAL &&
         (left->kind == IR_INTEGER || node->binary.right->kind == IR_INTEGER);
}

bool dlg_is_never_null(const ir_node *test) {
  return !(dlg_region_root(test->binary.left->target)->uses & IR_MAY_BE_NULL) && !test->has_effects;
}

static void settle_null_test(ir_compiler *c, ir_node *node) {
  if (!dlg_is_never_null(node))
    ir_refuse(c, node->at, "a pointer to shared memory that may be null");
  *node = *dlg_ir_truth(c, node->at, node->binary.op == IR_UNEQUAL);
}

static void check_atomic(ir_compiler *c, const ir_node *node) {
  ir_space space = ir_space_of(node->built_in.args.items[0]->target);
  if (space == IR_PRIVATE || space == IR_READ_ONLY)
    ir_refuse(c, node->at, "an atomic operation outside global and shared memory");
}

static void check(ir_compiler *c, const ir_routine *routine, ir_node *node, bool is_accessed) {
  dlg_ir_spend(c, 1);
  if (node->kind == IR_AGGREGATE) return;
  IR_FOR_CHILDREN (child, node)
    check(c, routine, *child, !ir_names_place(node));
  if (node->region && !routine->addressed) check_stored(c, node, is_accessed);
  if (node->kind == IR_CAST && !routine->addressed) check_cast(c, node);
  if (node->region && is_accessed && (node->type->qualifiers & IR_VOLATILE))
    dlg_region_root(node->region)->uses |= IR_IS_USED_AS_VOLATILE;
  if (dlg_tests_shared_for_null(node)) settle_null_test(c, node);
  if (ir_has_nature(node, IR_ATOMIC)) check_atomic(c, node);
  if (ir_is_store(node) && ir_space_of(node->store.place->region) == IR_READ_ONLY)
    ir_refuse(c, node->at, "writing to a constant");
}

static void run(ir_compiler *c, ir_routine *routine) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    ir_function *f = routine->functions.items[i];
    c->site = f->site;
    check(c, routine, f->body, true);
  }
}

const ir_pass dlg_pass_pointers = {"pointers", run};
